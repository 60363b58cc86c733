//! The section on the methods across the data sets.

use super::widgets::{panels, responsive};
use crate::charts::{PANEL_WIDTH, critical_difference, curves, paper, rankings, study};
use crate::content::Content;
use crate::draw::{Drawing, MethodStyles};
use crate::summary::DatasetSummary;
use crate::words::{listed, ranks, title};
use dimloss::study::{PaperAnalysis, Ranks, Results};
use maud::{Markup, html};

fn part(heading: &str, how_to_read: &str, body: Option<Markup>) -> Markup {
    html! { @if let Some(body) = body { div.part { h3 { (heading) } p { (how_to_read) } (body) } } }
}

/// A table of cells, which scrolls sideways on a narrow screen.
fn scrolling(label: &str, drawing: &Drawing) -> Markup {
    html! { div.scroll { (drawing.svg(label, 2.0)) } }
}

pub(super) fn all(content: &Content, results: &Results) -> Markup {
    let (analysis, styles) = (&results.analysis, &content.styles);
    let guarded = format!(
        "Loss is 1 − quality. The guarded ranking averages it over all curves, by {}, at 2 and 3 dimensions, the \
         intrinsic dimension and the top, or the nearest that were run.",
        listed(&analysis.guarded.measures),
    );
    html! {
        (part(
            "Which method does best over all the data sets?",
            "The methods are ranked on each data set, and 1 is best. This is the usual test for a paper (Demšar 2006).",
            analysis.ranks.as_ref().map(|ranks| html! {
                (mean_ranks(ranks, results, styles))
                @for other in &analysis.other_ranks { details { summary { "By " (other.measure) } (mean_ranks(other, results, styles)) } }
            }),
        ))
        (part(
            "Which method suits which data set?",
            "A method that does well on one table may do badly on the next.",
            (content.summaries.len() > 1).then(|| scrolling("Scores", &study::lowest_scores(results, &content.summaries))),
        ))
        (part(
            "How many dimensions does the data have?",
            "The intrinsic dimension is about the fewest that could hold the data. Methods are compared there, among others.",
            responsive("Intrinsic dimensions", |width| Some(study::intrinsic_dimensions(results, width))),
        ))
        @if let Some(paper) = &analysis.paper { (published(results, paper, styles)) } @else {
            p { "The published procedure needs two methods and three dimensions, so only the guarded ranking is given." }
        }
        (part("Where the time went", "Seconds, summed over all the cells.", Some(panels("Time", &rankings::time(&analysis.time, styles, PANEL_WIDTH)))))
        (part("The ranking", &guarded, Some(panels("Ranking", &rankings::guarded_and_published(analysis, styles, PANEL_WIDTH)))))
        (part(
            "The tests behind the places",
            "A method beats those whose cells are blue in its row.",
            rankings::guarded_tests(&analysis.guarded).map(|tests| scrolling("p-values of the ranking", &tests)),
        ))
    }
}

fn mean_ranks(ranks: &Ranks, results: &Results, styles: &MethodStyles) -> Markup {
    let focus = results.settings.focus.as_deref();
    html! {
        (responsive("Mean ranks", |width| Some(critical_difference::diagram(ranks, focus, styles, width))).unwrap_or_default())
        @if let Some(focus) = focus.filter(|_| !ranks.focus.is_empty()) {
            p { "Testing " b { (title(focus)) } " alone against the others takes fewer tests, and so can tell more:" }
            div.scroll { table {
                thead { tr { @for name in ranks::FOCUS_COLUMNS { @if name.is_empty() { td {} } @else { th { (name) } } } } }
                tbody { @for test in &ranks.focus { tr { @for cell in ranks::focus_cells(ranks, test) { td { (cell) } } } } }
            } }
        }
    }
}

fn published(results: &Results, paper: &PaperAnalysis, styles: &MethodStyles) -> Markup {
    let [from, to] = results.settings.trend;
    let clusters = paper::clusters(paper, styles, PANEL_WIDTH);
    html! {
        p {
            "This follows Gracia et al. (2014). A " i { "curve" } " is one method's quality against dimension, by one "
            "measure, on one data set. Only curves that keep rising are kept, and the methods are compared on those. That "
            "drops erratic curves, but also good ones that level off; the guarded ranking counts them all."
        }
        div.part data-slot="kept" {}
        (part(
            "How stable are the curves?",
            "Stability runs from −1 to 1. It is 1 if every added dimension gains quality, 0 if none changes it, \
             and −1 if every one loses some. A curve is dropped if it is under the threshold.",
            responsive("Stability", |width| Some(paper::stability(paper, styles, width))),
        ))
        (part(
            "Which method beats which?",
            "Each blue cell is a win for its row.",
            Some(scrolling("p-values", &paper::tests(paper))),
        ))
        (part(
            "Mean loss at the key dimensions",
            "Over each method's kept curves; less is better. The top is the highest dimension that was run.",
            responsive("Mean loss", |width| paper::mean_loss(paper, styles, width)),
        ))
        (part(
            "Which methods behave alike?",
            "The same lines, grouped by how close they lie. A method that lacks any of the four points is left out.",
            (!clusters.is_empty()).then(|| panels("A cluster of methods", &clusters)),
        ))
        (part(
            "Which measures say the same?",
            "Two measures with a long bar often rise and fall together, so the second adds little to the first.",
            responsive("Correlated measures", |width| rankings::correlations(paper, width)),
        ))
        (part(
            &format!("What does the step from {from} to {to} dimensions cost?"),
            "A long bar means that the higher dimension is worth having.",
            responsive("The last step", |width| rankings::trend(paper, [from, to], styles, width)),
        ))
    }
}

pub(super) fn kept_curves(content: &Content, summary: &DatasetSummary) -> Markup {
    let paper = content.study().and_then(|results| results.analysis.paper.as_ref());
    html! {
        @if let Some(paper) = paper {
            h3 { "The curves of " (title(summary.name)) ", kept and dropped" }
            (responsive("The key to the curves", |width| Some(curves::kept_legend(summary, &content.styles, width))).unwrap_or_default())
            (panels("Kept and dropped curves", &curves::kept_and_dropped(summary, paper, &content.styles, PANEL_WIDTH)))
        }
    }
}

//! The section on the methods across the data sets.

use super::widgets::{panels, responsive};
use crate::charts::{PANEL_WIDTH, curves, paper, rankings};
use crate::content::Content;
use crate::draw::MethodStyles;
use crate::summary::DatasetSummary;
use crate::words::{listed, sentence};
use dimloss::study::{PaperAnalysis, Results};
use maud::{Markup, html};

fn part(heading: &str, how_to_read: &str, body: Option<Markup>) -> Markup {
    html! { @if let Some(body) = body { div.part { h3 { (heading) } p { (how_to_read) } (body) } } }
}

pub(super) fn all(results: &Results, styles: &MethodStyles) -> Markup {
    let analysis = &results.analysis;
    let guarded = format!(
        "Loss is 1 − quality. The guarded ranking averages it over all curves, by {}, at 2 and 3 dimensions, the \
         intrinsic dimension and the top, or the nearest that were run. Methods share a place unless a test, corrected for the number of tests, \
         tells them apart. {}",
        listed(&analysis.guarded.measures),
        analysis.guarded.notes.iter().map(|note| format!("Note: {} ", sentence(note))).collect::<String>(),
    );
    html! {
        @if let Some(paper) = &analysis.paper { (published(results, paper, styles)) } @else {
            p { "The published procedure needs two methods and three dimensions, so only the guarded ranking is given." }
        }
        (part("Where the time went", "Seconds, summed over all the cells.", Some(panels("Time", &rankings::time(&analysis.time, styles, PANEL_WIDTH)))))
        (part("The ranking", &guarded, Some(panels("Ranking", &rankings::guarded_and_published(analysis, styles, PANEL_WIDTH)))))
    }
}

fn published(results: &Results, paper: &PaperAnalysis, styles: &MethodStyles) -> Markup {
    let [from, to] = results.settings.trend;
    let clusters = paper::clusters(paper, styles);
    html! {
        p {
            "This follows Gracia et al. (2014). A " i { "curve" } " is one method's quality against dimension, by one "
            "measure, on one data set. Curves that do not rise steadily are dropped, and the methods are compared on the rest."
        }
        div.part data-slot="kept" {}
        (part(
            "How stable are the curves?",
            "Stability runs from −1 to 1, and is higher for a curve that rises steadily. A curve is dropped if it is \
             under the threshold, or if its quality leaves the range from 0 to 1.",
            responsive("Stability", |width| Some(paper::stability(paper, styles, width))),
        ))
        (part(
            "Which method beats which?",
            "Rank-sum tests on the losses of kept curves. Those are not independent, so the p-values only describe.",
            Some(html! { div.scroll { (paper::tests(paper).svg("p-values", 2.0)) } }),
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
            h3 { "The curves of " (summary.name) ", kept and dropped" }
            (responsive("The key to the curves", |width| Some(curves::kept_legend(summary, &content.styles, width))).unwrap_or_default())
            (panels("Kept and dropped curves", &curves::kept_and_dropped(summary, paper, &content.styles)))
        }
    }
}

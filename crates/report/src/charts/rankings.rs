//! A study's bar charts: the two rankings, correlated measures, the loss that fewer dimensions add, and time.

use super::p_values::p_values;
use super::study::NEUTRAL_COLOUR;
use crate::draw::{Bar, Colour, Drawing, MethodStyles, bars};
use crate::words::{PLACES, counted, deciding_tests, number, percent, places, sentence, step_share};
use dimloss::study::{Analysis, GuardedAnalysis, PaperAnalysis, Standing, Time};
use std::collections::BTreeMap;

const MAX_MEASURE_PAIRS: usize = 12;

fn sorted_descending(mut bars: Vec<Bar>) -> Vec<Bar> {
    bars.sort_by(|a, b| b.value.total_cmp(&a.value));
    bars
}

/// The guarded ranking, and the published one if there is one.
pub(crate) fn guarded_and_published(analysis: &Analysis, styles: &MethodStyles, width: f64) -> Vec<Drawing> {
    let published = analysis.paper.as_ref().map(|paper| wins(paper, styles, width));
    [guarded(&analysis.guarded, styles, width)].into_iter().chain(published).collect()
}

fn guarded(analysis: &GuardedAnalysis, styles: &MethodStyles, width: f64) -> Drawing {
    let ranking = places(analysis);
    let bar = |(standing, place): &(&Standing, Option<String>)| {
        let place = place.as_ref().map_or("untested".into(), |place| format!("place {place}"));
        let text = format!("{}, {place}", number(standing.mean_loss, 3));
        Bar::new(&standing.method, standing.mean_loss, text, styles.of(&standing.method).colour())
    };
    let caveat = |standing: &Standing| {
        let partial =
            (standing.coverage < 1.0).then(|| format!("has {} of the cells", percent(standing.coverage)));
        let aimed = (!standing.optimises.is_empty())
            .then(|| format!("was optimised for {}", standing.optimises.join(" and ")));
        let caveats: Vec<String> = standing
            .supervised
            .then(|| "sees the labels".into())
            .into_iter()
            .chain(aimed)
            .chain(partial)
            .collect();
        (!caveats.is_empty()).then(|| format!("{} {}. ", standing.method, caveats.join(" and ")))
    };
    bars(width, &ranking.iter().map(bar).collect::<Vec<_>>(), 0.0)
        .with_title("Guarded ranking: mean loss (less is better)")
        .with_note(&format!(
            "{PLACES} {}{}",
            analysis.ranking.iter().filter_map(caveat).collect::<String>(),
            limits(analysis)
        ))
}

/// What limits the conclusions of the guarded tests, in sentences.
fn limits(analysis: &GuardedAnalysis) -> String {
    analysis.notes.iter().map(|note| format!("Note: {} ", sentence(note))).collect()
}

/// The tests behind the places of the guarded ranking, if there are any.
pub(crate) fn guarded_tests(analysis: &GuardedAnalysis) -> Option<Drawing> {
    let methods: Vec<&str> = places(analysis).iter().map(|(standing, _)| standing.method.as_str()).collect();
    let p = |a: &str, b: &str| {
        deciding_tests(analysis).find(|test| test.a == a && test.b == b).map(|test| test.p_holm)
    };
    let note = format!(
        "Signed-rank tests, after Holm's correction. A dash means that the two share too little to be tested. {}",
        limits(analysis)
    );
    (!analysis.tests.is_empty()).then(|| p_values(&methods, p, &note))
}

fn wins(paper: &PaperAnalysis, styles: &MethodStyles, width: f64) -> Drawing {
    let bar = |(method, &wins): (&String, &usize)| {
        let kept = paper.curves.iter().filter(|curve| curve.kept && &curve.method == method).count();
        Bar::new(
            method,
            wins as f64,
            format!("{wins}, on {}", counted(kept, "curve")),
            styles.of(method).colour(),
        )
    };
    bars(width, &sorted_descending(paper.wins.iter().map(bar).collect()), 1.0)
        .with_title("Published procedure: wins (more is better)")
        .with_note("A win is a rank-sum test at p ≤ 0.05, on kept curves alone. Those are not independent, so the p-values only describe.")
}

pub(crate) fn correlations(paper: &PaperAnalysis, width: f64) -> Option<Drawing> {
    let quartile = paper.correlation_quartile.filter(|_| !paper.correlations.is_empty())?;
    let pairs = paper.correlations.iter().take(MAX_MEASURE_PAIRS).map(|pair| {
        let text = format!("{}%, r = {}", number(100.0 * pair.share, 1), number(pair.pearson, 2));
        Bar::new(&format!("{} with {}", pair.a, pair.b), pair.share, text, NEUTRAL_COLOUR)
    });
    let note = format!(
        "Each pair's share of the curves whose modified correlation is above the third quartile, {}; r is their mean \
         Pearson correlation. Shown: {} of {}.",
        number(quartile, 2),
        pairs.len(),
        counted(paper.correlations.len(), "pair")
    );
    Some(bars(width, &pairs.collect::<Vec<_>>(), 0.0).with_note(&note))
}

pub(crate) fn trend(
    paper: &PaperAnalysis,
    [from, to]: [usize; 2],
    styles: &MethodStyles,
    width: f64,
) -> Option<Drawing> {
    let overall = paper.overall_trend.as_ref()?;
    let bar = |trend: &dimloss::study::Trend, name: &str, colour: Colour| {
        let share = step_share(trend).map(|share| format!(" ({})", percent(share))).unwrap_or_default();
        Bar::new(name, trend.step, number(trend.step, 3) + &share, colour)
    };
    let mut all = sorted_descending(
        paper
            .trend
            .iter()
            .map(|trend| bar(trend, &trend.method, styles.of(&trend.method).colour()))
            .collect(),
    );
    all.push(bar(overall, "all methods", NEUTRAL_COLOUR));
    Some(bars(width, &all, 0.0).with_note(&format!(
        "The mean loss added by going from {from} to {to} dimensions, on kept curves. In brackets, its mean share of \
         all the loss added since the top dimension. There is no such share if a curve is worse at the top than \
         in {from} dimensions, since the step is then more than the whole."
    )))
}

pub(crate) fn time(time: &Time, styles: &MethodStyles, width: f64) -> [Drawing; 2] {
    let chart = |seconds: &BTreeMap<String, f64>, title: &str, colour: &dyn Fn(&str) -> Colour| {
        let bar = |(name, &seconds): (&String, &f64)| {
            let text = format!("{} s", number(seconds, if seconds < 1.0 { 2 } else { 1 }));
            Bar::new(
                if name == "shared_pass" { "shared ranking of rows" } else { name },
                seconds,
                text,
                colour(name),
            )
        };
        bars(width, &sorted_descending(seconds.iter().map(bar).collect()), 0.0).with_title(title)
    };
    [
        chart(&time.methods, "Making the maps", &|method| styles.of(method).colour()),
        chart(&time.measures, "Scoring them", &|_| NEUTRAL_COLOUR),
    ]
}

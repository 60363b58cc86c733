//! A methods paragraph for a paper: what was done, in prose with citations.

use crate::content::Content;
use crate::summary::{DatasetSummary, MapEntry};
use crate::verdict::target;
use crate::words::{counted, listed, number_ranges};
use dimloss::study::{Results, Settings};
use dimloss::{MeasureSpec, Metric, Scale};
use indexmap::IndexSet;
use std::collections::BTreeSet;

pub(super) fn preparation(summary: &DatasetSummary) -> String {
    let steps = summary.prepared.map(|done| format!("Preparation {done}. ")).unwrap_or_default();
    steps + &scale_and_metric(summary)
}

fn scale_and_metric(summary: &DatasetSummary) -> String {
    let scale = match summary.scale {
        Scale::Standard => "standardised to mean 0 and standard deviation 1, and any constant ones left out",
        Scale::MinMax => "scaled to run from 0 to 1, and any constant ones left out",
        Scale::Robust => "scaled to median 0 and interquartile range 1, and any constant ones left out",
        _ if summary.prepared.is_some() => "not rescaled further",
        _ => "not rescaled",
    };
    match summary.metric {
        Metric::Precomputed => "The data was given as a matrix of distances.".into(),
        Metric::Cosine => {
            format!("Features were {scale}; distance was Euclidean, between rows scaled to unit length.")
        }
        Metric::Correlation => {
            format!(
                "Features were {scale}; distance was Euclidean, between rows centred and scaled to unit length."
            )
        }
        Metric::BrayCurtis => {
            format!("Features were {scale}; distance was the Bray-Curtis dissimilarity (Bray & Curtis 1957).")
        }
        Metric::Jaccard => {
            "Features were reduced to presence and absence; distance was Jaccard's (Jaccard 1912).".into()
        }
        Metric::Gower => {
            "Distance was Gower's (Gower 1971): the mean, over the features that both rows have, of a \
            number's difference as a share of its range, and of a category's mismatch."
                .into()
        }
        metric => format!("Features were {scale}; distance was {metric:?}."),
    }
}

fn missing_cells(missing: &str) -> Option<&'static str> {
    match missing {
        "drop-rows" => Some("Any row with a missing cell had been left out."),
        "drop-columns" => Some("Any feature with a missing cell had been left out."),
        "mean" => Some("Any missing cell was filled with its feature's mean."),
        "median" => Some("Any missing cell was filled with its feature's median."),
        _ => None,
    }
}

fn cited_method(entry: &MapEntry) -> String {
    let source = entry.method.as_ref().map_or("computed outside dimloss", |method| method.info().source);
    format!("{} ({source})", entry.name)
}

fn cited_measure(measure: &MeasureSpec) -> String {
    let reading = if measure.info().our_reading { ", as dimloss reads it" } else { "" };
    format!("{measure} ({}{reading})", measure.info().source)
}

fn parameters(settings: &Settings) -> String {
    let fixed =
        if settings.paper { "those of Gracia et al. (2014), or else the defaults" } else { "the defaults" };
    settings.tune.map_or(fixed.into(), |trials| {
        let trials = counted(trials, "trial");
        format!(
            "tuned for {} at the lowest dimension, in up to {trials} for each method; the rest were {fixed}",
            settings.by
        )
    })
}

pub(super) fn methods(content: &Content) -> String {
    let (summaries, setting) =
        (&content.summaries, |name: &str| content.settings.get(name).filter(|value| !value.is_null()));
    let text = |name: &str| setting(name).and_then(|value| value.as_str()).unwrap_or_default();
    let scored =
        || summaries.iter().flat_map(|summary| &summary.entries).filter(|entry| !entry.scores.is_empty());
    let size = |summary: &DatasetSummary| {
        format!(
            "{} ({}, {})",
            summary.name,
            counted(summary.rows, "row"),
            counted(summary.features, "feature")
        )
    };
    let measures = || summaries.iter().flat_map(|summary| &summary.measures);

    let mut sentences =
        vec![format!("We analysed {} with dimloss {}.", listed(summaries.iter().map(size)), text("version"))];
    let missing = setting("input").and_then(|input| input["missing"].as_str()).unwrap_or(text("missing"));
    sentences.extend(missing_cells(missing).map(String::from));
    sentences.extend(summaries.iter().map(preparation).collect::<IndexSet<_>>());
    match content.results {
        _ if scored().next().is_none() => return sentences.join(" ") + " No map could be made.",
        Some(results) => sentences.push(format!(
            "We compared {}, in dimensions {}{}. Unless stated, parameters were {}.",
            listed(scored().map(cited_method).collect::<IndexSet<_>>()),
            number_ranges(scored().map(|entry| entry.dims).collect::<BTreeSet<_>>()),
            if scored().count() < full_grid_size(summaries) { " (not every method in each)" } else { "" },
            parameters(&results.settings),
        )),
        None => sentences.push(format!(
            "The maps were {}.",
            listed(scored().map(|entry| format!("{} ({}-D)", entry.name, entry.dims)))
        )),
    }
    if measures().next().is_some() {
        sentences.push(format!(
            "Maps were scored by {}.",
            listed(measures().map(cited_measure).collect::<IndexSet<_>>())
        ));
    }
    let sizes: BTreeSet<usize> = summaries.iter().map(|summary| summary.k).collect();
    let estimated = listed(summaries.iter().flat_map(DatasetSummary::estimated).collect::<IndexSet<_>>());
    let facts = [
        scored()
            .any(|entry| entry.method.is_some() && !entry.notes.is_empty())
            .then(|| "Any repair or approximation in a fit is noted with its results.".into()),
        measures()
            .any(|measure| measure.info().uses_k)
            .then(|| format!("The neighbourhood size was k = {}.", number_ranges(sizes))),
        (text("map_metric") == "cosine").then(|| "Distance in the maps was by cosine.".into()),
        setting("holdout").map(|share| {
            format!("A share of {share} of the rows was held out of each fit, placed on the map, and scored.")
        }),
        (!estimated.is_empty()).then(|| {
            format!("Where they have intervals, scores by {estimated} were estimated from a random sample.")
        }),
    ];
    sentences.extend(
        facts.into_iter().flatten().chain(content.results.map(|results| ranking_rules(content, results))),
    );
    sentences.extend(setting("seed").map(|seed| format!("The random seed was {seed}.")));
    sentences.join(" ")
}

/// How many entries there would be if every method had been scored in every dimension.
fn full_grid_size(summaries: &[DatasetSummary]) -> usize {
    let dims: BTreeSet<usize> = summaries.iter().flat_map(DatasetSummary::dims).collect();
    dims.len() * summaries.iter().map(|summary| summary.methods().count()).sum::<usize>()
}

fn ranking_rules(content: &Content, results: &Results) -> String {
    let (settings, mut text) = (&results.settings, String::new());
    if settings.repeats > 1 {
        text += &format!(
            "Methods with randomness were run {} times, and their scores averaged. ",
            settings.repeats
        );
    }
    text += &format!(
        "Methods were ranked by {}, and called tied if the paired 95% interval of their difference held 0. A dimension \
         was judged enough if that quality reached {}.",
        settings.by,
        target(&results.datasets[0].verdict)
    );
    if content.study().is_some() {
        text += " Overall, methods were ranked by mean loss, and compared by one-sided signed-rank tests (Wilcoxon 1945) \
                 with the correction of Holm (1979).";
        if results.analysis.paper.is_some() {
            text += " We also applied the procedure of Gracia et al. (2014).";
        }
    }
    text
}

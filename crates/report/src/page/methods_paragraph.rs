//! A methods paragraph for a paper. Each clause is derived from the results, and never from an option alone: what
//! was asked for may not have run.

use crate::content::Content;
use crate::summary::{DatasetSummary, MapEntry};
use crate::verdict::goal;
use crate::words::{counted, listed, number, number_ranges, title};
use dimloss::study::{DatasetResult, GuardedAnalysis, PaperAnalysis, Results, SIGNIFICANCE, Settings};
use dimloss::{MeasureSpec, Metric, Scale};
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;
use std::collections::BTreeSet;

pub(super) fn methods(content: &Content) -> String {
    let mut sentences = of_data(content);
    if scored(content).next().is_none() {
        return sentences.join(" ") + " No map could be made.";
    }
    match content.results {
        Some(results) => sentences.extend(of_methods(content, &results.settings)),
        None => {
            let maps = scored(content).map(|entry| format!("{} ({}-D)", title(entry.name), entry.dims));
            sentences.push(format!("We examined {}.", listed(maps)));
        }
    }
    sentences.extend(of_scoring(content));
    sentences.extend(content.results.into_iter().flat_map(|results| of_verdicts(content, results)));
    sentences.extend(content.results.into_iter().flat_map(|results| of_noise_and_labels(&results.datasets)));
    sentences.extend(of_audits(content));
    if let Some(results) = content.study() {
        sentences.extend(
            results
                .analysis
                .ranks
                .as_ref()
                .map(|ranks| crate::words::ranks::method(ranks, &results.settings)),
        );
        sentences.extend(of_ranking(&results.analysis.guarded, &results.settings));
        sentences.extend(results.analysis.paper.as_ref().map(of_published_procedure));
    }
    sentences.extend(setting(content, "seed").map(|seed| format!("The random seed was {seed}.")));
    sentences.join(" ")
}

/// An option of the run or of its input, if it was set.
fn setting<'a>(content: &'a Content, name: &str) -> Option<&'a Value> {
    let of_input = || content.settings.get("input")?.get(name);
    content.settings.get(name).or_else(of_input).filter(|value| !value.is_null())
}

fn text_setting<'a>(content: &'a Content, name: &str) -> Option<&'a str> {
    setting(content, name)?.as_str()
}

/// The entries of all the data sets that have scores.
fn scored<'a>(content: &'a Content) -> impl Iterator<Item = &'a MapEntry<'a>> {
    content.summaries.iter().flat_map(|summary| &summary.entries).filter(|entry| !entry.scores.is_empty())
}

/// The methods with a scored entry of which `holds` is true, unless there is none.
fn named(content: &Content, holds: impl Fn(&MapEntry) -> bool) -> Option<String> {
    let names: IndexSet<String> =
        scored(content).filter(|entry| holds(entry)).map(|entry| title(entry.name)).collect();
    (!names.is_empty()).then(|| listed(names))
}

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

fn of_data(content: &Content) -> Vec<String> {
    let size = |summary: &DatasetSummary| {
        format!(
            "{} ({}, {})",
            title(summary.name),
            counted(summary.rows, "row"),
            counted(summary.features, "feature")
        )
    };
    let (sizes, version) =
        (listed(content.summaries.iter().map(size)), text_setting(content, "version").unwrap_or_default());
    let missing = text_setting(content, "missing").and_then(|missing| match missing {
        "drop-rows" => Some("Any row with a missing cell had been left out.".into()),
        "drop-columns" => Some("Any feature with a missing cell had been left out.".into()),
        "mean" | "median" => Some(format!("Any missing cell was filled with its feature's {missing}.")),
        _ => None,
    });
    let reading = [
        Some(format!("We analysed {sizes} with dimloss {version}.")),
        text_setting(content, "drop")
            .map(|columns| format!("We left out these columns: {}.", columns.replace(',', ", "))),
        text_setting(content, "missing_code")
            .map(|codes| format!("Cells that held {} counted as missing.", codes.replace(',', " or "))),
        missing,
        setting(content, "shared_rows")
            .map(|_| "Only the rows that the data and every map have were used.".into()),
    ];
    let mut prepared = IndexMap::<String, Vec<String>>::new();
    for summary in &content.summaries {
        prepared.entry(preparation(summary)).or_default().push(title(summary.name));
    }
    let is_shared = prepared.len() == 1;
    let prepared = prepared
        .into_iter()
        .map(|(how, names)| if is_shared { how } else { format!("For {}: {how}", listed(names)) });
    reading.into_iter().flatten().chain(prepared).collect()
}

/// Whether a search chose any of the entry's parameters. It needs a second trial, and a parameter left free.
fn was_tuned(entry: &MapEntry, settings: &Settings) -> bool {
    let is_free = |parameter: &&str| !entry.name.contains(&format!(":{parameter}="));
    settings.tune > Some(1)
        && entry.optimises(&settings.by)
        && entry.method.as_ref().is_some_and(|method| method.info().tunable().iter().any(is_free))
}

fn of_methods(content: &Content, settings: &Settings) -> Vec<String> {
    let cited = |entry: &MapEntry| {
        let source = entry.method.as_ref().map_or("computed outside dimloss", |method| method.info().source);
        format!("{} ({source})", title(entry.name))
    };
    let methods: IndexSet<String> = scored(content).map(cited).collect();
    let dims: BTreeSet<usize> = scored(content).map(|entry| entry.dims).collect();
    let is_full = scored(content).count() == content.summaries.len() * methods.len() * dims.len();
    let run = format!(
        "We {} {}, in {}{}.",
        if methods.len() > 1 { "compared" } else { "examined" },
        listed(methods),
        if dims == BTreeSet::from([1]) {
            "1 dimension".into()
        } else {
            format!("{} dimensions", number_ranges(dims))
        },
        match (is_full, content.summaries.len()) {
            (true, _) => "",
            (false, 1) => " (not every method in each)",
            (false, _) => " (not every method on each data set in each)",
        }
    );
    let unmade = settings.methods.iter().filter(|name| scored(content).all(|entry| entry.name != *name));
    let unmade = Some(listed(unmade.map(|name| title(name)))).filter(|names| !names.is_empty());
    let tuned = named(content, |entry| was_tuned(entry, settings)).map(|names| {
        let trials = counted(settings.tune.unwrap_or_default(), "trial");
        format!(
            "The parameters of {names} were tuned for {} at the lowest dimension, in up to {trials} each.",
            settings.by
        )
    });
    let sentences = [
        Some(run),
        unmade.map(|names| format!("No map could be scored for {names}.")),
        tuned,
        of_parameters(content, settings),
        named(content, |entry| entry.params.is_some_and(|params| params.contains_key("landmarks"))).map(
            |names| {
                format!("Maps by {names} were fitted on landmark rows, and the other rows placed on them.")
            },
        ),
        named(content, |entry| entry.scores.len() > 1)
            .map(|names| format!("We ran {names} {} times, and averaged the scores.", settings.repeats)),
        named(content, |entry| entry.is_supervised()).map(|names| {
            let barred =
                if settings.holdout.is_some() { "" } else { ", which could therefore not be named the best" };
            format!("The class labels were used by {names}{barred}.")
        }),
        named(content, |entry| entry.optimises(&settings.by) && !was_tuned(entry, settings))
            .map(|names| format!("The deciding measure is itself optimised by {names}.")),
    ];
    sentences.into_iter().flatten().collect()
}

/// The parameters that the methods' names do not state. `None` if dimloss fitted nothing.
fn of_parameters(content: &Content, settings: &Settings) -> Option<String> {
    let mut specs = IndexMap::<&str, IndexSet<&str>>::new();
    for (name, method) in scored(content).filter_map(|entry| Some((entry.name, entry.method.as_ref()?))) {
        specs.entry(name).or_default().insert(method.as_str());
    }
    specs.first()?;
    let changed = specs.iter().filter(|(name, specs)| specs.iter().any(|spec| spec != *name));
    let stated = listed(changed.map(|(name, specs)| match specs.len() {
        1 => specs[0].into(),
        _ => format!("{name} (set for each data set)"),
    }));
    Some(match (stated.is_empty(), settings.paper) {
        (true, _) => "Unless stated, parameters were the defaults.".into(),
        (false, false) => format!("Parameters were the defaults, except as in {stated}."),
        (false, true) => format!(
            "Parameters were the defaults, except as in {stated}; any that we neither chose nor tuned follow Gracia et al. (2014)."
        ),
    })
}

fn cited_measure(measure: &MeasureSpec) -> String {
    if measure.is_custom() {
        return format!("{measure} (our own measure)");
    }
    let reading = if measure.info().our_reading { ", as dimloss reads it" } else { "" };
    format!("{measure} ({}{reading})", measure.info().source)
}

fn of_scoring(content: &Content) -> Vec<String> {
    let summaries = &content.summaries;
    let has_value =
        |measure: &&MeasureSpec| scored(content).any(|entry| entry.mean_score(measure.as_str()).is_some());
    let measures = || summaries.iter().flat_map(|summary| &summary.measures).filter(has_value);
    let sizes: BTreeSet<usize> = summaries.iter().map(|summary| summary.k).collect();
    let estimated: IndexSet<&str> = summaries.iter().flat_map(DatasetSummary::estimated).collect();
    let sampled =
        summaries.iter().filter(|summary| !summary.estimated().is_empty()).map(|summary| title(summary.name));
    let sentences = [
        measures().next().map(|_| {
            format!("Maps were scored by {}.", listed(measures().map(cited_measure).collect::<IndexSet<_>>()))
        }),
        measures().any(|measure| measure.info().uses_k && measure.k().is_none()).then(|| {
            let by_size = if sizes.len() > 1 { ", by the data set's size" } else { "" };
            format!("The neighbourhood size was k = {}{by_size}.", number_ranges(sizes))
        }),
        (text_setting(content, "map_metric") == Some("cosine"))
            .then(|| "Distance in the maps was by cosine.".into()),
        setting(content, "holdout").and_then(Value::as_f64).map(|share| {
            let share = (1e4 * share).round() / 100.0;
            format!("A random {share}% of the rows was held out of each fit, placed on the map, and scored.")
        }),
        (!estimated.is_empty()).then(|| {
            format!(
                "For {}, scores by {} were estimated from a random sample.",
                listed(sampled),
                listed(estimated)
            )
        }),
    ];
    sentences.into_iter().flatten().collect()
}

fn of_verdicts(content: &Content, results: &Results) -> Vec<String> {
    let has_rivals = |summary: &DatasetSummary| {
        let lowest = summary.result.map(|result| result.verdict.dims);
        let competes = |entry: &&MapEntry| summary.held_out || !entry.is_supervised();
        let at_lowest = summary.entries.iter().filter(|entry| Some(entry.dims) == lowest);
        at_lowest.filter(competes).filter_map(|entry| entry.mean_score(&results.settings.by)).count() > 1
    };
    let estimator = if results.settings.paper {
        "as in Gracia et al. (2014)"
    } else {
        "by maximum likelihood (Levina & Bickel 2004)"
    };
    let sentences = [
        content.summaries.iter().any(has_rivals).then(|| {
            format!(
                "In the lowest dimension, methods were ranked by {}, and called tied with the best if the 95% interval of \
                 their paired difference held 0.",
                results.settings.by
            )
        }),
        (content.summaries.iter().any(|summary| summary.dims().len() > 1))
            .then(|| format!("A dimension was judged enough for a map that {}.", goal(&results.datasets[0].verdict))),
        (results.datasets.iter().any(|dataset| dataset.intrinsic_dimension.is_some()))
            .then(|| format!("The intrinsic dimension was estimated {estimator}.")),
    ];
    sentences.into_iter().flatten().collect()
}

/// The words that limit a sentence to the data sets of which it `holds`. `None` if it holds of none.
fn scope(datasets: &[DatasetResult], holds: impl Fn(&DatasetResult) -> bool) -> Option<String> {
    let names =
        Vec::from_iter(datasets.iter().filter(|dataset| holds(dataset)).map(|dataset| title(&dataset.name)));
    (!names.is_empty()).then(|| {
        if names.len() == datasets.len() { String::new() } else { format!(" (for {})", listed(names)) }
    })
}

fn of_noise_and_labels(datasets: &[DatasetResult]) -> Vec<String> {
    let verdicts = || datasets.iter().map(|dataset| &dataset.verdict);
    let on_noise: IndexSet<&String> =
        verdicts().filter_map(|verdict| Some(&verdict.noise.as_ref()?.method)).collect();
    let on_labels: IndexSet<&String> =
        verdicts().flat_map(|verdict| &verdict.label_test).flat_map(|test| &test.methods).collect();
    let sentences = [
        scope(datasets, |dataset| {
            dataset.signal.as_ref().is_some_and(|signal| signal.floor.is_some() && !signal.by_splitting)
        })
        .map(|scope| format!("We counted the principal axes that stand above a floor of noise{scope}.")),
        scope(datasets, |dataset| dataset.signal.as_ref().is_some_and(|signal| signal.by_splitting)).map(|scope| {
            format!(
                "The components that hold more signal than noise were counted{scope} by splitting each count at \
                 random (after Batson, Royer & Webber 2019)."
            )
        }),
        scope(datasets, |dataset| dataset.verdict.noise.is_some()).map(|scope| {
            format!("As a baseline{scope}, we scored {} on Gaussian noise with the data's size and covariance.", listed(on_noise))
        }),
        scope(datasets, |dataset| dataset.verdict.label_test.is_some()).map(|scope| {
            format!(
                "How well the labels can be told{scope} was measured by cross-validated nearest-neighbour classification, on \
                 all the features and on maps by {}.",
                listed(on_labels)
            )
        }),
    ];
    sentences.into_iter().flatten().collect()
}

fn of_audits(content: &Content) -> Option<String> {
    let audited = content.summaries.iter().flat_map(|summary| {
        let of =
            if content.summaries.len() > 1 { format!(" of {}", title(summary.name)) } else { String::new() };
        summary.details.audits.iter().map(move |audit| format!("{}{of}", title(&audit.name)))
    });
    Some(listed(audited)).filter(|maps| !maps.is_empty()).map(|maps| {
        format!(
            "We audited {maps}: the islands that a map shows were compared with groups found in the data alone, as \
             communities of its neighbour graph with clear gaps between them."
        )
    })
}

fn of_ranking(guarded: &GuardedAnalysis, settings: &Settings) -> Vec<String> {
    if guarded.ranking.len() < 2 {
        return Vec::new();
    }
    let added = guarded.measures.iter().filter(|measure| !settings.measures.contains(measure));
    let added =
        listed(added.filter_map(|measure| measure.parse().ok()).map(|measure| cited_measure(&measure)));
    let mut sentences = vec![format!(
        "Overall, methods were ranked by their mean loss (1 − quality) in 2 and 3 dimensions, the intrinsic dimension and \
         the highest, or the nearest that were run. That loss was by {} only, so that no measure counted twice or judged \
         a map's scale{}.",
        listed(&guarded.measures),
        if added.is_empty() { added } else { format!("; {added} served this ranking alone") }
    )];
    let descriptive = guarded.tests.iter().filter(|test| test.descriptive).count();
    const TESTS: &str = "one-sided signed-rank tests (Wilcoxon 1945), with the correction of Holm (1979)";
    if descriptive < guarded.tests.len() {
        sentences
            .push(format!("Pairs of methods were compared on one mean loss for each data set, by {TESTS}."));
        sentences.extend(
            (descriptive > 0)
                .then(|| "Pairs that shared fewer than five data sets were not told apart.".into()),
        );
    } else if descriptive > 0 {
        sentences.push(format!(
            "No two methods shared five data sets, so no test across data sets was possible. The p-values that we give are \
             descriptive only: they come from {TESTS}, on single losses that are not independent."
        ));
    }
    sentences
}

fn of_published_procedure(paper: &PaperAnalysis) -> String {
    let curves = paper.curves.iter().filter(|curve| curve.kept || curve.stability.is_some()).count();
    let kept = paper.curves.iter().filter(|curve| curve.kept).count();
    let threshold =
        paper.threshold.map(|threshold| format!(" at a stability threshold of {}", number(threshold, 2)));
    let tests = (!paper.tests.is_empty()).then(|| {
        format!(
            ", and counted wins by uncorrected rank-sum tests at p ≤ {SIGNIFICANCE}, which are descriptive"
        )
    });
    format!(
        "We also applied the procedure of Gracia et al. (2014), which kept {kept} of the {curves} curves of quality against dimension{}{}.",
        threshold.unwrap_or_default(),
        tests.unwrap_or_default()
    )
}

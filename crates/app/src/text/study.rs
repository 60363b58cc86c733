//! The part of a comparison's summary that ranks the methods across the data sets.

use super::parts::{TextTable, first_few};
use dimloss::study::{GuardedAnalysis, PaperAnalysis, Ranks, Results, SIGNIFICANCE};
use dimloss_report::words::{
    PLACES, deciding_tests, kept_curves, number, percent, places, ranks, step_share,
};

pub(crate) fn mean_ranks(ranks: &Ranks, results: &Results) -> String {
    let mut table = TextTable::default();
    table.row(["mean rank", "method", "beats", ""].map(String::from));
    for (method, &rank) in &ranks.mean_ranks {
        let mut reaches = results.datasets.iter().flat_map(|dataset| &dataset.verdict.methods);
        let is_aimed = reaches.any(|reach| &reach.method == method && reach.is_aimed_at(&ranks.measure));
        let beaten = first_few(&Vec::from_iter(ranks::beaten(ranks, rank).into_iter().map(String::from)));
        table.row([
            number(rank, 2),
            method.clone(),
            beaten,
            if is_aimed { "optimised for this measure" } else { "" }.into(),
        ]);
    }
    let mut text = format!("{}\n\n{table}\n{}\n", ranks::heading(ranks), ranks::finding(ranks));
    text.extend(ranks.notes.iter().map(|note| format!("Note: {note}.\n")));
    if let Some(focus) = results.settings.focus.as_ref().filter(|_| !ranks.focus.is_empty()) {
        let mut table = TextTable::default();
        table.row(ranks::FOCUS_COLUMNS.map(String::from));
        ranks.focus.iter().for_each(|test| table.row(ranks::focus_cells(ranks, test)));
        text += &format!(
            "\n{focus} against each of the others, which takes fewer tests and so can tell more\n\n{table}"
        );
    }
    text
}

pub(crate) fn guarded(analysis: &GuardedAnalysis) -> String {
    let mut table = TextTable::default();
    table.row(
        ["place", "method", "mean loss", "beats, after Holm", "beats, uncorrected", ""].map(String::from),
    );
    for (standing, place) in places(analysis) {
        let own = deciding_tests(analysis).filter(|test| test.a == standing.method);
        let caveats = [
            standing.supervised.then(|| "sees the labels".into()),
            (!standing.optimises.is_empty())
                .then(|| format!("optimised for {}", standing.optimises.join(" and "))),
            (standing.coverage < 1.0).then(|| format!("has {} of the cells", percent(standing.coverage))),
        ];
        table.row([
            place.unwrap_or("untested".into()),
            standing.method.clone(),
            number(standing.mean_loss, 3),
            own.clone().filter(|test| test.p_holm <= SIGNIFICANCE).count().to_string(),
            own.filter(|test| test.p <= SIGNIFICANCE).count().to_string(),
            caveats.into_iter().flatten().collect::<Vec<String>>().join("; "),
        ]);
    }
    let notes: String = analysis.notes.iter().map(|note| format!("Note: {note}.\n")).collect();
    format!(
        "Guarded ranking, on all curves at the key dimensions\nMeasures: {}\n\n{table}\n{PLACES}\n{notes}",
        analysis.measures.join(", ")
    )
}

pub(crate) fn paper(analysis: &PaperAnalysis, results: &Results) -> String {
    let [from, to] = results.settings.trend;
    let mut table = TextTable::default();
    let [first, second] = analysis.low_dims.map(|dims| format!("at {dims}"));
    let titles =
        ["method", "wins", "curves kept", &format!("loss {first}"), &second, "at ID", "at top", "cluster"];
    table.row(titles.map(String::from).into_iter().chain([format!("{from} to {to}"), "seconds".into()]));
    let mut profiles: Vec<_> = analysis.mean_loss.iter().collect();
    profiles.sort_by_key(|profile| std::cmp::Reverse(analysis.wins[&profile.method]));
    for profile in profiles {
        let method = &profile.method;
        let cluster = analysis.clusters.iter().zip(1..).find(|(members, _)| members.contains(method));
        let share = analysis.trend.iter().find(|trend| &trend.method == method).and_then(step_share);
        let mut row = vec![method.clone(), analysis.wins[method].to_string(), kept_curves(analysis, method)];
        row.extend(profile.loss.map(|loss| loss.map_or("-".into(), |loss| number(loss, 3))));
        row.push(cluster.map_or("-".into(), |(members, index)| {
            if members.len() == 1 { "outlier".into() } else { index.to_string() }
        }));
        row.push(share.map_or("-".into(), percent));
        row.push(results.analysis.time.methods.get(method).map_or("-".into(), |&seconds| number(seconds, 1)));
        table.row(row);
    }
    let threshold = analysis
        .threshold
        .map_or("no stability threshold".into(), |threshold| format!("stability threshold {threshold:.4}"));
    let mut text = format!("The procedure of Gracia et al. (2014), {threshold}\n\n{table}\n");
    text += "Wins are rank-sum tests on each method's kept curves alone; their p-values are descriptive.\n";
    if results.settings.dims.is_some() {
        text += "The losses at ID and at the top are those at the nearest dimension that was run.\n";
    }
    let pairs: Vec<String> = analysis
        .correlations
        .iter()
        .take(4)
        .map(|pair| format!("{} with {} ({})", pair.a, pair.b, percent(pair.share)))
        .collect();
    if !pairs.is_empty() {
        text += &format!("Most often correlated: {}.\n", pairs.join(", "));
    }
    if let Some(trend) = &analysis.overall_trend {
        let share = step_share(trend).map(|share| format!(", on average {} of all the loss", percent(share)));
        let step = number(trend.step, 3);
        text += &format!(
            "The step from {from} to {to} dimensions adds a mean loss of {step}{}.\n",
            share.unwrap_or_default()
        );
    }
    if analysis.trend.iter().any(|trend| trend.share.is_some() && step_share(trend).is_none()) {
        text += &format!(
            "That step has no share of the loss where a curve is worse at the top than in {from} dimensions.\n"
        );
    }
    text
}

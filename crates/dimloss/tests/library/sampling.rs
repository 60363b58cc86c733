//! Estimates from a sample against the exact values.

use crate::support::*;
use dimloss::{Matrix, MeasureSpec, Run, Sampling, Scoring};
use std::collections::BTreeMap;

fn clusters(rows: usize) -> (dimloss::Dataset, Matrix) {
    let values = changed(&normal(rows, 6, 1), |i, j, value| value + 2.0 * f64::from(i % 3 == j));
    (labelled(&values), first_columns(&values, 2))
}

#[test]
fn intervals_cover_the_exact_values_as_often_as_they_claim() {
    let (data, map) = clusters(600);
    // The last three are estimates whatever the rows, so there is no exact value to cover.
    let slow = [
        "nieqa",
        "nieqa_global",
        "spearman_rho",
        "kruskal_stress",
        "steadiness",
        "cohesiveness",
        "class_angular_distortion",
    ];
    let measures = MeasureSpec::all()
        .into_iter()
        .filter(|measure| !measure.info().is_table() && !slow.contains(&measure.as_str()));
    let scoring = Scoring::new().measures(measures.collect());
    let exact = scored(&data, &map, scoring.clone(), &Run::new()).scores;
    let mut covered = BTreeMap::<String, usize>::new();
    for seed in 0..200 {
        let sampled =
            scored(&data, &map, scoring.clone().sampling(Sampling::Rows(150)), &Run::new().seed(seed));
        assert!(noted(&sampled.notes, "sample of 150 rows"));
        for (id, score) in sampled.scores {
            match score.interval {
                Some([low, high]) => {
                    *covered.entry(id.clone()).or_default() +=
                        usize::from((low..=high).contains(&exact[&id].value.unwrap()))
                }
                None => assert!(score == exact[&id] || score.reason.unwrap().contains("`exact`"), "{id}"),
            }
        }
    }
    assert!(covered.len() > 30 && covered.values().all(|&count| count >= 175), "{covered:?}");
    let share = covered.values().sum::<usize>() as f64 / (200 * covered.len()) as f64;
    assert!((0.93..0.97).contains(&share), "{share}");
}

#[test]
fn pairs_are_sampled_when_they_do_not_fit_and_refused_when_they_must_be_exact() {
    let (data, map) = clusters(2500);
    let scoring = Scoring::new().measures(specs("spearman_rho,kruskal_stress"));
    let exact = scored(&data, &map, scoring.clone(), &Run::new()).scores;
    let mut covered = 0;
    for seed in 0..8 {
        for (id, score) in
            scored(&data, &map, scoring.clone(), &Run::new().memory(100_000_000).seed(seed)).scores
        {
            let [low, high] = score.interval.unwrap();
            assert!(high - low < 0.004 && exact[&id].interval.is_none());
            covered += usize::from((low..=high).contains(&exact[&id].value.unwrap()));
        }
    }
    assert!(covered >= 13, "{covered}");
    let refused =
        scored(&data, &map, scoring.sampling(Sampling::Exact), &Run::new().memory(100_000_000)).scores;
    // The pairs alone take 112.5 MB, at 36 bytes each.
    let named = named_budget(refused["spearman_rho"].reason.as_ref().unwrap());
    assert!((112_500_000..120_000_000).contains(&named), "{named}");
}

#[test]
fn a_share_near_one_is_still_covered() {
    let values = changed(&normal(400, 6, 1), |i, j, value| value + 4.2 * f64::from(i % 3 == j));
    let (data, map) = (labelled(&values), first_columns(&values, 2));
    let scoring = Scoring::new().measures(specs("knn_accuracy,classification_error,distance_consistency"));
    for (id, exact) in scored(&data, &map, scoring.clone(), &Run::new()).scores {
        let covers = |&seed: &u64| {
            let sampled =
                scored(&data, &map, scoring.clone().sampling(Sampling::Rows(30)), &Run::new().seed(seed));
            let [low, high] = sampled.scores[&id].interval.unwrap();
            assert!(low < high && high <= 1.0);
            (low..=high).contains(&exact.value.unwrap())
        };
        assert!(exact.quality > Some(0.95) && (0..100).filter(covers).count() >= 88, "{id}");
    }
}

#[test]
fn nieqa_global_from_samples_is_near_that_of_the_whole_table() {
    let values = rolled(3001, 1);
    let (data, map) = (labelled(&values), first_columns(&values, 2));
    let scoring = Scoring::new().measures(specs("nieqa_global"));
    let [sampled, whole] = [scoring.clone(), scoring.sampling(Sampling::Exact)]
        .map(|scoring| scored(&data, &map, scoring, &Run::new()));
    assert!(noted(&sampled.notes, "5 seeded samples of 2000 rows") && !noted(&whole.notes, "samples"));
    let [sampled, whole] = [sampled, whole].map(|found| found.scores["nieqa_global"].clone());
    assert!(sampled.interval.is_some() && whole.interval.is_none() && whole.value > Some(0.1));
    assert_near(sampled.value, whole.value, 0.05, "nieqa_global");
}

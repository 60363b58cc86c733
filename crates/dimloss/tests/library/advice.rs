//! What a verdict says beyond its cells: of noise, of the labels, and of new rows.

use crate::planted::{mixed_into, swiss_roll};
use crate::support::{changed, distances, labels, normal, specs};
use dimloss::study::{FindingKind, Verdict};
use dimloss::{Dataset, Matrix, Metric, Run, Scoring, Study};

fn study(methods: &str) -> Study {
    Study::new().methods(specs(methods)).scoring(Scoring::new().measures(specs("q_nx")))
}

fn verdict(study: Study, data: Dataset) -> Verdict {
    study.run(&[data], &Run::new()).unwrap().datasets.remove(0).verdict
}

fn has(verdict: &Verdict, kind: FindingKind) -> bool {
    verdict.findings.iter().any(|finding| finding.kind == kind)
}

fn labelled(values: Matrix, label: impl Fn(usize) -> bool) -> Dataset {
    let labels = (0..values.rows()).map(|row| label(row).to_string()).collect();
    Dataset::builder(values).labels(labels).build().unwrap()
}

#[test]
fn a_map_of_noise_scores_as_its_twin_does_and_a_roll_far_better() {
    let gain = |values: Matrix, study: Study| {
        let verdict = verdict(study.dims([2]), Dataset::new(values).unwrap());
        let noise = verdict.noise.unwrap();
        assert_eq!(noise.method, "tsne");
        verdict.methods[0].best_quality.unwrap() - noise.quality
    };
    assert!(gain(normal(300, 20, 1), study("tsne")).abs() < 0.03);
    assert!(gain(normal(80, 500, 1), study("tsne")).abs() < 0.05);
    assert!(gain(normal(300, 20, 1), study("tsne").holdout(0.3)).abs() < 0.06);
    assert!(gain(swiss_roll(400, 1), study("tsne")) > 0.1);
}

#[test]
fn a_method_stands_in_on_noise_for_a_given_map_but_none_for_given_distances() {
    let values = normal(60, 5, 1);
    let given = Study::new().methods(Vec::new()).map("mine", normal(60, 2, 1));
    assert_eq!(verdict(given, Dataset::new(values.clone()).unwrap()).noise.unwrap().method, "tsne");
    let data = Dataset::builder(distances(&values)).metric(Metric::Precomputed).labels(labels(60)).build();
    let verdict = verdict(study("mds_classical").dims([2]), data.unwrap());
    assert!(verdict.best.is_some() && verdict.noise.is_none() && verdict.label_test.is_none());
}

#[test]
fn labels_that_mean_nothing_get_no_map_though_lda_parts_the_fitted_rows() {
    for seed in 0..12 {
        let (rows, columns) = [(60, 200), (200, 10)][seed as usize % 2];
        let verdict =
            verdict(study("pca,lda").dims([2]), labelled(normal(rows, columns, seed), |row| row % 2 == 0));
        assert!(verdict.for_labels.is_none() && !verdict.label_test.unwrap().beats_guessing, "seed {seed}");
    }
}

#[test]
fn copies_of_a_row_do_not_give_its_class_away() {
    let copies = normal(60, 10, 1).select_rows(&Vec::from_iter((0..480).map(|row| row % 60)));
    assert_eq!(verdict(study("pca").dims([2]), labelled(copies, |row| row % 2 == 0)).for_labels, None);
}

#[test]
fn the_map_for_labels_is_the_smallest_that_holds_them() {
    // The classes lie 4 deviations apart on the third widest axis, so that at best Φ(2) = 97.7% are right.
    let is_rare = |row: usize| row.is_multiple_of(4);
    let values = changed(&normal(600, 12, 1), |row, column, noise| match column {
        0 | 1 => 4.0 * noise,
        2 => noise + 4.0 * f64::from(is_rare(row)),
        _ => 0.8 * noise,
    });
    for (methods, method, dims) in [("pca", "pca", 3), ("pca,lda", "lda", 1), ("mds_classical", "pca", 3)] {
        let found = verdict(study(methods).dims([2]), labelled(values.clone(), is_rare)).for_labels.unwrap();
        assert_eq!((found.method.as_str(), found.dims, found.baseline), (method, dims, 0.75));
        assert!((0.94..0.995).contains(&found.accuracy), "{found:?}");
    }
}

#[test]
fn no_reduction_is_said_only_where_the_lower_dimensions_were_tried_and_failed() {
    let noise = || Dataset::new(normal(150, 12, 1)).unwrap();
    assert!(has(&verdict(study("pca"), noise()), FindingKind::NoReduction));
    assert!(!has(&verdict(study("pca").dims([2, 12]), noise()), FindingKind::NoReduction));
    let flat = Dataset::new(mixed_into(&normal(150, 3, 1), 12, 0.01, 1)).unwrap();
    assert!(!has(&verdict(study("pca"), flat), FindingKind::NoReduction));
}

#[test]
fn the_smallest_parametric_map_stands_beside_a_winner_that_is_not() {
    let study = study("isomap:n_neighbors=6,pca").max_loss(0.3);
    let verdict = verdict(study, Dataset::new(swiss_roll(900, 1)).unwrap());
    let [any, parametric] = [verdict.smallest, verdict.smallest_parametric].map(Option::unwrap);
    assert_eq!((any.dims, parametric.method.as_str(), parametric.dims), (2, "pca", 3));
}

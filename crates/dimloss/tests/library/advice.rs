//! What a verdict says beyond its cells: of noise, of the labels, and of new rows.

use crate::planted::{cube_of_clusters, in_mixed_units, mixed_into, swiss_roll};
use crate::support::{changed, distances, embed, labels, normal, specs};
use dimloss::study::{FindingKind, Verdict};
use dimloss::{Auditing, Dataset, Matrix, Metric, Run, Scoring, Study};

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

/// Whether a comparison, and the audit of a PCA map, each find no structure.
fn structureless(values: Matrix, methods: &str) -> [bool; 2] {
    let data = Dataset::new(values).unwrap();
    let map = embed(&data, "pca", 2).unwrap().coordinates;
    let audit = Auditing::new().run(&data, &[("theirs", &map)], &Run::new()).unwrap();
    let first = audit.maps[0].findings.first().filter(|finding| finding.kind == FindingKind::NoStructure);
    assert!(first.is_none_or(|finding| finding.text.contains("tsne") && finding.text.contains("stood in")));
    [has(&verdict(study(methods).dims([2]), data), FindingKind::NoStructure), first.is_some()]
}

#[test]
fn nine_tables_of_noise_in_ten_have_no_structure() {
    let sizes = [(150, 10), (250, 30), (70, 300), (120, 4), (200, 80)];
    let tables = sizes.into_iter().zip(200..).flat_map(|((rows, columns), seed)| {
        [normal(rows, columns, seed), in_mixed_units(&normal(rows, columns, seed + 50), seed)]
    });
    let found: Vec<[bool; 2]> = tables.map(|values| structureless(values, "pca,tsne")).collect();
    assert!((0..2).all(|by| found.iter().filter(|own| own[by]).count() >= 9), "{found:?}");
}

#[test]
fn no_table_with_structure_is_called_noise_even_under_a_poor_method() {
    for seed in 200..203 {
        let cloud = normal(300, 6, seed);
        let length = |row: usize| cloud.row(row).iter().map(|value| value * value).sum::<f64>().sqrt();
        let tables = [
            ("roll", swiss_roll(200, seed)),
            ("clusters", cube_of_clusters(200, 40, 5.0, seed)),
            ("one weak factor", mixed_into(&normal(200, 1, seed), 20, 2.5, seed)),
            ("sphere", changed(&cloud, |row, _, value| value / length(row))),
        ];
        for (name, values) in tables {
            assert_eq!(structureless(values, "pca"), [false; 2], "{name}, seed {seed}");
        }
    }
}

#[test]
fn classes_that_can_be_told_apart_are_structure() {
    let values = normal(200, 5, 1);
    let by_sign = labelled(values.clone(), |row| values[(row, 0)] > 0.0);
    assert!(!has(&verdict(study("pca").dims([2]), by_sign), FindingKind::NoStructure));
    let by_lot = labelled(values, |row| row % 2 == 0);
    assert!(has(&verdict(study("pca").dims([2]), by_lot), FindingKind::NoStructure));
}

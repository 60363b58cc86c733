//! Data whose distances tie.

use crate::support::*;
use dimloss::study::{FindingKind, Verdict};
use dimloss::{Dataset, Matrix, Metric, Run, Sampling, Scoring, Study};

fn bits(rows: usize, columns: usize) -> Matrix {
    changed(&normal(rows, columns, 1), |_, _, value| f64::from(value > 0.0))
}

fn lattice(side: usize, step: f64) -> Matrix {
    Matrix::from_fn(side * side, 2, |i, j| step * [i / side, i % side][j] as f64)
}

/// The points mirrored in a plane that lies along no axis.
fn reflected(points: &Matrix) -> Matrix {
    let axis = normal(1, points.columns(), 7);
    let along = |row: &[f64]| row.iter().zip(axis.row(0)).map(|(a, b)| a * b).sum::<f64>();
    changed(points, |i, j, value| value - 2.0 * axis[(0, j)] * along(points.row(i)) / along(axis.row(0)))
}

fn with_digits(points: &Matrix, digits: usize) -> Matrix {
    changed(points, |_, _, value| format!("{value:.*e}", digits - 1).parse().unwrap())
}

fn plain_q_nx(data: &Matrix, map: &Matrix, k: usize) -> f64 {
    let [in_data, in_map] =
        [data, map].map(|points| plain_ranks(data.rows(), |i, j| distance(points, i, j)).concat());
    let kept = in_data.iter().zip(&in_map).filter(|(own, other)| (1..=k).contains(*own) && **other <= k);
    kept.count() as f64 / (k * data.rows()) as f64
}

const PERFECT: &str = "q_nx,knn_recall,r_nx,trustworthiness,continuity,q_t,auc_r_nx,q_local,q_global,mrre,konig,q_nd,\
                       triplet_accuracy,spearman_rho";

#[track_caller]
fn assert_perfect(data: &Dataset, map: &Matrix, what: &str) {
    // Alone, the first two take routes to their ranks that do not sort whole rows.
    for measures in ["q_nx", "mrre", PERFECT] {
        let found = scored(data, map, Scoring::new().measures(specs(measures)).pointwise(true), &Run::new());
        for (id, score) in &found.scores {
            assert_near(score.quality, Some(1.0), 1e-12, &format!("{what}: {id}"));
        }
        assert!(
            found.rows.iter().all(|row| row.false_neighbors.is_empty() && row.missing_neighbors.is_empty())
        );
    }
}

#[test]
fn a_map_that_keeps_every_distance_to_rounding_is_perfect() {
    let tenths = changed(&normal(80, 3, 1), |_, _, value| 0.1 * (3.0 * value).round());
    let tables = [
        ("bits", bits(80, 12)),
        ("lattice", lattice(12, 1.0)),
        ("lattice of tenths", lattice(9, 0.1)),
        ("tenths", tenths),
        ("repeats", normal(20, 4, 1).select_rows(&Vec::from_iter((0..80).map(|row| row % 20)))),
        ("simplex and origin", Matrix::from_fn(30, 29, |i, j| f64::from(i == j))),
    ];
    for (name, values) in tables {
        let (data, turned) = (Dataset::new(values.clone()).unwrap(), reflected(&values));
        assert!(name == "repeats" || plain_q_nx(&values, &turned, 7) < 0.99, "{name} has no ties to break");
        let maps = [
            ("reflected", turned.clone()),
            ("scaled and shifted", changed(&turned, |_, j, value| -37.3 * value + j as f64)),
            ("tiny", changed(&turned, |_, _, value| 1e-20 * value)),
            ("far off", changed(&turned, |_, _, value| value + 1e8)),
            ("single precision", changed(&turned, |_, _, value| f64::from(value as f32))),
            ("six digits", with_digits(&turned, 6)),
            ("eight digits", with_digits(&turned, 8)),
            ("six decimals", changed(&turned, |_, _, value| (1e6 * value).round() / 1e6)),
            ("pca", embed(&data, "pca", values.columns()).unwrap().coordinates),
        ];
        maps.iter().for_each(|(how, map)| assert_perfect(&data, map, &format!("{name}, {how}")));
        let far_off = Dataset::new(changed(&values, |_, _, value| value + 1e9)).unwrap();
        assert_perfect(&far_off, &turned, &format!("{name}, with the data far off"));
        let saved = Dataset::new(with_digits(&turned, 7)).unwrap();
        assert_perfect(&saved, &values, &format!("{name}, with the data rounded"));
    }
}

#[test]
fn an_exact_map_is_perfect_under_every_metric() {
    let values = changed(&bits(80, 10), |_, j, value| [1.0, 0.0, value][j.min(2)]);
    for metric in [Metric::Cosine, Metric::Correlation] {
        let data = Dataset::builder(values.clone()).metric(metric).build().unwrap();
        assert_perfect(&data, &embed(&data, "pca", 10).unwrap().coordinates, "angular");
    }
    let data = Dataset::builder(values.clone()).metric(Metric::Cosine).build().unwrap();
    let stretched = changed(&reflected(&values), |i, _, value| value * (i + 1) as f64);
    let by_angle = Scoring::new().measures(specs("auc_r_nx")).map_metric(Metric::Cosine);
    assert_eq!(scored(&data, &stretched, by_angle, &Run::new()).scores["auc_r_nx"].value, Some(1.0));

    let distances = Matrix::from_fn(80, 80, |i, j| distance(&values, i, j));
    for given in [with_digits(&distances, 7), distances] {
        let data = Dataset::builder(given).metric(Metric::Precomputed).build().unwrap();
        assert_perfect(&data, &embed(&data, "mds_classical", 8).unwrap().coordinates, "precomputed");
    }
    let line = Matrix::from_fn(40, 2, |i, _| 0.1 * i as f64);
    let data = Dataset::builder(line).metric(Metric::Manhattan).build().unwrap();
    assert_perfect(&data, &Matrix::from_fn(40, 1, |i, _| 0.7 * i as f64), "manhattan");
}

#[test]
fn an_exact_map_scores_as_the_data_itself_does_and_says_why() {
    let values = bits(90, 8);
    let (data, turned) = (labelled(&values), reflected(&values));
    let [own, found] = [&values, &turned].map(|map| scored(&data, map, every_measure(7), &Run::new()));
    for id in
        ["lcmc", "b_nx", "k_max", "q_gb", "rank_smoothed_recall", "knn_accuracy", "classification_error"]
    {
        assert_eq!(found.scores[id], own.scores[id], "{id}");
    }
    ["q_nx", "coranking", "precision_recall"]
        .iter()
        .for_each(|&id| assert_eq!(found.curves[id], own.curves[id]));
    assert!(noted(&found.notes, "keeps every distance to rounding"));

    let sampled = Scoring::new().measures(specs("q_nx,auc_r_nx,spearman_rho")).sampling(Sampling::Rows(40));
    assert!(
        scored(&data, &turned, sampled, &Run::new()).scores.values().all(|score| score.value == Some(1.0))
    );
    let diagnosis = Scoring::new().diagnose(&data, &[("turned", &turned)], &Run::new()).unwrap();
    assert_eq!(diagnosis.maps[0].kept, [7; 90]);
    for study in [Study::new(), Study::new().holdout(0.3)] {
        let results = study.methods(specs("pca")).run(std::slice::from_ref(&data), &Run::new()).unwrap();
        let smallest = results.datasets[0].verdict.smallest.clone().unwrap();
        assert_eq!((smallest.dims, smallest.quality), (8, 1.0));
    }
}

#[test]
fn any_other_map_is_ranked_by_its_own_distances() {
    let (tied, noise) = (bits(80, 12), normal(80, 12, 2));
    let with_outlier = changed(&normal(80, 12, 3), |i, _, value| if i == 0 { 1e9 } else { value.round() });
    let cases = [
        (tied.clone(), changed(&tied, |i, j, value| value + 1e-3 * noise[(i, j)])),
        (tied.clone(), changed(&tied, |i, j, value| value + 0.1 * noise[(i, j)] + 1e9)),
        (tied.clone(), changed(&reflected(&tied), |i, _, value| value + f64::from(i == 79) * 1e-2)),
        (Matrix::from_fn(80, 80, |i, j| f64::from(i == j)), noise.clone()),
        (
            with_outlier.clone(),
            changed(&with_outlier, |i, j, value| if i == 0 { value } else { noise[(i, j)] }),
        ),
    ];
    for (values, map) in cases {
        let expected = plain_q_nx(&values, &map, 7);
        assert_near(Some(value(&Dataset::new(values).unwrap(), &map, "q_nx")), Some(expected), 1e-12, "q_nx");
        assert!(expected < 0.95);
    }
    // Without ties, even what six digits lose is counted.
    let untied = normal(300, 2, 1);
    assert!(value(&Dataset::new(untied.clone()).unwrap(), &with_digits(&untied, 6), "spearman_rho") < 1.0);
}

#[test]
fn knn_recall_counts_any_row_that_is_tied_with_the_kth() {
    let (whole, k) = (changed(&normal(70, 3, 1), |_, _, value| (2.0 * value).round()), 5);
    let map = changed(&normal(70, 2, 2), |i, j, noise| whole[(i, j)] + 0.3 * noise);
    let in_map = plain_ranks(70, |i, j| distance(&map, i, j));
    let others = |i: usize| (0..70).filter(move |&j| j != i);
    let right = |i: usize| {
        let nearer =
            |j: usize| others(i).filter(|&l| distance(&whole, i, l) < distance(&whole, i, j)).count();
        others(i).filter(|&j| nearer(j) < k).collect::<Vec<_>>()
    };
    let terms: Vec<f64> =
        (0..70).map(|i| right(i).iter().filter(|&&j| in_map[i][j] <= k).count() as f64 / k as f64).collect();
    let chance = (0..70).map(|i| right(i).len()).sum::<usize>() as f64 / (70.0 * 69.0);
    // In tenths, and far from the origin, the data's own rounding parts the ties.
    for (step, offset) in [(1.0, 0.0), (0.1, 0.0), (0.1, 1e9)] {
        let data = Dataset::new(changed(&whole, |_, _, value| step * value + offset)).unwrap();
        let scoring = Scoring::new().measures(specs("knn_recall,q_nx")).k(k).pointwise(true);
        let found = scoring.run(&data, &[("map", &map)], &Run::new()).unwrap();
        assert!(found.maps[0].rows.iter().zip(&terms).all(|(row, &term)| row.terms[0] == Some(term)));
        assert_near(Some(found.chance["knn_recall"]), Some(chance), 1e-12, "chance");
        assert!(found.maps[0].scores["knn_recall"].value > found.maps[0].scores["q_nx"].value);
    }
    let untied = Dataset::new(normal(70, 3, 1)).unwrap();
    assert_eq!(value(&untied, &map, "knn_recall"), value(&untied, &map, "q_nx"));
}

/// The table, sorted by three classes that mean nothing.
fn sorted_by_class(values: &Matrix, metric: Metric) -> Dataset {
    let classes = (0..values.rows()).map(|row| (3 * row / values.rows()).to_string()).collect();
    Dataset::builder(values.clone()).labels(classes).metric(metric).build().unwrap()
}

#[test]
fn a_meaningless_sorting_does_not_show_in_a_map() {
    let (values, run) = (tags(150, 600, 3), Run::new());
    let simplex = Matrix::from_fn(150, 150, |i, j| f64::from(i != j));
    let distances = Matrix::from_fn(150, 150, |i, j| distance(&values, i, j));
    let repeats = normal(5, 3, 1).select_rows(&Vec::from_iter((0..150).map(|row| row % 5)));
    let tables = [
        (values.clone(), Metric::Euclidean),
        (values, Metric::Cosine),
        (distances, Metric::Precomputed),
        (simplex, Metric::Precomputed),
        (repeats, Metric::Euclidean),
    ];
    for (at, (table, metric)) in tables.into_iter().enumerate() {
        let data = sorted_by_class(&table, metric);
        let refined =
            dimloss::refine(&data, &normal(150, 2, 1), &"auc_r_nx".parse().unwrap(), &Scoring::new(), &run);
        let made = ["rankmap:steps=300", "umap", "laplacian", "mds_classical"]
            .map(|spec| (spec, embed(&data, spec, 2).unwrap().coordinates));
        for (name, map) in made.into_iter().chain([("refine", refined.unwrap().coordinates)]) {
            // Guessing scores 1/3, with a standard deviation of about 0.05.
            let accuracy = value(&data, &map, "knn_accuracy");
            assert!(accuracy < 0.48, "{name} on table {at}: {accuracy}");
        }
    }
}

#[test]
fn a_model_of_tied_rows_returns_each_to_its_place() {
    let values = bits(70, 7);
    let distances = Matrix::from_fn(70, 70, |i, j| distance(&values, i, j));
    for (table, metric) in [(values, Metric::Euclidean), (distances, Metric::Precomputed)] {
        let data = Dataset::builder(table.clone()).metric(metric).build().unwrap();
        for spec in ["isomap", "isomap:landmarks=30", "mds_classical"] {
            let (model, map) = dimloss::Model::fit(&data, &spec.parse().unwrap(), 2, &Run::new()).unwrap();
            assert_eq!(model.transform(table.clone(), &Run::new()).unwrap(), map.coordinates, "{spec}");
        }
    }
}

#[test]
fn the_verdict_tells_of_ties_that_could_change_it() {
    let verdict = |values: Matrix, by: &str| {
        let study = Study::new().methods(specs("pca,random_projection")).by(by.parse().unwrap());
        study.run(&[Dataset::new(values).unwrap()], &Run::new()).unwrap().datasets.remove(0).verdict
    };
    let tied = verdict(bits(100, 10), "q_nx");
    let of_ties =
        |verdict: &Verdict| verdict.findings.iter().find(|own| own.kind == FindingKind::Ties).cloned();
    assert!(of_ties(&tied).unwrap().text.contains("knn_recall"));

    let cloud = normal(100, 5, 1);
    let harmless = [
        (bits(100, 10), "knn_recall"),
        (bits(100, 10), "scale_normalized_stress"),
        (changed(&cloud, |_, _, value| (20.0 * value).round()), "q_nx"),
        (cloud.select_rows(&Vec::from_iter((0..100).map(|row| row % 20))), "q_nx"),
        (cloud, "q_nx"),
    ];
    harmless.into_iter().for_each(|(values, by)| assert_eq!(of_ties(&verdict(values, by)), None, "{by}"));

    let mut stored = serde_json::to_value(&tied).unwrap();
    let findings = stored.as_object_mut().unwrap().remove("findings").unwrap();
    assert!(findings.as_array().unwrap().iter().any(|finding| finding["kind"] == "ties"));
    assert_eq!(serde_json::from_value::<Verdict>(stored).unwrap().findings, []);
}

//! Bray-Curtis, Jaccard and Gower, and the ordinations that go with them.

use crate::support::*;
use dimloss::{
    Dataset, Embedding, Matrix, MethodInfo, MethodSpec, Metric, Model, Run, Scale, Study, methods,
};

const METRICS: [Metric; 3] = [Metric::BrayCurtis, Metric::Jaccard, Metric::Gower];

fn under(metric: Metric, values: &Matrix) -> Dataset {
    Dataset::builder(values.clone()).metric(metric).build().unwrap()
}

/// Amounts of which about half are absent: zero, or under Gower missing.
fn amounts(metric: Metric, rows: usize, columns: usize) -> Matrix {
    let absent = if metric == Metric::Gower { f64::NAN } else { 0.0 };
    changed(&normal(rows, columns, 1), |i, j, value| {
        Some(value + 2.0 * f64::from(i % 3 == j % 3) - 0.5)
            .filter(|&value| value > 0.0)
            .map_or(absent, |value| value / 6.0)
    })
}

#[test]
fn every_measure_scores_as_on_scipys_distances() {
    let (peers, run) = (fixture("distances.json"), Run::new());
    let (counts, map) = (matrix(&peers["counts"]), normal(24, 2, 1));
    for (metric, name) in [(Metric::BrayCurtis, "braycurtis"), (Metric::Jaccard, "jaccard")] {
        let [own, given] = [under(metric, &counts), under(Metric::Precomputed, &matrix(&peers[name]))]
            .map(|data| scored(&data, &map, every_measure(5), &run).scores);
        assert!(own.values().filter(|score| score.value.is_some()).count() > 20);
        own.iter()
            .for_each(|(id, score)| assert_near(score.value, given[id].value, 1e-9, &format!("{name} {id}")));
    }
}

#[test]
fn pcoa_reports_numpys_shares_and_negative_eigenvalues() {
    let peers = fixture("distances.json");
    let map = embed(&under(Metric::BrayCurtis, &matrix(&peers["counts"])), "pcoa", 2).unwrap();
    let all = numbers(&peers["eigenvalues"]);
    let (total, negative): (f64, Vec<f64>) =
        (all.iter().sum(), all.iter().copied().filter(|&value| value < -1e-9).collect());
    for (name, expected) in [
        ("eigenvalue_sum", total),
        ("variance_share_1", all[0] / total),
        ("variance_share_2", all[1] / total),
        ("negative_eigenvalues", negative.len() as f64),
        ("negative_eigenvalue_sum", negative.iter().sum()),
        ("lowest_eigenvalue", all[23]),
    ] {
        assert_near(map.diagnostics.get(name).copied(), Some(expected), 1e-9, name);
    }
    assert!(!negative.is_empty() && !map.diagnostics.contains_key("variance_share_3"));
    assert!(noted(&map.notes, &format!("axis 3, {:.1}%", 100.0 * all[2] / total)));
}

#[test]
fn pcoa_gives_the_same_shares_from_coordinates_and_from_their_distances() {
    let values = stretched(40);
    let [own, given] = [under(Metric::Euclidean, &values), under(Metric::Precomputed, &distances(&values))]
        .map(|data| embed(&data, "pcoa", 3).unwrap().diagnostics);
    assert_eq!(given["negative_eigenvalues"], 0.0);
    for name in ["eigenvalue_sum", "variance_share_1", "variance_share_2", "variance_share_3"] {
        assert_near(Some(own[name]), Some(given[name]), 1e-9, name);
    }
}

#[test]
fn nmds_keeps_its_best_start_and_reports_the_stress_of_that_map() {
    let peers = fixture("distances.json");
    let data = under(Metric::BrayCurtis, &matrix(&peers["counts"]));
    let [one, many] = ["nmds:n_init=1", "nmds"].map(|spec| embed(&data, spec, 2).unwrap());
    let stress = many.diagnostics["stress"];
    assert!(
        stress < one.diagnostics["stress"] && stress < peers["stress"].as_f64().unwrap() + 1e-4,
        "{stress}"
    );
    assert_near(Some(stress), Some(value(&data, &many.coordinates, "kruskal_stress")), 1e-5, "the stress");
    assert!(
        noted(&many.notes, &format!("stress {stress:.4}")) && many.params["n_init"].as_f64() == Some(20.0)
    );
    assert!(correlation(&column(&many.coordinates, 0), &column(&many.coordinates, 1)).abs() < 1e-9);
}

#[test]
fn an_alias_names_the_same_method_and_is_suggested() {
    for (alias, id) in [("NMDS:max_iter=9", "mds_nonmetric"), ("pcoa", "mds_classical")] {
        let spec: MethodSpec = alias.parse().unwrap();
        assert_eq!((spec.as_str(), spec.info().id), (&*alias.to_lowercase(), id));
    }
    assert!("nmsd".parse::<MethodSpec>().unwrap_err().to_string().contains("did you mean \"nmds\""));
}

#[test]
fn a_default_study_has_the_ordinations_and_nothing_that_it_must_skip() {
    for metric in METRICS {
        let study = Study::new().dims([2]).holdout(0.25);
        let cells = study.run(&[under(metric, &amounts(metric, 40, 12))], &Run::new()).unwrap().cells;
        assert!(cells.iter().all(|cell| cell.scored().is_some()), "{metric:?}");
        assert!(["pcoa", "nmds"].iter().all(|name| cells.iter().any(|cell| cell.method == *name)));
    }
}

#[test]
fn every_method_maps_empty_and_repeated_rows_and_its_model_puts_them_back() {
    for metric in METRICS {
        // Rows 0 and 1 are empty, 2 repeats 3, and 4 is row 5 less one cell.
        let (plain, absent) =
            (amounts(metric, 45, 7), if metric == Metric::Gower { -f64::NAN } else { -0.0 });
        let gap = plain.row(5).iter().position(|&value| value > 0.0).unwrap();
        let values = changed(&plain, |i, j, value| match i {
            0 | 1 => absent,
            4 if j == gap => absent,
            2 | 4 => plain[(i + 1, j)],
            _ => value,
        });
        let (data, run) = (under(metric, &values), Run::new());
        assert!(
            data.duplicate_rows() >= 2 && noted(&data.warnings(), "row 1, row 2 have only"),
            "{metric:?}"
        );
        let applies = |info: &&MethodInfo| {
            // Correspondence analysis takes the counts themselves, which under Gower have gaps.
            let has_gaps = (info.id, metric) == ("correspondence", Metric::Gower);
            !(has_gaps || info.supervised || info.limits.starts_with("Needs coordinates"))
        };
        for info in methods().iter().filter(applies) {
            let what = format!("{} under {metric:?}", info.id);
            let (model, map) = Model::fit(&data, &quick(info.id).parse().unwrap(), 2, &run).expect(&what);
            let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
            assert!(model.transform(values.clone(), &run).unwrap() == map.coordinates, "{what}");
            assert!(model.transform(rows(&amounts(metric, 60, 7), 45..60), &run).is_ok(), "{what}");
        }
        let scores = scored(&data, &normal(45, 2, 2), every_measure(5), &run).scores;
        assert!(scores.values().all(|score| score.value.is_none_or(f64::is_finite)), "{metric:?}");
    }
}

#[test]
fn what_a_dissimilarity_cannot_take_is_refused_or_noted() {
    let counts = amounts(Metric::BrayCurtis, 20, 3);
    let with = |cell: f64| changed(&counts, |i, j, value| if (i, j) == (4, 1) { cell } else { value });
    let names = || ["ant", "bee", "fly"].map(String::from).to_vec();
    let build =
        |values, metric, scale| Dataset::builder(values).columns(names()).metric(metric).scale(scale).build();
    for (values, metric, scale, words) in [
        (with(-1.0), Metric::BrayCurtis, Scale::None, "row 5, column bee is -1"),
        (with(-1.0), Metric::Jaccard, Scale::None, "row 5, column bee is -1"),
        (with(f64::NAN), Metric::Jaccard, Scale::None, "not a number"),
        (with(f64::INFINITY), Metric::Gower, Scale::None, "row 5, column bee is inf"),
        (with(1.0), Metric::BrayCurtis, Scale::Standard, "centring"),
        (with(1.0), Metric::Jaccard, Scale::MinMax, "move the zeros"),
        (with(1.0), Metric::Gower, Scale::Standard, "range itself"),
        (changed(&counts, |_, _, value| value + 1.0), Metric::Jaccard, Scale::None, "all rows are alike"),
    ] {
        let refusal = build(values, metric, scale).err().expect(words).to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
    assert!(noted(under(Metric::Jaccard, &counts).notes(), "every amount above 0 as present"));
    let halves =
        Matrix::from_fn(
            6,
            2,
            |i, j| if [(1, 0), (4, 1)].contains(&(i, j)) { f64::NAN } else { i as f64 / 5.0 },
        );
    assert!(noted(&under(Metric::Gower, &halves).warnings(), "row 2 and row 5 have no column"));

    // A new row may have less than any fitted row, but not less than nothing.
    let (run, raised) = (Run::new(), changed(&counts, |_, _, value| value + 1.0));
    let data = build(raised, Metric::BrayCurtis, Scale::MinMax).unwrap();
    let (model, _) = Model::fit(&data, &"pcoa".parse().unwrap(), 2, &run).unwrap();
    assert!(model.transform(counts.clone(), &run).is_ok());
    assert!(model.transform(with(-1.0), &run).unwrap_err().to_string().contains("column bee"));
}

#[test]
fn a_large_table_starts_from_landmarks_at_any_thread_count() {
    for (metric, spec) in [
        (Metric::BrayCurtis, "umap:n_epochs=50"),
        (Metric::Manhattan, "pacmap:n_neighbors=3"),
        (Metric::Jaccard, "tsne:max_iter=20"),
    ] {
        let values = amounts(metric, 5100, 30);
        // All the distances would take 208 MB.
        let on = |threads| {
            let run = Run::new().memory(80_000_000).threads(threads);
            dimloss::embed(&under(metric, &values), &spec.parse().unwrap(), 2, &run).unwrap()
        };
        let Embedding { coordinates: map, notes, .. } = on(2);
        assert!(noted(&notes, "400 landmarks; all rows are fitted"), "{spec}");
        assert!(metric != Metric::BrayCurtis || on(1).coordinates == map);
        let nearest = |row: usize| {
            (0..5100).filter(|&other| other != row).min_by_key(|&other| distance(&map, row, other).to_bits())
        };
        assert!((0..60).filter(|&row| nearest(row).unwrap() % 3 == row % 3).count() >= 58, "{spec}");
    }
}

//! Every method against a value from outside dimloss: a peer package's in `peers.json` or `packages.json`, or a
//! plain NumPy twin's in `twins.json`, which `scripts/reference/` makes; or else a case from its paper.

use crate::support::*;
use crate::{methods_named, plain};
use dimloss::{Dataset, Matrix, MethodInfo, Model, Run, Study, methods};
use libtest_mimic::Trial;
use serde_json::Value;
use std::sync::LazyLock;

static PEERS: LazyLock<Value> = LazyLock::new(|| fixture("peers.json"));
static PACKAGES: LazyLock<Value> = LazyLock::new(|| fixture("packages.json"));
static TWINS: LazyLock<Value> = LazyLock::new(|| fixture("twins.json"));

pub fn all() -> Vec<Trial> {
    let groups = [
        tests!(methods_in(&[&PEERS["maps"], &TWINS["maps"], &PACKAGES["maps"]]) => the_map_matches_up_to_sign),
        tests!(methods_in(&[&PEERS["placed"]["maps"]]) => new_rows_land_where_scikit_learn_puts_them),
        tests!(methods_in(&[&PEERS["sheet"]["planes"]]) => a_sheet_is_unrolled_as_scikit_learn_unrolls_it),
        tests!(methods_in(&[&PEERS["sheet"]["trustworthiness"]]) => a_sheet_is_as_trustworthy_as_the_peers),
        tests!(methods_in(&[&TWINS["random_fits"]]) => the_mean_scores_over_seeds_match_the_twins),
        tests!(methods_named("sammon gnlm tsne ms_tsne sne nerv") => the_cost_is_as_low_as_the_outside_optimum),
        tests!(methods_named("mds mds_nonmetric") => the_stress_is_as_low_as_scikit_learns),
        tests!(methods_named("tsne") => barnes_hut_reports_the_divergence_of_its_map),
        tests!(methods_named("mvu") => the_trace_reaches_the_optimum_that_scs_finds),
        tests!(methods_named("nmf") => the_factors_err_as_little_as_scikit_learns),
        tests!(methods_named("ica") => the_sources_match_scikit_learns),
        tests!(methods_named("som") => the_prototypes_are_as_near_the_rows_as_minisoms),
        tests!(methods_named("autoencoder") => a_sheet_is_rebuilt_as_well_as_by_scikit_learns_network),
        tests!(methods_named("llc") => many_local_models_unroll_a_sheet_as_the_twins_do),
        tests!(methods_named("principal_curve") => the_curve_matches_the_twins),
        tests!(methods_named("random_projection") => squared_lengths_follow_the_chi_squared_law),
        tests!(methods_named("rankmap") => the_objective_is_as_high_as_hill_climbing_reaches),
        tests!(methods_in(&[&PACKAGES["scores"]]) => neighbours_and_densities_are_kept_as_well_as_by_the_package),
        tests!(methods_named("phate") => the_walk_is_as_long_as_the_packages),
        tests!(methods_named("correspondence") => the_rows_lie_where_prince_puts_them),
        tests!(methods_named("factor_analysis") => the_factors_and_loadings_are_scikit_learns),
        tests!(methods_named("nca") => a_row_picks_its_class_as_often_as_in_scikit_learn),
        crate::paper_cases::all(),
    ];
    let mut tests: Vec<Trial> = groups.into_iter().flatten().collect();
    for prefix in methods().iter().map(|info| format!("method::{}::", info.id)) {
        if !tests.iter().any(|test| test.name().starts_with(&prefix)) {
            let fail =
                || Err("add a peer's or a twin's value to scripts/reference/, and compare it here".into());
            tests.push(Trial::test(prefix + "has_an_outside_value", fail));
        }
    }
    tests
}

/// The entries that are of this method, in JSON objects whose keys are specs.
fn entries_of(info: &MethodInfo, objects: &[&'static Value]) -> Vec<(&'static String, &'static Value)> {
    let entries = objects.iter().flat_map(|object| object.as_object().unwrap());
    entries.filter(|(spec, _)| spec.parse::<dimloss::MethodSpec>().unwrap().info().id == info.id).collect()
}

fn methods_in(objects: &[&'static Value]) -> Vec<&'static MethodInfo> {
    methods().iter().filter(|info| !entries_of(info, objects).is_empty()).collect()
}

/// Sixty rows of five columns, in four classes.
fn cloud() -> Dataset {
    let labels = PEERS["labels"].as_array().unwrap().iter().map(Value::to_string).collect();
    Dataset::builder(matrix(&PEERS["x"])).labels(labels).build().unwrap()
}

/// Three hundred rows on a gently rolled sheet.
fn sheet() -> Dataset {
    Dataset::new(matrix(&PEERS["sheet"]["x"])).unwrap()
}

fn squares(map: &Matrix) -> f64 {
    map.values().iter().map(|value| value * value).sum()
}

/// `map` with each axis flipped if the first row of `reference` is negative on it.
fn signed_by(reference: &Matrix, map: &Matrix) -> Matrix {
    changed(map, |_, axis, value| value * reference[(0, axis)].signum())
}

#[track_caller]
fn assert_same_up_to_sign(found: &Matrix, expected: &Matrix, what: &str) {
    assert_all_near(signed_by(found, found).values(), signed_by(expected, expected).values(), 1e-6, what);
}

fn reconstruction_error(data: Dataset, spec: &str, dims: usize) -> f64 {
    let study = Study::new().methods(specs(spec)).dims([dims]).by("reconstruction_error".parse().unwrap());
    study.run(&[data], &Run::new()).unwrap().cells[0].score("reconstruction_error").unwrap().value.unwrap()
}

/// The share of `plane`'s variance that no affine image of `map` explains.
fn unexplained(plane: &Value, map: &Matrix) -> f64 {
    value(&Dataset::new(matrix(plane)).unwrap(), map, "linear_reconstruction_error")
}

fn the_map_matches_up_to_sign(info: &MethodInfo) {
    for (spec, expected) in entries_of(info, &[&PEERS["maps"], &TWINS["maps"], &PACKAGES["maps"]]) {
        let found = embed(&cloud(), spec, 3).unwrap().coordinates;
        // lda divides the within-class scatter by n − classes, where the stored map divides by n.
        let scale = if info.id == "lda" { f64::sqrt(60.0 / 56.0) } else { 1.0 };
        assert_same_up_to_sign(&changed(&found, |_, _, value| scale * value), &matrix(expected), spec);
    }
}

fn new_rows_land_where_scikit_learn_puts_them(info: &MethodInfo) {
    for (spec, expected) in entries_of(info, &[&PEERS["placed"]["maps"]]) {
        let (model, map) = Model::fit(&cloud(), &spec.parse().unwrap(), 3, &Run::new()).unwrap();
        let placed = model.transform(matrix(&PEERS["placed"]["rows"]), &Run::new()).unwrap();
        assert_all_near(signed_by(&map.coordinates, &placed).values(), matrix(expected).values(), 1e-6, spec);
    }
}

fn a_sheet_is_unrolled_as_scikit_learn_unrolls_it(&MethodInfo { id, .. }: &MethodInfo) {
    let left = unexplained(&PEERS["sheet"]["planes"][id], &embed(&sheet(), id, 2).unwrap().coordinates);
    assert!(left < 1e-3, "{left}");
}

fn many_local_models_unroll_a_sheet_as_the_twins_do(_: &MethodInfo) {
    let left = unexplained(&TWINS["llc_plane"], &embed(&sheet(), "llc:n_models=12", 2).unwrap().coordinates);
    assert!(left < 1e-3, "{left}");
}

fn a_sheet_is_as_trustworthy_as_the_peers(&MethodInfo { id, .. }: &MethodInfo) {
    let trust = value(&sheet(), &embed(&sheet(), id, 2).unwrap().coordinates, "trustworthiness");
    assert_near(Some(trust), PEERS["sheet"]["trustworthiness"][id].as_f64(), 0.002, "trustworthiness");
}

fn the_mean_scores_over_seeds_match_the_twins(info: &MethodInfo) {
    /// The twins ran with as many seeds.
    const SEEDS: u32 = 30;
    let data = cloud();
    for (spec, scores) in entries_of(info, &[&TWINS["random_fits"]]) {
        let fit = |seed| dimloss::embed(&data, &spec.parse().unwrap(), 2, &Run::new().seed(seed)).unwrap();
        let maps: Vec<_> = (0..SEEDS.into()).map(fit).collect();
        for (measure, twin) in scores.as_object().unwrap() {
            let total: f64 = maps.iter().map(|map| value(&data, &map.coordinates, measure)).sum();
            let standard_error = twin["deviation"].as_f64().unwrap() * (2.0 / f64::from(SEEDS)).sqrt();
            assert_near(Some(total / f64::from(SEEDS)), twin["mean"].as_f64(), 4.0 * standard_error, measure);
        }
    }
}

fn the_cost_is_as_low_as_the_outside_optimum(&MethodInfo { id, .. }: &MethodInfo) {
    let (data, twin) = (cloud(), &TWINS["optima"][id]);
    let x = data.values();
    let (spec, cost): (&str, &dyn Fn(&Matrix) -> f64) = match id {
        "sammon" => (id, &|map| plain::sammon_stress(&distances(x), map)),
        "gnlm" => ("gnlm:n_neighbors=8", &|map| plain::sammon_stress(&plain::geodesics(x, 8), map)),
        "tsne" => ("tsne:perplexity=10", &|map| plain::tsne_divergence(x, map, &[10.0], 59)),
        "ms_tsne" => (id, &|map| plain::tsne_divergence(x, map, &[2.0, 4.0, 8.0, 16.0], 59)),
        "sne" => ("sne:perplexity=10", &|map| plain::sne_divergence(x, map, 10.0, None)),
        _ => ("nerv:perplexity=10:tradeoff=0.3", &|map| plain::sne_divergence(x, map, 10.0, Some(0.3))),
    };
    let (their_map, their_cost) = match id {
        "sammon" => (None, &PEERS["sammon_stress"]),
        "tsne" => (Some(&PEERS["tsne_map"]), &PEERS["tsne_kl"]),
        _ => (Some(&twin["map"]), &twin["cost"]),
    };
    if let Some(map) = their_map {
        assert_near(Some(cost(&matrix(map))), their_cost.as_f64(), 1e-4, "the plain cost of the outside map");
    }
    let found = embed(&data, spec, 2).unwrap();
    let (ours, theirs) = (cost(&found.coordinates), their_cost.as_f64().unwrap());
    let reported =
        ["stress", "divergence", "kl_divergence"].iter().find_map(|&name| found.diagnostics.get(name));
    assert_near(
        reported.map(|reported| reported / ours),
        Some(1.0),
        1e-4,
        "the reported cost over the true one",
    );
    assert!(ours <= 1.001 * theirs, "the cost is {ours}, and {theirs} outside");
}

fn barnes_hut_reports_the_divergence_of_its_map(_: &MethodInfo) {
    let found = embed(&cloud(), "tsne:perplexity=10:method=barnes_hut", 2).unwrap();
    let divergence = plain::tsne_divergence(cloud().values(), &found.coordinates, &[10.0], 30);
    // The tree gives the kernel's sum only approximately.
    assert_near(Some(found.diagnostics["kl_divergence"]), Some(divergence), 0.003, "the reported divergence");
}

fn the_stress_is_as_low_as_scikit_learns(&MethodInfo { id, .. }: &MethodInfo) {
    let map = embed(&cloud(), id, 2).unwrap();
    let stress = match id {
        "mds" => value(&cloud(), &map.coordinates, "normalized_stress").powi(2),
        _ => value(&cloud(), &map.coordinates, "kruskal_stress"),
    };
    assert_near(
        Some(map.diagnostics["stress"] / stress),
        Some(1.0),
        1e-3,
        "the reported stress over the true one",
    );
    assert!(stress <= 1.001 * PEERS["objectives"][id].as_f64().unwrap(), "{stress}");
}

fn the_trace_reaches_the_optimum_that_scs_finds(_: &MethodInfo) {
    let (data, map) = (cloud(), embed(&cloud(), "mvu:n_neighbors=8", 59).unwrap());
    assert_near(Some(squares(&map.coordinates)), PEERS["mvu_trace"].as_f64(), 1e-4, "the trace");
    assert!(map.diagnostics["duality_gap"] <= 1e-6 && map.diagnostics["worst_violation"] <= 1e-6);
    for row in 0..data.rows() {
        for other in plain::nearest(data.values(), row, 8) {
            let stretch = distance(&map.coordinates, row, other) / distance(data.values(), row, other);
            assert!(stretch <= 1.0 + 1e-6, "an edge is stretched by {stretch}");
        }
    }
}

fn the_factors_err_as_little_as_scikit_learns(_: &MethodInfo) {
    let positive = labelled(&changed(cloud().values(), |_, _, value| value.abs()));
    assert_near(
        Some(reconstruction_error(positive, "nmf", 3)),
        PEERS["objectives"]["nmf"].as_f64(),
        1e-3,
        "nmf",
    );
}

fn the_sources_match_scikit_learns(_: &MethodInfo) {
    let mixed = Dataset::new(matrix(&PEERS["ica"]["x"])).unwrap();
    let found = embed(&mixed, "ica:tol=1e-15", 3).unwrap().coordinates;
    assert_same_up_to_sign(&found, &matrix(&PEERS["ica"]["map"]), "a source");
}

/// The first value with this key, at any depth.
fn find<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    value.get(key).or_else(|| value.as_object()?.values().find_map(|inner| find(inner, key)))
}

fn the_prototypes_are_as_near_the_rows_as_minisoms(_: &MethodInfo) {
    /// A stored model's CBOR follows its magic bytes, format and hash.
    const HEADER: usize = 14 + 4 + 32;
    let data = sheet();
    let (model, map) = Model::fit(&data, &"som:units=144".parse().unwrap(), 2, &Run::new()).unwrap();
    let stored: Value = ciborium::from_reader(&model.to_bytes().unwrap()[HEADER..]).unwrap();
    let [frame, prototypes] = ["frame", "prototypes"].map(|key| find(&stored, key).unwrap());
    let (origin, mean, unit) =
        (numbers(&frame["origin"]), numbers(&frame["mean"]), frame["unit"].as_f64().unwrap());
    let prototypes = numbers(&prototypes["values"]);
    let to_nearest = |row: &[f64]| {
        let gap = |prototype: &[f64], j: usize| origin[j] + mean[j] + unit * prototype[j] - row[j];
        let length = |prototype: &[f64]| (0..3).map(|j| gap(prototype, j).powi(2)).sum::<f64>().sqrt();
        prototypes.chunks(3).map(length).fold(f64::INFINITY, f64::min)
    };
    let error = data.values().values().chunks(3).map(to_nearest).sum::<f64>() / data.rows() as f64;
    assert_near(Some(map.diagnostics["quantization_error"]), Some(error), 1e-6, "the reported error");
    assert!(error < PEERS["sheet"]["som_quantization_error"].as_f64().unwrap(), "{error}");
}

fn a_sheet_is_rebuilt_as_well_as_by_scikit_learns_network(_: &MethodInfo) {
    let (ours, theirs) =
        (reconstruction_error(sheet(), "autoencoder", 2), &PEERS["sheet"]["autoencoder_error"]);
    assert!(ours <= theirs.as_f64().unwrap(), "the error is {ours}, and {theirs} in scikit-learn");
}

fn the_curve_matches_the_twins(_: &MethodInfo) {
    let twin = &TWINS["principal_curve"];
    let arc = || Dataset::new(matrix(&twin["x"])).unwrap();
    let (found, lengths) = (embed(&arc(), "principal_curve", 1).unwrap(), numbers(&twin["lengths"]));
    let lengths = Dataset::new(Matrix::new(lengths.len(), 1, lengths).unwrap()).unwrap();
    let stress = value(&lengths, &found.coordinates, "normalized_stress");
    let ratio =
        reconstruction_error(arc(), "principal_curve", 1) / twin["reconstruction_error"].as_f64().unwrap();
    assert!(stress < 0.01, "the lengths along the two curves differ by a share of {stress}");
    // The twin's smoother takes the nearest rows by length along the curve, and ours takes them by rank.
    assert_near(Some(ratio), Some(1.0), 0.1, "the squared distance to the curve, over the twin's");
}

fn squared_lengths_follow_the_chi_squared_law(_: &MethodInfo) {
    let unit_vectors = Dataset::new(Matrix::from_fn(1000, 1000, |i, j| f64::from(i == j))).unwrap();
    let map = embed(&unit_vectors, "random_projection", 3).unwrap().coordinates;
    for (decile, tenths) in numbers(&TWINS["projected_square_deciles"]).into_iter().zip(1..) {
        let below = (0..1000).filter(|&row| squares(&rows(&map, row..row + 1)) < decile).count();
        // Kolmogorov's bound for 1,000 draws, at the level of 1%.
        assert_near(Some(below as f64 / 1000.0), Some(f64::from(tenths) / 10.0), 0.052, "the share below");
    }
}

fn the_objective_is_as_high_as_hill_climbing_reaches(_: &MethodInfo) {
    let ours = value(&cloud(), &embed(&cloud(), "rankmap", 2).unwrap().coordinates, "auc_r_nx");
    let climbed = TWINS["climbed_auc_r_nx"].as_f64().unwrap();
    assert!(ours >= climbed, "auc_r_nx is {ours}, and {climbed} by hill climbing");
}

fn neighbours_and_densities_are_kept_as_well_as_by_the_package(info: &MethodInfo) {
    let data = labelled(&matrix(&PACKAGES["blobs"]));
    for (spec, scores) in entries_of(info, &[&PACKAGES["scores"]]) {
        let fit = |seed| dimloss::embed(&data, &spec.parse().unwrap(), 2, &Run::new().seed(seed)).unwrap();
        let maps = [0, 1, 2].map(fit);
        for measure in ["q_nx"].into_iter().chain((info.id == "densmap").then_some("density_correlation")) {
            let mean = maps.iter().map(|map| value(&data, &map.coordinates, measure)).sum::<f64>() / 3.0;
            // One run of either varies by about 0.01.
            assert!(mean > scores[measure].as_f64().unwrap() - 0.015, "{spec}: {measure} is {mean}");
        }
    }
}

fn the_walk_is_as_long_as_the_packages(_: &MethodInfo) {
    let found = embed(&labelled(&matrix(&PACKAGES["blobs"])), "phate", 2).unwrap();
    assert_eq!(found.params["t"].as_f64(), PACKAGES["phate_t"].as_f64());
}

fn the_rows_lie_where_prince_puts_them(&MethodInfo { id, .. }: &MethodInfo) {
    let found = embed(&Dataset::new(matrix(&PACKAGES["counts"])).unwrap(), id, 3).unwrap();
    assert_same_up_to_sign(&found.coordinates, &matrix(&PACKAGES[id]), id);
}

fn the_factors_and_loadings_are_scikit_learns(_: &MethodInfo) {
    let data = Dataset::new(matrix(&PACKAGES["factors"]["x"])).unwrap();
    for rotation in ["none", "varimax"] {
        let found = embed(&data, &format!("factor_analysis:rotation={rotation}"), 3).unwrap();
        let [map, loadings] = ["map", "loadings"].map(|part| matrix(&PACKAGES["factors"][rotation][part]));
        // scikit-learn ends its rotation after a gain of 1e-6, which leaves the angle out by about 1e-3.
        let tolerance = if rotation == "none" { 1e-3 } else { 5e-3 };
        assert_all_near(
            signed_by(&found.coordinates, &found.coordinates).values(),
            signed_by(&map, &map).values(),
            tolerance,
            rotation,
        );
        for (at, axis) in found.axes.unwrap().iter().enumerate() {
            let sign = (found.coordinates[(0, at)] * map[(0, at)]).signum();
            assert_all_near(
                &Vec::from_iter(axis.loadings.iter().map(|loading| sign * loading)),
                loadings.row(at),
                tolerance,
                rotation,
            );
        }
    }
}

fn a_row_picks_its_class_as_often_as_in_scikit_learn(_: &MethodInfo) {
    let (found, n) = (embed(&cloud(), "nca", 2).unwrap(), 60);
    let of_row = |i: usize| {
        let squares = Vec::from_iter(
            (0..n).map(|j| if i == j { f64::MAX } else { distance(&found.coordinates, i, j).powi(2) }),
        );
        let least = squares.iter().copied().fold(f64::MAX, f64::min);
        let sum = |step: usize| (i % step..n).step_by(step).map(|j| (least - squares[j]).exp()).sum::<f64>();
        sum(4) / sum(1)
    };
    let accuracy = (0..n).map(of_row).sum::<f64>() / n as f64;
    assert_near(Some(found.diagnostics["expected_accuracy"]), Some(accuracy), 1e-3, "the reported accuracy");
    assert!(accuracy > PACKAGES["nca_expected_accuracy"].as_f64().unwrap() - 1.0 / 60.0, "{accuracy}");
}

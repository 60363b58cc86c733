//! The methods against scikit-learn, SciPy, cvxpy, umap-learn, pacmap and MiniSom; see `fixtures/make_peers.py`.

use crate::support::*;
use dimloss::{Dataset, Matrix, Model, Run, Study};
use serde_json::Value;

fn peers() -> (Dataset, Value) {
    let peers = fixture("peers.json");
    let labels = peers["labels"].as_array().unwrap().iter().map(Value::to_string).collect();
    (Dataset::builder(matrix(&peers["x"])).labels(labels).build().unwrap(), peers)
}

fn squares(map: &Matrix) -> f64 {
    map.values().iter().map(|value| value * value).sum()
}

#[test]
fn spectral_maps_match_up_to_sign() {
    let (data, peers) = peers();
    for (spec, expected) in peers["maps"].as_object().unwrap() {
        let (found, expected) = (embed(&data, spec, 3).unwrap().coordinates, matrix(expected));
        // Within-class variance may be divided by n or by n − classes.
        let scale = if spec == "lda" { (squares(&expected) / squares(&found)).sqrt() } else { 1.0 };
        assert!((scale - 1.0).abs() < 0.04);
        for axis in 0..3 {
            let sign = (found[(0, axis)] * expected[(0, axis)]).signum();
            (0..60).for_each(|row| {
                assert_near(Some(scale * sign * found[(row, axis)]), Some(expected[(row, axis)]), 1e-6, spec)
            });
        }
    }
}

#[test]
fn mvu_reaches_the_optimum_that_scs_finds() {
    let (data, peers) = peers();
    let map = embed(&data, "mvu:n_neighbors=8", 59).unwrap();
    assert_near(Some(squares(&map.coordinates)), peers["mvu_trace"].as_f64(), 1e-4, "the trace");
    assert!(map.diagnostics["duality_gap"] <= 1e-6 && map.diagnostics["worst_violation"] <= 1e-6);
}

#[test]
fn descents_end_no_higher_than_the_peers() {
    let (data, peers) = peers();
    let stress = value(&data, &embed(&data, "sammon", 2).unwrap().coordinates, "sammon_stress");
    assert!(stress <= 1.001 * peers["sammon_stress"].as_f64().unwrap(), "{stress}");
    let divergence = embed(&data, "tsne:perplexity=10", 2).unwrap().diagnostics["kl_divergence"];
    let theirs = peers["tsne_kl"].as_f64().unwrap();
    assert!((0.6 * theirs..=1.02 * theirs).contains(&divergence), "{divergence} against {theirs}");
}

#[test]
fn scaling_and_factorisation_reach_the_peers_objectives() {
    let (data, peers) = peers();
    let theirs = |id: &str| peers["objectives"][id].as_f64().unwrap();
    for (id, measure) in [("mds", "normalized_stress"), ("mds_nonmetric", "kruskal_stress")] {
        let map = embed(&data, id, 2).unwrap();
        let stress = map.diagnostics["stress"];
        let measured = value(&data, &map.coordinates, measure).powi(if id == "mds" { 2 } else { 1 });
        assert!(
            (stress / measured - 1.0).abs() < 1e-3 && stress <= 1.001 * theirs(id),
            "{id}: {stress}, {measured}"
        );
    }
    let study = Study::new().methods(specs("nmf")).dims([3]).by("reconstruction_error".parse().unwrap());
    let positive = labelled(&changed(data.values(), |_, _, value| value.abs()));
    let error =
        study.run(&[positive], &Run::new()).unwrap().cells[0].score("reconstruction_error").unwrap().value;
    assert_near(error, Some(theirs("nmf")), 1e-3, "nmf");
}

#[test]
fn new_rows_land_where_scikit_learn_puts_them() {
    let (data, peers) = peers();
    for (spec, expected) in peers["placed"]["magnitudes"].as_object().unwrap() {
        let model = Model::fit(&data, &spec.parse().unwrap(), 3, &Run::new()).unwrap().0;
        let placed = model.transform(matrix(&peers["placed"]["rows"]), &Run::new()).unwrap();
        for (found, expected) in placed.values().iter().zip(matrix(expected).values()) {
            assert_near(Some(found.abs()), Some(*expected), 1e-6, spec);
        }
    }
}

#[test]
fn a_sheet_is_mapped_as_well_as_the_peers_map_it() {
    let sheet = &fixture("peers.json")["sheet"];
    let data = Dataset::new(matrix(&sheet["x"])).unwrap();
    for (id, plane) in sheet["planes"].as_object().unwrap() {
        let map = embed(&data, id, 2).unwrap().coordinates;
        let left = value(&Dataset::new(matrix(plane)).unwrap(), &map, "linear_reconstruction_error");
        assert!(left < 1e-3, "{id}: {left}");
    }
    let error = embed(&data, "som:units=144", 2).unwrap().diagnostics["quantization_error"];
    assert!(error < sheet["som_quantization_error"].as_f64().unwrap(), "{error}");
    for (id, theirs) in sheet["trustworthiness"].as_object().unwrap() {
        let trust = value(&data, &embed(&data, id, 2).unwrap().coordinates, "trustworthiness");
        assert_near(Some(trust), theirs.as_f64(), 0.002, id);
    }
}

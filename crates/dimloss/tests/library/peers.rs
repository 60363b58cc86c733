//! The methods against scikit-learn, SciPy and cvxpy; see `fixtures/make_peers.py`.

use crate::support::*;
use dimloss::{Dataset, Matrix};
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
fn cca_tears_a_sphere_that_sammon_flattens() {
    let cloud = normal(400, 3, 1);
    let data = Dataset::new(changed(&cloud, |i, _, value| {
        value / cloud.row(i).iter().map(|x| x * x).sum::<f64>().sqrt()
    }))
    .unwrap();
    let [torn, flat] = ["cca", "sammon"].map(|spec| embed(&data, spec, 2).unwrap().coordinates);
    assert!(value(&data, &torn, "trustworthiness") > 0.98 && value(&data, &flat, "trustworthiness") < 0.92);
    assert!(value(&data, &torn, "continuity") < value(&data, &flat, "continuity"));
}

#[test]
fn tsne_does_not_get_worse_with_more_dimensions() {
    let data =
        Dataset::new(changed(&normal(83, 200, 2), |i, j, value| value + f64::from(i % 4 == j % 4))).unwrap();
    let kept =
        [2, 3, 10, 30].map(|dims| value(&data, &embed(&data, "tsne", dims).unwrap().coordinates, "q_nx"));
    assert!(kept.windows(2).all(|pair| pair[1] > pair[0] - 0.01) && kept[3] > 0.75, "{kept:?}");
}

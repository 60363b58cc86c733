//! What the unit tests share.

use crate::Matrix;
use rand::RngExt;
use serde_json::Value;

pub fn normal(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut rng = crate::exec::random::seeded_rng(seed, 0);
    Matrix::from_fn(rows, columns, |_, _| rng.sample(rand_distr::StandardNormal))
}

pub fn fixture(name: &str) -> Value {
    let path = format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

pub fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[track_caller]
pub fn assert_close(found: Option<f64>, expected: &Value) {
    match (found, expected.as_f64()) {
        (Some(a), Some(b)) => assert!((a - b).abs() <= 1e-9 * b.abs().max(1.0), "{a} is not {b}"),
        (found, expected) => assert_eq!(found, expected),
    }
}

/// Checks a cost and its gradient at a point against a `plain` cost and its finite differences.
#[track_caller]
pub fn assert_gradient(plain: impl Fn(&Matrix) -> f64, at: &Matrix, cost: f64, gradient: &Matrix) {
    assert!((cost / plain(at) - 1.0).abs() < 1e-4, "{cost} for {}", plain(at));
    for entry in (0..at.values().len()).step_by(at.values().len() / 80 * 10 + 1) {
        let [ahead, behind] = [1e-6, -1e-6].map(|step| {
            let mut moved = at.clone();
            moved.values_mut()[entry] += step;
            plain(&moved)
        });
        let (found, slope) = (gradient.values()[entry], (ahead - behind) / 2e-6);
        assert!((found - slope).abs() < 1e-3 * gradient.max_abs(), "{found} for {slope}");
    }
}

//! What the unit tests share.

use crate::Matrix;
use rand::RngExt;
use serde_json::Value;

pub fn normal(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut rng = crate::run::stream(seed, 0);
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

//! Tables, shorthands and assertions that the tests share.

use dimloss::{Dataset, Embedding, MapScores, Matrix, MeasureSpec, Run, Scoring};
use rand::{RngExt, SeedableRng};
use serde_json::Value;

pub fn normal(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    Matrix::from_fn(rows, columns, |_, _| rng.sample(rand_distr::StandardNormal))
}

pub fn changed(matrix: &Matrix, change: impl Fn(usize, usize, f64) -> f64) -> Matrix {
    Matrix::from_fn(matrix.rows(), matrix.columns(), |i, j| change(i, j, matrix[(i, j)]))
}

pub fn first_columns(matrix: &Matrix, count: usize) -> Matrix {
    Matrix::from_fn(matrix.rows(), count, |i, j| matrix[(i, j)])
}

/// Labels 0, 1, 2, 0, ...
pub fn labels(rows: usize) -> Vec<String> {
    (0..rows).map(|row| (row % 3).to_string()).collect()
}

pub fn labelled(values: &Matrix) -> Dataset {
    Dataset::builder(values.clone()).labels(labels(values.rows())).build().unwrap()
}

pub fn distance(points: &Matrix, i: usize, j: usize) -> f64 {
    points.row(i).iter().zip(points.row(j)).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// `[i][j]` is the rank of j among the neighbours of i.
pub fn plain_ranks(n: usize, distance: impl Fn(usize, usize) -> f64) -> Vec<Vec<usize>> {
    let of = |i: usize| {
        let mut order: Vec<(f64, usize)> = (0..n).filter(|&j| j != i).map(|j| (distance(i, j), j)).collect();
        order.sort_by(|a, b| a.partial_cmp(b).unwrap());
        let mut ranks = vec![0; n];
        order.iter().enumerate().for_each(|(place, &(_, j))| ranks[j] = place + 1);
        ranks
    };
    (0..n).map(of).collect()
}

pub fn specs<T: std::str::FromStr<Err: std::fmt::Debug>>(list: &str) -> Vec<T> {
    list.split(',').map(|spec| spec.parse().unwrap()).collect()
}

pub fn embed(data: &Dataset, spec: &str, dims: usize) -> dimloss::Result<Embedding> {
    dimloss::embed(data, &spec.parse()?, dims, &Run::new())
}

pub fn scored(data: &Dataset, map: &Matrix, scoring: Scoring, run: &Run) -> MapScores {
    scoring.run(data, &[("map", map)], run).unwrap().maps.remove(0)
}

pub fn every_measure(k: usize) -> Scoring {
    Scoring::new().measures(MeasureSpec::all()).k(k)
}

pub fn value(data: &Dataset, map: &Matrix, measure: &str) -> f64 {
    scored(data, map, Scoring::new().measures(specs(measure)), &Run::new()).scores[measure].value.unwrap()
}

pub fn noted(notes: &[String], words: &str) -> bool {
    notes.iter().any(|note| note.contains(words))
}

/// The budget that a refusal for memory names.
pub fn named_budget(refusal: &str) -> u64 {
    let size = refusal.split("needs about ").nth(1).and_then(|rest| rest.split(',').next());
    size.unwrap_or_else(|| panic!("{refusal}")).parse::<bytesize::ByteSize>().unwrap().as_u64()
}

/// The run with the least budget that `work` accepts, which leaves nothing for caches or long blocks.
pub fn tightest<T>(work: impl Fn(&Run) -> dimloss::Result<T>) -> Run {
    let refusal = work(&Run::new().memory(1000)).err().expect("a refusal");
    Run::new().memory(named_budget(&refusal.to_string()))
}

pub fn fixture_text(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn fixture(name: &str) -> Value {
    serde_json::from_str(&fixture_text(name)).unwrap()
}

pub fn matrix(rows: &Value) -> Matrix {
    let rows = rows.as_array().unwrap();
    Matrix::from_fn(rows.len(), rows[0].as_array().unwrap().len(), |i, j| rows[i][j].as_f64().unwrap())
}

#[track_caller]
pub fn assert_near(found: Option<f64>, expected: Option<f64>, tolerance: f64, what: &str) {
    match (found, expected) {
        (Some(a), Some(b)) => assert!((a - b).abs() <= tolerance * b.abs().max(1.0), "{what}: {a}, not {b}"),
        _ => assert_eq!(found, expected, "{what}"),
    }
}

/// The method with settings that keep it quick.
pub fn quick(id: &str) -> &str {
    match id {
        "mvu" => "mvu:n_neighbors=3",
        "autoencoder" => "autoencoder:steps=200",
        "samann" => "samann:steps=200",
        "charting" => "charting:n_models=4",
        "rankmap" => "rankmap:steps=40",
        "gtm" => "gtm:units=100",
        "llc" => "llc:n_models=4",
        _ => id,
    }
}

/// As many of `dims` as the method can give.
pub fn reachable(id: &str, dims: usize) -> usize {
    if id == "principal_curve" { 1 } else { dims }
}

/// The values, made positive if the method needs that.
pub fn suited(id: &str, values: &Matrix) -> Matrix {
    let least = if ["nmf", "correspondence"].contains(&id) {
        values.values().iter().copied().fold(0.0, f64::min)
    } else {
        0.0
    };
    // The rows of a line through the origin would all have the same proportions.
    let margin = if id == "correspondence" {
        values.values().iter().fold(0.0, |most, value| value.abs().max(most))
    } else {
        0.0
    };
    changed(values, |_, _, value| value - least + margin)
}

pub fn stretched(rows: usize) -> Matrix {
    changed(&normal(rows, 6, 1), |_, j, value| value * [5.0, 3.0, 1.0, 0.5, 0.3, 0.1][j])
}

/// A sheet rolled most of the way around, wide enough that PCA folds it.
pub fn rolled(rows: usize, seed: u64) -> Matrix {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let point = |_| {
        let turn = rng.random_range(0.0..5.0);
        [f64::cos(turn), rng.random_range(0.0..3.5), f64::sin(turn)]
    };
    Matrix::new(rows, 3, (0..rows).flat_map(point).collect()).unwrap()
}

/// A sphere's surface, which no flat map keeps whole.
pub fn sphere(rows: usize) -> Dataset {
    let cloud = normal(rows, 3, 1);
    Dataset::new(changed(&cloud, |i, _, value| {
        value / cloud.row(i).iter().map(|x| x * x).sum::<f64>().sqrt()
    }))
    .unwrap()
}

pub fn rows(matrix: &Matrix, range: std::ops::Range<usize>) -> Matrix {
    matrix.select_rows(&range.collect::<Vec<_>>())
}

pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let product = |a: &[f64], b: &[f64]| {
        a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>() - a.len() as f64 * mean(a) * mean(b)
    };
    product(a, b) / (product(a, a) * product(b, b)).sqrt()
}

pub fn column(matrix: &Matrix, at: usize) -> Vec<f64> {
    (0..matrix.rows()).map(|row| matrix[(row, at)]).collect()
}

/// Two clusters of 20 rows, too far apart for any neighbour graph to join them.
pub fn two_far_clusters() -> Matrix {
    changed(&normal(40, 3, 1), |i, j, value| value + f64::from(i < 20 && j == 0) * 100.0)
}

pub fn distances(points: &Matrix) -> Matrix {
    Matrix::from_fn(points.rows(), points.rows(), |i, j| distance(points, i, j))
}

#[track_caller]
pub fn assert_all_near(found: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (&found, &expected) in found.iter().zip(expected) {
        assert_near(Some(found), Some(expected), tolerance, what);
    }
}

pub fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

/// Each row has `count` of `vocabulary` tags, so most pairs of rows are equally far apart.
pub fn tags(rows: usize, vocabulary: usize, count: usize) -> Matrix {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let chosen: Vec<_> =
        (0..rows).map(|_| rand::seq::index::sample(&mut rng, vocabulary, count).into_vec()).collect();
    Matrix::from_fn(rows, vocabulary, |i, j| f64::from(chosen[i].contains(&j)))
}

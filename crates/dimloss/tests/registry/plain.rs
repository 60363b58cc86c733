//! The methods' costs, computed slowly from a map's coordinates, so that no method is judged by its own report.

use crate::support::{changed, distance, distances};
use dimloss::Matrix;

fn other_rows(n: usize, row: usize) -> impl Iterator<Item = usize> + Clone {
    (0..n).filter(move |&other| other != row)
}

fn ordered_pairs(n: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..n).flat_map(move |i| other_rows(n, i).map(move |j| (i, j)))
}

pub fn nearest(points: &Matrix, row: usize, count: usize) -> Vec<usize> {
    let mut others: Vec<usize> = other_rows(points.rows(), row).collect();
    others.sort_by(|&a, &b| distance(points, row, a).total_cmp(&distance(points, row, b)));
    others[..count].into()
}

/// The lengths of the shortest paths through the graph of `k` neighbours, by Floyd's algorithm.
pub fn geodesics(points: &Matrix, k: usize) -> Matrix {
    let near: Vec<_> = (0..points.rows()).map(|row| nearest(points, row, k)).collect();
    let is_edge = |i: usize, j: usize| i == j || near[i].contains(&j) || near[j].contains(&i);
    let edges =
        changed(&distances(points), |i, j, length| if is_edge(i, j) { length } else { f64::INFINITY });
    (0..points.rows())
        .fold(edges, |paths, via| changed(&paths, |i, j, path| path.min(paths[(i, via)] + paths[(via, j)])))
}

pub fn sammon_stress(targets: &Matrix, map: &Matrix) -> f64 {
    let pairs = ordered_pairs(map.rows());
    pairs.clone().map(|(i, j)| (targets[(i, j)] - distance(map, i, j)).powi(2) / targets[(i, j)]).sum::<f64>()
        / pairs.map(|pair| targets[pair]).sum::<f64>()
}

/// The logarithm of the chance that `row` picks each of `others`, under a Gaussian of this precision.
fn log_chances(points: &Matrix, row: usize, others: &[usize], precision: f64) -> Vec<f64> {
    let exponents = others.iter().map(|&other| -precision * distance(points, row, other).powi(2));
    let largest = exponents.clone().fold(f64::MIN, f64::max);
    let log_total = largest + exponents.clone().map(|exponent| (exponent - largest).exp()).sum::<f64>().ln();
    exponents.map(|exponent| exponent - log_total).collect()
}

/// The precision at which `row`'s chances of picking `others` have this perplexity, by bisection.
fn precision_for(points: &Matrix, row: usize, others: &[usize], perplexity: f64) -> f64 {
    let (mut low, mut high) = (-30f64, 30f64);
    for _ in 0..60 {
        let middle = low.midpoint(high);
        let entropy: f64 =
            log_chances(points, row, others, middle.exp()).iter().map(|log| -log * log.exp()).sum();
        *(if entropy > perplexity.ln() { &mut low } else { &mut high }) = middle;
    }
    low.exp()
}

/// The cost of t-SNE, with each row's affinities over its `neighbors` nearest, averaged over `perplexities`.
pub fn tsne_divergence(data: &Matrix, map: &Matrix, perplexities: &[f64], neighbors: usize) -> f64 {
    let n = data.rows();
    let mut chances = vec![vec![0.0; n]; n];
    for (row, own) in chances.iter_mut().enumerate() {
        let others = nearest(data, row, neighbors);
        for &perplexity in perplexities {
            let logs = log_chances(data, row, &others, precision_for(data, row, &others, perplexity));
            others
                .iter()
                .zip(logs)
                .for_each(|(&other, log)| own[other] += log.exp() / perplexities.len() as f64);
        }
    }
    let kernel = |(i, j)| 1.0 / (1.0 + distance(map, i, j).powi(2));
    let total: f64 = ordered_pairs(n).map(kernel).sum();
    let term = |(i, j): (usize, usize)| {
        let p = (chances[i][j] + chances[j][i]) / (2 * n) as f64;
        if p > 0.0 { p * (p * total / kernel((i, j))).ln() } else { 0.0 }
    };
    ordered_pairs(n).map(term).sum()
}

/// The cost of NeRV with this `tradeoff`, as a mean over the rows. With `None` it is the cost of SNE, whose
/// Gaussians in the map all have precision 1.
pub fn sne_divergence(data: &Matrix, map: &Matrix, perplexity: f64, tradeoff: Option<f64>) -> f64 {
    let (n, recall_weight) = (data.rows(), tradeoff.unwrap_or(1.0));
    let of_row = |row: usize| -> f64 {
        let others: Vec<usize> = other_rows(n, row).collect();
        let precision = precision_for(data, row, &others, perplexity);
        let in_data = log_chances(data, row, &others, precision);
        let in_map = log_chances(map, row, &others, tradeoff.map_or(1.0, |_| precision));
        let term = |(p, q): (f64, f64)| (recall_weight * p.exp() - (1.0 - recall_weight) * q.exp()) * (p - q);
        in_data.into_iter().zip(in_map).map(term).sum()
    };
    (0..n).map(of_row).sum::<f64>() / n as f64
}

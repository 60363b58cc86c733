//! What several methods share.

pub mod accelerated;
pub mod alignment;
pub mod linear;
pub mod nearby;
pub mod pinning;
pub mod sheet;
pub mod similarity;
pub mod start;
pub mod stress;

use crate::Matrix;

/// A warning if a Gaussian kernel, which is 1 at distance 0, tells next to nothing about the data.
pub fn degenerate_kernel(distances: &Matrix, kernel: impl Fn(f64) -> f64) -> Option<String> {
    let nearest = |row: usize| {
        distances.row(row).iter().copied().filter(|&distance| distance > 0.0).fold(f64::INFINITY, f64::min)
    };
    let rows = (0..distances.rows()).step_by(distances.rows().div_ceil(500));
    let isolated = rows.clone().filter(|&row| kernel(nearest(row)) < 1e-3).count();
    if 2 * isolated > rows.len() {
        return Some("the kernel is nearly the identity, so the map means little; raise sigma".into());
    }
    distances
        .values()
        .iter()
        .all(|&distance| kernel(distance) > 0.99)
        .then(|| "the kernel is nearly constant, so the map is close to PCA's; lower sigma".into())
}

//! Warns of a Gaussian kernel that is far too narrow or too wide for the data.

use crate::Run;
use crate::space::distances::DistanceRows;

/// A kernel is judged by about this many of its rows.
const SAMPLED_ROWS: usize = 250;

/// A warning if a Gaussian kernel of n points, which is 1 at distance 0, tells next to nothing about them.
pub fn degenerate_kernel_note(
    distances: &DistanceRows,
    n: usize,
    kernel: impl Fn(f64) -> f64,
    run: &Run,
) -> Option<String> {
    let rows: Vec<usize> = (0..n).step_by(n.div_ceil(SAMPLED_ROWS)).collect();
    let table = distances.table(&rows, n, run, |distance| distance);
    let nearest =
        |row: &[f64]| row.iter().copied().filter(|&distance| distance > 0.0).fold(f64::INFINITY, f64::min);
    let isolated = table.values().chunks(n).filter(|row| kernel(nearest(row)) < 1e-3).count();
    if 2 * isolated > rows.len() {
        return Some("the kernel is nearly the identity, so the map means little; raise sigma".into());
    }
    (kernel(table.max_abs()) > 0.99)
        .then(|| "the kernel is nearly constant, so the map is close to PCA's; lower sigma".into())
}

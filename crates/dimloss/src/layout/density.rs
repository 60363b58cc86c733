//! densMAP's term: the correlation of the rows' local radii in the data and in the map (Narayan, Berger & Cho 2021).

use super::losses::{CLIP, UmapLoss};
use crate::numeric::linalg::{dot, mean, squared_distance};
use crate::numeric::simd::{F32, GROUP, dispatch};
use crate::numeric::sparse::SparseSymmetric;
use crate::space::Space;
use crate::{Matrix, Run};
use pulp::{Simd, WithSimd};

/// Added to the variance of the map's log radii, so that a map of even density has a finite slope.
const VARIANCE_SHIFT: f64 = 0.1;
/// The least squared distance that counts, as a share of the mean in the data, and in the map's units.
const LEAST_SQUARE: f64 = 1e-8;

pub struct DensityTerm {
    /// Each row's log mean squared distance to its neighbours in the data, standardised.
    radii: Vec<f64>,
    /// The weight of the correlation, times the mean sum of a row's memberships.
    weight: f64,
    /// The last share of the epochs, in which it counts.
    share: f64,
}

/// A row's edges in the map.
struct MapEdges {
    squares: Vec<f32>,
    /// The map's kernel on each.
    kernels: Vec<f32>,
    total: f64,
    /// The mean of the squares, weighted by the kernel.
    radius: f64,
}

impl DensityTerm {
    pub fn new(space: &Space, graph: &SparseSymmetric, weight: f64, share: f64, run: &Run) -> Self {
        let squares = run.cores.map_rows(graph.len(), |row| {
            let links = Vec::from_iter(graph.links(row));
            let distances = space.distances_of(&links, |link| (row, link.0));
            let terms =
                links.iter().zip(distances).map(|(link, distance)| f64::from(link.1) * distance * distance);
            terms.sum::<f64>() / graph.degree(row).max(f64::MIN_POSITIVE)
        });
        let typical = mean(&squares);
        let mut radii = Vec::from_iter(squares.iter().map(|square| (LEAST_SQUARE + square / typical).ln()));
        let deviation = centre(&mut radii).sqrt();
        radii.iter_mut().for_each(|radius| *radius /= deviation.max(1e-6));
        let degree = (0..graph.len()).map(|row| graph.degree(row)).sum::<f64>() / graph.len() as f64;
        Self { radii, weight: weight * degree, share }
    }

    pub fn applies_at(&self, progress: f64) -> bool {
        progress > 1.0 - self.share
    }

    /// The gradient of minus the weighted correlation, with each edge's part clipped as UMAP's is.
    pub fn slopes(&self, graph: &SparseSymmetric, map: &Matrix, loss: UmapLoss, run: &Run) -> Matrix {
        let (n, b) = (graph.len(), loss.b);
        let edges = run.cores.map_rows(n, |row| MapEdges::of(row, graph, map, loss));
        let mut logs = Vec::from_iter(edges.iter().map(|own| own.radius.ln()));
        let variance = centre(&mut logs) + VARIANCE_SHIFT;
        let covariance = dot(&logs, &self.radii) / n as f64;
        // The correlation's slope in each row's log radius, over its sum of kernels; and 1 over its radius.
        let factors = Vec::from_iter((0..n).map(|row| {
            let slope = (self.radii[row] - covariance * logs[row] / variance) / variance.sqrt();
            [self.weight * slope / edges[row].total, 1.0 / edges[row].radius].map(|factor| factor as f32)
        }));
        Matrix::by_rows(
            n,
            map.columns(),
            run,
            || (),
            |(), row, out| {
                let MapEdges { squares, kernels, .. } = &edges[row];
                for (((other, membership), square), kernel) in graph.links(row).zip(squares).zip(kernels) {
                    let fall = b * (1.0 - kernel);
                    let through =
                        |[slope, inverse]: [f32; 2]| slope * ((1.0 - fall) * inverse + fall / square);
                    let force = f64::from(2.0 * kernel * (through(factors[row]) + through(factors[other])));
                    let bound = f64::from(2.0 * membership * CLIP);
                    for ((out, own), far) in out.iter_mut().zip(map.row(row)).zip(map.row(other)) {
                        *out -= (force * (own - far)).max(-bound).min(bound);
                    }
                }
            },
        )
    }
}

/// Subtracts the mean, and returns the variance.
fn centre(values: &mut [f64]) -> f64 {
    let middle = mean(values);
    values.iter_mut().for_each(|value| *value -= middle);
    dot(values, values) / values.len() as f64
}

impl MapEdges {
    fn of(row: usize, graph: &SparseSymmetric, map: &Matrix, loss: UmapLoss) -> Self {
        let square = |(other, _)| squared_distance(map.row(row), map.row(other)).max(LEAST_SQUARE) as f32;
        let squares = Vec::from_iter(graph.links(row).map(square));
        let kernels = dispatch(Kernels { squares: &squares, loss });
        let (mut total, mut sum) = (1e-30, 0.0);
        for (((_, membership), square), kernel) in graph.links(row).zip(&squares).zip(&kernels) {
            let kernel = if membership > 0.0 { f64::from(*kernel) } else { 0.0 };
            (total, sum) = (total + kernel, sum + kernel * f64::from(*square));
        }
        Self { squares, kernels, total, radius: (sum / total).max(LEAST_SQUARE) }
    }
}

/// `1/(1 + a·square^b)`, for a multiple of [`GROUP`] squares.
struct Kernels<'a> {
    squares: &'a [f32],
    loss: UmapLoss,
}

impl WithSimd for Kernels<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let (one, mut kernels) =
            (F32::splat(simd, 1.0), vec![0.0; self.squares.len().next_multiple_of(GROUP)]);
        for at in (0..self.squares.len()).step_by(F32::<S>::LANES) {
            let power = (one.all(self.loss.b) * F32::load(simd, &self.squares[at..]).ln()).exp();
            (one / one.plus_product(one.all(self.loss.a), power)).store(&mut kernels[at..]);
        }
        kernels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slopes_are_those_of_the_plain_correlation() {
        let (run, n, loss) = (Run::new().threads(1), 12, UmapLoss { a: 1.5, b: 0.9 });
        let wave =
            |shift: usize| Matrix::from_fn(n, 2, |row, axis| ((row * row * (axis + shift)) as f64).sin());
        let arcs = |row: usize| [1, 3].map(|step| ((row + step) % n, 1.0)).into_iter();
        let graph = SparseSymmetric::symmetric(n, arcs, f32::max, &run);
        let (term, map) = (DensityTerm::new(&Space::euclidean(wave(1)), &graph, 0.01, 1.0, &run), wave(5));
        let objective = |map: &Matrix| {
            let log_radius = |row: usize| {
                let squares = [1, 3, n - 1, n - 3]
                    .map(|step| squared_distance(map.row(row), map.row((row + step) % n)));
                let kernels = squares.map(|square| 1.0 / (1.0 + 1.5 * square.powf(0.9)));
                (dot(&squares, &kernels) / kernels.iter().sum::<f64>()).ln()
            };
            let mut logs = Vec::from_iter((0..n).map(log_radius));
            let deviation = (centre(&mut logs) + VARIANCE_SHIFT).sqrt();
            term.weight * dot(&logs, &term.radii) / deviation
        };
        crate::numeric::simd::on_each_width(|| {
            let slopes = term.slopes(&graph, &map, loss, &run);
            for at in 0..2 * n {
                let mut moved = map.clone();
                moved.values_mut()[at] += 1e-7;
                let expected = (objective(&map) - objective(&moved)) / 1e-7;
                assert!((slopes.values()[at] - expected).abs() < 1e-4, "{} {expected}", slopes.values()[at]);
            }
        });
    }
}

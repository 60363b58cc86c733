//! Rows whose neighbours are kept worse than nearly all rows' are in a map of structureless data, after scDEED
//! (Xia, Lee & Li 2024). The method that made a given map is unknown, so PCA makes that map of noise.

use super::partition::thinned;
use crate::error::Result;
use crate::exec::random::Stream;
use crate::numeric::linalg::squared_distance;
use crate::numeric::stats::{median, quantile};
use crate::space::Space;
use crate::space::neighbors::Neighbors;
use crate::{Matrix, Run};
use rand::RngExt;
use rand_distr::StandardNormal;

/// The rows of the structureless table, and the rows of a map against which a distance is ranked.
pub(super) const REFERENCE_ROWS: usize = 1000;
const NEARLY_ALL: f64 = 0.95;
/// Neighbours drawn among the nearest twentieth of the map are near enough, though noise may be mapped perfectly.
const NEAR_ENOUGH: f64 = 0.05;

/// Gaussian noise with the variances of the data's principal axes.
pub(super) struct Structureless {
    points: Matrix,
    neighbors: std::sync::Arc<Neighbors>,
    k: usize,
}

impl Structureless {
    pub fn like(principal: &Matrix, k: usize, run: &Run) -> Result<Self> {
        let deviations: Vec<f64> = principal.centred().mean_squares().into_iter().map(f64::sqrt).collect();
        let (rows, mut rng) = (principal.rows().min(REFERENCE_ROWS), run.rng(Stream::Audit));
        let points = Matrix::from_fn(rows, deviations.len(), |_, axis| {
            deviations[axis] * rng.sample::<f64, _>(StandardNormal)
        });
        let neighbors = Space::euclidean(points.clone()).neighbors(k.min(rows - 1), run)?;
        Ok(Self { points, neighbors, k })
    }

    /// Whether each row of a `map` is dubious, given its `neighbors` in the data.
    pub fn dubious_rows(&self, map: &Matrix, neighbors: &Neighbors, run: &Run) -> Vec<bool> {
        let mut in_noise = self.remoteness(&self.points.with_width(map.columns()), &self.neighbors, run);
        let floor = NEAR_ENOUGH.max(3.0 * self.k as f64 / map.rows() as f64);
        let limit = quantile(&mut in_noise, NEARLY_ALL).unwrap_or(1.0).max(floor);
        self.remoteness(map, neighbors, run).into_iter().map(|share| share > limit).collect()
    }

    /// For each row, the share of the map that is drawn nearer to it than the median of its neighbours.
    fn remoteness(&self, map: &Matrix, neighbors: &Neighbors, run: &Run) -> Vec<f64> {
        let rows: Vec<usize> = (0..map.rows()).collect();
        let reference = map.select_rows(&thinned(&rows, REFERENCE_ROWS));
        let of_row = |&row: &usize| {
            let to = |point: &[f64]| squared_distance(map.row(row), point);
            let nearest = neighbors.of(row).iter().take(self.k);
            let reach =
                median(&mut Vec::from_iter(nearest.map(|near| to(map.row(near.index))))).unwrap_or(0.0);
            let nearer = (0..reference.rows()).filter(|&other| to(reference.row(other)) < reach);
            nearer.count() as f64 / reference.rows() as f64
        };
        run.cores.map(rows.chunks(256), |rows| rows.iter().map(of_row).collect::<Vec<_>>()).concat()
    }

    pub fn note(&self) -> String {
        format!(
            "a row is dubious if its {} nearest neighbours are drawn farther off than those of {:.0}% of the rows \
             in a map of noise. PCA stood in for the map's own method on that noise",
            self.k,
            100.0 * NEARLY_ALL
        )
    }
}

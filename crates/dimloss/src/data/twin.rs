//! A table's Gaussian twin: noise of the same size, mean and covariance, and with nothing else to find.

use super::dataset::Dataset;
use super::metric::normalise_rows;
use crate::error::{Result, ensure};
use crate::exec::memory::Demand;
use crate::exec::random::Stream;
use crate::numeric::linalg::{add_outer, eigen, mirrored, product};
use crate::space::principal::PrincipalAxes;
use crate::space::size::{F64_BYTES, TableSize};
use crate::space::{Geometry, Space};
use crate::{Matrix, Run};
use faer::{Col, Mat};
use rand::RngExt;
use std::sync::Arc;

/// Past this many rows and columns both, finding the spectrum could take longer than the maps did.
const MAX_SHORT_SIDE: usize = 3000;
/// The rows that are drawn at a time.
const BLOCK: usize = 1024;

/// The demand of making the twin of a table, the twin included.
fn demand(table: TableSize) -> Demand {
    let (rows, columns) = (table.rows as f64, table.width());
    let (short, block) = (rows.min(columns), rows.min(BLOCK as f64));
    let drawing = table.bytes() + F64_BYTES * (6.0 * short * short + (3.0 * short + 2.0 * block) * columns);
    Demand { shared: drawing.max(PrincipalAxes::memory(rows, columns)), per_thread: 0.0 }
}

/// The demand of making the twin of a table and then doing some `work` on it; none if it can have no twin.
pub(crate) fn demand_with(table: TableSize, work: Demand) -> Demand {
    let has_twin = table.geometry == Geometry::Euclidean && table.rows.min(table.columns) <= MAX_SHORT_SIDE;
    if has_twin { demand(table).or(work.plus(table.bytes())) } else { Demand::default() }
}

impl Dataset {
    /// The data set with the Gaussian twin of its rows. The labels stay, and now mean nothing.
    pub(crate) fn gaussian_twin(&self, run: &Run) -> Result<Self> {
        let mut twin = gaussian_twin(&self.space, run)?;
        normalise_rows(&mut twin, self.metric)?;
        Ok(self.with_space(self.space.with_points(twin)))
    }

    /// The data set with other rows in the same columns.
    pub(crate) fn with_space(&self, space: Space) -> Self {
        let mut other = self.clone();
        other.space = Arc::new(space);
        other
    }
}

/// Gaussian rows with exactly the covariance of `space`. Rows that were only drawn from that covariance
/// would have a steeper spectrum, and be easier to map.
fn gaussian_twin(space: &Space, run: &Run) -> Result<Matrix> {
    let points = space.coordinates()?;
    let (rows, columns) = (points.rows(), points.columns());
    ensure!(rows.min(columns) <= MAX_SHORT_SIDE, "the table has over {MAX_SHORT_SIDE} rows and columns");
    let demand = demand(TableSize::of(space));
    run.afford("a table of noise", demand.total())?;
    let run = &space.make_room(demand, run);
    let principal = space.principal(run)?;
    let rank = principal.rank();
    // The same draws are made twice, so that they are never held whole.
    let blocks = || {
        let mut rng = run.rng(Stream::Twin);
        let sizes = (0..rows).step_by(BLOCK).map(|first| BLOCK.min(rows - first));
        sizes.map(move |size| Mat::<f64>::from_fn(rank, size, |_, _| rng.sample(rand_distr::StandardNormal)))
    };
    let (mut scatter, mut centre) = (Mat::zeros(rank, rank), Col::<f64>::zeros(rank));
    for block in blocks() {
        add_outer(scatter.as_mut(), block.as_ref(), 1.0, run);
        block.col_iter().for_each(|draw| centre += draw / rows as f64);
    }
    add_outer(scatter.as_mut(), centre.as_mat(), -(rows as f64), run);
    let (squares, rotation) = eigen(mirrored(scatter).as_ref())?;
    // This turns the draws into orthonormal columns, and those into the table's axes at their lengths.
    let inverse_root = Mat::from_fn(rank, rank, |row, axis| rotation[(row, axis)] / squares[axis].sqrt());
    let mut whitening = product(inverse_root.as_ref(), rotation.transpose(), run);
    whitening.col_iter_mut().zip(&principal.singular).for_each(|(mut axis, &length)| axis *= length);
    let mixing = product(principal.axes.as_ref(), whitening.transpose(), run);

    let (means, mut values) = (points.means(), Vec::with_capacity(rows * columns));
    for mut block in blocks() {
        block.col_iter_mut().for_each(|mut draw| draw -= &centre);
        for row in product(mixing.as_ref(), block.as_ref(), run).col_iter() {
            values.extend(row.iter().zip(&means).map(|(value, mean)| value + mean));
        }
    }
    Ok(Matrix::new(rows, columns, values)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::normal;

    fn covariance(points: &Matrix, a: usize, b: usize) -> f64 {
        let centred = points.centred();
        centred.column(a).zip(centred.column(b)).map(|(a, b)| a * b).sum()
    }

    #[test]
    fn a_twin_has_the_means_and_the_covariance_but_not_the_clusters() {
        for (rows, columns) in [(1100, 3), (12, 20)] {
            let noise = normal(rows, columns, 1);
            let cell = |row: usize, column: usize| noise[(row, column)] + (20 * (row % 2) + column) as f64;
            let points = Matrix::from_fn(rows, columns, cell);
            let twin = gaussian_twin(&Space::euclidean(points.clone()), &Run::new()).unwrap();
            for (a, b) in [(0, 0), (0, 1), (2, 1)] {
                assert!((covariance(&twin, a, b) / covariance(&points, a, b) - 1.0).abs() < 1e-8);
                assert!((twin.means()[a] - points.means()[a]).abs() < 1e-8);
            }
            // The clusters lie at 0 and 20, and a Gaussian has 38% of its rows within half a deviation.
            let between = twin.column(0).filter(|value| (5.0..15.0).contains(value)).count();
            assert!(rows < 100 || (0.33..0.43).contains(&(between as f64 / rows as f64)), "{between}");
        }
    }
}

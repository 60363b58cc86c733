//! A grid laid on the principal plane, from which the self-organising methods start.

use crate::error::{Result, ensure};
use crate::layout::initialization::perturb_repeat;
use crate::numeric::linalg::{product, to_matrix, view};
use crate::space::Space;
use crate::space::projection::Centering;
use crate::transform::grid::Grid;
use crate::{Matrix, Run};

/// No side of a grid is more than this many times another.
const MAX_ASPECT_RATIO: f64 = 3.0;

pub struct InitialGrid {
    pub centering: Centering,
    /// The rows after `centering`.
    pub points: Matrix,
    pub grid: Grid,
    /// Where each node starts.
    pub nodes: Matrix,
    /// The variance along each principal axis.
    pub variances: Vec<f64>,
}

/// Refuses what no grid of `units` nodes can do.
pub fn check_grid(space: &Space, dims: usize, units: usize) -> Result<()> {
    space.coordinates()?;
    ensure!(dims <= 3, "a grid has at most 3 dimensions, not {dims}");
    ensure!(units >= 1 << dims, "units must be at least {} in {dims} dimensions", 1 << dims);
    Ok(())
}

impl InitialGrid {
    /// About `units` nodes, with sides in proportion to the principal deviations.
    pub fn new(space: &Space, dims: usize, units: usize, run: &Run) -> Result<Self> {
        let (principal, centering) = (space.principal(run)?, Centering::standard(space.values(), run));
        let variances: Vec<f64> = principal
            .singular
            .iter()
            .map(|length| (length / centering.unit).powi(2) / space.len() as f64)
            .collect();
        let dims = dims.min(variances.len());
        let shares: Vec<f64> = variances[..dims]
            .iter()
            .map(|variance| (variance / variances[0]).sqrt().max(1.0 / MAX_ASPECT_RATIO))
            .collect();
        let longest = (units as f64 / shares.iter().product::<f64>()).powf(1.0 / dims as f64);
        let grid =
            Grid { sides: shares.iter().map(|share| ((share * longest).round() as usize).max(2)).collect() };
        let places = perturb_repeat(grid.places(), run)?;
        let places = Matrix::from_fn(grid.len(), dims, |node, axis| {
            places[(node, axis)] * (3.0 * variances[axis]).sqrt()
        });
        let nodes =
            to_matrix(product(view(&places), principal.axes.subcols(0, dims).transpose(), run).as_ref());
        Ok(Self { points: centering.apply(space.values(), run), centering, grid, nodes, variances })
    }
}

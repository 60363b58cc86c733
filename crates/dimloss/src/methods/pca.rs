//! Principal component analysis.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::parts::check_linear;
use crate::numeric::linalg::{product, view};
use crate::space::Space;
use crate::{Matrix, Result, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "pca",
    summary: "Projects on the directions of greatest variance.",
    source: "Pearson 1901; Hotelling 1933",
    limits: "Needs coordinates. Up to min(D, n − 1) dimensions.",
    default_up_to: usize::MAX,
    fits_copies: true,
    cost: |n, d| 100.0 * n * d,
    ..MethodInfo::of::<Pca>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Pca {}

impl Method for Pca {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_linear(space, dims)
    }

    fn memory(&self, space: &Space, _: usize) -> f64 {
        16.0 * space.values().values().len() as f64
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let principal = space.principal(run)?;
        let mut fit = Fit::new(space.principal_coordinates(dims, run)?);
        let signs = fit.orient();
        fit.inverse = Some(Box::new(move |map, run| {
            let used = map.columns().min(signs.len());
            let unflipped = Matrix::from_fn(map.rows(), used, |row, axis| map[(row, axis)] * signs[axis]);
            product(view(&unflipped), principal.axes.subcols(0, used).transpose(), run)
        }));
        Ok(fit)
    }
}

//! Non-negative matrix factorisation by coordinate descent on the squared error (Cichocki & Phan 2009),
//! from the non-negative halves of the singular vectors (Boutsidis & Gallopoulos 2008).

use super::Fit;
use super::common::linear::check_linear;
use super::info::{Method, MethodInfo};
use crate::error::{Result, ensure};
use crate::layout::initialization::perturb_repeat;
use crate::note::Setting;
use crate::numeric::linalg::{dot, outer, product, to_matrix, view};
use crate::space::Space;
use crate::space::principal::PrincipalAxes;
use crate::space::projection::Centering;
use crate::space::size::FitSize;
use crate::transform::nmf::{NmfComponents, sweep};
use crate::transform::parametric::{Mapping, ParametricMap};
use crate::{Matrix, Run};
use faer::MatRef;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "nmf",
    summary: "Writes each row as a non-negative mix of non-negative parts of unit length.",
    source: "Lee & Seung 1999",
    preserves: "the rows themselves",
    solver: "descent",
    inverse: true,
    nested: false,
    random: true,
    oriented: false,
    new_rows: "non-negative least squares",
    limits: "Needs coordinates, none negative. Up to min(D, n − 1) dimensions.",
    cost: "n D d a step",
    time: |n, d| 1e3 * n * d * (10.0 + d),
    ..MethodInfo::projection::<Nmf>()
};

/// Sweeps are cheap beside the products that they need, so each factor gets a few at a time.
const SWEEPS: usize = 3;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Nmf {
    /// The most iterations.
    max_iter: usize,
}

impl Default for Nmf {
    fn default() -> Self {
        Self { max_iter: 1000 }
    }
}

impl Method for Nmf {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_linear(space, dims)?;
        let positive = space.values().values().iter().all(|&value| value >= 0.0);
        ensure!(
            positive,
            "nmf needs data without negative values; {} gives such data",
            Setting::Scale.word("minmax")
        );
        Ok(())
    }

    fn memory(&self, size: FitSize) -> f64 {
        size.principal()
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (points, whole) = (space.values(), space.values().squared_norm());
        let centering = Centering::identity(points.columns());
        let (mut weights, mut components) =
            start(points, &PrincipalAxes::new(points, centering.clone(), dims, run)?, run)?;
        let (mut error, mut iterations, mut converged) = (f64::INFINITY, 0, false);
        while !converged && iterations < self.max_iter {
            improve(&mut weights, view(points), &components, run);
            let left = whole - improve(&mut components, view(points).transpose(), &weights, run);
            (converged, error, iterations) =
                (error - left <= 1e-5 * left + 1e-9 * whole, left, iterations + 1);
        }

        let components = components.transposed();
        let length = |component: usize| dot(components.row(component), components.row(component)).sqrt();
        let kept: Vec<usize> = (0..components.rows()).filter(|&component| length(component) > 0.0).collect();
        let lengths: Vec<f64> = kept.iter().map(|&component| length(component)).collect();
        let unit = Matrix::from_fn(kept.len(), components.columns(), |at, column| {
            components[(kept[at], column)] / lengths[at]
        });
        Ok(Fit::parametric(
            ParametricMap { centering, mapping: Mapping::Nmf(NmfComponents::new(unit)) },
            space,
            run,
        )
        .with_iterations(iterations, converged))
    }
}

/// NNDSVD: the two initial factors, each with a column for every component.
fn start(points: &Matrix, singular: &PrincipalAxes, run: &Run) -> Result<(Matrix, Matrix)> {
    let left = perturb_repeat(singular.projection(singular.rank()).transform(points, run), run)?;
    let right = to_matrix(singular.axes.as_ref());
    let half = |factor: &Matrix, axis: usize, sign: f64| {
        factor.column(axis).map(|value| (sign * value).max(0.0).powi(2)).sum::<f64>()
    };
    let weight = |axis: usize, sign: f64| half(&left, axis, sign) * half(&right, axis, sign);
    let signs: Vec<f64> = (0..right.columns())
        .map(|axis| if weight(axis, 1.0) >= weight(axis, -1.0) { 1.0 } else { -1.0 })
        .collect();
    let kept = |factor: &Matrix| {
        Matrix::from_fn(factor.rows(), signs.len(), |row, axis| (signs[axis] * factor[(row, axis)]).max(0.0))
    };
    Ok((kept(&left), kept(&right)))
}

/// Brings `factor·otherᵀ` nearer to `table`, and returns the part of its squared norm that is explained.
fn improve(factor: &mut Matrix, table: MatRef<f64>, other: &Matrix, run: &Run) -> f64 {
    let gram = to_matrix(outer(view(other).transpose(), run).as_ref());
    let (products, width) = (to_matrix(product(table, view(other), run).as_ref()), other.columns());
    let blocks = factor.values_mut().chunks_mut(256 * width).zip(products.values().chunks(256 * width));
    let explained = run.cores.map(blocks, |(weights, products)| {
        let row = |(weights, products): (&mut [f64], &[f64])| {
            (0..SWEEPS).for_each(|_| _ = sweep(&gram, products, weights));
            (0..width)
                .map(|component| {
                    weights[component] * (2.0 * products[component] - dot(gram.row(component), weights))
                })
                .sum::<f64>()
        };
        weights.chunks_mut(width).zip(products.chunks(width)).map(row).sum::<f64>()
    });
    explained.iter().sum()
}

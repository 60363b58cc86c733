//! Kohonen's self-organising map in its batch form: each prototype becomes the mean of the rows whose
//! best units are near it on the grid, and that neighbourhood shrinks.

use super::Fit;
use super::common::grid::{InitialGrid, check_grid};
use super::info::{Method, MethodInfo};
use super::range::{EPOCHS, SearchRange};
use crate::error::Result;
use crate::numeric::geometric_decay;
use crate::numeric::kmeans::{argmin, cluster_sums, map_squared_distances};
use crate::numeric::linalg::weighted_sum;
use crate::space::Space;
use crate::space::size::FitSize;
use crate::transform::grid::Grid;
use crate::transform::parametric::{Mapping, ParametricMap};
use crate::transform::som::Codebook;
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU16;

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "som",
    summary: "Bends a grid of prototypes through the data; a row lands by its nearest.",
    source: "Kohonen 1982",
    preserves: "topology, on a grid",
    inverse: false,
    new_rows: "its best unit, interpolated among that unit's neighbours",
    limits: "Needs coordinates. Up to 3 dimensions.",
    cost: "n D · units an epoch",
    time: |n, _| 1.5e5 * n,
    ranges: &[("units", SearchRange::Integer(30.0, 3000.0)), EPOCHS],
    ..MethodInfo::learnt::<Som>()
};

/// The deviation of the Gaussian neighbourhood at the end, in steps of the grid.
const FINAL_RADIUS: f64 = 0.7;
/// For each unit and column: the prototypes, their sums, and copies of both.
const BYTES_PER_PROTOTYPE_VALUE: f64 = 40.0;
/// For each unit: its distances to the rows that are being matched.
const MATCHING_BYTES_PER_UNIT: f64 = 4096.0;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Som {
    /// About how many prototypes the grid has; by default n/2, from 16 to 1,024.
    units: Option<NonZeroU16>,
    /// The passes over the rows.
    epochs: NonZeroU16,
}

impl Default for Som {
    fn default() -> Self {
        Self { units: None, epochs: const { NonZeroU16::new(30).unwrap() } }
    }
}

impl Som {
    fn units(&self, rows: usize) -> usize {
        self.units.map_or((rows / 2).clamp(16, 1024), |units| units.get().into())
    }
}

impl Method for Som {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_grid(space, dims, self.units(space.len()))
    }

    fn memory(&self, size: FitSize) -> f64 {
        size.principal()
            + self.units(size.rows as usize) as f64
                * (BYTES_PER_PROTOTYPE_VALUE * size.columns + MATCHING_BYTES_PER_UNIT)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (units, epochs) = (self.units(space.len()), self.epochs.get());
        let InitialGrid { centering, points, grid, nodes: mut prototypes, .. } =
            InitialGrid::new(space, dims, units, run)?;
        let radii = [(grid.sides[0] as f64 / 4.0).max(FINAL_RADIUS), FINAL_RADIUS];
        run.begin("som", epochs.into());
        for epoch in 1..=epochs {
            let (sums, sizes) = cluster_sums(
                &points,
                &map_squared_distances(&points, &prototypes, run, |squares| argmin(squares)),
                grid.len(),
            );
            let radius = geometric_decay(radii, f64::from(epoch) / f64::from(epochs));
            let [sums, sizes] = [sums, Matrix::new(grid.len(), 1, sizes)?]
                .map(|values| smooth_over_grid(&grid, values, radius, run));
            prototypes = Matrix::from_fn(grid.len(), points.columns(), |unit, at| {
                if sizes[(unit, 0)] > 0.0 {
                    sums[(unit, at)] / sizes[(unit, 0)]
                } else {
                    prototypes[(unit, at)]
                }
            });
            run.advance(1);
        }
        let errors = map_squared_distances(&points, &prototypes, run, |squares| {
            squares[argmin(squares)].max(0.0).sqrt()
        });
        let error = centering.unit * errors.iter().sum::<f64>() / errors.len() as f64;
        let parametric = ParametricMap { centering, mapping: Mapping::Som(Codebook { grid, prototypes }) };
        Ok(Fit::parametric(parametric, space, run)
            .with_param("units", units)
            .with_diagnostic("quantization_error", error))
    }
}

/// Applies the Gaussian neighbourhood function to a row of `values` for each unit, one axis of the grid
/// after another.
fn smooth_over_grid(grid: &Grid, values: Matrix, radius: f64, run: &Run) -> Matrix {
    let weights: Vec<f64> =
        (0..=(6.0 * radius) as usize).map(|steps| (-0.5 * (steps as f64 / radius).powi(2)).exp()).collect();
    (0..grid.sides.len()).fold(values, |values, axis| {
        Matrix::by_rows(
            grid.len(),
            values.columns(),
            run,
            || (),
            |(), unit, out| {
                let (own, stride) = (grid.position(unit, axis), grid.stride(axis));
                let weighed = |other: usize| {
                    Some((unit - own * stride + other * stride, *weights.get(own.abs_diff(other))?))
                };
                weighted_sum(&values, (0..grid.sides[axis]).filter_map(weighed), out);
            },
        )
    })
}

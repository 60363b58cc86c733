//! Isotop: a self-organising map in reverse, whose lattice is the data's neighbour graph.
//!
//! A random point is drawn around each row's place in turn. The row nearest to it wins, and the
//! winner's neighbours along the graph move toward it.

use super::Fit;
use super::common::competition::{Competition, gaussian_exponents};
use super::common::neighbors::NeighborParams;
use super::info::{Method, MethodInfo};
use super::range::{EPOCHS, NEIGHBORS};
use crate::Run;
use crate::error::Result;
use crate::exec::random::Stream;
use crate::layout::gradient::{from_layout, padded_len, to_layout};
use crate::layout::initialization;
use crate::numeric::geometric_decay;
use crate::space::Space;
use crate::space::size::{DENSE_BYTES_PER_PAIR, F32_BYTES, FitSize};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU16;

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "isotop",
    summary: "Unfolds the neighbour graph by competitive learning, with no grid.",
    source: "Lee, Archambeau & Verleysen 2003",
    preserves: "topology",
    new_rows: super::info::BY_INTERPOLATION,
    cost: "n² d an epoch",
    ranges: &[NEIGHBORS, EPOCHS],
    ..MethodInfo::descent::<Isotop>()
};

const LEARNING_RATES: [f64; 2] = [0.3, 0.02];
/// The neighbourhood's width in the last epoch, in units of the winner's mean edge length.
const FINAL_WIDTH: f64 = 0.5;
/// For each pair: its path length, a working copy, its single-precision exponent, and a margin.
const BYTES_PER_PAIR: f64 = DENSE_BYTES_PER_PAIR + F32_BYTES;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Isotop {
    #[serde(flatten)]
    neighbors: NeighborParams,
    /// How many times a point is drawn around each row.
    epochs: NonZeroU16,
}

impl Default for Isotop {
    fn default() -> Self {
        Self { neighbors: NeighborParams::default(), epochs: const { NonZeroU16::new(50).unwrap() } }
    }
}

impl Method for Isotop {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        self.neighbors.resolve(space).map(drop)
    }

    fn memory(&self, size: FitSize) -> f64 {
        size.per_pair(BYTES_PER_PAIR)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, linked, epochs) = (space.len(), self.neighbors.graph(space, run)?, self.epochs.get());
        let paths = space.geodesics(&linked, run)?;
        // Half the square of each path length, in units of the mean edge length at the path's first point.
        let exponents = run.cores.map(0..n, |row| {
            let near = linked.neighbors.of(row);
            let edge = (near.iter().map(|near| near.distance).sum::<f64>() / near.len() as f64).max(1e-200);
            gaussian_exponents(paths.row(row), edge)
        });
        let mut typical: Vec<f64> = exponents
            .iter()
            .map(|own| own[..n].iter().map(|&half| f64::from(2.0 * half).sqrt()).sum::<f64>() / n as f64)
            .collect();
        let widths = [
            crate::numeric::stats::median(&mut typical).unwrap_or(0.0).clamp(3.0 * FINAL_WIDTH, n as f64)
                / 3.0,
            FINAL_WIDTH,
        ];

        let mut layout = to_layout(&initialization::rescale(
            initialization::classical_mds(space, &paths, dims, run)?,
            dims,
            run,
        ));
        let (mut order, mut rng) = ((0..n).collect::<Vec<_>>(), run.rng(Stream::Fit));
        let (mut competition, mut drawn) = (Competition::new(exponents), vec![0.0; dims]);
        run.begin("isotop", epochs.into());
        for epoch in 1..=epochs {
            let [rate, width] = [LEARNING_RATES, widths]
                .map(|range| geometric_decay(range, f64::from(epoch) / f64::from(epochs)) as f32);
            order.shuffle(&mut rng);
            for &row in &order {
                for (drawn, axis) in drawn.iter_mut().zip(layout.chunks(padded_len(n))) {
                    *drawn = axis[row] + rng.sample::<f32, _>(StandardNormal);
                }
                competition.present(&drawn, &mut layout, rate, |_| width);
            }
            run.advance(1);
        }
        Ok(Fit::new(from_layout(&layout, n).centred()).with_graph(&linked))
    }
}

//! The exploration machine: a self-organising map with its two spaces swapped.
//!
//! A point is drawn evenly from the unit cube. The row nearest to it in the map wins, and the winner's neighbours in
//! the data move toward it. So the map fills the cube, whatever the data's density.

use super::Fit;
use super::common::competition::{Competition, gaussian_exponents};
use super::common::neighbors::kth_distances;
use super::common::stress::mean_over_pairs;
use super::info::{Method, MethodInfo};
use super::range::EPOCHS;
use crate::Run;
use crate::error::Result;
use crate::exec::random::Stream;
use crate::layout::gradient::{from_layout, to_layout};
use crate::layout::initialization;
use crate::numeric::geometric_decay;
use crate::space::Space;
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU16;

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "xom",
    summary: "Spreads the rows evenly over a square by competitive learning, with near rows side by side.",
    source: "Wismüller 2009",
    preserves: "topology",
    new_rows: super::info::BY_INTERPOLATION,
    cost: "n² d an epoch",
    ranges: &[EPOCHS],
    ..MethodInfo::descent::<Xom>()
};

const LEARNING_RATES: [f64; 2] = [0.3, 0.02];
/// The neighbourhood's width in the first epoch, in units of the mean distance.
const FIRST_WIDTH: f64 = 0.35;
/// Its width in the last, in units of the distance to the winner's [`NEAR`]-th neighbour.
const FINAL_WIDTH: f64 = 0.35;
const NEAR: usize = 5;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Xom {
    /// How many points are drawn for each row.
    epochs: NonZeroU16,
}

impl Default for Xom {
    fn default() -> Self {
        Self { epochs: const { NonZeroU16::new(150).unwrap() } }
    }
}

impl Method for Xom {
    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, epochs, distances) = (space.len(), self.epochs.get(), space.distances(run)?);
        let near = Vec::from_iter(kth_distances(space, NEAR, run)?.iter().map(|near| near.max(1e-200)));
        let exponents = run.cores.map(0..n, |row| gaussian_exponents(distances.row(row), near[row]));
        // All rows start from one width, which orders the map as a whole, and each ends at its own.
        let first = FIRST_WIDTH * mean_over_pairs(&distances, |distance| distance);
        let schedule = |near: &f64| [(first / near).clamp(FINAL_WIDTH, n as f64), FINAL_WIDTH];

        let mut start = initialization::rescale(initialization::pca(space, dims, run)?, dims, run);
        start.update(|_, value| 0.5 + (value / 4.0).clamp(-0.5, 0.5));
        let (mut layout, mut competition) = (to_layout(&start), Competition::new(exponents));
        let (mut rng, mut drawn) = (run.rng(Stream::Fit), vec![0.0; dims]);
        run.begin(INFO.id, epochs.into());
        for epoch in 1..=epochs {
            let progress = f64::from(epoch) / f64::from(epochs);
            let rate = geometric_decay(LEARNING_RATES, progress) as f32;
            let width = |winner: usize| geometric_decay(schedule(&near[winner]), progress) as f32;
            for _ in 0..n {
                drawn.fill_with(|| rng.random());
                competition.present(&drawn, &mut layout, rate, width);
            }
            run.advance(1);
        }
        Ok(Fit::new(from_layout(&layout, n).centred()))
    }
}

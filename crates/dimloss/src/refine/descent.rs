//! Descends a loss of soft ranks by Adam, as the bandwidth and the steps shrink.

use super::exact::ExactRanks;
use super::sampled::{SampledRanks, bytes_per_row};
use crate::error::Result;
use crate::exec::random::Stream;
use crate::layout::gradient::{from_layout, padded_len, to_layout};
use crate::layout::rank_gradient::{crowding_factor, step_size};
use crate::layout::soft_ranks::{Bandwidth, RankLoss};
use crate::numeric::adam::Adam;
use crate::numeric::geometric_decay;
use crate::numeric::stats::{median, quantile};
use crate::scoring::options::FOR_MANY_MAPS;
use crate::space::Space;
use crate::space::neighbors::Neighbors;
use crate::space::size::{F32_BYTES, F64_BYTES, FitSize, SEARCH_BYTES_PER_VALUE};
use crate::{Matrix, Run};
use rand::{Rng, RngExt};
use std::sync::Arc;

/// With fewer rows, a sample of the pairs would save little time.
const MIN_ROWS_TO_SAMPLE: usize = 600;
/// The sampled pairs are drawn anew after this many steps.
const RESAMPLE_EVERY: usize = 20;
/// The map is scored by the measure itself after each of this many parts of the descent, if every pair takes part in
/// its steps. Otherwise a score costs as much as thirty steps, and only the last map is scored.
const CHECKPOINTS: usize = 8;

/// The first and last bandwidth, for a map as crowded as a plane. It shrinks by equal factors.
const BANDWIDTHS: [f64; 2] = [0.35, 0.05];
/// A point's first and last step, in units of the distance to its fourth neighbour. It falls linearly.
const LEARNING_RATES: [f64; 2] = [0.2, 0.005];
/// A sample's gradient is noisy, so its first step is this share of that.
const SAMPLED_RATE_SHARE: f64 = 0.7;
/// A row is a stray if the logarithm of that distance is this many quartile ranges above the upper quartile. Each
/// step takes back a share of its excess.
const STRAY_RANGES: f64 = 2.5;
const LEAST_QUARTILE_RANGE: f64 = 0.4;
const STRAY_PULL: f32 = 0.3;
const ADAM_BETAS: [f64; 2] = [0.95, 0.99];
/// For each pair of the exact gradient: its distance and its rank in the data.
const EXACT_BYTES_PER_PAIR: f64 = F64_BYTES + F32_BYTES;
/// For each coordinate of the map: the layout, its partial gradients and Adam's moments.
const BYTES_PER_COORDINATE: f64 = 160.0;
/// For each neighbour of a row that a checkpoint scores. The row's other statistics count as six more.
const CHECKPOINT_BYTES_PER_NEIGHBOR: f64 = 80.0;

/// What is descended, and for how long.
#[derive(Clone, Copy)]
pub(crate) struct RankDescent {
    pub loss: RankLoss,
    pub steps: usize,
    /// Whether only the rows' directions count.
    pub on_sphere: bool,
}

/// Up to this many rows, every pair takes part in the last steps. A sample of pairs does nearly as well in a picture,
/// and less well in more dimensions.
pub(crate) fn exact_up_to(dims: usize) -> usize {
    if dims <= 3 { 1000 } else { 2000 }
}

/// The share of a descent's steps that sample the pairs.
pub(crate) fn sampled_share(n: usize, dims: usize) -> f64 {
    match n {
        _ if n > exact_up_to(dims) => 1.0,
        MIN_ROWS_TO_SAMPLE.. if dims <= 3 => 0.75,
        _ => 0.0,
    }
}

pub(crate) fn default_steps(n: usize, dims: usize) -> usize {
    match dims {
        4.. => 150,
        _ if n > exact_up_to(dims) => (20_000 / n.isqrt()).max(120),
        3 => (125_000_000 / (n * n)).clamp(300, 1500),
        _ => (250_000_000 / (n * n)).clamp(400, 1500),
    }
}

impl RankDescent {
    pub fn memory(loss: RankLoss, size: FitSize) -> f64 {
        let share = sampled_share(size.rows as usize, size.dims as usize);
        let exact = if share < 1.0 { EXACT_BYTES_PER_PAIR * size.rows } else { 0.0 };
        let sampled = if share > 0.0 { bytes_per_row(loss, size.dims as usize) } else { 0.0 };
        let k = match loss {
            RankLoss::AucRNx { .. } => 0.0,
            RankLoss::QNx { k } | RankLoss::TrustContinuity { k, .. } => f64::from(k),
        };
        let scored = size.rows.min(FOR_MANY_MAPS.all_up_to as f64);
        scored * CHECKPOINT_BYTES_PER_NEIGHBOR * (k + 6.0)
            + size.rows
                * (exact
                    + sampled.max(SEARCH_BYTES_PER_VALUE * size.columns + sampled / 2.0)
                    + BYTES_PER_COORDINATE * size.dims)
    }

    /// What to tell the user, if the gradient is an estimate.
    pub fn note(n: usize, dims: usize) -> Option<String> {
        let most = exact_up_to(dims);
        (n > most)
            .then(|| format!("past {most} rows the descent samples all but each row's nearest neighbours"))
    }

    /// Returns the checkpoint of highest `objective_value`, or `start` if none beat it. `known` are the nearest rows in
    /// the data, if they have been found.
    pub fn descend(
        self,
        (data, known): (&Space, Option<Arc<Neighbors>>),
        start: &Matrix,
        objective_value: impl Fn(&Matrix) -> Result<f64>,
        run: &Run,
    ) -> Result<Matrix> {
        let (n, dims, mut rng) = (start.rows(), start.columns(), run.rng(Stream::Fit));
        let (share, first) = (sampled_share(n, dims), self.normalised_start(start, &mut rng));
        let exact = (share < 1.0).then(|| ExactRanks::new(data, run)).transpose()?;
        let sample = || SampledRanks::new((data, known), &first, self.loss, &mut rng, run);
        let mut sampled = (share > 0.0).then(sample).transpose()?;
        let (mut layout, checkpoints) = (to_layout(&first), if exact.is_some() { CHECKPOINTS } else { 1 });
        let (mut gradient, mut adam) = (vec![0.0; layout.len()], Adam::with_betas(n * dims, ADAM_BETAS));
        let (mut best_value, mut best, mut crowding) = (objective_value(start)?, start.clone(), 1.0);
        let first_rate = LEARNING_RATES[0] * if sampled.is_some() { SAMPLED_RATE_SHARE } else { 1.0 };
        run.begin("refining", self.steps);
        for step in 0..self.steps {
            let progress = step as f64 / self.steps as f64;
            let bandwidth = Bandwidth {
                width: (geometric_decay(BANDWIDTHS, progress) / crowding) as f32,
                offset: rng.random(),
            };
            let loss = self.loss.annealed(progress);
            let probes = match (sampled.as_mut().filter(|_| progress < share), &exact) {
                (Some(sampled), _) => {
                    if step % RESAMPLE_EVERY == 0 {
                        sampled.resample(&layout, run)?;
                    }
                    sampled.gradient((&layout, &mut gradient), loss, bandwidth, run)
                }
                (None, Some(exact)) => exact.gradient((&layout, &mut gradient), loss, bandwidth, run),
                (None, None) => break,
            };
            crowding = crowding_factor(&probes, dims);
            let rate = step_size(first_rate + (LEARNING_RATES[1] - first_rate) * progress, crowding, dims);
            let local_scales: Vec<f32> = probes.iter().map(|probe| probe[0].exp()).collect();
            // In units of each point's own neighbourhood, so that Adam's averages outlive a change of scale.
            let mut moves: Vec<f64> = gradient
                .chunks(padded_len(n))
                .flat_map(|axis| axis.iter().zip(&local_scales))
                .map(|(slope, local_scale)| f64::from(slope * local_scale))
                .collect();
            adam.precondition(&mut moves);
            for (axis, moves) in layout.chunks_mut(padded_len(n)).zip(moves.chunks(n)) {
                axis.iter_mut()
                    .zip(moves)
                    .zip(&local_scales)
                    .for_each(|((place, step), local_scale)| *place -= (rate * step) as f32 * local_scale);
            }
            if self.on_sphere {
                layout = to_layout(&directions(from_layout(&layout, n)));
            } else if dims <= 3 {
                draw_in_strays(&mut layout, &local_scales);
            }
            let is_checked = progress >= share || step + 1 == self.steps;
            if is_checked && (step + 1) * checkpoints / self.steps > step * checkpoints / self.steps {
                let map = from_layout(&layout, n);
                let reached = objective_value(&map)?;
                if reached > best_value {
                    (best_value, best) = (reached, map);
                }
            }
            run.advance(1);
        }
        Ok(best)
    }

    /// The map centred on its median and scaled to about unit size, with coinciding points parted.
    fn normalised_start(self, start: &Matrix, rng: &mut impl Rng) -> Matrix {
        let mut map = start.clone();
        if self.on_sphere {
            map = directions(map);
        } else {
            map = map.about_median();
            let size = median(&mut (0..map.rows()).map(|row| length(map.row(row))).collect::<Vec<_>>());
            let size = size.filter(|&size| size > 0.0).unwrap_or(map.max_abs()).max(1e-200);
            map.update(|_, value| (value / size).clamp(-1e6, 1e6));
        }
        map.values_mut().iter_mut().for_each(|value| *value += 1e-4 * (rng.random::<f64>() - 0.5));
        map
    }
}

/// A row that fits nowhere costs least where it is no one's neighbour, so the loss alone would throw it ever farther
/// out, and shrink the picture to a dot. This moves each row that is much lonelier than most towards the middle.
fn draw_in_strays(layout: &mut [f32], local_scales: &[f32]) {
    let mut logs: Vec<f64> = local_scales.iter().map(|&scale| f64::from(scale).ln()).collect();
    let [low, high] = [0.25, 0.75].map(|share| quantile(&mut logs, share).unwrap_or(0.0));
    let loneliest = (high + STRAY_RANGES * (high - low).max(LEAST_QUARTILE_RANGE)).exp() as f32;
    let len = padded_len(local_scales.len());
    for (row, &scale) in local_scales.iter().enumerate().filter(|(_, scale)| **scale > loneliest) {
        let radius = layout[row..].iter().step_by(len).map(|place| place * place).sum::<f32>().sqrt();
        let kept = (1.0 - STRAY_PULL * (scale - loneliest) / radius).max(0.5);
        layout[row..].iter_mut().step_by(len).for_each(|place| *place *= kept);
    }
}

fn length(row: &[f64]) -> f64 {
    crate::numeric::linalg::dot(row, row).sqrt()
}

/// Scales each row to unit length.
fn directions(mut map: Matrix) -> Matrix {
    for row in 0..map.rows() {
        let length = length(map.row(row)).max(1e-200);
        map.row_mut(row).iter_mut().for_each(|value| *value /= length);
    }
    map
}

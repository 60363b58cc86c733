//! The gradient of a rank loss from about a hundred pairs for each row. A row's representatives in the data give
//! the pairs whose loss counts, and those in the map give the points against which they are ranked.

use super::representatives::{
    Level, NEIGHBORS_PER_LEVEL, Representative, THINNING, representatives, representatives_in,
};
use crate::Run;
use crate::error::Result;
use crate::layout::gradient::{from_layout, padded_len};
use crate::layout::row_gradient::sum_over_parts;
use crate::layout::soft_ranks::{Bandwidth, RankLoss, RowPairs, SoftRanks};
use crate::space::Space;
use rand::Rng;
use rand::seq::SliceRandom;

/// For each sampled neighbour of each row: its search, and its entries for the data and the map.
const BYTES_PER_SAMPLE: f64 = 100.0;

pub(super) struct SampledRanks<'a> {
    data: &'a Space,
    loss: RankLoss,
    levels: Vec<Level>,
    in_data: Vec<Vec<Representative>>,
    lists: Vec<RowSample>,
}

/// One row's sampled pairs, with the fields of [`RowPairs`].
struct RowSample {
    others: Vec<u32>,
    data_ranks: Vec<f32>,
    masses: Vec<f32>,
    weights: Vec<f32>,
}

impl RowSample {
    fn with_capacity(len: usize) -> Self {
        let [data_ranks, masses, weights] = [(); 3].map(|()| Vec::with_capacity(len));
        Self { others: Vec::with_capacity(len), data_ranks, masses, weights }
    }

    fn push(&mut self, other: u32, data_rank: f32, mass: f32, weight: f32) {
        self.others.push(other);
        self.data_ranks.push(data_rank);
        self.masses.push(mass);
        self.weights.push(weight);
    }
}

/// How many neighbours of each row are taken exactly.
pub(super) fn exact_neighbors(loss: RankLoss) -> usize {
    match loss {
        RankLoss::AucRNx { .. } => NEIGHBORS_PER_LEVEL,
        RankLoss::QNx { k } | RankLoss::TrustContinuity { k, .. } => NEIGHBORS_PER_LEVEL.max(2 * k as usize),
    }
}

/// The bytes that each of n rows takes.
pub(super) fn bytes_per_row(n: f64, loss: RankLoss) -> f64 {
    let levels = (n / NEIGHBORS_PER_LEVEL as f64).log(THINNING as f64).max(0.0);
    BYTES_PER_SAMPLE * (exact_neighbors(loss) as f64 + NEIGHBORS_PER_LEVEL as f64 * levels)
}

impl<'a> SampledRanks<'a> {
    pub fn new(data: &'a Space, loss: RankLoss, rng: &mut impl Rng, run: &Run) -> Result<Self> {
        let mut shuffled: Vec<usize> = (0..data.len()).collect();
        shuffled.shuffle(rng);
        let levels = Level::all(&shuffled, exact_neighbors(loss));
        let in_data = representatives(data, &levels, run)?;
        Ok(Self { data, loss, levels, in_data, lists: Vec::new() })
    }

    /// Samples the map anew.
    pub fn resample(&mut self, layout: &[f32], run: &Run) -> Result<()> {
        let (n, exact) = (self.data.len(), exact_neighbors(self.loss));
        self.lists.clear();
        let in_map = representatives_in(from_layout(layout, n), &self.levels, run)?;
        self.lists = run.cores.map_rows(n, |row| {
            let (in_map, in_data) = (&in_map[row], &self.in_data[row]);
            let counted = match self.loss {
                RankLoss::AucRNx { .. } => in_data.len(),
                RankLoss::QNx { k } | RankLoss::TrustContinuity { k, .. } => in_data.len().min(k as usize),
            };
            let mut list = RowSample::with_capacity(padded_len(counted + in_map.len()));
            in_data[..counted].iter().for_each(|one| list.push(one.index, one.rank, 0.0, one.mass));
            for (at, one) in in_map.iter().enumerate() {
                // Only trustworthiness depends on which rows intrude among a point's neighbours.
                let intruder = matches!(self.loss, RankLoss::TrustContinuity { .. })
                    && at < exact
                    && !list.others[..counted].contains(&one.index);
                let data_rank = if intruder { self.true_rank(row, one.index) } else { 1.0 };
                list.push(one.index, data_rank, one.mass, f32::from(intruder));
            }
            (list.others.len()..padded_len(list.others.len()))
                .for_each(|_| list.push(row as u32, -1.0, 0.0, 0.0));
            list
        });
        Ok(())
    }

    /// Estimates the rank of `other` in the data, as that of the first representative that is no nearer to
    /// `row`.
    fn true_rank(&self, row: usize, other: u32) -> f32 {
        let (known, distance) = (&self.in_data[row], self.data.distance(row, other as usize) as f32);
        known[known.partition_point(|one| one.distance < distance).min(known.len() - 1)].rank
    }

    /// Writes the gradient, and returns each row's log distances at the probe ranks.
    pub fn gradient(
        &self,
        (layout, gradient): (&[f32], &mut [f32]),
        loss: RankLoss,
        bandwidth: Bandwidth,
        run: &Run,
    ) -> Vec<[f32; 2]> {
        match layout.len() / padded_len(self.lists.len()) {
            ..=2 => self.gradient_in::<2>((layout, gradient), loss, bandwidth, run),
            3..=4 => self.gradient_in::<4>((layout, gradient), loss, bandwidth, run),
            _ => self.gradient_in::<8>((layout, gradient), loss, bandwidth, run),
        }
    }

    /// A row's pairs are scattered over the map, so each point's coordinates are laid side by side, in whole
    /// vectors of `LANES`.
    fn gradient_in<const LANES: usize>(
        &self,
        (layout, gradient): (&[f32], &mut [f32]),
        loss: RankLoss,
        bandwidth: Bandwidth,
        run: &Run,
    ) -> Vec<[f32; 2]> {
        let (n, len) = (self.lists.len(), padded_len(self.lists.len()));
        let longest = self.lists.iter().map(|list| list.others.len()).max().unwrap_or(0);
        let width = (layout.len() / len).next_multiple_of(LANES);
        let (mut points, mut slopes) = (vec![0.0; n * width], vec![0.0; n * width]);
        for (at, axis) in layout.chunks(len).enumerate() {
            points.chunks_mut(width).zip(axis).for_each(|(point, &place)| point[at] = place);
        }
        let points: &[[f32; LANES]] = points.as_chunks().0;
        let buffers = || {
            let steps = vec![[0.0; LANES]; longest * width / LANES];
            (SoftRanks::new(longest), steps, vec![0.0; longest], vec![0.0; longest])
        };
        let probes =
            sum_over_parts(n, &mut slopes, run, buffers, |(ranks, steps, squares, forces), rows, sums| {
                let each = |row: usize| {
                    let RowSample { others, data_ranks, masses, weights } = &self.lists[row];
                    let (squares, vectors) = (&mut squares[..others.len()], width / LANES);
                    squares.fill(0.0);
                    for (at, steps) in steps.chunks_mut(longest).enumerate() {
                        measure(points[row * vectors + at], (&points[at..], vectors), others, steps, squares);
                    }
                    let probes = ranks.forces(
                        RowPairs { squares, data_ranks, masses, weights },
                        loss,
                        bandwidth,
                        forces,
                    );
                    for (at, steps) in steps.chunks(longest).enumerate() {
                        push(row, (&mut sums.as_chunks_mut().0[at..], vectors), others, steps, forces);
                    }
                    probes
                };
                rows.map(each).collect()
            });
        for (at, axis) in gradient.chunks_mut(len).enumerate() {
            axis.iter_mut().zip(slopes.chunks(width)).for_each(|(slope, point)| *slope = point[at]);
        }
        probes
    }
}

/// Writes the `steps` from the `others` to a row's `own` place, and adds their `squares`. Every `stride`-th of the
/// `points` is a row's.
fn measure<const LANES: usize>(
    own: [f32; LANES],
    (points, stride): (&[[f32; LANES]], usize),
    others: &[u32],
    steps: &mut [[f32; LANES]],
    squares: &mut [f32],
) {
    for ((&other, step), square) in others.iter().zip(steps).zip(squares) {
        let other = points[other as usize * stride];
        *step = std::array::from_fn(|lane| own[lane] - other[lane]);
        *square += step.iter().map(|step| step * step).sum::<f32>();
    }
}

/// Adds the `forces` along the `steps` to the sums of a `row`, and takes them from those of the `others`.
fn push<const LANES: usize>(
    row: usize,
    (sums, stride): (&mut [[f32; LANES]], usize),
    others: &[u32],
    steps: &[[f32; LANES]],
    forces: &[f32],
) {
    let mut pull = [0.0; LANES];
    for ((&other, step), force) in others.iter().zip(steps).zip(forces) {
        let (along, sum) = (step.map(|step| step * force), &mut sums[other as usize * stride]);
        *sum = std::array::from_fn(|lane| sum[lane] - along[lane]);
        pull = std::array::from_fn(|lane| pull[lane] + along[lane]);
    }
    sums[row * stride].iter_mut().zip(pull).for_each(|(sum, pull)| *sum += pull);
}

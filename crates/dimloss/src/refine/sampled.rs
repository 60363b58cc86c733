//! The gradient of a rank loss from about a hundred pairs for each row. A row's representatives in the data give
//! the pairs whose loss counts, and those in the map give the points against which they are ranked.

use super::representatives::{Level, NEIGHBORS_PER_LEVEL, Representatives};
use crate::error::Result;
use crate::layout::gradient::{from_layout, padded_len};
use crate::layout::row_gradient::sum_over_parts;
use crate::layout::soft_ranks::{Bandwidth, RankLoss, RowPairs, SoftRanks};
use crate::numeric::simd::vectorised;
use crate::space::Space;
use crate::space::kd_tree::{self, KdTree};
use crate::space::neighbors::Neighbors;
use crate::{Matrix, Run};
use rand::Rng;
use rand::seq::SliceRandom;
use std::sync::Arc;

/// For each place in a row's list: its entries for the data and the map, and its share of the searches.
const BYTES_PER_SAMPLE: f64 = 21.0;
/// What the searches add to that, if they take more than the usual neighbours.
const SEARCH_BYTES_PER_SAMPLE: f64 = 20.0;

pub(super) struct SampledRanks<'a> {
    data: &'a Space,
    loss: RankLoss,
    /// The row of each point. Points that start near one another are near in this order, and so in the cache.
    rows: Vec<usize>,
    levels: Vec<Level>,
    in_data: Representatives,
    /// The distance in the data whose square is 1 in `in_data`.
    unit: f64,
    in_map: Option<Representatives>,
    /// For trustworthiness, the rank in the data of each point's nearest in the map; 0 if that is no intruder.
    intruders: Vec<Vec<f32>>,
}

/// One thread's buffers for the pairs of a point, which are its representatives in the data and then in the map.
struct PairBuffers<const LANES: usize> {
    ranks: SoftRanks,
    others: Vec<u32>,
    steps: Vec<[f32; LANES]>,
    squares: Vec<f32>,
    data_ranks: Vec<f32>,
    masses: Vec<f32>,
    weights: Vec<f32>,
    forces: Vec<f32>,
}

impl<const LANES: usize> PairBuffers<LANES> {
    fn new(len: usize, vectors: usize) -> Self {
        let [squares, data_ranks, masses, weights, forces] = [(); 5].map(|()| vec![0.0; len]);
        let (ranks, others, steps) = (SoftRanks::new(len), vec![0; len], vec![[0.0; LANES]; len * vectors]);
        Self { ranks, others, steps, squares, data_ranks, masses, weights, forces }
    }
}

/// How many neighbours of each row are taken exactly.
fn exact_neighbors(loss: RankLoss, dims: usize) -> usize {
    // In many dimensions a map can keep nearly all of the nearest, and the noise of a sample would then show.
    let least = NEIGHBORS_PER_LEVEL * if dims <= 3 { 1 } else { 2 };
    match loss {
        RankLoss::AucRNx { .. } => least,
        RankLoss::QNx { k } | RankLoss::TrustContinuity { k, .. } => least.max(2 * k as usize),
    }
}

/// The bytes that each row takes.
pub(super) fn bytes_per_row(loss: RankLoss, dims: usize) -> f64 {
    let exact = exact_neighbors(loss, dims);
    let searches = exact > NEIGHBORS_PER_LEVEL;
    (BYTES_PER_SAMPLE + if searches { SEARCH_BYTES_PER_SAMPLE } else { 0.0 })
        * Representatives::width_for(exact) as f64
}

impl<'a> SampledRanks<'a> {
    /// `known` are the nearest rows in the data, if they have been found.
    pub fn new(
        (data, known): (&'a Space, Option<Arc<Neighbors>>),
        start: &Matrix,
        loss: RankLoss,
        rng: &mut impl Rng,
        run: &Run,
    ) -> Result<Self> {
        let rows: Vec<usize> = KdTree::new(start, 0..data.len()).order().collect();
        let mut shuffled: Vec<usize> = (0..data.len()).collect();
        shuffled.shuffle(rng);
        let levels = Level::all(&shuffled, exact_neighbors(loss, start.columns()));
        let (in_data, unit) = Representatives::in_space(data, &rows, &levels, known, run)?;
        Ok(Self { data, loss, rows, levels, in_data, unit, in_map: None, intruders: Vec::new() })
    }

    /// Samples the map anew.
    pub fn resample(&mut self, layout: &[f32], run: &Run) -> Result<()> {
        let n = self.data.len();
        let map = from_layout(layout, n).select_rows(&self.rows);
        self.in_map = None;
        let in_map = if map.columns() <= kd_tree::MAX_DIMS {
            Representatives::in_picture(&map, &self.levels, run)
        } else {
            Representatives::in_space(&Space::euclidean(map), &Vec::from_iter(0..n), &self.levels, None, run)?
                .0
        };
        if let RankLoss::TrustContinuity { k, .. } = self.loss {
            self.intruders = run.cores.map_rows(n, |point| {
                let rank = |other: &u32| {
                    let distance = self.data.distance(self.rows[point], self.rows[*other as usize]);
                    let is_true = self.in_data.others(point)[..k as usize].contains(other);
                    let square = (distance / self.unit).powi(2) as f32;
                    if is_true { 0.0 } else { self.in_data.rank_of(point, square, &self.levels) }
                };
                in_map.others(point)[in_map.parts(point)[0].clone()].iter().map(rank).collect()
            });
        }
        self.in_map = Some(in_map);
        Ok(())
    }

    /// Writes the gradient, and returns each row's log distances at the probe ranks.
    pub fn gradient(
        &self,
        (layout, gradient): (&[f32], &mut [f32]),
        loss: RankLoss,
        bandwidth: Bandwidth,
        run: &Run,
    ) -> Vec<[f32; 2]> {
        match layout.len() / padded_len(self.rows.len()) {
            ..=2 => self.gradient_in::<2>((layout, gradient), loss, bandwidth, run),
            3..=4 => self.gradient_in::<4>((layout, gradient), loss, bandwidth, run),
            _ => self.gradient_in::<8>((layout, gradient), loss, bandwidth, run),
        }
    }

    /// Lists a point's pairs in the `buffers`, and returns how many of the first may have a weight.
    #[inline(always)]
    fn list<const LANES: usize>(
        &self,
        point: usize,
        in_map: &Representatives,
        buffers: &mut PairBuffers<LANES>,
    ) -> usize {
        let (PairBuffers { others, data_ranks, masses, weights, .. }, width) = (buffers, self.in_data.width);
        others[..width].copy_from_slice(self.in_data.others(point));
        others[width..].copy_from_slice(in_map.others(point));
        // Sweeps of the whole width are quicker than loops of varying length.
        let mut passed = 0.0;
        let ends = |part: std::ops::Range<usize>| (part.start as f32, part.len() as f32);
        let parts = self.in_data.parts(point).map(ends).into_iter().zip(in_map.parts(point).map(ends));
        weights.fill(0.0);
        masses.fill(0.0);
        for (((start, len), (map_start, map_len)), Level { mass, .. }) in parts.zip(&self.levels) {
            let cells = data_ranks[..width].iter_mut().zip(&mut weights[..width]).zip(&mut masses[width..]);
            for (at, ((rank, weight), map_mass)) in (0..width as i32).map(|at| at as f32).zip(cells) {
                let inside = (at >= start) & (at < start + len);
                *rank = if inside { passed + (at - start) * mass + (mass + 1.0) / 2.0 } else { *rank };
                *weight = if inside { *mass } else { *weight };
                *map_mass = if (at >= map_start) & (at < map_start + map_len) { *mass } else { *map_mass };
            }
            passed += len * mass;
        }
        let (RankLoss::QNx { k } | RankLoss::TrustContinuity { k, .. }) = self.loss else { return width };
        weights[k as usize..].fill(0.0);
        let Some(intruders) = self.intruders.get(point) else { return padded_len(k as usize) };
        for (at, &rank) in (width..).zip(intruders) {
            (data_ranks[at], weights[at]) = (rank, f32::from(rank > 0.0));
        }
        padded_len(width + intruders.len())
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
        let Some(in_map) = &self.in_map else { return Vec::new() };
        let (n, len, pairs) = (self.rows.len(), padded_len(self.rows.len()), 2 * in_map.width);
        let width = (layout.len() / len).next_multiple_of(LANES);
        let (mut points, mut slopes) = (vec![0.0; n * width], vec![0.0; n * width]);
        for (at, axis) in layout.chunks(len).enumerate() {
            points.chunks_mut(width).zip(&self.rows).for_each(|(point, &row)| point[at] = axis[row]);
        }
        let (points, vectors): (&[[f32; LANES]], _) = (points.as_chunks().0, width / LANES);
        let buffers = || PairBuffers::<LANES>::new(pairs, vectors);
        let by_point = sum_over_parts(n, &mut slopes, run, buffers, |buffers, part, sums| {
            let each = |point: usize| {
                let weighted = vectorised(
                    #[inline(always)]
                    || self.list(point, in_map, buffers),
                );
                let PairBuffers { ranks, others, steps, squares, data_ranks, masses, weights, forces } =
                    buffers;
                squares.fill(0.0);
                for (at, steps) in steps.chunks_mut(pairs).enumerate() {
                    measure(points[point * vectors + at], (&points[at..], vectors), others, steps, squares);
                }
                let listed = RowPairs { squares, data_ranks, masses, weights, weighted, massless: pairs / 2 };
                let probes = ranks.forces(listed, loss, bandwidth, forces);
                for (at, steps) in steps.chunks(pairs).enumerate() {
                    push(point, (&mut sums.as_chunks_mut().0[at..], vectors), others, steps, forces);
                }
                probes
            };
            part.map(each).collect()
        });
        for (at, axis) in gradient.chunks_mut(len).enumerate() {
            self.rows.iter().zip(slopes.chunks(width)).for_each(|(&row, point)| axis[row] = point[at]);
        }
        let mut probes = vec![[0.0; 2]; n];
        self.rows.iter().zip(by_point).for_each(|(&row, own)| probes[row] = own);
        probes
    }
}

/// Writes the `steps` from the `others` to a point's `own` place, and adds their `squares`. Every `stride`-th of the
/// `points` is a point's.
fn measure<const LANES: usize>(
    own: [f32; LANES],
    (points, stride): (&[[f32; LANES]], usize),
    others: &[u32],
    steps: &mut [[f32; LANES]],
    squares: &mut [f32],
) {
    others.iter().zip(steps.iter_mut()).for_each(|(&other, step)| *step = points[other as usize * stride]);
    vectorised(
        #[inline(always)]
        || {
            for (step, square) in steps.iter_mut().zip(squares) {
                *step = std::array::from_fn(|lane| own[lane] - step[lane]);
                *square += step.iter().map(|step| step * step).sum::<f32>();
            }
        },
    );
}

/// Adds the `forces` along the `steps` to the sums of a `point`, and takes them from those of the `others`.
fn push<const LANES: usize>(
    point: usize,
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
    sums[point * stride].iter_mut().zip(pull).for_each(|(sum, pull)| *sum += pull);
}

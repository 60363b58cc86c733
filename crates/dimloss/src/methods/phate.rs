//! PHATE: metric MDS of the distances between the logarithms of where a random walk leads.
//!
//! Past `n_landmark` rows the walk runs between groups of rows. The authors find those by spectral clustering; here
//! each is the rows that the graph puts nearest to a random one.

use super::Fit;
use super::common::max_iter::MaxIter;
use super::common::stress::descend;
use super::info::{Method, MethodInfo};
use super::range::SearchRange;
use crate::error::{Result, ensure};
use crate::exec::random::Stream;
use crate::layout::initialization;
use crate::layout::losses::Stress;
use crate::numeric::linalg::{eigenvalues, outer, product, to_matrix, view, weighted_sum};
use crate::numeric::sparse::SparseSymmetric;
use crate::numeric::stats::argmax;
use crate::space::Space;
use crate::space::neighbors::{NeighborRule, Neighbors};
use crate::space::size::{F64_BYTES, FitSize};
use crate::spec::params::Positive;
use crate::{Matrix, Run};
use faer::Mat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BinaryHeap;
use std::num::{NonZeroU16, NonZeroUsize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "phate",
    summary: "Keeps the distances between where random walks lead, which shows paths and their branches.",
    source: "Moon et al. 2019",
    preserves: "diffusion potentials",
    new_rows: super::info::BY_INTERPOLATION,
    limits: "Up to n − 1 dimensions, and fewer than n_landmark.",
    cost: "n_landmark³, and the search for neighbours",
    takes_init: false,
    max_landmarks: 0,
    time: |n, d| n.min(2000.0).powi(2) * (0.6 * n.min(2000.0) + 60.0 + 6.0 * d) + 3e4 * n,
    ranges: &[("knn", SearchRange::RowCount(2.0, 30.0)), ("t", SearchRange::Integer(2.0, 100.0))],
    ..MethodInfo::descent::<Phate>()
};

/// The kernel looks at this many rows for each of `knn`.
const CANDIDATES_PER_NEIGHBOR: usize = 12;
/// A smaller weight of the kernel counts as none.
const LEAST_WEIGHT: f64 = 1e-4;
/// Added to a probability before its logarithm is taken.
const LEAST_PROBABILITY: f64 = 1e-7;
/// The knee is sought among this many times.
const MAX_TIME: usize = 100;
/// How many square matrices of the landmarks are held at once.
const MATRICES: f64 = 6.0;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Phate {
    /// A row's kernel is as wide as the distance to this neighbour.
    knn: NonZeroUsize,
    /// How sharply the kernel falls past that width.
    decay: Positive,
    /// The steps of the walk; by default the knee of its entropy.
    t: Option<NonZeroU16>,
    /// With more rows than this, the walk runs between as many groups of them.
    n_landmark: usize,
    #[serde(flatten)]
    limit: MaxIter,
}

impl Default for Phate {
    fn default() -> Self {
        let knn = const { NonZeroUsize::new(5).unwrap() };
        Self { knn, decay: Positive(40.0), t: None, n_landmark: 2000, limit: MaxIter::default() }
    }
}

impl Method for Phate {
    fn check(&self, _: &Space, dims: usize) -> Result<()> {
        ensure!(self.n_landmark > dims.max(2), "n_landmark must be above 2 and above the dimensions");
        Ok(())
    }

    fn memory(&self, size: FitSize) -> f64 {
        let candidates = (self.knn.get() as f64 * CANDIDATES_PER_NEIGHBOR as f64).min(size.rows);
        let graph = size.neighbor_search(candidates) + 30.0 * size.rows * candidates;
        graph + MATRICES * F64_BYTES * size.rows.min(self.n_landmark as f64).powi(2)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, knn) = (space.len(), self.knn.get().min(space.len() - 2));
        let neighbors =
            space.neighborhoods(NeighborRule::Nearest((CANDIDATES_PER_NEIGHBOR * knn).min(n - 1)), run)?;
        let kernel = self.kernel(&neighbors, knn, run);
        let groups = (n > self.n_landmark).then(|| groups(&kernel, self.n_landmark, run));
        let count = groups.as_ref().and_then(|groups| groups.iter().max()).map_or(n, |last| last + 1);
        run.afford("the walk", MATRICES * F64_BYTES * (count * count) as f64)?;
        let steps = |row: usize| steps_from(row, &kernel, groups.as_deref());
        let mut walk = Mat::<f64>::zeros(count, count);
        for row in 0..n {
            let (steps, degree) = (steps(row), kernel.degree(row) + 1.0);
            // A walk between groups goes from one to a row, and from that row to another.
            let sources = if groups.is_some() { &steps[..] } else { &[(row, 1.0)] };
            for (&(from, share), &(to, chance)) in
                sources.iter().flat_map(|from| steps.iter().map(move |to| (from, to)))
            {
                walk[(from, to)] += degree * share * chance;
            }
        }
        let totals = &walk * faer::Col::<f64>::ones(count);
        walk.col_iter_mut()
            .for_each(|to| to.iter_mut().zip(totals.iter()).for_each(|(chance, total)| *chance /= total));

        run.begin("diffusion", 0);
        let time = self.t.map_or_else(|| knee_time(&walk, run), |given| Ok(given.get().into()))?;
        let distances = potential_distances(power(walk, time, run), run);
        ensure!(
            distances.max_abs() > 0.0,
            "after {time} steps the walk has forgotten where it began; lower t"
        );
        let start = initialization::classical_mds(space, &distances, dims.min(count - 1), run)?;
        let mut fit = descend(Stress::Raw, &distances, start, self.limit, run);
        if groups.is_some() {
            let of_groups = std::mem::take(&mut fit.coordinates);
            fit.coordinates = Matrix::by_rows(
                n,
                of_groups.columns(),
                run,
                || (),
                |(), row, out| weighted_sum(&of_groups, steps(row), out),
            );
        }
        let grouped = groups.map(|_| {
            format!(
                "the walk runs between {count} groups of rows, and each row lies among those that it leads to"
            )
        });
        Ok(fit
            .with_extension(Default::default())
            .with_param("t", time)
            .with_param("knn", knn)
            .with_note(grouped)
            .with_note(neighbors.note.clone()))
    }
}

impl Phate {
    /// The alpha-decay kernel, made symmetric. Its diagonal, which is 1, is left out.
    fn kernel(&self, neighbors: &Neighbors, knn: usize, run: &Run) -> SparseSymmetric {
        let arcs = |row: usize| {
            let width = neighbors.of(row)[knn - 1].distance.max(f64::MIN_POSITIVE);
            let weights = neighbors
                .of(row)
                .iter()
                .map(move |near| (near.index, (-(near.distance / width).powf(self.decay.0)).exp()));
            weights.take_while(|link| link.1 >= LEAST_WEIGHT).map(|(other, weight)| (other, weight as f32))
        };
        SparseSymmetric::symmetric(neighbors.len(), arcs, f32::midpoint, run)
    }
}

/// The chance of a step from a row to each other row, or to each of the `groups`.
fn steps_from(row: usize, kernel: &SparseSymmetric, groups: Option<&[usize]>) -> Vec<(usize, f64)> {
    let (degree, links) =
        (kernel.degree(row) + 1.0, kernel.links(row).filter(|link| link.1 > 0.0).chain([(row, 1.0)]));
    let mut steps =
        Vec::from_iter(links.map(|(other, weight)| {
            (groups.map_or(other, |groups| groups[other]), f64::from(weight) / degree)
        }));
    steps.sort_by_key(|step| step.0);
    steps.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|step| step.1).sum())).collect()
}

/// Each row's group: that of the one among `count` random rows from which a walk most likely leads to it. A piece of
/// the graph with none of those is a further group.
fn groups(kernel: &SparseSymmetric, count: usize, run: &Run) -> Vec<usize> {
    let seeds = rand::seq::index::sample(&mut run.rng(Stream::Fit), kernel.len(), count);
    let mut groups = vec![None; kernel.len()];
    // The bits of positive floats are in the order of their values.
    let mut queue =
        BinaryHeap::from_iter(seeds.iter().enumerate().map(|(group, row)| (1f64.to_bits(), row, group)));
    let (mut unseen, mut next_group) = (0..kernel.len(), count..);
    loop {
        let further = || {
            unseen
                .find(|&row| groups[row].is_none())
                .zip(next_group.next())
                .map(|(row, group)| (1f64.to_bits(), row, group))
        };
        let Some((chance, row, group)) = queue.pop().or_else(further) else {
            return groups.into_iter().flatten().collect();
        };
        if groups[row].is_none() {
            groups[row] = Some(group);
            let step = f64::from_bits(chance) / (kernel.degree(row) + 1.0);
            let onward = kernel.links(row).filter(|link| link.1 > 0.0 && groups[link.0].is_none());
            queue.extend(onward.map(|(other, weight)| ((step * f64::from(weight)).to_bits(), other, group)));
        }
    }
}

/// The time at which two straight lines best fit the von Neumann entropy of the walk's powers, counted as the phate
/// package counts it.
fn knee_time(walk: &Mat<f64>, run: &Run) -> Result<usize> {
    let squares = eigenvalues(to_matrix(outer(walk.as_ref(), run).as_ref()))?;
    let top = squares.iter().copied().fold(0.0, f64::max);
    let entropy = |time: usize| {
        let powers =
            Vec::from_iter(squares.iter().map(|square| (square.max(0.0) / top).sqrt().powi(time as i32 + 1)));
        let total: f64 = powers.iter().sum();
        -powers.iter().map(|power| power / total + f64::EPSILON).map(|share| share * share.ln()).sum::<f64>()
    };
    let entropies = Vec::from_iter((0..MAX_TIME).map(entropy));
    let misfit = |values: &[f64]| {
        let (middle, level) =
            ((values.len() - 1) as f64 / 2.0, values.iter().sum::<f64>() / values.len() as f64);
        let points = || values.iter().enumerate().map(|(at, value)| (at as f64 - middle, value - level));
        let slope = points().map(|(x, y)| x * y).sum::<f64>() / points().map(|(x, _)| x * x).sum::<f64>();
        points().map(|(x, y)| (y - slope * x).abs()).sum::<f64>()
    };
    Ok(1 + argmax((1..MAX_TIME - 1).map(|knee| -misfit(&entropies[..=knee]) - misfit(&entropies[knee..])))
        .unwrap_or(0))
}

/// `walk` to the power `time`, by repeated squaring.
fn power(walk: Mat<f64>, time: usize, run: &Run) -> Mat<f64> {
    let mut result = walk.clone();
    for bit in (0..time.ilog2()).rev() {
        result = product(result.as_ref(), result.as_ref(), run);
        if time >> bit & 1 == 1 {
            result = product(result.as_ref(), walk.as_ref(), run);
        }
        // Products of the chances that no logarithm will notice could be subnormal, and those are slow.
        result
            .col_iter_mut()
            .flat_map(|to| to.iter_mut())
            .filter(|chance| **chance < 1e-30)
            .for_each(|chance| *chance = 0.0);
        run.advance(1);
    }
    result
}

/// The distances between the rows of minus the logarithm of the `chances`.
fn potential_distances(chances: Mat<f64>, run: &Run) -> Matrix {
    let potentials =
        to_matrix(chances.as_ref()).mapped(run, |chance| -(chance + LEAST_PROBABILITY).ln()).centred();
    drop(chances);
    let products = outer(view(&potentials), run);
    let square = |i: usize, j: usize| products[(i, i)] + products[(j, j)] - 2.0 * products[(j, i)];
    Matrix::from_fn(potentials.rows(), potentials.rows(), |i, j| square(i, j).max(0.0).sqrt())
}

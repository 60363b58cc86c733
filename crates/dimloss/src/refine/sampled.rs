//! The gradient of a rank loss from about a hundred pairs for each row.
//!
//! The rows are dealt at random into 1, 8, 64, ... groups. A row's nearest in its own group of each level
//! then sample its neighbours at every scale, each standing for as many rows as there are groups. Such a
//! sample in the data gives the pairs whose loss counts, and one in the map gives the points against which
//! they are ranked.

use crate::Run;
use crate::error::Result;
use crate::layout::gradient::{from_layout, padded_len};
use crate::layout::row_gradient::sum_over_parts;
use crate::layout::soft_ranks::{Bandwidth, RankLoss, RowPairs, SoftRanks};
use crate::space::Space;
use crate::space::neighbors::NeighborRule;
use rand::Rng;
use rand::seq::SliceRandom;

/// Each level has this many times more groups than the one before.
const THINNING: usize = 8;
const NEIGHBORS_PER_LEVEL: usize = 20;
/// For each sampled neighbour of each row: its search, and its entries for the data and the map.
const BYTES_PER_SAMPLE: f64 = 100.0;

/// A row that stands for `mass` rows, at about the distance of the `rank`-th.
#[derive(Clone, Copy)]
struct Representative {
    index: u32,
    mass: f32,
    rank: f32,
    distance: f32,
}

pub(super) struct SampledRanks<'a> {
    data: &'a Space,
    loss: RankLoss,
    /// The rows in a random order, from which the groups are dealt.
    shuffled: Vec<usize>,
    in_data: Vec<Vec<Representative>>,
    lists: Vec<RowSample>,
}

/// One row's sampled pairs, with the fields of [`RowPairs`].
#[derive(Default)]
struct RowSample {
    others: Vec<u32>,
    data_ranks: Vec<f32>,
    masses: Vec<f32>,
    weights: Vec<f32>,
}

impl RowSample {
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
        let in_data = representatives(data, &shuffled, exact_neighbors(loss), run)?;
        Ok(Self { data, loss, shuffled, in_data, lists: Vec::new() })
    }

    /// Samples the map anew.
    pub fn resample(&mut self, layout: &[f32], run: &Run) -> Result<()> {
        let (n, exact) = (self.data.len(), exact_neighbors(self.loss));
        self.lists.clear();
        let in_map = representatives(&Space::euclidean(from_layout(layout, n)), &self.shuffled, exact, run)?;
        self.lists =
            run.cores.map(in_map.into_iter().zip(&self.in_data).enumerate(), |(row, (in_map, in_data))| {
                let (mut list, counted) = (
                    RowSample::default(),
                    match self.loss {
                        RankLoss::AucRNx { .. } => in_data.len(),
                        RankLoss::QNx { k } | RankLoss::TrustContinuity { k, .. } => {
                            in_data.len().min(k as usize)
                        }
                    },
                );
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
        let (n, longest) =
            (self.lists.len(), self.lists.iter().map(|list| list.others.len()).max().unwrap_or(0));
        let (len, dims) = (padded_len(n), layout.len() / padded_len(n));
        let buffers =
            || (SoftRanks::new(longest), vec![0.0; longest * dims], vec![0.0; longest], vec![0.0; longest]);
        sum_over_parts(n, gradient, run, buffers, |(ranks, steps, squares, forces), rows, sums| {
            let each = |row: usize| {
                let RowSample { others, data_ranks, masses, weights } = &self.lists[row];
                let squares = &mut squares[..others.len()];
                squares.fill(0.0);
                for (axis, steps) in layout.chunks(len).zip(steps.chunks_mut(longest)) {
                    for ((step, square), &other) in steps.iter_mut().zip(&mut *squares).zip(others) {
                        *step = axis[row] - axis[other as usize];
                        *square += *step * *step;
                    }
                }
                let probes =
                    ranks.forces(RowPairs { squares, data_ranks, masses, weights }, loss, bandwidth, forces);
                for (sums, steps) in sums.chunks_mut(len).zip(steps.chunks(longest)) {
                    let mut pull = 0.0;
                    for ((step, force), &other) in steps.iter().zip(&*forces).zip(others) {
                        pull += step * force;
                        sums[other as usize] -= step * force;
                    }
                    sums[row] += pull;
                }
                probes
            };
            rows.map(each).collect()
        })
    }
}

/// For each row, its `exact` nearest and then ever thinner samples of the farther rows, in order.
fn representatives(
    space: &Space,
    shuffled: &[usize],
    exact: usize,
    run: &Run,
) -> Result<Vec<Vec<Representative>>> {
    let (n, quiet) = (space.len(), run.for_cell(run.repeat));
    let (mut lists, mut groups) = (vec![Vec::<Representative>::new(); n], 1);
    loop {
        let last = n / groups <= 2 * NEIGHBORS_PER_LEVEL;
        let search = |first: usize| -> Result<_> {
            let mut members: Vec<usize> = shuffled.iter().copied().skip(first).step_by(groups).collect();
            members.sort_unstable();
            let wanted = if last {
                n
            } else if groups == 1 {
                exact
            } else {
                NEIGHBORS_PER_LEVEL
            };
            let neighbor_rule = NeighborRule::Nearest(wanted.min(members.len() - 1));
            let found = if groups == 1 {
                space.neighborhoods(neighbor_rule, &quiet)
            } else {
                space.subset(&members).neighborhoods(neighbor_rule, &quiet)
            };
            Ok((members, found?))
        };
        for first in 0..groups {
            let (members, found) = search(first)?;
            let mass = (n - 1) as f32 / (members.len() - 1) as f32;
            for (at, &row) in members.iter().enumerate() {
                let (covered, mut passed) = lists[row]
                    .last()
                    .map_or((-1.0, 0.0), |last| (last.distance, last.rank + (last.mass - 1.0) / 2.0));
                for near in found.of(at).iter().filter(|near| near.distance as f32 > covered) {
                    let rank = passed + (mass + 1.0) / 2.0;
                    lists[row].push(Representative {
                        index: members[near.index] as u32,
                        mass,
                        rank,
                        distance: near.distance as f32,
                    });
                    passed += mass;
                }
            }
        }
        if last {
            return Ok(lists);
        }
        groups = (THINNING * groups).min(n / NEIGHBORS_PER_LEVEL);
    }
}

//! The gradient of a cost of ranks from about a hundred pairs for each row.
//!
//! The rows are dealt at random into 1, 8, 64, ... groups. A row's nearest in its own group of each
//! level then sample its neighbours at every scale, each standing for as many rows as there are
//! groups. Such a sample in the data gives the pairs whose cost counts, and one in the map gives the
//! points against which they are ranked.

use crate::Run;
use crate::error::Result;
use crate::layout::gradient::{axis_len, from_layout};
use crate::layout::row_gradient::sum_over_parts;
use crate::layout::soft_ranks::{Blur, Entries, RankCost, SoftRanks};
use crate::space::Space;
use crate::space::neighbors::Locality;
use rand::Rng;
use rand::seq::SliceRandom;

const THINNING: usize = 8;
const NEAREST: usize = 20;

/// A row that stands for `mass` rows, at about the distance of the `rank`-th.
#[derive(Clone, Copy)]
struct Delegate {
    index: u32,
    mass: f32,
    rank: f32,
    distance: f32,
}

pub(super) struct Sampled<'a> {
    data: &'a Space,
    cost: RankCost,
    /// The rows in a random order, from which the groups are dealt.
    shuffled: Vec<usize>,
    in_data: Vec<Vec<Delegate>>,
    lists: Vec<List>,
}

/// One row's pairs; see [`Entries`].
#[derive(Default)]
struct List {
    others: Vec<u32>,
    truths: Vec<f32>,
    masses: Vec<f32>,
    weights: Vec<f32>,
}

impl List {
    fn push(&mut self, other: u32, truth: f32, mass: f32, weight: f32) {
        self.others.push(other);
        self.truths.push(truth);
        self.masses.push(mass);
        self.weights.push(weight);
    }
}

/// How many neighbours of each row are taken exactly.
pub(super) fn exactly_known(cost: RankCost) -> usize {
    match cost {
        RankCost::AllScales { .. } => NEAREST,
        RankCost::Kept { k } | RankCost::Trust { k, .. } => NEAREST.max(2 * k as usize),
    }
}

/// The bytes that each of n rows takes.
pub(super) fn bytes_per_row(n: f64, cost: RankCost) -> f64 {
    100.0 * (exactly_known(cost) as f64 + NEAREST as f64 * (n / NEAREST as f64).log(THINNING as f64).max(0.0))
}

impl<'a> Sampled<'a> {
    pub fn new(data: &'a Space, cost: RankCost, rng: &mut impl Rng, run: &Run) -> Result<Self> {
        let mut shuffled: Vec<usize> = (0..data.len()).collect();
        shuffled.shuffle(rng);
        let in_data = delegates(data, &shuffled, exactly_known(cost), run)?;
        Ok(Self { data, cost, shuffled, in_data, lists: Vec::new() })
    }

    /// Samples the map anew.
    pub fn refresh(&mut self, layout: &[f32], run: &Run) -> Result<()> {
        let (n, exact) = (self.data.len(), exactly_known(self.cost));
        self.lists.clear();
        let in_map = delegates(&Space::euclidean(from_layout(layout, n)), &self.shuffled, exact, run)?;
        self.lists =
            run.cores.map(in_map.into_iter().zip(&self.in_data).enumerate(), |(row, (in_map, in_data))| {
                let (mut list, counted) = (
                    List::default(),
                    match self.cost {
                        RankCost::AllScales { .. } => in_data.len(),
                        RankCost::Kept { k } | RankCost::Trust { k, .. } => in_data.len().min(k as usize),
                    },
                );
                in_data[..counted].iter().for_each(|one| list.push(one.index, one.rank, 0.0, one.mass));
                for (at, one) in in_map.iter().enumerate() {
                    // Only trustworthiness minds who the strangers near a point are.
                    let stranger = matches!(self.cost, RankCost::Trust { .. })
                        && at < exact
                        && !list.others[..counted].contains(&one.index);
                    let truth = if stranger { self.true_rank(row, one.index) } else { 1.0 };
                    list.push(one.index, truth, one.mass, f32::from(stranger));
                }
                (list.others.len()..axis_len(list.others.len()))
                    .for_each(|_| list.push(row as u32, -1.0, 0.0, 0.0));
                list
            });
        Ok(())
    }

    /// The rank of the first delegate that is no nearer to `row` than `other` is.
    fn true_rank(&self, row: usize, other: u32) -> f32 {
        let (known, distance) = (&self.in_data[row], self.data.distance(row, other as usize) as f32);
        known[known.partition_point(|one| one.distance < distance).min(known.len() - 1)].rank
    }

    pub fn gradient(
        &self,
        (layout, gradient): (&[f32], &mut [f32]),
        cost: RankCost,
        blur: Blur,
        run: &Run,
    ) -> Vec<[f32; 2]> {
        let (n, longest) =
            (self.lists.len(), self.lists.iter().map(|list| list.others.len()).max().unwrap_or(0));
        let (len, dims) = (axis_len(n), layout.len() / axis_len(n));
        let buffers =
            || (SoftRanks::new(longest), vec![0.0; longest * dims], vec![0.0; longest], vec![0.0; longest]);
        sum_over_parts(n, gradient, run, buffers, |(ranks, steps, squares, forces), rows, sums| {
            let each = |row: usize| {
                let List { others, truths, masses, weights } = &self.lists[row];
                let squares = &mut squares[..others.len()];
                squares.fill(0.0);
                for (axis, steps) in layout.chunks(len).zip(steps.chunks_mut(longest)) {
                    for ((step, square), &other) in steps.iter_mut().zip(&mut *squares).zip(others) {
                        *step = axis[row] - axis[other as usize];
                        *square += *step * *step;
                    }
                }
                let landings = ranks.forces(Entries { squares, truths, masses, weights }, cost, blur, forces);
                for (sums, steps) in sums.chunks_mut(len).zip(steps.chunks(longest)) {
                    let mut pull = 0.0;
                    for ((step, force), &other) in steps.iter().zip(&*forces).zip(others) {
                        pull += step * force;
                        sums[other as usize] -= step * force;
                    }
                    sums[row] += pull;
                }
                landings
            };
            rows.map(each).collect()
        })
    }
}

/// For each row, its `exact` nearest and then ever thinner samples of the farther rows, in order.
fn delegates(space: &Space, shuffled: &[usize], exact: usize, run: &Run) -> Result<Vec<Vec<Delegate>>> {
    let (n, quiet) = (space.len(), run.for_cell(run.repeat));
    let (mut lists, mut groups) = (vec![Vec::<Delegate>::new(); n], 1);
    loop {
        let last = n / groups <= 2 * NEAREST;
        let search = |first: usize| -> Result<_> {
            let mut members: Vec<usize> = shuffled.iter().copied().skip(first).step_by(groups).collect();
            members.sort_unstable();
            let wanted = if last {
                n
            } else if groups == 1 {
                exact
            } else {
                NEAREST
            };
            let locality = Locality::Nearest(wanted.min(members.len() - 1));
            let found = if groups == 1 {
                space.neighborhoods(locality, &quiet)
            } else {
                space.subset(&members).neighborhoods(locality, &quiet)
            };
            Ok((members, found?))
        };
        for first in 0..groups {
            let (members, found) = search(first)?;
            let mass = (n - 1) as f32 / (members.len() - 1) as f32;
            for (at, &row) in members.iter().enumerate() {
                let (reach, mut passed) = lists[row]
                    .last()
                    .map_or((-1.0, 0.0), |last| (last.distance, last.rank + (last.mass - 1.0) / 2.0));
                for near in found.of(at).iter().filter(|near| near.distance as f32 > reach) {
                    let rank = passed + (mass + 1.0) / 2.0;
                    lists[row].push(Delegate {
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
        groups = (THINNING * groups).min(n / NEAREST);
    }
}

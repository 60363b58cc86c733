//! A sample of each point's neighbours at several scales.
//!
//! The points are dealt at random into 1, 8 and 64 groups. A point's nearest in its own group of each level then each
//! stand for as many points as there are groups. That reaches past the thousandth neighbour, which is farther than a
//! descent can move a point.

use crate::error::Result;
use crate::layout::gradient::padded_len;
use crate::space::Space;
use crate::space::kd_tree::{KdTree, LeafNeighbors};
use crate::space::neighbors::{NeighborRule, Neighbors};
use crate::{Matrix, Run};
use std::ops::Range;
use std::sync::Arc;

/// Each level has this many times more groups than the one before.
const THINNING: usize = 8;
pub(super) const LEVELS: usize = 3;
pub(crate) const NEIGHBORS_PER_LEVEL: usize = 20;
const LEAVES_PER_TASK: usize = 16;

/// One dealing of the points into groups.
pub(super) struct Level {
    /// Each group's points, in rising order.
    groups: Vec<Vec<usize>>,
    /// How many of a point's nearest in its group are taken.
    wanted: usize,
    /// How many points each of them stands for.
    pub mass: f32,
}

impl Level {
    /// The levels from one group up, of which the first takes the `exact` nearest.
    pub fn all(shuffled: &[usize], exact: usize) -> Vec<Self> {
        let n = shuffled.len();
        let level = |depth: usize| {
            let count = THINNING.pow(depth as u32).min(n / (NEIGHBORS_PER_LEVEL + 1));
            let mut groups = vec![Vec::new(); count];
            shuffled.iter().enumerate().for_each(|(place, &point)| groups[place % count].push(point));
            groups.iter_mut().for_each(|group| group.sort_unstable());
            let wanted = if depth == 0 { exact.min(n - 1) } else { NEIGHBORS_PER_LEVEL };
            Self { groups, wanted, mass: (n - 1) as f32 / (n as f32 / count as f32 - 1.0) }
        };
        (0..LEVELS).map(level).collect()
    }
}

/// For each point, its nearest and then ever thinner samples of the farther points, in order.
pub(super) struct Representatives {
    /// The room for each point's list, which is padded with the point itself.
    pub width: usize,
    others: Vec<u32>,
    squares: Vec<f32>,
    /// Where each level's part of a point's list ends.
    ends: Vec<[u32; LEVELS]>,
}

impl Representatives {
    pub fn width_for(exact: usize) -> usize {
        padded_len(exact + (LEVELS - 1) * NEIGHBORS_PER_LEVEL)
    }

    fn new(n: usize, levels: &[Level]) -> Self {
        let width = Self::width_for(levels[0].wanted);
        let others = (0..n as u32).flat_map(|point| std::iter::repeat_n(point, width)).collect();
        Self { width, others, squares: vec![0.0; n * width], ends: vec![[0; LEVELS]; n] }
    }

    pub fn others(&self, point: usize) -> &[u32] {
        &self.others[point * self.width..][..self.width]
    }

    /// The part of a point's list that each level gave.
    #[inline(always)]
    pub fn parts(&self, point: usize) -> [Range<usize>; LEVELS] {
        let ends = self.ends[point].map(|end| end as usize);
        std::array::from_fn(|level| if level == 0 { 0 } else { ends[level - 1] }..ends[level])
    }

    /// Estimates a squared distance's rank, as that of the first representative that is no nearer to the `point`.
    pub fn rank_of(&self, point: usize, square: f32, levels: &[Level]) -> f32 {
        let (squares, mut passed) = (&self.squares[point * self.width..], 0.0);
        for (part, level) in self.parts(point).into_iter().zip(levels) {
            let nearer = squares[part.clone()].partition_point(|&own| own < square);
            passed += nearer as f32 * level.mass;
            if nearer < part.len() {
                return passed + (level.mass + 1.0) / 2.0;
            }
        }
        passed
    }

    /// Adds to a point's list those of the `nearest` in its group that lie beyond what it has.
    fn extend(&mut self, point: usize, depth: usize, nearest: impl Iterator<Item = (u32, f32)>) {
        let (first, mut len) = (point * self.width, self.ends[point][depth] as usize);
        let covered = if len == 0 { -1.0 } else { self.squares[first + len - 1] };
        for (other, square) in nearest.filter(|near| near.1 > covered) {
            (self.others[first + len], self.squares[first + len]) = (other, square);
            len += 1;
        }
        self.ends[point][depth..].fill(len as u32);
    }

    /// The representatives in a `space`, whose row `rows[i]` is the point i. `known` are the nearest of its rows, if
    /// they have been found.
    pub fn in_space(
        space: &Space,
        rows: &[usize],
        levels: &[Level],
        known: Option<Arc<Neighbors>>,
        run: &Run,
    ) -> Result<(Self, f64)> {
        let (n, quiet) = (space.len(), run.for_cell(run.repeat));
        let search =
            |space: &Space, level: &Level| space.neighborhoods(NeighborRule::Nearest(level.wanted), &quiet);
        let known = known.filter(|known| known.of(0).len() >= levels[0].wanted);
        let nearest = known.map_or_else(|| search(space, &levels[0]), Ok)?;
        let unit = (0..n)
            .map(|row| nearest.of(row)[levels[0].wanted - 1].distance)
            .fold(f64::MIN_POSITIVE, f64::max);
        let (mut all, mut points) = (Self::new(n, levels), vec![0; n]);
        rows.iter().enumerate().for_each(|(point, &row)| points[row] = point);
        let mut add = |depth: usize, members: &[usize], found: &Neighbors| {
            for (at, &point) in members.iter().enumerate() {
                let nearest = found.of(at)[..levels[depth].wanted].iter();
                let nearest =
                    nearest.map(|near| (members[near.index] as u32, (near.distance / unit).powi(2) as f32));
                all.extend(point, depth, nearest);
            }
        };
        add(0, &points, &nearest);
        drop(nearest);
        for (depth, level) in levels.iter().enumerate().skip(1) {
            // Each subset has a cache of its own, so no loop waits for another.
            let subset =
                |members: &[usize]| space.subset(&Vec::from_iter(members.iter().map(|&point| rows[point])));
            let found =
                run.cores.map_with(&level.groups, 2, || (), |(), members| search(&subset(members), level));
            for (members, found) in level.groups.iter().zip(found) {
                add(depth, members, &*found?);
            }
        }
        Ok((all, unit))
    }

    /// The representatives in a `map` of few dimensions, in which trees find them far sooner.
    pub fn in_picture(map: &Matrix, levels: &[Level], run: &Run) -> Self {
        let mut all = Self::new(map.rows(), levels);
        let groups = levels.iter().flat_map(|level| &level.groups);
        let mut trees =
            run.cores.map(groups, |members| KdTree::new(map, members.iter().copied())).into_iter();
        for (depth, level) in levels.iter().enumerate() {
            let trees: Vec<KdTree> = trees.by_ref().take(level.groups.len()).collect();
            let leaves: Vec<_> =
                trees.iter().flat_map(|tree| (0..tree.leaves()).map(move |leaf| (tree, leaf))).collect();
            let search = |&(tree, leaf): &(&KdTree, usize)| {
                let mut found = LeafNeighbors::default();
                tree.search(leaf, level.wanted, &mut found);
                found
            };
            let found = run
                .cores
                .map(leaves.chunks(LEAVES_PER_TASK), |leaves| Vec::from_iter(leaves.iter().map(search)));
            for (&(tree, leaf), found) in leaves.iter().zip(found.into_iter().flatten()) {
                tree.rows_of(leaf)
                    .enumerate()
                    .for_each(|(lane, point)| all.extend(point, depth, found.of(lane)));
            }
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::linalg::squared_distance;

    #[test]
    fn trees_and_the_general_search_find_the_same_representatives_at_about_their_true_ranks() {
        let (n, run) = (1500, Run::new());
        let (map, rows) = (crate::testing::normal(n, 2, 1), Vec::from_iter(0..n));
        let levels = Level::all(&Vec::from_iter((0..n).map(|place| 7 * place % n)), 25);
        let general =
            Representatives::in_space(&Space::euclidean(map.clone()), &rows, &levels, None, &run).unwrap().0;
        let by_trees = Representatives::in_picture(&map, &levels, &run);
        assert!((0..n).filter(|&point| by_trees.others(point) != general.others(point)).count() < 5);

        for rank in [10, 100, 700] {
            let estimate = |point: usize| {
                let mut squares =
                    Vec::from_iter((0..n).map(|other| squared_distance(map.row(point), map.row(other))));
                squares.sort_by(f64::total_cmp);
                by_trees.rank_of(point, squares[rank].midpoint(squares[rank - 1]) as f32, &levels)
            };
            let mean = (0..n).step_by(5).map(estimate).sum::<f32>() / 300.0;
            assert!((mean / rank as f32 - 1.0).abs() < 0.1, "{rank}: {mean}");
        }
    }
}

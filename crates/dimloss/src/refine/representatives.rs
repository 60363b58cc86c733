//! A sample of each row's neighbours at every scale.
//!
//! The rows are dealt at random into 1, 8, 64, ... groups. A row's nearest in its own group of each level then each
//! stand for as many rows as there are groups.

use crate::error::Result;
use crate::space::Space;
use crate::space::exact_search::Neighbor;
use crate::space::kd_tree::{self, KdTree};
use crate::space::neighbors::NeighborRule;
use crate::{Matrix, Run};

/// Each level has this many times more groups than the one before.
pub(super) const THINNING: usize = 8;
pub(super) const NEIGHBORS_PER_LEVEL: usize = 20;

/// A row that stands for `mass` rows, at about the distance of the `rank`-th.
#[derive(Clone, Copy)]
pub(super) struct Representative {
    pub index: u32,
    pub mass: f32,
    pub rank: f32,
    pub distance: f32,
}

/// One dealing of the rows into groups.
pub(super) struct Level {
    /// Each group's rows, in rising order.
    groups: Vec<Vec<usize>>,
    /// Each row's group.
    group_of: Vec<usize>,
    /// How many of a row's nearest in its group are taken, if it has so many.
    wanted: usize,
}

impl Level {
    /// The levels from one group up, of which the first takes the `exact` nearest and the last whole groups.
    pub fn all(shuffled: &[usize], exact: usize) -> Vec<Self> {
        let n = shuffled.len();
        let is_last = |count: usize| n / count <= 2 * NEIGHBORS_PER_LEVEL;
        let next =
            |&count: &usize| (!is_last(count)).then(|| (THINNING * count).min(n / NEIGHBORS_PER_LEVEL));
        let level = |count: usize| {
            let (mut groups, mut group_of) = (vec![Vec::new(); count], vec![0; n]);
            shuffled.iter().enumerate().for_each(|(place, &row)| group_of[row] = place % count);
            group_of.iter().enumerate().for_each(|(row, &group)| groups[group].push(row));
            let wanted = match count {
                _ if is_last(count) => n,
                1 => exact,
                _ => NEIGHBORS_PER_LEVEL,
            };
            Self { groups, group_of, wanted }
        };
        std::iter::successors(Some(1), next).map(level).collect()
    }

    fn count(&self, members: &[usize]) -> usize {
        self.wanted.min(members.len() - 1)
    }

    /// Adds to a row's `list` those of the `nearest` in its group that lie beyond what it has.
    fn extend(&self, list: &mut Vec<Representative>, row: usize, nearest: impl Iterator<Item = Neighbor>) {
        let mass = (self.group_of.len() - 1) as f32 / (self.groups[self.group_of[row]].len() - 1) as f32;
        let (covered, mut passed) =
            list.last().map_or((-1.0, 0.0), |last| (last.distance, last.rank + (last.mass - 1.0) / 2.0));
        for near in nearest.filter(|near| near.distance as f32 > covered) {
            let rank = passed + (mass + 1.0) / 2.0;
            list.push(Representative {
                index: near.index as u32,
                mass,
                rank,
                distance: near.distance as f32,
            });
            passed += mass;
        }
    }
}

/// For each row, its nearest and then ever thinner samples of the farther rows, in order.
pub(super) fn representatives(
    space: &Space,
    levels: &[Level],
    run: &Run,
) -> Result<Vec<Vec<Representative>>> {
    let (mut lists, quiet) = (vec![Vec::new(); space.len()], run.for_cell(run.repeat));
    for level in levels {
        let search = |space: &Space, members: &[usize]| {
            space.neighborhoods(NeighborRule::Nearest(level.count(members)), &quiet)
        };
        let found = match &level.groups[..] {
            [all] => vec![search(space, all)],
            // Each subset has a cache of its own, so no loop waits for another.
            groups => run.cores.map(groups, |members| search(&space.subset(members), members)),
        };
        for (members, found) in level.groups.iter().zip(found) {
            let found = found?;
            for (at, &row) in members.iter().enumerate() {
                let nearest =
                    found.of(at).iter().map(|near| Neighbor { index: members[near.index], ..*near });
                level.extend(&mut lists[row], row, nearest);
            }
        }
    }
    Ok(lists)
}

/// The [`representatives`] in a `map`, which are found far sooner if it has few dimensions.
pub(super) fn representatives_in(
    map: Matrix,
    levels: &[Level],
    run: &Run,
) -> Result<Vec<Vec<Representative>>> {
    if map.columns() > kd_tree::MAX_DIMS {
        return representatives(&Space::euclidean(map), levels, run);
    }
    let trees: Vec<Vec<KdTree>> = run
        .cores
        .map(levels, |level| level.groups.iter().map(|members| KdTree::new(&map, members)).collect());
    let of_row = |row: usize| {
        let mut list = Vec::with_capacity(levels.len() * NEIGHBORS_PER_LEVEL);
        for (level, trees) in levels.iter().zip(&trees) {
            let group = level.group_of[row];
            level.extend(
                &mut list,
                row,
                trees[group].nearest(&map, row, level.count(&level.groups[group])).into_iter(),
            );
        }
        list
    };
    Ok(run.cores.map_rows(map.rows(), of_row))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trees_find_the_representatives_that_the_general_search_finds() {
        let (mut map, run) = (crate::testing::normal(900, 2, 1), Run::new());
        map.update(|_, value| (100.0 * value).round());
        let levels = Level::all(&Vec::from_iter((0..900).map(|place| 7 * place % 900)), 25);
        let general = representatives(&Space::euclidean(map.clone()), &levels, &run).unwrap();
        let told = |list: &Vec<Representative>| Vec::from_iter(list.iter().map(|one| (one.index, one.rank)));
        let by_trees = representatives_in(map, &levels, &run).unwrap();
        assert!(by_trees.iter().map(told).eq(general.iter().map(told)));
    }
}

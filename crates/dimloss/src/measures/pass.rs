//! The one pass over the rows, for any number of maps. Ranks are counted where few are needed, and
//! sorted where all are.

use super::ranking::{Ranking, Sorted, auc_weights, inversions};
use super::sums::Sums;
use super::survey::{Link, Needs, Row, Survey, Totals};
use crate::Run;
use crate::error::Result;
use crate::exec::cores::lock;
use crate::numeric::simd::Aligned;
use crate::numeric::sort::Order;
use crate::space::Space;
use crate::space::distances::{BLOCK, Rows, STRIP, padded};
use crate::space::near::{Neighbor, Scanner, Scratch, View};
use std::cell::OnceCell;
use std::sync::{Arc, Mutex};

/// Surveys `rows`, which are a sample or not, within some `spare` bytes.
pub(super) fn survey(
    data: &Space,
    maps: &[&Space],
    rows: &[usize],
    (sampled, spare): (bool, usize),
    needs: Needs,
    run: &Run,
) -> Result<Vec<Survey>> {
    let (n, pass) = (data.len(), Pass::new(data, maps, rows, sampled, needs, run)?);
    // Blocks and threads share what memory is left; neither changes a result.
    let longest = if pass.sorted.is_some() || pass.listed.is_some() { BLOCK } else { data.block() };
    let block = (spare / 8 / (24 * n)).clamp(1, if n > 200_000 { longest / 4 } else { longest });
    let workers = (spare / 2 / ((24 * block + 60) * n)).max(1);
    run.begin("ranks and distances", rows.len());
    let blocks = rows.chunks(block).zip((0..).step_by(block));
    let blocks = run.cores.map_with(blocks, workers, Work::default, |work, (rows, first)| {
        let found = pass.block(rows, first, work);
        run.advance(rows.len());
        found
    });
    let totals = pass
        .totals
        .iter()
        .map(|totals| std::mem::replace(&mut *lock(totals), Totals::new(0, Needs::NOTHING)));
    let mut surveys: Vec<Survey> = totals
        .map(|totals| Survey { rows: Vec::with_capacity(rows.len()), totals, training: needs.training })
        .collect();
    for block in blocks {
        surveys.iter_mut().zip(block).for_each(|(survey, rows)| survey.rows.extend(rows));
    }
    Ok(surveys)
}

struct Side<'a> {
    exact: Option<Rows<'a>>,
    rough: Option<Scanner<'a>>,
}

struct Pass<'a> {
    n: usize,
    /// How many points a row is ranked among, itself included.
    field: usize,
    needs: Needs,
    sampled: bool,
    data: Side<'a>,
    maps: Vec<Side<'a>>,
    /// How many nearest neighbours are found: one more than are needed, to see ties.
    reach: usize,
    /// How many of a map's rows are taken at once. Few stay in the cache, but a wide map is slow to read.
    strip: usize,
    /// What takes the place of the data's side: its whole rows, or only each row's nearest.
    sorted: Option<Arc<Sorted>>,
    listed: Option<Arc<Vec<Neighbor>>>,
    weights: Vec<f64>,
    totals: Vec<Mutex<Totals>>,
}

#[derive(Default)]
struct Buffers {
    exact: Option<Aligned<f64>>,
    rough: Scratch,
}

#[derive(Default)]
struct Work {
    data: Buffers,
    map: Buffers,
    data_rankings: Vec<Ranking>,
    whole: Whole,
}

/// The space in which a map's whole rows are compared with the data's.
#[derive(Default)]
struct Whole {
    sorter: Order,
    ranking: Ranking,
    /// The map's ranks, in the data's order.
    crossed: Vec<u32>,
    /// A block's pairs by the larger of their two ranks: those that the map ranks earlier, alike and later.
    tally: Vec<[u8; 4]>,
}

impl Whole {
    fn cross(&mut self, data: &Ranking, row: usize, distances: &[f64]) {
        self.ranking.set(row, distances, &mut self.sorter);
        self.crossed.clear();
        self.crossed.extend(data.order.iter().map(|&point| self.ranking.ranks[point as usize]));
    }
}

/// One row's view of one space: sorted, or to be counted.
enum Sight<'a> {
    Sorted(&'a Ranking, &'a [f64]),
    Counted(&'a View<'a>),
}

impl Sight<'_> {
    fn nearest(&self, depth: usize) -> Vec<Neighbor> {
        match self {
            Self::Sorted(ranking, distances) => {
                let neighbor =
                    |&index: &u32| Neighbor { distance: distances[index as usize], index: index as usize };
                ranking.order[1..=depth].iter().map(neighbor).collect()
            }
            Self::Counted(view) => view.nearest(depth),
        }
    }

    /// Links to the other space's `nearest`. Those among `own` have a known rank.
    fn links(&self, nearest: &[Neighbor], own: &[Neighbor]) -> Vec<Link> {
        let points: Vec<usize> = nearest.iter().map(|near| near.index).collect();
        let seen: Vec<(usize, f64)> = match self {
            Self::Sorted(ranking, distances) => {
                points.iter().map(|&point| (ranking.ranks[point] as usize, distances[point])).collect()
            }
            Self::Counted(view) => {
                let seen = view.exactly(&points);
                let place = |other: &Neighbor| own.iter().position(|own| own.index == other.index);
                let strangers: Vec<_> = seen.iter().copied().filter(|other| place(other).is_none()).collect();
                let mut counted = view.ranks(&strangers).into_iter();
                let mut rank =
                    |other: &Neighbor| place(other).map(|place| place + 1).or_else(|| counted.next());
                seen.iter().filter_map(|other| Some((rank(other)?, other.distance))).collect()
            }
        };
        let link = |(near, (rank, there)): (&Neighbor, (usize, f64))| Link {
            index: near.index as u32,
            rank: rank as u32,
            here: near.distance,
            there,
        };
        nearest.iter().zip(seen).map(link).collect()
    }
}

impl Side<'_> {
    fn look<'s>(
        &'s self,
        rows: &[usize],
        from: usize,
        pass: &Pass,
        buffers: &'s mut Buffers,
    ) -> (Vec<&'s [f64]>, Vec<View<'s>>) {
        let (n, training) = (pass.n, pass.needs.training);
        let exact = self.exact.as_ref().map(|source| {
            let buffer = buffers.exact.get_or_insert_with(|| Aligned::zeros(rows.len() * padded(n)));
            source.fill(rows, from, buffer);
            // A held-out row stands just past the training rows.
            training.into_iter().for_each(|own| buffer.chunks_mut(padded(n)).for_each(|row| row[own] = 0.0));
            buffer.chunks(padded(n)).map(|row| &row[..pass.field]).collect()
        });
        let views =
            self.rough.as_ref().map(|scanner| scanner.views(training.unwrap_or(n), rows, &mut buffers.rough));
        (exact.unwrap_or_default(), views.unwrap_or_default())
    }
}

/// Links to the `nearest` in one space, which have a rank only if they are among the `others` too.
fn memberships(nearest: &[Neighbor], others: &[Neighbor]) -> Vec<Link> {
    let link = |near: &Neighbor| {
        let found = others.iter().zip(1..).find(|other| other.0.index == near.index);
        let (rank, there) = found.map_or((u32::MAX, f64::MAX), |(other, rank)| (rank, other.distance));
        Link { index: near.index as u32, rank, here: near.distance, there }
    };
    nearest.iter().map(link).collect()
}

impl<'a> Pass<'a> {
    fn new(
        data: &'a Space,
        maps: &[&'a Space],
        rows: &[usize],
        sampled: bool,
        needs: Needs,
        run: &Run,
    ) -> Result<Self> {
        let (n, sorts) = (data.len(), needs.sorts());
        let (exact, counts) = (sorts || needs.sums, !sorts && needs.depth > 0);
        let field = needs.training.map_or(n, |training| training + 1);
        let (reach, among) = ((needs.depth + 1).min(field - 1), needs.training.unwrap_or(n));
        let list = || {
            let bytes = rows.len() * reach * size_of::<Neighbor>();
            data.cached(("nearest", (rows, reach, among)), bytes, run, || {
                data.nearest_to(rows, reach, among, run)
            })
        };
        let listed = (counts && needs.members_only).then(list).transpose()?;
        let keeps = needs.repeated && (sorts || counts) && listed.is_none();
        let sorted = if keeps { Sorted::kept(data, rows, needs.training, run)? } else { None };
        let computed = listed.is_none() && sorted.is_none();
        let side = |map: &&'a Space| Side {
            exact: exact.then(|| map.rows(run)),
            rough: counts.then(|| Scanner::new(map, run)),
        };
        Ok(Self {
            n,
            field,
            needs,
            sampled,
            data: Side {
                exact: (exact && computed).then(|| data.kept_rows(run)).transpose()?,
                rough: (counts && computed).then(|| Scanner::new(data, run)),
            },
            maps: maps.iter().map(side).collect(),
            reach,
            strip: if maps.iter().all(|map| map.values().columns() <= 8) { STRIP } else { usize::MAX },
            sorted,
            listed,
            weights: if needs.all_ranks { auc_weights(field) } else { Vec::new() },
            totals: maps.iter().map(|_| Mutex::new(Totals::new(field, needs))).collect(),
        })
    }

    /// The findings for `rows`, map by map. They start at place `first` among the scored rows.
    fn block(&self, rows: &[usize], first: usize, work: &mut Work) -> Vec<Vec<Row>> {
        let (needs, sorts) = (self.needs, self.needs.sorts());
        let from = if sorts || self.sampled { 0 } else { rows[0] };
        let (mut data_rows, data_views) = self.data.look(rows, from, self, &mut work.data);
        if let Some(sorted) = &self.sorted {
            data_rows.extend((first..first + rows.len()).map(|place| sorted.distances.row(place)));
        } else if sorts {
            work.data_rankings.resize_with(rows.len(), Ranking::default);
            for (at, ranking) in work.data_rankings.iter_mut().enumerate() {
                ranking.set(needs.training.unwrap_or(rows[at]), data_rows[at], &mut work.whole.sorter);
            }
        }
        let data_sight = |at: usize| match (&self.sorted, data_views.get(at)) {
            (Some(sorted), _) => Sight::Sorted(&sorted.rankings[first + at], data_rows[at]),
            (None, Some(view)) => Sight::Counted(view),
            (None, None) => Sight::Sorted(&work.data_rankings[at], data_rows[at]),
        };
        let nearest = |at: usize| match &self.listed {
            Some(listed) => listed[(first + at) * self.reach..][..self.reach].to_vec(),
            None => data_sight(at).nearest(self.reach),
        };
        let truths: Vec<OnceCell<_>> = vec![OnceCell::new(); rows.len()];

        let mut found: Vec<Vec<Row>> = self.maps.iter().map(|_| Vec::with_capacity(rows.len())).collect();
        for ((map, totals), found) in self.maps.iter().zip(&self.totals).zip(&mut found) {
            work.whole.tally.clear();
            work.whole.tally.resize(if needs.curves { self.field } else { 0 }, [0; 4]);
            for some in rows.chunks(self.strip) {
                let (map_rows, map_views) = map.look(some, from, self, &mut work.map);
                for (within, &index) in some.iter().enumerate() {
                    let (at, mut row) = (found.len(), Row::default());
                    if needs.sums {
                        let first = if self.sampled { 0 } else { index + 1 };
                        row.sums = Sums::over(&data_rows[at][first..], &map_rows[within][first..]);
                    }
                    if sorts && let Sight::Sorted(data, _) = data_sight(at) {
                        work.whole.cross(data, needs.training.unwrap_or(index), map_rows[within]);
                        self.whole_row(&mut work.whole, &mut row, totals);
                    }
                    if needs.depth > 0 {
                        let sight = map_views.get(within).map_or_else(
                            || Sight::Sorted(&work.whole.ranking, map_rows[within]),
                            Sight::Counted,
                        );
                        self.link(
                            &mut row,
                            truths[at].get_or_init(|| nearest(at)),
                            || data_sight(at),
                            &sight,
                        );
                    }
                    found.push(row);
                }
            }
            // Integer totals, so the order in which threads add to them does not matter.
            for ([count, balance], kinds) in lock(totals).overlaps.iter_mut().zip(&work.whole.tally) {
                let [earlier, alike, later, _] = kinds.map(i64::from);
                (*count, *balance) = (*count + earlier + alike + later, *balance + later - earlier);
            }
        }
        found
    }

    /// Finds a row's nearest in the `map`, and how each space sees those of the other.
    fn link<'s>(&self, row: &mut Row, truth: &[Neighbor], data: impl FnOnce() -> Sight<'s>, map: &Sight) {
        let (depth, shown) = (self.needs.depth, map.nearest(self.reach));
        (row.in_data, row.in_map) = if self.listed.is_some() {
            (memberships(&truth[..depth], &shown), memberships(&shown[..depth], truth))
        } else {
            let in_map = data().links(&shown[..depth], truth);
            (map.links(&truth[..depth], &shown), in_map)
        };
        row.beyond = [truth, &shown].map(|nearest| nearest.get(depth).map(|next| next.distance));
    }

    fn whole_row(&self, whole: &mut Whole, row: &mut Row, totals: &Mutex<Totals>) {
        let Whole { crossed, tally, .. } = whole;
        let pairs = || crossed.iter().map(|&rank| rank as usize).enumerate().skip(1);
        if self.needs.all_ranks {
            row.auc = 1.0
                - pairs().map(|(data, map)| self.weights[data] - self.weights[data.max(map)]).sum::<f64>();
        }
        if self.needs.triplets {
            row.triplets =
                1.0 - inversions(&crossed[1..]) as f64 / ((self.field - 1) * (self.field - 2) / 2) as f64;
        }
        if self.needs.curves {
            // A row adds at most one to each count, and a block has fewer than 256 rows.
            pairs().for_each(|(data, map)| tally[data.max(map)][(map.cmp(&data) as isize + 1) as usize] += 1);
        }
        if self.needs.coranking {
            lock(totals).coranking.add(pairs());
        }
    }
}

//! The one pass over the rows that the rank and stress measures share, for any number of maps.

use super::coranking::Coranking;
use super::ranking::{Ranking, auc_weights, inversions, rank_table};
use super::sums::Sums;
use crate::cores::lock;
use crate::numeric::simd::Aligned;
use crate::numeric::sort::Order;
use crate::space::Space;
use crate::space::distances::{BLOCK, Rows, padded};
use crate::space::near::{Neighbor, Scanner, Scratch, View};
use crate::{Result, Run};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, Mutex};

/// Past this many neighbours, sorting a row is cheaper than counting for each.
const COUNTING_DEPTH: usize = 100;

/// What a set of measures wants from the pass.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Needs {
    /// How many nearest neighbours, in each space.
    pub depth: usize,
    /// Whether its k is only for the neighbours in the data, which are known without this pass.
    pub data_only: bool,
    pub sums: bool,
    /// The ranks of whole rows, as `auc_r_nx` takes them.
    pub all_ranks: bool,
    pub curves: bool,
    pub triplets: bool,
    pub coranking: bool,
    /// If the scored rows are held out: each is ranked among this many first rows alone.
    pub training: Option<usize>,
}

impl Needs {
    pub const NOTHING: Self = Self {
        depth: 0,
        data_only: false,
        sums: false,
        all_ranks: false,
        curves: false,
        triplets: false,
        coranking: false,
        training: None,
    };

    pub const DATA_ONLY: Self = Self { data_only: true, ..Self::NOTHING };

    pub fn and(self, other: Self) -> Self {
        Self {
            depth: self.depth.max(other.depth),
            data_only: self.data_only && other.data_only,
            sums: self.sums || other.sums,
            all_ranks: self.all_ranks || other.all_ranks,
            curves: self.curves || other.curves,
            triplets: self.triplets || other.triplets,
            coranking: self.coranking || other.coranking,
            training: self.training.or(other.training),
        }
    }

    fn sorts(self) -> bool {
        self.all_ranks || self.curves || self.triplets || self.coranking || self.depth > COUNTING_DEPTH
    }
}

/// A near neighbour in one space, as the other space sees it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Link {
    pub index: u32,
    /// Its rank in the other space.
    pub rank: u32,
    /// Its distance in the space where it is near, and in the other.
    pub here: f64,
    pub there: f64,
}

/// What the pass found for one row of one map.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Row {
    /// Its nearest in the data, and in the map, in order.
    pub in_data: Vec<Link>,
    pub in_map: Vec<Link>,
    /// The distance of the nearest point past those lists, in the data and in the map.
    pub beyond: [Option<f64>; 2],
    /// Over the later rows when all rows are scored, else over all rows.
    pub sums: Sums,
    pub auc: f64,
    pub triplets: f64,
}

/// What the pass found for one map.
#[derive(Serialize, Deserialize)]
pub(crate) struct Survey {
    pub rows: Vec<Row>,
    pub totals: Totals,
    pub training: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Totals {
    /// By the larger of a pair's two ranks: the pairs, and those the map ranks later less earlier.
    pub overlaps: Vec<[i64; 2]>,
    pub coranking: Coranking,
}

pub(crate) fn survey(
    data: &Space,
    maps: &[&Space],
    rows: &[usize],
    needs: Needs,
    run: &Run,
) -> Result<Vec<Survey>> {
    survey_part(data, maps, rows, rows.len() < data.len(), needs, run)
}

/// The pass over some of the scored rows, which as a whole are a sample or not.
pub(crate) fn survey_part(
    data: &Space,
    maps: &[&Space],
    rows: &[usize],
    sampled: bool,
    needs: Needs,
    run: &Run,
) -> Result<Vec<Survey>> {
    let (n, sorts) = (data.len(), needs.sorts());
    let kept = 2 * needs.depth * size_of::<Link>() + size_of::<Row>();
    let cells = |space: &Space| space.width().map_or(0, |width| width * n);
    let copies = if sorts {
        16
    } else if needs.sums {
        20
    } else {
        12
    };
    let held = copies * (cells(data) + maps.iter().map(|map| cells(map)).sum::<usize>())
        + maps.len() * rows.len() * kept;
    run.afford("scoring", (held + 60 * n) as f64)?;
    if let Some(executor) = &run.row_executor {
        return crate::remote::rows::split(&**executor, data, maps, rows, needs, run);
    }
    // Blocks and threads share what memory is left; neither changes a result.
    let spare = (run.memory as usize - held) / 2;
    let block = (spare / 4 / (24 * n)).clamp(1, if n > 200_000 { BLOCK / 4 } else { BLOCK });
    let workers = (spare / ((24 * block + 60) * n)).max(1);

    let exact = sorts || needs.sums;
    let counts = !sorts && needs.depth > 0;
    let field = needs.training.map_or(n, |training| training + 1);
    let known = if needs.training.is_none() && data.is_small(run) && (sorts || counts) {
        Some(rank_table(data, run)?)
    } else {
        None
    };
    let pass = Pass {
        n,
        field,
        needs,
        sampled,
        data: Side {
            exact: if exact || known.is_some() { Some(data.kept_rows(run)?) } else { None },
            rough: (counts && known.is_none()).then(|| Scanner::new(data, run)),
        },
        maps: maps
            .iter()
            .map(|map| Side {
                exact: exact.then(|| map.rows(run)),
                rough: counts.then(|| Scanner::new(map, run)),
            })
            .collect(),
        known,
        weights: if needs.all_ranks { auc_weights(field) } else { Vec::new() },
        totals: maps.iter().map(|_| Mutex::new(Totals::new(field, needs))).collect(),
    };
    run.begin("ranks and distances", rows.len());
    let blocks = run.cores.map_with(rows.chunks(block), workers, Work::default, |work, rows| {
        let found = pass.block(rows, work);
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

impl Totals {
    fn new(n: usize, needs: Needs) -> Self {
        Self {
            overlaps: vec![[0; 2]; if needs.curves { n } else { 0 }],
            coranking: Coranking::new(if needs.coranking { n } else { 0 }),
        }
    }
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
    /// The data's rankings, where they are few enough to keep.
    known: Option<Arc<Vec<Ranking>>>,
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
    sorter: Order,
    data_rankings: Vec<Ranking>,
    map_ranking: Ranking,
    /// The map's ranks, in the data's order.
    crossed: Vec<u32>,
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
                let rank = |other: Neighbor| {
                    own.iter()
                        .position(|own| own.index == other.index)
                        .map_or_else(|| view.rank(other), |place| place + 1)
                };
                view.exactly(&points).into_iter().map(|other| (rank(other), other.distance)).collect()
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
        let views = self
            .rough
            .as_ref()
            .map(|scanner| scanner.views_of_first(training.unwrap_or(n), rows, &mut buffers.rough));
        (exact.unwrap_or_default(), views.unwrap_or_default())
    }
}

impl Pass<'_> {
    /// The findings for `rows`, map by map.
    fn block(&self, rows: &[usize], work: &mut Work) -> Vec<Vec<Row>> {
        let (needs, sorts) = (self.needs, self.needs.sorts());
        let from = if sorts || self.sampled || self.known.is_some() { 0 } else { rows[0] };
        let (data_rows, data_views) = self.data.look(rows, from, self, &mut work.data);
        if sorts && self.known.is_none() {
            work.data_rankings.resize_with(rows.len(), Ranking::default);
            for (at, ranking) in work.data_rankings.iter_mut().enumerate() {
                ranking.set(needs.training.unwrap_or(rows[at]), data_rows[at], &mut work.sorter);
            }
        }
        let data_sight = |at: usize| match (&self.known, data_views.get(at)) {
            (Some(known), _) => Sight::Sorted(&known[rows[at]], data_rows[at]),
            (None, Some(view)) => Sight::Counted(view),
            (None, None) => Sight::Sorted(&work.data_rankings[at], data_rows[at]),
        };
        let (depth, reach) = (needs.depth, (needs.depth + 1).min(self.field - 1));
        let truth: Vec<_> =
            (0..rows.len()).filter(|_| depth > 0).map(|at| data_sight(at).nearest(reach)).collect();

        let mut found = Vec::new();
        for (map, totals) in self.maps.iter().zip(&self.totals) {
            let (map_rows, map_views) = map.look(rows, from, self, &mut work.map);
            let examine = |(at, &index): (usize, &usize)| {
                let mut row = Row::default();
                if needs.sums {
                    let first = if self.sampled { 0 } else { index + 1 };
                    row.sums = Sums::over(&data_rows[at][first..], &map_rows[at][first..]);
                }
                if sorts && let Sight::Sorted(data, _) = data_sight(at) {
                    work.map_ranking.set(needs.training.unwrap_or(index), map_rows[at], &mut work.sorter);
                    work.crossed.clear();
                    work.crossed
                        .extend(data.order.iter().map(|&point| work.map_ranking.ranks[point as usize]));
                    self.whole_row(&work.crossed, &mut row, totals);
                }
                if needs.depth > 0 {
                    let sight = if sorts {
                        Sight::Sorted(&work.map_ranking, map_rows[at])
                    } else {
                        Sight::Counted(&map_views[at])
                    };
                    let shown = sight.nearest(reach);
                    row.in_data = sight.links(&truth[at][..depth], &shown);
                    row.in_map = data_sight(at).links(&shown[..depth], &truth[at]);
                    row.beyond =
                        [&truth[at], &shown].map(|nearest| nearest.get(depth).map(|next| next.distance));
                }
                row
            };
            found.push(rows.iter().enumerate().map(examine).collect());
        }
        found
    }

    /// `crossed[ρ]` is the map's rank of the point that the data ranks ρ.
    fn whole_row(&self, crossed: &[u32], row: &mut Row, totals: &Mutex<Totals>) {
        let pairs = || crossed.iter().map(|&rank| rank as usize).enumerate().skip(1);
        if self.needs.all_ranks {
            row.auc = 1.0
                - pairs().map(|(data, map)| self.weights[data] - self.weights[data.max(map)]).sum::<f64>();
        }
        if self.needs.triplets {
            row.triplets =
                1.0 - inversions(&crossed[1..]) as f64 / ((self.field - 1) * (self.field - 2) / 2) as f64;
        }
        // Integer totals, so the order in which threads add to them does not matter.
        if self.needs.curves {
            let overlaps = &mut lock(totals).overlaps;
            for (data, map) in pairs() {
                let [count, balance] = &mut overlaps[data.max(map)];
                (*count, *balance) = (*count + 1, *balance + map.cmp(&data) as i64);
            }
        }
        if self.needs.coranking {
            lock(totals).coranking.add(pairs());
        }
    }
}

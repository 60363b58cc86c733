//! The one pass over the rows, for any number of maps. Ranks are counted where few are needed, and
//! sorted where all are.

use super::coranking::MAX_BINS;
use super::distance_rows::{SCRATCH_BYTES_PER_POINT, block_rows};
use super::needs::Needs;
use super::rank_stats::{Overlap, RankStats, RankTotals, RankedNeighbor, RowStats};
use super::ranking::{Ranking, SortedRows, auc_weights, inversions};
use super::row_view::{RowView, rank_by_membership};
use super::sums::DistanceSums;
use crate::Run;
use crate::error::Result;
use crate::exec::cores::lock;
use crate::exec::memory::Demand;
use crate::numeric::simd::Aligned;
use crate::numeric::sort::ArgSort;
use crate::space::Space;
use crate::space::cache::CacheKey;
use crate::space::distances::{BLOCK, Blocking, DistanceRows, STRIP, padded};
use crate::space::exact_search::{Neighbor, NeighborScanner, RowDistances, ScannerScratch};
use crate::space::size::{F64_BYTES, TableSize};
use std::cell::OnceCell;
use std::sync::{Arc, Mutex};

const NEAREST: CacheKey<Vec<Neighbor>> = CacheKey::new();

/// The pass's name in reports of progress.
pub(crate) const STAGE: &str = "ranks and distances";

/// For each row of a block and each point: its distance in the data and in a map, and its [`Ranking`].
const BYTES_PER_BLOCK_ENTRY: usize = 2 * size_of::<f64>() + 2 * size_of::<u32>();
/// What a thread holds for each point whatever its block: sorting's scratch, and a map's ranks.
const THREAD_BYTES_PER_POINT: usize = SCRATCH_BYTES_PER_POINT + 3 * size_of::<u32>();
/// A map with more columns than this is slow to read, so a whole block of its rows is taken at once.
const MAX_NARROW_COLUMNS: usize = 8;

/// The statistics of `rows` for each of `maps`. `sampled` tells whether the scored rows, of which `rows`
/// may be only a part, are a sample. The maps that are `isometric` are given the data's ranks.
pub(crate) fn rank_stats(
    data: &Space,
    maps: &[&Space],
    isometric: &[bool],
    rows: &[usize],
    sampled: bool,
    needs: Needs,
    run: &Run,
) -> Result<Vec<RankStats>> {
    let demand = demand_of(data, maps, rows.len(), needs);
    run.afford("scoring", demand.total())?;
    let run = &data.make_room(demand, run);
    let pass = Pass::new(data, maps, isometric, rows, sampled, needs, run)?;
    let longest = if matches!(pass.data, DataRoute::Computed(_)) { data.block() } else { BLOCK };
    let Blocking { block, threads } =
        data.blocking(block_rows(longest, data.len()), BYTES_PER_BLOCK_ENTRY, THREAD_BYTES_PER_POINT, run);
    run.begin(STAGE, rows.len());
    let blocks = rows.chunks(block).zip((0..).step_by(block));
    let blocks = run.cores.map_with(blocks, threads, ThreadScratch::default, |scratch, (rows, first)| {
        let stats = pass.block(rows, first, scratch);
        run.advance(rows.len());
        stats
    });
    let empty = |(totals, &isometric): (&Mutex<RankTotals>, &bool)| RankStats {
        rows: Vec::with_capacity(rows.len()),
        totals: std::mem::take(&mut *lock(totals)),
        training: needs.training,
        isometric,
    };
    let mut stats: Vec<RankStats> = pass.totals.iter().zip(isometric).map(empty).collect();
    for block in blocks {
        stats.iter_mut().zip(block).for_each(|(stats, rows)| stats.rows.extend(rows));
    }
    Ok(stats)
}

/// The bytes of the statistics of `scored` rows for one map, among `n` points.
pub(crate) fn stats_bytes(n: usize, scored: usize, needs: Needs) -> f64 {
    // A row's statistics are held twice while the blocks are joined.
    let per_row = 2 * (needs.depth * size_of::<RankedNeighbor>() + size_of::<RowStats>());
    let overlaps = if needs.curves { size_of::<Overlap>() * n } else { 0 };
    let coranking = if needs.coranking { size_of::<u64>() * n.min(MAX_BINS).pow(2) + n } else { 0 };
    scored as f64 * per_row as f64 + (overlaps + coranking) as f64
}

/// The demand of the pass for maps of these `dims`, beside the table, the maps and their statistics.
pub(crate) fn demand(table: TableSize, dims: &[usize], scored: usize, needs: Needs) -> Demand {
    // Distances are computed from panels in double precision, in single, or in both.
    let counted = !needs.sorts() && needs.depth > 0;
    let copies = if counted && needs.sums { 1.5 } else { 1.0 };
    let maps = F64_BYTES * padded(table.rows) as f64 * dims.iter().sum::<usize>() as f64;
    let nearest = 2.0 * size_of::<Neighbor>() as f64 * scored as f64 * (needs.depth + 1) as f64;
    let lists = if counted && needs.members_only { nearest } else { 0.0 };
    table.demand(copies * (table.panels() + maps) + lists + 2.0 * F64_BYTES * table.rows as f64)
}

/// The demand of the pass, with the statistics that it returns.
pub(crate) fn demand_of(data: &Space, maps: &[&Space], scored: usize, needs: Needs) -> Demand {
    let dims: Vec<usize> = maps.iter().map(|map| map.values().columns()).collect();
    let stats = maps.len() as f64 * stats_bytes(data.len(), scored, needs);
    demand(TableSize::of(data), &dims, scored, needs).plus(stats)
}

/// How ranks are found.
#[derive(Clone, Copy, PartialEq)]
enum RankRoute {
    /// Only distances are needed.
    Unranked,
    /// The few ranks that are needed are counted, behind the f32 filter.
    Counted,
    /// Whole rows are sorted.
    Sorted,
}

impl RankRoute {
    fn of(needs: Needs) -> Self {
        match (needs.sorts(), needs.depth) {
            (true, _) => Self::Sorted,
            (false, 0) => Self::Unranked,
            (false, _) => Self::Counted,
        }
    }
}

/// Where the data's side of the comparison comes from.
enum DataRoute<'a> {
    /// Each scored row's nearest neighbours, from the cache. No other rank in the data is needed.
    NearestOnly(Arc<Vec<Neighbor>>),
    /// Whole sorted rows, from the cache, since more maps will follow.
    CachedRows(Arc<SortedRows>),
    /// Computed block by block, as a map's side is.
    Computed(DistanceSource<'a>),
}

/// What computes one space's distances.
struct DistanceSource<'a> {
    /// For sums and for sorting.
    exact: Option<DistanceRows<'a>>,
    /// For counting ranks.
    filter: Option<NeighborScanner<'a>>,
}

/// The distances from some rows, in the forms that their source has.
#[derive(Default)]
struct BlockDistances<'a> {
    exact: Vec<&'a [f64]>,
    filtered: Vec<RowDistances<'a>>,
}

#[derive(Default)]
struct DistanceBuffers {
    exact: Option<Aligned<f64>>,
    filter: ScannerScratch,
}

impl DistanceSource<'_> {
    /// The distances from `rows`. The exact ones start at the point `from`.
    fn compute<'s>(
        &'s self,
        rows: &[usize],
        from: usize,
        pass: &Pass,
        buffers: &'s mut DistanceBuffers,
    ) -> BlockDistances<'s> {
        let (n, training) = (pass.n, pass.needs.training);
        let exact = self.exact.as_ref().map(|source| {
            let buffer = buffers.exact.get_or_insert_with(|| Aligned::zeros(rows.len() * padded(n)));
            source.fill(rows, from, buffer);
            // A held-out row stands just past the training rows.
            training.into_iter().for_each(|own| buffer.chunks_mut(padded(n)).for_each(|row| row[own] = 0.0));
            buffer.chunks(padded(n)).map(|row| &row[..pass.ranked_among]).collect()
        });
        let filtered =
            self.filter.as_ref().map(|filter| filter.views(training.unwrap_or(n), rows, &mut buffers.filter));
        BlockDistances { exact: exact.unwrap_or_default(), filtered: filtered.unwrap_or_default() }
    }
}

#[derive(Default)]
struct ThreadScratch {
    data: DistanceBuffers,
    map: DistanceBuffers,
    /// One for each row of the block, since every map is compared with them.
    data_rankings: Vec<Ranking>,
    sort: SortScratch,
}

/// Where a map's whole rows are sorted and compared with the data's.
#[derive(Default)]
struct SortScratch {
    sorter: ArgSort,
    map_ranking: Ranking,
    /// The ranks in the map, in the order of the ranks in the data.
    map_ranks: Vec<u32>,
    /// A block's pairs by the larger of their two ranks: those that the map ranks earlier, alike and later.
    tally: Vec<[u8; 4]>,
}

impl SortScratch {
    fn sort_map_row(&mut self, data: &Ranking, row: usize, distances: &[f64]) {
        self.map_ranking.set(row, distances, &mut self.sorter);
        self.map_ranks.clear();
        self.map_ranks.extend(data.order.iter().map(|&point| self.map_ranking.ranks[point as usize]));
    }

    fn take_data_ranks(&mut self, data: &Ranking) {
        self.map_ranks.clear();
        self.map_ranks.extend(0..data.order.len() as u32);
    }
}

struct Pass<'a> {
    n: usize,
    /// How many points a row is ranked among, itself included.
    ranked_among: usize,
    needs: Needs,
    sampled: bool,
    ranks: RankRoute,
    data: DataRoute<'a>,
    maps: Vec<DistanceSource<'a>>,
    /// By map: its points, if it is given the data's ranks.
    isometric: Vec<Option<&'a Space>>,
    /// How many nearest neighbours are found: one more than are needed, to see ties.
    neighbors: usize,
    /// How many of a map's rows are taken at once. Few of them stay in the processor's cache.
    strip: usize,
    auc_weights: Vec<f64>,
    /// By map.
    totals: Vec<Mutex<RankTotals>>,
}

impl<'a> Pass<'a> {
    fn new(
        data: &'a Space,
        maps: &[&'a Space],
        isometric: &[bool],
        rows: &[usize],
        sampled: bool,
        needs: Needs,
        run: &Run,
    ) -> Result<Self> {
        let (n, ranks) = (data.len(), RankRoute::of(needs));
        let (exact, counted) = (ranks == RankRoute::Sorted || needs.sums, ranks == RankRoute::Counted);
        let ranked_among = needs.training.map_or(n, |training| training + 1);
        let neighbors = (needs.depth + 1).min(ranked_among - 1);
        let data = if counted && needs.members_only {
            DataRoute::NearestOnly(nearest_lists(data, rows, neighbors, needs.training.unwrap_or(n), run)?)
        } else if needs.repeated
            && ranks != RankRoute::Unranked
            && let Some(sorted) = SortedRows::cached(data, rows, needs.training, run)?
        {
            DataRoute::CachedRows(sorted)
        } else {
            DataRoute::Computed(DistanceSource {
                exact: exact.then(|| data.cached_distance_rows(run)).transpose()?,
                filter: counted.then(|| NeighborScanner::new(data, run)),
            })
        };
        let source = |(map, &isometric): (&&'a Space, &bool)| DistanceSource {
            exact: exact.then(|| map.distance_rows(run)),
            filter: (counted && !isometric).then(|| NeighborScanner::new(map, run)),
        };
        let narrow = maps.iter().all(|map| map.values().columns() <= MAX_NARROW_COLUMNS);
        Ok(Self {
            n,
            ranked_among,
            needs,
            sampled,
            ranks,
            data,
            maps: maps.iter().zip(isometric).map(source).collect(),
            isometric: maps.iter().zip(isometric).map(|(&map, isometric)| isometric.then_some(map)).collect(),
            neighbors,
            strip: if narrow { STRIP } else { usize::MAX },
            auc_weights: if needs.all_ranks { auc_weights(ranked_among) } else { Vec::new() },
            totals: maps.iter().map(|_| Mutex::new(RankTotals::new(ranked_among, needs))).collect(),
        })
    }

    /// The statistics of `rows`, map by map. They start at index `first` among the pass's rows.
    fn block(&self, rows: &[usize], first: usize, scratch: &mut ThreadScratch) -> Vec<Vec<RowStats>> {
        let ThreadScratch { data: data_buffers, map: map_buffers, data_rankings, sort } = scratch;
        let (needs, sorts) = (self.needs, self.ranks == RankRoute::Sorted);
        // When all rows are scored, sums take each pair once, so the earlier points can be left out.
        let from = if sorts || self.sampled { 0 } else { rows[0] };
        let (data, data_rankings): (BlockDistances, &[Ranking]) = match &self.data {
            DataRoute::NearestOnly(_) => (BlockDistances::default(), &[]),
            DataRoute::CachedRows(sorted) => {
                let exact = (first..first + rows.len()).map(|at| sorted.distances.row(at)).collect();
                (BlockDistances { exact, filtered: Vec::new() }, &sorted.rankings[first..])
            }
            DataRoute::Computed(source) => {
                let data = source.compute(rows, from, self, data_buffers);
                data_rankings.resize_with(if sorts { rows.len() } else { 0 }, Ranking::default);
                for (at, ranking) in data_rankings.iter_mut().enumerate() {
                    ranking.set(needs.training.unwrap_or(rows[at]), data.exact[at], &mut sort.sorter);
                }
                (data, data_rankings)
            }
        };
        let data_view = |at: usize| match data.filtered.get(at) {
            Some(view) => RowView::Counted(view),
            None => RowView::Sorted { ranking: &data_rankings[at], distances: data.exact[at] },
        };
        let find_nearest = |at: usize| match &self.data {
            DataRoute::NearestOnly(lists) => {
                lists[(first + at) * self.neighbors..][..self.neighbors].to_vec()
            }
            DataRoute::CachedRows(_) | DataRoute::Computed(_) => data_view(at).nearest(self.neighbors),
        };
        let nearest_in_data: Vec<OnceCell<_>> = vec![OnceCell::new(); rows.len()];

        let mut by_map: Vec<Vec<RowStats>> =
            self.maps.iter().map(|_| Vec::with_capacity(rows.len())).collect();
        for (map_index, done) in by_map.iter_mut().enumerate() {
            let (source, isometric, totals) =
                (&self.maps[map_index], self.isometric[map_index], &self.totals[map_index]);
            sort.tally.clear();
            sort.tally.resize(if needs.curves { self.ranked_among } else { 0 }, [0; 4]);
            for strip in rows.chunks(self.strip) {
                let map = source.compute(strip, from, self, map_buffers);
                for (in_strip, &index) in strip.iter().enumerate() {
                    let (at, mut row) = (done.len(), RowStats::default());
                    if needs.sums {
                        let start = if self.sampled { 0 } else { index + 1 };
                        row.sums =
                            DistanceSums::over(&data.exact[at][start..], &map.exact[in_strip][start..]);
                    }
                    if sorts {
                        match isometric {
                            Some(_) => sort.take_data_ranks(&data_rankings[at]),
                            None => sort.sort_map_row(
                                &data_rankings[at],
                                needs.training.unwrap_or(index),
                                map.exact[in_strip],
                            ),
                        }
                        self.compare_whole_rows(sort, &mut row, totals);
                    }
                    if needs.depth > 0 {
                        let in_data = nearest_in_data[at].get_or_init(|| find_nearest(at));
                        if let Some(map) = isometric {
                            self.take_data_neighbors(&mut row, index, in_data, map);
                        } else {
                            let map_view = match map.filtered.get(in_strip) {
                                Some(view) => RowView::Counted(view),
                                None => RowView::Sorted {
                                    ranking: &sort.map_ranking,
                                    distances: map.exact[in_strip],
                                },
                            };
                            self.compare_neighbors(&mut row, in_data, || data_view(at), &map_view);
                        }
                    }
                    done.push(row);
                }
            }
            // Integer totals, so the order in which threads add to them does not matter.
            for (total, counts) in lock(totals).overlaps.iter_mut().zip(&sort.tally) {
                let [earlier, alike, later, _] = counts.map(i64::from);
                *total += Overlap { pairs: earlier + alike + later, balance: later - earlier };
            }
        }
        by_map
    }

    /// Finds a row's nearest in the `map`, and the ranks that each space gives to the other's nearest.
    fn compare_neighbors<'s>(
        &self,
        row: &mut RowStats,
        in_data: &[Neighbor],
        data: impl FnOnce() -> RowView<'s>,
        map: &RowView,
    ) {
        let (depth, in_map) = (self.needs.depth, map.nearest(self.neighbors));
        if let DataRoute::NearestOnly(_) = self.data {
            row.in_data = rank_by_membership(&in_data[..depth], &in_map);
            row.in_map = rank_by_membership(&in_map[..depth], in_data);
        } else {
            row.in_map = data().rank(&in_map[..depth], in_data);
            row.in_data = map.rank(&in_data[..depth], &in_map);
        }
        row.next_distance = [in_data, &in_map].map(|nearest| nearest.get(depth).map(|next| next.distance));
    }

    /// Gives the row `index` of an isometric `map` its nearest neighbours in the data.
    fn take_data_neighbors(&self, row: &mut RowStats, index: usize, in_data: &[Neighbor], map: &Space) {
        let (depth, in_map) = (self.needs.depth, map.distances_of(in_data, |near| (index, near.index)));
        for ((near, &map_distance), other_rank) in in_data[..depth].iter().zip(&in_map).zip(1..) {
            let ranked = |distance, other_distance| RankedNeighbor {
                index: near.index as u32,
                other_rank,
                distance,
                other_distance,
            };
            row.in_data.push(ranked(near.distance, map_distance));
            row.in_map.push(ranked(map_distance, near.distance));
        }
        row.next_distance = [in_data.get(depth).map(|next| next.distance), in_map.get(depth).copied()];
    }

    /// Reads what is needed from the ranks of all of a row's points, once the map's row is sorted.
    fn compare_whole_rows(&self, sort: &mut SortScratch, row: &mut RowStats, totals: &Mutex<RankTotals>) {
        let SortScratch { map_ranks, tally, .. } = sort;
        let pairs = || map_ranks.iter().map(|&rank| rank as usize).enumerate().skip(1);
        if self.needs.all_ranks {
            let weights = &self.auc_weights;
            row.auc = 1.0 - pairs().map(|(data, map)| weights[data] - weights[data.max(map)]).sum::<f64>();
        }
        if self.needs.triplets {
            let triplets = (self.ranked_among - 1) * (self.ranked_among - 2) / 2;
            row.triplets = 1.0 - inversions(&map_ranks[1..]) as f64 / triplets as f64;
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

/// For each of `rows`, its `count` nearest `among` the first points of the data.
fn nearest_lists(
    data: &Space,
    rows: &[usize],
    count: usize,
    among: usize,
    run: &Run,
) -> Result<Arc<Vec<Neighbor>>> {
    let bytes = rows.len() * count * size_of::<Neighbor>();
    data.cached((NEAREST, (rows, count, among)), bytes, run, || data.nearest_to(rows, count, among, run))
}

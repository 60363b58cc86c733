//! Where maps lie, row by row, in the form that the report draws. It serves `dimloss-report` alone,
//! and is not part of the stable API.

mod densities;

pub use super::scores::Lead;
pub use densities::{Density, Shepard};

use super::options::{FOR_FEW_MAPS, FOR_MANY_MAPS, dims_of, holding_inputs};
use super::plan::{Plan, rank_stats};
use crate::Error;
use crate::error::Result;
use crate::exec::memory::Demand;
use crate::exec::random::Stream;
use crate::measures::curves::r_nx_curve;
use crate::measures::engine::needs::Needs;
use crate::measures::engine::pass;
use crate::measures::engine::rank_stats::{RankStats, RankedNeighbor};
use crate::numeric::stats::{margin, mean};
use crate::space::Space;
use crate::space::size::{F64_BYTES, TableSize};
use crate::{Dataset, Matrix, Run, Scoring};
use indexmap::IndexSet;
use rand::Rng;
use serde::{Deserialize, Serialize};

/// The most rows that are drawn.
const MAX_DRAWN: usize = 100_000;
/// The most positions, over all the maps, so that the page can still be mailed.
const MAX_POSITIONS: usize = 2_600_000;
/// The most pairs that are ranked, over the data and all the maps.
const MAX_RANKED: usize = 1_000_000_000;
/// The rows that are examined in a table too large to be scored whole.
const EXAMINED_OF_LARGE: usize = 2_000;
const MIN_EXAMINED: usize = 100;
/// Sorting a whole row costs thirty times as much as finding its neighbours. So a table that a study samples has about
/// this many pairs of each map sorted, from no fewer rows than this.
const SORTED_PAIRS: usize = 15_000_000;
const MIN_SORTED: usize = 300;
/// The most neighbours that are listed, over all the rows and maps.
const MAX_LISTED: usize = 1_000_000;
/// The most neighbours that are listed where rows are left undrawn, since each then adds a point.
const MAX_LISTED_UNDRAWN: usize = 50_000;

/// The memory of a listed neighbour, of a position in one map, and of a point's id and class. Each counts
/// the diagnosis and the page's text.
const BYTES_PER_LISTED: f64 = 40.0;
const BYTES_PER_POSITION: f64 = 30.0;
const BYTES_PER_POINT: f64 = 150.0;
const BYTES_PER_SHEPARD_PAIR: f64 = 64.0;

/// Some maps of one data set. A *point* is an index into `placed`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The neighbourhood size.
    pub k: usize,
    /// The rows that have positions: those to be drawn, shuffled so that the first few are a fair
    /// sample, and then any other that is a listed neighbour.
    pub placed: Vec<usize>,
    /// How many of the first points are to be drawn.
    pub drawn: usize,
    /// How many of the first points were ranked against all the rows.
    pub examined: usize,
    /// How many of those the curves and the co-ranking matrix are of, if not all.
    #[serde(default)]
    pub sorted: Option<usize>,
    /// For each examined point, its k nearest points in the data.
    pub neighbors: Vec<u32>,
    /// The maps, in the order given.
    pub maps: Vec<MapDiagnosis>,
}

/// Where one map lies.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MapDiagnosis {
    /// The name that the map was given.
    pub name: String,
    /// The map's number of columns.
    pub dims: usize,
    /// The points' positions on each axis, centred and at one scale. A map past 3-D has none.
    pub axes: Vec<Vec<u16>>,
    /// For each examined point, its k nearest points in the map.
    pub neighbors: Vec<u32>,
    /// The rank in the data of each of this map's `neighbors`.
    pub data_ranks: Vec<u32>,
    /// The rank in the map of each of [`Diagnosis::neighbors`].
    pub map_ranks: Vec<u32>,
    /// For each examined point, how many of its k neighbours the map keeps.
    pub kept: Vec<usize>,
    /// `r_nx` at growing neighbourhood sizes.
    pub r_nx: Vec<(usize, f64)>,
    /// The pairs by rank in the map (x) and in the data (y), as a multiple of what chance would give.
    pub coranking: Density,
    /// Distance in the map against distance in the data.
    pub shepard: Shepard,
    /// By class, in order of first appearance. Unlabelled rows are in none.
    pub classes: Vec<ClassQuality>,
}

/// How well a map keeps the neighbours of one class's rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassQuality {
    /// How many of the class's rows were examined.
    pub rows: usize,
    /// The mean `q_nx` of the examined rows.
    pub kept: Option<f64>,
    /// Half the width of the 95% interval of `kept`, if the rows are a sample.
    pub margin: Option<f64>,
}

impl Scoring {
    /// Finds where named maps lie. Row i of a map is row i of the data.
    #[doc(hidden)]
    pub fn diagnose(&self, data: &Dataset, maps: &[(&str, &Matrix)], run: &Run) -> Result<Diagnosis, Error> {
        run.spelt(|| self.diagnosis(data, maps, &holding_inputs(data, maps, run)))
    }

    fn diagnosis(&self, data: &Dataset, maps: &[(&str, &Matrix)], run: &Run) -> Result<Diagnosis> {
        let (plan, data) = (self.plan(&data.space, run)?, &*data.space);
        if maps.is_empty() {
            return Ok(Diagnosis { k: plan.k, ..Diagnosis::default() });
        }
        let demand = demand(
            TableSize::of(data),
            &dims_of(maps),
            plan.k,
            most_examined(&plan, maps.len()).min(plan.rows.len()),
        );
        run.afford("examining the maps", demand.total())?;
        let run = &data.make_room(demand, run);
        let spaces = maps.iter().map(|map| plan.space_of(map.1.clone())).collect::<Result<Vec<_>>>()?;
        let spaces: Vec<&Space> = spaces.iter().collect();
        let (k, mut rng) = (plan.k, run.rng(Stream::Diagnosis));
        let rows = sample(&plan.rows, most_examined(&plan, maps.len()), &mut rng);
        let is_sampled = plan.n > FOR_MANY_MAPS.all_up_to && !plan.exact;
        let sorted =
            Some((SORTED_PAIRS / plan.n).max(MIN_SORTED)).filter(|&count| is_sampled && count < rows.len());
        let curves = rank_stats(data, &spaces, &rows[..sorted.unwrap_or(rows.len())], needs(k), run)?;
        let counted = sorted
            .map(|_| rank_stats(data, &spaces, &rows, Needs { depth: k, ..Needs::NOTHING }, run))
            .transpose()?;
        let by_map = counted.as_ref().unwrap_or(&curves);
        let pairs = densities::ShepardPairs::choose(data, &mut rng, run);

        let mut placed = drawn(plan.n, most_drawn(maps.len()), &rows, &mut rng);
        let drawn = placed.len();
        let mut point = |row: usize| placed.insert_full(row).0 as u32;
        let mut points = |listed: &[&RankedNeighbor]| {
            listed.iter().map(|neighbor| point(neighbor.index as usize)).collect()
        };
        let neighbors = points(&neighbor_lists(&by_map[0]).0);
        let in_maps: Vec<Vec<u32>> = by_map.iter().map(|stats| points(&neighbor_lists(stats).1)).collect();
        let placed = Vec::from_iter(placed);

        let maps = run.cores.map(in_maps.into_iter().enumerate(), |(at, neighbors)| {
            let ((name, map), stats) = (maps[at], &by_map[at]);
            let ranks = |listed: Vec<&RankedNeighbor>| {
                listed.iter().map(|neighbor| neighbor.other_rank).collect::<Vec<_>>()
            };
            let (in_data, in_map) = neighbor_lists(stats);
            let map_ranks = ranks(in_data);
            let count = |ranks: &[u32]| ranks.iter().filter(|&&rank| rank as usize <= k).count();
            let kept: Vec<usize> = map_ranks.chunks(k).map(count).collect();
            MapDiagnosis {
                name: name.into(),
                dims: map.columns(),
                axes: axes(map, &placed),
                neighbors,
                data_ranks: ranks(in_map),
                map_ranks,
                classes: classes(data, &rows, &kept, k),
                kept,
                r_nx: r_nx_curve(&curves[at]),
                coranking: densities::coranking(&curves[at].totals.coranking, curves[at].rows.len()),
                shepard: pairs.shepard(spaces[at]),
            }
        });
        Ok(Diagnosis { k, placed, drawn, examined: rows.len(), sorted, neighbors, maps })
    }
}

impl Diagnosis {
    /// Whether its lists fit one another, as those read from a file might not.
    pub fn is_whole(&self) -> bool {
        let (points, examined) = (self.placed.len(), self.examined);
        let listed = examined.saturating_mul(self.k);
        let known =
            |list: &[u32], len: usize| list.len() == len && list.iter().all(|&at| (at as usize) < points);
        let fits = |map: &MapDiagnosis| {
            known(&map.neighbors, listed)
                && [map.data_ranks.len(), map.map_ranks.len()] == [listed; 2]
                && map.kept.len() == examined
                && map.kept.iter().all(|&kept| kept <= self.k)
                && map.axes.len() <= 3
                && map.axes.iter().all(|axis| axis.len() == points)
                && map.coranking.is_whole()
                && map.shepard.density.is_whole()
        };
        self.k > 0
            && [examined, self.drawn, points].is_sorted()
            && known(&self.neighbors, listed)
            && self.maps.iter().all(fits)
    }
}

fn needs(k: usize) -> Needs {
    Needs { depth: k, curves: true, coranking: true, ..Needs::NOTHING }
}

/// The demand of examining maps of these `dims`. It covers the page that is then made of the diagnosis.
fn demand(table: TableSize, dims: &[usize], k: usize, examined: usize) -> Demand {
    let (n, maps) = (table.rows as f64, dims.len() as f64);
    let copies = F64_BYTES * n * dims.iter().sum::<usize>() as f64;
    let points = n.min(most_drawn(dims.len()) as f64 + (maps + 1.0) * (examined * k) as f64);
    let per_map = pass::stats_bytes(table.rows, examined + examined / 2, needs(k))
        + BYTES_PER_LISTED * (examined * k) as f64
        + BYTES_PER_POSITION * points;
    let pairs = BYTES_PER_SHEPARD_PAIR * (n * n / 2.0).min(densities::MAX_PAIRS as f64);
    let shepard = Demand { shared: pairs, per_thread: pairs };
    let held = copies + maps * per_map + BYTES_PER_POINT * points + 2.0 * F64_BYTES * n;
    pass::demand(table, dims, examined, needs(k)).or(shepard).plus(held)
}

fn most_drawn(maps: usize) -> usize {
    MAX_DRAWN.min(MAX_POSITIONS / maps)
}

fn most_examined(plan: &Plan, maps: usize) -> usize {
    let listed = if plan.n > most_drawn(maps) { MAX_LISTED_UNDRAWN } else { MAX_LISTED };
    let affordable = if plan.n > FOR_FEW_MAPS.all_up_to && !plan.exact { EXAMINED_OF_LARGE } else { plan.n };
    ((listed / plan.k).min(MAX_RANKED / plan.n) / (maps + 1)).clamp(MIN_EXAMINED.min(affordable), affordable)
}

/// Up to `count` of `rows`, in a random order.
fn sample(rows: &[usize], count: usize, rng: &mut impl Rng) -> Vec<usize> {
    let places = rand::seq::index::sample(rng, rows.len(), count.min(rows.len()));
    places.into_iter().map(|at| rows[at]).collect()
}

/// The `examined` rows, and then others, up to `most` in all.
fn drawn(n: usize, most: usize, examined: &[usize], rng: &mut impl Rng) -> IndexSet<usize> {
    let mut rows: IndexSet<usize> = examined.iter().copied().collect();
    let others: Vec<usize> = (0..n).filter(|row| !rows.contains(row)).collect();
    rows.extend(sample(&others, most.saturating_sub(examined.len()), rng));
    rows
}

/// Every row's nearest neighbours in the data, and in the map.
fn neighbor_lists(stats: &RankStats) -> (Vec<&RankedNeighbor>, Vec<&RankedNeighbor>) {
    stats.rows.iter().flat_map(|row| row.in_data.iter().zip(&row.in_map)).unzip()
}

/// The coordinates of `rows` by axis, in 16 bits; none for a map past 3-D.
fn axes(map: &Matrix, rows: &[usize]) -> Vec<Vec<u16>> {
    if map.columns() > 3 {
        return Vec::new();
    }
    let ranges = map.ranges();
    let widest = ranges.iter().map(|(low, high)| high - low).fold(f64::MIN_POSITIVE, f64::max);
    let axis = |(column, &(low, high)): (usize, &(f64, f64))| {
        let share = |row: usize| 0.5 + (map[(row, column)] - low.midpoint(high)) / widest;
        rows.iter().map(|&row| (share(row) * f64::from(u16::MAX)).round() as u16).collect()
    };
    ranges.iter().enumerate().map(axis).collect()
}

fn classes(data: &Space, rows: &[usize], kept: &[usize], k: usize) -> Vec<ClassQuality> {
    let Ok(labels) = data.labels() else { return Vec::new() };
    let mut shares = vec![Vec::new(); labels.sizes.len()];
    let labelled = rows.iter().zip(kept).filter_map(|(&row, &kept)| Some((labels.of[row]?, kept)));
    labelled.for_each(|(class, kept)| shares[class].push(kept as f64 / k as f64));
    let quality = |(shares, &size): (&Vec<f64>, &usize)| {
        let unseen = 1.0 - shares.len() as f64 / size as f64;
        let margin = (unseen > 0.0).then(|| Some(margin(shares)? * unseen.sqrt())).flatten();
        ClassQuality { rows: shares.len(), kept: mean(shares), margin }
    };
    shares.iter().zip(&labels.sizes).map(quality).collect()
}

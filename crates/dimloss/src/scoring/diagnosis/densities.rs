//! The co-ranking matrix and the Shepard diagram, on grids coarse enough to draw.

use crate::Run;
use crate::measures::engine::coranking::Coranking;
use crate::numeric::stats::Isotonic;
use crate::space::Space;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

const BINS: usize = 40;
pub(super) const MAX_PAIRS: usize = 20_000;

/// A value for each cell of a grid.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Density {
    /// The edges of the columns.
    pub x: Vec<f64>,
    /// The edges of the rows.
    pub y: Vec<f64>,
    /// Row after row.
    pub values: Vec<f32>,
}

impl Density {
    pub(super) fn is_whole(&self) -> bool {
        self.x.len() > 1 && self.y.len() > 1 && self.values.len() == (self.x.len() - 1) * (self.y.len() - 1)
    }
}

/// Distance in the map (y) against distance in the data (x).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shepard {
    /// How many pairs were counted: all, or a seeded sample.
    pub pairs: usize,
    /// The pairs in each cell.
    pub density: Density,
    /// The best rising fit, averaged over each column's pairs.
    pub fit: Vec<[f64; 2]>,
}

/// The co-ranking matrix of `rows` rows as a multiple of chance, in bins of about equal width on a log axis.
pub(super) fn coranking(matrix: &Coranking, rows: usize) -> Density {
    let (last_ranks, bins) = (&matrix.last_ranks, matrix.last_ranks.len());
    let top = last_ranks[bins - 1] as f64;
    let step = |&rank: &usize| (BINS as f64 * (rank as f64).ln() / top.ln()).ceil() as usize;
    let (mut edges, mut merged) = (vec![0.5], Vec::new());
    for (at, ranks) in last_ranks.chunk_by(|a, b| step(a) == step(b)).enumerate() {
        merged.extend(ranks.iter().map(|_| at));
        edges.push(ranks[ranks.len() - 1] as f64 + 0.5);
    }
    let side = edges.len() - 1;
    let mut counts = vec![0; side * side];
    for (at, count) in matrix.counts.iter().enumerate() {
        counts[merged[at / bins] * side + merged[at % bins]] += count;
    }
    let width = |bin: usize| edges[bin + 1] - edges[bin];
    let by_chance = |at: usize| rows as f64 * width(at / side) * width(at % side) / top;
    let values =
        counts.iter().enumerate().map(|(at, &count)| (count as f64 / by_chance(at)) as f32).collect();
    Density { x: edges.clone(), y: edges, values }
}

/// The pairs of a Shepard diagram, by rising distance in the data.
pub(super) struct ShepardPairs(Vec<MeasuredPair>);

#[derive(Clone)]
struct MeasuredPair {
    i: usize,
    j: usize,
    in_data: f64,
}

impl ShepardPairs {
    pub fn choose(data: &Space, rng: &mut impl Rng, run: &Run) -> Self {
        let n = data.len();
        let draw = |_| {
            let first = rng.random_range(0..n);
            (first, (first + rng.random_range(1..n)) % n)
        };
        let pairs: Vec<(usize, usize)> = if n * (n - 1) / 2 <= MAX_PAIRS {
            (0..n).flat_map(|i| (0..i).map(move |j| (i, j))).collect()
        } else {
            (0..MAX_PAIRS).map(draw).collect()
        };
        let measure = |pairs: &[(usize, usize)]| {
            pairs
                .iter()
                .map(|&(i, j)| MeasuredPair { i, j, in_data: data.distance(i, j) })
                .collect::<Vec<_>>()
        };
        let mut measured = run.cores.map(pairs.chunks(1024), measure).concat();
        measured.sort_by(|a, b| a.in_data.total_cmp(&b.in_data));
        Self(measured)
    }

    pub fn shepard(&self, map: &Space) -> Shepard {
        let mut pairs: Vec<[f64; 2]> =
            self.0.iter().map(|&MeasuredPair { i, j, in_data }| [in_data, map.distance(i, j)]).collect();
        pairs.chunk_by_mut(|a, b| a[0] == b[0]).for_each(|tied| tied.sort_by(|a, b| a[1].total_cmp(&b[1])));
        let tops = [0, 1].map(|side| {
            Some(pairs.iter().map(|pair| pair[side]).fold(0.0, f64::max))
                .filter(|&top| top > 0.0)
                .unwrap_or(1.0)
        });
        let bin =
            |pair: &[f64; 2], side: usize| ((pair[side] / tops[side] * BINS as f64) as usize).min(BINS - 1);
        let (mut values, mut rising) = (vec![0.0; BINS * BINS], Isotonic::default());
        for pair in &pairs {
            values[bin(pair, 1) * BINS + bin(pair, 0)] += 1.0;
            rising.push(pair[1], 1.0);
        }
        let mut fitted = rising.fitted();
        let mean = |column: &[[f64; 2]]| {
            let sums = [column.iter().map(|pair| pair[0]).sum(), fitted.by_ref().take(column.len()).sum()];
            sums.map(|sum: f64| sum / column.len() as f64)
        };
        let fit = pairs.chunk_by(|a, b| bin(a, 0) == bin(b, 0)).map(mean).collect();
        let [x, y] = tops.map(|top| (0..=BINS).map(|edge| top * edge as f64 / BINS as f64).collect());
        Shepard { pairs: pairs.len(), density: Density { x, y, values }, fit }
    }
}

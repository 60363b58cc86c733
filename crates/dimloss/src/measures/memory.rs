//! What a measure needs beyond the shared pass, from the sizes alone.

use super::engine::coranking::MAX_BINS;
use super::patches::HESSIAN_BYTES;
use crate::exec::memory::{Demand, plannable};
use crate::numeric::simd::GROUP;
use crate::space::Geometry;
use crate::space::neighbors::BYTES_PER_EDGE;
use crate::space::size::{F64_BYTES, TableSize};

/// The working memory of ordering pairs, for each pair.
pub(super) const BYTES_PER_PAIR: f64 = 36.0;
/// A sampled pair also holds its two rows.
const BYTES_PER_SAMPLED_PAIR: f64 = BYTES_PER_PAIR + 8.0;
/// The ranks of the pairs of more rows would overflow 32 bits.
const MAX_ROWS_FOR_ALL_PAIRS: usize = 65_536;
const MAX_SAMPLED_PAIRS: usize = 2_000_000;
const MIN_SAMPLED_PAIRS: usize = 200_000;
/// The share of what the table leaves of the budget that a sample of pairs may take.
const PAIR_SAMPLE_SHARE: f64 = 0.7;
/// A sample's interval comes from the spread over this many batches.
pub(super) const PAIR_BATCHES: usize = 40;
/// For each scored row: a measure's terms, and the parts of its interval.
const BYTES_PER_TERM: f64 = 150.0;
/// For each number of a table or curve: the value that is kept.
const BYTES_PER_TABLE_VALUE: f64 = 32.0;
/// A table takes this many times its final size while it is built, or written as text.
const TABLE_COPIES: f64 = 3.0;
/// For each entry of a matrix that is decomposed in full: the distances, their kernel and the eigensolver.
const DECOMPOSITION_BYTES: f64 = 72.0;

/// Past this, steadiness and cohesiveness take a sample of the rows, unless every row is asked for.
pub(super) const MAX_STEADINESS_ROWS: usize = 5000;
/// Past this, `nieqa_global` takes samples of [`SKELETON_SAMPLE`] rows, unless every row is asked for.
pub(super) const MAX_SKELETON_ROWS: usize = 3000;
pub(super) const SKELETON_SAMPLE: usize = 2000;
/// For each row: its lists' places, and what the allocator adds to them.
const BYTES_PER_LIST: f64 = 100.0;
/// For each row: two triangles, with their corners, sides and areas.
const BYTES_PER_TRIANGULATED_ROW: f64 = 300.0;
/// A sample of triplets with their cosines, which is more than all the pairs of hundreds of classes take.
const CLASS_BYTES: f64 = 3e6;

/// The sizes on which a measure's memory depends.
#[derive(Clone, Copy)]
pub(crate) struct ScoreSize {
    pub table: TableSize,
    pub dims: usize,
    /// How many rows are scored.
    pub scored: usize,
    pub k: usize,
    /// Whether all pairs are taken, whatever they need.
    pub exact: bool,
    pub budget: f64,
}

/// What a measure holds while it works.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Workspace {
    /// At most a further pass over the rows.
    Rows,
    /// The order of the pairs.
    Pairs,
    /// The graph of each row's k nearest.
    Graph,
    /// The graphs of every row's k nearest in both spaces, even for a sample.
    WholeGraphs,
    /// The similarity of every two rows, in both spaces.
    SharedNeighbors,
    /// The map's triangulation.
    Triangles,
    /// A number for each two classes, or a sample of triplets.
    Classes,
    /// A factor of each row's neighbourhood.
    Patches,
    /// Patches, and a graph in which a tenth of the rows are neighbours.
    Skeleton,
    /// This many copies of the table.
    Copies(u8),
    /// Three curves over the neighbourhood sizes.
    Curves,
    /// The co-ranking matrix.
    Coranking,
}

impl ScoreSize {
    /// How many pairs are sampled, unless all are taken.
    pub(super) fn sampled_pairs(self) -> Option<usize> {
        let (n, all) = (self.table.rows, self.all_pairs());
        let room = PAIR_SAMPLE_SHARE * (plannable(self.budget) - self.table.bytes());
        let count = ((room / BYTES_PER_SAMPLED_PAIR) as usize).clamp(MIN_SAMPLED_PAIRS, MAX_SAMPLED_PAIRS);
        let needed = BYTES_PER_PAIR * all;
        let fits = 2.0 * needed <= self.budget
            && needed + self.table.bytes() + self.table.panels() <= plannable(self.budget)
            && self.scored == n
            && n <= MAX_ROWS_FOR_ALL_PAIRS;
        (!(self.exact || fits || all <= count as f64)).then_some(count / PAIR_BATCHES * PAIR_BATCHES)
    }

    fn all_pairs(self) -> f64 {
        self.table.rows as f64 * (self.table.rows as f64 - 1.0) / 2.0
    }

    /// The size of the map, as a table.
    pub fn map(self) -> TableSize {
        TableSize::new(self.table.rows, self.dims, Geometry::Euclidean)
    }

    fn patches(self, rows: usize, k: usize) -> Demand {
        let [rows, k, dims] = [rows, k, self.dims].map(|count| count as f64);
        let (rank, group) = (k.min(self.table.width()), F64_BYTES * GROUP as f64);
        let factors = F64_BYTES * (rows + GROUP as f64) * (k + 1.0) * (rank + 1.0);
        let hessian = HESSIAN_BYTES as f64 * rank.min(dims).powi(2) * dims;
        let offsets = group * (2.0 * k * (self.table.width() + dims + rank) + rank * dims);
        Demand { shared: factors, per_thread: offsets + hessian }
    }

    /// The bytes of a graph. A measure that needs one cannot be estimated from a sample of rows.
    fn graph(self, k: usize) -> f64 {
        let edges = if self.scored < self.table.rows { 0.0 } else { self.table.rows as f64 * k as f64 };
        BYTES_PER_EDGE as f64 * edges
    }
}

impl Workspace {
    pub fn demand(self, size: ScoreSize) -> Demand {
        let (table, n) = (size.table, size.table.rows as f64);
        let rows = table.demand(table.panels() + size.map().panels());
        // Patches find their own neighbours unless the shared pass has them.
        let patches = || size.patches(size.scored, size.k).plus(size.graph(size.k) / 4.0).or(rows);
        let own = match self {
            Self::Rows => rows,
            Self::Pairs => match size.sampled_pairs() {
                Some(count) => Demand {
                    shared: BYTES_PER_SAMPLED_PAIR * count as f64,
                    per_thread: BYTES_PER_PAIR * (count / PAIR_BATCHES) as f64,
                },
                None => rows.plus(BYTES_PER_PAIR * size.all_pairs()),
            },
            Self::Graph => rows.plus(size.graph(size.k)),
            Self::WholeGraphs => {
                let k = size.k as f64;
                let search = table.fit(size.dims).neighbor_search(k);
                rows.plus(search + n * (BYTES_PER_LIST + 60.0 * k))
            }
            Self::SharedNeighbors => {
                let m = if size.exact { n } else { n.min(MAX_STEADINESS_ROWS as f64) };
                let part = table.subset(m as usize);
                let shared = m * (4.0 * m + 50.0 * m.sqrt()) + part.bytes() + part.panels();
                // A walk visits up to a third of the rows.
                Demand { shared, per_thread: m * m / 2.0 }.or(part.demand(shared))
            }
            Self::Triangles => Demand { shared: BYTES_PER_TRIANGULATED_ROW * n, per_thread: 0.0 },
            Self::Classes => Demand { shared: CLASS_BYTES + BYTES_PER_LIST * n, per_thread: 0.0 },
            Self::Patches => patches(),
            Self::Skeleton if table.rows > MAX_SKELETON_ROWS && !size.exact => {
                let part = table.subset(SKELETON_SAMPLE);
                let sample = ScoreSize { table: part, scored: SKELETON_SAMPLE, ..size };
                self.demand(sample).plus(part.bytes()).or(patches())
            }
            Self::Skeleton if size.scored < table.rows => patches(),
            Self::Skeleton => {
                let tenth = table.rows.div_ceil(10);
                let landmarks = tenth.max(size.dims + 2) as f64;
                let skeleton = landmarks * (DECOMPOSITION_BYTES * landmarks + 1000.0 * size.dims as f64);
                // Betweenness is counted in 64 parts.
                rows.plus(size.graph(size.k.max(tenth)) + skeleton + 64.0 * F64_BYTES * n).or(patches())
            }
            Self::Copies(count) => {
                table.demand(f64::from(count) * table.panels() + 5.0 * size.map().panels())
            }
            Self::Curves | Self::Coranking => rows.or(table.demand(TABLE_COPIES * self.kept(size))),
        };
        own.plus(BYTES_PER_TERM * size.scored as f64)
    }

    /// The bytes of the tables that the measure returns.
    pub fn kept(self, size: ScoreSize) -> f64 {
        let values = match self {
            // Past 10,000, the sizes grow by a hundredth at a time.
            Self::Curves => 6 * size.table.rows.min(11_000),
            Self::Coranking => size.table.rows.min(MAX_BINS).pow(2),
            _ => 0,
        };
        BYTES_PER_TABLE_VALUE * values as f64
    }
}

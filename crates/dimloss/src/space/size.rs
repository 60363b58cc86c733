//! The shapes of a table and of a fit, and the named sizes from which memory is estimated.

use super::distances::{BLOCK, padded};
use super::landmark_scaling::{self, EXACT_START_UP_TO};
use super::presence::Presence;
use super::principal::PrincipalAxes;
use super::ties::{CHANCE_TIE_SHARE, DEGENERATE_TIE_SHARE};
use super::{Geometry, Space};
use crate::exec::memory::Demand;

pub(crate) const F32_BYTES: f64 = size_of::<f32>() as f64;
pub(crate) const F64_BYTES: f64 = size_of::<f64>() as f64;

/// For each entry of an n × n matrix: the distances, one working matrix, and a margin.
pub(crate) const DENSE_BYTES_PER_PAIR: f64 = 2.0 * F64_BYTES + 2.0;
/// For each value of the table: the copies that a neighbour search makes.
pub(crate) const SEARCH_BYTES_PER_VALUE: f64 = 20.0;
/// For each neighbour of each row: its entry in the lists, twice while they are joined, and in their graph.
const BYTES_PER_FOUND_NEIGHBOR: f64 = 34.0;
const BYTES_PER_LINK: f64 = 66.0;
/// For each coordinate of the map: the history of a descent, or the basis of an eigensolver.
const SOLVER_BYTES_PER_COORDINATE: f64 = 200.0;
/// How many copies of a map are held while it is finished and returned.
const MAP_COPIES: f64 = 4.0;

/// Up to this many rows, methods get exact neighbours.
pub(crate) const EXACT_UP_TO: usize = 20_000;
/// Where rows have no coordinates, the approximate search groups them on this many axes of landmark MDS.
pub(super) const SEARCH_AXES: usize = 32;

/// For each row of a table: its class, its first copy, and the hash table that finds that copy.
const BYTES_PER_ROW: f64 = 100.0;
/// For each column of a table: its name, mean and scaling, in the data set and in a model.
const BYTES_PER_COLUMN: f64 = 250.0;
/// For each point: a thread's block of distances, and what it holds while it sorts or weighs one row.
const THREAD_BYTES_PER_POINT: f64 = F64_BYTES * BLOCK as f64 + 64.0;

/// All that estimates of memory know of a table.
#[derive(Clone, Copy)]
pub(crate) struct TableSize {
    pub rows: usize,
    /// The number of rows that repeat no earlier one, or of all the rows if that is not known.
    pub distinct: usize,
    /// The number of rows that the measures of classes see.
    pub labelled: usize,
    /// The share of tied distances, or 0 if that is not known.
    pub tie_share: f64,
    pub columns: usize,
    pub geometry: Geometry,
}

impl TableSize {
    pub fn new(rows: usize, columns: usize, geometry: Geometry) -> Self {
        Self { rows, distinct: rows, labelled: rows, tie_share: 0.0, columns, geometry }
    }

    pub fn of(space: &Space) -> Self {
        let labelled = space.labels.as_ref().map_or(space.len(), |labels| labels.labelled());
        Self { labelled, ..Self::new(space.len(), space.values().columns(), space.geometry) }
    }

    /// Like [`Self::of`], with the distinct rows and the ties counted. No row is copied.
    pub fn counting_distinct(space: &Space) -> Self {
        Self { distinct: space.duplicates().distinct.len(), tie_share: space.tie_share(), ..Self::of(space) }
    }

    /// The size of a table of some of the rows.
    pub fn subset(self, rows: usize) -> Self {
        let columns = if self.geometry == Geometry::Precomputed { rows } else { self.columns };
        Self::new(rows, columns, self.geometry)
    }

    pub fn bytes(self) -> f64 {
        let (rows, columns) = (self.rows as f64, self.columns as f64);
        let bits =
            if self.geometry == Geometry::Jaccard { Presence::bytes_per_row(self.columns) } else { 0.0 };
        rows * (F64_BYTES * columns + bits + BYTES_PER_ROW) + BYTES_PER_COLUMN * columns
    }

    /// The bytes of the copy that leaves out repeated rows, if there are any.
    pub fn distinct_bytes(self) -> f64 {
        if self.distinct < self.rows { self.subset(self.distinct).bytes() } else { 0.0 }
    }

    /// The bytes of the copy that a method is fitted on, unless that is the table itself. Rows with ties are
    /// put in another order, and a method that does not fit repeated rows leaves them out.
    pub fn training_bytes(self, fits_copies: bool) -> f64 {
        match fits_copies {
            true if self.tie_share > DEGENERATE_TIE_SHARE => self.bytes(),
            true => 0.0,
            false if self.tie_share > CHANCE_TIE_SHARE => self.subset(self.distinct).bytes(),
            false => self.distinct_bytes(),
        }
    }

    /// The number of coordinates of a row, which precomputed distances lack.
    pub fn width(self) -> f64 {
        if self.geometry == Geometry::Precomputed { 0.0 } else { self.columns as f64 }
    }

    /// The bytes of the coordinates, laid out for computing distances in double precision.
    pub fn panels(self) -> f64 {
        let (values, bits) = (F64_BYTES * self.width(), Presence::bytes_per_row(self.columns));
        let per_row = match self.geometry {
            Geometry::Euclidean | Geometry::Manhattan | Geometry::Precomputed => values,
            Geometry::BrayCurtis => values + F64_BYTES,
            Geometry::Jaccard => bits + F64_BYTES,
            Geometry::Gower => values + bits + F64_BYTES,
        };
        padded(self.rows) as f64 * per_row
    }

    /// The demand of a step that holds `shared` bytes, and whose threads compute rows of distances.
    pub fn demand(self, shared: f64) -> Demand {
        let block = F64_BYTES * BLOCK as f64 * self.width();
        Demand { shared, per_thread: THREAD_BYTES_PER_POINT * padded(self.rows) as f64 + block }
    }

    pub fn fit(self, dims: usize) -> FitSize {
        let [rows, columns, dims] = [self.rows, self.columns, dims].map(|count| count as f64);
        let [euclidean, precomputed] =
            [Geometry::Euclidean, Geometry::Precomputed].map(|kind| self.geometry == kind);
        FitSize { rows, columns, dims, euclidean, precomputed }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct FitSize {
    pub rows: f64,
    pub columns: f64,
    pub dims: f64,
    pub euclidean: bool,
    pub precomputed: bool,
}

impl FitSize {
    pub fn of(space: &Space, dims: usize) -> Self {
        TableSize::of(space).fit(dims)
    }

    /// The bytes of the map with its copies.
    pub fn maps(self) -> f64 {
        MAP_COPIES * F64_BYTES * self.rows * self.dims
    }

    /// The bytes of a solver that holds `bytes` for each entry of an n × n matrix.
    pub fn per_pair(self, bytes: f64) -> f64 {
        self.rows * (bytes * self.rows + SOLVER_BYTES_PER_COORDINATE * self.dims.min(self.rows))
    }

    /// The bytes that finding the principal coordinates takes.
    pub fn principal(self) -> f64 {
        if self.euclidean {
            PrincipalAxes::memory(self.rows, self.columns)
        } else {
            self.per_pair(DENSE_BYTES_PER_PAIR)
        }
    }

    /// Whether a method that works on neighbours starts from landmarks, not from all the distances.
    pub fn starts_from_landmarks(self) -> bool {
        !self.euclidean && !self.precomputed && self.rows > EXACT_START_UP_TO as f64
    }

    /// The bytes that the start of a method that works on neighbours takes.
    pub fn scalable_start(self) -> f64 {
        if self.starts_from_landmarks() {
            landmark_scaling::memory(self.rows, self.columns, self.dims)
        } else {
            self.principal()
        }
    }

    /// The bytes of the search for `count` neighbours of each row.
    pub fn neighbor_search(self, count: f64) -> f64 {
        let needs_axes = self.starts_from_landmarks() && self.rows > EXACT_UP_TO as f64;
        let axes = if needs_axes {
            landmark_scaling::memory(self.rows, self.columns, SEARCH_AXES as f64)
        } else {
            0.0
        };
        self.rows * (SEARCH_BYTES_PER_VALUE * self.columns + BYTES_PER_FOUND_NEIGHBOR * count) + axes
    }

    /// The bytes of that search, and of the neighbours' graph.
    pub fn neighbors(self, count: f64) -> f64 {
        self.neighbor_search(count) + self.rows * BYTES_PER_LINK * count
    }
}

//! The shape of a fit, and the named sizes from which its memory is estimated.

use super::Space;
use super::principal::PrincipalAxes;

pub(crate) const F32_BYTES: f64 = size_of::<f32>() as f64;
pub(crate) const F64_BYTES: f64 = size_of::<f64>() as f64;

/// For each entry of an n × n matrix: the distances, one working matrix, and a margin.
pub(crate) const DENSE_BYTES_PER_PAIR: f64 = 2.0 * F64_BYTES + 2.0;
/// For each value of the table: the copies that a neighbour search makes.
pub(crate) const SEARCH_BYTES_PER_VALUE: f64 = 20.0;
/// For each neighbour of each row: its entry in the lists, and in their graph.
const BYTES_PER_NEIGHBOR: f64 = 100.0;
/// For each coordinate of the map: the history of a descent, or the basis of an eigensolver.
const SOLVER_BYTES_PER_COORDINATE: f64 = 200.0;
/// How many copies of a map are held while it is finished and returned.
const MAP_COPIES: f64 = 4.0;

#[derive(Clone, Copy)]
pub(crate) struct FitSize {
    pub rows: f64,
    pub columns: f64,
    pub dims: f64,
    pub euclidean: bool,
}

impl FitSize {
    pub fn of(space: &Space, dims: usize) -> Self {
        let [rows, columns, dims] = [space.len(), space.values().columns(), dims].map(|count| count as f64);
        Self { rows, columns, dims, euclidean: space.is_euclidean() }
    }

    /// The bytes of the table, and of the map with its duplicates.
    pub fn table(self) -> f64 {
        self.rows * (F64_BYTES * self.columns + MAP_COPIES * F64_BYTES * self.dims)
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

    /// The bytes of the search for `count` neighbours of each row, and of their graph.
    pub fn neighbors(self, count: f64) -> f64 {
        self.rows * (SEARCH_BYTES_PER_VALUE * self.columns + BYTES_PER_NEIGHBOR * count)
    }
}

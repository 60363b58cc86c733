//! The memory of a fit, and the landmarks that it takes when all the rows are too many. Both depend only on
//! the sizes and the budget.

use crate::error::Result;
use crate::exec::memory::{Demand, plannable};
use crate::numeric::eigen;
use crate::space::Space;
use crate::space::size::{DENSE_BYTES_PER_PAIR, F64_BYTES, FitSize, TableSize};
use crate::transform::nonparametric::placing_demand;
use crate::{MethodSpec, Run};

/// The neighbours in the graph of a spectral start, which is the costliest that `init` can ask for.
const SPECTRAL_START_NEIGHBORS: f64 = 15.0;
/// Landmarks are picked from a seeded pool of at most this many rows, or of as many as are wanted.
const MAX_POOL: usize = 6000;
/// Fewer landmarks than this are never chosen unasked.
const MIN_LANDMARKS: usize = 100;
/// A nested method's need for landmarks is judged at this dimension, so that all its cuts agree.
const NESTED_DIMS: usize = 100;
/// At this dimension, all that a nested method holds must also leave room for the command itself.
const NESTED_PLOTTED_DIMS: usize = 3;
/// The budget for each distance within the pool, so that their matrix takes at most a quarter of it.
const POOL_BYTES_PER_PAIR: f64 = 4.0 * F64_BYTES;
/// The pool is halved while it and the table take more than this share of what can be planned.
const POOL_SHARE: f64 = 0.8;
/// Landmarks that are chosen unasked leave this factor of room in the budget.
const HEADROOM: f64 = 2.0;
/// For each pair: the part of the default estimate's margin that no fit takes.
const UNUSED_BYTES_PER_PAIR: f64 = 1.0;
/// For each row of an n × n problem: the first vectors of an eigensolver's basis, and their products.
const BASIS_BYTES_PER_ROW: f64 = 2000.0;
/// For each fitted row: what a finished fit keeps for placing new ones, such as its edges in a graph.
const KEPT_BYTES_PER_ROW: f64 = 400.0;
/// For each column: the centres, means and ranges that any fit works out.
const BYTES_PER_COLUMN: f64 = 50.0;

/// A method, a table and a dimension, under some budget.
#[derive(Clone, Copy)]
pub(crate) struct FitMemory<'a> {
    pub table: TableSize,
    pub method: &'a MethodSpec,
    pub dims: usize,
    pub budget: f64,
}

impl<'a> FitMemory<'a> {
    pub fn new(data: &Space, method: &'a MethodSpec, dims: usize, run: &Run) -> Self {
        Self { table: TableSize::counting_distinct(data), method, dims, budget: run.budget() }
    }

    pub fn under(self, budget: f64) -> Self {
        Self { budget, ..self }
    }

    /// What a refusal calls the fit.
    pub fn name(self) -> String {
        format!("{} on {} rows", self.method.info().id, self.table.rows)
    }

    /// The run in which the fit's tables are held. If not even they fit, it is refused before any
    /// row is copied, and `bytes_under` tells what the whole work needs beside them.
    pub fn hold_tables(self, run: &Run, bytes_under: impl Fn(f64) -> f64) -> Result<Run> {
        let run = run.holding(self.tables());
        let copies = self.tables() > self.table.bytes();
        if copies && run.free() < 0.0 { Err(run.refusal(&self.name(), bytes_under)) } else { Ok(run) }
    }

    /// The rows that the method may be fitted on: all of them, or only the distinct ones.
    pub fn eligible(self) -> TableSize {
        self.table.subset(if self.method.info().fits_copies { self.table.rows } else { self.table.distinct })
    }

    /// The bytes of the table, and of any copy that the method is fitted on.
    pub fn tables(self) -> f64 {
        self.table.bytes() + self.table.training_bytes(self.method.info().fits_copies)
    }

    /// How many landmarks the method is fitted on, unless it is fitted on all the eligible rows.
    pub fn landmarks(self) -> Option<usize> {
        let (info, n) = (self.method.info(), self.eligible().rows);
        if let Some(given) = self.method.landmarks {
            return (3..n).contains(&given).then_some(given);
        }
        let size = self.eligible().fit(if info.nested { NESTED_DIMS } else { self.dims });
        let judged = Self { dims: if info.nested { NESTED_PLOTTED_DIMS } else { self.dims }, ..self };
        let table = F64_BYTES * size.rows * size.columns + size.maps();
        let fits = |landmarks: Option<usize>, headroom: f64| {
            let estimate = self.method.method.memory(FitSize { rows: landmarks.unwrap_or(n) as f64, ..size });
            table + headroom * estimate <= self.budget
                && self.tables() + judged.demand_on(landmarks).total() <= plannable(self.budget)
        };
        let (mut enough, mut too_many) = (MIN_LANDMARKS.max(self.dims + 1), n.min(info.max_landmarks + 1));
        if enough >= too_many || fits(None, 1.0) || !fits(Some(enough), HEADROOM) {
            return None;
        }
        while too_many - enough > 1 {
            let middle = enough.midpoint(too_many);
            *if fits(Some(middle), HEADROOM) { &mut enough } else { &mut too_many } = middle;
        }
        Some(enough)
    }

    /// How many rows `count` landmarks are picked from.
    pub fn pool(self, count: usize) -> usize {
        let affordable = (self.budget / POOL_BYTES_PER_PAIR).sqrt() as usize;
        let mut size = MAX_POOL.min(affordable).min(self.eligible().rows);
        while size > count && self.tables() + self.pool_bytes(size) > POOL_SHARE * plannable(self.budget) {
            size /= 2;
        }
        size.max(count)
    }

    fn pool_bytes(self, size: usize) -> f64 {
        let pool = self.table.subset(size);
        pool.bytes() + pool.panels() + F64_BYTES * (size as f64).powi(2)
    }

    /// The demand of the fit, beside its [`Self::tables`].
    pub fn demand(self) -> Demand {
        self.demand_on(self.landmarks())
    }

    fn demand_on(self, landmarks: Option<usize>) -> Demand {
        let fitted = landmarks.map_or(self.eligible(), |count| self.table.subset(count));
        let beside = self.table.fit(self.dims).maps() + BYTES_PER_COLUMN * self.table.columns as f64;
        let estimate = self.fitting_bytes(fitted);
        let fit = fitted.demand(estimate);
        let Some(count) = landmarks else { return fit.plus(beside) };
        let pool = self.table.subset(self.pool(count));
        let choosing = pool.demand(if pool.rows > count { self.pool_bytes(pool.rows) } else { 0.0 });
        let paths = count as f64 * (F64_BYTES * count as f64 + 5.0 * KEPT_BYTES_PER_ROW);
        let placing = placing_demand(fitted, self.table.rows, self.dims).plus(paths.min(estimate));
        fit.or(placing).plus(fitted.bytes()).or(choosing).plus(beside)
    }

    /// The method's own estimate for the `fitted` rows, with the steps that many methods share.
    fn fitting_bytes(self, fitted: TableSize) -> f64 {
        let (info, size) = (self.method.info(), fitted.fit(self.dims));
        let (mut bytes, pairs) = (self.method.method.memory(size), size.rows * size.rows);
        if info.parametric {
            return bytes;
        }
        if self.method.init.is_some() {
            bytes += size.maps() + size.scalable_start().max(size.neighbors(SPECTRAL_START_NEIGHBORS));
        }
        if bytes == size.per_pair(DENSE_BYTES_PER_PAIR) {
            bytes -= UNUSED_BYTES_PER_PAIR * pairs;
        }
        if fitted.rows <= eigen::DENSE_UP_TO || fitted.rows <= 2 * self.dims {
            bytes += (eigen::DENSE_BYTES + F64_BYTES) * pairs;
        } else if bytes >= pairs {
            bytes += BASIS_BYTES_PER_ROW * size.rows;
        }
        // A descent starts from the principal coordinates, and may already hold its distances by then.
        let distances = F64_BYTES * pairs * f64::from(bytes >= F64_BYTES * pairs);
        let start = if info.nested || !size.euclidean { 0.0 } else { size.principal() + distances };
        (bytes + fitted.panels()).max(start)
    }

    /// The bytes that the finished fit keeps: its map, and its rule for new rows.
    pub fn kept(self) -> f64 {
        let landmarks = self.landmarks().map_or(0.0, |count| self.table.subset(count).bytes());
        let size = self.table.fit(self.dims);
        let rule = match self.method.info() {
            info if info.linear && size.euclidean => 2.0 * F64_BYTES * (size.dims + 1.0) * size.columns,
            info if info.parametric => self.method.method.memory(size) / 4.0,
            _ => KEPT_BYTES_PER_ROW * self.landmarks().unwrap_or(self.table.rows) as f64,
        };
        size.maps() + landmarks + rule
    }

    /// The demand of the fit, and then of a step that follows while the fit is kept.
    pub fn demand_then(self, next: Demand) -> Demand {
        self.demand().or(next.plus(self.kept()))
    }
}

//! A set of points, with everything that depends on it alone computed once.

mod approximate;
pub(crate) mod cache;
mod content_order;
pub(crate) mod distances;
pub(crate) mod exact_search;
mod f32_distances;
pub(crate) mod graph;
mod labels;
pub(crate) mod neighbors;
mod paths;
pub(crate) mod principal;
pub(crate) mod projection;
pub(crate) mod size;
pub(crate) mod ties;

pub(crate) use labels::Labels;

use crate::error::{Result, ensure};
use crate::exec::memory::Demand;
use crate::{Matrix, Run};
use cache::{Cache, CacheKey};
use size::TableSize;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

/// What the numbers of a [`Space`] mean.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Geometry {
    Euclidean,
    Manhattan,
    Precomputed,
}

/// Which rows repeat one another.
pub(crate) struct Duplicates {
    /// The first of each set of equal rows.
    pub distinct: Vec<usize>,
    /// Each row's place in `distinct`.
    pub of: Vec<usize>,
}

impl Duplicates {
    fn by_key<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Self {
        let (mut seen, mut distinct) = (HashMap::new(), Vec::new());
        let of = keys.enumerate().map(|(row, key)| {
            *seen.entry(key).or_insert_with(|| {
                distinct.push(row);
                distinct.len() - 1
            })
        });
        Self { of: of.collect(), distinct }
    }
}

/// A row that hashes and compares by value, so that −0 equals 0.
#[derive(PartialEq)]
struct RowKey<'a>(&'a [f64]);

impl Eq for RowKey<'_> {}

impl Hash for RowKey<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let mix = |mixed: u64, value: &f64| {
            (mixed.rotate_left(23) ^ (value + 0.0).to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        // Four independent hashes hide the latency of the multiplications.
        let (fours, rest) = self.0.as_chunks::<4>();
        let start = [rest.iter().fold(0, mix); 4];
        fours
            .iter()
            .fold(start, |mixed, four| std::array::from_fn(|at| mix(mixed[at], &four[at])))
            .hash(state);
    }
}

/// The rows of a table or of a map, and how far apart they are.
pub(crate) struct Space {
    values: Arc<Matrix>,
    geometry: Geometry,
    labels: Option<Labels>,
    duplicates: OnceLock<Duplicates>,
    tie_share: OnceLock<f64>,
    distinct: OnceLock<Box<Space>>,
    labelled: OnceLock<Box<SelectedRows>>,
    content_order: OnceLock<Box<SelectedRows>>,
    distinct_content_order: OnceLock<Box<SelectedRows>>,
    cache: Cache,
}

/// Some rows of a space, as a space of their own.
pub(crate) struct SelectedRows {
    /// Where each of them is in the whole.
    pub rows: Vec<usize>,
    pub space: Space,
}

impl Space {
    pub fn new(values: Matrix, geometry: Geometry, labels: Option<Labels>) -> Self {
        Self {
            values: Arc::new(values),
            geometry,
            labels,
            duplicates: OnceLock::new(),
            tie_share: OnceLock::new(),
            distinct: OnceLock::new(),
            labelled: OnceLock::new(),
            content_order: OnceLock::new(),
            distinct_content_order: OnceLock::new(),
            cache: Cache::default(),
        }
    }

    pub fn shared(values: Arc<Matrix>, geometry: Geometry) -> Self {
        Self { values, ..Self::new(Matrix::default(), geometry, None) }
    }

    /// The points and how their distances are measured, unless the distances were given.
    pub fn points(&self) -> Option<(Arc<Matrix>, Geometry)> {
        self.width().map(|_| (self.values.clone(), self.geometry))
    }

    pub fn euclidean(points: Matrix) -> Self {
        Self::new(points, Geometry::Euclidean, None)
    }

    /// A space of other `points`, whose cache shares this one's budget.
    pub fn sibling(&self, points: Matrix) -> Self {
        Self { cache: self.cache.sibling(), ..Self::euclidean(points) }
    }

    pub fn len(&self) -> usize {
        self.values.rows()
    }

    /// The coordinates, or the precomputed distances.
    pub fn values(&self) -> &Matrix {
        &self.values
    }

    pub fn is_euclidean(&self) -> bool {
        self.geometry == Geometry::Euclidean
    }

    /// The numbers, if they are coordinates under Euclidean distance.
    pub fn coordinates(&self) -> Result<&Matrix> {
        ensure!(self.is_euclidean(), "it needs coordinates, which manhattan and precomputed distances lack");
        Ok(&self.values)
    }

    /// The number of columns, or `None` for precomputed distances.
    pub fn width(&self) -> Option<usize> {
        match self.geometry {
            Geometry::Euclidean | Geometry::Manhattan => Some(self.values.columns()),
            Geometry::Precomputed => None,
        }
    }

    pub fn duplicates(&self) -> &Duplicates {
        self.duplicates
            .get_or_init(|| Duplicates::by_key((0..self.len()).map(|row| RowKey(self.values.row(row)))))
    }

    /// The space without its repeated rows.
    pub fn distinct(&self) -> &Space {
        match &self.duplicates().distinct {
            rows if rows.len() == self.len() => self,
            rows => self.distinct.get_or_init(|| Box::new(self.subset(rows))),
        }
    }

    pub fn select(&self, rows: Vec<usize>) -> SelectedRows {
        SelectedRows { space: self.subset(&rows), rows }
    }

    pub fn subset(&self, rows: &[usize]) -> Space {
        let values = match self.geometry {
            Geometry::Precomputed => {
                Matrix::from_fn(rows.len(), rows.len(), |i, j| self.values[(rows[i], rows[j])])
            }
            Geometry::Euclidean | Geometry::Manhattan => self.values.select_rows(rows),
        };
        let labels = self.labels.as_ref().map(|labels| labels.subset(rows.iter().copied()));
        Self { cache: self.cache.sibling(), ..Self::new(values, self.geometry, labels) }
    }

    fn size(&self) -> TableSize {
        TableSize::of(self)
    }

    /// The bytes of the table, and of the copies that fits have made of it.
    pub fn bytes(&self) -> f64 {
        let reordered =
            [&self.content_order, &self.distinct_content_order].into_iter().filter_map(OnceLock::get);
        let copies = reordered.map(|selected| &selected.space).chain(self.distinct.get().map(Box::as_ref));
        self.size().bytes() + copies.map(Space::bytes).sum::<f64>()
    }

    /// The run of a step that has this `demand`. Cached values that would be in its way are dropped.
    pub fn make_room(&self, demand: Demand, run: &Run) -> Run {
        let run = run.leaving(demand);
        self.cache.trim(run.cache);
        run
    }

    pub fn clear_caches(&self) {
        self.cache.trim(0);
    }

    /// Computes a value once for each `key`, which is its kind and what it depends on, and keeps it if its
    /// `bytes` fit the cache. Never call this inside a parallel loop: it may wait for another task.
    pub fn cached<T: Send + Sync + 'static>(
        &self,
        key: (CacheKey<T>, impl Hash),
        bytes: usize,
        run: &Run,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.cache.slot(key, bytes, run).unwrap_or_default().get(run, compute)
    }

    /// Like [`Self::cached`], for a value that is not worth computing unless it can be kept.
    pub fn cached_if_room<T: Send + Sync + 'static>(
        &self,
        key: (CacheKey<T>, impl Hash),
        bytes: usize,
        run: &Run,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Option<Arc<T>>> {
        self.cache.slot(key, bytes, run).map(|slot| slot.get(run, compute)).transpose()
    }
}

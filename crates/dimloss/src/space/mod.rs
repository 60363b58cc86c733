//! A set of points, with everything that depends on it alone computed once.

mod approximate;
pub(crate) mod cache;
mod content_order;
mod dissimilarity;
pub(crate) mod distances;
pub(crate) mod exact_search;
mod f32_distances;
pub(crate) mod graph;
pub(crate) mod kd_tree;
mod labels;
pub(crate) mod landmark_scaling;
pub(crate) mod neighbors;
mod panels;
mod paths;
pub(crate) mod presence;
pub(crate) mod principal;
pub(crate) mod projection;
pub(crate) mod size;
mod sparse_rows;
pub(crate) mod ties;

pub(crate) use labels::Labels;

use crate::error::{Result, ensure};
use crate::exec::memory::Demand;
use crate::{Matrix, Run};
use cache::{Cache, CacheKey};
use presence::Presence;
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
    BrayCurtis,
    Jaccard,
    /// Numbers are in units of their range, categories are whole numbers, and a missing cell is NaN.
    Gower,
}

impl Geometry {
    /// The word by which users choose it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Euclidean => "euclidean",
            Self::Manhattan => "manhattan",
            Self::Precomputed => "precomputed",
            Self::BrayCurtis => "braycurtis",
            Self::Jaccard => "jaccard",
            Self::Gower => "gower",
        }
    }

    /// Whether it is one of the coefficients from 0 to 1, which are not the length of a difference of rows.
    pub fn is_dissimilarity(self) -> bool {
        match self {
            Self::BrayCurtis | Self::Jaccard | Self::Gower => true,
            Self::Euclidean | Self::Manhattan | Self::Precomputed => false,
        }
    }

    /// Whether its maps are what ecologists call ordinations, which are published with their stress or their
    /// axes' shares of the variance.
    pub fn is_ordinated(self) -> bool {
        self.is_dissimilarity() || self == Self::Precomputed
    }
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

/// A cell's bits, which are the same for −0 and 0, and for every NaN.
fn canonical_bits(cell: f64) -> u64 {
    if cell.is_nan() { u64::MAX } else { (cell + 0.0).to_bits() }
}

/// Whether two rows have equal values, and lack the same cells.
pub(crate) fn is_same_row(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(&a, &b)| canonical_bits(a) == canonical_bits(b))
}

/// A row that hashes and compares by its [`canonical_bits`].
struct RowKey<'a>(&'a [f64]);

impl PartialEq for RowKey<'_> {
    fn eq(&self, other: &Self) -> bool {
        is_same_row(self.0, other.0)
    }
}

impl Eq for RowKey<'_> {}

impl Hash for RowKey<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let mix = |mixed: u64, value: &f64| {
            (mixed.rotate_left(23) ^ canonical_bits(*value)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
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
    /// The layout that descents start from, in the place of their own.
    start: Option<Matrix>,
    duplicates: OnceLock<Duplicates>,
    tie_share: OnceLock<f64>,
    /// The cells that are not zero, for Jaccard's distance.
    non_zero: OnceLock<Presence>,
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
            start: None,
            duplicates: OnceLock::new(),
            tie_share: OnceLock::new(),
            non_zero: OnceLock::new(),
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

    /// A [sibling](Self::sibling) whose `points` have the labels of this space's rows.
    pub fn with_points(&self, points: Matrix) -> Self {
        Self { labels: self.labels.clone(), ..self.sibling(points) }
    }

    /// The same rows, on which every descent begins at `start`. No cached fit is shared with it.
    pub fn starting_at(&self, start: Matrix) -> Self {
        let (labels, cache) = (self.labels.clone(), self.cache.sibling());
        Self { labels, cache, start: Some(start), ..Self::shared(self.values.clone(), self.geometry) }
    }

    /// The same rows under other `distances`.
    pub fn with_distances(&self, distances: Matrix) -> Self {
        Self {
            cache: self.cache.sibling(),
            start: self.start.clone(),
            ..Self::new(distances, Geometry::Precomputed, None)
        }
    }

    pub fn start(&self) -> Option<&Matrix> {
        self.start.as_ref()
    }

    pub fn len(&self) -> usize {
        self.values.rows()
    }

    /// The coordinates, or the precomputed distances.
    pub fn values(&self) -> &Matrix {
        &self.values
    }

    pub fn geometry(&self) -> Geometry {
        self.geometry
    }

    pub fn is_euclidean(&self) -> bool {
        self.geometry == Geometry::Euclidean
    }

    /// The numbers, if they are coordinates under Euclidean distance.
    pub fn coordinates(&self) -> Result<&Matrix> {
        ensure!(self.is_euclidean(), "it needs coordinates, which {} distances lack", self.geometry.name());
        Ok(&self.values)
    }

    /// The number of columns, or `None` for precomputed distances.
    pub fn width(&self) -> Option<usize> {
        (self.geometry != Geometry::Precomputed).then_some(self.values.columns())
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
        let values = match self.width() {
            None => Matrix::from_fn(rows.len(), rows.len(), |i, j| self.values[(rows[i], rows[j])]),
            Some(_) => self.values.select_rows(rows),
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

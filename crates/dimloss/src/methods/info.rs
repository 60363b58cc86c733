//! A method's entry in the registry.

use super::Fit;
use super::range::SearchRange;
use crate::Run;
use crate::error::Result;
use crate::space::Space;
use crate::space::size::{DENSE_BYTES_PER_PAIR, FitSize};
use crate::spec::params::{self, Parameter, Params};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;

/// A method with its parameters set; they are the fields of the type.
pub(crate) trait Method: Send + Sync {
    /// Refuses what is known to be impossible from the data's shape and the parameters.
    fn check(&self, _space: &Space, _dims: usize) -> Result<()> {
        Ok(())
    }

    /// About the most bytes that a fit holds at once: by default, two n × n matrices.
    fn memory(&self, size: FitSize) -> f64 {
        size.per_pair(DENSE_BYTES_PER_PAIR)
    }

    /// The measure that the method optimises, if it is one of those that judge maps.
    fn objective(&self, _rows: usize) -> Option<crate::MeasureSpec> {
        None
    }

    /// Returns `dims` axes, or fewer if no more are usable.
    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit>;
}

/// A method, and the values of all its parameters.
type Parsed = (Arc<dyn Method>, Params);

/// What a method is, and what it can do.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct MethodInfo {
    /// The method's name in a spec.
    pub id: &'static str,
    /// Other names that a spec accepts for it.
    pub aliases: &'static [&'static str],
    /// What it does, in a sentence.
    pub summary: &'static str,
    /// Where it was published.
    pub source: &'static str,
    /// Whether the map is a linear function of the rows.
    pub linear: bool,
    /// What it tries to keep.
    pub preserves: &'static str,
    /// How the map is found: "direct", "dense spectral", "sparse spectral" or "descent".
    pub solver: &'static str,
    /// Whether it learns a function, so that its model holds no training rows.
    pub parametric: bool,
    /// Whether it can rebuild rows from the map, which `reconstruction_error` needs.
    pub inverse: bool,
    /// Whether a map with fewer dimensions is the first columns of one with more.
    pub nested: bool,
    /// Whether it sees the class labels.
    pub supervised: bool,
    /// Whether its repeats differ.
    pub random: bool,
    /// How it places new rows.
    pub new_rows: &'static str,
    /// What it needs, and how many dimensions it can give.
    pub limits: &'static str,
    /// How its time grows with n rows, D columns, d dimensions and k neighbours.
    pub cost: &'static str,
    /// Whether it needs coordinates under Euclidean distance, which `limits` then says in words.
    #[doc(hidden)]
    #[serde(skip)]
    pub needs_coordinates: bool,
    /// A comparison includes it by default up to this many rows.
    #[doc(hidden)]
    #[serde(skip)]
    pub default_up_to: usize,
    /// Below this many rows, only a quick comparison does, since a slower method does its job better.
    #[doc(hidden)]
    #[serde(skip)]
    pub default_from: usize,
    /// Whether even a quick comparison includes it, up to that size.
    #[serde(skip)]
    pub(crate) is_quick: bool,
    /// Whether people look for clusters in its maps, so that a verdict weighs it against a rank-optimal one for that.
    #[serde(skip)]
    pub(crate) shows_clusters: bool,
    /// Whether it descends to keep the data's own distances, which it can do ever better in more dimensions.
    #[serde(skip)]
    pub(crate) keeps_distances: bool,
    /// Whether a comparison includes it by default under the cosine and correlation metrics alone.
    #[doc(hidden)]
    #[serde(skip)]
    pub for_directions: bool,
    /// Whether a comparison includes it by default under Bray-Curtis, Jaccard and Gower alone. It then goes
    /// by its first alias, as it does in the fields that use those.
    #[doc(hidden)]
    #[serde(skip)]
    pub for_dissimilarities: bool,
    /// Its name in full, if its id also stands for a better-known method. Advice then gives both.
    #[doc(hidden)]
    #[serde(skip)]
    pub full_name: Option<&'static str>,
    /// Whether its axes are eigenvectors, whose arbitrary signs are then fixed by a rule.
    #[serde(skip)]
    pub(crate) oriented: bool,
    /// Whether repeated rows take part in the fit, instead of being copied afterwards.
    #[serde(skip)]
    pub(crate) fits_copies: bool,
    /// Whether it descends from a layout, which `init` can choose.
    #[serde(skip)]
    pub(crate) takes_init: bool,
    /// The most landmarks that it takes unasked; 0 if it never takes any.
    #[serde(skip)]
    pub(crate) max_landmarks: usize,
    /// The parameters that a search tries.
    #[serde(skip)]
    pub(crate) ranges: &'static [(&'static str, SearchRange)],
    /// Rough nanoseconds of one core for n rows and d dimensions.
    #[serde(skip)]
    pub(crate) time: fn(f64, f64) -> f64,
    /// Further nanoseconds for each cell of the table, if the method reads it again and again.
    #[serde(skip)]
    pub(crate) time_per_cell: f64,
    /// The method's settings in Gracia et al. (2014), as a spec spells them; `None` if they did not use
    /// it.
    #[serde(skip)]
    pub(crate) paper: Option<fn(&Space) -> String>,
    #[serde(skip)]
    pub(crate) parse: fn(&str, &Params) -> Result<Parsed>,
    #[serde(skip)]
    pub(crate) describe: fn() -> Vec<Parameter>,
}

/// A method whose parameters can be parsed, stored and described.
pub(crate) trait Registered: Method + Serialize + DeserializeOwned + JsonSchema + 'static {}
impl<M: Method + Serialize + DeserializeOwned + JsonSchema + 'static> Registered for M {}

pub(super) const BY_INTERPOLATION: &str = "interpolates among its neighbours";

/// One template for each family, from which an entry states what differs. The parameters are the fields of
/// `M`.
impl MethodInfo {
    /// A method that takes the leading eigenvectors of an n × n matrix.
    pub(crate) const fn dense<M: Registered>() -> Self {
        Self {
            id: "",
            aliases: &[],
            summary: "",
            source: "",
            linear: false,
            preserves: "distances",
            solver: "dense spectral",
            parametric: false,
            inverse: false,
            nested: true,
            supervised: false,
            random: false,
            new_rows: "Nyström's formula",
            limits: "Up to n − 1 dimensions.",
            cost: "n² (D + d)",
            needs_coordinates: false,
            default_up_to: 0,
            default_from: 0,
            is_quick: false,
            shows_clusters: false,
            keeps_distances: false,
            for_directions: false,
            for_dissimilarities: false,
            full_name: None,
            oriented: true,
            fits_copies: false,
            takes_init: false,
            max_landmarks: 2000,
            time: |n, d| n * n * (40.0 + 3.0 * d),
            time_per_cell: 0.0,
            ranges: &[],
            paper: None,
            parse: |id, given| {
                let method: M = params::parse(id, given)?;
                let values = params::values(&method);
                Ok((Arc::new(method), values))
            },
            describe: params::describe::<M>,
        }
    }

    /// A method that takes the last eigenvectors of a sparse matrix on the neighbour graph.
    pub(crate) const fn sparse<M: Registered>() -> Self {
        Self {
            preserves: "local linear structure",
            solver: "sparse spectral",
            new_rows: BY_INTERPOLATION,
            limits: "Needs coordinates. Up to n − 1 dimensions.",
            cost: "n² D, and a sparse factorisation",
            needs_coordinates: true,
            ..Self::dense::<M>()
        }
    }

    /// A method that moves the coordinates until a loss over all pairs is least.
    pub(crate) const fn descent<M: Registered>() -> Self {
        Self {
            solver: "descent",
            nested: false,
            random: true,
            oriented: false,
            takes_init: true,
            new_rows: "minimises the row's own cost",
            cost: "n² d a step",
            time: |n, d| n * n * (60.0 + 6.0 * d),
            ..Self::dense::<M>()
        }
    }

    /// A method that finds a linear map of the columns.
    pub(crate) const fn projection<M: Registered>() -> Self {
        Self {
            linear: true,
            preserves: "variance",
            parametric: true,
            new_rows: "projects",
            limits: "Needs coordinates. Up to min(D, n − 1) dimensions.",
            cost: "n D min(n, D)",
            needs_coordinates: true,
            is_quick: true,
            fits_copies: true,
            max_landmarks: 0,
            time: |n, d| n * (500.0 + 20.0 * d),
            ..Self::dense::<M>()
        }
    }

    /// A method that trains a nonlinear function on the rows.
    pub(crate) const fn learnt<M: Registered>() -> Self {
        Self {
            preserves: "the rows themselves",
            parametric: true,
            inverse: true,
            takes_init: false,
            needs_coordinates: true,
            max_landmarks: 0,
            ..Self::descent::<M>()
        }
    }

    /// The method with its default parameters.
    pub(super) fn with_defaults(&self) -> Result<Arc<dyn Method>> {
        (self.parse)(self.id, &Params::new()).map(|(method, _)| method)
    }

    /// The names of the parameters that a search tries.
    pub fn tunable(&self) -> Vec<&'static str> {
        self.ranges.iter().map(|&(name, _)| name).collect()
    }

    /// The method's parameters, `init` and `landmarks` among them if it takes those.
    pub fn parameters(&self) -> Vec<Parameter> {
        let mut parameters = (self.describe)();
        parameters.extend(self.takes_init.then(|| Parameter {
            name: "init".into(),
            kind: "string",
            default: None,
            help: "Where the descent starts: pca, spectral, random, or in Python an array; by default the method's own start."
                .into(),
        }));
        parameters.extend(
            (self.max_landmarks > 0).then(|| Parameter {
                name: "landmarks".into(),
                kind: "integer",
                default: None,
                help: "Fits this many rows and places the others; by default all, unless they pass the memory budget."
                    .into(),
            }),
        );
        parameters
    }
}

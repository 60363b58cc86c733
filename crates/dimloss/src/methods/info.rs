//! A method's entry in the registry.

use super::Fit;
use crate::params::{self, Parameter, Params};
use crate::space::Space;
use crate::{Result, Run};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;

/// A method with its parameters set; they are the fields of the type.
pub(crate) trait Method: Send + Sync {
    /// Refuses what is known to be impossible from the data's shape and the parameters.
    fn check(&self, space: &Space, dims: usize) -> Result<()>;

    /// About the most bytes that a fit holds at once: by default, two n × n matrices.
    fn memory(&self, space: &Space, _dims: usize) -> f64 {
        18.0 * (space.len() as f64).powi(2)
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
    /// Its name in a spec.
    pub id: &'static str,
    /// What it does, in a sentence.
    pub summary: &'static str,
    /// Where it was published.
    pub source: &'static str,
    /// Whether a map with fewer dimensions is the first columns of one with more.
    pub nested: bool,
    /// Whether it sees the class labels.
    pub supervised: bool,
    /// Whether its repeats differ.
    pub random: bool,
    /// What it needs, and how many dimensions it can give.
    pub limits: &'static str,
    /// A comparison includes it by default up to this many rows.
    pub default_up_to: usize,
    /// Whether repeated rows take part in the fit, instead of being copied afterwards.
    #[serde(skip)]
    pub(crate) fits_copies: bool,
    /// Rough nanoseconds for n rows and d dimensions, by which costly fits are started first.
    #[serde(skip)]
    pub(crate) cost: fn(f64, f64) -> f64,
    /// Its settings in Gracia et al. (2014), as a spec spells them; `None` if they did not use it.
    #[serde(skip)]
    pub(crate) paper: Option<fn(&Space) -> String>,
    #[serde(skip)]
    pub(crate) parse: fn(&str, &Params) -> Result<Parsed>,
    #[serde(skip)]
    pub(crate) describe: fn() -> Vec<Parameter>,
}

impl MethodInfo {
    /// The start of the entry of a nested method of the paper, whose parameters are the fields of `M`.
    pub(crate) const fn of<M: Method + Serialize + DeserializeOwned + JsonSchema + 'static>() -> Self {
        Self {
            id: "",
            summary: "",
            source: "",
            nested: true,
            supervised: false,
            random: false,
            limits: "Up to n − 1 dimensions.",
            default_up_to: 5_000,
            fits_copies: false,
            cost: |n, d| n * n * (100.0 + 4.0 * d),
            paper: Some(|_| String::new()),
            parse: |id, given| {
                let method: M = params::parse(id, given)?;
                let values = params::values(&method);
                Ok((Arc::new(method), values))
            },
            describe: params::describe::<M>,
        }
    }

    /// Its parameters.
    pub fn parameters(&self) -> Vec<Parameter> {
        (self.describe)()
    }
}

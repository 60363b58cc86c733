//! A method as a user names it.

use super::info::{Method, MethodInfo};
use super::init::Init;
use super::methods;
use crate::error::{Fault, Result, ensure};
use crate::note;
use crate::note::{Action, Spelling};
use crate::space::Space;
use crate::spec::params::{self, Params};
use crate::{Error, Matrix};
use std::sync::Arc;

/// A method with its parameters, parsed from text such as `isomap:n_neighbors=12`.
#[derive(Clone)]
pub struct MethodSpec {
    text: String,
    /// The method's id, or the alias by which it was asked for.
    name: &'static str,
    info: &'static MethodInfo,
    given: Box<Params>,
    /// Every parameter; those that depend on the data are null.
    pub(crate) resolved: Params,
    pub(crate) method: Arc<dyn Method>,
    pub(crate) landmarks: Option<usize>,
    pub(crate) init: Option<Init>,
    /// The array of [`Init::Array`], with a row for each row of the data.
    pub(crate) start: Option<Arc<Matrix>>,
}

/// The parameters that many methods have beside their own.
#[derive(serde::Deserialize)]
struct SharedParams {
    landmarks: Option<std::num::NonZeroUsize>,
    init: Option<Init>,
}

impl std::str::FromStr for MethodSpec {
    type Err = Error;

    fn from_str(spec: &str) -> Result<Self, Error> {
        Self::parse(spec).map_err(|fault| fault.spelt(Spelling::default()))
    }
}

impl MethodSpec {
    /// Like `str::parse`, with a fault that the caller spells.
    #[doc(hidden)]
    pub fn parse(spec: &str) -> Result<Self> {
        let (id, given) = params::split(spec)?;
        let named = methods()
            .iter()
            .flat_map(|info| [&info.id].into_iter().chain(info.aliases).map(move |&name| (info, name)));
        let names = named.clone().map(|(_, name)| name);
        let unknown =
            || params::unknown("method", &id, names, note!("{} shows them all", Action::ListMethods));
        let (info, name) = named.clone().find(|&(_, name)| name == id).ok_or_else(unknown)?;
        Self::new(info, name, given)
    }

    fn new(info: &'static MethodInfo, name: &'static str, given: Params) -> Result<Self> {
        params::check_names(name, &given, &info.parameters())?;
        let (shared, own): (Params, Params) =
            given.clone().into_iter().partition(|(name, _)| ["landmarks", "init"].contains(&name.as_str()));
        let SharedParams { landmarks, init } = params::parse(name, &shared)?;
        let (method, mut resolved) = (info.parse)(name, &own)?;
        resolved.extend(shared.get("init").map(|init| ("init".into(), init.clone())));
        let (text, landmarks) = (params::join(name, &given), landmarks.map(usize::from));
        Ok(Self { text, name, info, given: given.into(), resolved, method, landmarks, init, start: None })
    }

    /// Has a descent begin at `start`, which has a row for each row of the data. Only its shape counts: it is
    /// centred and brought to the size that the method needs.
    pub fn init(&self, start: Matrix) -> Result<Self, Error> {
        let array = Params::from_iter([("init".into(), "array".into())]);
        let spec = self.with(array).map_err(|fault| fault.spelt(Spelling::default()))?;
        Ok(Self { start: Some(start.into()), ..spec })
    }

    /// Refuses an array to start from that does not suit a map of `rows` and `dims`.
    pub(crate) fn check_start(&self, rows: usize, dims: usize) -> Result<()> {
        let Some(start) = &self.start else {
            ensure!(self.init != Some(Init::Array), "an array for init goes with one fit, in Python or Rust");
            return Ok(());
        };
        let shape = (start.rows(), start.columns());
        ensure!(shape == (rows, dims), "init has the shape {shape:?}, and the map ({rows}, {dims})");
        ensure!(start.values().iter().all(|value| value.is_finite()), "init has a number that is not finite");
        Ok(())
    }

    /// The methods that are `chosen`, with their default parameters.
    pub(crate) fn those(chosen: impl Fn(&MethodInfo) -> bool) -> Vec<Self> {
        methods()
            .iter()
            .filter(|info| chosen(info))
            .filter_map(|info| Self::new(info, info.id, Params::new()).ok())
            .collect()
    }

    /// Every method, with its default parameters.
    pub fn all() -> Vec<Self> {
        Self::those(|_| true)
    }

    /// The twelve methods of Gracia et al. (2014), with their default parameters.
    pub fn paper() -> Vec<Self> {
        Self::those(|info| info.paper.is_some())
    }

    /// The spec as it could be typed, which is its key in results.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The method's entry in the registry.
    pub fn info(&self) -> &'static MethodInfo {
        self.info
    }

    /// Refuses what the method's own check refuses, and data that lacks what its entry says it needs.
    pub(crate) fn check(&self, space: &Space, dims: usize) -> Result<()> {
        if self.info.needs_coordinates && space.geometry().is_dissimilarity() {
            let lack = space.coordinates().map(drop);
            lack.map_err(|fault| {
                Fault::Data(note!("{}; pcoa, nmds and umap need only distances", fault.note()))
            })?;
        }
        self.method.check(space, dims)?;
        if self.info.supervised {
            space.labels()?;
        }
        if self.info.needs_coordinates {
            space.coordinates()?;
        }
        Ok(())
    }

    /// This spec under the method's first alias, if it has one.
    pub(crate) fn by_alias(self) -> Self {
        let name = self.info.aliases.first().copied().unwrap_or(self.name);
        Self { text: params::join(name, &self.given), name, ..self }
    }

    /// Whether the spec leaves a parameter open.
    pub(crate) fn is_free(&self, name: &str) -> bool {
        !self.given.contains_key(name) && (name != "n_neighbors" || !self.given.contains_key("radius"))
    }

    /// This spec with `more` settings.
    pub(crate) fn with(&self, more: Params) -> Result<Self> {
        let spec =
            Self::new(self.info, self.name, Params::clone(&self.given).into_iter().chain(more).collect())?;
        Ok(Self { start: self.start.clone(), ..spec })
    }

    /// This spec with the settings of Gracia et al. (2014) for the parameters that it leaves open. Those
    /// that a search covers stay open if it is to be `tuned`.
    pub(crate) fn as_published(&self, space: &Space, tuned: bool) -> Result<Self> {
        let settings = self.info.paper.map(|settings| settings(space)).unwrap_or_default();
        let mut given = params::split(&settings)?.1;
        let searched = |name: &str| tuned && self.info.ranges.iter().any(|&(known, _)| known == name);
        given.retain(|name, _| self.is_free(name) && !searched(name));
        given.extend(Params::clone(&self.given));
        Self::new(self.info, self.name, given)
    }
}

impl std::fmt::Display for MethodSpec {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(&self.text)
    }
}

impl std::fmt::Debug for MethodSpec {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text.fmt(formatter)
    }
}

impl crate::exec::executor::Typed for MethodSpec {
    fn typed(&self) -> String {
        self.text.clone()
    }
}

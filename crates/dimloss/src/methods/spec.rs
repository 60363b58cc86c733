//! A method as a user names it.

use super::info::{Method, MethodInfo};
use super::methods;
use crate::Error;
use crate::error::{Fault, Result};
use crate::note;
use crate::note::{Action, Spelling};
use crate::space::Space;
use crate::spec::params::{self, Params};
use std::sync::Arc;

/// A method with its parameters, parsed from text such as `isomap:n_neighbors=12`.
#[derive(Clone)]
pub struct MethodSpec {
    text: String,
    /// The method's id, or the alias by which it was asked for.
    name: &'static str,
    info: &'static MethodInfo,
    given: Params,
    /// Every parameter; those that depend on the data are null.
    pub(crate) resolved: Params,
    pub(crate) method: Arc<dyn Method>,
    pub(crate) landmarks: Option<usize>,
}

/// The parameter that a costly method has beside its own.
#[derive(serde::Deserialize)]
struct LandmarksParam {
    landmarks: std::num::NonZeroUsize,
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
        let mut own = given.clone();
        let landmarks =
            own.shift_remove("landmarks").map(|count| Params::from_iter([("landmarks".into(), count)]));
        let landmarks = landmarks.map(|given| params::parse::<LandmarksParam>(name, &given)).transpose()?;
        let (method, resolved) = (info.parse)(name, &own)?;
        let landmarks = landmarks.map(|given| given.landmarks.get());
        Ok(Self { text: params::join(name, &given), name, info, given, resolved, method, landmarks })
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
        Self::new(self.info, self.name, self.given.clone().into_iter().chain(more).collect())
    }

    /// This spec with the settings of Gracia et al. (2014) for the parameters that it leaves open. Those
    /// that a search covers stay open if it is to be `tuned`.
    pub(crate) fn as_published(&self, space: &Space, tuned: bool) -> Result<Self> {
        let settings = self.info.paper.map(|settings| settings(space)).unwrap_or_default();
        let mut given = params::split(&settings)?.1;
        let searched = |name: &str| tuned && self.info.ranges.iter().any(|&(known, _)| known == name);
        given.retain(|name, _| self.is_free(name) && !searched(name));
        given.extend(self.given.clone());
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

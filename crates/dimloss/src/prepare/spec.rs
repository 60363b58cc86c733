//! A preparation step as a user names it.

use super::registry::{StepInfo, steps};
use crate::Error;
use crate::error::Result;
use crate::note;
use crate::note::{Action, Spelling};
use crate::spec::params::{self, Params};

/// A preparation step with its parameters, parsed from text such as `pca:dims=30`.
#[derive(Clone)]
pub struct StepSpec {
    text: String,
    info: &'static StepInfo,
    pub(super) given: Params,
}

impl std::str::FromStr for StepSpec {
    type Err = Error;

    fn from_str(spec: &str) -> Result<Self, Error> {
        Self::parse(spec).map_err(|fault| fault.spelt(Spelling::default()))
    }
}

impl StepSpec {
    /// Like `str::parse`, with a fault that the caller spells.
    #[doc(hidden)]
    pub fn parse(spec: &str) -> Result<Self> {
        let (id, given) = params::split(spec)?;
        let ids = steps().iter().map(|info| info.id);
        let unknown = || params::unknown("step", &id, ids, note!("{} shows them all", Action::ListSteps));
        let info = steps().iter().find(|info| info.id == id).ok_or_else(unknown)?;
        params::check_names(info.id, &given, &info.parameters())?;
        (info.check)(&given)?;
        Ok(Self { text: params::join(info.id, &given), info, given })
    }

    /// The spec as it could be typed.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The step's entry in the registry.
    pub fn info(&self) -> &'static StepInfo {
        self.info
    }

    /// Whether it stands for steps that the table decides.
    #[doc(hidden)]
    pub fn is_auto(&self) -> bool {
        self.info.fit.is_none()
    }

    /// Whether it may turn categories into features.
    #[doc(hidden)]
    pub fn encodes_categories(&self) -> bool {
        self.info.about.encodes_categories
    }

    /// Whether it may read a sparse table without making it dense.
    #[doc(hidden)]
    pub fn reads_sparse(&self) -> bool {
        self.info.about.reads_sparse
    }
}

impl std::fmt::Display for StepSpec {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(&self.text)
    }
}

impl std::fmt::Debug for StepSpec {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text.fmt(formatter)
    }
}

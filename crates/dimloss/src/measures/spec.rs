//! A measure as a user names it.

use super::custom::{self, Custom};
use super::engine::needs::Needs;
use super::facts::{Direction, Purpose, Surrogate};
use super::info::{Definition, Measure, MeasureInfo};
use super::input::ScoredRows;
use super::registry::measures;
use crate::Error;
use crate::error::{Fault, Result};
use crate::note;
use crate::note::{Action, Spelling};
use crate::spec::params::{self, Params};
use std::sync::Arc;

/// A measure with its parameters, parsed from text such as `q_t:alpha=0.3`.
#[derive(Clone)]
pub struct MeasureSpec {
    text: String,
    info: &'static MeasureInfo,
    k: Option<usize>,
    pub(crate) measure: Arc<dyn Measure>,
}

impl std::str::FromStr for MeasureSpec {
    type Err = Error;

    fn from_str(spec: &str) -> Result<Self, Error> {
        Self::parse(spec).map_err(|fault| fault.spelt(Spelling::default()))
    }
}

impl MeasureSpec {
    /// Like `str::parse`, with a fault that the caller spells.
    #[doc(hidden)]
    pub fn parse(spec: &str) -> Result<Self> {
        let custom = |(kind, info): &'static (&str, MeasureInfo)| {
            let name = spec.strip_prefix('@')?.strip_prefix(kind)?.strip_prefix('@')?;
            Some(Self { text: name.into(), info, k: None, measure: Arc::new(Custom(name.into())) })
        };
        if let Some(custom) = custom::KINDS.iter().find_map(custom) {
            return Ok(custom);
        }
        let (id, params) = params::split(spec)?;
        let named = |info: &&MeasureInfo| info.id == id || info.aliases.contains(&id.as_str());
        let ids = measures().iter().map(|info| info.id);
        let unknown =
            || params::unknown("measure", &id, ids, note!("{} shows them all", Action::ListMeasures));
        Self::new(measures().iter().find(named).ok_or_else(unknown)?, &id, params)
    }

    fn new(info: &'static MeasureInfo, id: &str, mut params: Params) -> Result<Self> {
        params::check_names(id, &params, &info.parameters())?;
        let text = params::join(id, &params);
        let bad_k = || Fault::Usage(note!("bad k for {id}: it must be a whole number from 1"));
        let k =
            params.shift_remove("k").map(|k| k.as_u64().filter(|&k| k > 0).ok_or_else(bad_k)).transpose()?;
        let measure = match info.definition {
            Definition::Plain(score) => Arc::new(score),
            Definition::Parameterized { parse, .. } => parse(id, &params)?,
        };
        match measure.fault() {
            Some(fault) => Err(Fault::Usage(note!("bad parameters for {id}: {fault}"))),
            None => Ok(Self { text, info, k: k.map(|k| k as usize), measure }),
        }
    }

    fn group(ids: &[&str]) -> Vec<Self> {
        ids.iter().filter_map(|id| id.parse().ok()).collect()
    }

    /// Every measure, with its default parameters.
    pub fn all() -> Vec<Self> {
        Self::group(&measures().iter().map(|info| info.id).collect::<Vec<_>>())
    }

    /// The eleven measures of Gracia et al. (2014).
    pub fn paper() -> Vec<Self> {
        Self::group(&[
            "sammon_stress",
            "mrre",
            "trustworthiness",
            "continuity",
            "lcmc",
            "q_nx",
            "r_nx",
            "q_y",
            "procrustes",
            "procrustes_conformal",
            "nieqa_local",
        ])
    }

    /// The measures that are used when none are named.
    pub fn defaults(labelled: bool) -> Vec<Self> {
        let ids = [
            "q_nx",
            "trustworthiness",
            "continuity",
            "auc_r_nx",
            "spearman_rho",
            "scale_normalized_stress",
            "knn_accuracy",
        ];
        Self::group(&ids[..ids.len() - usize::from(!labelled)])
    }

    /// The measure by which a map is advised for `purpose`.
    #[doc(hidden)]
    pub fn for_purpose(purpose: Purpose) -> Option<Self> {
        Self::parse(measures().iter().find(|info| info.facts.purpose == Some(purpose))?.id).ok()
    }

    /// The spec as it could be typed, which is its key in results.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The user's own measure of this `name`. If it `has_quality`, 1 is perfect, or 0 if lower is better.
    pub(crate) fn custom(name: &str, direction: Direction, has_quality: bool) -> Result<Self> {
        Self::parse(&format!("@{}@{name}", custom::kind(direction, has_quality)))
    }

    /// Whether it is the user's own.
    #[doc(hidden)]
    pub fn is_custom(&self) -> bool {
        self.info.id == custom::KINDS[0].1.id
    }

    /// The text that [`Self::parse`] reads as this spec. That of a custom measure is `@KIND@NAME`.
    pub(crate) fn full_text(&self) -> String {
        match self.info.direction().filter(|_| self.is_custom()) {
            Some(direction) => format!("@{}@{}", custom::kind(direction, self.info.has_quality()), self.text),
            None => self.text.clone(),
        }
    }

    /// The measure's entry in the registry.
    pub fn info(&self) -> &'static MeasureInfo {
        self.info
    }

    /// The measure's own k, if the spec gave one.
    pub fn k(&self) -> Option<usize> {
        self.k
    }

    /// This measure with its own k capped at `most`, for a small group of rows. The spec stays as it is.
    pub(crate) fn with_k_up_to(&self, most: usize) -> Self {
        Self { k: self.k.map(|k| k.min(most)), ..self.clone() }
    }

    /// The measure `id` at this one's own k.
    pub(crate) fn sibling(&self, id: &str) -> Result<Self> {
        let sibling = Self::parse(id)?;
        self.k.filter(|_| sibling.info.uses_k).map_or(Ok(sibling), |k| Self::parse(&format!("{id}:k={k}")))
    }

    /// What is descended to improve it, if anything can be.
    pub(crate) fn surrogate(&self) -> Option<Surrogate> {
        self.measure.surrogate().or(self.info.facts.surrogate)
    }

    /// What the measure wants from the pass, where the default size is `k` and rows are ranked among `n`.
    pub(crate) fn needs(&self, k: usize, n: usize, sampled: bool) -> Needs {
        let from_pass = self.info.uses_k && (sampled || !self.info.needs.data_only);
        let own = Some(self.k.unwrap_or(k)).filter(|&k| from_pass && k < n);
        Needs { depth: own.unwrap_or(0).max(self.measure.depth().min(n - 1)), ..self.info.needs }
    }

    pub(crate) fn chance(&self, scored: &ScoredRows, k: usize) -> Option<f64> {
        let k = Some(self.k.unwrap_or(k)).filter(|&k| k < scored.ranked_among() || !self.info.uses_k)? as f64;
        self.measure
            .chance(scored, k)
            .or_else(|| (self.info.chance_level)(scored, k))
            .filter(|chance| chance.is_finite())
    }
}

impl std::fmt::Display for MeasureSpec {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(&self.text)
    }
}

impl std::fmt::Debug for MeasureSpec {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text.fmt(formatter)
    }
}

impl crate::exec::executor::Typed for MeasureSpec {
    fn typed(&self) -> String {
        self.full_text()
    }
}

//! The methods and given maps that a study compares.

use super::custom::CustomMethod;
use super::options::{Effort, Study};
use crate::error::{Fault, Result};
use crate::note;
use crate::note::{Note, Setting, Topic};
use crate::{Dataset, Matrix, MethodInfo, MethodSpec};

/// A method, or maps made elsewhere, under the name that results give it.
pub(super) struct Competitor<'a> {
    pub name: String,
    pub kind: CompetitorKind<'a>,
    /// Whether its parameters were searched for the best score by the deciding measure.
    pub tuned: bool,
}

pub(super) enum CompetitorKind<'a> {
    Method(MethodSpec),
    Custom(&'a dyn CustomMethod),
    /// At most one map in each dimension.
    Given(Vec<&'a Matrix>),
}

impl<'a> Competitor<'a> {
    fn new(name: &str, kind: CompetitorKind<'a>) -> Self {
        Self { name: name.into(), kind, tuned: false }
    }

    pub fn method(&self) -> Option<&MethodSpec> {
        if let CompetitorKind::Method(method) = &self.kind { Some(method) } else { None }
    }

    pub fn custom(&self) -> Option<&'a dyn CustomMethod> {
        if let CompetitorKind::Custom(method) = self.kind { Some(method) } else { None }
    }

    /// The given map that has `dims` dimensions.
    pub fn given(&self, dims: usize) -> Option<&'a Matrix> {
        let CompetitorKind::Given(maps) = &self.kind else { return None };
        maps.iter().copied().find(|map| map.columns() == dims)
    }

    pub fn is_given(&self) -> bool {
        matches!(self.kind, CompetitorKind::Given(_))
    }

    /// Whether one fit can be cut to every lower dimension.
    pub fn is_nested(&self) -> bool {
        self.method().is_some_and(|method| method.info().nested)
    }

    /// Whether its maps are all cuts of one linear fit.
    pub fn is_one_projection(&self) -> bool {
        self.is_nested() && self.method().is_some_and(|method| method.info().linear)
    }

    pub fn is_supervised(&self) -> bool {
        self.method().is_some_and(|method| method.info().supervised)
    }
}

/// The study's methods, custom methods and given maps for one data set, in that order.
pub(super) fn competitors<'a>(
    study: &'a Study,
    data: &Dataset,
    notes: &mut Vec<Note>,
) -> Result<Vec<Competitor<'a>>> {
    let methods = match &study.methods {
        Some(methods) => methods.clone(),
        None if study.paper => MethodSpec::paper(),
        None => default_methods(data, study.effort, notes),
    };
    let mut competitors: Vec<Competitor> = Vec::new();
    for method in methods {
        if competitors.iter().all(|known| known.name != method.as_str()) {
            let name = method.to_string();
            let method =
                if study.paper { method.as_published(&data.space, study.tune.is_some())? } else { method };
            competitors.push(Competitor::new(&name, CompetitorKind::Method(method)));
        }
    }
    for (name, method) in &study.customs {
        if competitors.iter().any(|known| &known.name == name) {
            return Err(Fault::Usage(note!("two methods are named \"{name}\"; rename yours")));
        }
        competitors.push(Competitor::new(name, CompetitorKind::Custom(&**method)));
    }
    for (name, map) in &study.maps {
        match competitors.iter_mut().find(|known| &known.name == name).map(|known| &mut known.kind) {
            Some(CompetitorKind::Given(maps)) => maps.push(map),
            Some(_) => {
                return Err(Fault::Usage(note!(
                    "the map \"{name}\" has the name of a method in the comparison; call it \"my_{name}\", say"
                )));
            }
            None => competitors.push(Competitor::new(name, CompetitorKind::Given(vec![map]))),
        }
    }
    Ok(competitors)
}

/// The default methods that suit `data` and are quick enough for it. A note names those that are not.
fn default_methods(data: &Dataset, effort: Effort, notes: &mut Vec<Note>) -> Vec<MethodSpec> {
    let suits = |info: &MethodInfo| {
        info.default_up_to > 0
            && if effort == Effort::Quick { info.is_quick } else { data.rows() >= info.default_from }
            && (data.has_labels() || !info.supervised)
            && (data.metric.is_angular() || !info.for_directions)
            && if data.metric.is_dissimilarity() {
                !info.needs_coordinates
            } else {
                !info.for_dissimilarities
            }
    };
    let those = |chosen: &dyn Fn(&MethodInfo) -> bool| -> Vec<MethodSpec> {
        let named = |spec: MethodSpec| if spec.info().for_dissimilarities { spec.by_alias() } else { spec };
        MethodSpec::those(chosen).into_iter().map(named).collect()
    };
    let is_slow = |info: &MethodInfo| effort != Effort::Full && data.rows() > info.default_up_to;
    let slow = those(&|info| suits(info) && is_slow(info));
    if !slow.is_empty() {
        let names = slow.iter().map(MethodSpec::as_str).collect::<Vec<_>>().join(", ");
        let note = note!(
            "left out as too slow for {} rows: {names}; {} or {} adds them",
            data.rows(),
            Setting::Methods,
            Setting::Effort.word("full")
        );
        notes.push(note.about(Topic::MethodsLeftOut));
    }
    those(&|info| suits(info) && !is_slow(info))
}

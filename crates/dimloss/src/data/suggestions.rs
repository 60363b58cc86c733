//! Puts the advice on a table to use: `auto` takes it, and with no steps it becomes warnings.

use super::metric::Metric;
use super::scaling::Scale;
use crate::error::Result;
use crate::note::{Hint, Note, Setting, first_few};
use crate::prepare::advice::{Advice, Flaw, categories_matter};
use crate::prepare::context::Context;
use crate::{RawTable, StepSpec, note};

#[derive(Clone, Default)]
pub(crate) struct Suggestions {
    pub warnings: Vec<Note>,
    /// The options that the warnings advise, which can be given together.
    pub options: Vec<Hint>,
    /// Whether a column that swamps the distances calls for scaling. It does not where that would hide a flaw.
    pub may_scale: bool,
}

impl Suggestions {
    /// Replaces `auto` by the steps and the scaling that it stands for, and finds what the others leave undone.
    pub fn settle(
        table: &mut RawTable,
        steps: &mut Vec<StepSpec>,
        scale: &mut Scale,
        metric: Metric,
        context: &mut Context,
    ) -> Result<Self> {
        let keeps_units = matches!(metric, Metric::Euclidean | Metric::Manhattan);
        let mut advise = || Advice::for_table(table, *scale != Scale::None, context.run);
        match &steps[..] {
            [] if keeps_units => {
                let advice = advise()?;
                return Ok(Self::of_raw(&advice, table, *scale));
            }
            [only] if only.is_auto() => {
                let advice = if keeps_units || metric.is_angular() { advise()? } else { Advice::default() };
                *steps = advice.steps.iter().map(|spec| StepSpec::parse(spec)).collect::<Result<_>>()?;
                if advice.standardise && keeps_units && *scale == Scale::None {
                    *scale = Scale::Standard;
                }
                if steps.is_empty() {
                    table.make_dense(context.run)?;
                }
                let is_encoded = metric == Metric::Gower || steps.iter().any(StepSpec::encodes_categories);
                if !is_encoded && !table.categories.is_empty() {
                    context.notes.push(note!("left out as not being features: {}", category_names(table)));
                }
            }
            _ => {}
        }
        Ok(Self::of_prepared(steps, table, *scale, keeps_units))
    }

    fn of_raw(advice: &Advice, table: &RawTable, scale: Scale) -> Self {
        let prepare = Setting::Prepare.word(&advice.steps.join(","));
        let scaling = (advice.standardise && scale == Scale::None).then(|| Setting::Scale.word("standard"));
        let mut warnings = Vec::from_iter(advice.flaw.iter().map(|flaw| {
            let more = match (flaw, &scaling) {
                (Flaw::UnequalTotals(_), _) => {
                    note!(", or for abundances of species {}", Setting::Metric.word("braycurtis"))
                }
                (Flaw::Skewed(_), Some(scaling)) => note!(" with {}", scaling),
                (Flaw::Skewed(_), None) => Note::default(),
            };
            note!("{}; use {}{}", flaw.describe(), prepare, more)
        }));
        if categories_matter(table) && !matches!(advice.flaw, Some(Flaw::UnequalTotals(_))) {
            warnings.push(note!(
                "the distances ignore these columns of categories: {}. To use them, give {}, or {}",
                category_names(table),
                prepare,
                Setting::Metric.word("gower")
            ));
        }
        let options =
            if warnings.is_empty() { Vec::new() } else { [prepare].into_iter().chain(scaling).collect() };
        Self { warnings, options, may_scale: advice.flaw.is_none() }
    }

    fn of_prepared(steps: &[StepSpec], table: &RawTable, scale: Scale, keeps_units: bool) -> Self {
        let abouts = || steps.iter().map(|step| step.info().about);
        let may_scale = !abouts().any(|step| step.settles_units);
        let mut warnings = Vec::new();
        if keeps_units
            && may_scale
            && categories_matter(table)
            && !abouts().any(|step| step.encodes_categories)
        {
            warnings.push(note!(
                "the distances ignore these columns of categories: {}. To use them, add mixed to {}",
                category_names(table),
                Setting::Prepare
            ));
        }
        if scale != Scale::None && abouts().next_back().is_some_and(|last| last.makes_components) {
            warnings.push(note!(
                "scaling comes after the steps, and gives the last components, which are mostly noise, the weight of \
                 the first; leave out {}. To standardise the columns before pca, put mixed before it",
                Setting::Scale
            ));
        }
        Self { warnings, options: Vec::new(), may_scale }
    }
}

fn category_names(table: &RawTable) -> String {
    first_few(table.categories.iter().map(|category| &category.name))
}

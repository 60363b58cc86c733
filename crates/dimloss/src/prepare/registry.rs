//! The list of preparation steps.

use super::context::Context;
use super::counts::Counts;
use super::step::{About, Apply, Step};
use super::steps::cellwise::{Log1p, Sqrt};
use super::steps::indicators::{Mixed, Onehot};
use super::steps::pca::Pca;
use super::steps::quantile::Quantile;
use super::steps::shares::{Clr, Hellinger, Shares};
use super::steps::variable::Variable;
use super::table::RawTable;
use crate::error::Result;
use crate::spec::params::{self, Parameter, Params};
use serde::{Deserialize, Serialize};

type Fit = fn(&Params, &mut RawTable, &mut Context) -> Result<FittedStep>;

/// A preparation step's entry in the registry.
#[derive(Serialize)]
#[non_exhaustive]
pub struct StepInfo {
    /// Its name in a spec.
    pub id: &'static str,
    /// What it does.
    pub summary: &'static str,
    /// The tables that it is for.
    pub suits: &'static str,
    /// What it does to rows that it was not fitted on.
    pub new_rows: &'static str,
    /// What does the same in other tools.
    pub peers: Option<&'static str>,
    #[serde(skip)]
    pub(crate) about: About,
    #[serde(skip)]
    describe: fn() -> Vec<Parameter>,
    #[serde(skip)]
    pub(super) check: fn(&Params) -> Result<()>,
    /// `None` for `auto`, which only stands for other steps.
    #[serde(skip)]
    pub(super) fit: Option<Fit>,
}

impl StepInfo {
    const fn new(
        about: About,
        describe: fn() -> Vec<Parameter>,
        check: fn(&Params) -> Result<()>,
        fit: Option<Fit>,
    ) -> Self {
        let About { id, summary, suits, new_rows, peers, .. } = about;
        Self { id, summary, suits, new_rows, peers, about, describe, check, fit }
    }

    /// Its parameters.
    pub fn parameters(&self) -> Vec<Parameter> {
        (self.describe)()
    }
}

const AUTO: About = About {
    id: "auto",
    summary: "Chooses the steps and the scaling from the table, and prints the options that it stands for. \
              Missing numbers get their column's median.",
    suits: "a first look at any table",
    new_rows: "as the steps that it chose",
    encodes_categories: true,
    reads_sparse: true,
    learns: true,
    ..About::ROW_BY_ROW
};

fn parse<S: Step>(given: &Params) -> Result<S> {
    params::parse(S::ABOUT.id, given)
}

macro_rules! registry {
    ($($step:ident),+) => {
        /// What a step has learnt. Saved models store the variants' names.
        #[derive(Clone, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum FittedStep {
            $($step(<$step as Step>::Fitted)),+
        }

        impl FittedStep {
            pub fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()> {
                match self {
                    $(Self::$step(fitted) => fitted.apply(table, context)),+
                }
            }

            pub fn about(&self) -> About {
                match self {
                    $(Self::$step(_) => $step::ABOUT),+
                }
            }
        }

        static STEPS: &[StepInfo] = &[
            $(StepInfo::new(
                $step::ABOUT,
                params::describe::<$step>,
                |given| parse::<$step>(given).map(drop),
                Some(|given, table, context| parse::<$step>(given)?.fit(table, context).map(FittedStep::$step)),
            ),)+
            StepInfo::new(AUTO, Vec::new, |_| Ok(()), None),
        ];
    };
}

registry!(Log1p, Sqrt, Shares, Hellinger, Clr, Quantile, Onehot, Mixed, Variable, Pca, Counts);

/// Every preparation step.
pub fn steps() -> &'static [StepInfo] {
    STEPS
}

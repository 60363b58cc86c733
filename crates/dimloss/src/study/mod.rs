//! Compares methods × dimensions × measures on one or more data sets.

mod advice;
mod analysis;
mod cell;
mod cell_memory;
mod competitor;
mod cost;
pub(crate) mod custom;
mod design;
mod evaluate;
mod forecast;
mod maps;
pub(crate) mod memory;
mod options;
mod race;
pub(crate) mod remote;
mod results;
mod runner;
mod search;
mod standings;
mod store;
mod task;

pub use crate::audit::finding::{Finding, FindingKind};
pub use analysis::correlation::Correlation;
pub use analysis::guarded::{GuardedAnalysis, GuardedTest, Standing};
#[doc(hidden)]
pub use analysis::paper::SIGNIFICANCE;
pub use analysis::paper::{CurveSummary, MeanLoss, PaperAnalysis, RankSumTest, Trend};
pub use analysis::ranks::{FocusTest, Ranks};
pub use analysis::verdict::clusters::ClusterChoice;
pub use analysis::verdict::labels::{LabelChoice, LabelTest};
pub use analysis::verdict::{Choice, NoiseBaseline, Reach, Verdict};
pub use cell::{Cell, Outcome, Scored};
pub use options::{Effort, Study, Threshold};
pub use results::{Analysis, DatasetResult, Map, Results, Settings, Time};
#[doc(hidden)]
pub use store::CellStore;

use crate::error::Result;
use crate::{Dataset, Error, MeasureSpec, Run};
use analysis::curves::Curves;
use analysis::{guarded, paper, ranks, verdict};
use design::Design;
use forecast::Forecast;
use indexmap::IndexMap;

impl Study {
    /// Runs the comparison. A cell that fails is recorded with its reason, and the rest go on.
    pub fn run(&self, datasets: &[Dataset], run: &Run) -> Result<Results, Error> {
        run.spelt(|| self.compare(datasets, run))
    }

    fn compare(&self, datasets: &[Dataset], run: &Run) -> Result<Results> {
        self.validate(datasets)?;
        let (by, store) = (self.deciding_measure()?, self.store.as_deref());
        let run = memory::hold_inputs(self, datasets, run)?;
        let design = |data| {
            Design::new(self, data, datasets.len(), &by, &run).map_err(|error| error.about(data.name()))
        };
        let designs = datasets.iter().map(design).collect::<Result<Vec<_>>>()?;
        let focus = self.focus.as_deref().map(|focus| ranks::focused(focus, &designs)).transpose()?;
        let run = run.holding(designs.iter().map(|design| memory::kept(design, &run)).sum());
        let (forecast, run) = Forecast::begin("comparing", &run);
        let records = runner::run(&designs, store, &forecast, &run)?;

        let (mut by_dataset, mut maps) = (Vec::new(), Vec::new());
        for (design, records) in designs.iter().zip(&records) {
            let advice = advice::advise(self, design, records, &run)?;
            maps.extend(maps::collect(design, records, &advice.verdict, store, &run)?);
            let leads = verdict::leads(design, records, &advice.verdict);
            by_dataset.push(DatasetResult::new(design, advice, leads, &run.for_cell(0)));
        }
        let cells: Vec<Cell> = records.into_iter().flatten().map(|record| record.cell).collect();
        let curves = Curves::new(&designs, &cells);
        let is_ranked = datasets.len() > 1 || focus.is_some();
        let ranks = |measure: &MeasureSpec| {
            is_ranked.then(|| ranks::analyse(measure, &designs, &cells, focus.as_deref())).flatten()
        };
        let others = designs.iter().flat_map(Design::asked).filter(|measure| measure.as_str() != by.as_str());
        let others: IndexMap<&str, &MeasureSpec> =
            others.map(|measure| (measure.as_str(), measure)).collect();
        let analysis = Analysis {
            ranks: ranks(&by),
            other_ranks: others.into_values().filter_map(ranks).collect(),
            paper: paper::analyse(self, &curves),
            guarded: guarded::analyse(&curves),
            time: Time::of(&cells),
        };
        if datasets.len() > 1 {
            // Later work on one data set could not make room in the others' caches.
            datasets.iter().for_each(|data| data.space.clear_caches());
        }
        let settings = Settings::new(self, &designs, focus, &run);
        Ok(Results { format: crate::FORMAT, settings, datasets: by_dataset, cells, analysis, maps })
    }
}

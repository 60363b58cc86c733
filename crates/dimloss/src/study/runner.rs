//! Runs the tasks of a study: the costly ones first, and each cell saved as soon as it is done.

use super::cell::{CellOutput, Record, method_curve};
use super::design::Design;
use super::evaluate::Evaluator;
use super::forecast::{Forecast, Ticker};
use super::race::{self, Race, Round};
use super::remote::RemoteRunner;
use super::standings;
use super::store::{CellStore, load_or_compute_if};
use super::task::{BoundTask, Task};
use crate::Run;
use crate::error::{Fault, Result};
use crate::exec::memory_gate::MemoryGate;
use std::sync::OnceLock;

/// Each data set's records, by competitor, dimension and repeat.
pub(super) fn run(
    designs: &[Design],
    store: Option<&dyn CellStore>,
    forecast: &Forecast,
    run: &Run,
) -> Result<Vec<Vec<Record>>> {
    let mut runner = Runner {
        local: LocalRunner { designs, store, run, gate: MemoryGate::default(), failure: OnceLock::new() },
        remote: run.cell_executor.as_deref().map(|executor| RemoteRunner::new(executor, store, run)),
        records: designs.iter().map(|_| Vec::new()).collect(),
        forecast,
    };
    let competitors = || {
        let each = designs.iter().enumerate();
        each.flat_map(|(dataset, design)| design.competitors.iter().map(move |one| (dataset, design, one)))
    };

    let mut tasks = Vec::new();
    for (dataset, design, competitor) in competitors() {
        let dims = if race::climbs(design, competitor, run) {
            design.dims_of(competitor)
        } else {
            vec![design.lowest()]
        };
        for dims in dims.chunks(if competitor.is_nested() { dims.len() } else { 1 }) {
            let task = |repeat| design.task(dataset, competitor, dims.to_vec(), repeat, run);
            tasks.extend((0..design.repeats_of(competitor)).map(task));
        }
    }
    tasks.sort_by_cached_key(|bound| std::cmp::Reverse(bound.task.units(bound.inputs, run)));
    runner.stage(tasks, &race::ROUNDS)?;
    for (design, records) in designs.iter().zip(&runner.records) {
        standings::table(design, records).inspect(|table| run.tell(table));
    }

    // A nested method has searched already, in the task that holds its fit.
    let to_search = competitors().filter(|(_, design, one)| {
        design.searches && !one.is_given() && !one.is_nested() && race::climbs(design, one, run)
    });
    let searches = to_search.map(|(dataset, design, competitor)| {
        let known = method_curve(&runner.records[dataset], &competitor.name, design.by.as_str());
        let bound = design.task(dataset, competitor, design.grid.clone(), 0, run);
        BoundTask { task: Task { known: Some(known), ..bound.task }, ..bound }
    });
    runner.stage(searches.collect(), &race::ROUNDS)?;
    for (at, round) in race::ROUNDS.into_iter().enumerate() {
        let of_design =
            |(dataset, design)| Race { design, dataset, records: &runner.records[dataset], run }.tasks(round);
        runner.stage(designs.iter().enumerate().flat_map(of_design).collect(), &race::ROUNDS[at + 1..])?;
    }

    for (records, design) in runner.records.iter_mut().zip(designs) {
        records.sort_by_key(|Record { cell, .. }| {
            (design.competitors.iter().position(|one| one.name == cell.method), cell.dims, cell.repeat)
        });
    }
    Ok(runner.records)
}

struct Runner<'a> {
    local: LocalRunner<'a>,
    remote: Option<RemoteRunner<'a>>,
    /// By data set.
    records: Vec<Vec<Record>>,
    forecast: &'a Forecast,
}

impl Runner<'_> {
    /// Runs `tasks`, which the `later` rounds will follow. Given maps are scored here even if there is an executor.
    fn stage(&mut self, tasks: Vec<BoundTask>, later: &[Round]) -> Result<()> {
        let (local, run, count) = (&self.local, self.local.run, tasks.len());
        let units = |bound: &BoundTask| bound.task.units(bound.inputs, run);
        let races = local.designs.iter().zip(&self.records).enumerate();
        let races = races.map(|(dataset, (design, records))| Race { design, dataset, records, run });
        self.forecast.expect(tasks.iter().map(units).chain(races.map(|race| race.units_after(later))).sum());
        if tasks.is_empty() {
            return Ok(());
        }
        let (here, elsewhere): (Vec<BoundTask>, _) =
            tasks.into_iter().partition(|bound| self.remote.is_none() || bound.task.template.is_given());
        for (dataset, records) in run.cores.tasks(here, |bound| (bound.dataset, local.run(&bound, count))) {
            self.records[dataset].extend(records?);
        }
        self.remote.as_mut().map_or(Ok(()), |remote| remote.run(elsewhere, &mut self.records))
    }
}

/// Runs tasks on this process's threads.
struct LocalRunner<'a> {
    designs: &'a [Design<'a>],
    store: Option<&'a dyn CellStore>,
    run: &'a Run,
    gate: MemoryGate,
    /// The first failure to save, which stops every task.
    failure: OnceLock<Fault>,
}

impl LocalRunner<'_> {
    /// Runs one of a stage's so many `tasks`.
    fn run(&self, BoundTask { task, inputs, .. }: &BoundTask, tasks: usize) -> Result<Vec<Record>> {
        let demand = task.demand(*inputs, self.run);
        self.gate.with(demand, self.run, |run| {
            let ticker = Ticker::start(task.units(*inputs, self.run), tasks, self.run);
            // Only a task that runs alone is large enough to drop what the data sets have cached.
            let run = self.designs.iter().fold(run.clone().progress(ticker.clone()), |run, design| {
                design.data.space.make_room(demand, &run)
            });
            // The evaluator, with its fit, is dropped before its memory is given back.
            let mut evaluator = Evaluator::new(*inputs, &task.dims);
            task.walk(*inputs, self.run, &mut |spec| {
                if let Some(failure) = self.failure.get() {
                    return Err(failure.clone());
                }
                let compute = || task.compute(spec, &mut evaluator, &run);
                load_or_compute_if(task.store(self.store), spec, compute, CellOutput::is_lasting)
                    .map_err(|fault| self.failure.get_or_init(|| fault).clone())
            })
            .inspect(|_| ticker.finish())
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::exec::stop::Stop;
    use crate::study::CellStore;
    use crate::{Dataset, Matrix, Run, Study};
    use std::sync::{Arc, Mutex};

    /// Stops the study as soon as a cell is saved.
    struct StoppingStore {
        stop: Stop,
        saved: Mutex<Vec<String>>,
    }

    impl CellStore for StoppingStore {
        fn load(&self, _: &str) -> Option<String> {
            None
        }

        fn save(&self, _: &str, text: &str) -> std::io::Result<()> {
            self.stop.request();
            self.saved.lock().unwrap().push(text.into());
            Ok(())
        }
    }

    #[test]
    fn a_stopped_study_ends_and_saves_only_whole_cells() {
        let rows = Matrix::from_fn(150, 5, |row, column| ((row * (column + 2)) as f64).sin());
        let data = [Dataset::new(rows).unwrap()];
        // The small budget keeps tasks waiting for memory.
        for memory in [3_000_000, 2_000_000_000] {
            let stop = Stop::default();
            let store = Arc::new(StoppingStore { stop: stop.clone(), saved: Mutex::default() });
            let methods = ["sammon", "tsne", "cca"].map(|id| id.parse().unwrap());
            let study = Study::new().methods(methods.into()).dims(2..=4).store(store.clone());
            let run = Run::new().stopped_by(&stop).threads(4).memory(memory);
            assert!(stop.guard(|| study.run(&data, &run)).is_none());
            let saved = store.saved.lock().unwrap();
            assert!((1..=4).contains(&saved.len()));
            assert!(saved.iter().all(|cell| cell.contains("q_nx")), "{saved:?}");
        }
    }
}

//! Runs the cells of a study: the costly ones first, each saved as soon as it is done.

use super::admission::Admission;
use super::design::{Contestant, Design, TOP};
use super::dispatch::Dispatch;
use super::store::{CellStore, Ledger, recalled, remembered};
use super::task::Task;
use super::verdict::{Verdict, qualities, within};
use super::{Cell, Map, Outcome, Scored, Study};
use crate::error::Because;
use crate::error::{Fault, Result};
use crate::note::Note;
use crate::scoring::ties::Groups;
use crate::{Matrix, Run};
use serde::{Deserialize, Serialize};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

/// Maps up to this many dimensions are kept, to be looked at.
pub(super) const VISIBLE: usize = 3;

/// A cell, with its map if that is kept.
pub(super) struct Record {
    pub cell: Cell,
    pub coordinates: Option<Matrix>,
    pub groups: Groups,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    outcome: Outcome,
    notes: Vec<Note>,
    coordinates: Option<Vec<f64>>,
    groups: Groups,
}

pub(super) struct Sweep<'a> {
    study: &'a Study,
    run: &'a Run,
    admission: Admission,
    /// The first failure to save, which stops every task.
    failure: OnceLock<Fault>,
    /// Takes the place of the study's store.
    ledger: Option<&'a Ledger<'a>>,
    /// Whether a cell that the ledger lacks is an error, and is not computed.
    replays: bool,
}

impl<'a> Sweep<'a> {
    pub fn new(study: &'a Study, run: &'a Run) -> Self {
        Self {
            study,
            run,
            admission: Admission::default(),
            failure: OnceLock::new(),
            ledger: None,
            replays: false,
        }
    }

    pub fn recording(self, ledger: &'a Ledger) -> Self {
        Self { ledger: Some(ledger), ..self }
    }

    pub fn replaying(self, ledger: &'a Ledger) -> Self {
        Self { replays: true, ..self.recording(ledger) }
    }

    fn repeats(&self, contestant: &Contestant) -> usize {
        let random = contestant.method().map_or(!contestant.is_given(), |method| method.info().random);
        if random { self.study.repeats } else { 1 }
    }

    /// Each data set's records, by contestant, dimension and repeat.
    pub fn run(&self, designs: &[Design]) -> Result<Vec<Vec<Record>>> {
        let contestants = || {
            designs
                .iter()
                .enumerate()
                .flat_map(|(at, design)| design.contestants.iter().map(move |one| (at, design, one)))
        };
        let mut tasks = Vec::new();
        for (dataset, design, contestant) in contestants() {
            let dims = design.dims_of(contestant);
            for dims in dims.chunks(if contestant.is_nested() { dims.len() } else { 1 }) {
                let task = |repeat| Task::new(dataset, design, contestant, dims.to_vec()).repeating(repeat);
                tasks.extend((0..self.repeats(contestant)).map(task));
            }
        }
        tasks.sort_by_cached_key(|task| std::cmp::Reverse(task.units(self.run)));
        let mut dispatch =
            self.run.cell_executor.as_deref().map(|executor| Dispatch::new(self.study, self.run, executor));
        let mut swept = self.stage("comparing", tasks, designs.len(), dispatch.as_mut())?;

        let open =
            contestants().filter(|(_, design, one)| design.narrows && !one.is_given() && !one.is_nested());
        let tasks = open.map(|(dataset, design, contestant)| {
            let mut task = Task::new(dataset, design, contestant, design.ladder.clone());
            task.narrows_from = Some(qualities(&swept[dataset], &contestant.name, &design.by));
            task
        });
        let narrowed = self.stage("narrowing", tasks.collect(), designs.len(), dispatch.as_mut())?;
        for ((records, more), design) in swept.iter_mut().zip(narrowed).zip(designs) {
            records.extend(more);
            records.sort_by_key(|Record { cell, .. }| {
                (design.contestants.iter().position(|one| one.name == cell.method), cell.dims, cell.repeat)
            });
        }
        Ok(swept)
    }

    /// The records of `tasks`, by data set. Given maps are scored here even if there is an executor.
    fn stage(
        &self,
        name: &str,
        tasks: Vec<Task>,
        datasets: usize,
        dispatch: Option<&mut Dispatch>,
    ) -> Result<Vec<Vec<Record>>> {
        self.run.begin(name, tasks.iter().map(|task| task.units(self.run)).sum());
        let mut records: Vec<Vec<Record>> = (0..datasets).map(|_| Vec::new()).collect();
        let (here, away): (Vec<Task>, _) =
            tasks.into_iter().partition(|task| dispatch.is_none() || task.contestant.is_given());
        let done = self.run.cores.tasks(here, |task| {
            let (dataset, bytes) = (task.dataset, task.memory(self.run));
            // The task, with its fit, is gone before its memory is given back.
            self.admission.with(bytes, self.run, || self.perform(&mut { task })).map(|made| (dataset, made))
        });
        done.into_iter().try_for_each(|done| done.map(|(dataset, made)| records[dataset].extend(made)))?;
        dispatch.map_or(Ok(()), |dispatch| dispatch.each(away, &mut records))?;
        Ok(records)
    }

    pub fn perform(&self, task: &mut Task) -> Result<Vec<Record>> {
        if let Some(known) = task.narrows_from.take() {
            return self.narrow(task, known).inspect(|_| self.run.advance(1));
        }
        let mut records = Vec::new();
        for dims in task.dims.clone() {
            records.push(self.cell(task, dims, false)?);
            self.run.advance(task.cell_units(dims, self.run));
        }
        if task.design.narrows && task.contestant.is_nested() {
            let known = qualities(&records, &task.contestant.name, &task.design.by);
            records.extend(self.narrow(task, known)?);
        }
        Ok(records)
    }

    /// Finds the least dimension within the loss budget, from the `known` qualities by dimension.
    fn narrow(&self, task: &mut Task, mut known: Vec<(usize, f64)>) -> Result<Vec<Record>> {
        let (design, mut records) = (task.design, Vec::new());
        let (mut tried, mut units) = (task.dims.clone(), task.scan_units());
        loop {
            let enough =
                known.iter().filter(|point| within(point.1, self.study.max_loss)).map(|point| point.0).min();
            // Quality need not rise with dimension, so what is cheap to cut is scanned from below.
            let reach = enough.or(known.iter().map(|point| point.0).max()).unwrap_or(0).min(TOP + 1);
            let skipped =
                (design.lowest()..reach).find(|dims| task.contestant.is_nested() && !tried.contains(dims));
            let halfway = enough.and_then(|high| {
                let low = tried.iter().copied().filter(|&dims| dims < high).max()?;
                (high - low > 1).then_some(low.midpoint(high))
            });
            let Some(dims) = skipped.or(halfway) else {
                self.run.advance(units);
                return Ok(records);
            };
            let first = records.len();
            for repeat in 0..self.repeats(task.contestant) {
                task.repeat = repeat;
                records.push(self.cell(task, dims, task.contestant.is_nested())?);
            }
            let done = task.glance_units(dims).min(units);
            self.run.advance(done);
            units -= done;
            tried.push(dims);
            known.extend(qualities(&records[first..], &task.contestant.name, &design.by));
        }
    }

    /// Runs or loads one cell, with every measure or, for a `scan`, with the deciding one alone.
    fn cell(&self, task: &mut Task, dims: usize, scan: bool) -> Result<Record> {
        if let Some(failure) = self.failure.get() {
            return Err(failure.clone());
        }
        let (design, run) = (task.design, self.run.for_cell(task.repeat));
        let mut plan = if scan { design.plan.only(&design.by) } else { design.plan.clone() };
        plan.measures.retain(|measure| !measure.info().is_table() || design.all_tables || dims <= VISIBLE);
        // A custom method might not make the same map again, should the verdict recommend it.
        let keep = dims <= VISIBLE
            || dims == design.lowest()
            || task.contestant.custom().is_some() && task.repeat == 0;
        let source = (
            task.contestant.method().cloned(),
            task.given(dims).map(|map| blake3::hash(bytemuck::cast_slice(map.values()))),
        );
        let scoring = (
            &plan.measures,
            design.asked(),
            plan.k,
            plan.shrunk_k,
            plan.rows.len(),
            plan.exact,
            plan.map_metric,
            self.study.holdout,
            task.is_too_slow(dims, &run),
        );
        let inputs = (design.fingerprint, source, dims, task.repeat, run.seed, run.memory, scoring, keep);
        let ledger = self.ledger.map(|ledger| ledger as &dyn CellStore);
        let store = ledger.or(self.study.store_for(task.contestant));
        let compute = || {
            let attempt = catch_unwind(AssertUnwindSafe(|| task.score(dims, &plan, &run)));
            // A cell that was stopped has not failed, and must not be saved as if it had.
            run.cores.stop.heed();
            match attempt.unwrap_or_else(|_| {
                Err(Fault::Data("dimloss failed here, which is a bug worth reporting".into()))
            }) {
                Ok((scored, map, groups)) => Saved {
                    coordinates: (keep || self.may_be_smallest(task, &scored, &map))
                        .then(|| map.into_values()),
                    notes: scored.typed_notes.clone(),
                    outcome: Outcome::Scored(scored),
                    groups,
                },
                Err(error) => Saved {
                    outcome: Outcome::Skipped { skipped: error.note().spelt(run.spelling) },
                    notes: Vec::new(),
                    coordinates: None,
                    groups: Groups::new(),
                },
            }
        };
        let saved = match ledger.filter(|_| self.replays) {
            Some(ledger) => recalled(ledger, inputs).because("the cell has not been made"),
            None => remembered(store, inputs, compute),
        };
        let Saved { mut outcome, notes, coordinates, groups } =
            saved.map_err(|error| self.failure.get_or_init(|| error).clone())?;
        if let Outcome::Scored(scored) = &mut outcome {
            (scored.notes, scored.typed_notes) = (run.spelling.all(&notes), notes);
        }
        let cell = Cell {
            dataset: design.data.name().into(),
            method: task.contestant.name.clone(),
            dims,
            repeat: task.repeat,
            outcome,
        };
        Ok(Record {
            cell,
            coordinates: coordinates.map(|values| Matrix::new(plan.n, dims, values)).transpose()?,
            groups,
        })
    }

    /// Whether a small map is worth keeping, since the verdict may recommend it and it is slow to make again.
    fn may_be_smallest(&self, task: &Task, scored: &Scored, map: &Matrix) -> bool {
        let quality = scored.scores.get(task.design.by.as_str()).and_then(|score| score.quality);
        let slow = task.contestant.method().is_some() && !task.contestant.is_nested();
        (task.design.narrows && slow && task.repeat == 0 && map.values().len() <= 1 << 17)
            && quality.is_some_and(|quality| within(quality, self.study.max_loss))
    }

    /// The first repeat's visible maps, and those that the verdict recommends.
    pub fn maps(&self, design: &Design, records: &[Record], verdict: &Verdict) -> Result<Vec<Map>> {
        let mut maps = Vec::new();
        for Record { cell, coordinates, .. } in records.iter().filter(|record| record.cell.repeat == 0) {
            let advised = verdict
                .smallest
                .iter()
                .chain(&verdict.closest)
                .any(|choice| choice.method == cell.method && choice.dims == cell.dims);
            let best = verdict.best.as_ref() == Some(&cell.method) && cell.dims == design.lowest();
            let Some(contestant) = design.contestants.iter().find(|one| one.name == cell.method) else {
                continue;
            };
            let mut task = Task::new(0, design, contestant, vec![cell.dims]);
            let coordinates = match coordinates.as_ref().or(task.given(cell.dims)) {
                Some(kept) if advised || best || cell.dims <= VISIBLE => kept.clone(),
                None if advised => {
                    let settings = (self.run.seed, self.run.memory, self.study.holdout);
                    let inputs = ("map", design.fingerprint, contestant.method(), cell.dims, settings);
                    let refit = || {
                        task.embed(cell.dims, &self.run.for_cell(0))
                            .map(|made| made.0.coordinates.into_values())
                    };
                    Matrix::new(
                        design.plan.n,
                        cell.dims,
                        remembered(self.study.store.as_deref(), inputs, refit)??,
                    )?
                }
                _ => continue,
            };
            maps.push(Map { dataset: cell.dataset.clone(), method: cell.method.clone(), coordinates });
        }
        Ok(maps)
    }
}

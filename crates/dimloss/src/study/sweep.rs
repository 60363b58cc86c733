//! Runs the cells of a study: the costly ones first, each saved as soon as it is done.

use super::admission::Admission;
use super::design::{Contestant, Design, Source, TOP};
use super::store::remembered;
use super::verdict::{Verdict, qualities, within};
use super::{Cell, Map, Outcome, Scored, Study};
use crate::diagnosis::leads::Groups;
use crate::embedding::{self, Fitted};
use crate::error::{Because, Error, Result};
use crate::scoring::Plan;
use crate::{Embedding, Matrix, Run};
use serde::{Deserialize, Serialize};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

/// Maps up to this many dimensions are kept, to be looked at.
const VISIBLE: usize = 3;

/// A cell, with its map if that is kept.
pub(super) struct Record {
    pub cell: Cell,
    pub coordinates: Option<Matrix>,
    pub groups: Groups,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    outcome: Outcome,
    coordinates: Option<Vec<f64>>,
    groups: Groups,
}

pub(super) struct Sweep<'a> {
    study: &'a Study,
    run: &'a Run,
    admission: Admission,
    /// The first failure to save, which stops every task.
    failure: OnceLock<Error>,
}

/// Some cells of one contestant on one data set, which one thread runs in turn.
struct Task<'a> {
    dataset: usize,
    design: &'a Design<'a>,
    contestant: &'a Contestant<'a>,
    dims: Vec<usize>,
    repeat: usize,
    /// A nested method's one fit, made when a cell first needs it.
    fitted: Option<Result<Fitted>>,
}

impl Task<'_> {
    fn fit_cost(&self, dims: usize) -> f64 {
        self.contestant
            .method()
            .map_or(0.0, |method| (method.info().cost)(self.design.data.rows() as f64, dims as f64))
    }

    /// Rough nanoseconds for one of its cells.
    fn cell_cost(&self, dims: usize) -> f64 {
        let (plan, most) = (&self.design.plan, self.dims[self.dims.len() - 1]);
        let scoring = plan.rows.len() as f64
            * (20.0 * plan.n as f64 + 100.0 * (dims.min(TOP) * plan.measures.len()) as f64);
        scoring + self.fit_cost(most) / self.dims.len() as f64
    }

    fn memory(&self, run: &Run) -> f64 {
        let (data, most) = (self.design.data, self.dims[self.dims.len() - 1].min(self.design.data.rows()));
        let fit = self.contestant.method().map_or(0.0, |method| embedding::memory(&data.space, method, most));
        let n = data.rows() as f64;
        let scoring =
            (18.0 * n * n).min(run.memory as f64 / 2.0) + 32.0 * n * (data.features() + most) as f64;
        if fit > run.memory as f64 { 0.0 } else { fit.max(scoring) }
    }

    /// The map in `dims` dimensions, and the fit that it was cut from.
    fn embed(&mut self, dims: usize, run: &Run) -> Result<(Embedding, &Fitted)> {
        let (space, method) =
            (&self.design.data.space, self.contestant.method().because("there is no method")?);
        embedding::check(space, method, dims, run)?;
        let fresh = !method.info().nested || !matches!(&self.fitted, Some(Ok(fitted)) if fitted.dims >= dims);
        if fresh {
            let reachable = self
                .dims
                .iter()
                .rev()
                .copied()
                .find(|&most| embedding::check(space, method, most, run).is_ok());
            let most = reachable.filter(|&most| method.info().nested && self.fitted.is_none() && most > dims);
            let whole = most.and_then(|most| Fitted::new(space, method, most, run).ok());
            self.fitted = Some(whole.map_or_else(|| Fitted::new(space, method, dims, run), Ok));
        }
        let fitted = self.fitted.as_ref().because("there is no fit")?.as_ref().map_err(Error::clone)?;
        let embedding = fitted.cut(dims);
        Ok((Embedding { seconds: if fresh { embedding.seconds } else { 0.0 }, ..embedding }, fitted))
    }

    fn given(&self, dims: usize) -> Option<&Matrix> {
        let Source::Given(maps) = &self.contestant.source else { return None };
        maps.iter().copied().find(|map| map.columns() == dims)
    }

    fn score(&mut self, dims: usize, plan: &Plan, run: &Run) -> Result<(Scored, Matrix, Groups)> {
        let (design, mut scored) = (self.design, Scored::default());
        let (coordinates, inverse) = match self.given(dims).cloned() {
            Some(map) => (map, None),
            None => {
                let (Embedding { coordinates, params, diagnostics, notes, seconds, .. }, fitted) =
                    self.embed(dims, run)?;
                scored = Scored {
                    params,
                    diagnostics,
                    notes,
                    seconds: [("fit".into(), seconds)].into(),
                    ..scored
                };
                (coordinates, fitted.fit.inverse.as_ref())
            }
        };
        let map = plan.space_of(coordinates.clone())?;
        let found =
            plan.score(&design.data.space, &[&map], inverse, run)?.pop().because("the map was not scored")?;
        let asked = |id: &str| design.asked().iter().any(|measure| measure.as_str() == id);
        (scored.scores, scored.stand_ins) = found.scores.into_iter().partition(|(id, _)| asked(id));
        scored.curves = found.curves;
        scored.seconds.extend(found.seconds);
        scored.notes.extend(found.notes);
        Ok((scored, coordinates, found.groups.into_iter().filter(|(id, _)| asked(id)).collect()))
    }
}

impl<'a> Sweep<'a> {
    pub fn new(study: &'a Study, run: &'a Run) -> Self {
        Self { study, run, admission: Admission::default(), failure: OnceLock::new() }
    }

    fn repeats(&self, contestant: &Contestant) -> usize {
        if contestant.method().is_some_and(|method| method.info().random) { self.study.repeats } else { 1 }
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
                let task =
                    |repeat| Task { dataset, design, contestant, dims: dims.to_vec(), repeat, fitted: None };
                tasks.extend((0..self.repeats(contestant)).map(task));
            }
        }
        let units =
            |task: &Task, dims: usize| (task.cell_cost(dims.min(task.design.data.rows())) / 1e5) as usize + 1;
        let cost = |task: &Task| task.dims.iter().map(|&dims| units(task, dims)).sum::<usize>();
        tasks.sort_by_cached_key(|task| std::cmp::Reverse(cost(task)));
        self.run.begin("comparing", tasks.iter().map(cost).sum());
        let mut swept: Vec<Vec<Record>> = designs.iter().map(|_| Vec::new()).collect();
        self.each(tasks, &mut swept, |task| {
            let mut records = Vec::new();
            for dims in task.dims.clone() {
                records.push(self.cell(task, dims, false)?);
                self.run.advance(units(task, dims));
            }
            if task.design.narrows && task.contestant.is_nested() {
                let known = qualities(&records, &task.contestant.name, &task.design.by);
                records.extend(self.narrow(task, known)?);
            }
            Ok(records)
        })?;

        let open = contestants()
            .filter(|(_, design, one)| design.narrows && one.method().is_some() && !one.is_nested());
        let tasks: Vec<Task> = open
            .map(|(dataset, design, contestant)| Task {
                dataset,
                design,
                contestant,
                dims: design.ladder.clone(),
                repeat: 0,
                fitted: None,
            })
            .collect();
        let mut narrowed: Vec<Vec<Record>> = designs.iter().map(|_| Vec::new()).collect();
        self.run.begin("narrowing", tasks.len());
        self.each(tasks, &mut narrowed, |task| {
            let records =
                self.narrow(task, qualities(&swept[task.dataset], &task.contestant.name, &task.design.by));
            self.run.advance(1);
            records
        })?;
        for ((records, more), design) in swept.iter_mut().zip(narrowed).zip(designs) {
            records.extend(more);
            records.sort_by_key(|Record { cell, .. }| {
                (design.contestants.iter().position(|one| one.name == cell.method), cell.dims, cell.repeat)
            });
        }
        Ok(swept)
    }

    fn each(
        &self,
        tasks: Vec<Task>,
        into: &mut [Vec<Record>],
        work: impl Fn(&mut Task) -> Result<Vec<Record>> + Sync,
    ) -> Result<()> {
        let done = self.run.cores.tasks(tasks, |mut task| {
            let records = self.admission.with(task.memory(self.run), self.run, || {
                let records = work(&mut task);
                task.fitted = None;
                records
            });
            records.map(|records| (task.dataset, records))
        });
        done.into_iter().try_for_each(|done| done.map(|(dataset, records)| into[dataset].extend(records)))
    }

    /// Finds the least dimension within the loss budget, from the `known` qualities by dimension.
    fn narrow(&self, task: &mut Task, mut known: Vec<(usize, f64)>) -> Result<Vec<Record>> {
        let (design, mut records) = (task.design, Vec::new());
        let mut tried = task.dims.clone();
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
            let Some(dims) = skipped.or(halfway) else { return Ok(records) };
            let first = records.len();
            for repeat in 0..self.repeats(task.contestant) {
                task.repeat = repeat;
                records.push(self.cell(task, dims, task.contestant.is_nested())?);
            }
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
        let keep = dims <= VISIBLE || dims == design.lowest();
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
        );
        let inputs = (design.fingerprint, source, dims, task.repeat, run.seed, run.memory, scoring, keep);
        let saved = remembered(self.study.store.as_deref(), inputs, || {
            let attempt = catch_unwind(AssertUnwindSafe(|| task.score(dims, &plan, &run)));
            match attempt.unwrap_or_else(|_| {
                Err(Error::Data("dimloss failed here, which is a bug worth reporting".into()))
            }) {
                Ok((scored, map, groups)) => {
                    Saved { outcome: Outcome::Scored(scored), coordinates: keep.then(|| map.into_values()), groups }
                }
                Err(error) => {
                    Saved { outcome: Outcome::Skipped { skipped: error.to_string() }, coordinates: None, groups: Groups::new() }
                }
            }
        });
        let Saved { outcome, coordinates, groups } =
            saved.map_err(|error| self.failure.get_or_init(|| error).clone())?;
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
            let mut task =
                Task { dataset: 0, design, contestant, dims: vec![cell.dims], repeat: 0, fitted: None };
            let coordinates = match coordinates.as_ref().or(task.given(cell.dims)) {
                Some(kept) if advised || best || cell.dims <= VISIBLE => kept.clone(),
                None if advised => {
                    let inputs = ("map", design.fingerprint, contestant.method(), cell.dims, self.run.seed);
                    let refit = || {
                        task.embed(cell.dims, &self.run.for_cell(0))
                            .map(|made| made.0.coordinates.into_values())
                            .map_err(|error| error.to_string())
                    };
                    Matrix::new(
                        design.plan.n,
                        cell.dims,
                        remembered(self.study.store.as_deref(), inputs, refit)?.map_err(Error::Data)?,
                    )?
                }
                _ => continue,
            };
            maps.push(Map { dataset: cell.dataset.clone(), method: cell.method.clone(), coordinates });
        }
        Ok(maps)
    }
}

//! Runs a sweep's tasks on an executor.
//!
//! A worker answers with cells under their keys in the store. The task is then replayed here from
//! those alone, so an answer counts only if it was computed from the same inputs.

use super::Study;
use super::custom::CustomMethod;
use super::design::{Contestant, Design, Source};
use super::store::{Cells, Ledger, keep};
use super::sweep::{Record, Sweep};
use super::task::Task;
use crate::error::{Because, Result};
use crate::remote::{self, Executor, Order, Work};
use crate::scoring::plan::Plan;
use crate::{Dataset, Metric, Run, Sampling, Scoring};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::sync::Arc;

/// A task, with as much of its study and design as its cells depend on.
#[derive(Serialize, Deserialize)]
pub(crate) struct Assignment {
    name: String,
    /// `None` for a custom method.
    method: Option<String>,
    dims: Vec<usize>,
    repeat: usize,
    narrows_from: Option<Vec<(usize, f64)>>,
    /// Those of its cells that an earlier run finished.
    finished: Cells,

    max_loss: f64,
    repeats: usize,
    holdout: Option<f64>,
    k: Option<usize>,
    map_metric: Metric,
    sampling: Sampling,

    measures: Vec<String>,
    asked: usize,
    gap: f64,
    by: String,
    ladder: Vec<usize>,
    narrows: bool,
    all_tables: bool,
    fingerprint: [u8; 32],
}

impl Assignment {
    fn new(study: &Study, task: &Task, finished: Cells) -> Self {
        let design = task.design;
        Self {
            name: task.contestant.name.clone(),
            method: task.contestant.method().map(ToString::to_string),
            dims: task.dims.clone(),
            repeat: task.repeat,
            narrows_from: task.narrows_from.clone(),
            finished,
            max_loss: study.max_loss,
            repeats: study.repeats,
            holdout: study.holdout,
            k: study.scoring.k,
            map_metric: study.scoring.map_metric,
            sampling: study.scoring.sampling,
            measures: design.plan.measures.iter().map(ToString::to_string).collect(),
            asked: design.asked,
            gap: design.plan.gap,
            by: design.by.to_string(),
            ladder: design.ladder.clone(),
            narrows: design.narrows,
            all_tables: design.all_tables,
            fingerprint: design.fingerprint.into(),
        }
    }

    /// Does the task, in a worker, and returns all its cells.
    pub fn carry_out(
        self,
        data: &Dataset,
        custom: Option<Arc<dyn CustomMethod>>,
        run: &Run,
    ) -> Result<Cells> {
        let study =
            Study { max_loss: self.max_loss, repeats: self.repeats, holdout: self.holdout, ..Study::new() };
        let measures =
            self.measures.iter().map(|spec| crate::MeasureSpec::parse(spec)).collect::<Result<_>>()?;
        let mut scoring =
            Scoring::new().measures(measures).map_metric(self.map_metric).sampling(self.sampling);
        scoring.k = self.k;
        let design = Design {
            data,
            contestants: Vec::new(),
            ladder: self.ladder,
            nested_top: 0,
            narrows: self.narrows,
            all_tables: self.all_tables,
            intrinsic_dimension: None,
            by: self.by.parse()?,
            plan: Plan { gap: self.gap, ..scoring.study_plan(&data.space, self.holdout, run)? },
            asked: self.asked,
            summary: Vec::new(),
            notes: Vec::new(),
            fingerprint: self.fingerprint.into(),
        };
        let source = match self.method {
            Some(spec) => Source::Method(spec.parse()?),
            None => Source::Custom(custom.because("the worker was not given the custom method")?),
        };
        let contestant = Contestant { name: self.name, source, tuned: false };
        let mut task = Task::new(0, &design, &contestant, self.dims).repeating(self.repeat);
        task.narrows_from = self.narrows_from;
        let ledger = Ledger::new(self.finished, None);
        Sweep::new(&study, run).recording(&ledger).perform(&mut task)?;
        Ok(ledger.into_cells())
    }
}

/// One sweep's dealings with an executor.
pub(super) struct Dispatch<'a> {
    study: &'a Study,
    run: &'a Run,
    executor: &'a dyn Executor,
    shared: HashSet<blake3::Hash>,
}

impl<'a> Dispatch<'a> {
    pub fn new(study: &'a Study, run: &'a Run, executor: &'a dyn Executor) -> Self {
        Self { study, run, executor, shared: HashSet::new() }
    }

    /// Adds the records of `tasks` to their data sets', and saves each cell as it arrives.
    pub fn each(&mut self, tasks: Vec<Task>, into: &mut [Vec<Record>]) -> Result<()> {
        let (mut open, mut orders) = (Vec::new(), Vec::new());
        for task in tasks {
            let ledger = Ledger::new(Cells::new(), self.study.store_for(task.contestant));
            if !self.replay(&task, &ledger, into) {
                orders.push(self.order(&task, ledger.into_cells())?);
                open.push(task);
            }
        }
        self.executor.submit(orders)?;
        for _ in 0..open.len() {
            let (place, answer) = self.executor.next_answer()?;
            let task = open.get(place).because("the executor answered a task that it was not given")?;
            let cells: Cells = remote::decode(&answer)?;
            if let Some(store) = self.study.store_for(task.contestant) {
                let mut new = cells.iter().filter(|(key, _)| store.load(key).is_none());
                new.try_for_each(|(key, text)| keep(store, key, text))?;
            }
            let whole = self.replay(task, &Ledger::new(cells, None), into);
            whole.then_some(()).because("a worker returned other cells than it was asked for")?;
        }
        Ok(())
    }

    /// Whether the ledger has all the cells of the task, which is then done.
    fn replay(&self, task: &Task, ledger: &Ledger, into: &mut [Vec<Record>]) -> bool {
        let silent = self.run.for_cell(0);
        let Ok(records) = Sweep::new(self.study, &silent).replaying(ledger).perform(&mut task.afresh())
        else {
            return false;
        };
        into[task.dataset].extend(records);
        self.run.advance(task.units(self.run));
        true
    }

    fn order(&mut self, task: &Task, finished: Cells) -> Result<Order> {
        let (design, id) = (task.design, task.design.fingerprint.to_string());
        if self.shared.insert(design.fingerprint) {
            self.executor.share(&id, remote::pack(&design.data.space, &[])?)?;
        }
        let order =
            Order::new(id, Work::Cells(Assignment::new(self.study, task, finished).into()), self.run)?;
        Ok(Order { custom: task.contestant.custom().map(|_| task.contestant.name.clone()), ..order })
    }
}

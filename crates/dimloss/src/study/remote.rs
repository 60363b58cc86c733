//! Runs a study's tasks on an executor.
//!
//! A worker answers with cells under their keys in the store. The task is then walked here with those
//! alone, so an answer counts only if it was computed from the same specs.

use super::cell::{CellSpec, Fingerprint, Record};
use super::custom::CustomMethod;
use super::evaluate::{CellInputs, Evaluator};
use super::store::{self, CellStore};
use super::task::{BoundTask, Task};
use crate::error::{Because, Result, ensure};
use crate::exec::executor::{Executor, Job, Order, receive};
use crate::scoring::plan::Plan;
use crate::scoring::remote::pack;
use crate::{Dataset, Run};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};

/// Cells as a store holds them: their texts, by key.
type CellTexts = BTreeMap<String, String>;

/// Asks a worker for the cells of a task.
#[derive(Serialize, Deserialize)]
pub(crate) struct CellsRequest {
    task: Task,
    /// Those of its cells that an earlier run finished.
    finished: CellTexts,
}

impl CellsRequest {
    /// Does the task, in a worker, and returns all its cells.
    pub fn serve(self, data: &Dataset, custom: Option<&dyn CustomMethod>, run: &Run) -> Result<CellTexts> {
        let Self { task, finished: mut texts } = self;
        ensure!(
            custom.is_some() || task.template.custom_name().is_none(),
            "the worker was not given the custom method"
        );
        let plan = Plan::new(&task.template.plan, &data.space, run)?;
        let run = &run.holding(plan.bytes());
        let inputs = CellInputs { data, plan: &plan, custom, given: None };
        let mut evaluator = Evaluator::new(inputs, &task.dims);
        task.walk(inputs, run, &mut |spec| {
            let key = store::key_of(spec)?;
            if let Some(known) = texts.get(&key).and_then(|text| serde_json::from_str(text).ok()) {
                return Ok(known);
            }
            let output = task.compute(spec, &mut evaluator, run);
            texts.insert(key, store::to_text(&output)?);
            Ok(output)
        })?;
        Ok(texts)
    }
}

/// One study's dealings with an executor.
pub(super) struct RemoteRunner<'a> {
    executor: &'a dyn Executor,
    store: Option<&'a dyn CellStore>,
    run: &'a Run,
    /// The data sets that the executor has been given.
    shared: HashSet<Fingerprint>,
}

impl<'a> RemoteRunner<'a> {
    pub fn new(executor: &'a dyn Executor, store: Option<&'a dyn CellStore>, run: &'a Run) -> Self {
        Self { executor, store, run, shared: HashSet::new() }
    }

    /// Adds the records of `tasks` to their data sets', and saves each cell as it arrives.
    pub fn run(&mut self, tasks: Vec<BoundTask>, records: &mut [Vec<Record>]) -> Result<()> {
        let (mut ordered, mut orders) = (Vec::new(), Vec::new());
        for bound in tasks {
            let (store, mut finished) = (bound.task.store(self.store), CellTexts::new());
            let stored = self.replay(&bound, |key| {
                store?.load(key).inspect(|text| drop(finished.insert(key.into(), text.clone())))
            });
            match stored {
                Some(stored) => records[bound.dataset].extend(stored),
                None => {
                    orders.push(self.order(&bound, finished)?);
                    ordered.push(bound);
                }
            }
        }
        self.executor.submit(orders)?;
        for _ in 0..ordered.len() {
            let (index, texts): (_, CellTexts) = receive(self.executor, ordered.len())?;
            let bound = &ordered[index];
            if let Some(store) = bound.task.store(self.store) {
                let mut new = texts.iter().filter(|(key, _)| store.load(key).is_none());
                new.try_for_each(|(key, text)| store::save(store, key, text))?;
            }
            let answered = self.replay(bound, |key| texts.get(key).cloned());
            records[bound.dataset]
                .extend(answered.because("a worker returned other cells than it was asked for")?);
        }
        Ok(())
    }

    /// The task's records, if `load` has the text of every cell that it chooses.
    fn replay(&self, bound: &BoundTask, mut load: impl FnMut(&str) -> Option<String>) -> Option<Vec<Record>> {
        let mut obtain = |spec: &CellSpec| {
            let text = load(&store::key_of(spec)?);
            text.and_then(|text| serde_json::from_str(&text).ok()).because("the cell has not been made")
        };
        let records = bound.task.walk(bound.inputs, &self.run.for_cell(0), &mut obtain).ok()?;
        self.run.advance(bound.task.units(bound.inputs, self.run));
        Some(records)
    }

    fn order(&mut self, BoundTask { task, inputs, .. }: &BoundTask, finished: CellTexts) -> Result<Order> {
        let id = blake3::Hash::from(task.template.data).to_string();
        if self.shared.insert(task.template.data) {
            self.executor.share(&id, pack(&inputs.data.space, &[])?)?;
        }
        let order = self.run.order(id, Job::Cells, &CellsRequest { task: task.clone(), finished })?;
        Ok(Order { custom: task.template.custom_name().map(Into::into), ..order })
    }
}

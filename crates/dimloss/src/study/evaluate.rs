//! Makes and scores the map that a [`CellSpec`] describes.

use super::cell::{CellOutput, CellSpec, FIT_TIME, MapSource, Scored, ScoredOutput};
use super::cell_memory::CellMemory;
use super::custom::{self, CustomMethod};
use crate::error::{Because, Fault, Result, ensure};
use crate::fit::embedding::Fitted;
use crate::note::Setting;
use crate::scoring::plan::Plan;
use crate::space::Space;
use crate::{Dataset, Embedding, Matrix, MethodSpec, Run};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What a [`CellSpec`] only names, since it is too large to hold or cannot be serialised.
#[derive(Clone, Copy)]
pub(super) struct CellInputs<'a> {
    pub data: &'a Dataset,
    /// The spec's plan, whatever its measures. Cells share it for the caches of its hold-out.
    pub plan: &'a Plan,
    pub custom: Option<&'a dyn CustomMethod>,
    pub given: Option<&'a Matrix>,
}

impl<'a> CellInputs<'a> {
    pub fn memory(self, spec: &'a CellSpec, dims: usize) -> CellMemory<'a> {
        CellMemory { spec, data: &self.data.space, training: self.plan.training(&self.data.space), dims }
    }

    /// The rows that methods are fitted on.
    pub fn training(&self) -> &Space {
        self.plan.training(&self.data.space)
    }
}

/// Evaluates some cells of one method in turn. A nested method's fit is kept for the next cell.
pub(super) struct Evaluator<'a> {
    inputs: CellInputs<'a>,
    /// The rising dimensions that will be asked for. A nested method is fitted once, in the most.
    planned_dims: &'a [usize],
    last_fit: Option<Result<CellFit>>,
}

/// A fit on the training rows.
struct CellFit {
    fitted: Fitted,
    /// The map of the held-out rows.
    held_out: Option<Matrix>,
}

impl CellFit {
    fn new(inputs: CellInputs, method: &MethodSpec, dims: usize, run: &Run) -> Result<Self> {
        let fitted = Fitted::new(inputs.training(), method, dims, run)?;
        let held_out =
            inputs.plan.holdout.as_ref().map(|holdout| fitted.transform.apply(&holdout.new_rows(), run));
        Ok(Self { held_out: held_out.transpose()?, fitted })
    }
}

/// The run in which a cell is computed: the threads, caches and listener of `run`, and all else from the spec.
fn run_of(spec: &CellSpec, run: &Run) -> Run {
    let mut run = run.for_cell(spec.repeat).heard_as(run);
    (run.seed, run.memory) = (spec.seed, spec.memory);
    run
}

impl<'a> Evaluator<'a> {
    pub fn new(inputs: CellInputs<'a>, planned_dims: &'a [usize]) -> Self {
        Self { inputs, planned_dims, last_fit: None }
    }

    /// The cell, with its map. Any failure, even a panic, becomes the reason why it is skipped.
    pub fn evaluate(&mut self, spec: &CellSpec, run: &Run) -> CellOutput {
        let attempt = catch_unwind(AssertUnwindSafe(|| self.score(spec, &run_of(spec, run))));
        // A cell that was stopped has not failed, and must not be saved as if it had.
        run.cores.stop.unwind_if_requested();
        match attempt {
            Ok(Ok(output)) => CellOutput::Scored(output.into()),
            Ok(Err(fault)) => CellOutput::Skipped(fault.note().clone()),
            Err(_) => CellOutput::Skipped("dimloss failed here, which is a bug worth reporting".into()),
        }
    }

    /// The map of a cell of one of the registry's methods, without its scores.
    pub fn map(&mut self, spec: &CellSpec, run: &Run) -> Result<Matrix> {
        let method = spec.method().because("there is no method")?;
        Ok(self.embed(method, spec, &run_of(spec, run))?.0.coordinates)
    }

    fn score(&mut self, spec: &CellSpec, run: &Run) -> Result<ScoredOutput> {
        let CellInputs { data, plan, custom, given } = self.inputs;
        let (mut numbers, mut notes) = (Scored::default(), Vec::new());
        let memory = self.inputs.memory(spec, spec.dims);
        memory.check(run)?;
        let (coordinates, parametric) = match &spec.source {
            MapSource::Given(_) => {
                ensure!(plan.holdout.is_none(), "a map made elsewhere has seen the held-out rows");
                (given.because("the given map is missing")?.clone(), None)
            }
            MapSource::Custom(_) => {
                let method = custom.because("the custom method is missing")?;
                let (map, seconds) = custom::embed(method, &data.space, plan, spec.dims, run)?;
                numbers.seconds.insert(FIT_TIME.into(), seconds);
                (map, None)
            }
            MapSource::Method(method) => {
                let (embedding, fitted) = self.embed(method, spec, run)?;
                (numbers.params, numbers.diagnostics) = (embedding.params, embedding.diagnostics);
                numbers.seconds.insert(FIT_TIME.into(), embedding.seconds);
                notes.extend(fitted.notes(spec.dims).cloned());
                (embedding.coordinates, fitted.transform.parametric())
            }
        };
        let measures = spec.plan.measures.iter().map(|measure| measure.0.clone()).collect();
        let plan = Plan { measures, ..plan.clone() };
        let map = plan.space_of(coordinates.clone())?;
        let mut scored = plan
            .score(&data.space, &[&map], parametric, &run.holding(memory.kept(run)))?
            .pop()
            .because("the map was not scored")?;
        scored.scores.values_mut().for_each(|score| score.reason = None);
        scored.group_means.retain(|measure, _| spec.asked.contains(measure));
        (numbers.scores, numbers.stand_ins) =
            scored.scores.into_iter().partition(|(measure, _)| spec.asked.contains(measure));
        numbers.curves = scored.curves;
        numbers.seconds.extend(scored.seconds);
        notes.extend(scored.typed_notes);
        let coordinates = Some(coordinates.into_values());
        Ok(ScoredOutput {
            numbers,
            notes,
            reasons: scored.reasons,
            coordinates,
            group_means: scored.group_means,
        })
    }

    /// The map of all the rows, and the fit that it was cut from. Only a new fit takes any time.
    fn embed(&mut self, method: &MethodSpec, spec: &CellSpec, run: &Run) -> Result<(Embedding, &Fitted)> {
        ensure!(
            !spec.too_slow,
            "too slow in this many dimensions to be tried unasked; {} asks for it",
            Setting::Dims
        );
        let reused =
            spec.is_nested() && matches!(&self.last_fit, Some(Ok(fit)) if fit.fitted.dims >= spec.dims);
        if !reused {
            self.refit(method, spec, run)?;
        }
        let CellFit { fitted, held_out } =
            self.last_fit.as_ref().because("there is no fit")?.as_ref().map_err(Fault::clone)?;
        let mut embedding = fitted.cut(spec.dims, run.spelling);
        if let Some((holdout, held_out)) = self.inputs.plan.holdout.as_ref().zip(held_out.as_ref()) {
            embedding.coordinates = holdout.joined(&embedding.coordinates, held_out);
        }
        Ok((Embedding { seconds: if reused { 0.0 } else { embedding.seconds }, ..embedding }, fitted))
    }

    /// Fits in the cell's dimension. A nested method's first fit tries the most that are planned and allowed.
    fn refit(&mut self, method: &MethodSpec, spec: &CellSpec, run: &Run) -> Result<()> {
        let (inputs, dims, nested) = (self.inputs, spec.dims, method.info().nested);
        let is_allowed = |&most: &usize| inputs.memory(spec, most).check(run).is_ok();
        let most = self.planned_dims.iter().rev().copied().find(is_allowed);
        let most = most.filter(|&most| nested && self.last_fit.is_none() && most > dims);
        let narrower = self.last_fit.take().filter(|fit| fit.is_ok() && nested);
        let widest = most.and_then(|most| CellFit::new(inputs, method, most, run).ok());
        match widest.map_or_else(|| CellFit::new(inputs, method, dims, run), Ok) {
            Err(fault) if narrower.is_some() => {
                // The narrower fit still serves the dimensions up to its own.
                self.last_fit = narrower;
                return Err(fault);
            }
            fit => self.last_fit = Some(fit),
        }
        Ok(())
    }
}

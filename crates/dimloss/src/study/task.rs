//! Some cells of one contestant on one data set, which one thread runs in turn.

use super::design::{Contestant, Design, Source, TOP};
use super::{Scored, custom};
use crate::error::{Because, Fault, Result, ensure};
use crate::fit::embedding::{self, Fitted};
use crate::note::Setting;
use crate::scoring::plan::Plan;
use crate::scoring::ties::Groups;
use crate::{Embedding, Matrix, MethodSpec, Run};

/// Unless its dimension was asked for, a map that cannot be looked at may take about this many
/// nanoseconds of one core to fit.
const PATIENCE: f64 = 1e10;

pub(super) struct Task<'a> {
    pub dataset: usize,
    pub design: &'a Design<'a>,
    pub contestant: &'a Contestant<'a>,
    pub dims: Vec<usize>,
    pub repeat: usize,
    /// If it only looks for the least dimension that is enough: the qualities known by dimension.
    pub narrows_from: Option<Vec<(usize, f64)>>,
    /// The last fit, which for a nested method serves every cell.
    made: Option<Result<Made>>,
}

struct Made {
    fitted: Fitted,
    /// Where it places the held-out rows.
    placed: Option<Matrix>,
}

impl Made {
    fn new(design: &Design, method: &MethodSpec, dims: usize, run: &Run) -> Result<Self> {
        let fitted = Fitted::new(design.training(), method, dims, run)?;
        let placed =
            design.plan.holdout.as_ref().map(|holdout| fitted.transform.apply(&holdout.new_rows(), run));
        Ok(Self { placed: placed.transpose()?, fitted })
    }
}

impl<'a> Task<'a> {
    pub fn new(dataset: usize, design: &'a Design, contestant: &'a Contestant, dims: Vec<usize>) -> Self {
        Self { dataset, design, contestant, dims, repeat: 0, narrows_from: None, made: None }
    }

    pub fn repeating(self, repeat: usize) -> Self {
        Self { repeat, ..self }
    }

    /// The same task, with nothing done.
    pub fn afresh(&self) -> Self {
        Self { dims: self.dims.clone(), narrows_from: self.narrows_from.clone(), made: None, ..*self }
    }

    /// One cell's part in the progress of the sweep.
    pub fn cell_units(&self, dims: usize, run: &Run) -> usize {
        (self.cell_cost(dims, run) / 1e5) as usize + 1
    }

    /// Its part in the progress of its stage.
    pub fn units(&self, run: &Run) -> usize {
        if self.narrows_from.is_some() {
            return 1;
        }
        self.dims.iter().map(|&dims| self.cell_units(dims, run)).sum::<usize>() + self.scan_units()
    }

    /// The part of a nested method's scan of the dimensions between its own, should it go to the top.
    pub fn scan_units(&self) -> usize {
        let scanned =
            (self.design.lowest()..self.most_dims().min(TOP)).filter(|dims| !self.dims.contains(dims));
        scanned
            .filter(|_| self.design.narrows && self.contestant.is_nested())
            .map(|dims| self.glance_units(dims))
            .sum()
    }

    /// The part of one cell of that scan.
    pub fn glance_units(&self, dims: usize) -> usize {
        let pairs = self.design.plan.rows.len() * self.design.plan.n;
        (pairs as f64 * (2.0 + dims as f64 / 40.0) / 1e5) as usize + 1
    }

    fn most_dims(&self) -> usize {
        self.dims[self.dims.len() - 1].min(self.design.data.rows())
    }

    fn fit_cost(&self, dims: usize, run: &Run) -> f64 {
        self.contestant
            .method()
            .map_or(0.0, |method| embedding::cost(self.design.training(), method, dims, run))
    }

    /// Whether the fit is left out for its cost. The rule reads only sizes, never the clock.
    pub fn is_too_slow(&self, dims: usize, run: &Run) -> bool {
        self.design.narrows
            && dims > super::sweep::VISIBLE
            && !self.contestant.is_nested()
            && self.fit_cost(dims, run) > PATIENCE
    }

    /// Rough nanoseconds for one of its cells.
    fn cell_cost(&self, dims: usize, run: &Run) -> f64 {
        let (plan, dims) = (&self.design.plan, dims.min(self.most_dims()));
        if self.is_too_slow(dims, run) {
            return 0.0;
        }
        let per_pair = 30.0 + (dims + self.design.data.features()) as f64 / 8.0;
        let scoring = plan.rows.len() as f64
            * (per_pair * plan.n as f64 + 100.0 * (dims.min(TOP) * plan.measures.len()) as f64);
        scoring + self.fit_cost(self.most_dims(), run) / self.dims.len() as f64
    }

    pub fn memory(&self, run: &Run) -> f64 {
        let (data, most) = (self.design.data, self.most_dims());
        let fit = self
            .contestant
            .method()
            .map_or(0.0, |method| embedding::memory(self.design.training(), method, most, run));
        let n = data.rows() as f64;
        let scoring =
            (18.0 * n * n).min(run.memory as f64 / 2.0) + 32.0 * n * (data.features() + most) as f64;
        if fit > run.memory as f64 { 0.0 } else { fit.max(scoring) }
    }

    /// The map of all the rows in `dims` dimensions, and the fit that it was cut from.
    pub fn embed(&mut self, dims: usize, run: &Run) -> Result<(Embedding, &Fitted)> {
        let (design, method) = (self.design, self.contestant.method().because("there is no method")?);
        let check = |dims: usize| embedding::check(design.training(), method, dims, run);
        check(dims)?;
        ensure!(
            !self.is_too_slow(dims, run),
            "too slow in this many dimensions to be tried unasked; {} asks for it",
            Setting::Dims
        );
        let fresh =
            !method.info().nested || !matches!(&self.made, Some(Ok(made)) if made.fitted.dims >= dims);
        if fresh {
            let reachable = self.dims.iter().rev().copied().find(|&most| check(most).is_ok());
            let most = reachable.filter(|&most| method.info().nested && self.made.is_none() && most > dims);
            let narrower = self.made.take().filter(|made| made.is_ok() && method.info().nested);
            let whole = most.and_then(|most| Made::new(design, method, most, run).ok());
            match whole.map_or_else(|| Made::new(design, method, dims, run), Ok) {
                Err(error) if narrower.is_some() => {
                    // It still serves the dimensions below its own.
                    self.made = narrower;
                    return Err(error);
                }
                made => self.made = Some(made),
            }
        }
        let Made { fitted, placed } =
            self.made.as_ref().because("there is no fit")?.as_ref().map_err(Fault::clone)?;
        let mut embedding = fitted.cut(dims, run.spelling);
        if let Some((holdout, placed)) = design.plan.holdout.as_ref().zip(placed.as_ref()) {
            embedding.coordinates = holdout.joined(&embedding.coordinates, placed);
        }
        Ok((Embedding { seconds: if fresh { embedding.seconds } else { 0.0 }, ..embedding }, fitted))
    }

    pub fn given(&self, dims: usize) -> Option<&Matrix> {
        let Source::Given(maps) = &self.contestant.source else { return None };
        maps.iter().copied().find(|map| map.columns() == dims)
    }

    pub fn score(&mut self, dims: usize, plan: &Plan, run: &Run) -> Result<(Scored, Matrix, Groups)> {
        let (design, mut scored) = (self.design, Scored::default());
        let (coordinates, formula) = match (self.given(dims).cloned(), self.contestant.custom()) {
            (Some(map), _) => {
                ensure!(plan.holdout.is_none(), "a map made elsewhere has seen the held-out rows");
                (map, None)
            }
            (_, Some(method)) => {
                let (map, seconds) = custom::embed(method, design, dims, run)?;
                scored.seconds.insert("fit".into(), seconds);
                (map, None)
            }
            _ => {
                let (Embedding { coordinates, params, diagnostics, seconds, .. }, fitted) =
                    self.embed(dims, run)?;
                scored = Scored {
                    params,
                    diagnostics,
                    typed_notes: fitted.notes(dims).cloned().collect(),
                    seconds: [("fit".into(), seconds)].into(),
                    ..scored
                };
                (coordinates, fitted.transform.parametric())
            }
        };
        let map = plan.space_of(coordinates.clone())?;
        let found =
            plan.score(&design.data.space, &[&map], formula, run)?.pop().because("the map was not scored")?;
        let asked = |id: &str| design.asked().iter().any(|measure| measure.as_str() == id);
        (scored.scores, scored.stand_ins) = found.scores.into_iter().partition(|(id, _)| asked(id));
        scored.curves = found.curves;
        scored.seconds.extend(found.seconds);
        scored.typed_notes.extend(found.typed_notes);
        Ok((scored, coordinates, found.groups.into_iter().filter(|(id, _)| asked(id)).collect()))
    }
}

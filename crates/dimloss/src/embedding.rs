//! Makes a map, by the rules that hold for every method.

use crate::error::{Result, ensure};
use crate::methods::Fit;
use crate::params::Params;
use crate::space::Space;
use crate::{Dataset, Matrix, MethodSpec, Run};
use serde::Serialize;
use std::collections::BTreeMap;
use std::time::Instant;

/// A map, and how it was made.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Embedding {
    /// One row for each row of the data.
    #[serde(skip)]
    pub coordinates: Matrix,
    /// The method's spec.
    pub method: String,
    /// The number of columns.
    pub dims: usize,
    /// Every parameter, with the defaults resolved.
    pub params: serde_json::Map<String, serde_json::Value>,
    /// What the solver reports, such as its iterations, final cost or duality gap.
    pub diagnostics: BTreeMap<String, f64>,
    /// Every repair and approximation.
    pub notes: Vec<String>,
    /// The time that the fit took.
    pub seconds: f64,
}

/// Maps `data` to `dims` dimensions.
pub fn embed(data: &Dataset, method: &MethodSpec, dims: usize, run: &Run) -> Result<Embedding> {
    let fitted = Fitted::new(&data.space, method, dims, run)?;
    Ok(fitted.cut(dims))
}

/// The space that `method` is fitted on.
fn fitted_space<'a>(data: &'a Space, method: &MethodSpec) -> &'a Space {
    if method.info().fits_copies { data } else { data.distinct() }
}

/// Refuses, before any work, a fit that cannot be made.
pub(crate) fn check(data: &Space, method: &MethodSpec, dims: usize, run: &Run) -> Result<()> {
    let (n, space) = (data.len(), fitted_space(data, method));
    ensure!(dims > 0, "a map needs at least one dimension");
    ensure!(dims < n, "{n} rows span at most {} dimensions, not {dims}", n - 1);
    ensure!(space.len() >= 3, "{} needs at least 3 distinct rows", method.info().id);
    method.method.check(space, dims)?;
    run.afford(&format!("{} on {n} rows", method.info().id), memory(data, method, dims))
}

/// About the most bytes that a fit holds at once.
pub(crate) fn memory(data: &Space, method: &MethodSpec, dims: usize) -> f64 {
    method.method.memory(fitted_space(data, method), dims) + 32.0 * (data.len() * dims) as f64
}

/// A finished fit on all the rows. If the method is nested, it can be cut to fewer dimensions.
pub(crate) struct Fitted {
    pub fit: Fit,
    pub dims: usize,
    method: MethodSpec,
    seconds: f64,
}

impl Fitted {
    pub fn new(data: &Space, method: &MethodSpec, dims: usize, run: &Run) -> Result<Self> {
        check(data, method, dims, run)?;
        let (started, info) = (Instant::now(), method.info());
        let space = fitted_space(data, method);
        let mut fit = method.method.fit(space, dims.min(space.len() - 1), run)?;
        ensure!(
            fit.coordinates.values().iter().all(|value| value.is_finite()),
            "{} overflowed on this data; try --scale standard",
            info.id
        );
        if info.nested && fit.inverse.is_none() {
            fit.orient();
        }
        let copies = data.copies();
        let repeated = data.len() - copies.distinct.len();
        if repeated > 0 {
            let source = |&kind: &usize| if info.fits_copies { copies.distinct[kind] } else { kind };
            fit.coordinates = fit.coordinates.select_rows(&copies.of.iter().map(source).collect::<Vec<_>>());
            fit.notes
                .push((0, format!("repeated rows share the coordinates of their first copy: {repeated}")));
        }
        let axes = fit.coordinates.columns();
        if axes < dims {
            let cause = fit.shortfall.take().unwrap_or_default();
            fit.notes
                .push((axes + 1, format!("only {axes} of the axes are usable{cause}; the others are zero")));
        }
        Ok(Self { fit, dims, method: method.clone(), seconds: started.elapsed().as_secs_f64() })
    }

    pub fn cut(&self, dims: usize) -> Embedding {
        let mut params: Params = self.method.resolved.clone();
        params.extend(self.fit.resolved.clone());
        Embedding {
            coordinates: self.fit.coordinates.with_width(dims),
            method: self.method.to_string(),
            dims,
            params,
            diagnostics: self.fit.diagnostics.clone(),
            notes: self.fit.notes.iter().filter(|note| note.0 <= dims).map(|note| note.1.clone()).collect(),
            seconds: self.seconds,
        }
    }
}

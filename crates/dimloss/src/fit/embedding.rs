//! Makes a map, by the rules that hold for every method.

use super::memory::FitMemory;
use super::training::{TrainingRows, eligible_rows};
use crate::Error;
use crate::data::axes::{self, LinearAxis};
use crate::error::{Result, ensure};
use crate::methods::Fit;
use crate::note;
use crate::note::{Note, Spelling};
use crate::numeric::stats::argmax;
use crate::space::Space;
use crate::space::size::FitSize;
use crate::spec::params::Params;
use crate::transform::Transform;
use crate::{Dataset, Matrix, MethodSpec, Run, Value};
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
    pub params: BTreeMap<String, Value>,
    /// What the method reports, such as its iterations, final cost or duality gap. A value for each axis ends
    /// in the axis's number, as in `eigenvalue_1`.
    pub diagnostics: BTreeMap<String, f64>,
    /// Each axis's share of the variance and its loadings, if the method is linear.
    #[serde(skip)]
    pub axes: Option<Vec<LinearAxis>>,
    /// Every repair and approximation.
    pub notes: Vec<String>,
    /// The time that the fit took.
    pub seconds: f64,
}

/// Maps `data` to `dims` dimensions.
///
/// ```
/// use dimloss::{Dataset, Matrix, Run, embed};
///
/// let data = Dataset::new(Matrix::from_fn(50, 4, |row, column| ((row * (column + 2)) as f64).sin()))?;
/// let map = embed(&data, &"umap:n_neighbors=8".parse()?, 2, &Run::new().seed(1))?;
/// assert_eq!((map.coordinates.rows(), map.coordinates.columns()), (50, 2));
/// # Ok::<(), dimloss::Error>(())
/// ```
pub fn embed(data: &Dataset, method: &MethodSpec, dims: usize, run: &Run) -> Result<Embedding, Error> {
    run.spelt(|| Ok(Fitted::alone(&data.space, method, dims, run)?.described(data, run)))
}

/// Refuses, before any work, a fit that cannot be made within the budget.
pub(crate) fn check(data: &Space, method: &MethodSpec, dims: usize, run: &Run) -> Result<()> {
    check_possible(data, method, dims)?;
    let memory = FitMemory::new(data, method, dims, run);
    run.admit(&memory.name(), |budget| memory.under(budget).demand().total())
}

/// Refuses a fit that no budget would allow.
pub(crate) fn check_possible(data: &Space, method: &MethodSpec, dims: usize) -> Result<()> {
    let (n, space) = (data.len(), eligible_rows(data, method));
    ensure!(dims > 0, "a map needs at least one dimension");
    ensure!(dims < n, "{n} rows span at most {} dimensions, not {dims}", n - 1);
    ensure!(space.len() >= 3, "{} needs at least 3 distinct rows", method.info().id);
    method.check(space, dims)?;
    method.check_start(n, dims)?;
    if let Some(given) = method.landmarks {
        let (least, most) = (3.max(dims + 1), space.len());
        ensure!(
            (least..=most).contains(&given),
            "landmarks must be from {least} to {most} here, not {given}"
        );
    }
    Ok(())
}

/// Rough nanoseconds of one core for a fit.
pub(crate) fn cost(data: &Space, method: &MethodSpec, dims: usize, run: &Run) -> f64 {
    let (info, memory) = (method.info(), FitMemory::new(data, method, dims, run));
    let eligible = memory.eligible().fit(dims);
    let size = FitSize { rows: memory.landmarks().map_or(eligible.rows, |count| count as f64), ..eligible };
    let others = eligible.rows - size.rows;
    let passes = if info.nested { 1.0 } else { 20.0 };
    (info.time)(size.rows, size.dims)
        + info.time_per_cell * size.rows * size.columns
        + others * size.rows * (size.columns / 4.0 + passes * (10.0 + size.dims) / 4.0)
}

/// A finished fit on all the rows. If the method is nested, it can be cut to fewer dimensions.
pub(crate) struct Fitted {
    fit: Fit,
    pub transform: Transform,
    pub dims: usize,
    method: MethodSpec,
    seconds: f64,
}

impl Fitted {
    /// A fit in a run that does not yet count the table against its budget.
    pub fn alone(data: &Space, method: &MethodSpec, dims: usize, run: &Run) -> Result<Self> {
        let memory = FitMemory::new(data, method, dims, run);
        Self::new(
            data,
            method,
            dims,
            &memory.hold_tables(run, |budget| memory.under(budget).demand().total())?,
        )
    }

    pub fn new(data: &Space, method: &MethodSpec, dims: usize, run: &Run) -> Result<Self> {
        check(data, method, dims, run)?;
        let run = &data.make_room(FitMemory::new(data, method, dims, run).demand(), run);
        let started = Instant::now();
        let training = TrainingRows::choose(data, method, dims, run)?;
        let mut fit = training.fit(dims, run)?;
        let mut transform = training.take_transform(&mut fit);
        fit = training.extend_to_all_rows(fit, &transform, run)?;
        fit = note_degenerate_axes(fit, dims);
        if method.info().oriented {
            fix_signs(&mut fit.coordinates, &mut transform);
        }
        Ok(Self { fit, transform, dims, method: method.clone(), seconds: started.elapsed().as_secs_f64() })
    }

    /// The notes that hold for the first `dims` axes.
    pub fn notes(&self, dims: usize) -> impl Iterator<Item = &Note> {
        self.fit.notes.iter().filter(move |entry| entry.min_dims <= dims).map(|entry| &entry.note)
    }

    /// The whole map, with what is known of each axis. A study's cells do without that.
    pub fn described(&self, data: &Dataset, run: &Run) -> Embedding {
        let mut map = self.cut(self.dims, run.spelling);
        for (name, values) in &self.fit.axis_diagnostics {
            let numbered = (1..=self.dims).zip(values);
            map.diagnostics.extend(numbered.map(|(axis, &value)| (format!("{name}_{axis}"), value)));
        }
        let loadings = self.transform.parametric().and_then(|parametric| parametric.loadings(self.dims));
        map.axes = loadings.map(|loadings| axes::of_projection(data, &map.coordinates, &loadings, run));
        let explained =
            map.axes.as_ref().map(|axes| axes.iter().map(|axis| axis.share).sum::<f64>().min(1.0));
        map.diagnostics.extend(explained.map(|share| ("explained_variance_ratio".into(), share)));
        map
    }

    /// The map of the first `dims` axes.
    pub fn cut(&self, dims: usize, spelling: Spelling) -> Embedding {
        let mut params: Params = self.method.resolved.clone();
        params.extend(self.fit.resolved.clone());
        params.retain(|_, value| !value.is_null());
        Embedding {
            coordinates: self.fit.coordinates.with_width(dims),
            method: self.method.to_string(),
            dims,
            params: Value::by_name(params),
            diagnostics: self.fit.diagnostics.clone(),
            axes: None,
            notes: spelling.all(self.notes(dims)),
            seconds: self.seconds,
        }
    }
}

/// Tells the user of a map that has collapsed to a point, or has fewer than `dims` usable axes.
fn note_degenerate_axes(mut fit: Fit, dims: usize) -> Fit {
    let (axes, cause) = (fit.coordinates.columns(), fit.shortfall.take().unwrap_or_default());
    let collapsed = axes > 0 && fit.coordinates.spread() <= 1e-14 * fit.coordinates.max_abs();
    let too_few =
        (axes < dims).then(|| note!("only {axes} of the axes are usable{cause}; the others are zero"));
    fit.with_note(collapsed.then_some("the map is a single point; try other parameters"))
        .with_note_from(axes + 1, too_few)
}

/// Flips each axis so that its entry of largest magnitude is positive, as scikit-learn's `svd_flip` does.
fn fix_signs(map: &mut Matrix, transform: &mut Transform) {
    let sign = |axis| argmax(map.column(axis).map(f64::abs)).map_or(1.0, |row| map[(row, axis)].signum());
    let signs: Vec<f64> = (0..map.columns()).map(sign).collect();
    map.update(|axis, value| value * signs[axis] + 0.0);
    transform.flip(&signs);
}

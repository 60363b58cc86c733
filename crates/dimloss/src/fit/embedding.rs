//! Makes a map, by the rules that hold for every method.

use super::landmarks;
use crate::Error;
use crate::error::{Result, ensure};
use crate::methods::{Fit, FitSize};
use crate::note;
use crate::note::{Note, Setting, Spelling};
use crate::numeric::stats::first_max;
use crate::space::Space;
use crate::spec::params::Params;
use crate::transform::nonparametric::{Reference, ReferenceRows};
use crate::transform::{OutOfSample, Transform};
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
    /// What the solver reports, such as its iterations, final cost or duality gap.
    pub diagnostics: BTreeMap<String, f64>,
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
    run.spelt(|| Ok(Fitted::new(&data.space, method, dims, run)?.cut(dims, run.spelling)))
}

/// The rows that `method` takes notice of, as a space.
fn fitted_rows<'a>(data: &'a Space, method: &MethodSpec) -> &'a Space {
    if method.info().fits_copies { data } else { data.distinct() }
}

/// Refuses, before any work, a fit that cannot be made.
pub(crate) fn check(data: &Space, method: &MethodSpec, dims: usize, run: &Run) -> Result<()> {
    let (n, space) = (data.len(), fitted_rows(data, method));
    ensure!(dims > 0, "a map needs at least one dimension");
    ensure!(dims < n, "{n} rows span at most {} dimensions, not {dims}", n - 1);
    ensure!(space.len() >= 3, "{} needs at least 3 distinct rows", method.info().id);
    method.method.check(space, dims)?;
    landmarks::count(space, method, dims, run)?;
    let bytes = FitSize::of(data, dims).table() + memory(data, method, dims, run);
    // A refusal names the least budget that would do.
    let on_landmarks =
        landmarks::least_budget(space, method, dims).filter(|&least| least > run.memory as f64);
    run.afford(
        &format!("{} on {n} rows", method.info().id),
        on_landmarks.map_or(bytes, |least| least.min(bytes)),
    )
}

/// The size of what is fitted: the landmarks, if there will be any.
fn fitted_size(data: &Space, method: &MethodSpec, dims: usize, run: &Run) -> FitSize {
    let space = fitted_rows(data, method);
    let rows = landmarks::count(space, method, dims, run).ok().flatten().unwrap_or(space.len());
    FitSize { rows: rows as f64, ..FitSize::of(space, dims) }
}

/// About the most bytes that a fit holds at once, beside the table and the map.
pub(crate) fn memory(data: &Space, method: &MethodSpec, dims: usize, run: &Run) -> f64 {
    method.method.memory(fitted_size(data, method, dims, run))
}

/// Rough nanoseconds of one core for a fit.
pub(crate) fn cost(data: &Space, method: &MethodSpec, dims: usize, run: &Run) -> f64 {
    let (info, size) = (method.info(), fitted_size(data, method, dims, run));
    let others = fitted_rows(data, method).len() as f64 - size.rows;
    let passes = if info.nested { 1.0 } else { 20.0 };
    (info.time)(size.rows, size.dims)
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
    pub fn new(data: &Space, method: &MethodSpec, dims: usize, run: &Run) -> Result<Self> {
        check(data, method, dims, run)?;
        let (started, info, whole) = (Instant::now(), method.info(), fitted_rows(data, method));
        let count = landmarks::count(whole, method, dims, run)?;
        let landmarks = count.map(|count| landmarks::choose(whole, count, run)).transpose()?;
        let space = landmarks.as_ref().map_or(whole, |landmarks| &landmarks.space);
        method.method.check(space, dims).map_err(|error| error.about("among the landmarks"))?;
        let mut fit = method.method.fit(space, dims.min(space.len() - 1), run)?;
        check_finite(&fit.coordinates, info.id)?;

        let copies = data.copies();
        let transform = match std::mem::take(&mut fit.out_of_sample) {
            OutOfSample::Parametric(parametric) => Transform::Parametric(parametric),
            OutOfSample::Nonparametric(nonparametric) => {
                let rows = landmarks
                    .as_ref()
                    .map_or_else(|| (0..space.len()).collect(), |landmarks| landmarks.rows.clone());
                let columns = || {
                    rows.iter()
                        .map(|&row| if info.fits_copies { row } else { copies.distinct[row] })
                        .collect()
                };
                let source = space.points().map_or_else(
                    || ReferenceRows::Columns(columns()),
                    |(points, geometry)| ReferenceRows::Points(points, geometry),
                );
                Transform::Nonparametric(nonparametric, Reference { source, map: fit.coordinates.clone() })
            }
        };
        let repeated = data.len() - copies.distinct.len();
        if let Some(count) = count {
            fit.coordinates = transform.apply(data.values(), run)?;
            check_finite(&fit.coordinates, info.id)?;
            let why = if method.landmarks.is_some() {
                Note::default()
            } else {
                note!("all the rows would not fit {}, so ", Setting::Memory)
            };
            fit.notes.push((0, note!("{}the method was fitted on {count} landmarks, and the other rows were placed on that map", why)));
        } else if repeated > 0 {
            let source = |&kind: &usize| if info.fits_copies { copies.distinct[kind] } else { kind };
            fit.coordinates = fit.coordinates.select_rows(&copies.of.iter().map(source).collect::<Vec<_>>());
        }
        fit.resolved.extend(count.or(method.landmarks).map(|count| ("landmarks".into(), count.into())));
        if repeated > 0 {
            fit.notes.push((0, note!("repeated rows share the coordinates of their first copy: {repeated}")));
        }
        let axes = fit.coordinates.columns();
        if axes > 0 && fit.coordinates.spread() <= 1e-14 * fit.coordinates.max_abs() {
            fit.notes.push((0, "the map is a single point; try other parameters".into()));
        }
        if axes < dims {
            let cause = fit.shortfall.take().unwrap_or_default();
            fit.notes
                .push((axes + 1, note!("only {axes} of the axes are usable{cause}; the others are zero")));
        }
        let mut fitted = Self { fit, transform, dims, method: method.clone(), seconds: 0.0 };
        if info.oriented {
            fitted.orient();
        }
        Ok(Self { seconds: started.elapsed().as_secs_f64(), ..fitted })
    }

    /// Flips each axis so that its entry of largest magnitude is positive.
    fn orient(&mut self) {
        let map = &mut self.fit.coordinates;
        let sign =
            |axis| first_max(map.column(axis).map(f64::abs)).map_or(1.0, |row| map[(row, axis)].signum());
        let signs: Vec<f64> = (0..map.columns()).map(sign).collect();
        map.update(|axis, value| value * signs[axis] + 0.0);
        self.transform.flip(&signs);
    }

    /// The notes that hold for the first `dims` axes.
    pub fn notes(&self, dims: usize) -> impl Iterator<Item = &Note> {
        self.fit.notes.iter().filter(move |note| note.0 <= dims).map(|note| &note.1)
    }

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
            notes: spelling.all(self.notes(dims)),
            seconds: self.seconds,
        }
    }
}

fn check_finite(map: &Matrix, id: &str) -> Result<()> {
    ensure!(
        map.values().iter().all(|value| value.is_finite()),
        "{id} overflowed on this data; try {}",
        Setting::Scale.word("standard")
    );
    Ok(())
}

//! The rows that a method is fitted on, and how their map is extended to the rest of the data.

use super::landmarks;
use super::memory::FitMemory;
use crate::error::{Result, ensure};
use crate::methods::Fit;
use crate::note;
use crate::note::{Note, Setting};
use crate::space::ties::{CHANCE_TIE_SHARE, DEGENERATE_TIE_SHARE};
use crate::space::{SelectedRows, Space};
use crate::transform::nonparametric::{Reference, ReferenceRows};
use crate::transform::{OutOfSample, Transform};
use crate::{Matrix, MethodSpec, Run};
use std::sync::Arc;

/// The rows that `method` may be fitted on, in a new order, if ties could teach it their present one.
fn reordered<'a>(data: &'a Space, method: &MethodSpec) -> Option<&'a SelectedRows> {
    // The methods that fit copies rank no neighbours.
    if method.info().fits_copies {
        (data.tie_share() > DEGENERATE_TIE_SHARE).then(|| data.in_content_order())
    } else {
        (data.tie_share() > CHANCE_TIE_SHARE).then(|| data.distinct_in_content_order())
    }
}

/// The rows that `method` may be fitted on: all of them, or only the distinct ones.
pub(super) fn eligible_rows<'a>(data: &'a Space, method: &MethodSpec) -> &'a Space {
    match reordered(data, method) {
        Some(reordered) => &reordered.space,
        None if method.info().fits_copies => data,
        None => data.distinct(),
    }
}

/// The [`eligible_rows`] of the data, or landmarks among them.
pub(super) struct TrainingRows<'a> {
    data: &'a Space,
    method: &'a MethodSpec,
    landmarks: Option<Arc<SelectedRows>>,
}

impl<'a> TrainingRows<'a> {
    pub fn choose(data: &'a Space, method: &'a MethodSpec, dims: usize, run: &Run) -> Result<Self> {
        let eligible = eligible_rows(data, method);
        let memory = FitMemory::new(data, method, dims, run);
        let choose = |count| landmarks::choose(eligible, count, memory.pool(count), run);
        let landmarks = memory.landmarks().map(choose).transpose()?;
        Ok(Self { data, method, landmarks })
    }

    fn space(&self) -> &Space {
        self.landmarks.as_ref().map_or_else(|| eligible_rows(self.data, self.method), |chosen| &chosen.space)
    }

    /// Where the training row `at` is in the data.
    fn row_in_data(&self, at: usize) -> usize {
        let eligible = self.landmarks.as_ref().map_or(at, |chosen| chosen.rows[at]);
        match reordered(self.data, self.method) {
            Some(reordered) => reordered.rows[eligible],
            None if self.method.info().fits_copies => eligible,
            None => self.data.duplicates().distinct[eligible],
        }
    }

    /// The method's map of the training rows alone.
    pub fn fit(&self, dims: usize, run: &Run) -> Result<Fit> {
        let space = self.space();
        self.method.check(space, dims).map_err(|error| error.about("among the landmarks"))?;
        let (dims, rows) =
            (dims.min(space.len() - 1), || Vec::from_iter((0..space.len()).map(|at| self.row_in_data(at))));
        let given = self.method.start.as_ref().map(|start| start.select_rows(&rows()));
        let start = self.method.init.map(|init| init.layout(space, given, dims, run)).transpose()?;
        let started = start.map(|start| space.starting_at(start));
        let fit = self.method.method.fit(started.as_ref().unwrap_or(space), dims, run)?;
        check_finite(&fit.coordinates, self.method.info().id)?;
        Ok(fit)
    }

    /// Takes the fit's rule for new rows, and gives a nonparametric one the training rows to refer to.
    pub fn take_transform(&self, fit: &mut Fit) -> Transform {
        match std::mem::take(&mut fit.out_of_sample) {
            OutOfSample::Parametric(parametric) => Transform::Parametric(parametric),
            OutOfSample::Nonparametric(nonparametric) => {
                let space = self.space();
                let source = match space.points() {
                    Some((points, geometry)) => ReferenceRows::Points(points, geometry),
                    None => ReferenceRows::Columns((0..space.len()).map(|at| self.row_in_data(at)).collect()),
                };
                Transform::Nonparametric(nonparametric, Reference { source, map: fit.coordinates.clone() })
            }
        }
    }

    /// Gives coordinates to the rows that were not fitted, and tells the user how.
    pub fn extend_to_all_rows(&self, mut fit: Fit, transform: &Transform, run: &Run) -> Result<Fit> {
        let (info, copies) = (self.method.info(), self.data.duplicates());
        let repeated = self.data.len() - copies.distinct.len();
        let count = self.landmarks.as_ref().map(|chosen| chosen.rows.len());
        if count.is_some() {
            fit.coordinates = transform.apply(self.data.values(), run)?;
            check_finite(&fit.coordinates, info.id)?;
        } else if repeated > 0 || reordered(self.data, self.method).is_some() {
            let mut first_fitted = vec![0; copies.distinct.len()];
            (0..self.space().len()).rev().for_each(|at| first_fitted[copies.of[self.row_in_data(at)]] = at);
            let places: Vec<usize> = copies.of.iter().map(|&kind| first_fitted[kind]).collect();
            fit.coordinates = fit.coordinates.select_rows(&places);
        }
        fit.resolved.extend(count.or(self.method.landmarks).map(|count| ("landmarks".into(), count.into())));
        let shared = note!("repeated rows share the coordinates of their first copy: {repeated}");
        Ok(fit
            .with_note(count.map(|count| self.landmarks_note(count)))
            .with_note((repeated > 0).then_some(shared)))
    }

    fn landmarks_note(&self, count: usize) -> Note {
        let why = match self.method.landmarks {
            Some(_) => Note::default(),
            None => note!("all the rows would not fit {}, so ", Setting::Memory),
        };
        note!("{}the method was fitted on {count} landmarks, and the other rows were placed on that map", why)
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

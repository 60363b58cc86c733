//! What a method returns.

use crate::note::Note;
use crate::numeric::lbfgs::Minimum;
use crate::space::Space;
use crate::space::graph::NeighborGraph;
use crate::space::neighbors::NeighborRule;
use crate::space::principal::KernelAxes;
use crate::space::projection::Projection;
use crate::spec::params::Params;
use crate::transform::OutOfSample;
use crate::transform::nonparametric::{Extension, Kernel, NonparametricMap};
use crate::transform::parametric::{Inverse, ParametricMap};
use crate::{Matrix, Run};
use std::collections::BTreeMap;

/// A method's map of the rows that it was given, and what it has to say about that map.
#[derive(Clone, Default)]
pub(crate) struct Fit {
    pub coordinates: Matrix,
    /// The values chosen for the defaults that depend on the data.
    pub resolved: Params,
    pub diagnostics: BTreeMap<String, f64>,
    /// The diagnostics that have a value for each axis.
    pub axis_diagnostics: BTreeMap<&'static str, Vec<f64>>,
    pub notes: Vec<FitNote>,
    /// Why there are fewer axes than were asked for, as the end of a sentence.
    pub shortfall: Option<String>,
    pub out_of_sample: OutOfSample,
}

/// A note that holds for the maps of at least `min_dims` dimensions, since a nested fit is cut to fewer.
#[derive(Clone)]
pub(crate) struct FitNote {
    pub min_dims: usize,
    pub note: Note,
}

impl Fit {
    /// New rows are interpolated, unless [`Self::with_extension`] says otherwise.
    pub fn new(coordinates: Matrix) -> Self {
        Self { coordinates, ..Self::default() }
    }

    /// The rows of `space` under a parametric map, which new rows then go through too.
    pub fn parametric(parametric: ParametricMap, space: &Space, run: &Run) -> Self {
        Self {
            coordinates: parametric.transform(space.values(), run),
            out_of_sample: OutOfSample::Parametric(parametric),
            ..Self::default()
        }
    }

    /// The rows of `space` under a projection, which new rows then go through too.
    pub fn linear(projection: Projection, inverse: Inverse, space: &Space, run: &Run) -> Self {
        Self::parametric(ParametricMap::linear(projection, inverse), space, run)
    }

    /// The coordinates whose Gram matrix is a centred kernel. New rows follow Nyström's formula.
    pub fn from_kernel(kernel: Kernel, KernelAxes { spectrum, row_means, trace }: KernelAxes) -> Self {
        let negative = |share: f64| {
            format!(" (negative eigenvalues, {:.2}% of the spectrum's mass, are left out)", 100.0 * share)
        };
        Self { shortfall: spectrum.negative_share.map(negative), ..Self::new(spectrum.scaled(f64::sqrt)) }
            .with_extension(Extension::Nystrom { kernel, means: row_means })
            .with_diagnostic("eigenvalue_sum", trace)
            .with_axis_diagnostic("eigenvalue", spectrum.values)
    }

    /// Sets how new rows are placed from their distances to the fitted ones.
    pub fn with_extension(self, extension: Extension) -> Self {
        Self {
            out_of_sample: OutOfSample::Nonparametric(NonparametricMap { geodesics: None, extension }),
            ..self
        }
    }

    /// Records the neighbour graph that was used: its `n_neighbors`, and notes on any repair.
    pub fn with_graph(mut self, linked: &NeighborGraph) -> Self {
        self.notes.extend(linked.notes().map(|note| FitNote { min_dims: 0, note: note.into() }));
        match linked.rule {
            NeighborRule::Nearest(count) => self.with_param("n_neighbors", count),
            NeighborRule::Within { .. } => self,
        }
    }

    /// Like [`Self::with_graph`], for a map of path lengths, which new rows then measure too.
    pub fn with_geodesic_graph(mut self, linked: &NeighborGraph) -> Self {
        if let OutOfSample::Nonparametric(nonparametric) = &mut self.out_of_sample {
            nonparametric.geodesics = Some((linked.rule, linked.edges()));
        }
        self.with_graph(linked)
    }

    /// Records the value that was chosen for a parameter.
    pub fn with_param(mut self, parameter: &str, value: impl Into<serde_json::Value>) -> Self {
        self.resolved.insert(parameter.into(), value.into());
        self
    }

    pub fn with_diagnostic(mut self, name: &str, value: f64) -> Self {
        self.diagnostics.insert(name.into(), value);
        self
    }

    pub fn with_axis_diagnostic(mut self, name: &'static str, values: Vec<f64>) -> Self {
        self.axis_diagnostics.insert(name, values);
        self
    }

    pub fn with_note(self, note: Option<impl Into<Note>>) -> Self {
        self.with_note_from(0, note)
    }

    /// Adds a note that concerns only the maps of at least `dims` dimensions.
    pub fn with_note_from(mut self, dims: usize, note: Option<impl Into<Note>>) -> Self {
        self.notes.extend(note.map(|note| FitNote { min_dims: dims, note: note.into() }));
        self
    }

    /// Records how a descent ended.
    pub fn with_descent(self, descent: &Minimum) -> Self {
        self.with_iterations(descent.iterations, descent.converged)
            .with_diagnostic("evaluations", descent.evaluations as f64)
    }

    pub fn with_iterations(self, iterations: usize, converged: bool) -> Self {
        let unfinished =
            format!("the descent had not converged after {iterations} iterations; raise max_iter");
        self.with_diagnostic("iterations", iterations as f64).with_note((!converged).then_some(unfinished))
    }
}

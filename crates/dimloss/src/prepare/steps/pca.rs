//! `pca`: the leading principal components.

use crate::Matrix;
use crate::error::{Result, ensure};
use crate::numeric::stats::argmax;
use crate::prepare::context::Context;
use crate::prepare::step::{About, Apply, Step};
use crate::prepare::table::RawTable;
use crate::space::Space;
use crate::space::projection::{Centering, Projection};
use crate::space::size::F64_BYTES;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;

pub(crate) const DEFAULT_DIMS: NonZeroUsize = NonZeroUsize::new(50).unwrap();

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Pca {
    /// The number of components to keep, or as many as there are.
    dims: NonZeroUsize,
}

impl Default for Pca {
    fn default() -> Self {
        Self { dims: DEFAULT_DIMS }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Components {
    centering: Centering,
    /// One axis in each row.
    axes: Matrix,
}

/// Turns each row so that its largest loading is positive, as scikit-learn does.
pub(crate) fn fix_signs(axes: &mut Matrix) {
    for axis in 0..axes.rows() {
        let loadings = axes.row_mut(axis);
        if argmax(loadings.iter().map(|loading| loading.abs())).is_some_and(|largest| loadings[largest] < 0.0)
        {
            loadings.iter_mut().for_each(|loading| *loading = -*loading);
        }
    }
}

pub(crate) fn component_names(count: usize) -> Vec<String> {
    (1..=count).map(|axis| format!("PC{axis}")).collect()
}

/// Says how many components were kept, and the `share` of the variance that they hold.
pub(crate) fn kept_components(kept: usize, wanted: usize, share: f64) -> String {
    let components = crate::note::plural(kept, "principal component");
    if kept < wanted {
        format!("kept the {components} that there are")
    } else {
        format!("kept {components}, with {:.1}% of the variance", 100.0 * share)
    }
}

impl Step for Pca {
    const ABOUT: About = About {
        id: "pca",
        summary: "Replaces the columns by their leading principal components. It centres them, and does not scale them.",
        suits: "wide, noisy tables whose columns are on one footing",
        new_rows: "projected on the same axes",
        peers: Some("scikit-learn's `PCA`"),
        learns: true,
        makes_components: true,
        ..About::ROW_BY_ROW
    };
    type Fitted = Components;

    fn fit(self, table: &mut RawTable, context: &mut Context) -> Result<Components> {
        context.remember_columns(table)?;
        ensure!(table.values.spread() > 0.0, "all rows are identical, so there are no principal components");
        let run = context.beside(table);
        let space = Space::euclidean(std::mem::take(&mut table.values));
        let mut projection = space.principal_projection(self.dims.get(), &run)?;
        fix_signs(&mut projection.axes);
        let (values, kept) = (space.values(), projection.axes.rows());
        run.afford("the principal components", F64_BYTES * (values.rows() * kept) as f64)?;
        let scores = projection.transform(values, &run);
        let mut centred = vec![0.0; values.columns()];
        let squares = |row| {
            projection.centering.apply_to_row(values.row(row), &mut centred);
            centred.iter().map(|value| value * value).sum::<f64>()
        };
        let share = scores.squared_norm() / (0..values.rows()).map(squares).sum::<f64>();
        context.actions.push(kept_components(kept, self.dims.get(), share));
        table.replace(scores, component_names(kept));
        Ok(Components { centering: projection.centering, axes: projection.axes })
    }
}

impl Apply for Components {
    fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()> {
        let (run, kept) = (context.beside(table), self.axes.rows());
        run.afford("the principal components", F64_BYTES * (table.rows() * kept) as f64)?;
        let projection = Projection { centering: self.centering.clone(), axes: self.axes.clone() };
        table.replace(projection.transform(&table.values, &run), component_names(kept));
        Ok(())
    }
}

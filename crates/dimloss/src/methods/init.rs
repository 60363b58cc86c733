//! The `init` that any descent takes.

use super::umap::spectral_start;
use crate::error::{Result, ensure};
use crate::layout::initialization::{jitter, scalable_pca};
use crate::numeric::linalg::squared_distance;
use crate::space::Space;
use crate::{Matrix, Run};
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// So many pairs tell the size of the data.
const SIZING_PAIRS: usize = 2000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Init {
    Pca,
    Spectral,
    Random,
    /// An array that comes with the spec.
    Array,
}

impl Init {
    /// The starting layout, centred and at the size of the data. `given` is the array, if there is one.
    pub fn layout(self, space: &Space, given: Option<Matrix>, dims: usize, run: &Run) -> Result<Matrix> {
        let mut map = match self {
            Self::Pca => return Ok(scalable_pca(space, dims, &run.for_cell(0))?.0),
            Self::Spectral => spectral_start(space, dims, run)?,
            Self::Array => given.unwrap_or_default().with_width(dims),
            Self::Random => {
                let mut map = Matrix::zeros(space.len(), dims);
                jitter(&mut map, &[1.0], run);
                map
            }
        };
        ensure!(map.rows() > 0 && map.spread() > 0.0, "init is a single point");
        map = map.centred();
        map.scale(1.0 / map.max_abs());
        let mut rng = crate::exec::random::seeded_rng(0, 0);
        let pairs =
            Vec::from_iter((0..SIZING_PAIRS).map(|_| [(); 2].map(|()| rng.random_range(0..space.len()))));
        let in_data: f64 = space.distances_of(&pairs, |&[i, j]| (i, j)).iter().sum();
        let in_map: f64 = pairs.iter().map(|&[i, j]| squared_distance(map.row(i), map.row(j)).sqrt()).sum();
        map.scale(in_data / in_map.max(1.0));
        Ok(map)
    }
}

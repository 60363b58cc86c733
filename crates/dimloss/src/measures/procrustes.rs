//! How well each patch of the map can be turned onto its patch of the data.

use super::facts::Facts;
use super::info::Definition::Plain;
use super::info::{LOCAL, MeasureInfo, Reading};
use super::patches::{PatchFit, Products, mean_error, transposed};
use super::survey::Needs;
use crate::numeric::jacobi::{orthogonalise, triangular_factor};
use crate::numeric::simd::F64;
use pulp::Simd;

pub(super) const PROCRUSTES: MeasureInfo = MeasureInfo {
    id: "procrustes",
    meaning: "The share of each neighbourhood's shape and size that the map gets wrong.",
    range: "from 0",
    cost: "n², then n k² d",
    source: "Goldberg & Ritov 2009",
    our_reading: true,
    peers: Some(
        "ZADU pairs the data's neighbours with the map's own, and leaves out the point itself, so its values are higher.",
    ),
    scale_free: Some("procrustes_conformal"),
    reading: Reading::Loss,
    needs: Needs::DATA_ONLY,
    facts: Facts { iterative: true, ..Facts::NONE },
    formula: Plain(|pair, k| Ok(mean_error(pair, k, &Rotation { rescaled: false })?.0)),
    on_ranks: false,
    ..LOCAL
};

pub(super) const PROCRUSTES_CONFORMAL: MeasureInfo = MeasureInfo {
    id: "procrustes_conformal",
    meaning: "The share of each neighbourhood's shape that the map gets wrong, whatever its size.",
    range: "0 to 1",
    peers: Some("SciPy's procrustes gives one patch's term."),
    scale_free: None,
    formula: Plain(|pair, k| Ok(mean_error(pair, k, &Rotation { rescaled: true })?.0)),
    ..PROCRUSTES
};

struct Rotation {
    rescaled: bool,
}

impl PatchFit for Rotation {
    #[inline(always)]
    fn error<S: Simd>(&self, patch: Products<S>) -> [F64<S>; 2] {
        let (zero, dims) = (patch.squares[0].all(0.0), patch.squares.len());
        let mut rows = if dims > patch.rank {
            // It has the same singular values.
            triangular_factor(&mut transposed(&patch.columns, patch.rank), dims)
        } else {
            patch.columns
        };
        let mut singular = vec![zero; dims.min(patch.rank)];
        // The sum of the singular values errs by the square of this cosine.
        orthogonalise(&mut rows, patch.rank, &mut singular, 1e-7);
        let (mut trace, mut size) = (zero, zero);
        for square in singular {
            trace += square.sqrt();
        }
        for square in patch.squares {
            size += square;
        }
        let explained =
            if self.rescaled { trace * trace * size.inverse_or_zero() } else { trace + trace - size };
        [(zero.all(1.0) - explained).max(zero), zero]
    }
}

//! How well each patch of the map can be turned onto its patch of the data.

use super::engine::needs::Needs;
use super::facts::Facts;
use super::info::Definition::Plain;
use super::info::{LOCAL, MeasureInfo, ValueKind};
use super::memory::Workspace;
use super::patches::{PatchFit, PatchProducts, mean_error, transposed};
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
    kind: ValueKind::Loss,
    needs: Needs::DATA_ONLY,
    facts: Facts { iterative: true, ..Facts::NONE },
    workspace: Workspace::Patches,
    definition: Plain(|input, k| Ok(mean_error(input, k, &ProcrustesFit { rescaled: false })?.0)),
    on_ranks: false,
    ..LOCAL
};

pub(super) const PROCRUSTES_CONFORMAL: MeasureInfo = MeasureInfo {
    id: "procrustes_conformal",
    meaning: "The share of each neighbourhood's shape that the map gets wrong, whatever its size.",
    range: "0 to 1",
    peers: Some("SciPy's procrustes gives one patch's term."),
    scale_free: None,
    definition: Plain(|input, k| Ok(mean_error(input, k, &ProcrustesFit { rescaled: true })?.0)),
    ..PROCRUSTES
};

/// The fit that may turn the map's patch and, if `rescaled`, scale it as a whole.
struct ProcrustesFit {
    rescaled: bool,
}

impl PatchFit for ProcrustesFit {
    #[inline(always)]
    fn error<S: Simd>(&self, patch: PatchProducts<S>) -> [F64<S>; 2] {
        let (zero, dims) = (patch.squares[0].all(0.0), patch.squares.len());
        let mut rows = if dims > patch.rank {
            // The smaller triangular factor has the same singular values.
            triangular_factor(&mut transposed(&patch.columns, patch.rank), dims)
        } else {
            patch.columns
        };
        let mut singular = vec![zero; dims.min(patch.rank)];
        // Rows are orthogonal to a cosine of 1e-7, so the singular values' sum errs by its square.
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

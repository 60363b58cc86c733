//! Local tangent space alignment and Hessian eigenmaps. Both find each patch's tangent coordinates, and
//! seek the functions that are linear in them.
//!
//! A patch holds its own point, so that no row is left out of every patch. A bridge adds the union of
//! the patches at its ends.

use super::Fit;
use super::common::alignment::{AlignmentPatch, align};
use super::common::neighbors::{DEFAULT_NEIGHBORS, NeighborParams};
use super::info::{Method, MethodInfo};
use super::range::NEIGHBORS;
use crate::error::Result;
use crate::numeric::linalg::{eigen, to_matrix, view};
use crate::space::Space;
use crate::space::neighbors::NeighborRule;
use crate::space::size::{F64_BYTES, FitSize};
use crate::transform::nonparametric::Extension;
use crate::{Matrix, Run};
use faer::Mat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "ltsa",
    summary: "Lines up the planes that are tangent to the data.",
    source: "Zhang & Zha 2004",
    nested: false,
    limits: "Needs coordinates, and more than d neighbours; by default it takes 2d if that is over 12.",
    time: |n, d| n * (20.0 * n + 100.0 * (6.0 + d).powi(3)),
    ranges: &[NEIGHBORS],
    ..MethodInfo::sparse::<TangentAlignment<false>>()
};

pub(super) const HESSIAN: MethodInfo = MethodInfo {
    id: "hessian_lle",
    summary: "Finds the coordinates that curve least along the data.",
    source: "Donoho & Grimes 2003",
    nested: false,
    limits: "Needs coordinates, and more than d(d+3)/2 neighbours; by default it takes d(d+7)/2 if that is over 12.",
    cost: "n² D + n d⁶, and a sparse factorisation",
    time: |n, d| n * (20.0 * n + 3e4 + 0.1 * (3.0 + d).powi(6)),
    ranges: &[NEIGHBORS],
    ..MethodInfo::sparse::<TangentAlignment<true>>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct TangentAlignment<const HESSIAN: bool>(NeighborParams);

impl<const HESSIAN: bool> TangentAlignment<HESSIAN> {
    /// The number of polynomials in the tangent coordinates that a patch fits, the constant aside.
    fn terms(dims: usize) -> usize {
        if HESSIAN { dims * (dims + 3) / 2 } else { dims }
    }

    /// The default number of neighbours.
    fn default_count(dims: usize) -> usize {
        DEFAULT_NEIGHBORS.max(Self::terms(dims) + if HESSIAN { 2 * dims } else { dims })
    }

    fn neighbor_rule(&self, space: &Space, dims: usize) -> Result<NeighborRule> {
        self.0.resolve_from(space, Self::terms(dims) + 1, Self::default_count(dims))
    }

    fn patch(points: &Matrix, members: Vec<usize>, dims: usize) -> Result<AlignmentPatch> {
        let (size, local) = (members.len(), points.select_rows(&members).centred());
        let (spreads, tangents) = eigen((view(&local) * view(&local).transpose()).as_ref())?;
        let dims = spreads.iter().take(dims).take_while(|&&spread| spread > 1e-13 * spreads[0]).count();
        // Along a curve, patches coincide so often that one condition from each would leave the map free.
        let quadratic = HESSIAN && dims > 1;
        let products: Vec<_> =
            (0..dims).filter(|_| quadratic).flat_map(|a| (a..dims).map(move |b| (a, b))).collect();
        let polynomials = Mat::from_fn(size, 1 + dims + products.len(), |row, term| match term {
            0 => 1.0,
            _ if term <= dims => tangents[(row, term - 1)],
            _ => tangents[(row, products[term - 1 - dims].0)] * tangents[(row, products[term - 1 - dims].1)],
        });
        let basis = polynomials.qr().compute_thin_Q();
        // LTSA counts all that is not linear, and the Hessian only what is quadratic.
        let counted = if quadratic { basis.subcols(1 + dims, products.len()) } else { basis.as_ref() };
        Ok(AlignmentPatch { members, factor: to_matrix(counted), complement: !quadratic })
    }
}

impl<const HESSIAN: bool> Method for TangentAlignment<HESSIAN> {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        space.coordinates().and(self.neighbor_rule(space, dims)).map(drop)
    }

    fn memory(&self, size: FitSize) -> f64 {
        let (default_count, terms) =
            (Self::default_count(size.dims as usize), Self::terms(size.dims as usize) as f64);
        self.0.sparse_memory(size, default_count)
            + F64_BYTES * size.rows * self.0.count(size, default_count) * terms
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let linked = space.neighbor_graph(self.neighbor_rule(space, dims)?, run)?;
        run.afford(
            "these patches",
            (size_of::<f64>() * linked.neighbors.total() * (Self::terms(dims) + 4)) as f64,
        )?;
        let dims = dims.min(space.values().columns());
        let own = |point: usize| linked.neighbors.of(point).iter().map(|near| near.index).chain([point]);
        let unions = linked.bridges.iter().map(|&(i, j, _)| own(i).chain(own(j)).collect());
        let members = (0..space.len()).map(|point| own(point).collect()).chain(unions);
        let patches = run.cores.map(members, |members| Self::patch(space.values(), members, dims));
        let patches = patches.into_iter().collect::<Result<Vec<_>>>()?;
        let lines = patches.iter().filter(|patch| HESSIAN && patch.complement).count();
        let note = format!(
            "patches with one tangent take the cost of ltsa, since a Hessian cannot fix them: {lines}"
        );
        let map = align(space.len(), &patches, dims, run)?;
        Ok(Fit::new(map)
            .with_note((lines > 0).then_some(note))
            .with_extension(Extension::Interpolation { neighbor_rule: linked.rule, ridge: 1e-3 })
            .with_graph(&linked))
    }
}

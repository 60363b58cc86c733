//! Multi-scale t-SNE. The affinities are averaged over the perplexities 2, 4, ... up to n/2, which join
//! the descent one by one from the widest.

use super::Fit;
use super::common::max_iter::MaxIter;
use super::common::neighbor_embedding::{
    ConditionalAffinities, DegreesOfFreedom, EARLY_STAGE, until_converged,
};
use super::info::{Method, MethodInfo};
use super::range::DOF;
use crate::Run;
use crate::error::Result;
use crate::layout::gradient::{from_layout, to_layout};
use crate::layout::initialization;
use crate::layout::losses::StudentT;
use crate::space::Space;
use crate::space::size::FitSize;
use crate::transform::nonparametric::Extension;
use crate::transform::point_loss::PointLoss;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "ms_tsne",
    summary: "t-SNE at every scale at once, so that there is no perplexity to choose.",
    source: "de Bodt, Mulders, Verleysen & Lee 2018",
    preserves: "neighbourhoods of every size",
    time: |n, d| n * n * (500.0 + 30.0 * d),
    ranges: &[DOF],
    ..MethodInfo::descent::<MultiScaleTsne>()
};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct MultiScaleTsne {
    #[serde(flatten)]
    dof: DegreesOfFreedom,
    #[serde(flatten)]
    limit: MaxIter,
}

impl Method for MultiScaleTsne {
    fn check(&self, _: &Space, dims: usize) -> Result<()> {
        self.dof.resolve(dims).map(drop)
    }

    fn memory(&self, size: FitSize) -> f64 {
        ConditionalAffinities::memory(size)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, distances, dof) = (space.len(), space.distances(run)?, self.dof.resolve(dims)?);
        let finer = (1..(n / 2).max(1).ilog2().max(1) + 1).rev();
        let perplexities: Vec<f64> = finer.map(|power| f64::from(power).exp2().min(n as f64 / 2.0)).collect();
        let mut layout =
            to_layout(&initialization::rescale(initialization::pca(space, dims, run)?, dims, run));
        let mut conditional = ConditionalAffinities::new(n);
        run.begin("ms_tsne", 0);
        let mut stage = |perplexity, stop| {
            conditional.add(&distances, perplexity, run);
            conditional.joint().descend(&mut layout, StudentT { dof: dof as f32 }, 1.0, stop, run)
        };
        let last = perplexities.len() - 1;
        perplexities[..last].iter().for_each(|&perplexity| _ = stage(perplexity, EARLY_STAGE));
        let descent = stage(perplexities[last], until_converged(self.limit.max_iter));
        Ok(Fit::new(from_layout(&layout, n).centred())
            .with_extension(Extension::Optimization(PointLoss::Tsne { perplexities, dof }))
            .with_param("dof", dof)
            .with_diagnostic("kl_divergence", descent.cost)
            .with_descent(&descent))
    }
}

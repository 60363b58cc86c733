//! Multi-scale t-SNE. The affinities are averaged over the perplexities 2, 4, ... up to n/2, which join
//! the descent one by one from the widest.

use super::info::{Method, MethodInfo};
use super::parts::similarity::{Chances, EARLY, Tails, until_converged};
use super::parts::stress::Patience;
use super::range::DOF;
use super::{Fit, Size};
use crate::Run;
use crate::error::Result;
use crate::layout::gradient::{from_layout, to_layout};
use crate::layout::initialization;
use crate::layout::losses::Student;
use crate::space::Space;
use crate::transform::nonparametric::Way;
use crate::transform::point_loss::OwnCost;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "ms_tsne",
    summary: "t-SNE at every scale at once, so that there is no perplexity to choose.",
    source: "de Bodt, Mulders, Verleysen & Lee 2018",
    preserves: "neighbourhoods of every size",
    time: |n, d| n * n * (500.0 + 30.0 * d),
    ranges: &[DOF],
    ..MethodInfo::descent::<MultiScale>()
};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct MultiScale {
    #[serde(flatten)]
    tails: Tails,
    #[serde(flatten)]
    patience: Patience,
}

impl Method for MultiScale {
    fn check(&self, _: &Space, dims: usize) -> Result<()> {
        self.tails.resolve(dims).map(drop)
    }

    fn memory(&self, size: Size) -> f64 {
        Chances::memory(size)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, distances, dof) = (space.len(), space.distances(run)?, self.tails.resolve(dims)?);
        let finer = (1..(n / 2).max(1).ilog2().max(1) + 1).rev();
        let perplexities: Vec<f64> = finer.map(|power| f64::from(power).exp2().min(n as f64 / 2.0)).collect();
        let mut layout =
            to_layout(&initialization::unit_sized(initialization::principal(space, dims, run)?, dims, run));
        let mut chances = Chances::new(n);
        run.begin("ms_tsne", 0);
        let mut stage = |perplexity, stop| {
            chances.add(&distances, perplexity, run);
            chances.joint().descend(&mut layout, Student(dof as f32), 1.0, stop, run)
        };
        let last = perplexities.len() - 1;
        perplexities[..last].iter().for_each(|&perplexity| _ = stage(perplexity, EARLY));
        let descent = stage(perplexities[last], until_converged(self.patience.max_iter));
        Ok(Fit::new(from_layout(&layout, n).centred())
            .placing(Way::Descent(OwnCost::Student { perplexities, dof }))
            .resolving("dof", dof)
            .reporting("kl_divergence", descent.cost)
            .after(&descent))
    }
}

//! t-SNE: exact for a small table, and Barnes-Hut for a large one.
//!
//! The paper's momentum descent needs a learning rate that suits n and d. With the exact gradient,
//! L-BFGS needs none, and goes on to a lower divergence.

use super::Fit;
use super::common::neighbor_embedding::JointAffinities;
use super::common::neighbor_embedding::{
    ConditionalAffinities, DEFAULT_PERPLEXITY, DegreesOfFreedom, EARLY_STAGE, Perplexity, tied_note,
    until_converged,
};
use super::info::{Method, MethodInfo};
use super::range::{DOF, PERPLEXITY};
use crate::error::{Result, ensure};
use crate::layout::barnes_hut_tsne::{BarnesHutTsne, Schedule};
use crate::layout::gradient::{from_layout, to_layout};
use crate::layout::initialization;
use crate::layout::losses::StudentT;
use crate::space::Space;
use crate::space::cache::CacheKey;
use crate::space::neighbors::{NeighborRule, Neighbors};
use crate::space::size::FitSize;
use crate::spec::params::{Positive, Share};
use crate::transform::nonparametric::Extension;
use crate::transform::point_loss::PointLoss;
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const AFFINITIES: CacheKey<(JointAffinities, usize)> = CacheKey::new();
/// A comparison asks for the same map twice: once for itself, and once as the start of `rankmap`.
const FIT: CacheKey<Fit> = CacheKey::new();

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "tsne",
    summary: "Keeps the probability that one point picks another as its neighbour.",
    source: "van der Maaten & Hinton 2008; van der Maaten 2014",
    preserves: "neighbourhoods",
    limits: "Up to n − 1 dimensions; barnes_hut, up to 3.",
    cost: "n² d a step, or n log n with barnes_hut",
    default_up_to: 200_000,
    is_quick: true,
    shows_clusters: true,
    time: |n, d| if is_large(n, d) { 1.5e5 * n * d } else { n * n * (200.0 + 15.0 * d) },
    paper: Some(|_| ":dof=1".into()),
    ranges: &[PERPLEXITY, DOF],
    ..MethodInfo::descent::<Tsne>()
};

/// The exact descent starts with attraction this many times too strong, so clusters can pass one another.
const EARLY_EXAGGERATION: f64 = 2.0;
/// Barnes-Hut keeps the affinities of this many neighbours for each unit of perplexity.
const NEIGHBORS_PER_PERPLEXITY: f64 = 3.0;
pub(super) const DEFAULT_NEIGHBORS: usize = (NEIGHBORS_PER_PERPLEXITY * DEFAULT_PERPLEXITY) as usize;
/// For each neighbour of each row: its entry in the lists, and its affinity in either direction.
const BYTES_PER_NEIGHBOR: f64 = 55.0;
/// For each row: the lists that hold those, the state of the descent, and the tree.
const BYTES_PER_ROW: f64 = 500.0;

/// The bytes of Barnes-Hut's form, on this many `neighbors` of each row.
pub(super) fn barnes_hut_memory(size: FitSize, neighbors: f64) -> f64 {
    let descent = size.rows * (BYTES_PER_ROW + BYTES_PER_NEIGHBOR * neighbors);
    size.scalable_start().max(size.neighbor_search(neighbors)).max(descent)
}

/// The default Barnes-Hut map, at the perplexity that suits the length of the lists of `neighbors`.
pub(super) fn on_neighbors(space: &Space, neighbors: &Neighbors, dims: usize, run: &Run) -> Result<Matrix> {
    let (tsne, perplexity) = (Tsne::default(), neighbors.of(0).len() as f64 / NEIGHBORS_PER_PERPLEXITY);
    let start = initialization::rescale(initialization::scalable_pca(space, dims, run)?.0, dims, run);
    let loss = StudentT { dof: tsne.dof.resolve(dims)? as f32 };
    Ok(tsne.descend_on(neighbors, &start, perplexity, loss, run).coordinates)
}

fn is_large(rows: f64, dims: f64) -> bool {
    rows > 4000.0 && dims <= 3.0
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Gradient {
    Exact,
    BarnesHut,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Tsne {
    #[serde(flatten)]
    perplexity: Perplexity,
    #[serde(flatten)]
    dof: DegreesOfFreedom,
    /// The attraction's factor to the end, from 0.1 to 100: 1 is t-SNE itself, and about 4 looks like UMAP.
    exaggeration: Positive,
    /// exact or barnes_hut; by default barnes_hut past 4,000 rows, in up to 3 dimensions.
    method: Option<Gradient>,
    /// How large a cell of the tree may look and still count as one point, from 0 (exact) to 1.
    /// The last 60 iterations use half of it, and are the only ones that take more than a row's 32 strongest affinities.
    angle: Share,
    /// The most iterations after the exaggeration; by default 3,000, and 500 for barnes_hut, which uses them all.
    max_iter: Option<u32>,
}

impl Default for Tsne {
    fn default() -> Self {
        Self {
            perplexity: Perplexity::default(),
            dof: DegreesOfFreedom::default(),
            exaggeration: Positive(1.0),
            method: None,
            angle: Share(0.5),
            max_iter: None,
        }
    }
}

impl Method for Tsne {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        ensure!(
            self.method != Some(Gradient::BarnesHut) || dims <= 3,
            "barnes_hut gives up to 3 dimensions; use method=exact"
        );
        ensure!((0.1..=100.0).contains(&self.exaggeration.0), "exaggeration must be from 0.1 to 100");
        self.dof.resolve(dims).and(self.perplexity.resolve(space)).map(drop)
    }

    fn memory(&self, size: FitSize) -> f64 {
        if self.uses_barnes_hut(size) {
            barnes_hut_memory(size, NEIGHBORS_PER_PERPLEXITY * self.perplexity.given())
        } else {
            ConditionalAffinities::memory(size)
        }
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        if dims > 3 {
            return self.descend(space, dims, run);
        }
        let key = (serde_json::json!(self).to_string(), dims, run.seed, run.repeat);
        let bytes = size_of::<f64>() * space.len() * dims;
        Ok(Fit::clone(&*space.cached((FIT, key), bytes, run, || self.descend(space, dims, run))?))
    }
}

impl Tsne {
    fn descend(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (perplexity, dof) = (self.perplexity.resolve(space)?, self.dof.resolve(dims)?);
        let (start, start_note) = initialization::scalable_pca(space, dims, run)?;
        let (start, loss) = (initialization::rescale(start, dims, run), StudentT { dof: dof as f32 });
        let descend =
            if self.uses_barnes_hut(FitSize::of(space, dims)) { Self::barnes_hut } else { Self::exact };
        // A new row's own cost is t-SNE's, whose minimum would lie off an exaggerated map.
        let own_cost = Extension::Optimization(PointLoss::Tsne { perplexities: vec![perplexity], dof });
        Ok(descend(self, space, &start, perplexity, loss, run)?
            .with_extension(if self.exaggeration.0 == 1.0 { own_cost } else { Extension::default() })
            .with_note(start_note)
            .with_param("perplexity", perplexity)
            .with_param("dof", dof))
    }

    fn uses_barnes_hut(&self, size: FitSize) -> bool {
        self.method.map_or(is_large(size.rows, size.dims), |method| method == Gradient::BarnesHut)
    }

    fn exact(
        &self,
        space: &Space,
        start: &Matrix,
        perplexity: f64,
        loss: StudentT,
        run: &Run,
    ) -> Result<Fit> {
        let (n, max_iter) = (space.len(), self.max_iter.unwrap_or(3000));
        let (affinities, tied) =
            &*space.cached((AFFINITIES, perplexity.to_bits()), size_of::<f32>() * n * n / 2, run, || {
                let mut conditional = ConditionalAffinities::new(n);
                let tied = conditional.add(&*space.distances(run)?, perplexity, run);
                Ok((conditional.joint(), tied))
            })?;
        let mut layout = to_layout(start);
        run.begin("tsne", 0);
        let early = affinities.descend(
            &mut layout,
            loss,
            EARLY_EXAGGERATION.max(self.exaggeration.0),
            EARLY_STAGE,
            run,
        );
        let mut descent = affinities.descend(
            &mut layout,
            loss,
            self.exaggeration.0,
            until_converged(max_iter as usize),
            run,
        );
        if self.exaggeration.0 != 1.0 {
            descent.cost = affinities.descend(&mut layout, loss, 1.0, until_converged(0), run).cost;
        }
        descent.evaluations += early.evaluations;
        Ok(Fit::new(from_layout(&layout, n).centred())
            .with_param("method", "exact")
            .with_param("max_iter", max_iter)
            .with_diagnostic("kl_divergence", descent.cost)
            .with_note(tied_note(*tied))
            .with_descent(&descent))
    }

    fn barnes_hut(
        &self,
        space: &Space,
        start: &Matrix,
        perplexity: f64,
        loss: StudentT,
        run: &Run,
    ) -> Result<Fit> {
        let count = ((NEIGHBORS_PER_PERPLEXITY * perplexity) as usize).min(space.len() - 1);
        let neighbors = space.neighborhoods(NeighborRule::Nearest(count), run)?;
        Ok(self.descend_on(&neighbors, start, perplexity, loss, run))
    }

    fn descend_on(
        &self,
        neighbors: &Neighbors,
        start: &Matrix,
        perplexity: f64,
        loss: StudentT,
        run: &Run,
    ) -> Fit {
        let (count, max_iter) = (neighbors.of(0).len(), self.max_iter.unwrap_or(500));
        let affinities = BarnesHutTsne::new(neighbors, perplexity, run);
        let descend = [BarnesHutTsne::descend::<1>, BarnesHutTsne::descend::<2>, BarnesHutTsne::descend::<3>]
            [start.columns() - 1];
        let schedule = Schedule {
            angle: self.angle.0 as f32,
            iterations: max_iter as usize,
            exaggeration: self.exaggeration.0 as f32,
        };
        let (map, divergence) = descend(&affinities, start, loss, schedule, run);
        Fit::new(map)
            .with_param("method", "barnes_hut")
            .with_param("max_iter", max_iter)
            .with_diagnostic("kl_divergence", divergence)
            .with_note(Some(format!(
                "the gradient is Barnes-Hut's approximation, on {count} neighbours of each row"
            )))
            .with_note(neighbors.note.clone())
            .with_note(tied_note(affinities.tied))
    }
}

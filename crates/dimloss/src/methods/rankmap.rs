//! A map that optimises a rank measure itself, as Lee & Verleysen (2010) asked for.
//!
//! It starts from a neighbour embedding, and then takes the descent of [`crate::refine`].

use super::info::{Method, MethodInfo};
use super::range::SearchRange;
use super::{Fit, ms_tsne, tsne, umap};
use crate::error::{Result, ensure};
use crate::layout::initialization;
use crate::refine::descent::{RankDescent, default_steps, exact_up_to, sampled_share};
use crate::refine::representatives::NEIGHBORS_PER_LEVEL;
use crate::refine::{checkpoint_plan, objective_value, rank_loss};
use crate::scoring::DEFAULT_K;
use crate::space::Space;
use crate::space::neighbors::{NeighborRule, Neighbors};
use crate::space::size::{EXACT_UP_TO, FitSize};
use crate::spec::params::Share;
use crate::transform::nonparametric::Extension;
use crate::transform::point_loss::PointLoss;
use crate::{Matrix, MeasureSpec, Run, Scoring};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;
use std::sync::Arc;

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "rankmap",
    summary: "Optimises a rank measure itself, and so has an advantage when judged by it.",
    source: "dimloss, after Lee & Verleysen 2010",
    preserves: "the ranks of neighbours",
    cost: "n² d a step; in a large table, about n d",
    default_up_to: usize::MAX,
    max_landmarks: 0,
    time: |n, d| {
        let share = sampled_share(n as usize, d as usize);
        let sampled = if d <= 3.0 { 1700.0 } else { 2500.0 + 150.0 * d + n * (0.1 + 0.003 * d) };
        let per_row = share * sampled + (1.0 - share) * (n * (7.0 + 0.3 * d) + 1500.0);
        let start = if d <= 3.0 { (tsne::INFO.time)(n, d) } else { 0.0 };
        default_steps(n as usize, d as usize) as f64 * n * per_row + start
    },
    ranges: &[("steps", SearchRange::Integer(200.0, 3000.0))],
    ..MethodInfo::descent::<RankMap>()
};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Objective {
    #[default]
    AucRNx,
    QNx,
    Trustworthiness,
    Continuity,
    QT,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct RankMap {
    /// The measure: auc_r_nx, q_nx, trustworthiness, continuity or q_t.
    objective: Objective,
    /// The neighbourhood size of any objective but auc_r_nx; by default 7.
    k: Option<NonZeroUsize>,
    /// The weight of trustworthiness in q_t; by default 0.5.
    alpha: Option<Share>,
    /// The steps of the descent; by default from 1,500 for a small picture down to 120.
    steps: Option<NonZeroUsize>,
}

impl RankMap {
    fn k(&self, rows: usize) -> Option<usize> {
        (self.objective != Objective::AucRNx).then(|| self.k.map_or(DEFAULT_K.min(rows - 2), usize::from))
    }

    fn measure(&self, rows: usize) -> Result<MeasureSpec> {
        let mut params = crate::spec::params::Params::new();
        params.extend(self.k(rows).map(|k| ("k".into(), k.into())));
        params.extend(self.alpha.map(|alpha| ("alpha".into(), alpha.0.into())));
        MeasureSpec::parse(&crate::spec::params::join(
            serde_json::json!(self.objective).as_str().unwrap_or_default(),
            &params,
        ))
    }
}

/// The map that the descent starts from.
enum Start {
    Method(Arc<dyn Method>),
    /// t-SNE on no more neighbours than the descent itself takes.
    LeanTsne,
    /// In many dimensions, these keep more than UMAP does.
    PrincipalCoordinates,
}

impl Start {
    /// The best that suits the size.
    fn of(size: FitSize) -> Result<Self> {
        let info = match size {
            _ if size.rows <= exact_up_to(size.dims as usize) as f64 => ms_tsne::INFO,
            FitSize { dims: ..=3.0, .. } if size.rows > tsne::INFO.default_up_to as f64 => {
                return Ok(Self::LeanTsne);
            }
            FitSize { dims: ..=3.0, .. } => tsne::INFO,
            FitSize { dims: ..=12.0, .. } => umap::INFO,
            _ => return Ok(Self::PrincipalCoordinates),
        };
        info.with_defaults().map(Self::Method)
    }

    fn memory(&self, size: FitSize) -> f64 {
        match self {
            Self::Method(method) => method.memory(size),
            Self::LeanTsne => tsne::barnes_hut_memory(size, NEIGHBORS_PER_LEVEL as f64),
            Self::PrincipalCoordinates => size.scalable_start(),
        }
    }

    /// The map, and any neighbours that took long to find for it.
    fn map(&self, space: &Space, dims: usize, run: &Run) -> Result<(Matrix, Option<Arc<Neighbors>>)> {
        let nearest = |count| space.neighborhoods(NeighborRule::Nearest(count), run);
        Ok(match self {
            Self::Method(method) => {
                let is_shared = dims <= 3 && space.len() > EXACT_UP_TO;
                (
                    method.fit(space, dims, run)?.coordinates,
                    is_shared.then(|| nearest(tsne::DEFAULT_NEIGHBORS)).transpose()?,
                )
            }
            Self::LeanTsne => {
                let nearest = nearest(NEIGHBORS_PER_LEVEL)?;
                (tsne::on_neighbors(space, &nearest, dims, run)?, Some(nearest))
            }
            Self::PrincipalCoordinates => {
                (initialization::scalable_pca(space, dims, run)?.0.with_width(dims), None)
            }
        })
    }
}

impl Method for RankMap {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        let (n, k) = (space.len(), self.k(space.len()));
        ensure!(k.is_some() || self.k.is_none(), "auc_r_nx has no k; choose another objective");
        ensure!(
            self.objective == Objective::QT || self.alpha.is_none(),
            "only the objective q_t has an alpha"
        );
        ensure!(k.is_none_or(|k| k + 1 < n), "k must be from 1 to {} for {n} distinct rows", n - 2);
        Ok(())
    }

    fn memory(&self, size: FitSize) -> f64 {
        let rows = size.rows as usize;
        let loss =
            self.measure(rows).and_then(|measure| rank_loss(&measure, self.k(rows).unwrap_or(0), rows));
        let start = Start::of(size).map_or(0.0, |start| start.memory(size));
        loss.map_or(0.0, |loss| RankDescent::memory(loss, size)).max(start)
    }

    fn objective(&self, rows: usize) -> Option<MeasureSpec> {
        self.measure(rows).ok()
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, measure) = (space.len(), self.measure(space.len())?);
        let steps = self.steps.map_or(default_steps(n, dims), usize::from);
        let descent =
            RankDescent { loss: rank_loss(&measure, self.k(n).unwrap_or(0), n)?, steps, on_sphere: false };
        // With as many dimensions as the table spans, its principal coordinates keep every rank.
        let (map, search_note) = if space.is_euclidean() && dims >= space.values().columns().min(n - 1) {
            (space.principal_coordinates(dims, run)?.with_width(dims), None)
        } else {
            let (start, nearest) = Start::of(FitSize::of(space, dims))?.map(space, dims, run)?;
            let note = nearest.as_ref().and_then(|nearest| nearest.note.clone());
            let checks = checkpoint_plan(&Scoring::new(), space, &measure, run)?;
            let value = |map: &Matrix| objective_value(&checks, space, map, run);
            (descent.descend((space, nearest), &start, value, run)?, note)
        };
        Ok(Fit::new(map.centred())
            .with_note(search_note)
            .with_extension(Extension::Optimization(PointLoss::Ranks(descent.loss)))
            .with_param("k", self.k(n))
            .with_param("steps", steps)
            .with_note(RankDescent::note(n, dims)))
    }
}

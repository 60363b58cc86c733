//! Improves a map by descending a smooth form of the very measure that judges it.

pub(crate) mod descent;
mod exact;
pub(crate) mod representatives;
mod sampled;

use crate::Error;
use crate::error::{Because, Fault, Result, ensure};
use crate::exec::memory::Demand;
use crate::layout::soft_ranks::RankLoss;
use crate::measures::facts::Surrogate;
use crate::note;
use crate::numeric::linalg::{product, svd, view};
use crate::scoring::memory::ScoringMemory;
use crate::scoring::plan::Plan;
use crate::scoring::spec::PlanSpec;
use crate::space::size::TableSize;
use crate::space::{SelectedRows, Space};
use crate::{Dataset, Matrix, MeasureSpec, Metric, Run, Score, Scoring};
use descent::{RankDescent, default_steps};
use serde::Serialize;

/// Anyone's map may be far worse than the one that `rankmap` starts from.
const LEAST_STEPS_IN_A_PICTURE: usize = 300;

/// A map after [`refine`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Refined {
    /// The new map, turned, scaled and moved to lie over the old one.
    #[serde(skip)]
    pub coordinates: Matrix,
    /// The measure that was optimised.
    pub by: String,
    /// The old map's score.
    pub before: Score,
    /// The new map's score, which is never worse.
    pub after: Score,
    /// Every repair and approximation.
    pub notes: Vec<String>,
}

/// Moves the points of `map` so that it scores better `by` a measure: `auc_r_nx`, `q_nx`,
/// `trustworthiness`, `continuity` or `q_t`. `scoring` gives k, the map's metric and the sampling.
///
/// ```
/// use dimloss::{Dataset, Matrix, Run, Scoring, embed, refine};
///
/// let data = Dataset::new(Matrix::from_fn(60, 5, |row, column| ((row * (column + 2)) as f64).sin()))?;
/// let map = embed(&data, &"pca".parse()?, 2, &Run::new())?.coordinates;
/// let refined = refine(&data, &map, &"auc_r_nx".parse()?, &Scoring::new(), &Run::new())?;
/// assert!(refined.after.value > refined.before.value);
/// # Ok::<(), dimloss::Error>(())
/// ```
pub fn refine(
    data: &Dataset,
    map: &Matrix,
    by: &MeasureSpec,
    scoring: &Scoring,
    run: &Run,
) -> Result<Refined, Error> {
    run.spelt(|| descend(data, map, by, scoring, run))
}

fn descend(data: &Dataset, map: &Matrix, by: &MeasureSpec, scoring: &Scoring, run: &Run) -> Result<Refined> {
    let (space, n) = (&*data.space, data.rows());
    let plan = scoring.plan(space, run)?.only(by);
    let loss = rank_loss(by, by.k().unwrap_or(plan.k), n)?;
    let (spec, table) = (plan.spec(), TableSize::of(space));
    // Rows with ties are descended in a copy, in another order.
    let reordered = if space.has_ties() { table.bytes() } else { 0.0 };
    let run = &run.holding(space.bytes() + reordered + size_of_val(map.values()) as f64);
    let demand = demand(loss, &spec, table, map.columns(), run.budget());
    run.afford("refining this map", demand.total())?;
    let run = &space.make_room(demand, run);
    let (before, mut notes) = plan.score_by_first(space, map, run).map_err(|error| error.about("the map"))?;
    before.value.because(before.reason.as_deref().unwrap_or_default())?;
    ensure!(map.spread() > 0.0, "the map is a single point, so there is nothing to refine");

    let on_sphere = plan.map_metric == Metric::Cosine;
    let least_steps = if map.columns() <= 3 { LEAST_STEPS_IN_A_PICTURE } else { 0 };
    let descent = RankDescent { loss, steps: default_steps(n, map.columns()).max(least_steps), on_sphere };
    let descend = |space: &Space, start: &Matrix| {
        let checks = checkpoint_plan(scoring, space, by, run)?;
        descent.descend((space, None), start, |map| objective_value(&checks, space, map, run), run)
    };
    let moved = if space.has_ties() {
        let SelectedRows { rows, space } = space.in_content_order();
        let mut places = vec![0; n];
        rows.iter().enumerate().for_each(|(place, &row)| places[row] = place);
        descend(space, &map.select_rows(rows))?.select_rows(&places)
    } else {
        descend(space, map)?
    };
    let moved = aligned(&moved, map, descent.on_sphere, run)?;
    let after = plan.score_by_first(space, &moved, run)?.0;
    notes.extend(RankDescent::note(n, map.columns()));
    let improved = after.value > before.value;
    notes.extend((!improved).then(|| "no better map was found, so the map is unchanged".into()));
    let (coordinates, after) = if improved { (moved, after) } else { (map.clone(), before.clone()) };
    Ok(Refined { coordinates, by: by.to_string(), before, after, notes })
}

/// The demand of refining a map of `dims` dimensions, beside the table and that map.
pub(crate) fn demand(loss: RankLoss, plan: &PlanSpec, table: TableSize, dims: usize, budget: f64) -> Demand {
    let (size, scoring) = (table.fit(dims), ScoringMemory::new(plan, table, &[dims], budget).full());
    table.demand(RankDescent::memory(loss, size)).or(scoring).plus(size.maps())
}

/// The smooth loss that is descended in order to improve a measure.
pub(crate) fn rank_loss(measure: &MeasureSpec, k: usize, n: usize) -> Result<RankLoss> {
    match measure.surrogate() {
        Some(Surrogate::AucRNx) => Ok(RankLoss::AucRNx { others: (n - 1) as f32 }),
        Some(Surrogate::QNx) => Ok(RankLoss::QNx { k: k as f32 }),
        Some(Surrogate::Trustworthiness { weight }) => {
            Ok(RankLoss::TrustContinuity { k: k as f32, weight: weight as f32 })
        }
        None => {
            let choices = "auc_r_nx, q_nx, trustworthiness, continuity or q_t";
            Err(Fault::Usage(note!("{} cannot be descended; choose {choices}", measure.info().id)))
        }
    }
}

/// How a descent's maps are scored against its start. The same rows are scored in both, so few tell them apart.
pub(crate) fn checkpoint_plan(scoring: &Scoring, data: &Space, by: &MeasureSpec, run: &Run) -> Result<Plan> {
    const PAIRS: usize = 20_000_000;
    const LEAST_ROWS: usize = 100;
    let mut plan = scoring.study_plan(data, None, run)?.only(by);
    if plan.rows.len() < data.len() {
        let every = plan.rows.len().div_ceil((PAIRS / data.len()).max(LEAST_ROWS));
        plan.rows = plan.rows.into_iter().step_by(every).collect();
    }
    Ok(plan)
}

/// The value of a plan's one measure, for which higher is better.
pub(crate) fn objective_value(plan: &Plan, data: &Space, map: &Matrix, run: &Run) -> Result<f64> {
    let score = plan.score_by_first(data, map, &run.for_cell(run.repeat))?.0;
    score.value.because(score.reason.as_deref().unwrap_or_default())
}

/// Procrustes alignment: `map` rotated and scaled to lie over `target`, and shifted too unless its origin
/// is `fixed`.
fn aligned(map: &Matrix, target: &Matrix, fixed: bool, run: &Run) -> Result<Matrix> {
    let [own, other] = [map, target].map(|points| if fixed { points.clone() } else { points.centred() });
    let (_, left, right) = svd(product(view(&own).transpose(), view(&other), run).as_ref())?;
    let turn = left * right.transpose() * (other.squared_norm() / own.squared_norm()).sqrt();
    let (turned, means) = (product(view(&own), turn.as_ref(), run), target.means());
    Ok(Matrix::from_fn(map.rows(), map.columns(), |row, axis| {
        turned[(row, axis)] + if fixed { 0.0 } else { means[axis] }
    }))
}

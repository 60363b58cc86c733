//! The memory that some work will need on a table that has not been read, so that a reader's refusal can name
//! a budget for all of it.

use crate::data::{intrinsic, signal};
use crate::fit::memory::FitMemory;
use crate::scoring::memory::ScoringMemory;
use crate::scoring::options::FOR_FEW_MAPS;
use crate::space::size::{F64_BYTES, TableSize};
use crate::{Auditing, MeasureSpec, MethodSpec, Metric, Model, Run, Scoring, Study, Tuning, refine, study};
use std::sync::Arc;

/// The dimension that is assumed for a map that has not been read.
const ASSUMED_DIMS: usize = 3;
/// What is allowed for a label that is not yet text, or that comes from another file.
const BYTES_PER_LABEL: f64 = 80.0;

/// No table has more rows or columns than can be indexed, whatever a damaged file claims.
const MAX_SIDE: usize = u32::MAX as usize;

/// What will be done with a table.
#[derive(Clone)]
#[allow(missing_docs)]
pub enum Work {
    Inspect,
    Embed { method: MethodSpec, dims: usize },
    Transform(Arc<Model>),
    Score { scoring: Scoring, maps: usize },
    Audit { scoring: Scoring, maps: usize },
    Refine { scoring: Scoring, by: MeasureSpec },
    Tune { tuning: Tuning, method: MethodSpec, dims: usize },
    Compare(Box<Study>),
}

/// Some work, and how it will be run.
pub struct Foresight {
    /// What will be done.
    pub work: Work,
    /// The metric of the table.
    pub metric: Metric,
    /// What the work will be run in.
    pub run: Run,
}

// It is only read, so a reader's panic cannot leave it half changed.
impl std::panic::RefUnwindSafe for Foresight {}

impl std::fmt::Debug for Foresight {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Foresight").finish_non_exhaustive()
    }
}

impl Foresight {
    /// A budget of at least `least` bytes, within which the work can be done on a table of this shape that
    /// has `text` bytes of ids and labels.
    pub fn budget(&self, rows: usize, columns: usize, text: u64, least: f64) -> f64 {
        let run = self.run.holding(2.0 * text as f64 + BYTES_PER_LABEL * rows as f64).memory(least as u64);
        run.budget_for(|budget| self.work.bytes(rows, columns, self.metric, budget)).max(least)
    }
}

impl Work {
    /// The bytes that the library needs under a `budget`, the table included, if it has no repeated rows or ties.
    fn bytes(&self, rows: usize, columns: usize, metric: Metric, budget: f64) -> f64 {
        let (rows, columns) = (rows.clamp(3, MAX_SIDE), columns.min(MAX_SIDE));
        let table = TableSize::new(rows, columns, metric.geometry());
        let fit = |method, dims: usize| FitMemory { table, method, dims: dims.min(rows), budget };
        let plan = |scoring: &Scoring| scoring.resolve(rows, true, FOR_FEW_MAPS, None).ok();
        let map = F64_BYTES * rows as f64 * ASSUMED_DIMS as f64;
        let beside_table = match self {
            Self::Inspect => Some(intrinsic::full_demand(table).or(signal::demand(table, budget)).total()),
            Self::Embed { method, dims } => Some(fit(method, *dims).demand().total()),
            Self::Tune { tuning, method, dims } => Some(tuning.bytes(fit(method, *dims))),
            Self::Score { scoring, maps } => plan(scoring).map(|plan| {
                let dims = vec![ASSUMED_DIMS; *maps];
                let plain = ScoringMemory::new(&plan, table, &dims, budget);
                let memory = ScoringMemory { pointwise: scoring.pointwise, curves: true, ..plain };
                memory.full().total() + *maps as f64 * map
            }),
            Self::Audit { scoring, maps } => {
                let scored = Self::Score { scoring: scoring.clone(), maps: *maps };
                let audit = Auditing::like(scoring).demand(table, &vec![ASSUMED_DIMS; *maps]);
                let audited = table.bytes() + audit.map_or(0.0, |audit| audit.total()) + *maps as f64 * map;
                return audited.max(scored.bytes(rows, columns, metric, budget));
            }
            Self::Refine { scoring, by } => {
                plan(&scoring.clone().measures(vec![by.clone()])).and_then(|plan| {
                    let loss = refine::rank_loss(by, by.k().unwrap_or(plan.k), rows).ok()?;
                    Some(refine::demand(loss, &plan, table, ASSUMED_DIMS, budget).total() + map)
                })
            }
            Self::Transform(model) => {
                let (held, demand) = model.memory(rows);
                return held + demand.total();
            }
            Self::Compare(study) => return study::memory::foreseen(study, table, budget),
        };
        table.bytes() + beside_table.unwrap_or(0.0)
    }
}

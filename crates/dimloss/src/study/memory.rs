//! The memory of a study: what it holds throughout, and what it needs before any cell.

use super::cell::{MAX_KEPT_VALUES, MAX_PLOTTED_DIMS};
use super::cell_memory::cell_demand;
use super::design::Design;
use super::options::Study;
use crate::data::{intrinsic, twin};
use crate::error::Result;
use crate::exec::memory::Demand;
use crate::fit::memory::FitMemory;
use crate::scoring::holdout::Holdout;
use crate::scoring::memory::ScoringMemory;
use crate::scoring::options::FOR_MANY_MAPS;
use crate::space::size::{F64_BYTES, TableSize};
use crate::space::ties::CHANCE_TIE_SHARE;
use crate::{Auditing, Dataset, MethodSpec, Run};

/// A cell that has only the deciding measure.
const BYTES_PER_BARE_CELL: f64 = 4000.0;
/// About the most methods, and dimensions of each, that a study takes unasked.
const DEFAULT_METHODS: usize = 12;
const DEFAULT_DIMS: usize = 12;

/// The bytes of a table and of the copies that a study makes of it.
fn tables(study: &Study, table: TableSize) -> f64 {
    // Methods of both kinds share one reordered copy if no row repeats another.
    let [with_copies, without] = [true, false].map(|fits_copies| table.training_bytes(fits_copies));
    let repeats = if table.distinct < table.rows && table.tie_share > CHANCE_TIE_SHARE {
        table.distinct_bytes() + with_copies
    } else {
        0.0
    };
    let own = table.bytes() + without + repeats;
    // A hold-out copies the training rows, their distinct ones, and all the rows in another order.
    own + study.holdout.map_or(0.0, |_| own + table.bytes())
}

/// The demand of what a study finds out about a table before any cell.
fn preparation(study: &Study, table: TableSize) -> Demand {
    let intrinsic = intrinsic::likelihood_demand(table);
    // The paper's recipe rescales a copy.
    intrinsic.plus(if study.paper { table.bytes() } else { 0.0 })
}

/// The run in which the study's tables and given maps count against the budget. It refuses a study that
/// could not even be prepared.
pub(super) fn hold_inputs(study: &Study, datasets: &[Dataset], run: &Run) -> Result<Run> {
    let sizes: Vec<TableSize> =
        datasets.iter().map(|data| TableSize::counting_distinct(&data.space)).collect();
    let given: f64 = study.maps.iter().map(|(_, map)| size_of_val(map.values()) as f64).sum();
    let mut run = run.holding(given + sizes.iter().map(|&table| tables(study, table)).sum::<f64>());
    if sizes.iter().any(|&table| preparation(study, table).total() > run.free()) {
        let each = |budget| sizes.iter().map(move |&table| beside_tables(study, table, budget));
        return Err(run.refusal("the comparison", |budget| each(budget).sum()));
    }
    run.cached_datasets = datasets.len();
    run.cache /= datasets.len() as u64;
    Ok(run)
}

/// The bytes that a study needs for its first cell and its advice on a table of which only the size is known. They are
/// rather too many than too few.
pub(crate) fn foreseen(study: &Study, table: TableSize, budget: f64) -> f64 {
    let given: f64 = study.maps.iter().map(|(_, map)| size_of_val(map.values()) as f64).sum();
    tables(study, table) + given + beside_tables(study, table, budget)
}

fn beside_tables(study: &Study, table: TableSize, budget: f64) -> f64 {
    let prepared = preparation(study, table);
    let mut scoring = study.scoring.clone();
    if study.paper {
        scoring.measures.get_or_insert_with(crate::MeasureSpec::paper);
    }
    let Ok(plan) = scoring.resolve(table.rows, true, FOR_MANY_MAPS, study.holdout) else {
        return prepared.total();
    };
    let dims = study.dims.clone().unwrap_or(vec![2, MAX_PLOTTED_DIMS]);
    let lowest = [dims.first().copied().unwrap_or(1).min(table.rows)];
    let scoring = ScoringMemory::new(&plan, table, &lowest, budget);
    let default = MethodSpec::parse(if table.geometry.is_dissimilarity() { "pcoa" } else { "pca" }).ok();
    let method = study.methods.as_ref().map_or(default.as_ref(), |methods| methods.first());
    let kept = study.holdout.and_then(|share| Holdout::training_rows(table.rows, share).ok());
    let training = kept.map_or(table, |rows| table.subset(rows));
    let fit = method.map(|method| FitMemory { table: training, method, dims: lowest[0], budget });
    let cell = cell_demand(fit, scoring, scoring.full(), study.holdout.is_some());

    let methods = study.methods.as_ref().map_or(DEFAULT_METHODS, Vec::len) + study.customs.len();
    let runs = (methods * study.repeats + study.maps.len()) as f64;
    let axes: usize = dims.iter().filter(|&&dims| dims <= MAX_PLOTTED_DIMS || dims == lowest[0]).sum();
    let unplotted = study.dims.as_ref().map_or(DEFAULT_DIMS, |_| 0) as f64;
    let map = (F64_BYTES * table.rows as f64 * table.width()).min(F64_BYTES * MAX_KEPT_VALUES as f64);
    let per_run = 2.0 * F64_BYTES * table.rows as f64 * axes as f64
        + 2.0 * (dims.len() as f64 + unplotted) * scoring.results()
        + unplotted * (map / 2.0 + 10.0 * BYTES_PER_BARE_CELL);
    let audit = Auditing::new().k(plan.k).demand(table, &lowest).unwrap_or_default();
    let steps = cell.or(prepared).or(audit).or(twin::demand_with(table, cell));
    steps.total() + runs * per_run + crate::audit::memory::results(table.rows)
}

/// The bytes of the cells and maps that a study keeps of one data set until it ends.
pub(super) fn kept(design: &Design, run: &Run) -> f64 {
    let (plan, table) = (design.plan.spec(), TableSize::of(&design.data.space));
    let results = ScoringMemory::new(&plan, table, &[], run.budget()).results();
    let mut bytes = crate::audit::memory::results(table.rows);
    for competitor in &design.competitors {
        let (all_dims, repeats) = (design.dims_of(competitor), design.repeats_of(competitor) as f64);
        for &dims in &all_dims {
            let map = F64_BYTES * table.rows as f64 * dims as f64;
            bytes += if dims <= MAX_PLOTTED_DIMS || dims == design.lowest() {
                // The results hold a copy of the first repeat's map.
                (repeats + 1.0) * map + repeats * results
            } else {
                let may_be_advised = design.searches && !competitor.is_nested();
                let is_kept =
                    competitor.custom().is_some() || may_be_advised && table.rows * dims <= MAX_KEPT_VALUES;
                let scores = BYTES_PER_BARE_CELL / 4.0 * plan.measures.len() as f64;
                let scores = if design.searches { scores.min(results) } else { results };
                repeats * scores + if is_kept { map } else { 0.0 }
            };
        }
        let searched = all_dims.last().map_or(0, |&most| most.min(super::cost::MAX_DIMS));
        bytes += if design.searches { BYTES_PER_BARE_CELL * searched as f64 } else { 0.0 };
    }
    bytes
}

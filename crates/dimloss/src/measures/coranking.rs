//! The co-ranking matrix as a table of results.

use super::engine::coranking::{Coranking, MAX_BINS};
use super::engine::needs::Needs;
use super::info::Definition::Plain;
use super::info::{MeasureInfo, RANKED, ValueKind};
use super::input::MeasureOutput;
use super::memory::Workspace;
use serde_json::json;

pub(super) const CORANKING: MeasureInfo = MeasureInfo {
    id: "coranking",
    meaning: "How many pairs have each rank in the data (rows) and in the map (columns).",
    range: "a matrix",
    source: "Lee & Verleysen 2009",
    peers: Some("coRanking agrees unless distances tie."),
    kind: ValueKind::Table,
    needs: Needs { coranking: true, ..Needs::NOTHING },
    workspace: Workspace::Coranking,
    definition: Plain(|input, _| {
        let Coranking { last_ranks, counts, .. } = &input.stats.totals.coranking;
        let table =
            json!({"last_rank": last_ranks, "counts": counts.chunks(last_ranks.len()).collect::<Vec<_>>()});
        let binned = last_ranks.len() + 1 < input.ranked_among();
        let note = binned.then(|| {
            format!("the co-ranking matrix is in {MAX_BINS} bins a side, which widen with the rank")
        });
        Ok(MeasureOutput::table("coranking", table).noting(note))
    }),
    ..RANKED
};

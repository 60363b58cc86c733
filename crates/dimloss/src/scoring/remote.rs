//! Shares the rows of one scoring pass between workers.
//!
//! A row's statistics depend on no other row's, and the totals are integers, so the parts join into
//! exactly what one process computes.

use crate::error::Result;
use crate::exec::executor::{Executor, Job, encode, receive};
use crate::measures::engine::needs::Needs;
use crate::measures::engine::pass;
use crate::measures::engine::rank_stats::RankStats;
use crate::space::{Geometry, Space};
use crate::{Metric, Run};
use serde::{Deserialize, Serialize};

/// Some seconds of one core.
const PAIRS_PER_PART: usize = 1 << 29;
const MIN_PARTS: usize = 8;
const MAX_PARTS: usize = 512;

/// Data that is prepared already, so that a worker needs no file and has the very same numbers.
#[derive(Serialize, Deserialize)]
pub(crate) struct SharedData<M> {
    pub values: M,
    pub metric: Metric,
    pub labels: Option<Vec<Option<usize>>>,
    pub maps: Vec<M>,
}

/// The bytes of a [`SharedData`].
pub(crate) fn pack(data: &Space, maps: &[&Space]) -> Result<Vec<u8>> {
    let metric = match data.geometry() {
        Geometry::Euclidean => Metric::Euclidean,
        Geometry::Manhattan => Metric::Manhattan,
        Geometry::Precomputed => Metric::Precomputed,
        Geometry::BrayCurtis => Metric::BrayCurtis,
        Geometry::Jaccard => Metric::Jaccard,
        Geometry::Gower => Metric::Gower,
    };
    let labels = data.labels().ok().map(|labels| labels.of.clone());
    let maps = maps.iter().map(|map| map.values()).collect();
    encode(&SharedData { values: data.values(), metric, labels, maps })
}

/// Asks a worker for the statistics of some of the scored rows.
#[derive(Serialize, Deserialize)]
pub(crate) struct RowsRequest {
    rows: Vec<usize>,
    /// Whether the scored rows, taken all together, are a sample.
    sampled: bool,
    needs: Needs,
    /// By map: whether it is given the data's ranks.
    isometric: Vec<bool>,
}

impl RowsRequest {
    pub fn serve(&self, data: &Space, maps: &[Space], run: &Run) -> Result<Vec<RankStats>> {
        pass::rank_stats(
            data,
            &maps.iter().collect::<Vec<_>>(),
            &self.isometric,
            &self.rows,
            self.sampled,
            self.needs,
            run,
        )
    }
}

/// The statistics of `rows` for each of `maps`, computed by the executor's workers.
pub(super) fn rank_stats(
    executor: &dyn Executor,
    data: &Space,
    maps: &[&Space],
    isometric: &[bool],
    rows: &[usize],
    needs: Needs,
    run: &Run,
) -> Result<Vec<RankStats>> {
    let shared = pack(data, maps)?;
    let id = blake3::hash(&shared).to_string();
    executor.share(&id, shared)?;
    let count = (rows.len() * data.len() / PAIRS_PER_PART).clamp(MIN_PARTS, MAX_PARTS);
    let parts: Vec<&[usize]> = rows.chunks(rows.len().div_ceil(count)).collect();
    let sampled = rows.len() < data.len();
    let order = |rows: &&[usize]| {
        run.order(
            id.clone(),
            Job::Rows,
            &RowsRequest { rows: rows.to_vec(), sampled, needs, isometric: isometric.into() },
        )
    };
    executor.submit(parts.iter().map(order).collect::<Result<_>>()?)?;

    run.begin(pass::STAGE, rows.len());
    // Totals are added as they arrive, since each part's are as long as the table.
    let (mut joined, mut rows_by_part) = (Vec::<RankStats>::new(), vec![Vec::new(); parts.len()]);
    for _ in 0..parts.len() {
        let (index, mut part): (_, Vec<RankStats>) = receive(executor, parts.len())?;
        run.advance(parts[index].len());
        rows_by_part[index] = part.iter_mut().map(|stats| std::mem::take(&mut stats.rows)).collect();
        if joined.is_empty() {
            joined = part;
        } else {
            joined.iter_mut().zip(&part).for_each(|(stats, part)| stats.totals.add(&part.totals));
        }
    }
    for by_map in rows_by_part {
        joined.iter_mut().zip(by_map).for_each(|(stats, rows)| stats.rows.extend(rows));
    }
    Ok(joined)
}

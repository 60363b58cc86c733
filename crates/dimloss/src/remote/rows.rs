//! Shares the rows of one scoring pass between workers.
//!
//! Each row's findings are its own, and the totals are integers, so the parts join into the very
//! survey that one process makes.

use super::{Executor, Order, Work, decode, pack};
use crate::Run;
use crate::error::{Because, Result};
use crate::measures::survey::{Needs, Survey, survey_part};
use crate::space::Space;
use serde::{Deserialize, Serialize};

/// Some seconds of one core.
const PAIRS_IN_A_PART: usize = 1 << 29;
const PARTS: [usize; 2] = [8, 512];

#[derive(Serialize, Deserialize)]
pub(crate) struct Part {
    rows: Vec<usize>,
    sampled: bool,
    needs: Needs,
}

impl Part {
    pub fn carry_out(&self, data: &Space, maps: &[Space], run: &Run) -> Result<Vec<Survey>> {
        survey_part(data, &maps.iter().collect::<Vec<_>>(), &self.rows, self.sampled, self.needs, run)
    }
}

pub(crate) fn split(
    executor: &dyn Executor,
    data: &Space,
    maps: &[&Space],
    rows: &[usize],
    needs: Needs,
    run: &Run,
) -> Result<Vec<Survey>> {
    let parcel = pack(data, maps)?;
    let id = blake3::hash(&parcel).to_string();
    executor.share(&id, parcel)?;
    let count = (rows.len() * data.len() / PAIRS_IN_A_PART).clamp(PARTS[0], PARTS[1]);
    let parts: Vec<&[usize]> = rows.chunks(rows.len().div_ceil(count)).collect();
    let sampled = rows.len() < data.len();
    let order = |rows: &&[usize]| {
        Order::new(id.clone(), Work::Rows(Part { rows: rows.to_vec(), sampled, needs }), run)
    };
    executor.submit(parts.iter().map(order).collect::<Result<_>>()?)?;

    run.begin("ranks and distances", rows.len());
    let (mut surveys, mut found): (Vec<Survey>, _) = (Vec::new(), Vec::new());
    for _ in 0..parts.len() {
        let (place, answer) = executor.next_answer()?;
        let mut part: Vec<Survey> = decode(&answer)?;
        run.advance(parts.get(place).because("the executor answered a task that it was not given")?.len());
        found.push((
            place,
            part.iter_mut().map(|survey| std::mem::take(&mut survey.rows)).collect::<Vec<_>>(),
        ));
        if surveys.is_empty() {
            surveys = part;
        } else {
            surveys.iter_mut().zip(&part).for_each(|(survey, part)| add_totals(survey, part));
        }
    }
    found.sort_by_key(|part| part.0);
    for (_, by_map) in found {
        surveys.iter_mut().zip(by_map).for_each(|(survey, rows)| survey.rows.extend(rows));
    }
    Ok(surveys)
}

fn add_totals(survey: &mut Survey, part: &Survey) {
    let (totals, more) = (&mut survey.totals, &part.totals);
    let overlaps = totals.overlaps.as_flattened_mut().iter_mut().zip(more.overlaps.as_flattened());
    overlaps.for_each(|(total, more)| *total += more);
    totals.coranking.counts.iter_mut().zip(&more.coranking.counts).for_each(|(total, more)| *total += more);
}

//! Scores a partly labelled table. The measures that use labels see the labelled rows alone, as if the
//! others were not in the data or in the map.

use super::{Plan, rank_stats};
use crate::error::{Fault, Result};
use crate::exec::random::Stream;
use crate::measures::engine::needs::Needs;
use crate::measures::input::{MeasureInput, MeasureOutput};
use crate::note;
use crate::space::SelectedRows;
use crate::{MeasureSpec, Run};
use std::collections::HashMap;

/// The output of each measure that uses labels, by its spec. There is none if every row has a label.
pub(super) fn outputs<'a>(
    plan: &'a Plan,
    whole: &MeasureInput,
) -> Result<HashMap<&'a str, Result<MeasureOutput>>> {
    let measures =
        || plan.measures.iter().filter(|measure| measure.info().needs_labels && plan.can_apply(measure));
    let Some(part) = measures().next().and_then(|_| whole.data.labelled_part()) else {
        return Ok(HashMap::new());
    };
    let labelled = part.rows.len();
    let training = whole.stats.training.map(|training| part.rows.partition_point(|&row| row < training));
    let ranked_among = training.map_or(labelled, |training| training + 1);
    let rows = scored_rows(part, training.unwrap_or(0), whole.rows, whole.run);

    let shortage = |measure: &MeasureSpec| {
        let k = measure.info().uses_k.then(|| measure.k().unwrap_or(plan.k));
        let needed = k.unwrap_or(0).max(2) + usize::from(training.is_none());
        let purpose = k.map(|k| format!(" at k = {k}")).unwrap_or_default();
        match training {
            None if labelled < needed => {
                Some(note!("it needs {needed} labelled rows{purpose}, and there are {labelled}"))
            }
            Some(fitted) if fitted < needed || rows.len() < 2 => Some(note!(
                "it needs {needed} labelled rows among the fitted{purpose} and 2 among the held-out, and there are {fitted} and {}",
                rows.len()
            )),
            _ => None,
        }
    };
    let (possible, impossible): (Vec<_>, Vec<_>) =
        measures().partition(|measure| shortage(measure).is_none());
    let refusal = |measure: &'a MeasureSpec| Some((measure.as_str(), Err(Fault::Data(shortage(measure)?))));
    let mut outputs: HashMap<_, _> = impossible.into_iter().filter_map(refusal).collect();
    if possible.is_empty() {
        return Ok(outputs);
    }

    let own = Needs { training, repeated: plan.repeated, ..Needs::MEMBERS };
    let needs = possible
        .iter()
        .fold(own, |needs, measure| needs.and(measure.needs(plan.k, ranked_among, rows.len() < labelled)));
    let map = whole.map.subset(&part.rows);
    let stats = rank_stats(&part.space, &[&map], &rows, needs, whole.run)?.remove(0);
    let input = MeasureInput { data: &part.space, map: &map, rows: &rows, stats, ..*whole };
    let note = note!("the measures that use labels see only the {labelled} of {} rows that have one", plan.n);
    for measure in possible {
        let output = plan.evaluate(measure, &input).map(|output| {
            let term = |row: &usize| {
                let at = rows.binary_search(&part.rows.binary_search(row).ok()?).ok()?;
                *output.terms.get(at)?
            };
            MeasureOutput { terms: whole.rows.iter().map(term).collect(), ..output }
                .noting(Some(note.clone()))
        });
        outputs.insert(measure.as_str(), output);
    }
    Ok(outputs)
}

/// The places in `part`, from `first` on, of the rows to score: those among the `scored` rows of the whole
/// table, and then a seeded sample of the others, until there are as many.
fn scored_rows(part: &SelectedRows, first: usize, scored: &[usize], run: &Run) -> Vec<usize> {
    let (mut rows, others): (Vec<usize>, Vec<usize>) =
        (first..part.rows.len()).partition(|&at| scored.binary_search(&part.rows[at]).is_ok());
    let more = others.len().min(scored.len() - rows.len());
    let sample = rand::seq::index::sample(&mut run.rng(Stream::Sample), others.len(), more);
    rows.extend(sample.into_iter().map(|at| others[at]));
    rows.sort_unstable();
    rows
}

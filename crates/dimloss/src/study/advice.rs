//! Completes a verdict with what no cell can tell: what noise would score, how many dimensions stand above
//! noise, which map tells the labels, and whether the best map's islands are real. A part that cannot be had
//! leaves a note, and the rest stands.

use super::analysis::verdict::clusters;
use super::analysis::verdict::labels::{self, Candidate, LabelAnswer};
use super::analysis::verdict::{self, NoiseBaseline, Verdict};
use super::cell::{CellOutput, Fingerprint, MAX_PLOTTED_DIMS, Record, method_curve};
use super::competitor::{Competitor, CompetitorKind};
use super::design::Design;
use super::evaluate::{CellInputs, Evaluator};
use super::forecast::Ticker;
use super::options::Study;
use super::race::{self, Race};
use super::store::{CellStore, load_or_compute_if};
use super::task::{BoundTask, Measures};
use crate::audit::finding::Finding;
use crate::audit::noise::{self, Contest, STAND_IN};
use crate::audit::options::Auditing;
use crate::audit::results::MapAudit;
use crate::data::signal::{self, Signal};
use crate::error::{Fault, Result};
use crate::note;
use crate::note::{Note, Setting};
use crate::scoring::plan::Plan;
use crate::{MethodSpec, Run, audit};
use serde::Serialize;

/// Up to this many rows, a method stands in on noise for a map that was made elsewhere.
const MAX_ROWS_FOR_STAND_IN: usize = 20_000;

pub(super) struct Advice {
    pub verdict: Verdict,
    pub signal: Option<Signal>,
    pub notes: Vec<Note>,
}

pub(super) fn advise(study: &Study, design: &Design, records: &[Record], run: &Run) -> Result<Advice> {
    let ticker = Ticker::start(Race { design, dataset: 0, records, run }.units_after(&[]), 1, run);
    let store = study.store.as_deref();
    let (quiet, mut notes) = (&run.for_cell(0).progress(ticker.clone()), Vec::new());
    let mut verdict = verdict::decide(design, records, quiet);

    if design.competitors.iter().any(|competitor| !race::climbs(design, competitor, run)) {
        notes.push(note!(
            "above {} dimensions, slow methods were tried only where a smaller map was likely; {} tries them all",
            design.lowest(),
            Setting::Effort.word("full")
        ));
    }
    let signal =
        or_note(signal::estimate(design.data, quiet), "count of dimensions above noise", &mut notes)?;
    notes.extend(signal.iter().flat_map(|signal| &signal.notes).cloned().map(Note::from));
    verdict.noise = or_note(on_noise(design, &verdict, store, quiet), "score on noise", &mut notes)?;
    if let Some(answer) = or_note(for_labels(design, store, quiet), "map for the labels", &mut notes)? {
        notes.extend(answer.note.map(Note::from));
        (verdict.label_test, verdict.for_labels) = (Some(answer.test), answer.choice);
    }
    // A map of many dimensions is not looked at, so it is audited only to learn whether there is any structure.
    let is_drawn = verdict.dims <= MAX_PLOTTED_DIMS;
    let is_wanted = is_drawn || signal.as_ref().is_some_and(|signal| signal.dimension == 0);
    let audit = if is_wanted { audit_best(study, design, records, &verdict, quiet) } else { Ok(None) };
    if let Some((audit, rival)) = or_note(audit, "audit of the best map", &mut notes)? {
        verdict.for_clusters = rival.and_then(|rival| clusters::choose(&audit, &rival, design, records));
        let quiet = &quiet.holding(audit::memory::results(design.data.rows()));
        let found = no_structure(design, records, &verdict, signal.as_ref(), &audit, quiet);
        verdict.findings.splice(0..0, or_note(found, "comparison with noise", &mut notes)?);
        if is_drawn {
            let audited = audit.rows.iter().filter(|row| row.dubious.is_some()).count();
            let is_sample = audited < audit.rows.len();
            notes.extend(
                is_sample.then(|| note!("the best map is audited on a seeded sample of {audited} rows")),
            );
            verdict.findings.extend(audit.findings.iter().cloned());
            verdict.audit = Some(audit);
        }
    }
    ticker.finish();
    Ok(Advice { verdict, signal, notes })
}

/// The audit of the best method's first map, and of any that may show the clusters better.
fn audit_best(
    study: &Study,
    design: &Design,
    records: &[Record],
    verdict: &Verdict,
    run: &Run,
) -> Result<Option<(MapAudit, Option<MapAudit>)>> {
    let map_of = |method: &str| {
        let mut own =
            records.iter().filter(|record| record.cell.method == method && record.cell.dims == verdict.dims);
        own.find_map(|record| Some((record.cell.method.as_str(), record.coordinates.as_ref()?)))
    };
    let Some(best) = verdict.best.as_deref().and_then(map_of) else { return Ok(None) };
    let maps: Vec<_> =
        [best].into_iter().chain(clusters::rival(best.0, design, records).and_then(map_of)).collect();
    let mut auditing = Auditing::new().k(design.plan.k).map_metric(design.plan.map_metric);
    if let Some(names) = study.row_names.get(design.data.name()) {
        auditing = auditing.row_names(names.clone());
    }
    let mut audits = auditing.audit(design.data, &maps, run)?.maps.into_iter();
    Ok(audits.next().map(|best| (best, audits.next())))
}

/// The finding that nothing can be told from noise, if it holds. Classes that can be told apart are structure.
fn no_structure(
    design: &Design,
    records: &[Record],
    verdict: &Verdict,
    signal: Option<&Signal>,
    audit: &MapAudit,
    run: &Run,
) -> Result<Option<Finding>> {
    if verdict.label_test.as_ref().is_some_and(|test| test.beats_guessing) {
        return Ok(None);
    }
    let is_own = |noise: &&NoiseBaseline| {
        noise.method == audit.name
            && design.competitor(&audit.name).is_some_and(|best| best.method().is_some())
    };
    let contest = verdict.noise.as_ref().filter(is_own).and_then(|noise| {
        let curve = method_curve(records, &noise.method, &verdict.by);
        Some(Contest {
            method: &noise.method,
            measure: &design.by,
            on_data: curve.iter().find(|point| point.dims == verdict.dims)?.quality,
            on_twin: noise.quality,
            rows: design.plan.rows.len(),
        })
    });
    noise::no_structure(design.data, signal, audit, contest, run)
}

/// Turns the failure of a `part` into a note. A store that cannot be written still ends the study.
fn or_note<T>(found: Result<Option<T>>, part: &str, notes: &mut Vec<Note>) -> Result<Option<T>> {
    found.or_else(|fault| {
        if matches!(fault, Fault::Storage(_)) {
            return Err(fault);
        }
        notes.push(note!("there is no {part}: {}", fault.note()));
        Ok(None)
    })
}

/// The scores of the best method on the data's Gaussian twin, made and scored as its own cell was.
fn on_noise(
    design: &Design,
    verdict: &Verdict,
    store: Option<&dyn CellStore>,
    run: &Run,
) -> Result<Option<NoiseBaseline>> {
    let best = verdict.best.as_deref().and_then(|best| design.competitor(best));
    let Some(best) = best.filter(|_| design.data.space.is_euclidean()) else { return Ok(None) };
    let stand_in;
    let competitor = if best.method().is_some() {
        best
    } else if design.data.rows() <= MAX_ROWS_FOR_STAND_IN {
        let name = if verdict.dims <= MAX_PLOTTED_DIMS { STAND_IN } else { "pca" };
        let kind = CompetitorKind::Method(MethodSpec::parse(name)?);
        stand_in = Competitor { name: name.into(), kind, tuned: false };
        &stand_in
    } else {
        return Err(Fault::Data(note!("{} cannot be fitted to noise, as it was made elsewhere", best.name)));
    };
    let BoundTask { task, inputs, .. } = design.task(0, competitor, vec![verdict.dims], 0, run);
    let mut spec = task.cell(verdict.dims, 0, Measures::All, inputs, run);
    spec.data = blake3::derive_key("gaussian twin", &spec.data);
    spec.plan.measures.retain(|measure| {
        let judges_noise = !measure.info().is_table() && !measure.info().needs_labels;
        measure.as_str() == verdict.by || judges_noise && spec.asked.iter().any(|id| id == measure.as_str())
    });
    let evaluate = || -> Result<CellOutput> {
        let twin = design.data.gaussian_twin(run)?;
        let run = run.holding(twin.bytes());
        run.afford("the split of a table of noise", design.plan.bytes())?;
        let plan = Plan::new(&spec.plan, &twin.space, &run)?;
        let inputs = CellInputs { data: &twin, plan: &plan, custom: None, given: None };
        let mut output = Evaluator::new(inputs, &task.dims).evaluate(&spec, &run.holding(plan.bytes()));
        if let CellOutput::Scored(scored) = &mut output {
            scored.coordinates = None;
        }
        Ok(output)
    };
    let compute = || evaluate().unwrap_or_else(|fault| CellOutput::Skipped(fault.note().clone()));
    let scores = match load_or_compute_if(store, &spec, compute, CellOutput::is_lasting)? {
        CellOutput::Scored(output) => output.numbers.scores,
        CellOutput::Skipped(reason) => return Err(Fault::Data(reason)),
    };
    Ok(scores.get(&verdict.by).and_then(|score| score.quality).map(|quality| NoiseBaseline {
        method: competitor.name.clone(),
        quality,
        scores: scores.iter().filter_map(|(measure, score)| Some((measure.clone(), score.value?))).collect(),
    }))
}

/// All that the test of the labels depends on.
#[derive(Serialize)]
struct LabelKey<'a> {
    data: Fingerprint,
    label_methods: Vec<[&'a str; 2]>,
    k: usize,
    seed: u64,
    memory: u64,
}

fn for_labels(design: &Design, store: Option<&dyn CellStore>, run: &Run) -> Result<Option<LabelAnswer>> {
    let candidates: Vec<Candidate> = labels::candidates(design)?;
    let key = LabelKey {
        data: design.fingerprint,
        label_methods: candidates.iter().map(|(name, method)| [name.as_str(), method.as_str()]).collect(),
        k: design.plan.k,
        seed: run.seed,
        memory: run.memory,
    };
    let test = || {
        labels::cross_validate(&design.data.space, &candidates, key.k, run)
            .map_err(|fault| fault.note().clone())
    };
    load_or_compute_if(store, &key, test, |answer| matches!(answer, Ok(Some(_))))?.map_err(Fault::Data)
}

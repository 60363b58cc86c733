//! Whether anything in the data can be told from noise.
//!
//! No one test shows that. A map of clear clusters may keep no more neighbours than a map of noise does, since
//! the order of the nearest is mostly noise. So every test must come up empty.

use super::finding::{Finding, FindingKind};
use super::results::MapAudit;
use crate::data::signal::{self, Signal};
use crate::error::{Because, Result};
use crate::exec::random::Stream;
use crate::fit::embedding::Fitted;
use crate::measures::facts::Purpose;
use crate::numeric::stats::{deviation, mean};
use crate::scoring::options::DEFAULT_K;
use crate::space::Space;
use crate::space::size::TableSize;
use crate::{Dataset, MeasureSpec, MethodSpec, Run, Scoring, note};

/// The method that stands in for one that cannot be run here. It shows fine structure best.
pub(crate) const STAND_IN: &str = "tsne";
/// With fewer rows, even plain structure may pass every test.
const MIN_ROWS: usize = 50;
const MAX_ROWS: usize = 1000;
/// A quality on n rows of noise is within this over √n of its twin's, nearly always.
const QUALITY_MARGIN: f64 = 0.7;
/// Rows huddle if their neighbours are nearer than in the twin by this share, and by this many standard errors.
const NEARER_SHARE: f64 = 0.02;
const NEARER_ERRORS: f64 = 4.0;

/// What one method scores on the data and on its Gaussian twin.
pub(crate) struct Contest<'a> {
    pub method: &'a str,
    pub measure: &'a MeasureSpec,
    pub on_data: f64,
    pub on_twin: f64,
    /// How many rows were scored.
    pub rows: usize,
}

impl Contest<'_> {
    /// How the method fared, if it did no better on the data.
    fn draw(&self) -> Option<String> {
        let Self { method, measure, on_data, on_twin, rows } = *self;
        let scores = if measure.info().facts.purpose == Some(Purpose::Neighbors) {
            format!("keeps {:.0}% of neighbours, against {:.0}%", 100.0 * on_data, 100.0 * on_twin)
        } else {
            format!("has a quality of {on_data:.2} by {measure}, against {on_twin:.2}")
        };
        (on_data - on_twin <= QUALITY_MARGIN / (rows as f64).sqrt())
            .then(|| format!("{method} {scores} on Gaussian noise of the same size and spectrum"))
    }
}

/// Whether an audit found one group, and no sign of another.
fn shows_one_group(audit: &MapAudit) -> bool {
    let hints_at_more =
        |finding: &Finding| matches!(finding.kind, FindingKind::Touching | FindingKind::HiddenGap);
    audit.groups == 1 && !audit.findings.iter().any(hints_at_more)
}

/// Puts [`no_structure`] first among the findings of maps that were made elsewhere, if it holds.
pub(super) fn judge(data: &Dataset, audits: &mut [MapAudit], run: &Run) {
    let Some(first) = audits.first().filter(|_| audits.iter().all(shows_one_group)) else { return };
    let found =
        signal::estimate(data, run).and_then(|signal| no_structure(data, signal.as_ref(), first, None, run));
    for audit in audits {
        match &found {
            Ok(None) => {}
            Ok(Some(finding)) => audit.findings.insert(0, finding.clone()),
            Err(fault) => audit
                .notes
                .push(note!("the data was not compared with noise: {}", fault.note()).spelt(run.spelling)),
        }
    }
}

/// The finding that the data has no structure, if it has no `signal`, the `audit` of a map finds one group, its
/// rows do not huddle, and neither the [`STAND_IN`] nor the map's own method, if there is a `contest` of it, does
/// better than on noise.
pub(crate) fn no_structure(
    data: &Dataset,
    signal: Option<&Signal>,
    audit: &MapAudit,
    contest: Option<Contest>,
    run: &Run,
) -> Result<Option<Finding>> {
    let has_no_axis = signal.is_some_and(|signal| signal.dimension == 0);
    if data.rows() < MIN_ROWS || !has_no_axis || !shows_one_group(audit) {
        return Ok(None);
    }
    let size = TableSize::of(&data.space).subset(data.rows().min(MAX_ROWS));
    let search = size.demand(2.0 * size.bytes() + size.fit(1).neighbors(DEFAULT_K as f64) + size.panels());
    run.afford("the comparison with noise", search.total())?;
    let run = &data.space.make_room(search, run).holding(size.bytes());
    let rows = rand::seq::index::sample(&mut run.rng(Stream::Sample), data.rows(), size.rows).into_vec();
    let sample = data.with_space(data.space.subset(&rows));
    let twin = sample.gaussian_twin(run)?;
    let (spaces, run) = ([&*sample.space, &*twin.space], &run.holding(size.bytes()).for_cell(0));
    if huddles(spaces, run)? {
        return Ok(None);
    }
    let outcome = match contest {
        // A poor method does as badly on a curved sheet as on noise.
        Some(contest) if contest.method != STAND_IN && stand_in(spaces, run)?.is_none() => None,
        Some(contest) => contest.draw(),
        None => stand_in(spaces, run)?.map(|outcome| {
            let part = if size.rows < data.rows() {
                format!(", on {} of the rows", size.rows)
            } else {
                String::new()
            };
            format!("{outcome}. It stood in for the method that made the map{part}")
        }),
    };
    Ok(outcome.map(|outcome| {
        let text = format!(
            "Nothing in these {} rows can be told from noise. No axis stands above it, no gap parts the rows, \
             and {outcome}.",
            data.rows()
        );
        Finding::new(FindingKind::NoStructure, text)
    }))
}

/// Whether the rows of the data are nearer to their neighbours than those of its twin are, as they are in
/// clusters and on curves. This sees what a poor method would miss.
fn huddles(data_and_twin: [&Space; 2], run: &Run) -> Result<bool> {
    let log_reach = |space: &Space| -> Result<(f64, f64)> {
        let nearest = space.nearest_to(&Vec::from_iter(0..space.len()), DEFAULT_K, space.len(), run)?;
        let logs =
            nearest.chunks(DEFAULT_K).map(|near| near[DEFAULT_K - 1].distance.max(f64::MIN_POSITIVE).ln());
        let logs: Vec<f64> = logs.collect();
        mean(&logs).zip(deviation(&logs)).because("there are no rows")
    };
    let [data, twin] = data_and_twin;
    let ((in_data, _), (in_twin, spread)) = (log_reach(data)?, log_reach(twin)?);
    let error = spread * (2.0 / twin.len() as f64).sqrt();
    Ok(in_twin - in_data > NEARER_SHARE.max(NEARER_ERRORS * error))
}

/// How the [`STAND_IN`] fared, if it did no better on the data than on its twin.
fn stand_in(data_and_twin: [&Space; 2], run: &Run) -> Result<Option<String>> {
    let measure = MeasureSpec::for_purpose(Purpose::Neighbors).because("no measure counts neighbours")?;
    let quality = |space: &Space| {
        let map = Fitted::new(space, &MethodSpec::parse(STAND_IN)?, 2, run)?.cut(2, run.spelling).coordinates;
        let plan = Scoring::new().measures(vec![measure.clone()]).plan(space, run)?;
        plan.score_by_first(space, &map, run)?.0.quality.because("the map has no score")
    };
    let [data, twin] = data_and_twin;
    let (on_data, on_twin) = (quality(data)?, quality(twin)?);
    Ok(Contest { method: STAND_IN, measure: &measure, on_data, on_twin, rows: data.len() }.draw())
}

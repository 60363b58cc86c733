//! Line charts of each method's quality against the number of dimensions.

use super::widths::PANEL_WIDTH;
use crate::draw::{Axis, Drawing, MethodStyles, Plot, WHITE, legend};
use crate::summary::{DatasetSummary, MapEntry};
use crate::verdict::target;
use crate::words::plain;
use dimloss::Ceiling;
use dimloss::MeasureSpec;
use dimloss::study::PaperAnalysis;

/// A method's score in one dimension, converted by `plotted_value`.
struct CurvePoint {
    dims: f64,
    mean: f64,
    /// The ends of the band, which spans the repeats and their intervals.
    range: [f64; 2],
}

struct QualityCurve<'a> {
    name: &'a str,
    /// The unbroken parts of the curve. A skipped dimension ends one.
    segments: Vec<Vec<CurvePoint>>,
}

impl QualityCurve<'_> {
    fn means(&self) -> Vec<Vec<[f64; 2]>> {
        self.segments
            .iter()
            .map(|segment| segment.iter().map(|point| [point.dims, point.mean]).collect())
            .collect()
    }
}

/// A score as it is plotted: as a quality, where 1 is perfect, if the measure has that scale.
fn plotted_value(measure: &MeasureSpec, value: f64) -> f64 {
    measure.info().quality(value).unwrap_or(value)
}

fn curves<'a>(summary: &DatasetSummary<'a>, measure: &MeasureSpec) -> Vec<QualityCurve<'a>> {
    let point = |entry: &MapEntry| {
        let mean_score = entry.mean_score(measure.as_str())?;
        Some(CurvePoint {
            dims: entry.dims as f64,
            mean: mean_score.quality.unwrap_or(mean_score.value),
            range: mean_score.range.map(|end| plotted_value(measure, end)),
        })
    };
    let curve = |entries: &[MapEntry<'a>]| {
        let segments = entries
            .split(|entry| entry.scores.is_empty())
            .map(|segment| segment.iter().filter_map(point).collect());
        QualityCurve {
            name: entries[0].name,
            segments: segments.filter(|segment: &Vec<CurvePoint>| !segment.is_empty()).collect(),
        }
    };
    summary.methods().map(curve).filter(|curve| !curve.segments.is_empty()).collect()
}

/// The title of the vertical axis, which says how the quality follows from the measure.
fn y_title(measure: &MeasureSpec) -> String {
    match (measure.info().quality(0.0), plain(measure.as_str())) {
        (Some(1.0), _) => format!("1 − {measure}"),
        (Some(0.5), _) => format!("(1 + {measure}) / 2"),
        (Some(_), plain) if !plain.is_empty() => format!("{plain} ({measure})"),
        _ => measure.to_string(),
    }
}

/// The x and y axes for `curves` and for horizontal lines at `levels`, and whether any quality is under 0,
/// where the y axis ends.
fn axes(
    summary: &DatasetSummary,
    measure: &MeasureSpec,
    curves: &[QualityCurve],
    levels: &[f64],
    title: &str,
) -> (Axis, Axis, bool) {
    let points = || curves.iter().flat_map(|curve| curve.segments.iter().flatten());
    let heights = || points().flat_map(|point| point.range).chain(levels.iter().copied());
    let (low, high) = (heights().reduce(f64::min).unwrap_or(0.0), heights().reduce(f64::max).unwrap_or(1.0));
    let dims = summary.dims();
    let [first, last] = [dims.first(), dims.last()].map(|end| end.map_or(2.0, |&dims| dims as f64));
    let x = Axis::log_integers(
        if last > 3.0 * first { "dimensions (log scale)" } else { "dimensions" },
        first / 1.04,
        last * 1.04,
    );
    match measure.info().quality(0.0) {
        Some(_) => {
            (x, Axis::rounded(title, low.clamp(0.0, 0.95), 1.0), points().any(|point| point.mean < 0.0))
        }
        None => (x, Axis::rounded(title, low.min(0.0), high), false),
    }
}

const BELOW_ZERO_NOTE: &str = "A quality below 0 is drawn on the bottom edge. ";

/// Every method's curve by one measure. `None` if the maps were only scored, or nothing has this measure.
pub(crate) fn quality(
    summary: &DatasetSummary,
    measure: &MeasureSpec,
    styles: &MethodStyles,
    width: f64,
) -> Option<Drawing> {
    let (result, curves) = (summary.result?, curves(summary, measure));
    let first = curves.first()?;
    let budget = measure.info().quality(0.0).map(|_| 1.0 - result.verdict.max_loss);
    let chance = summary.chance.get(measure.as_str()).map(|&chance| plotted_value(measure, chance));
    let levels: Vec<f64> = budget.into_iter().chain(chance).collect();
    let (x, y, below) = axes(summary, measure, &curves, &levels, &y_title(measure));
    let intrinsic = result.intrinsic_dimension.map(|dims| (dims, (x.low..x.high).contains(&(dims as f64))));
    let mut plot = Plot::new(width, (0.56 * width).max(300.0), x, y);
    let mut banded = false;
    for curve in &curves {
        for segment in curve
            .segments
            .iter()
            .filter(|segment| segment.iter().any(|point| point.range[0] != point.range[1]))
        {
            plot.band(
                curve.name,
                styles.of(curve.name),
                &segment.iter().map(|point| (point.dims, point.range)).collect::<Vec<_>>(),
            );
            banded = true;
        }
    }
    curves.iter().for_each(|curve| plot.curve(curve.name, styles.of(curve.name), &curve.means()));
    budget.into_iter().for_each(|level| {
        plot.horizontal_line(
            level,
            &format!("loss budget: quality of {}", target(&result.verdict)),
            "6 3",
            false,
        )
    });
    chance.into_iter().for_each(|level| plot.horizontal_line(level, "chance", "1 3", true));

    let mut note = String::from(match (budget, measure.info().direction()) {
        (Some(_), _) if measure.info().facts.ceiling != Ceiling::One => {
            "Higher is better; even a perfect map stays under 1. "
        }
        (Some(_), _) => "Higher is better, and 1 means that nothing is lost. ",
        (None, Some(_)) => "Lower is better. ",
        (None, None) => "",
    });
    match intrinsic {
        Some((dims, true)) => plot.vertical_line(dims as f64, &format!("intrinsic dimension: about {dims}")),
        Some((dims, false)) => note += &format!("The intrinsic dimension, about {dims}, is off this axis. "),
        None => {}
    }
    if banded {
        note += "A band spans the lowest and the highest repeat, and the 95% interval of any estimate. ";
    }
    if below {
        note += BELOW_ZERO_NOTE;
    }
    // The legend lists the curves as they stand at the lowest dimension, from the top.
    let mut order: Vec<&QualityCurve> = curves.iter().collect();
    let start = |curve: &QualityCurve| {
        if curve.segments[0][0].dims <= first.segments[0][0].dims {
            curve.segments[0][0].mean
        } else {
            f64::MIN
        }
    };
    order.sort_by(|a, b| start(b).total_cmp(&start(a)));
    let names: Vec<&str> = order.iter().map(|curve| curve.name).collect();
    Some(plot.drawing.above(&legend(width, &names, styles)).with_note(&note))
}

/// A panel for each measure: the curves that the published procedure keeps, drawn over those that it drops.
pub(crate) fn kept_and_dropped(
    summary: &DatasetSummary,
    paper: &PaperAnalysis,
    styles: &MethodStyles,
) -> Vec<Drawing> {
    let panel = |measure: &MeasureSpec| {
        let judged: Vec<_> = paper
            .curves
            .iter()
            .filter(|curve| curve.dataset == summary.name && curve.measure == measure.as_str())
            .collect();
        let curves =
            Some(curves(summary, measure)).filter(|curves| !curves.is_empty() && !judged.is_empty())?;
        let (x, y, below) = axes(summary, measure, &curves, &[], "quality");
        let mut plot = Plot::new(PANEL_WIDTH, 220.0, x, y);
        let (kept, dropped): (Vec<&QualityCurve>, Vec<&QualityCurve>) =
            curves.iter().partition(|curve| judged.iter().any(|one| one.kept && one.method == curve.name));
        for curve in &dropped {
            let colour = styles.of(curve.name).colour().blend(WHITE, 0.35);
            curve.means().iter().for_each(|segment| plot.polyline(segment, colour, 1.0, Some("1.5 2.5")));
        }
        kept.iter().for_each(|curve| plot.curve(curve.name, styles.of(curve.name), &curve.means()));
        let title = format!("{measure}: {} of {} kept", kept.len(), curves.len());
        Some(plot.drawing.with_title(&title).with_note(if below { BELOW_ZERO_NOTE } else { "" }))
    };
    summary.measures.iter().filter_map(panel).collect()
}

pub(crate) fn kept_legend(summary: &DatasetSummary, styles: &MethodStyles, width: f64) -> Drawing {
    let scored = summary.methods().filter(|entries| entries.iter().any(|entry| !entry.scores.is_empty()));
    let names: Vec<&str> = scored.map(|entries| entries[0].name).collect();
    legend(width, &names, styles).with_note("Curves with markers are kept. Thin dotted ones are dropped.")
}

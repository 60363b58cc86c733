//! Line charts of each method's quality against the number of dimensions.

use super::paper::Fate;
use super::sheets::Sheets;
use crate::draw::{Axis, Drawing, MethodStyles, Plot, WHITE, legend, level_legend};
use crate::summary::{DatasetSummary, MapEntry};
use crate::words::{format_score, plain, quality_in_words, title, value_of_quality};
use dimloss::study::PaperAnalysis;
use dimloss::{Ceiling, Direction, MeasureSpec};
use indexmap::IndexSet;
use std::collections::BTreeMap;

/// If this many curves, and half of all, stay in the top tenth of the plot, its scale is changed to part them.
const MIN_CROWD: usize = 4;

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

/// A score as it is plotted: a loss is turned into a quality, so that higher is better.
fn plotted_value(measure: &MeasureSpec, value: f64) -> f64 {
    let info = measure.info();
    info.quality(value).filter(|_| info.direction() == Some(Direction::Lower)).unwrap_or(value)
}

fn curves<'a>(summary: &DatasetSummary<'a>, measure: &MeasureSpec) -> Vec<QualityCurve<'a>> {
    let point = |entry: &MapEntry| {
        let mean_score = entry.mean_score(measure.as_str())?;
        Some(CurvePoint {
            dims: entry.dims as f64,
            mean: plotted_value(measure, mean_score.value),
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
        (Some(_), plain) if !plain.is_empty() => format!("{plain} ({measure})"),
        _ => measure.to_string(),
    }
}

/// The x and y axes for `curves` and for horizontal lines at `levels`, and the sentences that a reader needs on them.
fn axes(
    summary: &DatasetSummary,
    measure: &MeasureSpec,
    curves: &[QualityCurve],
    levels: &[f64],
    title: &str,
) -> (Axis, Axis, Vec<&'static str>) {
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
    if !measure.info().has_quality() {
        return (x, Axis::rounded(title, low.min(0.0), high), Vec::new());
    }
    let linear = Axis::rounded(title, low.clamp(0.0, 0.95), 1.0);
    let is_at_top = |curve: &&QualityCurve| {
        curve.segments.iter().flatten().all(|point| linear.fraction(point.mean) > 0.9)
    };
    let is_crowded = curves.iter().filter(is_at_top).count() >= MIN_CROWD.max(curves.len().div_ceil(2));
    let notes = [
        is_crowded
            .then_some("The vertical scale is that of the loss's logarithm, to part the lines near 1. "),
        points().any(|point| point.mean < 0.0).then_some("A value below 0 is drawn on the bottom edge. "),
    ];
    (x, if is_crowded { Axis::log_loss(title, low) } else { linear }, notes.into_iter().flatten().collect())
}

/// What explains one plot of quality against dimension, or several.
#[derive(Default)]
struct Key<'a> {
    methods: IndexSet<&'a str>,
    /// The name and the dashes of each level line.
    levels: IndexSet<(String, &'static str)>,
    sentences: IndexSet<String>,
}

impl Key<'_> {
    fn drawing(&self, styles: &MethodStyles, width: f64) -> Drawing {
        legend(width, &Vec::from_iter(self.methods.iter().copied()), styles)
            .above(&level_legend(width, &Vec::from_iter(self.levels.iter().cloned())))
            .with_note(&self.sentences.iter().map(String::as_str).collect::<String>())
    }
}

/// Every method's curve by one measure. `None` if the maps were only scored, or nothing has this measure.
pub(crate) fn quality(
    summary: &DatasetSummary,
    measure: &MeasureSpec,
    styles: &MethodStyles,
    width: f64,
) -> Option<Drawing> {
    let mut key = Key::default();
    let plot = quality_plot(summary, measure, styles, [width, (0.56 * width).max(300.0)], &mut key)?;
    Some(plot.drawing.above(&key.drawing(styles, width)))
}

/// The curves by one measure, in a panel for each data set.
pub(crate) fn quality_sheets(
    summaries: &[DatasetSummary],
    measure: &MeasureSpec,
    styles: &MethodStyles,
) -> Vec<Drawing> {
    let (sheets, mut key) = (Sheets::with_columns(2), Key::default());
    let panel = |summary| {
        let plot = quality_plot(summary, measure, styles, [sheets.panel_width(), 205.0], &mut key)?;
        Some(plot.drawing.with_title(&title(summary.name)))
    };
    let panels: Vec<Drawing> = summaries.iter().filter_map(panel).collect();
    sheets.arrange(&panels, |width| key.drawing(styles, width))
}

/// The plot of [`quality`]. What explains it is added to the `key`.
fn quality_plot<'a>(
    summary: &DatasetSummary<'a>,
    measure: &MeasureSpec,
    styles: &MethodStyles,
    [width, height]: [f64; 2],
    key: &mut Key<'a>,
) -> Option<Plot> {
    let (result, curves) = (summary.result?, curves(summary, measure));
    let first = curves.first()?;
    let enough = 1.0 - result.verdict.max_loss;
    let budget = value_of_quality(measure, enough).map(|value| plotted_value(measure, value));
    let chance = summary.chance.get(measure.as_str()).map(|&chance| plotted_value(measure, chance));
    let levels: Vec<f64> = budget.into_iter().chain(chance).collect();
    let (x, y, on_axes) = axes(summary, measure, &curves, &levels, &y_title(measure));
    let intrinsic = result.intrinsic_dimension.map(|dims| (dims, (x.low..x.high).contains(&(dims as f64))));
    let mut plot = Plot::new(width, height, x, y);
    summary.dims().into_iter().for_each(|dims| plot.guide(dims));
    let budget_name = format!("loss budget: {}", quality_in_words(measure, enough));
    for (level, name, dashes) in [(budget, budget_name, "6 3"), (chance, "chance".into(), "1 3")] {
        if let Some(level) = level {
            plot.horizontal_line(level, dashes);
            key.levels.insert((name, dashes));
        }
    }

    let direction = match (budget, measure.info().direction()) {
        (Some(_), _) if measure.info().facts.ceiling != Ceiling::One => {
            "Higher is better; even a perfect map stays under 1. "
        }
        (Some(_), _) => "Higher is better, and 1 means that nothing is lost. ",
        (None, Some(_)) => "Lower is better. ",
        (None, None) => "",
    };
    key.sentences.extend([direction].into_iter().chain(on_axes).map(String::from));
    match intrinsic {
        Some((dims, true)) => plot.vertical_line(dims as f64, &format!("intrinsic dimension: about {dims}")),
        Some((dims, false)) => {
            key.sentences.insert(format!(
                "The intrinsic dimension of {}, about {dims}, is off its axis. ",
                title(summary.name)
            ));
        }
        None => {}
    }
    for curve in &curves {
        let is_banded =
            |segment: &&Vec<CurvePoint>| segment.iter().any(|point| point.range[0] != point.range[1]);
        for segment in curve.segments.iter().filter(is_banded) {
            let spans: Vec<_> = segment.iter().map(|point| (point.dims, point.range)).collect();
            plot.band(curve.name, styles.of(curve.name), &spans);
            key.sentences.insert(
                "A band spans the lowest and the highest repeat, and the 95% interval of any estimate. "
                    .into(),
            );
        }
    }
    curves.iter().for_each(|curve| plot.curve(curve.name, styles.of(curve.name), &curve.means()));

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
    key.methods.extend(order.iter().map(|curve| curve.name));
    Some(plot)
}

/// By dimension, what [`quality`] plots there from the top down: each method's name, its value, and
/// whether that is within the loss budget.
pub(crate) fn readout(summary: &DatasetSummary, measure: &MeasureSpec) -> BTreeMap<usize, Vec<[String; 3]>> {
    let enough = summary.result.and_then(|result| value_of_quality(measure, 1.0 - result.verdict.max_loss));
    let budget = enough.map(|value| plotted_value(measure, value));
    let curves = curves(summary, measure);
    let at = |dims: usize| {
        let value_of = |curve: &QualityCurve| {
            curve.segments.iter().flatten().find(|point| point.dims == dims as f64).map(|point| point.mean)
        };
        let mut values: Vec<(&str, f64)> =
            curves.iter().filter_map(|curve| Some((curve.name, value_of(curve)?))).collect();
        values.sort_by(|a, b| b.1.total_cmp(&a.1));
        let line = |(name, value): (&str, f64)| {
            let shortfall = budget.map(|budget| budget - value);
            let is_within = shortfall.is_some_and(|shortfall| shortfall <= 1e-12);
            // A value just short of the budget must not be rounded up to it.
            let is_near = !is_within && shortfall.is_some_and(|shortfall| shortfall < 1e-3);
            let shown = format_score(if is_near { (1e3 * value).floor() / 1e3 } else { value });
            [name.into(), shown, if is_within { "within the budget" } else { "" }.into()]
        };
        (dims, values.into_iter().map(line).collect())
    };
    summary.dims().into_iter().map(at).collect()
}

/// A panel for each measure: the curves that the published procedure keeps, drawn over those that it drops.
/// The axes' titles are left to [`kept_legend`].
pub(crate) fn kept_and_dropped(
    summary: &DatasetSummary,
    paper: &PaperAnalysis,
    styles: &MethodStyles,
    width: f64,
) -> Vec<Drawing> {
    let panel = |measure: &MeasureSpec| {
        let judged = |curve: &QualityCurve| {
            let mut own = paper
                .curves
                .iter()
                .filter(|one| one.dataset == summary.name && one.measure == measure.as_str());
            own.find(|one| one.method == curve.name).and_then(Fate::of)
        };
        let curves: Vec<QualityCurve> =
            curves(summary, measure).into_iter().filter(|curve| judged(curve).is_some()).collect();
        curves.first()?;
        let (x, y, _) = axes(summary, measure, &curves, &[], "");
        let mut plot = Plot::new(width, 0.68 * width, x.untitled(), y);
        let those = |fate: Fate| curves.iter().filter(move |curve| judged(curve) == Some(fate));
        for (fate, dashes) in [(Fate::Dropped, Some("1.5 2.5")), (Fate::DroppedWithoutFalling, None)] {
            for curve in those(fate) {
                let colour = styles.of(curve.name).colour().blend(WHITE, 0.2);
                curve.means().iter().for_each(|segment| plot.polyline(segment, colour, 1.0, dashes));
            }
        }
        those(Fate::Kept).for_each(|curve| plot.curve(curve.name, styles.of(curve.name), &curve.means()));
        Some(plot.drawing.with_title(&format!(
            "{measure}: {} of {}",
            those(Fate::Kept).count(),
            curves.len()
        )))
    };
    summary.measures.iter().filter_map(panel).collect()
}

pub(crate) fn kept_legend(summary: &DatasetSummary, styles: &MethodStyles, width: f64) -> Drawing {
    let scored = summary.methods().filter(|entries| entries.iter().any(|entry| !entry.scores.is_empty()));
    let names: Vec<&str> = scored.map(|entries| entries[0].name).collect();
    legend(width, &names, styles).with_note(
        "Quality against dimensions, each on the scale that its ticks show. Curves with markers are kept, and a title \
         counts them. Thin dotted ones are \
         dropped, and fall somewhere. Thin solid ones are dropped though they never fall: the procedure drops a curve \
         that levels off, even at a perfect 1. A value below 0 is drawn on the bottom edge.",
    )
}

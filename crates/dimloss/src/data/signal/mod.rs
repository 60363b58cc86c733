//! How many of a table's dimensions stand above its noise.

mod sample;
mod shape;
mod whitening;

use super::dataset::Dataset;
use crate::error::Result;
use crate::exec::memory::Demand;
use crate::note::thousands;
use crate::numeric::stats::{median, pearson};
use crate::prepare::counts::splitting;
use crate::prepare::named_columns::Sampled;
use crate::space::size::TableSize;
use crate::{Error, Matrix, Run, Scale};
use sample::{Sample, SampleSize};
use serde::{Deserialize, Serialize};
use whitening::Whitened;

/// With fewer rows, there is no telling signal from noise.
const MIN_ROWS: usize = 20;
/// A spectrum is reported to twice the signal's dimension, and to at least this many axes.
const MIN_REPORTED_AXES: usize = 30;
/// Principal components are recognised by the correlations among this many of the first.
const COMPONENTS_CHECKED: usize = 8;
/// Chance leaves correlations of about 1/√n. Principal components have less than this share of that.
const UNCORRELATED: f64 = 0.03;
/// The lower half of a spectrum is a floor if it spans no more than this ratio, or than noise would.
const PLATEAU: f64 = 1.5;

/// The dimensions that stand above noise, and the spectrum that shows them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signal {
    /// The axes above the `floor`, and those that count `by_shape`.
    pub dimension: usize,
    /// The variances of the leading axes, falling, as multiples of a typical axis of noise.
    pub spectrum: Vec<f64>,
    /// The variance that an axis must pass; `None` if the table has no noise, so that every axis counts.
    pub floor: Option<f64>,
    /// How many axes under the floor count because their values are plainly not Gaussian.
    pub by_shape: usize,
    /// Whether the count comes from splitting raw counts. The `floor` then only marks where it falls.
    #[serde(default)]
    pub by_splitting: bool,
    /// Every approximation.
    pub notes: Vec<String>,
}

impl Signal {
    fn new(mut spectrum: Vec<f64>, floor: Option<f64>, by_shape: usize) -> Self {
        let above = spectrum.iter().filter(|&&variance| floor.is_none_or(|floor| variance > floor)).count();
        let dimension = spectrum.len().min(above + by_shape);
        spectrum.truncate(MIN_REPORTED_AXES.max(2 * dimension));
        Self {
            dimension,
            spectrum,
            floor,
            by_shape: dimension - above,
            by_splitting: false,
            notes: Vec::new(),
        }
    }
}

/// Counts the dimensions of `data` that stand above its noise. It gives `None` for fewer than 20 distinct
/// rows, and for a metric without coordinates.
///
/// Each column is divided by its own noise, so units do not matter. An axis then counts if it passes the
/// threshold of Gavish & Donoho (2014), or if its values are clustered or flat where noise's would be a
/// bell. A large table is sampled, with a note.
///
/// ```
/// use dimloss::{Dataset, Matrix, Run, signal_dimension};
///
/// // Twelve columns that mix two waves, and a little jitter.
/// let jitter = |row: usize, column: usize| (((row * 12 + column) as f64).powi(2) * 0.618_034).fract();
/// let waves = |row: f64, column: f64| (0.7 * row).sin() * column.cos() + (1.9 * row).cos() * column.sin();
/// let values = Matrix::from_fn(300, 12, |i, j| waves(i as f64, j as f64) + 0.2 * jitter(i, j));
/// let signal = signal_dimension(&Dataset::new(values)?, &Run::new())?;
/// assert_eq!(signal.map(|signal| signal.dimension), Some(2));
/// # Ok::<(), dimloss::Error>(())
/// ```
pub fn signal_dimension(data: &Dataset, run: &Run) -> Result<Option<Signal>, Error> {
    run.spelt(|| estimate(data, &run.holding(data.space.bytes())))
}

/// The demand of the estimate under a `budget`, beside the table.
pub(crate) fn demand(table: TableSize, budget: f64) -> Demand {
    SampleSize::new(table.rows, table.width() as usize, budget).demand()
}

/// [`signal_dimension`], in a run that already counts the table against its budget.
pub(crate) fn estimate(data: &Dataset, run: &Run) -> Result<Option<Signal>> {
    let Ok(points) = data.space.coordinates() else { return Ok(None) };
    if data.space.duplicates().distinct.len() < MIN_ROWS {
        return Ok(None);
    }
    if let Some(signal) = of_counts(data, run)? {
        return Ok(Some(signal));
    }
    let table = TableSize::of(&data.space);
    run.admit("the count of dimensions above noise", |budget| demand(table, budget).total())?;
    let run = &data.space.make_room(demand(table, run.budget()), run);
    let Some(sample) = Sample::of(&data.space, run) else { return Ok(None) };
    let mut signal =
        if are_components(points) { of_components(&sample) } else { of_measurements(&sample, run)? };
    signal.notes.extend(sample.note);
    Ok(Some(signal))
}

/// The signal in the components that the step `counts` made, from splitting the counts themselves.
fn of_counts(data: &Dataset, run: &Run) -> Result<Option<Signal>> {
    let is_as_made =
        data.preparation.specs.len() == 1 && data.scale == Scale::None && !data.metric.is_angular();
    let sample = data.named_columns.as_ref().map(|named| &named.cells).filter(|_| is_as_made);
    let Some(Sampled::Counts(sample)) = sample else { return Ok(None) };
    let most = data.features().min(splitting::MAX_COMPONENTS);
    let Some(dimension) = splitting::signal_dimension(sample, most, run)? else { return Ok(None) };

    let variances = data.values().mean_squares();
    let typical = variances[(dimension + variances.len() - 1) / 2];
    let spectrum: Vec<f64> = variances.iter().map(|variance| variance / typical).collect();
    let before = dimension.checked_sub(1).map_or(spectrum[0], |last| spectrum[last]);
    let floor = spectrum.get(dimension).map(|next| next.midpoint(before));
    let cells = sample.totals.len();
    let of_sample =
        if cells < data.rows() { format!(" of {} cells", thousands(cells)) } else { String::new() };
    let limit =
        if dimension == most { "; every component that was tried helps, so there may be more" } else { "" };
    let note = format!(
        "signal was told from noise by what two random halves of the counts{of_sample} have in common{limit}"
    );
    Ok(Some(Signal { dimension, by_splitting: true, notes: vec![note], ..Signal::new(spectrum, floor, 0) }))
}

/// The signal in columns of any units, which shows in how they vary together.
fn of_measurements(sample: &Sample, run: &Run) -> Result<Signal> {
    let mut whitened = Whitened::standardised(sample.values.as_ref(), run)?;
    let rank = whitened.variances.len();
    if 2 * rank <= sample.values.ncols().min(sample.values.nrows() - 1) {
        return Ok(Signal::new(whitened.variances, None, 0));
    }
    whitened.equalise_noise(run)?;
    let by_shape = shape::count_in_residuals(&whitened, &sample.continuous, run);
    let floor = whitened.floor();
    Ok(Signal::new(whitened.variances, Some(floor), by_shape))
}

/// Whether the first columns are less correlated than chance would leave them.
fn are_components(points: &Matrix) -> bool {
    let count = points.columns().min(COMPONENTS_CHECKED);
    let limit = UNCORRELATED / (points.rows() as f64).sqrt();
    let column = |at: usize| points.column(at).collect::<Vec<f64>>();
    let is_uncorrelated =
        |(a, b): (usize, usize)| pearson(&column(a), &column(b)).is_some_and(|r| r.abs() < limit);
    count >= 4 && (0..count).flat_map(|a| (0..a).map(move |b| (a, b))).all(is_uncorrelated)
}

/// The signal in principal components. They do not vary together, but they share one unit, so the later
/// ones show the level of the noise.
fn of_components(sample: &Sample) -> Signal {
    let (rows, columns) = sample.values.shape();
    let typical = median(&mut sample.variances.clone()).unwrap_or(1.0);
    let mut spectrum: Vec<f64> = sample.variances.iter().map(|variance| variance / typical).collect();
    let (least, most) = whitening::noise_range(rows, columns);
    let has_floor = spectrum.iter().all(|&variance| variance >= least.min(1.0 / PLATEAU));
    let under: Vec<usize> = sample.continuous.iter().copied().filter(|&at| spectrum[at] <= most).collect();
    let by_shape = shape::count(sample.values.as_ref(), &under, columns);
    spectrum.sort_by(|a, b| b.total_cmp(a));
    let mut signal = Signal::new(spectrum, has_floor.then_some(most), by_shape);
    signal.notes.push(
        if has_floor {
            "the columns are uncorrelated, as principal components are, so the later ones are taken for noise"
        } else {
            "the columns are uncorrelated, as principal components are, and do not level off at a floor of \
             noise; the table that they came from may have more dimensions above noise"
        }
        .into(),
    );
    signal
}

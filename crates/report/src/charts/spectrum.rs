//! The variances of a table's axes, against the floor that noise sets.

use crate::draw::{Axis, Colour, DARK_GREY, Drawing, Plot, level_legend, px};
use crate::words::{counted, number, with_commas};
use dimloss::Signal;
use maud::html;

const SIGNAL_COLOUR: Colour = Colour(0x0072b2);
const FLOOR_DASHES: &str = "6 3";

/// An axis for the logarithms of variances from `low` to `high`, with round variances as its ticks.
fn log_axis(title: &str, low: f64, high: f64) -> Axis {
    let mut axis = Axis::linear(title, low.log10() - 0.1, high.log10() + 0.1);
    let span = axis.high - axis.low;
    let mantissas: &[f64] = if span < 3.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let powers = (axis.low.floor() as i32..=axis.high as i32).step_by((span / 7.0) as usize + 1);
    let round =
        powers.flat_map(|power| mantissas.iter().map(move |mantissa| (mantissa * 10f64.powi(power), power)));
    let label = |value: f64, power: i32| match power {
        0..5 => with_commas(value as usize),
        -3..0 => number(value, power.unsigned_abs() as usize),
        _ => format!("{value:.0e}"),
    };
    let ticks = round.map(|(value, power)| (value.log10(), label(value, power)));
    axis.ticks = ticks.filter(|tick| (axis.low..=axis.high).contains(&tick.0)).collect();
    axis
}

/// The spectrum, in which the axes above the floor are filled. `None` if it has no axis to show.
pub(crate) fn spectrum(signal: &Signal, width: f64) -> Option<Drawing> {
    let levels = || signal.spectrum.iter().copied().chain(signal.floor);
    let (low, high) = (levels().reduce(f64::min).filter(|&low| low > 0.0)?, levels().reduce(f64::max)?);
    let x = Axis::log_integers("axis (log scale)", 1.0 / 1.08, 1.08 * signal.spectrum.len().max(2) as f64);
    let title = if signal.floor.is_some() { "variance, in units of the noise" } else { "variance" };
    let mut plot = Plot::new(width, (0.4 * width).max(260.0), x, log_axis(title, low, high));
    let points: Vec<[f64; 2]> = signal
        .spectrum
        .iter()
        .zip(1..)
        .map(|(variance, place)| [f64::from(place), variance.log10()])
        .collect();
    plot.polyline(&points, DARK_GREY, 1.0, None);
    let above = signal.dimension.saturating_sub(signal.by_shape);
    for (at, &point) in points.iter().enumerate() {
        let [x, y] = plot.at(point).map(px);
        let (radius, colour) = if at < above { (3.5, SIGNAL_COLOUR) } else { (2.0, DARK_GREY) };
        plot.drawing.add(html! { circle cx=(x) cy=(y) r=(radius) fill=(colour) {} });
    }
    let mut note = match signal.floor {
        Some(floor) => {
            plot.horizontal_line(floor.log10(), FLOOR_DASHES);
            format!("Above the floor: {}.", counted(above, "dimension"))
        }
        None => "No floor of noise shows, so every axis counts.".into(),
    };
    if signal.by_shape > 0 {
        note += &format!(" Under it, but too clustered or flat to be Gaussian noise: {}.", signal.by_shape);
    }
    let floor = Vec::from_iter(signal.floor.map(|_| ("noise floor".into(), FLOOR_DASHES)));
    Some(plot.drawing.above(&level_legend(width, &floor)).with_note(&note))
}

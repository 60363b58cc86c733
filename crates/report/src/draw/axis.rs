//! An axis: its range, its ticks, and where a value falls on it.

use crate::words::{number, with_commas};

#[derive(Clone)]
pub(crate) struct Axis {
    pub title: String,
    pub low: f64,
    pub high: f64,
    pub ticks: Vec<(f64, String)>,
    spacing: Spacing,
}

#[derive(Clone, Copy)]
enum Spacing {
    Linear,
    Log,
    /// By the logarithm of the gap to 1, which spreads out the values that crowd under it.
    LogLoss,
}

/// What is added to a loss before its logarithm is taken, so that no loss at all has a place too.
const LEAST_LOSS: f64 = 3e-4;

/// The least of 1, 2 or 5 times a power of ten that is not under `least`.
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|mantissa| mantissa * power)
        .into_iter()
        .find(|&step| step >= least * 0.999)
        .unwrap_or(10.0 * power)
}

impl Axis {
    pub fn linear(title: &str, low: f64, high: f64) -> Self {
        let high = if high - low > 1e-12 * high.abs() { high } else { low + low.abs().max(1.0) };
        Self::with_ticks_for(high - low, title, low, high)
    }

    /// A linear axis whose ticks are as far apart as on one of this `span`, which is no shorter.
    pub fn with_ticks_for(span: f64, title: &str, low: f64, high: f64) -> Self {
        let step = round_step(span / 6.0);
        let label = |value: f64| match step {
            _ if value == 0.0 => "0".into(),
            1e-4..1e4 => number(value, (-step.log10() - 1e-9).ceil().max(0.0) as usize),
            _ => format!("{value:.1e}").replace(".0e", "e"),
        };
        let first = (low / step - 1e-9).ceil();
        let values =
            (0..8).map(|at| (first + f64::from(at)) * step).filter(|&value| value <= high + 1e-9 * step);
        Self {
            title: title.into(),
            low,
            high,
            ticks: values.map(|value| (value, label(value))).collect(),
            spacing: Spacing::Linear,
        }
    }

    /// A linear axis that is widened to end on ticks.
    pub fn rounded(title: &str, low: f64, high: f64) -> Self {
        let Self { low, high, .. } = Self::linear(title, low, high);
        let step = round_step((high - low) / 5.0);
        Self::linear(title, (low / step + 1e-9).floor() * step, (high / step - 1e-9).ceil() * step)
    }

    /// A log axis of whole numbers.
    pub fn log_integers(title: &str, low: f64, high: f64) -> Self {
        let mantissas: &[usize] = match high / low {
            ..=6.0 => &[1, 2, 3, 4, 5, 6, 7, 8, 9],
            ..=60.0 => &[1, 2, 3, 5],
            ..=600.0 => &[1, 3],
            _ => &[1],
        };
        let round =
            (0..9).flat_map(|power| mantissas.iter().map(move |mantissa| mantissa * 10usize.pow(power)));
        let mut ticks: Vec<usize> = round.filter(|&value| (low..=high).contains(&(value as f64))).collect();
        if ticks.len() < 2 {
            ticks = vec![low.ceil() as usize, high as usize];
            ticks.dedup();
        }
        let ticks = ticks.into_iter().map(|value| (value as f64, with_commas(value))).collect();
        Self { title: title.into(), low, high, ticks, spacing: Spacing::Log }
    }

    /// An axis of qualities from under `low` to 1, on which each tenfold fall in the loss takes about the same room.
    pub fn log_loss(title: &str, low: f64) -> Self {
        const TICKS: [f64; 7] = [0.0, 0.5, 0.8, 0.9, 0.99, 0.999, 1.0];
        let ticks = &TICKS[TICKS[..5].partition_point(|&tick| tick <= low).saturating_sub(1)..];
        let is_labelled = |&(at, &tick): &(usize, &f64)| at == 0 || tick >= 0.9;
        let labelled =
            ticks.iter().enumerate().filter(is_labelled).map(|(_, &tick)| (tick, tick.to_string()));
        Self {
            title: title.into(),
            low: ticks[0],
            high: 1.0,
            ticks: labelled.collect(),
            spacing: Spacing::LogLoss,
        }
    }

    pub fn untitled(self) -> Self {
        Self { title: String::new(), ..self }
    }

    /// An axis with one name at each of 0, 1, 2 and so on.
    pub fn categorical(title: &str, names: &[&str]) -> Self {
        let ticks = names.iter().enumerate().map(|(at, &name)| (at as f64, name.into())).collect();
        Self {
            title: title.into(),
            low: -0.3,
            high: names.len() as f64 - 0.7,
            ticks,
            spacing: Spacing::Linear,
        }
    }

    /// Where `value` falls along the axis, from 0 to 1. A value out of range is put on the edge.
    pub fn fraction(&self, value: f64) -> f64 {
        let [low, high, value] = [self.low, self.high, value].map(|value| match self.spacing {
            Spacing::Linear => value,
            Spacing::Log => value.ln(),
            Spacing::LogLoss => -((1.0 - value).max(0.0) + LEAST_LOSS).ln(),
        });
        let share = (value - low) / (high - low);
        if share.is_nan() { 0.5 } else { share.clamp(0.0, 1.0) }
    }
}

#[cfg(test)]
mod tests {
    use super::Axis;

    fn labels(axis: Axis) -> String {
        axis.ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_say_where_they_are() {
        assert_eq!(labels(Axis::rounded("", 0.013, 1.0)), "0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(labels(Axis::linear("", 0.87, 1.0)), "0.90 0.95 1.00");
        assert_eq!(labels(Axis::linear("", 0.0, 2.6e9)), "0 5e8 1e9 1.5e9 2e9 2.5e9");
        assert_eq!(labels(Axis::log_integers("", 2.0, 30.0)), "2 3 5 10 20 30");
        assert!((Axis::log_integers("", 1.0, 100.0).fraction(10.0) - 0.5).abs() < 1e-12);
    }
}

//! An axis: its range, its ticks, and where a value falls on it.

use crate::words::{number, with_commas};

#[derive(Clone)]
pub(crate) struct Axis {
    pub title: String,
    pub low: f64,
    pub high: f64,
    pub ticks: Vec<(f64, String)>,
    log: bool,
}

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
        let step = round_step((high - low) / 6.0);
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
            log: false,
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
        Self { title: title.into(), low, high, ticks, log: true }
    }

    /// An axis with one name at each of 0, 1, 2 and so on.
    pub fn categorical(title: &str, names: &[&str]) -> Self {
        let ticks = names.iter().enumerate().map(|(at, &name)| (at as f64, name.into())).collect();
        Self { title: title.into(), low: -0.3, high: names.len() as f64 - 0.7, ticks, log: false }
    }

    /// Where `value` falls along the axis, from 0 to 1. A value out of range is put on the edge.
    pub fn fraction(&self, value: f64) -> f64 {
        let [low, high, value] =
            [self.low, self.high, value].map(|value| if self.log { value.ln() } else { value });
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

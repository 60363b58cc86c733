//! Finds the least dimension within a loss budget in few fits. The logarithm of the loss falls about evenly with the
//! dimension, so each try is aimed along the line through two earlier ones.

use super::cell::{CurvePoint, within_budget};
use serde::{Deserialize, Serialize};

/// While no try has met the budget, the next has at least and at most these times the dimensions of the last.
const GROWTH: [f64; 2] = [1.1, 3.0];

/// Where a search starts, and the most dimensions that are worth a try.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Bounds {
    pub first: usize,
    pub most: usize,
}

impl Bounds {
    /// The dimension to try next, given those that were `tried` and the `curve` of those that have a score.
    pub fn next_dims(self, curve: &[CurvePoint], tried: &[usize], max_loss: f64) -> Option<usize> {
        let mut curve = curve.to_vec();
        curve.sort_by_key(|point| point.dims);
        let failures = curve.iter().take_while(|point| !within_budget(point.quality, max_loss)).count();
        let (failed, enough) = (&curve[..failures], curve.get(failures));
        // What could not be made in some dimension is not tried above it.
        let has_score = |dims: &usize| curve.iter().any(|point| point.dims == *dims);
        let unmade = tried.iter().copied().filter(|dims| !has_score(dims));
        let high = unmade.chain(enough.map(|point| point.dims)).fold(self.most + 1, usize::min);
        let low = failed.last().filter(|low| low.dims + 1 < high)?;

        let crossing = |a: &CurvePoint, b: &CurvePoint| {
            let [from, to, wanted] =
                [1.0 - a.quality, 1.0 - b.quality, max_loss].map(|loss| loss.max(1e-3).ln());
            let share = if to < from { (from - wanted) / (from - to) } else { f64::INFINITY };
            a.dims as f64 + share * (b.dims - a.dims) as f64
        };
        let aim = match (enough, failed) {
            (Some(enough), _) => {
                // Each try leaves at most three quarters of the span, however the curve bends.
                let margin = (enough.dims - low.dims) as f64 / 4.0;
                crossing(low, enough).clamp(low.dims as f64 + margin, enough.dims as f64 - margin)
            }
            _ if high <= self.most => low.dims.midpoint(high) as f64,
            (None, [.., before, _]) => {
                crossing(before, low).clamp(GROWTH[0] * low.dims as f64, GROWTH[1] * low.dims as f64)
            }
            (None, _) => self.first as f64,
        };
        Some((aim.ceil() as usize).clamp(low.dims + 1, high - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The least dimension that a search from 2 finds to be enough, and how many tries it takes.
    fn search(bounds: Bounds, quality: impl Fn(usize) -> Option<f64>) -> (Option<usize>, usize) {
        let (mut curve, mut tried, mut next) = (Vec::new(), Vec::new(), Some(2));
        while let Some(dims) = next {
            assert!(!tried.contains(&dims) && dims <= bounds.most);
            tried.push(dims);
            curve.extend(quality(dims).map(|quality| CurvePoint { dims, quality }));
            next = bounds.next_dims(&curve, &tried, 0.1);
        }
        (curve.iter().filter(|point| point.quality >= 0.9).map(|point| point.dims).min(), tried.len() - 1)
    }

    #[test]
    fn the_least_dimension_of_any_rising_curve_is_found_in_few_tries() {
        for (least, first) in (2..=200).flat_map(|least| [0, 8, 500].map(|first| (least, first))) {
            let bounds = Bounds { first, most: 200 };
            let even = |dims: usize| Some(1.0 - 0.1_f64.powf(dims as f64 / (least as f64 - 0.5)));
            let step = |dims: usize| Some(if dims < least { 0.5 } else { 1.0 });
            let (smooth, sudden) = (search(bounds, even), search(bounds, step));
            assert_eq!((smooth.0, sudden.0), (Some(least), Some(least)));
            assert!(smooth.1 <= 12 && sudden.1 <= 20, "{least}, {first}: {smooth:?}, {sudden:?}");
        }
    }

    #[test]
    fn a_search_ends_at_its_bound_or_where_no_map_can_be_made() {
        assert_eq!(search(Bounds { first: 30, most: 30 }, |_| Some(0.5)), (None, 1));
        let quality = |dims: usize| (dims <= 20).then_some(if dims < 17 { 0.5 } else { 0.95 });
        assert_eq!(search(Bounds { first: 60, most: 60 }, quality).0, Some(17));
    }
}

//! Descriptive statistics.

use statrs::distribution::{ContinuousCDF, StudentsT};

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// The sample standard deviation.
pub fn deviation(values: &[f64]) -> Option<f64> {
    let mean = mean(values).filter(|_| values.len() > 1)?;
    Some((values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64).sqrt())
}

/// The third central moment over the cube of the population standard deviation; 0 for equal values.
pub fn skewness(values: &[f64]) -> f64 {
    let (mean, unit) =
        (mean(values).unwrap_or(0.0), values.iter().fold(0.0, |most, value| value.abs().max(most)));
    let moment = |power| {
        values.iter().map(|value| ((value - mean) / unit).powi(power)).sum::<f64>() / values.len() as f64
    };
    Some(moment(3) / moment(2).powf(1.5)).filter(|skewness| skewness.is_finite()).unwrap_or(0.0)
}

/// Whether a range is no more than the last digits of its values, as between 0.3 and 0.1 + 0.2.
pub fn is_constant((low, high): (f64, f64)) -> bool {
    high - low <= 4.0 * f64::EPSILON * low.abs().max(high.abs())
}

/// The quantile as NumPy computes it by default, by linear interpolation. It reorders `values`.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let position = share * values.len().checked_sub(1)? as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let next = above.iter().copied().reduce(f64::min).unwrap_or(below);
    Some(below + position.fract() * (next - below))
}

pub fn median(values: &mut [f64]) -> Option<f64> {
    quantile(values, 0.5)
}

/// Pearson's correlation, or `None` if either list is constant.
pub fn pearson(a: &[f64], b: &[f64]) -> Option<f64> {
    let (mean_a, mean_b) = (mean(a)?, mean(b)?);
    let (mut ab, mut aa, mut bb) = (0.0, 0.0, 0.0);
    for (a, b) in a.iter().zip(b).map(|(a, b)| (a - mean_a, b - mean_b)) {
        (ab, aa, bb) = (ab + a * b, aa + a * a, bb + b * b);
    }
    correlation(ab, aa, bb)
}

/// The correlation given by centred sums of products.
pub fn correlation(ab: f64, aa: f64, bb: f64) -> Option<f64> {
    (aa > 0.0 && bb > 0.0).then(|| (((ab / aa) * (ab / bb)).min(1.0).sqrt()).copysign(ab))
}

/// The correlation given by a count, two sums, two sums of squares and a sum of products. `None` if either side
/// varies by no more than their rounding.
pub fn correlation_of_sums([count, a, b, aa, bb, ab]: [f64; 6]) -> Option<f64> {
    let (a_scatter, b_scatter) = (aa - a * (a / count), bb - b * (b / count));
    let both_vary = a_scatter > 1e-12 * aa && b_scatter > 1e-12 * bb;
    correlation(ab - a * (b / count), a_scatter, b_scatter).filter(|_| both_vary)
}

/// Ranks from 1, equal values sharing their mean rank, and the size of each group of equals.
pub fn mean_ranks(values: &[f64]) -> (Vec<f64>, Vec<usize>) {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut groups, mut before) = (vec![0.0; values.len()], Vec::new(), 0);
    for group in order.chunk_by(|&a, &b| values[a] == values[b]) {
        group.iter().for_each(|&index| ranks[index] = before as f64 + (group.len() + 1) as f64 / 2.0);
        before += group.len();
        groups.push(group.len());
    }
    (ranks, groups)
}

pub fn spearman(a: &[f64], b: &[f64]) -> Option<f64> {
    pearson(&mean_ranks(a).0, &mean_ranks(b).0)
}

/// Half the width of the 95% interval for the mean of independent `values`.
pub fn margin(values: &[f64]) -> Option<f64> {
    let (spread, count) = (deviation(values)?, values.len() as f64);
    Some(StudentsT::new(0.0, 1.0, count - 1.0).ok()?.inverse_cdf(0.975) * spread / count.sqrt())
}

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// Wilson's 95% interval for a share of `count` trials.
pub fn wilson_interval(share: f64, count: f64) -> [f64; 2] {
    let z_squared_over_n = Z * Z / count;
    let half_width =
        (z_squared_over_n * share * (1.0 - share) + z_squared_over_n * z_squared_over_n / 4.0).sqrt();
    [-half_width, half_width]
        .map(|half_width| (share + z_squared_over_n / 2.0 + half_width) / (1.0 + z_squared_over_n))
}

/// Bonett and Price's 95% interval for the difference of two paired shares, given the shares of `count`
/// trials in which only the first and only the second succeeded.
pub fn bonett_price_interval(only: [f64; 2], count: f64) -> [f64; 2] {
    let [first, second] = only.map(|share| (share * count + 1.0) / (count + 2.0));
    let half_width = Z * ((first + second - (first - second).powi(2)) / (count + 2.0)).sqrt();
    [first - second - half_width, first - second + half_width]
}

/// The index of the greatest value, or of the first of several.
pub fn argmax(values: impl IntoIterator<Item = f64>) -> Option<usize> {
    values
        .into_iter()
        .enumerate()
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map(|best| best.0)
}

/// The commonest of some classes; of equals, the one met first.
pub fn most_common(classes: impl IntoIterator<Item = usize>) -> Option<usize> {
    let mut votes = indexmap::IndexMap::<usize, f64>::new();
    classes.into_iter().for_each(|class| *votes.entry(class).or_default() += 1.0);
    argmax(votes.values().copied()).and_then(|winner| votes.get_index(winner)).map(|(&class, _)| class)
}

/// The least-squares non-decreasing fit to a sequence, by pooling adjacent violators.
#[derive(Default)]
pub struct Isotonic {
    /// The sum and the count of each pool.
    pools: Vec<(f64, f64)>,
    /// The squared error that pooling has cost.
    pub error: f64,
}

impl Isotonic {
    /// A fit with room for `count` pools, which a rising sequence needs. Growing to that would take more.
    pub fn with_capacity(count: usize) -> Self {
        Self { pools: Vec::with_capacity(count), error: 0.0 }
    }

    /// Appends `count` values with the given `sum`, which must share one fitted value.
    pub fn push(&mut self, mut sum: f64, mut count: f64) {
        while let Some(&(last_sum, last_count)) = self.pools.last() {
            let excess = last_sum * count - sum * last_count;
            if excess <= 0.0 {
                break;
            }
            self.error += excess * excess / (count * last_count * (count + last_count));
            (sum, count) = (sum + last_sum, count + last_count);
            self.pools.pop();
        }
        self.pools.push((sum, count));
    }

    pub fn clear(&mut self) {
        self.pools.clear();
        self.error = 0.0;
    }

    pub fn fitted(&self) -> impl Iterator<Item = f64> + Clone {
        self.pools.iter().flat_map(|&(sum, count)| std::iter::repeat_n(sum / count, count as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(quantile(&mut [4.0, 1.0, 2.0, 8.0], 0.75), Some(5.0));
        assert_eq!(median(&mut [3.0]), Some(3.0));
        assert_eq!(median(&mut []), None);
    }

    #[test]
    fn a_shares_interval_matches_scipy() {
        let [low, high] = wilson_interval(0.9, 30.0);
        assert!((low - 0.7437891742).abs() < 1e-9 && (high - 0.9654001113).abs() < 1e-9);
    }

    #[test]
    fn pooling_matches_a_case_worked_by_hand() {
        let mut fit = Isotonic::default();
        [1.0, 5.0, 3.0, 1.0, 6.0].into_iter().for_each(|value| fit.push(value, 1.0));
        assert_eq!(fit.fitted().collect::<Vec<_>>(), [1.0, 3.0, 3.0, 3.0, 6.0]);
        assert_eq!(fit.error, 8.0);
    }
}

//! Wilcoxon's two tests, one-sided; Friedman's test and the range that follows it; and Holm's correction.

use super::stats::mean_ranks;
use statrs::distribution::{ChiSquared, Continuous, ContinuousCDF, Normal};

/// From this size, or with ties, the normal approximation replaces the exact distribution.
const EXACT_BELOW: usize = 50;

fn tie_correction(groups: &[usize]) -> f64 {
    groups.iter().map(|&size| (size as f64).powi(3) - size as f64).sum()
}

fn normal_tail(statistic: f64, mean: f64, variance: f64) -> f64 {
    if variance <= 0.0 { 1.0 } else { Normal::standard().cdf((statistic - mean + 0.5) / variance.sqrt()) }
}

fn exact_tail(ways: &[f64], statistic: usize) -> f64 {
    ways[..=statistic].iter().sum::<f64>() / ways.iter().sum::<f64>()
}

/// The p-value of the rank-sum test that `a` tends to be lower than `b`; `None` if one is empty.
pub fn rank_sum(a: &[f64], b: &[f64]) -> Option<f64> {
    if a.is_empty() || b.is_empty() {
        return None;
    }
    let (ranks, groups) = mean_ranks(&[a, b].concat());
    let (m, n, total) = (a.len() as f64, b.len() as f64, ranks.len());
    let sum: f64 = ranks[..a.len()].iter().sum();
    if groups.len() < total || a.len().max(b.len()) >= EXACT_BELOW {
        let variance = m * n / 12.0 * (m + n + 1.0 - tie_correction(&groups) / ((m + n) * (m + n - 1.0)));
        return Some(normal_tail(sum - m * (m + 1.0) / 2.0, m * n / 2.0, variance));
    }
    // ways[c][s] counts the sets of c ranks that add up to s.
    let mut ways = vec![vec![0.0; a.len() * total + 1]; a.len() + 1];
    ways[0][0] = 1.0;
    for rank in 1..=total {
        for chosen in (1..=a.len()).rev() {
            let (fewer, these) = ways.split_at_mut(chosen);
            these[0][rank..].iter_mut().zip(&fewer[chosen - 1]).for_each(|(with, without)| *with += without);
        }
    }
    Some(exact_tail(&ways[a.len()], sum as usize))
}

/// The p-value of the signed-rank test that `differences` tend to be negative.
pub fn signed_rank(differences: &[f64]) -> f64 {
    let signed: Vec<f64> = differences.iter().copied().filter(|&difference| difference != 0.0).collect();
    let (ranks, groups) = mean_ranks(&signed.iter().map(|difference| difference.abs()).collect::<Vec<_>>());
    let sum: f64 = ranks.iter().zip(&signed).filter(|pair| *pair.1 > 0.0).map(|pair| pair.0).sum();
    let count = signed.len();
    if groups.len() < count || count >= EXACT_BELOW {
        let n = count as f64;
        let variance = n * (n + 1.0) * (2.0 * n + 1.0) / 24.0 - tie_correction(&groups) / 48.0;
        return normal_tail(sum, n * (n + 1.0) / 4.0, variance);
    }
    let mut ways = vec![0.0; count * (count + 1) / 2 + 1];
    ways[0] = 1.0;
    for rank in 1..=count {
        (rank..ways.len()).rev().for_each(|total| ways[total] += ways[total - rank]);
    }
    exact_tail(&ways, sum as usize)
}

/// Each treatment's mean rank over the `blocks`, with 1 for the least value, and the p-value of Friedman's test
/// with the correction for ties.
pub fn friedman(blocks: &[Vec<f64>]) -> (Vec<f64>, f64) {
    let (count, treatments) = (blocks.len() as f64, blocks.first().map_or(0, Vec::len));
    let (mut means, mut ties, k) = (vec![0.0; treatments], 0.0, treatments as f64);
    for (ranks, groups) in blocks.iter().map(|block| mean_ranks(block)) {
        means.iter_mut().zip(ranks).for_each(|(sum, rank)| *sum += rank);
        ties += tie_correction(&groups);
    }
    means.iter_mut().for_each(|sum| *sum /= count);
    let spread: f64 = means.iter().map(|mean| (mean - (k + 1.0) / 2.0).powi(2)).sum();
    let statistic = 12.0 * count * spread / (k * (k + 1.0) - ties / (count * (k - 1.0)));
    let tail = ChiSquared::new(k - 1.0).ok().filter(|_| spread > 0.0).map(|law| law.sf(statistic));
    (means, tail.unwrap_or(1.0))
}

/// The range of `count` standard normal values that is exceeded with the chance `level`: the studentised range
/// with infinite degrees of freedom.
pub fn normal_range(count: usize, level: f64) -> f64 {
    const STEP: f64 = 0.05;
    let normal = Normal::standard();
    let within = |range: f64| {
        let at_least = |least: f64| {
            normal.pdf(least) * (normal.cdf(least + range) - normal.cdf(least)).powi(count as i32 - 1)
        };
        count as f64 * STEP * (-200..200).map(|at| at_least(STEP * f64::from(at))).sum::<f64>()
    };
    let halve = |[low, high]: [f64; 2], _| {
        let middle = low.midpoint(high);
        if within(middle) < 1.0 - level { [middle, high] } else { [low, middle] }
    };
    (0..45).fold([0.0, 16.0], halve)[1]
}

/// The two-sided p-value of a standard normal statistic.
pub fn two_sided(z: f64) -> f64 {
    2.0 * Normal::standard().cdf(-z.abs())
}

/// Holm's step-down adjustment of a family of p-values.
pub fn holm(p: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p.len()).collect();
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    let (mut adjusted, mut floor) = (vec![0.0; p.len()], 0f64);
    for (before, index) in order.into_iter().enumerate() {
        floor = floor.max((p.len() - before) as f64 * p[index]).min(1.0);
        adjusted[index] = floor;
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, fixture, numbers};

    #[test]
    fn both_tests_match_worked_cases_and_scipy() {
        for file in ["reference/worked.json", "peers.json"] {
            for case in fixture(file)["tests"].as_array().unwrap() {
                let (a, b) = (numbers(&case["a"]), numbers(&case["b"]));
                let differences: Vec<f64> = a.iter().zip(&b).map(|(a, b)| a - b).collect();
                assert_close(rank_sum(&a, &b), &case["rank_sum_p"]);
                assert_close(Some(signed_rank(&differences)), &case["signed_rank_p"]);
            }
        }
    }

    #[test]
    fn no_evidence_gives_no_win() {
        assert_eq!(rank_sum(&[], &[1.0]), None);
        assert_eq!(rank_sum(&[1.0, 1.0], &[1.0]), Some(1.0));
        assert_eq!(signed_rank(&[0.0, 0.0]), 1.0);
    }

    #[test]
    fn holm_steps_down_and_never_falls() {
        assert_eq!(holm(&[0.125, 0.0625, 0.75, 0.15625]), [0.375, 0.25, 0.75, 0.375]);
    }

    #[test]
    fn friedmans_test_and_the_range_are_scipys() {
        for case in fixture("reference/worked.json")["friedman"].as_array().unwrap() {
            let blocks = Vec::from_iter(case["blocks"].as_array().unwrap().iter().map(numbers));
            assert_close(Some(friedman(&blocks).1), &case["p"]);
            assert!((normal_range(blocks[0].len(), 0.05) - case["range"].as_f64().unwrap()).abs() < 1e-8);
        }
    }
}

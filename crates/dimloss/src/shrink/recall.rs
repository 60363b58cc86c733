//! The share of the true nearest that a search finds, and how sure that is.

use super::source::Similarity;
use crate::Score;
use crate::numeric::stats::{deviation, mean, wilson_interval};

/// What a query's true `k` nearest are.
pub(super) struct Truth {
    k: usize,
    /// Similarities in this range tie with that of the k-th nearest.
    tie: [f32; 2],
    /// How many rows are nearer than those.
    nearer: usize,
}

impl Truth {
    /// `exact` holds the similarities of some rows, among which are the nearest.
    pub fn new(mut exact: Vec<f32>, k: usize, similarity: Similarity) -> Self {
        exact.sort_by(|a, b| b.total_cmp(a));
        let last = exact.get(k - 1).copied().unwrap_or(f32::MIN);
        let tie = [-1.0, 1.0].map(|side| last + side * similarity.tolerance(last));
        Self { k, tie, nearer: exact.partition_point(|&exact| exact > tie[1]) }
    }

    /// Any row that ties for the last places may fill one, but cannot make up for a nearer row that is missed.
    pub fn recall(&self, found: impl Iterator<Item = f32> + Clone) -> f64 {
        let nearer = found.clone().filter(|&exact| exact > self.tie[1]).count();
        let tied = found.filter(|exact| (self.tie[0]..=self.tie[1]).contains(exact)).count();
        (nearer + tied.min(self.k - self.nearer)).min(self.k) as f64 / self.k as f64
    }
}

/// The mean of the queries' recalls, with Wilson's 95% interval for as many trials as give the mean's variance.
pub(super) fn score(recalls: &[f64], k: usize) -> Score {
    let (value, count) = (mean(recalls).unwrap_or(0.0), recalls.len() as f64);
    let variance = deviation(recalls).unwrap_or(0.0).powi(2);
    // Where all are alike, nothing shows that the results of one query vary apart.
    let per_query = if variance > 0.0 { (value * (1.0 - value) / variance).min(k as f64) } else { 1.0 };
    let [low, high] = wilson_interval(value, count * per_query);
    let interval = Some([low.clamp(0.0, value), high.clamp(value, 1.0)]);
    Score { value: Some(value), quality: Some(value), interval, ..Score::default() }
}

/// The mean of the recalls, less what chance could have added to it one time in twenty.
pub(super) fn assured(recalls: &[f64]) -> f64 {
    const ONE_SIDED_95: f64 = 1.645;
    let standard_error = deviation(recalls).unwrap_or(0.0) / (recalls.len() as f64).sqrt();
    mean(recalls).unwrap_or(0.0) - ONE_SIDED_95 * standard_error
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_fills_only_the_places_that_are_tied() {
        let truth = Truth::new(vec![1.0, 9.0, 5.0, 5.0, 5.0, 8.0], 3, Similarity::Dot);
        assert_eq!(truth.recall([9.0, 8.0, 5.0].into_iter()), 1.0);
        assert_eq!(truth.recall([9.0, 5.0, 5.0].into_iter()), 2.0 / 3.0);
        assert_eq!(truth.recall([5.0, 5.0, 1.0].into_iter()), 1.0 / 3.0);
    }

    #[test]
    fn the_interval_holds_the_true_recall_nineteen_times_in_twenty() {
        use rand::RngExt;
        let mut rng = crate::exec::random::seeded_rng(0, 0);
        // Easy queries find each neighbour with chance 0.98, and hard ones with 0.8.
        let mut holds = || {
            let mut recall = |_| {
                let chance = if rng.random() { 0.98 } else { 0.8 };
                (0..10).filter(|_| rng.random_bool(chance)).count() as f64 / 10.0
            };
            let [low, high] = score(&Vec::from_iter((0..200).map(&mut recall)), 10).interval.unwrap();
            (low..=high).contains(&0.89)
        };
        assert!((1860..=1940).contains(&(0..2000).filter(|_| holds()).count()));
    }
}

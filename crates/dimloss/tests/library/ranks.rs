//! The fast routes to ranks against a full sort.

use crate::support::*;
use dimloss::{Dataset, Matrix, Metric, Run, Scoring};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn plain_rank_error(near: &[Vec<usize>], other: &[Vec<usize>], k: usize) -> f64 {
    let n = near.len();
    let pairs = near.iter().flatten().zip(other.iter().flatten()).filter(|pair| (1..=k).contains(pair.0));
    let worst: f64 = (1..=k).map(|rank| (n + 1).abs_diff(2 * rank) as f64 / rank as f64).sum();
    pairs.map(|(&own, &there)| own.abs_diff(there) as f64 / own as f64).sum::<f64>() / worst / n as f64
}

/// Tables that break careless arithmetic.
fn awkward(kind: usize, rows: usize, columns: usize, seed: u64) -> Matrix {
    let cloud = normal(rows, columns, seed);
    changed(&cloud, |i, j, value| match kind {
        0 => value,
        1 => (2.0 * value).round() + f64::from(i == 0) * 9.0,
        2 => value + 1e9,
        3 => cloud[(i % 7, j)],
        4 => 1e-4 * value + 1e4 * (i % 2) as f64,
        5 => value * if i == 3 { 1e30 } else { 1e-20 },
        _ => 0.1 * (3.0 * value).round() + f64::from(i == 0),
    })
}

fn assert_plain(data: &Dataset, in_data: &[Vec<usize>], map: &Matrix, k: usize) {
    let in_map = plain_ranks(map.rows(), |i, j| distance(map, i, j));
    // With auc_r_nx whole rows are sorted; without it, ranks are counted.
    for measures in ["mrre_missing,mrre_false", "mrre_missing,mrre_false,auc_r_nx"] {
        let scoring = Scoring::new().measures(specs(measures)).k(k);
        // The least budget keeps no table, and cuts the blocks down.
        for run in [tightest(|run| scoring.run(data, &[("map", map)], run)), Run::new().threads(3)] {
            let found = scored(data, map, scoring.clone(), &run).scores;
            assert_near(
                found["mrre_missing"].value,
                Some(plain_rank_error(in_data, &in_map, k)),
                1e-12,
                measures,
            );
            assert_near(
                found["mrre_false"].value,
                Some(plain_rank_error(&in_map, in_data, k)),
                1e-12,
                measures,
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn ranks_are_exact_under_any_budget(kinds in (0..7usize, 0..7usize), n in 100..220usize, width in 1..40usize, dims in 1..4usize, k in 1..12usize, seed in 0..1000u64) {
        let (values, map) = (awkward(kinds.0, n, width, seed), awkward(kinds.1, n, dims, seed + 1));
        let in_data = plain_ranks(n, |i, j| distance(&values, i, j));
        assert_plain(&Dataset::new(values).unwrap(), &in_data, &map, k);
    }
}

#[test]
fn ranks_are_exact_past_the_size_that_is_kept() {
    let values = awkward(6, 2100, 9, 5);
    let in_data = plain_ranks(2100, |i, j| distance(&values, i, j));
    assert_plain(&Dataset::new(values.clone()).unwrap(), &in_data, &first_columns(&values, 2), 7);
}

#[test]
fn every_metric_ranks_as_its_definition_does() {
    let (values, map) = (normal(120, 6, 1), normal(120, 2, 2));
    let manhattan =
        |i: usize, j: usize| values.row(i).iter().zip(values.row(j)).map(|(a, b)| (a - b).abs()).sum::<f64>();
    let cosine = |points: &Matrix, i: usize, j: usize| {
        let dot =
            |a: usize, b: usize| points.row(a).iter().zip(points.row(b)).map(|(a, b)| a * b).sum::<f64>();
        1.0 - dot(i, j) / (dot(i, i) * dot(j, j)).sqrt()
    };
    let centred = changed(&values, |i, _, value| value - values.row(i).iter().sum::<f64>() / 6.0);
    let cases = [
        (Metric::Manhattan, values.clone(), plain_ranks(120, manhattan)),
        (Metric::Precomputed, Matrix::from_fn(120, 120, manhattan), plain_ranks(120, manhattan)),
        (Metric::Cosine, values.clone(), plain_ranks(120, |i, j| cosine(&values, i, j))),
        (Metric::Correlation, values.clone(), plain_ranks(120, |i, j| cosine(&centred, i, j))),
    ];
    for (metric, table, in_data) in cases {
        assert_plain(&Dataset::builder(table).metric(metric).build().unwrap(), &in_data, &map, 5);
    }
}

//! The count of dimensions above noise, on tables where it is known.

use crate::planted::{cube_of_clusters, in_mixed_units, mixed_into, swiss_roll, uniform};
use crate::support::{changed, distances, embed, normal, noted};
use dimloss::{Dataset, Matrix, Metric, Run, Signal, signal_dimension};

const SEEDS: std::ops::Range<u64> = 100..106;

fn signal(values: Matrix, run: &Run) -> Signal {
    signal_dimension(&Dataset::new(values).unwrap(), run).unwrap().unwrap()
}

#[track_caller]
fn assert_counts(expected: usize, table: impl Fn(u64) -> Matrix) {
    let found: Vec<usize> = SEEDS.map(|seed| signal(table(seed), &Run::new()).dimension).collect();
    assert!(found.iter().all(|&dimension| dimension == expected), "{found:?}, not {expected}");
}

#[test]
fn noise_has_none_whatever_its_size_units_or_shape() {
    for (rows, columns) in [(700, 25), (50, 900), (120, 100), (40, 6), (300, 2)] {
        assert_counts(0, |seed| normal(rows, columns, seed));
        assert_counts(0, |seed| in_mixed_units(&normal(rows, columns, seed), seed));
    }
    assert_counts(0, |seed| in_mixed_units(&uniform(400, 15, seed), seed));
    assert_counts(0, |seed| changed(&normal(400, 15, seed), |_, _, value| value.exp()));
    assert_counts(0, |seed| changed(&uniform(400, 15, seed), |_, _, value| value.round()));
    assert_counts(0, |seed| {
        changed(&normal(300, 12, seed), |row, _, value| if row == 7 { -9999.0 } else { value })
    });
}

#[test]
fn a_planted_rank_is_found_in_any_units() {
    for (rank, rows, columns, noise) in
        [(6, 400, 35, 1.0), (12, 700, 60, 1.0), (12, 400, 22, 0.1), (6, 70, 600, 2.0)]
    {
        let table = |seed| mixed_into(&normal(rows, rank, seed), columns, noise, seed);
        assert_counts(rank, table);
        assert_counts(rank, |seed| in_mixed_units(&table(seed), seed));
    }
}

#[test]
fn a_strong_axis_does_not_hide_weak_ones() {
    let graded = |seed| changed(&normal(500, 4, seed), |_, axis, value| value * [30.0, 5.0, 1.0, 0.4][axis]);
    assert_counts(4, |seed| mixed_into(&graded(seed), 40, 1.0, seed));
}

#[test]
fn clusters_in_a_few_columns_and_a_roll_count_by_their_shape() {
    assert_counts(3, |seed| cube_of_clusters(600, 30, 6.0, seed));
    assert_counts(3, |seed| in_mixed_units(&cube_of_clusters(600, 30, 6.0, seed), seed));
    assert_counts(3, |seed| swiss_roll(800, seed));
}

#[test]
fn a_table_without_noise_is_all_signal() {
    let found = signal(mixed_into(&normal(100, 5, 1), 20, 0.0, 1), &Run::new());
    assert_eq!((found.dimension, found.floor), (5, None));
}

#[test]
fn five_traits_are_found_in_twenty_five_answers_on_a_scale() {
    assert_counts(5, |seed| {
        let traits = normal(2000, 5, seed);
        changed(&normal(2000, 25, seed + 50), |row, item, noise| {
            (4.0 + 0.85 * traits[(row, item / 5)] + 0.2 * traits[(row, 0)] + noise).round().clamp(1.0, 6.0)
        })
    });
}

#[test]
fn principal_components_are_judged_in_their_own_units() {
    let data = Dataset::new(mixed_into(&normal(600, 6, 1), 80, 1.0, 1)).unwrap();
    let components = |count| signal(embed(&data, "pca", count).unwrap().coordinates, &Run::new());
    assert_eq!(components(30).dimension, 6);
    assert!(noted(&components(30).notes, "principal components"));
    assert_eq!((components(8).dimension, components(8).floor), (8, None));
}

#[test]
fn a_large_table_is_sampled_alike_on_any_threads() {
    let table = mixed_into(&normal(30_000, 4, 1), 12, 0.5, 1);
    let [one, three] = [1, 3].map(|threads| signal(table.clone(), &Run::new().threads(threads)));
    assert!(one == three && one.dimension == 4 && noted(&one.notes, "sample of 20000 rows"), "{one:?}");
}

#[test]
fn nothing_is_said_without_coordinates_or_rows() {
    let given = Dataset::builder(distances(&normal(60, 3, 1))).metric(Metric::Precomputed).build();
    for data in [given, Dataset::new(normal(19, 3, 1))] {
        assert_eq!(signal_dimension(&data.unwrap(), &Run::new()).unwrap(), None);
    }
}

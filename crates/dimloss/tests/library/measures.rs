//! Properties of particular measures. `registry/measures.rs` has those that every measure shares.

use crate::support::*;
use dimloss::{Dataset, Matrix, MeasureSpec, MethodSpec, Run, Scoring, measures};

#[test]
fn the_groups_have_their_sizes() {
    assert_eq!(MeasureSpec::all().len(), measures().len());
    assert_eq!((MeasureSpec::paper().len(), MethodSpec::paper().len()), (11, 12));
}

#[test]
fn freer_patch_fits_never_err_more() {
    for (width, dims) in [(10, 1), (10, 2), (3, 6), (40, 12), (60, 45)] {
        let (data, map) = (Dataset::new(normal(70, width, 1)).unwrap(), normal(70, dims, 2));
        let found = scored(
            &data,
            &map,
            Scoring::new().measures(specs("nieqa_local,procrustes_conformal,procrustes")).pointwise(true),
            &Run::new(),
        );
        assert!(!noted(&found.notes, "proven only"));
        for terms in found.rows.iter().map(|row| row.terms.iter().flatten().copied().collect::<Vec<_>>()) {
            assert!(terms[0] <= terms[1] + 1e-9 && terms[1] <= terms[2].min(1.0) + 1e-9, "{terms:?}");
            assert!(dims > 1 || (terms[0] - terms[1]).abs() < 1e-9);
        }
    }
}

#[test]
fn smoothed_ranks_match_a_case_worked_by_hand() {
    // Ranks 1, 2 and 3 weigh t, t⁴ and t⁹, with t set by the entropy ln 2.
    let (data, map) = ([0.0, 1.0, 3.0, 7.0], [0.0, 2.0, 3.0, 7.0]);
    let weights = |t: f64| [t, t.powi(4), t.powi(9)].map(|weight| weight / (t + t.powi(4) + t.powi(9)));
    let entropy = |t: f64| -weights(t).iter().map(|p| p * p.ln()).sum::<f64>();
    let t = (0..60)
        .fold((0.1, 1.0), |(low, high): (f64, f64), _| {
            if entropy(low.midpoint(high)) < 2f64.ln() {
                (low.midpoint(high), high)
            } else {
                (low, low.midpoint(high))
            }
        })
        .0;
    // Only the second row changes: its first and second neighbours trade places.
    let [first, second, _] = weights(t);
    let [data, map] = [data, map].map(|line| Matrix::new(4, 1, line.into()).unwrap());
    for id in ["rank_smoothed_precision:k=2", "rank_smoothed_recall:k=2"] {
        assert_near(
            Some(value(&Dataset::new(data.clone()).unwrap(), &map, id)),
            Some((first - second) * (first / second).ln() / 4.0),
            1e-9,
            id,
        );
    }
}

#[test]
fn tied_distances_that_cross_k_are_noted() {
    let five = normal(5, 3, 1);
    let copies = Matrix::from_fn(60, 3, |i, j| five[(i % 5, j)]);
    let grid = Matrix::from_fn(64, 2, |i, j| [i / 8, i % 8][j] as f64);
    for (values, tied) in [(copies, true), (grid, true), (normal(50, 4, 2), false)] {
        let found = scored(&labelled(&values), &values, every_measure(5), &Run::new());
        assert_eq!(noted(&found.notes, "tied distances cross"), tied);
    }
}

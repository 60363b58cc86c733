//! Which maps count as linear, and their axes. `tests/test_axes.py` compares them with scikit-learn's.

use crate::support::{assert_all_near, changed, distances, embed, labelled, normal};
use dimloss::{Dataset, LinearAxis, Matrix, Metric, Run, linear_axes};

fn axes_of(values: &Matrix, map: &Matrix) -> Option<Vec<LinearAxis>> {
    linear_axes(&Dataset::new(values.clone()).unwrap(), map, &Run::new()).unwrap()
}

fn shares(axes: &[LinearAxis]) -> Vec<f64> {
    axes.iter().map(|axis| axis.share).collect()
}

#[test]
fn shares_and_loadings_match_a_case_worked_by_hand() {
    // The corners of a box, whose columns have the variances 9, 4 and 1.
    let corners = Matrix::from_fn(8, 3, |row, at| (3 - at) as f64 * [1.0, -1.0][row >> at & 1]);
    let map = Matrix::from_fn(8, 3, |row, axis| {
        [corners[(row, 0)] + corners[(row, 1)], 5.0 - 2.0 * corners[(row, 1)], corners[(row, 0)]][axis]
    });
    let axes = axes_of(&corners, &map).unwrap();
    // The sum explains (9² + 4²)/13, the second axis the rest of 9 + 4, and the third nothing new.
    assert_all_near(&shares(&axes), &[97.0 / 182.0, 72.0 / 182.0, 0.0], 1e-12, "the shares");
    assert_all_near(&axes[1].loadings, &[0.0, -2.0, 0.0], 1e-12, "the loadings");
}

#[test]
fn any_affine_map_of_a_long_table_is_found_whatever_the_units() {
    for seed in 0..20 {
        let (plain, weights) = (normal(40, 6, seed), normal(2, 6, seed + 100));
        let unit = |column: usize| 100f64.powi(column as i32 - 3);
        let values = changed(&plain, |_, column, value| (value + 50.0) * unit(column));
        let map =
            Matrix::from_fn(40, 2, |row, axis| (0..6).map(|at| plain[(row, at)] * weights[(axis, at)]).sum());
        let found = &axes_of(&values, &changed(&map, |_, _, value| value + 7.0)).unwrap()[1].loadings;
        let found: Vec<f64> = (0..6).map(|at| found[at] * unit(at)).collect();
        assert_all_near(&found, weights.row(1), 1e-8, "the loadings");
        assert!(axes_of(&values, &changed(&map, |_, _, value| (value * 1e3).round())).is_some());
        assert_eq!(
            axes_of(&values, &changed(&map, |_, axis, value| value + 0.05 * axis as f64 * value * value)),
            None
        );
    }
}

#[test]
fn a_wide_table_makes_only_its_principal_axes_linear() {
    for (seed, (rows, columns)) in (0..).zip([(12, 10), (12, 11), (20, 30), (15, 300), (10, 1500)]) {
        let distinct = normal(rows, columns, seed);
        // Repeated rows must not pass for further evidence.
        let repeated: Vec<usize> = (0..3 * rows).map(|row| row % rows).collect();
        for chosen in [&repeated[..rows], &repeated] {
            let values = distinct.select_rows(chosen);
            let data = Dataset::new(values.clone()).unwrap();
            assert_eq!(axes_of(&values, &normal(rows, 2, seed + 50).select_rows(chosen)), None);
            assert_eq!(
                axes_of(&values, &embed(&data, "mds", 2).unwrap().coordinates),
                None,
                "{rows} x {columns}"
            );

            let pca = embed(&data, "pca", 2).unwrap();
            let (map, known) = (&pca.coordinates, pca.axes.unwrap());
            assert_all_near(
                &axes_of(&values, map).unwrap()[1].loadings,
                &known[1].loadings,
                1e-9,
                "the loadings",
            );
            let turned = changed(map, |row, axis, value| 3.0 + value + 0.4 * map[(row, 1 - axis)]);
            let totals =
                [&axes_of(&values, &turned).unwrap(), &known].map(|axes| shares(axes).iter().sum::<f64>());
            assert_all_near(&totals[..1], &totals[1..], 1e-9, "the share of both axes");
        }
    }
}

#[test]
fn a_linear_methods_loadings_make_its_map() {
    let data = labelled(&normal(30, 5, 3));
    // nmf rebuilds rows linearly, but places them by a constrained fit and not by a projection.
    // The loadings of factor_analysis make the columns from the factors, as that field means the word.
    let projects = |id| !["nmf", "factor_analysis"].contains(&id);
    for info in dimloss::methods().iter().filter(|info| info.linear && projects(info.id)) {
        let map = embed(&data, info.id, 2).unwrap();
        let (known, found) = (map.axes.unwrap(), axes_of(data.values(), &map.coordinates).unwrap());
        assert_all_near(&known[1].loadings, &found[1].loadings, 1e-8, info.id);
        assert_all_near(&shares(&known), &shares(&found), 1e-9, info.id);
    }
    assert_eq!(embed(&data, "isomap", 2).unwrap().axes, None);
}

#[test]
fn distances_and_broken_maps_have_no_axes() {
    let values = normal(20, 2, 0);
    let given = Dataset::builder(distances(&values)).metric(Metric::Precomputed).build().unwrap();
    assert_eq!(linear_axes(&given, &values, &Run::new()).unwrap(), None);
    assert_eq!(axes_of(&values, &changed(&values, |_, _, _| 1.0)), None);
    for map in [normal(19, 2, 0), changed(&values, |_, _, _| f64::NAN), Matrix::from_fn(20, 0, |_, _| 0.0)] {
        assert!(linear_axes(&given, &map, &Run::new()).is_err());
    }
}

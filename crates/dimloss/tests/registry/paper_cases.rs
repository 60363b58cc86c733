//! The methods that have no peer, each on a case where its paper says what must happen.

use crate::support::*;
use crate::{methods_named, plain};
use dimloss::{Dataset, Matrix, MethodInfo, Model, Run};
use libtest_mimic::Trial;

pub fn all() -> Vec<Trial> {
    let groups = [
        tests!(methods_named("charting") => a_flat_sheet_is_recovered_exactly_and_a_rolled_one_nearly, outliers_do_not_squeeze_the_other_rows_into_a_point),
        tests!(methods_named("samann") => the_stress_nears_sammons_on_fitted_rows_and_holds_on_new_ones),
        tests!(methods_named("xom") => an_uneven_sheet_fills_the_square_evenly_and_in_order),
        tests!(methods_named("nerv_supervised") => new_rows_are_classified_by_a_direction_of_little_variance),
        tests!(methods_named("tsne") => exaggeration_tightens_the_clusters_with_either_gradient),
    ];
    groups.into_iter().flatten().collect()
}

fn a_flat_sheet_is_recovered_exactly_and_a_rolled_one_nearly(&MethodInfo { id, .. }: &MethodInfo) {
    let roll = rolled(500, 1);
    let turn = |row: usize| roll[(row, 2)].atan2(roll[(row, 0)]).rem_euclid(std::f64::consts::TAU);
    let plane = Matrix::from_fn(500, 2, |row, axis| [turn(row), roll[(row, 1)]][axis]);
    let flat = Matrix::from_fn(500, 4, |row, column| plane[(row, 0)] * column as f64 - plane[(row, 1)]);
    for (values, most) in [(flat, 1e-8), (roll.clone(), 0.01)] {
        let map = embed(&Dataset::new(values).unwrap(), id, 2).unwrap().coordinates;
        let left = value(&Dataset::new(plane.clone()).unwrap(), &map, "linear_reconstruction_error");
        assert!(left < most, "{left}");
    }
}

fn outliers_do_not_squeeze_the_other_rows_into_a_point(&MethodInfo { id, .. }: &MethodInfo) {
    for seed in 0..4 {
        let skewed = changed(&normal(400, 12, seed), |_, _, value| (0.7 * value).exp());
        let map = embed(&Dataset::new(skewed).unwrap(), id, 2).unwrap().coordinates;
        for axis in 0..2 {
            let mut places = column(&map, axis);
            places.sort_by(f64::total_cmp);
            // A chart that overlaps no other leaves under 1e-5 here. One outlier can still stretch an axis.
            assert!(places[300] - places[100] > 1e-3 * (places[399] - places[0]), "seed {seed}");
        }
    }
}

fn the_stress_nears_sammons_on_fitted_rows_and_holds_on_new_ones(_: &MethodInfo) {
    let (fitted, new) = (rolled(300, 1), rolled(300, 2));
    let stresses = |id: &str| {
        let (model, map) = Model::fit(&labelled(&fitted), &id.parse().unwrap(), 2, &Run::new()).unwrap();
        let placed = model.transform(new.clone(), &Run::new()).unwrap();
        [(&fitted, &map.coordinates), (&new, &placed)]
            .map(|(rows, map)| plain::sammon_stress(&distances(rows), map))
    };
    let [network, sammon, pca] = ["samann", "sammon", "pca"].map(stresses);
    assert!(network[0] < 1.1 * sammon[0] && network[1] < 0.9 * pca[1], "{network:?} {sammon:?} {pca:?}");
}

fn an_uneven_sheet_fills_the_square_evenly_and_in_order(&MethodInfo { id, .. }: &MethodInfo) {
    // A Gaussian has half of its rows in the middle ninth of its range.
    let data = Dataset::new(normal(900, 2, 1)).unwrap();
    let (map, mut ninths) = (embed(&data, id, 2).unwrap().coordinates, [0; 9]);
    let third = |value: f64| (3.0 * (value + 0.5)).clamp(0.0, 2.0) as usize;
    (0..900).for_each(|row| ninths[3 * third(map[(row, 0)]) + third(map[(row, 1)])] += 1);
    assert!(ninths.iter().all(|count| (65..=150).contains(count)), "{ninths:?}");
    assert!(value(&data, &map, "trustworthiness") > 0.99);
}

fn new_rows_are_classified_by_a_direction_of_little_variance(&MethodInfo { id, .. }: &MethodInfo) {
    let table = |seed| {
        changed(
            &normal(300, 5, seed),
            |i, j, value| if j == 4 { 0.3 * value + (i % 3) as f64 } else { 1.2 * value },
        )
    };
    let accuracy = |id: &str| {
        let (model, _) = Model::fit(&labelled(&table(1)), &id.parse().unwrap(), 2, &Run::new()).unwrap();
        value(&labelled(&table(2)), &model.transform(table(2), &Run::new()).unwrap(), "knn_accuracy")
    };
    let [supervised, plain] = [id, "nerv"].map(accuracy);
    assert!(supervised > plain + 0.15, "{supervised} {plain}");
}

fn exaggeration_tightens_the_clusters_with_either_gradient(_: &MethodInfo) {
    let data = labelled(&changed(&normal(300, 6, 1), |i, j, value| value + 4.0 * f64::from(i % 3 == j)));
    for method in ["exact", "barnes_hut"] {
        let [plain, tight] =
            [1, 4].map(|rho| embed(&data, &format!("tsne:method={method}:exaggeration={rho}"), 2).unwrap());
        let [before, after] = [&plain, &tight].map(|map| value(&data, &map.coordinates, "silhouette"));
        assert!(after > before + 0.05, "{method}: {before} {after}");
        // The divergence that is reported is t-SNE's own, which the plain map makes least.
        let neighbors = if method == "exact" { 299 } else { 90 };
        let divergence = plain::tsne_divergence(data.values(), &tight.coordinates, &[30.0], neighbors);
        assert_near(Some(tight.diagnostics["kl_divergence"]), Some(divergence), 0.01, method);
        assert!(divergence > plain.diagnostics["kl_divergence"]);
    }
}

//! How every method's saved model places new rows.

use crate::methods_named;
use crate::support::*;
use dimloss::{Dataset, Matrix, MethodInfo, Metric, Model, Run, Scale, Study, methods};
use libtest_mimic::Trial;

pub fn all() -> Vec<Trial> {
    let groups = [
        tests!(methods() =>
            a_training_row_returns_to_its_place_and_a_new_one_is_placed_alone,
            a_row_next_to_a_training_row_lands_near_it,
        ),
        tests!(methods().iter().filter(|info| !info.supervised) => held_out_rows_keep_their_neighbours),
        tests!(methods_named("mds_classical isomap kpca_gaussian laplacian diffusion") =>
            distances_to_the_training_rows_place_a_row_as_its_coordinates_do),
    ];
    groups.into_iter().flatten().collect()
}

/// The method's map, and its model after a round trip through the stored form.
fn fit(data: &Dataset, id: &str) -> (Model, Matrix) {
    let (model, map) = Model::fit(data, &quick(id).parse().unwrap(), reachable(id, 2), &Run::new()).unwrap();
    (Model::from_bytes(&model.to_bytes().unwrap()).unwrap(), map.coordinates)
}

fn a_training_row_returns_to_its_place_and_a_new_one_is_placed_alone(&MethodInfo { id, .. }: &MethodInfo) {
    for scale in [Scale::None, Scale::MinMax] {
        let (all, run) = (suited(id, &normal(80, 5, 1)), Run::new());
        let data = Dataset::builder(rows(&all, 0..60)).labels(labels(60)).scale(scale).build().unwrap();
        let (model, map) = fit(&data, id);
        let placed = model.transform(all.clone(), &run).unwrap();
        assert!(rows(&placed, 0..60) == map);
        assert!(
            model.transform(rows(&all, 77..79), &run.clone().threads(1)).unwrap() == rows(&placed, 77..79)
        );
        let far = model.transform(changed(&rows(&all, 0..2), |_, _, value| 1e3 * value), &run).unwrap();
        assert!(far.values().iter().all(|value| value.is_finite()));
    }
}

fn a_row_next_to_a_training_row_lands_near_it(&MethodInfo { id, .. }: &MethodInfo) {
    let (values, noise) = (suited(id, &rolled(150, 1)), normal(150, 3, 2));
    let (model, map) = fit(&labelled(&values), id);
    let nudged = changed(&values, |i, j, value| value + 1e-3 * noise[(i, j)]);
    let placed = model.transform(nudged, &Run::new()).unwrap();
    let both = Matrix::new(300, map.columns(), [map.values(), placed.values()].concat()).unwrap();
    let nearer = |row: usize| {
        (0..150).filter(|&other| distance(&both, 150 + row, other) < distance(&both, 150 + row, row)).count()
    };
    let mean = (0..150).map(nearer).sum::<usize>() as f64 / 150.0;
    let most = match id {
        // These two interpolate among a row's neighbours, and map this small sheet poorly (mvu has only three
        // neighbours here), so that the places of those neighbours are far apart.
        "mvu" => 3.5,
        "hessian_lle" => 3.0,
        _ => 1.5,
    };
    assert!(mean < most, "on average, {mean} other training rows are nearer than the row's own");
}

fn held_out_rows_keep_their_neighbours(&MethodInfo { id, .. }: &MethodInfo) {
    let data = labelled(&suited(id, &rolled(150, 1)));
    let study = Study::new().methods(specs(quick(id))).dims([reachable(id, 2)]).holdout(0.2);
    let results = study.run(std::slice::from_ref(&data), &Run::new()).unwrap();
    let held_out = results.cells[0].score("q_nx").unwrap().value.unwrap();
    let fitted = value(&data, &embed(&data, quick(id), reachable(id, 2)).unwrap().coordinates, "q_nx");
    assert!(held_out > 4.0 * results.datasets[0].chance["q_nx"], "q_nx is {held_out}");
    // The mean of 30 held-out rows has a standard error of about 0.04. densmap's two fits vary too, by as much.
    let slack = if id == "densmap" { 0.17 } else { 0.12 };
    assert!(held_out > fitted - slack, "q_nx is {held_out} on held-out rows, and {fitted} on fitted ones");
}

fn distances_to_the_training_rows_place_a_row_as_its_coordinates_do(&MethodInfo { id, .. }: &MethodInfo) {
    let (all, run) = (stretched(70), Run::new());
    let to_training = first_columns(&distances(&all), 60);
    let given = Dataset::builder(rows(&to_training, 0..60)).metric(Metric::Precomputed).build().unwrap();
    let found = fit(&given, id).0.transform(rows(&to_training, 60..70), &run).unwrap();
    let expected = fit(&labelled(&rows(&all, 0..60)), id).0.transform(rows(&all, 60..70), &run).unwrap();
    assert_all_near(found.values(), expected.values(), 1e-8, "a coordinate");
}

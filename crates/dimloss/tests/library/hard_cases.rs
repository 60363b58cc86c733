//! Small inputs that break other tools, where the right answer is particular to one method or check.

use crate::support::*;
use dimloss::{Dataset, Matrix, Metric, Run, Scale, Scoring};

fn refusal<T>(result: dimloss::Result<T>) -> String {
    result.err().expect("a refusal").to_string()
}

#[test]
fn degenerate_data_is_refused_with_its_place() {
    assert!(refusal(Dataset::new(Matrix::from_fn(30, 4, |_, _| 1.0))).contains("all rows are identical"));
    assert!(
        refusal(Dataset::new(changed(&normal(9, 4, 1), |i, j, value| if (i, j) == (4, 2) {
            f64::NAN
        } else {
            value
        })))
        .contains("row 5, column 3")
    );
    assert!(
        refusal(Dataset::new(changed(&normal(9, 4, 1), |_, _, value| value * 1e200)))
            .contains("`scale` set to standard")
    );
    let with_zeros = changed(&normal(9, 4, 1), |i, _, value| value * f64::from(i != 2));
    assert!(
        refusal(Dataset::builder(with_zeros).metric(Metric::Cosine).build()).contains("row 3 is all zeros")
    );
}

#[test]
fn standardising_leaves_out_a_constant_column_by_name() {
    let values = changed(&normal(30, 3, 1), |_, j, value| if j == 1 { 0.1 } else { 1e200 * value });
    let data = Dataset::builder(values)
        .columns(["a", "b", "c"].map(String::from).into())
        .scale(Scale::Standard)
        .build()
        .unwrap();
    assert!(data.features() == 2 && noted(data.notes(), "left out: b"));
    assert_near(
        Some(data.values().values().iter().map(|value| value * value).sum()),
        Some(60.0),
        1e-12,
        "unit variance",
    );
}

#[test]
fn what_is_not_a_distance_matrix_is_refused_with_the_cause() {
    let points = normal(10, 3, 1);
    let given = |cell: &dyn Fn(usize, usize) -> f64| {
        refusal(Dataset::builder(Matrix::from_fn(10, 10, cell)).metric(Metric::Precomputed).build())
    };
    assert!(given(&|i, j| (-distance(&points, i, j)).exp()).contains("diagonal"));
    assert!(given(&|i, j| -distance(&points, i, j)).contains("negative"));
    assert!(given(&|i, j| distance(&points, i, j) + f64::from(i < j)).contains("not symmetric"));
}

#[test]
fn tsne_adapts_its_default_and_refuses_the_impossible() {
    let data = labelled(&normal(20, 50, 1));
    assert_eq!(embed(&data, "tsne", 2).unwrap().params["perplexity"].as_f64(), Some(19.0 / 3.0));
    assert!(refusal(embed(&data, "tsne:perplexity=30", 2)).contains("below 19"));
    assert_eq!(embed(&labelled(&normal(100, 100, 1)), "tsne", 50).unwrap().coordinates.columns(), 50);
}

#[test]
fn a_tsne_map_does_not_grow_without_end() {
    // With few neighbours in many columns, the divergence is least at an infinite size.
    let map = embed(&labelled(&normal(200, 50, 1)), "tsne:perplexity=2", 2).unwrap().coordinates;
    assert!(map.values().iter().all(|value| value.abs() < 1e4));
}

#[test]
fn pca_keeps_its_variances_far_from_the_origin_and_rebuilds_what_it_keeps() {
    let values = changed(&normal(500, 5, 1), |_, j, value| value * [5.0, 3.0, 1.0, 0.5, 0.1][j]);
    let variances = |values: &Matrix| {
        let map = embed(&labelled(values), "pca", 5).unwrap().coordinates;
        [0, 1, 2, 3, 4].map(|axis| (0..500).map(|row| map[(row, axis)].powi(2)).sum::<f64>() / 500.0)
    };
    let plain = variances(&values);
    for shifted in [
        changed(&values, |_, _, value| value + 1e9),
        changed(&values, |_, _, value| f64::from((value + 1e4) as f32)),
    ] {
        variances(&shifted)
            .iter()
            .zip(plain)
            .for_each(|(found, plain)| assert!((found / plain - 1.0).abs() < 1e-3));
    }
    let study = dimloss::Study::new()
        .methods(specs("pca"))
        .dims([2, 4])
        .scoring(Scoring::new().measures(specs("reconstruction_error")));
    let cells = study.run(&[labelled(&values)], &Run::new()).unwrap().cells;
    let left_out = plain[2..].iter().sum::<f64>() / plain.iter().sum::<f64>();
    assert_near(
        cells[0].score("reconstruction_error").unwrap().value,
        Some(left_out),
        1e-12,
        "the variance left out",
    );
    assert!(embed(&labelled(&normal(20, 50, 1)), "pca", 19).unwrap().notes.is_empty());
}

#[test]
fn lda_says_how_many_axes_discriminate_and_when_it_regularises() {
    // Each class is the same cloud, moved along one line.
    let cloud = normal(30, 4, 1);
    let on_a_line = Matrix::from_fn(90, 4, |i, j| cloud[(i / 3, j)] + (i % 3) as f64);
    assert!(noted(&embed(&labelled(&on_a_line), "lda", 2).unwrap().notes, "axes that discriminate: 1"));
    assert!(noted(&embed(&labelled(&normal(20, 50, 1)), "lda", 2).unwrap().notes, "regularised"));
    assert!(refusal(embed(&labelled(&cloud), "lda:complete=false", 3)).contains("at most 2 discriminants"));
}

#[test]
fn the_axes_that_complete_lda_do_not_swamp_its_discriminants() {
    // The classes differ in a faint column, beside loud ones that tell nothing.
    let values =
        changed(
            &normal(90, 4, 1),
            |i, j, value| if j == 0 { 1e-3 * (value + 3.0 * (i % 3) as f64) } else { value },
        );
    let map = embed(&labelled(&values), "lda", 3).unwrap().coordinates;
    let spread = |axis: usize| column(&map, axis).iter().map(|value| value * value).sum::<f64>();
    assert!(spread(2) > 0.0 && spread(2) <= spread(1) * (1.0 + 1e-9));
}

#[test]
fn isomap_pads_a_short_spectrum_and_reports_its_negative_mass() {
    let circle =
        Matrix::from_fn(30, 2, |i, j| (std::f64::consts::TAU * (i as f64 / 30.0 + j as f64 / 4.0)).sin());
    let map = embed(&labelled(&circle), "isomap:n_neighbors=2", 20).unwrap();
    assert!(noted(&map.notes, "only 15 of the axes are usable (negative eigenvalues"), "{:?}", map.notes);
    assert!((0..30).all(|row| map.coordinates.row(row)[15..] == [0.0; 5]));
}

#[test]
fn a_useless_kernel_is_detected() {
    let data = labelled(&normal(40, 10, 1));
    for id in ["kpca_gaussian", "diffusion"] {
        assert!(noted(&embed(&data, &format!("{id}:sigma=0.01"), 2).unwrap().notes, "nearly the identity"));
        assert!(noted(&embed(&data, &format!("{id}:sigma=1e4"), 2).unwrap().notes, "nearly constant"));
    }
}

#[test]
fn features_that_are_something_else_draw_a_warning() {
    let values =
        changed(&normal(60, 5, 1), |i, j, value| [(i + 1) as f64, value, value, value, (i % 3) as f64][j]);
    let warnings = Dataset::new(values).unwrap().warnings();
    for words in [
        "column 1 looks like a row counter",
        "column 5 looks like a class code",
        "column 1 holds 99% of the variance",
    ] {
        assert!(noted(&warnings, words), "{warnings:?}");
    }
    assert!(Dataset::new(normal(60, 5, 1)).unwrap().warnings().is_empty());
}

#[test]
fn rows_of_one_direction_are_copies_and_return_to_their_place() {
    let base = changed(&normal(30, 4, 1), |_, _, value| (10.0 * value).round() / 10.0);
    for (metric, shift) in [(Metric::Cosine, 0.0), (Metric::Correlation, 0.7)] {
        let values =
            Matrix::from_fn(
                60,
                4,
                |i, j| if i < 30 { base[(i, j)] } else { 0.3 * base[(i - 30, j)] + shift },
            );
        let data = Dataset::builder(values.clone()).metric(metric).build().unwrap();
        assert_eq!(data.duplicate_rows(), 30);
        assert!(value(&data, &normal(60, 2, 2), "sammon_stress") < 100.0);
        let (model, map) = dimloss::Model::fit(&data, &"tsne".parse().unwrap(), 2, &Run::new()).unwrap();
        assert_eq!(model.transform(values, &Run::new()).unwrap(), map.coordinates);
    }
}

#[test]
fn a_mended_diagonal_still_names_the_training_row() {
    let cloud = normal(40, 4, 1);
    let given =
        Matrix::from_fn(40, 40, |i, j| if i == j { [1e-8, -1e-8][i % 2] } else { distance(&cloud, i, j) });
    let data = Dataset::builder(given.clone()).metric(Metric::Precomputed).build().unwrap();
    let (model, map) = dimloss::Model::fit(&data, &"laplacian".parse().unwrap(), 2, &Run::new()).unwrap();
    assert_eq!(model.transform(given, &Run::new()).unwrap(), map.coordinates);
}

#[test]
fn hessian_lle_unrolls_a_curve() {
    let turns: Vec<f64> = column(&normal(200, 1, 1), 0)
        .iter()
        .zip(0..)
        .map(|(noise, row)| (f64::from(row) + noise) / 20.0)
        .collect();
    let helix = Matrix::from_fn(200, 3, |i, j| [turns[i].cos(), turns[i].sin(), 0.3 * turns[i]][j]);
    let map = embed(&Dataset::new(helix).unwrap(), "hessian_lle", 1).unwrap();
    assert!(
        correlation(&column(&map.coordinates, 0), &turns).abs() > 0.999 && noted(&map.notes, "one tangent")
    );
}

#[test]
fn an_outlier_does_not_flatten_sne() {
    let cloud = normal(151, 2, 1);
    let values =
        Matrix::from_fn(151, 3, |i, j| if j < 2 { 0.3 * cloud[(i, j)] } else { 999.0 * f64::from(i == 150) });
    let data = Dataset::new(values).unwrap();
    assert!(value(&data, &embed(&data, "sne", 2).unwrap().coordinates, "q_nx") > 0.8);
}

#[test]
fn diffusion_places_rows_even_where_its_eigenvalues_are_tiny() {
    let values = normal(100, 3, 1);
    let spec = "diffusion:sigma=1e4:t=0".parse().unwrap();
    let (model, map) =
        dimloss::Model::fit(&Dataset::new(values.clone()).unwrap(), &spec, 2, &Run::new()).unwrap();
    let placed = model.transform(changed(&values, |_, _, value| value + 1e-6), &Run::new()).unwrap();
    assert!(
        changed(&placed, |i, j, value| value - map.coordinates[(i, j)])
            .values()
            .iter()
            .all(|gap| gap.abs() < 1e-3)
    );
}

#[test]
fn a_collapsed_map_says_so() {
    assert!(noted(
        &embed(&Dataset::new(normal(70, 4, 1)).unwrap(), "diffusion:t=1e5", 2).unwrap().notes,
        "single point"
    ));
}

#[test]
fn the_default_sigma_of_diffusion_grows_until_it_joins_the_pieces() {
    assert!(noted(&embed(&labelled(&two_far_clusters()), "diffusion", 2).unwrap().notes, "sigma grew"));
}

//! The forms that methods take on large tables.

use crate::support::*;
use dimloss::{Dataset, Matrix, Run, Sampling, Scoring, Study};

#[test]
fn a_small_budget_switches_to_landmarks_at_any_thread_count() {
    for id in ["isomap", "sammon"] {
        let [one, two] = [1, 2].map(|threads| {
            let run = Run::new().memory(20_000_000).threads(threads);
            dimloss::embed(&Dataset::new(rolled(2000, 1)).unwrap(), &id.parse().unwrap(), 2, &run).unwrap()
        });
        assert!(noted(&one.notes, "would not fit `memory`") && one.coordinates == two.coordinates, "{id}");
    }
}

#[test]
fn accelerated_tsne_is_as_good_as_the_exact_one_at_any_thread_count() {
    let values = changed(&normal(1200, 10, 1), |i, j, value| value + 4.0 * f64::from(i % 6 == j));
    let data = Dataset::new(values).unwrap();
    for dims in [1, 2, 3] {
        let [one, two] = [1, 2].map(|threads| {
            dimloss::embed(
                &data,
                &"tsne:method=barnes_hut".parse().unwrap(),
                dims,
                &Run::new().threads(threads),
            )
            .unwrap()
        });
        assert!(one.coordinates == two.coordinates && noted(&one.notes, "Barnes-Hut"));
        let kept = |map: &Matrix| value(&data, map, "q_nx");
        let exact = kept(&embed(&data, "tsne", dims).unwrap().coordinates);
        // On a line, rows cannot pass one another, so the two descents end in different local optima.
        let most_lost = if dims == 1 { 0.04 } else { 0.015 };
        assert!(
            kept(&one.coordinates) > exact - most_lost,
            "{dims}: {} against {exact}",
            kept(&one.coordinates)
        );
    }
}

#[test]
fn pca_of_a_long_wide_table_finds_planted_axes_and_every_cut_agrees() {
    // Four waves that are orthogonal over the rows, each along a wave over the columns, far from the origin.
    let (n, width, sizes) = (6000, 420, [9.0, 5.0, 2.0, 1e-3]);
    let wave = |axis: usize, at: usize, len: usize| {
        (std::f64::consts::TAU * ((axis + 1) * at) as f64 / len as f64).cos() * (2.0 / len as f64).sqrt()
    };
    let planted = Matrix::from_fn(n, 4, |i, axis| sizes[axis] * wave(axis, i, n));
    let values = Matrix::from_fn(n, width, |i, j| {
        10.0 + (0..4).map(|axis| planted[(i, axis)] * wave(axis, j, width)).sum::<f64>()
    });
    let data = Dataset::new(values).unwrap();
    let [narrow, wide] = [2, 5].map(|dims| embed(&data, "pca", dims).unwrap());
    assert!(
        narrow.coordinates == first_columns(&wide.coordinates, 2) && noted(&wide.notes, "only 4 of the axes")
    );
    for (axis, size) in sizes.into_iter().enumerate() {
        let overlap: f64 = (0..n).map(|i| wide.coordinates[(i, axis)] * wave(axis, i, n)).sum();
        assert_near(Some(overlap.abs() / size), Some(1.0), 1e-6, "the length along a planted axis");
    }
}

#[test]
fn a_study_scores_the_same_whether_or_not_it_keeps_the_datas_side() {
    let values = changed(&normal(400, 130, 1), |_, j, value| (4.0 * value / (1 + j) as f64).round());
    let lists =
        ["q_nx,b_nx,lcmc:k=3", "q_nx,b_nx,lcmc:k=3,trustworthiness,s_stress", "q_nx,b_nx,lcmc:k=3,auc_r_nx"];
    for (sampling, holdout) in
        [(Sampling::Auto, None), (Sampling::Rows(200), None), (Sampling::Auto, Some(0.5))]
    {
        let cell = |measures: &str, is_tight: bool| {
            let scoring = Scoring::new().measures(specs(measures)).sampling(sampling);
            let study = Study::new().methods(specs("truncate")).dims([3]).scoring(scoring);
            let study = holdout.map_or(study.clone(), |share| study.holdout(share));
            let compare = |run: &Run| study.run(&[Dataset::new(values.clone()).unwrap()], run);
            let results = compare(&if is_tight { tightest(compare) } else { Run::new() }).unwrap();
            results.cells[0].scored().unwrap().scores.clone()
        };
        let kept = lists.map(|measures| cell(measures, false));
        assert_eq!(kept, lists.map(|measures| cell(measures, true)));
        assert!(
            kept.iter().all(|scores| kept[0]
                .iter()
                .all(|(id, score)| score.value.is_some() && scores[id] == *score))
        );
    }
}

#[test]
fn tsne_places_no_row_off_its_map() {
    let values = changed(&normal(12_000, 4, 1), |_, j, value| value * (2.0 - j as f64 / 3.0));
    let training = dimloss::Dataset::new(rows(&values, 0..900)).unwrap();
    let (model, map) = dimloss::Model::fit(&training, &"tsne".parse().unwrap(), 2, &Run::new()).unwrap();
    let reach = |map: &dimloss::Matrix| map.values().iter().fold(0.0, |most, value| value.abs().max(most));
    assert!(reach(&model.transform(values, &Run::new()).unwrap()) < 1.2 * reach(&map.coordinates));
}

#[test]
fn a_refusal_names_the_budget_that_landmarks_need() {
    let data = dimloss::Dataset::new(normal(6000, 4, 1)).unwrap();
    let within = |bytes| dimloss::embed(&data, &"isomap".parse().unwrap(), 2, &Run::new().memory(bytes));
    let refusal = within(10_000_000).unwrap_err().to_string();
    let megabytes: f64 =
        refusal.split("about ").nth(1).unwrap().split(" MB").next().unwrap().parse().unwrap();
    assert!(megabytes < 40.0 && within((1.01e6 * megabytes) as u64).is_ok(), "{refusal}");
}

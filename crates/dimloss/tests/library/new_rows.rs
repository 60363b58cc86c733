//! Damaged models, and the scores of held-out rows. `registry/new_rows.rs` has each method's placing of new rows.

use crate::support::*;
use dimloss::{Matrix, Model, Run, Scoring, Study};

#[test]
fn a_damaged_or_newer_model_and_the_wrong_columns_are_refused() {
    let model = Model::fit(&labelled(&stretched(30)), &"isomap".parse().unwrap(), 2, &Run::new()).unwrap().0;
    let (bytes, refusal) =
        (model.to_bytes().unwrap(), |bytes: &[u8]| Model::from_bytes(bytes).unwrap_err().to_string());
    for at in (0..bytes.len()).step_by(7) {
        let mut flipped = bytes.clone();
        flipped[at] ^= 4;
        assert!(refusal(&bytes[..at]).contains("model") && refusal(&flipped).contains("model"));
    }
    assert!(refusal(&[&bytes[..14], &[99], &bytes[15..]].concat()).contains("upgrade dimloss"));
    assert!(
        model.transform(normal(2, 5, 1), &Run::new()).unwrap_err().to_string().contains("takes 6 columns")
    );
}

/// A held-out row's ranks among the training rows, by a plain sort.
fn plain_ranks(points: &Matrix, row: usize, training: &[usize]) -> Vec<usize> {
    let nearer = |a: usize, b: usize| (distance(points, row, a), a) <= (distance(points, row, b), b);
    training.iter().map(|&other| training.iter().filter(|&&rival| nearer(rival, other)).count()).collect()
}

/// The rows that a study of 100 fits, found as those whose change moves the other rows' places.
fn fitted_rows(study: &Study, run: &Run) -> Vec<usize> {
    let map = |moved: usize| {
        let values = changed(&stretched(100), |row, _, value| value + f64::from(row == moved));
        study.run(&[labelled(&values)], run).unwrap().maps.remove(0).coordinates
    };
    let still = map(100);
    (0..100).filter(|&row| map(row).row(99 - row) != still.row(99 - row)).collect()
}

#[test]
fn held_out_rows_are_ranked_against_the_training_rows_alone() {
    let (values, run, k) = (changed(&stretched(100), |_, _, value| (3.0 * value).round()), Run::new(), 5);
    let data = [labelled(&values)];
    // The first set is counted, and the second sorted.
    for measures in ["q_nx,trustworthiness,spearman_rho", "q_nx,trustworthiness,spearman_rho,auc_r_nx"] {
        let study = Study::new()
            .methods(specs("pca"))
            .dims([2])
            .holdout(0.2)
            .scoring(Scoring::new().k(k).measures(specs(measures)));
        let results = study.run(&data, &run).unwrap();
        let map = &results.maps[0].coordinates;
        let training = fitted_rows(&study, &run);
        assert_eq!(training.len(), 80);
        assert!(
            embed(&labelled(&values.select_rows(&training)), "pca", 2).unwrap().coordinates
                == map.select_rows(&training)
        );

        let (mut kept, mut excess, mut area) = (0.0, 0.0, 0.0);
        for row in (0..100).filter(|row| !training.contains(row)) {
            let ranks: Vec<_> = plain_ranks(&values, row, &training)
                .into_iter()
                .zip(plain_ranks(map, row, &training))
                .collect();
            let share = |size: usize| {
                ranks.iter().filter(|ranks| ranks.0.max(ranks.1) <= size).count() as f64 / size as f64
            };
            kept += share(k) / 20.0;
            excess += ranks
                .iter()
                .filter(|ranks| ranks.1 <= k)
                .map(|ranks| ranks.0.saturating_sub(k))
                .sum::<usize>() as f64;
            area += (1..80)
                .map(|size| (80.0 * share(size) - size as f64) / ((80 - size) * size) as f64)
                .sum::<f64>()
                / 20.0;
        }
        let score = |id| results.cells[0].score(id).and_then(|score| score.value);
        assert_near(score("q_nx"), Some(kept), 1e-12, "q_nx");
        assert_near(
            score("trustworthiness"),
            Some(1.0 - excess / 20.0 / (5.0 * (162.0 - 16.0) / 2.0)),
            1e-12,
            "trustworthiness",
        );
        let harmonic: f64 = (1..80).map(|size| 1.0 / f64::from(size)).sum();
        assert_near(
            score("auc_r_nx"),
            measures.contains("auc").then_some(area / harmonic),
            1e-12,
            "auc_r_nx",
        );
        assert!(score("spearman_rho").is_none() && results.datasets[0].chance["q_nx"] == 5.0 / 80.0);
    }
}

#[test]
fn labels_that_are_noise_gain_nothing_on_held_out_rows() {
    let data = [labelled(&normal(90, 60, 1))];
    let study = Study::new()
        .methods(specs("lda"))
        .dims([2])
        .by("knn_accuracy".parse().unwrap())
        .map("given", normal(90, 2, 2));
    let [seen, unseen] =
        [study.clone(), study.holdout(0.3)].map(|study| study.run(&data, &Run::new()).unwrap());
    let accuracy =
        |results: &dimloss::study::Results| results.cells[0].score("knn_accuracy").unwrap().value.unwrap();
    assert!(accuracy(&seen) > 0.9 && accuracy(&unseen) < 0.6);
    assert_eq!(
        [&seen, &unseen].map(|results| results.datasets[0].verdict.best.as_deref()),
        [Some("given"), Some("lda")]
    );
    assert!(unseen.cells[1].scored().is_none());
}

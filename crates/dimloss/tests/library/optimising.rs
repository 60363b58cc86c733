//! `rankmap`, `refine` and the search for parameters.

use crate::support::*;
use dimloss::{Dataset, Error, Matrix, Metric, Refined, Run, Scoring, Study, Tuning, refine};

const OBJECTIVES: [&str; 5] = ["auc_r_nx", "q_nx", "trustworthiness", "continuity", "q_t"];

fn refined(data: &Dataset, map: &Matrix, by: &str, scoring: Scoring) -> Refined {
    refine(data, map, &by.parse().unwrap(), &scoring, &Run::new()).unwrap()
}

#[test]
fn rankmap_throws_no_row_out_of_the_picture() {
    for (rows, seed) in [(400, 1), (1200, 2), (1200, 3)] {
        let values = changed(&normal(rows, 20, seed), |row, column, value| {
            value * if row % 100 == 0 { 4.0 } else { 1.0 } + 8.0 * f64::from(column == 0 && row % 2 == 1)
        });
        let map = embed(&Dataset::new(values).unwrap(), "rankmap", 2).unwrap().coordinates;
        let mut radii = Vec::from_iter((0..rows).map(|row| map[(row, 0)].hypot(map[(row, 1)])));
        radii.sort_by(f64::total_cmp);
        assert!(radii[rows - 1] < 3.0 * radii[rows / 2], "{rows} rows, seed {seed}");
    }
}

#[test]
fn rankmap_beats_its_start_and_its_other_objectives_on_its_own() {
    let data = Dataset::new(normal(120, 6, 1)).unwrap();
    let start = embed(&data, "ms_tsne", 2).unwrap().coordinates;
    let maps = OBJECTIVES
        .map(|id| embed(&data, &format!("rankmap:objective={id}:steps=400"), 2).unwrap().coordinates);
    for (own, id) in maps.iter().zip(OBJECTIVES) {
        let reached = value(&data, own, id);
        assert!(reached > value(&data, &start, id) + 0.005, "{id}");
        for (other, its_id) in maps.iter().zip(OBJECTIVES) {
            // Half of q_t is trustworthiness, and on noise the start decides which of the two gets more.
            let luck = if (id, its_id) == ("trustworthiness", "q_t") { 0.01 } else { 0.0 };
            assert!(reached + luck >= value(&data, other, id), "{id} against {its_id}");
        }
    }
}

#[test]
fn a_refined_map_is_better_and_lies_over_the_old_one() {
    let data = Dataset::new(stretched(150)).unwrap();
    let map = changed(&embed(&data, "pca", 2).unwrap().coordinates, |_, axis, value| {
        1e6 + value * [-50.0, 50.0][axis]
    });
    let Refined { coordinates, before, after, .. } = refined(&data, &map, "auc_r_nx", Scoring::new());
    assert_eq!(
        [before.value, after.value],
        [&map, &coordinates].map(|map| Some(value(&data, map, "auc_r_nx")))
    );
    assert!(after.value > before.value.map(|value| value + 0.03));
    for axis in 0..2 {
        let [old, new] = [&map, &coordinates].map(|map| column(map, axis));
        assert!(
            correlation(&old, &new) > 0.9
                && (new.iter().sum::<f64>() / old.iter().sum::<f64>() - 1.0).abs() < 1e-9
        );
    }
}

#[test]
fn a_perfect_map_is_returned_as_it_is() {
    let values = normal(40, 2, 1);
    for by in OBJECTIVES {
        let found = refined(&Dataset::new(values.clone()).unwrap(), &values, by, Scoring::new());
        assert!(found.coordinates == values && noted(&found.notes, "unchanged"), "{by}");
    }
    let refusal =
        refine(&labelled(&values), &values, &"spearman_rho".parse().unwrap(), &Scoring::new(), &Run::new());
    assert!(matches!(refusal, Err(Error::Usage(_))));
}

#[test]
fn directions_copies_and_many_dimensions_are_refined_too() {
    let cloud = normal(80, 20, 1);
    let data = labelled(&cloud.select_rows(&(0..100).map(|row| row % 80).collect::<Vec<_>>()));
    for (dims, metric) in [(1, Metric::Euclidean), (10, Metric::Euclidean), (3, Metric::Cosine)] {
        let map = embed(&data, "pca", dims).unwrap().coordinates;
        let found = refined(&data, &map, "q_nx", Scoring::new().map_metric(metric));
        assert!(found.after.value.unwrap() > found.before.value.unwrap() + 0.05, "{dims}: {found:?}");
    }
}

#[test]
fn the_sampled_descent_improves_a_large_map_at_any_thread_count() {
    let data = Dataset::new(stretched(2100)).unwrap();
    let map = embed(&data, "pca", 2).unwrap().coordinates;
    for by in ["auc_r_nx", "q_t"] {
        let [one, two] = [1, 2].map(|threads| {
            refine(&data, &map, &by.parse().unwrap(), &Scoring::new(), &Run::new().threads(threads)).unwrap()
        });
        let [before, after] = [&one.before, &one.after].map(|score| 1.0 - score.value.unwrap());
        assert!(
            after < 0.9 * before && noted(&one.notes, "samples") && one.coordinates == two.coordinates,
            "{by}: {before} {after}"
        );
    }
}

#[test]
fn a_search_holds_given_parameters_still_and_follows_the_measure_downward() {
    let tuning = Tuning::new().trials(9).by("mrre".parse().unwrap());
    let tuned =
        tuning.run(&labelled(&rolled(80, 1)), &"lle:reg=0.01".parse().unwrap(), 2, &Run::new()).unwrap();
    assert!(
        tuned.trials.len() == 9 && tuned.trials.iter().all(|trial| trial.method.starts_with("lle:reg=0.01"))
    );
    assert!(tuned.trials.iter().all(|trial| trial.score.value >= tuned.best.score.value));
}

#[test]
fn a_tuned_study_is_no_worse_and_marks_who_has_an_advantage() {
    let study = Study::new().methods(specs("pca,isomap,rankmap:steps=20")).dims([2]);
    let [plain, tuned] = [study.clone(), study.tune(8)]
        .map(|study| study.run(&[labelled(&stretched(80))], &Run::new()).unwrap());
    let kept = |results: &dimloss::study::Results| results.cells[1].score("q_nx").unwrap().value.unwrap();
    assert!(kept(&tuned) > kept(&plain));
    let marks: Vec<_> =
        tuned.datasets[0].verdict.methods.iter().map(|reach| reach.optimises.join(" ")).collect();
    assert_eq!(marks, ["", "q_nx", "auc_r_nx"]);
}

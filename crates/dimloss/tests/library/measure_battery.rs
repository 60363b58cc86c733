//! What must hold for every measure in the registry.

use crate::support::*;
use dimloss::{Dataset, Matrix, MeasureSpec, Metric, Run, Scoring, measures};
use rand::SeedableRng;
use rand::seq::SliceRandom;

fn pair() -> (Dataset, Matrix) {
    let values = normal(150, 6, 1);
    (labelled(&values), first_columns(&values, 2))
}

#[test]
fn entries_are_complete() {
    assert_eq!(MeasureSpec::all().len(), measures().len());
    assert_eq!(MeasureSpec::paper().len(), 11);
    for info in measures() {
        assert!(!info.meaning.is_empty() && !info.source.is_empty(), "{}", info.id);
        assert!(info.parameters().iter().all(|parameter| !parameter.help.is_empty()), "{}", info.id);
        assert!(format!("{}:nonsense=1", info.id).parse::<MeasureSpec>().is_err());
    }
}

#[test]
fn data_scored_against_itself_is_perfect_even_with_ties_and_copies() {
    let five = normal(5, 3, 1);
    let copies = Matrix::from_fn(60, 3, |i, j| five[(i % 5, j)]);
    let grid = Matrix::from_fn(64, 2, |i, j| [i / 8, i % 8][j] as f64);
    let exactly = [
        "trustworthiness",
        "continuity",
        "q_t",
        "q_nx",
        "r_nx",
        "auc_r_nx",
        "mrre",
        "konig",
        "triplet_accuracy",
        "spearman_rho",
        "q_local",
    ];
    let never = [
        "lcmc",
        "q_gb",
        "q_y",
        "residual_variance",
        "relative_error",
        "nieqa_global",
        "nieqa",
        "knn_accuracy",
        "neighborhood_hit",
        "distance_consistency",
    ];
    for (values, tied) in [(copies, true), (grid, true), (normal(50, 4, 2), false)] {
        let found = scored(&labelled(&values), &values, every_measure(5), &Run::new());
        exactly.iter().for_each(|&id| assert_eq!(found.scores[id].quality, Some(1.0), "{id}"));
        for (id, score) in found.scores.iter().filter(|(id, _)| !never.contains(&id.as_str())) {
            assert!(score.quality.is_none_or(|quality| (quality - 1.0).abs() < 1e-7), "{id}: {score:?}");
        }
        assert_eq!(noted(&found.notes, "tied distances cross"), tied);
    }
}

#[test]
fn degenerate_input_gives_a_number_or_a_reason() {
    for (n, k) in [(3, 1), (3, 2), (7, 5), (7, 6), (30, 5)] {
        let maps = [
            normal(n, 2, 2),
            normal(n, 1, 2),
            normal(n, 9, 2),
            Matrix::from_fn(n, 2, |_, _| 0.1),
            changed(&normal(n, 2, 3), |_, _, value| value * 1e50),
        ];
        for (values, map) in [normal(n, 4, 1), Matrix::from_fn(n, 1, |i, _| f64::from(i == 0))]
            .iter()
            .flat_map(|values| maps.iter().map(move |map| (values, map)))
        {
            for (id, score) in scored(&labelled(values), map, every_measure(k), &Run::new()).scores {
                assert!(
                    score.value.map_or(score.reason.is_some(), f64::is_finite),
                    "{id} at n = {n}, k = {k}"
                );
                let bounded = id.parse::<MeasureSpec>().unwrap().info().range == "0 to 1";
                assert!(
                    !bounded || score.value.is_none_or(|value| (-1e-9..=1.0 + 1e-9).contains(&value)),
                    "{id} at n = {n}, k = {k}: {score:?}"
                );
            }
        }
    }
}

#[test]
fn only_the_marked_measures_mind_the_maps_scale_and_none_its_place() {
    let (data, map) = pair();
    let [plain, grown, moved] =
        [map.clone(), changed(&map, |_, _, value| value * 8.0), changed(&map, |_, _, value| value + 1e4)]
            .map(|map| scored(&data, &map, every_measure(7), &Run::new()).scores);
    for (info, before) in measures().iter().filter_map(|info| Some((info, plain.get(info.id)?.value?))) {
        assert_eq!(
            (grown[info.id].value.unwrap() - before).abs() > 1e-8,
            info.scale_free.is_some(),
            "{}",
            info.id
        );
        assert_near(moved[info.id].value, Some(before), 1e-8, info.id);
    }
}

#[test]
fn threads_memory_and_company_change_nothing() {
    let (data, map) = pair();
    let alone = scored(&data, &map, every_measure(7), &Run::new().threads(1));
    for run in [Run::new().threads(2), Run::new().threads(8), Run::new().memory(2_500_000)] {
        let together =
            every_measure(7).run(&pair().0, &[("other", &normal(150, 5, 9)), ("map", &map)], &run).unwrap();
        assert_eq!((&together.maps[1].scores, &together.maps[1].curves), (&alone.scores, &alone.curves));
    }
}

#[test]
fn precomputed_distances_give_the_same_scores_or_say_why_not() {
    let (data, map) = pair();
    let distances = Matrix::from_fn(150, 150, |i, j| distance(data.values(), i, j));
    let given = Dataset::builder(distances).labels(labels(150)).metric(Metric::Precomputed).build().unwrap();
    let expected = scored(&data, &map, every_measure(7), &Run::new()).scores;
    for (id, score) in scored(&given, &map, every_measure(7), &Run::new()).scores {
        assert!(score == expected[&id] || score.reason.unwrap().contains("needs coordinates"), "{id}");
    }
}

#[test]
fn chance_is_the_mean_score_of_shuffled_maps() {
    let (values, mut rng) = (normal(40, 3, 1), rand_chacha::ChaCha8Rng::seed_from_u64(0));
    let shuffle = |_| {
        let mut rows: Vec<usize> = (0..40).collect();
        rows.shuffle(&mut rng);
        values.select_rows(&rows)
    };
    let maps: Vec<Matrix> = (0..400).map(shuffle).collect();
    let with_chance =
        MeasureSpec::all().into_iter().filter(|measure| measure.info().chance.is_some()).collect();
    let named: Vec<_> = maps.iter().map(|map| ("", map)).collect();
    let found = Scoring::new().measures(with_chance).run(&labelled(&values), &named, &Run::new()).unwrap();
    assert_eq!(found.chance.len(), found.maps[0].scores.len());
    for (id, &chance) in &found.chance {
        let mean = found.maps.iter().map(|map| map.scores[id].value.unwrap()).sum::<f64>() / 400.0;
        assert_near(Some(mean), Some(chance), 0.008, id);
    }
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

//! What must hold for every measure.

use crate::support::*;
use dimloss::{Dataset, MapScores, Matrix, MeasureInfo, MeasureSpec, Metric, Run, Scoring, measures};
use libtest_mimic::Trial;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use std::sync::LazyLock;

/// The measures that are 1 for a perfect map with no rounding, since they only count.
const EXACT_WHEN_PERFECT: &str = "trustworthiness continuity q_t q_nx knn_recall r_nx auc_r_nx mrre konig \
                                  triplet_accuracy spearman_rho q_local";
/// The measures by which the data itself is not a perfect map: they allow for chance, follow paths through
/// the graph, or judge the classes.
const NEVER_PERFECT: &str = "lcmc q_gb q_y residual_variance relative_error nieqa_global nieqa \
                             knn_accuracy neighborhood_hit distance_consistency silhouette cluster_agreement";

/// The measures that need a method's model, and so are undefined for a map alone.
pub fn needs_a_model(info: &MeasureInfo) -> bool {
    ["reconstruction_error", "topographic_function"].contains(&info.id)
}

fn is_in(list: &str, info: &MeasureInfo) -> bool {
    list.split(' ').any(|id| id == info.id)
}

pub fn all() -> Vec<Trial> {
    let of_maps = || measures().iter().filter(|info| !needs_a_model(info));
    let numbers = || of_maps().filter(|info| !info.is_table());
    let groups = [
        tests!(measures() => the_entry_is_complete, degenerate_input_gives_a_result_or_a_reason),
        tests!(of_maps() =>
            threads_memory_and_other_measures_change_nothing,
            precomputed_distances_give_the_same_score_or_say_why_not,
        ),
        tests!(numbers() => the_maps_place_never_matters_and_its_scale_only_if_the_entry_says_so),
        tests!(numbers().filter(|info| info.quality(0.0).is_some() && !is_in(NEVER_PERFECT, info)) =>
            data_scored_against_itself_is_perfect_even_with_ties_and_copies),
        tests!(measures().iter().filter(|info| info.chance.is_some()) => chance_is_the_mean_score_of_shuffled_maps),
    ];
    groups.into_iter().flatten().collect()
}

fn data_and_map() -> (Dataset, Matrix) {
    let values = normal(150, 6, 1);
    (labelled(&values), first_columns(&values, 2))
}

fn alone(info: &MeasureInfo, data: &Dataset, map: &Matrix, k: usize) -> MapScores {
    scored(data, map, Scoring::new().measures(specs(info.id)).k(k), &Run::new().threads(1))
}

/// The measure's tables, of which there are none if it gives a number.
fn tables_of(info: &MeasureInfo, found: &MapScores) -> Vec<dimloss::Value> {
    let names = if info.id == "rank_curves" { &["q_nx", "r_nx", "b_nx"][..] } else { &[info.id] };
    names.iter().filter(|_| info.is_table()).filter_map(|&name| found.curves.get(name).cloned()).collect()
}

fn the_entry_is_complete(info: &MeasureInfo) {
    assert!(!info.meaning.is_empty() && !info.source.is_empty());
    assert!(info.parameters().iter().all(|parameter| !parameter.help.is_empty()));
    assert!(format!("{}:nonsense=1", info.id).parse::<MeasureSpec>().is_err());
}

fn data_scored_against_itself_is_perfect_even_with_ties_and_copies(info: &MeasureInfo) {
    let five = normal(5, 3, 1);
    let copies = Matrix::from_fn(60, 3, |i, j| five[(i % 5, j)]);
    let grid = Matrix::from_fn(64, 2, |i, j| [i / 8, i % 8][j] as f64);
    for (values, has_copies) in [(copies, true), (grid, false), (normal(50, 4, 2), false)] {
        let score = &alone(info, &labelled(&values), &values, 5).scores[info.id];
        if is_in(EXACT_WHEN_PERFECT, info) {
            assert_eq!(score.quality, Some(1.0));
        }
        // A patch of copies has no spread, which leaves the Procrustes measures undefined.
        let may_lack = has_copies || info.id == "gap_index" && values.columns() != 2;
        assert!(score.quality.map_or(may_lack, |quality| (quality - 1.0).abs() < 1e-7), "{score:?}");
    }
}

fn degenerate_input_gives_a_result_or_a_reason(info: &MeasureInfo) {
    /// Every measure's scores on each degenerate case, with the case's description.
    static CASES: LazyLock<Vec<(String, MapScores)>> = LazyLock::new(|| {
        let mut cases = Vec::new();
        for (n, k) in [(3, 1), (3, 2), (7, 5), (7, 6), (30, 5)] {
            let maps = [
                normal(n, 2, 2),
                normal(n, 1, 2),
                normal(n, 9, 2),
                Matrix::from_fn(n, 2, |_, _| 0.1),
                changed(&normal(n, 2, 3), |_, _, value| value * 1e50),
            ];
            for values in [normal(n, 4, 1), Matrix::from_fn(n, 1, |i, _| f64::from(i == 0))] {
                for (at, map) in maps.iter().enumerate() {
                    let case = format!("{n} × {} data, k = {k}, map {at}", values.columns());
                    cases.push((case, scored(&labelled(&values), map, every_measure(k), &Run::new())));
                }
            }
        }
        cases
    });
    for (case, found) in CASES.iter() {
        if !tables_of(info, found).is_empty() {
            continue;
        }
        let score = &found.scores[info.id];
        assert!(score.value.map_or(score.reason.is_some(), f64::is_finite), "{case}: {score:?}");
        let in_range = score.value.is_none_or(|value| (-1e-9..=1.0 + 1e-9).contains(&value));
        assert!(in_range || info.range != "0 to 1", "{case}: {score:?}");
    }
}

fn the_maps_place_never_matters_and_its_scale_only_if_the_entry_says_so(info: &MeasureInfo) {
    let (data, map) = data_and_map();
    let [plain, grown, moved] = [(1.0, 0.0), (8.0, 0.0), (1.0, 1e4)]
        .map(|(factor, offset)| value(&data, &changed(&map, |_, _, value| value * factor + offset), info.id));
    assert_eq!((grown - plain).abs() > 1e-8, info.scale_free.is_some());
    assert_near(Some(moved), Some(plain), 1e-8, "the moved map");
}

fn threads_memory_and_other_measures_change_nothing(info: &MeasureInfo) {
    /// Every measure's scores when the map is scored beside another, under each of several runs.
    static TOGETHER: LazyLock<[MapScores; 4]> = LazyLock::new(|| {
        let [one, two, eight] = [1, 2, 8].map(|threads| Run::new().threads(threads));
        let score = |run: &Run| {
            let (data, map) = data_and_map();
            every_measure(7).run(&data, &[("other", &normal(150, 5, 9)), ("map", &map)], run)
        };
        [one, two, eight, tightest(score)].map(|run| score(&run).unwrap().maps.remove(1))
    });
    let result = |found: &MapScores| (found.scores.get(info.id).cloned(), tables_of(info, found));
    let (data, map) = data_and_map();
    let (expected, by_itself) = (result(&TOGETHER[0]), result(&alone(info, &data, &map, 7)));
    assert!(TOGETHER.iter().all(|found| result(found) == expected));
    // Alone, a measure may take another route, which sums in another order.
    let [found, together] = [&by_itself, &expected].map(|(score, _)| score.as_ref()?.value);
    assert_near(found, together, 1e-12, "the measure alone");
    assert!(by_itself.1 == expected.1 && (together.is_some() || !expected.1.is_empty()));
}

fn precomputed_distances_give_the_same_score_or_say_why_not(info: &MeasureInfo) {
    let (data, map) = data_and_map();
    let given = Dataset::builder(distances(data.values())).labels(labels(150)).metric(Metric::Precomputed);
    let [found, expected] = [&given.build().unwrap(), &data].map(|data| alone(info, data, &map, 7));
    match found.scores.get(info.id).and_then(|score| score.reason.as_ref()) {
        Some(reason) => assert!(reason.contains("needs coordinates") && !info.on_ranks, "{reason}"),
        None => assert_eq!((found.scores, found.curves), (expected.scores, expected.curves)),
    }
}

fn chance_is_the_mean_score_of_shuffled_maps(info: &MeasureInfo) {
    let (values, mut rng) = (normal(40, 3, 1), rand_chacha::ChaCha8Rng::seed_from_u64(0));
    let is_simulated = info.chance.is_some_and(|words| words.contains("Gaussian cloud"));
    let shuffle = |seed| {
        if is_simulated {
            return normal(40, 2, 100 + seed);
        }
        let mut rows: Vec<usize> = (0..40).collect();
        rows.shuffle(&mut rng);
        values.select_rows(&rows)
    };
    let maps: Vec<Matrix> = (0..400u64).map(shuffle).collect();
    let named: Vec<_> = maps.iter().map(|map| ("", map)).collect();
    let found = Scoring::new().measures(specs(info.id)).run(&labelled(&values), &named, &Run::new()).unwrap();
    let mean = found.maps.iter().map(|map| map.scores[info.id].value.unwrap()).sum::<f64>() / 400.0;
    if info.id == "knn_accuracy" {
        // Always guessing the largest class does a little better than a vote of strangers.
        assert!(found.chance[info.id] == 14.0 / 40.0 && mean < 14.0 / 40.0, "{mean}");
    } else if is_simulated
        || ["pearson_r", "density_correlation", "centroid_triplet_accuracy"].contains(&info.id)
    {
        // These vary much from map to map. A simulated level is itself the mean of only eight.
        let squares: f64 =
            found.maps.iter().map(|map| (map.scores[info.id].value.unwrap() - mean).powi(2)).sum();
        let standard_error = (squares / 400.0 / if is_simulated { 8.0 } else { 400.0 }).sqrt();
        assert_near(Some(mean), Some(found.chance[info.id]), 3.0 * standard_error, "the mean");
    } else {
        assert_near(Some(mean), Some(found.chance[info.id]), 0.008, "the mean");
    }
}

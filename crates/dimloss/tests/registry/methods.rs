//! What must hold for every method, or for every method of a kind.

use crate::methods_named;
use crate::support::*;
use dimloss::{Dataset, Error, Matrix, MethodInfo, MethodSpec, Metric, Run, Scoring, Study, Tuning, methods};
use libtest_mimic::Trial;

const FOR_CURVED_DATA: &str = "gnlm cda local_mds hessian_lle ltsa llc sne nerv ms_tsne umap som isotop gtm autoencoder pacmap rankmap charting xom densmap";

pub fn all() -> Vec<Trial> {
    let with_parameter = |name: &'static str| {
        methods().iter().filter(move |info| info.parameters().iter().any(|known| known.name == name))
    };
    let groups = [
        tests!(methods() =>
            the_entry_is_complete,
            the_resolved_parameters_make_the_same_map,
            the_entry_tells_whether_repeats_vary_and_whether_there_is_an_inverse,
            any_thread_count_gives_the_same_bytes,
            copies_share_their_coordinates_and_are_reported,
            shifting_or_rescaling_the_data_keeps_the_quality,
            awkward_tables_give_a_finite_map_or_a_plain_refusal,
            too_many_dimensions_or_too_little_memory_is_refused,
            precomputed_distances_give_as_good_a_map_or_say_why_not,
        ),
        tests!(methods().iter().filter(|info| info.nested) =>
            a_nested_map_is_the_start_of_a_wider_one_and_follows_the_sign_rule),
        tests!(methods().iter().filter(|info| !info.supervised) => tied_rows_get_the_same_map_in_any_order),
        tests!(with_parameter("radius") => a_graph_in_pieces_is_bridged_and_no_piece_collapses),
        tests!(with_parameter("init") => each_start_gives_its_own_good_map_and_an_array_decides_the_layout),
        tests!(with_parameter("landmarks") => landmarks_give_nearly_the_map_of_all_the_rows),
        tests!(methods().iter().filter(|info| !info.tunable().is_empty()) =>
            tuning_gives_a_spec_that_makes_the_map_that_was_scored),
        tests!(methods_named(FOR_CURVED_DATA) => beats_the_principal_plane_on_a_curved_sheet),
    ];
    groups.into_iter().flatten().collect()
}

fn map_of(id: &str, values: &Matrix, dims: usize) -> dimloss::Result<dimloss::Embedding> {
    embed(&labelled(&suited(id, values)), quick(id), reachable(id, dims))
}

fn the_entry_is_complete(info: &MethodInfo) {
    assert!(!info.summary.is_empty() && !info.source.is_empty());
    assert!(info.tunable().iter().all(|name| info.parameters().iter().any(|known| known.name == *name)));
    assert!(format!("{}:nonsense=1", info.id).parse::<MethodSpec>().is_err());
    for parameter in info.parameters() {
        let negative = format!("{}:{}=-1", info.id, parameter.name).parse::<MethodSpec>();
        assert!(!parameter.help.is_empty() && matches!(negative, Err(Error::Usage(_))), "{}", parameter.name);
    }
}

fn the_resolved_parameters_make_the_same_map(&MethodInfo { id, .. }: &MethodInfo) {
    let map = map_of(id, &stretched(60), 3).unwrap();
    let typed = |spec, (name, value): (_, &dimloss::Value)| format!("{spec}:{name}={value}");
    let spec = map.params.iter().fold(id.to_owned(), typed);
    let again = embed(&labelled(&suited(id, &stretched(60))), &spec, map.dims).unwrap();
    assert!(again.coordinates == map.coordinates, "{spec}");
}

fn the_entry_tells_whether_repeats_vary_and_whether_there_is_an_inverse(info: &MethodInfo) {
    let data = labelled(&suited(info.id, &normal(90, 3, 1)));
    let study = Study::new()
        .methods(specs(quick(info.id)))
        .dims([reachable(info.id, 2)])
        .repeats(2)
        .scoring(Scoring::new().measures(specs("reconstruction_error,normalized_stress")));
    let cells = study.run(&[data], &Run::new()).unwrap().cells;
    let value = |repeat: usize, measure| cells[repeat].score(measure).unwrap().value;
    // The repeats of ica differ by a rotation, which no measure sees.
    let varies = cells.len() == 2
        && (info.id == "ica" || value(0, "normalized_stress") != value(1, "normalized_stress"));
    assert_eq!(varies, info.random);
    assert_eq!(value(0, "reconstruction_error").is_some(), info.inverse);
    // A plane through three equal axes loses about a third of the variance. gtm rebuilds a row from its
    // posterior mean, which can lie between two folds of its sheet, and loses 0.6 here.
    let most = if info.id == "gtm" { 0.7 } else { 0.4 };
    assert!(value(0, "reconstruction_error").is_none_or(|error| error < most));
}

fn any_thread_count_gives_the_same_bytes(&MethodInfo { id, .. }: &MethodInfo) {
    let [one, two, eight] = [1, 2, 8].map(|threads| {
        let data = labelled(&suited(id, &normal(if id == "mvu" { 210 } else { 500 }, 20, 1)));
        let run = Run::new().threads(threads);
        dimloss::embed(&data, &quick(id).parse().unwrap(), reachable(id, 2), &run).unwrap().coordinates
    });
    assert!(one == two && one == eight);
}

fn a_nested_map_is_the_start_of_a_wider_one_and_follows_the_sign_rule(info: &MethodInfo) {
    for rows in [70, if info.id == "mvu" { 40 } else { 900 }] {
        let values = changed(&normal(rows, 30, 1), |_, j, value| value * 0.85f64.powi(j as i32));
        let [narrow, wide] = [2, 25].map(|dims| {
            embed(&labelled(&suited(info.id, &values)), quick(info.id), dims).unwrap().coordinates
        });
        assert!(narrow == first_columns(&wide, 2), "{rows} rows");
        for axis in 0..25 {
            let largest = column(&wide, axis).into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs()));
            assert!(largest >= Some(0.0) || info.solver == "direct", "axis {axis} of {rows} rows");
        }
    }
}

fn copies_share_their_coordinates_and_are_reported(info: &MethodInfo) {
    let cloud = normal(100, 8, 1);
    let values = Matrix::from_fn(300, 8, |i, j| cloud[(if i < 100 { i } else { i % 10 }, j)]);
    let map = map_of(info.id, &values, 2).unwrap();
    assert!((100..300).all(|row| map.coordinates.row(row) == map.coordinates.row(row % 10)));
    assert!(noted(&map.notes, "repeated rows share the coordinates of their first copy: 200"));
}

/// How far `auc_r_nx` may move when the input changes by no more than rounding.
fn rounding_slack(info: &MethodInfo) -> f64 {
    // In these single-precision descents, a last bit can lead to another local optimum.
    match info.id {
        "tsne" | "ms_tsne" | "umap" | "pacmap" | "rankmap" | "nca" => 0.015,
        // Their scores have a standard deviation of 0.01 over seeds.
        "densmap" | "umap_supervised" | "xom" => 0.04,
        _ => 0.002,
    }
}

fn shifting_or_rescaling_the_data_keeps_the_quality(info: &MethodInfo) {
    let values = stretched(120);
    let kept = |values: &Matrix| {
        value(&labelled(values), &map_of(info.id, values, 2).unwrap().coordinates, "auc_r_nx")
    };
    let is_uncentred = ["svd", "truncate", "random_projection", "nmf", "kpca_polynomial", "correspondence"]
        .contains(&info.id);
    let plain = kept(&values);
    for (factor, offset) in [(1.0, if is_uncentred { 0.0 } else { 1e9 }), (1e-12, 0.0), (1e12, 0.0)] {
        let found = kept(&changed(&values, |_, _, value| value * factor + offset));
        assert_near(Some(found), Some(plain), rounding_slack(info), &format!("× {factor} + {offset}"));
    }
}

fn a_graph_in_pieces_is_bridged_and_no_piece_collapses(info: &MethodInfo) {
    let data = labelled(&two_far_clusters());
    let [ball, map] =
        ["radius=4", "n_neighbors=6"].map(|rule| embed(&data, &format!("{}:{rule}", info.id), 2).unwrap());
    assert!(noted(&map.notes, "was in 2 pieces") && noted(&ball.notes, "was in 2 pieces"));
    let [first, second, whole] = [0..20, 20..40, 0..40]
        .map(|range| distances(&rows(&map.coordinates, range)).into_values().into_iter().fold(0.0, f64::max));
    assert!(first.min(second) > 0.01 * whole, "the pieces span {first} and {second} of {whole}");
}

fn awkward_tables_give_a_finite_map_or_a_plain_refusal(&MethodInfo { id, .. }: &MethodInfo) {
    let doubled = normal(20, 4, 1).select_rows(&(0..40).map(|i| i / 2).collect::<Vec<_>>());
    let tables = [
        ("four rows", normal(4, 5, 1)),
        ("a wide table", normal(20, 50, 1)),
        ("a line", Matrix::from_fn(30, 4, |i, j| (i * (j + 1)) as f64)),
        ("a simplex", Matrix::from_fn(20, 20, |i, j| f64::from(i == j))),
        ("an outlier", changed(&normal(40, 4, 1), |i, _, value| if i == 0 { 1e9 } else { value })),
        ("constant columns", changed(&normal(40, 4, 1), |_, j, value| if j < 3 { 0.1 } else { value })),
        ("near copies", changed(&doubled, |i, _, value| value + 1e-15 * (i % 2) as f64)),
    ];
    for (name, values) in &tables {
        for dims in [1, 3] {
            let map = match map_of(id, values, dims) {
                Err(error) if ["hessian_lle", "ltsa"].contains(&id) && (values.rows(), dims) == (4, 3) => {
                    assert!(error.to_string().contains("neighbours here"));
                    continue;
                }
                other => other.unwrap_or_else(|error| panic!("{name}: {error}")).coordinates,
            };
            assert_eq!((map.rows(), map.columns()), (values.rows(), reachable(id, dims)));
            assert!(map.values().iter().all(|value| value.is_finite()), "{name}");
            assert!(map.values().iter().any(|&value| value != 0.0), "{name}");
        }
    }
}

fn too_many_dimensions_or_too_little_memory_is_refused(&MethodInfo { id, .. }: &MethodInfo) {
    let refusal = embed(&labelled(&normal(20, 50, 1)), id, 20).unwrap_err().to_string();
    assert!(refusal.contains("20 rows span at most 19"), "{refusal}");
    let data = labelled(&suited(id, &normal(300, 50, 1)));
    let refused = dimloss::embed(&data, &id.parse().unwrap(), reachable(id, 2), &Run::new().memory(100_000));
    assert!(matches!(refused, Err(Error::Memory(message)) if message.contains("needs about")));
}

fn precomputed_distances_give_as_good_a_map_or_say_why_not(info: &MethodInfo) {
    let values = suited(info.id, &stretched(80));
    let given = Dataset::builder(distances(&values)).labels(labels(80)).metric(Metric::Precomputed);
    let (data, given) = (labelled(&values), given.build().unwrap());
    let kept = |from: &Dataset| {
        embed(from, quick(info.id), reachable(info.id, 2))
            .map(|map| value(&data, &map.coordinates, "auc_r_nx"))
    };
    let found = kept(&given);
    assert_eq!(found.is_err(), info.limits.contains("Needs coordinates"));
    match found {
        Ok(found) => assert_near(Some(found), Some(kept(&data).unwrap()), rounding_slack(info), "auc_r_nx"),
        Err(error) => assert!(error.to_string().contains("needs coordinates")),
    }
}

fn landmarks_give_nearly_the_map_of_all_the_rows(&MethodInfo { id, .. }: &MethodInfo) {
    // The classes are two halves of the sheet, so that a method with labels is not asked to tear it.
    let values = rolled(500, 1);
    let halves = (0..500).map(|row| (values[(row, 0)] > 0.0).to_string()).collect();
    let data = Dataset::builder(values).labels(halves).build().unwrap();
    let few = embed(&data, &format!("{id}:landmarks=150"), 2).unwrap();
    assert!(noted(&few.notes, "fitted on 150 landmarks") && few.params["landmarks"].as_f64() == Some(150.0));
    // mvu is too slow on all 500 rows. On this sheet it should find the flat layout that isomap finds.
    let all = embed(&data, if id == "mvu" { "isomap" } else { id }, 2).unwrap();
    let [few, all] = [few, all].map(|map| value(&data, &map.coordinates, "auc_r_nx"));
    // Each bound is about 0.01 over the method's loss. Those that lose most count their neighbourhoods in
    // rows, so that on 150 landmarks a neighbourhood covers three times as much of the sheet.
    let most_lost = match id {
        "nerv_supervised" => 0.13,
        "sne" => 0.125,
        "tsne" => 0.105,
        "ms_tsne" => 0.09,
        "diffusion" => 0.07,
        "xom" => 0.055,
        "nerv" => 0.05,
        "laplacian" | "local_mds" | "mds_nonmetric" => 0.04,
        "sammon" | "mds" => 0.025,
        _ => 0.02,
    };
    assert!(all - few < most_lost, "auc_r_nx is {few} with landmarks, and {all} without");
}

fn tuning_gives_a_spec_that_makes_the_map_that_was_scored(&MethodInfo { id, .. }: &MethodInfo) {
    let (data, dims) = (labelled(&rolled(50, 1)), reachable(id, 2));
    let spec = if ["autoencoder", "samann"].contains(&id) { quick(id) } else { id };
    let tuned = Tuning::new().trials(4).run(&data, &spec.parse().unwrap(), dims, &Run::new()).unwrap();
    assert_eq!(tuned.trials[0].method, spec);
    assert!(tuned.trials[1..].iter().any(|trial| trial.score.value.is_some()));
    assert!(tuned.trials.iter().all(|trial| trial.score.value <= tuned.best.score.value));
    let again = embed(&data, &tuned.best.method, dims).unwrap().coordinates;
    assert_eq!(Some(value(&data, &again, "auc_r_nx")), tuned.best.score.value);
}

fn beats_the_principal_plane_on_a_curved_sheet(info: &MethodInfo) {
    let data = Dataset::new(rolled(400, 1)).unwrap();
    let [kept, flat] =
        [info.id, "pca"].map(|id| value(&data, &embed(&data, id, 2).unwrap().coordinates, "q_nx"));
    assert!(kept > flat + 0.1, "q_nx is {kept}, and {flat} for pca");
}

fn tied_rows_get_the_same_map_in_any_order(info: &MethodInfo) {
    let (values, order) = (tags(90, 150, 3), Vec::from_iter((0..90).map(|row| 37 * row % 90)));
    let tables = [values.clone(), values.select_rows(&order)].map(|values| Dataset::new(values).unwrap());
    let takes_landmarks = info.parameters().iter().any(|parameter| parameter.name == "landmarks");
    let on_landmarks = takes_landmarks.then(|| format!("{}:landmarks=50", quick(info.id)));
    for spec in on_landmarks.into_iter().chain([quick(info.id).into()]) {
        // An axis takes its sign from the first of the rows that lie equally far out.
        let [first, second] = tables.each_ref().map(|data| {
            changed(&embed(data, &spec, reachable(info.id, 2)).unwrap().coordinates, |_, _, value| {
                value.abs()
            })
        });
        assert!(first.select_rows(&order) == second, "{spec}");
    }
}

fn each_start_gives_its_own_good_map_and_an_array_decides_the_layout(&MethodInfo { id, .. }: &MethodInfo) {
    let data = labelled(&stretched(90));
    let [pca, spectral, random] = ["pca", "spectral", "random"]
        .map(|init| embed(&data, &format!("{}:init={init}", quick(id)), 2).unwrap().coordinates);
    assert!(pca != spectral && pca != random);
    for map in [&pca, &spectral, &random] {
        assert!(value(&data, map, "q_nx") > 0.2);
    }
    // A start that is mirrored gives a map that is mirrored, in whatever units it comes.
    let spec: MethodSpec = quick(id).parse().unwrap();
    let along_the_data = |factor: f64| {
        let start =
            spec.init(changed(&first_columns(data.values(), 2), |_, _, value| factor * value + 7.0)).unwrap();
        let map = dimloss::embed(&data, &start, 2, &Run::new()).unwrap().coordinates;
        (0..90).map(|row| map[(row, 0)] * data.values()[(row, 0)]).sum::<f64>()
    };
    assert!(along_the_data(1e3) > 0.0 && along_the_data(-1e-3) < 0.0);
    let refusal = dimloss::embed(&data, &spec.init(normal(89, 2, 1)).unwrap(), 2, &Run::new()).unwrap_err();
    assert!(refusal.to_string().contains("init has the shape (89, 2)"));
}

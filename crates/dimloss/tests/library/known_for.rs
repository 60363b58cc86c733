//! Each method does what it was made for.

use crate::support::*;
use dimloss::{Dataset, Matrix};

fn map_of(data: &Dataset, spec: &str, dims: usize) -> Matrix {
    embed(data, spec, dims).unwrap().coordinates
}

#[test]
fn cca_tears_a_sphere_that_sammon_flattens() {
    let data = sphere(400);
    let [torn, flat] = ["cca", "sammon"].map(|spec| map_of(&data, spec, 2));
    assert!(value(&data, &torn, "trustworthiness") > 0.98 && value(&data, &flat, "trustworthiness") < 0.92);
    assert!(value(&data, &torn, "continuity") < value(&data, &flat, "continuity"));
}

#[test]
fn the_tradeoff_moves_between_trustworthiness_and_continuity() {
    let data = sphere(400);
    for specs in [["local_mds:tradeoff=1", "local_mds:tradeoff=0"], ["nerv:tradeoff=0", "nerv:tradeoff=1"]] {
        let maps = specs.map(|spec| map_of(&data, spec, 2));
        let lead = |measure| value(&data, &maps[0], measure) - value(&data, &maps[1], measure);
        assert!(lead("trustworthiness") > 0.01 && lead("continuity") < -0.002, "{specs:?}");
    }
}

#[test]
fn a_principal_curve_follows_an_arc_past_a_half_circle() {
    let (noise, turns) = (normal(300, 2, 1), (0..300).map(|row| f64::from(row) / 64.0).collect::<Vec<_>>());
    let arc = changed(&noise, |row, axis, value| [f64::cos, f64::sin][axis](turns[row]) + 0.04 * value);
    let data = Dataset::new(arc).unwrap();
    let [curve, line] = ["principal_curve", "pca"].map(|id| map_of(&data, id, 1));
    assert!(correlation(&column(&curve, 0), &turns).abs() > 0.998);
    assert!(value(&data, &curve, "q_nx") > value(&data, &line, "q_nx") + 0.1);
}

#[test]
fn nonmetric_scaling_recovers_a_layout_from_distorted_distances() {
    let layout = normal(80, 2, 1);
    let distorted = Matrix::from_fn(80, 80, |i, j| distance(&layout, i, j).exp_m1());
    let given = Dataset::builder(distorted).metric(dimloss::Metric::Precomputed).build().unwrap();
    let truth = Dataset::new(layout).unwrap();
    let error = |id| value(&truth, &map_of(&given, id, 2), "scale_normalized_stress");
    assert!(
        error("mds_nonmetric") < 0.01 && error("mds") > 0.1,
        "{} {}",
        error("mds_nonmetric"),
        error("mds")
    );
}

#[test]
fn each_stress_is_least_on_its_own_map() {
    let data = Dataset::new(normal(100, 5, 1)).unwrap();
    let aims = [("mds", "raw_stress"), ("mds:squared=true", "s_stress"), ("sammon", "sammon_stress")];
    let maps = aims.map(|(spec, _)| map_of(&data, spec, 2));
    for (own, (spec, measure)) in maps.iter().zip(aims) {
        assert!(
            maps.iter()
                .all(|other| std::ptr::eq(other, own)
                    || value(&data, own, measure) < value(&data, other, measure)),
            "{spec}"
        );
    }
}

#[test]
fn multi_scale_tsne_at_least_equals_tsne_over_all_scales() {
    for values in [rolled(300, 1), stretched(300)] {
        let data = Dataset::new(values).unwrap();
        let [multi, single] = ["ms_tsne", "tsne"].map(|id| value(&data, &map_of(&data, id, 2), "auc_r_nx"));
        assert!(multi >= single, "{multi} against {single}");
    }
}

#[test]
fn tsne_does_not_get_worse_with_more_dimensions() {
    let data =
        Dataset::new(changed(&normal(83, 200, 2), |i, j, value| value + f64::from(i % 4 == j % 4))).unwrap();
    let kept = [2, 3, 10, 30].map(|dims| value(&data, &map_of(&data, "tsne", dims), "q_nx"));
    assert!(kept.windows(2).all(|pair| pair[1] > pair[0] - 0.01) && kept[3] > 0.75, "{kept:?}");
}

#[test]
fn ica_unmixes_sources() {
    let source = |row: usize, kind: usize| {
        let time = row as f64;
        [(time / 7.0).sin(), (time / 11.3).sin().signum(), (time / 17.7).fract()][kind]
    };
    let (sources, mixing) = (Matrix::from_fn(1000, 3, source), normal(3, 5, 1));
    let mixed = Matrix::from_fn(1000, 5, |i, j| (0..3).map(|at| sources[(i, at)] * mixing[(at, j)]).sum());
    let map = map_of(&Dataset::new(mixed).unwrap(), "ica", 3);
    for kind in 0..3 {
        assert!(
            (0..3).any(|axis| correlation(&column(&map, axis), &column(&sources, kind)).abs() > 0.995),
            "{kind}"
        );
    }
}

#[test]
fn the_uncentred_maps_keep_what_they_promise() {
    let values = changed(&normal(60, 400, 1), |_, j, value| value + f64::from(j < 9) * 5.0);
    let data = Dataset::new(values.clone()).unwrap();
    assert_eq!(map_of(&data, "truncate", 3), first_columns(&values, 3));
    assert!(value(&data, &map_of(&data, "random_projection", 59), "normalized_stress") < 1.5 / 118f64.sqrt());
    assert!(map_of(&labelled(&suited("nmf", &values)), "nmf", 4).values().iter().all(|&value| value >= 0.0));

    let narrow =
        Dataset::builder(first_columns(&values, 12)).metric(dimloss::Metric::Cosine).build().unwrap();
    let angles = dimloss::Scoring::new().measures(specs("q_nx")).map_metric(dimloss::Metric::Cosine);
    let kept = |id| {
        scored(&narrow, &map_of(&narrow, id, 12), angles.clone(), &dimloss::Run::new()).scores["q_nx"].value
    };
    assert!(kept("svd") == Some(1.0) && kept("pca").unwrap() < 0.9);
}

//! Tables in which some rows have no label, and the chance levels of the measures that use labels.

use crate::support::*;
use dimloss::{Dataset, Matrix, MeasureSpec, Run, Sampling, Scoring, Study};

/// Three overlapping classes, where only the rows that pass `is_labelled` say which they are in.
fn partly_labelled(rows: usize, is_labelled: impl Fn(usize) -> bool) -> Dataset {
    let values = changed(&normal(rows, 4, 1), |i, j, value| value + 2.0 * f64::from(i % 3 == j));
    let names = labels(rows)
        .into_iter()
        .enumerate()
        .map(|(row, name)| if is_labelled(row) { name } else { String::new() });
    Dataset::builder(values).labels(names.collect()).build().unwrap()
}

/// Some rows as a table of their own, all labelled.
fn only(data: &Dataset, rows: &[usize]) -> Dataset {
    let names = rows.iter().map(|row| (row % 3).to_string()).collect();
    Dataset::builder(data.values().select_rows(rows)).labels(names).build().unwrap()
}

fn by_labels() -> Scoring {
    Scoring::new()
        .measures(MeasureSpec::all().into_iter().filter(|measure| measure.info().needs_labels).collect())
}

#[test]
fn label_measures_score_as_if_the_unlabelled_rows_were_not_there() {
    let (data, run) = (partly_labelled(120, |row| row % 5 > 2), Run::new());
    let (rows, map) = (Vec::from_iter((0..120).filter(|row| row % 5 > 2)), first_columns(data.values(), 2));
    let scoring = by_labels().pointwise(true);
    let found = scoring.run(&data, &[("map", &map)], &run).unwrap();
    let expected = scoring.run(&only(&data, &rows), &[("map", &map.select_rows(&rows))], &run).unwrap();
    assert_eq!(found.maps[0].scores, expected.maps[0].scores);
    for (id, &chance) in &expected.chance {
        // Some levels are the mean of a few random maps, which are drawn for all the rows.
        let is_exact = ["knn_accuracy", "neighborhood_hit", "distance_consistency"].contains(&id.as_str());
        assert_near(Some(found.chance[id]), Some(chance), if is_exact { 0.0 } else { 0.02 }, id);
    }
    assert!(noted(&found.maps[0].notes, "only the 48 of 120 rows"));
    for row in &found.maps[0].rows {
        match rows.binary_search(&row.row) {
            Ok(at) => assert_eq!(row.terms, expected.maps[0].rows[at].terms),
            Err(_) => assert!(row.terms.iter().all(Option::is_none)),
        }
    }
    // A sample as large as the labelled rows takes them all.
    let sampled = scored(&data, &map, by_labels().sampling(Sampling::Rows(50)), &run);
    assert_eq!(sampled.scores, expected.maps[0].scores);
    let smaller = scored(&data, &map, by_labels().sampling(Sampling::Rows(30)), &run);
    let [low, high] = smaller.scores["knn_accuracy"].interval.unwrap();
    assert!((low..high).contains(&sampled.scores["knn_accuracy"].value.unwrap()));

    assert_eq!(
        value(&data, &map, "q_nx"),
        value(&Dataset::new(data.values().clone()).unwrap(), &map, "q_nx")
    );
    let diagnosis = Scoring::new().diagnose(&data, &[("map", &map)], &run).unwrap();
    assert_eq!(Vec::from_iter(diagnosis.maps[0].classes.iter().map(|class| class.rows)), [16; 3]);
}

#[test]
fn held_out_rows_are_judged_by_the_labelled_rows_that_were_fitted() {
    let values = changed(&normal(120, 4, 1), |i, j, value| value + 20.0 * f64::from(i % 3 == j));
    let names = (0..120).map(|row| if row % 5 > 2 { (row % 3).to_string() } else { String::new() });
    let data = Dataset::builder(values).labels(names.collect()).build().unwrap();
    let study = Study::new().methods(specs("pca,lda")).dims([2]).holdout(0.3);
    for cell in study.run(&[data], &Run::new()).unwrap().cells {
        assert_eq!(cell.score("knn_accuracy").unwrap().value, Some(1.0), "{}", cell.method);
    }
}

#[test]
fn lda_is_fitted_on_the_labelled_rows_and_maps_them_all() {
    let (data, run) = (partly_labelled(90, |row| row >= 45), Run::new());
    let (model, _) =
        dimloss::Model::fit(&only(&data, &Vec::from_iter(45..90)), &"lda".parse().unwrap(), 2, &run).unwrap();
    let (expected, found) =
        (model.transform(data.values().clone(), &run).unwrap(), embed(&data, "lda", 2).unwrap());
    for (found, expected) in found.coordinates.values().iter().zip(expected.values()) {
        assert_near(Some(found.abs()), Some(expected.abs()), 1e-9, "a coordinate");
    }
    assert!(noted(&found.notes, "45 labelled rows"));
}

#[test]
fn too_few_labelled_rows_are_called_that() {
    let map = normal(40, 2, 2);
    for labelled in 1..10 {
        let data = partly_labelled(40, |row| row < labelled);
        for (id, score) in scored(&data, &map, by_labels(), &Run::new()).scores {
            let needed = if id.parse::<MeasureSpec>().unwrap().info().uses_k { 8 } else { 3 };
            let is_short =
                score.reason.is_some_and(|reason| reason.ends_with(&format!("and there are {labelled}")));
            assert_eq!(is_short, labelled < needed, "{id} with {labelled}");
        }
        let refusal = embed(&data, "lda", 2).err().map(|error| error.to_string());
        assert_eq!(refusal.is_some_and(|refusal| refusal.contains("labelled row")), labelled <= 3);
    }
    let none = partly_labelled(40, |_| false);
    assert!(!none.has_labels() && noted(none.notes(), "every label is empty"));
}

#[test]
fn chance_in_knn_accuracy_is_the_share_of_the_largest_class() {
    let names = (0..100).map(|row| {
        if row < 86 {
            "case"
        } else if row < 90 {
            "control"
        } else {
            ""
        }
        .to_owned()
    });
    let data = Dataset::builder(normal(100, 4, 1)).labels(names.collect()).build().unwrap();
    let map: Matrix = normal(100, 2, 2);
    let chance = by_labels().run(&data, &[("noise", &map)], &Run::new()).unwrap().chance;
    assert_eq!(chance["knn_accuracy"], 86.0 / 90.0);
    assert_eq!(chance["neighborhood_hit"], (86.0 * 85.0 + 4.0 * 3.0) / (90.0 * 89.0));
}

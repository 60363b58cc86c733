//! Audits of maps that were made or spoilt by hand, so that what is true of them is known.

use crate::support::{changed, distances, first_columns, normal, noted};
use dimloss::FindingKind::{Distance, FalseGap, HiddenGap, Outlier, Size, TooFewRows, Touching};
use dimloss::{Auditing, Dataset, Finding, FindingKind, MapAudit, Matrix, Metric, Run, Sampling};

/// The rows of each of three blobs, which are in order.
const BLOBS: [usize; 3] = [240, 120, 60];

fn blob_of(row: usize) -> usize {
    usize::from(row >= BLOBS[0]) + usize::from(row >= BLOBS[0] + BLOBS[1])
}

/// Three round blobs along the first column, at 0, 15 and 45.
fn blobs(columns: usize) -> Matrix {
    let noise = normal(BLOBS.iter().sum(), columns, 7);
    changed(&noise, |row, column, value| {
        value + if column == 0 { [0.0, 15.0, 45.0][blob_of(row)] } else { 0.0 }
    })
}

/// The blobs in a plane, with the upper half of the first moved away.
fn torn() -> Matrix {
    changed(&blobs(2), |row, column, value| {
        value + if column == 1 && blob_of(row) == 0 && value > 0.0 { 10.0 } else { 0.0 }
    })
}

fn audited(data: &Dataset, map: &Matrix) -> MapAudit {
    Auditing::new().run(data, &[("map", map)], &Run::new()).unwrap().maps.remove(0)
}

fn audit(values: &Matrix, map: &Matrix) -> MapAudit {
    audited(&Dataset::new(values.clone()).unwrap(), map)
}

fn of_kind(audit: &MapAudit, kind: FindingKind) -> Vec<&Finding> {
    audit.findings.iter().filter(|finding| finding.kind == kind).collect()
}

#[track_caller]
fn only(audit: &MapAudit, kind: FindingKind) -> &Finding {
    let found = of_kind(audit, kind);
    assert_eq!(found.len(), 1, "{:#?}", audit.findings);
    found[0]
}

#[test]
fn a_faithful_map_has_no_findings_in_any_dimension() {
    for dims in [1, 2, 3, 6] {
        let found = audit(&blobs(dims), &changed(&blobs(dims), |_, _, value| 100.0 - 3.0 * value));
        assert_eq!((&found.findings[..], found.groups, found.dubious), (&[][..], 3, 0), "{dims}");
        assert_eq!(Vec::from_iter(found.islands.iter().map(|island| island.rows)), BLOBS, "{dims}");
        for (row, own) in found.rows.iter().enumerate() {
            assert_eq!((own.island, own.group), (blob_of(row) + 1, Some(blob_of(row) + 1)));
        }
        assert!((found.islands[1].centre[0] - 55.0).abs() < 1.0);
        assert!(noted(&found.confirmed, "Islands 1, 2 and 3 are separate groups"));
    }
}

#[test]
fn a_cut_is_a_false_gap_under_every_metric() {
    let positive = changed(&blobs(2), |_, _, value| value + 50.0);
    for (metric, values) in [
        (Metric::Euclidean, blobs(2)),
        (Metric::Manhattan, blobs(2)),
        (Metric::Precomputed, distances(&blobs(2))),
        (Metric::BrayCurtis, positive),
    ] {
        let found = audited(&Dataset::builder(values).metric(metric).build().unwrap(), &torn());
        assert_eq!((found.islands.len(), found.groups), (4, 3), "{metric:?}");
        let halves = found.islands.iter().filter(|island| island.group == 1).map(|island| island.id);
        assert_eq!(only(&found, FalseGap).islands, Vec::from_iter(halves), "{metric:?}");
    }
}

#[test]
fn islands_are_named_by_their_labels() {
    let labels =
        (0..420).map(|row| if row % 9 == 0 { "" } else { ["ash", "birch", "7"][blob_of(row)] }.into());
    let found = audited(&Dataset::builder(blobs(2)).labels(labels.collect()).build().unwrap(), &torn());
    assert_eq!(only(&found, FalseGap).text.matches("(ash)").count(), 2);
    assert_eq!(found.islands[3].label.as_deref(), Some("7"));
    assert!(noted(&found.confirmed, "4 (class 7)"));
}

#[test]
fn groups_that_a_projection_overlays_are_found_with_and_without_labels() {
    let flat = Matrix::from_fn(420, 2, {
        let values = blobs(3);
        move |row, column| values.row(row)[column + 1]
    });
    let found = audit(&blobs(3), &flat);
    assert_eq!((found.islands.len(), found.groups), (1, 3));
    assert!(only(&found, HiddenGap).text.ends_with("the map overlays them."));

    let labelled = |class: &dyn Fn(usize) -> usize| {
        let labels = (0..420).map(|row| format!("c{}", class(row))).collect();
        let found = audited(&Dataset::builder(blobs(3)).labels(labels).build().unwrap(), &flat);
        of_kind(&found, HiddenGap).last().unwrap().classes.len()
    };
    assert_eq!(labelled(&blob_of), 3);
    assert_eq!(labelled(&|row| row % 3), 0, "classes that mix in the data are not hidden");
}

#[test]
fn a_swollen_island_and_a_moved_one_are_named() {
    let swollen = changed(&blobs(2), |row, column, value| {
        let centre = [45.0, 0.0][column];
        if blob_of(row) == 2 { centre + 3.0 * (value - centre) } else { value }
    });
    let found = audit(&blobs(2), &swollen);
    assert_eq!(only(&found, Size).islands[0], 3);
    assert!(only(&found, Size).text.contains("island 3 is drawn 3."), "{:?}", found.findings);
    assert!(of_kind(&found, Distance).is_empty());

    let moved = changed(&blobs(2), |row, column, value| {
        value + if (blob_of(row), column) == (1, 0) { 90.0 } else { 0.0 }
    });
    let found = audit(&blobs(2), &moved);
    assert_eq!(only(&found, Distance).islands, [1, 2, 3]);
    assert!(of_kind(&found, Size).is_empty());
}

#[test]
fn made_up_hidden_and_real_strays_are_told_apart() {
    let cloud =
        changed(&normal(400, 2, 3), |row, _, value| if (5..8).contains(&row) { 0.1 * value } else { value });
    let thrown = |rows: [usize; 2]| {
        changed(&cloud, |row, column, value| match column {
            0 if row == rows[0] => 30.0,
            1 if row == rows[1] => 30.0,
            _ => value,
        })
    };
    let found = audit(&thrown([5, 6]), &thrown([5, 7]));
    assert_eq!(Vec::from_iter(of_kind(&found, Outlier).iter().map(|finding| &finding.rows[..])), [[7], [6]]);
    assert!(noted(&found.confirmed, "Row 6 is far out in the data, as in the map"));
}

#[test]
fn a_row_drawn_in_another_island_is_dubious_and_keeps_its_group() {
    let map =
        changed(&blobs(2), |row, column, value| value + if (row, column) == (3, 0) { 45.0 } else { 0.0 });
    let found = audit(&blobs(2), &map);
    assert_eq!((found.dubious, found.rows[3].dubious), (1, Some(true)));
    assert_eq!((found.rows[3].island, found.rows[3].group), (3, Some(1)));
    assert!(noted(&found.notes, "PCA stood in"));
}

#[test]
fn blobs_that_touch_are_called_neither_apart_nor_one() {
    let apart = |gap: f64| {
        changed(&normal(1600, 8, 2), |row, column, value| value + gap * f64::from(column == 0 && row < 800))
    };
    let (values, drawn) = (apart(4.0), first_columns(&apart(4.0), 2));
    let parted = changed(&drawn, |_, column, value| value + 10.0 * f64::from(column == 0 && value > 2.0));
    for (map, islands) in [(drawn, &[1][..]), (parted, &[1, 2])] {
        let found = audit(&values, &map);
        assert_eq!((found.groups, &only(&found, Touching).islands[..]), (1, islands));
        assert!(of_kind(&found, FalseGap).is_empty());
    }
}

#[test]
fn two_knots_in_one_cloud_are_one_island() {
    for seed in 0..5 {
        let map = changed(&normal(600, 2, seed), |row, column, value| match row % 10 {
            knot @ 0..2 => 0.15 * value + if column == 0 { [-0.7, 0.7][knot] } else { 0.0 },
            _ => value,
        });
        assert_eq!(audit(&normal(600, 3, seed), &map).islands.len(), 1, "seed {seed}");
    }
}

#[test]
fn small_and_degenerate_tables_are_too_few_to_tell() {
    for rows in [3, 4, 12, 40, 70] {
        let values = normal(rows, 3, 1);
        let split = changed(&first_columns(&values, 2), |_, column, value| {
            value + 50.0 * f64::from(column == 0 && value > 0.0)
        });
        let two_places = Matrix::from_fn(rows, 3, |row, _| (row % 2) as f64);
        for (values, map) in
            [(&values, &split), (&values, &Matrix::from_fn(rows, 2, |_, _| 1.0)), (&two_places, &split)]
        {
            let found = audit(values, map);
            assert!(
                only(&found, TooFewRows).text.contains("too few") && found.summary.contains("too few rows")
            );
            assert!(of_kind(&found, FalseGap).is_empty() && found.rows.len() == rows);
        }
    }
}

#[test]
fn repeated_rows_and_tied_distances_make_no_groups() {
    let thrice = |values: &Matrix| values.select_rows(&Vec::from_iter((0..1260).map(|row| row % 420)));
    let (once, found) = (audit(&blobs(2), &torn()), audit(&thrice(&blobs(2)), &thrice(&torn())));
    assert_eq!((found.groups, only(&found, FalseGap)), (3, only(&once, FalseGap)));
    assert_eq!(found.rows[840..], once.rows);

    for columns in [2, 3, 10] {
        let ratings = changed(&normal(800, columns, 4), |_, _, value| (2.0 * value).round());
        let found = audit(&ratings, &first_columns(&ratings, 2));
        assert_eq!((found.islands.len(), found.groups), (1, 1), "{columns}");
    }
}

#[test]
fn a_sample_is_told_of_and_every_row_gets_its_island() {
    let data = Dataset::new(blobs(2)).unwrap();
    let auditing = Auditing::new().sampling(Sampling::Rows(250));
    let found = auditing.run(&data, &[("map", &blobs(2))], &Run::new()).unwrap().maps.remove(0);
    assert!(noted(&found.notes, "a sample of 250 of the 420 rows"));
    assert_eq!(found.rows.iter().filter(|row| row.dubious.is_some()).count(), 250);
    assert!(
        found
            .rows
            .iter()
            .enumerate()
            .all(|(row, own)| own.island == blob_of(row) + 1 && own.group == Some(own.island))
    );
}

#[test]
fn threads_and_units_change_nothing() {
    let on = |threads: usize, unit: f64| {
        let data = Dataset::new(changed(&blobs(12), |_, _, value| unit * value)).unwrap();
        Auditing::new().run(&data, &[("torn", &torn())], &Run::new().threads(threads)).unwrap()
    };
    let alone = on(1, 1.0);
    assert_eq!(alone, on(5, 1.0));
    assert_eq!(alone, on(2, 2f64.powi(-80)));
}

#[test]
fn a_bad_map_is_named() {
    let data = Dataset::new(blobs(2)).unwrap();
    let error =
        Auditing::new().run(&data, &[("short", &normal(5, 2, 1))], &Run::new()).unwrap_err().to_string();
    assert!(error.contains("short") && error.contains("5 rows"), "{error}");
}

#[test]
fn a_finding_that_was_stored_with_only_a_kind_and_a_text_opens() {
    let stored = r#"{"kind":"ties","text":"tied"}"#;
    let finding: dimloss::study::Finding = serde_json::from_str(stored).unwrap();
    assert_eq!(serde_json::to_string(&finding).unwrap(), stored);
}

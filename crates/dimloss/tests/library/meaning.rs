//! The columns that an audit reads off a map, and those that it finds to set groups apart.

use crate::preparation::counts;
use crate::support::{changed, first_columns, normal, plain_ranks, specs};
use dimloss::{Auditing, Cells, Column, Dataset, Feature, MapAudit, Matrix, RawTable, Run};

fn audit(data: &Dataset, map: &Matrix, others: Vec<Column>) -> MapAudit {
    Auditing::new().columns(others).run(data, &[("map", map)], &Run::new()).unwrap().maps.remove(0)
}

fn feature<'a>(audit: &'a MapAudit, name: &str) -> &'a Feature {
    audit.features.iter().find(|feature| feature.name == name).unwrap()
}

#[test]
fn r2_is_that_of_the_fifteen_nearest_other_rows() {
    let values = normal(200, 4, 1);
    let map = first_columns(&values, 2);
    let found = audit(&Dataset::new(values.clone()).unwrap(), &map, Vec::new());
    let ranks = plain_ranks(200, |i, j| crate::support::distance(&map, i, j));
    for column in 0..4 {
        let cells = crate::support::column(&values, column);
        let guess = |i: usize| {
            (0..200).filter(|&j| j != i && ranks[i][j] <= 15).map(|j| cells[j]).sum::<f64>() / 15.0
        };
        let mean = cells.iter().sum::<f64>() / 200.0;
        let errors: f64 = (0..200).map(|i| (cells[i] - guess(i)).powi(2)).sum();
        let expected = 1.0 - errors / cells.iter().map(|cell| (cell - mean).powi(2)).sum::<f64>();
        assert!((feature(&found, &(column + 1).to_string()).r2 - expected).abs() < 1e-12);
        assert_eq!(expected > 0.8, column < 2);
    }
    assert!(found.features.is_sorted_by(|a, b| a.r2 >= b.r2) && found.markers.is_empty());
}

#[test]
fn a_left_out_column_explains_the_groups_and_a_collapsed_map_explains_nothing() {
    let values =
        changed(&normal(300, 5, 2), |row, column, value| value + 12.0 * f64::from(column == 0 && row < 100));
    let batch = (0..300).map(|row| if row < 100 { "early" } else { "late" }.to_owned()).collect();
    let others = vec![Column { name: "batch".into(), cells: Cells::Categories(batch) }];
    let data = Dataset::new(values.clone()).unwrap();
    let found = audit(&data, &first_columns(&values, 2), others.clone());
    let batch = feature(&found, "batch");
    assert_eq!(
        (batch.r2, batch.used, batch.accuracy, batch.baseline),
        (1.0, false, Some(1.0), Some(2.0 / 3.0))
    );
    let smaller = &found.markers[1].columns;
    let named = Vec::from_iter(
        smaller.iter().map(|marker| (&*marker.name, marker.category.as_deref(), marker.effect)),
    );
    assert_eq!(named, [("1", None, 10.0), ("batch", Some("early"), 10.0)]);

    // The file is sorted by batch, so neighbours that were picked by their order would give it away.
    let collapsed = Matrix::from_fn(300, 2, |row, _| (row % 2) as f64);
    assert!(feature(&audit(&data, &collapsed, others), "batch").r2 < 0.05);
}

#[test]
fn components_of_counts_are_explained_by_genes() {
    let values = changed(&counts(300, 120, 2, 0.5, 3), |cell, gene, count| match gene {
        7 => (30 + cell % 7) as f64 * (cell % 2) as f64,
        _ => count,
    });
    let table = RawTable::new(values).columns((0..120).map(|gene| format!("g{gene}")).collect());
    let data = Dataset::from_raw(table).prepare(specs("counts:dims=5")).build().unwrap();
    let found = audit(&data, &first_columns(data.values(), 2), Vec::new());
    assert_eq!((found.groups, found.features[0].name.as_str()), (2, "g7"));
    let marked = found.markers.iter().filter(|group| group.columns.iter().any(|marker| marker.name == "g7"));
    assert_eq!(marked.count(), 1);
}

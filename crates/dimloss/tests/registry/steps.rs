//! What must hold of every preparation step.

use crate::support::{assert_all_near, changed, fixture, matrix, normal, specs};
use dimloss::{Dataset, Matrix, Model, RawTable, Run, SparseEntry, StepInfo, steps};
use libtest_mimic::Trial;
use serde_json::Value;

pub fn all() -> Vec<Trial> {
    let has_peer = |info: &&StepInfo| info.id != "auto";
    let mut tests = tests!(steps().iter().filter(has_peer) => equals_its_peer);
    tests.extend(tests!(steps() =>
        a_saved_model_prepares_each_raw_row_alone,
        neither_row_order_nor_threads_matter,
        a_sparse_table_gives_what_a_dense_one_does,
        a_hostile_table_gives_numbers_or_an_error,
    ));
    tests
}

/// A stored table, and the steps to run on it.
struct Case {
    table: Value,
    steps: String,
}

impl Case {
    fn of(info: &StepInfo) -> Self {
        let stored = fixture("preparation.json");
        let on = |table: &str, steps: &str| Self { table: stored[table].clone(), steps: steps.into() };
        match info.id {
            "auto" => on("survey", "auto"),
            "variable" => on("cells", "variable:n=40"),
            _ => Self::with_peer(info).swap_remove(0),
        }
    }

    fn with_peer(info: &StepInfo) -> Vec<Self> {
        let mut cases = Vec::new();
        for table in fixture("preparation.json").as_object().unwrap().values() {
            let all = table["steps"].as_object().unwrap().keys();
            let own = all.filter(|steps| steps.split([':', ',']).next() == Some(info.id));
            cases.extend(own.map(|steps| Self { table: table.clone(), steps: steps.clone() }));
        }
        cases
    }

    fn numbers(&self) -> Matrix {
        matrix(&self.table["numbers"])
    }

    /// Some `numbers` beside the categories of these `rows`.
    fn beside_categories(&self, numbers: RawTable, rows: &[usize]) -> RawTable {
        self.table["categories"].as_object().into_iter().flatten().fold(numbers, |table, (name, cells)| {
            table.category(name, rows.iter().map(|&row| cells[row].as_str().unwrap()))
        })
    }

    fn rows(&self, rows: &[usize]) -> RawTable {
        self.beside_categories(RawTable::new(self.numbers().select_rows(rows)), rows)
    }

    fn every_row(&self) -> Vec<usize> {
        (0..self.numbers().rows()).collect()
    }

    fn prepared(&self, table: RawTable, run: &Run) -> dimloss::Result<Dataset> {
        Dataset::from_raw(table).prepare(specs(&self.steps)).build_in(run)
    }

    fn whole(&self) -> Dataset {
        self.prepared(self.rows(&self.every_row()), &Run::new()).unwrap()
    }
}

fn equals_its_peer(info: &StepInfo) {
    if info.id == "variable" {
        return keeps_the_genes_that_scanpy_keeps();
    }
    let cases = Case::with_peer(info);
    assert!(!cases.is_empty(), "scripts/reference/preparation.py has no value for {}", info.id);
    for case in cases {
        let (found, expected) = (case.whole(), matrix(&case.table["steps"][&case.steps]));
        // Only scikit-learn's components have a rule for their signs.
        let is_signed = info.id == "pca" || !found.feature_names().contains(&"PC1".into());
        let sign = |column| {
            if is_signed { 1.0 } else { (found.values()[(0, column)] * expected[(0, column)]).signum() }
        };
        let expected = changed(&expected, |_, column, value| sign(column) * value);
        assert_all_near(found.values().values(), expected.values(), 1e-9, &case.steps);
    }
}

fn keeps_the_genes_that_scanpy_keeps() {
    let stored = &fixture("preparation.json")["cells"];
    let mut counts = matrix(&stored["numbers"]);
    let seen_in = |gene: usize| (0..counts.rows()).filter(|&cell| counts[(cell, gene)] > 0.0).count();
    let is_kept: Vec<bool> = (0..counts.columns()).map(|gene| seen_in(gene) >= 3).collect();
    counts.retain_columns(|gene| is_kept[gene]);
    let expected =
        stored["variable"].as_array().unwrap().iter().map(|gene| (gene.as_u64().unwrap() + 1).to_string());
    let expected: Vec<String> = expected.collect();
    let prepared = |values: &Matrix, steps: &str| {
        Dataset::builder(values.clone()).prepare(specs(steps)).build().unwrap()
    };
    let logged = prepared(&counts, "shares:total=10000,log1p");
    for (values, steps) in [
        (&counts, "shares:total=10000,log1p,variable:n=40"),
        (&counts, "shares:total=10000,variable:n=40"),
        (logged.values(), "variable:n=40"),
    ] {
        assert_eq!(prepared(values, steps).feature_names(), expected, "{steps}");
    }
}

fn a_saved_model_prepares_each_raw_row_alone(info: &StepInfo) {
    let (case, run) = (Case::of(info), Run::new());
    // Isomap has no formula for a new row, so one returns to its place only if it is prepared to the last digit.
    let (model, map) = Model::fit(&case.whole(), &"isomap".parse().unwrap(), 2, &run).unwrap();
    let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    for rows in [case.every_row(), vec![11], vec![5, 2, 5]] {
        let placed = model.transform_raw(case.rows(&rows), &run).unwrap();
        assert_eq!((placed.coordinates, placed.warnings), (map.coordinates.select_rows(&rows), Vec::new()));
    }
}

fn neither_row_order_nor_threads_matter(info: &StepInfo) {
    let (case, mut rows) = (Case::of(info), Case::of(info).every_row());
    let on = |threads| case.prepared(case.rows(&rows), &Run::new().threads(threads)).unwrap();
    assert_eq!(on(1).values(), on(3).values());
    rows.reverse();
    let reversed = case.prepared(case.rows(&rows), &Run::new()).unwrap();
    assert_all_near(
        reversed.values().select_rows(&rows).values(),
        case.whole().values().values(),
        1e-9,
        info.id,
    );
}

fn a_sparse_table_gives_what_a_dense_one_does(info: &StepInfo) {
    let case = Case::of(info);
    let numbers = case.numbers();
    let entry = |(at, &value): (usize, &f64)| SparseEntry {
        row: (at / numbers.columns()) as u32,
        column: (at % numbers.columns()) as u32,
        value,
    };
    let by_rows: Vec<SparseEntry> =
        numbers.values().iter().enumerate().map(entry).filter(|entry| entry.value != 0.0).collect();
    let mut by_columns = by_rows.clone();
    by_columns.sort_by_key(|entry| entry.column);
    let halves = || by_rows.iter().map(|entry| SparseEntry { value: entry.value / 2.0, ..*entry });
    let (twice_over, side_by_side) =
        (halves().chain(halves().rev()).collect(), halves().flat_map(|half| [half; 2]).collect());
    for entries in [by_rows.clone(), by_columns, twice_over, side_by_side] {
        let table = RawTable::from_entries(numbers.rows(), numbers.columns(), entries);
        let found = case.prepared(case.beside_categories(table, &case.every_row()), &Run::new()).unwrap();
        assert_eq!(found.values(), case.whole().values());
    }
}

fn a_hostile_table_gives_numbers_or_an_error(info: &StepInfo) {
    let noise = normal(12, 6, 3);
    let with = |cell: f64| {
        changed(&noise, |row, column, value| if (row, column) == (4, 2) { cell } else { value.abs() })
    };
    let tables = [
        noise.clone(),
        with(f64::NAN),
        with(f64::INFINITY),
        with(f64::MAX),
        with(5e-324),
        changed(&noise, |_, _, _| 0.0),
        changed(&noise, |_, _, _| 2.0),
        changed(&noise, |_, _, value| 1e-200 * value.abs()),
        changed(&noise, |row, _, value| value.abs() * f64::from(row != 3)),
        changed(&noise, |_, column, value| if column == 1 { 7.0 } else { value.abs().round() }),
        Matrix::from_fn(3, 1, |row, _| 1.0 + row as f64),
        Matrix::from_fn(12, 0, |_, _| 0.0),
    ];
    let mut accepted = 0;
    for (values, levels) in tables.iter().flat_map(|values| [0, 1, 3].map(|levels| (values, levels))) {
        let mut table = RawTable::new(values.clone());
        if levels > 0 {
            table = table.category("kind", (0..values.rows()).map(|row| ["", "a", "b"][row % levels]));
        }
        match Dataset::from_raw(table).prepare(specs(info.id)).build() {
            Ok(data) => {
                assert!(data.values().values().iter().all(|value| value.is_finite()), "{values:?}");
                assert_eq!(data.feature_names().len(), data.features());
                accepted += 1;
            }
            Err(error) => {
                let has_none = |word: &str| values.values().iter().all(|value| value.to_string() != word);
                let invents =
                    |word: &&str| has_none(word) && error.to_string().contains(&format!("is {word}"));
                assert_eq!(["NaN", "inf"].into_iter().find(invents), None, "{error} for {values:?}");
            }
        }
    }
    assert!(accepted >= 3);
}

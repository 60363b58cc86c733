//! Preparation beyond what holds of every step: large counts, categories, scaling, and the advice.

use crate::support::{assert_all_near, changed, fixture, matrix, named_budget, normal, noted, specs};
use dimloss::{Dataset, Matrix, Metric, Model, RawTable, Run, Scale, SparseEntry};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::Poisson;

/// Poisson counts of some kinds of cell, at unequal depths. `level` is the logarithm of a typical gene's mean.
pub fn counts(cells: usize, genes: usize, kinds: usize, level: f64, seed: u64) -> Matrix {
    let (rates, depths) = (normal(kinds + 1, genes, seed), normal(cells, 1, seed + 1));
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Matrix::from_fn(cells, genes, |cell, gene| {
        let rate = level + rates[(kinds, gene)] + 0.8 * rates[(cell % kinds, gene)] + 0.5 * depths[(cell, 0)];
        rng.sample(Poisson::new(rate.exp()).unwrap())
    })
}

fn prepared(table: RawTable, steps: &str) -> dimloss::Result<Dataset> {
    Dataset::from_raw(table).prepare(specs(steps)).build()
}

fn sparse(values: &Matrix, by_columns: bool) -> RawTable {
    let cells = (0..values.rows()).flat_map(|row| (0..values.columns()).map(move |column| (row, column)));
    let entry =
        |(row, column)| SparseEntry { row: row as u32, column: column as u32, value: values[(row, column)] };
    let mut entries: Vec<SparseEntry> = cells.map(entry).filter(|entry| entry.value != 0.0).collect();
    entries.sort_by_key(|entry| if by_columns { entry.column } else { entry.row });
    RawTable::from_entries(values.rows(), values.columns(), entries)
}

#[test]
fn counts_read_again_for_each_pass_equal_those_held_in_memory() {
    let values = counts(7000, 60, 3, -1.0, 1);
    let held = prepared(RawTable::new(values.clone()), "counts:genes=40:dims=4").unwrap();
    for by_columns in [false, true] {
        let builder = Dataset::from_raw(sparse(&values, by_columns)).prepare(specs("counts:genes=40:dims=4"));
        // The least budget leaves no room for any block but the one in hand.
        let build = |budget| builder.clone().build_in(&Run::new().memory(budget));
        let for_survey = named_budget(&build(1000).err().unwrap().to_string());
        let least = named_budget(&build(for_survey).err().unwrap().to_string());
        assert_eq!(build(least).unwrap().values(), held.values());
    }
}

#[test]
fn the_components_of_very_many_genes_are_those_of_the_dense_table() {
    let values = counts(40, 4200, 4, 0.5, 2);
    let logged = prepared(RawTable::new(values.clone()), "shares:total=10000,log1p").unwrap();
    let column = |gene| (0..40).map(move |cell| (cell, gene)).map(|at| logged.values()[at]);
    let means: Vec<f64> = (0..4200).map(|gene| column(gene).sum::<f64>() / 40.0).collect();
    let squares = |gene: usize| column(gene).map(|value| (value - means[gene]).powi(2)).sum::<f64>();
    let deviations: Vec<f64> = (0..4200).map(|gene| (squares(gene) / 39.0).sqrt().max(1e-300)).collect();
    // With 40 cells, no standardised value can reach the clip at 10.
    let standard = changed(logged.values(), |_, gene, value| (value - means[gene]) / deviations[gene]);
    let expected = prepared(RawTable::new(standard), "pca:dims=3").unwrap();
    let found = prepared(sparse(&values, false), "counts:genes=5000:dims=3:min_cells=1").unwrap();
    assert_all_near(found.values().values(), expected.values().values(), 1e-7, "components");
}

#[test]
fn what_cannot_be_counts_is_named() {
    let values = counts(30, 40, 2, 0.0, 3);
    let with =
        |cell: f64| changed(&values, |row, gene, count| if (row, gene) == (6, 8) { cell } else { count });
    let empty = changed(&values, |row, _, count| count * f64::from(row != 4));
    for step in ["counts", "log1p", "sqrt", "shares", "hellinger", "clr", "variable"] {
        let error = prepared(RawTable::new(with(-2.0)), step).err().unwrap().to_string();
        assert!(error.contains("row 7, column 9 is -2"), "{error}");
    }
    for step in ["shares", "hellinger", "clr"] {
        assert!(
            prepared(RawTable::new(empty.clone()), step).err().unwrap().to_string().ends_with("remove row 5")
        );
    }
    let warnings = |values: Matrix| prepared(RawTable::new(values), "counts").unwrap().warnings();
    assert!(noted(&warnings(empty), "remove them: row 5"));
    assert!(noted(&warnings(with(0.5)), "row 7, column 9 is 0.5, not a whole number"));
    assert_eq!(warnings(values), Vec::<String>::new());
}

#[test]
fn robust_scaling_equals_scikit_learns() {
    let stored = &fixture("preparation.json")["amounts"];
    let data = Dataset::builder(matrix(&stored["numbers"])).scale(Scale::Robust).build().unwrap();
    assert_all_near(data.values().values(), matrix(&stored["robust"]).values(), 1e-10, "robust");

    // The quartiles are equal, and the sample standard deviation is 2.
    let spike = Matrix::from_fn(9, 1, |row, _| if row == 8 { 7.0 } else { 1.0 });
    let data = Dataset::builder(spike).scale(Scale::Robust).build().unwrap();
    assert_all_near(&data.values().values()[7..], &[0.0, 3.0], 1e-12, "spike");
    assert!(noted(data.notes(), "equal quartiles"));
}

fn pets(weights: &[f64], kinds: &[&str]) -> RawTable {
    RawTable::new(Matrix::from_fn(weights.len(), 1, |row, _| weights[row]))
        .category("kind", kinds.iter().copied())
}

#[test]
fn an_unseen_category_is_named_and_sets_no_indicator() {
    let data =
        prepared(pets(&[1.0, 2.0, 4.0, 7.0, 9.0], &["cat", " dog", "", "dog ", "cat"]), "onehot").unwrap();
    assert_eq!(data.feature_names(), ["1", "kind=(blank)", "kind=cat", "kind=dog"]);
    let (model, _) = Model::fit(&data, &"truncate".parse().unwrap(), 4, &Run::new()).unwrap();
    let placed = model.transform_raw(pets(&[3.0; 3], &["DOG", "eel", ""]), &Run::new()).unwrap();
    assert_eq!(placed.coordinates.values(), [3.0, 0.0, 0.0, 1.0, 3.0, 0.0, 0.0, 0.0, 3.0, 1.0, 0.0, 0.0]);
    assert!(noted(
        &placed.warnings,
        "column kind has categories that the model has not seen, first in row 2: \"eel\"."
    ));
    let error = model.transform(Matrix::from_fn(1, 1, |_, _| 3.0), &Run::new()).unwrap_err();
    assert!(error.to_string().ends_with("lacks: kind"), "{error}");
}

#[test]
fn gower_takes_ranges_categories_and_gaps_from_the_raw_table() {
    let table = pets(&[10.0, 20.0, 50.0, f64::NAN], &["cat", "eel", "", "dog"]);
    let data = Dataset::from_raw(table).metric(Metric::Gower).build().unwrap();
    let encoded: Vec<String> = data.values().values().iter().map(f64::to_string).collect();
    assert_eq!(encoded, ["0", "1", "0.25", "3", "1", "NaN", "NaN", "2"]);
}

/// What `auto` chooses for a table, and whether the raw table gets a warning that names a step.
fn advice(table: RawTable) -> (String, Scale, bool) {
    let (raw, auto) = (Dataset::from_raw(table.clone()).build().unwrap(), prepared(table, "auto").unwrap());
    (auto.preparation().join(","), auto.scale(), noted(&raw.warnings(), "`prepare`"))
}

#[test]
fn tables_that_need_a_step_are_told_which() {
    for seed in 0..4 {
        let noise = normal(300, 8, seed);
        let of = |change: fn(usize, usize, f64) -> f64| RawTable::new(changed(&noise, change));
        let kinds = || (0..300).map(|row| ["a", "b", "c"][row % 3]);
        for (table, steps, scale) in [
            (sparse(&counts(200, 300, 3, -2.0, seed), true), "counts", Scale::None),
            (RawTable::new(counts(20, 500, 2, 5.0, seed)), "counts", Scale::None),
            (RawTable::new(counts(60, 30, 3, -0.5, seed)), "hellinger", Scale::None),
            (of(|_, _, value| (4.0 + 1.5 * value).exp()), "log1p", Scale::None),
            (of(|_, _, value| (1.5 * value).exp() - 5.0), "quantile", Scale::None),
            (
                of(|_, column, value| if column == 0 { (9.0 + 1.5 * value).exp() } else { value }),
                "log1p:skew=2",
                Scale::Standard,
            ),
            (of(|_, _, value| value).category("kind", kinds()), "mixed", Scale::None),
        ] {
            assert_eq!(advice(table), (steps.into(), scale, true), "seed {seed}");
        }
    }
}

#[test]
fn tables_that_need_no_step_get_no_warning() {
    type Shape<'a> = &'a dyn Fn(usize, usize, f64) -> f64;
    for seed in 0..4 {
        let (noise, level) = (normal(300, 120, seed), normal(300, 1, seed + 9));
        let shapes: [(&str, Shape); 6] = [
            ("Gaussian", &|_, _, value| value),
            ("one wild cell", &|row, _, value| if row == 9 { 9999.0 } else { 50.0 + value }),
            ("symptom ratings", &|row, _, value| (value + level[(row, 0)]).round().clamp(0.0, 4.0)),
            ("genotypes", &|row, _, value| (value + level[(row, 0)]).round().clamp(0.0, 2.0)),
            ("bits", &|row, _, value| f64::from(value + level[(row, 0)] > 1.5)),
            ("pixels", &|row, _, value| {
                (300.0 * (value + 0.3 * level[(row, 0)] - 0.7)).round().clamp(0.0, 255.0)
            }),
        ];
        for (name, shape) in shapes {
            for width in [20, 120] {
                let values =
                    Matrix::from_fn(300, width, |row, column| shape(row, column, noise[(row, column)]));
                assert_eq!(
                    advice(RawTable::new(values)),
                    (String::new(), Scale::None, false),
                    "{name}, {width}, {seed}"
                );
            }
        }
        let units = Matrix::from_fn(300, 6, |row, column| noise[(row, column)] * 4f64.powi(column as i32));
        assert_eq!(advice(RawTable::new(units)), (String::new(), Scale::Standard, false));
    }
}

#[test]
fn a_gene_is_not_called_a_class_code() {
    let names = |first: &str| {
        (0..150).map(|gene| if gene == 0 { first.into() } else { format!("g{gene}") }).collect()
    };
    let values = changed(
        &counts(100, 150, 2, -1.0, 5),
        |row, gene, count| if gene == 0 { (row % 3) as f64 } else { count },
    );
    let warnings = |first| Dataset::builder(values.clone()).columns(names(first)).build().unwrap().warnings();
    assert!(!noted(&warnings("Y_RNA"), "class code") && !noted(&warnings("Y_RNA"), "standard"));
    assert!(noted(&warnings("cluster"), "class code"));
}

#[test]
fn splitting_counts_finds_the_planted_dimensions() {
    // k kinds of cell span k − 1 dimensions.
    for (kinds, seed) in [(1, 1), (1, 2), (4, 3), (9, 4)] {
        let data =
            prepared(RawTable::new(counts(600, 300, kinds, 0.0, seed)), "counts:genes=200:dims=20").unwrap();
        let found = dimloss::signal_dimension(&data, &Run::new()).unwrap().unwrap().dimension;
        // Depth is no signal, but the logarithm leaves a trace of it.
        assert!((kinds - 1..=kinds).contains(&found), "{found} for {kinds} kinds");
    }
}

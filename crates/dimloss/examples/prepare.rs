//! Prepares a table of numbers and categories, and then a new row in the same way.

use dimloss::{Dataset, Matrix, Model, RawTable, Run};

fn main() -> dimloss::Result<()> {
    let table = RawTable::new(Matrix::new(5, 1, vec![3750.0, 3800.0, 4400.0, 5000.0, 5700.0])?)
        .columns(vec!["mass".into()])
        .category("island", ["Dream", "Dream", "Biscoe", "Biscoe", "Biscoe"]);
    let data = Dataset::from_raw(table).prepare(vec!["mixed".parse()?]).build()?;
    println!("columns: {}", data.feature_names().join(", "));

    let new = RawTable::new(Matrix::new(1, 1, vec![3800.0])?).category("island", ["Dream"]);
    let prepared = Model::of_preparation(&data).transform_raw(new, &Run::new())?.coordinates;
    println!("the new row: {:.2?}", prepared.row(0));
    assert_eq!(prepared.row(0), data.values().row(1));
    Ok(())
}

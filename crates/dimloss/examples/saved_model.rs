//! Fits a map, stores its model, and later places a new row on it.

use dimloss::{Dataset, Matrix, Model, Run, Scale};

fn helix(turn: f64) -> [f64; 3] {
    [turn.cos(), turn.sin(), turn / 3.0]
}

fn main() -> dimloss::Result<()> {
    let rows = Matrix::from_fn(80, 3, |row, column| helix(row as f64 / 8.0)[column]);
    let (data, run) = (Dataset::builder(rows).scale(Scale::Standard).build()?, Run::new());
    let (model, map) = Model::fit(&data, &"isomap:n_neighbors=4".parse()?, 1, &run)?;

    // In a file, these bytes are what `dimloss transform` and Python's `dimloss.load` read.
    let stored: Vec<u8> = model.to_bytes()?;

    let halfway = Matrix::new(1, 3, helix(40.5 / 8.0).into())?;
    let place = Model::from_bytes(&stored)?.transform(halfway, &run)?.row(0)[0];
    let [before, after] = [40, 41].map(|row| map.coordinates.row(row)[0]);
    println!("the new row is at {place:.3}, and its neighbours at {before:.3} and {after:.3}");
    assert!((place - before) * (place - after) < 0.0);
    Ok(())
}

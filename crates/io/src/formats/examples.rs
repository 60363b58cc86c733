//! The built-in tables.

use super::plain_text;
use crate::error::{Result, fail, quoted};
use crate::grid::Grid;
use crate::options::ReadOptions;
use std::f64::consts::PI;
use std::io::BufReader;

const WDBC: &[u8] = include_bytes!("../../data/wdbc.csv.gz");
const POINTS: usize = 1000;

pub(crate) fn read(name: &str, options: &ReadOptions) -> Result<Grid> {
    match name.to_lowercase().as_str() {
        "wdbc" => {
            let mut grid = plain_text::read(
                Box::new(BufReader::new(flate2::bufread::GzDecoder::new(WDBC))),
                "csv",
                options,
            )?;
            grid.notes =
                vec!["the breast cancer table of Wolberg, Street & Mangasarian (UCI, CC BY 4.0)".into()];
            Ok(grid)
        }
        "swiss-roll" => Ok(surface(|along, across| {
            // The square root spreads the points evenly along the spiral.
            let turn = 1.5 * PI * (1.0 + 8.0 * along).sqrt();
            [turn * turn.cos(), 21.0 * across, turn * turn.sin()]
        })),
        "sphere" => Ok(surface(|along, across| {
            let (height, angle) = (2.0 * along - 1.0, 2.0 * PI * across);
            let radius = (1.0 - height * height).sqrt();
            [radius * angle.cos(), radius * angle.sin(), height]
        })),
        _ => fail!(
            "there is no example {}; there are example:wdbc, example:swiss-roll and example:sphere",
            quoted(name)
        ),
    }
}

/// Points spread over the unit square, in order along it and at fixed pseudo-random places across.
fn surface(place: impl Fn(f64, f64) -> [f64; 3]) -> Grid {
    let point = |index: usize| {
        let hash = blake3::hash(&(index as u64).to_le_bytes());
        let uniform =
            |at: usize| f64::from(u32::from_le_bytes(hash.as_bytes().as_chunks::<4>().0[at])) / 2f64.powi(32);
        place((index as f64 + uniform(0)) / POINTS as f64, uniform(1))
    };
    let mut grid = Grid::numbers(POINTS, 3, (0..POINTS).flat_map(point).collect());
    grid.columns.iter_mut().zip(["x", "y", "z"]).for_each(|(column, name)| column.name = Some(name.into()));
    grid
}

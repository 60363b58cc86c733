//! How well a column can be read off a map: each row's value is guessed from its neighbours there, without its own.

use super::codes::Codes;
use crate::audit::results::Feature;
use crate::error::Result;
use crate::numeric::stats::{argmax, is_constant, mean};
use crate::space::Space;
use crate::{Cells, Column, Run};

/// A guess rests on one neighbour for this many rows, within [`NEIGHBORS`].
const ROWS_PER_NEIGHBOR: usize = 10;
pub(super) const NEIGHBORS: [usize; 2] = [3, 15];

pub(super) struct Reader {
    count: usize,
    /// Each row's `count` nearest in the map, nearest first.
    neighbors: Vec<u32>,
}

impl Reader {
    /// Row i of `map` is row `order[i]` of the columns.
    pub fn new(map: &Space, order: &[usize], run: &Run) -> Result<Self> {
        let count = (map.len() / ROWS_PER_NEIGHBOR).clamp(NEIGHBORS[0], NEIGHBORS[1]);
        let (found, mut neighbors) = (map.neighbors(count, run)?, vec![0; map.len() * count]);
        for (at, &row) in order.iter().enumerate() {
            for (out, neighbor) in neighbors[row * count..][..count].iter_mut().zip(found.of(at)) {
                *out = order[neighbor.index] as u32;
            }
        }
        Ok(Self { count, neighbors })
    }

    fn near(&self, row: usize) -> impl Iterator<Item = usize> {
        self.neighbors[row * self.count..][..self.count].iter().map(|&other| other as usize)
    }

    /// `None` for a column that does not vary.
    pub fn feature(&self, column: &Column, used: bool) -> Option<Feature> {
        let name = column.name.clone();
        match &column.cells {
            Cells::Numbers(cells) => {
                Some(Feature { name, r2: self.r2(cells)?, used, accuracy: None, baseline: None })
            }
            Cells::Categories(cells) => {
                let (accuracy, baseline) = self.accuracy(&Codes::new(cells))?;
                let r2 = (accuracy - baseline) / (1.0 - baseline);
                Some(Feature { name, r2, used, accuracy: Some(accuracy), baseline: Some(baseline) })
            }
        }
    }

    fn r2(&self, cells: &[f64]) -> Option<f64> {
        let known: Vec<f64> = cells.iter().copied().filter(|cell| !cell.is_nan()).collect();
        let (low, high) =
            known.iter().fold((f64::MAX, f64::MIN), |(low, high), &cell| (low.min(cell), high.max(cell)));
        let centre = mean(&known).filter(|_| !is_constant((low, high)))?;
        let centred: Vec<f64> = cells.iter().map(|cell| (cell - centre) / (high - low)).collect();
        let (mut errors, mut squares) = (0.0, 0.0);
        for (row, value) in centred.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            let near = self.near(row).map(|other| centred[other]).filter(|value| !value.is_nan());
            let (sum, count) = near.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
            errors += (value - sum / f64::max(count, 1.0)).powi(2);
            squares += value * value;
        }
        Some(1.0 - errors / squares).filter(|r2| r2.is_finite())
    }

    /// The share of the rows that their neighbours' vote gets right, and that of the commonest category.
    fn accuracy(&self, codes: &Codes) -> Option<(f64, f64)> {
        let mut sizes = vec![0.0; codes.levels.len()];
        codes.of.iter().flatten().for_each(|&code| sizes[code] += 1.0);
        let commonest = argmax(sizes.iter().copied()).filter(|_| sizes.len() > 1)?;
        let guess = |row: usize| {
            let votes: Vec<usize> = self.near(row).filter_map(|other| codes.of[other]).collect();
            // The nearer neighbour settles a tie.
            let support = votes.iter().map(|vote| votes.iter().filter(|other| *other == vote).count() as f64);
            argmax(support).map_or(commonest, |winner| votes[winner])
        };
        let right =
            codes.of.iter().enumerate().filter(|&(row, &code)| code.is_some() && code == Some(guess(row)));
        let known: f64 = sizes.iter().sum();
        Some((right.count() as f64 / known, sizes[commonest] / known))
    }
}

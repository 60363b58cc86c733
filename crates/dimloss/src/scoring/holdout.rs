//! One seeded split of a data set: methods are fitted on most rows, and judged on the others.

use crate::error::{Result, ensure};
use crate::exec::random::Stream;
use crate::note::Setting;
use crate::space::Space;
use crate::{Matrix, Run};
use rand::seq::SliceRandom;

pub(crate) struct Holdout {
    /// The share of the rows that is held out.
    pub share: f64,
    /// The training rows and then the held-out ones, each in the table's order.
    order: Vec<usize>,
    pub training: Space,
    /// All the rows: those for training, and then the held-out ones.
    pub sorted: Space,
}

impl Holdout {
    /// How many rows are left to fit. It refuses a split that is too uneven.
    pub fn training_rows(n: usize, share: f64) -> Result<usize> {
        let kept = n - (share * n as f64).round() as usize;
        ensure!(
            kept >= 3 && n - kept >= 2,
            "{} leaves {kept} rows to fit and {} to score; at least 3 and 2 are needed",
            Setting::Holdout.number(share),
            n - kept
        );
        Ok(kept)
    }

    pub fn new(data: &Space, share: f64, run: &Run) -> Result<Self> {
        let kept = Self::training_rows(data.len(), share)?;
        let mut order: Vec<usize> = (0..data.len()).collect();
        order.shuffle(&mut run.rng(Stream::Holdout));
        order[..kept].sort_unstable();
        order[kept..].sort_unstable();
        Ok(Self { share, training: data.subset(&order[..kept]), sorted: data.subset(&order), order })
    }

    /// The held-out rows' indices in [`Self::sorted`].
    pub fn held(&self) -> std::ops::Range<usize> {
        self.training.len()..self.order.len()
    }

    /// The held-out rows as a model takes them.
    pub fn new_rows(&self) -> Matrix {
        let rows = self.sorted.values().select_rows(&self.held().collect::<Vec<_>>());
        rows.with_width(self.training.values().columns())
    }

    /// The maps of the two parts as one, in the table's order.
    pub fn joined(&self, fitted: &Matrix, placed: &Matrix) -> Matrix {
        let mut map = Matrix::zeros(self.order.len(), fitted.columns());
        for (at, &row) in self.order.iter().enumerate() {
            let own = at.checked_sub(fitted.rows()).map_or_else(|| fitted.row(at), |at| placed.row(at));
            map.row_mut(row).iter_mut().zip(own).for_each(|(to, from)| *to = *from);
        }
        map
    }

    /// A map of all the rows, in the order of [`Self::sorted`].
    pub fn sort(&self, map: &Space) -> Space {
        map.subset(&self.order)
    }
}

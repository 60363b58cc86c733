//! The classes of the rows.

use super::{SelectedRows, Space};
use crate::Matrix;
use crate::error::{Fault, Result};
use crate::note;
use crate::note::Setting;
use indexmap::IndexMap;
use std::hash::Hash;

/// The rows' classes, numbered in order of first appearance.
#[derive(Clone)]
pub(crate) struct Labels {
    /// Each row's class; `None` for an unlabelled row.
    pub of: Vec<Option<usize>>,
    /// How many rows each class has.
    pub sizes: Vec<usize>,
    /// What each class is called.
    pub names: Vec<String>,
}

impl Labels {
    /// A row whose name is empty is unlabelled.
    pub fn from_names(names: &[String]) -> Self {
        Self::by_key(names.iter().map(|name| (!name.is_empty()).then_some(name)), String::clone)
    }

    fn by_key<K: Hash + Eq>(keys: impl Iterator<Item = Option<K>>, name: impl Fn(K) -> String) -> Self {
        let mut sizes = IndexMap::<K, usize>::new();
        let count = |key: Option<K>| {
            let entry = sizes.entry(key?);
            let class = entry.index();
            *entry.or_default() += 1;
            Some(class)
        };
        let of = keys.map(count).collect();
        let (names, sizes) = sizes.into_iter().map(|(key, size)| (name(key), size)).unzip();
        Self { of, sizes, names }
    }

    /// The labels of some rows, numbered anew.
    pub fn subset(&self, rows: impl Iterator<Item = usize>) -> Self {
        Self::by_key(rows.map(|row| self.of[row]), |class| self.names[class].clone())
    }

    /// How many rows have a class.
    pub fn labelled(&self) -> usize {
        self.sizes.iter().sum()
    }

    /// The mean row of each class.
    pub fn centroids(&self, points: &Matrix) -> Matrix {
        let mut sums = Matrix::zeros(self.sizes.len(), points.columns());
        for (row, class) in self.of.iter().enumerate().filter_map(|(row, &class)| Some((row, class?))) {
            sums.row_mut(class).iter_mut().zip(points.row(row)).for_each(|(sum, value)| *sum += value);
        }
        Matrix::from_fn(sums.rows(), sums.columns(), |class, at| sums[(class, at)] / self.sizes[class] as f64)
    }
}

impl Space {
    pub fn labels(&self) -> Result<&Labels> {
        self.labels.as_ref().ok_or_else(|| {
            Fault::Data(note!("it needs class labels; name their column with {}", Setting::Label))
        })
    }

    /// The rows that have a class, if there are labels and some rows lack one.
    pub fn labelled_part(&self) -> Option<&SelectedRows> {
        let labels = self.labels.as_ref().filter(|labels| labels.labelled() < self.len())?;
        let rows = || (0..self.len()).filter(|&row| labels.of[row].is_some()).collect();
        Some(self.labelled.get_or_init(|| Box::new(self.select(rows()))))
    }
}

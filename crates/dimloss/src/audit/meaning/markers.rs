//! The columns that set each group apart from all the other rows, by Cohen's d. There are no p-values: the
//! groups were found in these same columns, so any test of them would be void.

use super::codes::Codes;
use crate::audit::results::{GroupMarkers, Marker};
use crate::{Cells, Column};

/// A group, and the rest, each need this many rows with a value.
const MIN_ROWS: f64 = 10.0;
/// A smaller effect does not set a group apart.
const MIN_EFFECT: f64 = 0.8;
/// An effect is infinite where neither side varies, so all are held within this.
const MAX_EFFECT: f64 = 10.0;
const MARKERS_PER_GROUP: usize = 5;

/// The number, the sum and the sum of squares of some values.
#[derive(Clone, Copy, Default)]
struct Moments([f64; 3]);

impl Moments {
    fn add(&mut self, value: f64) {
        self.0 = [self.0[0] + 1.0, self.0[1] + value, self.0[2] + value * value];
    }

    fn without(self, part: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] - part.0[at]))
    }

    fn mean_and_variance(self) -> Option<(f64, f64)> {
        let [count, sum, squares] = self.0;
        (count >= MIN_ROWS).then(|| (sum / count, ((squares - sum * sum / count) / (count - 1.0)).max(0.0)))
    }
}

pub(super) struct Contrasts {
    /// Each row's group, from 1.
    groups: Vec<Option<usize>>,
    count: usize,
}

impl Contrasts {
    pub fn new(groups: Vec<Option<usize>>) -> Self {
        Self { count: groups.iter().flatten().copied().max().unwrap_or(0), groups }
    }

    /// The groups that a column sets apart. A gene marks only the groups that have more of it.
    pub fn markers(&self, column: &Column, is_gene: bool) -> Vec<(usize, Marker)> {
        let mut found = match &column.cells {
            _ if self.count < 2 => Vec::new(),
            Cells::Numbers(cells) => self.effects(&column.name, None, cells.iter().copied()),
            Cells::Categories(cells) => {
                let codes = Codes::new(cells);
                let of_level = |(code, level): (usize, &&str)| {
                    let indicator =
                        codes.of.iter().map(move |own| own.map_or(f64::NAN, |own| f64::from(own == code)));
                    self.effects(&column.name, Some(level), indicator)
                };
                codes
                    .levels
                    .iter()
                    .enumerate()
                    .flat_map(of_level)
                    .filter(|found| found.1.effect > 0.0)
                    .collect()
            }
        };
        found.retain(|(_, marker)| !is_gene || marker.effect > 0.0);
        // Of a column's categories, each group keeps the one that marks it best.
        found.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.effect.total_cmp(&a.1.effect)));
        found.dedup_by_key(|found| found.0);
        found
    }

    fn effects(
        &self,
        name: &str,
        category: Option<&str>,
        cells: impl Iterator<Item = f64>,
    ) -> Vec<(usize, Marker)> {
        let (mut inside, mut all, mut origin) =
            (vec![Moments::default(); self.count], Moments::default(), None);
        for (cell, group) in cells.zip(&self.groups).filter(|(cell, _)| !cell.is_nan()) {
            let Some(group) = group else { continue };
            // Summed about the first value, so that a large offset costs no precision.
            let value = cell - *origin.get_or_insert(cell);
            inside[group - 1].add(value);
            all.add(value);
        }
        let marker = |(inside, group): (Moments, usize)| {
            let ((mean, variance), (others, their_variance)) =
                (inside.mean_and_variance()?, all.without(inside).mean_and_variance()?);
            let effect =
                ((mean - others) / variance.midpoint(their_variance).sqrt()).clamp(-MAX_EFFECT, MAX_EFFECT);
            let marker = || Marker { name: name.into(), category: category.map(String::from), effect };
            (effect.abs() >= MIN_EFFECT).then(|| (group, marker()))
        };
        inside.into_iter().zip(1..).filter_map(marker).collect()
    }

    /// The strongest of the `markers` of each group that has any.
    pub fn strongest(&self, markers: impl Iterator<Item = (usize, Marker)>) -> Vec<GroupMarkers> {
        let mut groups: Vec<GroupMarkers> =
            (1..=self.count).map(|group| GroupMarkers { group, columns: Vec::new() }).collect();
        markers.for_each(|(group, marker)| groups[group - 1].columns.push(marker));
        for GroupMarkers { columns, .. } in &mut groups {
            columns.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
            columns.truncate(MARKERS_PER_GROUP);
        }
        groups.retain(|group| !group.columns.is_empty());
        groups
    }
}

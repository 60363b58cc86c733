//! Exact nearest neighbours and ranks, without sorting whole rows.
//!
//! Rough values settle nearly every comparison. The few that fall inside their error bound are
//! made again from exact distances, so no rank is ever wrong.

use super::Space;
use super::distances::{BLOCK, Rough, Rows, Slack, padded};
use crate::numeric::simd::{Aligned, dispatch};
use crate::{Result, Run};
use std::sync::Arc;

const CHUNK: usize = 32;

/// A point and its distance, ordered by distance and then by index.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Neighbor {
    pub distance: f64,
    pub index: usize,
}

/// A source of rough rows.
pub(crate) enum Scanner<'a> {
    Rough(&'a Space, Rough),
    Exact(&'a Space, Rows<'a>),
}

/// The buffers of one thread.
#[derive(Default)]
pub(crate) struct Scratch {
    rough: Option<Aligned<f32>>,
    exact: Option<Aligned<f64>>,
}

/// One point's view of all the others.
pub(crate) struct View<'a> {
    space: &'a Space,
    row: usize,
    /// NaN for the point itself and for padding, which then fail every comparison.
    rough: &'a [f32],
    exact: Option<&'a [f64]>,
    slack: Slack,
}

impl<'a> Scanner<'a> {
    pub fn new(space: &'a Space, run: &Run) -> Self {
        Rough::new(space, run)
            .map_or_else(|| Self::Exact(space, space.rows(run)), |rough| Self::Rough(space, rough))
    }

    /// The views from `rows`, of which no later call has more than the first.
    pub fn views<'s>(&'s self, rows: &[usize], scratch: &'s mut Scratch) -> Vec<View<'s>> {
        let (Self::Rough(space, _) | Self::Exact(space, _)) = *self;
        let (n, stride) = (space.len(), padded(space.len()));
        let rough = scratch.rough.get_or_insert_with(|| Aligned::zeros(rows.len() * stride));
        let exact = match self {
            Self::Rough(_, source) => {
                source.fill(rows, rough);
                None
            }
            Self::Exact(_, source) => {
                let exact = scratch.exact.get_or_insert_with(|| Aligned::zeros(rows.len() * stride));
                source.fill(rows, 0, exact);
                rough.iter_mut().zip(exact.iter()).for_each(|(rough, &exact)| *rough = exact as f32);
                Some(&exact[..])
            }
        };
        let views = rows.iter().zip(rough.chunks_mut(stride)).enumerate().map(|(at, (&row, rough))| {
            rough[row] = f32::NAN;
            rough[n..].fill(f32::NAN);
            let slack = if let Self::Rough(_, source) = self { source.slack(row) } else { Slack::Rounded };
            View { space, row, rough, exact: exact.map(|exact| &exact[at * stride..][..n]), slack }
        });
        views.collect()
    }
}

impl View<'_> {
    pub fn neighbor(&self, index: usize) -> Neighbor {
        Neighbor {
            distance: self.exact.map_or_else(|| self.space.distance(self.row, index), |row| row[index]),
            index,
        }
    }

    /// The `count` nearest other points, in order.
    pub fn nearest(&self, count: usize) -> Vec<Neighbor> {
        // The minima of disjoint groups are distinct points, so their count-th bounds the count-th.
        let mut minima = vec![f32::INFINITY; (4 * count).next_multiple_of(2 * CHUNK)];
        dispatch(
            #[inline(always)]
            || {
                for values in self.rough.chunks(minima.len()) {
                    for (least, &value) in minima.iter_mut().zip(values) {
                        *least = if value < *least { value } else { *least };
                    }
                }
            },
        );
        let bound = *minima.select_nth_unstable_by_key(count - 1, |value| value.to_bits()).1;
        let mut found = self.within(f32::NEG_INFINITY, self.slack.widen(bound));
        let order = |a: &Neighbor| (a.distance.to_bits(), a.index);
        found.select_nth_unstable_by_key(count - 1, order);
        found.truncate(count);
        found.sort_unstable_by_key(order);
        found
    }

    /// The place of `other` among this point's neighbours, from 1.
    pub fn rank(&self, other: Neighbor) -> usize {
        let (low, high) = self.slack.band(other.distance);
        let (surely, perhaps) = dispatch(
            #[inline(always)]
            || {
                self.rough.iter().fold((0u32, 0u32), |(surely, perhaps), &value| {
                    (surely + u32::from(value < low), perhaps + u32::from(value <= high))
                })
            },
        );
        let doubtful = if perhaps - surely > 1 { self.within(low, high) } else { Vec::new() };
        1 + surely as usize + doubtful.iter().filter(|&&rival| rival < other).count()
    }

    /// The points whose rough value is from `low` to `high`.
    fn within(&self, low: f32, high: f32) -> Vec<Neighbor> {
        let mut found = Vec::new();
        dispatch(
            #[inline(always)]
            || {
                for (chunk, values) in self.rough.as_chunks::<CHUNK>().0.iter().enumerate() {
                    if values.iter().fold(false, |any, &value| any | ((low <= value) & (value <= high))) {
                        let inside = (0..CHUNK).filter(|&at| (low..=high).contains(&values[at]));
                        found.extend(inside.map(|at| chunk * CHUNK + at));
                    }
                }
            },
        );
        found.into_iter().map(|index| self.neighbor(index)).collect()
    }
}

/// Each point's nearest others, in order.
pub(crate) struct Neighbors {
    count: usize,
    all: Vec<Neighbor>,
}

impl Neighbors {
    pub fn of(&self, row: usize) -> &[Neighbor] {
        &self.all[row * self.count..][..self.count]
    }
}

impl Space {
    /// The `count` nearest of each point; `count` is from 1 to n − 1.
    pub fn neighbors(&self, count: usize, run: &Run) -> Result<Arc<Neighbors>> {
        let bytes = self.len() * count * size_of::<Neighbor>();
        run.afford("the lists of neighbours", 2.0 * bytes as f64)?;
        self.cached(("neighbors", count as u64), bytes, run, || {
            let scanner = if self.is_small(run) {
                Scanner::Exact(self, self.kept_rows(run)?)
            } else {
                Scanner::new(self, run)
            };
            let rows: Vec<usize> = (0..self.len()).collect();
            run.begin("neighbours", rows.len());
            let blocks =
                run.cores.map_with(rows.chunks(BLOCK), usize::MAX, Scratch::default, |scratch, rows| {
                    run.advance(rows.len());
                    scanner
                        .views(rows, scratch)
                        .iter()
                        .flat_map(|view| view.nearest(count))
                        .collect::<Vec<_>>()
                });
            Ok(Neighbors { count, all: blocks.concat() })
        })
    }
}

//! Tied distances: how common they are, and which rows compete for the last places of a neighbourhood.

use super::distances::{BLOCK, padded};
use super::exact_search::Neighbor;
use super::{Geometry, Space};
use crate::Run;
use crate::error::Result;
use crate::exec::random::seeded_rng;
use crate::numeric::linalg::dot;
use crate::numeric::simd::Aligned;
use std::ops::RangeInclusive;

/// Ties are counted in the distances from this many rows, to at most [`PROBED_TARGETS`] rows.
const PROBED_ROWS: usize = 32;
const PROBED_TARGETS: usize = 1024;
/// Measurements with many digits, or in single precision, tie by chance less often than this.
pub(crate) const CHANCE_TIE_SHARE: f64 = 0.005;
/// With more ties than this, a table's eigenvalues may be equal too. A solver then picks among the
/// eigenvectors by the order of the rows.
pub(crate) const DEGENERATE_TIE_SHARE: f64 = 0.9;
/// Distances that differ by less than this share are one distance, computed in two ways.
const RELATIVE_ROUNDING: f64 = 1e-9;

/// A tie between a row's k-th nearest and a row beyond it.
#[derive(Clone, Copy)]
pub(crate) struct TieAtK {
    /// How many rows are clearly nearer.
    pub nearer: usize,
    /// How many rows are at the k-th distance, to rounding.
    pub tied: usize,
    /// Whether the tied rows are all copies of one row.
    pub among_copies: bool,
}

impl Space {
    /// About the share of a row's distances to the distinct rows that equal the next longer one exactly.
    pub fn tie_share(&self) -> f64 {
        *self.tie_share.get_or_init(|| {
            let distinct = &self.duplicates().distinct;
            let count = PROBED_TARGETS.min(distinct.len());
            let places = rand::seq::index::sample(&mut seeded_rng(0, 0), distinct.len(), count);
            let targets: Vec<usize> = places.into_iter().map(|at| distinct[at]).collect();
            let ties = |&row: &usize| {
                let mut distances = self.distances_of(&targets, |&other| (row, other));
                distances.sort_unstable_by_key(|distance| distance.to_bits());
                distances.windows(2).filter(|pair| pair[0] == pair[1]).count()
            };
            let probed = &targets[..PROBED_ROWS.min(count)];
            probed.iter().map(ties).sum::<usize>() as f64 / (probed.len() * count) as f64
        })
    }

    /// Whether rows repeat, or distances tie more often than by chance.
    pub fn has_ties(&self) -> bool {
        self.duplicates().distinct.len() < self.len() || self.tie_share() > CHANCE_TIE_SHARE
    }

    /// How far the rounding of its coordinates can move the distances from `row` to the rows near it.
    pub fn rounding_at(&self, row: usize) -> f64 {
        let values = self.values.row(row);
        let size = match self.geometry {
            Geometry::Euclidean => dot(values, values).sqrt(),
            Geometry::Manhattan => values.iter().map(|value| value.abs()).sum(),
            Geometry::BrayCurtis | Geometry::Gower => 1.0,
            Geometry::Jaccard | Geometry::Precomputed => 0.0,
        };
        2.0 * f64::EPSILON * size
    }

    /// The distances from `row` that differ from `distance` only by rounding.
    pub fn tied_with(&self, row: usize, distance: f64) -> RangeInclusive<f64> {
        let slack = RELATIVE_ROUNDING * distance + self.rounding_at(row);
        distance - slack..=distance + slack
    }

    /// For each of `rows`, the tie for its k-th place `among` the first points, if there is one.
    pub fn ties_at(&self, k: usize, rows: &[usize], among: usize, run: &Run) -> Result<Vec<Option<TieAtK>>> {
        let mut ties = vec![None; rows.len()];
        if k + usize::from(rows.iter().any(|&row| row < among)) >= among {
            return Ok(ties);
        }
        let (table, lists) = (self.size(), 2 * size_of::<Neighbor>() * rows.len() * (k + 1));
        let demand = table.demand(table.panels() + lists as f64);
        run.afford("finding the ties", demand.total())?;
        let run = &self.make_room(demand, run);
        let nearest = self.nearest_to(rows, k + 1, among, run)?;
        let kth = |at: usize| nearest[at * (k + 1) + k - 1];
        let band = |at: usize| self.tied_with(rows[at], kth(at).distance);
        let crossed: Vec<usize> =
            (0..rows.len()).filter(|&at| band(at).contains(&nearest[at * (k + 1) + k].distance)).collect();
        if crossed.is_empty() {
            return Ok(ties);
        }

        let (source, kinds, stride) =
            (self.cached_distance_rows(run)?, &self.duplicates().of, padded(self.len()));
        let count = |(&at, distances): (&usize, &[f64])| {
            let (band, kind) = (band(at), kinds[kth(at).index]);
            let mut tie = TieAtK { nearer: 0, tied: 0, among_copies: true };
            for (other, distance) in distances[..among].iter().enumerate().filter(|other| other.0 != rows[at])
            {
                tie.nearer += usize::from(distance < band.start());
                if band.contains(distance) {
                    tie.tied += 1;
                    tie.among_copies &= kinds[other] == kind;
                }
            }
            tie
        };
        let buffer = || Aligned::zeros(BLOCK * stride);
        let blocks = run.cores.map_with(crossed.chunks(BLOCK), usize::MAX, buffer, |buffer, block| {
            source.fill(&Vec::from_iter(block.iter().map(|&at| rows[at])), 0, buffer);
            block.iter().zip(buffer.chunks(stride)).map(count).collect::<Vec<_>>()
        });
        crossed.iter().zip(blocks.concat()).for_each(|(&at, tie)| ties[at] = Some(tie));
        Ok(ties)
    }
}

//! Whether the data parts two sets of rows. The thresholds were chosen on the development shapes of
//! `bench/audit_shapes.py`, and `docs/audit.md` gives their error rates.

use super::LEAST_ROWS;
use super::seam::{Flux, Seam, sides_of};
use super::valley::Valley;
use crate::Run;
use crate::audit::coordinates::Coordinates;
use crate::numeric::stats::median;
use crate::space::neighbors::Neighbors;
use std::sync::Arc;

/// A seam this thin is a gap whatever its shape. Chance gaps along a curve seldom reach it.
const TORN_SEAM: f64 = 0.08;
/// The more dimensions the rows fill, the more links cross a given valley. A seam is thin below this much for
/// each dimension, up to [`THICKEST_THIN_SEAM`].
const THIN_SEAM_PER_DIMENSION: f64 = 0.05;
const THICKEST_THIN_SEAM: f64 = 0.6;
/// A seam this many times the thin one shows that nothing parts the sets.
const FULL_SEAM: f64 = 3.0;
const LEAST_FULL_SEAM: f64 = 0.5;
/// Rows whose local dimension is under this lie along a curve.
const CURVE: f64 = 1.5;
/// From this local dimension on, a valley between two sets is lost on the straight axis once one of them is
/// merged with a third, and no other evidence would show it.
const MANY_DIMENSIONS: f64 = 10.0;

/// A valley is deep if it has under a fifth of the lower peak's density, and chance could not double that.
const DEEP_VALLEY: f64 = 0.2;
/// A window with this share of the peak's density is no valley.
const LEVEL_GROUND: f64 = 0.7;
/// Noise lengthens every link, which deepens a valley that is measured along the graph. So such a valley bears
/// out a gap only below the first of these depths, and is level ground from the second.
const BENT_GAP: f64 = 0.3;
const BENT_LEVEL_GROUND: f64 = 0.5;
/// A shallow valley must be this many standard errors deep.
const SIGNIFICANT: f64 = 2.5;
/// An empty stretch that would have held this many rows is a gap, unless more than [`MOST_LEAK`] of the nearest
/// neighbours reach across it, as they do between the values of a column of small integers. If any do, the valley
/// along the graph must bear it out.
const MISSING_ROWS: f64 = 60.0;
const MOST_LEAK: f64 = 0.05;

/// The neighbours from which the local dimension is estimated.
pub(in crate::audit) const LOCAL: usize = 8;

/// What lies between two sets of rows, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::audit) enum Relation {
    /// The data is about as dense between them as within them.
    Joined,
    /// The data seems thinner there, but has too few rows to tell.
    Unclear,
    /// The data is thinner there, but has no clear gap.
    Touching,
    Apart,
}

/// All that relations are decided from.
pub(in crate::audit) struct Evidence {
    pub neighbors: Arc<Neighbors>,
    pub coordinates: Coordinates,
    /// Whether the rows' local dimension is at least [`MANY_DIMENSIONS`].
    pub has_many_dimensions: bool,
    /// What each row counts for: its copies, over those of a typical row.
    masses: Vec<f64>,
    flux: Flux,
}

/// How many neighbours each of this many `rows` is linked to. The widest chance gap along a curve grows as the
/// logarithm of its rows, and the links must bridge it.
pub(in crate::audit) fn links_per_row(rows: usize) -> usize {
    ((3.0 * (rows as f64).ln()).round() as usize).min(rows - 1)
}

/// The distance within which a row has [`LOCAL`] others.
pub(in crate::audit) fn core_distance(neighbors: &Neighbors, row: usize) -> f64 {
    neighbors.of(row).iter().take(LOCAL).next_back().map_or(0.0, |near| near.distance)
}

/// The mean log-ratio of a row's distances, whose inverse estimates the local dimension (Levina & Bickel 2004).
pub(in crate::audit) fn inverse_dimension(neighbors: &Neighbors, row: usize) -> f64 {
    let Some((last, nearer)) = neighbors.of(row)[..LOCAL.min(neighbors.of(row).len())].split_last() else {
        return 0.0;
    };
    let ratios =
        nearer.iter().filter(|near| near.distance > 0.0).map(|near| (last.distance / near.distance).ln());
    ratios.sum::<f64>() / nearer.len().max(1) as f64
}

impl Evidence {
    pub fn new(neighbors: Arc<Neighbors>, coordinates: Coordinates, copies: &[usize]) -> Self {
        let copies: Vec<f64> = copies.iter().map(|&count| count as f64).collect();
        let typical = median(&mut copies.clone()).unwrap_or(1.0);
        let masses: Vec<f64> = copies.iter().map(|count| count / typical).collect();
        let inverses: f64 = (0..neighbors.len()).map(|row| inverse_dimension(&neighbors, row)).sum();
        let has_many_dimensions = neighbors.len() as f64 >= MANY_DIMENSIONS * inverses;
        Self { flux: Flux::new(&neighbors, &masses), neighbors, coordinates, has_many_dimensions, masses }
    }

    pub(super) fn seam(&self, sets: [&[usize]; 2]) -> Seam {
        self.flux.seam(&self.neighbors, sets)
    }

    /// The seam of the shortest links, over that of a cut through an even curve. Longer links leap between the
    /// turns of a coil, which makes its middle seem thicker than any cut through it.
    fn seam_along_curve(&self, sets: [&[usize]; 2]) -> f64 {
        const LINKS_ACROSS_CUT: usize = LOCAL / 2 * (LOCAL / 2 + 1);
        let nearest = |row: usize| self.neighbors.of(row).iter().take(LOCAL);
        let density = |row: usize| self.masses[row] / core_distance(&self.neighbors, row);
        let side_of = sides_of(self.neighbors.len(), sets);
        let across = |row: usize| {
            let other = side_of[row].map(|side| !side);
            nearest(row).filter(|near| side_of[near.index] == other).map(|_| density(row)).sum::<f64>()
        };
        let [first, second] =
            sets.map(|rows| median(&mut Vec::from_iter(rows.iter().map(|&row| density(row)))).unwrap_or(0.0));
        sets.concat().into_iter().map(across).sum::<f64>() / (LINKS_ACROSS_CUT as f64 * first.min(second))
    }

    /// A seam alone would miss a gap in many dimensions. A valley alone would part the arcs of a curve, which
    /// pile up at the ends of a straight axis; measured along the graph, such a curve is level.
    pub(super) fn relation(&self, seam: &Seam, run: &Run) -> Relation {
        let sets = seam.sides.each_ref().map(Vec::as_slice);
        let fewer = sets[0].len().min(sets[1].len());
        if fewer < LEAST_ROWS {
            return Relation::Joined;
        }
        if seam.ratio < TORN_SEAM {
            return Relation::Apart;
        }
        let rows = sets.concat();
        let inverses = rows.iter().map(|&row| inverse_dimension(&self.neighbors, row));
        let dimension = rows.len() as f64 / inverses.sum::<f64>();
        let thin = (THIN_SEAM_PER_DIMENSION * dimension).min(THICKEST_THIN_SEAM);
        let straight = Valley::on_axis(&self.coordinates, &self.masses, sets, run);
        let bent = Valley::among(seam.places.clone(), &self.masses, sets);
        let is_borne_out = bent.depth() < BENT_GAP;
        let is_below =
            |depth: f64| straight.depth() <= depth && straight.bound() <= 2.0 * depth && is_borne_out;
        let is_apart = is_below(DEEP_VALLEY) && seam.ratio < thin
            || is_below(DEEP_VALLEY / 2.0) && seam.ratio < 2.0 * thin
            || straight.missing >= MISSING_ROWS
                && (seam.leak == 0.0 || seam.leak <= MOST_LEAK && is_borne_out);
        // A set with fewer rows than links must reach into the other, so its seam is always full.
        let is_full =
            seam.ratio >= (FULL_SEAM * thin).max(LEAST_FULL_SEAM) && fewer > self.neighbors.of(0).len();
        if dimension < CURVE && self.seam_along_curve(sets) >= LEAST_FULL_SEAM {
            Relation::Joined
        } else if is_apart {
            Relation::Apart
        } else if seam.ratio < thin / 2.0 {
            Relation::Touching
        } else if is_full || straight.depth() >= LEVEL_GROUND || bent.depth() >= BENT_LEVEL_GROUND {
            Relation::Joined
        } else if straight.significance().min(bent.significance()) >= SIGNIFICANT {
            Relation::Touching
        } else {
            Relation::Unclear
        }
    }
}

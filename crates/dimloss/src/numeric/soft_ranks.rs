//! Smooth ranks of one row's distances, and the gradient of a cost of those ranks, without a sort.
//!
//! The logarithms of the distances go into a histogram by linear interpolation. A blurred running sum
//! of it gives every rank, and the adjoint of the same steps gives the gradient.

use super::simd::{F32, ROUNDER, dispatch};
use pulp::{Simd, WithSimd};
use serde::{Deserialize, Serialize};

/// Distances too short for this many bins count as the shortest that fits.
const BINS: usize = 2048;
/// Keeps the logarithm of coinciding points finite, in a map of about unit size.
const LEAST_SQUARE: f32 = 1e-14;
/// The ranks at which a row reports its distances.
pub const LANDINGS: [f32; 2] = [4.0, 16.0];

/// A cost that is a sum over pairs of a function of their ranks in the data and in the map.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum RankCost {
    /// Less `auc_r_nx`, given the number of other points.
    AllScales { others: f32 },
    /// Less `q_nx`.
    Kept { k: f32 },
    /// The excess ranks of trustworthiness, with this `weight`, and of continuity, with the rest.
    Trust { k: f32, weight: f32 },
}

impl RankCost {
    /// Its slope in the map's `rank`, up to a constant factor, for a pair that the data ranks `truth`.
    #[inline(always)]
    fn slope<S: Simd>(self, truth: F32<S>, rank: F32<S>, sharp: bool) -> F32<S> {
        let (zero, one) = (rank.all(0.0), rank.all(1.0));
        match self {
            Self::AllScales { others } => {
                // A pair is lost at each size from its true rank up to its rank in the map.
                let (squared, far) = (rank * rank, truth * truth);
                let room = one.minus_product(rank, rank.all(1.0 / others)).max(rank.all(0.1));
                if sharp {
                    let q = far / squared;
                    let q = (q * q).min(rank.all(1e9));
                    return one / (squared * room * one.plus_product(q, q));
                }
                squared / (room * (squared * squared).plus_product(far, far))
            }
            Self::Kept { k } | Self::Trust { k, .. } => {
                // The step at k is softened to t²/(1 + t²), whose long tail still reaches a lost neighbour.
                let t = rank * rank.all(1.0 / (k + 0.5));
                let inside = one / one.plus_product(t, t);
                let edge = t * inside * inside * rank.all(2.0 / (k + 0.5));
                let Self::Trust { weight, .. } = self else {
                    return truth.if_below(rank.all(k + 0.5), edge, zero);
                };
                truth.if_below(
                    rank.all(k + 0.5),
                    rank.all(1.0 - weight) * (one - inside),
                    rank.all(weight) * (rank.all(k) - truth) * edge,
                )
            }
        }
    }
}

/// How ranks are smoothed.
#[derive(Clone, Copy)]
pub struct Blur {
    /// A bin's width, in the logarithm of distance.
    pub width: f32,
    /// Where the bins start, from 0 to 1. Changing it at every step evens out their edges.
    pub offset: f32,
    pub tail: f32,
    pub sharp: bool,
}

/// The other points as one row sees them, in arrays of whole vectors.
pub struct Entries<'a> {
    pub squares: &'a [f32],
    /// Ranks in the data; negative for padding and for the row itself.
    pub truths: &'a [f32],
    /// How many points each stands for when the others are ranked, and in the cost.
    pub masses: &'a [f32],
    pub weights: &'a [f32],
}

/// One thread's buffers.
pub struct SoftRanks {
    /// Each entry's bin, in the low bits.
    bins: Vec<f32>,
    fractions: Vec<f32>,
    /// What was read from each entry's bin: its value, and its rise.
    read: [Vec<f32>; 2],
    own: Vec<f32>,
    /// By bin: a total, and the part of it that belongs to the next bin.
    totals: Box<[[f32; 2]; BINS]>,
    table: Box<[[f32; 2]; BINS]>,
}

impl SoftRanks {
    pub fn new(len: usize) -> Self {
        let [bins, fractions, values, rises, own] = [(); 5].map(|()| vec![0.0; len]);
        Self {
            bins,
            fractions,
            read: [values, rises],
            own,
            totals: Box::new([[0.0; 2]; BINS]),
            table: Box::new([[0.0; 2]; BINS]),
        }
    }

    /// Writes the factor of `y_i − y_j` in the gradient for each entry, and returns the logarithms of
    /// the distances at the [`LANDINGS`].
    pub fn forces(&mut self, entries: Entries, cost: RankCost, blur: Blur, forces: &mut [f32]) -> [f32; 2] {
        dispatch(Kernel { ranks: self, entries, cost, blur, forces })
    }

    /// Fills the table with the blurred total of the `amounts` below each bin, and reads it.
    #[inline(always)]
    fn accumulate(&mut self, amounts: &[f32], count: usize, tail: f32) {
        let (totals, table) = (&mut *self.totals, &mut *self.table);
        totals[..count].fill([0.0; 2]);
        for ((bin, fraction), amount) in self.bins.iter().zip(&self.fractions).zip(amounts) {
            let total = &mut totals[bin.to_bits() as usize % BINS];
            *total = [total[0] + amount, total[1] + amount * fraction];
        }
        // The blur has exponential tails, which one pass in each direction adds.
        let (mut carried, mut below, mut trail) = (0.0, 0.0, 0.0);
        for ([total, passed], entry) in totals[..count].iter_mut().zip(table.iter_mut()) {
            (*total, carried) = (*total - *passed + carried, *passed);
            trail = tail * trail + *total + 1e-20;
            below += *total;
            entry[0] = below - 0.5 * trail;
        }
        let (mut trail, mut next) = (0.0, below);
        for ([total, _], entry) in totals[..count].iter().zip(table.iter_mut()).rev() {
            entry[0] += 0.5 * trail;
            (entry[1], next) = (next - entry[0], entry[0]);
            trail = tail * trail + (tail * total + 1e-20);
        }
        let [values, rises] = &mut self.read;
        for ((bin, value), rise) in self.bins[..amounts.len()].iter().zip(values).zip(rises) {
            [*value, *rise] = table[bin.to_bits() as usize % BINS];
        }
    }
}

struct Kernel<'a> {
    ranks: &'a mut SoftRanks,
    entries: Entries<'a>,
    cost: RankCost,
    blur: Blur,
    forces: &'a mut [f32],
}

impl WithSimd for Kernel<'_> {
    type Output = [f32; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f32; 2] {
        let Self { ranks, entries: Entries { squares, truths, masses, weights }, cost, blur, forces } = self;
        let (vectors, zero) = ((0..squares.len()).step_by(F32::<S>::LANES), F32::splat(simd, 0.0));
        let (mut low, mut high) = (zero.all(f32::MAX), zero);
        for at in vectors.clone() {
            let (square, truth) = (F32::load(simd, &squares[at..]), F32::load(simd, &truths[at..]));
            (low, high) =
                (low.min(truth.if_below(zero, low, square)), high.max(truth.if_below(zero, zero, square)));
        }
        let (scale, place) =
            (0.5 / blur.width, |square: f32| (square + LEAST_SQUARE).ln() * 0.5 / blur.width + blur.offset);
        let top = place(high.greatest()).ceil() + 1.0;
        let origin = (place(-(zero - low).greatest()).floor() - 1.0).max(top + 2.0 - BINS as f32);
        let count = (top - origin) as usize + 2;
        for at in vectors.clone() {
            let log = (F32::load(simd, &squares[at..]) + zero.all(LEAST_SQUARE)).ln();
            let place = zero
                .all(blur.offset - origin)
                .plus_product(log, zero.all(scale))
                .max(zero.all(0.25))
                .min(zero.all(top - origin));
            let bin = place - zero.all(0.5) + zero.all(ROUNDER);
            bin.store(&mut ranks.bins[at..]);
            (place - (bin - zero.all(ROUNDER))).store(&mut ranks.fractions[at..]);
        }

        ranks.accumulate(masses, count, blur.tail);
        let table = &ranks.table[..count - 1];
        let landings = LANDINGS.map(|rank| {
            let bin =
                table.partition_point(|entry| entry[0] < rank.min(0.75 * table[count - 2][0])).max(1) - 1;
            let within = ((rank - table[bin][0]) / table[bin][1].max(1e-9)).clamp(0.0, 1.0);
            (origin + bin as f32 + within - blur.offset) * blur.width
        });
        // `forces` first holds the slopes in the ranks, and `own` what they give through the entry's place.
        let mut own = std::mem::take(&mut ranks.own);
        for at in vectors.clone() {
            let rise = F32::load(simd, &ranks.read[1][at..]);
            let rank = F32::load(simd, &ranks.read[0][at..])
                .plus_product(rise, F32::load(simd, &ranks.fractions[at..]))
                + zero.all(0.5);
            let slope = F32::load(simd, &weights[at..])
                * cost.slope(F32::load(simd, &truths[at..]), rank, blur.sharp);
            slope.store(&mut forces[at..]);
            (slope * rise).store(&mut own[at..]);
        }
        // A point that moves away lowers the ranks of those that it passes.
        ranks.accumulate(&forces[..squares.len()], count, blur.tail);
        for at in vectors {
            let along = F32::load(simd, &own[at..])
                .minus_product(F32::load(simd, &masses[at..]), F32::load(simd, &ranks.read[1][at..]));
            (along / (zero.all(blur.width) * (F32::load(simd, &squares[at..]) + zero.all(LEAST_SQUARE))))
                .store(&mut forces[at..]);
        }
        ranks.own = own;
        landings
    }
}

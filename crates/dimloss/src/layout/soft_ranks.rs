//! Soft ranks of one row's distances, and the gradient of a loss of those ranks, without a sort.
//!
//! The logarithms of the distances go into a histogram by linear interpolation. A running sum
//! of it gives every rank, and the adjoint of the same steps gives the gradient.

use crate::numeric::simd::{F32, ROUNDER, dispatch};
use pulp::{Simd, WithSimd};
use serde::{Deserialize, Serialize};

/// The histogram's length. Distances too short to fit in it count as the shortest that does.
const BINS: usize = 2048;
/// Keeps the logarithm of coinciding points finite, in a map of about unit size.
const MIN_SQUARE: f32 = 1e-14;
/// The ranks at which a row's distances are read off, which give its local scale and its crowding.
pub const PROBE_RANKS: [f32; 2] = [4.0, 16.0];

/// A loss that is a sum over pairs of a function of their ranks in the data and in the map.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum RankLoss {
    /// Minus `auc_r_nx`, given the number of other points.
    #[serde(rename = "AllScales")]
    AucRNx { others: f32 },
    /// Minus `q_nx`.
    #[serde(rename = "Kept")]
    QNx { k: f32 },
    /// The excess ranks of trustworthiness, with this `weight`, and of continuity, with the rest.
    #[serde(rename = "Trust")]
    TrustContinuity { k: f32, weight: f32 },
}

impl RankLoss {
    /// The loss to descend at a `progress` from 0 to 1. Trustworthiness alone only repels, and would not
    /// show a point where to go, so it starts with an equal part of continuity.
    pub fn annealed(self, progress: f64) -> Self {
        let Self::TrustContinuity { k, weight } = self else { return self };
        Self::TrustContinuity { k, weight: weight.min(0.5 + 0.5 * progress as f32) }
    }

    /// The loss's derivative in a pair's `rank` in the map, up to a constant factor.
    #[inline(always)]
    fn slope<S: Simd>(self, data_rank: F32<S>, rank: F32<S>) -> F32<S> {
        let (zero, one) = (rank.all(0.0), rank.all(1.0));
        match self {
            Self::AucRNx { others } => {
                // A pair is lost at each size from its true rank up to its rank in the map, so a soft
                // gate opens at its true rank.
                let (room, ratio) =
                    (one.minus_product(rank, rank.all(1.0 / others)).max(rank.all(0.1)), data_rank / rank);
                let fourth = ((ratio * ratio) * (ratio * ratio)).min(rank.all(1e9));
                one / (rank * rank * room * one.plus_product(fourth, fourth))
            }
            Self::QNx { k } => {
                // The step at k is softened to t²/(1 + t²), whose long tail still reaches a lost neighbour.
                let t = rank * rank.all(1.0 / (k + 0.5));
                let inside = one / one.plus_product(t, t);
                data_rank.if_below(rank.all(k + 0.5), t * inside * inside * rank.all(2.0 / (k + 0.5)), zero)
            }
            Self::TrustContinuity { k, weight } => {
                // The step at k is softened only to t⁴/(1 + t⁴), or the many far intruders would outweigh
                // the near ones.
                let t = rank * rank.all(1.0 / (k + 0.5));
                let inside = one / one.plus_product(t * t, t * t);
                let edge = (t * inside) * (t * inside) * t * rank.all(4.0 / (k + 0.5));
                let intrusion = rank.all(weight) * (rank.all(k) - data_rank) * edge;
                // A lost neighbour that came back would push an intruder out, so it is attracted as for
                // `q_nx`.
                let near = one / one.plus_product(t, t);
                let pull = t * near * near * rank.all(30.0 * weight.powi(3));
                data_rank.if_below(
                    rank.all(k + 0.5),
                    pull.plus_product(rank.all(1.0 - weight), one - inside),
                    intrusion,
                )
            }
        }
    }
}

/// The histogram's bins, which set how soft the ranks are.
#[derive(Clone, Copy)]
pub struct Bandwidth {
    /// A bin's width, in the logarithm of distance.
    pub width: f32,
    /// Where the bins start, from 0 to 1. Changing it at every step evens out their edges.
    pub offset: f32,
}

/// One row's pairs with other points, in arrays of whole vectors.
pub struct RowPairs<'a> {
    /// Squared distances in the map.
    pub squares: &'a [f32],
    /// Ranks in the data.
    pub data_ranks: &'a [f32],
    /// How many points each stands for when the others are ranked; 0 for padding and for the row itself.
    pub masses: &'a [f32],
    /// How many points each stands for in the loss.
    pub weights: &'a [f32],
    /// Only this many of the first pairs have a weight, and this many of the first have no mass. Both are whole
    /// vectors.
    pub weighted: usize,
    pub massless: usize,
}

/// One thread's buffers for the soft ranks of a row.
pub struct SoftRanks {
    /// Each pair's bin, in the low bits of the float.
    bins: Vec<f32>,
    /// How far through its bin each pair lies.
    fractions: Vec<f32>,
    /// What `table` holds for each pair's bin: the values, and the rises.
    read: [Vec<f32>; 2],
    /// The part of each pair's gradient that comes through its own rank.
    own: Vec<f32>,
    /// By bin: a total, and the part of it that belongs to the next bin.
    totals: Box<[[f32; 2]; BINS]>,
    /// By bin: the running sum at its start, and how much that rises across it.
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

    /// Writes each pair's force, and returns the logarithms of the distances at the [`PROBE_RANKS`].
    pub fn forces(
        &mut self,
        pairs: RowPairs,
        loss: RankLoss,
        bandwidth: Bandwidth,
        forces: &mut [f32],
    ) -> [f32; 2] {
        dispatch(RankForces { ranks: self, pairs, loss, bandwidth, forces })
    }

    /// Deals the `amounts` of the pairs from `first` on into `totals`.
    #[inline(always)]
    fn deal(&mut self, first: usize, amounts: &[f32], count: usize) {
        let totals = &mut *self.totals;
        totals[..count].fill([0.0; 2]);
        for ((bin, fraction), amount) in self.bins[first..].iter().zip(&self.fractions[first..]).zip(amounts)
        {
            let total = &mut totals[bin.to_bits() as usize % BINS];
            *total = [total[0] + amount, total[1] + amount * fraction];
        }
    }

    /// Fills `table` with the total below each bin and half of that in it, if `VALUES`, and with how that rises.
    #[inline(always)]
    fn accumulate<const VALUES: bool>(&mut self, count: usize) {
        let (totals, table) = (&*self.totals, &mut *self.table);
        let (mut below, mut held) = (0.0, totals[0][0] - totals[0][1]);
        for (pair, entry) in totals[..count].windows(2).zip(table.iter_mut()) {
            let next = pair[1][0] - pair[1][1] + pair[0][1];
            *entry = [if VALUES { below + 0.5 * held } else { 0.0 }, 0.5 * (held + next)];
            (below, held) = (below + held, next);
        }
    }

    /// Copies the rise at each of some `pairs` to `read`, and the value too if `VALUES`.
    #[inline(always)]
    fn read<const VALUES: bool>(&mut self, pairs: std::ops::Range<usize>) {
        let [values, rises] = self.read.each_mut().map(|all| &mut all[pairs.clone()]);
        for ((bin, value), rise) in self.bins[pairs].iter().zip(values).zip(rises) {
            let entry = &self.table[bin.to_bits() as usize % BINS];
            *rise = entry[1];
            if VALUES {
                *value = entry[0];
            }
        }
    }
}

/// The vector code of [`SoftRanks::forces`].
struct RankForces<'a> {
    ranks: &'a mut SoftRanks,
    pairs: RowPairs<'a>,
    loss: RankLoss,
    bandwidth: Bandwidth,
    forces: &'a mut [f32],
}

impl WithSimd for RankForces<'_> {
    type Output = [f32; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f32; 2] {
        let Self { ranks, pairs, loss, bandwidth, forces } = self;
        let RowPairs { squares, data_ranks, masses, weights, weighted, massless } = pairs;
        let (len, lanes, zero) = (squares.len(), F32::<S>::LANES, F32::splat(simd, 0.0));
        let vectors = (0..len).step_by(lanes);
        // Ranks do not change below the nearest pair that has a mass, or beyond the farthest.
        let (mut low, mut high) = (zero.all(f32::MAX), zero);
        for at in (massless..len).step_by(lanes) {
            let (square, mass) = (F32::load(simd, &squares[at..]), F32::load(simd, &masses[at..]));
            (low, high) =
                (low.min(zero.if_below(mass, square, low)), high.max(zero.if_below(mass, square, zero)));
        }
        let (scale, place) = (0.5 / bandwidth.width, |square: f32| {
            (square + MIN_SQUARE).ln() * 0.5 / bandwidth.width + bandwidth.offset
        });
        let top = place(high.reduce_max()).ceil() + 2.0;
        let origin = (place(-(zero - low).reduce_max()).floor() - 2.0).max(top + 2.0 - BINS as f32);
        let count = (top - origin) as usize + 2;
        for at in vectors.clone() {
            let log = (F32::load(simd, &squares[at..]) + zero.all(MIN_SQUARE)).ln();
            let place = zero
                .all(bandwidth.offset - origin)
                .plus_product(log, zero.all(scale))
                .max(zero.all(0.25))
                .min(zero.all(top - origin));
            let bin = place - zero.all(0.5) + zero.all(ROUNDER);
            bin.store(&mut ranks.bins[at..]);
            (place - (bin - zero.all(ROUNDER))).store(&mut ranks.fractions[at..]);
        }

        ranks.deal(massless, &masses[massless..], count);
        ranks.accumulate::<true>(count);
        ranks.read::<true>(0..weighted);
        let table = &ranks.table[..count - 1];
        let probes = PROBE_RANKS.map(|rank| {
            let bin =
                table.partition_point(|entry| entry[0] < rank.min(0.75 * table[count - 2][0])).max(1) - 1;
            let within = ((rank - table[bin][0]) / table[bin][1].max(1e-9)).clamp(0.0, 1.0);
            (origin + bin as f32 + within - bandwidth.offset) * bandwidth.width
        });
        // `forces` first holds the loss's derivatives in the ranks.
        ranks.own[weighted..len].fill(0.0);
        for at in (0..weighted).step_by(lanes) {
            let rise = F32::load(simd, &ranks.read[1][at..]);
            let rank = F32::load(simd, &ranks.read[0][at..])
                .plus_product(rise, F32::load(simd, &ranks.fractions[at..]))
                + zero.all(0.5);
            let slope =
                F32::load(simd, &weights[at..]) * loss.slope(F32::load(simd, &data_ranks[at..]), rank);
            slope.store(&mut forces[at..]);
            (slope * rise).store(&mut ranks.own[at..]);
        }
        // A point that moves away lowers the ranks of those that it passes.
        ranks.deal(0, &forces[..weighted], count);
        ranks.accumulate::<false>(count);
        ranks.read::<false>(massless..len);
        for at in vectors {
            let along = F32::load(simd, &ranks.own[at..])
                .minus_product(F32::load(simd, &masses[at..]), F32::load(simd, &ranks.read[1][at..]));
            (along / (zero.all(bandwidth.width) * (F32::load(simd, &squares[at..]) + zero.all(MIN_SQUARE))))
                .store(&mut forces[at..]);
        }

        probes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Matrix;
    use crate::testing::{assert_gradient, normal};

    const BANDWIDTH: Bandwidth = Bandwidth { width: 0.25, offset: 0.3 };

    /// Each distance's smooth rank, by a sum over all pairs.
    fn plain_ranks(distances: &[f64], masses: &[f32]) -> Vec<f64> {
        let shares = |distance: f64| {
            let place = distance.ln() / f64::from(BANDWIDTH.width) + f64::from(BANDWIDTH.offset);
            [(place.floor(), 1.0 - place.rem_euclid(1.0)), (place.floor() + 1.0, place.rem_euclid(1.0))]
        };
        let beyond = |own: f64, other: f64| {
            let pairs = shares(own).into_iter().flat_map(|a| shares(other).map(|b| (a, b)));
            pairs.map(|(a, b)| a.1 * b.1 * (0.5 + 0.5 * (a.0 - b.0).clamp(-1.0, 1.0))).sum::<f64>()
        };
        let rank = |&own: &f64| {
            0.5 + distances
                .iter()
                .zip(masses)
                .map(|(&other, &mass)| f64::from(mass) * beyond(own, other))
                .sum::<f64>()
        };
        distances.iter().map(rank).collect()
    }

    /// A pair's loss, which for two of the measures is an integral over the sizes up to its rank.
    fn plain_cost(loss: RankLoss, data_rank: f64, rank: f64) -> f64 {
        let inside = |size: f64, power: i32| 1.0 / (1.0 + (size / 5.5).powi(power));
        let area = |height: &dyn Fn(f64) -> f64| {
            (0..2000).map(|step| height((f64::from(step) + 0.5) * rank / 2e3)).sum::<f64>() * rank / 2e3
        };
        match loss {
            RankLoss::QNx { .. } => f64::from(data_rank <= 5.0) * (1.0 - inside(rank, 2)),
            RankLoss::TrustContinuity { .. } if data_rank <= 5.0 => {
                0.75 * area(&|size| 1.0 - inside(size, 4)) + 30.0 / 64.0 * 2.75 * (1.0 - inside(rank, 2))
            }
            RankLoss::TrustContinuity { .. } => 0.25 * (data_rank - 5.0) * inside(rank, 4),
            RankLoss::AucRNx { .. } => {
                area(&|size| 1.0 / (size * size * (1.0 - size / 1e3) * (1.0 + (data_rank / size).powi(8))))
            }
        }
    }

    #[test]
    fn the_forces_are_the_slopes_of_a_plain_sum() {
        let distances = Matrix::from_fn(48, 1, |row, _| normal(1, 1, row as u64)[(0, 0)].exp());
        let squares: Vec<f32> = distances.values().iter().map(|distance| distance.powi(2) as f32).collect();
        let [data_ranks, masses, weights] =
            [48, 3, 2].map(|cycle| (0..48).map(|at| (1 + at % cycle) as f32).collect::<Vec<_>>());
        for loss in [
            RankLoss::AucRNx { others: 1e3 },
            RankLoss::QNx { k: 5.0 },
            RankLoss::TrustContinuity { k: 5.0, weight: 0.25 },
        ] {
            let plain = |distances: &Matrix| {
                let ranks =
                    plain_ranks(distances.values(), &masses).into_iter().zip(&data_ranks).zip(&weights);
                ranks
                    .map(|((rank, &data_rank), &weight)| {
                        f64::from(weight) * plain_cost(loss, data_rank.into(), rank)
                    })
                    .sum::<f64>()
            };
            crate::numeric::simd::on_each_width(|| {
                let (pairs, mut forces) = (
                    RowPairs {
                        squares: &squares,
                        data_ranks: &data_ranks,
                        masses: &masses,
                        weights: &weights,
                        weighted: 48,
                        massless: 0,
                    },
                    [0.0; 48],
                );
                SoftRanks::new(48).forces(pairs, loss, BANDWIDTH, &mut forces);
                let gradient = Matrix::from_fn(48, 1, |row, _| f64::from(forces[row]) * distances[(row, 0)]);
                assert_gradient(plain, &distances, plain(&distances), &gradient);
            });
        }
    }
}

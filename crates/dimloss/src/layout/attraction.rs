//! t-SNE's attraction among near neighbours. Each point's strongest links are kept apart from the rest, and can stand
//! for them all while the map is still rough.

use super::gradient::PairLoss;
use super::losses::StudentT;
use crate::Run;
use crate::numeric::simd::{F32, GROUP};
use crate::numeric::sparse::SparseSymmetric;
use pulp::{Simd, WithSimd};

pub const ROWS_PER_TASK: usize = 512;
const STRONG_LINKS: usize = 2 * GROUP;

/// A vector of links: their far ends, and their affinities.
type LinkGroup = ([u32; GROUP], [f32; GROUP]);

/// The links of one task's points.
#[derive(Default)]
pub struct Links {
    /// The strong links of each point in turn, and the weak.
    groups: [Vec<LinkGroup>; 2],
    /// For each point, where its groups of either kind end.
    ends: Vec<[usize; 2]>,
    /// For each point, its whole affinity over that of its strong links.
    factors: Vec<f32>,
}

impl Links {
    /// The links of each task, when the point i is the row `rows[i]` of the `affinities`.
    pub fn of(affinities: &SparseSymmetric, rows: &[usize], run: &Run) -> Vec<Self> {
        let mut points = vec![0; rows.len()];
        rows.iter().zip(0..).for_each(|(&row, point)| points[row] = point);
        run.cores.map(rows.chunks(ROWS_PER_TASK), |rows| {
            let (mut links, mut own) = (Self::default(), Vec::new());
            for &row in rows {
                own.clear();
                own.extend(affinities.links(row).map(|(other, weight)| (points[other], weight)));
                if own.len() > STRONG_LINKS {
                    own.select_nth_unstable_by(STRONG_LINKS, |a, b| b.1.total_cmp(&a.1));
                }
                for (at, group) in own.as_chunks::<GROUP>().0.iter().enumerate() {
                    links.groups[usize::from(at * GROUP >= STRONG_LINKS)]
                        .push((group.map(|link| link.0), group.map(|link| link.1)));
                }
                let total = |count: usize| own.iter().take(count).map(|link| link.1).sum::<f32>();
                links.factors.push(total(own.len()) / total(STRONG_LINKS).max(f32::MIN_POSITIVE));
                links.ends.push(links.groups.each_ref().map(Vec::len));
            }
            links.groups.iter_mut().for_each(Vec::shrink_to_fit);
            links
        })
    }
}

/// Writes the attraction on each of a task's points, the `first` of which has this index.
pub struct Attraction<'a, const D: usize> {
    pub loss: StudentT,
    pub points: &'a [[f32; D]],
    pub first: usize,
    pub links: &'a Links,
    /// Whether the weak links are taken too.
    pub all: bool,
    pub pulls: &'a mut [[f32; D]],
}

impl<const D: usize> WithSimd for Attraction<'_, D> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { loss, points, first, links, all, pulls } = self;
        let (zero, mut starts, mut places) = (F32::splat(simd, 0.0), [0; 2], Vec::new());
        for (((pull, own), &ends), &factor) in
            pulls.iter_mut().zip(&points[first..]).zip(&links.ends).zip(&links.factors)
        {
            let weak = if all { &links.groups[1][starts[1]..ends[1]] } else { &[] };
            let kinds = [&links.groups[0][starts[0]..ends[0]], weak];
            // All the far ends are fetched first, since a vector cannot be loaded from numbers that were just stored.
            places.resize(places.len().max(kinds[0].len() + weak.len()), [[0.0; GROUP]; D]);
            let mut at = 0;
            for groups in kinds {
                for ((others, _), places) in groups.iter().zip(&mut places[at..]) {
                    for (lane, &other) in others.iter().enumerate() {
                        let point = points[other as usize];
                        for axis in 0..D {
                            places[axis][lane] = point[axis];
                        }
                    }
                }
                at += groups.len();
            }
            let mut sums = [zero; D];
            at = 0;
            for groups in kinds {
                for ((_, weights), places) in groups.iter().zip(&places[at..]) {
                    for lane in (0..GROUP).step_by(F32::<S>::LANES) {
                        let (mut steps, mut squared) = ([zero; D], zero);
                        for axis in 0..D {
                            steps[axis] = zero.all(own[axis]) - F32::load(simd, &places[axis][lane..]);
                            squared = squared.plus_product(steps[axis], steps[axis]);
                        }
                        let (_, [force, _]) = loss.pair(F32::load(simd, &weights[lane..]), squared);
                        for axis in 0..D {
                            sums[axis] = sums[axis].plus_product(force, steps[axis]);
                        }
                    }
                }
                at += groups.len();
            }
            for axis in 0..D {
                pull[axis] = sums[axis].sum() * if all { 1.0 } else { factor };
            }
            starts = ends;
        }
    }
}

//! UMAP's stochastic descent: edges are sampled in proportion to their weight, and each sample is
//! followed by a few repulsions from random points.
//!
//! An epoch's forces are all taken at the positions that the points had at its start, and Adam then makes
//! one step of their sum. So points can fill the lanes of a vector and the threads, and the result depends
//! on neither. Stepping after each edge, while the other points stay put, would favour the last edge.

use super::density::DensityTerm;
use super::gradient::PairLoss;
use super::losses::{CLIP, UmapLoss};
use crate::exec::random::Stream;
use crate::numeric::adam::Adam;
use crate::numeric::simd::{F32, dispatch};
use crate::numeric::sparse::SparseSymmetric;
use crate::{Matrix, Run};
use pulp::{Simd, WithSimd};
use rand::RngExt;

/// How many points are updated together, one in each vector lane.
const BATCH: usize = 64;
const BATCHES_PER_TASK: usize = 4;
/// A weight of 1 in fixed point. Such an edge is sampled in every epoch.
const FULL_WEIGHT: u32 = 1 << 16;

/// Adam's memory is short, since the forces change from one epoch to the next.
const ADAM_BETAS: [f64; 2] = [0.5, 0.9];

type Lanes = [f32; BATCH];

/// The settings of the descent, which umap-learn calls `optimize_layout`.
pub struct UmapSgd {
    pub loss: UmapLoss,
    pub n_epochs: usize,
    pub learning_rate: f32,
    pub negative_sample_rate: usize,
    pub repulsion_strength: f32,
}

/// The graph with its points in order of degree, so that those of a batch have about as much to do.
struct DegreeOrder {
    order: Vec<usize>,
    /// Each point's edges: the place of the far end in `order`, and the weight in fixed point.
    links: Vec<Vec<(u32, u32)>>,
}

impl DegreeOrder {
    fn new(graph: &SparseSymmetric, run: &Run) -> Self {
        let (mut order, mut places) = ((0..graph.len()).collect::<Vec<_>>(), vec![0; graph.len()]);
        order.sort_by_cached_key(|&row| std::cmp::Reverse(graph.degree(row).to_bits()));
        order.iter().zip(0..).for_each(|(&row, place)| places[row] = place);
        let links = run.cores.map(&order, |&row| {
            let fixed =
                graph.links(row).map(|(other, weight)| (places[other], (weight * FULL_WEIGHT as f32) as u32));
            fixed.filter(|link| link.1 > 0).collect()
        });
        Self { order, links }
    }

    /// The map whose `axes` are in this order.
    fn map_of(&self, axes: &[Vec<f32>]) -> Matrix {
        let mut map = Matrix::zeros(self.order.len(), axes.len());
        for (place, &row) in self.order.iter().enumerate() {
            map.row_mut(row).iter_mut().zip(axes).for_each(|(value, axis)| *value = axis[place].into());
        }
        map
    }
}

impl UmapSgd {
    pub fn descend(
        &self,
        graph: &SparseSymmetric,
        start: &Matrix,
        density: Option<&DensityTerm>,
        run: &Run,
    ) -> Matrix {
        let (n, dims, sorted) = (start.rows(), start.columns(), DegreeOrder::new(graph, run));
        // Each axis repeats its first points after its last, so that a whole batch can be read from any
        // offset.
        let mut axes: Vec<Vec<f32>> = (0..dims)
            .map(|axis| (0..n + BATCH).map(|at| start[(sorted.order[at % n], axis)] as f32).collect())
            .collect();
        let (mut moved, seed) = (vec![[0.0; BATCH]; n.div_ceil(BATCH) * dims], run.rng(Stream::Fit).random());
        let mut adams: Vec<Adam> =
            (0..n.div_ceil(BATCH)).map(|_| Adam::with_betas(BATCH * dims, ADAM_BETAS)).collect();
        run.begin("umap", self.n_epochs);
        for epoch in 0..self.n_epochs {
            let density = density.filter(|term| term.applies_at((epoch + 1) as f64 / self.n_epochs as f64));
            let density_slopes =
                density.map(|term| term.slopes(graph, &sorted.map_of(&axes), self.loss, run));
            let tasks =
                moved.chunks_mut(BATCHES_PER_TASK * dims).zip(adams.chunks_mut(BATCHES_PER_TASK)).enumerate();
            let rate = self.learning_rate * (1.0 - epoch as f32 / self.n_epochs as f32);
            run.cores.map_with(
                tasks,
                usize::MAX,
                <(Vec<_>, Vec<f64>)>::default,
                |(sampled, steps), (task, (batches, adams))| {
                    let mut rng = crate::exec::random::seeded_rng(seed, (epoch * n + task) as u64);
                    for ((own, adam), first) in batches
                        .chunks_mut(dims)
                        .zip(adams)
                        .zip((task * BATCHES_PER_TASK * BATCH..).step_by(BATCH))
                    {
                        own.iter_mut()
                            .zip(&axes)
                            .for_each(|(own, axis)| own.copy_from_slice(&axis[first..][..BATCH]));
                        let counts =
                            sample_edges(&sorted.links[first..n.min(first + BATCH)], epoch as u32, sampled);
                        let draw_negatives = || rng.random_range(0..n as u32) as usize;
                        let slopes = dispatch(BatchEpoch {
                            sgd: self,
                            axes: &axes,
                            own,
                            sampled,
                            counts,
                            draw_negatives,
                        });
                        steps.clear();
                        steps.extend(slopes.as_flattened().iter().map(|&slope| f64::from(slope)));
                        if let Some(slopes) = &density_slopes {
                            for (lane, &row) in sorted.order[first..].iter().take(BATCH).enumerate() {
                                (0..dims).for_each(|axis| steps[axis * BATCH + lane] += slopes[(row, axis)]);
                            }
                        }
                        adam.precondition(steps);
                        own.as_flattened_mut()
                            .iter_mut()
                            .zip(&*steps)
                            .for_each(|(place, &step)| *place -= rate * step as f32);
                    }
                },
            );
            for (at, axis) in axes.iter_mut().enumerate() {
                axis.chunks_exact_mut(BATCH)
                    .zip(moved.chunks(dims))
                    .for_each(|(to, batch)| to.copy_from_slice(&batch[at]));
                (n..n + BATCH).for_each(|past| axis[past] = axis[past - n]);
            }
            run.advance(1);
        }
        sorted.map_of(&axes)
    }
}

/// Writes the far end of the t-th edge that this epoch samples for each point to `sampled[t]`, and returns
/// how many edges each point has there.
fn sample_edges(members: &[Vec<(u32, u32)>], epoch: u32, sampled: &mut Vec<[u32; BATCH]>) -> [u32; BATCH] {
    sampled.resize(sampled.len().max(members.iter().map(Vec::len).max().unwrap_or(0)), [0; BATCH]);
    let mut counts = [0; BATCH];
    for (lane, links) in members.iter().enumerate() {
        let mut count = 0;
        for &(other, weight) in links {
            sampled[count][lane] = other;
            count += usize::from(weight.wrapping_mul(epoch + 1) % FULL_WEIGHT < weight);
        }
        counts[lane] = count as u32;
    }
    counts
}

/// Sums the gradient of one batch over an epoch.
struct BatchEpoch<'a, R> {
    sgd: &'a UmapSgd,
    axes: &'a [Vec<f32>],
    own: &'a [Lanes],
    sampled: &'a [[u32; BATCH]],
    counts: [u32; BATCH],
    /// Draws the offset of a batch of consecutive points, which serve as negative samples.
    draw_negatives: R,
}

impl<R: FnMut() -> usize> WithSimd for BatchEpoch<'_, R> {
    type Output = Vec<Lanes>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Vec<Lanes> {
        let UmapSgd { loss, negative_sample_rate, repulsion_strength, .. } = *self.sgd;
        let [mut steps, mut slopes] = [(); 2].map(|()| vec![[0.0; BATCH]; self.own.len()]);
        for turn in 0..self.counts.iter().copied().max().unwrap_or(0) {
            let (mut pulls, mut pushes) = ([0.0; BATCH], [0.0; BATCH]);
            for ((pull, push), count) in pulls.iter_mut().zip(&mut pushes).zip(self.counts) {
                // The edge is sampled from its other end too.
                (*pull, *push) = if turn < count { (2.0, 1.0) } else { (0.0, 0.0) };
            }
            for ((steps, own), axis) in steps.iter_mut().zip(self.own).zip(self.axes) {
                for ((step, own), &other) in steps.iter_mut().zip(own).zip(&self.sampled[turn as usize]) {
                    *step = own - axis[other as usize];
                }
            }
            add_slopes::<S, 0>(simd, loss, 1.0, &pulls, &steps, &mut slopes);
            for _ in 0..negative_sample_rate {
                let first = (self.draw_negatives)();
                for ((steps, own), axis) in steps.iter_mut().zip(self.own).zip(self.axes) {
                    for ((step, own), other) in steps.iter_mut().zip(own).zip(&axis[first..][..BATCH]) {
                        *step = own - other;
                    }
                }
                add_slopes::<S, 1>(simd, loss, repulsion_strength, &pushes, &steps, &mut slopes);
            }
        }
        slopes
    }
}

/// Adds the clipped gradient of one term of the loss, so many `times` in each lane. `steps` are the `y_i −
/// y_j`.
#[inline(always)]
fn add_slopes<S: Simd, const TERM: usize>(
    simd: S,
    loss: UmapLoss,
    weight: f32,
    times: &Lanes,
    steps: &[Lanes],
    slopes: &mut [Lanes],
) {
    let (lanes, zero, mut forces) = (F32::<S>::LANES, F32::splat(simd, 0.0), [0.0; BATCH]);
    for steps in steps {
        for (square, step) in forces.iter_mut().zip(steps) {
            *square += step * step;
        }
    }
    for lane in (0..BATCH).step_by(lanes) {
        (zero.all(weight) * loss.pair(zero.all(1.0), F32::load(simd, &forces[lane..])).1[TERM])
            .store(&mut forces[lane..]);
    }
    for (slopes, steps) in slopes.iter_mut().zip(steps) {
        for lane in (0..BATCH).step_by(lanes) {
            let slope = F32::load(simd, &forces[lane..]) * F32::load(simd, &steps[lane..]);
            let clipped = slope.max(zero.all(-CLIP)).min(zero.all(CLIP));
            F32::load(simd, &slopes[lane..])
                .plus_product(F32::load(simd, &times[lane..]), clipped)
                .store(&mut slopes[lane..]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edge_is_sampled_in_proportion_to_its_weight() {
        let (links, mut sampled, mut times) =
            ([vec![(0, FULL_WEIGHT), (1, FULL_WEIGHT / 4), (2, FULL_WEIGHT / 1000)]], Vec::new(), [0; 3]);
        for epoch in 0..200 {
            let count = sample_edges(&links, epoch, &mut sampled)[0];
            sampled[..count as usize].iter().for_each(|turn| times[turn[0] as usize] += 1);
        }
        assert_eq!(times, [200, 50, 0]);
    }

    #[test]
    fn every_width_gives_the_plain_slope() {
        struct Both;
        impl WithSimd for Both {
            type Output = [f32; 2];

            fn with_simd<S: Simd>(self, simd: S) -> [f32; 2] {
                let (loss, [mut near, mut far]) = (UmapLoss { a: 1.0, b: 1.0 }, [[[2.0; BATCH]]; 2]);
                add_slopes::<S, 0>(simd, loss, 1.0, &[0.5; BATCH], &[[2.0; BATCH]], &mut near);
                add_slopes::<S, 1>(simd, loss, 100.0, &[0.5; BATCH], &[[2.0; BATCH]], &mut far);
                [near[0][BATCH - 1], far[0][BATCH - 1]]
            }
        }
        crate::numeric::simd::on_each_width(|| {
            // The slope of ln(1 + y²) at 2 is 0.8. The repulsion's, −20, is clipped.
            let [near, far] = dispatch(Both);
            assert!((near - 2.4).abs() < 1e-3 && far == 0.0, "{near} {far}");
        });
    }
}

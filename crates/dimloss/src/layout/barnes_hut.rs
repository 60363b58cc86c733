//! t-SNE's repulsion among many points, by a tree (Barnes & Hut 1986).
//!
//! The tree splits at medians. A group of neighbouring points walks it together, and is then repelled by
//! one list of sources, with a point of the group in each vector lane.

use super::gradient::PairLoss;
use super::losses::StudentT;
use crate::Run;
use crate::numeric::simd::{F32, GROUP, dispatch};
use pulp::{Simd, WithSimd};

const LEAF_SIZE: usize = 4;
/// The kernel is smooth within this squared distance, so a small node can be summarised even at close
/// range.
const SMOOTH_SQUARED_RADIUS: f32 = 0.25;
const GROUPS_PER_TASK: usize = 32;

pub struct BarnesHutTree<const D: usize> {
    /// The points, with their indices, in the order of the leaves.
    points: Vec<([f32; D], u32)>,
    /// In depth-first order: each node comes before its two children.
    nodes: Vec<Node<D>>,
    /// Barnes and Hut's θ.
    angle: f32,
    /// The position and mass of each node, and then of each point.
    sources: Vec<([f32; D], f32)>,
    /// For each task, the sources that stand for all the points as seen from each of its groups. They are listed once.
    interactions: Vec<Vec<Vec<u32>>>,
}

#[derive(Clone, Copy)]
struct Node<const D: usize> {
    centre: [f32; D],
    /// The square of the longest side of its bounding box.
    size: f32,
    first: u32,
    count: u32,
    /// The first node after this one's descendants.
    next: u32,
}

/// A bounding box, as its lowest and its highest corner.
type Bounds<const D: usize> = [[f32; D]; 2];

fn bounds<const D: usize>(points: &[([f32; D], u32)]) -> Bounds<D> {
    points.iter().fold([points[0].0; 2], |bounds, point| union(bounds, [point.0; 2]))
}

#[inline(always)]
fn union<const D: usize>(mut a: Bounds<D>, b: Bounds<D>) -> Bounds<D> {
    for axis in 0..D {
        a[0][axis] = if b[0][axis] < a[0][axis] { b[0][axis] } else { a[0][axis] };
        a[1][axis] = if b[1][axis] > a[1][axis] { b[1][axis] } else { a[1][axis] };
    }
    a
}

impl<const D: usize> BarnesHutTree<D> {
    pub fn new(points: &[[f32; D]], angle: f32) -> Self {
        let mut tree = Self {
            points: points.iter().copied().zip(0..).collect(),
            nodes: Vec::new(),
            angle,
            sources: Vec::new(),
            interactions: Vec::new(),
        };
        tree.split(0, points.len());
        tree
    }

    fn split(&mut self, first: usize, count: usize) {
        let own = self.nodes.len();
        self.nodes.push(Node {
            centre: [0.0; D],
            size: 0.0,
            first: first as u32,
            count: count as u32,
            next: 0,
        });
        if count > LEAF_SIZE {
            let points = &mut self.points[first..first + count];
            let [low, high] = bounds(points);
            let axis = (0..D).max_by(|&a, &b| (high[a] - low[a]).total_cmp(&(high[b] - low[b]))).unwrap_or(0);
            let half = if count > GROUP { count.div_ceil(GROUP) / 2 * GROUP } else { count / 2 };
            points.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            self.split(first, half);
            self.split(first + half, count - half);
        }
        self.nodes[own].next = self.nodes.len() as u32;
    }

    /// Sets the centre and size of a node and its descendants from where their points now are.
    fn refit(&mut self, at: usize) -> Bounds<D> {
        let Node { first, count, .. } = self.nodes[at];
        let (centre, [low, high]) = if count as usize <= LEAF_SIZE {
            let points = &self.points[first as usize..][..count as usize];
            let mean = |axis: usize| points.iter().map(|point| point.0[axis]).sum::<f32>() / count as f32;
            (std::array::from_fn(mean), bounds(points))
        } else {
            let second = self.nodes[at + 1].next as usize;
            let both = union(self.refit(at + 1), self.refit(second));
            let (a, b) = (self.nodes[at + 1], self.nodes[second]);
            let share = b.count as f32 / count as f32;
            (std::array::from_fn(|axis| a.centre[axis] + share * (b.centre[axis] - a.centre[axis])), both)
        };
        let side = (0..D).fold(0.0, |side, axis| (high[axis] - low[axis]).max(side));
        (self.nodes[at].centre, self.nodes[at].size) = (centre, side * side);
        [low, high]
    }

    /// The points' indices, in an order in which near ones are mostly near.
    pub fn order(&self) -> impl Iterator<Item = usize> {
        self.points.iter().map(|point| point.1 as usize)
    }

    /// Writes each point's repulsion, not yet normalised, and returns the normaliser Z: the kernel's sum
    /// over ordered pairs. The points may have moved a little since the tree was built.
    pub fn negative_gradient(
        &mut self,
        points: &[[f32; D]],
        loss: StudentT,
        out: &mut [[f32; D]],
        run: &Run,
    ) -> f64 {
        self.points.iter_mut().for_each(|(point, index)| *point = points[*index as usize]);
        self.refit(0);
        self.sources.clear();
        self.sources.extend(self.nodes.iter().map(|node| (node.centre, node.count as f32)));
        self.sources.extend(self.points.iter().map(|point| (point.0, 1.0)));
        let mut interactions = std::mem::take(&mut self.interactions);
        interactions.resize_with(points.len().div_ceil(GROUPS_PER_TASK * GROUP), || {
            vec![Vec::new(); GROUPS_PER_TASK]
        });
        let tasks = self.points.chunks(GROUPS_PER_TASK * GROUP).zip(&mut interactions);
        let tasks = run.cores.map(tasks, |(task, lists)| {
            let (mut total, mut forces) = (0.0, Vec::with_capacity(task.len()));
            for (group, met) in task.chunks(GROUP).zip(lists) {
                if met.is_empty() {
                    self.gather(bounds(group), met);
                }
                total +=
                    dispatch(Repulsion { loss, group, sources: &self.sources, met, forces: &mut forces });
            }
            (total, forces)
        });
        self.interactions = interactions;
        let forces = tasks.iter().flat_map(|task| &task.1);
        self.points.iter().zip(forces).for_each(|((_, index), force)| out[*index as usize] = *force);
        // Every point has met itself, at a kernel of 1.
        (tasks.iter().map(|task| task.0).sum::<f64>() - points.len() as f64).max(1e-9)
    }

    /// Lists the sources that stand for all the points, as seen from anywhere within the bounds.
    fn gather(&self, [low, high]: Bounds<D>, sources: &mut Vec<u32>) {
        let mut at = 0;
        while let Some(node) = self.nodes.get(at) {
            let mut squared = SMOOTH_SQUARED_RADIUS;
            for axis in 0..D {
                let (below, above) = (low[axis] - node.centre[axis], node.centre[axis] - high[axis]);
                let outside = if below > above { below } else { above };
                let gap = if outside > 0.0 { outside } else { 0.0 };
                squared += gap * gap;
            }
            if node.size < self.angle * self.angle * squared {
                sources.push(at as u32);
                at = node.next as usize;
                continue;
            }
            if node.count as usize <= LEAF_SIZE {
                let first = self.nodes.len() as u32 + node.first;
                sources.extend(first..first + node.count);
            }
            at += 1;
        }
    }
}

/// Appends the repulsion on each point of a `group` by the `sources` that it has `met`, and returns the kernel's sum.
struct Repulsion<'a, const D: usize> {
    loss: StudentT,
    group: &'a [([f32; D], u32)],
    sources: &'a [([f32; D], f32)],
    met: &'a [u32],
    forces: &'a mut Vec<[f32; D]>,
}

impl<const D: usize> WithSimd for Repulsion<'_, D> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let zero = F32::splat(simd, 0.0);
        let place = |axis: usize, lane: usize| self.group[lane.min(self.group.len() - 1)].0[axis];
        let places: [[f32; GROUP]; D] =
            std::array::from_fn(|axis| std::array::from_fn(|lane| place(axis, lane)));
        let (mut pushes, mut totals) = ([[0.0; GROUP]; D], [0.0; GROUP]);
        for lane in (0..GROUP).step_by(F32::<S>::LANES) {
            let (mut own, mut sums, mut total) = ([zero; D], [zero; D], zero);
            for axis in 0..D {
                own[axis] = F32::load(simd, &places[axis][lane..]);
            }
            for &met in self.met {
                let (source, mass) = &self.sources[met as usize];
                let (mut steps, mut squared) = (own, zero);
                for axis in 0..D {
                    steps[axis] = own[axis] - zero.all(source[axis]);
                    squared = squared.plus_product(steps[axis], steps[axis]);
                }
                let ([_, kernel], [_, force]) = self.loss.pair(zero, squared);
                total = total.plus_product(kernel, zero.all(*mass));
                for axis in 0..D {
                    sums[axis] = sums[axis].plus_product(force * zero.all(*mass), steps[axis]);
                }
            }
            total.store(&mut totals[lane..]);
            for axis in 0..D {
                sums[axis].store(&mut pushes[axis][lane..]);
            }
        }
        self.forces.extend((0..self.group.len()).map(|lane| std::array::from_fn(|axis| pushes[axis][lane])));
        totals[..self.group.len()].iter().map(|&total| f64::from(total)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_nears_the_plain_sums_and_equals_them_at_no_angle() {
        let cloud = crate::testing::normal(1003, 3, 1);
        let points: Vec<[f32; 3]> =
            (0..1003).map(|row| [0, 1, 2].map(|axis| 9.0 * cloud[(row, axis)] as f32)).collect();
        let (mut total, mut plain) = (-1003.0, vec![[0f64; 3]; 1003]);
        for (own, force) in points.iter().zip(&mut plain) {
            for other in &points {
                let steps = [0, 1, 2].map(|axis| f64::from(own[axis] - other[axis]));
                let base = 1.0 + steps.iter().map(|step| step * step).sum::<f64>() / 2.0;
                total += base.powf(-1.5);
                (0..3).for_each(|axis| force[axis] += base.powf(-2.5) * steps[axis]);
            }
        }
        crate::numeric::simd::on_each_width(|| {
            for (angle, slack) in [(0.0, 1e-4), (0.5, 0.02)] {
                let mut found = vec![[0.0; 3]; 1003];
                let sum = BarnesHutTree::new(&points, angle).negative_gradient(
                    &points,
                    StudentT { dof: 2.0 },
                    &mut found,
                    &Run::new().threads(1),
                );
                let pairs = found.as_flattened().iter().zip(plain.as_flattened());
                let [error, size] = pairs.fold([0.0; 2], |[error, size], (&a, b)| {
                    [error + (f64::from(a) - b).powi(2), size + b * b]
                });
                assert!(
                    (sum / total - 1.0).abs() < slack && (error / size).sqrt() < slack,
                    "{angle}: {sum} {error}"
                );
            }
        });
    }
}

//! Finds every point's nearest others in a map of up to three dimensions, by a k-d tree (Friedman, Bentley & Finkel
//! 1977). The points of a leaf search together, one in each vector lane.

use crate::Matrix;
use crate::numeric::simd::{F32, GROUP, dispatch};
use pulp::{Simd, WithSimd};

pub(crate) const MAX_DIMS: usize = 3;

type Place = [f32; MAX_DIMS];
type Lanes = [f32; GROUP];

/// Some rows of a map, in single precision. Every leaf but the last has [`GROUP`] of them.
pub(crate) struct KdTree {
    points: Vec<(Place, u32)>,
    /// In depth-first order, so that a node's first child follows it.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    low: Place,
    high: Place,
    first: usize,
    count: usize,
    second_child: usize,
}

/// What a leaf's search finds: for each rank in turn, and each point of the leaf, a squared distance and a row.
#[derive(Default)]
pub(crate) struct LeafNeighbors {
    squares: Vec<Lanes>,
    /// The bits of a `u32`, so that one vector type moves both.
    rows: Vec<Lanes>,
}

impl LeafNeighbors {
    /// The nearest of the leaf's point in this `lane`, in order, with their squared distances.
    pub fn of(&self, lane: usize) -> impl Iterator<Item = (u32, f32)> {
        self.rows.iter().zip(&self.squares).map(move |(rows, squares)| (rows[lane].to_bits(), squares[lane]))
    }
}

impl Node {
    fn around(points: &[(Place, u32)], first: usize) -> Self {
        let (mut low, mut high) = (points[0].0, points[0].0);
        for (place, _) in points {
            for axis in 0..MAX_DIMS {
                low[axis] = if place[axis] < low[axis] { place[axis] } else { low[axis] };
                high[axis] = if place[axis] > high[axis] { place[axis] } else { high[axis] };
            }
        }
        Self { low, high, first, count: points.len(), second_child: 0 }
    }

    /// The least squared distance from a point of one box to a point of the other.
    #[inline(always)]
    fn gap(&self, other: &Self) -> f32 {
        let side =
            |axis: usize| (self.low[axis] - other.high[axis]).max(other.low[axis] - self.high[axis]).max(0.0);
        (0..MAX_DIMS).map(|axis| side(axis) * side(axis)).sum()
    }
}

impl KdTree {
    /// A tree on the first three axes.
    pub fn new(map: &Matrix, rows: impl IntoIterator<Item = usize>) -> Self {
        let place =
            |row| std::array::from_fn(|axis| map.row(row).get(axis).map_or(0.0, |&value| value as f32));
        let points: Vec<_> = rows.into_iter().map(|row| (place(row), row as u32)).collect();
        let mut tree = Self { points, nodes: Vec::new() };
        tree.split(0, tree.points.len());
        tree
    }

    fn split(&mut self, first: usize, count: usize) {
        let (own, points) = (self.nodes.len(), &mut self.points[first..first + count]);
        let node = Node::around(points, first);
        self.nodes.push(node);
        if count > GROUP {
            let width = |axis: usize| node.high[axis] - node.low[axis];
            let axis = (0..MAX_DIMS).max_by(|&a, &b| width(a).total_cmp(&width(b))).unwrap_or(0);
            let half = count.div_ceil(GROUP) / 2 * GROUP;
            points.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            self.split(first, half);
            self.nodes[own].second_child = self.nodes.len();
            self.split(first + half, count - half);
        }
    }

    /// The rows, leaf after leaf. Those that are near in this order are near in the map.
    pub fn order(&self) -> impl Iterator<Item = usize> {
        self.points.iter().map(|point| point.1 as usize)
    }

    pub fn leaves(&self) -> usize {
        self.points.len().div_ceil(GROUP)
    }

    pub fn rows_of(&self, leaf: usize) -> impl Iterator<Item = usize> {
        self.points[leaf * GROUP..].iter().take(GROUP).map(|point| point.1 as usize)
    }

    /// Finds the `count` nearest others of each point of a `leaf`. The tree must have that many others.
    pub fn search(&self, leaf: usize, count: usize, found: &mut LeafNeighbors) {
        found.squares.clear();
        found.squares.resize(count, [f32::INFINITY; GROUP]);
        found.rows.resize(count, [0.0; GROUP]);
        dispatch(LeafSearch { tree: self, first: leaf * GROUP, found });
    }
}

struct LeafSearch<'a> {
    tree: &'a KdTree,
    /// The place of the leaf's first point in the tree.
    first: usize,
    found: &'a mut LeafNeighbors,
}

impl WithSimd for LeafSearch<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { tree: KdTree { points, nodes }, first, found: LeafNeighbors { squares, rows } } = self;
        let own = &points[first..points.len().min(first + GROUP)];
        let places: [Lanes; MAX_DIMS] =
            std::array::from_fn(|axis| std::array::from_fn(|lane| own[lane.min(own.len() - 1)].0[axis]));
        let (leaf, last, zero) = (Node::around(own, first), squares.len() - 1, F32::splat(simd, 0.0));
        for lane in (0..own.len()).step_by(F32::<S>::LANES) {
            let (mut waiting, mut depth) = ([0; usize::BITS as usize], 1);
            let [x, y, z] = [0, 1, 2].map(|axis| &places[axis][lane..]);
            let own_place = [F32::load(simd, x), F32::load(simd, y), F32::load(simd, z)];
            while depth > 0 {
                depth -= 1;
                let (at, node) = (waiting[depth], &nodes[waiting[depth]]);
                let mut gap = zero;
                for (axis, &own) in own_place.iter().enumerate() {
                    let side =
                        (zero.all(node.low[axis]) - own).max(own - zero.all(node.high[axis])).max(zero);
                    gap = gap.plus_product(side, side);
                }
                if (F32::load(simd, &squares[last][lane..]) - gap).reduce_max() <= 0.0 {
                    continue;
                }
                if node.count > GROUP {
                    let (a, b) = (at + 1, node.second_child);
                    let holds_leaf = (nodes[b].first..nodes[b].first + nodes[b].count).contains(&first);
                    let second_is_nearer = holds_leaf || nodes[b].gap(&leaf) < nodes[a].gap(&leaf);
                    waiting[depth..depth + 2].copy_from_slice(&if second_is_nearer {
                        [a, b]
                    } else {
                        [b, a]
                    });
                    depth += 2;
                    continue;
                }
                for (in_leaf, (place, row)) in points[node.first..][..node.count].iter().enumerate() {
                    let mut square = zero;
                    if node.first == first {
                        let mut barred = [0.0; GROUP];
                        barred[in_leaf] = f32::INFINITY;
                        square = F32::load(simd, &barred[lane..]);
                    }
                    for (&own, &other) in own_place.iter().zip(place) {
                        square = square.plus_product(own - zero.all(other), own - zero.all(other));
                    }
                    // Each rank takes the newcomer, or what the rank before it held, or stays.
                    let (row, mut before) = (zero.all(f32::from_bits(*row)), (zero.all(-1.0), zero));
                    for (squares, rows) in squares.iter_mut().zip(rows.iter_mut()) {
                        let held = (F32::load(simd, &squares[lane..]), F32::load(simd, &rows[lane..]));
                        square.max(before.0).min(held.0).store(&mut squares[lane..]);
                        let arriving = square.if_below(before.0, before.1, row);
                        square.if_below(held.0, arriving, held.1).store(&mut rows[lane..]);
                        before = held;
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::linalg::squared_distance;
    use crate::testing::normal;

    #[test]
    fn the_nearest_are_as_near_as_those_of_a_plain_sort_even_among_ties() {
        crate::numeric::simd::on_each_width(|| {
            for dims in 1..=MAX_DIMS {
                let mut map = normal(600, dims, dims as u64);
                map.update(|_, value| (8.0 * value).round());
                let (tree, mut found) = (KdTree::new(&map, (0..600).step_by(2)), LeafNeighbors::default());
                for (leaf, count) in (0..tree.leaves()).zip([1, 20, 299].into_iter().cycle()) {
                    tree.search(leaf, count, &mut found);
                    for (lane, row) in tree.rows_of(leaf).enumerate() {
                        let square = |other: usize| squared_distance(map.row(row), map.row(other)) as f32;
                        let mut plain: Vec<f32> =
                            tree.order().filter(|&other| other != row).map(square).collect();
                        plain.sort_by(f32::total_cmp);
                        assert_eq!(Vec::from_iter(found.of(lane).map(|near| near.1)), plain[..count]);
                        assert!(found.of(lane).all(|(other, found)| square(other as usize) == found));
                        let others =
                            std::collections::HashSet::<u32>::from_iter(found.of(lane).map(|near| near.0));
                        assert!(others.len() == count && !others.contains(&(row as u32)));
                    }
                }
            }
        });
    }
}

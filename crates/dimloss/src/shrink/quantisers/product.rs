//! Product quantisation (Jégou et al. 2011), and its optimised form with a learnt rotation (Ge et al. 2014).
//!
//! The learnt rotation is Ge's parametric one: the principal axes, dealt into blocks of like variance. As a
//! departure, an error on an axis is weighted by its standard deviation, since queries vary as the rows do.

use super::codebook::{Trainer, as_in_faiss, kmeans_plus_plus, nearest};
use super::quantiser::{CodecArray, Family, Quantiser, Symbols, root_mean_squares};
use crate::Run;
use crate::exec::random::Stream;
use crate::shrink::panels::{LANES, Lanes, Panels};
use crate::shrink::plan::{Plan, at_parts};
use crate::shrink::projection::Axes;

/// With fewer rows for each centroid, a codebook only remembers its sample.
const LEAST_ROWS_PER_CENTROID: usize = 10;
const MOST_ROWS_PER_CENTROID: usize = 256;

pub(super) const FAMILY: Family = Family {
    id: "pq",
    summary: "Product quantisation: each block of columns as the nearest of 16 or 256 centroids. pq96x4 has 96 blocks of 4 bits.",
    plans: |columns| {
        let whole = [(4, 1), (4, 2), (4, 4), (8, 2), (8, 4), (8, 8)]
            .map(|(bits, block)| (Axes::Centred, 24, bits, block));
        let reduced = [(16, 4), (12, 4), (6, 4)].map(|(part, block)| (Axes::Rotated, part, 8, block));
        plans(columns, whole.into_iter().chain(reduced).chain([(Axes::Rotated, 12, 4, 2)]))
    },
    name: |plan, columns| format!("{}pq{}x{}", plan.prefix(columns), plan.size / plan.block, plan.bits),
    train: |plan, sample, run| {
        Product::fit(plan, (0..plan.size).collect(), vec![1.0; plan.size], as_in_faiss, sample, run)
    },
    faiss: Some(|plan| format!("PQ{}x{}np", plan.size / plan.block, plan.bits)),
    python: r#"
def quantise(z: Floats) -> Symbols:
    blocks = (z[:, TABLES["order"].astype(int)] * TABLES["weight"]).reshape(len(z), len(WIDTHS), -1).swapaxes(0, 1)
    pairs = zip(blocks, TABLES["centroids"])
    nearest = [(block @ book.T - (book * book).sum(axis=1) / 2).argmax(axis=1) for block, book in pairs]
    return np.stack(nearest, axis=1).astype(np.uint32)


def restore(symbols: Symbols) -> tuple[Floats, Floats | None]:
    blocks = TABLES["centroids"][np.arange(len(WIDTHS)), symbols]
    return (blocks.reshape(-1, DIMS) / TABLES["weight"])[:, TABLES["order"].argsort()], None
"#,
    ..Family::TEMPLATE
};

pub(super) const OPTIMISED: Family = Family {
    id: "opq",
    summary: "Product quantisation after a learnt rotation, which gives every block a like share of the variance.",
    plans: |columns| {
        let settings = [(24, 2), (24, 3), (24, 4), (24, 6), (24, 8), (16, 8), (12, 8), (8, 8), (4, 8)];
        plans(columns, settings.into_iter().map(|(part, block)| (Axes::Pca, part, 8, block)))
    },
    name: |plan, _| format!("pca{}+opq{}x{}", plan.size, plan.size / plan.block, plan.bits),
    train: |plan, sample, run| {
        let (deviations, blocks) = (root_mean_squares(sample, plan.size), plan.size / plan.block);
        // Dealing forth and back evens out the products of the blocks' variances.
        let axis = |block, round: usize| {
            round * blocks + if round.is_multiple_of(2) { block } else { blocks - 1 - block }
        };
        let order = Vec::from_iter((0..plan.size).map(|at| axis(at / plan.block, at % plan.block)));
        // These weigh coordinates, so a squared error gets their square.
        let weights = order.iter().map(|&axis| (deviations[axis] / deviations[0]).sqrt().max(1e-3)).collect();
        Product::fit(plan, order, weights, kmeans_plus_plus, sample, run)
    },
    faiss: None,
    ..FAMILY
};

/// A plan for each of the `settings`: axes, 24ths of the columns, bits, and the columns in a block.
fn plans(columns: usize, settings: impl Iterator<Item = (Axes, usize, usize, usize)>) -> Vec<Plan> {
    let plan = |(axes, part, bits, block): (Axes, usize, usize, usize)| {
        let plan = at_parts(columns, axes, bits, &[part])[0];
        // Where the blocks do not divide the columns, the axes of least variance go.
        let axes =
            if axes == Axes::Centred && !plan.size.is_multiple_of(block) { Axes::Rotated } else { axes };
        Plan { axes, size: plan.size / block * block, bits, block }
    };
    settings.map(plan).filter(|plan| plan.size > 0).collect()
}

struct Product {
    bits: usize,
    block: usize,
    /// The axes, block after block.
    order: Vec<usize>,
    /// What each of those is multiplied by before it is compared with the centroids.
    weights: Vec<f32>,
    /// For each block, its centroids one after another.
    codebooks: Vec<Vec<f32>>,
}

impl Product {
    fn fit(
        plan: &Plan,
        order: Vec<usize>,
        weights: Vec<f32>,
        trainer: Trainer,
        sample: &Panels,
        run: &Run,
    ) -> Option<Box<dyn Quantiser>> {
        let centroids = 1 << plan.bits;
        let panels = sample.rows.min(MOST_ROWS_PER_CENTROID * centroids) / LANES;
        if panels * LANES < LEAST_ROWS_PER_CENTROID * centroids {
            return None;
        }
        let mut product = Self { bits: plan.bits, block: plan.block, order, weights, codebooks: Vec::new() };
        product.codebooks = run.cores.map(0..plan.size / plan.block, |block| {
            let points = sample.iter().take(panels).flat_map(|panel| product.weighted(panel, block));
            trainer(&Vec::from_iter(points), plan.block, centroids, &mut run.rng(Stream::Fit))
        });
        Some(Box::new(product))
    }

    fn weighted(&self, panel: &[Lanes], block: usize) -> impl Iterator<Item = Lanes> {
        let places = block * self.block..(block + 1) * self.block;
        places.map(|at| panel[self.order[at]].map(|value| value * self.weights[at]))
    }
}

impl Quantiser for Product {
    fn dims(&self) -> usize {
        self.order.len()
    }

    fn widths(&self) -> Vec<usize> {
        vec![self.bits; self.codebooks.len()]
    }

    fn encode(&self, panel: &[Lanes], symbols: &mut [Symbols]) {
        let mut points = Vec::with_capacity(self.block);
        for (block, (codebook, symbols)) in self.codebooks.iter().zip(symbols).enumerate() {
            points.clear();
            points.extend(self.weighted(panel, block));
            *symbols = nearest(&points, codebook);
        }
    }

    fn decode(&self, symbols: &[Symbols], panel: &mut [Lanes]) -> Option<Lanes> {
        for (at, (&axis, weight)) in self.order.iter().zip(&self.weights).enumerate() {
            let (coordinates, unweight) = (&self.codebooks[at / self.block][at % self.block..], 1.0 / weight);
            panel[axis] =
                symbols[at / self.block].map(|symbol| coordinates[symbol as usize * self.block] * unweight);
        }
        None
    }

    fn arrays(&self) -> Vec<CodecArray> {
        let shape = vec![self.codebooks.len(), 1 << self.bits, self.block];
        vec![
            CodecArray { name: "centroids", shape, values: self.codebooks.concat() },
            CodecArray::vector("order", self.order.iter().map(|&axis| axis as f32).collect()),
            CodecArray::vector("weight", self.weights.clone()),
        ]
    }
}

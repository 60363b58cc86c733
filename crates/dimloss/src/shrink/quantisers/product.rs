//! Product quantisation (Jégou et al. 2011), and its optimised form with a learnt rotation (Ge et al. 2014).
//!
//! The learnt rotation is Ge's parametric one: the principal axes, dealt into blocks of like variance. As a
//! departure, an error on an axis is weighted by its variance, since queries vary as the rows do.

use super::quantiser::{CodecArray, Family, Quantiser, Symbols, root_mean_squares};
use crate::Run;
use crate::exec::random::Stream;
use crate::numeric::simd::{F32, dispatch};
use crate::shrink::panels::{LANES, Lanes, Panels, row_dots};
use crate::shrink::plan::{Plan, at_parts};
use crate::shrink::projection::Axes;
use pulp::{Simd, WithSimd};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// With fewer rows for each centroid, a codebook only remembers its sample.
const LEAST_ROWS_PER_CENTROID: usize = 10;
const MOST_ROWS_PER_CENTROID: usize = 256;
const LLOYD_ITERATIONS: usize = 10;
/// k-means++ draws its seeds from this many rows for each centroid.
const SEEDING_ROWS_PER_CENTROID: usize = 8;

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
        Product::fit(plan, (0..plan.size).collect(), vec![1.0; plan.size], sample, run)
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
        // An error along an axis counts as far as queries vary along it. The root keeps more recall than the full weight.
        let weights = order.iter().map(|&axis| (deviations[axis] / deviations[0]).sqrt().max(1e-3)).collect();
        Product::fit(plan, order, weights, sample, run)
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
            kmeans(&Vec::from_iter(points), plan.block, centroids, &mut run.rng(Stream::Fit))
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

/// Lloyd's algorithm from the seeds of k-means++, on `panels` of this `width`. Returns the centroids one after another.
fn kmeans(panels: &[Lanes], width: usize, count: usize, rng: &mut ChaCha8Rng) -> Vec<f32> {
    let seeding = &panels[..panels.len().min((SEEDING_ROWS_PER_CENTROID * count).div_ceil(LANES) * width)];
    let mut squares = vec![[1.0; LANES]; seeding.len() / width];
    let (mut centroids, mut steps) = (Vec::with_capacity(count * width), vec![[0.0; LANES]; width]);
    for seed in 0..count {
        let totals = Vec::from_iter(squares.iter().map(|lanes| lanes.iter().sum::<f32>()));
        let panel = draw(&totals, rng);
        let lane = draw(&squares[panel], rng);
        centroids.extend(seeding[panel * width..][..width].iter().map(|lanes| lanes[lane]));
        for (panel, least) in seeding.chunks(width).zip(&mut squares) {
            for ((step, lanes), own) in steps.iter_mut().zip(panel).zip(&centroids[seed * width..]) {
                *step = lanes.map(|value| value - own);
            }
            let new = row_dots(&steps, &steps);
            *least =
                std::array::from_fn(|at| if seed == 0 || new[at] < least[at] { new[at] } else { least[at] });
        }
    }
    for _ in 0..LLOYD_ITERATIONS {
        let (mut sums, mut sizes) = (vec![0.0; count * width], vec![0.0; count]);
        for panel in panels.chunks(width) {
            for (lane, symbol) in nearest(panel, &centroids).into_iter().enumerate() {
                sizes[symbol as usize] += 1.0;
                let sums = sums[symbol as usize * width..].iter_mut();
                sums.zip(panel).for_each(|(sum, lanes)| *sum += lanes[lane]);
            }
        }
        for (at, sum) in sums.into_iter().enumerate().filter(|(at, _)| sizes[at / width] > 0.0) {
            centroids[at] = sum / sizes[at / width];
        }
    }
    centroids
}

/// An index, drawn in proportion to its weight.
fn draw(weights: &[f32], rng: &mut ChaCha8Rng) -> usize {
    let mut left = rng.random::<f32>() * weights.iter().sum::<f32>();
    let is_drawn = |weight: &f32| {
        left -= weight;
        left < 0.0
    };
    weights.iter().position(is_drawn).unwrap_or(0)
}

/// The nearest of the `centroids` to each row of a panel.
fn nearest(panel: &[Lanes], centroids: &[f32]) -> Symbols {
    dispatch(Nearest { panel, centroids })
}

struct Nearest<'a> {
    panel: &'a [Lanes],
    centroids: &'a [f32],
}

impl WithSimd for Nearest<'_> {
    type Output = Symbols;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Symbols {
        /// So many centroids at once keep the multipliers busy. It divides every codebook's size.
        const AT_ONCE: usize = 4;
        let (lanes, zero, width) = (F32::<S>::LANES, F32::splat(simd, 0.0), self.panel.len());
        let mut places = [0.0; LANES];
        for lane in (0..LANES).step_by(2 * lanes) {
            let (mut least, mut best, mut place) = ([zero.all(f32::INFINITY); 2], [zero; 2], zero);
            for group in self.centroids.chunks_exact(AT_ONCE * width) {
                let mut squares = [[zero; 2]; AT_ONCE];
                for (column, values) in self.panel.iter().enumerate() {
                    let values = [F32::load(simd, &values[lane..]), F32::load(simd, &values[lane + lanes..])];
                    for (at, squares) in squares.iter_mut().enumerate() {
                        for (square, value) in squares.iter_mut().zip(values) {
                            let step = value - zero.all(group[at * width + column]);
                            *square = square.plus_product(step, step);
                        }
                    }
                }
                for squares in squares {
                    for half in 0..2 {
                        best[half] = squares[half].if_below(least[half], place, best[half]);
                        least[half] = least[half].min(squares[half]);
                    }
                    place += zero.all(1.0);
                }
            }
            best[0].store(&mut places[lane..]);
            best[1].store(&mut places[lane + lanes..]);
        }
        places.map(|place| place as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::simd::on_each_width;

    #[test]
    fn the_nearest_centroid_is_that_of_a_plain_loop() {
        let mut rng = Run::new().rng(Stream::Fit);
        let panel: [Lanes; 3] = std::array::from_fn(|_| std::array::from_fn(|_| rng.random()));
        let centroids = Vec::from_iter((0..16 * 3).map(|_| rng.random::<f32>()));
        let square = |lane: usize, at: u32| {
            (0..3)
                .map(|column| (panel[column][lane] - centroids[3 * at as usize + column]).powi(2))
                .sum::<f32>()
        };
        let plain = |lane| (0..16).min_by(|&a, &b| square(lane, a).total_cmp(&square(lane, b))).unwrap();
        on_each_width(|| assert_eq!(nearest(&panel, &centroids), std::array::from_fn(plain)));
    }
}

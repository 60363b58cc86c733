//! k-means on one block of columns.

use super::quantiser::Symbols;
use crate::numeric::simd::{F32, dispatch};
use crate::shrink::panels::{LANES, Lanes, row_dots};
use pulp::{Simd, WithSimd};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// k-means++ draws its seeds from this many rows for each centroid.
const SEEDING_ROWS_PER_CENTROID: usize = 8;

/// Finds so many centroids for panels of this width, and returns them one after another.
pub(super) type Trainer = fn(&[Lanes], usize, usize, &mut ChaCha8Rng) -> Vec<f32>;

/// From rows drawn evenly, as in FAISS. Better seeds would promise a recall that FAISS does not reach.
pub(super) fn as_in_faiss(panels: &[Lanes], width: usize, count: usize, rng: &mut ChaCha8Rng) -> Vec<f32> {
    let rows = rand::seq::index::sample(rng, panels.len() / width * LANES, count);
    let coordinates =
        |row: usize| panels[row / LANES * width..][..width].iter().map(move |lanes| lanes[row % LANES]);
    lloyd(panels, width, rows.into_iter().flat_map(coordinates).collect(), 25)
}

pub(super) fn kmeans_plus_plus(
    panels: &[Lanes],
    width: usize,
    count: usize,
    rng: &mut ChaCha8Rng,
) -> Vec<f32> {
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
    lloyd(panels, width, centroids, 10)
}

fn lloyd(panels: &[Lanes], width: usize, mut centroids: Vec<f32>, iterations: usize) -> Vec<f32> {
    let count = centroids.len() / width;
    for _ in 0..iterations {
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
pub(super) fn nearest(panel: &[Lanes], centroids: &[f32]) -> Symbols {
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
    use crate::Run;
    use crate::exec::random::Stream;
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

//! A fitted codec: it turns vectors into bytes, and compares queries with those.

use super::panels::{LANES, Lanes, Panels, Strips, add_scaled, products, row_dots};
use super::plan::Plan;
use super::projection::{Axes, Projection};
use super::quantisers::{Family, Quantiser, Ranking, Symbols};
use super::source::Similarity;
use crate::numeric::simd::vectorised;
use crate::{Error, Run};
use std::sync::Arc;

/// A projection and a quantiser, fitted to some vectors.
#[derive(Clone)]
pub struct Codec {
    pub(super) name: String,
    pub(super) family: &'static Family,
    pub(super) plan: Plan,
    pub(super) similarity: Similarity,
    pub(super) ranking: Ranking,
    pub(super) projection: Arc<Projection>,
    pub(super) quantiser: Arc<dyn Quantiser>,
    /// The origin's coordinates on the axes that are kept.
    projected_mean: Vec<f32>,
    squared_mean: f32,
}

/// What turns the inner product of a projected query and a decoded row into their similarity:
/// `scale · (product + the query's offset) + bias`.
#[derive(Clone, Copy, Default)]
pub(super) struct RowTerms {
    scale: Lanes,
    bias: Lanes,
}

impl RowTerms {
    #[inline(always)]
    pub fn similarities(&self, products: &Lanes, offset: f32) -> Lanes {
        let mut out = self.bias;
        for lane in 0..LANES {
            out[lane] += self.scale[lane] * (products[lane] + offset);
        }
        out
    }
}

/// Queries, as the codecs of one projection and one ranking take them.
pub(super) struct ProjectedQueries {
    pub strips: Strips,
    pub offsets: Vec<f32>,
}

impl Codec {
    pub(super) fn new(
        family: &'static Family,
        plan: Plan,
        similarity: Similarity,
        projection: Arc<Projection>,
        quantiser: Box<dyn Quantiser>,
    ) -> Self {
        // FAISS cannot scale a decoded row to unit length, and ranks unit vectors by their distance instead.
        let is_as_in_faiss = family.faiss.is_some() && !matches!(plan.axes, Axes::Raw | Axes::Svd);
        let ranking = match similarity {
            _ if family.is_hamming => Ranking::Hamming,
            Similarity::Cosine if !is_as_in_faiss => Ranking::Cosine,
            Similarity::Cosine | Similarity::Euclidean => Ranking::Euclidean,
            Similarity::Dot => Ranking::Dot,
        };
        Self {
            name: (family.name)(&plan, projection.mean.len()),
            projected_mean: projection.projected_mean(quantiser.dims()),
            squared_mean: projection.mean.iter().map(|mean| mean * mean).sum(),
            family,
            plan,
            similarity,
            ranking,
            projection,
            quantiser: quantiser.into(),
        }
    }

    /// Its name in results, such as `pca128+rotate+sq4`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bytes of one vector's code.
    pub fn bytes(&self) -> usize {
        self.quantiser.widths().iter().sum::<usize>().div_ceil(8)
    }

    /// The numbers in each of the vectors that it takes.
    pub fn columns(&self) -> usize {
        self.projection.mean.len()
    }

    /// The codes of `vectors`. Both lie one after another.
    pub fn encode(&self, vectors: &[f32]) -> Result<Vec<u8>, Error> {
        const ROWS_AT_ONCE: usize = 1024;
        let (widths, bytes, run) = (self.quantiser.widths(), self.bytes(), Run::new().threads(1));
        let (mut symbols, mut codes) = (vec![[0; LANES]; widths.len()], Vec::new());
        self.check(vectors)?;
        for vectors in vectors.chunks(ROWS_AT_ONCE * self.columns()) {
            let projected = self.projection.apply(&self.panels_of(vectors), &run);
            for (panel, first) in projected.iter().zip((0..).step_by(LANES)) {
                self.quantiser.encode(panel, &mut symbols);
                let start = codes.len();
                codes.resize(start + bytes * LANES.min(projected.rows - first), 0);
                for (lane, code) in codes[start..].chunks_mut(bytes).enumerate() {
                    for (at, (symbol, bit)) in bit_places(&widths).enumerate() {
                        code[at / 8] |= ((symbols[symbol][lane] >> bit & 1) as u8) << (at % 8);
                    }
                }
            }
        }
        Ok(codes)
    }

    /// For each of the `queries` in turn, a number for each of the `codes`, which is higher for a nearer one.
    pub fn similarity(&self, queries: &[f32], codes: &[u8]) -> Result<Vec<f32>, Error> {
        let (widths, bytes, dims) = (self.quantiser.widths(), self.bytes(), self.quantiser.dims());
        self.check(queries)?;
        if !codes.len().is_multiple_of(bytes) {
            return Err(Error::Data(format!("{} bytes are not whole codes of {bytes} bytes", codes.len())));
        }
        let (rows, queries) =
            (codes.len() / bytes, self.queries(&self.panels_of(queries), &Run::new().threads(1)));
        let (mut out, mut panel) = (vec![0.0; queries.offsets.len() * rows], vec![[0.0; LANES]; dims]);
        for (codes, first) in codes.chunks(LANES * bytes).zip((0..).step_by(LANES)) {
            let mut symbols = vec![[0; LANES]; widths.len()];
            for (lane, code) in codes.chunks(bytes).enumerate() {
                for (at, (symbol, bit)) in bit_places(&widths).enumerate() {
                    symbols[symbol][lane] |= u32::from(code[at / 8] >> (at % 8) & 1) << bit;
                }
            }
            let (terms, count) = (self.decode(&symbols, &mut panel), codes.len() / bytes);
            products(&queries.strips, &panel, dims, |query, _, sums| {
                let found = terms.similarities(sums, queries.offsets[query]);
                out[query * rows + first..][..count].copy_from_slice(&found[..count]);
            });
        }
        Ok(out)
    }

    fn check(&self, vectors: &[f32]) -> Result<(), Error> {
        let (count, columns) = (vectors.len(), self.columns());
        if !count.is_multiple_of(columns) {
            return Err(Error::Data(format!("{count} numbers are not whole vectors of {columns}")));
        }
        let bad = vectors.iter().position(|value| !value.is_finite());
        bad.map_or(Ok(()), |at| {
            Err(Error::Data(format!("row {} has a number that is not finite", at / columns + 1)))
        })
    }

    fn panels_of(&self, vectors: &[f32]) -> Panels {
        let mut vectors = vectors.to_vec();
        vectors.chunks_mut(self.columns()).for_each(|row| _ = self.similarity.prepare(row));
        Panels::of_rows(&vectors, self.columns())
    }

    pub(super) fn queries(&self, queries: &Panels, run: &Run) -> ProjectedQueries {
        let projected = self.projection.apply(queries, run);
        let coordinate = |query, axis| match projected.get(query, axis) {
            value if self.ranking != Ranking::Hamming => value,
            value if value > 0.0 => 1.0,
            _ => -1.0,
        };
        let offset = |query| match self.ranking {
            Ranking::Cosine | Ranking::Dot => {
                self.projection.mean.iter().enumerate().map(|(at, mean)| mean * queries.get(query, at)).sum()
            }
            Ranking::Euclidean | Ranking::Hamming => 0.0,
        };
        ProjectedQueries {
            strips: Strips::from_fn(queries.rows, projected.width, coordinate),
            offsets: (0..queries.rows).map(offset).collect(),
        }
    }

    /// Decodes a panel's rows into `panel`.
    pub(super) fn decode(&self, symbols: &[Symbols], panel: &mut [Lanes]) -> RowTerms {
        let stored = self.quantiser.decode(symbols, panel);
        vectorised(
            #[inline(always)]
            || {
                let (squares, mut along_mean) = (row_dots(panel, panel), [0.0; LANES]);
                for (lanes, &mean) in panel.iter().zip(&self.projected_mean) {
                    add_scaled(&mut along_mean, mean, lanes);
                }
                let mut terms = RowTerms { scale: [1.0; LANES], bias: [0.0; LANES] };
                match self.ranking {
                    Ranking::Hamming => {}
                    Ranking::Euclidean => terms.bias = stored.unwrap_or(squares).map(|square| -0.5 * square),
                    Ranking::Dot => terms.bias = along_mean,
                    Ranking::Cosine => {
                        for lane in 0..LANES {
                            let square = self.squared_mean + 2.0 * along_mean[lane] + squares[lane];
                            terms.scale[lane] = 1.0 / square.max(f32::MIN_POSITIVE).sqrt();
                            terms.bias[lane] = terms.scale[lane] * along_mean[lane];
                        }
                    }
                }
                terms
            },
        )
    }
}

impl std::fmt::Debug for Codec {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_tuple("Codec").field(&self.name).finish()
    }
}

/// For each bit of a code in turn, its symbol and its place in that symbol, from the lowest.
fn bit_places(widths: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    widths.iter().enumerate().flat_map(|(symbol, &width)| (0..width).map(move |bit| (symbol, bit)))
}

//! Searches all the vectors through several codecs at once, in one pass.

use super::codec::{Codec, ProjectedQueries, RowTerms};
use super::panels::{LANES, PANELS_PER_BLOCK, Panels, products};
use super::projection::Projection;
use super::sample::Sample;
use super::source::{Similarity, VectorSource};
use crate::Run;
use crate::error::Result;
use std::sync::Arc;

/// About this many numbers are read before the codecs get them.
const CHUNK_VALUES: usize = 1 << 20;
const BLOCK_ROWS: usize = PANELS_PER_BLOCK * LANES;

pub(super) fn chunk_rows(columns: usize) -> usize {
    (CHUNK_VALUES / columns).clamp(BLOCK_ROWS, 16 * BLOCK_ROWS) / BLOCK_ROWS * BLOCK_ROWS
}

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// The similarity that the codec gives.
    estimate: f32,
    row: u32,
    /// The true similarity. It is computed only if the row is still a candidate at the end of its chunk.
    pub exact: f32,
}

/// The best candidates of one query. Of equals, the earlier row wins.
#[derive(Clone)]
struct Shortlist {
    candidates: Vec<Candidate>,
    /// What a row must beat to enter.
    floor: f32,
    /// The query's own row.
    own: Option<u32>,
}

impl Shortlist {
    fn offer(&mut self, estimates: &[f32], rows: &[u32], keep: usize) {
        for (&estimate, &row) in estimates.iter().zip(rows) {
            if estimate > self.floor && Some(row) != self.own {
                self.candidates.push(Candidate { estimate, row, exact: f32::NAN });
                if self.candidates.len() == 2 * keep {
                    self.prune(keep);
                }
            }
        }
    }

    fn prune(&mut self, keep: usize) {
        if self.candidates.len() > keep {
            self.floor = self.candidates.select_nth_unstable_by(keep - 1, by_rank).1.estimate;
            self.candidates.truncate(keep);
        }
    }
}

fn by_rank(a: &Candidate, b: &Candidate) -> std::cmp::Ordering {
    b.estimate.total_cmp(&a.estimate).then(a.row.cmp(&b.row))
}

/// Prepared vectors, one after another, and their rows in the source.
#[derive(Default)]
struct Chunk {
    values: Vec<f32>,
    rows: Vec<u32>,
}

/// One codec's search.
struct Search<'a> {
    codec: &'a Codec,
    /// The place of its projection among those of the pass.
    projection: usize,
    queries: Arc<ProjectedQueries>,
    shortlists: Vec<Shortlist>,
}

impl Search<'_> {
    fn scan(&mut self, projected: &Panels, rows: &[u32], keep: usize) {
        let (codec, dims) = (self.codec, self.codec.quantiser.dims());
        let mut symbols = vec![[0; LANES]; codec.quantiser.widths().len()];
        let (mut decoded, mut terms) =
            (Panels::zeros(BLOCK_ROWS, dims), [RowTerms::default(); PANELS_PER_BLOCK]);
        let blocks = projected.lanes().chunks(PANELS_PER_BLOCK * projected.width);
        for (block, rows) in blocks.zip(rows.chunks(BLOCK_ROWS)) {
            for ((panel, out), terms) in block.chunks(projected.width).zip(decoded.iter_mut()).zip(&mut terms)
            {
                codec.quantiser.encode(panel, &mut symbols);
                *terms = codec.decode(&symbols, out);
            }
            let (ProjectedQueries { strips, offsets }, shortlists) = (&*self.queries, &mut self.shortlists);
            products(
                strips,
                &decoded.lanes()[..rows.len().div_ceil(LANES) * dims],
                dims,
                #[inline(always)]
                |query, panel, sums| {
                    let (estimates, shortlist) =
                        (terms[panel].similarities(sums, offsets[query]), &mut shortlists[query]);
                    if estimates.iter().fold(false, |any, &estimate| any | (estimate > shortlist.floor)) {
                        shortlist.offer(&estimates, &rows[panel * LANES..], keep);
                    }
                },
            );
        }
    }

    /// Gives the candidates that came from `chunk` their true similarity, while it is at hand.
    fn verify(&mut self, chunk: &Chunk, queries: &[f32], similarity: Similarity, keep: usize) {
        let columns = self.codec.columns();
        for (shortlist, query) in self.shortlists.iter_mut().zip(queries.chunks(columns)) {
            shortlist.prune(keep);
            for candidate in shortlist.candidates.iter_mut().filter(|candidate| candidate.exact.is_nan()) {
                let place = chunk.rows.partition_point(|&row| row < candidate.row);
                candidate.exact = similarity.exact(query, &chunk.values[place * columns..][..columns]);
            }
        }
    }
}

/// For each codec and each query, the `keep` rows that the codec ranks first, in its order.
pub(super) fn shortlists(
    codecs: &[Codec],
    vectors: &dyn VectorSource,
    sample: &Sample,
    keep: usize,
    run: &Run,
) -> Result<Vec<Vec<Vec<Candidate>>>> {
    let Some(first) = codecs.first() else { return Ok(Vec::new()) };
    let (columns, similarity) = (first.columns(), first.similarity);
    let queries = Panels::of_rows(&sample.queries, columns);
    let empty = |&row: &usize| Shortlist {
        candidates: Vec::with_capacity(2 * keep),
        floor: f32::NEG_INFINITY,
        own: sample.are_held_out.then_some(row as u32),
    };
    let (mut projections, mut searches) = (Vec::<&Arc<Projection>>::new(), Vec::<Search>::new());
    for codec in codecs {
        let known = projections.iter().position(|known| Arc::ptr_eq(known, &codec.projection));
        let projection = known.unwrap_or(projections.len());
        projections.extend(known.is_none().then_some(&codec.projection));
        let alike = searches
            .iter()
            .find(|other| other.projection == projection && other.codec.ranking == codec.ranking);
        let queries =
            alike.map_or_else(|| Arc::new(codec.queries(&queries, run)), |other| other.queries.clone());
        searches.push(Search {
            codec,
            projection,
            queries,
            shortlists: sample.query_rows.iter().map(empty).collect(),
        });
    }
    let mut search = |chunk: &mut Chunk| {
        let panels = Panels::of_rows(&chunk.values, columns);
        let projected = run.cores.map(&projections, |projection| projection.apply(&panels, run));
        run.cores.map(&mut searches, |search| {
            search.scan(&projected[search.projection], &chunk.rows, keep);
            search.verify(chunk, &sample.queries, similarity, keep);
            run.advance(chunk.rows.len());
        });
        chunk.values.clear();
        chunk.rows.clear();
    };
    let (mut chunk, mut row) = (Chunk::default(), 0);
    vectors.scan(&mut |block| {
        for values in block.chunks(columns) {
            let start = chunk.values.len();
            chunk.values.extend(values);
            if similarity.prepare(&mut chunk.values[start..]) {
                chunk.rows.push(row);
            } else {
                chunk.values.truncate(start);
            }
            row += 1;
            if chunk.rows.len() == chunk_rows(columns) {
                search(&mut chunk);
            }
        }
    })?;
    search(&mut chunk);
    let in_order = |mut shortlist: Shortlist| {
        shortlist.candidates.sort_by(by_rank);
        shortlist.candidates
    };
    Ok(searches.into_iter().map(|search| search.shortlists.into_iter().map(in_order).collect()).collect())
}

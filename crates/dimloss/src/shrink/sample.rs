//! The first pass over the vectors: it checks them, and draws the queries and the rows that codecs are fitted to.

use super::source::{Similarity, VectorSource, length};
use crate::Run;
use crate::error::{Fault, Result, ensure};
use crate::exec::random::Stream;
use crate::note;
use crate::note::{Note, first_few, plural, thousands};
use rand::seq::SliceRandom;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};

/// Half choose and half report. 500 queries put a recall within about 0.01.
pub(super) const MAX_QUERIES: usize = 1000;
const MIN_QUERIES: usize = 20;
/// At most this share of the rows is held out of the fit, to serve as queries.
const HELD_OUT_SHARE: usize = 4;
const MIN_ROWS: usize = 100;
/// Past these lengths, squares leave the range of single precision.
const LENGTHS: [f64; 2] = [1e-12, 1e12];

/// The most rows that codecs are fitted to: 64 for each of 256 centroids.
pub(super) const MAX_TRAINING_ROWS: usize = 16_384;

pub(super) struct Sample {
    /// Prepared rows, one after another.
    pub training: Vec<f32>,
    /// Prepared queries in random order, one after another.
    pub queries: Vec<f32>,
    /// Each query's row in the source that it came from.
    pub query_rows: Vec<usize>,
    /// Whether the queries are among the vectors, and so must not find themselves.
    pub are_held_out: bool,
    /// The vectors that are searched.
    pub rows: usize,
    pub warnings: Vec<Note>,
}

/// What one pass over a source finds.
struct Survey {
    /// Some of the rows that are not left out, in random order, with their places.
    drawn: Vec<(usize, Vec<f32>)>,
    zeros: Vec<usize>,
    /// The hashes of the rows that are not left out, sorted.
    hashes: Vec<u64>,
}

fn hash_of(row: &[f32]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytemuck::cast_slice(row));
    hasher.finish()
}

impl Survey {
    fn of(source: &dyn VectorSource, count: usize, similarity: Similarity, run: &Run) -> Result<Self> {
        let (rows, columns) = source.shape();
        let chosen = rand::seq::index::sample(&mut run.rng(Stream::Sample), rows, count.min(rows));
        let mut wanted: HashMap<usize, Vec<f32>> = chosen.iter().map(|row| (row, Vec::new())).collect();
        let (mut zeros, mut hashes, mut row, mut bad, mut longest) = (Vec::new(), Vec::new(), 0, None, 0f64);
        source.scan(&mut |block| {
            for values in block.chunks(columns) {
                let length = length(values);
                longest = longest.max(length);
                bad = bad.or((!length.is_finite()).then_some(row));
                zeros.extend((length == 0.0).then_some(row));
                if length > 0.0 || similarity != Similarity::Cosine {
                    hashes.push(hash_of(values));
                    wanted.entry(row).and_modify(|kept| kept.extend(values));
                }
                row += 1;
            }
            run.advance(block.len() / columns);
        })?;
        ensure!(row == rows, "{row} vectors were read, where there should be {rows}");
        if let Some(row) = bad {
            return Err(Fault::Data(note!(
                "row {} has a number that is missing, infinite or too large for single precision",
                row + 1
            )));
        }
        ensure!(zeros.len() < rows || rows == 0, "every vector is zero");
        ensure!(
            similarity == Similarity::Cosine || rows == 0 || (LENGTHS[0]..LENGTHS[1]).contains(&longest),
            "the longest vector has length {longest:.1e}, whose square single precision cannot work with; rescale them all"
        );
        // Under the inner product, every row is as near to a zero query as any other.
        let has_neighbors = |values: &[f32]| similarity == Similarity::Euclidean || length(values) > 0.0;
        let kept = chosen.iter().filter_map(|row| Some((row, wanted.remove(&row)?)));
        let mut drawn = Vec::from_iter(kept.filter(|(_, values)| has_neighbors(values)));
        drawn.shuffle(&mut run.rng(Stream::Holdout));
        hashes.sort_unstable();
        Ok(Self { drawn, zeros, hashes })
    }

    fn zero_warning(&self, noun: &str, fate: &str) -> Option<Note> {
        let (count, rows) = (self.zeros.len(), first_few(self.zeros.iter().map(|row| (row + 1).to_string())));
        let label = if count == 1 { "row" } else { "rows" };
        (count > 0).then(|| note!("{} ({label} {rows}): {fate}", plural(count, &format!("zero {noun}"))))
    }
}

impl Sample {
    pub fn draw(
        vectors: &dyn VectorSource,
        queries: Option<&dyn VectorSource>,
        candidates: usize,
        similarity: Similarity,
        run: &Run,
    ) -> Result<Self> {
        run.begin("reading", vectors.shape().0 + queries.map_or(0, |queries| queries.shape().0));
        let mut survey = Survey::of(vectors, MAX_TRAINING_ROWS + MAX_QUERIES, similarity, run)?;
        let (rows, distinct) = (survey.hashes.len(), survey.hashes.chunk_by(u64::eq).count());
        let least = MIN_ROWS.max(2 * candidates);
        ensure!(
            distinct >= least && survey.drawn.len() >= MIN_ROWS - 1,
            "there are too few rows: {} that differ, where at least {least} are needed to tell codecs apart",
            plural(distinct, "vector")
        );
        let fate = match similarity {
            Similarity::Cosine => {
                "left out, since a cosine needs a direction. Leave them out of your index too"
            }
            Similarity::Dot | Similarity::Euclidean => {
                "kept, though that is often a text that failed to embed"
            }
        };
        let mut warnings = Vec::from_iter(survey.zero_warning("vector", fate));
        warnings.extend((distinct < rows).then(|| {
            note!(
                "repeated rows: {} of {}. They are searched too, and any copy of a true neighbour counts; copies are \
                 easy to find, which flatters recall",
                thousands(rows - distinct),
                thousands(rows)
            )
        }));
        let asked = match queries {
            Some(queries) => given_queries(queries, &survey, similarity, &mut warnings, run)
                .map_err(|fault| fault.about("the queries"))?,
            None => survey.drawn.drain(..MAX_QUERIES.min(survey.drawn.len() / HELD_OUT_SHARE)).collect(),
        };
        survey.drawn.truncate(MAX_TRAINING_ROWS);
        let prepared = |rows: Vec<(usize, Vec<f32>)>| {
            let mut values = Vec::with_capacity(rows.len() * vectors.shape().1);
            for (_, mut row) in rows {
                similarity.prepare(&mut row);
                values.extend(row);
            }
            values
        };
        Ok(Self {
            query_rows: asked.iter().map(|&(row, _)| row).collect(),
            queries: prepared(asked),
            training: prepared(survey.drawn),
            are_held_out: queries.is_none(),
            rows,
            warnings,
        })
    }
}

fn given_queries(
    queries: &dyn VectorSource,
    vectors: &Survey,
    similarity: Similarity,
    warnings: &mut Vec<Note>,
    run: &Run,
) -> Result<Vec<(usize, Vec<f32>)>> {
    let survey = Survey::of(queries, MAX_QUERIES, similarity, run)?;
    let count = survey.drawn.len();
    ensure!(
        count >= MIN_QUERIES,
        "there are too few: {count}, where at least {MIN_QUERIES} are needed, half to choose a codec and half to judge it"
    );
    let fate = if similarity == Similarity::Euclidean {
        "kept"
    } else {
        "left out, since no row is nearest to them"
    };
    warnings.extend(survey.zero_warning("query vector", fate));
    let known =
        survey.drawn.iter().filter(|(_, row)| vectors.hashes.binary_search(&hash_of(row)).is_ok()).count();
    warnings.extend((known > 0).then(|| {
        note!(
            "{known} of the {count} queries are among the vectors, and find themselves, which flatters recall"
        )
    }));
    Ok(survey.drawn)
}

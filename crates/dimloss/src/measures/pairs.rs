//! The pairs of rows that a measure of their order looks at, with their distances.

use super::comparison::{Comparison, Finding};
use crate::Run;
use crate::error::{Because, Result, ensure};
use crate::exec::random::Stream;
use crate::note;
use crate::note::{Note, Setting, Topic};
use crate::numeric::stats::margin;
use crate::space::Space;
use rand::RngExt;
use std::sync::Arc;

/// The working memory of an exact score, for each pair.
const BYTES_PER_PAIR: usize = 36;
const SAMPLED_PAIRS: usize = 2_000_000;
/// A sample's interval comes from the spread over parts of this many pairs.
pub(super) const BATCH: usize = SAMPLED_PAIRS / 40;

/// Which pairs are looked at: all, or a seeded sample.
pub(super) struct Pairs(Option<Arc<Vec<[u32; 2]>>>);

impl Pairs {
    pub fn choose(pair: &Comparison) -> Result<Self> {
        let (n, run) = (pair.len(), pair.run);
        let all = n * (n - 1) / 2;
        if pair.exact {
            run.afford("putting all the pairs in order", (BYTES_PER_PAIR * all) as f64)?;
            ensure!(
                all < u32::MAX as usize / 2,
                "the pairs of more than 65,536 rows cannot be put in order; leave out {}",
                Setting::Exact.on()
            );
        }
        let fits = (2 * BYTES_PER_PAIR * all) as u64 <= run.memory && !pair.sampled() && n <= 65_536;
        if pair.exact || fits || all <= SAMPLED_PAIRS {
            return Ok(Self(None));
        }
        let sample = pair.data.cached(("pairs", run.seed), 8 * SAMPLED_PAIRS, run, || {
            let mut rng = run.rng(Stream::Sample);
            let draw = |_| {
                let first = rng.random_range(0..n);
                [first as u32, ((first + rng.random_range(1..n)) % n) as u32]
            };
            let mut sample: Vec<_> = (0..SAMPLED_PAIRS).map(draw).collect();
            // In order, half of the rows are read from the cache.
            sample.chunks_mut(BATCH).for_each(<[_]>::sort_unstable);
            Ok(sample)
        });
        sample.map(|sample| Self(Some(sample)))
    }

    pub fn distances(&self, space: &Space, keep: bool, run: &Run) -> Result<Vec<f64>> {
        let Some(sample) = &self.0 else {
            return Ok(space.pair_distances(&if keep { space.kept_rows(run)? } else { space.rows(run) }, run));
        };
        let measure = |pairs| space.distances_of(pairs, |&[i, j]: &[u32; 2]| (i as usize, j as usize));
        Ok(run.cores.map(sample.chunks(BATCH), measure).concat())
    }

    /// What `make` derives from the data's distances, kept for the next map.
    pub fn of_data<T: Send + Sync + 'static>(
        &self,
        pair: &Comparison,
        name: &'static str,
        bytes: usize,
        make: impl FnOnce(&[f64]) -> T,
    ) -> Result<Arc<T>> {
        let (data, run) = (pair.data, pair.run);
        let measure = || self.distances(data, true, run);
        if self.0.is_none() {
            let count = pair.len() * (pair.len() - 1) / 2;
            return data.cached((name, ()), bytes * count, run, || Ok(make(&measure()?)));
        }
        data.cached((name, run.seed), bytes * SAMPLED_PAIRS, run, || {
            Ok(make(&data.cached(("pair distances", run.seed), 8 * SAMPLED_PAIRS, run, measure)?))
        })
    }

    /// Whether both spaces' pairs can be put in order at once.
    pub fn have_room_twice(&self, pair: &Comparison) -> bool {
        self.is_sample() || (BYTES_PER_PAIR * pair.len() * (pair.len() - 1)) as u64 <= pair.run.memory
    }

    pub fn is_sample(&self) -> bool {
        self.0.is_some()
    }

    pub fn note(&self) -> Option<Note> {
        self.0.as_ref().map(|sample| {
            note!("measures that order all pairs were estimated from {} seeded pairs", sample.len())
                .about(Topic::Sampling)
        })
    }

    /// Adds to a sample's finding the interval from `score` on each batch of the `map`'s distances, beside
    /// what `make` derives from the data's.
    pub fn finish<T: Send + Sync + 'static>(
        &self,
        pair: &Comparison,
        (value, map): (f64, &[f64]),
        (name, make): (&'static str, impl Fn(&[f64], &Run) -> T + Sync),
        score: impl Fn(&T, &[f64]) -> Option<f64> + Sync,
    ) -> Result<Finding> {
        if self.0.is_none() {
            return Ok(Finding::of(value));
        }
        let cores = &pair.run.cores;
        let data =
            self.of_data(pair, name, 8, |all| cores.map(all.chunks(BATCH), |batch| make(batch, pair.run)))?;
        let values: Option<Vec<f64>> = cores
            .map(data.iter().zip(map.chunks(BATCH)), |(data, map)| score(data, map))
            .into_iter()
            .collect();
        let margin = values.as_deref().and_then(margin).because("too few sampled pairs define it")?;
        Ok(Finding { margin: Some(margin), ..Finding::of(value) }.noting(self.note()))
    }
}

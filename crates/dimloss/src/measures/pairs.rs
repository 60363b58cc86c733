//! The pairs of rows that a measure of their order looks at, with their distances.

use super::input::{MeasureInput, MeasureOutput};
use super::memory::{BYTES_PER_PAIR, PAIR_BATCHES, ScoreSize};
use crate::Run;
use crate::error::{Because, Result, ensure};
use crate::exec::random::Stream;
use crate::note;
use crate::note::{Note, Setting, Topic};
use crate::numeric::stats::margin;
use crate::space::Space;
use crate::space::cache::CacheKey;
use crate::space::size::TableSize;
use rand::RngExt;
use std::sync::Arc;

const PAIR_SAMPLE: CacheKey<Vec<[u32; 2]>> = CacheKey::new();
const SAMPLED_DISTANCES: CacheKey<Vec<f64>> = CacheKey::new();

/// Which pairs are looked at: all, or a seeded sample.
pub(super) struct PairSet {
    count: usize,
    /// `None` for all the pairs.
    sample: Option<Arc<Vec<[u32; 2]>>>,
}

impl PairSet {
    pub fn choose(input: &MeasureInput) -> Result<Self> {
        let (n, run) = (input.ranked_among(), input.run);
        let all = n * (n - 1) / 2;
        if input.exact {
            ensure!(
                all < u32::MAX as usize / 2,
                "the pairs of more than 65,536 rows cannot be put in order; leave out {}",
                Setting::Exact.on()
            );
        }
        let size = ScoreSize {
            table: TableSize::of(input.data),
            dims: input.map.values().columns(),
            scored: input.rows.len(),
            k: 0,
            exact: input.exact,
            budget: run.budget(),
        };
        let Some(count) = size.sampled_pairs() else { return Ok(Self { count: all, sample: None }) };
        let sample =
            input.data.cached((PAIR_SAMPLE, (run.seed, count)), size_of::<[u32; 2]>() * count, run, || {
                let mut rng = run.rng(Stream::Sample);
                let draw = |_| {
                    let first = rng.random_range(0..n);
                    [first as u32, ((first + rng.random_range(1..n)) % n) as u32]
                };
                let mut sample: Vec<_> = (0..count).map(draw).collect();
                // Once sorted, a pair's first row is mostly in the processor's cache.
                sample.chunks_mut(count / PAIR_BATCHES).for_each(<[_]>::sort_unstable);
                Ok(sample)
            });
        sample.map(|sample| Self { count, sample: Some(sample) })
    }

    /// The distances of the pairs in `space`, whose rows of distances are cached if `keep`.
    pub fn distances(&self, space: &Space, keep: bool, run: &Run) -> Result<Vec<f64>> {
        let Some(sample) = &self.sample else {
            return Ok(space.pair_distances(
                &if keep { space.cached_distance_rows(run)? } else { space.distance_rows(run) },
                run,
            ));
        };
        let mut distances = vec![0.0; self.count];
        run.cores.map(distances.chunks_mut(self.batch()).zip(sample.chunks(self.batch())), |(out, pairs)| {
            out.copy_from_slice(&space.distances_of(pairs, |&[i, j]| (i as usize, j as usize)));
        });
        Ok(distances)
    }

    /// What `make` derives from the data's distances, cached for the next map. It has `bytes` for each pair.
    pub fn of_data<T: Send + Sync + 'static>(
        &self,
        input: &MeasureInput,
        key: CacheKey<T>,
        bytes: usize,
        make: impl FnOnce(&[f64]) -> T,
    ) -> Result<Arc<T>> {
        let (data, run) = (input.data, input.run);
        let measure = || self.distances(data, true, run);
        if self.sample.is_none() {
            return data.cached((key, ()), bytes * self.count, run, || Ok(make(&measure()?)));
        }
        data.cached((key, (run.seed, self.count)), bytes * self.count, run, || {
            Ok(make(&data.cached(
                (SAMPLED_DISTANCES, (run.seed, self.count)),
                size_of::<f64>() * self.count,
                run,
                measure,
            )?))
        })
    }

    /// Whether both spaces' pairs can be put in order at once.
    pub fn have_room_twice(&self, input: &MeasureInput) -> bool {
        BYTES_PER_PAIR * self.count as f64 <= input.run.scratch
    }

    /// The number of pairs in one batch of a sample.
    fn batch(&self) -> usize {
        self.count / PAIR_BATCHES
    }

    pub fn is_sample(&self) -> bool {
        self.sample.is_some()
    }

    pub fn note(&self) -> Option<Note> {
        self.sample.as_ref().map(|sample| {
            note!("measures that order all pairs were estimated from {} seeded pairs", sample.len())
                .about(Topic::Sampling)
        })
    }

    /// The output for `value`. For a sample, the interval comes from the `score` of each batch, given what
    /// `make` derives from its distances in the data, and its distances in the `map`.
    pub fn finish<T: Send + Sync + 'static>(
        &self,
        input: &MeasureInput,
        (value, map): (f64, &[f64]),
        (key, make): (CacheKey<Vec<T>>, impl Fn(&[f64], &Run) -> T + Sync),
        score: impl Fn(&T, &[f64]) -> Option<f64> + Sync,
    ) -> Result<MeasureOutput> {
        if self.sample.is_none() {
            return Ok(MeasureOutput::of(value));
        }
        let cores = &input.run.cores;
        let data = self.of_data(input, key, size_of::<f64>(), |all| {
            cores.map(all.chunks(self.batch()), |batch| make(batch, input.run))
        })?;
        let values: Option<Vec<f64>> = cores
            .map(data.iter().zip(map.chunks(self.batch())), |(data, map)| score(data, map))
            .into_iter()
            .collect();
        let margin = values.as_deref().and_then(margin).because("too few sampled pairs define it")?;
        Ok(MeasureOutput { margin: Some(margin), ..MeasureOutput::of(value) }.noting(self.note()))
    }
}

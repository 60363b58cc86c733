//! Fits codecs, measures them, and keeps what is known of each.

use super::codec::Codec;
use super::panels::Panels;
use super::plan::Plan;
use super::projection::{Axes, Projection, Spectra};
use super::quantisers::{FAMILIES, Family};
use super::recall::{Truth, assured};
use super::sample::{MAX_QUERIES, MAX_TRAINING_ROWS, Sample};
use super::scan::{Candidate, chunk_rows, shortlists};
use super::source::{Similarity, VectorSource};
use super::stores::Store;
use crate::Run;
use crate::error::Result;
use crate::numeric::eigen::DENSE_BYTES;
use crate::numeric::stats::mean;
use indexmap::IndexMap;
use std::sync::Arc;

/// Rescoring looks at this many candidates for each result.
pub(super) const CANDIDATES_PER_RESULT: usize = 4;
/// The second round tries sizes at this many steps between the winner and the best codec below it.
const REFINING_STEPS: usize = 8;

/// A codec, and its recall for each query.
pub(super) struct Trial {
    pub codec: Codec,
    pub bytes: usize,
    pub recall: Vec<f64>,
    pub rescored: Vec<f64>,
}

/// The queries' results that choose, and those that are reported.
pub(super) fn halves<T>(results: &[T]) -> (&[T], &[T]) {
    results.split_at(results.len() / 2)
}

/// The bytes that a search of vectors of this shape needs: throughout, and for each codec of a pass.
pub(super) fn memory((rows, columns): (usize, usize), k: usize) -> (f64, f64) {
    /// The most projections that are held at once, in units of one that keeps every column.
    const PROJECTIONS: f64 = 12.0;
    /// The most codebooks of 256 centroids.
    const CODEBOOKS: f64 = 40.0;
    let (width, single) = (columns as f64, size_of::<f32>() as f64);
    let sample = (rows.min(MAX_TRAINING_ROWS) + MAX_QUERIES) as f64 * width * single;
    let fitting = 3.0 * sample + DENSE_BYTES * width * width;
    let scanning = 2.0 * PROJECTIONS * (rows.min(chunk_rows(columns)) + MAX_QUERIES) as f64 * width * single;
    let fitted = ((4.0 + PROJECTIONS / 2.0) * width + 256.0 * CODEBOOKS) * width * single;
    let shortlist = 2 * CANDIDATES_PER_RESULT * k * size_of::<Candidate>() + 100;
    (sample + fitted + fitting.max(scanning) + 16.0 * rows as f64, (MAX_QUERIES * shortlist) as f64)
}

pub(super) struct Search<'a> {
    vectors: &'a dyn VectorSource,
    sample: &'a Sample,
    k: usize,
    similarity: Similarity,
    store: Option<Store>,
    run: &'a Run,
    training: Panels,
    spectra: Spectra,
    projections: IndexMap<(Axes, usize), Arc<Projection>>,
    truths: Vec<Truth>,
    /// From the fewest bytes to the most, and of equal ones the best first.
    pub trials: Vec<Trial>,
}

impl<'a> Search<'a> {
    /// Tries every family's plans. The sample's training rows are moved out of it.
    pub fn new(
        vectors: &'a dyn VectorSource,
        sample: &'a mut Sample,
        k: usize,
        similarity: Similarity,
        store: Option<Store>,
        run: &'a Run,
    ) -> Result<Self> {
        let columns = vectors.shape().1;
        run.begin("fitting codecs", 0);
        let training = Panels::of_rows(&std::mem::take(&mut sample.training), columns);
        let spectra = Spectra::of(&training, run)?;
        let (projections, truths, trials) = Default::default();
        let mut search = Self {
            vectors,
            sample,
            k,
            similarity,
            store,
            run,
            training,
            spectra,
            projections,
            truths,
            trials,
        };
        let plans = FAMILIES
            .iter()
            .flat_map(|family| (family.plans)(columns).into_iter().map(move |plan| (family, plan)));
        let mut plans = search.untried(plans);
        // The whole vectors give the truth. Centred, they lose no precision to what they all share.
        if similarity != Similarity::Dot {
            plans[0].1.axes = Axes::Centred;
        }
        let codecs = search.fit(&plans);
        search.measure(&codecs, "searching")?;
        Ok(search)
    }

    /// Tries sizes between that of the smallest codec within the loss and that of the best one below it.
    pub fn refine(&mut self, max_loss: f64) -> Result<()> {
        let Some(winner) = self.trials.iter().position(|trial| is_within(&trial.recall, max_loss)) else {
            return Ok(());
        };
        let below =
            self.trials[..winner].iter().zip(self.frontier()).rfind(|(_, is_on)| *is_on).map(|pair| pair.0);
        let (low, winner) = (below.map_or(0, |below| below.bytes), &self.trials[winner]);
        let mut plans = Vec::new();
        for step in 1..REFINING_STEPS {
            let bytes = low as f64 + ((winner.bytes - low) * step) as f64 / REFINING_STEPS as f64;
            let is_alike = |other: &&Trial| {
                std::ptr::eq(other.codec.family, winner.codec.family)
                    && other.codec.plan.bits == winner.codec.plan.bits
            };
            let fits =
                |trial: &Trial| (trial.codec.family, trial.codec.plan.scaled(bytes / trial.bytes as f64));
            plans.extend([winner].into_iter().chain(below.filter(|below| !is_alike(below))).map(fits));
        }
        let codecs = self.fit(&self.untried(plans.into_iter()));
        self.measure(&codecs, "narrowing down")
    }

    /// For each trial, whether it did better on the choosing queries than all before it.
    pub fn frontier(&self) -> impl DoubleEndedIterator<Item = bool> + ExactSizeIterator + use<> {
        let mut best = f64::NEG_INFINITY;
        let is_best = |trial: &Trial| {
            let recall = choosing_recall(trial);
            let is_best = recall > best;
            best = best.max(recall);
            is_best
        };
        Vec::from_iter(self.trials.iter().map(is_best)).into_iter()
    }

    pub fn fitted_rows(&self) -> usize {
        self.training.rows
    }

    /// Those of the `plans` that are possible and new.
    fn untried(&self, plans: impl Iterator<Item = (&'static Family, Plan)>) -> Vec<(&'static Family, Plan)> {
        let columns = self.training.width;
        let mut names = Vec::from_iter(self.trials.iter().map(|trial| trial.codec.name.clone()));
        let is_wanted = |(family, plan): &(&Family, Plan)| {
            let name = (family.name)(plan, columns);
            // A sample has no more principal axes than rows.
            let is_learnt = matches!(plan.axes, Axes::Svd | Axes::Pca | Axes::Rotated) && plan.size < columns;
            let is_wanted = plan.size <= columns
                && (!is_learnt || family.is_sized_in_bytes || plan.size < self.training.rows)
                && self.store.is_none_or(|store| store.holds(family, plan, self.similarity, columns))
                && !names.contains(&name);
            names.extend(is_wanted.then_some(name));
            is_wanted
        };
        plans.filter(is_wanted).collect()
    }

    /// Fits those of the `plans` that the sample suits, and keeps their order.
    fn fit(&mut self, plans: &[(&'static Family, Plan)]) -> Vec<Codec> {
        let (columns, run) = (self.training.width, self.run);
        // All other axes are nested, so one projection serves every size.
        let key = |plan: &Plan| (plan.axes, if plan.axes == Axes::Rotated { plan.size } else { columns });
        let mut groups = IndexMap::<_, Vec<usize>>::new();
        plans.iter().enumerate().for_each(|(at, (_, plan))| groups.entry(key(plan)).or_default().push(at));
        let mut codecs = vec![None; plans.len()];
        run.begin("fitting codecs", plans.len());
        for ((axes, dims), members) in groups {
            let made = || Arc::new(Projection::new(axes, dims, &self.spectra, run));
            let projection = self.projections.entry((axes, dims)).or_insert_with(made).clone();
            let projected = projection.apply(&self.training, run);
            for at in members {
                let (family, plan) = plans[at];
                let codec =
                    |quantiser| Codec::new(family, plan, self.similarity, projection.clone(), quantiser);
                codecs[at] = (family.train)(&plan, &projected, run).map(codec);
                run.advance(1);
            }
        }
        codecs.into_iter().flatten().collect()
    }

    /// Adds a trial for each codec, in as many passes as memory needs. The first codec of all gives the truth.
    fn measure(&mut self, codecs: &[Codec], stage: &str) -> Result<()> {
        let (k, run) = (self.k, self.run);
        let (throughout, each) = memory(self.vectors.shape(), k);
        run.begin(stage, codecs.len() * self.sample.rows);
        for codecs in codecs.chunks((((run.room() - throughout) / each) as usize).max(1)) {
            let found = shortlists(codecs, self.vectors, self.sample, CANDIDATES_PER_RESULT * k, run)?;
            for (codec, found) in codecs.iter().zip(found) {
                let exact = |query: usize| found[query].iter().map(|candidate| candidate.exact);
                let is_truth = self.truths.is_empty();
                if is_truth {
                    let truth = |query| Truth::new(exact(query).collect(), k, self.similarity);
                    self.truths = (0..found.len()).map(truth).collect();
                }
                let recalls = |count: usize| {
                    let truths = self.truths.iter().enumerate();
                    Vec::from_iter(truths.map(|(query, truth)| truth.recall(exact(query).take(count))))
                };
                let (recall, rescored) =
                    (recalls(if is_truth { usize::MAX } else { k }), recalls(usize::MAX));
                self.trials.push(Trial { codec: codec.clone(), bytes: codec.bytes(), recall, rescored });
            }
        }
        self.trials
            .sort_by(|a, b| a.bytes.cmp(&b.bytes).then(choosing_recall(b).total_cmp(&choosing_recall(a))));
        Ok(())
    }
}

fn choosing_recall(trial: &Trial) -> f64 {
    mean(halves(&trial.recall).0).unwrap_or(0.0)
}

/// Whether the choosing queries show that the loss is no more than `max_loss`.
pub(super) fn is_within(recalls: &[f64], max_loss: f64) -> bool {
    assured(halves(recalls).0) >= 1.0 - max_loss - 1e-12
}

//! What every computation is handed: its seed, threads, memory budget and progress listener.

use super::cores::Cores;
use super::executor::{Executor, Header, Job, Order, encode};
use super::random::{Stream, seeded_rng};
use super::stop::Stop;
use crate::error::Result;
use crate::note::Spelling;
use rand_chacha::ChaCha8Rng;
use std::sync::Arc;

/// Hears how far the work has come. It is called from any thread.
pub trait Progress: Send + Sync {
    /// A new stage of `total` units of work has begun.
    fn begin(&self, stage: &str, total: u64);
    /// Another `units` of the current stage are done.
    fn advance(&self, units: u64);
    /// A part of the result is known early. The `text` is for people: it may have several lines, and may change.
    fn interim(&self, text: &str) {
        _ = text;
    }
}

/// Scores maps outside the library. The code may change between runs, so its cells are never stored.
pub trait CustomMeasures: Send + Sync {
    /// The value of the measure `name`. The prepared `data` and the `map` hold their `rows` one after another, and
    /// `labels` numbers the classes. An error leaves the score undefined, with its message.
    fn score(
        &self,
        name: &str,
        rows: usize,
        data: &[f64],
        map: &[f64],
        labels: Option<&[Option<usize>]>,
    ) -> Result<f64, crate::Error>;
}

/// The seed, threads, memory budget and progress listener of a computation.
#[derive(Clone)]
pub struct Run {
    pub(crate) seed: u64,
    /// Which run of a method with randomness this is, from 0.
    pub(crate) repeat: usize,
    pub(crate) memory: u64,
    /// The bytes that one data set may keep in its caches.
    pub(crate) cache: u64,
    /// The bytes of the budget that are in use throughout.
    pub(super) held: f64,
    /// The bytes that the buffers of all the threads may take together.
    pub(crate) scratch: f64,
    /// Whether the process itself counts against the budget.
    pub(super) counts_program: bool,
    /// How many data sets keep caches at once.
    pub(crate) cached_datasets: usize,
    pub(crate) cores: Arc<Cores>,
    pub(crate) cell_executor: Option<Arc<dyn Executor>>,
    pub(crate) row_executor: Option<Arc<dyn Executor>>,
    pub(crate) custom_measures: Option<Arc<dyn CustomMeasures>>,
    pub(crate) spelling: Spelling,
    pub(super) progress: Option<Arc<dyn Progress>>,
}

const DEFAULT_MEMORY: u64 = 2_000_000_000;
/// The caches may take the memory budget divided by this.
const CACHE_DIVISOR: u64 = 4;

impl Default for Run {
    fn default() -> Self {
        Self::on(std::thread::available_parallelism().map_or(1, usize::from))
    }
}

impl Run {
    /// Like `Run::new().threads(threads)`, without asking the system, which takes longer than placing a row.
    #[doc(hidden)]
    pub fn on(threads: usize) -> Self {
        let cores = Arc::new(Cores::new(threads, Stop::default()));
        Self {
            seed: 0,
            repeat: 0,
            memory: 0,
            cache: 0,
            held: 0.0,
            scratch: f64::INFINITY,
            counts_program: false,
            cached_datasets: 1,
            cores,
            cell_executor: None,
            row_executor: None,
            custom_measures: None,
            spelling: Spelling::default(),
            progress: None,
        }
        .memory(DEFAULT_MEMORY)
    }

    /// Seed 0, every core, 2 GB and no progress reports.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the seed of every random choice.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the number of threads. Results do not depend on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { cores: Arc::new(Cores::new(threads, self.cores.stop.clone())), ..self }
    }

    /// Sets the memory budget, which covers the data and all that the library allocates. Work that needs
    /// more is refused before it starts.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: bytes, cache: bytes / CACHE_DIVISOR, ..self }
    }

    /// Sets who hears of progress.
    pub fn progress(self, listener: Arc<dyn Progress>) -> Self {
        Self { progress: Some(listener), ..self }
    }

    /// Sets how notes and errors write the options that they name.
    #[doc(hidden)]
    pub fn spelling(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    /// Does the work of a public function, and spells its fault for the caller.
    pub(crate) fn spelt<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T, crate::Error> {
        work().map_err(|fault| fault.spelt(self.spelling))
    }

    /// Lets `stop` end the work, which must then be done inside [`Stop::guard`].
    #[doc(hidden)]
    pub fn stopped_by(self, stop: &Stop) -> Self {
        Self { cores: Arc::new(Cores::new(self.cores.threads, stop.clone())), ..self }
    }

    /// Has other processes run the cells of a study.
    #[doc(hidden)]
    pub fn cells_on(self, executor: Arc<dyn Executor>) -> Self {
        Self { cell_executor: Some(executor), ..self }
    }

    /// Has other processes share the pass over the rows that scoring makes.
    #[doc(hidden)]
    pub fn rows_on(self, executor: Arc<dyn Executor>) -> Self {
        Self { row_executor: Some(executor), ..self }
    }

    /// Supplies the code of the custom measures that specs name.
    #[doc(hidden)]
    pub fn custom_measures(self, measures: Arc<dyn CustomMeasures>) -> Self {
        Self { custom_measures: Some(measures), ..self }
    }

    /// The run of one cell of a study: in this process, and with its inner stages unreported.
    pub(crate) fn for_cell(&self, repeat: usize) -> Self {
        Self { repeat, cell_executor: None, row_executor: None, progress: None, ..self.clone() }
    }

    /// This run, with the listener of an `other`.
    pub(crate) fn heard_as(self, other: &Self) -> Self {
        Self { progress: other.progress.clone(), ..self }
    }

    /// An order for a worker, which will do `request` on the data shared as `parcel`, in a run like this.
    pub(crate) fn order(&self, parcel: String, job: Job, request: &impl serde::Serialize) -> Result<Order> {
        let header = Header { job, seed: self.seed, memory: self.memory, cache: self.cache };
        Ok(Order { parcel, custom: None, message: encode(&(header, request))? })
    }

    pub(crate) fn begin(&self, stage: &str, total: usize) {
        if let Some(listener) = &self.progress {
            listener.begin(stage, total as u64);
        }
    }

    pub(crate) fn tell(&self, text: &str) {
        if let Some(listener) = &self.progress {
            listener.interim(text);
        }
    }

    pub(crate) fn advance(&self, units: usize) {
        self.cores.stop.unwind_if_requested();
        if let Some(listener) = &self.progress {
            listener.advance(units as u64);
        }
    }

    /// A generator at the start of one of the seed's streams.
    pub(crate) fn rng(&self, stream: Stream) -> ChaCha8Rng {
        seeded_rng(self.seed, stream.number(self.repeat))
    }
}

//! Shows a whole study as one stage of progress, so that the time left is that of the study.

use crate::exec::cores::lock;
use crate::{Progress, Run};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// The units of the one stage that the listener hears of.
const SHOWN_UNITS: u64 = 10_000;
/// A cell that is still running is credited with at most this share of its units.
const MAX_CREDIT: f64 = 0.9;
/// One unit of progress, in nanoseconds of one core.
pub(super) const NANOSECONDS_PER_UNIT: f64 = 1e5;

/// Turns the units that are done, and an estimate of those to come, into a share that never falls.
pub(super) struct Forecast {
    outer: Run,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    done: u64,
    total: u64,
    shown: u64,
}

impl Forecast {
    /// Begins the stage, and returns the run whose progress counts towards it.
    pub fn begin(stage: &str, run: &Run) -> (Arc<Self>, Run) {
        run.begin(stage, SHOWN_UNITS as usize);
        let forecast = Arc::new(Self { outer: run.clone(), state: Mutex::default() });
        (forecast.clone(), run.clone().progress(forecast))
    }

    /// Replaces the estimate of the units that are still to come.
    pub fn expect(&self, units: usize) {
        let mut state = lock(&self.state);
        state.total = state.done + units as u64;
    }
}

impl Progress for Forecast {
    fn begin(&self, _: &str, _: u64) {}

    fn advance(&self, units: u64) {
        let mut state = lock(&self.state);
        state.done += units;
        let share = (u128::from(SHOWN_UNITS) * u128::from(state.done)
            / u128::from(state.total.max(state.done) + 1)) as u64;
        let more = share.saturating_sub(state.shown);
        state.shown += more;
        drop(state);
        if more > 0 {
            self.outer.advance(more as usize);
        }
    }

    fn interim(&self, text: &str) {
        self.outer.tell(text);
    }
}

/// Credits a long piece of work with its units as time passes. The clock moves the display, and nothing else.
pub(super) struct Ticker {
    outer: Run,
    units: u64,
    /// The units that this work's share of the cores is expected to do in a nanosecond.
    rate: f64,
    started: Instant,
    credited: AtomicU64,
}

impl Ticker {
    /// For work of this many `units`, which shares the cores of `run` with so many other `tasks`, itself included.
    pub fn start(units: usize, tasks: usize, run: &Run) -> Arc<Self> {
        let rate = (run.cores.threads as f64 / tasks as f64).max(1.0) / NANOSECONDS_PER_UNIT;
        Arc::new(Self {
            outer: run.clone(),
            units: units as u64,
            rate,
            started: Instant::now(),
            credited: 0.into(),
        })
    }

    pub fn finish(&self) {
        self.credit(self.units);
    }

    fn credit(&self, units: u64) {
        let more = units.saturating_sub(self.credited.fetch_max(units, Relaxed));
        if more > 0 {
            self.outer.advance(more as usize);
        }
    }
}

impl Progress for Ticker {
    fn begin(&self, _: &str, _: u64) {}

    fn advance(&self, _: u64) {
        self.credit(
            (self.rate * self.started.elapsed().as_nanos() as f64).min(MAX_CREDIT * self.units as f64) as u64,
        );
    }
}

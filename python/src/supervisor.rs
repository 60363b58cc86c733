//! Does work on a thread of its own, while the calling thread waits without the interpreter lock.
//!
//! The caller wakes to look for Ctrl-C, to show progress, and to run whatever Python the work asks
//! for. So a user's code is only ever run on the user's thread, one call at a time.

use dimloss::hosting::Stop;
use dimloss::{Error, Progress, Run};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(50);
/// Work that has not heeded a stop by then is left to end by itself.
const GRACE: Duration = Duration::from_secs(1);
/// As much as a main thread has.
const STACK: usize = 8 << 20;

type Errand = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

enum Event {
    Errand(Errand),
    Ended,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The stage, and its units that are done and in all.
#[derive(Default)]
struct Meter(Mutex<(String, u64, u64)>);

impl Progress for Meter {
    fn begin(&self, stage: &str, total: u64) {
        *lock(&self.0) = (stage.into(), 0, total);
    }

    fn advance(&self, units: u64) {
        lock(&self.0).1 += units;
    }
}

/// The work's line to the calling thread.
#[derive(Clone)]
pub struct Caller {
    events: Sender<Event>,
    stop: Stop,
    meter: Arc<Meter>,
}

impl Caller {
    pub fn equip(&self, run: Run) -> Run {
        run.stopped_by(&self.stop).progress(self.meter.clone())
    }

    /// Has the calling thread run `errand`. An exception ends all the work, and is raised there.
    pub fn ask<T: Send + 'static>(
        &self,
        errand: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> dimloss::Result<T> {
        let ((reply, replied), stop) = (channel(), self.stop.clone());
        // The flag is set before the reply is dropped, so that the failure is never taken for a result.
        let errand: Errand = Box::new(move |py| {
            errand(py).inspect_err(|_| stop.request()).map(|answer| drop(reply.send(answer)))
        });
        drop(self.events.send(Event::Errand(errand)));
        replied.recv().map_err(|_| Error::Data("the work was stopped".into()))
    }
}

/// Does `work`, and calls `progress` with the stage, the units done and their total.
pub fn supervise<T: Send + 'static>(
    py: Python,
    progress: Option<&Bound<PyAny>>,
    work: impl FnOnce(Caller) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, events) = channel();
    let caller = Caller { events: sender, stop: Stop::default(), meter: Arc::default() };
    let (stop, meter) = (caller.stop.clone(), caller.meter.clone());
    let thread = std::thread::Builder::new().stack_size(STACK).spawn(move || {
        let _herald = Herald(caller.events.clone());
        caller.stop.clone().guard(|| work(caller))
    })?;

    let events = Mutex::new(events);
    loop {
        let mut errand = match py.detach(|| lock(&events).recv_timeout(TICK)) {
            Ok(Event::Ended) | Err(RecvTimeoutError::Disconnected) => break,
            Ok(Event::Errand(errand)) => Some(errand),
            Err(RecvTimeoutError::Timeout) => None,
        };
        let mut attend = || {
            py.check_signals()?;
            let state = lock(&meter.0).clone();
            progress.map(|progress| progress.call1(state)).transpose()?;
            errand.take().map_or(Ok(()), |errand| errand(py))
        };
        if let Err(raised) = attend() {
            stop.request();
            drop(errand);
            py.detach(|| await_end(&lock(&events)));
            return Err(raised);
        }
    }
    let ended = py.detach(|| thread.join());
    ended.ok().flatten().unwrap_or_else(|| Err(PyRuntimeError::new_err(dimloss_cli::BUG)))
}

/// Tells of the work's end, however that comes.
struct Herald(Sender<Event>);

impl Drop for Herald {
    fn drop(&mut self) {
        drop(self.0.send(Event::Ended));
    }
}

fn await_end(events: &Receiver<Event>) {
    let deadline = Instant::now() + GRACE;
    while let Ok(Event::Errand(_)) = events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
    }
}

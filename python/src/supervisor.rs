//! Does work on a thread of its own, while the calling thread waits without the interpreter lock.
//!
//! The caller wakes to look for Ctrl-C, to show progress, and to run whatever Python the work asks
//! for. So a user's code is only ever run on the user's thread, one call at a time.

use dimloss::hosting::Stop;
use dimloss::{Error, Progress, Run};
use dimloss_app::text::printable;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How often the calling thread wakes.
const TICK: Duration = Duration::from_millis(50);
/// How long work has to heed a stop. After that it is left to end by itself.
const GRACE: Duration = Duration::from_secs(1);
/// The stack of the work's thread, which is as large as a main thread's.
const STACK: usize = 8 << 20;

type Callback = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

enum Event {
    Callback(Callback),
    Ended,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone, Default)]
struct Stage {
    name: String,
    done: u64,
    total: u64,
    /// All that has been known early.
    interim: String,
}

/// Keeps the work's latest progress, for the calling thread to show.
#[derive(Default)]
struct Meter(Mutex<Stage>);

impl Progress for Meter {
    fn begin(&self, stage: &str, total: u64) {
        let mut own = lock(&self.0);
        (own.name, own.done, own.total) = (printable(stage), 0, total);
    }

    fn advance(&self, units: u64) {
        lock(&self.0).done += units;
    }

    fn interim(&self, text: &str) {
        lock(&self.0).interim += &printable(text);
    }
}

/// How the work reaches the calling thread.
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

    /// Has the calling thread run `callback`. An exception ends all the work, and is raised there.
    pub fn ask<T: Send + 'static>(
        &self,
        callback: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> dimloss::Result<T> {
        let ((reply, replied), stop) = (channel(), self.stop.clone());
        // The stop is requested before the reply is dropped, so that the failure is never taken for a result.
        let callback: Callback = Box::new(move |py| {
            callback(py).inspect_err(|_| stop.request()).map(|answer| drop(reply.send(answer)))
        });
        drop(self.events.send(Event::Callback(callback)));
        replied.recv().map_err(|_| Error::Data("the work was stopped".into()))
    }
}

/// Does `work`, and calls `progress` with the stage, the units done, their total, and all that is known early.
pub fn supervise<T: Send + 'static>(
    py: Python,
    progress: Option<&Bound<PyAny>>,
    work: impl FnOnce(Caller) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, events) = channel();
    let caller = Caller { events: sender, stop: Stop::default(), meter: Arc::default() };
    let (stop, meter) = (caller.stop.clone(), caller.meter.clone());
    let thread = std::thread::Builder::new().stack_size(STACK).spawn(move || {
        let _end_signal = EndSignal(caller.events.clone());
        caller.stop.clone().guard(|| work(caller))
    })?;

    let events = Mutex::new(events);
    loop {
        let mut callback = match py.detach(|| lock(&events).recv_timeout(TICK)) {
            Ok(Event::Ended) | Err(RecvTimeoutError::Disconnected) => break,
            Ok(Event::Callback(callback)) => Some(callback),
            Err(RecvTimeoutError::Timeout) => None,
        };
        let mut attend = || {
            py.check_signals()?;
            let Stage { name, done, total, interim } = lock(&meter.0).clone();
            progress.map(|progress| progress.call1((name, done, total, interim))).transpose()?;
            callback.take().map_or(Ok(()), |callback| callback(py))
        };
        if let Err(raised) = attend() {
            stop.request();
            drop(callback);
            py.detach(|| await_end(&lock(&events)));
            return Err(raised);
        }
    }
    let ended = py.detach(|| thread.join());
    ended.ok().flatten().unwrap_or_else(|| Err(PyRuntimeError::new_err(dimloss_app::BUG)))
}

/// Tells the calling thread that the work has ended, even if it ended in a panic.
struct EndSignal(Sender<Event>);

impl Drop for EndSignal {
    fn drop(&mut self) {
        drop(self.0.send(Event::Ended));
    }
}

fn await_end(events: &Receiver<Event>) {
    let deadline = Instant::now() + GRACE;
    // The interpreter may be about to exit, which must not happen while files are half written.
    while Instant::now() < deadline || dimloss_io::is_batch_under_way() {
        if let Ok(Event::Ended) | Err(RecvTimeoutError::Disconnected) = events.recv_timeout(TICK) {
            return;
        }
    }
}

//! Shares a fixed number of cores between long tasks and the loops inside them.
//!
//! Work is always cut into the same pieces, whoever does them, so results never depend on the
//! thread count. Tasks run on plain threads and may wait for one another's caches. Loops borrow the
//! cores that no task is using, and must not wait for a cache.

use super::stop::Stop;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

#[derive(Clone)]
pub(crate) struct Cores {
    pub threads: usize,
    pub stop: Stop,
    /// The most threads that one loop takes, which memory may keep below `threads`.
    limit: usize,
    /// The cores that nothing is using. It is negative while a waiting task takes back one that it lent.
    spare: Arc<AtomicIsize>,
    helpers: Arc<OnceLock<Option<rayon::ThreadPool>>>,
}

const MAX_THREADS: usize = 1024;
/// How long an idle thread polls before it sleeps. Waking one takes as long as a small gradient.
const SPIN_TIME: Duration = Duration::from_micros(400);

/// Locks a mutex whose contents stay valid even if a holder panicked.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cores {
    pub fn new(threads: usize, stop: Stop) -> Self {
        let threads = threads.clamp(1, MAX_THREADS);
        let spare = Arc::new(AtomicIsize::new(threads as isize - 1));
        Self { threads, stop, limit: threads, spare, helpers: Arc::default() }
    }

    /// The same cores, of which no loop takes more than `limit`.
    pub fn at_most(&self, limit: usize) -> Self {
        Self { limit: limit.clamp(1, self.limit), ..self.clone() }
    }

    /// Takes up to `wanted` spare cores, and tells how many.
    fn borrow(&self, wanted: usize) -> usize {
        let share = |spare: isize| spare.clamp(0, wanted.min(self.limit - 1) as isize);
        self.spare.fetch_update(Relaxed, Relaxed, |spare| Some(spare - share(spare))).map_or(0, share)
            as usize
    }

    /// Lends this thread's core to others for as long as `wait` blocks.
    pub fn idle<T>(&self, wait: impl FnOnce() -> T) -> T {
        self.stop.unwind_if_requested();
        self.spare.fetch_add(1, Relaxed);
        let result = wait();
        self.spare.fetch_sub(1, Relaxed);
        result
    }

    /// Runs long tasks, starting them in order.
    pub fn tasks<I: Send, T: Send>(&self, items: Vec<I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
        let helpers = self.borrow(items.len().saturating_sub(1));
        let queue = Queue::new(items, &self.stop);
        let drain = || {
            queue.drain(|| (), |(), item| work(item));
            self.spare.fetch_add(1, Relaxed);
        };
        std::thread::scope(|scope| {
            let helpers: Vec<_> = (0..helpers).map(|_| scope.spawn(drain)).collect();
            drain();
            // Left to the scope, a helper that was only stopped would print a panic.
            for helper in helpers {
                helper.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause));
            }
        });
        self.spare.fetch_sub(1, Relaxed);
        queue.finish()
    }

    /// Maps `items` in order, on spare cores too.
    pub fn map<I: Send, T: Send>(
        &self,
        items: impl IntoIterator<Item = I>,
        work: impl Fn(I) -> T + Sync,
    ) -> Vec<T> {
        self.map_with(items, usize::MAX, || (), |(), item| work(item))
    }

    /// Maps each of n rows, many at a time, for work that is too brief to hand out row by row.
    pub fn map_rows<T: Send>(&self, n: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
        const BLOCK: usize = 256;
        let of_block = |first: usize| Vec::from_iter((first..n.min(first + BLOCK)).map(&work));
        self.map((0..n).step_by(BLOCK), of_block).into_iter().flatten().collect()
    }

    /// Like [`Self::map`], on at most `workers` threads, each with its own scratch space.
    pub fn map_with<I: Send, S, T: Send>(
        &self,
        items: impl IntoIterator<Item = I>,
        workers: usize,
        scratch: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, I) -> T + Sync,
    ) -> Vec<T> {
        let items: Vec<I> = items.into_iter().collect();
        let threads = items.len().min(workers);
        let queue = Queue::new(items, &self.stop);
        self.on_spare_cores(threads, &|| queue.drain(&scratch, &work));
        queue.finish()
    }

    /// Calls `drain` here and on spare cores, on at most `threads` in all. It is not generic, since a copy
    /// of the thread pool's code for each loop would slow the build.
    fn on_spare_cores(&self, threads: usize, drain: &(dyn Fn() + Sync)) {
        let helpers = self.borrow(threads.saturating_sub(1));
        let build = || rayon::ThreadPoolBuilder::new().num_threads(self.threads - 1).build().ok();
        match (helpers > 0).then(|| self.helpers.get_or_init(build).as_ref()).flatten() {
            Some(pool) => {
                let busy = AtomicIsize::new(helpers as isize);
                pool.in_place_scope(|scope| {
                    for _ in 0..helpers {
                        scope.spawn(|_| {
                            drain();
                            rayon::spawn(|| {
                                spin_until(|| rayon::yield_now() == Some(rayon::Yield::Executed))
                            });
                            busy.fetch_sub(1, Relaxed);
                        });
                    }
                    drain();
                    spin_until(|| busy.load(Relaxed) == 0);
                });
            }
            None => drain(),
        }
        self.spare.fetch_add(helpers as isize, Relaxed);
    }
}

/// Polls until `done`, for at most [`SPIN_TIME`].
fn spin_until(done: impl Fn() -> bool) {
    let since = Instant::now();
    while !done() && since.elapsed() < SPIN_TIME {
        std::thread::yield_now();
    }
}

/// Items to do, and a place for the result of each.
struct Queue<'a, I, T> {
    stop: &'a Stop,
    waiting: Mutex<std::iter::Enumerate<std::vec::IntoIter<I>>>,
    done: Mutex<Vec<Option<T>>>,
}

impl<'a, I, T> Queue<'a, I, T> {
    fn new(items: Vec<I>, stop: &'a Stop) -> Self {
        Self {
            stop,
            done: Mutex::new(items.iter().map(|_| None).collect()),
            waiting: Mutex::new(items.into_iter().enumerate()),
        }
    }

    fn drain<S>(&self, scratch: impl Fn() -> S, work: impl Fn(&mut S, I) -> T) {
        let mut own = None;
        loop {
            self.stop.unwind_if_requested();
            let Some((index, item)) = lock(&self.waiting).next() else { return };
            let result = work(own.get_or_insert_with(&scratch), item);
            lock(&self.done)[index] = Some(result);
        }
    }

    fn finish(self) -> Vec<T> {
        self.done.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().flatten().collect()
    }
}

//! Lets tasks run side by side only while their memory fits the budget.

use crate::Run;
use crate::exec::cores::lock;
use std::sync::{Condvar, Mutex};

#[derive(Default)]
pub(super) struct Admission {
    used: Mutex<u64>,
    freed: Condvar,
}

impl Admission {
    /// Waits until `bytes` are free, or nothing else is running, and then does `work`.
    pub fn with<T>(&self, bytes: f64, run: &Run, work: impl FnOnce() -> T) -> T {
        // A quarter of the budget belongs to the caches.
        let (bytes, budget) = ((bytes as u64).min(run.memory), run.memory / 4 * 3);
        let crowded = |used: &mut u64| *used > 0 && used.saturating_add(bytes) > budget;
        let mut used = lock(&self.used);
        if crowded(&mut used) {
            used = run.cores.idle(|| {
                self.freed.wait_while(used, crowded).unwrap_or_else(std::sync::PoisonError::into_inner)
            });
        }
        *used += bytes;
        drop(used);
        let _share = Share(self, bytes);
        work()
    }
}

/// Gives memory back however its task ends, so that no other waits for ever.
struct Share<'a>(&'a Admission, u64);

impl Drop for Share<'_> {
    fn drop(&mut self) {
        *lock(&self.0.used) -= self.1;
        self.0.freed.notify_all();
    }
}

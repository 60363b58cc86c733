//! Lets tasks run side by side only while their memory fits the budget.

use super::cores::lock;
use super::run::{CACHE_DIVISOR, Run};
use std::sync::{Condvar, Mutex, PoisonError};

#[derive(Default)]
pub(crate) struct MemoryGate {
    used: Mutex<u64>,
    freed: Condvar,
}

impl MemoryGate {
    /// Waits until `bytes` are free, or nothing else is running, and then does `work`.
    pub fn with<T>(&self, bytes: f64, run: &Run, work: impl FnOnce() -> T) -> T {
        let beside_caches = run.memory / CACHE_DIVISOR * (CACHE_DIVISOR - 1);
        let bytes = (bytes as u64).min(run.memory);
        let is_full = |used: &mut u64| *used > 0 && used.saturating_add(bytes) > beside_caches;
        let mut used = lock(&self.used);
        if is_full(&mut used) {
            used = run
                .cores
                .idle(|| self.freed.wait_while(used, is_full).unwrap_or_else(PoisonError::into_inner));
        }
        *used += bytes;
        drop(used);
        let _reservation = Reservation { gate: self, bytes };
        work()
    }
}

/// Gives memory back however its task ends, so that no other task waits for ever.
struct Reservation<'a> {
    gate: &'a MemoryGate,
    bytes: u64,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        *lock(&self.gate.used) -= self.bytes;
        self.gate.freed.notify_all();
    }
}

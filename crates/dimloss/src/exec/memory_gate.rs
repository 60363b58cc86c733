//! Lets tasks run side by side only while their memory fits the budget.

use super::cores::lock;
use super::memory::Demand;
use super::run::Run;
use std::sync::{Condvar, Mutex, PoisonError};

/// A thread is quickest with buffers of about this many times the least.
const LONG_BLOCK_FACTOR: f64 = 8.0;
/// One task's further threads may take the room for all tasks divided by this.
const FURTHER_THREADS_DIVISOR: f64 = 8.0;

#[derive(Default)]
pub(crate) struct MemoryGate {
    used: Mutex<u64>,
    freed: Condvar,
}

impl MemoryGate {
    /// Waits until there is room for `demand` beside the caches, or nothing else is running. Then it does
    /// `work`, in a run whose threads keep to the task's share.
    pub fn with<T>(&self, demand: Demand, run: &Run, work: impl FnOnce(&Run) -> T) -> T {
        let beside_caches = (run.room() - run.caches()).max(0.0);
        let per_thread = LONG_BLOCK_FACTOR * demand.per_thread + run.thread_overhead();
        let further = (run.cores.threads as f64 * per_thread).min(beside_caches / FURTHER_THREADS_DIVISOR);
        let mut run = run.clone();
        if demand.total() + further <= beside_caches {
            run.scratch = demand.per_thread + further;
        }
        let (bytes, beside_caches) = ((demand.total() + further) as u64, beside_caches as u64);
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
        work(&run)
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

//! How the memory budget is shared out.
//!
//! The budget first covers what is *held* throughout: the table, and whatever the caller keeps. A step's
//! [`Demand`] must fit in the rest, or the step is refused. Caches and further threads get only what is
//! then left, so they change the speed and never a result.

use super::run::Run;
use crate::error::{Fault, Result};
use crate::note;
use crate::note::{Setting, Topic};
use bytesize::ByteSize;
use std::sync::Arc;

/// The command's code and stacks, and its smaller outputs.
const PROGRAM_BYTES: f64 = 20e6;
/// The most that is set aside for the gaps between small allocations.
const MAX_FRAGMENTATION: f64 = 30e6;
/// A command keeps this share of its budget from caches and threads, for what the allocator retains.
const ALLOCATOR_SHARE: f64 = 1.0 / 8.0;
/// A thread's stack, its arena in the allocator, and its buffers for matrix products.
const THREAD_OVERHEAD: f64 = 2e6;
/// No budget past this is worth searching for.
const MAX_BUDGET: f64 = 1e18;

/// The bytes that a step of the work needs, beside what is held throughout.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Demand {
    /// What the threads share.
    pub shared: f64,
    /// The least that each thread needs for its own buffers.
    pub per_thread: f64,
}

impl Demand {
    /// The bytes on one thread.
    pub fn total(self) -> f64 {
        self.shared + self.per_thread
    }

    pub fn plus(self, bytes: f64) -> Self {
        Self { shared: self.shared + bytes, ..self }
    }

    /// What covers both steps, if one follows the other.
    pub fn or(self, other: Self) -> Self {
        let per_thread = self.per_thread.max(other.per_thread);
        Self { shared: self.total().max(other.total()) - per_thread, per_thread }
    }
}

/// What the command itself takes of a `budget`.
fn program_bytes(budget: f64) -> f64 {
    PROGRAM_BYTES + (budget / 16.0).min(MAX_FRAGMENTATION)
}

/// The part of a `budget` that landmarks and samples are sized for. It leaves room for the command whoever
/// calls, so that one budget gives one result from the command, Python and Rust.
pub(crate) fn plannable(budget: f64) -> f64 {
    budget - program_bytes(budget).min(budget / 2.0)
}

/// The tenth of the unit in which this many bytes are printed.
fn last_digit(bytes: f64) -> f64 {
    [1e15, 1e12, 1e9, 1e6].into_iter().find(|&unit| bytes >= unit).unwrap_or(1e3) / 10.0
}

impl Run {
    /// Counts the whole process against the budget, as the command does. A small budget has fewer threads.
    #[doc(hidden)]
    pub fn counting_the_program(self) -> Self {
        let affordable = (ALLOCATOR_SHARE * self.budget() / THREAD_OVERHEAD) as usize;
        let threads = self.cores.threads.min(affordable);
        Self { counts_program: true, ..self.threads(threads) }
    }

    /// A run in which `bytes` more of the budget are in use throughout.
    #[doc(hidden)]
    pub fn holding(&self, bytes: f64) -> Self {
        Self { held: self.held + bytes, ..self.clone() }
    }

    /// What a `budget` would leave for a step of the work.
    fn free_of(&self, budget: f64) -> f64 {
        budget - self.held - if self.counts_program { program_bytes(budget) } else { 0.0 }
    }

    pub(crate) fn budget(&self) -> f64 {
        self.memory as f64
    }

    /// The most bytes that a step may need.
    pub(crate) fn free(&self) -> f64 {
        self.free_of(self.budget())
    }

    /// The most bytes that steps may take together with the caches and with further threads.
    pub(crate) fn room(&self) -> f64 {
        self.free() - if self.counts_program { ALLOCATOR_SHARE * self.budget() } else { 0.0 }
    }

    /// Refuses `what` unless its `bytes` are free.
    #[doc(hidden)]
    pub fn afford(&self, what: &str, bytes: f64) -> Result<()> {
        self.admit(what, |_| bytes)
    }

    /// Like [`Self::afford`], for work that takes another form under another budget.
    pub(crate) fn admit(&self, what: &str, bytes_under: impl Fn(f64) -> f64) -> Result<()> {
        if bytes_under(self.budget()) <= self.free() { Ok(()) } else { Err(self.refusal(what, bytes_under)) }
    }

    /// Refuses `what`, and names a budget that covers its bytes.
    pub(crate) fn refusal(&self, what: &str, bytes_under: impl Fn(f64) -> f64) -> Fault {
        let (needed, digit) = (self.budget_for(bytes_under), last_digit(self.budget()));
        let given = if self.budget() < 1e3 { self.budget() } else { (self.budget() / digit).floor() * digit };
        let [needed, given] = [needed, given].map(|bytes| ByteSize(bytes as u64).display().si());
        let note =
            note!("{what} needs about {needed}, more than the budget of {given}; raise {}", Setting::Memory);
        Fault::Memory(note.about(Topic::Memory))
    }

    /// A larger budget than this one that covers `bytes_under` it. It is within about 1% of the least, and
    /// prints without rounding.
    pub(crate) fn budget_for(&self, bytes_under: impl Fn(f64) -> f64) -> f64 {
        let covers = |budget: f64| bytes_under(budget) <= self.free_of(budget);
        let mut budget = self.budget().max(self.held).max(1e3);
        while budget < MAX_BUDGET {
            let next = 1.005 * budget;
            budget = ((next / last_digit(next)).floor() + 1.0) * last_digit(next);
            // Reading "1.1 GB" back can give a byte less.
            if covers(budget) && covers(budget - 1.0) {
                break;
            }
        }
        budget
    }

    /// The run of a step: its caches and further threads are limited to what its `demand` leaves.
    pub(crate) fn leaving(&self, demand: Demand) -> Self {
        let left = (self.room() - demand.total()).max(0.0);
        let further = (self.scratch - demand.per_thread).max(0.0);
        let caches = self.caches().min(left - further.min(left / 2.0));
        let (cache, further) = (caches / self.cached_datasets as f64, further.min(left - caches));
        let threads = 1.0 + further / (demand.per_thread + self.thread_overhead()).max(1.0);
        let cores = Arc::new(self.cores.at_most(threads as usize));
        Self { cache: cache as u64, scratch: demand.per_thread + further, cores, ..self.clone() }
    }

    /// The bytes that the caches of all the data sets may take.
    pub(super) fn caches(&self) -> f64 {
        self.cache as f64 * self.cached_datasets as f64
    }

    pub(super) fn thread_overhead(&self) -> f64 {
        if self.counts_program { THREAD_OVERHEAD } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_rounds_the_need_up_and_the_budget_down() {
        let refusal = Run::new().memory(299_990_000).afford("this", 300_000_001.0).unwrap_err();
        let text = refusal.spelt(Default::default()).to_string();
        assert!(text.contains("needs about 301.5 MB, more than the budget of 299.9 MB"), "{text}");
    }

    #[test]
    fn a_named_budget_is_enough_as_it_is_printed() {
        for need in (995_000u32..1_020_000).step_by(500) {
            let named = Run::new().memory(900_000).budget_for(|_| f64::from(need));
            let printed: ByteSize = ByteSize(named as u64).display().si().to_string().parse().unwrap();
            assert!(printed.as_u64() >= u64::from(need), "{need}: {printed}");
        }
    }

    #[test]
    fn caches_and_threads_take_only_what_a_step_leaves() {
        let run = Run::new().memory(1000).holding(100.0);
        for shared in [0.0, 400.0, 700.0, 850.0] {
            let step = run.leaving(Demand { shared, per_thread: 50.0 });
            assert!(step.scratch >= 50.0 && 100.0 + shared + step.scratch + step.cache as f64 <= 1000.0);
        }
    }
}

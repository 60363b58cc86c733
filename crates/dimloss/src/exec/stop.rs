//! Ends work early, from another thread.
//!
//! Every loop that reports progress or shares cores looks at the flag, and unwinds if it is set. So no
//! method or measure has to know of it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// A flag that its clones share.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// Asks the work to end.
    pub fn request(&self) {
        self.0.store(true, SeqCst);
    }

    /// Does `work`, or returns `None` if it was stopped. A run with this flag must be used only in `work`.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(done) => Some(done),
            Err(_) if self.0.load(SeqCst) => None,
            Err(panic) => resume_unwind(panic),
        }
    }

    pub(crate) fn unwind_if_requested(&self) {
        if self.0.load(SeqCst) {
            // Unlike a panic, this prints nothing.
            resume_unwind(Box::new(()));
        }
    }
}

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

    /// Does `work`, or returns `None` if it was stopped. A run that has this flag is used only in here.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(done) => Some(done),
            Err(_) if self.0.load(SeqCst) => None,
            Err(panic) => resume_unwind(panic),
        }
    }

    pub(crate) fn heed(&self) {
        if self.0.load(SeqCst) {
            // Unlike a panic, this prints nothing.
            resume_unwind(Box::new(()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::CellStore;
    use crate::{Dataset, Matrix, Run, Study};
    use std::sync::Mutex;

    /// Stops the study as soon as a cell is saved.
    struct Impatient(Stop, Mutex<Vec<String>>);

    impl CellStore for Impatient {
        fn load(&self, _: &str) -> Option<String> {
            None
        }

        fn save(&self, _: &str, text: &str) -> std::io::Result<()> {
            self.0.request();
            self.1.lock().unwrap().push(text.into());
            Ok(())
        }
    }

    #[test]
    fn a_stopped_study_ends_and_saves_only_whole_cells() {
        let rows = Matrix::from_fn(150, 5, |row, column| ((row * (column + 2)) as f64).sin());
        let data = [Dataset::new(rows).unwrap()];
        // The small budget keeps tasks waiting for memory.
        for memory in [1_500_000, 2_000_000_000] {
            let stop = Stop::default();
            let store = Arc::new(Impatient(stop.clone(), Mutex::default()));
            let methods = ["sammon", "tsne", "cca"].map(|id| id.parse().unwrap());
            let study = Study::new().methods(methods.into()).dims(2..=4).store(store.clone());
            let run = Run::new().stopped_by(&stop).threads(4).memory(memory);
            assert!(stop.guard(|| study.run(&data, &run)).is_none());
            let saved = store.1.lock().unwrap();
            assert!((1..=4).contains(&saved.len()));
            assert!(saved.iter().all(|cell| cell.contains("q_nx")), "{saved:?}");
        }
    }
}

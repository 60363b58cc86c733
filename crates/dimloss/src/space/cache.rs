//! Keeps computed values by name, within a share of the memory budget.

use crate::Run;
use crate::error::{Because, Result};
use crate::exec::cores::lock;
use std::any::Any;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

type Key = (&'static str, u64);

#[derive(Default)]
pub(super) struct Cache {
    /// The slots, and the bytes promised to them.
    state: Mutex<(HashMap<Key, Slot>, u64)>,
    /// The bytes promised by this cache and by those that share its budget.
    held: Arc<AtomicU64>,
}

impl Cache {
    /// An empty cache within the same budget.
    pub fn sibling(&self) -> Self {
        Self { state: Mutex::default(), held: self.held.clone() }
    }

    /// The slot of a value, unless it is new and its `bytes` do not fit.
    pub fn slot(&self, (name, variant): (&'static str, impl Hash), bytes: usize, run: &Run) -> Option<Slot> {
        let ((slots, own), bytes) = (&mut *lock(&self.state), bytes as u64);
        let key = (name, BuildHasherDefault::<DefaultHasher>::default().hash_one(variant));
        let grown = |held: u64| (bytes == 0 || held + bytes <= run.cache).then_some(held + bytes);
        if !slots.contains_key(&key) && self.held.fetch_update(Relaxed, Relaxed, grown).is_ok() {
            *own += bytes;
            slots.insert(key, Slot::default());
        }
        slots.get(&key).cloned()
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.held.fetch_sub(lock(&self.state).1, Relaxed);
    }
}

/// The place of one value. Whoever finds it empty computes the value, while others wait.
#[derive(Clone, Default)]
pub(super) struct Slot(Arc<Mutex<Option<Arc<dyn Any + Send + Sync>>>>);

impl Slot {
    pub fn get<T: Send + Sync + 'static>(
        &self,
        run: &Run,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let mut value = self.0.try_lock().ok().unwrap_or_else(|| run.cores.idle(|| lock(&self.0)));
        let shared = match &*value {
            Some(known) => known.clone(),
            None => value.insert(Arc::new(compute()?)).clone(),
        };
        shared.downcast().ok().because("two cached values share a name")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn siblings_share_one_budget_and_give_it_back() {
        let (first, run) = (Cache::default(), Run::new().memory(400));
        let second = first.sibling();
        assert!(
            second.slot(("table", ()), 60, &run).is_some() && first.slot(("table", ()), 60, &run).is_none()
        );
        drop(second);
        assert!(first.slot(("table", ()), 60, &run).is_some());
    }
}

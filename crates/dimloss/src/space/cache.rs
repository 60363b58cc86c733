//! Keeps computed values by name, within a share of the memory budget.

use crate::Run;
use crate::cores::lock;
use crate::error::{Because, Result};
use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

type Key = (&'static str, u64);
type Slot = Arc<Mutex<Option<Arc<dyn Any + Send + Sync>>>>;

#[derive(Default)]
pub(super) struct Cache {
    /// The slots, and the bytes promised to them.
    state: Mutex<(HashMap<Key, Slot>, u64)>,
}

impl Cache {
    pub fn get<T: Send + Sync + 'static>(
        &self,
        key: Key,
        bytes: usize,
        run: &Run,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let slot = {
            let (slots, held) = &mut *lock(&self.state);
            if !slots.contains_key(&key) && (bytes == 0 || *held + bytes as u64 <= run.cache) {
                *held += bytes as u64;
                slots.insert(key, Slot::default());
            }
            slots.get(&key).cloned().unwrap_or_default()
        };
        let mut value = slot.try_lock().ok().unwrap_or_else(|| run.cores.idle(|| lock(&slot)));
        let shared = match &*value {
            Some(known) => known.clone(),
            None => value.insert(Arc::new(compute()?)).clone(),
        };
        shared.downcast().ok().because("two cached values share a name")
    }
}

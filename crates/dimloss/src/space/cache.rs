//! Keeps computed values under typed keys, within a share of the memory budget.

use crate::Run;
use crate::error::Result;
use crate::exec::cores::lock;
use std::any::Any;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

/// One kind of cached value, of type `T`. Declare each as a constant: its place in the source tells it
/// from every other.
pub(crate) struct CacheKey<T>(&'static Location<'static>, PhantomData<fn() -> T>);

impl<T> CacheKey<T> {
    #[track_caller]
    pub const fn new() -> Self {
        Self(Location::caller(), PhantomData)
    }
}

/// A key's place in the source, and the hash of what its value depends on.
type SlotId = (&'static Location<'static>, u64);
type AnySlot = Arc<dyn Any + Send + Sync>;

pub(super) struct Cache {
    contents: Arc<Mutex<Contents>>,
    family: Arc<Family>,
}

/// The caches that share one budget.
#[derive(Default)]
struct Family {
    members: Mutex<Vec<Weak<Mutex<Contents>>>>,
    /// What they have reserved.
    bytes: AtomicU64,
}

#[derive(Default)]
struct Contents {
    slots: HashMap<SlotId, AnySlot>,
    bytes: u64,
}

impl Default for Cache {
    fn default() -> Self {
        Self::within(Arc::default())
    }
}

impl Cache {
    fn within(family: Arc<Family>) -> Self {
        let contents = Arc::default();
        let mut members = lock(&family.members);
        members.retain(|member| member.strong_count() > 0);
        members.push(Arc::downgrade(&contents));
        drop(members);
        Self { contents, family }
    }

    /// An empty cache within the same budget.
    pub fn sibling(&self) -> Self {
        Self::within(self.family.clone())
    }

    /// Empties this cache and its siblings if together they hold more than `limit`.
    pub fn trim(&self, limit: u64) {
        if self.family.bytes.load(Relaxed) > limit {
            let members = lock(&self.family.members).clone();
            members.iter().filter_map(Weak::upgrade).for_each(|contents| self.empty(&contents));
        }
    }

    fn empty(&self, contents: &Mutex<Contents>) {
        let contents = std::mem::take(&mut *lock(contents));
        self.family.bytes.fetch_sub(contents.bytes, Relaxed);
    }

    /// The slot of a value, unless it is new and its `bytes` do not fit.
    pub fn slot<T: Send + Sync + 'static>(
        &self,
        (key, variant): (CacheKey<T>, impl Hash),
        bytes: usize,
        run: &Run,
    ) -> Option<Arc<Slot<T>>> {
        let id = (key.0, BuildHasherDefault::<DefaultHasher>::default().hash_one(variant));
        self.reserve(id, bytes as u64, || Arc::new(Slot::<T>::default()), run)?.downcast().ok()
    }

    fn reserve(&self, id: SlotId, bytes: u64, empty: fn() -> AnySlot, run: &Run) -> Option<AnySlot> {
        let mut contents = lock(&self.contents);
        let grown = |held: u64| (bytes == 0 || held + bytes <= run.cache).then_some(held + bytes);
        if !contents.slots.contains_key(&id)
            && self.family.bytes.fetch_update(Relaxed, Relaxed, grown).is_ok()
        {
            contents.bytes += bytes;
            contents.slots.insert(id, empty());
        }
        contents.slots.get(&id).cloned()
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.empty(&self.contents);
    }
}

/// The place of one value. Whoever finds it empty computes the value, while others wait.
pub(super) struct Slot<T>(Mutex<Option<Arc<T>>>);

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Slot<T> {
    pub fn get(&self, run: &Run, compute: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut value = self.0.try_lock().ok().unwrap_or_else(|| run.cores.idle(|| lock(&self.0)));
        Ok(match &*value {
            Some(known) => known.clone(),
            None => value.insert(Arc::new(compute()?)).clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: CacheKey<u8> = CacheKey::new();
    const SECOND: CacheKey<u8> = CacheKey::new();

    #[test]
    fn a_value_is_found_again_only_under_its_own_key_and_variant() {
        let (cache, run) = (Cache::default(), Run::new());
        let get = |key, value| *cache.slot(key, 1, &run).unwrap().get(&run, || Ok(value)).unwrap();
        assert_eq!(
            [get((FIRST, 0), 1), get((SECOND, 0), 2), get((FIRST, 1), 3), get((FIRST, 0), 4)],
            [1, 2, 3, 1]
        );
    }

    #[test]
    fn siblings_share_one_budget_and_give_it_back() {
        let (first, run) = (Cache::default(), Run::new().memory(400));
        let second = first.sibling();
        assert!(second.slot((FIRST, ()), 60, &run).is_some() && first.slot((FIRST, ()), 60, &run).is_none());
        drop(second);
        assert!(first.slot((FIRST, ()), 60, &run).is_some());
    }

    #[test]
    fn trimming_empties_the_siblings_too_and_only_past_the_limit() {
        let (first, run) = (Cache::default(), Run::new().memory(400));
        let second = first.sibling();
        second.slot((FIRST, ()), 60, &run);
        first.trim(60);
        assert!(first.slot((FIRST, ()), 60, &run).is_none());
        first.trim(59);
        assert!(first.slot((FIRST, ()), 60, &run).is_some());
    }
}

//! Orders distances by (value, index) in linear time.
//!
//! Each value becomes a 32-bit key that never decreases with it, packed above its index. Bucket
//! sorts order the packed words, and the few values that share a key are then compared in full.

use super::simd::{GROUP, vectorised};
use crate::Run;

/// Past this many items, a first pass cuts the work into pieces that fit the cache.
const IN_CACHE: usize = 1 << 16;
const COARSE_BITS: u32 = 11;
/// Buckets up to this size are left to the closing insertion sort.
const SMALL: usize = 24;

/// The indices that sort a list of values. The buffers are reused for the next list.
#[derive(Default)]
pub struct ArgSort {
    items: Vec<u64>,
    scratch: BucketScratch,
}

#[derive(Default)]
struct BucketScratch {
    spare: Vec<u64>,
    /// Each item's bucket, as an index into the flattened `ends`.
    slots: Vec<u32>,
    /// Where each bucket ends. Buckets are numbered column by column, so that the prefix sum runs in every
    /// vector lane at once.
    ends: Vec<[u32; GROUP]>,
}

/// The index, in the unsorted list, of an item of an [`ArgSort`].
pub fn index_of(item: u64) -> usize {
    item as u32 as usize
}

fn key_of(item: u64) -> u32 {
    (item >> 32) as u32
}

/// Packs a value's key above its index.
fn packer(values: &[f64]) -> impl Fn(usize, f64) -> u64 + Copy {
    let (low, high) = bounds(values);
    let scale = (f64::from(u32::MAX) / (high - low)).min(f64::MAX);
    // Adding 2⁵² rounds to an integer in the low bits, which vectorises where a cast does not.
    #[inline(always)]
    move |index, value| ((value - low) * scale + 2f64.powi(52)).to_bits() << 32 | index as u64
}

impl ArgSort {
    /// Sorts one long list on every spare core.
    pub fn of(values: &[f64], run: &Run) -> Self {
        let mut order = Self::default();
        if values.len() <= IN_CACHE {
            order.sort(values);
        } else {
            let pieces = partition(values, &mut order.items);
            run.cores.map_with(pieces, usize::MAX, BucketScratch::default, |scratch, piece| {
                scratch.sort(piece, values)
            });
        }
        order
    }

    /// Sorts fewer than 2³² finite values, the lower index first among equals.
    pub fn sort(&mut self, values: &[f64]) {
        if values.len() > IN_CACHE {
            return partition(values, &mut self.items)
                .into_iter()
                .for_each(|piece| self.scratch.sort(piece, values));
        }
        self.items.resize(values.len(), 0);
        let (items, pack) = (&mut self.items, packer(values));
        vectorised(
            #[inline(always)]
            || {
                items
                    .iter_mut()
                    .zip(values)
                    .enumerate()
                    .for_each(|(at, (item, &value))| *item = pack(at, value))
            },
        );
        self.scratch.sort(items, values);
    }

    /// The sorted items; [`index_of`] reads them.
    pub fn items(&self) -> &[u64] {
        &self.items
    }

    /// The runs of equal values, in order. `values` are those that were sorted.
    pub fn ties<'a>(&'a self, values: &'a [f64]) -> impl Iterator<Item = &'a [u64]> {
        self.items.chunk_by(|&a, &b| key_of(a) == key_of(b) && values[index_of(a)] == values[index_of(b)])
    }
}

/// Packs the values into `items`, and splits those into pieces by their keys' top bits, in ascending order.
fn partition<'a>(values: &[f64], items: &'a mut Vec<u64>) -> Vec<&'a mut [u64]> {
    if items.len() != values.len() {
        *items = vec![0; values.len()];
    }
    let (pack, mut ends) = (packer(values), vec![0u32; 1 << COARSE_BITS]);
    let packed = values.iter().enumerate().map(|(index, &value)| pack(index, value));
    let bucket = |item: u64| (item >> (64 - COARSE_BITS)) as usize;
    packed.clone().for_each(|item| ends[bucket(item)] += 1);
    start_buckets(&mut ends);
    scatter(packed.map(|item| (item, bucket(item))), &mut ends, items);
    let (mut rest, mut start) = (&mut items[..], 0);
    let piece = |end: u32| rest.split_off_mut(..(end - std::mem::replace(&mut start, end)) as usize);
    ends.into_iter().filter_map(piece).collect()
}

impl BucketScratch {
    /// Sorts items of the `values`, which arrive in order of index.
    fn sort(&mut self, items: &mut [u64], values: &[f64]) {
        self.sort_by_key(items);
        let mut from = 0;
        while let Some(start) = next_pair(items, from, |a, b| key_of(a) == key_of(b)) {
            let key = key_of(items[start]);
            from = start + items[start..].iter().take_while(|&&item| key_of(item) == key).count();
            items[start..from].sort_by(|&a, &b| values[index_of(a)].total_cmp(&values[index_of(b)]));
        }
    }

    fn sort_by_key(&mut self, items: &mut [u64]) {
        if items.len() <= SMALL {
            return items.sort_unstable();
        }
        let Some(fullest) = self.plan_buckets(items) else { return };
        self.spare.resize(self.spare.len().max(items.len()), 0);
        let spare = &mut self.spare[..items.len()];
        let dealt = items.iter().zip(&self.slots).map(|(&item, &slot)| (item, slot as usize));
        scatter(dealt, self.ends.as_flattened_mut(), spare);
        if fullest > SMALL {
            let mut start = 0;
            for end in (0..GROUP).flat_map(|lane| self.ends.iter().map(move |ends| ends[lane] as usize)) {
                if end - start > SMALL {
                    spare[start..end].sort_unstable();
                }
                start = end;
            }
        }
        insertion_sort(spare, items);
    }

    /// Finds each item's bucket and where each bucket starts. Returns the size of the fullest, unless all
    /// the keys are equal.
    fn plan_buckets(&mut self, items: &[u64]) -> Option<usize> {
        let Self { slots, ends, .. } = self;
        vectorised(
            #[inline(always)]
            || {
                let keys = items.iter().map(|&item| key_of(item));
                let (low, high) =
                    keys.clone().fold((u32::MAX, 0), |(low, high), key| (low.min(key), high.max(key)));
                if low == high {
                    return None;
                }
                let depth = (2 * items.len()).min(4 * IN_CACHE).div_ceil(GROUP);
                let scale = ((GROUP as u64) << 59) / (u64::from(high - low) + 1);
                slots.resize(items.len(), 0);
                for (slot, key) in slots.iter_mut().zip(keys) {
                    // The whole part of this fixed-point number is the column.
                    let place = (u64::from(key - low) * scale) >> 27;
                    let row = (u64::from(place as u32) * u64::from(depth as u32)) >> 32;
                    *slot = (row * GROUP as u64 + (place >> 32)) as u32;
                }
                ends.clear();
                ends.resize(depth, [0; GROUP]);
                let sizes = ends.as_flattened_mut();
                slots.iter().for_each(|&slot| sizes[slot as usize] += 1);
                let (mut starts, mut fullest) = ([0; GROUP], [0; GROUP]);
                for sizes in ends.iter() {
                    for lane in 0..GROUP {
                        (starts[lane], fullest[lane]) =
                            (starts[lane] + sizes[lane], fullest[lane].max(sizes[lane]));
                    }
                }
                start_buckets(&mut starts);
                for row in ends.iter_mut() {
                    let sizes = std::mem::replace(row, starts);
                    (0..GROUP).for_each(|lane| starts[lane] += sizes[lane]);
                }
                fullest.into_iter().max().map(|size| size as usize)
            },
        )
    }
}

/// The least and the greatest value.
pub fn bounds(values: &[f64]) -> (f64, f64) {
    let (groups, rest) = values.as_chunks::<8>();
    let (mut low, mut high) = ([f64::INFINITY; 8], [f64::NEG_INFINITY; 8]);
    vectorised(
        #[inline(always)]
        || {
            for group in groups {
                for lane in 0..8 {
                    low[lane] = if group[lane] < low[lane] { group[lane] } else { low[lane] };
                    high[lane] = if group[lane] > high[lane] { group[lane] } else { high[lane] };
                }
            }
        },
    );
    let least = low.iter().chain(rest).fold(f64::INFINITY, |a, &b| a.min(b));
    (least, high.iter().chain(rest).fold(f64::NEG_INFINITY, |a, &b| a.max(b)))
}

/// Turns the sizes of buckets into their starts.
fn start_buckets(sizes: &mut [u32]) {
    sizes.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
}

/// Writes items to their buckets in `out`, keeping their order. Each bucket's start becomes its end.
fn scatter(items: impl Iterator<Item = (u64, usize)>, starts: &mut [u32], out: &mut [u64]) {
    for (item, bucket) in items {
        let next = &mut starts[bucket];
        out[*next as usize] = item;
        *next += 1;
    }
}

/// Sorts `nearly` into `items`. It is quick when nearly every item is within three places of its sorted place.
fn insertion_sort(nearly: &mut [u64], items: &mut [u64]) {
    // Most buckets hold three items or fewer, and branch-free exchanges put those in order.
    vectorised(
        #[inline(always)]
        || {
            for first in [0, 1, 0, 1] {
                for pair in nearly[first..].as_chunks_mut::<2>().0 {
                    *pair = [pair[0].min(pair[1]), pair[0].max(pair[1])];
                }
            }
        },
    );
    items.copy_from_slice(nearly);
    let mut from = 0;
    while let Some(before) = next_pair(items, from, |a, b| a > b) {
        let item = items[before + 1];
        let place = items[..before].iter().rposition(|&earlier| earlier < item).map_or(0, |at| at + 1);
        items[place..=before + 1].rotate_right(1);
        from = before + 1;
    }
}

/// The first index, from `from` on, at which an item and the next pass `test`. It is quick when few do.
#[inline(always)]
fn next_pair(items: &[u64], mut from: usize, test: impl Fn(u64, u64) -> bool) -> Option<usize> {
    const STRIDE: usize = 16;
    vectorised(
        #[inline(always)]
        || {
            while let Some(window) = items[from..].first_chunk::<{ STRIDE + 1 }>() {
                if (0..STRIDE).fold(false, |any, at| any | test(window[at], window[at + 1])) {
                    break;
                }
                from += STRIDE;
            }
            items[from..].windows(2).position(|pair| test(pair[0], pair[1])).map(|at| from + at)
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::simd::on_each_width;
    use rand::RngExt;

    #[test]
    fn equals_a_stable_sort_whatever_the_spread() {
        let mut rng = crate::exec::random::seeded_rng(1, 0);
        let shapes: [fn(f64) -> f64; 5] =
            [|u| u, |u| (u * 5.0).floor(), |u| (200.0 * u).exp(), |u| 1e9 + u * 1e-6, |_| 3.0];
        on_each_width(|| {
            let mut order = ArgSort::default();
            for (shape, len) in shapes.iter().flat_map(|shape| [1, 7, 500, 70_000].map(|len| (shape, len))) {
                let values: Vec<f64> = (0..len).map(|_| shape(rng.random())).collect();
                let mut expected: Vec<usize> = (0..len).collect();
                expected.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
                order.sort(&values);
                assert_eq!(ArgSort::of(&values, &Run::new()).items(), order.items());
                assert!(order.items().iter().map(|&item| index_of(item)).eq(expected.iter().copied()));
                assert_eq!(
                    order.ties(&values).count(),
                    expected.chunk_by(|&a, &b| values[a] == values[b]).count()
                );
            }
        });
    }
}

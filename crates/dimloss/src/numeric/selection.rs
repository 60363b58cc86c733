//! Stream compaction: packs the values that are under a limit together, so that later passes read only those.

use super::simd::{GROUP, vectorised, width};

/// Both the input and the packed values are padded to a multiple of this.
pub const CHUNK: usize = 2 * GROUP;

/// The values of a list that were under a limit. The buffers are reused for the next list.
#[derive(Default)]
pub struct Selection {
    values: Vec<f32>,
    places: Vec<u32>,
    len: usize,
}

impl Selection {
    /// Chooses those of `all` that are at most `limit`.
    pub fn choose(&mut self, all: &[f32], limit: f32) {
        self.values.resize(all.len() + CHUNK, 0.0);
        self.places.resize(all.len() + CHUNK, 0);
        let (chunks, out) = (all.as_chunks().0, (&mut self.values[..], &mut self.places[..]));
        self.len = match width() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4(simd) => compressed(simd, chunks, limit, out),
            _ => one_by_one(chunks, limit, out),
        };
        self.values[self.len..][..CHUNK].fill(f32::NAN);
    }

    /// The chosen values, padded with NaN.
    pub fn values(&self) -> &[f32] {
        &self.values[..self.len.next_multiple_of(CHUNK)]
    }

    /// The index of each chosen value in the input.
    pub fn places(&self) -> &[u32] {
        &self.places[..self.len]
    }
}

fn one_by_one(chunks: &[[f32; CHUNK]], limit: f32, (values, places): (&mut [f32], &mut [u32])) -> usize {
    vectorised(
        #[inline(always)]
        || {
            let mut len = 0;
            for (chunk, first) in chunks.iter().zip((0..).step_by(CHUNK)) {
                let mut chosen = (0..CHUNK).fold(0u32, |bits, at| bits | u32::from(chunk[at] <= limit) << at);
                while chosen != 0 {
                    let at = chosen.trailing_zeros();
                    (values[len], places[len]) = (chunk[at as usize], first + at);
                    (len, chosen) = (len + 1, chosen & (chosen - 1));
                }
            }
            len
        },
    )
}

/// AVX-512 packs a whole vector in one instruction.
#[cfg(target_arch = "x86_64")]
fn compressed(
    simd: pulp::x86::V4,
    chunks: &[[f32; CHUNK]],
    limit: f32,
    (values, places): (&mut [f32], &mut [u32]),
) -> usize {
    use bytemuck::{cast, cast_slice};
    use std::arch::x86_64::{__m512, _CMP_LE_OQ};
    simd.vectorize(
        #[inline(always)]
        || {
            let (avx, mut len) = (simd.avx512f, 0);
            let (limit, lanes) =
                (avx._mm512_set1_ps(limit), cast::<[u32; GROUP], _>(std::array::from_fn(|at| at as u32)));
            for (chunk, first) in chunks.iter().zip((0..).step_by(CHUNK)) {
                let halves: [__m512; 2] = cast(*chunk);
                let masks = [
                    avx._mm512_cmp_ps_mask::<_CMP_LE_OQ>(halves[0], limit),
                    avx._mm512_cmp_ps_mask::<_CMP_LE_OQ>(halves[1], limit),
                ];
                if masks == [0; 2] {
                    continue;
                }
                for (half, mask) in masks.into_iter().enumerate() {
                    let own =
                        avx._mm512_add_epi32(lanes, avx._mm512_set1_epi32((first + half * GROUP) as i32));
                    values[len..][..GROUP]
                        .copy_from_slice(cast_slice(&[avx._mm512_maskz_compress_ps(mask, halves[half])]));
                    places[len..][..GROUP]
                        .copy_from_slice(cast_slice(&[avx._mm512_maskz_compress_epi32(mask, own)]));
                    len += mask.count_ones() as usize;
                }
            }
            len
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_width_chooses_what_a_filter_does() {
        let mut all: Vec<f32> = (0..5 * CHUNK).map(|at| (at * 37 % 101) as f32).collect();
        (all[3], all[40]) = (f32::NAN, f32::INFINITY);
        crate::numeric::simd::on_each_width(|| {
            let mut selection = Selection::default();
            for limit in [f32::INFINITY, 50.0, 2.0, -1.0] {
                selection.choose(&all, limit);
                let (places, values): (Vec<u32>, Vec<f32>) =
                    (0..).zip(all.iter().copied()).filter(|item| item.1 <= limit).unzip();
                let (chosen, padding) = selection.values().split_at(values.len());
                assert_eq!((selection.places(), chosen), (&places[..], &values[..]));
                assert!(padding.iter().all(|value| value.is_nan()));
            }
        });
    }
}

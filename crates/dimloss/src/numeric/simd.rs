//! Vectors as wide as the processor allows, chosen at run time.
//!
//! A kernel gets its instructions only if all of it is inlined into [`dispatch`], so everything
//! that touches a vector is `#[inline(always)]` and written with plain loops.

use pulp::{Arch, Simd, WithSimd};
use std::ops::{Add, AddAssign, Div, Mul, Sub};
use std::sync::LazyLock;

/// A multiple of every vector width; padded arrays come in groups of this many numbers.
pub const GROUP: usize = 16;

/// Runs an `#[inline(always)]` closure, which the compiler vectorises for the widest instructions.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    dispatch(work)
}

/// Runs a kernel with the widest instructions at hand.
#[inline(always)]
pub fn dispatch<K: WithSimd>(kernel: K) -> K::Output {
    width().dispatch(kernel)
}

#[inline(always)]
pub fn width() -> Arch {
    #[cfg(test)]
    if let Some(forced) = FORCED.get() {
        return forced;
    }
    *WIDTH
}

/// The widest instruction set of this processor, unless `DIMLOSS_VECTORS` asks for a narrower one.
static WIDTH: LazyLock<Arch> = LazyLock::new(|| match std::env::var("DIMLOSS_VECTORS").as_deref() {
    Ok("plain") => Arch::Scalar,
    #[cfg(target_arch = "x86_64")]
    Ok("avx2") => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
    _ => Arch::new(),
});

#[cfg(test)]
thread_local!(static FORCED: std::cell::Cell<Option<Arch>> = const { std::cell::Cell::new(None) });

/// Calls `check` once for each instruction set that this machine has, the plain one included.
#[cfg(test)]
pub fn on_each_width(mut check: impl FnMut()) {
    let mut widths = vec![Arch::Scalar, Arch::new()];
    #[cfg(target_arch = "x86_64")]
    widths.extend(pulp::x86::V3::try_new().map(Arch::V3));
    for width in widths {
        FORCED.set(Some(width));
        check();
    }
    FORCED.set(None);
}

macro_rules! operator {
    ($name:ident, $trait:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $trait for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.$instruction(self.1, other.1))
            }
        }
    };
}

macro_rules! vector {
    ($name:ident, $number:ty, $raw:ident, $lanes:ident, $splat:ident, $add:ident, $sub:ident, $mul:ident,
     $div:ident, $fma:ident, $fnma:ident, $sqrt:ident, $max:ident, $less:ident, $select:ident, $sum:ident) => {
        #[derive(Clone, Copy)]
        pub struct $name<S: Simd>(S, S::$raw);

        impl<S: Simd> $name<S> {
            pub const LANES: usize = S::$lanes;

            #[inline(always)]
            pub fn splat(simd: S, value: $number) -> Self {
                Self(simd, simd.$splat(value))
            }

            /// A vector like this one, with `value` in every lane.
            #[inline(always)]
            pub fn all(self, value: $number) -> Self {
                Self::splat(self.0, value)
            }

            #[inline(always)]
            pub fn load(simd: S, from: &[$number]) -> Self {
                Self(simd, bytemuck::pod_read_unaligned(bytemuck::cast_slice(&from[..Self::LANES])))
            }

            #[inline(always)]
            pub fn store(self, to: &mut [$number]) {
                to[..Self::LANES].copy_from_slice(bytemuck::cast_slice(&[self.1]));
            }

            /// `self + a·b`
            #[inline(always)]
            pub fn plus_product(self, a: Self, b: Self) -> Self {
                Self(self.0, self.0.$fma(a.1, b.1, self.1))
            }

            /// `self − a·b`
            #[inline(always)]
            pub fn minus_product(self, a: Self, b: Self) -> Self {
                Self(self.0, self.0.$fnma(a.1, b.1, self.1))
            }

            #[inline(always)]
            pub fn sqrt(self) -> Self {
                Self(self.0, self.0.$sqrt(self.1))
            }

            #[inline(always)]
            pub fn max(self, other: Self) -> Self {
                Self(self.0, self.0.$max(self.1, other.1))
            }

            /// `yes` in the lanes where `self < limit`, else `no`.
            #[inline(always)]
            pub fn if_below(self, limit: Self, yes: Self, no: Self) -> Self {
                Self(self.0, self.0.$select(self.0.$less(self.1, limit.1), yes.1, no.1))
            }

            #[inline(always)]
            pub fn sum(self) -> $number {
                self.0.$sum(self.1)
            }
        }

        impl<S: Simd> AddAssign for $name<S> {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        operator!($name, Add, add, $add);
        operator!($name, Sub, sub, $sub);
        operator!($name, Mul, mul, $mul);
        operator!($name, Div, div, $div);
    };
}

#[rustfmt::skip]
vector!(F64, f64, f64s, F64_LANES, splat_f64s, add_f64s, sub_f64s, mul_f64s, div_f64s, mul_add_e_f64s,
    negate_mul_add_e_f64s, sqrt_f64s, max_f64s, less_than_f64s, select_f64s, reduce_sum_f64s);
#[rustfmt::skip]
vector!(F32, f32, f32s, F32_LANES, splat_f32s, add_f32s, sub_f32s, mul_f32s, div_f32s, mul_add_e_f32s,
    negate_mul_add_e_f32s, sqrt_f32s, max_f32s, less_than_f32s, select_f32s, reduce_sum_f32s);

impl<S: Simd> F64<S> {
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0, self.0.abs_f64s(self.1))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(self.0, self.0.min_f64s(self.1, other.1))
    }

    /// `1/self` where `self` is positive, else 0.
    #[inline(always)]
    pub fn inverse_or_zero(self) -> Self {
        self.all(f64::MIN_POSITIVE).if_below(self, self.all(1.0) / self, self.all(0.0))
    }

    #[inline(always)]
    pub fn any_above(self, limit: Self) -> bool {
        limit.if_below(self, self.all(1.0), self.all(0.0)).sum() > 0.0
    }
}

/// Adding this leaves a small float's nearest integer in the low bits of the sum.
pub const ROUNDER: f32 = 12_582_912.0;
const MANTISSA_BITS: u32 = 23;

impl<S: Simd> F32<S> {
    /// The natural logarithm of positive normal numbers, to single precision.
    #[inline(always)]
    pub fn ln(self) -> Self {
        // Split into 2^e · m with m in [√½, √2), where the series of 2·atanh converges fast.
        let (simd, low) = (self.0, std::f32::consts::FRAC_1_SQRT_2.to_bits());
        let bits = simd.add_u32s(simd.transmute_u32s_f32s(self.1), simd.splat_u32s(1f32.to_bits() - low));
        let biased = simd.wrapping_dyn_shr_u32s(bits, simd.splat_u32s(MANTISSA_BITS));
        let exponent = self.of_bits(simd.or_u32s(biased, simd.splat_u32s(ROUNDER.to_bits())));
        let fraction = simd.and_u32s(bits, simd.splat_u32s((1 << MANTISSA_BITS) - 1));
        let mantissa = self.of_bits(simd.add_u32s(fraction, simd.splat_u32s(low)));
        let s = (mantissa - self.all(1.0)) / (mantissa + self.all(1.0));
        let series = (s * s).polynomial([2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]);
        (s * series).plus_product(exponent - self.all(ROUNDER + 127.0), self.all(std::f32::consts::LN_2))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(self.0, self.0.min_f32s(self.1, other.1))
    }

    #[inline(always)]
    pub fn reduce_max(self) -> f32 {
        self.0.reduce_max_f32s(self.1)
    }

    /// `e^−self`, or 0 past e^−40, which no single-precision sum that holds a 1 would notice.
    #[inline(always)]
    pub fn exp_negated(self) -> Self {
        self.if_below(self.all(40.0), (self.all(0.0) - self.max(self.all(0.0))).exp(), self.all(0.0))
    }

    /// `e^self` for arguments up to 80. Those below −60 count as −60, which keeps products normal.
    #[inline(always)]
    pub fn exp(self) -> Self {
        let (simd, x) = (self.0, self.max(self.all(-60.0)));
        let rounded = self.all(ROUNDER + 127.0).plus_product(x, self.all(std::f32::consts::LOG2_E));
        let rest = x.minus_product(rounded - self.all(ROUNDER + 127.0), self.all(std::f32::consts::LN_2));
        let power =
            simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(rounded.1), simd.splat_u32s(MANTISSA_BITS));
        self.of_bits(power)
            * rest.polynomial([1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0])
    }

    #[inline(always)]
    fn of_bits(self, bits: S::u32s) -> Self {
        Self(self.0, self.0.transmute_f32s_u32s(bits))
    }

    /// Horner's rule, with the coefficient of the highest power first.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut value = self.all(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            value = self.all(coefficient).plus_product(value, self);
        }
        value
    }
}

/// A zeroed array that starts on a cache line, so that no vector straddles two.
pub struct Aligned<T> {
    buffer: Vec<T>,
    start: usize,
    len: usize,
}

impl<T: Copy + Default> Aligned<T> {
    pub fn zeros(len: usize) -> Self {
        let buffer = vec![T::default(); len + GROUP];
        Self { start: buffer.as_ptr().align_offset(64).min(GROUP), buffer, len }
    }
}

impl<T> std::ops::Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.buffer[self.start..][..self.len]
    }
}

impl<T> std::ops::DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.buffer[self.start..][..self.len]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct LnAndExp(f32);

    impl WithSimd for LnAndExp {
        type Output = (f32, f32);

        fn with_simd<S: Simd>(self, simd: S) -> (f32, f32) {
            let (mut ln, mut exp) = ([0.0; GROUP], [0.0; GROUP]);
            F32::splat(simd, self.0).ln().store(&mut ln);
            F32::splat(simd, -self.0).exp().store(&mut exp);
            (ln[0], exp[0])
        }
    }

    #[test]
    fn ln_and_exp_match_the_standard_library() {
        on_each_width(|| {
            for x in (-400..400).map(|step| 1.01f32.powi(step)) {
                let (ln, exp) = dispatch(LnAndExp(x));
                assert!((ln - x.ln()).abs() <= 3e-7 * x.ln().abs(), "ln {x}");
                assert!((exp / (-x).exp() - 1.0).abs() < 4e-7 * (1.0 + x), "exp {x}");
            }
        });
    }
}

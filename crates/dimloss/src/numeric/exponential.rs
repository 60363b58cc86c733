//! Exponentials without branches or calls, so that a loop over them is vectorised.

/// Adding this leaves a small number's nearest integer in the low bits of the sum.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
/// ln 2 in two parts, of which the first has few enough bits to be multiplied exactly.
const LN_2: [f64; 2] = [0.693_145_751_953_125, 1.428_606_820_309_417_3e-6];

/// Range reduction: a power of two p, and the m for which `e^x = p·(1 + m)`. Arguments below −700 count as −700.
#[inline(always)]
fn split(x: f64) -> (f64, f64) {
    let x = if x > -700.0 { x } else { -700.0 };
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * LN_2[0] - (rounded - ROUNDER) * LN_2[1];
    let mut series = 1.0;
    for term in [13.0, 12.0, 11.0, 10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0] {
        series = 1.0 + series * (rest * (1.0 / term));
    }
    (f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52), rest * series)
}

/// `e^x` for x up to 0. Below e^−300 it returns 0, since arithmetic on subnormal numbers is slow.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let (power, more) = split(x);
    if x > -300.0 { power + power * more } else { 0.0 }
}

/// `e^x − 1` for x up to 0.
#[inline(always)]
pub fn exp_m1(x: f64) -> f64 {
    let (power, more) = split(x);
    (power - 1.0) + power * more
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_match_the_standard_library() {
        for x in (-4000..570).map(|step| -1.01f64.powi(step)) {
            assert!(
                (exp(x) / x.exp() - 1.0).abs() < 1e-15 && (exp_m1(x) / x.exp_m1() - 1.0).abs() < 1e-15,
                "{x}"
            );
        }
        assert_eq!([exp(0.0), exp(f64::NEG_INFINITY), exp_m1(f64::NEG_INFINITY)], [1.0, 0.0, -1.0]);
    }
}

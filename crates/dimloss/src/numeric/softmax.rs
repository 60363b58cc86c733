//! Gaussian affinities, in proportion to `exp(−β·squared distance)`, and the search for β by perplexity.

/// Past this exponent a weight is under the rounding of the largest.
const NEGLIGIBLE: f64 = 45.0;

fn least(values: &[f64]) -> f64 {
    values.iter().fold(f64::INFINITY, |least, &value| if value < least { value } else { least })
}

/// The log-softmax of `−beta·squares`.
pub fn log_weights(squares: &[f64], beta: f64) -> impl Iterator<Item = f64> {
    let nearest = least(squares);
    let exponents = squares.iter().map(move |square| beta * (square - nearest));
    let total: f64 =
        exponents.clone().filter(|&exponent| exponent < NEGLIGIBLE).map(|exponent| (-exponent).exp()).sum();
    let log_total = total.ln();
    exponents.map(move |exponent| -exponent - log_total)
}

/// The β at which the weights' entropy is `ln(perplexity)`. There is none if that many points, or
/// more, tie as the nearest.
pub fn beta_for_perplexity(squares: &[f64], perplexity: f64) -> Option<f64> {
    let nearest = least(squares);
    let mut excesses: Vec<f64> = squares.iter().map(|square| square - nearest).collect();
    if excesses.iter().filter(|&&excess| excess == 0.0).count() as f64 >= perplexity {
        return None;
    }
    let edge = (perplexity as usize).min(excesses.len() - 1);
    let guess = (2.0 / *excesses.select_nth_unstable_by(edge, f64::total_cmp).1).ln();
    Some(search_beta(guess, perplexity, 1e-13, |beta| {
        let exponents = excesses.iter().map(|excess| beta * excess).filter(|&exponent| exponent < NEGLIGIBLE);
        exponents.fold([0.0; 3], |sums, exponent| {
            let weight = (-exponent).exp();
            [sums[0] + weight, sums[1] + weight * exponent, sums[2] + weight * exponent * exponent]
        })
    }))
}

/// Finds the β of a perplexity by Newton's method on ln β, kept inside a shrinking bracket. At a given β,
/// `moments` returns Σw, Σw·x and Σw·x², where x = β·squared distance and w = e^−x.
pub fn search_beta(
    mut log_beta: f64,
    perplexity: f64,
    tolerance: f64,
    mut moments: impl FnMut(f64) -> [f64; 3],
) -> f64 {
    let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
    for _ in 0..200 {
        let moments = moments(log_beta.exp());
        let mean = moments[1] / moments[0];
        let surplus = moments[0].ln() + mean - perplexity.ln();
        if surplus.abs() < tolerance || high - low < tolerance / 10.0 {
            break;
        }
        *(if surplus > 0.0 { &mut low } else { &mut high }) = log_beta;
        let next =
            log_beta + (surplus / (moments[2] / moments[0] - mean * mean).max(1e-300)).clamp(-3.0, 3.0);
        log_beta = if low < next && next < high { next } else { low.midpoint(high) };
    }
    log_beta.exp()
}

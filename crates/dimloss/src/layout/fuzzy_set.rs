//! UMAP's fuzzy simplicial set, and the curve of its kernel (McInnes, Healy & Melville 2018).

use super::losses::UmapLoss;

/// The strength of a point's edges to its nearest others, given their rising `distances`: 1 for the
/// nearest, falling so that they add up to log₂ of their number with the point itself counted. This is
/// umap-learn's `smooth_knn_dist`, and the sharpness is 1/σ.
pub fn membership_strengths(distances: &[f64]) -> Vec<f32> {
    let wanted = ((distances.len() + 1) as f64).log2();
    let weights = |sharpness: f64| distances.iter().map(move |far| (sharpness * (distances[0] - far)).exp());
    let most = 1e3 * distances.len() as f64 / distances.iter().sum::<f64>().max(1e-200);
    // The sum is convex in the sharpness, so Newton's steps from 0 never overshoot.
    let mut sharpness = 0.0;
    for _ in 0..100 {
        let terms = weights(sharpness).zip(distances);
        let (sum, slope) = terms.fold((0.0, 0.0), |(sum, slope), (weight, far)| {
            (sum + weight, slope + weight * (far - distances[0]))
        });
        if sum - wanted < 1e-5 || sharpness >= most {
            break;
        }
        sharpness = (sharpness + (sum - wanted) / slope).min(most);
    }
    weights(sharpness).map(|weight| weight as f32).collect()
}

/// The a and b whose kernel is nearest, by least squares, to one that is 1 up to `min_dist` and then
/// decays over `spread`.
pub fn find_ab_params(min_dist: f64, spread: f64) -> UmapLoss {
    let (mut log_a, mut b) = (0.0, 1.0);
    for _ in 0..100 {
        let [mut aa, mut ab, mut bb, mut along_a, mut along_b] = [0.0; 5];
        for distance in (1..300).map(|step| 3.0 * f64::from(step) / 299.0) {
            let (log, wanted) = (2.0 * f64::ln(distance), (min_dist / spread - distance).exp().min(1.0));
            let value = 1.0 / (1.0 + f64::exp(log_a + b * log));
            let (slope, error) = (-value * (1.0 - value), wanted - value);
            (aa, ab, bb) = (aa + slope * slope, ab + slope * slope * log, bb + (slope * log).powi(2));
            (along_a, along_b) = (along_a + slope * error, along_b + slope * log * error);
        }
        // Half of a Gauss-Newton step.
        let scale = 0.5 / (aa * bb - ab * ab);
        (log_a, b) =
            (log_a + scale * (bb * along_a - ab * along_b), b + scale * (aa * along_b - ab * along_a));
    }
    UmapLoss { a: (log_a.exp() / spread.powf(2.0 * b)) as f32, b: b as f32 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{fixture, numbers};

    #[test]
    fn the_kernel_and_the_memberships_are_those_of_umap_learn() {
        let peer = &fixture("peers.json")["fuzzy"];
        for case in peer["kernels"].as_array().unwrap().iter().map(numbers) {
            let UmapLoss { a, b } = find_ab_params(case[0], case[1]);
            assert!(
                (f64::from(a) / case[2] - 1.0).abs() < 1e-3 && (f64::from(b) - case[3]).abs() < 1e-3,
                "{a} {b}"
            );
        }
        let found = membership_strengths(&numbers(&peer["distances"]));
        assert!(
            found.iter().zip(numbers(&peer["memberships"])).all(|(&a, b)| (f64::from(a) - b).abs() < 1e-4)
        );
    }
}

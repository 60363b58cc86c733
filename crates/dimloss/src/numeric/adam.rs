//! The Adam optimiser (Kingma & Ba 2015).

use super::simd::vectorised;

const DEFAULT_BETAS: [f64; 2] = [0.9, 0.99];

pub struct Adam {
    first_moments: Vec<f64>,
    second_moments: Vec<f64>,
    steps: i32,
    betas: [f64; 2],
}

impl Adam {
    pub fn new(len: usize) -> Self {
        Self::with_betas(len, DEFAULT_BETAS)
    }

    /// `betas` are the decay rates of the gradient's first and second moments.
    pub fn with_betas(len: usize, betas: [f64; 2]) -> Self {
        Self { first_moments: vec![0.0; len], second_moments: vec![0.0; len], steps: 0, betas }
    }

    /// Replaces a gradient by Adam's update at a learning rate of 1, which the caller subtracts.
    pub fn precondition(&mut self, gradient: &mut [f64]) {
        self.steps += 1;
        let [first, second] = self.betas.map(|beta| 1.0 / (1.0 - beta.powi(self.steps)));
        let shares = self.betas.map(|beta| 1.0 - beta);
        vectorised(
            #[inline(always)]
            || {
                for ((partial, mean), square) in
                    gradient.iter_mut().zip(&mut self.first_moments).zip(&mut self.second_moments)
                {
                    *mean += shares[0] * (*partial - *mean);
                    *square += shares[1] * (*partial * *partial - *square);
                    *partial = f64::from((first * *mean) as f32 / ((second * *square) as f32 + 1e-30).sqrt());
                }
            },
        );
    }
}

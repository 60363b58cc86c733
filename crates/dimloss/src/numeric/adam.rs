//! Adam's steps (Kingma & Ba 2015).

use super::simd::vectorised;

const DECAYS: [f64; 2] = [0.9, 0.99];

pub struct Adam {
    means: Vec<f64>,
    squares: Vec<f64>,
    steps: i32,
    decays: [f64; 2],
}

impl Adam {
    pub fn new(len: usize) -> Self {
        Self::forgetting(len, DECAYS)
    }

    /// With the share of the mean slope, and of its mean square, that each step keeps.
    pub fn forgetting(len: usize, decays: [f64; 2]) -> Self {
        Self { means: vec![0.0; len], squares: vec![0.0; len], steps: 0, decays }
    }

    /// Replaces a gradient by the step of unit rate that should be taken against it.
    pub fn direct(&mut self, gradient: &mut [f64]) {
        self.steps += 1;
        let [first, second] = self.decays.map(|decay| 1.0 / (1.0 - decay.powi(self.steps)));
        let shares = self.decays.map(|decay| 1.0 - decay);
        vectorised(
            #[inline(always)]
            || {
                for ((slope, mean), square) in gradient.iter_mut().zip(&mut self.means).zip(&mut self.squares)
                {
                    *mean += shares[0] * (*slope - *mean);
                    *square += shares[1] * (*slope * *slope - *square);
                    *slope = f64::from((first * *mean) as f32 / ((second * *square) as f32 + 1e-30).sqrt());
                }
            },
        );
    }
}

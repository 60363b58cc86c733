//! Adam's steps (Kingma & Ba 2015).

use super::simd::vectorised;

const DECAYS: [f64; 2] = [0.9, 0.99];

pub struct Adam {
    means: Vec<f64>,
    squares: Vec<f64>,
    steps: i32,
    pub decays: [f64; 2],
}

impl Adam {
    pub fn new(len: usize) -> Self {
        Self { means: vec![0.0; len], squares: vec![0.0; len], steps: 0, decays: DECAYS }
    }

    /// Replaces a gradient by the step of unit rate that should be taken against it.
    pub fn direct(&mut self, gradient: &mut [f64]) {
        self.steps += 1;
        let [first, second] = self.decays.map(|decay| 1.0 / (1.0 - decay.powi(self.steps)));
        vectorised(
            #[inline(always)]
            || {
                for ((slope, mean), square) in gradient.iter_mut().zip(&mut self.means).zip(&mut self.squares)
                {
                    *mean += (1.0 - self.decays[0]) * (*slope - *mean);
                    *square += (1.0 - self.decays[1]) * (*slope * *slope - *square);
                    *slope = f64::from((first * *mean) as f32 / ((second * *square) as f32 + 1e-30).sqrt());
                }
            },
        );
    }
}

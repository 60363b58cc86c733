//! Competitive learning with no grid: the row nearest to a drawn point wins, and its neighbours move toward that point.

use crate::layout::gradient::padded_len;
use crate::layout::row_gradient::RowGradient;
use crate::numeric::simd::{F32, dispatch};
use pulp::{Simd, WithSimd};

const FAR: f32 = 1e30;

/// Half the square of each of a row's `distances` in this `unit`, padded.
pub fn gaussian_exponents(distances: &[f64], unit: f64) -> Vec<f32> {
    let mut own = Vec::with_capacity(padded_len(distances.len()));
    own.extend(distances.iter().map(|distance| ((0.5 * (distance / unit).powi(2)) as f32).min(FAR)));
    own.resize(padded_len(distances.len()), FAR);
    own
}

pub struct Competition {
    exponents: Vec<Vec<f32>>,
    search: RowGradient<0>,
    /// Marks no row as left out of the search.
    all: Vec<f32>,
}

impl Competition {
    /// Takes each row's [`gaussian_exponents`].
    pub fn new(exponents: Vec<Vec<f32>>) -> Self {
        let n = exponents.len();
        Self { search: RowGradient::new(n), all: gaussian_exponents(&vec![0.0; n], 1.0), exponents }
    }

    /// Moves the winner by the share `rate` of its way to `drawn`, and the others by less, over the winner's `width`.
    pub fn present(&mut self, drawn: &[f32], layout: &mut [f32], rate: f32, width: impl Fn(usize) -> f32) {
        self.search.set_point(drawn, layout);
        let nearest = self.search.nearest(&self.all);
        let winner = self.search.squares[..self.exponents.len()].iter().position(|&square| square == nearest);
        let winner = winner.unwrap_or(0);
        dispatch(MoveToward {
            layout,
            drawn,
            exponents: &self.exponents[winner],
            rate,
            width: width(winner),
        });
    }
}

/// Moves every point toward the drawn one, by a Gaussian of its distance from the winner.
struct MoveToward<'a> {
    layout: &'a mut [f32],
    drawn: &'a [f32],
    exponents: &'a [f32],
    rate: f32,
    width: f32,
}

impl WithSimd for MoveToward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (len, rate) = (self.exponents.len(), F32::splat(simd, self.rate));
        for at in (0..len).step_by(F32::<S>::LANES) {
            let share = rate
                * (F32::load(simd, &self.exponents[at..]) * rate.all(1.0 / (self.width * self.width)))
                    .exp_negated();
            for (axis, &drawn) in self.drawn.iter().enumerate() {
                let place = &mut self.layout[axis * len + at..];
                let own = F32::load(simd, place);
                own.plus_product(share, rate.all(drawn) - own).store(place);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_width_moves_a_point_by_the_gaussian_of_its_path() {
        crate::numeric::simd::on_each_width(|| {
            let (mut layout, exponents) = ([1.0; 16], std::array::from_fn::<f32, 16, _>(|at| at as f32));
            dispatch(MoveToward {
                layout: &mut layout,
                drawn: &[3.0],
                exponents: &exponents,
                rate: 0.5,
                width: 2.0,
            });
            assert!(
                layout
                    .iter()
                    .zip(exponents)
                    .all(|(place, half)| (place - 1.0 - (-half / 4.0).exp()).abs() < 1e-6)
            );
        });
    }
}

//! The sums over pairs from which every stress is made. δ is distance in the data and ζ in the map.

use crate::numeric::simd::{F64, GROUP, dispatch};
use pulp::{Simd, WithSimd};

#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct DistanceSums {
    /// Σδ and Σζ
    pub data: f64,
    pub map: f64,
    /// Σδ², Σζ² and Σδζ
    pub data_squares: f64,
    pub map_squares: f64,
    pub products: f64,
    /// Σ(δ − ζ)²
    pub errors: f64,
    /// Σ(δ² − ζ²)² and Σδ⁴
    pub square_errors: f64,
    pub data_fourths: f64,
    /// Over the pairs with δ > 0: Σζ, Σ(δ − ζ)²/δ and Σζ²/δ
    pub map_of_distinct: f64,
    pub relative_errors: f64,
    pub relative_map_squares: f64,
}

impl DistanceSums {
    pub fn over(data: &[f64], map: &[f64]) -> Self {
        dispatch(SumsKernel { data, map })
    }
}

struct SumsKernel<'a> {
    data: &'a [f64],
    map: &'a [f64],
}

impl WithSimd for SumsKernel<'_> {
    type Output = DistanceSums;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> DistanceSums {
        let (lanes, zero) = (F64::<S>::LANES, F64::splat(simd, 0.0));
        let whole = self.data.len() / lanes * lanes;
        // Zeros add nothing to any sum.
        let (mut data_rest, mut map_rest) = ([0.0; GROUP], [0.0; GROUP]);
        data_rest[..self.data.len() - whole].copy_from_slice(&self.data[whole..]);
        map_rest[..self.data.len() - whole].copy_from_slice(&self.map[whole..]);
        let mut sums = [zero; 11];
        for (data, map) in
            [(&self.data[..whole], &self.map[..whole]), (&data_rest[..lanes], &map_rest[..lanes])]
        {
            for (data, map) in data.chunks_exact(lanes).zip(map.chunks_exact(lanes)) {
                let (data, map) = (F64::load(simd, data), F64::load(simd, map));
                let (error, inverse) = (data - map, data.inverse_or_zero());
                let (square_error, data_square) = (error * (data + map), data * data);
                sums = [
                    sums[0] + data,
                    sums[1] + map,
                    sums[2].plus_product(data, data),
                    sums[3].plus_product(map, map),
                    sums[4].plus_product(data, map),
                    sums[5].plus_product(error, error),
                    sums[6].plus_product(square_error, square_error),
                    sums[7].plus_product(data_square, data_square),
                    sums[8] + zero.if_below(data, map, zero),
                    sums[9].plus_product(error * inverse, error),
                    sums[10].plus_product(map * inverse, map),
                ];
            }
        }
        DistanceSums {
            data: sums[0].sum(),
            map: sums[1].sum(),
            data_squares: sums[2].sum(),
            map_squares: sums[3].sum(),
            products: sums[4].sum(),
            errors: sums[5].sum(),
            square_errors: sums[6].sum(),
            data_fourths: sums[7].sum(),
            map_of_distinct: sums[8].sum(),
            relative_errors: sums[9].sum(),
            relative_map_squares: sums[10].sum(),
        }
    }
}

//! A patch is a point with its nearest neighbours in the data, and the same rows of the map.
//!
//! Centred, these are A and B. Whatever the data's width, A is replaced once by a small factor L
//! with `LLᵀ = AAᵀ`. Patches are then fitted one in each vector lane.

use super::input::{MeasureInput, MeasureOutput};
use crate::Matrix;
use crate::error::Result;
use crate::numeric::jacobi::{dot, triangular_factor};
use crate::numeric::simd::{F64, GROUP, dispatch};
use crate::space::cache::CacheKey;
use pulp::{Simd, WithSimd};

const PATCHES: CacheKey<Vec<PatchBatch>> = CacheKey::new();

/// A column of B below this share of the map's largest coordinate is rounding.
const NOISE: f64 = 1e-12;

/// The factor of ASIM's Hessian has about rank²/2 × dims entries, each a vector of up to 64 bytes.
pub(super) const HESSIAN_BYTES: usize = 64 / 2;

/// How B is fitted to A.
pub(super) trait PatchFit: Sync {
    /// The error of each lane's fit, and a bound on its inaccuracy.
    fn error<S: Simd>(&self, patch: PatchProducts<S>) -> [F64<S>; 2];
}

/// What every fit starts from, in units where ‖A‖ = 1.
pub(super) struct PatchProducts<S: Simd> {
    /// `LᵀB`, column after column.
    pub columns: Vec<F64<S>>,
    /// The length of a column.
    pub rank: usize,
    /// The squared length of each column of B.
    pub squares: Vec<F64<S>>,
}

/// The factors of [`GROUP`] patches, interleaved.
pub(super) struct PatchBatch {
    /// `L/‖A‖`, column after column.
    factors: Vec<f64>,
    /// `1/‖A‖`, or 0 for a patch with no spread.
    scales: [f64; GROUP],
}

/// The rows of the patch in `lane`; lanes past the last patch repeat it.
fn members(patches: &[usize], size: usize, lane: usize) -> &[usize] {
    &patches[(lane * size).min(patches.len() - size)..][..size]
}

/// For each lane, its patch's rows less the first: `[row][column][lane]`.
fn offsets(points: &Matrix, patches: &[usize], size: usize, out: &mut Vec<f64>) {
    out.resize((size - 1) * points.columns() * GROUP, 0.0);
    for lane in 0..GROUP {
        let rows = members(patches, size, lane);
        for (&row, out) in rows[1..].iter().zip(out.chunks_exact_mut(points.columns() * GROUP)) {
            let steps = points.row(row).iter().zip(points.row(rows[0])).map(|(value, origin)| value - origin);
            out.as_chunks_mut::<GROUP>().0.iter_mut().zip(steps).for_each(|(lanes, step)| lanes[lane] = step);
        }
    }
}

/// Fills `column` with a zero and then `values` at the given stride, and centres it.
#[inline(always)]
fn centre<S: Simd>(column: &mut [F64<S>], values: &[F64<S>], stride: usize) {
    let mut sum = values[0].all(0.0);
    for at in 1..column.len() {
        column[at] = values[(at - 1) * stride];
        sum += column[at];
    }
    let mean = sum * sum.all(1.0 / column.len() as f64);
    column[0] = sum.all(0.0);
    for value in column {
        *value = *value - mean;
    }
}

#[inline(always)]
fn lanes_from<S: Simd>(simd: S, interleaved: &[f64], lane: usize) -> Vec<F64<S>> {
    let mut vectors = vec![F64::splat(simd, 0.0); interleaved.len() / GROUP];
    for (vector, group) in vectors.iter_mut().zip(interleaved.chunks_exact(GROUP)) {
        *vector = F64::load(simd, &group[lane..]);
    }
    vectors
}

impl PatchBatch {
    /// Factorises up to [`GROUP`] patches, each `size` rows of `points`.
    pub fn new(points: &Matrix, patches: &[usize], size: usize) -> Self {
        let mut interleaved = Vec::new();
        offsets(points, patches, size, &mut interleaved);
        dispatch(FactorKernel { interleaved: &interleaved, size, width: points.columns() })
    }

    /// Each lane's error and its bound, or `None` for a patch with no spread in the data. `largest` is the
    /// greatest magnitude in the map.
    pub fn fit(
        &self,
        fit: &impl PatchFit,
        map: &Matrix,
        largest: f64,
        patches: &[usize],
        size: usize,
    ) -> Vec<Option<[f64; 2]>> {
        let mut interleaved = Vec::new();
        offsets(map, patches, size, &mut interleaved);
        let [errors, bounds] =
            dispatch(FitKernel { batch: self, fit, interleaved: &interleaved, size, floor: NOISE * largest });
        (0..patches.len() / size)
            .map(|lane| (self.scales[lane] > 0.0).then_some([errors[lane], bounds[lane]]))
            .collect()
    }
}

struct FactorKernel<'a> {
    interleaved: &'a [f64],
    size: usize,
    width: usize,
}

impl WithSimd for FactorKernel<'_> {
    type Output = PatchBatch;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> PatchBatch {
        let (size, rank) = (self.size, self.width.min(self.size - 1));
        let mut batch = PatchBatch { factors: vec![0.0; size * rank * GROUP], scales: [0.0; GROUP] };
        for lane in (0..GROUP).step_by(F64::<S>::LANES) {
            let mut steps = lanes_from(simd, self.interleaved, lane);
            // Wide steps are replaced by their coordinates in a basis of their own span.
            let (along_rank, along_steps) = if self.width > rank { (rank, 1) } else { (1, rank) };
            if self.width > rank {
                steps = triangular_factor(&mut steps, self.width);
            }
            let mut factor = vec![F64::splat(simd, 0.0); size * rank];
            for (axis, column) in factor.chunks_exact_mut(size).enumerate() {
                centre(column, &steps[axis * along_rank..], along_steps);
            }
            let scale = dot(&factor, &factor).sqrt().inverse_or_zero();
            scale.store(&mut batch.scales[lane..]);
            for (&value, group) in factor.iter().zip(batch.factors.chunks_exact_mut(GROUP)) {
                (value * scale).store(&mut group[lane..]);
            }
        }
        batch
    }
}

struct FitKernel<'a, F> {
    batch: &'a PatchBatch,
    fit: &'a F,
    interleaved: &'a [f64],
    size: usize,
    floor: f64,
}

impl<F: PatchFit> WithSimd for FitKernel<'_, F> {
    type Output = [[f64; GROUP]; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (size, zero) = (self.size, F64::splat(simd, 0.0));
        let (rank, dims) =
            (self.batch.factors.len() / GROUP / size, self.interleaved.len() / GROUP / (size - 1));
        let mut results = [[0.0; GROUP]; 2];
        for lane in (0..GROUP).step_by(F64::<S>::LANES) {
            let (factor, steps) =
                (lanes_from(simd, &self.batch.factors, lane), lanes_from(simd, self.interleaved, lane));
            let scale = F64::load(simd, &self.batch.scales[lane..]);
            let mut patch =
                PatchProducts { columns: vec![zero; rank * dims], rank, squares: vec![zero; dims] };
            let mut column = vec![zero; size];
            for (axis, products) in patch.columns.chunks_exact_mut(rank).enumerate() {
                centre(&mut column, &steps[axis..], dims);
                let square = dot(&column, &column);
                let weight = zero.all(self.floor * self.floor).if_below(square, scale, zero);
                patch.squares[axis] = square * weight * weight;
                for (product, factor) in products.iter_mut().zip(factor.chunks_exact(size)) {
                    *product = dot(factor, &column) * weight;
                }
            }
            let [error, bound] = self.fit.error(patch);
            error.store(&mut results[0][lane..]);
            bound.store(&mut results[1][lane..]);
        }
        results
    }
}

/// The mean error over the patches of the scored rows, and the worst bound on a patch's inaccuracy.
pub(super) fn mean_error(
    input: &MeasureInput,
    k: usize,
    fit: &impl PatchFit,
) -> Result<(MeasureOutput, f64)> {
    let (points, map, run, size) = (input.data.coordinates()?, input.map.values(), input.run, k + 1);
    let from_pass = input.stats.rows[0].in_data.len() >= k;
    let neighbors = (!from_pass).then(|| input.data.neighbors(k, run)).transpose()?;
    let mut patches = Vec::with_capacity(input.rows.len() * size);
    for (&index, row) in input.rows.iter().zip(&input.stats.rows) {
        patches.push(index);
        match &neighbors {
            Some(neighbors) => patches.extend(neighbors.of(index).iter().map(|near| near.index)),
            None => patches.extend(row.in_data[..k].iter().map(|neighbor| neighbor.index as usize)),
        }
    }
    let rank = k.min(points.columns());
    let bytes = size_of::<f64>() * input.rows.len() * size * rank;
    let batches = input.data.cached((PATCHES, (k, input.rows)), bytes, run, || {
        Ok(run.cores.map(patches.chunks(GROUP * size), |patches| PatchBatch::new(points, patches, size)))
    })?;
    let largest = map.max_abs();
    let fits = run.cores.map(batches.iter().zip(patches.chunks(GROUP * size)), |(batch, patches)| {
        batch.fit(fit, map, largest, patches, size)
    });
    let fits = fits.concat();
    let worst = fits.iter().flatten().fold(0.0, |worst, fit| fit[1].max(worst));
    let skipped = fits.iter().filter(|fit| fit.is_none()).count();
    let output = input
        .mean_of(fits.iter().map(|fit| fit.map(|fit| fit[0])).collect(), "every patch is one repeated row")?;
    Ok((
        output
            .noting((skipped > 0).then(|| {
                format!("the patch measures skip the patches that are one repeated row: {skipped}")
            })),
        worst,
    ))
}

/// The transpose of a matrix whose rows are `width` long.
#[inline(always)]
pub(super) fn transposed<S: Simd>(rows: &[F64<S>], width: usize) -> Vec<F64<S>> {
    let (height, mut out) = (rows.len() / width, rows.to_vec());
    for (at, row) in rows.chunks_exact(width).enumerate() {
        for (column, &value) in row.iter().enumerate() {
            out[column * height + at] = value;
        }
    }
    out
}

//! t-SNE with the exact gradient.
//!
//! The paper's momentum descent needs a learning rate that suits n and d. L-BFGS needs none, and
//! goes on to a lower divergence.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::parts::{resized, shake, start};
use crate::Run;
use crate::error::{Result, ensure};
use crate::numeric::forces::{FEW_DIMS, Field, Law, Targets, from_layout, to_layout};
use crate::numeric::lbfgs::{Descent, Stop, minimise};
use crate::numeric::simd::F32;
use crate::numeric::softmax::{log_weights, sharpness};
use crate::params::Positive;
use crate::space::Space;
use pulp::Simd;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "tsne",
    summary: "Keeps the probability that one point picks another as its neighbour.",
    source: "van der Maaten & Hinton 2008",
    nested: false,
    random: true,
    limits: "Up to n − 1 dimensions. Each step takes time n² d.",
    cost: |n, d| n * n * (150.0 + 12.0 * d),
    paper: Some(|_| ":dof=1".into()),
    ..MethodInfo::of::<Tsne>()
};

const DEFAULT_PERPLEXITY: f64 = 30.0;
/// The descent starts with attraction this many times too strong, which lets clusters pass one another.
const EXAGGERATION: f64 = 2.0;
const EARLY: Stop = Stop { max_iterations: 30, relative: 0.0, absolute: 1e-3 };
/// Noise on a start of unit size, which parts coinciding points and fills the axes that the data lacks.
const JITTER: f64 = 1e-3;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Tsne {
    /// The effective number of neighbours, above 1 and below n − 1; by default 30, or (n − 1)/3 if
    /// that is less.
    perplexity: Option<Positive>,
    /// The degrees of freedom of the map's kernel, from 0.1 to 10,000; by default max(1, d − 1).
    dof: Option<Positive>,
    /// The most iterations; the descent usually converges well before.
    max_iter: usize,
}

impl Default for Tsne {
    fn default() -> Self {
        Self { perplexity: None, dof: None, max_iter: 3000 }
    }
}

impl Tsne {
    fn perplexity(&self, space: &Space) -> Result<f64> {
        let others = (space.len() - 1) as f64;
        let perplexity =
            self.perplexity.map_or((others / 3.0).clamp(1.5, DEFAULT_PERPLEXITY), |given| given.0);
        ensure!(
            1.0 < perplexity && perplexity < others,
            "perplexity must be above 1 and below {others} for {} distinct rows, not {perplexity}",
            space.len()
        );
        Ok(perplexity)
    }
}

impl Method for Tsne {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        ensure!(self.dof.is_none_or(|dof| (0.1..=1e4).contains(&dof.0)), "dof must be from 0.1 to 10,000");
        self.perplexity(space).map(drop)
    }

    fn memory(&self, space: &Space, dims: usize) -> f64 {
        let per_pair = if dims > FEW_DIMS { 19.0 } else { 15.0 };
        space.len() as f64 * (per_pair * space.len() as f64 + 600.0 * dims as f64)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, perplexity) = (space.len(), self.perplexity(space)?);
        let dof = self.dof.map_or((dims as f64 - 1.0).max(1.0), |given| given.0);
        let affinities = space.cached(("affinities", perplexity.to_bits()), 2 * n * n, run, || {
            Affinities::new(space, perplexity, run)
        })?;
        let mut map = resized(start(space, dims, run)?).with_width(dims);
        shake(&mut map, &vec![JITTER; dims], run);

        let (mut field, mut layout) = (Field::new(&affinities.targets, dims), to_layout(&map));
        let mut descend = |exaggeration: f64, stop: Stop| -> Descent {
            minimise(&mut layout, 0.1 * (n as f64).sqrt(), stop, |layout, gradient| {
                let [pull, push] = if dof == 1.0 {
                    field.evaluate(&Cauchy, layout, run)
                } else {
                    field.evaluate(&Student(dof as f32), layout, run)
                };
                let (power, strength) = ((dof + 1.0) / 2.0, exaggeration / n as f64);
                field.gradient(
                    [strength, -1.0 / push].map(|weight| weight * 2.0 * power / dof),
                    layout,
                    gradient,
                    run,
                );
                run.advance(1);
                strength * power * pull + push.ln() - affinities.entropy
            })
        };
        run.begin("tsne", 0);
        let early = descend(EXAGGERATION, EARLY);
        let mut descent =
            descend(1.0, Stop { max_iterations: self.max_iter, relative: 1e-4, absolute: 1e-5 });
        descent.evaluations += early.evaluations;
        Ok(Fit::new(from_layout(&layout, n).centred())
            .resolving("perplexity", perplexity)
            .resolving("dof", dof)
            .reporting("kl_divergence", descent.cost)
            .noting((affinities.tied > 0).then(|| {
                format!(
                    "rows with more tied nearest neighbours than the perplexity weigh them equally: {}",
                    affinities.tied
                )
            }))
            .after(&descent))
    }
}

/// The joint probabilities of the pairs i < j, times n.
struct Affinities {
    targets: Targets,
    entropy: f64,
    /// The rows for which no width gives the perplexity.
    tied: usize,
}

impl Affinities {
    fn new(space: &Space, perplexity: f64, run: &Run) -> Result<Self> {
        let (n, distances) = (space.len(), space.distances(run)?);
        let rows = run.cores.map(0..n, |row| {
            let mut squares: Vec<f64> =
                distances.row(row).iter().map(|distance| distance * distance).collect();
            squares.remove(row);
            let beta = sharpness(&squares, perplexity);
            let weight = |log: f64| if log < -40.0 { 0.0 } else { (log as f32).exp() };
            let mut chances: Vec<f32> = log_weights(&squares, beta.unwrap_or(f64::MAX)).map(weight).collect();
            chances.insert(row, 0.0);
            (chances, beta.is_none())
        });
        let joint = |i: usize, j: usize| rows[i].0[j] + rows[j].0[i];
        let all = (0..n).flat_map(|i| (i + 1..n).map(move |j| f64::from(joint(i, j)) / n as f64));
        let entropy = -all.filter(|&chance| chance > 0.0).map(|chance| chance * chance.ln()).sum::<f64>();
        Ok(Self { targets: Targets::new(n, joint), entropy, tied: rows.iter().filter(|row| row.1).count() })
    }
}

/// The kernel `1/(1 + ζ²)`. The channels are attraction, and the kernel's sum.
struct Cauchy;

impl Law<2> for Cauchy {
    #[inline(always)]
    fn pair<S: Simd>(&self, target: F32<S>, squared: F32<S>) -> ([F32<S>; 2], [F32<S>; 2]) {
        let (zero, base) = (target.all(0.0), squared + target.all(1.0));
        let kernel = target.if_below(zero, zero, target.all(1.0) / base);
        ([target.max(zero) * base.ln(), kernel], [target * kernel, kernel * kernel])
    }
}

/// The kernel `(1 + ζ²/ν)^−(ν+1)/2`.
struct Student(f32);

impl Law<2> for Student {
    #[inline(always)]
    fn pair<S: Simd>(&self, target: F32<S>, squared: F32<S>) -> ([F32<S>; 2], [F32<S>; 2]) {
        let (zero, one) = (target.all(0.0), target.all(1.0));
        let base = one.plus_product(squared, target.all(1.0 / self.0));
        let (log, inverse, affinity) = (base.ln(), one / base, target.max(zero));
        let kernel = target.if_below(zero, zero, (log * target.all(-(self.0 + 1.0) / 2.0)).exp());
        ([affinity * log, kernel], [affinity * inverse, kernel * inverse])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::forces::check_against_plain;

    #[test]
    fn the_kernels_give_the_divergence_and_its_gradient() {
        let plain = |dof: f64| {
            move |target: f64, distance: f64| {
                let base = 1.0 + distance * distance / dof;
                [target * base.ln(), base.powf(-(dof + 1.0) / 2.0)]
            }
        };
        check_against_plain(&Cauchy, [2.0, -2.0], plain(1.0), 3);
        check_against_plain(&Student(4.0), [0.5, -1.25], plain(4.0), FEW_DIMS + 1);
    }
}

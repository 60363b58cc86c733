//! What SNE and t-SNE share: perplexity, dense affinities, and t-SNE's exact descent.

use crate::error::{Result, ensure};
use crate::layout::affinity::AffinityRow;
use crate::layout::gradient::{MAX_DIMS_PER_TERM, PairTargets, PairwiseGradient, padded_len};
use crate::layout::losses::StudentT;
use crate::numeric::lbfgs::{Minimum, StoppingRule, add_scaled, dot, minimise};
use crate::space::Space;
use crate::space::size::{F32_BYTES, FitSize};
use crate::spec::params::Positive;
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const DEFAULT_PERPLEXITY: f64 = 30.0;
/// The weight of the map's mean squared radius in the loss. The divergence alone may keep falling, ever
/// more slowly, as the map grows past what single precision can hold.
const L2_PENALTY: f64 = 1e-8;
/// When to stop a stage that only prepares the next, such as early exaggeration.
pub const EARLY_STAGE: StoppingRule = StoppingRule { max_iterations: 30, relative: 0.0, absolute: 1e-3 };
/// For each entry of the distance matrix: itself, and its share of the conditional and joint affinities.
const BYTES_PER_PAIR: f64 = 15.0;
/// For each coordinate of the map: the gradients that the parts of the pairs sum apart.
const GRADIENT_BYTES_PER_COORDINATE: f64 = 400.0;

pub fn until_converged(max_iterations: usize) -> StoppingRule {
    StoppingRule { max_iterations, relative: 2e-5, absolute: 8e-5 }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Perplexity {
    /// The effective number of neighbours, above 1 and below n − 1; by default 30, or (n − 1)/3 if
    /// that is less.
    perplexity: Option<Positive>,
}

impl Perplexity {
    pub fn given(self) -> f64 {
        self.perplexity.map_or(DEFAULT_PERPLEXITY, |given| given.0)
    }

    pub fn resolve(self, space: &Space) -> Result<f64> {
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

/// A note on the rows for which no width gives the perplexity.
pub fn tied_note(rows: usize) -> Option<String> {
    (rows > 0).then(|| {
        format!("rows with more tied nearest neighbours than the perplexity weigh them equally: {rows}")
    })
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DegreesOfFreedom {
    /// The degrees of freedom of the map's kernel, from 0.1 to 10,000; by default max(1, d − 1).
    dof: Option<Positive>,
}

impl DegreesOfFreedom {
    pub fn resolve(self, dims: usize) -> Result<f64> {
        let dof = self.dof.map_or((dims as f64 - 1.0).clamp(1.0, 1e4), |given| given.0);
        ensure!((0.1..=1e4).contains(&dof), "dof must be from 0.1 to 10,000");
        Ok(dof)
    }
}

/// The conditional probabilities `p(j|i)`, summed over one or more perplexities.
pub struct ConditionalAffinities {
    rows: Vec<Vec<f32>>,
    /// How many perplexities have been added.
    scales: usize,
}

impl ConditionalAffinities {
    pub fn memory(size: FitSize) -> f64 {
        let stored_forces = if size.dims > MAX_DIMS_PER_TERM as f64 { F32_BYTES } else { 0.0 };
        size.per_pair(BYTES_PER_PAIR + stored_forces) + GRADIENT_BYTES_PER_COORDINATE * size.rows * size.dims
    }

    pub fn new(n: usize) -> Self {
        Self { rows: vec![vec![0.0; padded_len(n)]; n], scales: 0 }
    }

    /// Adds the probabilities at one perplexity, and returns how many rows have too many ties to reach it.
    pub fn add(&mut self, distances: &Matrix, perplexity: f64, run: &Run) -> usize {
        self.scales += 1;
        let tied = run.cores.map(self.rows.iter_mut().enumerate(), |(row, conditional)| {
            let affinity_row = AffinityRow::new(distances.row(row), Some(row));
            let calibration = affinity_row.calibrate(perplexity);
            affinity_row.add_probabilities(calibration, 1.0, conditional);
            usize::from(calibration.tied)
        });
        tied.iter().sum()
    }

    /// Averages over the perplexities, and symmetrises.
    pub fn joint(&self) -> JointAffinities {
        let (n, share) = (self.rows.len(), 1.0 / self.scales as f32);
        let targets = PairTargets::new(n, |i, j| share * (self.rows[i][j] + self.rows[j][i]));
        let terms = targets.values().filter(|&value| value > 0.0).map(|value| f64::from(value * value.ln()));
        JointAffinities { entropy: (n as f64).ln() - terms.sum::<f64>() / n as f64, targets }
    }
}

/// The joint probabilities of the pairs i < j, times n.
pub struct JointAffinities {
    targets: PairTargets,
    entropy: f64,
}

impl JointAffinities {
    /// Lowers the divergence by L-BFGS, with attraction `exaggeration` times too strong.
    pub fn descend(
        &self,
        layout: &mut [f32],
        loss: StudentT,
        exaggeration: f64,
        stop: StoppingRule,
        run: &Run,
    ) -> Minimum {
        let n = self.targets.n;
        let mut pairwise = PairwiseGradient::new(&self.targets, layout.len() / padded_len(n));
        let penalty = |layout: &[f32]| L2_PENALTY * dot(layout, layout) / n as f64;
        let descent = minimise(layout, 0.1 * (n as f64).sqrt(), stop, |layout, gradient| {
            let (cost, weights) =
                loss.divergence(pairwise.evaluate(&loss, layout, run), exaggeration / n as f64);
            pairwise.gradient(weights, layout, gradient, run);
            add_scaled(gradient, 2.0 * L2_PENALTY / n as f64, layout);
            run.advance(1);
            cost - self.entropy + penalty(layout)
        });
        Minimum { cost: descent.cost - penalty(layout), ..descent }
    }
}

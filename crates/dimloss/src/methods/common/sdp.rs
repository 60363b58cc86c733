//! The semidefinite program of maximum variance unfolding, by a primal-dual interior-point method
//! (the HKM direction with Mehrotra's corrector; Helmberg et al. 1996).
//!
//! The last point is pinned at the origin, which leaves a Gram matrix G of the others. Each edge is a
//! vector `a = (e_i − e_j)/length` with `aᵀGa + s = 1` and s ≥ 0. The dual asks for y ≥ 0 of least
//! sum such that `Z = Σ y·a·aᵀ − C` is positive semidefinite, where ⟨C, G⟩ is the centred trace.
//! The constraints have rank one, so the Newton system is an elementwise product.

use crate::error::{Because, Result};
use crate::numeric::linalg::{cholesky, product, solve};
use crate::{Matrix, Run};
use faer::{Mat, MatMut};

const MAX_ITERATIONS: usize = 100;

/// Two points, and the greatest distance allowed between them.
pub type EdgeConstraint = (usize, usize, f64);

pub struct Solution {
    /// The Gram matrix, not yet centred.
    pub gram: Matrix,
    /// The duality gap, as a share of the dual bound.
    pub gap: f64,
    /// The greatest excess of a squared edge length, as a share of its limit.
    pub violation: f64,
    pub iterations: usize,
}

/// Matrices are stored n × n with a zero last row and column, so that edges need no special case.
struct UnfoldingProblem<'a> {
    n: usize,
    /// Each edge's two ends, and its inverse squared length.
    edges: Vec<EdgeConstraint>,
    run: &'a Run,
}

/// The primal and dual variables at one iteration, or a step in them.
struct Iterate {
    g: Mat<f64>,
    s: Vec<f64>,
    y: Vec<f64>,
}

/// Maximises the variance of `n` points of a connected graph, to a relative gap of `tolerance`.
pub fn unfold(n: usize, edges: &[EdgeConstraint], tolerance: f64, run: &Run) -> Result<Solution> {
    let unit = edges.iter().map(|edge| edge.2).fold(0.0, f64::max);
    // Edges far shorter than the rest would only ruin the conditioning.
    let weighted = edges.iter().map(|&(i, j, length)| (i, j, (length / unit).max(1e-5).powi(-2))).collect();
    let problem = UnfoldingProblem { n, edges: weighted, run };
    let mut at = problem.start()?;
    let mut schur = Mat::zeros(edges.len(), edges.len());
    let mut iterations = 0;
    run.begin("mvu", 100);
    let mut shown = 0;
    while iterations < MAX_ITERATIONS && problem.gap(&at).abs() > tolerance {
        let Some(next) = problem.advance(&at, &mut schur) else { break };
        (at, iterations) = (next, iterations + 1);
        let done = ((100.0 * problem.gap(&at).abs().ln() / tolerance.ln()) as usize).clamp(shown, 100);
        run.advance(done - std::mem::replace(&mut shown, done));
    }
    let violation = problem.on_edges(&at.g).into_iter().fold(1.0, f64::max) - 1.0;
    let gram = Matrix::from_fn(n, n, |i, j| at.g[(i, j)] * unit * unit);
    Ok(Solution { gram, gap: problem.gap(&at).abs(), violation, iterations })
}

fn inner(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    (0..a.ncols()).map(|column| a.col(column).transpose() * b.col(column)).sum()
}

fn along(from: &[f64], step: f64, direction: &[f64]) -> Vec<f64> {
    from.iter().zip(direction).map(|(from, direction)| from + step * direction).collect()
}

impl UnfoldingProblem<'_> {
    /// A feasible point near the central path.
    fn start(&self) -> Result<Iterate> {
        let uniform = |y: f64| vec![y; self.edges.len()];
        let feasible =
            (-20..60).map(|power| 4f64.powi(power)).find(|&y| self.factor(self.slack(&uniform(y))).is_some());
        let y = 2.0 * feasible.because("the unfolding problem is too badly scaled to start")?;
        let inverse = self.inverse(self.slack(&uniform(y))).because("the unfolding problem is singular")?;
        let g = inverse * (0.4 * y);
        Ok(Iterate { s: self.on_edges(&g).iter().map(|used| 1.0 - used).collect(), g, y: uniform(y) })
    }

    fn gap(&self, at: &Iterate) -> f64 {
        let variance = at.g.diagonal().column_vector().sum() - at.g.sum() / self.n as f64;
        1.0 - variance / at.y.iter().sum::<f64>()
    }

    /// `aᵀ·matrix·a` for each edge.
    fn on_edges(&self, m: &Mat<f64>) -> Vec<f64> {
        self.edges.iter().map(|&(i, j, w)| w * ((m[(i, i)] - m[(i, j)]) + (m[(j, j)] - m[(j, i)]))).collect()
    }

    /// The dual slack Z.
    fn slack(&self, y: &[f64]) -> Mat<f64> {
        let mut z = Mat::from_fn(self.n, self.n, |i, j| 1.0 / self.n as f64 - f64::from(i == j));
        for (&(i, j, w), y) in self.edges.iter().zip(y) {
            for (place, sign) in [((i, i), 1.0), ((j, j), 1.0), ((i, j), -1.0), ((j, i), -1.0)] {
                z[place] += sign * w * y;
            }
        }
        z
    }

    /// The matrix without the row and column of the pinned point.
    fn free<'m>(&self, matrix: &'m mut Mat<f64>) -> MatMut<'m, f64> {
        matrix.submatrix_mut(0, 0, self.n - 1, self.n - 1)
    }

    fn factor(&self, mut matrix: Mat<f64>) -> Option<Mat<f64>> {
        cholesky(self.free(&mut matrix), self.run).then_some(matrix)
    }

    fn inverse(&self, matrix: Mat<f64>) -> Option<Mat<f64>> {
        let mut factor = self.factor(matrix)?;
        let mut inverse = Mat::from_fn(self.n, self.n, |i, j| f64::from(i == j && i + 1 < self.n));
        solve(self.free(&mut factor).as_ref(), self.free(&mut inverse), self.run);
        Some(symmetric(&inverse))
    }

    /// `left · (Σ y·a·aᵀ) · right`, made symmetric.
    fn sandwich(&self, left: &Mat<f64>, y: &[f64], right: &Mat<f64>) -> Mat<f64> {
        let mut middle = Mat::zeros(self.n, self.n);
        for column in 0..self.n {
            let (from, to) = (right.col_as_slice(column), middle.col_as_slice_mut(column));
            for (&(i, j, w), y) in self.edges.iter().zip(y) {
                let flow = w * y * (from[i] - from[j]);
                (to[i], to[j]) = (to[i] + flow, to[j] - flow);
            }
        }
        symmetric(&product(left.as_ref(), middle.as_ref(), self.run))
    }

    /// Factorises the Newton system `(AᵀGA) ∘ (AᵀZ⁻¹A) + diag(s/y)`.
    fn factor_schur(&self, at: &Iterate, inverse: &Mat<f64>, ridge: f64, schur: &mut Mat<f64>) -> bool {
        let columns = schur.col_iter_mut().enumerate();
        self.run.cores.map_with(
            columns,
            usize::MAX,
            Vec::new,
            |across: &mut Vec<[f64; 2]>, (edge, mut column)| {
                let (i, j, weight) = self.edges[edge];
                across.clear();
                across.extend(
                    (0..self.n).map(|p| [at.g[(p, i)] - at.g[(p, j)], inverse[(p, i)] - inverse[(p, j)]]),
                );
                for (entry, &(p, q, w)) in column.as_mut().iter_mut().zip(&self.edges).skip(edge) {
                    *entry = weight * w * (across[p][0] - across[q][0]) * (across[p][1] - across[q][1]);
                }
                column[edge] = column[edge] * (1.0 + ridge) + at.s[edge] / at.y[edge];
            },
        );
        cholesky(schur.as_mut(), self.run)
    }

    /// The Newton step that aims G at `target_g` and s at `target_s`, before the effect of Δy.
    fn direction(
        &self,
        at: &Iterate,
        inverse: &Mat<f64>,
        schur: &Mat<f64>,
        target_g: Mat<f64>,
        target_s: &[f64],
    ) -> Iterate {
        let mut y: Vec<f64> =
            self.on_edges(&target_g).iter().zip(target_s).map(|(g, s)| g + s - 1.0).collect();
        solve(schur.as_ref(), MatMut::from_column_major_slice_mut(&mut y, self.edges.len(), 1), self.run);
        let g = target_g - &at.g - self.sandwich(&at.g, &y, inverse);
        let s = (0..y.len()).map(|e| target_s[e] - at.s[e] * (1.0 + y[e] / at.y[e])).collect();
        Iterate { g, s, y }
    }

    /// Goes as far along `step` as stays inside both cones, less the share `margin`.
    fn line_search(&self, at: &Iterate, step: &Iterate, margin: f64) -> Option<Iterate> {
        let length = |values: &[f64], changes: &[f64], matrix: &dyn Fn(f64) -> Mat<f64>| {
            let walls = values
                .iter()
                .zip(changes)
                .filter(|pair| *pair.1 < 0.0)
                .map(|(value, change)| -value / change);
            let longest = walls.fold(1.0 / (1.0 - margin), f64::min);
            let inside =
                (0..60).map(|cuts| longest * 0.8f64.powi(cuts)).find(|&t| self.factor(matrix(t)).is_some());
            inside.map(|t| t * (1.0 - margin))
        };
        let primal = length(&at.s, &step.s, &|t| &at.g + &step.g * t)?;
        let dual = length(&at.y, &step.y, &|t| self.slack(&along(&at.y, t, &step.y)))?;
        Some(Iterate {
            g: &at.g + &step.g * primal,
            s: along(&at.s, primal, &step.s),
            y: along(&at.y, dual, &step.y),
        })
    }

    /// The mean product of a primal and a dual variable, which is 0 at the optimum.
    fn complementarity(&self, at: &Iterate) -> f64 {
        let linear: f64 = at.s.iter().zip(&at.y).map(|(s, y)| s * y).sum();
        (inner(&at.g, &self.slack(&at.y)) + linear) / (self.n - 1 + self.edges.len()) as f64
    }

    /// One predictor and corrector step; `None` when rounding allows no more.
    fn advance(&self, at: &Iterate, schur: &mut Mat<f64>) -> Option<Iterate> {
        let inverse = self.inverse(self.slack(&at.y))?;
        [0.0, 1e-13, 1e-10].into_iter().find(|&ridge| self.factor_schur(at, &inverse, ridge, schur))?;
        let guess = self.direction(at, &inverse, schur, Mat::zeros(self.n, self.n), &vec![0.0; at.s.len()]);
        let now = self.complementarity(at);
        let mu =
            now * (self.complementarity(&self.line_search(at, &guess, 0.0)?) / now).powi(2).clamp(1e-3, 1.0);
        let target_g = &inverse * mu - self.sandwich(&guess.g, &guess.y, &inverse);
        let target_s: Vec<f64> = (0..at.s.len()).map(|e| (mu - guess.s[e] * guess.y[e]) / at.y[e]).collect();
        let next = self.line_search(at, &self.direction(at, &inverse, schur, target_g, &target_s), 0.05)?;
        // Past the limit of precision, steps start to stretch edges.
        self.on_edges(&next.g).iter().all(|&used| used < 1.0 + 1e-5).then_some(next)
    }
}

fn symmetric(matrix: &Mat<f64>) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| 0.5 * (matrix[(i, j)] + matrix[(j, i)]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_is_pulled_straight() {
        let solved = unfold(4, &[(0, 1, 1.0), (1, 2, 2.0), (2, 3, 1.0)], 1e-8, &Run::new()).unwrap();
        let g = &solved.gram;
        assert!((g[(0, 0)] + g[(3, 3)] - 2.0 * g[(0, 3)] - 16.0).abs() < 1e-5);
        assert!(solved.gap <= 1e-8 && solved.violation < 1e-8);
    }
}

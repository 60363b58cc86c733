//! How many components of counts stand above noise, by count splitting (Batson et al. 2019; Neufeld et al. 2024).
//!
//! Dealing each count to two halves at random gives two tables with the same signal and independent Poisson
//! noise. What a component of one half shares with the other is signal, and the rest of it is noise.

use super::blocks::Blocks;
use super::components::{GeneComponents, Standardisation};
use crate::error::Result;
use crate::exec::random::Stream;
use crate::prepare::named_columns::CountSample;
use crate::prepare::sparse::Block;
use crate::{Matrix, Run};
use rand::RngExt;
use rand_distr::Binomial;

/// No more components than this are tried.
pub(crate) const MAX_COMPONENTS: usize = 100;

/// The number of components, up to `most`, that keeps the most signal less noise, or `None` if the counts are not
/// whole numbers.
pub(crate) fn signal_dimension(sample: &CountSample, most: usize, run: &Run) -> Result<Option<usize>> {
    let CountSample { counts, genes, totals, target } = sample;
    if counts.values.iter().any(|count| count.fract() != 0.0) {
        return Ok(None);
    }
    let (cells, genes) = (totals.len(), genes.len());
    let dims = most.min(genes).min(cells - 1);
    run.afford(
        "splitting the counts",
        GeneComponents::memory(genes, dims, counts.values.len()) + 4.0 * counts.bytes(),
    )?;

    let mut rng = run.rng(Stream::Sample);
    let mut half_of =
        |count: f64| Binomial::new(count as u64, 0.5).map_or(0.0, |coin| rng.sample(coin) as f64);
    let first = counts.mapped(|_, _, count| half_of(count));
    let mut dealt = first.values.iter();
    let second = counts.mapped(|_, _, count| count - dealt.next().unwrap_or(&0.0));
    // The genes that are not variable are split too, as one.
    let sum = |block: &Block, cell| block.row(cell).1.iter().sum::<f64>();
    let first_totals: Vec<f64> =
        (0..cells).map(|cell| sum(&first, cell) + half_of(totals[cell] - sum(counts, cell))).collect();
    let factor = |total: f64| if total > 0.0 { target / total } else { 0.0 };
    let first_factors: Vec<f64> = first_totals.iter().map(|&total| factor(total)).collect();
    let second_factors: Vec<f64> =
        totals.iter().zip(&first_totals).map(|(all, first)| factor(all - first)).collect();

    let (first, second) = (Blocks::Held(vec![first]), Blocks::Held(vec![second]));
    let (mut components, _) = GeneComponents::fit(&first, genes, &first_factors, dims, run)?;
    let scores = |components: &GeneComponents, half: &Blocks, factors: &[f64]| {
        let mut scores = Matrix::zeros(cells, components.dims());
        half.for_each(&mut |block| components.project(block, factors, &mut scores, run))
            .map(|()| scores.centred())
    };
    let fitted = scores(&components, &first, &first_factors)?;
    components.standardisation = Standardisation::fit(&second, genes, &second_factors)?;
    let other = scores(&components, &second, &second_factors)?;

    // A component a, with b the other half along it, has the signal ⟨a, b⟩ and the noise ⟨a, a − b⟩. All the counts
    // have half as much noise for that signal, and it is they that will be analysed.
    let (mut gain, mut best) = (0.0, (0.0, 0));
    for axis in 0..components.dims() {
        let cells = fitted.column(axis).zip(other.column(axis));
        gain += cells.map(|(a, b)| a * b - a * (a - b) / 2.0).sum::<f64>();
        if gain > best.0 {
            best = (gain, axis + 1);
        }
    }
    Ok(Some(best.1))
}

//! `quantile`: each column to normal scores.

use crate::error::Result;
use crate::prepare::context::Context;
use crate::prepare::step::{About, Apply, Step};
use crate::prepare::table::RawTable;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Quantile {}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct NormalScores {
    /// For each column, its distinct training values in ascending order, each with its score.
    knots: Vec<Vec<[f64; 2]>>,
}

impl Step for Quantile {
    const ABOUT: About = About {
        id: "quantile",
        summary: "Replaces each cell by the normal score of its rank r among the column's n: Φ⁻¹((r − ½)/n). \
                  Equal cells share their mean rank.",
        suits: "columns with long tails or wild values, of any sign. It also closes the gaps within a column",
        new_rows: "scores are interpolated between the training values, and held at the ends",
        peers: Some("SciPy's `norm.ppf((rankdata(x) - 0.5) / n)`"),
        learns: true,
        ..About::ROW_BY_ROW
    };
    type Fitted = NormalScores;

    fn fit(self, table: &mut RawTable, context: &mut Context) -> Result<NormalScores> {
        let run = context.beside(table);
        run.afford("the step quantile", 2.0 * table.dense_bytes())?;
        let knots = run.cores.map(0..table.width(), |column| {
            let mut cells: Vec<f64> = table.values.column(column).collect();
            cells.sort_unstable_by(f64::total_cmp);
            let mut below = 0;
            let knot = |equal: &[f64]| {
                let share = (below as f64 + equal.len() as f64 / 2.0) / cells.len() as f64;
                below += equal.len();
                [equal[0], Normal::standard().inverse_cdf(share)]
            };
            let mut knots: Vec<[f64; 2]> = cells.chunk_by(|a, b| a == b).map(knot).collect();
            knots.shrink_to_fit();
            knots
        });
        context.learnt_bytes += knots.iter().map(|knots| size_of_val(&knots[..])).sum::<usize>() as f64;
        NormalScores { knots }.applied(
            table,
            context,
            "replaced each column by the normal scores of its ranks",
        )
    }
}

impl Apply for NormalScores {
    fn apply(&self, table: &mut RawTable, _: &mut Context) -> Result<()> {
        table.values.update(|column, value| {
            let knots = &self.knots[column];
            let next = knots.partition_point(|knot| knot[0] <= value);
            let [[low, below], [high, above]] =
                [knots[next.saturating_sub(1)], knots[next.min(knots.len() - 1)]];
            // Halving keeps the widest gaps finite.
            let gap = high / 2.0 - low / 2.0;
            if gap > 0.0 { below + (above - below) * ((value / 2.0 - low / 2.0) / gap) } else { below }
        });
        Ok(())
    }
}

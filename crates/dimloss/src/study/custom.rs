//! A method that the user brings to a study.

use crate::error::{Because, Result, ensure};
use crate::scoring::plan::Plan;
use crate::space::Space;
use crate::{Matrix, Run};

/// Makes maps outside the library. The code may change between runs, so its cells are never stored.
pub trait CustomMethod: Send + Sync {
    /// An error skips the cell, with its message.
    fn embed(&self, request: Request) -> Result<Answer, crate::Error>;
}

/// What one cell asks of a custom method.
pub struct Request {
    /// The prepared rows to fit.
    pub rows: Matrix,
    /// Held-out rows, to be placed on the map of `rows`.
    pub new_rows: Option<Matrix>,
    /// The map's dimension.
    pub dims: usize,
    /// The study's seed.
    pub seed: u64,
    /// Which run this is, from 0.
    pub repeat: usize,
}

/// What a custom method made.
pub struct Answer {
    /// The map of the fitted rows.
    pub map: Matrix,
    /// The map of the new rows.
    pub placed: Option<Matrix>,
    /// The time that it took, without any waiting for its turn.
    pub seconds: f64,
}

/// The map of all the rows, and the seconds that it took.
pub(super) fn embed(
    method: &dyn CustomMethod,
    data: &Space,
    plan: &Plan,
    dims: usize,
    run: &Run,
) -> Result<(Matrix, f64)> {
    let (training, holdout) = (plan.training(data), plan.holdout.as_ref());
    let n = training.len();
    ensure!(dims < n, "{n} rows span at most {} dimensions, not {dims}", n - 1);
    let Answer { map, placed, seconds } = method.embed(Request {
        rows: training.values().clone(),
        new_rows: holdout.map(|holdout| holdout.new_rows()),
        dims,
        seed: run.seed,
        repeat: run.repeat,
    })?;
    check_shape(&map, n, dims)?;
    let Some(holdout) = holdout else { return Ok((map, seconds)) };
    let placed = placed.because("it has no transform, so it cannot place the held-out rows")?;
    check_shape(&placed, holdout.held().len(), dims)?;
    Ok((holdout.joined(&map, &placed), seconds))
}

fn check_shape(map: &Matrix, rows: usize, dims: usize) -> Result<()> {
    ensure!(
        (map.rows(), map.columns()) == (rows, dims),
        "it returned {} rows of {} columns, not {rows} of {dims}",
        map.rows(),
        map.columns()
    );
    Ok(())
}

//! Global alignment, for LLE, LTSA and Hessian LLE: the coordinates on which the sum of the patches'
//! quadratic costs is least.

use crate::error::Result;
use crate::exec::cores::lock;
use crate::numeric::eigen::smallest;
use crate::numeric::linalg::dot;
use crate::{Matrix, Run};
use std::sync::Mutex;

/// For each nonzero of the alignment matrix: its triplet, and the copies that the eigensolver makes.
const BYTES_PER_NONZERO: f64 = 80.0;

/// The cost `‖Fᵀy‖²` of the `members`' coordinates y, or `‖y‖² − ‖Fᵀy‖²` for a `complement`.
pub struct AlignmentPatch {
    pub members: Vec<usize>,
    /// F, with one row for each member.
    pub factor: Matrix,
    pub complement: bool,
}

/// The `dims` orthonormal axes of least cost, leaving out the constant one, which costs nothing.
pub fn align(n: usize, patches: &[AlignmentPatch], dims: usize, run: &Run) -> Result<Matrix> {
    let mut places = vec![Vec::new(); n];
    for patch in patches {
        patch.members.iter().enumerate().for_each(|(at, &member)| places[member].push((patch, at)));
    }
    let bytes = Mutex::new(0.0);
    let columns = run.cores.map_with(
        places.iter().enumerate(),
        usize::MAX,
        || vec![None; n],
        |sums, (column, places)| {
            let mut rows = Vec::new();
            for &(patch, own) in places {
                for (other, &row) in patch.members.iter().enumerate().filter(|member| *member.1 >= column) {
                    let overlap = dot(patch.factor.row(own), patch.factor.row(other));
                    *sums[row].get_or_insert_with(|| {
                        rows.push(row);
                        0.0
                    }) += if patch.complement { f64::from(own == other) - overlap } else { overlap };
                }
            }
            let entries: Vec<_> =
                rows.into_iter().filter_map(|row| Some((row, column, sums[row].take()?))).collect();
            // Past the budget the entries are only counted, so that the refusal can name the size.
            let mut bytes = lock(&bytes);
            *bytes += BYTES_PER_NONZERO * entries.len() as f64;
            if *bytes <= run.free() { entries } else { Vec::new() }
        },
    );
    run.afford("the matrix of these patches", *lock(&bytes))?;
    Ok(smallest(&columns.concat(), &vec![1.0 / (n as f64).sqrt(); n], dims, run)?.vectors)
}

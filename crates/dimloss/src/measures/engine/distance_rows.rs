//! A further pass over the rows, for the measures that need every distance of a row at once.

use crate::Run;
use crate::error::Result;
use crate::numeric::simd::Aligned;
use crate::space::Space;
use crate::space::distances::{Blocking, padded};

/// What a thread may hold for each point while it sorts or weighs one row.
pub(super) const SCRATCH_BYTES_PER_POINT: usize = 48;
/// Past this many points, a block has a quarter of its usual rows.
const MAX_POINTS_FOR_FULL_BLOCKS: usize = 200_000;

/// The most rows in a block, for a space of `n` points that would take `usual` at once.
pub(super) fn block_rows(usual: usize, n: usize) -> usize {
    if n > MAX_POINTS_FOR_FULL_BLOCKS { usual / 4 } else { usual }
}

/// For each of `rows`, what `visit` makes of its index and of its distances in the data and in the map.
pub(crate) fn each_row<T: Send>(
    data: &Space,
    map: &Space,
    rows: &[usize],
    run: &Run,
    stage: &str,
    visit: impl Fn(usize, &[f64], &[f64]) -> T + Sync,
) -> Result<Vec<T>> {
    let n = data.len();
    let Blocking { block, threads } =
        data.blocking(block_rows(data.block(), n), 2 * size_of::<f64>(), SCRATCH_BYTES_PER_POINT, run);
    let (data, map) = (data.cached_distance_rows(run)?, map.distance_rows(run));

    let buffers = || [(); 2].map(|()| Aligned::zeros(block * padded(n)));
    run.begin(stage, rows.len());
    let blocks = run.cores.map_with(rows.chunks(block), threads, buffers, |[in_data, in_map], rows| {
        data.fill(rows, 0, in_data);
        map.fill(rows, 0, in_map);
        let distances = rows.iter().zip(in_data.chunks(padded(n)).zip(in_map.chunks(padded(n))));
        let visited: Vec<T> =
            distances.map(|(&row, (data, map))| visit(row, &data[..n], &map[..n])).collect();
        run.advance(rows.len());
        visited
    });
    Ok(blocks.into_iter().flatten().collect())
}

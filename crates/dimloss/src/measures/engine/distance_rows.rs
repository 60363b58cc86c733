//! A further pass over the rows, for the measures that need every distance of a row at once.

use crate::Run;
use crate::error::Result;
use crate::numeric::simd::Aligned;
use crate::space::Space;
use crate::space::distances::{Blocking, DistanceRows, padded};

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
    Ok(pass(
        data,
        [source_for(data, rows, run)?, map.distance_rows(run)],
        rows,
        run,
        stage,
        |row, [data, map]| visit(row, data, map),
    ))
}

/// Like [`each_row`], for one space alone.
pub(crate) fn each_row_of<T: Send>(
    space: &Space,
    rows: &[usize],
    run: &Run,
    stage: &str,
    visit: impl Fn(usize, &[f64]) -> T + Sync,
) -> Result<Vec<T>> {
    // The space may be one of many maps, whose whole matrices should not fill the cache.
    let source = if space.is_small(run) { space.distance_rows(run) } else { source_for(space, rows, run)? };
    Ok(pass(space, [source], rows, run, stage, |row, [distances]| visit(row, distances)))
}

fn source_for<'a>(space: &'a Space, rows: &[usize], run: &Run) -> Result<DistanceRows<'a>> {
    if rows.len() == space.len() {
        space.reusable_distance_rows(run)
    } else {
        space.cached_distance_rows(run)
    }
}

fn pass<const N: usize, T: Send>(
    widest: &Space,
    sources: [DistanceRows; N],
    rows: &[usize],
    run: &Run,
    stage: &str,
    visit: impl Fn(usize, [&[f64]; N]) -> T + Sync,
) -> Vec<T> {
    let n = widest.len();
    let Blocking { block, threads } =
        widest.blocking(block_rows(widest.block(), n), N * size_of::<f64>(), SCRATCH_BYTES_PER_POINT, run);
    let buffers = || [(); N].map(|()| Aligned::zeros(block * padded(n)));
    run.begin(stage, rows.len());
    let blocks = run.cores.map_with(rows.chunks(block), threads, buffers, |buffers, rows| {
        sources.iter().zip(&mut *buffers).for_each(|(source, buffer)| source.fill(rows, 0, buffer));
        let of_row = |(at, &row): (usize, &usize)| {
            visit(row, buffers.each_ref().map(|buffer| &buffer[at * padded(n)..][..n]))
        };
        let visited: Vec<T> = rows.iter().enumerate().map(of_row).collect();
        run.advance(rows.len());
        visited
    });
    blocks.into_iter().flatten().collect()
}

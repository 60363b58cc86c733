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

/// For each of `maps` and `rows`, what `visit` makes of the map's index, the row's index, and the row's
/// distances in the data and in that map.
pub(crate) fn each_row<T: Send>(
    data: &Space,
    maps: &[&Space],
    rows: &[usize],
    run: &Run,
    stage: &str,
    visit: impl Fn(usize, usize, &[f64], &[f64]) -> T + Sync,
) -> Result<Vec<Vec<T>>> {
    let n = data.len();
    let Blocking { block, threads } =
        data.blocking(block_rows(data.block(), n), 2 * size_of::<f64>(), SCRATCH_BYTES_PER_POINT, run);
    let (data, maps) =
        (data.cached_distance_rows(run)?, maps.iter().map(|map| map.distance_rows(run)).collect::<Vec<_>>());

    let buffers = || [(); 2].map(|()| Aligned::zeros(block * padded(n)));
    run.begin(stage, rows.len());
    let blocks = run.cores.map_with(rows.chunks(block), threads, buffers, |[in_data, in_map], rows| {
        data.fill(rows, 0, in_data);
        let mut by_map: Vec<Vec<T>> = Vec::new();
        for (at, map) in maps.iter().enumerate() {
            map.fill(rows, 0, in_map);
            let distances = rows.iter().zip(in_data.chunks(padded(n)).zip(in_map.chunks(padded(n))));
            by_map.push(distances.map(|(&row, (data, map))| visit(at, row, &data[..n], &map[..n])).collect());
        }
        run.advance(rows.len());
        by_map
    });
    let mut by_map: Vec<Vec<T>> = maps.iter().map(|_| Vec::with_capacity(rows.len())).collect();
    for block in blocks {
        by_map.iter_mut().zip(block).for_each(|(all, more)| all.extend(more));
    }
    Ok(by_map)
}

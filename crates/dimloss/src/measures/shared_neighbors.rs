//! Neighbour dissimilarity: how the counts of neighbours that pairs of rows share differ between data and map.

use super::engine::needs::Needs;
use super::info::Definition::Plain;
use super::info::{MeasureInfo, SIMULATED, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use super::memory::Workspace;
use crate::error::Result;
use crate::space::Space;
use crate::space::neighbors::NeighborRule;

pub(super) const NEIGHBOR_DISSIMILARITY: MeasureInfo = MeasureInfo {
    id: "neighbor_dissimilarity",
    meaning: "How much the map adds to or takes from the neighbours that pairs share, whichever is more. It grows with n.",
    range: "from 0",
    source: "Fujiwara, Kuo, Ynnerman & Ma 2023",
    peers: Some("ZADU calls it nd, and takes k = 20 by default."),
    uses_k: true,
    kind: ValueKind::Unbounded,
    needs: Needs::DATA_ONLY,
    workspace: Workspace::WholeGraphs,
    definition: Plain(neighbor_dissimilarity),
    ..SIMULATED
};

const ROWS_PER_TASK: usize = 256;

/// For each row, those that are its neighbours or have it as one; and a note if they are approximate.
fn undirected(space: &Space, k: usize, input: &MeasureInput) -> Result<(Vec<Vec<u32>>, Option<String>)> {
    let neighbors = match input.sampled() && space.values().columns() > 3 {
        true => space.neighborhoods(NeighborRule::Nearest(k), input.run)?,
        false => space.neighbors(k, input.run)?,
    };
    let mut links = vec![Vec::new(); space.len()];
    for (row, near) in
        (0..space.len()).flat_map(|row| neighbors.of(row).iter().map(move |near| (row, near.index)))
    {
        links[row].push(near as u32);
        links[near].push(row as u32);
    }
    for own in &mut links {
        own.sort_unstable();
        own.dedup();
    }
    Ok((links, neighbors.note.as_ref().map(|note| format!("for neighbor_dissimilarity, {note}"))))
}

fn neighbor_dissimilarity(input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
    let (n, (data, note)) = (input.data.len(), undirected(input.data, k, input)?);
    let (map, map_note) = undirected(input.map_for_ranks(), k, input)?;
    let buffers = || (vec![0i64; n], Vec::new());
    let parts = input.run.cores.map_with(
        (0..n).step_by(ROWS_PER_TASK),
        usize::MAX,
        buffers,
        |(excess, touched), first| {
            let mut squares = [0; 2];
            for row in first..n.min(first + ROWS_PER_TASK) {
                for (graph, sign) in [(&data, 1), (&map, -1)] {
                    for &other in graph[row].iter().flat_map(|&shared| &graph[shared as usize]) {
                        touched.extend((excess[other as usize] == 0).then_some(other as usize));
                        excess[other as usize] += sign;
                    }
                }
                excess[row] = 0;
                for excess in touched.drain(..).map(|other| std::mem::take(&mut excess[other])) {
                    squares[usize::from(excess > 0)] += excess * excess;
                }
            }
            squares
        },
    );
    let [added, taken] = [0, 1].map(|side| parts.iter().map(|part| part[side]).sum::<i64>());
    Ok(MeasureOutput::of((added.max(taken) as f64).sqrt() / k as f64).noting(note).noting(map_note))
}

//! Patch fits that may also stretch each axis of the map by itself.

use super::engine::needs::Needs;
use super::facts::{Facts, Vote};
use super::info::Definition::Plain;
use super::info::{LOCAL, Measure, MeasureInfo, ValueKind, parameterized};
use super::input::{MeasureInput, MeasureOutput};
use super::memory::Workspace;
use super::patches::{PatchBatch, PatchFit, PatchProducts, mean_error, transposed};
use crate::error::{Because, Result};
use crate::measures::asim::asim;
use crate::note;
use crate::note::Topic;
use crate::numeric::jacobi::triangular_factor;
use crate::numeric::simd::F64;
use crate::space::cache::CacheKey;
use crate::space::graph::{Graph, ShortestPathTree};
use crate::space::principal::classical_scaling;
use crate::spec::params::Share;
use crate::{Matrix, Run};
use pulp::Simd;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const BY_BETWEENNESS: CacheKey<Vec<usize>> = CacheKey::new();
const SKELETON: CacheKey<Matrix> = CacheKey::new();

pub(super) const NIEQA_LOCAL: MeasureInfo = MeasureInfo {
    id: "nieqa_local",
    meaning: "The share of each neighbourhood's shape that the map gets wrong, however its axes are stretched.",
    cost: "n², then n k⁴ d",
    source: "Zhang, Ren & Zhang 2012",
    our_reading: true,
    kind: ValueKind::Loss,
    needs: Needs::DATA_ONLY,
    facts: Facts { iterative: true, ..Facts::NONE },
    workspace: Workspace::Patches,
    definition: Plain(local),
    on_ranks: false,
    ..LOCAL
};

pub(super) const NIEQA_GLOBAL: MeasureInfo = MeasureInfo {
    id: "nieqa_global",
    meaning: "The same error for the skeleton of the tenth of the points that most paths pass through.",
    cost: "n³",
    workspace: Workspace::Skeleton,
    definition: Plain(global),
    ..NIEQA_LOCAL
};

pub(super) const NIEQA: MeasureInfo = MeasureInfo {
    id: "nieqa",
    meaning: "nieqa_global and nieqa_local in one number.",
    facts: Facts { vote: Vote::UnlessWith(&["nieqa_local", "nieqa_global"]), ..NIEQA_LOCAL.facts },
    definition: parameterized::<NieqaParams>(),
    ..NIEQA_GLOBAL
};

/// The fit that may turn the map's patch and scale each of its axes.
struct AnisotropicFit {
    /// The duality gap at which the iteration stops.
    gap: f64,
}

impl PatchFit for AnisotropicFit {
    #[inline(always)]
    fn error<S: Simd>(&self, mut patch: PatchProducts<S>) -> [F64<S>; 2] {
        let (rank, dims) = (patch.rank, patch.squares.len());
        for (column, square) in patch.columns.chunks_exact_mut(rank).zip(&patch.squares) {
            let unit = square.sqrt().inverse_or_zero();
            for value in column {
                *value = *value * unit;
            }
        }
        let rows = if dims < rank {
            triangular_factor(&mut patch.columns, rank)
        } else {
            transposed(&patch.columns, rank)
        };
        asim(&rows, dims, self.gap).into()
    }
}

/// A note if a patch's `gap` stayed far above the tolerance.
fn unproven(input: &MeasureInput, gap: f64) -> Option<String> {
    (gap > 100.0 * input.patch_tolerance)
        .then(|| format!("a NIEQA patch stopped with its error proven only to within {gap:.0e}"))
}

fn local(input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
    let (output, gap) = mean_error(input, k, &AnisotropicFit { gap: input.patch_tolerance })?;
    let warning = (input.map.values().columns() > k).then(|| {
        let advice = "compare it at equal dimensions only";
        note!("nieqa_local rewards noise when a map has more dimensions than k = {k}; {advice}")
            .about(Topic::Measure(NIEQA_LOCAL.id.into()))
    });
    Ok(output.noting(warning).noting(unproven(input, gap)))
}

/// The points in order of how many shortest paths pass through them.
fn by_betweenness(graph: &Graph, run: &Run) -> Vec<usize> {
    let n = graph.len();
    let sources: Vec<usize> = (0..n).collect();
    run.begin("shortest paths", n);
    let counts = run.cores.map_with(
        sources.chunks(n.div_ceil(64)),
        usize::MAX,
        ShortestPathTree::default,
        |tree, sources| {
            let mut through = vec![0; n];
            for &source in sources {
                graph.paths_from(source, tree);
                let mut beyond = vec![0usize; n];
                for &point in tree.order[1..].iter().rev() {
                    through[point] += beyond[point];
                    beyond[tree.parents[point]] += beyond[point] + 1;
                }
                run.advance(1);
            }
            through
        },
    );
    let mut order = sources;
    order.sort_by_cached_key(|&point| {
        std::cmp::Reverse(counts.iter().map(|through| through[point]).sum::<usize>())
    });
    order
}

fn global(input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
    input.check_all_rows()?;
    let (n, map, run) = (input.ranked_among(), input.map.values(), input.run);
    let (tenth, dims) = (n.div_ceil(10), map.columns());
    let neighbors = k.max(tenth);
    let graph = input.data.graph(neighbors, run)?;
    let order = input.data.cached((BY_BETWEENNESS, neighbors), 0, run, || Ok(by_betweenness(&graph, run)))?;
    let mut landmarks = order[..tenth.max(dims + 2).min(n)].to_vec();
    landmarks.sort_unstable();
    let count = landmarks.len();
    let skeleton =
        input.data.cached((SKELETON, (neighbors, dims)), size_of::<f64>() * count * dims, run, || {
            let paths =
                run.cores.map_with(&landmarks, usize::MAX, ShortestPathTree::default, |tree, &source| {
                    graph.paths_from(source, tree);
                    landmarks.iter().map(|&target| tree.lengths[target]).collect::<Vec<_>>()
                });
            Ok(classical_scaling(&Matrix::new(count, count, paths.concat())?, dims, run)?.with_width(dims))
        })?;
    let batch = PatchBatch::new(&skeleton, &(0..count).collect::<Vec<_>>(), count);
    let fit =
        batch.fit(&AnisotropicFit { gap: input.patch_tolerance }, map, map.max_abs(), &landmarks, count)[0];
    let [error, gap] = fit.because("the landmarks are all one repeated row")?;
    Ok(MeasureOutput::of(error).noting(graph.note.clone()).noting(unproven(input, gap)))
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct NieqaParams {
    /// The weight of `nieqa_global`, from 0 to 1.
    mu: Share,
}

impl Default for NieqaParams {
    fn default() -> Self {
        Self { mu: Share(0.5) }
    }
}

impl Measure for NieqaParams {
    fn score(&self, input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
        let (local, global) = (local(input, k)?, global(input, k)?);
        let value = global
            .value
            .zip(local.value)
            .map(|(global, local)| self.mu.0 * global + (1.0 - self.mu.0) * local);
        Ok(MeasureOutput { value, notes: [global.notes, local.notes].concat(), ..MeasureOutput::default() })
    }
}

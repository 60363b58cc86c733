//! Patch fits that may also stretch each axis of the map by itself.

use super::engine::needs::Needs;
use super::facts::{Facts, Vote};
use super::info::Definition::Plain;
use super::info::{LOCAL, Measure, MeasureInfo, ValueKind, parameterized};
use super::input::{MeasureInput, MeasureOutput};
use super::memory::{MAX_SKELETON_ROWS, SKELETON_SAMPLE, Workspace};
use super::patches::{PatchBatch, PatchFit, PatchProducts, mean_error, transposed};
use crate::error::{Because, Result};
use crate::exec::random::Stream;
use crate::measures::asim::asim;
use crate::note;
use crate::note::{Setting, Topic};
use crate::numeric::jacobi::triangular_factor;
use crate::numeric::simd::F64;
use crate::numeric::stats::{margin, mean};
use crate::space::Space;
use crate::space::cache::CacheKey;
use crate::space::graph::{Graph, ShortestPathTree};
use crate::space::principal::classical_scaling;
use crate::spec::params::Share;
use crate::{Matrix, Run};
use pulp::Simd;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const BY_BETWEENNESS: CacheKey<Vec<usize>> = CacheKey::new();
const SKELETON: CacheKey<Skeleton> = CacheKey::new();
/// A large table's `nieqa_global` is the mean over this many samples.
const SAMPLES: usize = 5;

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
    cost: "n³, on up to 3,000 rows",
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

/// The rows that most paths pass through, and the map that best keeps the paths between them.
struct Skeleton {
    landmarks: Vec<usize>,
    places: Matrix,
    note: Option<String>,
}

impl Skeleton {
    fn of(data: &Space, k: usize, dims: usize, run: &Run) -> Result<Self> {
        let (n, tenth) = (data.len(), data.len().div_ceil(10));
        let neighbors = k.max(tenth).min(n - 1);
        let graph = data.graph(neighbors, run)?;
        let order = data.cached((BY_BETWEENNESS, neighbors), 0, run, || Ok(by_betweenness(&graph, run)))?;
        let mut landmarks = order[..tenth.max(dims + 2).min(n)].to_vec();
        landmarks.sort_unstable();
        let paths = run.cores.map_with(&landmarks, usize::MAX, ShortestPathTree::default, |tree, &source| {
            graph.paths_from(source, tree);
            landmarks.iter().map(|&target| tree.lengths[target]).collect::<Vec<_>>()
        });
        let paths = Matrix::new(landmarks.len(), landmarks.len(), paths.concat())?;
        let places = classical_scaling(&paths, dims, run)?.with_width(dims);
        Ok(Self { landmarks, places, note: graph.note.clone() })
    }
}

/// The error of the skeleton of all the rows, or of a `sample` of them.
fn skeleton_error(input: &MeasureInput, k: usize, sample: Option<&[usize]>) -> Result<MeasureOutput> {
    let (data, map, run) = (input.data, input.map.values(), input.run);
    let bytes = size_of::<f64>() * (data.len().div_ceil(10) + map.columns() + 2) * (map.columns() + 1);
    let skeleton = data.cached((SKELETON, (k, map.columns(), sample)), bytes, run, || {
        Skeleton::of(sample.map(|rows| data.subset(rows)).as_ref().unwrap_or(data), k, map.columns(), run)
    })?;
    let landmarks = Vec::from_iter(skeleton.landmarks.iter().map(|&at| sample.map_or(at, |rows| rows[at])));
    let (count, fit) = (landmarks.len(), AnisotropicFit { gap: input.patch_tolerance });
    let batch = PatchBatch::new(&skeleton.places, &(0..count).collect::<Vec<_>>(), count);
    let fit = batch.fit(&fit, map, map.max_abs(), &landmarks, count)[0];
    let [error, gap] = fit.because("the landmarks are all one repeated row")?;
    Ok(MeasureOutput::of(error).noting(skeleton.note.clone()).noting(unproven(input, gap)))
}

fn global(input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
    let (n, mut rng) = (input.data.len(), input.run.rng(Stream::Sample));
    if input.exact || n <= MAX_SKELETON_ROWS {
        input.check_all_rows()?;
        return skeleton_error(input, k, None);
    }
    let (mut errors, mut notes) = (Vec::new(), Vec::new());
    for _ in 0..SAMPLES {
        let mut rows = rand::seq::index::sample(&mut rng, n, SKELETON_SAMPLE).into_vec();
        rows.sort_unstable();
        let output = skeleton_error(input, k, Some(&rows))?;
        errors.extend(output.value);
        notes.extend(output.notes);
    }
    let note = note!(
        "nieqa_global is the mean over {SAMPLES} seeded samples of {SKELETON_SAMPLE} rows, each taken as a table of its own; {} takes the whole table",
        Setting::Exact.on()
    );
    Ok(MeasureOutput { value: mean(&errors), margin: margin(&errors), notes, ..MeasureOutput::default() }
        .noting(Some(note.about(Topic::Sampling))))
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
        // The sum of the two margins holds however their errors are related.
        let margins = [(self.mu.0, global.margin), (1.0 - self.mu.0, local.margin)];
        let margin =
            margins.into_iter().filter_map(|(weight, margin)| Some(weight * margin?)).reduce(|a, b| a + b);
        Ok(MeasureOutput {
            value,
            margin,
            notes: [global.notes, local.notes].concat(),
            ..MeasureOutput::default()
        })
    }
}

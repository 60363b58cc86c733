//! Measures that follow paths through the data's neighbour graph.

use super::engine::needs::Needs;
use super::facts::{Ceiling, Facts, Vote};
use super::info::Definition::Plain;
use super::info::{LOCAL, Measure, MeasureInfo, ValueKind, parameterized};
use super::input::{MeasureInput, MeasureOutput};
use super::memory::Workspace;
use super::neighborhood::{lcmc, q_t};
use super::rank_errors::mrre;
use crate::Run;
use crate::error::{Because, Result, ensure};
use crate::numeric::stats::{argmax, correlation, spearman};
use crate::space::cache::CacheKey;
use crate::space::graph::{Graph, ShortestPathTree};
use crate::space::neighbors::NeighborRule;
use crate::space::size::EXACT_UP_TO;
use crate::spec::params::Share;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const BRANCHES: CacheKey<Branches> = CacheKey::new();

pub(super) const RESIDUAL_VARIANCE: MeasureInfo = MeasureInfo {
    id: "residual_variance",
    meaning: "The share of the variance in path lengths through the data that the map's distances miss.",
    cost: "n² k log n",
    source: "Tenenbaum, de Silva & Langford 2000",
    peers: Some("scikit-learn's Isomap has the same path lengths on a connected graph."),
    kind: ValueKind::Loss,
    needs: Needs::DATA_ONLY,
    workspace: Workspace::Graph,
    definition: Plain(residual_variance),
    on_ranks: false,
    ..LOCAL
};

pub(super) const RELATIVE_ERROR: MeasureInfo = MeasureInfo {
    id: "relative_error",
    meaning: "The mean relative error of the map's distances against path lengths through the data.",
    range: "from 0",
    source: "Handa 2011",
    our_reading: true,
    peers: None,
    scale_free: Some("residual_variance"),
    definition: Plain(relative_error),
    ..RESIDUAL_VARIANCE
};

pub(super) const Q_GB: MeasureInfo = MeasureInfo {
    id: "q_gb",
    meaning: "How well the map keeps the order of the lengths of the data's main branches; it moves in coarse steps.",
    cost: "n² k log n at worst",
    source: "Meng, Leung & Xu 2011",
    peers: Some("gbquality agrees on a connected graph."),
    workspace: Workspace::Graph,
    definition: Plain(q_gb),
    on_ranks: false,
    ..LOCAL
};

pub(super) const Q_Y: MeasureInfo = MeasureInfo {
    id: "q_y",
    meaning: "The global q_gb blended with a local measure.",
    range: "up to 1",
    our_reading: true,
    peers: None,
    // Half of it is lcmc.
    facts: Facts { ceiling: Ceiling::BelowOne, vote: Vote::As("r_nx"), ..Facts::NONE },
    definition: parameterized::<QyParams>(),
    ..Q_GB
};

/// Sums what `visit` makes of each row's path lengths and map distances to the later rows.
fn over_paths<const N: usize>(
    input: &MeasureInput,
    k: usize,
    visit: impl Fn(f64, f64) -> [f64; N] + Sync,
) -> Result<([f64; N], Option<String>)> {
    input.check_all_rows()?;
    let (n, run) = (input.ranked_among(), input.run);
    let graph = input.data.graph(k, run)?;
    // The table of path lengths is cached only if it leaves half of the cache free.
    let small = n <= EXACT_UP_TO && (2 * size_of::<f64>() * n * n) as u64 <= run.cache;
    let kept = if small {
        input.data.geodesics_if_room(&input.data.neighbor_graph(NeighborRule::Nearest(k), run)?, run)?
    } else {
        None
    };
    let add = |sums: [f64; N], more: [f64; N]| std::array::from_fn(|at| sums[at] + more[at]);
    let of_row = |row: usize, lengths: &[f64]| {
        (row + 1..n).map(|other| visit(lengths[other], input.map.distance(row, other))).fold([0.0; N], add)
    };
    let mut rows = vec![[0.0; N]; n];
    match kept {
        Some(kept) => rows = run.cores.map(0..n, |row| of_row(row, kept.row(row))),
        None => {
            graph.paths_from_each(rows.iter_mut(), run, |row, lengths, sums| *sums = of_row(row, lengths))
        }
    }
    Ok((rows.into_iter().fold([0.0; N], add), graph.note.clone()))
}

fn residual_variance(input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
    // Moments about a typical pair, so that equal distances give a variance of exactly zero.
    let (data_origin, map_origin) = (input.data.distance(0, 1), input.map.distance(0, 1));
    let ([count, g, z, gg, zz, gz], note) = over_paths(input, k, |path, map| {
        let (g, z) = (path - data_origin, map - map_origin);
        [1.0, g, z, g * g, z * z, g * z]
    })?;
    let fit = correlation(gz - g * z / count, gg - g * g / count, zz - z * z / count);
    Ok(MeasureOutput::of(
        1.0 - fit.because("all the path lengths or all the map's distances are equal")?.powi(2),
    )
    .noting(note))
}

fn relative_error(input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
    let ([sum, count], note) =
        over_paths(
            input,
            k,
            |path, map| if path > 0.0 { [(path - map).abs() / path, 1.0] } else { [0.0; 2] },
        )?;
    ensure!(count > 0.0, "the data's distances are all zero");
    Ok(MeasureOutput::of(sum / count).noting(note))
}

/// A branch is long if it passes the graph's radius divided by this.
const BRANCH_DIVISOR: f64 = 6.0;

/// The graph's centre, and the far end of each long branch of its shortest path tree.
struct Branches {
    root: usize,
    tips: Vec<usize>,
    lengths: Vec<f64>,
}

impl Branches {
    fn of(graph: &Graph, run: &Run) -> Self {
        let (root, tree) = centre(graph, run);
        let n = graph.len();
        let mut head: Vec<usize> = (0..n).collect();
        for &point in tree.order.iter().filter(|&&point| tree.parents[point] != root) {
            head[point] = head[tree.parents[point]];
        }
        let mut farthest: Vec<Option<usize>> = vec![None; n];
        for point in (0..n).filter(|&point| point != root) {
            if farthest[head[point]].is_none_or(|tip| tree.lengths[point] > tree.lengths[tip]) {
                farthest[head[point]] = Some(point);
            }
        }
        let radius = tree.lengths.iter().copied().fold(0.0, f64::max);
        let tips: Vec<usize> = farthest
            .into_iter()
            .flatten()
            .filter(|&tip| tree.lengths[tip] > radius / BRANCH_DIVISOR)
            .collect();
        Self { root, lengths: tips.iter().map(|&tip| tree.lengths[tip]).collect(), tips }
    }
}

/// The point whose longest path is shortest, with its tree. Each search bounds every point's longest
/// path from below, so most points never need a search of their own.
fn centre(graph: &Graph, run: &Run) -> (usize, ShortestPathTree) {
    let (mut lower_bounds, mut tree) = (vec![0f64; graph.len()], ShortestPathTree::default());
    let mut best = (f64::INFINITY, 0);
    run.begin("the graph's centre", 0);
    // The slack covers rounding, by which a path's length can differ between its two directions.
    while let Some(point) = argmax(lower_bounds.iter().map(|bound| -bound))
        .filter(|&point| lower_bounds[point] * (1.0 - 1e-9) <= best.0)
    {
        let mut search = |source: usize| {
            graph.paths_from(source, &mut tree);
            lower_bounds
                .iter_mut()
                .zip(&tree.lengths)
                .for_each(|(bound, &length)| *bound = bound.max(length));
            lower_bounds[source] = f64::INFINITY;
            let far = argmax(tree.lengths.iter().copied()).unwrap_or(source);
            if (tree.lengths[far], source) < best {
                best = (tree.lengths[far], source);
            }
            far
        };
        let far = search(point);
        search(far);
    }
    graph.paths_from(best.1, &mut tree);
    (best.1, tree)
}

fn q_gb(input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
    input.check_all_rows()?;
    let graph = input.data.graph(k, input.run)?;
    let branches = input.data.cached((BRANCHES, k), 0, input.run, || Ok(Branches::of(&graph, input.run)))?;
    ensure!(branches.tips.len() >= 2, "the neighbour graph has fewer than two long branches");
    let straight: Vec<f64> =
        branches.tips.iter().map(|&tip| input.map_for_ranks().distance(branches.root, tip)).collect();
    let order = spearman(&branches.lengths, &straight)
        .because("the branches are all equally long, in the data or in the map")?;
    Ok(MeasureOutput::of(1f64.midpoint(order)).noting(graph.note.clone()))
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Local {
    Lcmc,
    Mrre,
    QT,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct QyParams {
    /// The weight of `q_gb`, from 0 to 1.
    mu: Share,
    /// The local measure: `lcmc`, `mrre` or `q_t`.
    local: Local,
}

impl Default for QyParams {
    fn default() -> Self {
        Self { mu: Share(0.5), local: Local::Lcmc }
    }
}

impl Measure for QyParams {
    fn score(&self, input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
        let global = q_gb(input, k)?;
        let local = match self.local {
            Local::Lcmc => lcmc(input, k)?.value,
            Local::Mrre => mrre(input, k, 0.5)?.value.map(|error| 1.0 - error),
            Local::QT => q_t(input, k, 0.5)?.value,
        };
        let value =
            global.value.zip(local).map(|(global, local)| self.mu.0 * global + (1.0 - self.mu.0) * local);
        Ok(MeasureOutput { value, ..global })
    }
}

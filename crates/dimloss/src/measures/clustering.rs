//! Measures of whether the classes form clusters in the map. They are given the labelled rows alone.

use super::engine::distance_rows::each_row_of;
use super::info::Definition::Plain;
use super::info::{GLOBAL, MeasureInfo, SIMULATED, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use super::memory::Workspace;
use crate::error::{Result, ensure};
use crate::exec::random::seeded_rng;
use crate::note;
use crate::note::Topic;
use crate::numeric::kmeans::converged_kmeans;
use crate::numeric::stats::mean;
use crate::space::cache::CacheKey;
use crate::space::{Labels, Space};
use std::collections::HashMap;

const SILHOUETTES: CacheKey<Vec<f64>> = CacheKey::new();
/// k-means takes a sample of this many rows, unless every row is asked for.
const MAX_CLUSTERED_ROWS: usize = 20_000;
const KMEANS_STARTS: u64 = 4;
const MAX_CLUSTERS: usize = 1000;

pub(super) const SILHOUETTE: MeasureInfo = MeasureInfo {
    id: "silhouette",
    meaning: "How much nearer a point lies to its own class than to the next, in the map. A note gives the data's own.",
    range: "−1 to 1",
    source: "Rousseeuw 1987",
    peers: Some("scikit-learn agrees, and so does ZADU, which calls it ivm."),
    needs_labels: true,
    kind: ValueKind::Correlation,
    definition: Plain(silhouette),
    ..SIMULATED
};

pub(super) const CLUSTER_AGREEMENT: MeasureInfo = MeasureInfo {
    id: "cluster_agreement",
    meaning: "How well k-means finds the classes in the map, by the adjusted Rand index.",
    range: "−0.5 to 1",
    chance: Some("0"),
    chance_level: |scored, _| scored.labels().map(|_| 0.0),
    cost: "n",
    source: "Hubert & Arabie 1985",
    peers: Some("ZADU calls it c_evm. It starts k-means once, and this takes the best of four starts."),
    needs_labels: true,
    workspace: Workspace::Copies(0),
    definition: Plain(cluster_agreement),
    ..GLOBAL
};

pub(super) fn several_classes<'a>(input: &MeasureInput<'a>) -> Result<&'a Labels> {
    let labels = input.data.labels()?;
    ensure!(labels.sizes.len() > 1, "it needs two classes");
    ensure!(labels.sizes.len() < labels.labelled(), "every row has a label of its own");
    Ok(labels)
}

fn silhouette(input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
    let (labels, rows, run) = (several_classes(input)?, input.rows, input.run);
    let classes = Vec::from_iter(labels.of.iter().flatten().copied());
    let widths = |space: &Space| {
        each_row_of(space, rows, run, "silhouettes", |row, distances| {
            let (own, mut sums) = (classes[row], vec![0.0; labels.sizes.len()]);
            classes.iter().zip(distances).for_each(|(&class, distance)| sums[class] += distance);
            let others = (0..sums.len()).filter(|&class| class != own);
            let next = others.map(|class| sums[class] / labels.sizes[class] as f64).fold(f64::MAX, f64::min);
            let within = sums[own] / (labels.sizes[own] - 1) as f64;
            // A row that is alone in its class, or at one point with all the others, has no width.
            Some((next - within) / next.max(within)).filter(|width| width.is_finite()).unwrap_or(0.0)
        })
    };
    let in_data = input.data.cached((SILHOUETTES, rows), size_of_val(rows), run, || widths(input.data))?;
    let own = mean(&in_data).map(|own| {
        note!("the data's own silhouette is {own:.3}; a map with a higher one overstates how far apart the classes are")
    });
    Ok(input.mean_of(widths(input.map)?.into_iter().map(Some).collect(), "there are no rows")?.noting(own))
}

fn cluster_agreement(input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
    let (labels, n) = (several_classes(input)?, input.data.len());
    let count = labels.sizes.len();
    ensure!(count <= MAX_CLUSTERS, "it takes up to {MAX_CLUSTERS} classes, and there are {count}");
    ensure!(input.map.values().spread() > 0.0, "the map is a single point");
    let taken = if input.exact { n } else { n.min(MAX_CLUSTERED_ROWS) };
    // A fixed stream makes the value a function of the map alone.
    let mut rows = rand::seq::index::sample(&mut seeded_rng(0, 0), n, taken).into_vec();
    rows.sort_unstable();
    let points = input.map.values().select_rows(&rows).centred();
    let starts = input
        .run
        .cores
        .map(1..=KMEANS_STARTS, |start| converged_kmeans(&points, count, &mut seeded_rng(0, start)));
    let clusters =
        starts.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1).unwrap_or_default();
    let classes = Vec::from_iter(rows.iter().filter_map(|&row| labels.of[row]));
    let sampled = (taken < n)
        .then(|| note!("cluster_agreement clusters a sample of {taken} rows").about(Topic::Sampling));
    Ok(MeasureOutput::of(adjusted_rand_index(&classes, &clusters)).noting(sampled))
}

fn adjusted_rand_index(a: &[usize], b: &[usize]) -> f64 {
    let pairs_alike = |key: &dyn Fn(usize) -> (usize, usize)| {
        let mut sizes = HashMap::<_, u64>::new();
        (0..a.len()).for_each(|row| *sizes.entry(key(row)).or_default() += 1);
        sizes.values().map(|size| size * (size - 1) / 2).sum::<u64>() as f64
    };
    let (in_a, in_b) = (pairs_alike(&|row| (a[row], 0)), pairs_alike(&|row| (0, b[row])));
    let expected = in_a * in_b / pairs_alike(&|_| (0, 0));
    (pairs_alike(&|row| (a[row], b[row])) - expected) / (in_a.midpoint(in_b) - expected)
}

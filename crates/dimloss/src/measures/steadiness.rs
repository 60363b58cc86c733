//! Steadiness and cohesiveness: random clusters of one space are split by their shared neighbours in the other, and
//! the pieces should be no farther apart there.

use super::info::Definition::Plain;
use super::info::{MeasureInfo, SIMULATED};
use super::input::{MeasureInput, MeasureOutput};
use super::memory::{MAX_STEADINESS_ROWS, Workspace};
use crate::Run;
use crate::error::{Result, ensure};
use crate::exec::random::{Stream, seeded_rng};
use crate::note;
use crate::note::Topic;
use crate::numeric::hdbscan::hdbscan;
use crate::numeric::simd::vectorised;
use crate::numeric::stats::margin;
use crate::space::Space;
use crate::space::cache::CacheKey;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use std::collections::VecDeque;
use std::sync::Arc;

pub(super) const STEADINESS: MeasureInfo = MeasureInfo {
    id: "steadiness",
    meaning: "How well the clusters of the map hold together in the data. It falls where the map makes up groups.",
    cost: "n², on up to 5,000 rows",
    source: "Jeon, Ko, Jo, Kim & Seo 2022",
    peers: Some("ZADU calls the two snc; these are its defaults, with √n neighbours whatever k is."),
    workspace: Workspace::SharedNeighbors,
    definition: Plain(|input, _| reliability(input, [input.map_for_ranks(), input.data])),
    ..SIMULATED
};

pub(super) const COHESIVENESS: MeasureInfo = MeasureInfo {
    id: "cohesiveness",
    meaning: "How well the clusters of the data hold together in the map. It falls where the map tears groups apart.",
    definition: Plain(|input, _| reliability(input, [input.data, input.map_for_ranks()])),
    ..STEADINESS
};

const SHARED_NEIGHBORS: CacheKey<SharedNeighbors> = CacheKey::new();
const CLUSTERS: u64 = 150;
/// A cluster is what a walk visits in this many steps for each row.
const WALK_SHARE: f64 = 0.3;
/// A distance is 1 over this plus a similarity from 0 to 1.
const ALPHA: f32 = 0.1;
/// The greatest similarity.
const FULL: f32 = u16::MAX as f32;

/// How many neighbours each two rows share, near ones counting more.
struct SharedNeighbors {
    n: usize,
    /// Each row's √n nearest, one row after another.
    nearest: Vec<u32>,
    /// A square matrix, from 0 to [`FULL`].
    similarities: Vec<u16>,
}

impl SharedNeighbors {
    fn of(space: &Space, rows: &[usize], run: &Run) -> Result<Arc<Self>> {
        let (n, k) = (rows.len(), rows.len().isqrt());
        space.cached((SHARED_NEIGHBORS, rows), size_of::<u16>() * n * (n + 2 * k), run, || {
            let part = (n < space.len()).then(|| space.subset(rows));
            let found = part.as_ref().unwrap_or(space).nearest_to(&Vec::from_iter(0..n), k, n, run)?;
            let nearest = Vec::from_iter(found.into_iter().map(|near| near.index as u32));
            let (weight, mut holders) = (|place: usize| (k + 1 - place) as u32, vec![Vec::new(); n]);
            nearest
                .iter()
                .enumerate()
                .for_each(|(at, &near)| holders[near as usize].push(((at / k) as u32, weight(at % k))));
            let sums_of = |row: usize, sums: &mut Vec<u32>| {
                sums.fill(0);
                for (place, &near) in nearest[row * k..][..k].iter().enumerate() {
                    holders[near as usize]
                        .iter()
                        .for_each(|&(other, far)| sums[other as usize] += weight(place) * far);
                }
                sums[row] = 0;
            };
            let greatest = run.cores.map_with(
                0..n,
                usize::MAX,
                || vec![0; n],
                |sums, row| {
                    sums_of(row, sums);
                    vectorised(
                        #[inline(always)]
                        || sums.iter().fold(1, |most, &sum| sum.max(most)),
                    )
                },
            );
            let (scale, mut similarities) =
                (FULL / greatest.into_iter().max().unwrap_or(1) as f32, vec![0; n * n]);
            run.cores.map_with(
                similarities.chunks_mut(n).enumerate(),
                usize::MAX,
                || vec![0; n],
                |sums, (row, out)| {
                    sums_of(row, sums);
                    let rounded = |sum: u32| {
                        (sum.cast_signed() as f32 * scale + crate::numeric::simd::ROUNDER).to_bits() as u16
                    };
                    vectorised(
                        #[inline(always)]
                        || out.iter_mut().zip(&*sums).for_each(|(out, &sum)| *out = rounded(sum)),
                    );
                },
            );
            Ok(Self { n, nearest, similarities })
        })
    }

    fn row(&self, row: usize) -> &[u16] {
        &self.similarities[row * self.n..][..self.n]
    }

    /// The rows that a random walk reaches from a random one, in order. It passes an edge with the chance of its similarity.
    fn random_cluster(&self, rng: &mut ChaCha8Rng) -> Vec<usize> {
        const MAX_TRIES: usize = 1000;
        let (k, steps) = (self.nearest.len() / self.n, ((WALK_SHARE * self.n as f64) as usize).max(1));
        let walk = |_| {
            let first = rng.random_range(0..self.n);
            let (mut queue, mut visited) = (VecDeque::from([first]), vec![first]);
            while let Some(row) = queue.pop_front().filter(|_| visited.len() <= steps) {
                let near = self.nearest[row * k..][..k].iter().map(|&near| near as usize);
                for near in near.filter(|&near| rng.random_range(0..u16::MAX) < self.row(row)[near]) {
                    queue.push_back(near);
                    visited.push(near);
                }
            }
            visited.sort_unstable();
            visited.dedup();
            visited
        };
        (0..MAX_TRIES).map(walk).find(|cluster| cluster.len() > 1).unwrap_or_default()
    }

    fn among(&self, rows: &[usize]) -> Vec<u16> {
        let mut among = Vec::with_capacity(rows.len() * rows.len());
        rows.iter()
            .map(|&row| self.row(row))
            .for_each(|own| among.extend(rows.iter().map(|&other| own[other])));
        among
    }
}

#[inline(always)]
fn distance(similarity: f32) -> f32 {
    1.0 / (ALPHA + similarity * (1.0 / FULL))
}

/// 1 less the mean stretch, in the second of the `spaces`, between the pieces of clusters drawn in the first.
fn reliability(input: &MeasureInput, spaces: [&Space; 2]) -> Result<MeasureOutput> {
    let (all, run) = (input.data.len(), input.run);
    ensure!(all > 3, "it needs 4 rows");
    let n = if input.exact { all } else { all.min(MAX_STEADINESS_ROWS) };
    let mut rows = rand::seq::index::sample(&mut run.rng(Stream::Sample), all, n).into_vec();
    rows.sort_unstable();
    let (drawn, judging) =
        (SharedNeighbors::of(spaces[0], &rows, run)?, SharedNeighbors::of(spaces[1], &rows, run)?);
    let stretches = run.cores.map_rows(n, |row| {
        let pairs = drawn.row(row)[..row].iter().zip(judging.row(row));
        // The bits of numbers that are not negative are in the order of their values.
        let stretch = |(&own, &other): (&u16, &u16)| {
            (distance(other.into()) - distance(own.into())).to_bits().cast_signed()
        };
        vectorised(
            #[inline(always)]
            || pairs.fold(0, |most, pair| stretch(pair).max(most)),
        )
    });
    let most = f64::from(f32::from_bits(stretches.into_iter().max().unwrap_or(0).cast_unsigned()));
    let seed = run.rng(Stream::Sample).random();
    run.begin("random clusters", CLUSTERS as usize);
    let parts = run.cores.map(0..CLUSTERS, |cluster| {
        run.advance(1);
        stretch_of(&drawn.random_cluster(&mut seeded_rng(seed, cluster)), &drawn, &judging)
    });
    let [stretch, weight] = [0, 1].map(|at| parts.iter().map(|part| part[at]).sum::<f64>());
    if weight == 0.0 || most == 0.0 {
        return Ok(MeasureOutput::of(1.0));
    }
    // Each cluster's effect on a ratio of two sums.
    let effects = Vec::from_iter(
        parts.iter().map(|part| (part[0] - part[1] * stretch / weight) * CLUSTERS as f64 / weight / most),
    );
    let within = if n < all {
        format!(", within a seeded sample of {n} rows that is taken as a table of its own")
    } else {
        String::new()
    };
    let note = note!("steadiness and cohesiveness are estimated from {CLUSTERS} random clusters{within}")
        .about(Topic::Sampling);
    Ok(MeasureOutput {
        margin: margin(&effects),
        ..MeasureOutput::of((1.0 - stretch / weight / most).max(0.0))
    }
    .noting(Some(note)))
}

/// Splits a `cluster` as it lies in the `judging` space. Returns how much farther apart its pieces are there, summed
/// over the pairs of rows for which they are, and the number of those pairs.
fn stretch_of(cluster: &[usize], drawn: &SharedNeighbors, judging: &SharedNeighbors) -> [f64; 2] {
    let size = cluster.len();
    if size < 2 {
        return [0.0; 2];
    }
    let (own, other) = (drawn.among(cluster), judging.among(cluster));
    // A row that is noise is a piece of its own.
    let labels = hdbscan(&other, size, ALPHA * FULL).into_iter().enumerate();
    let mut pieces = indexmap::IndexMap::<_, Vec<usize>>::new();
    labels.for_each(|(row, label)| pieces.entry(label.ok_or(row)).or_default().push(row));
    let (mut total, mut sums) = ([0.0; 2], [vec![0u32; size], vec![0; size]]);
    for (at, piece) in pieces.values().enumerate() {
        for (sums, similarities) in sums.iter_mut().zip([&own, &other]) {
            sums.fill(0);
            for &row in piece {
                sums.iter_mut()
                    .zip(&similarities[row * size..])
                    .for_each(|(sum, &similarity)| *sum += u32::from(similarity));
            }
        }
        for earlier in pieces.values().take(at) {
            let pairs = (piece.len() * earlier.len()) as f32;
            let [near, far] =
                sums.each_ref().map(|sums| earlier.iter().map(|&row| u64::from(sums[row])).sum::<u64>());
            if far < near {
                let stretch = distance(far as f32 / pairs) - distance(near as f32 / pairs);
                total = [total[0] + f64::from(stretch * pairs), total[1] + f64::from(pairs)];
            }
        }
    }
    total
}

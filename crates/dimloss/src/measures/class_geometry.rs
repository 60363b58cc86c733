//! Measures of whether the classes lie as they do in the data. They are given the labelled rows alone.

use super::clustering::several_classes;
use super::engine::ranking::inversions;
use super::info::Definition::Plain;
use super::info::{GLOBAL, MeasureInfo, SIMULATED, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use super::memory::Workspace;
use crate::error::{Result, ensure};
use crate::exec::random::Stream;
use crate::note;
use crate::note::Topic;
use crate::numeric::linalg::squared_distance;
use crate::numeric::stats::{margin, mean};
use crate::space::cache::CacheKey;
use crate::space::{Labels, Space};
use crate::{Matrix, Run};
use rand::RngExt;
use rand::seq::IndexedRandom;

const CONSISTENCIES: CacheKey<Vec<f64>> = CacheKey::new();
const COSINES: CacheKey<Vec<f64>> = CacheKey::new();
const MAX_CLASSES: usize = 1000;
/// They put the mean within about 1% of itself.
const TRIPLETS: usize = 40_000;

pub(super) const LABEL_TRUSTWORTHINESS: MeasureInfo = MeasureInfo {
    id: "label_trustworthiness",
    meaning: "1 less how much the map mixes pairs of classes that the data keeps apart.",
    cost: "n",
    source: "Jeon, Kuo, Aupetit, Ma & Seo 2024",
    peers: Some("ZADU calls the two l_tnc; this is its default, cvm = dsc."),
    needs_labels: true,
    workspace: Workspace::Classes,
    definition: Plain(|input, _| kept_separation(input, |data, map| data - map)),
    ..SIMULATED
};

pub(super) const LABEL_CONTINUITY: MeasureInfo = MeasureInfo {
    id: "label_continuity",
    meaning: "1 less how much the map parts pairs of classes that the data mixes. Noise parts none, and scores well.",
    definition: Plain(|input, _| kept_separation(input, |data, map| map - data)),
    ..LABEL_TRUSTWORTHINESS
};

pub(super) const CLASS_ANGULAR_DISTORTION: MeasureInfo = MeasureInfo {
    id: "class_angular_distortion",
    meaning: "How much the map changes the angle under which one class is seen from a row of another.",
    cost: "a fixed number of triplets",
    source: "Gunaratne, Kobourov & Miller 2026",
    peers: Some("ZADU calls it cadi, and draws 10 n triplets."),
    kind: ValueKind::Loss,
    definition: Plain(class_angular_distortion),
    ..LABEL_TRUSTWORTHINESS
};

pub(super) const CENTROID_TRIPLET_ACCURACY: MeasureInfo = MeasureInfo {
    id: "centroid_triplet_accuracy",
    meaning: "The share of triplets of the classes' centres in which the nearer pair stays the nearer.",
    chance: Some("0.5"),
    chance_level: |scored, _| scored.labels().filter(|labels| labels.sizes.len() > 2).map(|_| 0.5),
    cost: "n",
    source: "Wang, Huang, Rudin & Shaposhnik 2021",
    needs_labels: true,
    workspace: Workspace::Classes,
    definition: Plain(centroid_triplet_accuracy),
    ..GLOBAL
};

/// The labels, and the classes' centres in the data and in the map.
fn centroids<'a>(input: &MeasureInput<'a>) -> Result<(&'a Labels, [Matrix; 2])> {
    let labels = several_classes(input)?;
    ensure!(
        labels.sizes.len() <= MAX_CLASSES,
        "it takes up to {MAX_CLASSES} classes, and there are {}",
        labels.sizes.len()
    );
    Ok((labels, [input.data.coordinates()?, input.map.values()].map(|points| labels.centroids(points))))
}

fn members(labels: &Labels) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); labels.sizes.len()];
    labels.of.iter().flatten().enumerate().for_each(|(row, &class)| members[class].push(row));
    members
}

/// For each pair of classes, the share of their rows that are nearer to their own centre than to the other.
fn consistencies(points: &Matrix, centres: &Matrix, labels: &Labels, run: &Run) -> Vec<f64> {
    let count = centres.rows();
    let nearer = run.cores.map(members(labels).into_iter().enumerate(), |(class, rows)| {
        let mut nearer = vec![0.0; count];
        for row in rows.into_iter().map(|row| points.row(row)) {
            let own = squared_distance(row, centres.row(class));
            for (other, nearer) in nearer.iter_mut().enumerate() {
                let far = squared_distance(row, centres.row(other));
                // A tie goes to the earlier class.
                *nearer += f64::from(own < far || own == far && class < other);
            }
        }
        nearer
    });
    let share =
        |(a, b): (usize, usize)| (nearer[a][b] + nearer[b][a]) / (labels.sizes[a] + labels.sizes[b]) as f64;
    (0..count).flat_map(|a| (0..a).map(move |b| (a, b))).map(share).collect()
}

fn kept_separation(input: &MeasureInput, excess: fn(f64, f64) -> f64) -> Result<MeasureOutput> {
    let ((labels, [in_data, in_map]), run) = (centroids(input)?, input.run);
    let of_data = || Ok(consistencies(input.data.values(), &in_data, labels, run));
    let data =
        input.data.cached((CONSISTENCIES, ()), size_of::<f64>() * in_data.rows().pow(2) / 2, run, of_data)?;
    let map = consistencies(input.map.values(), &in_map, labels, run);
    let lost: f64 = data.iter().zip(map).map(|(&data, map)| excess(data, map).max(0.0)).sum();
    Ok(MeasureOutput::of(1.0 - lost / data.len() as f64))
}

fn centroid_triplet_accuracy(input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
    let (_, [data, map]) = centroids(input)?;
    let count = data.rows();
    ensure!(count > 2, "it needs three classes");
    let out_of_order = |anchor: usize| {
        let [in_data, in_map] = [&data, &map].map(|centres| {
            let mut others = Vec::from_iter((0..count).filter(|&other| other != anchor));
            others.sort_by_cached_key(|&other| {
                squared_distance(centres.row(anchor), centres.row(other)).to_bits()
            });
            others
        });
        let mut ranks = vec![0; count];
        in_map.into_iter().zip(1..).for_each(|(other, rank)| ranks[other] = rank);
        inversions(&Vec::from_iter(in_data.into_iter().map(|other| ranks[other])))
    };
    let wrong: u64 = input.run.cores.map(0..count, out_of_order).into_iter().sum();
    Ok(MeasureOutput::of(1.0 - wrong as f64 / (count * (count - 1) * (count - 2) / 2) as f64))
}

fn class_angular_distortion(input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
    let (members, run) = (members(several_classes(input)?), input.run);
    let (seen, mut rng) = (
        Vec::from_iter((0..members.len()).filter(|&class| members[class].len() > 1)),
        run.rng(Stream::Sample),
    );
    let draw = |_| {
        let class = *seen.choose(&mut rng)?;
        let (rows, from) =
            (&members[class], &members[(class + rng.random_range(1..members.len())) % members.len()]);
        let first = rng.random_range(0..rows.len());
        Some([
            *from.choose(&mut rng)?,
            rows[first],
            rows[(first + rng.random_range(1..rows.len())) % rows.len()],
        ])
    };
    let triplets = Vec::from_iter((0..TRIPLETS).filter_map(draw));
    let data = input.data.cached((COSINES, run.seed), size_of::<f64>() * TRIPLETS, run, || {
        Ok(cosines(input.data, &triplets, run))
    })?;
    let terms = Vec::from_iter(
        data.iter().zip(cosines(input.map, &triplets, run)).map(|(data, map)| (data - map).powi(2) / 4.0),
    );
    let note =
        note!("class_angular_distortion is estimated from {TRIPLETS} seeded triplets").about(Topic::Sampling);
    Ok(MeasureOutput { value: mean(&terms), margin: margin(&terms), ..MeasureOutput::default() }
        .noting(Some(note)))
}

/// The cosine of the angle at each triplet's first row, by the law of cosines; 0 if there is no angle.
fn cosines(space: &Space, triplets: &[[usize; 3]], run: &Run) -> Vec<f64> {
    let parts = run.cores.map(triplets.chunks(1024), |triplets| {
        let [b, c, a] = [(0, 1), (0, 2), (1, 2)]
            .map(|(from, to)| space.distances_of(triplets, |rows| (rows[from], rows[to])));
        let cosine = |at: usize| 0.5 * (b[at] / c[at] + c[at] / b[at] - (a[at] / b[at]) * (a[at] / c[at]));
        Vec::from_iter(
            (0..triplets.len())
                .map(|at| if b[at].min(c[at]) > 0.0 { cosine(at).clamp(-1.0, 1.0) } else { 0.0 }),
        )
    });
    parts.concat()
}

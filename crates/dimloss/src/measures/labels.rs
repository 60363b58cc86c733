//! Measures of how the map treats the classes. They are given the labelled rows alone.

use super::engine::needs::Needs;
use super::engine::rank_stats::{RankedNeighbor, RowStats};
use super::facts::{Facts, Purpose};
use super::info::Definition::Plain;
use super::info::{LOCAL, MeasureInfo, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use super::neighborhood::{check_non_neighbors, trust};
use crate::error::Result;
use crate::numeric::stats::most_common;
use crate::space::Labels;

/// The start of an entry for a measure of the classes of each point's k nearest neighbours.
const LABELLED: MeasureInfo = MeasureInfo { needs_labels: true, needs: Needs::MEMBERS, ..LOCAL };

pub(super) const KNN_ACCURACY: MeasureInfo = MeasureInfo {
    id: "knn_accuracy",
    meaning: "The share of points whose class wins the vote of their neighbours in the map.",
    source: "Cover & Hart 1967",
    peers: Some(
        "A tied vote goes to the class with the nearest member; scikit-learn gives it to the smallest label.",
    ),
    chance: Some("the share of the largest class, which always guessing it would score"),
    chance_level: |scored, _| {
        let labels = scored.labels()?;
        Some(*labels.sizes.iter().max()? as f64 / labels.labelled() as f64)
    },
    facts: Facts { purpose: Some(Purpose::Classes), ..Facts::named("classes kept") },
    definition: Plain(|input, k| {
        let labels = input.data.labels()?;
        input.share(|index, row| vote(labels, &row.in_map[..k]) == labels.of[index])
    }),
    ..LABELLED
};

pub(super) const CLASSIFICATION_ERROR: MeasureInfo = MeasureInfo {
    id: "classification_error",
    meaning: "How much knn_accuracy the map loses; negative if it classifies better than the data.",
    range: "−1 to 1",
    source: "Gracia et al. 2014",
    our_reading: true,
    kind: ValueKind::Excess,
    definition: Plain(|input, k| {
        let labels = input.data.labels()?;
        input.difference_of_shares(|index, row| {
            [&row.in_data, &row.in_map].map(|near| vote(labels, &near[..k]) == labels.of[index])
        })
    }),
    ..LABELLED
};

pub(super) const NEIGHBORHOOD_HIT: MeasureInfo = MeasureInfo {
    id: "neighborhood_hit",
    meaning: "The share of a point's neighbours in the map that have its class.",
    chance: Some("the share of pairs in one class"),
    source: "Paulovich et al. 2008",
    peers: Some("ZADU agrees."),
    chance_level: |scored, _| {
        let (labels, pairs) = (scored.labels()?, |count: usize| (count * (count - 1)) as f64);
        Some(labels.sizes.iter().map(|&size| pairs(size)).sum::<f64>() / pairs(labels.labelled()))
    },
    definition: Plain(|input, k| {
        by_class(input, |labels, class, row| {
            row.in_map[..k].iter().filter(|neighbor| class_of(labels, neighbor) == class).count() as f64
                / k as f64
        })
    }),
    ..LABELLED
};

pub(super) const DISTANCE_CONSISTENCY: MeasureInfo = MeasureInfo {
    id: "distance_consistency",
    meaning: "The share of points that lie nearest to the centre of their own class in the map.",
    cost: "n",
    source: "Sips et al. 2009",
    peers: Some("ZADU agrees."),
    uses_k: false,
    on_ranks: false,
    definition: Plain(distance_consistency),
    ..LABELLED
};

pub(super) const CA_TRUSTWORTHINESS: MeasureInfo = MeasureInfo {
    id: "ca_trustworthiness",
    meaning: "Trustworthiness that minds only the strangers of another class.",
    source: "Colange et al. 2020",
    peers: Some("ZADU agrees."),
    needs: Needs::NOTHING,
    definition: Plain(|input, k| {
        check_non_neighbors(input, k)?;
        by_class(input, |labels, class, row| {
            trust(
                row.in_map[..k].iter().filter(|neighbor| class_of(labels, neighbor) != class),
                k,
                input.ranked_among(),
            )
        })
    }),
    ..LABELLED
};

pub(super) const CA_CONTINUITY: MeasureInfo = MeasureInfo {
    id: "ca_continuity",
    meaning: "Continuity that minds only the lost neighbours of the same class.",
    definition: Plain(|input, k| {
        check_non_neighbors(input, k)?;
        by_class(input, |labels, class, row| {
            trust(
                row.in_data[..k].iter().filter(|neighbor| class_of(labels, neighbor) == class),
                k,
                input.ranked_among(),
            )
        })
    }),
    ..CA_TRUSTWORTHINESS
};

fn by_class(
    input: &MeasureInput,
    term: impl Fn(&Labels, Option<usize>, &RowStats) -> f64,
) -> Result<MeasureOutput> {
    let labels = input.data.labels()?;
    input.mean(|index, row| term(labels, labels.of[index], row))
}

fn class_of(labels: &Labels, neighbor: &RankedNeighbor) -> Option<usize> {
    labels.of[neighbor.index as usize]
}

/// The most frequent class; of equals, the one met first.
fn vote(labels: &Labels, voters: &[RankedNeighbor]) -> Option<usize> {
    most_common(voters.iter().filter_map(|voter| class_of(labels, voter)))
}

fn distance_consistency(input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
    let (labels, map) = (input.data.labels()?, input.map.values());
    let centroids = labels.centroids(map);
    input.share(|index, _| {
        let to = |class: usize| {
            centroids.row(class).iter().zip(map.row(index)).map(|(a, b)| (a - b).powi(2)).sum::<f64>()
        };
        labels.of[index].map(to).is_some_and(|own| (0..centroids.rows()).all(|class| to(class) >= own))
    })
}

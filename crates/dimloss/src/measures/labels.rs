//! Measures of how the map treats the classes.

use super::comparison::{Comparison, Finding};
use super::facts::Facts;
use super::info::Definition::Plain;
use super::info::{LOCAL, MeasureInfo, Reading};
use super::neighborhood::{check_strangers, trust};
use super::survey::{Link, Row};
use crate::error::Result;
use crate::numeric::stats::first_max;
use crate::space::Labels;

pub(super) const KNN_ACCURACY: MeasureInfo = MeasureInfo {
    id: "knn_accuracy",
    meaning: "The share of points whose class wins the vote of their neighbours in the map.",
    source: "Cover & Hart 1967",
    peers: Some(
        "A tied vote goes to the class with the nearest member; scikit-learn gives it to the smallest label.",
    ),
    needs_labels: true,
    facts: Facts::named("classes kept"),
    formula: Plain(|pair, k| {
        let labels = pair.data.labels()?;
        pair.share(|index, row| vote(labels, &row.in_map[..k]) == labels.of[index])
    }),
    ..LOCAL
};

pub(super) const CLASSIFICATION_ERROR: MeasureInfo = MeasureInfo {
    id: "classification_error",
    meaning: "How much knn_accuracy the map loses; negative if it classifies better than the data.",
    range: "−1 to 1",
    source: "Gracia et al. 2014",
    our_reading: true,
    peers: None,
    reading: Reading::Excess,
    facts: Facts::NONE,
    formula: Plain(|pair, k| {
        let labels = pair.data.labels()?;
        pair.difference_of_shares(|index, row| {
            [&row.in_data, &row.in_map].map(|near| vote(labels, &near[..k]) == labels.of[index])
        })
    }),
    ..KNN_ACCURACY
};

pub(super) const NEIGHBORHOOD_HIT: MeasureInfo = MeasureInfo {
    id: "neighborhood_hit",
    meaning: "The share of a point's neighbours in the map that have its class.",
    chance: Some("the share of pairs in one class"),
    source: "Paulovich et al. 2008",
    peers: Some("ZADU agrees."),
    expected: |data, _| {
        let pairs = |count: usize| (count * (count - 1)) as f64;
        Some(data.labels().ok()?.sizes.iter().map(|&size| pairs(size)).sum::<f64>() / pairs(data.len()))
    },
    facts: Facts::NONE,
    formula: Plain(|pair, k| {
        by_class(pair, |labels, class, row| {
            row.in_map[..k].iter().filter(|link| class_of(labels, link) == class).count() as f64 / k as f64
        })
    }),
    ..KNN_ACCURACY
};

pub(super) const DISTANCE_CONSISTENCY: MeasureInfo = MeasureInfo {
    id: "distance_consistency",
    meaning: "The share of points that lie nearest to the centre of their own class in the map.",
    cost: "n",
    source: "Sips et al. 2009",
    peers: Some("ZADU agrees."),
    uses_k: false,
    on_ranks: false,
    facts: Facts::NONE,
    formula: Plain(distance_consistency),
    ..KNN_ACCURACY
};

pub(super) const CA_TRUSTWORTHINESS: MeasureInfo = MeasureInfo {
    id: "ca_trustworthiness",
    meaning: "Trustworthiness that minds only the strangers of another class.",
    source: "Colange et al. 2020",
    peers: Some("ZADU agrees."),
    facts: Facts::NONE,
    formula: Plain(|pair, k| {
        check_strangers(pair, k)?;
        by_class(pair, |labels, class, row| {
            trust(row.in_map[..k].iter().filter(|link| class_of(labels, link) != class), k, pair.len())
        })
    }),
    ..KNN_ACCURACY
};

pub(super) const CA_CONTINUITY: MeasureInfo = MeasureInfo {
    id: "ca_continuity",
    meaning: "Continuity that minds only the lost neighbours of the same class.",
    formula: Plain(|pair, k| {
        check_strangers(pair, k)?;
        by_class(pair, |labels, class, row| {
            trust(row.in_data[..k].iter().filter(|link| class_of(labels, link) == class), k, pair.len())
        })
    }),
    ..CA_TRUSTWORTHINESS
};

fn by_class(pair: &Comparison, term: impl Fn(&Labels, usize, &Row) -> f64) -> Result<Finding> {
    let labels = pair.data.labels()?;
    pair.mean(|index, row| term(labels, labels.of[index], row))
}

fn class_of(labels: &Labels, link: &Link) -> usize {
    labels.of[link.index as usize]
}

/// The most frequent class; of equals, the one met first.
fn vote(labels: &Labels, voters: &[Link]) -> usize {
    let mut votes = indexmap::IndexMap::<usize, f64>::new();
    voters.iter().for_each(|link| *votes.entry(class_of(labels, link)).or_default() += 1.0);
    first_max(votes.values().copied())
        .and_then(|winner| votes.get_index(winner))
        .map_or(0, |(&class, _)| class)
}

fn distance_consistency(pair: &Comparison, _: usize) -> Result<Finding> {
    let (labels, map) = (pair.data.labels()?, pair.map.values());
    let centroids = labels.centroids(map);
    pair.share(|index, _| {
        let to = |class: usize| {
            centroids.row(class).iter().zip(map.row(index)).map(|(a, b)| (a - b).powi(2)).sum::<f64>()
        };
        let own = to(labels.of[index]);
        (0..centroids.rows()).all(|class| to(class) >= own)
    })
}

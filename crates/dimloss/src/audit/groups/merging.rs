//! Merges sets of rows that the data does not part, the best knit first.

use super::relation::{Evidence, Relation};
use crate::Run;
use crate::audit::partition::Partition;
use std::collections::{BTreeMap, BTreeSet};

/// What is left when no more can be merged.
pub(in crate::audit) struct Merged {
    /// The parts in each set, in rising order.
    pub sets: Vec<Vec<usize>>,
    /// For each set, its closest relation to another. It is [`Relation::Apart`] for a set with no links.
    pub closest: Vec<Relation>,
}

/// Two sets that have neighbours in each other.
#[derive(Clone, Copy)]
struct Link {
    seam: f64,
    /// `None` until the pair's turn comes, and again after either set has grown.
    relation: Option<Relation>,
    /// Whether parts of the two sets were found to touch, and that still holds for the whole.
    has_valley: bool,
}

/// Merges `parts` for as long as some pair's relation is at most `loosest`.
pub(in crate::audit) fn merge(
    evidence: &Evidence,
    parts: &Partition,
    loosest: Relation,
    run: &Run,
) -> Merged {
    let mut rows = parts.parts.clone();
    let mut sets: Vec<Vec<usize>> = (0..parts.len()).map(|part| vec![part]).collect();
    let measure = |(a, b): (usize, usize)| {
        ((a, b), Link { seam: evidence.seam([&rows[a], &rows[b]]).ratio, relation: None, has_valley: false })
    };
    let mut links = BTreeMap::from_iter(run.cores.map(adjacent(evidence, parts), measure));
    while let Some(((a, b), link)) = next(&links, loosest) {
        run.advance(0);
        if link.relation.is_none() {
            let seam = evidence.seam([&rows[a], &rows[b]]);
            let least = if link.has_valley { Relation::Touching } else { Relation::Joined };
            let relation = evidence.relation(&seam, run).max(least);
            let has_valley = relation == Relation::Touching && evidence.has_many_dimensions;
            links.insert((a, b), Link { seam: seam.ratio, relation: Some(relation), has_valley });
            continue;
        }
        for lists in [&mut rows, &mut sets] {
            let moved = std::mem::take(&mut lists[b]);
            lists[a].extend(moved);
            lists[a].sort_unstable();
        }
        links = relinked(links, a, b);
    }
    let closest = |set: usize| {
        let own = links.iter().filter(|(pair, _)| pair.0 == set || pair.1 == set);
        own.filter_map(|(_, link)| link.relation).min().unwrap_or(Relation::Apart)
    };
    let left = sets.into_iter().enumerate().filter(|(_, set)| !set.is_empty());
    let (closest, sets) = left.map(|(at, set)| (closest(at), set)).unzip();
    Merged { sets, closest }
}

/// The pairs of parts, the lower first, in which a row of one is a neighbour of a row of the other.
fn adjacent(evidence: &Evidence, parts: &Partition) -> BTreeSet<(usize, usize)> {
    let mut pairs = BTreeSet::new();
    for (own, rows) in parts.parts.iter().enumerate() {
        let reached =
            rows.iter().flat_map(|&row| evidence.neighbors.of(row)).filter_map(|near| parts.of[near.index]);
        pairs.extend(reached.filter(|&other| other != own).map(|other| (own.min(other), own.max(other))));
    }
    pairs
}

/// The link to settle next. Pairs that only touch wait until every other link is settled.
fn next(links: &BTreeMap<(usize, usize), Link>, loosest: Relation) -> Option<((usize, usize), Link)> {
    let is_urgent = |link: &Link| link.relation.is_none_or(|relation| relation == Relation::Joined);
    let open = links.iter().filter(|(_, link)| link.relation.is_none_or(|relation| relation <= loosest));
    open.max_by(|(_, a), (_, b)| is_urgent(a).cmp(&is_urgent(b)).then(a.seam.total_cmp(&b.seam)))
        .map(|(&pair, &link)| (pair, link))
}

/// The links after set `gone` has become part of set `kept`. An old seam holds a link's place in the queue.
fn relinked(
    links: BTreeMap<(usize, usize), Link>,
    kept: usize,
    gone: usize,
) -> BTreeMap<(usize, usize), Link> {
    let mut after = BTreeMap::new();
    for ((a, b), link) in links {
        let [a, b] = [a, b].map(|set| if set == gone { kept } else { set });
        if a != kept && b != kept {
            after.insert((a, b), link);
        } else if a != b {
            let stale = after.entry((a.min(b), a.max(b))).or_insert(Link { relation: None, ..link });
            stale.seam = stale.seam.max(link.seam);
            stale.has_valley |= link.has_valley;
        }
    }
    after
}

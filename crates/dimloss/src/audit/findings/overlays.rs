//! Groups and classes that are apart in the data, and that the map runs together.

use super::scene::{MainClass, Piece, Scene, Told};
use super::words::listed;
use crate::audit::finding::{Finding, FindingKind};
use crate::audit::partition::Partition;
use crate::space::neighbors::Neighbors;
use indexmap::IndexSet;
use std::collections::BTreeMap;

const NEIGHBORS: usize = 10;
/// A class of fewer rows cannot keep its neighbours to itself.
const LEAST_CLASS: usize = 2 * NEIGHBORS;
/// Two parts barely mix up to this [`Mixing::share`], and are overlaid from [`OVERLAID`].
const BARELY: f64 = 0.075;
const OVERLAID: f64 = 0.25;
/// Fewer links than this between two parts could be a few misplaced rows.
const LEAST_LINKS: usize = 3 * NEIGHBORS;
/// How many more pairs of classes are named after the worst.
const FURTHER_PAIRS: usize = 3;

/// How many of each part's nearest neighbours are in each part.
struct Mixing(BTreeMap<(usize, usize), usize>);

impl Mixing {
    fn new(parts: &Partition, neighbors: &Neighbors) -> Self {
        let mut links = BTreeMap::new();
        for (own, rows) in parts.parts.iter().enumerate() {
            let nearest = rows.iter().flat_map(|&row| neighbors.of(row).iter().take(NEIGHBORS));
            for other in nearest.filter_map(|near| parts.of[near.index]) {
                *links.entry((own, other)).or_default() += 1;
            }
        }
        Self(links)
    }

    fn links(&self, from: usize, to: usize) -> usize {
        self.0.get(&(from, to)).copied().unwrap_or(0)
    }

    /// Of a part's neighbours in either part, the share in the other, averaged over the two. A full blend has
    /// a half, whatever the parts' sizes.
    fn share(&self, (a, b): (usize, usize)) -> f64 {
        let of = |own, other| {
            self.links(own, other) as f64 / (self.links(own, other) + self.links(own, own)).max(1) as f64
        };
        (of(a, b) + of(b, a)) / 2.0
    }

    /// The pairs of parts that lie on one another, the worst first.
    fn overlaid(&self) -> Vec<(usize, usize)> {
        let is_overlaid = |&(a, b): &(usize, usize)| {
            a < b && self.links(a, b) + self.links(b, a) >= LEAST_LINKS && self.share((a, b)) >= OVERLAID
        };
        let mut pairs: Vec<_> = self.0.keys().copied().filter(is_overlaid).collect();
        pairs.sort_by(|&first, &second| self.share(second).total_cmp(&self.share(first)));
        pairs
    }
}

/// Tells of each island that holds several groups.
pub(super) fn of_groups(scene: &Scene, pieces: &[Piece], told: &mut Told) {
    let overlaid = Mixing::new(scene.groups, &scene.picture.neighbors).overlaid();
    for held in pieces.chunk_by(|a, b| a.island == b.island).filter(|held| held.len() > 1) {
        let holds = |group: usize| held.iter().any(|piece| piece.group == group);
        let pairs = overlaid.iter().filter(|&&(a, b)| holds(a) && holds(b)).count();
        let drawn = match pairs {
            0 if !scene.can_be_seen() => continue,
            0 => "draws no wide gap between them",
            _ if 2 * pairs == held.len() * (held.len() - 1) => "overlays them",
            _ => "overlays some of them",
        };
        let classes: Vec<_> =
            held.iter().filter_map(|piece| scene.class_of(piece)).filter(MainClass::is_majority).collect();
        let names: IndexSet<String> = classes.iter().map(|class| class.name.to_owned()).collect();
        let named = if names.len() == held.len() {
            format!(" ({})", listed(classes.iter().map(ToString::to_string).collect()))
        } else {
            String::new()
        };
        let island = held[0].island + 1;
        let text = format!(
            "Island {island} holds rows of {} groups that are apart in the data{named}; the map {drawn}.",
            held.len()
        );
        let classes = if named.is_empty() { Vec::new() } else { Vec::from_iter(names) };
        told.findings.push(Finding {
            islands: vec![island],
            classes,
            ..Finding::new(FindingKind::HiddenGap, text)
        });
    }
}

/// Tells of the classes that the map overlays, though they barely mix in the data.
pub(super) fn of_classes(scene: &Scene, told: &mut Told) {
    let Some(labels) = scene.labels else { return };
    let classes = Partition::by_key(scene.sample.rows.iter().map(|&row| labels.of[row]));
    let [in_data, in_map] = [&scene.evidence.neighbors, &scene.picture.neighbors]
        .map(|neighbors| Mixing::new(&classes, neighbors));
    // A class that is lost among others in the data has no neighbours of its own to keep apart.
    let holds_together = |class: usize| {
        classes.parts[class].len() >= LEAST_CLASS && in_data.links(class, class) >= LEAST_LINKS
    };
    let mut pairs = in_map.overlaid();
    pairs.retain(|&(a, b)| holds_together(a) && holds_together(b) && in_data.share((a, b)) <= BARELY);
    let Some((&worst, others)) = pairs.split_first() else { return };

    let name = |&(a, b): &(usize, usize)| format!("{} with {}", labels.names[a], labels.names[b]);
    let mut text = format!(
        "The map overlays classes {} and {}, which barely mix in the data. Of their rows' neighbours in either \
         class, {:.0}% are in the other one in the map, and {:.0}% in the data.",
        labels.names[worst.0],
        labels.names[worst.1],
        100.0 * in_map.share(worst),
        100.0 * in_data.share(worst)
    );
    let mut further: Vec<String> = others.iter().take(FURTHER_PAIRS).map(name).collect();
    match others.len().saturating_sub(FURTHER_PAIRS) {
        0 => {}
        1 => further.extend(others.last().map(name)),
        more => further.push(format!("{more} more pairs")),
    }
    if !further.is_empty() {
        text += &format!(" It also overlays {}.", listed(further));
    }
    let involved: IndexSet<usize> = pairs.iter().flat_map(|&(a, b)| [a, b]).collect();
    let classes = involved.into_iter().map(|class| labels.names[class].clone()).collect();
    told.findings.push(Finding { classes, ..Finding::new(FindingKind::HiddenGap, text) });
}

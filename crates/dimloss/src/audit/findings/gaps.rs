//! Which gaps between islands the data has too.

use super::scene::{Piece, Scene, Told};
use super::words::capitalised;
use crate::Run;
use crate::audit::finding::FindingKind;
use crate::audit::groups::merging::merge;
use crate::audit::groups::relation::Relation;
use crate::audit::islands::least_island;
use crate::audit::partition::Partition;

/// Fewer rows than this cannot show that there is no gap among them.
const LEAST_JOINED_ROWS: usize = 60;
/// A map has not torn islands apart if it keeps this share of the neighbours that they have in each other.
const KEPT_ACROSS: f64 = 0.9;

/// Tells of the islands that share a group. Returns those that are one with a larger island.
pub(super) fn false_gaps(scene: &Scene, pieces: &[Piece], told: &mut Told, run: &Run) -> Vec<usize> {
    let (mut torn_off, mut unclear) = (Vec::new(), Vec::new());
    for group in 0..scene.groups.len() {
        let own: Vec<&Piece> = pieces.iter().filter(|piece| piece.group == group).collect();
        if own.len() < 2 {
            continue;
        }
        let merged = merge(scene.evidence, &partition(scene, &own), Relation::Joined, run);
        let rows_of = |set: &[usize]| set.iter().map(|&at| own[at].rows.len()).sum::<usize>();
        let largest = merged.sets.iter().map(|set| rows_of(set)).max();
        let mut touching = Vec::new();
        for (set, &closest) in merged.sets.iter().zip(&merged.closest) {
            let joined: Vec<&Piece> = set.iter().map(|&at| own[at]).collect();
            if closest == Relation::Unclear && Some(rows_of(set)) != largest {
                unclear.push(joined[0]);
            } else {
                touching.push(joined[0]);
            }
            if rows_of(set) < LEAST_JOINED_ROWS {
                unclear.extend(&joined[1..]);
            } else if joined.len() > 1 {
                tell_joined(scene, &joined, told);
                torn_off.extend(joined[1..].iter().filter(|piece| piece.is_whole).map(|piece| piece.island));
            }
        }
        if touching.len() > 1 {
            let text = format!(
                "{} differ in the data, but touch: it thins between them with no clear gap, so they count as one \
                 group.",
                scene.name_pieces(&touching)
            );
            told.of_islands(
                FindingKind::Touching,
                capitalised(text),
                touching.iter().map(|piece| piece.island),
            );
        }
    }
    if !unclear.is_empty() {
        unclear.sort_by_key(|piece| piece.island);
        let groups = if unclear.len() == 1 { "is a group of its own" } else { "are groups of their own" };
        let text =
            format!("There are too few rows to tell whether {} {groups}.", scene.name_pieces(&unclear));
        told.of_islands(FindingKind::TooFewRows, text, unclear.iter().map(|piece| piece.island));
    }
    torn_off
}

fn partition(scene: &Scene, pieces: &[&Piece]) -> Partition {
    Partition::new(scene.sample.len(), pieces.iter().map(|piece| piece.rows.clone()).collect())
}

/// Tells of pieces that are one in the data. A thin shape has chance gaps, which a faithful map only copies.
fn tell_joined(scene: &Scene, joined: &[&Piece], told: &mut Told) {
    let (parts, mut across, mut kept) = (partition(scene, joined), 0.0, 0.0);
    for &row in parts.parts.iter().flatten() {
        let others = scene.evidence.neighbors.of(row).iter().map(|near| near.index);
        for other in others.filter(|&other| parts.of[other].is_some() && parts.of[other] != parts.of[row]) {
            across += 1.0;
            kept += f64::from(scene.picture.neighbors.of(row).iter().any(|near| near.index == other));
        }
    }
    let gaps = if joined.len() == 2 { "gap between them is" } else { "gaps between them are" };
    let start = capitalised(format!("{} are one group in the data; the {gaps}", scene.name_pieces(joined)));
    if kept >= KEPT_ACROSS * across {
        told.confirmed.push(format!("{start} there too, but no wider than chance would leave."));
    } else {
        told.of_islands(
            FindingKind::FalseGap,
            format!("{start} the map's."),
            joined.iter().map(|piece| piece.island),
        );
    }
}

/// Tells of groups that thin in places, where no islands have been said to touch.
pub(super) fn thin_places(scene: &Scene, pieces: &[Piece], told: &mut Told) {
    let least = least_island(scene.sample.len()).max(LEAST_JOINED_ROWS / 2);
    let is_uneven = |piece: &&Piece| {
        let parts = Partition::by_key(piece.rows.iter().map(|&row| scene.touching.of[row])).parts;
        let holds = |part: usize| {
            parts[part].len() >= least && 2 * parts[part].len() > scene.touching.parts[part].len()
        };
        (0..parts.len()).filter(|&part| holds(part)).count() > 1
    };
    let is_told = |piece: &Piece| {
        let mut touching = told.findings.iter().filter(|finding| finding.kind == FindingKind::Touching);
        touching.any(|finding| finding.islands.contains(&(piece.island + 1)))
    };
    let mut islands: Vec<usize> =
        pieces.iter().filter(|piece| !is_told(piece)).filter(is_uneven).map(|piece| piece.island).collect();
    islands.dedup();
    if !islands.is_empty() {
        let text = format!(
            "Within {} the data thins in places, with no clear gap: there may be more groups, which only touch.",
            scene.name_islands(islands.iter().copied())
        );
        told.of_islands(FindingKind::Touching, text, islands);
    }
}

/// Confirms the islands that are each one whole group.
pub(super) fn real_groups(scene: &Scene, pieces: &[Piece], told: &mut Told) {
    let is_alone = |piece: &&Piece| {
        let sharing =
            pieces.iter().filter(|other| other.island == piece.island || other.group == piece.group);
        piece.is_whole && sharing.count() == 1
    };
    let real: Vec<&Piece> = pieces.iter().filter(is_alone).collect();
    if scene.groups.len() > 1 && scene.islands.len() > 1 && !real.is_empty() {
        let groups = if real.len() == 1 { "is a separate group" } else { "are separate groups" };
        told.confirmed.push(capitalised(format!("{} {groups} in the data.", scene.name_pieces(&real))));
    }
}

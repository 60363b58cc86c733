//! Which gaps between islands the data has too.

use super::scene::{Piece, Scene, Told};
use super::words::capitalised;
use crate::Run;
use crate::audit::finding::FindingKind;
use crate::audit::groups::merging::merge;
use crate::audit::groups::relation::Relation;
use crate::audit::partition::Partition;

/// Fewer rows than this cannot show that there is no gap among them.
const LEAST_JOINED_ROWS: usize = 60;

/// Tells of the islands that share a group. Returns those that a false gap parts from a larger island.
pub(super) fn false_gaps(scene: &Scene, pieces: &[Piece], told: &mut Told, run: &Run) -> Vec<usize> {
    let (mut torn_off, mut unclear) = (Vec::new(), Vec::new());
    for group in 0..scene.groups.len() {
        let own: Vec<&Piece> = pieces.iter().filter(|piece| piece.group == group).collect();
        if own.len() < 2 {
            continue;
        }
        let parts = Partition::new(scene.sample.len(), own.iter().map(|piece| piece.rows.clone()).collect());
        let merged = merge(scene.evidence, &parts, Relation::Joined, run);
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
            if joined.len() > 1 && rows_of(set) < LEAST_JOINED_ROWS {
                unclear.extend(&joined[1..]);
            } else if joined.len() > 1 {
                let gaps = if joined.len() == 2 { "gap between them is" } else { "gaps between them are" };
                let text = format!(
                    "{} are one group in the data; the {gaps} the map's.",
                    scene.name_pieces(&joined)
                );
                told.of_islands(
                    FindingKind::FalseGap,
                    capitalised(text),
                    joined.iter().map(|piece| piece.island),
                );
                torn_off.extend(joined[1..].iter().filter(|piece| piece.is_whole).map(|piece| piece.island));
            }
        }
        if touching.len() > 1 {
            let text = format!(
                "{} touch in the data: it thins between them, but has no clear gap, so they count as one group.",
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

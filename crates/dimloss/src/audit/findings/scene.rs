//! One map beside its data, and what sentences call the things in it.

use super::words::{listed, listed_as};
use crate::audit::finding::{Finding, FindingKind};
use crate::audit::groups::relation::Evidence;
use crate::audit::islands::{Picture, least_island};
use crate::audit::partition::{Partition, Plurality};
use crate::audit::sample::Sample;
use crate::space::Labels;

/// A piece is spoken of if it has this share of its island or of its group.
const NOTABLE_SHARE: f64 = 0.1;
/// A piece with this share of its island is called by the island's name.
const WHOLE_SHARE: f64 = 0.8;
/// Rows are "mostly" of a class that has less than this share of them.
const PURE_SHARE: f64 = 0.85;
/// A class with less than this share of some rows would be a misleading name for them.
const NAMING_SHARE: f64 = 1.0 / 3.0;

/// All that findings are made from. Rows are the audited ones, unless a field says otherwise.
pub(in crate::audit) struct Scene<'a> {
    pub sample: &'a Sample<'a>,
    pub evidence: &'a Evidence,
    pub groups: &'a Partition,
    /// The groups, cut wherever the data thins.
    pub touching: &'a Partition,
    pub picture: &'a Picture,
    pub islands: &'a Partition,
    /// The islands of all the rows of the data.
    pub members: &'a Partition,
    /// The classes of all the rows of the data.
    pub labels: Option<&'a Labels>,
    pub row_names: Option<&'a [String]>,
}

/// What has been said of a map so far.
#[derive(Default)]
pub(in crate::audit) struct Told {
    pub summary: String,
    pub findings: Vec<Finding>,
    pub confirmed: Vec<String>,
    pub made_up_strays: usize,
    pub notes: Vec<String>,
}

impl Told {
    /// Adds a finding about some `islands`, which are numbered from 0.
    pub(super) fn of_islands(
        &mut self,
        kind: FindingKind,
        text: String,
        islands: impl IntoIterator<Item = usize>,
    ) {
        let islands = islands.into_iter().map(|island| island + 1).collect();
        self.findings.push(Finding { islands, ..Finding::new(kind, text) });
    }
}

/// The rows that one island has of one group.
pub(super) struct Piece {
    pub island: usize,
    pub group: usize,
    pub rows: Vec<usize>,
    /// Whether the rows are nearly all the island.
    pub is_whole: bool,
}

/// The commonest class of some rows.
pub(in crate::audit) struct MainClass<'a> {
    pub name: &'a str,
    share: f64,
}

impl MainClass<'_> {
    pub fn is_majority(&self) -> bool {
        self.share > 0.5
    }
}

impl std::fmt::Display for MainClass<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mostly = match self.share {
            PURE_SHARE.. => String::new(),
            _ if self.is_majority() => "mostly ".into(),
            share => format!("{:.0}% ", 100.0 * share),
        };
        // A bare number would read as another island's.
        let class = if self.name.parse::<f64>().is_ok() { "class " } else { "" };
        write!(formatter, "{mostly}{class}{}", self.name)
    }
}

impl Scene<'_> {
    /// Whether the map has few enough dimensions to be looked at.
    pub(super) fn can_be_seen(&self) -> bool {
        self.picture.space.values().columns() <= 3
    }

    /// The pieces that are worth speaking of, island by island.
    pub(super) fn pieces(&self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for (island, members) in self.islands.parts.iter().enumerate() {
            let by_group = Partition::by_key(members.iter().map(|&row| self.groups.of[row]));
            let largest = by_group.parts.iter().map(Vec::len).max().unwrap_or(0);
            for (group, places) in by_group.parts.iter().enumerate() {
                let share_of = |all: &[usize]| places.len() as f64 / all.len() as f64;
                let is_notable = places.len() >= least_island(self.sample.len())
                    && share_of(members).max(share_of(&self.groups.parts[group])) >= NOTABLE_SHARE;
                if is_notable || places.len() == largest {
                    let rows = places.iter().map(|&at| members[at]).collect();
                    pieces.push(Piece { island, group, rows, is_whole: share_of(members) >= WHOLE_SHARE });
                }
            }
        }
        pieces
    }

    /// The commonest class among those `rows` of the data that have one, unless they are too mixed to name.
    pub fn main_class(&self, rows: impl Iterator<Item = usize>) -> Option<MainClass<'_>> {
        let labels = self.labels?;
        let main = Plurality::of(rows.filter_map(|row| labels.of[row]))?;
        (main.share >= NAMING_SHARE).then(|| MainClass { name: &labels.names[main.key], share: main.share })
    }

    pub(super) fn class_of(&self, piece: &Piece) -> Option<MainClass<'_>> {
        self.main_class(piece.rows.iter().map(|&row| self.sample.rows[row]))
    }

    /// "2", or "2 (B cells)"
    fn numbered(&self, island: usize) -> String {
        let class = self.main_class(self.members.parts[island].iter().copied());
        format!("{}{}", island + 1, class.map_or(String::new(), |class| format!(" ({class})")))
    }

    /// "island 2", "islands 2 (B cells) and 5 (B cells)"
    pub(super) fn name_islands(&self, islands: impl IntoIterator<Item = usize>) -> String {
        listed_as("island", islands.into_iter().map(|island| self.numbered(island)).collect())
    }

    /// Like [`Self::name_islands`], with "part of island 3" for a piece that is not a whole island.
    pub(super) fn name_pieces(&self, pieces: &[&Piece]) -> String {
        if pieces.iter().all(|piece| piece.is_whole) {
            return self.name_islands(pieces.iter().map(|piece| piece.island));
        }
        let name = |piece: &&Piece| match self.class_of(piece) {
            _ if piece.is_whole => self.name_islands([piece.island]),
            Some(class) => format!("part of island {} ({class})", piece.island + 1),
            None => format!("part of island {}", piece.island + 1),
        };
        listed(pieces.iter().map(name).collect())
    }

    /// "row 12", or "rows a and b", for `rows` of the data.
    pub(super) fn name_rows(&self, rows: &[usize]) -> String {
        let name = |&row: &usize| {
            self.row_names.and_then(|names| names.get(row).cloned()).unwrap_or_else(|| (row + 1).to_string())
        };
        listed_as("row", rows.iter().map(name).collect())
    }
}

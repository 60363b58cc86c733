//! What the rank and stress measures want from their one pass over the rows, and what it finds.

use super::coranking::Coranking;
use super::sums::Sums;
use crate::Run;
use crate::error::Result;
use crate::space::Space;
use serde::{Deserialize, Serialize};

/// Past this many neighbours, sorting a row is cheaper than counting for each.
const COUNTING_DEPTH: usize = 100;

/// What a set of measures wants from the pass.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Needs {
    /// How many nearest neighbours, in each space.
    pub depth: usize,
    /// Whether its k is only for the neighbours in the data, which are known without this pass.
    pub data_only: bool,
    /// Whether it asks only who is among the nearest. The others' [`Link`]s then have no rank or distance.
    pub members_only: bool,
    /// Whether more maps will follow, so that the data's side is worth keeping.
    pub repeated: bool,
    pub sums: bool,
    /// The ranks of whole rows, as `auc_r_nx` takes them.
    pub all_ranks: bool,
    pub curves: bool,
    pub triplets: bool,
    pub coranking: bool,
    /// If the scored rows are held out: each is ranked among this many first rows alone.
    pub training: Option<usize>,
}

impl Needs {
    pub const NOTHING: Self = Self {
        depth: 0,
        data_only: false,
        members_only: false,
        repeated: false,
        sums: false,
        all_ranks: false,
        curves: false,
        triplets: false,
        coranking: false,
        training: None,
    };

    pub const MEMBERS: Self = Self { members_only: true, ..Self::NOTHING };

    pub const DATA_ONLY: Self = Self { data_only: true, ..Self::NOTHING };

    pub fn and(self, other: Self) -> Self {
        Self {
            depth: self.depth.max(other.depth),
            data_only: self.data_only && other.data_only,
            members_only: self.members_only && other.members_only,
            repeated: self.repeated || other.repeated,
            sums: self.sums || other.sums,
            all_ranks: self.all_ranks || other.all_ranks,
            curves: self.curves || other.curves,
            triplets: self.triplets || other.triplets,
            coranking: self.coranking || other.coranking,
            training: self.training.or(other.training),
        }
    }

    pub(super) fn sorts(self) -> bool {
        self.all_ranks || self.curves || self.triplets || self.coranking || self.depth > COUNTING_DEPTH
    }
}

/// A near neighbour in one space, as the other space sees it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Link {
    pub index: u32,
    /// Its rank in the other space.
    pub rank: u32,
    /// Its distance in the space where it is near, and in the other.
    pub here: f64,
    pub there: f64,
}

/// What the pass found for one row of one map.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Row {
    /// Its nearest in the data, and in the map, in order.
    pub in_data: Vec<Link>,
    pub in_map: Vec<Link>,
    /// The distance of the nearest point past those lists, in the data and in the map.
    pub beyond: [Option<f64>; 2],
    /// Over the later rows when all rows are scored, else over all rows.
    pub sums: Sums,
    pub auc: f64,
    pub triplets: f64,
}

/// What the pass found for one map.
#[derive(Serialize, Deserialize)]
pub(crate) struct Survey {
    pub rows: Vec<Row>,
    pub totals: Totals,
    pub training: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Totals {
    /// By the larger of a pair's two ranks: the pairs, and those the map ranks later less earlier.
    pub overlaps: Vec<[i64; 2]>,
    pub coranking: Coranking,
}

pub(crate) fn survey(
    data: &Space,
    maps: &[&Space],
    rows: &[usize],
    needs: Needs,
    run: &Run,
) -> Result<Vec<Survey>> {
    survey_part(data, maps, rows, rows.len() < data.len(), needs, run)
}

/// The pass over some of the scored rows, which as a whole are a sample or not.
pub(crate) fn survey_part(
    data: &Space,
    maps: &[&Space],
    rows: &[usize],
    sampled: bool,
    needs: Needs,
    run: &Run,
) -> Result<Vec<Survey>> {
    let (n, sorts) = (data.len(), needs.sorts());
    let kept = 2 * needs.depth * size_of::<Link>() + size_of::<Row>();
    let cells = |space: &Space| space.width().map_or(0, |width| width * n);
    let copies = if sorts {
        16
    } else if needs.sums {
        20
    } else {
        12
    };
    let held = copies * (cells(data) + maps.iter().map(|map| cells(map)).sum::<usize>())
        + maps.len() * rows.len() * kept;
    run.afford("scoring", (held + 60 * n) as f64)?;
    if let Some(executor) = &run.row_executor {
        return crate::remote::rows::split(&**executor, data, maps, rows, needs, run);
    }
    super::pass::survey(data, maps, rows, (sampled, run.memory as usize - held), needs, run)
}

impl Totals {
    pub(super) fn new(n: usize, needs: Needs) -> Self {
        Self {
            overlaps: vec![[0; 2]; if needs.curves { n } else { 0 }],
            coranking: Coranking::new(if needs.coranking { n } else { 0 }),
        }
    }
}

//! What the measures want from the shared pass.

use serde::{Deserialize, Serialize};

/// Past this many neighbours, sorting a row is cheaper than counting each one's rank.
const MAX_COUNTED_DEPTH: usize = 100;

/// What one measure, or a set of them, wants from the pass.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Needs {
    /// How many nearest neighbours, in each space.
    pub depth: usize,
    /// Whether k is only for the neighbours in the data, which are known without this pass.
    pub data_only: bool,
    /// Whether only the sets of nearest neighbours matter, and not how far the other space ranks the rest.
    pub members_only: bool,
    /// Whether more maps will follow, so that the data's ranks are worth caching.
    pub repeated: bool,
    /// The sums of distances from which the stresses are made.
    pub sums: bool,
    /// The ranks of whole rows, as `auc_r_nx` takes them.
    pub all_ranks: bool,
    /// The overlap of the neighbourhoods at every size.
    pub curves: bool,
    /// The share of each row's triplets that keep their order.
    pub triplets: bool,
    /// The co-ranking matrix.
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

    /// What both want.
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

    /// Whether whole rows must be sorted by distance.
    pub(super) fn sorts(self) -> bool {
        self.all_ranks || self.curves || self.triplets || self.coranking || self.depth > MAX_COUNTED_DEPTH
    }
}

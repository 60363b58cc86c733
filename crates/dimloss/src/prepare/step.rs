//! What a preparation step is.

use super::context::Context;
use super::table::RawTable;
use crate::error::Result;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

/// What the reference says of a step, and what other code must know of it.
#[derive(Clone, Copy)]
pub(crate) struct About {
    pub id: &'static str,
    pub summary: &'static str,
    pub suits: &'static str,
    pub new_rows: &'static str,
    pub peers: Option<&'static str>,
    pub encodes_categories: bool,
    pub reads_sparse: bool,
    /// Whether what it does to a row depends on the other rows.
    pub learns: bool,
    /// Whether the columns that it leaves are on one footing, so that a dominant one is no fault.
    pub settles_units: bool,
    /// Whether the columns that it leaves are principal components.
    pub makes_components: bool,
}

impl About {
    /// A step that takes each row alone.
    pub const ROW_BY_ROW: Self = Self {
        id: "",
        summary: "",
        suits: "",
        new_rows: "the same arithmetic",
        peers: None,
        encodes_categories: false,
        reads_sparse: false,
        learns: false,
        settles_units: true,
        makes_components: false,
    };
}

/// A step's parameters.
pub(crate) trait Step: DeserializeOwned + JsonSchema {
    const ABOUT: About;
    /// What the step learns. Saved models store it, by the names of its fields.
    type Fitted: Apply;

    /// Learns from the table, and prepares it exactly as [`Apply::apply`] will prepare these rows.
    fn fit(self, table: &mut RawTable, context: &mut Context) -> Result<Self::Fitted>;
}

pub(crate) trait Apply: Sized {
    /// Prepares each row alone.
    fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()>;

    /// Prepares the table that it was learnt from, and records that `action`.
    fn applied(self, table: &mut RawTable, context: &mut Context, action: impl Into<String>) -> Result<Self> {
        self.apply(table, context)?;
        context.actions.push(action.into());
        Ok(self)
    }
}

//! Says which of the things that maps show are in their data.

use super::score::{Purpose, ScoreRequest};
use crate::axes::NamedAxes;
use crate::failure::Result;
use crate::front_end::FrontEnd;
use crate::text::audit_text;
use dimloss::{MapAudit, Score};
use serde::Serialize;
use std::collections::BTreeMap;

pub struct AuditRequest {
    /// An audit scores its maps too, and has the same options. Its `pointwise` file gains the audit's columns.
    pub maps: ScoreRequest,
}

/// The serialised fields are keys of the public JSON.
#[derive(Serialize)]
pub struct AuditOutput {
    pub k: usize,
    pub maps: Vec<AuditedMap>,
    /// How the data was read.
    pub notes: Vec<String>,
    /// The data's name, shape and label, in one line.
    #[serde(skip)]
    pub headline: String,
    /// The data's rows.
    #[serde(skip)]
    pub rows: dimloss_io::Rows,
    /// The report, if it was to be kept.
    #[serde(skip)]
    pub page: Option<String>,
}

#[derive(Serialize)]
pub struct AuditedMap {
    #[serde(flatten)]
    pub audit: MapAudit,
    pub dims: usize,
    pub scores: BTreeMap<String, Score>,
    /// `None` unless the map is linear.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axes: Option<NamedAxes>,
}

impl AuditedMap {
    /// The audit as plain text, and then the axes.
    pub fn text(&self) -> String {
        audit_text(&self.audit)
            + &self.axes.as_ref().map(|axes| format!("\n{}", axes.table())).unwrap_or_default()
    }
}

impl AuditRequest {
    pub fn execute(&self, front_end: &dyn FrontEnd) -> Result<AuditOutput> {
        let scored = self.maps.assess(Purpose::Audit, front_end)?;
        let maps = scored.audits.into_iter().zip(scored.scores.maps).zip(scored.axes).map(
            |((mut audit, scores), axes)| {
                audit.notes.splice(0..0, scores.notes);
                AuditedMap { audit, dims: scores.dims, scores: scores.scores, axes }
            },
        );
        Ok(AuditOutput {
            k: scored.scores.k,
            maps: maps.collect(),
            notes: scored.notes,
            headline: scored.headline,
            rows: scored.rows,
            page: scored.page,
        })
    }
}

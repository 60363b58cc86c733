//! What a report shows of a data set beyond its scores.

use dimloss::diagnosis::{Diagnosis, Lead};
use dimloss::study::Verdict;
use dimloss::{MeasureSpec, Purpose, Topics};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

/// One data set's maps and their diagnosis, with the row ids, labels, warnings and commands that a front
/// end adds. Results folders store this, so its field names must not change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Details {
    pub(crate) diagnosis: Diagnosis,
    /// The best map by each measure, and those tied with it.
    pub(crate) leads: Vec<Lead>,
    /// The id of each row that `diagnosis` places in the maps.
    pub(crate) ids: Vec<String>,
    pub(crate) label: Option<LabelColumn>,
    /// Warnings that are shown beside the verdict.
    pub warnings: Vec<String>,
    /// A method, a dimension, and the command that makes that map.
    pub commands: Vec<(String, usize, String)>,
    /// What the results' notes are about. The first release stored none.
    #[serde(default)]
    pub topics: Topics,
    /// The audits of some of the maps, which they match by name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub audits: Vec<dimloss::MapAudit>,
}

/// The column that gives each row a class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LabelColumn {
    pub column: String,
    /// The classes in order of first appearance, as the diagnosis has them. If some rows are unlabelled,
    /// an empty name for those follows.
    pub classes: Vec<String>,
    /// Each point's class, as an index into `classes`.
    #[serde(rename = "of")]
    pub class_of: Vec<usize>,
}

impl Details {
    /// `ids` and the `label` column's cells have one entry for each row of the data.
    pub fn new(
        diagnosis: Diagnosis,
        leads: &[Lead],
        ids: &[String],
        label: Option<(&str, &[String])>,
    ) -> Self {
        let label = label.map(|(column, cells)| {
            let (unlabelled, labelled): (Vec<_>, Vec<_>) = cells.iter().partition(|cell| cell.is_empty());
            let classes: IndexSet<&String> = labelled.into_iter().chain(unlabelled).collect();
            LabelColumn {
                column: column.into(),
                class_of: diagnosis
                    .placed
                    .iter()
                    .filter_map(|&row| classes.get_index_of(&cells[row]))
                    .collect(),
                classes: classes.into_iter().cloned().collect(),
            }
        });
        let ids = diagnosis.placed.iter().map(|&row| ids[row].clone()).collect();
        Self { diagnosis, leads: leads.into(), ids, label, ..Self::default() }
    }

    /// Whether the lists' lengths and indices agree. Check this on details that were read from a file.
    pub fn is_whole(&self) -> bool {
        let points = self.diagnosis.placed.len();
        let fits = |label: &LabelColumn| {
            label.class_of.len() == points && label.class_of.iter().all(|&class| class < label.classes.len())
        };
        (self.diagnosis.is_whole() || self.diagnosis.maps.is_empty())
            && self.ids.len() == points
            && self.label.as_ref().is_none_or(fits)
    }

    /// The command that makes a map again, unless the map was made outside dimloss.
    pub fn command(&self, method: &str, dims: usize) -> Option<&str> {
        let (.., command) = self.commands.iter().find(|(name, at, _)| name == method && *at == dims)?;
        Some(command)
    }

    pub(crate) fn lead(&self, measure: &str, dims: Option<usize>) -> Option<&Lead> {
        self.leads.iter().find(|lead| lead.measure == measure && lead.dims == dims)
    }

    /// The best map for distances, which is advised beside a verdict by any other measure.
    pub fn lead_for_distances(&self, verdict: &Verdict) -> Option<&Lead> {
        let measure = MeasureSpec::for_purpose(Purpose::Distances)?;
        self.lead(measure.as_str(), Some(verdict.dims)).filter(|lead| lead.measure != verdict.by)
    }
}

impl LabelColumn {
    /// Whether the entry `class` of `classes` stands for the unlabelled rows.
    pub fn is_unlabelled(&self, class: usize) -> bool {
        self.classes[class].is_empty()
    }

    /// A class's name, as it is shown.
    pub fn name(&self, class: usize) -> &str {
        if self.is_unlabelled(class) { "no label" } else { &self.classes[class] }
    }

    /// The classes' indices in display order: numeric names by value, the others as text, and then the
    /// unlabelled rows.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.classes.len()).collect();
        order.sort_by(|&a, &b| crate::words::class_order(&self.classes[a], &self.classes[b]));
        order.sort_by_key(|&class| self.is_unlabelled(class));
        order
    }
}

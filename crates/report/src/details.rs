//! What a report shows of a data set beyond its scores.

use dimloss::diagnosis::{Diagnosis, Lead};
use dimloss::study::Verdict;
use dimloss::{Cells, Column, MapAudit, MeasureSpec, Purpose, Topics};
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
    pub(crate) audits: Vec<MapAudit>,
    /// What each of `audits` says of the points.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    point_audits: Vec<PointAudits>,
    /// The columns that the user asked to colour by.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) columns: Vec<ColourColumn>,
}

/// A column's cells, one for each point of the diagnosis.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum ColourColumn {
    Numbers { name: String, values: Vec<Option<f64>> },
    Categories(LabelColumn),
}

/// One map's audit, with an entry for each point of the diagnosis. Islands and groups count from 1, and 0 is none.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PointAudits {
    pub islands: Vec<usize>,
    pub groups: Vec<usize>,
    /// `None` for a row outside the audit's sample.
    pub dubious: Vec<Option<bool>>,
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
        let label = label.map(|(column, cells)| LabelColumn::new(column, cells, &diagnosis.placed));
        let ids = diagnosis.placed.iter().map(|&row| ids[row].clone()).collect();
        Self { diagnosis, leads: leads.into(), ids, label, ..Self::default() }
    }

    /// Lets the page colour by a column, which has a cell for each row of the data. The label needs no adding.
    pub fn add_column(&mut self, Column { name, cells }: &Column) {
        let placed = &self.diagnosis.placed;
        match cells {
            _ if self.label.as_ref().is_some_and(|label| label.column == *name) => {}
            Cells::Numbers(cells) => {
                let values = placed.iter().map(|&row| Some(cells[row]).filter(|value| value.is_finite()));
                self.columns.push(ColourColumn::Numbers { name: name.clone(), values: values.collect() });
            }
            Cells::Categories(cells) => {
                self.columns.push(ColourColumn::Categories(LabelColumn::new(name, cells, placed)));
            }
        }
    }

    /// Takes the audits of some of the maps. Their rows are not stored, so what they say of the points is kept.
    pub fn set_audits(&mut self, audits: Vec<MapAudit>) {
        let of_points = |audit: &MapAudit| {
            let rows = || self.diagnosis.placed.iter().map(|&row| audit.rows.get(row));
            PointAudits {
                islands: rows().map(|row| row.map_or(0, |row| row.island)).collect(),
                groups: rows().map(|row| row.and_then(|row| row.group).unwrap_or(0)).collect(),
                dubious: rows().map(|row| row?.dubious).collect(),
            }
        };
        self.point_audits = audits.iter().map(of_points).collect();
        self.audits = audits;
    }

    pub(crate) fn audit_of(&self, name: &str, dims: usize) -> Option<(&MapAudit, &PointAudits)> {
        let has_dims =
            |audit: &MapAudit| audit.islands.first().is_some_and(|island| island.centre.len() == dims);
        self.audits.iter().zip(&self.point_audits).find(|(audit, _)| audit.name == name && has_dims(audit))
    }

    /// Whether the lists' lengths and indices agree. Check this on details that were read from a file.
    pub fn is_whole(&self) -> bool {
        let points = self.diagnosis.placed.len();
        let fits = |label: &LabelColumn| {
            label.class_of.len() == points && label.class_of.iter().all(|&class| class < label.classes.len())
        };
        let covers_points = |own: &PointAudits| {
            [own.islands.len(), own.groups.len(), own.dubious.len()] == [points; 3]
                && own.islands.iter().chain(&own.groups).all(|&number| number <= points)
        };
        (self.diagnosis.is_whole() || self.diagnosis.maps.is_empty())
            && self.ids.len() == points
            && self.label.as_ref().is_none_or(fits)
            && self.point_audits.iter().all(covers_points)
            && self.columns.iter().all(|column| match column {
                ColourColumn::Numbers { values, .. } => values.len() == points,
                ColourColumn::Categories(categories) => fits(categories),
            })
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
    /// `cells` has an entry for each row of the data, and `placed` is each point's row.
    fn new(column: &str, cells: &[String], placed: &[usize]) -> Self {
        let (unlabelled, labelled): (Vec<_>, Vec<_>) = cells.iter().partition(|cell| cell.is_empty());
        let classes: IndexSet<&String> = labelled.into_iter().chain(unlabelled).collect();
        Self {
            column: column.into(),
            class_of: placed.iter().filter_map(|&row| classes.get_index_of(&cells[row])).collect(),
            classes: classes.into_iter().cloned().collect(),
        }
    }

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

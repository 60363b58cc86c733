//! How maps are to be audited, and the steps of an audit.

use super::dubious::Structureless;
use super::findings::{self, Scene};
use super::groups::Groups;
use super::groups::relation::{Evidence, links_per_row};
use super::islands::Picture;
use super::meaning::{self, Meaning};
use super::partition::{Partition, Plurality};
use super::results::{Audit, Island, MapAudit, RowAudit};
use super::sample::Sample;
use super::{coordinates, groups, memory};
use crate::error::{Fault, Result};
use crate::exec::memory::Demand;
use crate::numeric::stats::median;
use crate::scoring::options::{FOR_FEW_MAPS, dims_of, holding_inputs};
use crate::scoring::plan::map_space;
use crate::space::size::TableSize;
use crate::{Column, Dataset, Error, Matrix, Metric, Run, Sampling, Scoring};
use std::sync::Arc;

/// [`Sampling::Auto`] audits at most this many rows.
const AUTO_SAMPLE: usize = 20_000;
/// An island gives its group to the rows outside the sample if this share of its audited rows have that group.
const UNMIXED: f64 = 0.95;

/// How maps are to be audited: which of their islands, gaps, sizes, distances and strays are in the data.
///
/// ```
/// use dimloss::{Auditing, Dataset, FindingKind, Matrix, Run};
///
/// // An even grid of 20 by 20 rows, and a map that pulls its halves apart.
/// let grid = Matrix::from_fn(400, 2, |row, column| [row % 20, row / 20][column] as f64);
/// let torn = Matrix::from_fn(400, 2, |row, column| grid.row(row)[column] + (row / 200 * 10) as f64);
///
/// let audit = Auditing::new().run(&Dataset::new(grid)?, &[("torn", &torn)], &Run::new())?;
/// let map = &audit.maps[0];
/// assert_eq!((map.islands.len(), map.groups), (2, 1));
/// assert_eq!(map.findings[0].kind, FindingKind::FalseGap);
/// # Ok::<(), dimloss::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Auditing {
    /// The settings that are checked and defaulted as they are for scores.
    scoring: Scoring,
    row_names: Option<Arc<[String]>>,
    /// The columns of the file that the data leaves out.
    others: Arc<[Column]>,
    /// Whether to leave out what the map means.
    is_brief: bool,
}

/// What the audits of all the maps of one data set share.
struct Survey<'a> {
    data: &'a Dataset,
    sample: Sample<'a>,
    evidence: Evidence,
    groups: Groups,
    noise: Structureless,
}

impl Auditing {
    /// The default audit.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many of a row's neighbours decide whether it is dubious; 7 by default. No finding depends on it.
    pub fn k(self, k: usize) -> Self {
        Self { scoring: self.scoring.k(k), ..self }
    }

    /// Measures distance in the maps as [`Metric::Euclidean`] or [`Metric::Cosine`].
    pub fn map_metric(self, map_metric: Metric) -> Self {
        Self { scoring: self.scoring.map_metric(map_metric), ..self }
    }

    /// Chooses which rows are audited. [`Sampling::Auto`] takes at most 20,000. Unlike in scoring, the rows
    /// of a sample are compared only with one another.
    pub fn sampling(self, sampling: Sampling) -> Self {
        Self { scoring: self.scoring.sampling(sampling), ..self }
    }

    /// Compares the maps with these columns too, such as a batch or a year that the data leaves out.
    pub fn columns(self, others: Vec<Column>) -> Self {
        Self { others: others.into(), is_brief: false, ..self }
    }

    /// Audits at the k, map metric and sampling of `scoring`. It gives no features and no markers, unless
    /// [`Self::columns`] follows.
    #[doc(hidden)]
    pub fn like(scoring: &Scoring) -> Self {
        Self { scoring: scoring.clone(), is_brief: true, ..Self::default() }
    }

    /// Has the sentences call rows by these `names`, and not by their numbers from 1.
    #[doc(hidden)]
    pub fn row_names(self, names: Vec<String>) -> Self {
        Self { row_names: Some(names.into()), ..self }
    }

    /// Audits named maps, which share all the work on the data. Row i of a map is row i of the data.
    pub fn run(&self, data: &Dataset, maps: &[(&str, &Matrix)], run: &Run) -> Result<Audit, Error> {
        let run = &holding_inputs(data, maps, run);
        let mut audit = run.spelt(|| self.audit(data, maps, run))?;
        let results = maps.len() as f64 * memory::results(data.rows());
        super::noise::judge(data, &mut audit.maps, &run.holding(results).for_cell(0));
        Ok(audit)
    }

    /// Like [`Self::run`] but for the comparison with noise, in a `run` that already holds the data and the maps.
    pub(crate) fn audit(&self, data: &Dataset, maps: &[(&str, &Matrix)], run: &Run) -> Result<Audit> {
        let k = self.checked_k(data.rows())?;
        let table =
            TableSize { distinct: data.space.duplicates().distinct.len(), ..TableSize::of(&data.space) };
        let demand = self.demand(table, &dims_of(maps))?;
        run.afford("the audit", demand.total())?;
        let run = &data.space.make_room(demand, run);

        let sample = Sample::new(&data.space, self.sample_size(), run);
        let (space, n) = (sample.space(), sample.len());
        let neighbors = space.neighbors(links_per_row(n), run)?;
        let evidence = Evidence::new(neighbors, coordinates::leading(space, run)?, &sample.copies);
        run.begin("groups", 1);
        let groups = groups::find(&evidence, |rows| sample.count(rows), run);
        run.advance(1);
        let noise = Structureless::like(&evidence.coordinates.values, k.min(n - 1), run)?;
        let survey = Survey { data, sample, evidence, groups, noise };
        let of_map = |&(name, map): &(&str, &Matrix)| {
            self.of_map(&survey, name, map, k, run).map_err(|fault: Fault| fault.about(name))
        };
        Ok(Audit { k, maps: maps.iter().map(of_map).collect::<Result<_>>()? })
    }

    /// The memory that an audit of a `table` needs, for maps of these `dims`.
    pub(crate) fn demand(&self, table: TableSize, dims: &[usize]) -> Result<Demand> {
        Ok(memory::demand(table, self.sample_size(), self.checked_k(table.rows)?, dims))
    }

    fn checked_k(&self, rows: usize) -> Result<usize> {
        Ok(self.scoring.resolve(rows, false, FOR_FEW_MAPS, None)?.k)
    }

    fn sample_size(&self) -> usize {
        match self.scoring.sampling {
            Sampling::Auto => AUTO_SAMPLE,
            Sampling::Exact => usize::MAX,
            Sampling::Rows(count) => count,
        }
    }

    fn of_map(&self, survey: &Survey, name: &str, map: &Matrix, k: usize, run: &Run) -> Result<MapAudit> {
        let Survey { data, sample, evidence, groups: Groups { apart: groups, touching }, noise } = survey;
        let whole = map_space(map.clone(), data.rows(), self.scoring.map_metric)?;
        let picture = Picture::new(data.space.sibling(whole.values().select_rows(&sample.rows)), run)?;
        let (islands, nearest) =
            (picture.islands(run)?, picture.nearest_audited(whole.values(), &sample.rows, run));
        let mut sizes = vec![0; islands.len()];
        nearest.iter().filter_map(|&at| islands.of[at]).for_each(|island| sizes[island] += 1);
        let islands = islands.largest_first(|island, _| sizes[island]);
        let members = Partition::by_key(nearest.iter().map(|&at| islands.of[at]));

        let neighbors = match k.min(sample.len() - 1) {
            k if k > links_per_row(sample.len()) => sample.space().neighbors(k, run)?,
            _ => evidence.neighbors.clone(),
        };
        let dubious = noise.dubious_rows(picture.space.values(), &neighbors, run);
        let main_group = |rows: &Vec<usize>| Plurality::of(rows.iter().filter_map(|&row| groups.of[row]));
        let main_groups: Vec<Plurality> = islands.parts.iter().filter_map(main_group).collect();
        let of_row = |(row, &island): (usize, &usize)| {
            let (place, main) = (sample.place_of(row), main_groups[island]);
            let group = place.map_or((main.share >= UNMIXED).then_some(main.key), |at| groups.of[at]);
            RowAudit {
                island: island + 1,
                group: group.map(|at| at + 1),
                dubious: place.map(|at| dubious[at]),
            }
        };
        let mut rows = Vec::with_capacity(data.rows());
        rows.extend(members.of.iter().flatten().enumerate().map(of_row));

        let scene = Scene {
            sample,
            evidence,
            groups,
            touching,
            picture: &picture,
            islands: &islands,
            members: &members,
            labels: data.space.labels().ok(),
            row_names: self.row_names.as_deref(),
        };
        let island = |(at, members): (usize, &Vec<usize>)| Island {
            id: at + 1,
            rows: members.len(),
            group: main_groups[at].key + 1,
            label: scene
                .main_class(members.iter().copied())
                .filter(|class| class.is_majority())
                .map(|class| class.name.into()),
            centre: (0..map.columns())
                .filter_map(|column| {
                    median(&mut Vec::from_iter(members.iter().map(|&row| map[(row, column)])))
                })
                .collect(),
        };
        let told = findings::tell(&scene, run);
        let Meaning { features, markers, note } = match self.is_brief {
            true => Meaning::default(),
            false => meaning::explain(data, &self.others, whole.values(), &rows, run)?,
        };
        Ok(MapAudit {
            name: name.into(),
            islands: members.parts.iter().enumerate().map(island).collect(),
            groups: groups.len(),
            summary: told.summary,
            findings: told.findings,
            confirmed: told.confirmed,
            made_up_strays: told.made_up_strays,
            features,
            markers,
            dubious: rows.iter().filter(|row| row.dubious == Some(true)).count(),
            notes: sample.note().into_iter().chain(told.notes).chain([noise.note()]).chain(note).collect(),
            rows,
        })
    }
}

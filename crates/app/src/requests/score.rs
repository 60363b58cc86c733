//! Scores maps made by any tool.

use crate::axes::NamedAxes;
use crate::failure::{Failure, Result};
use crate::front_end::{Context, FrontEnd};
use crate::loading::{Loaded, distinct_names};
use crate::options::{InputOptions, RunOptions, ScoringOptions, recorded_map_reading};
use crate::outputs::{Content, check_outputs};
use crate::reporting;
use crate::setting::Setting;
use crate::text::audit::false_gap_caution;
use crate::text::headline;
use crate::text::scores::side_by_side;
use dimloss::{Auditing, MapAudit, Matrix, MeasureSpec, Scores, Work, note};
use dimloss_io::{Batch, Folder, Keep, MapOptions, Rows, Source, pointwise_csv};
use dimloss_report::{Assessment, Details, Format, Report};
use indexmap::IndexSet;
use serde::Serialize;
use serde_json::json;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub struct ScoreRequest {
    pub data: Source,
    pub maps: Vec<Source>,
    /// A CSV file for each row's own scores.
    pub pointwise: Option<PathBuf>,
    /// An HTML file for the report. The figures go to a folder beside it.
    pub report: Option<PathBuf>,
    pub keeps: Kept,
    /// The formats in which the report's figures are written, besides SVG.
    pub figures: Vec<Format>,
    /// The columns by which the report can colour the maps.
    pub color: Vec<String>,
    pub scoring: ScoringOptions,
    pub joining: MapOptions,
    pub input: InputOptions,
    pub run: RunOptions,
}

/// What the output holds in memory, whether or not it is written to a file.
#[derive(Clone, Copy, Default)]
pub struct Kept {
    /// Each row's own scores.
    pub rows: bool,
    /// The report.
    pub page: bool,
}

/// The serialised fields are keys of the public JSON.
#[derive(Serialize)]
pub struct ScoreOutput {
    #[serde(flatten)]
    pub scores: Scores,
    /// How the data was read.
    pub notes: Vec<String>,
    /// The measures, in the order asked for and each once.
    #[serde(skip)]
    pub measures: Vec<MeasureSpec>,
    /// The data's name, shape and label, in one line.
    #[serde(skip)]
    pub headline: String,
    /// What the scores do not show: a sentence for each audited map that has false gaps.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cautions: Vec<String>,
    /// The maps' audits. Scores are audited only where they rank several maps, or go into a report.
    #[serde(skip)]
    pub audits: Vec<MapAudit>,
    /// For an audit, each map's axes if it is linear.
    #[serde(skip)]
    pub axes: Vec<Option<NamedAxes>>,
    /// The data's rows.
    #[serde(skip)]
    pub rows: Rows,
    /// The report, if it was to be kept.
    #[serde(skip)]
    pub page: Option<String>,
}

impl ScoreOutput {
    /// The scores side by side, and the cautions. `on_curves` tells where the curves are, if there are any.
    pub fn text(&self, on_curves: &str) -> String {
        let cautions = String::from_iter(self.cautions.iter().map(|caution| format!("\n{caution}\n")));
        format!("{}\n\n{}{cautions}", self.headline, side_by_side(&self.scores, &self.measures, on_curves))
    }
}

/// The command for which maps are scored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Score,
    Audit,
}

impl ScoreRequest {
    pub fn execute(&self, front_end: &dyn FrontEnd) -> Result<ScoreOutput> {
        self.assess(Purpose::Score, front_end)
    }

    /// Scores and audits the maps, and writes the files.
    pub(super) fn assess(&self, purpose: Purpose, front_end: &dyn FrontEnd) -> Result<ScoreOutput> {
        self.check(front_end)?;
        let is_pointwise = self.pointwise.is_some() || self.keeps.rows;
        let scoring = self.scoring.scoring().pointwise(is_pointwise);
        let work = match purpose {
            Purpose::Score => Work::Score { scoring, maps: self.maps.len() },
            Purpose::Audit => Work::Audit { scoring, maps: self.maps.len() },
        };
        let context =
            Context::new(front_end, &self.run).for_work(work).holding(reporting::export_bytes(&self.figures));
        let input = self.input.keeping(if purpose == Purpose::Audit {
            Keep::Others(self.color.clone())
        } else {
            Keep::only(&self.color)
        });
        let (loaded, maps) = Loaded::read_with_maps(
            &self.data,
            &self.data.name(),
            &input,
            &self.maps,
            &self.joining,
            &context,
        )?;
        let names = distinct_names(&self.maps);
        let context = context.holding(loaded.bytes());
        let named: Vec<_> =
            names.iter().zip(&maps).map(|(name, map)| (name.as_str(), &map.coordinates)).collect();

        let (data, scoring) = (&loaded.data, self.scoring.scoring());
        let mut scores = scoring.clone().pointwise(is_pointwise).run(data, &named, &context.run)?;
        for (scored, map) in scores.maps.iter_mut().zip(&maps) {
            map.tell(&scored.name, &context);
            context.notes(&scored.name, &scored.notes);
            scored.notes.splice(0..0, map.messages());
        }
        let audits = self.audit(purpose, &loaded, &named, &context)?;
        let axes_of = |&(name, map): &(&str, &Matrix)| {
            NamedAxes::of_given_map(data, name, map, &context).unwrap_or_else(|failure| {
                context.warnings(name, &[failure.note().spelt(context.spelling)]);
                None
            })
        };
        let axes = named.iter().filter(|_| purpose == Purpose::Audit).map(axes_of).collect();
        let cautions: Vec<String> = audits.iter().filter_map(false_gap_caution).collect();
        let mut measures =
            self.scoring.measures.clone().unwrap_or_else(|| MeasureSpec::defaults(data.has_labels()));
        let mut seen = HashSet::new();
        measures.retain(|measure| seen.insert(measure.to_string()));
        let specs: Vec<String> = measures.iter().map(ToString::to_string).collect();
        let mut batch = Batch::default();
        if let Some(path) = &self.pointwise {
            let added = if purpose == Purpose::Audit { &audits[..] } else { &[] };
            batch.add(path, pointwise_csv(&scores.maps, added, &specs, &loaded.rows)?);
        }
        let (mut figures, mut page) = (None, None);
        if self.report.is_some() || self.keeps.page {
            let mut details =
                reporting::examine(&scoring, &loaded, &named, &scores.leads, &self.color, &context)?;
            details.topics = scores.topics(context.spelling);
            details.warnings.extend(cautions.iter().cloned());
            details.set_audits(audits.clone());
            (page, figures) = self.add_report(&mut batch, &loaded, &scores, &measures, &details)?;
        }
        figures.iter().for_each(|folder| reporting::tell_of(folder, front_end));
        batch.commit()?;
        let label = loaded.rows.label.as_ref().map(|label| label.name.as_str());
        let headline = headline(data.name(), data.rows(), data.features(), data.preparation(), label);
        let (notes, rows) = (loaded.messages(), loaded.rows);
        Ok(ScoreOutput { scores, notes, measures, headline, cautions, audits, axes, rows, page })
    }

    /// The maps' audits, if the purpose calls for them. Scores stand even if their audit cannot be made.
    fn audit(
        &self,
        purpose: Purpose,
        loaded: &Loaded,
        maps: &[(&str, &Matrix)],
        context: &Context,
    ) -> Result<Vec<MapAudit>> {
        if purpose == Purpose::Score && maps.len() == 1 && self.report.is_none() {
            return Ok(Vec::new());
        }
        // A sample that suits the means of scores would be too thin to show a gap.
        let sample = self.scoring.sample.filter(|_| purpose == Purpose::Audit);
        let scoring = ScoringOptions { sample, ..self.scoring.clone() }.scoring();
        let mut auditing = Auditing::like(&scoring).row_names(loaded.rows.names()?);
        if purpose == Purpose::Audit {
            auditing = auditing.columns(loaded.unused_columns());
        }
        match auditing.run(&loaded.data, maps, &context.run) {
            Ok(audit) => {
                if purpose == Purpose::Audit {
                    let notes = audit.maps.iter().flat_map(|map| map.notes.iter().cloned());
                    context.notes(loaded.data.name(), &Vec::from_iter(IndexSet::<String>::from_iter(notes)));
                }
                Ok(audit.maps)
            }
            Err(error) if purpose == Purpose::Score => {
                context.notes(
                    loaded.data.name(),
                    &[format!("the maps were not checked for false gaps: {error}")],
                );
                Ok(Vec::new())
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Refuses, before any work, a file that could not or must not be written.
    fn check(&self, front_end: &dyn FrontEnd) -> Result<()> {
        let of_report = [
            (Setting::Figures, !self.figures.is_empty()),
            (Setting::Color, !self.color.is_empty() && !self.keeps.page),
        ];
        if let Some((setting, _)) =
            of_report.into_iter().find(|&(_, is_given)| is_given && self.report.is_none())
        {
            return Err(Failure::Usage(note!("{} needs {}", setting, Setting::Report.word("FILE"))));
        }
        let outputs = [
            (Content::Pointwise, &self.pointwise),
            (Content::Page, &self.report),
            (Content::Figures, &self.report.as_deref().map(figures_folder)),
        ];
        check_outputs(front_end, &self.input.files(self.maps.iter().chain([&self.data])), &outputs)
    }

    /// Returns the page if it is kept. If it is written, adds it and its figures to the batch, and returns their folder.
    fn add_report(
        &self,
        batch: &mut Batch,
        loaded: &Loaded,
        scores: &Scores,
        measures: &[MeasureSpec],
        details: &Details,
    ) -> Result<(Option<String>, Option<Folder>)> {
        let settings = [
            ("version", json!(env!("CARGO_PKG_VERSION"))),
            ("data", json!(self.data.given())),
            ("maps", self.maps.iter().map(Source::given).collect()),
            ("measures", measures.iter().map(MeasureSpec::as_str).collect()),
            ("k", json!(scores.k)),
            ("seed", json!(self.run.seed)),
            ("memory", json!(self.run.memory)),
            ("map_metric", json!(self.scoring.map_metric)),
            ("sample", json!(self.scoring.sample)),
            ("exact", json!(self.scoring.exact)),
        ];
        let input = self.input.recorded().map(|(name, value)| (name, json!(value)));
        let columns = Some(&self.joining.columns).filter(|columns| !columns.is_empty());
        let of_maps =
            recorded_map_reading(&self.joining).into_iter().map(|(name, value)| (name, json!(value)));
        let of_maps =
            columns.map(|columns| ("map_columns".into(), json!(columns))).into_iter().chain(of_maps);
        let assessment = Assessment {
            data: &loaded.data,
            scale: loaded.data.scale(),
            metric: self.input.metric,
            notes: &loaded.messages(),
            measures,
            scores,
            settings: settings
                .into_iter()
                .chain(input)
                .map(|(name, value)| (name.into(), value))
                .chain(of_maps)
                .collect(),
        };
        let report = Report::of_assessment(&assessment, details);
        let html = report.html();
        let page = self.keeps.page.then(|| html.clone());
        let Some(path) = &self.report else { return Ok((page, None)) };
        let folder = Folder::lock(&figures_folder(path))?;
        batch.add(path, html.into_bytes());
        reporting::save_figures(batch, &folder, "", &report.figures(), &self.figures)?;
        Ok((page, Some(folder)))
    }
}

fn figures_folder(page: &Path) -> PathBuf {
    let mut folder = page.with_extension("").into_os_string();
    folder.push("-figures");
    folder.into()
}

//! Draws one map as a figure for a paper.

use crate::axes::NamedAxes;
use crate::failure::{Failure, Result};
use crate::front_end::{Context, FrontEnd};
use crate::loading::Loaded;
use crate::options::{InputOptions, RunOptions};
use crate::outputs::{Content, check_outputs};
use crate::reporting;
use crate::setting::Setting;
use dimloss::{Cells, Column, Dataset, Matrix, feature_slopes, note};
use dimloss_io::{Batch, Keep, MapOptions, Rows, Source};
use dimloss_report::words::{counted, variance_share};
use dimloss_report::{Arrow, ExportError, Exporter, Figure, Format, ScatterPlot};
use serde::Serialize;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// The widths that a figure may have, in millimetres.
const WIDTHS: RangeInclusive<f64> = 50.0..=500.0;
/// More arrows than this cannot be told apart.
const MAX_ARROWS: usize = 100;
/// An arrow that is shorter than this share of the longest has no visible direction.
const MIN_ARROW_SHARE: f64 = 0.02;
/// The differences of larger coordinates could overflow.
const MAX_COORDINATE: f64 = 1e150;

/// What the points are coloured by.
pub enum PointColours {
    Nothing,
    /// The label, if there is one.
    Label,
    /// The column of this name, in the data's file or in its sample sheet.
    Column(String),
    /// A cell for each row of the data.
    Given(Column),
}

impl PointColours {
    /// What a user means by this name, or by none.
    pub fn named(name: Option<String>) -> Self {
        name.map_or(Self::Label, |name| if name == "none" { Self::Nothing } else { Self::Column(name) })
    }

    fn column(&self, loaded: &Loaded) -> Result<Option<Column>> {
        let rows = &loaded.rows;
        Ok(match self {
            Self::Nothing => None,
            Self::Label => rows
                .label
                .clone()
                .map(|label| Column { name: label.name, cells: Cells::Categories(label.cells) }),
            Self::Column(name) => Some(loaded.column(name)?.clone()),
            Self::Given(Column { name, cells }) => {
                let cells = match cells {
                    Cells::Numbers(cells) => Cells::Numbers(of_kept_rows(cells, rows)?),
                    Cells::Categories(cells) => Cells::Categories(of_kept_rows(cells, rows)?),
                };
                Some(Column { name: name.clone(), cells })
            }
        })
    }
}

/// The `cells`, without those of any rows that were left out of the data.
fn of_kept_rows<T: Clone>(cells: &[T], rows: &Rows) -> Result<Vec<T>> {
    match (cells.len(), rows.count + rows.dropped.len()) {
        (given, _) if given == rows.count => Ok(cells.into()),
        (given, all) if given == all => {
            Ok(rows.places().into_iter().map(|place| cells[place].clone()).collect())
        }
        (given, all) => {
            Err(Failure::Usage(note!("{} has {given} values, and the data {all} rows", Setting::Color)))
        }
    }
}

pub struct PlotRequest {
    pub data: Source,
    pub map: Source,
    /// A PDF, SVG or PNG file.
    pub output: Option<PathBuf>,
    pub color: PointColours,
    /// Whether the points are named.
    pub names: bool,
    /// How many columns get an arrow.
    pub arrows: usize,
    /// The map's axes that run across and up, counted from 1.
    pub axes: [NonZeroUsize; 2],
    /// What an axis is called, before its number.
    pub axis_name: String,
    pub width_mm: f64,
    pub joining: MapOptions,
    pub input: InputOptions,
    pub run: RunOptions,
}

/// The serialised fields are keys of the public JSON.
#[derive(Serialize)]
pub struct PlotOutput {
    /// All the map's axes, if it is linear.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axes: Option<NamedAxes>,
    /// How the files were read, and what the figure leaves out.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub figure: Figure,
}

impl PlotRequest {
    pub const DEFAULT_AXES: [NonZeroUsize; 2] = [NonZeroUsize::MIN, NonZeroUsize::MIN.saturating_add(1)];
    pub const DEFAULT_AXIS_NAME: &str = "Axis";
    /// One column of most journals.
    pub const DEFAULT_WIDTH_MM: f64 = 85.0;

    pub fn execute(&self, front_end: &dyn FrontEnd) -> Result<PlotOutput> {
        self.check(front_end)?;
        let format = Vec::from_iter(self.output.as_deref().and_then(Format::of_path));
        let context = Context::new(front_end, &self.run).holding(reporting::export_bytes(&format));
        let (name, sources) = (self.map.name(), std::slice::from_ref(&self.map));
        let input = match &self.color {
            PointColours::Column(name) => self.input.keeping(Keep::Named(vec![name.clone()])),
            _ => self.input.clone(),
        };
        let (loaded, maps) =
            Loaded::read_with_maps(&self.data, &self.data.name(), &input, sources, &self.joining, &context)?;
        let (context, map) = (context.holding(loaded.bytes()), &maps[0]);
        map.tell(&name, &context);

        let plane = self.plane(&map.coordinates)?;
        let axes = NamedAxes::of_given_map(&loaded.data, &name, &map.coordinates, &context)?;
        let (mut notes, mut arrows) = (Vec::new(), Vec::new());
        if map.coordinates.columns() > 2 && self.axes == Self::DEFAULT_AXES {
            let all = map.coordinates.columns();
            notes.push(note!(
                "the figure shows the first 2 of its {all} axes; {} picks others",
                Setting::Axes
            ));
        }
        match &axes {
            _ if self.arrows == 0 => {}
            Some(axes) => arrows = self.longest_arrows(&loaded.data, &plane, &axes.columns, &context)?,
            None => notes.push(note!(
                "it is not a linear map of these columns, so {} draws nothing; if it is a PCA, read and prepare the \
                 data as it was for that",
                Setting::Arrows
            )),
        }
        let plot = ScatterPlot {
            points: plane.values().as_chunks().0.into(),
            axis_titles: self.axes.map(|axis| self.axis_title(axis, axes.as_ref())),
            colour: self.color.column(&loaded)?,
            names: if self.names { loaded.rows.names()? } else { Vec::new() },
            arrows,
            width_mm: self.width_mm,
        };
        let description = format!("A map of {}, of {}", loaded.data.name(), counted(plane.rows(), "row"));
        let (figure, left_out) = Figure::of_map(description, &plot);
        let notes = [context.spelling.all(&notes), left_out].concat();
        context.notes(&name, &notes);
        if let Some(path) = &self.output {
            save_figure(&figure, path)?;
        }
        Ok(PlotOutput { axes, notes: [loaded.messages(), map.messages(), notes].concat(), figure })
    }

    fn check(&self, front_end: &dyn FrontEnd) -> Result<()> {
        if !WIDTHS.contains(&self.width_mm) {
            let (least, most) = WIDTHS.into_inner();
            return Err(Failure::Usage(note!(
                "{} is in millimetres, from {least} to {most}",
                Setting::Width
            )));
        }
        if self.arrows > MAX_ARROWS {
            return Err(Failure::Usage(note!("{} can be at most {MAX_ARROWS}", Setting::Arrows)));
        }
        check_outputs(
            front_end,
            &self.input.files([&self.data, &self.map]),
            &[(Content::Figure, &self.output)],
        )
    }

    /// The two axes of the map that are drawn.
    fn plane(&self, map: &Matrix) -> Result<Matrix> {
        let (source, dims, [x, y]) = (&self.map, map.columns(), self.axes.map(usize::from));
        if dims < 2 {
            return Err(Failure::Run(note!("{source} has one axis, and a figure needs two; make a 2-D map")));
        }
        if x.max(y) > dims {
            return Err(Failure::Usage(note!(
                "{source} has {dims} axes, so {} cannot name axis {}",
                Setting::Axes,
                x.max(y)
            )));
        }
        let plane = Matrix::from_fn(map.rows(), 2, |row, axis| map[(row, [x, y][axis] - 1)]);
        if plane.values().iter().any(|value| value.abs() > MAX_COORDINATE) {
            return Err(Failure::Run(note!(
                "{source} has coordinates past {MAX_COORDINATE:e}; scale the map down"
            )));
        }
        Ok(plane)
    }

    fn axis_title(&self, axis: NonZeroUsize, axes: Option<&NamedAxes>) -> String {
        let share = axes.map(|named| format!(" ({})", variance_share(named.axes[axis.get() - 1].share)));
        let is_acronym = self.axis_name.chars().all(|letter| letter.is_ascii_uppercase());
        format!("{}{}{axis}{}", self.axis_name, if is_acronym { "" } else { " " }, share.unwrap_or_default())
    }

    /// The arrows of the columns that grow fastest across the `plane`.
    fn longest_arrows(
        &self,
        data: &Dataset,
        plane: &Matrix,
        columns: &[String],
        context: &Context,
    ) -> Result<Vec<Arrow>> {
        let slopes = feature_slopes(data, plane, &context.run)?;
        let named = columns.iter().zip(slopes.values().as_chunks().0);
        let mut arrows: Vec<Arrow> =
            named.map(|(name, &slopes)| Arrow { name: name.clone(), slopes }).collect();
        let length = |arrow: &Arrow| arrow.slopes[0].hypot(arrow.slopes[1]);
        arrows.sort_by(|a, b| length(b).total_cmp(&length(a)));
        arrows.truncate(self.arrows);
        let (asked, least) = (arrows.len(), MIN_ARROW_SHARE * length(&arrows[0]));
        arrows.retain(|arrow| length(arrow) > least);
        if arrows.len() < asked {
            context.notes(
                &self.map.name(),
                &[format!("only {} of the arrows are long enough to be seen", arrows.len())],
            );
        }
        Ok(arrows)
    }
}

/// Writes a figure in the format that the path's extension names.
pub fn save_figure(figure: &Figure, path: &Path) -> Result<()> {
    let format = Format::of_path(path)
        .ok_or_else(|| Failure::Usage(note!("{} must end in .pdf, .svg or .png", path.display())))?;
    let bytes = Exporter::default().export(figure, format).map_err(|error| {
        let cause = match error {
            ExportError::NoFont => "no font is installed; install one, or write SVG".into(),
            ExportError::Other(cause) => cause,
        };
        Failure::Run(note!("{} could not be drawn: {cause}", path.display()))
    })?;
    let mut batch = Batch::default();
    batch.add(path, bytes);
    Ok(batch.commit()?)
}

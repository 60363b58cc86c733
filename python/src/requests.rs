//! One function for each request: it builds the request from a [`Call`], and returns its output as Python's objects.

use crate::bridges::Bridge;
use crate::call::Call;
use crate::comparison::Comparison;
use crate::convert::{to_array, to_matrix, to_object};
use crate::errors::raised;
use crate::keywords::{Keywords, choice, number, path, positive, text, whole};
use crate::model::Model;
use crate::supervisor::supervise;
use dimloss::{Cells, Column, MapScores, MeasureSpec, Run};
use dimloss_app::text::printable;
use dimloss_app::{
    AuditRequest, CompareRequest, EmbedOutput, EmbedRequest, InspectRequest, Kept, ModelSource, NamedAxes,
    NamedMap, PlotRequest, PointColours, PrepareOutput, PrepareRequest, RefineRequest, ScoreOutput,
    ScoreRequest, TransformRequest, TuneRequest, values,
};
use dimloss_io::Rows;
use dimloss_report::Figure;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList};
use std::path::PathBuf;
use std::sync::Arc;

type Object<'py> = Bound<'py, PyAny>;

/// `customs` are the user's own methods, by name.
#[pyfunction]
pub fn compare(call: Call, customs: Vec<(String, Py<PyAny>)>) -> PyResult<Comparison> {
    let mut keywords = call.keywords()?;
    let mut request = CompareRequest {
        methods: keywords.list("methods", values::methods)?,
        dims: keywords.list("dims", values::dims)?,
        effort: keywords.value("effort", choice(values::EFFORTS))?,
        by: keywords.value("by", values::measure)?,
        focus: keywords.value("focus", text)?,
        max_loss: keywords.value("max_loss", number)?,
        repeats: keywords.value("repeats", whole)?,
        holdout: keywords.value("holdout", number)?,
        tune: keywords.value("tune", whole)?,
        paper: keywords.switch("paper")?,
        threshold: keywords.value("threshold", values::threshold)?,
        clusters: keywords.value("clusters", whole)?,
        trend: keywords.value("trend", values::trend)?,
        output: keywords.value("output", path)?,
        figures: keywords.figures()?,
        color: keywords.columns("color")?,
        scoring: keywords.scoring()?,
        joining: keywords.joining()?,
        input: keywords.input()?,
        run: keywords.run()?,
        data: call.datasets()?,
        maps: call.maps()?.into_iter().map(|source| NamedMap { name: source.name(), source }).collect(),
        customs: Vec::new(),
    };
    call.run(&keywords, Some(Run::cells_on), move |front_end| {
        let bridged = |(name, method)| (name, Bridge::new(method, &front_end.caller) as _);
        request.customs = customs.into_iter().map(bridged).collect();
        let output = request.execute(front_end)?;
        output.require_a_map()?;
        Ok(Comparison(Arc::new(output.comparison)))
    })
}

fn score_request(call: &Call, keywords: &mut Keywords, keeps: Kept) -> PyResult<ScoreRequest> {
    Ok(ScoreRequest {
        keeps,
        pointwise: keywords.value("pointwise", path)?,
        report: keywords.value("report", values::page)?,
        figures: keywords.figures()?,
        color: keywords.columns("color")?,
        scoring: keywords.scoring()?,
        joining: keywords.joining()?,
        input: keywords.input()?,
        run: keywords.run()?,
        data: call.only_dataset()?,
        maps: call.maps()?,
    })
}

/// The first columns of a table of the `chosen` rows: each one's `place` in the data, and its id or else its place
/// as the `index`.
fn row_index<'py>(
    py: Python<'py>,
    rows: &Rows,
    chosen: impl Iterator<Item = usize> + Clone,
) -> PyResult<Bound<'py, PyDict>> {
    let all = rows.places();
    let places = Vec::from_iter(chosen.clone().map(|row| all[row]));
    let columns = [("place", &places)].into_py_dict(py)?;
    match &rows.id {
        Some(id) => columns.set_item("index", Vec::from_iter(chosen.map(|row| &id.cells[row])))?,
        None => columns.set_item("index", places)?,
    }
    Ok(columns)
}

/// The columns of a map's pointwise scores. Neighbours go by their places in the data.
fn row_scores<'py>(py: Python<'py>, map: &MapScores, output: &ScoreOutput) -> PyResult<Bound<'py, PyDict>> {
    let columns = row_index(py, &output.rows, map.rows.iter().map(|scored| scored.row))?;
    for (at, measure) in output.measures.iter().enumerate() {
        let terms = Vec::from_iter(map.rows.iter().map(|scored| scored.terms[at]));
        if terms.iter().any(Option::is_some) {
            columns.set_item(measure.as_str(), terms)?;
        }
    }
    let places = output.rows.places();
    let placed = |rows: &[usize]| Vec::from_iter(rows.iter().map(|&row| places[row]));
    columns.set_item(
        "false_neighbors",
        Vec::from_iter(map.rows.iter().map(|row| placed(&row.false_neighbors))),
    )?;
    columns.set_item(
        "missing_neighbors",
        Vec::from_iter(map.rows.iter().map(|row| placed(&row.missing_neighbors))),
    )?;
    Ok(columns)
}

/// The audit as a dictionary, with its `format`, its `text`, its `html`, and the columns of its `rows`.
#[pyfunction]
pub fn audit<'py>(py: Python<'py>, call: Call) -> PyResult<Object<'py>> {
    let mut keywords = call.keywords()?;
    let request =
        AuditRequest { maps: score_request(&call, &mut keywords, Kept { page: true, rows: false })? };
    let output = call.run(&keywords, None, move |front_end| request.execute(front_end))?;
    let (audit, columns) = (&output.maps[0].audit, row_index(py, &output.rows, 0..output.rows.count)?);
    columns.set_item("island", Vec::from_iter(audit.rows.iter().map(|row| row.island)))?;
    columns.set_item("group", Vec::from_iter(audit.rows.iter().map(|row| row.group)))?;
    columns.set_item("dubious", Vec::from_iter(audit.rows.iter().map(|row| row.dubious)))?;
    let found = to_object(py, &output)?;
    found.set_item("format", dimloss::FORMAT)?;
    found.set_item("text", printable(&output.maps[0].text()))?;
    found.set_item("html", &output.page)?;
    found.set_item("rows", columns)?;
    Ok(found)
}

/// The scores as a dictionary, with the version of its layout under `format`, its `text`, and for each map the
/// columns of its `rows` if they were scored.
#[pyfunction]
pub fn score<'py>(py: Python<'py>, call: Call, keeps_rows: bool) -> PyResult<Object<'py>> {
    let mut keywords = call.keywords()?;
    let request = score_request(&call, &mut keywords, Kept { rows: keeps_rows, page: false })?;
    let output = call.run(&keywords, Some(Run::rows_on), move |front_end| request.execute(front_end))?;
    let scores = to_object(py, &output)?;
    scores.set_item("format", dimloss::FORMAT)?;
    scores.set_item("text", printable(&output.text("The curves and tables are in .curves.")))?;
    for (at, map) in output.scores.maps.iter().enumerate().filter(|(_, map)| !map.rows.is_empty()) {
        scores.get_item("maps")?.get_item(at)?.set_item("rows", row_scores(py, map, &output)?)?;
    }
    Ok(scores)
}

#[pyclass(frozen, get_all, module = "dimloss._core")]
pub struct Fit {
    map: Py<PyAny>,
    model: Py<Model>,
    params: Py<PyAny>,
    diagnostics: Py<PyAny>,
    axes: Py<PyAny>,
}

/// A list of `{share, loadings}`, or `None`. A wide table has too many loadings to pass through JSON.
fn axes_object<'py>(py: Python<'py>, axes: Option<&NamedAxes>) -> PyResult<Object<'py>> {
    let Some(NamedAxes { axes, columns }) = axes else { return Ok(py.None().into_bound(py)) };
    let (list, columns) = (PyList::empty(py), PyList::new(py, columns)?);
    for axis in axes {
        let entry = [("share", axis.share)].into_py_dict(py)?;
        entry.set_item("loadings", columns.iter().zip(&axis.loadings).into_py_dict(py)?)?;
        list.append(entry)?;
    }
    Ok(list.into_any())
}

#[pyfunction]
pub fn embed(py: Python, call: Call, init: Option<Object>) -> PyResult<Fit> {
    let mut keywords = call.keywords()?;
    let mut method = keywords.required("method", values::method)?;
    if let Some(start) = init {
        method = method.init(to_matrix(&start)?).map_err(raised)?;
    }
    let request = EmbedRequest {
        method,
        dims: keywords.value("dims", positive)?.unwrap_or(EmbedRequest::DEFAULT_DIMS),
        output: None,
        save: keywords.value("save", path)?,
        input: keywords.input()?,
        run: keywords.run()?,
        data: call.only_dataset()?,
    };
    let EmbedOutput { embedding, axes, model, .. } =
        call.run(&keywords, None, move |front_end| request.execute(front_end))?;
    Ok(Fit {
        map: to_array(py, &embedding.coordinates)?.unbind(),
        model: Py::new(py, Model(Arc::new(model)))?,
        params: to_object(py, &embedding.params)?.unbind(),
        diagnostics: to_object(py, &embedding.diagnostics)?.unbind(),
        axes: axes_object(py, axes.as_ref())?.unbind(),
    })
}

/// The prepared numbers, the names of their columns, and the ids of their rows if they have any.
type Prepared<'py> = (Object<'py>, Vec<String>, Option<Vec<String>>);

/// The prepared table, and the model that prepares new rows alike.
#[pyfunction]
pub fn prepare<'py>(py: Python<'py>, call: Call) -> PyResult<(Prepared<'py>, Model)> {
    let mut keywords = call.keywords()?;
    let request = PrepareRequest {
        output: keywords.value("output", path)?,
        input: keywords.input()?,
        run: keywords.run()?,
        data: call.only_dataset()?,
    };
    let output = call.run(&keywords, None, move |front_end| request.execute(front_end))?;
    let PrepareOutput { data, rows, .. } = output;
    let prepared = (to_array(py, data.values())?, data.feature_names(), rows.id.map(|id| id.cells));
    Ok((prepared, Model(Arc::new(dimloss::Model::of_preparation(&data)))))
}

/// A value for each row, to colour it by.
#[derive(FromPyObject)]
pub enum GivenCells {
    Numbers(Vec<f64>),
    Categories(Vec<String>),
}

/// The figure as SVG, and the map's axes. `given` names and holds the colours' values, if they are no column.
#[pyfunction]
pub fn plot<'py>(
    py: Python<'py>,
    call: Call,
    given: Option<(String, GivenCells)>,
) -> PyResult<(String, Object<'py>)> {
    let mut keywords = call.keywords()?;
    let color = match given {
        Some((name, GivenCells::Numbers(cells))) => {
            PointColours::Given(Column { name, cells: Cells::Numbers(cells) })
        }
        Some((name, GivenCells::Categories(cells))) => {
            PointColours::Given(Column { name, cells: Cells::Categories(cells) })
        }
        None => PointColours::named(keywords.value("color", text)?),
    };
    let request = PlotRequest {
        output: keywords.value("output", path)?,
        color,
        names: keywords.switch("names")?,
        arrows: keywords.value("arrows", whole)?.unwrap_or(0),
        axes: keywords.value("axes", values::axes)?.unwrap_or(PlotRequest::DEFAULT_AXES),
        axis_name: keywords.value("axis_name", text)?.unwrap_or(PlotRequest::DEFAULT_AXIS_NAME.into()),
        width_mm: keywords.value("width", number)?.unwrap_or(PlotRequest::DEFAULT_WIDTH_MM),
        joining: keywords.joining()?,
        input: keywords.input()?,
        run: keywords.run()?,
        data: call.only_dataset()?,
        map: call.only_map()?,
    };
    let output = call.run(&keywords, None, move |front_end| request.execute(front_end))?;
    Ok((output.figure.svg, axes_object(py, output.axes.as_ref())?))
}

/// Writes the SVG that [`plot`] made, in the format that the path's extension names.
#[pyfunction]
pub fn save_figure(py: Python, svg: String, path: PathBuf) -> PyResult<()> {
    let figure = Figure { name: String::new(), svg, dpi: Figure::PRINT_DPI };
    supervise(py, None, move |_| dimloss_app::save_figure(&figure, &path).map_err(raised))
}

#[pyfunction]
pub fn transform<'py>(py: Python<'py>, call: Call, model: &Model) -> PyResult<Object<'py>> {
    let mut keywords = call.keywords()?;
    let request = TransformRequest {
        model: ModelSource::Fitted(model.0.clone()),
        output: None,
        input: keywords.input()?,
        run: keywords.run()?,
        data: call.only_dataset()?,
    };
    to_array(py, &call.run(&keywords, None, move |front_end| request.execute(front_end))?.map)
}

#[pyfunction]
pub fn refine<'py>(py: Python<'py>, call: Call) -> PyResult<Object<'py>> {
    let mut keywords = call.keywords()?;
    let default = || MeasureSpec::parse(RefineRequest::DEFAULT_BY).map_err(raised);
    let request = RefineRequest {
        by: keywords.value("by", values::measure)?.map_or_else(default, Ok)?,
        output: None,
        scoring: keywords.scoring()?,
        joining: keywords.joining()?,
        input: keywords.input()?,
        run: keywords.run()?,
        data: call.only_dataset()?,
        map: call.only_map()?,
    };
    to_array(py, &call.run(&keywords, None, move |front_end| request.execute(front_end))?.refined.coordinates)
}

#[pyfunction]
pub fn tune<'py>(py: Python<'py>, call: Call) -> PyResult<Object<'py>> {
    let mut keywords = call.keywords()?;
    let request = TuneRequest {
        method: keywords.required("method", values::method)?,
        dims: keywords.value("dims", positive)?.unwrap_or(EmbedRequest::DEFAULT_DIMS),
        trials: keywords.value("trials", whole)?,
        by: keywords.value("by", values::measure)?,
        scoring: keywords.scoring()?,
        input: keywords.input()?,
        run: keywords.run()?,
        data: call.only_dataset()?,
    };
    to_object(py, &call.run(&keywords, None, move |front_end| request.execute(front_end))?.tuned)
}

/// What was found, and the notes and warnings about it.
#[pyfunction]
pub fn inspect<'py>(
    py: Python<'py>,
    call: Call,
    counts_signal: bool,
) -> PyResult<(Object<'py>, Vec<String>)> {
    let mut keywords = call.keywords()?;
    let request = InspectRequest {
        input: keywords.input()?,
        run: keywords.run()?,
        data: call.only_dataset()?,
        counts_signal,
    };
    let output = call.run(&keywords, None, move |front_end| request.execute(front_end))?;
    Ok((to_object(py, &output)?, [output.notes, output.warnings].concat()))
}

//! One command, with its tables in memory.

use crate::arrays::{PyFrame, to_array};
use crate::bridges::Bridge;
use crate::comparison::Comparison;
use crate::model::Model;
use crate::supervisor::supervise;
use crate::value_error;
use dimloss_cli::Host;
use dimloss_io::Source;
use pyo3::prelude::*;
use pyo3::types::PyString;
use std::collections::HashMap;
use std::sync::Arc;

/// The fields of `dimloss._command.Command`.
#[derive(FromPyObject)]
pub struct Command<'py> {
    words: Vec<String>,
    /// By the word that stands for it: a table's name, and its path or its frame.
    tables: HashMap<String, (Option<String>, Bound<'py, PyAny>)>,
    model: Option<Bound<'py, Model>>,
    customs: Vec<(String, Py<PyAny>)>,
    courier: Option<Py<PyAny>>,
    has_folder: bool,
    embed_options: String,
}

#[pyclass(frozen, get_all, module = "dimloss._core")]
pub struct Output {
    notes: Vec<String>,
    printed: String,
    map: Option<Py<PyAny>>,
    model: Option<Py<Model>>,
    comparison: Option<Py<Comparison>>,
}

fn source(name: Option<String>, table: &Bound<PyAny>) -> PyResult<Source> {
    if table.is_instance_of::<PyString>() {
        return Ok(Source::new(table.extract()?).named(name));
    }
    Ok(Source::held(name.unwrap_or_default(), table.extract::<PyFrame>()?.copied(table.py())?))
}

#[pyfunction]
pub fn call(py: Python, command: Command, progress: Option<&Bound<PyAny>>) -> PyResult<Output> {
    let Command { words, tables, model, customs, courier, has_folder, embed_options } = command;
    let sources = tables.into_iter().map(|(word, (name, table))| Ok((word, source(name, &table)?)));
    let sources = sources.collect::<PyResult<_>>()?;
    let model = model.map(|model| model.get().0.clone());
    let is_study = words.first().is_some_and(|command| command == "compare");
    let output = supervise(py, progress, move |caller| {
        let customs = customs.into_iter().map(|(name, method)| (name, Bridge::new(method, &caller) as _));
        let (customs, executor) = (customs.collect(), courier.map(|courier| Bridge::new(courier, &caller)));
        let equip = Box::new(move |run| {
            let run = caller.equip(run);
            match executor.clone() {
                Some(executor) if is_study => run.cells_on(executor),
                Some(executor) => run.rows_on(executor),
                None => run,
            }
        });
        Host { sources, equip, model, customs, has_folder, embed_options }.run(words).map_err(value_error)
    })?;
    Ok(Output {
        notes: output.notes,
        printed: output.printed,
        map: output.map.map(|map| to_array(py, &map).map(Bound::unbind)).transpose()?,
        model: output.model.map(|model| Py::new(py, Model(Arc::new(model)))).transpose()?,
        comparison: output.comparison.map(|made| Py::new(py, Comparison(Arc::new(made)))).transpose()?,
    })
}

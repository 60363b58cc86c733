//! Tables from Python, and matrices and results back to it.

use crate::errors::raised;
use dimloss::Matrix;
use dimloss_io::{Annotation, Frame, Numbers, SparseNumbers, Text, VectorColumn};
use pyo3::IntoPyObjectExt;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::Value;

pub fn to_array<'py>(py: Python<'py>, matrix: &Matrix) -> PyResult<Bound<'py, PyAny>> {
    let array = py.import("numpy")?.call_method1("empty", ((matrix.rows(), matrix.columns()),))?;
    PyBuffer::get(&array)?.copy_from_slice(py, matrix.values())?;
    Ok(array)
}

/// Takes a two-dimensional array of `float64`.
pub fn to_matrix(array: &Bound<PyAny>) -> PyResult<Matrix> {
    let (rows, columns) = array.getattr("shape")?.extract()?;
    Matrix::new(rows, columns, PyBuffer::get(array)?.to_vec(array.py())?).map_err(raised)
}

/// A result as the dictionaries and lists that `json.loads` would make of its JSON.
pub fn to_object<'py>(py: Python<'py>, result: &impl serde::Serialize) -> PyResult<Bound<'py, PyAny>> {
    from_value(py, &serde_json::to_value(result).map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?)
}

fn from_value<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Number(number) if number.is_f64() => number.as_f64().into_bound_py_any(py),
        Value::Number(number) => number.as_i128().into_bound_py_any(py),
        Value::String(text) => text.into_bound_py_any(py),
        Value::Array(items) => {
            items.iter().map(|item| from_value(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Object(fields) => {
            let dictionary = PyDict::new(py);
            fields.iter().try_for_each(|(key, field)| dictionary.set_item(key, from_value(py, field)?))?;
            Ok(dictionary.into_any())
        }
    }
}

/// The fields of `dimloss._tables.Frame`.
#[derive(FromPyObject)]
pub struct PyFrame {
    shape: (usize, usize),
    values: PyBuffer<f64>,
    entries: Option<Py<PyAny>>,
    names: Option<Vec<String>>,
    texts: Vec<(usize, Vec<String>, bool)>,
    booleans: Vec<usize>,
    vectors: Vec<(usize, PyBuffer<f64>)>,
    index: Option<(String, Vec<String>)>,
    side: Vec<(String, Vec<String>)>,
    components: Option<String>,
}

/// Reads the chunks of a `dimloss._tables.Entries`, on whichever thread asks for them.
fn sparse_numbers(entries: Py<PyAny>) -> SparseNumbers {
    type Chunk = (Vec<u32>, Vec<u32>, Vec<f64>);
    let chunk = move |py: Python, index: usize| -> PyResult<Option<Chunk>> {
        let chunk = entries.call_method1(py, "chunk", (index,))?;
        let Some((rows, columns, values)) =
            chunk.extract::<Option<(PyBuffer<u32>, PyBuffer<u32>, PyBuffer<f64>)>>(py)?
        else {
            return Ok(None);
        };
        Ok(Some((rows.to_vec(py)?, columns.to_vec(py)?, values.to_vec(py)?)))
    };
    SparseNumbers(Box::new(move |add| {
        for index in 0.. {
            let read = Python::try_attach(|py| chunk(py, index).map_err(|cause| cause.to_string()));
            let read = read.unwrap_or_else(|| Err("Python is shutting down".into()));
            let Some((rows, columns, values)) = read.map_err(|cause| dimloss_io::Error(cause.into()))? else {
                break;
            };
            for ((row, column), value) in rows.into_iter().zip(columns).zip(values) {
                add(row as usize, column as usize, value)?;
            }
        }
        Ok(())
    }))
}

impl PyFrame {
    pub fn copied(self, py: Python) -> PyResult<Frame> {
        let values = self.values.to_vec(py)?;
        let annotation = |(name, cells)| Annotation { name, cells };
        let text = |(column, cells, categorical)| Text { column, cells, categorical };
        let vectors = |(column, values): (usize, PyBuffer<f64>)| {
            Ok(VectorColumn { column, values: values.to_vec(py)? })
        };
        Ok(Frame {
            rows: self.shape.0,
            columns: self.shape.1,
            numbers: match self.entries {
                Some(entries) => Numbers::Sparse(sparse_numbers(entries)),
                None => Numbers::Dense(values),
            },
            names: self.names,
            texts: self.texts.into_iter().map(text).collect(),
            booleans: self.booleans,
            vectors: self.vectors.into_iter().map(vectors).collect::<PyResult<_>>()?,
            index: self.index.map(annotation),
            side: self.side.into_iter().map(annotation).collect(),
            components: self.components,
        })
    }
}

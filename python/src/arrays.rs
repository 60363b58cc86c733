//! Numbers on their way from NumPy and back.

use crate::value_error;
use dimloss::Matrix;
use dimloss_io::{Annotation, Frame, Numbers, Text};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

pub fn to_array<'py>(py: Python<'py>, matrix: &Matrix) -> PyResult<Bound<'py, PyAny>> {
    let array = py.import("numpy")?.call_method1("empty", ((matrix.rows(), matrix.columns()),))?;
    PyBuffer::get(&array)?.copy_from_slice(py, matrix.values())?;
    Ok(array)
}

/// Takes a two-dimensional array of `float64`.
pub fn to_matrix(array: &Bound<PyAny>) -> PyResult<Matrix> {
    let (rows, columns) = array.getattr("shape")?.extract()?;
    Matrix::new(rows, columns, PyBuffer::get(array)?.to_vec(array.py())?).map_err(value_error)
}

/// The fields of `dimloss._tables.Frame`.
#[derive(FromPyObject)]
pub struct PyFrame {
    shape: (usize, usize),
    values: PyBuffer<f64>,
    places: Option<PyBuffer<u64>>,
    names: Option<Vec<String>>,
    texts: Vec<(usize, Vec<String>, bool)>,
    index: Option<(String, Vec<String>)>,
    side: Vec<(String, Vec<String>)>,
}

impl PyFrame {
    pub fn copied(self, py: Python) -> PyResult<Frame> {
        let values = self.values.to_vec(py)?;
        let annotation = |(name, cells)| Annotation { name, cells };
        let text = |(column, cells, categorical)| Text { column, cells, categorical };
        Ok(Frame {
            rows: self.shape.0,
            columns: self.shape.1,
            numbers: match self.places {
                Some(places) => Numbers::Sparse(values, places.to_vec(py)?),
                None => Numbers::Dense(values),
            },
            names: self.names,
            texts: self.texts.into_iter().map(text).collect(),
            index: self.index.map(annotation),
            side: self.side.into_iter().map(annotation).collect(),
        })
    }
}

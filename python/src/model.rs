//! A fitted model.

use crate::convert::{to_array, to_matrix};
use crate::errors::raised;
use crate::spelling::KEYWORDS;
use crate::supervisor::supervise;
use dimloss::Run;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

#[pyclass(frozen, module = "dimloss._core")]
pub struct Model(pub Arc<dimloss::Model>);

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let bytes = bytes.to_vec();
        supervise(py, None, move |_| Ok(Self(dimloss::Model::decode(&bytes).map_err(raised)?.into())))
    }

    /// A pickle holds the stored form, which carries its version.
    fn __getnewargs__(&self, py: Python) -> PyResult<(Vec<u8>,)> {
        let model = self.0.clone();
        supervise(py, None, move |_| Ok((model.to_bytes().map_err(raised)?,)))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        supervise(py, None, move |_| {
            Ok(Self(dimloss_io::read_model(&path, u64::MAX).map_err(raised)?.into()))
        })
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let model = self.0.clone();
        supervise(py, None, move |_| dimloss_io::write_model(&path, &model).map_err(raised))
    }

    /// Places a few rows on the caller's own thread, since starting another would take longer. `None` leaves the
    /// rows, and any message about them, to `transform`.
    fn place_few<'py>(&self, rows: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
        if !self.0.is_formula() {
            return Ok(None);
        }
        let placed = self.0.transform(to_matrix(rows)?, &Run::on(1)).ok();
        placed.map(|map| to_array(rows.py(), &map)).transpose()
    }

    fn inverse_transform<'py>(&self, map: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, model, map) = (map.py(), self.0.clone(), to_matrix(map)?);
        let rows = supervise(py, None, move |caller| {
            let run = caller.equip(Run::new().spelling(KEYWORDS).memory(u64::MAX));
            model.inverse_transform(&map, &run).map_err(raised)
        })?;
        to_array(py, &rows)
    }

    #[getter]
    fn method(&self) -> &str {
        self.0.method()
    }

    #[getter]
    fn dims(&self) -> usize {
        self.0.dims()
    }

    #[getter]
    fn preparation(&self) -> Vec<String> {
        self.0.preparation().to_vec()
    }

    #[getter]
    fn categories(&self) -> Vec<String> {
        self.0.categories().to_vec()
    }

    #[getter]
    fn columns(&self) -> Vec<String> {
        self.0.columns().to_vec()
    }
}

//! A fitted model.

use crate::errors::raised;
use crate::supervisor::supervise;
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

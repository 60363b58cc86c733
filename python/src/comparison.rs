//! A finished comparison.

use crate::convert::{to_array, to_object};
use crate::errors::raised;
use crate::keywords::Keywords;
use crate::spelling::KEYWORDS;
use crate::supervisor::supervise;
use dimloss_app::Failure;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;
use std::sync::Arc;

#[pyclass(frozen, module = "dimloss._core")]
pub struct Comparison(pub Arc<dimloss_app::Comparison>);

impl Comparison {
    /// Does `work` on a thread of its own, so that Ctrl-C and other Python threads are served meanwhile.
    fn with<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&dimloss_app::Comparison) -> Result<T, Failure> + Send + 'static,
    ) -> PyResult<T> {
        let comparison = self.0.clone();
        supervise(py, None, move |_| work(&comparison).map_err(raised))
    }
}

#[pymethods]
impl Comparison {
    #[new]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let read = py.detach(|| dimloss_app::Comparison::from_bytes(bytes));
        Ok(Self(read.map_err(raised)?.into()))
    }

    fn __getnewargs__(&self, py: Python) -> PyResult<(Vec<u8>,)> {
        self.with(py, |comparison| Ok((comparison.to_bytes()?,)))
    }

    /// The results in a folder, and a warning if their details are lost.
    #[staticmethod]
    fn load(py: Python, folder: PathBuf) -> PyResult<(Self, Option<&'static str>)> {
        let (comparison, warning) =
            supervise(py, None, move |_| dimloss_app::Comparison::load(&folder).map_err(raised))?;
        Ok((Self(comparison.into()), warning))
    }

    /// Returns what the user should know of the folder.
    fn save(&self, py: Python, folder: PathBuf, keywords: &Bound<PyDict>) -> PyResult<Option<String>> {
        let mut keywords = Keywords::new(keywords)?;
        let figures = keywords.figures()?;
        keywords.finish()?;
        let note = self.with(py, move |comparison| comparison.save(&folder, &figures))?;
        Ok(note.map(|note| note.spelt(KEYWORDS)))
    }

    /// What `results.json` holds.
    fn results<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_object(py, &self.0.results)
    }

    fn html(&self, py: Python) -> PyResult<String> {
        self.with(py, |comparison| Ok(comparison.html()))
    }

    fn summary(&self, py: Python) -> PyResult<String> {
        self.with(py, |comparison| Ok(comparison.summary()))
    }

    /// The main table, as LaTeX and as Markdown.
    fn tables(&self) -> (String, String) {
        let table = dimloss_report::tables::scores(&self.0.results);
        (table.latex(), table.markdown())
    }

    /// A line for each method that made no map.
    fn failures(&self) -> Vec<String> {
        self.0.failures()
    }

    /// The rows of `scores.csv`.
    fn scores<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        dimloss_io::score_rows(&self.0.results).into_pyobject(py)
    }

    /// The data set, method and dimension of each map that is kept.
    fn kept(&self) -> Vec<(&str, &str, usize)> {
        self.0
            .results
            .maps
            .iter()
            .map(|map| (&*map.dataset, &*map.method, map.coordinates.columns()))
            .collect()
    }

    fn map<'py>(&self, py: Python<'py>, place: usize) -> PyResult<Bound<'py, PyAny>> {
        let map =
            self.0.results.maps.get(place).ok_or_else(|| PyValueError::new_err("there is no such map"))?;
        to_array(py, &map.coordinates)
    }
}

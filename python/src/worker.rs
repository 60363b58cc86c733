//! One data set in a worker's process.

use crate::bridges::Bridge;
use crate::errors::raised;
use crate::spelling::KEYWORDS;
use crate::supervisor::supervise;
use dimloss::{Run, hosting};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::sync::Arc;

#[pyclass(frozen, module = "dimloss._core")]
pub struct Worker(Arc<hosting::Worker>);

#[pymethods]
impl Worker {
    #[new]
    fn unpack(py: Python, parcel: PyBackedBytes) -> PyResult<Self> {
        supervise(py, None, move |_| Ok(Self(hosting::Worker::unpack(&parcel).map_err(raised)?.into())))
    }

    fn serve(
        &self,
        py: Python,
        message: PyBackedBytes,
        custom: Option<Py<PyAny>>,
        measures: Option<Py<PyAny>>,
        threads: usize,
    ) -> PyResult<Vec<u8>> {
        let worker = self.0.clone();
        supervise(py, None, move |caller| {
            let custom = custom.map(|method| Bridge::new(method, &caller) as _);
            let run = caller.equip(Run::new().spelling(KEYWORDS).threads(threads));
            let run =
                measures.into_iter().fold(run, |run, own| run.custom_measures(Bridge::new(own, &caller)));
            worker.serve(&message, custom, run).map_err(raised)
        })
    }
}

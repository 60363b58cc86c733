//! `dimloss._core`: the commands, run on tables in memory. The package in `dimloss/` is its only user.

mod arrays;
mod bridges;
mod call;
mod comparison;
mod model;
mod supervisor;
mod worker;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn value_error(cause: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

#[pymodule]
mod _core {
    use super::*;
    use serde_json::{Value, json};
    use std::ffi::OsString;

    #[pymodule_export]
    use crate::{call::Output, call::call, comparison::Comparison, model::Model, worker::Worker};

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        dimloss_cli::silence_panics();
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }

    /// Runs the `dimloss` command, and returns its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| dimloss_cli::run(arguments))
    }

    /// The registry of methods, as JSON.
    #[pyfunction]
    fn methods() -> String {
        let entry = |info: &dimloss::MethodInfo| json!({"info": info, "params": info.parameters()});
        dimloss::methods().iter().map(entry).collect::<Value>().to_string()
    }

    /// A measure's key in results, whether "higher" or "lower" is better, and whether it needs labels.
    #[pyfunction]
    fn measure(spec: &str) -> PyResult<(String, Option<&'static str>, bool)> {
        let measure: dimloss::MeasureSpec = spec.parse().map_err(value_error)?;
        Ok((measure.to_string(), measure.info().better(), measure.info().needs_labels))
    }
}

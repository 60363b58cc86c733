//! `dimloss._core`: runs the requests of `dimloss_app` on tables in memory. The package in `dimloss/` is its
//! only user.
//!
//! Layers, low to high: spelling, errors, convert, keywords, supervisor, bridges, call, model, comparison, worker, requests, shrink.

mod bridges;
mod call;
mod comparison;
mod convert;
mod errors;
mod keywords;
mod model;
mod requests;
mod shrink;
mod spelling;
mod supervisor;
mod worker;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    use super::*;
    use dimloss::note::{Argument, Hint};
    use serde_json::{Value, json};
    use std::ffi::OsString;

    #[pymodule_export]
    use crate::requests::{
        Fit, audit, compare, embed, inspect, plot, prepare, refine, save_figure, score, transform, tune,
    };
    #[pymodule_export]
    use crate::{comparison::Comparison, model::Model, shrink::shrink, worker::Worker};

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        dimloss_app::silence_panics();
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }

    /// Runs the `dimloss` command for the wheel's script, and returns its exit status.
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

    /// A measure's key in results, the sign that makes a higher value better if any does, and whether it
    /// needs labels.
    #[pyfunction]
    fn measure(spec: &str) -> PyResult<(String, Option<f64>, bool)> {
        let measure = dimloss::MeasureSpec::parse(spec).map_err(errors::raised)?;
        Ok((
            measure.to_string(),
            measure.info().direction().map(dimloss::Direction::sign),
            measure.info().needs_labels,
        ))
    }

    /// Every option that a message may name, as a message writes it.
    #[pyfunction]
    fn hinted_keywords() -> Vec<String> {
        let spelt =
            |name: &'static str| (spelling::KEYWORDS.0)(&Hint::Setting(name.into(), Argument::Unstated));
        dimloss_app::setting_names().into_iter().map(spelt).collect()
    }
}

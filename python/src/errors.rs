//! Failures as Python's exceptions.

use crate::spelling::KEYWORDS;
use dimloss_app::Failure;
use dimloss_app::text::printable;
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

/// A `ValueError` that names options as keywords.
pub fn raised(failure: impl Into<Failure>) -> PyErr {
    PyValueError::new_err(printable(&failure.into().note().spelt(KEYWORDS)))
}

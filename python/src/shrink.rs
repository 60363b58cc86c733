//! `dimloss.shrink`, whose arrays are read a block at a time and never copied whole.

use crate::call::Call;
use crate::convert::to_object;
use crate::keywords::{choice, number, path, positive};
use dimloss::Error;
use dimloss::shrink::VectorSource;
use dimloss_app::text::printable;
use dimloss_app::{ShrinkOutput, ShrinkRequest, VectorInput, values};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The fields of `dimloss._shrink.Blocks`.
#[derive(FromPyObject)]
pub struct Blocks {
    name: String,
    shape: (usize, usize),
    /// Gives the rows from a first one on, as many as it likes.
    read: Py<PyAny>,
}

impl VectorSource for Blocks {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn scan(&self, visit: &mut dyn FnMut(&[f32])) -> Result<(), Error> {
        let mut row = 0;
        while row < self.shape.0 {
            let read = |py: Python| PyBuffer::<f32>::get(self.read.call1(py, (row,))?.bind(py))?.to_vec(py);
            let block = Python::try_attach(|py| read(py).map_err(|cause| cause.to_string()));
            let block =
                block.unwrap_or_else(|| Err("Python is shutting down".into())).map_err(Error::Data)?;
            row += (block.len() / self.shape.1).max(1);
            visit(&block);
        }
        Ok(())
    }
}

/// The results, their text, their page, and the bytes of `codec.py` and `codec.npz`.
type Found<'py> = (Bound<'py, PyAny>, String, String, Option<(Vec<u8>, Vec<u8>)>);

/// `arrays` are the vectors and then any queries. `None` stands for the next of the call's tables.
#[pyfunction]
pub fn shrink<'py>(py: Python<'py>, call: Call, arrays: Vec<Option<Blocks>>) -> PyResult<Found<'py>> {
    let (mut keywords, mut tables) = (call.keywords()?, call.datasets()?.into_iter());
    let mut inputs = arrays.into_iter().filter_map(|array| match array {
        Some(blocks) => Some(VectorInput::Array(blocks.name.clone(), Box::new(blocks))),
        None => tables.next().map(VectorInput::Table),
    });
    let request = ShrinkRequest {
        vectors: inputs.next().ok_or_else(|| PyValueError::new_err("vectors are needed"))?,
        queries: inputs.next(),
        k: keywords.value("k", positive)?,
        max_loss: keywords.value("max_loss", number)?,
        metric: keywords.value("metric", values::similarity)?.unwrap_or_default(),
        store: keywords.value("for_", choice(values::STORES))?,
        output: keywords.value("output", path)?,
        figures: keywords.figures()?,
        read: keywords.reading()?,
        run: keywords.run()?,
    };
    let ShrinkOutput { shrunk, text, html, codec, .. } =
        call.run(&keywords, None, move |front_end| request.execute(front_end))?;
    Ok((to_object(py, &shrunk)?, printable(&text), html, codec.map(Into::into)))
}

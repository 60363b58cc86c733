//! Python objects as the library's custom methods, measures and executors.

use crate::convert::{to_array, to_matrix};
use crate::supervisor::Caller;
use dimloss::hosting::{Answer, CustomMeasures, CustomMethod, Executor, Order, Request};
use dimloss::{Error, Matrix, Result};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::sync::Arc;

/// A `dimloss._custom.Custom`, a `dimloss._measure.CustomMeasures` or a `dimloss._cluster.Dispatcher`, called on the user's thread.
pub struct Bridge {
    object: Arc<Py<PyAny>>,
    caller: Caller,
}

impl Bridge {
    pub fn new(object: Py<PyAny>, caller: &Caller) -> Arc<Self> {
        Arc::new(Self { object: Arc::new(object), caller: caller.clone() })
    }

    fn ask<T: Send + 'static>(
        &self,
        callback: impl FnOnce(&Bound<PyAny>) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let object = self.object.clone();
        self.caller.ask(move |py| callback(object.bind(py)))
    }
}

impl CustomMethod for Bridge {
    fn embed(&self, request: Request) -> Result<Answer> {
        self.ask(move |method| {
            let (py, Request { rows, new_rows, dims, seed, repeat }) = (method.py(), request);
            let new_rows = new_rows.map(|rows| to_array(py, &rows)).transpose()?;
            let made = method.call1((to_array(py, &rows)?, new_rows, dims, seed, repeat))?;
            if let Ok(failure) = made.extract() {
                return Ok(Err(Error::Data(failure)));
            }
            let (map, placed, seconds): (Bound<PyAny>, Option<Bound<PyAny>>, f64) = made.extract()?;
            Ok(Ok(Answer {
                map: to_matrix(&map)?,
                placed: placed.as_ref().map(to_matrix).transpose()?,
                seconds,
            }))
        })?
    }
}

impl CustomMeasures for Bridge {
    fn score(
        &self,
        name: &str,
        rows: usize,
        data: &[f64],
        map: &[f64],
        labels: Option<&[Option<usize>]>,
    ) -> Result<f64> {
        let table = |values: &[f64]| Matrix::new(rows, values.len() / rows, values.to_vec());
        let (name, data, map, labels) =
            (name.to_owned(), table(data)?, table(map)?, labels.map(<[_]>::to_vec));
        self.ask(move |measures| {
            let py = measures.py();
            let made = measures.call1((name, to_array(py, &data)?, to_array(py, &map)?, labels))?;
            made.extract().map(|failure| Err(Error::Data(failure))).or_else(|_| made.extract().map(Ok))
        })?
    }
}

impl Executor for Bridge {
    fn share(&self, id: &str, parcel: Vec<u8>) -> Result<()> {
        let id = id.to_owned();
        self.ask(move |dispatcher| dispatcher.call_method1("share", (id, parcel)).map(drop))
    }

    fn submit(&self, orders: Vec<Order>) -> Result<()> {
        let orders: Vec<_> =
            orders.into_iter().map(|order| (order.parcel, order.custom, order.message)).collect();
        self.ask(|dispatcher| dispatcher.call_method1("submit", (orders,)).map(drop))
    }

    fn next_answer(&self) -> Result<(usize, Vec<u8>)> {
        loop {
            // Each wait is short, so that progress is shown between the waits.
            let answer = self.ask(|dispatcher| {
                let answer: Option<(usize, Bound<PyBytes>)> = dispatcher.call_method0("poll")?.extract()?;
                Ok(answer.map(|(place, bytes)| (place, bytes.as_bytes().to_vec())))
            })?;
            if let Some(answer) = answer {
                return Ok(answer);
            }
        }
    }
}

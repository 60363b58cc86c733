//! Work that is done in other processes. The front end carries the bytes; their meaning stays here.

pub(crate) mod rows;

use crate::Error;
use crate::error::{Because, Fault, Result};
use crate::space::{Geometry, Space};
use crate::study::custom::CustomMethod;
use crate::study::dispatch::Assignment;
use crate::{Dataset, Matrix, Metric, Run};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Starts every message, since only the same build is sure to compute the same.
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), " ", env!("DIMLOSS_SOURCE"), "\n");

/// Has each [`Order`] served by a [`Worker`].
pub trait Executor: Send + Sync {
    /// Takes what [`Worker::unpack`] needs, before the first order that names it.
    fn share(&self, id: &str, parcel: Vec<u8>) -> Result<(), Error>;
    /// Starts these, the first ones first. The earlier ones have all been answered.
    fn submit(&self, orders: Vec<Order>) -> Result<(), Error>;
    /// Waits for an answer, and returns it with the place of its order.
    fn next_answer(&self) -> Result<(usize, Vec<u8>), Error>;
}

/// One task for a worker.
pub struct Order {
    /// The id of the parcel that it works on.
    pub parcel: String,
    /// The name of the custom method that it runs.
    pub custom: Option<String>,
    /// What [`Worker::serve`] takes.
    pub message: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Work {
    Cells(Box<Assignment>),
    Rows(rows::Part),
}

#[derive(Serialize, Deserialize)]
struct Message {
    seed: u64,
    memory: u64,
    cache: u64,
    work: Work,
}

impl Order {
    pub(crate) fn new(parcel: String, work: Work, run: &Run) -> Result<Self> {
        let message = encode(&Message { seed: run.seed, memory: run.memory, cache: run.cache, work })?;
        Ok(Self { parcel, custom: None, message })
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = BUILD.as_bytes().to_vec();
    ciborium::into_writer(value, &mut bytes).map_err(|cause| Fault::Storage(cause.to_string().into()))?;
    Ok(bytes)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let body = bytes
        .strip_prefix(BUILD.as_bytes())
        .because("a worker has another build of dimloss; install the same one on every machine")?;
    ciborium::from_reader(body).ok().because("a message to or from a worker is damaged")
}

/// Data that is prepared already, so that a worker needs no file and has the very same numbers.
#[derive(Serialize, Deserialize)]
struct Parcel<M> {
    values: M,
    metric: Metric,
    labels: Option<Vec<usize>>,
    maps: Vec<M>,
}

pub(crate) fn pack(data: &Space, maps: &[&Space]) -> Result<Vec<u8>> {
    let metric = match data.points() {
        Some((_, Geometry::Euclidean)) => Metric::Euclidean,
        Some((_, Geometry::Manhattan)) => Metric::Manhattan,
        _ => Metric::Precomputed,
    };
    let labels = data.labels().ok().map(|labels| labels.of.clone());
    encode(&Parcel {
        values: data.values(),
        metric,
        labels,
        maps: maps.iter().map(|map| map.values()).collect(),
    })
}

/// One data set in a worker's process. Its caches serve every order on it.
pub struct Worker {
    data: Dataset,
    maps: Vec<Space>,
}

impl Worker {
    /// Reads what was given to [`Executor::share`].
    pub fn unpack(parcel: &[u8]) -> Result<Self, Error> {
        let Parcel::<Matrix> { values, metric, labels, maps } =
            decode(parcel).map_err(|fault| fault.spelt(Default::default()))?;
        let mut builder = Dataset::builder(values).metric(metric);
        if let Some(labels) = labels {
            builder = builder.labels(labels.iter().map(ToString::to_string).collect());
        }
        Ok(Self { data: builder.build()?, maps: maps.into_iter().map(Space::euclidean).collect() })
    }

    /// Answers an order on the threads of `run`. The order brings its own seed and memory budget.
    pub fn serve(
        &self,
        message: &[u8],
        custom: Option<Arc<dyn CustomMethod>>,
        run: Run,
    ) -> Result<Vec<u8>, Error> {
        run.spelt(|| self.answer(message, custom, run.clone()))
    }

    fn answer(&self, message: &[u8], custom: Option<Arc<dyn CustomMethod>>, run: Run) -> Result<Vec<u8>> {
        let Message { seed, memory, cache, work } = decode(message)?;
        let mut run = run.seed(seed).memory(memory);
        run.cache = cache;
        match work {
            Work::Cells(assignment) => encode(&assignment.carry_out(&self.data, custom, &run)?),
            Work::Rows(part) => encode(&part.carry_out(&self.data.space, &self.maps, &run)?),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parcel_from_another_build_is_refused() {
        let data = Dataset::new(Matrix::from_fn(4, 2, |row, column| (row * row + column) as f64)).unwrap();
        let mut parcel = pack(&data.space, &[]).unwrap();
        assert_eq!(Worker::unpack(&parcel).unwrap().data.values(), data.values());
        parcel[BUILD.len() - 2] ^= 1;
        assert!(Worker::unpack(&parcel).is_err_and(|error| error.to_string().contains("another build")));
    }
}

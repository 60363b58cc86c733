//! Work for other processes. The front end carries the bytes; their meaning stays in the library.

use crate::Error;
use crate::error::{Because, Fault, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Starts every message, since only the same build is sure to compute the same numbers.
pub(crate) const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), " ", env!("DIMLOSS_SOURCE"), "\n");

/// Has each [`Order`] served by a worker.
pub trait Executor: Send + Sync {
    /// Takes the bytes that a worker unpacks, before the first order that names their `id`.
    fn share(&self, id: &str, parcel: Vec<u8>) -> Result<(), Error>;
    /// Starts `orders`, in the order given. All those of earlier calls have been answered.
    fn submit(&self, orders: Vec<Order>) -> Result<(), Error>;
    /// Waits for an answer, and returns it with the index of its order.
    fn next_answer(&self) -> Result<(usize, Vec<u8>), Error>;
}

/// One task for a worker.
pub struct Order {
    /// The id under which its data was shared.
    pub parcel: String,
    /// The name of the custom method that it runs.
    pub custom: Option<String>,
    /// What the worker serves.
    pub message: Vec<u8>,
}

/// The first half of an order's message: what the second half is, and the run to do it in.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub job: Job,
    pub seed: u64,
    pub memory: u64,
    pub cache: u64,
}

/// The kinds of work that a worker does.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Job {
    /// Some cells of a study.
    Cells,
    /// Some rows of a scoring pass.
    Rows,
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

/// Waits for the answer to one of the `count` orders last submitted, and gives that order's index.
pub(crate) fn receive<T: DeserializeOwned>(executor: &dyn Executor, count: usize) -> Result<(usize, T)> {
    let (index, answer) = executor.next_answer()?;
    (index < count).then_some(()).because("the executor answered a task that it was not given")?;
    Ok((index, decode(&answer)?))
}

/// A spec of a method or a measure, which is serialised as the text that a user would type.
#[derive(Clone)]
pub(crate) struct AsText<T>(pub T);

impl<T> std::ops::Deref for AsText<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub(crate) trait Typed {
    /// The text that is parsed as this.
    fn typed(&self) -> String;
}

impl<T: Typed> Serialize for AsText<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.typed())
    }
}

impl<'de, T: std::str::FromStr<Err = Error>> Deserialize<'de> for AsText<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
    }
}

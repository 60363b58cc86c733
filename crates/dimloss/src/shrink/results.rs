//! The results of shrinking, as plain data.

use super::codec::Codec;
use super::source::Similarity;
use super::stores::Store;
use crate::Score;
use serde::Serialize;

/// How each codec did, and the smallest that keeps the results.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Shrunk {
    /// How many nearest rows a query asks for.
    pub k: usize,
    /// The vectors that were searched.
    pub rows: usize,
    /// The numbers in each.
    pub columns: usize,
    /// The bytes of one vector in single precision.
    pub full_bytes: usize,
    /// What the search ranks by.
    pub metric: Similarity,
    /// The share of the true nearest that the smallest codec may miss.
    pub max_loss: f64,
    /// The store to whose codecs the search was limited.
    pub store: Option<Store>,
    /// How many rows the codecs were fitted to.
    pub fitted_rows: usize,
    /// Whether the queries are some of the vectors. None of them was fitted to, or could find itself.
    pub held_out: bool,
    /// How many queries chose the frontier and the smallest codecs.
    pub choosing_queries: usize,
    /// The rows of the other queries, on which every recall is measured. They count from 0.
    pub reporting_queries: Vec<usize>,
    /// How many candidates are rescored.
    pub candidates: usize,
    /// From the fewest bytes to the most.
    pub codecs: Vec<CodecScore>,
    /// The smallest codec within the loss. `None` if only the whole vectors are.
    pub smallest: Option<CodecChoice>,
    /// The smallest codec that is within the loss once its candidates are rescored.
    pub smallest_rescored: Option<CodecChoice>,
    /// What changes how to read the results.
    pub notes: Vec<String>,
    /// The codec of [`Self::smallest`].
    #[serde(skip)]
    pub codec: Option<Codec>,
}

/// How one codec did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CodecScore {
    /// Its name.
    pub codec: String,
    /// All that it stores for one vector.
    pub bytes: usize,
    /// The tables that all vectors share.
    pub shared_bytes: usize,
    /// The share of the true nearest that it finds.
    pub recall: Score,
    /// That share after its best candidates are ranked again by the whole vectors, which must then be kept too.
    pub rescored: Score,
    /// Whether it did better on the choosing queries than every other codec of no more bytes.
    pub frontier: bool,
    /// The factory string of the same codec in FAISS, if that has it.
    pub faiss: Option<String>,
    /// The metric that the factory string needs.
    pub faiss_metric: Option<&'static str>,
    /// The SQL that stores and searches it in pgvector, if that can.
    pub sql: Option<String>,
    /// The pattern of its quantiser's names, and what that stores.
    #[doc(hidden)]
    #[serde(skip)]
    pub family: [&'static str; 2],
}

/// A codec that was chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CodecChoice {
    /// Its name.
    pub codec: String,
    /// All that it stores for one vector.
    pub bytes: usize,
}

impl Shrunk {
    /// How a chosen codec did.
    pub fn score_of(&self, choice: &CodecChoice) -> Option<&CodecScore> {
        self.codecs.iter().find(|score| score.codec == choice.codec)
    }
}

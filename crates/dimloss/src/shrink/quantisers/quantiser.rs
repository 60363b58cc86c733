//! What a quantiser does, and its entry in the registry.

use crate::Run;
use crate::shrink::panels::{LANES, Lanes, Panels};
use crate::shrink::plan::Plan;

/// One symbol of each of a panel's rows.
pub(crate) type Symbols = [u32; LANES];

/// Turns projected rows into symbols of a few bits each, and back.
pub(in crate::shrink) trait Quantiser: Send + Sync {
    /// How many axes it keeps.
    fn dims(&self) -> usize;

    /// The bits of each symbol of a row.
    fn widths(&self) -> Vec<usize>;

    fn encode(&self, panel: &[Lanes], symbols: &mut [Symbols]);

    /// Returns the rows' squared lengths before they were encoded, if the code holds them.
    fn decode(&self, symbols: &[Symbols], panel: &mut [Lanes]) -> Option<Lanes>;

    /// The tables that all rows share, by the names that [`Family::python`] uses.
    fn arrays(&self) -> Vec<CodecArray>;
}

/// A table that all of a codec's rows share.
pub struct CodecArray {
    /// Its name in `codec.npz`.
    pub name: &'static str,
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// The numbers, with the last axis running fastest.
    pub values: Vec<f32>,
}

impl CodecArray {
    pub(in crate::shrink) fn vector(name: &'static str, values: Vec<f32>) -> Self {
        Self { name, shape: vec![values.len()], values }
    }
}

/// How a query is compared with a decoded row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::shrink) enum Ranking {
    Cosine,
    Dot,
    Euclidean,
    /// The query is cut to its signs too.
    Hamming,
}

/// A kind of quantiser.
pub(in crate::shrink) struct Family {
    /// The pattern of its names.
    pub id: &'static str,
    /// What it stores, in a sentence.
    pub summary: &'static str,
    /// The plans worth trying on vectors of so many columns.
    pub plans: fn(usize) -> Vec<Plan>,
    /// A plan's name, on vectors of so many columns.
    pub name: fn(&Plan, usize) -> String,
    /// Fits a plan to projected rows. `None` if they do not suit it.
    pub train: fn(&Plan, &Panels, &Run) -> Option<Box<dyn Quantiser>>,
    /// Whether [`Plan::size`] counts bytes, and the quantiser is given every axis to choose from.
    pub is_sized_in_bytes: bool,
    /// Whether rows are compared by the Hamming distance of their codes.
    pub is_hamming: bool,
    /// The end of FAISS's factory string for a plan, if FAISS has the quantiser.
    pub faiss: Option<fn(&Plan) -> String>,
    /// pgvector's type for a plan, if it has one.
    pub pgvector: Option<fn(&Plan) -> &'static str>,
    /// NumPy's twins of `encode` and `decode`, called `quantise` and `restore`.
    pub python: &'static str,
}

impl Family {
    /// What an entry states only where it differs.
    pub const TEMPLATE: Self = Self {
        id: "",
        summary: "",
        plans: |_| Vec::new(),
        name: |_, _| String::new(),
        train: |_, _, _| None,
        is_sized_in_bytes: false,
        is_hamming: false,
        faiss: None,
        pgvector: None,
        python: "",
    };
}

/// The root of the mean square of each of the first `dims` columns.
pub(super) fn root_mean_squares(sample: &Panels, dims: usize) -> Vec<f32> {
    let sum = |column| sample.column(column).map(|value| f64::from(value).powi(2)).sum::<f64>();
    (0..dims).map(|column| (sum(column) / sample.rows as f64).sqrt() as f32).collect()
}

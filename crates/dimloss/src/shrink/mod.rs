//! The fewest bytes a row that keep the results of a nearest-neighbour search.
//!
//! A codec is a projection and then a quantiser. [`Shrinking`] fits many on a sample, searches all the vectors
//! through each, and counts how many of the true nearest come back.
//!
//! ```
//! use dimloss::shrink::Shrinking;
//! use dimloss::{Matrix, Run};
//!
//! let vectors = Matrix::from_fn(400, 32, |row, column| ((row * row + 1) as f64 / (column + 1) as f64).sin());
//! let shrunk = Shrinking::new().max_loss(0.2).run(&vectors, None, &Run::new())?;
//! let codec = shrunk.codec.expect("a codec that is smaller than the vectors");
//! let codes = codec.encode(&[0.5; 32])?;
//! assert!(codes.len() == codec.bytes() && codec.bytes() < shrunk.full_bytes);
//! # Ok::<(), dimloss::Error>(())
//! ```

#[cfg(test)]
mod battery;
mod codec;
mod export;
mod options;
mod panels;
mod plan;
mod projection;
mod quantisers;
mod recall;
mod results;
mod sample;
mod scan;
mod search;
mod source;
mod stores;

pub use codec::Codec;
pub use options::Shrinking;
#[doc(hidden)]
pub use quantisers::CodecArray;
pub use results::{CodecChoice, CodecScore, Shrunk};
#[doc(hidden)]
pub use source::look_like_embeddings;
pub use source::{Similarity, VectorSource};
pub use stores::Store;

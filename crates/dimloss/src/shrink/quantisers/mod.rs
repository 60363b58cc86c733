//! The second half of a codec, and the registry. A new quantiser is one file and one line here.

mod codebook;
mod float;
mod lloyd_max;
mod product;
mod quantiser;
mod rounding;
mod scalar;
mod shared_bits;
mod signs;

pub use quantiser::CodecArray;
pub(super) use quantiser::{Family, Quantiser, Ranking, Symbols};

/// The first plan of the first family keeps the vectors whole.
pub(super) static FAMILIES: &[Family] = &[
    float::FAMILY,
    scalar::FAMILY,
    signs::FAMILY,
    signs::HAMMING,
    rounding::FAMILY,
    shared_bits::FAMILY,
    product::FAMILY,
    product::OPTIMISED,
];

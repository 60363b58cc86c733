//! A codec as arrays, and as a Python file that needs only NumPy.

use super::codec::Codec;
use super::quantisers::{CodecArray, Ranking};
use super::source::Similarity;

/// The version of the arrays' layout. The Python file that is written with them reads it.
const FORMAT: f32 = 1.0;

const HEAD: &str = r#"
from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Symbols = NDArray[np.uint32]

with np.load(Path(__file__).with_name("codec.npz")) as archive:
    TABLES = dict(archive)
MEAN, WIDTHS = TABLES["mean"], TABLES["widths"].astype(int)
TINY = np.finfo(np.float32).tiny
# For each bit of a code: its symbol, and its place in that symbol.
STARTS = np.cumsum(WIDTHS) - WIDTHS
SYMBOL = np.repeat(np.arange(len(WIDTHS)), WIDTHS)
PLACE = (np.arange(WIDTHS.sum()) - STARTS[SYMBOL]).astype(np.uint32)
ROWS_AT_ONCE = 4096
"#;

const PREPARE: &str = r#"
def prepare(vectors: ArrayLike) -> Floats:
    x = np.atleast_2d(np.asarray(vectors, np.float64))
    if x.ndim != 2 or x.shape[1] != len(MEAN) or not np.isfinite(x).all():
        raise ValueError(f"rows of {len(MEAN)} finite numbers are needed")
"#;

const TO_UNIT_LENGTH: &str = "    x = x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), TINY)\n";

const CODING: &str = r#"
def encode(vectors: ArrayLike) -> NDArray[np.uint8]:
    """A row of BYTES bytes for each vector."""
    x = np.atleast_2d(vectors)
    codes = np.empty((len(x), BYTES), np.uint8)
    for at in range(0, len(x), ROWS_AT_ONCE):
        bits = quantise(project(x[at : at + ROWS_AT_ONCE]))[:, SYMBOL] >> PLACE & 1
        codes[at : at + ROWS_AT_ONCE] = np.packbits(bits.astype(np.uint8), axis=1, bitorder="little")
    return codes


def similarity(queries: ArrayLike, codes: NDArray[np.uint8]) -> Floats:
    """For each query, a number for each code, which is higher for a nearer one."""
    if codes.ndim != 2 or codes.shape[1] != BYTES:
        raise ValueError(f"rows of {BYTES} bytes are needed")
    q = project(queries)
    found = np.empty((len(q), len(codes)), np.float32)
    for at in range(0, len(codes), ROWS_AT_ONCE):
        bits = np.unpackbits(codes[at : at + ROWS_AT_ONCE], axis=1, count=len(PLACE), bitorder="little")
        z, squares = restore(np.ascontiguousarray(np.bitwise_or.reduceat(bits << PLACE, STARTS, axis=1)))
"#;

impl Codec {
    /// The tables that all rows share.
    #[doc(hidden)]
    pub fn arrays(&self) -> Vec<CodecArray> {
        let (columns, dims) = (self.columns(), self.quantiser.dims());
        let mut arrays = vec![
            CodecArray::vector("format", vec![FORMAT]),
            CodecArray::vector("mean", self.projection.mean.clone()),
            CodecArray::vector(
                "widths",
                self.quantiser.widths().into_iter().map(|bits| bits as f32).collect(),
            ),
        ];
        arrays.extend(self.projection.axes.as_ref().map(|axes| CodecArray {
            name: "axes",
            shape: vec![columns, dims],
            values: (0..columns * dims).map(|at| axes.get(at % dims, at / dims)).collect(),
        }));
        arrays.extend(self.quantiser.arrays());
        arrays
    }

    /// The bytes of the tables that all rows share.
    pub fn shared_bytes(&self) -> usize {
        self.arrays().iter().map(|array| size_of_val(&array.values[..])).sum()
    }

    /// The source of `codec.py`, which finds the [arrays](Self::arrays) in `codec.npz` beside itself.
    #[doc(hidden)]
    pub fn python(&self) -> String {
        let (name, bytes, dims, columns) = (&self.name, self.bytes(), self.quantiser.dims(), self.columns());
        let unit = if self.similarity == Similarity::Cosine { TO_UNIT_LENGTH } else { "" };
        let on_axes = if self.projection.axes.is_some() { r#" @ TABLES["axes"]"# } else { "[:, :DIMS]" };
        let with_mean = format!("(q + MEAN[None]{on_axes}) @ z.T + prepare(queries) @ MEAN[:, None]");
        let score = match self.ranking {
            Ranking::Hamming => "np.where(q > 0, 1, -1) @ z.T".into(),
            Ranking::Euclidean => {
                "q @ z.T - ((z * z).sum(axis=1) if squares is None else squares) / 2".into()
            }
            Ranking::Dot => with_mean,
            Ranking::Cosine => format!(
                "{with_mean}\n        \
                 squares = MEAN @ MEAN + (z * (z + 2 * MEAN[None]{on_axes})).sum(axis=1)\n        \
                 block /= np.sqrt(np.maximum(squares, TINY))"
            ),
        };
        format!(
            "\"\"\"{name}: {bytes} bytes for a vector of {columns} numbers. Written by dimloss.\n\n\
             codes = encode(vectors)\nnearest = np.argsort(-similarity(queries, codes), axis=1)[:, :10]\n\"\"\"\n\
             {HEAD}DIMS, BYTES = {dims}, {bytes}\n\n\
             {PREPARE}{unit}    return x.astype(np.float32)\n\n\n\
             def project(vectors: ArrayLike) -> Floats:\n    \
             \"\"\"The numbers that are quantised.\"\"\"\n    \
             return (prepare(vectors) - MEAN){on_axes}\n\n\
             {}\n{CODING}        block = {score}\n        \
             found[:, at : at + ROWS_AT_ONCE] = block\n    return found\n",
            self.family.python
        )
    }
}

//! The regular grid under a self-organising or a generative topographic map.

use crate::Matrix;
use serde::{Deserialize, Serialize};

/// The nodes of a grid, numbered with the first axis running fastest.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Grid {
    pub sides: Vec<usize>,
}

impl Grid {
    pub fn len(&self) -> usize {
        self.sides.iter().product()
    }

    /// How far apart in number two neighbours along `axis` are.
    pub fn stride(&self, axis: usize) -> usize {
        self.sides[..axis].iter().product()
    }

    pub fn position(&self, node: usize, axis: usize) -> usize {
        node / self.stride(axis) % self.sides[axis]
    }

    /// The nodes before and after `node` along `axis`.
    pub fn beside(&self, node: usize, axis: usize) -> [Option<usize>; 2] {
        let (position, stride) = (self.position(node, axis), self.stride(axis));
        [(position > 0).then(|| node - stride), (position + 1 < self.sides[axis]).then(|| node + stride)]
    }

    /// The nodes' places, from −1 to 1 along each axis.
    pub fn places(&self) -> Matrix {
        Matrix::from_fn(self.len(), self.sides.len(), |node, axis| {
            2.0 * self.position(node, axis) as f64 / (self.sides[axis] - 1) as f64 - 1.0
        })
    }
}

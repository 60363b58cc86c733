//! The parameter that caps a descent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MaxIter {
    /// The most iterations; the descent usually converges well before.
    pub max_iter: usize,
}

impl Default for MaxIter {
    fn default() -> Self {
        Self { max_iter: 3000 }
    }
}

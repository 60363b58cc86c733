//! Mathematics that knows nothing of data sets or maps.

pub(crate) mod adam;
pub(crate) mod eigen;
pub(crate) mod exponential;
pub(crate) mod hdbscan;
pub(crate) mod hypothesis;
pub(crate) mod jacobi;
pub(crate) mod kmeans;
pub(crate) mod lanczos;
pub(crate) mod lbfgs;
pub(crate) mod linalg;
pub(crate) mod matrix;
pub(crate) mod perceptron;
pub(crate) mod selection;
pub(crate) mod simd;
pub(crate) mod softmax;
pub(crate) mod sort;
pub(crate) mod sparse;
pub(crate) mod stats;

/// A value that moves by equal factors from `first` to `last` as `progress` goes from 0 to 1.
pub fn geometric_decay([first, last]: [f64; 2], progress: f64) -> f64 {
    first * (last / first).powf(progress)
}

//! Mathematics that knows nothing of data sets or maps.

pub(crate) mod asim;
pub(crate) mod eigen;
pub(crate) mod forces;
pub(crate) mod hypothesis;
pub(crate) mod jacobi;
mod lanczos;
pub(crate) mod lbfgs;
pub(crate) mod linalg;
pub(crate) mod sdp;
pub(crate) mod simd;
pub(crate) mod softmax;
pub(crate) mod sort;
pub(crate) mod stats;

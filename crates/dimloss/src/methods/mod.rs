//! The reduction methods and their registry. A new method is one file and one line here.

mod cca;
mod diffusion;
mod fit;
mod info;
mod isomap;
mod kernel_pca;
mod laplacian;
mod lda;
mod lle;
mod mvu;
mod parts;
mod pca;
mod sammon;
mod spec;
mod tsne;

pub(crate) use fit::{Fit, Inverse};
pub use info::MethodInfo;
pub use spec::MethodSpec;

/// Every method, in the order in which they are listed.
pub fn methods() -> &'static [MethodInfo] {
    static METHODS: &[MethodInfo] = &[
        pca::INFO,
        lda::INFO,
        kernel_pca::GAUSSIAN,
        kernel_pca::POLYNOMIAL,
        isomap::INFO,
        lle::INFO,
        laplacian::INFO,
        diffusion::INFO,
        mvu::INFO,
        sammon::INFO,
        cca::INFO,
        tsne::INFO,
    ];
    METHODS
}

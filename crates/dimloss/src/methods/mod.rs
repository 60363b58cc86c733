//! The reduction methods and their registry. A new method is one file and one line here.

mod autoencoder;
mod cca;
mod charting;
mod classical;
mod common;
mod correspondence;
mod densmap;
mod diffusion;
mod factor_analysis;
mod fit;
mod gtm;
mod ica;
mod info;
mod init;
mod isomap;
mod isotop;
mod kernel_pca;
mod laplacian;
mod lda;
mod llc;
mod lle;
mod local_mds;
mod ltsa;
mod mds;
mod ms_tsne;
mod mvu;
mod nca;
mod nerv_supervised;
mod nmf;
mod nonmetric;
mod pacmap;
mod pca;
mod phate;
mod pls;
mod principal_curve;
mod projections;
mod range;
mod rankmap;
mod samann;
mod sammon;
mod sne;
mod som;
mod spec;
mod squad_mds;
mod tsne;
mod umap;
mod umap_supervised;
mod xom;

pub(crate) use fit::Fit;
pub use info::MethodInfo;
pub(crate) use range::SearchRange;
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
        classical::INFO,
        mds::INFO,
        nonmetric::INFO,
        local_mds::INFO,
        sammon::GEODESIC,
        cca::GEODESIC,
        ltsa::HESSIAN,
        ltsa::INFO,
        llc::INFO,
        sne::INFO,
        sne::NERV,
        ms_tsne::INFO,
        umap::INFO,
        som::INFO,
        isotop::INFO,
        gtm::INFO,
        principal_curve::INFO,
        autoencoder::INFO,
        projections::SVD,
        projections::TRUNCATE,
        projections::RANDOM,
        ica::INFO,
        nmf::INFO,
        laplacian::LINEAR,
        lle::LINEAR,
        pacmap::INFO,
        rankmap::INFO,
        squad_mds::INFO,
        charting::INFO,
        samann::INFO,
        xom::INFO,
        nerv_supervised::INFO,
        phate::INFO,
        densmap::INFO,
        umap_supervised::INFO,
        pls::INFO,
        nca::INFO,
        factor_analysis::INFO,
        correspondence::INFO,
    ];
    METHODS
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_limits_tell_users_what_the_fields_require() {
        for info in super::methods() {
            assert_eq!(info.limits.starts_with("Needs coordinates"), info.needs_coordinates, "{}", info.id);
            assert_eq!(info.limits.contains("labels"), info.supervised, "{}", info.id);
        }
    }
}

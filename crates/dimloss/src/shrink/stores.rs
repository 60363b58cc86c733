//! What FAISS and pgvector can store, and how to tell them to.

use super::codec::Codec;
use super::plan::Plan;
use super::projection::Axes;
use super::quantisers::{Family, Ranking};
use super::source::Similarity;
use serde::Serialize;

/// A vector store, to whose codecs a search can be limited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Store {
    /// FAISS, from version 1.16.
    Faiss,
    /// PostgreSQL with pgvector, from version 0.7.
    Pgvector,
}

impl Store {
    /// Whether it would rank the rows as the plan does.
    pub(super) fn holds(self, family: &Family, plan: &Plan, similarity: Similarity, columns: usize) -> bool {
        let is_reduced = plan.size < columns;
        // Both would centre the query and drop the mean's part of an inner product.
        let loses_the_mean = similarity == Similarity::Dot;
        match (self, plan.axes) {
            (Self::Faiss, Axes::Raw | Axes::Centred) => family.faiss.is_some() && !is_reduced,
            (Self::Faiss, Axes::Svd) => false,
            (Self::Faiss, Axes::Rotated) => family.faiss.is_some() && !(is_reduced && loses_the_mean),
            (Self::Faiss, Axes::Pca) => family.faiss.is_some() && !loses_the_mean,
            (Self::Pgvector, Axes::Raw | Axes::Svd) => family.pgvector.is_some(),
            (Self::Pgvector, _) => family.pgvector.is_some() && (family.is_hamming || !loses_the_mean),
        }
    }
}

impl Codec {
    fn is_in(&self, store: Store) -> bool {
        store.holds(self.family, &self.plan, self.similarity, self.columns())
    }

    /// The factory string of the same codec in FAISS.
    pub(super) fn faiss(&self) -> Option<String> {
        let quantiser = self.family.faiss.filter(|_| self.is_in(Store::Faiss))?(&self.plan);
        let Plan { axes, size, .. } = self.plan;
        let parts = [
            (self.similarity == Similarity::Cosine).then(|| "L2norm".into()),
            (axes == Axes::Pca || size < self.columns()).then(|| format!("PCA{size}")),
            (axes == Axes::Rotated).then(|| "RR".into()),
            Some(quantiser),
        ];
        Some(Vec::from_iter(parts.into_iter().flatten()).join(","))
    }

    /// The name of FAISS's metric. After PCA, unit vectors must be ranked by their distance.
    pub(super) fn faiss_metric(&self) -> &'static str {
        if self.similarity == Similarity::Dot { "METRIC_INNER_PRODUCT" } else { "METRIC_L2" }
    }

    /// The statements that make a table of codes in PostgreSQL, add a vector to it, and find the `k` nearest.
    pub(super) fn sql(&self, k: usize) -> Option<String> {
        let kind = self.family.pgvector.filter(|_| self.is_in(Store::Pgvector))?(&self.plan);
        let (size, is_projected) = (self.plan.size, self.plan.axes != Axes::Raw);
        let code = |parameter: &str| {
            let mut code = format!("{parameter}::vector");
            if !is_projected && size < self.columns() {
                code = format!("subvector({code}, 1, {size})");
            }
            if self.ranking == Ranking::Hamming {
                code = format!("binary_quantize({code})");
            }
            format!("{code}::{kind}({size})")
        };
        let operator = match self.ranking {
            Ranking::Cosine => "<=>",
            Ranking::Dot => "<#>",
            Ranking::Euclidean => "<->",
            Ranking::Hamming => "<~>",
        };
        let given = if is_projected {
            "Pass each vector and query through project() of codec.py first"
        } else {
            "Pass vectors and queries as they are"
        };
        Some(format!(
            "-- {given}.\n\
             CREATE EXTENSION IF NOT EXISTS vector;\n\
             CREATE TABLE codes (id bigint PRIMARY KEY, code {kind}({size}));\n\
             INSERT INTO codes VALUES ($1, {});\n\
             SELECT id FROM codes ORDER BY code {operator} {} LIMIT {k};",
            code("$2"),
            code("$1"),
        ))
    }
}

//! What must hold for every codec of every family, under every similarity.

use super::quantisers::FAMILIES;
use super::sample::Sample;
use super::search::{Search, Trial};
use super::source::Similarity;
use crate::exec::random::seeded_rng;
use crate::{Matrix, Run};
use rand::RngExt;
use rand_distr::StandardNormal;

const COLUMNS: usize = 20;
const K: usize = 5;

/// Rows off the origin, whose columns fall in variance.
fn vectors(rows: usize, seed: u64) -> Matrix {
    let mut rng = seeded_rng(seed, 0);
    Matrix::from_fn(rows, COLUMNS, |_, column| {
        0.3 + 0.9f64.powi(column as i32) * rng.sample::<f64, _>(StandardNormal)
    })
}

fn single(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

/// The trials, and the queries in their order.
fn search(data: &Matrix, similarity: Similarity, run: &Run) -> (Vec<Trial>, Matrix) {
    let queries = vectors(24, 2);
    let mut sample = Sample::draw(data, Some(&queries), 4 * K, similarity, run).unwrap();
    let queries = queries.select_rows(&sample.query_rows);
    (Search::new(data, &mut sample, K, similarity, None, run).unwrap().trials, queries)
}

/// The `count` greatest, and of equals the first.
fn best(scores: impl Iterator<Item = f64>, count: usize) -> Vec<usize> {
    let mut ranked = Vec::from_iter(scores.enumerate());
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.into_iter().take(count).map(|found| found.0).collect()
}

fn plain_similarity(a: &[f64], b: &[f64], similarity: Similarity) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    match similarity {
        Similarity::Cosine => dot(a, b) / dot(b, b).sqrt(),
        Similarity::Dot => dot(a, b),
        Similarity::Euclidean => 2.0 * dot(a, b) - dot(b, b),
    }
}

#[test]
fn each_recall_is_that_of_a_plain_search_of_codes_of_the_stated_size() {
    // More rows than one chunk holds, and enough for 256 centroids.
    let data = vectors(4500, 1);
    for similarity in [Similarity::Cosine, Similarity::Dot, Similarity::Euclidean] {
        let (trials, queries) = search(&data, similarity, &Run::new());
        assert!(FAMILIES.iter().all(|family| trials.iter().any(|trial| trial.codec.family.id == family.id)));
        let nearest = |query| {
            best(
                (0..data.rows()).map(|row| plain_similarity(queries.row(query), data.row(row), similarity)),
                K,
            )
        };
        let truths = Vec::from_iter((0..queries.rows()).map(nearest));
        for Trial { codec, bytes, recall, rescored } in &trials {
            let codes = codec.encode(&single(data.values())).unwrap();
            assert_eq!(codes.len(), bytes * data.rows(), "{codec:?}");
            let scores = codec.similarity(&single(queries.values()), &codes).unwrap();
            for (query, scores) in scores.chunks(data.rows()).enumerate() {
                let found = best(scores.iter().map(|&score| score.into()), 4 * K);
                let share = |found: &[usize]| {
                    found.iter().filter(|row| truths[query].contains(row)).count() as f64 / K as f64
                };
                assert_eq!(
                    [share(&found[..K]), share(&found)],
                    [recall[query], rescored[query]],
                    "{codec:?} {similarity:?}"
                );
            }
            // With a byte for each column, or with a codebook of 256 for each two, little is lost.
            let mean = recall.iter().sum::<f64>() / recall.len() as f64;
            let least = match codec.name() {
                "float16" | "sq8" => 0.95,
                "sq4" | "rotate+round4" | "pq10x8" | "pca20+opq10x8" | "pca+shared13" => 0.65,
                _ => 0.0,
            };
            assert!(mean >= least, "{codec:?} keeps {mean} by {similarity:?}");
        }
    }
}

#[test]
fn threads_passes_and_vector_widths_change_no_result() {
    let data = vectors(700, 1);
    let recalls = |run: Run| {
        Vec::from_iter(
            search(&data, Similarity::Cosine, &run)
                .0
                .into_iter()
                .map(|trial| (trial.codec.name.clone(), trial.recall)),
        )
    };
    let expected = recalls(Run::new().threads(1));
    // This budget has room for few codecs in a pass.
    assert!(recalls(Run::new().threads(5)) == expected && recalls(Run::new().memory(4_000_000)) == expected);
    crate::numeric::simd::on_each_width(|| {
        let found = recalls(Run::new().threads(1));
        let total = |all: &[(String, Vec<f64>)]| all.iter().flat_map(|trial| &trial.1).sum::<f64>();
        // Without fused multiplication, a last bit can move a centroid.
        assert!((total(&found) / total(&expected) - 1.0).abs() < 0.01);
    });
}

#[test]
fn flat_and_constant_columns_give_finite_similarities() {
    let wave = vectors(300, 1);
    let data =
        Matrix::from_fn(300, COLUMNS, |row, column| if column < 17 { 0.5 } else { wave[(row, column % 2)] });
    for Trial { codec, .. } in search(&data, Similarity::Euclidean, &Run::new()).0 {
        let odd = [[0.0; COLUMNS], [1e6; COLUMNS], [0.5; COLUMNS]];
        let scores =
            codec.similarity(odd.as_flattened(), &codec.encode(odd.as_flattened()).unwrap()).unwrap();
        assert!(scores.iter().all(|score| score.is_finite()), "{codec:?}");
    }
}

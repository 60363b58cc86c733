//! Finds the fewest bytes a vector that keep 90% of the ten nearest, and encodes a vector.

use dimloss::shrink::Shrinking;
use dimloss::{Matrix, Run};

fn main() -> dimloss::Result<()> {
    // A stand-in for embeddings: 64 columns whose variances fall off.
    let noise = |row: usize, column: usize| (((row * 64 + column) as f64).sin() * 43_758.5).fract();
    let vectors = Matrix::from_fn(1_000, 64, |row, column| noise(row, column) / (1.0 + column as f64 / 8.0));

    let shrunk = Shrinking::new().max_loss(0.1).run(&vectors, None, &Run::new())?;
    for score in shrunk.codecs.iter().filter(|score| score.frontier) {
        println!(
            "{:>4} bytes  recall {:.3}  {}",
            score.bytes,
            score.recall.value.unwrap_or(0.0),
            score.codec
        );
    }
    let codec = shrunk.codec.expect("some codec is smaller than the vectors");
    let code = codec.encode(&[0.25; 64])?;
    println!("a vector now takes {} bytes, not {}", code.len(), shrunk.full_bytes);
    assert!(code.len() < shrunk.full_bytes / 4);
    Ok(())
}

//! Compares three methods on six data sets, and ranks them over all.

use dimloss::{Dataset, Matrix, Run, Study};

/// A sheet that is rolled up by this many turns.
fn roll(turns: f64) -> dimloss::Result<Dataset> {
    let points = Matrix::from_fn(300, 3, |row, column| {
        let along = row as f64 / 300.0;
        let (radius, angle) = (1.0 + turns * along, std::f64::consts::TAU * turns * along);
        [radius * angle.cos(), radius * angle.sin(), 3.0 * (row as f64 * 0.618).fract()][column]
    });
    Dataset::builder(points).name(format!("{turns} turns")).build()
}

fn main() -> dimloss::Result<()> {
    let rolls = [0.75, 1.0, 1.25, 1.5, 1.75, 2.0].map(roll).into_iter().collect::<Result<Vec<_>, _>>()?;
    let methods = vec!["random_projection".parse()?, "pca".parse()?, "tsne".parse()?];

    let results = Study::new().methods(methods).dims([2]).focus("tsne").run(&rolls, &Run::new())?;
    let ranks = results.analysis.ranks.expect("a study of several data sets has ranks");
    for (method, rank) in &ranks.mean_ranks {
        println!("{method}: mean rank {rank:.2}");
    }
    println!("Friedman's p = {:.4}; critical difference {:.2}", ranks.friedman_p, ranks.critical_difference);
    assert!(ranks.mean_ranks["tsne"] < ranks.mean_ranks["pca"]);
    Ok(())
}

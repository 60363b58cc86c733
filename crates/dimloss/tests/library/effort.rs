//! The race of a default comparison, beside the full ladder.

use crate::support::*;
use dimloss::study::{Effort, Results};
use dimloss::{Dataset, Matrix, Progress, Run, Scoring, Study};
use std::sync::{Arc, Mutex};

fn fading(rows: usize, columns: usize, seed: u64) -> Dataset {
    let values =
        changed(&normal(rows, columns, seed), |_, column, value| value * 0.85_f64.powi(column as i32));
    Dataset::new(values).unwrap()
}

fn compare(study: Study, data: &Dataset, run: &Run) -> Results {
    study.scoring(Scoring::new().measures(specs("q_nx"))).run(std::slice::from_ref(data), run).unwrap()
}

fn tried(results: &Results) -> Vec<(&str, usize)> {
    results.cells.iter().map(|cell| (cell.method.as_str(), cell.dims)).collect()
}

#[test]
fn the_race_gives_the_ladders_verdict_from_fewer_cells() {
    for (data, by, max_loss) in
        [(fading(620, 24, 1), "q_nx", 0.1), (fading(800, 16, 2), "spearman_rho", 0.003)]
    {
        let study = Study::new().by(by.parse().unwrap()).max_loss(max_loss);
        let [raced, full] = [Effort::Normal, Effort::Full]
            .map(|effort| compare(study.clone().effort(effort), &data, &Run::new()));
        assert!(raced.cells.len() < full.cells.len(), "{by}");
        assert!(
            noted(&raced.datasets[0].notes, "slow methods")
                && !noted(&full.datasets[0].notes, "slow methods")
        );
        let [raced, full] = [raced, full].map(|mut results| results.datasets.remove(0).verdict);
        assert_eq!((raced.best, raced.tied), (full.best, full.tied), "{by}");
        assert_eq!(raced.smallest.unwrap().dims, full.smallest.unwrap().dims, "{by}");
        assert_eq!(raced.smallest_parametric, full.smallest_parametric, "{by}");
    }
}

#[test]
fn what_is_named_is_run_at_any_effort() {
    let data = fading(60, 8, 3);
    let named = Study::new().methods(specs("isomap,sammon"));
    let [quick, full] =
        [Effort::Quick, Effort::Full].map(|effort| compare(named.clone().effort(effort), &data, &Run::new()));
    assert_eq!(tried(&quick), tried(&full));

    let in_four = compare(Study::new().effort(Effort::Quick).dims([4]), &data, &Run::new());
    assert_eq!(tried(&in_four), [("pca", 4), ("tsne", 4), ("umap", 4), ("squad_mds", 4)]);
}

/// Keeps what it is told early.
#[derive(Default)]
struct Listener(Mutex<Vec<String>>);

impl Progress for Listener {
    fn begin(&self, _: &str, _: u64) {}

    fn advance(&self, _: u64) {}

    fn interim(&self, sentence: &str) {
        self.0.lock().unwrap().push(sentence.into());
    }
}

#[test]
fn a_quick_race_searches_only_with_linear_methods_and_tells_its_first_standings() {
    // The rows span five of the columns, which are alike, so four cannot be enough.
    let spanned = normal(1000, 5, 4);
    let data = Dataset::new(Matrix::from_fn(1000, 40, |row, column| spanned[(row, column % 5)])).unwrap();
    let (study, listener) = (Study::new().effort(Effort::Quick), Arc::new(Listener::default()));
    let results = compare(study.clone(), &data, &Run::new().threads(4).progress(listener.clone()));
    assert!(tried(&results).iter().all(|&(method, dims)| method == "pca" || dims == 2));
    assert_eq!(results.datasets[0].verdict.smallest.as_ref().unwrap().dims, 5);
    assert_eq!(tried(&results), tried(&compare(study, &data, &Run::new().threads(1))));

    let tsne = results.cells.iter().find(|cell| cell.method == "tsne").unwrap().score("q_nx").unwrap();
    let table = listener.0.lock().unwrap().concat();
    let words: Vec<&str> = table.split_whitespace().collect();
    assert_eq!(
        words[..8],
        ["So", "far,", "in", "2-D", "q_nx", "tsne", &format!("{:.3}", tsne.value.unwrap()), "umap"]
    );
}

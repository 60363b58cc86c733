//! Work that is accepted keeps to its budget, as a counting allocator sees it. Each piece of work is run at
//! the very budget that its refusal names. This is a binary of its own, since the allocator is global.

#[allow(dead_code)]
#[path = "library/support.rs"]
mod support;

use dimloss::{
    Dataset, DimensionScaling, Error, Matrix, MeasureSpec, Metric, Model, Run, Sampling, Scoring, Study,
    Tuning, embed, intrinsic_dimension, methods, refine,
};
use peak_alloc::PeakAlloc;
use std::sync::{Mutex, MutexGuard};
use support::{changed, first_columns, labels, named_budget, normal, reachable, specs, suited};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// Measures one piece of work at a time, and gathers those that pass their budgets.
struct Meter {
    run: Run,
    breaches: Vec<String>,
    _alone: MutexGuard<'static, ()>,
}

impl Meter {
    fn new() -> Self {
        static ALONE: Mutex<()> = Mutex::new(());
        let _alone = ALONE.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        // A thread's first matrix product reserves buffers that it keeps, and that are mostly never touched.
        let run = Run::new().threads(1);
        embed(&Dataset::new(normal(300, 300, 1)).unwrap(), &"pca".parse().unwrap(), 2, &run).unwrap();
        embed(&Dataset::new(normal(300, 30, 1)).unwrap(), &"autoencoder:steps=2".parse().unwrap(), 2, &run)
            .unwrap();
        Self { run, breaches: Vec::new(), _alone }
    }

    /// Does `work` on a fresh data set within `budget`. The data set counts too.
    fn within<T>(
        &mut self,
        what: &str,
        budget: u64,
        data: impl Fn() -> Dataset,
        work: impl Fn(&Dataset, &Run) -> dimloss::Result<T>,
    ) -> T {
        let before = ALLOCATOR.current_usage();
        let data = data();
        ALLOCATOR.reset_peak_usage();
        let done = work(&data, &self.run.clone().memory(budget));
        let peak = (ALLOCATOR.peak_usage() - before) as u64;
        println!("{what}: {:.2} of {budget}", peak as f64 / budget as f64);
        if peak > budget {
            self.breaches.push(format!("{what}: {peak} bytes under a budget of {budget}"));
        }
        done.unwrap_or_else(|error| panic!("{what} under a budget of {budget}: {error}"))
    }

    /// Does `work` at the budget that its refusal names.
    fn at_least<T>(
        &mut self,
        what: &str,
        data: impl Fn() -> Dataset,
        work: impl Fn(&Dataset, &Run) -> dimloss::Result<T>,
    ) -> T {
        match work(&data(), &self.run.clone().memory(1000)) {
            Err(Error::Memory(refusal)) => self.within(what, named_budget(&refusal), data, work),
            other => panic!("{what} was not refused for memory: {:?}", other.err()),
        }
    }

    fn finish(self) {
        assert!(self.breaches.is_empty(), "{:#?}", self.breaches);
    }
}

/// A table whose columns shrink, so that iterations converge soon.
fn table(rows: usize, columns: usize) -> Matrix {
    changed(&normal(rows, columns, 1), |_, column, value| value / (1 + column) as f64)
}

fn labelled(values: &Matrix) -> impl Fn() -> Dataset {
    || support::labelled(values)
}

/// The method with as few iterations as it allows, and with `more` parameters.
fn brief(id: &str, more: &[String]) -> dimloss::MethodSpec {
    let info = methods().iter().find(|info| info.id == id).unwrap();
    let counts = ["max_iter", "steps", "epochs", "n_epochs"];
    let names = info.parameters().into_iter().map(|parameter| parameter.name);
    let mut params: Vec<String> =
        names.filter(|name| counts.contains(&name.as_str())).map(|name| format!("{name}=12")).collect();
    params.extend((id == "mvu").then(|| "n_neighbors=3".into()));
    params.extend_from_slice(more);
    std::iter::once(id.to_owned()).chain(params).collect::<Vec<_>>().join(":").parse().unwrap()
}

fn takes_landmarks(id: &str) -> bool {
    let info = methods().iter().find(|info| info.id == id).unwrap();
    info.parameters().iter().any(|parameter| parameter.name == "landmarks")
}

#[test]
fn every_method_on_all_the_rows() {
    let mut meter = Meter::new();
    for id in methods().iter().map(|info| info.id) {
        for (rows, columns, dims) in [(600, 6, 2), (40, 1500, 2), (150, 30, 4)] {
            let rows = if id == "mvu" { rows.min(80) } else { rows };
            let all = Vec::from_iter(takes_landmarks(id).then(|| format!("landmarks={rows}")));
            let dims = if ["som", "gtm"].contains(&id) { 2 } else { reachable(id, dims) };
            let (values, method) = (suited(id, &table(rows, columns)), brief(id, &all));
            let what = format!("{id} on {rows} × {columns}");
            meter.at_least(&what, labelled(&values), |data, run| Model::fit(data, &method, dims, run));
        }
    }
    meter.finish();
}

#[test]
fn landmarks_repeated_rows_and_other_metrics() {
    let mut meter = Meter::new();
    let (tall, small) = (table(3000, 8), table(400, 300));
    for id in ["isomap", "sammon", "lle"] {
        let map = meter.at_least(id, labelled(&tall), |data, run| embed(data, &brief(id, &[]), 2, run));
        assert!(map.params.contains_key("landmarks"), "{id}");
    }
    let repeated = changed(&small, |row, column, _| small[(row.max(1), column)]);
    let distances = Matrix::from_fn(400, 400, |i, j| support::distance(&small, i, j));
    let tied = changed(&small, |_, column, value| (value * (1 + column) as f64).round());
    for (values, metric) in [
        (&repeated, Metric::Euclidean),
        (&tied, Metric::Euclidean),
        (&small, Metric::Manhattan),
        (&distances, Metric::Precomputed),
    ] {
        let data = || Dataset::builder(values.clone()).metric(metric).build().unwrap();
        for (id, more) in
            [("isomap", None), ("umap", None), ("tsne", None), ("tsne", Some("method=barnes_hut"))]
        {
            let method = brief(id, &Vec::from_iter(more.map(String::from)));
            meter.at_least(&format!("{method} under {metric:?}"), data, |data, run| {
                embed(data, &method, 2, run)
            });
        }
    }
    meter.finish();
}

#[test]
fn dissimilarities_small_and_large() {
    let mut meter = Meter::new();
    let amounts = |rows, columns| changed(&normal(rows, columns, 1), |_, _, value| value.max(0.0));
    let (small, tall) = (amounts(600, 70), amounts(20_100, 24));
    for metric in [Metric::BrayCurtis, Metric::Jaccard, Metric::Gower] {
        for (values, spec) in [
            (&small, "pcoa:landmarks=600"),
            (&small, "nmds:max_iter=12:landmarks=600"),
            (&tall, "umap:n_epochs=2"),
        ] {
            let data = || Dataset::builder(values.clone()).metric(metric).build().unwrap();
            let method = spec.parse().unwrap();
            meter.at_least(&format!("{spec} under {metric:?}"), data, |data, run| {
                embed(data, &method, 2, run)
            });
        }
    }
    meter.finish();
}

#[test]
fn placing_new_rows() {
    let mut meter = Meter::new();
    let (values, tiny) = (table(400, 100), table(3, 1));
    let new = changed(&values, |_, _, value| value + 0.01);
    for id in ["pca", "isomap", "lle", "tsne", "som", "gtm", "autoencoder"] {
        let (model, _) = Model::fit(&labelled(&values)(), &brief(id, &[]), 2, &meter.run).unwrap();
        meter.at_least(id, labelled(&tiny), |_, run| model.clone().transform(new.clone(), run));
    }
    meter.finish();
}

#[test]
fn every_measure_alone_and_all_together() {
    let mut meter = Meter::new();
    for (rows, columns) in [(500, 6), (60, 2000)] {
        let values = table(rows, columns);
        let map = first_columns(&values, 2);
        let each = MeasureSpec::all().into_iter().map(|measure| vec![measure]);
        for measures in each.chain([MeasureSpec::all()]) {
            let what = format!("{} measures from {} on {rows} × {columns}", measures.len(), measures[0]);
            let scoring = Scoring::new().pointwise(measures.len() > 1).measures(measures);
            let score = |data: &Dataset, run: &Run| scoring.run(data, &[("map", &map)], run);
            let scores = meter.at_least(&what, labelled(&values), score);
            let mut reasons = scores.maps[0].scores.values().filter_map(|score| score.reason.as_ref());
            assert!(!reasons.any(|reason| reason.contains("budget")), "{what}");
        }
    }
    meter.finish();
}

#[test]
fn sampled_pairs_and_rows_on_many_threads() {
    let mut meter = Meter::new();
    let values = table(1500, 3);
    // A perfect map makes the monotone fit longest.
    let maps = [("same", &values)];
    for (sampling, threads) in [(Sampling::Auto, 1), (Sampling::Rows(200), 16)] {
        meter.run = Run::new().threads(threads);
        let measures = specs("spearman_rho,kruskal_stress,shepard,auc_r_nx,checkviz_tear");
        let scoring = Scoring::new().measures(measures).sampling(sampling);
        meter.at_least("sampled pairs", labelled(&values), |data, run| scoring.run(data, &maps, run));
        meter.at_least("a diagnosis", labelled(&values), |data, run| scoring.diagnose(data, &maps, run));
    }
    meter.finish();
}

#[test]
fn refining_tuning_and_the_intrinsic_dimension() {
    let mut meter = Meter::new();
    for (rows, columns) in [(200, 6), (40, 2000)] {
        let values = table(rows, columns);
        let (map, by) = (first_columns(&values, 4), "q_nx".parse().unwrap());
        meter
            .at_least("refine", labelled(&values), |data, run| refine(data, &map, &by, &Scoring::new(), run));
        let (tuning, method) = (Tuning::new().trials(4), "isomap".parse().unwrap());
        meter.at_least("tune", labelled(&values), |data, run| tuning.run(data, &method, 2, run));
        for scaling in [DimensionScaling::None, DimensionScaling::Variance] {
            let found = meter
                .at_least("inspect", labelled(&values), |data, run| intrinsic_dimension(data, scaling, run));
            assert!(found.eigenvalue.is_some());
        }
    }
    meter.finish();
}

#[test]
fn a_study_with_its_caches_and_kept_maps() {
    let mut meter = Meter::new();
    let values = table(500, 8);
    let data = || Dataset::builder(values.clone()).labels(labels(500)).build().unwrap();
    let methods = vec![brief("isomap", &[]), brief("pca", &[]), brief("sammon", &[])];
    let plain = Study::new().methods(methods).max_loss(0.2);
    for (what, study) in [("a study", plain.clone()), ("a hold-out", plain.dims([2, 3]).holdout(0.3))] {
        let compare = |data: &Dataset, run: &Run| study.run(std::slice::from_ref(data), run);
        let results = meter.at_least(what, data, compare);
        assert!(results.cells[0].scored().is_some(), "{what}");
        for budget in [12_000_000, 20_000_000] {
            meter.within(what, budget, data, compare);
        }
    }
    meter.finish();
}

#[test]
fn a_skipped_cell_names_the_budget_that_makes_it() {
    let mut meter = Meter::new();
    let values = table(600, 4);
    let study = Study::new().methods(vec![brief("sammon", &["landmarks=600".into()])]).dims([2]);
    let cell = |data: &Dataset, run: &Run| Ok(study.run(std::slice::from_ref(data), run)?.cells.remove(0));
    let skipped = serde_json::to_value(meter.within("skipped", 1_500_000, labelled(&values), cell)).unwrap();
    let budget = named_budget(skipped["skipped"].as_str().unwrap());
    let made = meter.within("made", budget, labelled(&values), cell);
    assert!(made.scored().unwrap().scores.values().all(|score| score.value.is_some()));
    meter.finish();
}

#[test]
fn audits() {
    let mut meter = Meter::new();
    let distances = support::distances(&table(500, 4));
    for (what, values, metric, sampling) in [
        ("narrow", table(2000, 6), Metric::Euclidean, Sampling::Auto),
        ("wide", table(200, 3000), Metric::Euclidean, Sampling::Auto),
        ("sampled", table(60_000, 3), Metric::Manhattan, Sampling::Rows(300)),
        ("precomputed", distances, Metric::Precomputed, Sampling::Auto),
    ] {
        let data = || Dataset::builder(values.clone()).metric(metric).build().unwrap();
        let map = changed(&normal(values.rows(), 2, 2), |row, _, value| value + 20.0 * (row % 12) as f64);
        let auditing = dimloss::Auditing::new().sampling(sampling);
        meter.at_least(what, data, |data, run| auditing.run(data, &[("map", &map)], run));
    }
    meter.finish();
}

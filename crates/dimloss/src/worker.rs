//! Serves an executor's orders, in another process.

use crate::error::Result;
use crate::exec::executor::{Header, Job, decode, encode};
use crate::scoring::remote::{RowsRequest, SharedData};
use crate::space::Space;
use crate::study::custom::CustomMethod;
use crate::study::remote::CellsRequest;
use crate::{Dataset, Error, Matrix, Run};
use serde::de::IgnoredAny;
use std::sync::Arc;

/// One data set in a worker's process. The caches of that data set serve every order on it.
pub struct Worker {
    data: Dataset,
    maps: Vec<Space>,
}

impl Worker {
    /// Reads what was given to `Executor::share`.
    pub fn unpack(parcel: &[u8]) -> Result<Self, Error> {
        let SharedData::<Matrix> { values, metric, labels, maps } =
            decode(parcel).map_err(|fault| fault.spelt(Default::default()))?;
        let mut builder = Dataset::builder(values).metric(metric).already_prepared();
        if let Some(labels) = labels {
            builder = builder.labels(
                labels.iter().map(|class| class.map(|class| class.to_string()).unwrap_or_default()).collect(),
            );
        }
        Ok(Self { data: builder.build()?, maps: maps.into_iter().map(Space::euclidean).collect() })
    }

    /// Answers an order on the threads of `run`. The order brings its own seed and memory budget.
    pub fn serve(
        &self,
        message: &[u8],
        custom: Option<Arc<dyn CustomMethod>>,
        run: Run,
    ) -> Result<Vec<u8>, Error> {
        run.spelt(|| self.answer(message, custom.as_deref(), run.clone()))
    }

    fn answer(&self, message: &[u8], custom: Option<&dyn CustomMethod>, run: Run) -> Result<Vec<u8>> {
        let (Header { job, seed, memory, cache }, IgnoredAny) = decode(message)?;
        let mut run = run.seed(seed).memory(memory);
        run.cache = cache;
        let run = run.holding(self.data.space.bytes() + self.maps.iter().map(Space::bytes).sum::<f64>());
        match job {
            Job::Cells => {
                let (IgnoredAny, request): (_, CellsRequest) = decode(message)?;
                encode(&request.serve(&self.data, custom, &run)?)
            }
            Job::Rows => {
                let (IgnoredAny, request): (_, RowsRequest) = decode(message)?;
                encode(&request.serve(&self.data.space, &self.maps, &run)?)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::executor::{BUILD, Executor, Order};
    use crate::note::Spelling;
    use crate::scoring::remote::pack;
    use crate::study::Results;
    use crate::{Metric, Sampling, Scoring, Study};
    use std::collections::HashMap;
    use std::sync::Mutex;

    /// Serves orders in this process, with the default spelling, and answers the last one first.
    #[derive(Default)]
    struct InProcess {
        workers: Mutex<HashMap<String, Worker>>,
        waiting: Mutex<Vec<Order>>,
        served: Mutex<usize>,
    }

    impl Executor for InProcess {
        fn share(&self, id: &str, parcel: Vec<u8>) -> Result<(), Error> {
            self.workers.lock().unwrap().insert(id.into(), Worker::unpack(&parcel)?);
            Ok(())
        }

        fn submit(&self, orders: Vec<Order>) -> Result<(), Error> {
            *self.waiting.lock().unwrap() = orders;
            Ok(())
        }

        fn next_answer(&self) -> Result<(usize, Vec<u8>), Error> {
            let mut waiting = self.waiting.lock().unwrap();
            let order = waiting.pop().unwrap();
            *self.served.lock().unwrap() += 1;
            let answer =
                self.workers.lock().unwrap()[&order.parcel].serve(&order.message, None, Run::new())?;
            Ok((waiting.len(), answer))
        }
    }

    fn waves(metric: Metric) -> Dataset {
        let rows = Matrix::from_fn(70, 6, |row, column| ((row * (column + 2)) as f64).sin());
        Dataset::builder(rows).metric(metric).build().unwrap()
    }

    /// The results as JSON, without the times.
    fn untimed(results: Results) -> serde_json::Value {
        let mut json = serde_json::to_value(results).unwrap();
        json["analysis"]["time"].take();
        json["cells"].as_array_mut().unwrap().iter_mut().for_each(|cell| drop(cell["seconds"].take()));
        json
    }

    #[test]
    fn workers_make_the_same_cells_and_the_caller_spells_their_notes() {
        let run = Run::new().seed(3).spelling(Spelling(|_| "<hint>".into()));
        let methods = ["pca", "sammon", "lda"].map(|id| id.parse().unwrap());
        let measures = ["q_nx", "q_local"].map(|id| id.parse().unwrap());
        let scoring = Scoring::new().measures(measures.into()).sampling(Sampling::Rows(40));
        let study = Study::new().methods(methods.into()).scoring(scoring).max_loss(0.2);
        for (study, metric) in [(study.clone(), Metric::Manhattan), (study.holdout(0.3), Metric::Euclidean)] {
            let (data, executor) = ([waves(metric)], Arc::new(InProcess::default()));
            let remote = untimed(study.run(&data, &run.clone().cells_on(executor.clone())).unwrap());
            assert!(*executor.served.lock().unwrap() >= 3);
            assert!(remote["cells"].to_string().contains("<hint>"));
            assert_eq!(remote, untimed(study.run(&data, &run).unwrap()));
        }
    }

    #[test]
    fn workers_share_a_scoring_pass_without_changing_a_score() {
        let (data, executor) = (waves(Metric::Euclidean), Arc::new(InProcess::default()));
        let map = data.values().with_width(2);
        let measures =
            ["trustworthiness", "q_local", "raw_stress", "coranking"].map(|id| id.parse().unwrap());
        let scores = |run: Run| {
            let scores = Scoring::new().measures(measures.to_vec()).run(&data, &[("cut", &map)], &run);
            serde_json::to_string(&scores.unwrap()).unwrap()
        };
        assert_eq!(scores(Run::new().rows_on(executor.clone())), scores(Run::new()));
        assert!(*executor.served.lock().unwrap() > 1);
    }

    #[test]
    fn workers_measure_each_dissimilarity_as_the_caller_does() {
        let (waves, run) = (waves(Metric::Euclidean), Run::new());
        let scoring = Scoring::new().measures(vec!["raw_stress".parse().unwrap()]);
        for (metric, absent) in [(Metric::BrayCurtis, 0.0), (Metric::Jaccard, 0.0), (Metric::Gower, f64::NAN)]
        {
            let cell = |i, j| Some(waves.values()[(i, j)]).filter(|&value| value > 0.0).unwrap_or(absent);
            let data = Dataset::builder(Matrix::from_fn(70, 6, cell)).metric(metric).build().unwrap();
            let (map, executor) = (waves.values().with_width(2), Arc::new(InProcess::default()));
            let scores = |run: &Run| {
                serde_json::to_string(&scoring.run(&data, &[("cut", &map)], run).unwrap()).unwrap()
            };
            assert_eq!(scores(&run.clone().rows_on(executor.clone())), scores(&run));
            assert!(*executor.served.lock().unwrap() > 1);
        }
    }

    #[test]
    fn data_from_another_build_is_refused() {
        let data = waves(Metric::Euclidean);
        let mut parcel = pack(&data.space, &[]).unwrap();
        assert_eq!(Worker::unpack(&parcel).unwrap().data.values(), data.values());
        parcel[BUILD.len() - 2] ^= 1;
        assert!(Worker::unpack(&parcel).is_err_and(|error| error.to_string().contains("another build")));
    }
}

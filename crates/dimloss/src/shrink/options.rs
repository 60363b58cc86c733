//! What to shrink for, and the steps from vectors to results.

use super::recall::score;
use super::results::{CodecChoice, CodecScore, Shrunk};
use super::sample::Sample;
use super::search::{CANDIDATES_PER_RESULT, Search, Trial, halves, is_within, memory};
use super::source::{Similarity, VectorSource};
use super::stores::Store;
use crate::error::{Fault, Result, ensure};
use crate::note::{Note, Setting, thousands};
use crate::{Error, Run, note};

const MAX_K: usize = 1000;
/// Past this, the principal axes alone take many minutes.
const MAX_COLUMNS: usize = 8192;
/// With fewer rows for each column, the axes follow their sample more closely than they will follow later rows.
const AMPLE_ROWS_PER_COLUMN: usize = 10;

/// A search for the fewest bytes a row that keep the nearest neighbours.
#[derive(Clone, Debug)]
pub struct Shrinking {
    k: usize,
    max_loss: f64,
    similarity: Similarity,
    store: Option<Store>,
}

impl Default for Shrinking {
    fn default() -> Self {
        Self { k: 10, max_loss: 0.1, similarity: Similarity::Cosine, store: None }
    }
}

impl Shrinking {
    /// The ten nearest by cosine, of which a tenth may be lost, with every codec.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many nearest rows a query asks for.
    pub fn k(self, k: usize) -> Self {
        Self { k, ..self }
    }

    /// Sets the share of the true nearest that the smallest codec may miss.
    pub fn max_loss(self, max_loss: f64) -> Self {
        Self { max_loss, ..self }
    }

    /// Sets what the search ranks by.
    pub fn metric(self, similarity: Similarity) -> Self {
        Self { similarity, ..self }
    }

    /// Tries only the codecs that this store has.
    pub fn store(self, store: Store) -> Self {
        Self { store: Some(store), ..self }
    }

    /// Searches the `vectors` through every codec. Without `queries`, some of the vectors are held out to serve.
    pub fn run(
        &self,
        vectors: &dyn VectorSource,
        queries: Option<&dyn VectorSource>,
        run: &Run,
    ) -> Result<Shrunk, Error> {
        run.spelt(|| self.shrink(vectors, queries, run))
    }

    /// Refuses options that no vectors could satisfy.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        if !(1..=MAX_K).contains(&self.k) {
            return Err(Fault::Usage(note!("k must be from 1 to {MAX_K}")));
        }
        if !(0.0..1.0).contains(&self.max_loss) {
            return Err(Fault::Usage(note!(
                "{} must be a share from 0 to below 1, such as 0.1",
                Setting::MaxLoss
            )));
        }
        Ok(())
    }

    fn shrink(
        &self,
        vectors: &dyn VectorSource,
        queries: Option<&dyn VectorSource>,
        run: &Run,
    ) -> Result<Shrunk> {
        self.check()?;
        let (Self { k, max_loss, similarity, store }, (rows, columns)) = (self.clone(), vectors.shape());
        ensure!(
            (2..=MAX_COLUMNS).contains(&columns),
            "a vector must have from 2 to {MAX_COLUMNS} numbers, and these have {columns}"
        );
        ensure!(u32::try_from(rows).is_ok(), "there may be at most {} vectors", thousands(u32::MAX));
        let (asked, width) = queries.map_or((0, columns), |queries| queries.shape());
        ensure!(
            width == columns,
            "the queries have {width} columns, and the vectors {columns}; both must come from the same model"
        );
        let (throughout, each) = memory((rows + asked, columns), k);
        run.afford("shrinking these vectors", throughout + each)?;

        let candidates = CANDIDATES_PER_RESULT * k;
        let mut sample = Sample::draw(vectors, queries, candidates, similarity, run)?;
        let (choosing, reporting) = halves(&sample.query_rows);
        let (choosing_queries, mut reporting_queries) = (choosing.len(), reporting.to_vec());
        reporting_queries.sort_unstable();
        let (rows, mut notes) = (sample.rows, std::mem::take(&mut sample.warnings));
        let mut search = Search::new(vectors, &mut sample, k, similarity, store, run)?;
        search.refine(max_loss)?;

        let full_bytes = size_of::<f32>() * columns;
        let smaller = || search.trials.iter().filter(|trial| trial.bytes < full_bytes);
        let smallest = smaller().find(|trial| is_within(&trial.recall, max_loss));
        let choice = |trial: &Trial| CodecChoice { codec: trial.codec.name.clone(), bytes: trial.bytes };
        notes.extend(few_rows(search.fitted_rows(), columns));
        Ok(Shrunk {
            k,
            rows,
            columns,
            full_bytes,
            metric: similarity,
            max_loss,
            store,
            fitted_rows: search.fitted_rows(),
            held_out: queries.is_none(),
            choosing_queries,
            reporting_queries,
            candidates,
            codecs: search
                .trials
                .iter()
                .zip(search.frontier())
                .map(|(trial, on)| report(trial, on, k))
                .collect(),
            smallest: smallest.map(choice),
            smallest_rescored: smaller().find(|trial| is_within(&trial.rescored, max_loss)).map(choice),
            notes: run.spelling.all(&notes),
            codec: smallest.map(|trial| trial.codec.clone()),
        })
    }
}

fn few_rows(fitted: usize, columns: usize) -> Option<Note> {
    (fitted < AMPLE_ROWS_PER_COLUMN * columns).then(|| {
        note!(
            "the codecs were fitted to only {} rows for {columns} columns, so rows that you add later will lose more \
             than these; run this again once there are more",
            thousands(fitted)
        )
    })
}

fn report(Trial { codec, bytes, recall, rescored }: &Trial, frontier: bool, k: usize) -> CodecScore {
    let faiss = codec.faiss();
    CodecScore {
        codec: codec.name.clone(),
        bytes: *bytes,
        shared_bytes: codec.shared_bytes(),
        recall: score(halves(recall).1, k),
        rescored: score(halves(rescored).1, k),
        frontier,
        faiss_metric: faiss.is_some().then(|| codec.faiss_metric()),
        faiss,
        sql: codec.sql(k),
        family: [codec.family.id, codec.family.summary],
    }
}

//! What is said of a search for a codec, the same in a terminal and on the page.

use crate::words::{counted, number, percent, with_commas};
use dimloss::Score;
use dimloss::shrink::{CodecChoice, CodecScore, Shrunk, Similarity, Store};

/// An answer: its lead-in, its claim, and what qualifies it.
pub struct Answer {
    pub lead: String,
    pub claim: String,
    pub detail: String,
}

pub const COLUMNS: [&str; 5] = ["bytes", "codec", "recall", "95% interval", "rescored"];

/// A recall in percent, to a tenth. One that is short of whole never reads as whole.
fn share(value: f64) -> String {
    format!("{}%", number(if value < 1.0 { (100.0 * value).min(99.9) } else { 100.0 }, 1))
}

fn recall(score: &Score) -> String {
    score.value.map(share).unwrap_or_default()
}

fn interval(score: &Score) -> String {
    score.interval.map(|ends| ends.map(share).join(" to ")).unwrap_or_default()
}

/// A codec's cells under [`COLUMNS`].
pub fn cells(score: &CodecScore) -> [String; 5] {
    [
        with_commas(score.bytes),
        score.codec.clone(),
        recall(&score.recall),
        interval(&score.recall),
        recall(&score.rescored),
    ]
}

/// A size in decimal units.
pub(crate) fn size(bytes: usize) -> String {
    let unit = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")].into_iter().find(|unit| bytes as f64 >= unit.0);
    unit.map_or(counted(bytes, "byte"), |(unit, name)| format!("{} {name}", number(bytes as f64 / unit, 1)))
}

pub fn shape(shrunk: &Shrunk) -> String {
    let (rows, columns, bytes) =
        (counted(shrunk.rows, "vector"), shrunk.columns, with_commas(shrunk.full_bytes));
    format!("{rows} of {columns} numbers, {bytes} bytes each as float32")
}

/// What was measured, and how.
pub fn method(shrunk: &Shrunk) -> String {
    let metric = match shrunk.metric {
        Similarity::Dot => "inner product",
        Similarity::Euclidean => "Euclidean distance",
        _ => "cosine",
    };
    let store =
        shrunk.store.map(|store| format!(" that {} can store", store_name(store))).unwrap_or_default();
    format!(
        "Recall is the share of the true {} nearest by {metric} that a search of every code finds. {} {} chose among {}{store}; \
         the figures are of {} others.",
        shrunk.k,
        shrunk.choosing_queries,
        if shrunk.held_out { "held-out rows" } else { "of your queries" },
        counted(shrunk.codecs.len(), "codec"),
        shrunk.reporting_queries.len(),
    )
}

fn store_name(store: Store) -> &'static str {
    if store == Store::Faiss { "FAISS" } else { "pgvector" }
}

pub fn answers(shrunk: &Shrunk) -> Vec<Answer> {
    let target = 1.0 - shrunk.max_loss;
    let scored = |choice: &Option<CodecChoice>| shrunk.score_of(choice.as_ref()?);
    let claim = |score: &CodecScore| {
        let ratio = shrunk.full_bytes as f64 / score.bytes as f64;
        let ratio = number(ratio, usize::from(ratio < 10.0));
        format!("{}, at {} a row ({ratio} times smaller).", score.codec, counted(score.bytes, "byte"))
    };
    let kept = |score: &Score| {
        let short = if score.value < Some(target) {
            ", which is short of what it kept when it was chosen"
        } else {
            ""
        };
        format!("It keeps {} ({}){short}.", recall(score), interval(score))
    };
    let lead = format!("To keep {}", percent(target));
    let smallest = scored(&shrunk.smallest);
    let mut answers = vec![match smallest {
        Some(score) => Answer {
            lead,
            claim: claim(score),
            detail: format!(
                "{} The codes take {} in place of {}, and the tables that they share {}.",
                kept(&score.recall),
                size(score.bytes * shrunk.rows),
                size(shrunk.full_bytes * shrunk.rows),
                size(score.shared_bytes)
            ),
        },
        None => Answer {
            lead,
            claim: "no codec that is smaller than float32 does.".into(),
            detail: "Keep the whole vectors, or allow a greater loss.".into(),
        },
    }];
    let rescored =
        scored(&shrunk.smallest_rescored).filter(|own| smallest.is_none_or(|other| own.bytes < other.bytes));
    answers.extend(rescored.map(|score| Answer {
        lead: "With rescoring".into(),
        claim: claim(score),
        detail: format!(
            "{} That ranks {} candidates again by their whole vectors, which you must keep too, as on a disk.",
            kept(&score.rescored),
            shrunk.candidates
        ),
    }));
    answers
}

/// What to paste into the store that was asked for, after a sentence that introduces it.
pub fn recipe(shrunk: &Shrunk) -> Option<(String, String)> {
    let (store, score) = (shrunk.store?, shrunk.score_of(shrunk.smallest.as_ref()?)?);
    Some(if store == Store::Faiss {
        let (factory, metric) = (score.faiss.as_ref()?, score.faiss_metric?);
        (
            "In FAISS, with vectors and queries as they are:".into(),
            format!(
                "index = faiss.index_factory({}, \"{factory}\", faiss.{metric})\nindex.train(vectors)\nindex.add(vectors)",
                shrunk.columns
            ),
        )
    } else {
        ("In PostgreSQL, which adds 8 bytes to each code:".into(), score.sql.clone()?)
    })
}

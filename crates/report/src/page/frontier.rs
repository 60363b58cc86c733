//! The page of a search for a codec.

use super::head::head;
use super::script::plain_script;
use super::widgets::{copyable, responsive};
use crate::charts::frontier::frontier;
use crate::shrinking::{self, COLUMNS};
use crate::words::{counted, sentence, xml_safe};
use dimloss::shrink::{CodecScore, Shrunk};
use indexmap::IndexSet;
use maud::{DOCTYPE, Markup, PreEscaped, html};

const USAGE: &str = "import codec  # codec.py, with codec.npz beside it\ncodes = codec.encode(vectors)\nscores = codec.similarity(queries, codes)";

fn table<'a>(shrunk: &Shrunk, scores: impl Iterator<Item = &'a CodecScore>) -> Markup {
    let is_chosen =
        |score: &CodecScore| shrunk.smallest.as_ref().is_some_and(|chosen| chosen.codec == score.codec);
    html! {
        div.scroll { table {
            thead { tr { @for name in COLUMNS.iter().chain(&["shared tables", "in FAISS"]) { th { (name) } } } }
            tbody { @for score in scores { tr {
                @for (at, cell) in shrinking::cells(score).iter().enumerate() { td.best[at == 1 && is_chosen(score)] { (cell) } }
                td { (shrinking::size(score.shared_bytes)) }
                td { @if let Some(factory) = &score.faiss { code { (factory) } } }
            } } }
        } }
    }
}

/// `name` is that of the vectors, and `notes` say how they were read.
pub fn frontier_page(name: &str, shrunk: &Shrunk, notes: &[String]) -> String {
    let families = IndexSet::<[&str; 2]>::from_iter(shrunk.codecs.iter().map(|score| score.family));
    let metric = shrunk.codecs.iter().find_map(|score| score.faiss_metric);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            (head(name))
            body {
                header { h1 { (name) } }
                main {
                    section #verdict {
                        h2 { "How few bytes are enough?" }
                        p.aside { (shrinking::shape(shrunk)) "." }
                        @for answer in shrinking::answers(shrunk) {
                            div.advice { p.claim { (answer.lead) ": " b { (answer.claim) } } p { (answer.detail) } }
                        }
                        @for warning in &shrunk.notes { p.warning { (sentence(warning)) } }
                        @if let Some(chart) = responsive("Recall against bytes", |width| Some(frontier(shrunk, width))) { (chart) }
                        p.aside { (shrinking::method(shrunk)) " An approximate index, such as HNSW, loses more." }
                    }
                    @if shrunk.smallest.is_some() {
                        section #use {
                            h2 { "To use it" }
                            @if let Some((lead, code)) = shrinking::recipe(shrunk) { p { (lead) } (copyable(html! { pre { code { (code) } } })) }
                            p { "With NumPy alone:" }
                            (copyable(html! { pre { code { (USAGE) } } }))
                        }
                    }
                    section #codecs {
                        h2 { "The frontier" }
                        p { "Each of these did better than every other codec of no more bytes, on the queries that chose." }
                        (table(shrunk, shrunk.codecs.iter().filter(|score| score.frontier)))
                        @if let Some(metric) = metric { p.aside { "The factory strings of FAISS need " code { (metric) } "." } }
                        details { summary { "All " (counted(shrunk.codecs.len(), "codec")) } (table(shrunk, shrunk.codecs.iter())) }
                    }
                    section #record {
                        h2 { "What the names mean" }
                        dl.meanings {
                            dt { "first, svd, pca" }
                            dd { "How many of the first columns, singular vectors or principal axes are kept." }
                            dt { "rotate" }
                            dd { "A random rotation, which evens out the variances." }
                            @for [id, summary] in families { dt { (id) } dd { (summary) } }
                        }
                        p.aside { "The codecs were fitted to " (counted(shrunk.fitted_rows, "row")) " by dimloss " (env!("CARGO_PKG_VERSION")) "." }
                        @for note in notes { p.aside { (sentence(note)) } }
                    }
                }
                script type="module" { (PreEscaped(plain_script())) }
            }
        }
    };
    xml_safe(&page.0) + "\n"
}

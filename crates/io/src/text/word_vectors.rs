//! Word vectors as word2vec, fastText and GloVe save them: a word and its numbers on each line.
//!
//! Any token can be a word, so nothing here is a quote, a comment, a header or a missing cell.

use super::lines::Lines;
use crate::error::{Result, fail, quoted};
use crate::grid::cell::{Cell, Style};
use crate::grid::{Column, Declared, Grid};
use crate::options::{ReadOptions, Setting};
use dimloss::note;
use std::io::Read;

/// Without a line of sizes, shorter vectors than GloVe's shortest are taken for an ordinary table, unless
/// some word would not survive that.
const USUAL_LENGTH: usize = 25;

pub(crate) struct Shape {
    /// The number of words, if the first line gives it.
    words: Option<usize>,
    length: usize,
}

fn is_number(token: &str) -> bool {
    matches!(Style::POINT.read(token), Cell::Number(_))
}

/// A line's word, and its last `length` tokens. A few of GloVe's words have spaces in them.
fn split(line: &str, length: usize) -> Option<(&str, &str)> {
    let at = memchr::memrchr_iter(b' ', line.as_bytes()).nth(length.checked_sub(1)?)?;
    Some((&line[..at], &line[at + 1..]))
}

/// The shape of the vectors, if the text starts as such a file does.
pub(crate) fn recognise(head: &str, options: &ReadOptions) -> Option<Shape> {
    if options.separator.is_some() || options.skip.is_some() || options.header_rows.is_some() {
        return None;
    }
    let whole = &head[..head.rfind('\n')?];
    let lines: Vec<&str> =
        whole.lines().map(str::trim_ascii_end).filter(|line| !line.is_empty()).take(1000).collect();
    let (first, rest) = lines.split_first()?;
    fn word(line: &str, length: usize) -> Option<&str> {
        let (word, numbers) = split(line, length)?;
        numbers.split(' ').all(is_number).then_some(word)
    }
    if let Some((Ok(words), Ok(length))) =
        first.split_once(' ').map(|(words, length)| (words.parse(), length.parse()))
    {
        let fits = length > 1 && word(rest.first()?, length).is_some_and(|word| !word.contains(' '));
        return fits.then_some(Shape { words: Some(words), length });
    }
    let length = first.matches(' ').count();
    let words = lines.iter().map(|line| word(line, length)).collect::<Option<Vec<_>>>()?;
    let values = first.split(' ').skip(1).filter_map(|token| token.parse::<f64>().ok());
    // A header of wavelengths is in order.
    let is_vector = values.clone().any(|value| value < 0.0)
        || !values.clone().is_sorted() && !values.is_sorted_by(|a, b| a >= b);
    let is_quoted = |word: &&str| word.len() > 2 && word.starts_with('"') && word.ends_with('"');
    let is_awkward =
        |word: &&str| word.contains(['"', '#', ',', ';', '|']) || Style::POINT.read(word) != Cell::Word;
    let is_table = words.iter().all(is_quoted)
        || words.iter().filter(|word| word.contains([',', ';', '\t', ' '])).count() * 2 > words.len()
        || words.iter().filter(|word| is_number(word)).count() * 2 > words.len()
        || !first.contains('.');
    (length > 1 && is_vector && !is_table && (length >= USUAL_LENGTH || words.iter().any(is_awkward)))
        .then_some(Shape { words: None, length })
}

pub(crate) fn read(text: impl Read, Shape { words, length }: Shape, options: &ReadOptions) -> Result<Grid> {
    let mut lines = Lines::new(text, options);
    if words.is_some() {
        lines.next()?;
    }
    options.afford(0, length)?;
    let mut columns = vec![Column::default(); 1 + length];
    columns[0].declared = Declared::Id;
    let mut grid = Grid::with_columns(columns, options);
    while let Some((line, number)) = lines.next()? {
        let parts = split(line, length).filter(|(word, _)| {
            word.rsplit_once(' ').is_none_or(|(_, last)| !last.contains('.') || !is_number(last))
        });
        let Some((word, numbers)) = parts else {
            fail!("line {number}, which starts {}, does not hold a word and {length} numbers", quoted(line));
        };
        grid.push_text(0, word, Style::POINT);
        numbers.split(' ').zip(1..).for_each(|(token, at)| grid.push_text(at, token, Style::POINT));
        grid.end_streamed_row(Some(number), options)?;
    }
    grid.end_stream(options)?;
    // The first lines of a large file are often cut out to try things on.
    grid.warnings.extend(
        words.filter(|&words| words != grid.rows).map(|words| {
            note!("the file announces {words} words and holds {}; it may be cut short", grid.rows)
        }),
    );
    grid.notes.push(note!("read as word vectors; {} reads it as a table", Setting::Separator.word("space")));
    Ok(grid)
}

//! Distances in PHYLIP's layout, and in triangles whose lines grow or shrink by one cell.

use super::lines::Lines;
use crate::error::{Result, fail, quoted};
use crate::grid::cell::{Cell, Style};
use crate::grid::{Declared, Grid};
use crate::memory::Footprint;
use crate::options::{Decimal, ReadOptions, Setting};
use dimloss::note;
use std::collections::HashSet;
use std::io::Read;

/// Strict PHYLIP pads or cuts a name to this many letters.
const NAME_WIDTH: usize = 10;

pub(crate) struct Triangle {
    /// The number of items, if the first line gives it.
    items: Option<usize>,
    naming: Naming,
}

/// How a row's name is told from its distances.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Nameless,
    /// It runs up to the first separator, and on over any words after that.
    Separated,
    FixedWidth,
}

/// The cells of a line, by the strongest separator in it. Commas beside another separator are decimal.
fn cells(line: &str) -> impl Iterator<Item = &str> {
    let is_csv = line.contains(',') && (line.contains(", ") || !line.trim().contains(' '));
    let separator =
        ['\t', ';'].into_iter().find(|&mark| line.contains(mark)).unwrap_or(if is_csv { ',' } else { ' ' });
    let spaced = move |(at, cell)| str::splitn(cell, if at > 0 { usize::MAX } else { 1 }, ' ');
    line.trim().split(separator).map(str::trim).enumerate().flat_map(spaced).filter(|cell| !cell.is_empty())
}

fn is_word(cell: &str) -> bool {
    Style::POINT.read(&cell.replace(',', ".")) == Cell::Word
}

/// Whether a line carries on the row above it, as PHYLIP wraps long rows.
fn is_continuation(line: &str) -> bool {
    let first = cells(line).next().unwrap_or_default();
    !is_word(first) && first.contains('.') && (line.starts_with(' ') || first.len() > 4)
}

/// The layout, if the text starts as such a file does. One that is plainly distances is refused as features.
pub(crate) fn recognise(head: &str, options: &ReadOptions) -> Result<Option<Triangle>> {
    let lines: Vec<&str> = head.lines().filter(|line| !line.trim().is_empty()).take(12).collect();
    let Some((first, rest)) =
        lines.split_first().filter(|_| options.skip.is_none() && options.header_rows.is_none())
    else {
        return Ok(None);
    };
    let is_ragged = |lines: &[&str]| {
        let widths: Vec<usize> = lines.iter().map(|line| cells(line).count()).collect();
        let steps =
            |step: isize| widths.windows(2).all(|pair| pair[0].checked_add_signed(step) == Some(pair[1]));
        let is_padded =
            |line: &&str| line.trim_end_matches(' ').ends_with([',', ';']) || line.starts_with([',', ';']);
        widths.len() > 2 && (steps(1) || steps(-1)) && !lines.iter().any(is_padded)
    };
    let starts_with_word = |line: &&str| cells(line).next().is_some_and(is_word);
    // Without names, the first line of a lower triangle is one number too.
    let is_count = |&items: &usize| {
        items > 2
            && rest.len() > 2
            && rest.iter().any(|line| cells(line).count() > 1)
            && (!is_ragged(&lines) || rest.iter().all(starts_with_word))
    };
    let items = first.trim().parse().ok().filter(is_count);
    let rows = if items.is_some() { rest } else { &lines };
    let has_numbers = |line: &&str| cells(line).skip(1).all(|cell| !is_word(cell));
    let is_plain = is_ragged(rows) && rows.iter().all(has_numbers);
    if is_plain && !options.distances {
        fail!(
            "each line is a cell longer or shorter than the last, as in a triangle of distances; use {}",
            Setting::Metric.word("precomputed")
        );
    }
    if !options.distances || items.is_none() && !is_plain {
        return Ok(None);
    }
    let mut names = HashSet::new();
    let naming = match () {
        () if items.is_none() && !rows.iter().any(starts_with_word) => Naming::Nameless,
        () if !rows.iter().any(starts_with_word)
            && rows.iter().all(|line| is_continuation(line) || cells(line).count() == items.unwrap_or(0))
            && cells(rows[0]).next().is_some_and(|cell| cell.parse() == Ok(0.0)) =>
        {
            Naming::Nameless
        }
        () if rows
            .iter()
            .filter(|line| !is_continuation(line))
            .all(|line| names.insert(cells(line).next())) =>
        {
            Naming::Separated
        }
        () => Naming::FixedWidth,
    };
    Ok(Some(Triangle { items, naming }))
}

pub(crate) fn read(
    text: impl Read,
    Triangle { items, naming }: Triangle,
    options: &ReadOptions,
) -> Result<Grid> {
    let mut lines = Lines::new(text, options);
    if let Some(items) = items {
        options.afford(items, items)?;
        lines.next()?;
    }
    let (mut names, mut lengths, mut values) = (Vec::new(), Vec::<usize>::new(), Vec::new());
    let mut fits = true;
    while let Some((line, number)) = lines.next()? {
        let is_wrapped =
            items.is_some() && naming != Naming::Nameless && !lengths.is_empty() && is_continuation(line);
        let mut rest = line;
        if naming == Naming::FixedWidth && !is_wrapped {
            let (name, after) = line.split_at(line.floor_char_boundary(NAME_WIDTH));
            names.push(name.trim().to_owned());
            rest = after;
        }
        let mut cells = cells(rest).peekable();
        if naming == Naming::Separated && !is_wrapped {
            let first = cells.next();
            let words: Vec<&str> =
                first.into_iter().chain(std::iter::from_fn(|| cells.next_if(|cell| is_word(cell)))).collect();
            names.push(words.join(" ").trim_matches('"').to_owned());
        }
        let mut count = if is_wrapped { lengths.pop().unwrap_or(0) } else { 0 };
        for cell in cells {
            count += 1;
            let style = if cell.contains(',') {
                Style::choose(Some(Decimal::Comma), std::iter::empty())?
            } else {
                Style::POINT
            };
            let value = match style.read(cell) {
                Cell::Number(value) => value,
                Cell::Missing => f64::NAN,
                Cell::Word => fail!("line {number} holds {}, which is not a distance", quoted(cell)),
            };
            // Once the budget is spent, the rest is only counted.
            fits &= Footprint { rows: values.len(), columns: 1, ..Footprint::default() }.fits(options);
            values.extend(fits.then_some(value));
        }
        lengths.push(count);
    }
    options.afford(lengths.len(), lengths.len())?;
    if !fits {
        fail!("its lines are too long for the distances between {} items", lengths.len());
    }
    if let Some(items) = items.filter(|&items| items != lengths.len()) {
        fail!("the file announces {items} items and holds {}; it may be cut short", lengths.len());
    }
    // A nameless triangle without its diagonal has no line for one of the items.
    if naming == Naming::Nameless && lengths.first() != lengths.last() {
        let is_lower = lengths.first() < lengths.last();
        let corners = [values.first(), values.last()];
        if corners != [Some(&0.0); 2] {
            lengths.insert(if is_lower { 0 } else { lengths.len() }, 0);
        }
    }
    let mut grid = square(&lengths, values)?;
    if naming != Naming::Nameless {
        grid.columns.iter_mut().zip(&names).for_each(|(column, name)| column.name = Some(name.clone()));
        grid.add_side("id", Declared::Id, names);
    }
    grid.notes.push(note!("read as the distances between {} items, a row to a line", grid.rows));
    Ok(grid)
}

/// Puts rows of these `lengths` in a square, with NaN where they say nothing.
fn square(lengths: &[usize], values: Vec<f64>) -> Result<Grid> {
    let n = lengths.len();
    // The columns that a row fills: all, or those below or above the diagonal, with or without it.
    let shapes: [&dyn Fn(usize) -> std::ops::Range<usize>; 5] =
        [&|_| 0..n, &|row| 0..row, &|row| 0..row + 1, &|row| row + 1..n, &|row| row..n];
    let agreeing = |shape: &dyn Fn(usize) -> std::ops::Range<usize>| {
        (0..n).take_while(|&row| shape(row).len() == lengths[row]).count()
    };
    let shape = shapes.into_iter().max_by_key(|shape| agreeing(shape)).unwrap_or(shapes[0]);
    let row = agreeing(shape);
    if row < n {
        fail!("item {} has {} distances, where {} are expected", row + 1, lengths[row], shape(row).len());
    }
    if values.len() == n * n {
        return Ok(Grid::numbers(n, n, values));
    }
    let (mut cells, mut values) = (vec![f64::NAN; n * n], values.into_iter());
    for row in 0..n {
        cells[row * n..][shape(row)].iter_mut().zip(&mut values).for_each(|(cell, value)| *cell = value);
    }
    Ok(Grid::numbers(n, n, cells))
}

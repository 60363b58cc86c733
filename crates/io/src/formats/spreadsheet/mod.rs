//! Excel and OpenDocument sheets. Their rows are laid out as those of delimited text are.

mod survey;
mod workbook;

use super::common::budget::Budget;
use super::common::dates::MIDNIGHT;
use crate::error::{Result, fail, listed, quoted};
use crate::grid::{Declared, Grid};
use crate::memory::Footprint;
use crate::options::{Decimal, Missing, ReadOptions, Setting};
use crate::text::layout::Layout;
use crate::text::record::{BYTES_PER_CELL, HeadSize, Record};
use calamine::Data;
use dimloss::note;
use std::path::Path;
use survey::Survey;
use workbook::{SheetCell, Workbook};

const CALCULATE: &str = "Open the workbook in Excel or LibreOffice, recalculate it and save it";

pub(super) fn read(path: &Path, part: Option<&str>, options: &ReadOptions) -> Result<Grid> {
    let mut book = Workbook::open(path, &mut Budget::new(0, 0, options))?;
    let skip = options.skip.unwrap_or(0) as u64;
    let (name, survey) = choose_sheet(&mut book, part, skip)?;
    check_size(&name, &survey, book.bytes, options)?;

    let mut rows = Rows {
        survey: &survey,
        options,
        book_bytes: book.bytes,
        head: Vec::new(),
        head_size: HeadSize::default(),
        layout: None,
        empty: Vec::new(),
        last_line: None,
    };
    let (span, mut record) = (survey.span(), Record { line: 0, cells: Vec::new() });
    book.visit(&name, &mut |cell| {
        if cell.line <= skip {
            return Ok(());
        }
        if cell.line != record.line {
            rows.push(std::mem::replace(
                &mut record,
                Record { line: cell.line, cells: vec![String::new(); span.len()] },
            ))?;
        }
        record.cells[cell.column - span.start] = spelt(&cell, &survey, options);
        Ok(())
    })?;
    rows.push(record)?;
    let mut grid = rows.finish()?;
    grid.notes.insert(0, note!("read the sheet {}", quoted(&name)));
    Ok(grid)
}

/// The sheet `part`, or else the only one with a table.
fn choose_sheet(book: &mut Workbook, part: Option<&str>, skip: u64) -> Result<(String, Survey)> {
    let names = book.sheet_names();
    let is_candidate = |name: &&String| part.is_none_or(|part| part.to_lowercase() == name.to_lowercase());
    if !names.iter().any(|name| is_candidate(&name)) {
        fail!("there is no sheet {}; there are {}", quoted(part.unwrap_or_default()), listed(&names));
    }
    let (mut chosen, mut is_uncalculated) = (None, false);
    for name in names.iter().filter(is_candidate) {
        let survey = Survey::of(book, name, skip)?;
        is_uncalculated |= survey.is_uncalculated;
        if survey.has_table() && chosen.replace((name.clone(), survey)).is_some() {
            fail!("several sheets hold numbers; pick one of {} with FILE:NAME", listed(&names));
        }
    }
    match chosen {
        Some(chosen) => Ok(chosen),
        None if is_uncalculated => {
            fail!("its formulas were never calculated, so it holds no numbers. {CALCULATE}")
        }
        None => fail!("no sheet with a table of numbers was found"),
    }
}

/// Refuses a sheet that one stray cell in a far corner makes vast. Any other is measured as it is read.
fn check_size(name: &str, survey: &Survey, book_bytes: u64, options: &ReadOptions) -> Result<()> {
    let (rows, span) = (survey.rows, survey.span());
    let is_mostly_empty = rows.saturating_mul(span.len()) / 100 > survey.cells;
    if is_mostly_empty
        && !(Footprint { rows, columns: span.len(), text: 0, scratch: book_bytes }).fits(options)
    {
        fail!(
            "the sheet {} reaches row {} and column {}, too far for the memory budget; clear stray cells, or raise {}",
            quoted(name),
            survey.last_line,
            span.end,
            Setting::Memory
        );
    }
    Ok(())
}

/// A cell as a file of text would spell it.
fn spelt(cell: &SheetCell, survey: &Survey, options: &ReadOptions) -> String {
    let date = |text: String| match text.strip_suffix(MIDNIGHT) {
        Some(day) if survey.columns[&cell.column].time == 0 => day.into(),
        _ => text,
    };
    match &cell.value {
        _ if cell.is_formula && survey.is_uncalculated => "NA".into(),
        Data::Float(value) if options.decimal == Some(Decimal::Comma) => value.to_string().replace('.', ","),
        // A date is a number inside, but no feature.
        Data::DateTime(moment) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            let fraction = if milli > 0 { format!(".{milli:03}") } else { String::new() };
            date(format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{fraction}"))
        }
        Data::DateTimeIso(text) => date(text.replacen('T', " ", 1)),
        Data::Error(_) => String::new(),
        other => other.to_string().trim().into(),
    }
}

/// A sheet's rows on their way into a grid. The first are held until they show the layout.
struct Rows<'a> {
    survey: &'a Survey,
    options: &'a ReadOptions,
    book_bytes: u64,
    head: Vec<Record>,
    head_size: HeadSize,
    layout: Option<Layout>,
    /// The empty lines between rows.
    empty: Vec<u64>,
    last_line: Option<u64>,
}

impl Rows<'_> {
    fn push(&mut self, record: Record) -> Result<()> {
        if record.filled() == 0 {
            return Ok(());
        }
        self.empty.extend(self.last_line.replace(record.line).map_or(0..0, |last| last + 1..record.line));
        if let Some(layout) = &mut self.layout {
            return layout.push(record.line, record.cells.iter().map(String::as_str), self.options);
        }
        let bytes = record.cells.iter().map(|cell| cell.len() as u64 + BYTES_PER_CELL).sum();
        self.head_size.add(record.cells.len(), bytes);
        self.head.push(record);
        if self.head_size.is_enough() {
            self.layout = Some(self.lay_out()?);
        }
        Ok(())
    }

    /// Lays out the first rows, and applies what the cells' types declare.
    fn lay_out(&mut self) -> Result<Layout> {
        let (survey, head) = (self.survey, std::mem::take(&mut self.head));
        let left = survey.span().start;
        let typed = |column: usize| -> Vec<(u64, Box<str>)> {
            head.iter().map(|record| (record.line, record.cells[column - left].as_str().into())).collect()
        };
        let with_digits = survey.columns.iter().filter(|(_, last)| last.digits > last.number.max(last.word));
        let with_digits: Vec<_> = with_digits.map(|(&column, _)| (column, typed(column))).collect();
        let mut layout = Layout::new(head, self.options)?;
        let (left, grid) = (left + layout.margin, &mut layout.grid);
        grid.tally.scratch = self.book_bytes + self.head_size.bytes;
        let Some(&top) = grid.lines.first() else { return Ok(layout) };
        let place = |column: usize, grid: &Grid| {
            column.checked_sub(left).filter(|&at| grid.columns.get(at).is_some_and(|own| !own.dropped))
        };

        // Where no cell is stored as a number, text is all that the writer could store.
        let has_numbers = survey.columns.values().any(|last| last.number >= top);
        let mut codes = Vec::new();
        for (column, cells) in with_digits {
            let last = survey.columns[&column];
            let is_code = has_numbers && last.digits >= top && last.number.max(last.word) < top;
            if let Some(at) =
                place(column, grid).filter(|&at| is_code && grid.columns[at].declared == Declared::Nothing)
            {
                let cells = cells.into_iter().filter(|(line, _)| grid.lines.binary_search(line).is_ok());
                grid.columns[at].text = Some(cells.map(|(_, cell)| cell).collect());
                (grid.columns[at].declared, grid.columns[at].words) = (Declared::Text, grid.rows);
                codes.extend((!grid.columns[at].chosen).then(|| grid.name_of(at)));
            }
        }
        if !codes.is_empty() {
            grid.notes.push(note!(
                "these columns store their digits as text, so they are not features: {}",
                listed(codes)
            ));
        }

        let formulas =
            survey.columns.iter().filter(|(_, last)| survey.is_uncalculated && last.formula >= top);
        let names: Vec<String> =
            formulas.filter_map(|(&column, _)| place(column, grid)).map(|at| grid.name_of(at)).collect();
        if !names.is_empty() {
            let found =
                note!("the formulas in {} were never calculated, so their cells are missing", listed(&names));
            if self.options.missing == Missing::Error {
                fail!("{}. {CALCULATE}, or use {}", found, Setting::Drop.items(names));
            }
            grid.warnings.push(note!("{}. {CALCULATE}", found));
        }
        Ok(layout)
    }

    fn finish(mut self) -> Result<Grid> {
        let layout = self.layout.take().map_or_else(|| self.lay_out(), Ok)?;
        layout.finish(&self.empty, self.options)
    }
}

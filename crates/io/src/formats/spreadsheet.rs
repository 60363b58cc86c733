//! Excel and OpenDocument sheets.

use crate::error::{Error, Result, fail, listed, quoted};
use crate::grid::Grid;
use crate::options::{ReadOptions, Setting};
use crate::text::layout::Layout;
use crate::text::record::{HEAD_RECORDS, Record};
use calamine::{Data, Reader, Sheets};
use dimloss::note;
use std::io::{BufReader, Cursor, Read, Seek};
use std::sync::Arc;

/// A sheet's cells take about this many times the memory of their numbers.
const OVERHEAD: usize = 4;

pub(crate) fn read(file: std::fs::File, part: Option<&str>, options: &ReadOptions) -> Result<Grid> {
    check_size(&file, options)?;
    let mut bytes = Vec::new();
    (&file).rewind()?;
    BufReader::new(file).read_to_end(&mut bytes)?;
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(Arc::<[u8]>::from(bytes)))
        .map_err(Error::damaged)?;
    let names = book.sheet_names();
    let candidates: Vec<&String> = names
        .iter()
        .filter(|name| part.is_none_or(|part| part.to_lowercase() == name.to_lowercase()))
        .collect();
    if candidates.is_empty() {
        fail!("there is no sheet {}; there are {}", quoted(part.unwrap_or_default()), listed(&names));
    }
    let mut tables = Vec::new();
    for name in candidates {
        let records = records(&mut book, name, options)?;
        if records.len() > 1
            && records.iter().any(|record| record.cells.iter().any(|cell| crate::cell::is_any_number(cell)))
        {
            tables.push((name, records));
        }
        if tables.len() > 1 {
            fail!("several sheets hold numbers; pick one of {} with FILE:NAME", listed(&names));
        }
    }
    let Some((name, mut records)) = tables.pop() else { fail!("no sheet with a table of numbers was found") };
    let empty: Vec<u64> = records.windows(2).flat_map(|pair| pair[0].line + 1..pair[1].line).collect();
    let rest = records.split_off(records.len().min(HEAD_RECORDS));
    let mut layout = Layout::new(records, options)?;
    rest.iter().try_for_each(|row| layout.push(row.line, row.cells.iter().map(String::as_str), options))?;
    layout.grid.notes.insert(0, note!("read the sheet {}", quoted(name)));
    layout.finish(&empty, options)
}

/// Refuses an archive that unpacks to more than the budget.
fn check_size(file: &std::fs::File, options: &ReadOptions) -> Result<()> {
    let unpacked = zip::ZipArchive::new(file).ok().and_then(|archive| archive.decompressed_size());
    if unpacked.unwrap_or(file.metadata()?.len().into()) > u128::from(options.memory / 2) {
        fail!(
            "the workbook is too large for the memory budget; raise {}, or save the sheet as CSV",
            Setting::Memory
        );
    }
    Ok(())
}

fn records(book: &mut Sheets<Cursor<Arc<[u8]>>>, name: &str, options: &ReadOptions) -> Result<Vec<Record>> {
    // One stray cell in a far corner makes the library allocate the whole rectangle.
    if let Sheets::Xlsx(book) = book
        && let Ok(mut cells) = book.worksheet_cells_reader(name)
    {
        let mut extent = (0, 0);
        while let Some(cell) = cells.next_cell().map_err(Error::damaged)? {
            if *cell.get_value() != calamine::DataRef::Empty {
                extent = (
                    extent.0.max(cell.get_position().0 as usize + 1),
                    extent.1.max(cell.get_position().1 as usize + 1),
                );
            }
        }
        options.afford(OVERHEAD * extent.0, extent.1).map_err(|_| {
            Error(note!("the sheet {} reaches row {} and column {}, too far for the memory budget; clear stray cells, or raise {}", quoted(name), extent.0, extent.1, Setting::Memory))
        })?;
    }
    let range = book.worksheet_range(name).map_err(Error::damaged)?;
    let text = |cell: &Data| match cell {
        Data::Float(value) if options.decimal == Some(crate::options::Decimal::Comma) => {
            value.to_string().replace('.', ",")
        }
        // A date is a number inside, but no feature.
        Data::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        Data::Error(_) => String::new(),
        other => other.to_string().trim().into(),
    };
    let lines = u64::from(range.start().map_or(0, |start| start.0)) + 1..;
    let records =
        range.rows().zip(lines).map(|(cells, line)| Record { line, cells: cells.iter().map(text).collect() });
    Ok(records
        .filter(|record| record.filled() > 0 && record.line > options.skip.unwrap_or(0) as u64)
        .collect())
}

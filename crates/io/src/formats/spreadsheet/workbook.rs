//! Opens a workbook within the memory budget, and walks a sheet's cells.

use crate::error::{Error, Result, fail};
use crate::formats::common::budget::Budget;
use calamine::{Data, DataRef, Ods, OdsError, Range, Reader, Sheets, Xls, XlsError, Xlsb, Xlsx, XlsxError};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

/// The library holds every cell of an `.xls`, each several times larger than in the file.
const XLS_GROWTH: u64 = 24;
/// It holds every cell of an `.ods`, and the shared strings and styles of an `.xlsx` or `.xlsb`.
const XML_GROWTH: u64 = 3;

pub(super) struct SheetCell {
    /// From 1, as the spreadsheet shows it.
    pub line: u64,
    pub column: usize,
    pub value: Data,
    pub is_formula: bool,
}

pub(super) struct Workbook {
    sheets: Sheets<BufReader<File>>,
    /// Whether its writer asks for every formula to be calculated on opening, as libraries that cannot do.
    pub asks_for_calculation: bool,
    /// The memory that it takes while it is open.
    pub bytes: u64,
}

impl Workbook {
    pub fn open(path: &Path, budget: &mut Budget) -> Result<Self> {
        let file = || File::open(path).map(BufReader::new);
        let Ok(mut archive) = zip::ZipArchive::new(file()?) else {
            let size = std::fs::metadata(path)?.len();
            let bytes = size.saturating_mul(XLS_GROWTH);
            budget.open(bytes as usize, size)?;
            // An .xlsx with a password lies inside a file of the old kind.
            let sheets = match Xls::new(file()?) {
                Ok(book) => Sheets::Xls(book),
                Err(XlsError::Password) => return locked(),
                Err(_) if matches!(Xlsx::new(file()?), Err(XlsxError::Password)) => return locked(),
                Err(cause) => return Err(Error::damaged(cause)),
            };
            return Ok(Self { sheets, asks_for_calculation: false, bytes });
        };
        let mut held = 0_u64;
        for at in 0..archive.len() {
            let entry = archive.by_index_raw(at).map_err(Error::damaged)?;
            let name = entry.name().map_err(Error::damaged)?.to_lowercase();
            if ["sharedstrings.", "styles.", "content.xml"].iter().any(|part| name.contains(part)) {
                held = held.saturating_add(entry.size().saturating_mul(XML_GROWTH));
            }
        }
        budget.open(held as usize, archive.decompressed_size().unwrap_or(0) as u64 / 4)?;
        let mut settings = Vec::new();
        if let Ok(entry) = archive.by_name("xl/workbook.xml") {
            entry.take(1 << 20).read_to_end(&mut settings)?;
        }
        let sheets = if archive.index_for_name("content.xml").is_some() {
            match Ods::new(file()?) {
                Err(OdsError::Password) => return locked(),
                book => Sheets::Ods(book.map_err(Error::damaged)?),
            }
        } else if archive.index_for_name("xl/workbook.bin").is_some() {
            Sheets::Xlsb(Xlsb::new(file()?).map_err(Error::damaged)?)
        } else {
            Sheets::Xlsx(Xlsx::new(file()?).map_err(Error::damaged)?)
        };
        let asks_for_calculation = memchr::memmem::find(&settings, b"fullCalcOnLoad=\"1\"").is_some();
        Ok(Self { sheets, asks_for_calculation, bytes: held })
    }

    /// The sheets of cells; a chart may have a sheet of its own.
    pub fn sheet_names(&self) -> Vec<String> {
        let sheets =
            self.sheets.sheets_metadata().iter().filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet);
        sheets.map(|sheet| sheet.name.clone()).collect()
    }

    /// Visits the cells that hold a value or a formula, row after row.
    pub fn visit(&mut self, sheet: &str, visitor: &mut dyn FnMut(SheetCell) -> Result<()>) -> Result<()> {
        let mut visit = |(row, column): (u32, u32), value: Data, is_formula: bool| {
            let is_blank = value == Data::Empty && !is_formula;
            if is_blank {
                Ok(())
            } else {
                visitor(SheetCell { line: u64::from(row) + 1, column: column as usize, value, is_formula })
            }
        };
        match &mut self.sheets {
            Sheets::Xlsx(book) => {
                let mut cells = book.worksheet_cells_reader(sheet).map_err(Error::damaged)?;
                while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(Error::damaged)? {
                    visit(cell.pos, cell.value.into(), cell.formula.is_some())?;
                }
            }
            Sheets::Xlsb(book) => {
                let mut cells = book.worksheet_cells_reader(sheet).map_err(Error::damaged)?;
                while let Some(cell) = cells.next_cell().map_err(Error::damaged)? {
                    visit(cell.get_position(), DataRef::clone(cell.get_value()).into(), false)?;
                }
            }
            book => {
                let values: Range<Data> = book.worksheet_range(sheet).map_err(Error::damaged)?;
                let formulas = book.worksheet_formula(sheet).unwrap_or_default();
                let (top, left) = values.start().unwrap_or_default();
                for (row, column, value) in values.cells() {
                    let place = (top + row as u32, left + column as u32);
                    visit(
                        place,
                        value.clone(),
                        formulas.get_value(place).is_some_and(|formula| !formula.is_empty()),
                    )?;
                }
            }
        }
        Ok(())
    }
}

fn locked() -> Result<Workbook> {
    fail!("the workbook is protected by a password; save a copy without one")
}

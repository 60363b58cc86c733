//! `dimloss report`

use crate::args::Report;
use crate::console::Console;
use dimloss_app::text::printable;
use dimloss_app::{ReportRequest, Result};

pub(crate) fn run(args: Report) -> Result<()> {
    let console = Console::new(false);
    let page = ReportRequest { folder: args.folder, figures: args.figures.figures }.execute(&console)?;
    console.finish(printable(&format!("Report: {}\n", page.display())))
}

//! `dimloss report`

use crate::args::Report;
use crate::console::{print, printable};
use crate::failure::Result;
use crate::{Comparison, reporting};
use dimloss_io::Folder;
use std::io::Write;

pub(crate) fn run(args: &Report) -> Result<()> {
    let (Comparison { results, details, .. }, warning) = Comparison::read(&args.folder)?;
    if let Some(warning) = warning {
        let _ = writeln!(std::io::stderr(), "warning: {warning}");
    }
    let page = reporting::save(&Folder::lock(&args.folder)?, &results, &details, &args.figures)?;
    print(printable(&format!("Report: {}\n", page.display())))
}

//! `dimloss report`

use crate::args::Report;
use crate::console::{print, printable};
use crate::failure::Result;
use crate::reporting;
use dimloss::study::Results;
use dimloss_io::{Folder, read_results};
use dimloss_report::Details;
use std::io::Write;

const BARE: &str = "the hidden folder .dimloss was not with these results, so the report has no maps, commands or \
                    marks of ties, and its warnings are only in the last section";

pub(crate) fn run(args: &Report) -> Result<()> {
    let fit = |results: &Results, details: &Vec<Details>| {
        details.len() == results.datasets.len() && details.iter().all(Details::is_whole)
    };
    let (results, details) = read_results(&args.folder, fit)?;
    let details = details.unwrap_or_else(|| {
        let _ = writeln!(std::io::stderr(), "warning: {BARE}");
        let mut bare = Details::default();
        bare.warnings.push(BARE.into());
        vec![bare; results.datasets.len()]
    });
    let page = reporting::save(&Folder::lock(&args.folder)?, &results, &details, &args.figures)?;
    print(printable(&format!("Report: {}\n", page.display())))
}

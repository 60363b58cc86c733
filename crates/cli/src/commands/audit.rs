//! `dimloss audit`

use super::score::request;
use crate::args::Score;
use crate::console::Console;
use dimloss_app::text::printable;
use dimloss_app::{AuditRequest, Result};
use dimloss_io::json;

pub(crate) fn run(args: Score) -> Result<()> {
    let (console, as_json) = (Console::new(args.run.quiet), args.run.json);
    let request = AuditRequest { maps: request(args) };
    let output = request.execute(&console)?;
    if as_json {
        return console.finish(json(&output)?);
    }
    let mut text = format!("{}\n", output.headline);
    text.extend(output.maps.iter().map(|map| format!("\n{}", map.text())));
    text.extend(request.maps.report.map(|path| format!("\nReport: {}\n", path.display())));
    console.finish(printable(&text))
}

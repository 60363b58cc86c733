//! `dimloss score`

use crate::args::Score;
use crate::console::Console;
use dimloss_app::text::printable;
use dimloss_app::{Kept, Result, ScoreRequest};
use dimloss_io::{Source, json};

pub(super) fn request(args: Score) -> ScoreRequest {
    ScoreRequest {
        data: Source::new(&args.data),
        maps: args.maps.iter().map(|map| Source::new(map)).collect(),
        pointwise: args.pointwise,
        report: args.report,
        keeps: Kept::default(),
        figures: args.figures.figures,
        color: args.color,
        scoring: args.scoring.options(),
        joining: args.joining.options(),
        input: args.input.options(),
        run: args.run.options(),
    }
}

pub(crate) fn run(args: Score) -> Result<()> {
    let (console, as_json) = (Console::new(args.run.quiet), args.run.json);
    let request = request(args);
    let output = request.execute(&console)?;
    if as_json {
        return console.finish(json(&output)?);
    }
    let mut text = output.text("--json gives the curves and tables.");
    text.extend(request.report.map(|path| format!("\nReport: {}\n", path.display())));
    console.finish(printable(&text))
}

//! `dimloss refine`

use crate::args::Refine;
use crate::console::Console;
use dimloss_app::text::{estimate, printable};
use dimloss_app::{FrontEnd, RefineOutput, RefineRequest, Result, Severity};
use dimloss_io::{Source, json, map_csv};

pub(crate) fn run(args: Refine) -> Result<()> {
    args.run.check_json(args.output.as_deref())?;
    let console = Console::new(args.run.quiet);
    let request = RefineRequest {
        data: Source::new(&args.data),
        map: Source::new(&args.map),
        by: args.by,
        output: args.output,
        scoring: args.ranking.options(),
        joining: args.joining.options(),
        input: args.input.options(),
        run: args.run.options(),
    };
    let RefineOutput { refined, rows } = request.execute(&console)?;
    let gain =
        format!("{}: {} before, {} after", refined.by, estimate(&refined.before), estimate(&refined.after));
    match request.output {
        None => {
            // Standard output is taken by the map.
            console.tell(Severity::Note, printable(&format!("{}: {gain}", request.map.name())));
            console.finish(map_csv(&refined.coordinates, &rows)?)
        }
        Some(_) if args.run.json => console.finish(json(&refined)?),
        Some(_) => console.finish(gain + "\n"),
    }
}

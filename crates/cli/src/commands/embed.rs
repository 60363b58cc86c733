//! `dimloss embed`

use crate::args::Embed;
use crate::console::Console;
use dimloss_app::{EmbedRequest, FrontEnd, Result, Severity};
use dimloss_io::{Source, json, map_csv};

pub(crate) fn run(args: Embed) -> Result<()> {
    args.run.check_json(args.output.as_deref())?;
    let console = Console::new(args.run.quiet);
    let request = EmbedRequest {
        data: Source::new(&args.data),
        method: args.method,
        dims: args.dims,
        output: args.output,
        save: args.save,
        input: args.input.options(),
        run: args.run.options(),
    };
    let output = request.execute(&console)?;
    if let Some(axes) = &output.axes {
        console.tell(Severity::Note, format!("{}: {}", output.embedding.method, axes.shares()));
    }
    match request.output {
        None => console.finish(map_csv(&output.embedding.coordinates, &output.rows)?),
        Some(_) if args.run.json => console.finish(json(&output)?),
        Some(_) => Ok(()),
    }
}

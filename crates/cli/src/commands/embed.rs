//! `dimloss embed`

use crate::args::Embed;
use crate::console::Console;
use dimloss_app::{EmbedOutput, EmbedRequest, Result};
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
    let EmbedOutput { embedding, rows, .. } = request.execute(&console)?;
    match request.output {
        None => console.finish(map_csv(&embedding.coordinates, &rows)?),
        Some(_) if args.run.json => console.finish(json(&embedding)?),
        Some(_) => Ok(()),
    }
}

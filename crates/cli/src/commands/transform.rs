//! `dimloss transform`

use crate::args::Transform;
use crate::console::Console;
use dimloss_app::{ModelSource, Result, TransformOutput, TransformRequest};
use dimloss_io::{Source, json, map_csv};

pub(crate) fn run(args: Transform) -> Result<()> {
    args.run.check_json(args.output.as_deref())?;
    let console = Console::new(args.run.quiet);
    let request = TransformRequest {
        model: ModelSource::File(args.model),
        data: Source::new(&args.data),
        output: args.output,
        input: args.input.options(),
        run: args.run.options(),
    };
    let TransformOutput { map, rows, notes } = request.execute(&console)?;
    match request.output {
        None => console.finish(map_csv(&map, &rows)?),
        Some(_) if args.run.json => console
            .finish(json(&serde_json::json!({"rows": map.rows(), "dims": map.columns(), "notes": notes}))?),
        Some(_) => Ok(()),
    }
}

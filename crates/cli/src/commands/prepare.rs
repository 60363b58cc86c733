//! `dimloss prepare`

use crate::args::Prepare;
use crate::console::Console;
use dimloss_app::{PrepareOutput, PrepareRequest, Result};
use dimloss_io::{Source, json, table_csv};

pub(crate) fn run(args: Prepare) -> Result<()> {
    args.run.check_json(args.output.as_deref())?;
    let console = Console::new(args.run.quiet);
    let request = PrepareRequest {
        data: Source::new(&args.data),
        output: args.output,
        input: args.input.options(),
        run: args.run.options(),
    };
    let PrepareOutput { data, rows, notes } = request.execute(&console)?;
    match request.output {
        None => console.finish(table_csv(data.values(), &data.feature_names(), &rows)?),
        Some(_) if args.run.json => console.finish(json(&serde_json::json!({
            "rows": data.rows(),
            "features": data.features(),
            "columns": data.feature_names(),
            "preparation": data.preparation(),
            "scale": data.scale(),
            "notes": notes,
        }))?),
        Some(_) => Ok(()),
    }
}

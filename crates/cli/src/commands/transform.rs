//! `dimloss transform`

use super::embed::check_output;
use crate::args::Transform;
use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::spelling::FLAGS;
use dimloss::{Matrix, Metric, Scale};
use dimloss_io::{ReadOptions, json, map_csv, read_model, read_table, write_map};
use std::sync::Arc;

pub(crate) fn run(args: &Transform) -> Result<()> {
    let (console, source) = (Console::new(&args.run), args.run.source(&args.data));
    check_output(args.output.as_deref(), &[source.path(), &args.model], &args.input, &args.run)?;
    let held = args.run.host().and_then(|host| host.model.clone());
    let model = held.map_or_else(|| read_model(&args.model, args.run.memory.as_u64()).map(Arc::new), Ok)?;
    let (scale, metric) = (args.input.scale, args.input.metric);
    if ![Scale::None, model.scale()].contains(&scale)
        || ![Metric::Euclidean, model.metric()].contains(&metric)
    {
        return Err(Failure::Usage(
            "new rows are prepared as the model's were; leave out --scale and --metric".into(),
        ));
    }
    let table =
        read_table(&source, &ReadOptions { model: Some(model.clone()), ..args.input.options(&args.run) })?;
    let (notes, warnings) = (FLAGS.all(&table.notes), FLAGS.all(&table.warnings));
    console.notes(&source.name(), &notes);
    console.warnings(&source.name(), &warnings);

    let (values, columns) = (table.values, model.find_columns(&table.columns)?);
    let rows = if columns.is_sorted() {
        values
    } else {
        Matrix::from_fn(values.rows(), columns.len(), |row, at| values[(row, columns[at])])
    };
    let map =
        model.transform(rows, &console.run).map_err(|error| Failure::Run(format!("{source}: {error}")))?;
    if let Some(hosted) = &args.run.hosted {
        hosted.output().map = Some(map);
        return Ok(());
    }
    let Some(path) = &args.output else { return console.finish(map_csv(&map, &table.rows)?) };
    write_map(path, &map, &table.rows)?;
    let notes = [notes, warnings].concat();
    let summary = serde_json::json!({"rows": map.rows(), "dims": map.columns(), "notes": notes});
    console.finish(if args.run.json { json(&summary)? } else { String::new() })
}

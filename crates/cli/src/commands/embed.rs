//! `dimloss embed`

use crate::args::Embed;
use crate::console::Console;
use crate::failure::{Failure, Result};
use dimloss_io::{Source, check_writable, json, map_csv, write_map};

pub(crate) fn run(args: &Embed) -> Result<()> {
    let (console, source) = (Console::new(&args.run), Source::new(&args.data));
    match &args.output {
        Some(path) => {
            check_writable(path, args.input.label_file.iter().map(AsRef::as_ref).chain([source.path()]))?
        }
        None if args.run.json => {
            return Err(Failure::Usage("--json needs -o, since the map cannot share standard output".into()));
        }
        None => {}
    }
    let loaded = args.input.load(&source, &source.name(), &args.run, &console)?;
    let mut map = dimloss::embed(&loaded.data, &args.method, args.dims.into(), &console.run)
        .map_err(|error| Failure::Run(format!("{} cannot map {source}: {error}", args.method)))?;
    console.notes(&map.method, &map.notes);
    let Some(path) = &args.output else { return console.finish(map_csv(&map.coordinates, &loaded.rows)?) };
    write_map(path, &map.coordinates, &loaded.rows)?;
    map.notes.splice(0..0, [loaded.notes, loaded.warnings].concat());
    console.finish(if args.run.json { json(&map)? } else { String::new() })
}

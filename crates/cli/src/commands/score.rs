//! `dimloss score`

use crate::args::{Score, flattened};
use crate::console::{Console, printable};
use crate::failure::Result;
use crate::input::names;
use crate::print;
use dimloss::MeasureSpec;
use dimloss_io::{Source, check_writable, json, write_pointwise};

pub(crate) fn run(args: &Score) -> Result<()> {
    let console = Console::new(&args.run);
    let (source, sources) =
        (Source::new(&args.data), args.maps.iter().map(|map| Source::new(map)).collect::<Vec<_>>());
    if let Some(path) = &args.pointwise {
        let label_file = args.input.label_file.iter().map(AsRef::as_ref);
        check_writable(path, sources.iter().chain([&source]).map(Source::path).chain(label_file))?;
    }
    let loaded = args.input.load(&source, &source.name(), &args.run, &console)?;
    let maps = sources
        .iter()
        .map(|map| args.scoring.load_map(map, &loaded.rows, &args.run))
        .collect::<Result<Vec<_>>>()?;
    let names = names(&sources);
    let named: Vec<_> = names.iter().zip(&maps).map(|(name, map)| (name.as_str(), &map.0)).collect();

    let mut measures = args
        .scoring
        .measures
        .as_deref()
        .map_or_else(|| MeasureSpec::defaults(loaded.data.has_labels()), flattened);
    let mut seen = std::collections::HashSet::new();
    measures.retain(|measure| seen.insert(measure.to_string()));
    let mut scores =
        args.scoring.scoring().pointwise(args.pointwise.is_some()).run(&loaded.data, &named, &console.run)?;
    for (scored, (_, read)) in scores.maps.iter_mut().zip(&maps) {
        scored.notes.splice(0..0, read.clone());
        console.notes(&scored.name, &scored.notes);
    }
    if let Some(path) = &args.pointwise {
        write_pointwise(
            path,
            &scores.maps,
            &measures.iter().map(ToString::to_string).collect::<Vec<_>>(),
            &loaded.rows,
        )?;
    }
    if !args.run.json {
        return console.finish(printable(&print::scores::table(&loaded, &scores, &measures)));
    }
    #[derive(serde::Serialize)]
    struct Report {
        #[serde(flatten)]
        scores: dimloss::Scores,
        /// How the data was read.
        notes: Vec<String>,
    }
    console.finish(json(&Report { scores, notes: [loaded.notes, loaded.warnings].concat() })?)
}

//! `dimloss compare`

use crate::args::{Compare, flattened};
use crate::console::{Console, printable};
use crate::failure::{Failure, Result};
use crate::input::names;
use crate::{print, reporting};
use dimloss::study::Results;
use dimloss::{Dataset, Study};
use dimloss_io::{Folder, Rows, Source, json};
use dimloss_report::Details;
use serde_json::json;

pub(crate) fn run(args: &Compare) -> Result<()> {
    let console = Console::new(&args.run);
    if args.data.len() > 1 && !args.map.is_empty() {
        return Err(Failure::Usage("--map needs a single data set".into()));
    }
    let sources: Vec<Source> = args.data.iter().map(|data| Source::new(data)).collect();
    let (mut datasets, mut rows, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    let mut warnings = Vec::new();
    for (source, name) in sources.iter().zip(names(&sources)) {
        let loaded = args.input.load(source, &name, &args.run, &console)?;
        datasets.push(loaded.data);
        rows.push(loaded.rows);
        warnings.push(loaded.warnings.clone());
        notes.push([loaded.notes, loaded.warnings].concat());
    }
    let mut study = study(args);
    let maps: Vec<Source> = args.map.iter().map(|map| Source::new(&map.1)).collect();
    for ((name, _), source) in args.map.iter().zip(&maps) {
        let (map, read) = args.joining.load_map(source, &rows[0], &args.run)?;
        console.notes(&source.to_string(), &read);
        notes[0].extend(read.iter().map(|note| format!("{source}: {note}")));
        study = study.map(name, map);
    }
    study.check(&datasets)?;

    let folder = Folder::open(&args.output)?;
    let mut results = study.store(folder.store()).run(&datasets, &console.run)?;
    for (dataset, read) in results.datasets.iter_mut().zip(notes) {
        console.notes(&dataset.name, &dataset.notes);
        dataset.notes.splice(0..0, read);
    }
    record_input(args, &mut results);
    let mut details = Vec::new();
    for (at, warnings) in warnings.into_iter().enumerate() {
        details.push(detailed(args, &results, at, &datasets[at], &rows[at], &console)?);
        details[at].warnings.splice(0..0, warnings);
    }
    drop(datasets);
    folder.save(
        &results,
        &details,
        &rows,
        &sources.iter().chain(&maps).map(Source::path).collect::<Vec<_>>(),
    )?;
    let page = reporting::save(&folder, &results, &details, &args.figures)?;
    for (subject, notes) in print::remarks::of_cells(&results) {
        console.notes(&subject, &notes);
    }
    console.finish(if args.run.json {
        json(&results)?
    } else {
        printable(&format!("{}Report: {}\n", summary(args, &results, &rows), page.display()))
    })?;
    if results.cells.iter().all(|cell| cell.scored().is_none()) {
        let first = print::remarks::skipped(&results.cells[0]).unwrap_or_default();
        return Err(Failure::Run(format!("no map could be made; {}: {first}", results.cells[0].method)));
    }
    Ok(())
}

/// What the report shows of the data set `at`, beyond its results.
fn detailed(
    args: &Compare,
    results: &Results,
    at: usize,
    data: &Dataset,
    rows: &Rows,
    console: &Console,
) -> Result<Details> {
    let dataset = &results.datasets[at];
    let own = results.maps.iter().filter(|map| map.dataset == dataset.name);
    let maps: Vec<_> = own.map(|map| (map.method.as_str(), &map.coordinates)).collect();
    let mut details =
        reporting::examine(&args.scoring.scoring().k(dataset.k), data, rows, &maps, &dataset.leads, console)?;
    let command = |(method, map): &(&str, &dimloss::Matrix)| {
        let spec = dataset.verdict.methods.iter().find(|reach| reach.method == *method)?.spec.as_ref()?;
        Some((
            method.to_string(),
            map.columns(),
            args.input.embed_command(&args.data[at], spec, map.columns(), &args.run),
        ))
    };
    details.commands = maps.iter().filter_map(command).collect();
    Ok(details)
}

fn study(args: &Compare) -> Study {
    let mut study = Study::new()
        .scoring(args.scoring.scoring())
        .by(args.by.clone())
        .max_loss(args.max_loss)
        .repeats(args.repeats)
        .paper(args.paper)
        .threshold(args.threshold)
        .clusters(args.clusters)
        .trend(args.trend.0, args.trend.1);
    if let Some(groups) = &args.methods {
        study = study.methods(flattened(groups));
    }
    if let Some(share) = args.holdout {
        study = study.holdout(share);
    }
    if let Some(trials) = args.tune {
        study = study.tune(trials);
    }
    if let Some(ranges) = &args.dims {
        study = study.dims(ranges.iter().cloned().flatten());
    }
    study
}

fn record_input(args: &Compare, results: &mut Results) {
    let input = &mut results.settings.input;
    input.insert("data".into(), json!(args.data));
    input.extend(
        args.input.spelt().into_iter().map(|(option, value)| {
            (option.replace('-', "_"), value.map_or(json!(true), |value| json!(value)))
        }),
    );
    if !args.map.is_empty() {
        input.insert(
            "maps".into(),
            args.map.iter().map(|(name, file)| json!({"name": name, "file": file})).collect(),
        );
        input.insert("map_columns".into(), json!(args.joining.map_columns));
        input.insert("by_order".into(), json!(args.joining.by_order));
        input.insert("by_id".into(), json!(args.joining.by_id));
    }
}

fn summary(args: &Compare, results: &Results, rows: &[Rows]) -> String {
    let command = |dataset: usize, spec: &str, dims: usize| {
        args.input.embed_command(&args.data[dataset], spec, dims, &args.run)
    };
    let analysis = &results.analysis;
    let mut sections = match &results.datasets[..] {
        [only] => vec![print::verdict::full(results, only, &rows[0], &|spec, dims| command(0, spec, dims))],
        _ => vec![print::study::guarded(&analysis.guarded), print::verdict::brief(results, &command)],
    };
    if args.paper || results.datasets.len() > 1 {
        let paper = analysis.paper.as_ref().map(|paper| print::study::paper(paper, results));
        sections.splice(if args.paper { 0..0 } else { 1..1 }, paper);
    }
    sections
        .push(format!("Results: {} (results.json, scores.csv, maps/, figures/)\n", args.output.display()));
    sections.join("\n")
}

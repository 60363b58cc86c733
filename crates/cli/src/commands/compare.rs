//! `dimloss compare`

use crate::args::Compare;
use crate::console::Console;
use dimloss_app::text::printable;
use dimloss_app::{CompareRequest, NamedMap, Result};
use dimloss_io::{Source, results_json};

pub(crate) fn run(args: Compare) -> Result<()> {
    let console = Console::new(args.run.quiet);
    let request = CompareRequest {
        data: args.data.iter().map(|data| Source::new(data)).collect(),
        methods: args.methods.map(|groups| groups.concat()),
        customs: Vec::new(),
        maps: args
            .map
            .into_iter()
            .map(|(name, file)| NamedMap { name, source: Source::new(&file) })
            .collect(),
        dims: args.dims.map(|ranges| ranges.concat()),
        effort: Some(args.effort),
        by: Some(args.by),
        focus: args.focus,
        max_loss: Some(args.max_loss),
        repeats: Some(args.repeats),
        holdout: args.holdout,
        tune: args.tune,
        paper: args.paper,
        threshold: Some(args.threshold),
        clusters: Some(args.clusters),
        trend: Some(args.trend),
        output: Some(args.output.clone()),
        figures: args.figures.figures,
        color: args.color,
        scoring: args.scoring.options(),
        joining: args.joining.options(),
        input: args.input.options(),
        run: args.run.options(),
    };
    let output = request.execute(&console)?;
    console.finish(if args.run.json {
        results_json(&output.comparison.results)?
    } else {
        let mut text = output.comparison.summary();
        text += &format!(
            "\nResults: {} (results.json, scores.csv, maps/, figures/, tables/)\n",
            args.output.display()
        );
        text.extend(output.page.iter().map(|page| format!("Report: {}\n", page.display())));
        printable(&text)
    })?;
    output.require_a_map()
}

//! `dimloss score`

use crate::args::Score;
use crate::console::Console;
use dimloss_app::text::{TextTable, estimate, printable};
use dimloss_app::{Result, ScoreOutput, ScoreRequest};
use dimloss_io::{Source, json};
use dimloss_report::words::number;
use indexmap::IndexSet;

pub(super) fn request(args: Score) -> ScoreRequest {
    ScoreRequest {
        data: Source::new(&args.data),
        maps: args.maps.iter().map(|map| Source::new(map)).collect(),
        pointwise: args.pointwise,
        report: args.report,
        figures: args.figures.figures,
        color: args.color,
        scoring: args.scoring.options(),
        joining: args.joining.options(),
        input: args.input.options(),
        run: args.run.options(),
    }
}

pub(crate) fn run(args: Score) -> Result<()> {
    let (console, as_json) = (Console::new(args.run.quiet), args.run.json);
    let request = request(args);
    let output = request.execute(&console)?;
    if as_json {
        return console.finish(json(&output)?);
    }
    let mut text = side_by_side(&output);
    text.extend(output.cautions.iter().map(|caution| format!("\n{caution}\n")));
    text.extend(request.report.map(|path| format!("\nReport: {}\n", path.display())));
    console.finish(printable(&text))
}

/// A table with a row for each measure and a column for each map.
fn side_by_side(ScoreOutput { scores, measures, headline, .. }: &ScoreOutput) -> String {
    let (mut table, mut footnotes) = (TextTable::default(), IndexSet::new());
    let maps = scores.maps.iter().map(|map| format!("{} ({}-D)", map.name, map.dims));
    table.row(
        [format!("k = {}", scores.k)]
            .into_iter()
            .chain(maps)
            .chain(["chance", "better", "what it tells"].map(String::from)),
    );
    for measure in measures {
        let (id, info) = (measure.as_str(), measure.info());
        let found: Vec<_> = scores.maps.iter().filter_map(|map| map.scores.get(id)).collect();
        footnotes.extend(
            found
                .iter()
                .filter_map(|score| Some(format!("{id} is undefined: {}.\n", score.reason.as_ref()?))),
        );
        if info.is_table() {
            footnotes.insert("--json gives the curves and tables.\n".into());
            continue;
        }
        let chance = scores.chance.get(id).map_or(String::new(), |&chance| number(chance, 4));
        let reading = [chance, info.better().unwrap_or_default().into(), info.meaning.into()];
        table.row([id.into()].into_iter().chain(found.into_iter().map(estimate)).chain(reading));
    }
    if scores.maps.iter().flat_map(|map| map.scores.values()).any(|score| score.interval.is_some()) {
        footnotes.insert("A margin is the 95% interval of an estimate from a sample.\n".into());
    }
    let gap = if footnotes.is_empty() { "" } else { "\n" };
    format!("{headline}\n\n{table}{gap}{}", String::from_iter(footnotes))
}

//! `dimloss inspect`

use crate::args::Inspect;
use crate::console::Console;
use dimloss_app::text::{TextTable, counted, first_few, printable};
use dimloss_app::{InspectOutput, InspectRequest, IntrinsicDimensions, Result};
use dimloss_io::{Source, json};
use serde::Serialize;

/// What `--json` prints. Its one list of notes ends with the warnings, each marked as such.
#[derive(Serialize)]
struct Inspection {
    #[serde(flatten)]
    found: InspectOutput,
    notes: Vec<String>,
}

pub(crate) fn run(args: Inspect) -> Result<()> {
    let console = Console::new(args.run.quiet);
    let request = InspectRequest {
        data: Source::new(&args.data),
        input: args.input.options(),
        run: args.run.options(),
        counts_signal: true,
    };
    let found = request.execute(&console)?;
    let warnings = found.warnings.iter().map(|warning| format!("warning: {warning}"));
    let inspection = Inspection { notes: found.notes.iter().cloned().chain(warnings).collect(), found };
    console.finish(if args.run.json {
        json(&inspection)?
    } else {
        printable(&summary(&request.data, &inspection))
    })
}

fn summary(source: &Source, Inspection { found, notes }: &Inspection) -> String {
    let IntrinsicDimensions { estimate, mle, eigenvalue, paper } = found.intrinsic_dimension;
    let others = eigenvalue.zip(paper).map(|(eigenvalue, paper)| {
        format!("; {eigenvalue} by eigenvalues; {paper} by the recipe of Gracia et al.")
    });
    let dimension =
        estimate.zip(mle).map_or("unknown: it needs 13 distinct rows".into(), |(estimate, mle)| {
            format!("about {estimate} ({mle:.2} by likelihood{})", others.unwrap_or_default())
        });
    let label = found.label.as_ref().zip(found.classes);
    let constant = &found.constant_columns;
    let facts = [
        ("label", label.map(|(name, classes)| format!("{name} ({classes} classes)"))),
        ("id", found.id.clone()),
        ("missing cells", Some(found.missing_cells.to_string())),
        ("repeated rows", Some(found.duplicate_rows.to_string())),
        ("constant columns", (!constant.is_empty()).then(|| first_few(constant))),
        ("outlying rows", (!found.outliers.is_empty()).then(|| first_few(&found.outliers))),
        ("intrinsic dimension", Some(dimension)),
        (
            "above noise",
            Some(found.signal_dimension.map_or("unknown".into(), |dims| counted(dims, "dimension"))),
        ),
        ("advice", (!found.advice.is_empty()).then(|| found.advice.join(" "))),
    ];
    let mut table = TextTable::default();
    for (name, fact) in facts {
        table.row([name.into(), fact.unwrap_or("none".into())]);
    }
    let notes: String = notes.iter().map(|note| format!("- {note}\n")).collect();
    format!("{source}: {} rows x {} features\n\n{table}\n{notes}", found.rows, found.features)
}

//! `dimloss shrink`

use crate::args::Shrink;
use crate::console::Console;
use dimloss_app::text::printable;
use dimloss_app::{Result, ShrinkOutput, ShrinkRequest, VectorInput};
use dimloss_io::{Source, json};

pub(crate) fn run(args: Shrink) -> Result<()> {
    let console = Console::new(args.run.quiet);
    let table = |given: &str| VectorInput::Table(Source::new(given));
    let request = ShrinkRequest {
        vectors: table(&args.vectors),
        queries: args.queries.as_deref().map(table),
        k: args.k,
        max_loss: args.max_loss,
        metric: args.metric,
        store: args.store,
        output: Some(args.output.clone()),
        figures: args.figures.figures,
        read: args.read.options(),
        run: args.run.options(),
    };
    let ShrinkOutput { shrunk, mut text, codec, page, .. } = request.execute(&console)?;
    if args.run.json {
        return console.finish(json(&shrunk)?);
    }
    text.push('\n');
    text.extend(codec.map(|_| format!("Codec: {}\n", args.output.join("codec.py").display())));
    text.extend(page.map(|page| format!("Report: {}\n", page.display())));
    console.finish(printable(&text))
}

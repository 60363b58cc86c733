//! `dimloss plot`

use crate::args::Plot;
use crate::console::Console;
use dimloss_app::text::printable;
use dimloss_app::{PlotRequest, PointColours, Result};
use dimloss_io::{Source, json};

pub(crate) fn run(args: Plot) -> Result<()> {
    let console = Console::new(args.run.quiet);
    let request = PlotRequest {
        data: Source::new(&args.data),
        map: Source::new(&args.map),
        output: Some(args.output.clone()),
        color: PointColours::named(args.color),
        names: args.names,
        arrows: args.arrows,
        axes: args.axes,
        axis_name: args.axis_name,
        width_mm: args.width,
        joining: args.joining.options(),
        input: args.input.options(),
        run: args.run.options(),
    };
    let output = request.execute(&console)?;
    if args.run.json {
        return console.finish(json(&output)?);
    }
    let shares = output.axes.map(|axes| format!("The map is linear: {}.\n", axes.shares()));
    console.finish(printable(&format!("{}Figure: {}\n", shares.unwrap_or_default(), args.output.display())))
}

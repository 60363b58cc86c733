//! `dimloss tune`

use crate::args::Tune;
use crate::console::{Console, printable};
use crate::failure::Result;
use crate::print::{Table, estimate};
use dimloss::{Tuned, Tuning};
use dimloss_io::json;

pub(crate) fn run(args: &Tune) -> Result<()> {
    let (console, source) = (Console::new(&args.run), args.run.source(&args.data));
    let loaded = args.input.load(&source, &source.name(), &args.run, &console)?;
    let tuning = Tuning::new().trials(args.trials).by(args.by.clone()).scoring(args.scoring.scoring());
    let mut tuned = tuning.run(&loaded.data, &args.method, args.dims.into(), &console.run)?;
    console.notes(&tuned.best.method, &tuned.notes);
    tuned.notes.splice(0..0, [loaded.notes, loaded.warnings].concat());
    console.finish(if args.run.json { json(&tuned)? } else { printable(&summary(args, &tuned)) })
}

fn summary(args: &Tune, tuned: &Tuned) -> String {
    let (mut table, others) = (Table::default(), tuned.best.scores.keys());
    table.row(["trial".into(), tuned.by.clone()].into_iter().chain(others.clone().cloned()));
    for trial in &tuned.trials {
        let more = others.clone().map(|measure| trial.scores.get(measure).map(estimate).unwrap_or_default());
        table.row(
            [trial.method.clone(), estimate(&trial.score)]
                .into_iter()
                .chain(more)
                .chain(trial.score.reason.clone()),
        );
    }
    let (best, first) = (&tuned.best, &tuned.trials[0]);
    format!(
        "{table}\nBest: {}\n{}: {}, against {} untuned. It was chosen by this score, which therefore flatters it.\n    {}\n",
        best.method,
        tuned.by,
        estimate(&best.score),
        estimate(&first.score),
        args.input.embed_command(&args.data, &best.method, args.dims.into(), &args.run),
    )
}

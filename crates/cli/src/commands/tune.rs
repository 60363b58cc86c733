//! `dimloss tune`

use crate::args::Tune;
use crate::console::Console;
use dimloss_app::text::{TextTable, estimate, printable};
use dimloss_app::{Result, TuneOutput, TuneRequest};
use dimloss_io::{Source, json};

pub(crate) fn run(args: Tune) -> Result<()> {
    let console = Console::new(args.run.quiet);
    let request = TuneRequest {
        data: Source::new(&args.data),
        method: args.method,
        dims: args.dims,
        trials: Some(args.trials),
        by: Some(args.by),
        scoring: args.scoring.options(),
        input: args.input.options(),
        run: args.run.options(),
    };
    let output = request.execute(&console)?;
    console.finish(if args.run.json { json(&output.tuned)? } else { printable(&summary(&output)) })
}

fn summary(TuneOutput { tuned, embed_call }: &TuneOutput) -> String {
    let (mut table, others) = (TextTable::default(), tuned.best.scores.keys());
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
        "{table}\nBest: {}\n{}: {}, against {} untuned. It was chosen by this score, which therefore flatters \
         it.\n    {embed_call}\n",
        best.method,
        tuned.by,
        estimate(&best.score),
        estimate(&first.score),
    )
}

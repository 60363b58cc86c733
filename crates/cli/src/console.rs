//! Results go to standard output; progress, notes and warnings to standard error.

use crate::args::RunArgs;
use crate::failure::{Failure, Result};
use crate::host::Hosted;
use dimloss::{Progress, Run};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::Arc;
use std::time::Duration;

/// Without a terminal to draw on, a stage that has run this long reports each tenth in a line.
const LONG: Duration = Duration::from_secs(10);

pub(crate) struct Console {
    quiet: bool,
    bar: Arc<Bar>,
    hosted: Option<Arc<Hosted>>,
    pub run: Run,
}

struct Bar {
    bar: ProgressBar,
    in_lines: bool,
}

impl Progress for Bar {
    fn begin(&self, stage: &str, total: u64) {
        let template = if total == 0 {
            "{spinner} {msg} {elapsed}"
        } else {
            "{msg} {wide_bar} {percent}% {elapsed}, {eta} left"
        };
        self.bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        self.bar.set_message(stage.to_owned());
        self.bar.set_length(total);
        self.bar.reset();
    }

    fn advance(&self, units: u64) {
        let tenths = || (10 * self.bar.position()).checked_div(self.bar.length()?);
        let before = tenths();
        self.bar.inc(units);
        if let Some(tenths) = tenths().filter(|&now| {
            self.in_lines && now < 10 && Some(now) > before.max(Some(0)) && self.bar.elapsed() > LONG
        }) {
            // The whole stage so far is a steadier guide than the last few units.
            let left = indicatif::HumanDuration(
                self.bar.elapsed() * 10u32.saturating_sub(tenths as u32) / tenths as u32,
            );
            let _ =
                writeln!(std::io::stderr(), "{}: {}%, about {left} left", self.bar.message(), 10 * tenths);
        }
    }
}

impl Console {
    pub fn new(args: &RunArgs) -> Self {
        let drawn = !args.quiet && args.hosted.is_none() && std::io::stderr().is_terminal();
        let bar = Arc::new(Bar {
            bar: if drawn { ProgressBar::new(0) } else { ProgressBar::hidden() },
            in_lines: !args.quiet && !drawn,
        });
        let run = Run::new()
            .spelling(crate::spelling::FLAGS)
            .seed(args.seed)
            .memory(args.memory.as_u64())
            .progress(bar.clone());
        let run = args.threads.map_or(run.clone(), |threads| run.threads(threads.into()));
        let run = args.host().map_or(run.clone(), |host| (host.equip)(run));
        Self { quiet: args.quiet, bar, hosted: args.hosted.clone(), run }
    }

    fn say(&self, line: String) {
        if let Some(hosted) = &self.hosted {
            hosted.output().notes.push(printable(line.trim_start_matches("warning: ")));
        } else if !self.quiet {
            self.bar.bar.suspend(|| drop(writeln!(std::io::stderr(), "{}", printable(&line))));
        }
    }

    pub fn notes(&self, subject: &str, notes: &[String]) {
        notes.iter().for_each(|note| self.say(format!("{subject}: {note}")));
    }

    pub fn warnings(&self, subject: &str, warnings: &[String]) {
        warnings.iter().for_each(|warning| self.say(format!("warning: {subject}: {warning}")));
    }

    /// Takes the bar away, and prints the result.
    pub fn finish(&self, result: impl AsRef<[u8]>) -> Result<()> {
        self.bar.bar.finish_and_clear();
        let Some(hosted) = &self.hosted else { return print(result) };
        hosted.output().printed = String::from_utf8_lossy(result.as_ref()).into();
        Ok(())
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.bar.bar.finish_and_clear();
    }
}

pub(crate) fn print(result: impl AsRef<[u8]>) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(result.as_ref()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::Run(format!("the output could not be written: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Text without the control characters by which a file's contents could steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}

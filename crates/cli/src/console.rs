//! Results go to standard output; progress, notes and warnings to standard error.

use crate::spelling::{self, FLAGS};
use dimloss::note::{Note, Spelling};
use dimloss::{Progress, Run, note};
use dimloss_app::text::printable;
use dimloss_app::{EmbedCall, Failure, FrontEnd, Result, Severity};
use indicatif::{HumanDuration, ProgressBar, ProgressState, ProgressStyle};
use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::time::Duration;

/// Without a terminal to draw on, a stage that has run this long reports each tenth in a line.
const LOG_AFTER: Duration = Duration::from_secs(10);

pub(crate) struct Console {
    progress: Arc<ProgressDisplay>,
}

struct ProgressDisplay {
    bar: ProgressBar,
    /// Whether progress is logged in lines, because the bar cannot be drawn.
    in_lines: bool,
    quiet: bool,
}

impl ProgressDisplay {
    fn say(&self, line: &str) {
        if !self.quiet {
            self.bar.suspend(|| drop(writeln!(std::io::stderr(), "{line}")));
        }
    }
}

impl Progress for ProgressDisplay {
    fn interim(&self, text: &str) {
        self.say(&printable(text));
    }

    fn begin(&self, stage: &str, total: u64) {
        let template = if total == 0 {
            "{spinner} {msg} {elapsed}"
        } else {
            "{msg} {wide_bar} {percent}% {elapsed}{left}"
        };
        let left = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            _ = out.write_str(&time_left(state.elapsed(), state.fraction()));
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        self.bar.set_style(style.with_key("left", left));
        self.bar.set_message(printable(stage));
        self.bar.set_length(total);
        self.bar.reset();
    }

    fn advance(&self, units: u64) {
        let tenths = || (10 * self.bar.position()).checked_div(self.bar.length()?);
        let before = tenths();
        self.bar.inc(units);
        if let Some(tenths) = tenths().filter(|&now| {
            self.in_lines && now < 10 && Some(now) > before.max(Some(0)) && self.bar.elapsed() > LOG_AFTER
        }) {
            let left = time_left(
                self.bar.elapsed(),
                self.bar.position() as f32 / self.bar.length().unwrap_or(1) as f32,
            );
            let _ = writeln!(std::io::stderr(), "{}: {}%{left}", self.bar.message(), 10 * tenths);
        }
    }
}

/// ", about 2 minutes left", once enough is done to tell. The whole stage so far is a steadier guide than the last few
/// units.
fn time_left(elapsed: Duration, done: f32) -> String {
    const LEAST_DONE: f32 = 0.05;
    if done < LEAST_DONE {
        return String::new();
    }
    format!(", about {} left", HumanDuration(elapsed.mul_f32((1.0 - done).max(0.0) / done)))
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        let drawn = !quiet && std::io::stderr().is_terminal();
        let bar = if drawn { ProgressBar::new(0) } else { ProgressBar::hidden() };
        Self { progress: Arc::new(ProgressDisplay { bar, in_lines: !quiet && !drawn, quiet }) }
    }

    /// Takes the progress bar away, and prints the result.
    pub fn finish(&self, result: impl AsRef<[u8]>) -> Result<()> {
        self.progress.bar.finish_and_clear();
        print(result)
    }
}

impl FrontEnd for Console {
    fn spelling(&self) -> Spelling {
        FLAGS
    }

    fn equip(&self, run: Run) -> Run {
        run.progress(self.progress.clone()).counting_the_program()
    }

    fn tell(&self, severity: Severity, message: String) {
        let prefix = match severity {
            Severity::Note => "",
            Severity::Warning => "warning: ",
        };
        self.progress.say(&format!("{prefix}{message}"));
    }

    fn prints_results(&self) -> bool {
        true
    }

    fn spell_embed(&self, call: &EmbedCall) -> String {
        spelling::embed_command(call)
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.progress.bar.finish_and_clear();
    }
}

pub(crate) fn print(result: impl AsRef<[u8]>) -> Result<()> {
    dimloss_io::write_stream(std::io::stdout().lock(), result.as_ref())
        .map_err(|cause| Failure::Run(note!("the output could not be written: {cause}")))
}

pub(crate) fn print_error(error: &Note) {
    // If standard error is closed, the exit status is all that can be said.
    let _ = writeln!(std::io::stderr(), "error: {}", printable(&error.spelt(FLAGS)));
}

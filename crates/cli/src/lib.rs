//! The `dimloss` command: arguments, progress and terminal tables.

mod args;
mod commands;
mod comparison;
mod console;
mod failure;
mod host;
mod input;
mod print;
mod reporting;
mod spelling;

pub use comparison::Comparison;
pub use failure::Failure;
pub use host::{Host, Output};

use args::{Cli, Command};
use clap::Parser;
use std::ffi::OsString;

/// Runs a command line, the program's name included, and returns its exit status.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(error) => return error.print().map_or(1, |()| error.exit_code() as u8),
    };
    silence_panics();
    let done = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| execute(&cli.command)));
    done.unwrap_or_else(|_| Err(Failure::Run(BUG.into()))).map_or_else(Failure::report, |()| 0)
}

/// What is said of a panic.
pub const BUG: &str = "dimloss failed, which is a bug worth reporting; RUST_BACKTRACE=1 shows where";

/// A panic in a file reader or in a cell is caught and reported in plain words.
pub fn silence_panics() {
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| ()));
    }
}

fn execute(command: &Command) -> failure::Result<()> {
    match command {
        Command::Compare(args) => commands::compare::run(args),
        Command::Score(args) => commands::score::run(args),
        Command::Embed(args) => commands::embed::run(args),
        Command::Transform(args) => commands::transform::run(args),
        Command::Refine(args) => commands::refine::run(args),
        Command::Tune(args) => commands::tune::run(args),
        Command::Completions { shell } => commands::completions::run(*shell),
        Command::Inspect(args) => commands::inspect::run(args),
        Command::List(args) => commands::list::run(args),
        Command::Report(args) => commands::report::run(args),
    }
}

//! The `dimloss` command: arguments, progress and terminal tables.
//!
//! `args` holds what was typed. Each file of `commands` turns that into a request of `dimloss_app`, runs it
//! with the `console` as its front end, and prints the output.
//!
//! Layers, low to high: interrupts, spelling, args, allocator, console, commands.

mod allocator;
mod args;
mod commands;
mod console;
#[cfg(unix)]
mod interrupts;
mod spelling;

pub use allocator::restart_for_a_small_budget;
use args::{Cli, Command};
use clap::Parser;
use dimloss_app::{BUG, Failure, silence_panics};
use std::ffi::OsString;

/// Runs a command line, the program's name included, and returns its exit status.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(error) => return error.print().map_or(1, |()| error.exit_code() as u8),
    };
    silence_panics();
    #[cfg(unix)]
    interrupts::watch();
    let done = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| execute(cli.command)));
    let Err(failure) = done.unwrap_or_else(|_| Err(Failure::Run(BUG.into()))) else { return 0 };
    console::print_error(failure.note());
    match failure {
        Failure::Usage(_) => 2,
        Failure::Run(_) => 1,
    }
}

fn execute(command: Command) -> dimloss_app::Result<()> {
    match command {
        Command::Compare(args) => commands::compare::run(args),
        Command::Audit(args) => commands::audit::run(args),
        Command::Score(args) => commands::score::run(args),
        Command::Plot(args) => commands::plot::run(args),
        Command::Shrink(args) => commands::shrink::run(args),
        Command::Embed(args) => commands::embed::run(args),
        Command::Transform(args) => commands::transform::run(args),
        Command::Refine(args) => commands::refine::run(args),
        Command::Tune(args) => commands::tune::run(args),
        Command::Completions { shell } => commands::completions::run(shell),
        Command::Inspect(args) => commands::inspect::run(args),
        Command::Prepare(args) => commands::prepare::run(args),
        Command::List(args) => commands::list::run(&args),
        Command::Report(args) => commands::report::run(args),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::CommandFactory;
    use dimloss::note::{Argument, Hint};

    #[test]
    fn every_option_that_a_message_names_is_a_flag() {
        let cli = Cli::command();
        let arguments = || cli.get_subcommands().flat_map(|command| command.get_arguments());
        let long = arguments().filter_map(|argument| Some(format!("--{}", argument.get_long()?)));
        let short = arguments().filter_map(|argument| Some(format!("-{}", argument.get_short()?)));
        let flags: Vec<String> = long.chain(short).collect();
        for name in dimloss_app::setting_names() {
            let flag = (spelling::FLAGS.0)(&Hint::Setting(name.into(), Argument::Unstated));
            assert!(flags.contains(&flag), "no command has {flag}");
        }
    }
}

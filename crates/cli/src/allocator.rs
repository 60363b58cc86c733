//! Makes the C library's allocator give freed memory back, where a small budget needs that.
//!
//! Once glibc has freed a block of up to 32 MB, it keeps such blocks for reuse, in each thread's own arena.
//! That can double a small run's resident memory. A fixed threshold stops it at some cost in speed, and safe
//! Rust can set one only through the environment of a new program.

use crate::args::{Cli, Command};
use clap::Parser;
use dimloss_app::RunOptions;

/// Blocks of this many bytes or more go straight back to the system when they are freed.
const THRESHOLD: (&str, &str) = ("MALLOC_MMAP_THRESHOLD_", "131072");

/// Replaces this process by the same command with a fixed threshold, if its budget is under the default. It
/// returns if there is no need, or no way.
pub fn restart_for_a_small_budget() {
    let is_small = |memory: u64| memory < RunOptions::default().memory;
    let may_set_memory = std::env::args_os().any(|word| word.as_encoded_bytes().starts_with(b"--memory"));
    if may_set_memory && std::env::var_os(THRESHOLD.0).is_none() && budget().is_some_and(is_small) {
        restart();
    }
}

fn budget() -> Option<u64> {
    let run = match Cli::try_parse().ok()?.command {
        Command::Compare(args) => args.run,
        Command::Score(args) | Command::Audit(args) => args.run,
        Command::Plot(args) => args.run,
        Command::Embed(args) => args.run,
        Command::Transform(args) => args.run,
        Command::Refine(args) => args.run,
        Command::Tune(args) => args.run,
        Command::Shrink(args) => args.run,
        Command::Prepare(args) => args.run,
        Command::Inspect(args) => args.run,
        Command::List(_) | Command::Completions { .. } | Command::Report(_) => return None,
    };
    Some(run.options().memory)
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn restart() {
    use std::os::unix::process::CommandExt;
    let mut words = std::env::args_os();
    if let (Ok(program), Some(name)) = (std::env::current_exe(), words.next()) {
        // If this fails, the run goes on with the allocator as it is.
        _ = std::process::Command::new(program).arg0(name).args(words).env(THRESHOLD.0, THRESHOLD.1).exec();
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn restart() {}

//! `dimloss completions`

use crate::args::Cli;
use crate::console::print;
use crate::failure::Result;
use clap::CommandFactory;
use clap_complete::Shell;

pub(crate) fn run(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "dimloss", &mut script);
    print(script)
}

//! `dimloss completions`

use crate::args::Cli;
use crate::console::print;
use clap::CommandFactory;
use clap_complete::Shell;
use dimloss_app::Result;

pub(crate) fn run(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "dimloss", &mut script);
    print(script)
}

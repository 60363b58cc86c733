//! Runs a command for a program that holds the tables in memory, and takes the results there too.

use crate::args::{Cli, Command};
use crate::failure::{Failure, Result};
use crate::{Comparison, execute};
use clap::Parser;
use dimloss::hosting::CustomMethod;
use dimloss::{Matrix, Model, Run};
use dimloss_io::Source;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What the program brings beside the words of the command.
pub struct Host {
    /// What some words stand for, in the place of files.
    pub sources: HashMap<String, Source>,
    /// Adds to a run what no option can say, such as who hears of its progress.
    pub equip: Box<dyn Fn(Run) -> Run + Send + Sync>,
    /// The model that `transform` takes in the place of a file.
    pub model: Option<Arc<Model>>,
    /// Methods that join `compare`.
    pub customs: Vec<(String, Arc<dyn CustomMethod>)>,
    /// Whether `compare` uses its folder.
    pub has_folder: bool,
    /// The end of the `embed` call that makes a compared map again.
    pub embed_options: String,
}

/// What a command would have printed or written.
#[derive(Default)]
pub struct Output {
    pub notes: Vec<String>,
    pub printed: String,
    pub map: Option<Matrix>,
    pub model: Option<Model>,
    pub comparison: Option<Comparison>,
}

pub(crate) struct Hosted {
    pub host: Host,
    output: Mutex<Output>,
}

impl Hosted {
    pub fn output(&self) -> MutexGuard<'_, Output> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host {
    /// Runs a command line without the program's name.
    pub fn run(self, words: Vec<String>) -> Result<Output> {
        let mut cli = Cli::try_parse_from(["dimloss".into()].into_iter().chain(words))?;
        let run = match &mut cli.command {
            Command::Compare(args) => &mut args.run,
            Command::Score(args) => &mut args.run,
            Command::Embed(args) => &mut args.run,
            Command::Transform(args) => &mut args.run,
            Command::Refine(args) => &mut args.run,
            Command::Tune(args) => &mut args.run,
            Command::Inspect(args) => &mut args.run,
            Command::List(_) | Command::Report(_) | Command::Completions { .. } => {
                return Err(Failure::Usage("this command takes no data".into()));
            }
        };
        let hosted = run.hosted.insert(Arc::new(Hosted { host: self, output: Mutex::default() })).clone();
        execute(&cli.command)?;
        Ok(std::mem::take(&mut hosted.output()))
    }
}

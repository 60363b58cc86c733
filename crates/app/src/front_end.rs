//! What a request needs from the command or from Python while it runs.

use crate::options::{InputOptions, OptionValue, RunOptions};
use crate::text::printable;
use dimloss::note::Spelling;
use dimloss::{Run, Work};
use dimloss_io::Source;

/// The program that a user talks to.
pub trait FrontEnd {
    /// How it writes the options that a message names.
    fn spelling(&self) -> Spelling;

    /// Adds to a run what no option can say, such as who hears of its progress.
    fn equip(&self, run: Run) -> Run;

    /// Hears a message as soon as it arises. The message is spelt, and safe to print on a terminal.
    fn tell(&self, severity: Severity, message: String);

    /// Whether it prints a request's result on standard output.
    fn prints_results(&self) -> bool;

    /// What a user would type to make this map.
    fn spell_embed(&self, call: &EmbedCall) -> String;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// How the data was read, or what was approximated.
    Note,
    /// Something that may spoil the result.
    Warning,
}

/// The `embed` that makes again a map that was scored.
pub struct EmbedCall<'a> {
    /// The data's place among the request's data sets.
    pub dataset: usize,
    pub source: &'a Source,
    /// The method's spec.
    pub method: &'a str,
    pub dims: usize,
    /// A name for the map's file.
    pub file: String,
    /// The input options that differ from their defaults, by their names in snake case.
    pub input: Vec<(&'static str, OptionValue)>,
    /// The seed and the memory budget, where they differ from their defaults.
    pub run: Vec<(&'static str, OptionValue)>,
}

impl<'a> EmbedCall<'a> {
    /// A call on the first data set.
    pub(crate) fn new(
        source: &'a Source,
        method: &'a str,
        dims: usize,
        input: &InputOptions,
        run: &RunOptions,
    ) -> Self {
        Self {
            dataset: 0,
            source,
            method,
            dims,
            file: "map.csv".into(),
            input: input.changed(),
            run: run.changed(),
        }
    }
}

/// One request's line to its front end, and the library's [`Run`] for it.
#[derive(Clone)]
pub(crate) struct Context<'a> {
    front_end: &'a dyn FrontEnd,
    pub spelling: Spelling,
    pub run: Run,
    /// The memory budget, in bytes.
    pub memory: u64,
    /// What will be done with the data.
    pub work: Option<Work>,
}

impl<'a> Context<'a> {
    pub fn new(front_end: &'a dyn FrontEnd, options: &RunOptions) -> Self {
        let spelling = front_end.spelling();
        let run = options.threads.map_or_else(Run::new, |threads| Run::on(threads.into()));
        let run = run.spelling(spelling).seed(options.seed).memory(options.memory);
        Self { front_end, spelling, run: front_end.equip(run), memory: options.memory, work: None }
    }

    pub fn for_work(&self, work: Work) -> Self {
        Self { work: Some(work), ..self.clone() }
    }

    /// The context in which `bytes` more of the memory budget are in use.
    pub fn holding(&self, bytes: f64) -> Self {
        Self { run: self.run.holding(bytes), ..self.clone() }
    }

    pub fn notes(&self, subject: &str, notes: &[String]) {
        self.tell(Severity::Note, subject, notes);
    }

    pub fn warnings(&self, subject: &str, warnings: &[String]) {
        self.tell(Severity::Warning, subject, warnings);
    }

    fn tell(&self, severity: Severity, subject: &str, messages: &[String]) {
        for message in messages {
            self.front_end.tell(severity, printable(&format!("{subject}: {message}")));
        }
    }
}

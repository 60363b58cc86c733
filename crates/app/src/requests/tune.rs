//! Searches for a method's best parameters.

use crate::failure::Result;
use crate::front_end::{Context, EmbedCall, FrontEnd};
use crate::loading::Loaded;
use crate::options::{InputOptions, RunOptions, ScoringOptions};
use crate::outputs::check_outputs;
use dimloss::{MeasureSpec, MethodSpec, Tuned, Tuning, Work};
use dimloss_io::Source;
use std::num::NonZeroUsize;

/// A field that is `None` takes the default of [`Tuning`].
pub struct TuneRequest {
    pub data: Source,
    /// The parameters that this spec sets are held still.
    pub method: MethodSpec,
    pub dims: NonZeroUsize,
    pub trials: Option<usize>,
    /// The measure that decides.
    pub by: Option<MeasureSpec>,
    pub scoring: ScoringOptions,
    pub input: InputOptions,
    pub run: RunOptions,
}

pub struct TuneOutput {
    /// The trials. The notes begin with those on how the data was read.
    pub tuned: Tuned,
    /// What a user would type to make the best trial's map.
    pub embed_call: String,
}

impl TuneRequest {
    pub fn execute(&self, front_end: &dyn FrontEnd) -> Result<TuneOutput> {
        check_outputs(front_end, &self.input.files([&self.data]), &[])?;
        let mut tuning = Tuning::new().scoring(self.scoring.scoring());
        if let Some(trials) = self.trials {
            tuning = tuning.trials(trials);
        }
        if let Some(by) = &self.by {
            tuning = tuning.by(by.clone());
        }
        let work = Work::Tune { tuning: tuning.clone(), method: self.method.clone(), dims: self.dims.into() };
        let context = Context::new(front_end, &self.run).for_work(work);
        let loaded = Loaded::read(&self.data, &self.data.name(), &self.input, &context)?;
        let context = context.holding(loaded.bytes());
        let mut tuned = tuning.run(&loaded.data, &self.method, self.dims.into(), &context.run)?;
        context.notes(&tuned.best.method, &tuned.notes);
        tuned.notes.splice(0..0, loaded.messages());
        let call = EmbedCall::new(&self.data, &tuned.best.method, self.dims.into(), &self.input, &self.run);
        Ok(TuneOutput { embed_call: front_end.spell_embed(&call), tuned })
    }
}

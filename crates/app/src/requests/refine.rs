//! Improves a given map by optimising a measure itself.

use crate::failure::Result;
use crate::front_end::{Context, FrontEnd};
use crate::loading::Loaded;
use crate::options::{InputOptions, RunOptions, ScoringOptions};
use crate::outputs::{Content, check_outputs};
use dimloss::{MeasureSpec, Refined, Work};
use dimloss_io::{Batch, MapOptions, Rows, Source, map_file};
use std::path::PathBuf;

pub struct RefineRequest {
    pub data: Source,
    pub map: Source,
    /// The measure to optimise.
    pub by: MeasureSpec,
    /// A file for the better map.
    pub output: Option<PathBuf>,
    pub scoring: ScoringOptions,
    pub joining: MapOptions,
    pub input: InputOptions,
    pub run: RunOptions,
}

pub struct RefineOutput {
    /// The better map. Its notes begin with those on how the data and the given map were read.
    pub refined: Refined,
    pub rows: Rows,
}

impl RefineRequest {
    pub const DEFAULT_BY: &str = "auc_r_nx";

    pub fn execute(&self, front_end: &dyn FrontEnd) -> Result<RefineOutput> {
        check_outputs(
            front_end,
            &self.input.files([&self.data, &self.map]),
            &[(Content::Map, &self.output)],
        )?;
        let work = Work::Refine { scoring: self.scoring.scoring(), by: self.by.clone() };
        let context = Context::new(front_end, &self.run).for_work(work);
        let maps = std::slice::from_ref(&self.map);
        let (loaded, mut maps) = Loaded::read_with_maps(
            &self.data,
            &self.data.name(),
            &self.input,
            maps,
            &self.joining,
            &context,
        )?;
        let given = maps.remove(0);
        given.tell(&self.map.name(), &context);
        let context = context.holding(loaded.bytes());
        let scoring = self.scoring.scoring();
        let mut refined =
            dimloss::refine(&loaded.data, &given.coordinates, &self.by, &scoring, &context.run)?;
        context.notes(&self.map.name(), &refined.notes);
        if let Some(path) = &self.output {
            Batch::of(path, map_file(path, &refined.coordinates, &loaded.rows)?).commit()?;
        }
        refined.notes.splice(0..0, [loaded.messages(), given.messages()].concat());
        Ok(RefineOutput { refined, rows: loaded.rows })
    }
}

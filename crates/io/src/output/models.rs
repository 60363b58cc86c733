//! Saved models as files.

use super::batch::Batch;
use super::destination::check_target;
use crate::error::{Error, Result, fail};
use crate::options::Setting;
use bytesize::ByteSize;
use dimloss::Model;
use std::path::Path;

pub fn write_model(path: &Path, model: &Model) -> Result<()> {
    check_target(path)?;
    Batch::of(path, model.to_bytes()?).commit()
}

pub fn read_model(path: &Path, memory: u64) -> Result<Model> {
    let read = || {
        let needed = ByteSize(3 * std::fs::metadata(path)?.len());
        if needed.as_u64() > memory {
            fail!("reading it needs about {}; raise {}", needed.display().si(), Setting::Memory);
        }
        Ok(Model::decode(&std::fs::read(path)?)?)
    };
    read().map_err(|error: Error| error.within(path.display()))
}

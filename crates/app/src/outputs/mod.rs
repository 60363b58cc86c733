//! The one check, before any work, that no output of a request destroys an input or another output.

mod content;

pub(crate) use content::Content;

use crate::failure::{Failure, Result};
use crate::front_end::FrontEnd;
use dimloss::note;
use dimloss_io::FileId;
use std::path::{Path, PathBuf};

/// Refuses outputs that could not or must not be written. `inputs` come from `InputOptions::files`, and an
/// output without a path was not asked for. Files are compared by what they are, whatever they are called.
pub(crate) fn check_outputs(
    front_end: &dyn FrontEnd,
    inputs: &[PathBuf],
    outputs: &[(Content, &Option<PathBuf>)],
) -> Result<()> {
    let input_that_is = |file: &FileId| {
        let input = inputs.iter().find(|input| FileId::of_input(input).as_ref() == Some(file))?;
        Some(if input.as_path() == "-" { Path::new("standard input") } else { input }.display())
    };
    let printed_to = FileId::of_standard_output().filter(|_| front_end.prints_results());
    if let Some(input) = printed_to.as_ref().and_then(input_that_is) {
        return Err(Failure::Run(note!(
            "standard output goes to an input ({input}); send it to another file"
        )));
    }
    let asked = || outputs.iter().filter_map(|&(content, path)| Some((content, path.as_deref()?)));
    let mut earlier: Vec<(Content, FileId)> = Vec::new();
    for (content, path) in asked() {
        let file = FileId::of(path);
        if let Some(input) = input_that_is(&file) {
            return Err(Failure::Run(note!(
                "{} is an input ({input}), and would be overwritten; choose another name",
                path.display()
            )));
        }
        if let Some((other, _)) = earlier.iter().find(|(_, other)| *other == file) {
            return Err(Failure::Usage(note!(
                "{} and {} name the same file, {}; give each its own",
                other.setting(),
                content.setting(),
                path.display()
            )));
        }
        if file != FileId::of(Path::new("/dev/null")) {
            earlier.push((content, file));
        }
    }
    asked().try_for_each(|(content, path)| content.check(path))
}

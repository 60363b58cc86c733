//! What each kind of output asks of its path.

use crate::failure::{Failure, Result};
use crate::setting::Setting;
use dimloss::note;
use dimloss_io::{check_target, would_replace};
use dimloss_report::Format;
use std::io::Read;
use std::path::Path;

/// The extensions that promise some other format than CSV. Any that is not here, such as `txt`, gets CSV.
const OTHER_FORMATS: &str = "7z arff arrow avro biom bz2 db dta duckdb eps fcs feather gct gif gz h5 h5ad h5mu \
    h5seurat hdf hdf5 htm html ipc joblib jpeg jpg json jsonl loom lz4 mat mm mtx nc ndjson npy npz ods orc \
    parquet pdf phy pickle pkl png pq pt pth qza rda rdata rds safetensors sas7bdat sav sqlite svg tab tar tgz \
    tif tiff toml tsv vec webp xls xlsb xlsm xlsx xml xpt xz yaml yml zarr zip zst";
/// How far into a file its mark is looked for.
const MARK_WITHIN: u64 = 1 << 16;

/// What an output holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Map,
    Model,
    Pointwise,
    Page,
    /// One figure.
    Figure,
    /// The folder of a page's figures. It checks each of its files itself.
    Figures,
}

impl Content {
    /// The option that names such an output.
    pub(super) fn setting(self) -> Setting {
        match self {
            Self::Map | Self::Figure => Setting::Output,
            Self::Model => Setting::Save,
            Self::Pointwise => Setting::Pointwise,
            Self::Page | Self::Figures => Setting::Report,
        }
    }

    /// Refuses a path that suits no such output, whatever else the request reads and writes.
    pub(super) fn check(self, path: &Path) -> Result<()> {
        if self == Self::Figures {
            if path.exists() && !path.is_dir() {
                return Err(Failure::Run(note!(
                    "{} is a file, and the report's figures need a folder of that name; choose another name with {}",
                    path.display(),
                    Setting::Report
                )));
            }
            return Ok(());
        }
        check_target(path)?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_not_csv = OTHER_FORMATS.split(' ').any(|other| other == extension);
        let misnamed = |written: &str| {
            Err(Failure::Usage(note!(
                "{} promises a format that {} does not write; end the name in {written}",
                path.display(),
                self.setting()
            )))
        };
        match self {
            Self::Map if is_not_csv && extension != "npy" => misnamed(".csv or .npy"),
            Self::Figure if Format::of_path(path).is_none() => misnamed(".pdf, .svg or .png"),
            Self::Pointwise if is_not_csv => misnamed(".csv"),
            Self::Pointwise => check_replaceable(path, "a table of pointwise scores", "false_neighbors"),
            Self::Model => check_replaceable(path, "a model", "dimloss model\n"),
            Self::Map | Self::Page | Self::Figure | Self::Figures => Ok(()),
        }
    }
}

/// Refuses to replace a file that is not `what` is to be written, going by a `mark` near its start. A forgotten
/// file name makes an option take the next one, which may be a user's table.
fn check_replaceable(path: &Path, what: &str, mark: &str) -> Result<()> {
    let mut start = Vec::new();
    if would_replace(path) {
        std::fs::File::open(path).and_then(|file| file.take(MARK_WITHIN).read_to_end(&mut start)).map_err(
            |cause| Failure::Run(note!("{} exists, and could not be read: {cause}", path.display())),
        )?;
    }
    if !start.is_empty() && !String::from_utf8_lossy(&start).contains(mark) {
        return Err(Failure::Run(note!(
            "{} is not {what}, and would be overwritten; choose another name, or remove it",
            path.display()
        )));
    }
    Ok(())
}

//! PLINK's tables, such as `.raw` and `.eigenvec`, which start with columns that describe each person.

use crate::grid::{Column, Declared};
use dimloss::note::Note;

const PERSON: [&str; 8] = ["FID", "IID", "SID", "PAT", "MAT", "SEX", "PHENOTYPE", "PHENO1"];

/// Makes `IID` the id, and keeps the pedigree and the phenotype from being features.
pub(crate) fn declare(columns: &mut [Column]) -> Option<Note> {
    let name = |column: &Column| {
        PERSON
            .into_iter()
            .find(|&name| column.name.as_deref().map(|own| own.trim_start_matches('#')) == Some(name))
    };
    let names: Vec<&str> = columns.iter().map_while(name).collect();
    if !matches!(names[..], ["FID", "IID", ..] | ["IID", ..]) {
        return None;
    }
    for (column, name) in columns.iter_mut().zip(names) {
        column.name = Some(name.into());
        column.declared = if name == "IID" { Declared::Id } else { Declared::Ignored };
    }
    Some("the first columns are PLINK's, and describe each person".into())
}

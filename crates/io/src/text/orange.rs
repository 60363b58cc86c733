//! Orange's `.tab`: a row of names, a row of types and a row of flags, or all three in one row.

use super::record::Record;
use crate::grid::cell::is_any_number;
use crate::grid::{Column, Declared};
use dimloss::note::Note;

const NUMBERS: [&str; 2] = ["c", "continuous"];
const TEXTS: [&str; 7] = ["d", "discrete", "s", "string", "text", "t", "time"];

/// How many records the header takes: 3, or 2 if the line of flags is empty and so is no record.
pub(crate) fn header_rows(records: &[Record]) -> usize {
    2 + usize::from(records.get(2).is_some_and(|flags| {
        flags.line == records[1].line + 1 && !flags.cells.iter().any(|cell| is_any_number(cell))
    }))
}

/// The columns, if the records start with Orange's header.
pub(crate) fn columns(records: &[Record]) -> Option<Vec<Column>> {
    let [names, types, _, ..] = records else { return None };
    let types: Vec<String> = types.cells.iter().map(|cell| cell.to_lowercase()).collect();
    // A discrete column may list its values instead.
    let is_type = |cell: &String| {
        NUMBERS.contains(&&**cell) || TEXTS.contains(&&**cell) || cell.is_empty() || cell.contains(' ')
    };
    if !types.iter().all(is_type) || !types.iter().any(|cell| NUMBERS.contains(&&**cell)) {
        return None;
    }
    let flags = if header_rows(records) == 3 { &records[2].cells[..] } else { &[] };
    let column = |(at, name): (usize, &String)| {
        let flagged = |words: &[&str]| {
            flags
                .get(at)
                .is_some_and(|cell| cell.split(' ').any(|flag| words.contains(&&*flag.to_lowercase())))
        };
        let is_text = types.get(at).is_some_and(|cell| !cell.is_empty() && !NUMBERS.contains(&&**cell));
        let declared = match () {
            () if flagged(&["class", "c"]) => Declared::Label,
            () if flagged(&["ignore", "i", "weight", "w"]) || flagged(&["meta", "m"]) && !is_text => {
                Declared::Ignored
            }
            () if is_text => Declared::Text,
            () => Declared::Nothing,
        };
        Column { name: Some(name.clone()), declared, ..Column::default() }
    };
    Some(names.cells.iter().enumerate().map(column).collect())
}

/// Reads the one-line header, in which a name such as `mC#depth` carries a role and a type before its `#`.
pub(crate) fn read_prefixes(columns: &mut [Column]) -> Option<Note> {
    let flagged = |column: &Column| {
        let (flags, name) = column.name.as_deref()?.split_once('#')?;
        let (roles, kind) = flags.split_at(flags.find(char::is_uppercase).unwrap_or(flags.len()));
        let declared = match (roles, kind) {
            (_, kind) if !["", "C", "D", "S", "T"].contains(&kind) => return None,
            ("c", _) => Declared::Label,
            ("m" | "", "D" | "S" | "T") => Declared::Text,
            ("m" | "i" | "w", _) => Declared::Ignored,
            ("", "C") => Declared::Nothing,
            _ => return None,
        };
        // `S#1`, `S#2` and so on are numbered samples.
        name.contains(char::is_alphabetic).then(|| (name.to_owned(), declared))
    };
    let mut found = false;
    for column in columns {
        if let Some((name, declared)) = flagged(column) {
            (column.name, column.declared, found) = (Some(name), declared, true);
        }
    }
    found.then(|| "the letters before # in the header were read as Orange's roles and types".into())
}

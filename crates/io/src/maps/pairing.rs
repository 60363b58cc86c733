//! Pairs a map's rows with the data's: by id, or by their order.

use crate::error::{Error, Result, fail, listed};
use crate::grid::Annotation;
use crate::options::Setting;
use crate::table::rows::{Rows, all_found};
use dimloss::note;
use dimloss::note::Note;

/// How a map's rows are paired with the data's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Join {
    /// By id if both have ids, unless that is in doubt.
    #[default]
    Auto,
    Id,
    Order,
}

/// Whether the values run 0, 1, 2, ... or 1, 2, 3, ...
pub(super) fn counts_rows(values: impl Iterator<Item = f64> + Clone) -> bool {
    (0..=1).any(|first| values.clone().zip(first..).all(|(value, count)| value == f64::from(count)))
}

/// Whether a table's id is only an index that counts its rows, and so may have been made afresh.
fn has_fresh_index(rows: &Rows) -> bool {
    rows.unnamed_id
        && rows
            .id
            .as_ref()
            .is_some_and(|id| counts_rows(id.cells.iter().map(|id| id.parse().unwrap_or(f64::NAN))))
}

/// For each of the data's rows, its place in the map. Only under `shared_rows` may one have none.
pub(super) fn pair(
    data: &Rows,
    map: &Rows,
    join: Join,
    shared_rows: bool,
    notes: &mut Vec<Note>,
) -> Result<Vec<Option<usize>>> {
    fn named(rows: &Rows) -> impl Iterator<Item = &Annotation> {
        rows.id.iter().filter(|_| !rows.unnamed_id).chain(&rows.keys)
    }
    // A column that both files name says more than an index that was written along with it.
    let namesakes =
        named(data).find_map(|ours| Some((ours, named(map).find(|theirs| theirs.name == ours.name)?)));
    let is_reordered_index = |id: &Annotation| {
        map.unnamed_id && !has_fresh_index(map) && id.cells.iter().all(|id| id.parse::<usize>().is_ok())
    };
    if data.has_default_index
        && namesakes.is_none()
        && map.id.as_ref().is_some_and(is_reordered_index)
        && data.id.is_none()
    {
        return pair(&data.with_default_index()?, map, join, shared_rows, notes);
    }
    let Some((ours, theirs)) =
        namesakes.or(data.id.as_ref().zip(map.id.as_ref())).filter(|_| join != Join::Order)
    else {
        return by_order(data, map, join, shared_rows, notes);
    };
    let (ours, theirs) = (&ours.cells, &theirs.cells);
    let order_hint = match data.join_by_order(map.count) {
        Ok(_) => note!(". If its rows are in the data's order, use {}", Setting::ByOrder.on()),
        Err(_) => Note::default(),
    };
    let matches = data.find(ours, theirs).map_err(|error| Error(note!("{}{}", error.0, order_hint)))?;
    let (unknown, lacks_rows) = (data.unknown(theirs, &matches), matches.count() < data.count);
    let is_in_doubt = |rows: &Rows| join == Join::Auto && namesakes.is_none() && has_fresh_index(rows);
    let mismatch = match all_found(ours, theirs, &matches) {
        Err(error) => Some(error.0),
        Ok(_) => (!unknown.is_empty()).then(|| note!("it has ids that the data lacks: {}", listed(&unknown))),
    };
    if let Some(mismatch) = mismatch {
        if matches.count() == 0 {
            fail!("{}{}", mismatch, order_hint);
        } else if lacks_rows && is_in_doubt(map) || !unknown.is_empty() && is_in_doubt(data) {
            fail!(
                "{}{}. The shorter table's ids only count its rows, so they may not tell which rows were left out; if they do, use {} with {}",
                mismatch,
                order_hint,
                Setting::SharedRows.on(),
                Setting::ById.on()
            );
        } else if !shared_rows {
            fail!(
                "{}. To use the {} rows that both have, add {}{}",
                mismatch,
                matches.count(),
                Setting::SharedRows.on(),
                order_hint
            );
        }
    }
    notes.extend(matches.note);
    notes.extend(
        (!unknown.is_empty()).then(|| note!("left out its rows that the data lacks: {}", unknown.len())),
    );
    if !matches.places.iter().flatten().is_sorted() {
        if is_in_doubt(map) {
            fail!(
                "its ids only count its rows, and the data's are in another order. Use {} if it follows the data's file, or {}",
                Setting::ByOrder.on(),
                Setting::ById.on()
            );
        }
        notes.push("its rows are in another order, and were joined to the data's by id".into());
    }
    Ok(matches.places)
}

fn by_order(
    data: &Rows,
    map: &Rows,
    join: Join,
    shared_rows: bool,
    notes: &mut Vec<Note>,
) -> Result<Vec<Option<usize>>> {
    if join == Join::Id {
        fail!("{} needs ids in both the data and the map", Setting::ById.on());
    }
    if join == Join::Auto && data.id.is_some() != map.id.is_some() {
        notes.push("only one of the data and the map has ids, so rows are paired by their order".into());
    }
    match data.join_by_order(map.count) {
        Ok(order) => Ok(order.into_iter().map(Some).collect()),
        Err(error) if shared_rows => {
            fail!("{}; {} needs ids in both to tell which they share", error.0, Setting::SharedRows.on())
        }
        Err(error) => Err(error),
    }
}

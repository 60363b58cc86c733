//! Reads maps made by any tool, and gives them and their data the same rows in the same order.

mod coordinates;
mod pairing;

use crate::error::{Error, Result, fail, listed, quoted};
use crate::grid::Grid;
use crate::options::{ReadOptions, Setting};
use crate::source::Source;
use crate::table::classes::class_of;
use crate::table::rows::Rows;
use crate::table::transpose::transposed;
use crate::table::warnings::results_among_features;
use crate::table::{Table, read_unchecked, roles, take_rows};
use dimloss::note::{Hint, Note, Topic};
use dimloss::{Matrix, note};
pub use pairing::Join;

/// Each option of reading, and the one that sets it for maps.
const FOR_MAPS: [(Setting, Setting); 7] = [
    (Setting::Format, Setting::MapFormat),
    (Setting::Separator, Setting::MapSeparator),
    (Setting::Decimal, Setting::MapDecimal),
    (Setting::Encoding, Setting::MapEncoding),
    (Setting::Skip, Setting::MapSkip),
    (Setting::HeaderRows, Setting::MapHeaderRows),
    (Setting::Vectors, Setting::MapColumns),
];

#[derive(Clone, Debug, Default)]
pub struct MapOptions {
    /// The columns that hold coordinates; by default those named as axes are, or else all the numbers.
    pub columns: Vec<String>,
    pub join: Join,
    /// Whether to keep only the rows that the data and every map have.
    pub shared_rows: bool,
    /// Only the format, separator, decimal mark, encoding, skipped lines and header rows count.
    pub read: ReadOptions,
}

/// A map in the order of its data's rows.
pub struct PairedMap {
    pub coordinates: Matrix,
    /// How it was read.
    pub notes: Vec<Note>,
    /// What would spoil its scores.
    pub warnings: Vec<Note>,
}

pub struct TableWithMaps {
    pub table: Table,
    pub maps: Vec<PairedMap>,
    /// The columns of the data's file that were left out for being a map's coordinates.
    pub map_columns: Vec<String>,
    /// Whether rows of the data were left out because a map lacks them.
    pub lacks_rows: bool,
}

/// A map with a row of NaN for each row of the data that it lacks.
struct Candidate {
    map: PairedMap,
    /// The names of its coordinates, if they can be compared with those of the data's features.
    names: Vec<String>,
    /// Whether its file also holds some of the data's features, apart from its coordinates.
    holds_data: bool,
}

pub fn read_table_with_maps(
    source: &Source,
    options: &ReadOptions,
    maps: &[Source],
    joining: &MapOptions,
) -> Result<TableWithMaps> {
    let (mut table, origin) = read_unchecked(source, options)?;
    let read = |map: &Source| {
        read_map(map, &table, is_same_table(map, source), options, joining).map_err(|error| error.within(map))
    };
    let mut candidates = maps.iter().map(read).collect::<Result<Vec<_>>>()?;
    let has_features = !options.distances && table.stream.is_none();
    let map_columns = if has_features { remove_map_columns(&mut table, &mut candidates) } else { Vec::new() };
    let mut maps: Vec<PairedMap> = candidates.into_iter().map(|candidate| candidate.map).collect();
    let lacks_rows =
        keep_shared_rows(&mut table, &mut maps, options.distances).map_err(|error| error.within(source))?;
    table.look_over(origin, options);
    if let Some(components) = table.components.as_ref().filter(|_| !maps.is_empty()) {
        table.warnings.push(note!(
            "it also holds principal components. A map that was made from those must be judged against them, and \
             not against the genes: give {components} as the data"
        ));
    }
    Ok(TableWithMaps { table, maps, map_columns, lacks_rows })
}

/// Whether two sources name one part of one file, by whatever path.
fn is_same_table(a: &Source, b: &Source) -> bool {
    let identity = |source: &Source| {
        let part = source.given().strip_prefix(source.path().to_str()?)?.to_owned();
        Some((source.path().canonicalize().ok()?, part))
    };
    identity(a).is_some_and(|identity_of_a| Some(identity_of_a) == identity(b))
}

/// A message of the readers, with each option replaced by the one that reaches a map.
fn for_maps(note: &Note) -> Note {
    note.with_hints(|hint| match hint {
        Hint::Setting(name, argument) => {
            let pair = FOR_MAPS.iter().find(|(for_data, _)| for_data.name() == name);
            pair.map_or_else(|| hint.clone(), |(_, for_maps)| for_maps.with(argument.clone()))
        }
        Hint::Action(_) => hint.clone(),
    })
}

/// A map is read by its own options, and by guesses. The data's options reach it only if it is the same
/// table, or, with a warning, if it cannot be read without one of them.
fn read_map(
    source: &Source,
    table: &Table,
    is_data: bool,
    data: &ReadOptions,
    joining: &MapOptions,
) -> Result<Candidate> {
    let own = ReadOptions { memory: data.memory, ..joining.read.clone() };
    let borrowed = ReadOptions {
        format: own.format.clone().or(data.format.clone()),
        separator: own.separator.or(data.separator),
        decimal: own.decimal.or(data.decimal),
        encoding: own.encoding.clone().or(data.encoding.clone()),
        skip: own.skip.or(data.skip),
        header_rows: own.header_rows.or(data.header_rows),
        ..own.clone()
    };
    let attempt = |reading: ReadOptions| read_as(source, table, is_data, reading, joining);
    let result = if is_data {
        // The map may lie in columns that were dropped from the data, so only text is passed over.
        let is_other = |name: &&String| {
            name.parse::<usize>().is_err()
                && !joining.columns.iter().any(|own| own.eq_ignore_ascii_case(name))
        };
        let are_named =
            !joining.columns.is_empty() && joining.columns.iter().all(|name| name.parse::<usize>().is_err());
        let drop =
            data.drop.iter().filter(is_other).filter(|_| are_named && !data.transpose).cloned().collect();
        attempt(ReadOptions { transpose: data.transpose, drop, ..borrowed })
    } else {
        attempt(own).or_else(|error| {
            let asks_for_option = for_maps(&error.0) != error.0;
            let retried =
                (asks_for_option && source.path().is_file()).then(|| attempt(borrowed).ok()).flatten();
            let Some(mut candidate) = retried else { return Err(error) };
            let warning =
                note!("it was read with the data's options, since without them {}", for_maps(&error.0));
            candidate.map.warnings.push(warning);
            Ok(candidate)
        })
    };
    result.map_err(|error| Error(for_maps(&error.0)))
}

fn read_as(
    source: &Source,
    table: &Table,
    is_data: bool,
    mut reading: ReadOptions,
    joining: &MapOptions,
) -> Result<Candidate> {
    let rows = &table.rows;
    [reading.id, reading.label] =
        [&rows.id, &rows.label].map(|column| column.as_ref().map(|column| column.name.clone()));
    let mut grid = source.read(&reading)?;
    let is_array = grid.in_memory && grid.side.is_empty();
    let join = if is_array && joining.join == Join::Auto { Join::Order } else { joining.join };
    // A map with a column for each row of the data, and a few rows, has its axes in those rows.
    let has_axes_in_rows = 2 * grid.rows < rows.count
        && (rows.count..=rows.count + 1).contains(&grid.columns.len())
        && !joining.shared_rows;
    if reading.transpose || has_axes_in_rows {
        grid = transposed(grid, &mut reading)?;
    }
    let found = coordinates::find(&mut grid, rows, &joining.columns)?;
    let roles = roles::assign(&grid, &found.roles)?;
    let axes = &roles.features;
    if axes.is_empty() || grid.rows == 0 {
        fail!(
            "no column of numbers was found; if the separator or the decimal mark was misread, set {} or {}",
            Setting::Separator,
            Setting::Decimal
        );
    }
    let mut own = take_rows(&mut grid, &roles);
    own.unnamed_id |= found.id_is_guessed;

    let told = grid.notes.iter().filter(|note| ![Topic::Guess, Topic::UsualFormat].contains(&note.topic));
    let mut notes: Vec<Note> = told.filter(|note| !names_transpose(note)).map(for_maps).collect();
    let mut warnings: Vec<Note> = grid.warnings.iter().map(for_maps).collect();
    let places = pairing::pair(rows, &own, join, joining.shared_rows, &mut notes)?;
    let coordinates = gather(&grid, axes, &places, joining.shared_rows)?;
    warnings.extend(differing_labels(rows, &own, &places));

    let is_feature = |at: &usize| table.columns.contains(&grid.name_of(*at));
    let is_comparable = |at: &usize| is_data || grid.columns[*at].name.is_some();
    let others = (0..grid.columns.len()).filter(|at| axes.binary_search(at).is_err());
    let holds_data = is_data || others.filter(is_comparable).take(100).any(|at| is_feature(&at));
    let names = axes.iter().filter(|at| is_comparable(at)).map(|&at| grid.name_of(at)).collect();
    Ok(Candidate { map: PairedMap { coordinates, notes, warnings }, names, holds_data })
}

/// No option transposes a map, so advice to do so would lead nowhere.
fn names_transpose(note: &Note) -> bool {
    note.hints().any(|hint| *hint == Setting::Transpose.on())
}

/// The coordinates of each of the data's rows, with NaN where the map has none.
fn gather(grid: &Grid, axes: &[usize], places: &[Option<usize>], shared_rows: bool) -> Result<Matrix> {
    let mut values = Vec::with_capacity(places.len() * axes.len());
    for place in places {
        let gap = place.and_then(|row| Some((row, *axes.iter().find(|&&at| grid.value(row, at).is_nan())?)));
        if let Some((row, at)) = gap.filter(|_| !shared_rows) {
            fail!(
                "{} is missing or not finite; a map must place every row, unless {} leaves out those that it does not",
                grid.place(row, at),
                Setting::SharedRows.on()
            );
        }
        let row = place.filter(|_| gap.is_none());
        values.extend(axes.iter().map(|&at| row.map_or(f64::NAN, |row| grid.value(row, at))));
    }
    Ok(Matrix::new(places.len(), axes.len(), values)?)
}

/// A warning if the map repeats the data's label, and disagrees with it.
fn differing_labels(data: &Rows, map: &Rows, places: &[Option<usize>]) -> Option<Note> {
    let (ours, theirs) =
        data.label.as_ref().zip(map.label.as_ref()).filter(|(ours, theirs)| ours.name == theirs.name)?;
    let differs = |(place, label): &(&Option<usize>, &String)| {
        place.is_some_and(|row| class_of(&theirs.cells[row]) != class_of(label))
    };
    let differing = places.iter().zip(&ours.cells).filter(differs).count();
    (differing > 0).then(|| {
        note!(
            "its labels differ from the data's in {differing} rows; check that the rows are in the same order, or use {} if {} is a coordinate",
            Setting::MapColumns,
            quoted(&ours.name)
        )
    })
}

/// Leaves out of the data the coordinates of a map that was picked from the data's own file, or from a
/// copy of it, and returns their names. A map is never judged against itself without a warning.
fn remove_map_columns(table: &mut Table, candidates: &mut [Candidate]) -> Vec<String> {
    let mut removed = Vec::new();
    for Candidate { map, names, holds_data } in candidates {
        if names.len() != map.coordinates.columns() || names.len() >= table.columns.len() {
            continue;
        }
        let twin = |(axis, name): (usize, &String)| {
            let at = table.columns.iter().position(|column| column == name)?;
            let is_equal = |row: usize| {
                let (placed, given) = (map.coordinates[(row, axis)], table.values[(row, at)]);
                placed.is_nan() || (placed - given).abs() <= 1e-6 * given.abs()
            };
            (0..table.rows.count).all(is_equal).then_some(at)
        };
        let Some(twins) = names.iter().enumerate().map(twin).collect::<Option<Vec<usize>>>() else {
            continue;
        };
        if *holds_data {
            removed.extend(twins);
        } else if results_among_features(&table.columns).is_none() {
            map.warnings.push(note!(
                "its coordinates are also features of the data, which flatters it. If they were only stored there, use {}",
                Setting::Drop.items(names.iter())
            ));
        }
    }
    removed.sort_unstable();
    removed.dedup();
    if removed.is_empty() || removed.len() == table.columns.len() {
        return Vec::new();
    }
    table.values.retain_columns(|at| removed.binary_search(&at).is_err());
    let mut places = 0..;
    let is_removed = |_: &mut String| places.next().is_some_and(|at| removed.binary_search(&at).is_ok());
    let names: Vec<String> = table.columns.extract_if(.., is_removed).collect();
    table.notes.push(note!("left out as being a map's own coordinates: {}", listed(&names)));
    names
}

/// Leaves out the rows that some map lacks, and tells whether there were any.
fn keep_shared_rows(table: &mut Table, maps: &mut [PairedMap], are_distances: bool) -> Result<bool> {
    let count = table.rows.count;
    let is_shared: Vec<bool> =
        (0..count).map(|row| maps.iter().all(|map| !map.coordinates[(row, 0)].is_nan())).collect();
    let shared: Vec<usize> = (0..count).filter(|&row| is_shared[row]).collect();
    if shared.len() == count {
        return Ok(false);
    } else if shared.is_empty() {
        fail!("none of its rows is in every map");
    }
    maps.iter_mut().for_each(|map| map.coordinates = map.coordinates.select_rows(&shared));
    if are_distances && table.columns.len() == count {
        table.values.retain_columns(|at| is_shared[at]);
        table.columns = shared.iter().map(|&at| std::mem::take(&mut table.columns[at])).collect();
    }
    table.retain_rows(|row| is_shared[row])?;
    table.notes.push(note!("kept the rows that every map has too: {} of {count}", shared.len()));
    Ok(true)
}

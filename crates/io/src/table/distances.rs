//! Makes one square matrix of distances, in whichever usual shape they were saved.

use super::ids::loose;
use super::roles::{Roles, find};
use crate::error::{Result, fail, quoted};
use crate::grid::{Declared, Grid};
use crate::options::{ReadOptions, Setting};
use dimloss::note;
use indexmap::IndexSet;
use std::collections::HashMap;

/// Unfolds a list of pairs, or a condensed vector, into a square. That uses up the names in `drop`.
pub(super) fn unfold(mut grid: Grid, options: &mut ReadOptions) -> Result<Grid> {
    let dropped: Vec<usize> =
        options.drop.iter().filter_map(|name| find(&grid, name, Setting::Drop).ok()).collect();
    let is_index = |at: usize| at == 0 && grid.columns[0].is_named(&["", "Unnamed: 0"]);
    let kept: Vec<usize> =
        (0..grid.columns.len()).filter(|&at| !dropped.contains(&at) && !is_index(at)).collect();
    let is_numbers = |&at: &usize| grid.columns[at].words == 0;
    let are_names =
        |at: usize| !is_numbers(&at) || (0..grid.rows).all(|row| grid.value(row, at).fract() == 0.0);
    let mut square = match kept[..] {
        [first, second, distance]
            if are_names(first)
                && are_names(second)
                && (grid.rows != 3 || !is_numbers(&first) && !is_numbers(&second)) =>
        {
            of_pairs(&mut grid, [first, second], distance, options)?
        }
        [only] if is_numbers(&only) && grid.rows >= 3 => {
            of_condensed(grid.rows, |row| grid.value(row, only), options)?
        }
        [_, _, _, ..] if grid.rows == 1 && kept.iter().all(is_numbers) => {
            of_condensed(kept.len(), |at| grid.value(0, kept[at]), options)?
        }
        [first, second, _, _, ..]
            if !is_numbers(&first) && !is_numbers(&second) && grid.rows > kept.len() =>
        {
            fail!(
                "a list of pairs needs two columns of names and one of distances. If the third holds the distances, use {}",
                Setting::Drop.items(kept[3..].iter().map(|&at| grid.name_of(at)))
            )
        }
        _ => return Ok(grid),
    };
    options.drop.retain(|name| find(&grid, name, Setting::Drop).is_err());
    square.notes.splice(0..0, grid.notes);
    Ok(square)
}

fn of_pairs(grid: &mut Grid, ends: [usize; 2], distance: usize, options: &ReadOptions) -> Result<Grid> {
    let [firsts, seconds] = ends.map(|at| grid.take_cells(at));
    // A lower triangle never has its first item in the first column.
    let is_lower = seconds.first().is_some_and(|name| !firsts.contains(name));
    let [leading, trailing] = if is_lower { [&seconds, &firsts] } else { [&firsts, &seconds] };
    let mut items = IndexSet::new();
    for name in leading.iter().chain(trailing) {
        items.insert(name.as_str());
    }
    let n = items.len();
    if grid.rows < n * n.saturating_sub(1) / 2 {
        fail!(
            "read as a list of pairs, it gives {} of the {} distances between {n} items. Every one is needed: if these are only the nearest neighbours, give the features instead",
            grid.rows,
            n * (n - 1) / 2
        );
    }
    options.afford(n, n)?;
    let mut values = vec![f64::NAN; n * n];
    for (row, (first, second)) in firsts.iter().zip(&seconds).enumerate() {
        let place = |name: &str| items.get_index_of(name).unwrap_or_default();
        let (cell, value) = (&mut values[place(first) * n + place(second)], grid.value(row, distance));
        if value.is_nan() && first != second && grid.columns[distance].words > 0 {
            fail!("{} is not a distance", grid.place(row, distance));
        }
        if !cell.is_nan() && *cell != value {
            fail!(
                "{} gives a second distance from {} to {}; keep one",
                grid.place(row, distance),
                quoted(first),
                quoted(second)
            );
        }
        *cell = value;
    }
    let mut square = Grid::numbers(n, n, values);
    square.columns.iter_mut().zip(&items).for_each(|(column, &name)| column.name = Some(name.into()));
    square.add_side("id", Declared::Id, items.into_iter().map(String::from).collect());
    square.notes.push(note!("read as a list of pairs: the distances between {n} items"));
    Ok(square)
}

fn of_condensed(count: usize, value: impl Fn(usize) -> f64, options: &ReadOptions) -> Result<Grid> {
    let n = (2 * count).isqrt() + 1;
    if n * (n - 1) / 2 != count {
        fail!("{count} distances in one list are not those of all the pairs of any number of items");
    }
    options.afford(n, n)?;
    let mut values = vec![f64::NAN; n * n];
    let places = (0..n).flat_map(|row| (row + 1..n).map(move |column| row * n + column));
    places.enumerate().for_each(|(at, place)| values[place] = value(at));
    let mut square = Grid::numbers(n, n, values);
    square.notes.push(note!(
        "read as the condensed distances between {n} items, in the order of SciPy's pdist and R's dist"
    ));
    Ok(square)
}

/// Puts the columns in the order of the rows, and fills in a triangle or a diagonal that was left out.
/// A table that is not square is left for the library to refuse.
pub(super) fn complete(grid: &mut Grid, roles: &mut Roles) -> Result<()> {
    let (n, width) = (grid.rows, grid.columns.len());
    // Ids that are numbers, under a name of their own, show by being the other columns' names too.
    if roles.features.len() == n + 1
        && roles.id.is_none()
        && order_of(grid, &roles.features[1..], roles.features[0]).is_some()
    {
        roles.id = Some(roles.features.remove(0));
    }
    let features = &roles.features;
    if features.len() != n {
        return Ok(());
    }
    let place = |row: usize, column: usize| row * width + features[column];
    let is_blank = |value: f64| value == 0.0 || value.is_nan();
    if !(0..n).all(|row| is_blank(grid.values[place(row, row)]))
        && let Some(order) =
            roles.id.and_then(|id| order_of(grid, features, id)).filter(|order| !order.is_sorted())
    {
        for row in 0..n {
            let moved: Vec<f64> = order.iter().map(|&column| grid.values[place(row, column)]).collect();
            moved.into_iter().enumerate().for_each(|(column, value)| grid.values[place(row, column)] = value);
        }
        let names: Vec<_> = order.iter().map(|&column| grid.columns[features[column]].name.take()).collect();
        features.iter().zip(names).for_each(|(&at, name)| grid.columns[at].name = name);
        grid.notes.push("the columns were put in the order of the rows, by their names".into());
    }
    let pairs = || (0..n).flat_map(|row| (0..row).map(move |column| (row, column)));
    let lacks_upper = pairs().all(|(row, column)| is_blank(grid.values[place(column, row)]));
    let lacks_lower = pairs().all(|(row, column)| is_blank(grid.values[place(row, column)]));
    if lacks_upper != lacks_lower || grid.values.iter().any(|value| value.is_nan()) {
        let mut is_mirrored = false;
        for (row, column) in pairs() {
            let (below, above) = (place(row, column), place(column, row));
            let is_absent =
                |at: usize, lacks: bool| grid.values[at].is_nan() || lacks && lacks_upper != lacks_lower;
            let (from, to) = match (is_absent(below, lacks_lower), is_absent(above, lacks_upper)) {
                (false, false) => continue,
                (false, true) => (below, above),
                (true, false) => (above, below),
                (true, true) => {
                    let names = roles.id.map(|id| grid.cells(id));
                    let [first, second] = [column, row].map(|at| {
                        names.as_ref().map_or(format!("item {}", at + 1), |names| quoted(&names[at]))
                    });
                    fail!("there is no distance between {first} and {second}; every pair needs one");
                }
            };
            (grid.values[to], is_mirrored) = (grid.values[from], true);
        }
        for row in 0..n {
            let diagonal = &mut grid.values[place(row, row)];
            *diagonal = if diagonal.is_nan() { 0.0 } else { *diagonal };
        }
        grid.notes.extend(is_mirrored.then(|| "each distance that was given once holds both ways".into()));
    }
    // Two items that are truly 0 apart are equally far from every other.
    let are_twins =
        |a: usize, b: usize| (0..n).all(|other| grid.values[place(a, other)] == grid.values[place(b, other)]);
    let first_zero = |row: usize| (0..n).find(|&column| grid.values[place(row, column)] == 0.0);
    let has_gap = |row: usize| first_zero(row).is_some_and(|first| first != row && !are_twins(row, first));
    if grid.sparse && (0..n).any(has_gap) {
        let given = pairs().filter(|&(row, column)| {
            grid.values[place(row, column)] != 0.0 || grid.values[place(column, row)] != 0.0
        });
        fail!(
            "this sparse matrix gives {} of the {} distances between its items. {ABSENT}",
            given.count(),
            pairs().count()
        );
    }
    Ok(())
}

const ABSENT: &str = "An absent entry is an unknown distance, as in a graph of nearest neighbours, and would be read as 0. Give the full matrix, or the features";

/// Refuses sparse distances from new rows to a model's rows, of which few can truly be 0.
pub(super) fn check_new_rows(grid: &Grid) -> Result<()> {
    let zeros = grid.values.iter().filter(|&&value| value == 0.0).count();
    if grid.sparse && zeros > grid.rows + grid.values.len() / 10 {
        fail!("this sparse matrix leaves out {zeros} of its {} distances. {ABSENT}", grid.values.len());
    }
    Ok(())
}

/// For each row, which of the `columns` has its id for a name, if each has one.
fn order_of(grid: &Grid, columns: &[usize], id: usize) -> Option<Vec<usize>> {
    let names =
        columns.iter().zip(0..).map(|(&at, place)| Some((loose(grid.columns[at].name.as_deref()?), place)));
    let mut places = names.collect::<Option<HashMap<String, usize>>>()?;
    grid.cells(id).iter().map(|id| places.remove(&loose(id))).collect()
}

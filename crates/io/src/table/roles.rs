//! Decides which columns are the features, the label and the id.

use crate::error::{Result, fail, listed, quoted};
use crate::grid::cell::{Cell, Style, has_unit, resembles_number};
use crate::grid::{Declared, Grid, named};
use crate::options::{ReadOptions, Setting};
use dimloss::note;
use dimloss::note::{Note, Topic};
use std::collections::HashSet;

/// Even a short table may have this many categories in a column.
const FEW_CATEGORIES: usize = 10;

/// Columns by their place in [`Grid::all`].
pub(crate) struct Roles {
    pub label: Option<usize>,
    pub id: Option<usize>,
    pub features: Vec<usize>,
    /// Columns of text whose values repeat.
    pub categories: Vec<usize>,
    /// Other columns that could have been the id.
    pub keys: Vec<usize>,
    pub notes: Vec<Note>,
}

/// The column that an option names: by name, else in any letter case, else by position.
pub(crate) fn find(grid: &Grid, wanted: &str, option: Setting) -> Result<usize> {
    match named(grid.all(), wanted)[..] {
        [only] => return Ok(only),
        [first, second, ..] => fail!(
            "columns {} and {} are both named {}; give {} a position",
            first + 1,
            second + 1,
            quoted(wanted),
            option
        ),
        [] => {}
    }
    let width = grid.columns.len();
    if let Ok(position) = wanted.parse::<usize>() {
        if !(1..=width).contains(&position) {
            fail!("{} is not a column: they are numbered 1 to {width}", option.number(position));
        }
        return Ok(position - 1);
    }
    let mut names: Vec<&str> =
        grid.side.iter().chain(&grid.columns).filter_map(|column| column.name.as_deref()).collect();
    if names.is_empty() {
        fail!("the columns have no names, so give {} a position from 1 to {width}", option);
    }
    names.sort_by_cached_key(|name| std::cmp::Reverse((1e6 * strsim::jaro_winkler(name, wanted)) as u32));
    fail!(
        "{} names no column: {}. Did you mean {}? There are {}",
        option,
        quoted(wanted),
        quoted(names[0]),
        listed(&names)
    )
}

fn numbers_in(grid: &Grid, at: usize) -> usize {
    (0..grid.rows).filter(|&row| !grid.value(row, at).is_nan()).count()
}

fn distinct(grid: &Grid, at: usize) -> usize {
    grid.column(at).text.iter().flatten().collect::<HashSet<_>>().len()
}

/// Whether text with this many `distinct` values sorts the rows into kinds, and does not name or describe them.
pub(super) fn is_category(distinct: usize, rows: usize) -> bool {
    distinct > 1 && distinct < rows && (2 * distinct <= rows || distinct <= FEW_CATEGORIES)
}

/// Whether a column holds text. One that mixes numbers with words is refused.
pub(crate) fn is_text(grid: &Grid, at: usize) -> Result<bool> {
    let column = grid.column(at);
    if column.declared != Declared::Nothing || column.words == 0 {
        return Ok(column.declared != Declared::Nothing);
    }
    let cells = column.text.iter().flatten().enumerate();
    let words =
        cells.filter(|&(row, text)| grid.value(row, at).is_nan() && Style::POINT.read(text) != Cell::Missing);
    let dressed = words.clone().filter(|(_, word)| resembles_number(word) || has_unit(word)).count();
    let mostly_numbers = 2 * (numbers_in(grid, at) + dressed) >= numbers_in(grid, at) + column.words;
    // Measurements stay measurements where most are spelt "ND", say.
    let measured = (0..grid.rows).any(|row| grid.value(row, at).fract().abs() > 0.0)
        && words.clone().map(|(_, word)| word).collect::<HashSet<_>>().len() <= 2;
    let Some((row, word)) = words.clone().next().filter(|_| mostly_numbers || measured) else {
        return Ok(true);
    };
    if row + 1 == grid.rows && (0..grid.columns.len()).all(|other| grid.value(row, other).is_nan()) {
        fail!(
            "{} holds {}, in a row with no numbers. If that is a footer, remove it",
            grid.place(row, at),
            quoted(word)
        );
    }
    let hint = if word.contains([',', '.']) && resembles_number(word) {
        note!(", say which mark is the decimal one with {}", Setting::Decimal)
    } else if !resembles_number(word) && !has_unit(word) {
        note!(", say that it marks a missing cell with {}", Setting::MissingCode.items([&**word]))
    } else {
        Note::default()
    };
    fail!(
        "{} holds {}, which is not a plain number. Correct it{}, or give the column to {}, {} or {}",
        grid.place(row, at),
        quoted(word),
        hint,
        Setting::Drop,
        Setting::Label,
        Setting::Id
    )
}

pub(crate) fn assign(grid: &Grid, options: &ReadOptions) -> Result<Roles> {
    let (width, count) = (grid.columns.len(), grid.all().count());
    let mut taken: Vec<bool> = grid.all().map(|column| column.dropped).collect();
    for name in &options.drop {
        taken[find(grid, name, Setting::Drop)?] = true;
    }
    let chosen = |name: &Option<String>, option| match name.as_deref() {
        Some("none") if !grid.all().any(|column| column.is_named(&["none"])) => Ok(None),
        name => name.map(|name| find(grid, name, option)).transpose(),
    };
    let (mut label, mut id) = (chosen(&options.label, Setting::Label)?, chosen(&options.id, Setting::Id)?);
    let (guess_label, guess_id) = (options.label.is_none(), options.id.is_none());
    for at in label.into_iter().chain(id) {
        if std::mem::replace(&mut taken[at], true) {
            fail!(
                "{} is given to two of {}, {} and {}",
                grid.describe(at),
                Setting::Label,
                Setting::Id,
                Setting::Drop
            );
        }
    }
    // A model's categories are those, even where a few new rows look like numbers or ids.
    let known = options.model.iter().flat_map(|model| model.categories());
    let mut categories: Vec<usize> = known.filter_map(|name| find(grid, name, Setting::Drop).ok()).collect();
    categories.retain(|&at| !std::mem::replace(&mut taken[at], true));
    let mut claim = |test: &dyn Fn(usize) -> bool| {
        (0..count).find(|&at| !taken[at] && test(at)).inspect(|&at| taken[at] = true)
    };
    let declared = |role: Declared| move |at: usize| grid.column(at).declared == role;
    let called = |names: &'static [&'static str]| move |at: usize| grid.column(at).is_named(names);

    // A column called "id" does not become a feature when another column is chosen as the id.
    let mut spare = Vec::new();
    let mut offer =
        |role: &mut Option<usize>, guessing: bool, refused: bool, test: &dyn Fn(usize) -> bool| {
            if refused {
                return;
            }
            while let Some(at) = claim(test) {
                if guessing && role.is_none() { *role = Some(at) } else { spare.push(at) }
            }
        };
    let (no_label, no_id) = (!guess_label && label.is_none(), !guess_id && id.is_none());
    offer(&mut label, guess_label, no_label, &declared(Declared::Label));
    offer(&mut label, guess_label, no_label, &called(&["class", "label"]));
    offer(&mut id, guess_id, no_id, &called(&["id"]));
    offer(&mut id, guess_id, no_id, &declared(Declared::Id));
    offer(&mut id, guess_id, no_id, &|at| at == 0 && width > 1 && called(&["", "Unnamed: 0"])(at));

    let (mut features, mut texts) = (Vec::new(), Vec::new());
    for at in (0..width).filter(|&at| !taken[at]) {
        match is_text(grid, at)? {
            true if grid.column(at).declared == Declared::Ignored => spare.push(at),
            true => texts.push((at, distinct(grid, at))),
            false => features.push(at),
        }
    }
    let mut pick = |test: &dyn Fn(usize) -> bool| {
        texts.iter().position(|text| test(text.1)).map(|found| texts.remove(found).0)
    };
    if guess_id && id.is_none() {
        id = pick(&|distinct| distinct == grid.rows);
    }
    if guess_label && label.is_none() && options.label_file.is_none() {
        label = pick(&|distinct| distinct > 1 && 2 * distinct <= grid.rows)
            .or_else(|| pick(&|distinct| distinct < grid.rows));
    }
    // A file of labels replaces the table's own.
    spare.extend(label.take_if(|_| options.label_file.is_some()));
    let keys = texts.iter().filter(|text| text.1 == grid.rows).map(|text| text.0).collect();
    for (at, distinct) in texts {
        let is_category = options.model.is_none() && is_category(distinct, grid.rows);
        categories.extend(is_category.then_some(at));
        spare.extend((!is_category || !options.categories).then_some(at));
    }
    spare.retain(|&at| at < width);

    let mut notes = Vec::new();
    notes.extend(label.filter(|_| guess_label).map(|at| {
        note!("{} is taken as the label; {} overrides this", grid.describe(at), Setting::Label)
            .about(Topic::Guess)
    }));
    notes.extend(
        id.filter(|&at| guess_id && !((grid.in_memory || options.distances) && declared(Declared::Id)(at)))
            .map(|at| {
                note!("{} is taken as the id; {} overrides this", grid.describe(at), Setting::Id)
                    .about(Topic::Guess)
            }),
    );
    if !spare.is_empty() {
        notes.push(note!(
            "left out as not being features: {}",
            listed(spare.iter().map(|&at| grid.name_of(at)))
        ));
    }
    Ok(Roles { label, id, features, categories, keys, notes })
}

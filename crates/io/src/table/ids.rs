//! Finds the ids of one file among those of another, which another program may have respelt.

use crate::error::{Result, fail, quoted};
use dimloss::note;
use dimloss::note::Note;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

/// `7` for `7.0`: a column of whole numbers often passes through floating point.
pub(crate) fn without_point_zero(text: &str) -> &str {
    text.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(text)
}

/// What is left of an id when pandas has parsed it as a number, a date or a boolean, or R has made a
/// variable's name of it.
pub(crate) fn loose(id: &str) -> String {
    let id = id.trim();
    let id = id
        .strip_prefix('X')
        .filter(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()))
        .unwrap_or(id);
    if let Ok(whole) = id.parse::<i128>() {
        return whole.to_string();
    }
    // Past 2^53, floating point has lost some of an id's digits.
    if let Some(number) = id.parse::<f64>().ok().filter(|number| number.abs() < 2f64.powi(53)) {
        return number.to_string();
    }
    if id.eq_ignore_ascii_case("true") || id.eq_ignore_ascii_case("false") {
        return id.to_lowercase();
    }
    let is_date = id.get(4..5) == Some("-") && id.get(7..8) == Some("-");
    let id = if is_date {
        id.replacen('T', " ", 1).trim_end_matches(" 00:00:00").to_owned()
    } else {
        id.to_owned()
    };
    id.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', ".")
}

/// Where the data's ids are in another file.
pub(crate) struct Matches {
    /// For each of the data's ids, its place among the other file's.
    pub places: Vec<Option<usize>>,
    /// Tells if ids were matched that are not spelt alike.
    pub note: Option<Note>,
}

impl Matches {
    pub fn count(&self) -> usize {
        self.places.iter().flatten().count()
    }
}

/// Matches ids as they are spelt, unless a looser comparison matches more and still tells all apart.
pub(crate) fn find_ids(ours: &[String], theirs: &[String]) -> Result<Matches> {
    let mut best = match by_key(ours, theirs, |id| id.into()) {
        Ok(places) => Matches { places, note: None },
        Err((whose, id)) => fail!("{whose} has the id {} twice, so rows cannot be joined by id", quoted(id)),
    };
    if best.count() < ours.len().min(theirs.len())
        && let Ok(places) = by_key(ours, theirs, |id| loose(id).into())
        && places.iter().flatten().count() > best.count()
    {
        let pairs = ours.iter().zip(&places).filter_map(|(id, place)| Some((id, &theirs[(*place)?])));
        let example = { pairs }
            .find(|(ours, theirs)| without_point_zero(ours.trim()) != without_point_zero(theirs.trim()));
        let note = example.map(|(ours, theirs)| {
            note!(
                "its ids are spelt differently from the data's: {} was taken for {}",
                quoted(theirs),
                quoted(ours)
            )
        });
        best = Matches { places, note };
    }
    Ok(best)
}

/// The error says which file has an id twice, and that id.
fn by_key<'a>(
    ours: &'a [String],
    theirs: &'a [String],
    key: impl Fn(&'a str) -> Cow<'a, str>,
) -> Result<Vec<Option<usize>>, (&'static str, &'a str)> {
    let mut seen = HashSet::new();
    if let Some(twice) = ours.iter().find(|id| !seen.insert(key(id))) {
        return Err(("the data", twice));
    }
    drop(seen);
    let mut places = HashMap::new();
    if let Some((twice, _)) =
        theirs.iter().zip(0..).find(|&(id, place)| places.insert(key(id), place).is_some())
    {
        return Err(("it", twice));
    }
    Ok(ours.iter().map(|id| places.get(&key(id)).copied()).collect())
}

//! What one cell of text holds.

use crate::error::{Result, fail, quoted};
use crate::options::{Decimal, Setting};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell {
    Number(f64),
    /// Empty, spelt like `NA`, or not finite.
    Missing,
    Word,
}

const MISSING: [&str; 14] =
    ["", "na", "n/a", "#n/a", "<na>", "null", "none", "missing", "?", ".", "-", "--", "\u{2013}", "\\n"];

/// How a file spells its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Style {
    pub decimal: Decimal,
    /// Whether the mark that is not the decimal one groups thousands. That is never guessed.
    grouped: bool,
}

impl Style {
    pub const POINT: Self = Self { decimal: Decimal::Point, grouped: false };
    const COMMA: Self = Self { decimal: Decimal::Comma, grouped: false };

    /// The style that was asked for, or else the one that `cells` show.
    pub fn choose<'a>(asked: Option<Decimal>, cells: impl Iterator<Item = &'a str> + Clone) -> Result<Self> {
        if let Some(decimal) = asked {
            return Ok(Self { decimal, grouped: true });
        }
        let only = |style: Self, other: Self| {
            cells.clone().filter(move |cell| style.is_number(cell) && !other.is_number(cell))
        };
        let mut commas = only(Self::COMMA, Self::POINT);
        if commas.clone().count() <= only(Self::POINT, Self::COMMA).count() {
            return Ok(Self::POINT);
        }
        if commas.clone().all(|cell| ungrouped(cell, ',', '.').is_some()) {
            fail!(
                "{} may have a decimal comma or a thousands comma; say {} or {}",
                quoted(commas.next().unwrap_or_default()),
                Setting::Decimal.word("comma"),
                Setting::Decimal.word("point")
            );
        }
        Ok(Self::COMMA)
    }

    fn is_number(self, text: &str) -> bool {
        matches!(self.read(text), Cell::Number(_))
    }

    #[inline]
    pub fn read(self, text: &str) -> Cell {
        let plain = if self.decimal == Decimal::Point { fast_float2::parse(text).ok() } else { None };
        match plain.or_else(|| self.respelt(text)) {
            Some(value) if f64::is_finite(value) => Cell::Number(value),
            None if !MISSING.iter().any(|spelling| spelling.eq_ignore_ascii_case(text)) => Cell::Word,
            _ => Cell::Missing,
        }
    }

    /// A number with a decimal comma, grouped thousands or a typographic minus.
    fn respelt(self, text: &str) -> Option<f64> {
        let (decimal, other) = if self.decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
        let text = if text.contains(other) {
            ungrouped(text, other, decimal).filter(|_| self.grouped)?
        } else {
            text.into()
        };
        fast_float2::parse(text.replace(',', ".").replace('\u{2212}', "-")).ok()
    }
}

/// `text` without its `mark`s, if they stand between groups of three digits.
fn ungrouped(text: &str, mark: char, decimal: char) -> Option<String> {
    let (whole, fraction) = text
        .trim_start_matches(['-', '+'])
        .split_once(decimal)
        .unwrap_or((text.trim_start_matches(['-', '+']), ""));
    let (first, rest) = whole.split_once(mark)?;
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let led = (1..=3).contains(&first.len()) && !first.starts_with('0') && digits(first);
    (led && digits(fraction) && rest.split(mark).all(|group| group.len() == 3 && digits(group)))
        .then(|| text.replace(mark, ""))
}

/// Refuses rows such as `621;2.334`, in which every point could group thousands and some column mixes
/// such cells with whole numbers of three digits.
pub(crate) fn check_thousands_points<'a>(rows: impl Iterator<Item = &'a [String]> + Clone) -> Result<()> {
    let cells = rows.flat_map(|row| row.iter().enumerate());
    let mut pointed = cells.clone().filter(|(_, cell)| cell.contains('.') && Style::POINT.is_number(cell));
    if !pointed.clone().all(|(_, cell)| ungrouped(cell, '.', ',').is_some()) {
        return Ok(());
    }
    let is_hundreds = |cell: &str| cell.parse::<u32>().is_ok_and(|whole| (100..1000).contains(&whole));
    let with_hundreds: std::collections::HashSet<usize> =
        cells.clone().filter(|(_, cell)| is_hundreds(cell)).map(|(at, _)| at).collect();
    match pointed.find(|(at, _)| with_hundreds.contains(at)) {
        Some((_, cell)) => fail!(
            "{} may have a decimal point or a thousands point; say {} or {}",
            quoted(cell),
            Setting::Decimal.word("point"),
            Setting::Decimal.word("comma")
        ),
        None => Ok(()),
    }
}

/// The value of `true`, `false`, `yes` or `no`, in any letter case.
pub(crate) fn boolean(word: &str) -> Option<bool> {
    let spellings = [("true", true), ("false", false), ("yes", true), ("no", false)];
    spellings.into_iter().find(|(spelling, _)| spelling.eq_ignore_ascii_case(word)).map(|(_, value)| value)
}

/// Whether a word is a measurement with its unit, such as `7.5 kg`.
pub(crate) fn has_unit(word: &str) -> bool {
    let number = word.trim_end_matches(|letter: char| letter.is_alphabetic() || "°/ ".contains(letter));
    number.contains(['.', ',']) && is_any_number(number)
}

/// Whether a cell is a number in either style.
pub(crate) fn is_any_number(text: &str) -> bool {
    Style::POINT.is_number(text) || Style::COMMA.is_number(text)
}

/// Whether a word is a formatted number, such as `1,234.5`, `12%`, `$3` or `<0.1`.
pub(crate) fn resembles_number(word: &str) -> bool {
    let bare = word.trim_matches(|letter| "%$€£¥<>-+ \u{a0}".contains(letter));
    let is_date = bare.matches('.').count() > 1 && bare.split('.').skip(1).any(|group| group.len() < 3);
    let numeric = bare.chars().all(|letter| letter.is_ascii_digit() || ".,' \u{a0}\u{202f}".contains(letter));
    bare.contains(|letter: char| letter.is_ascii_digit()) && numeric && !is_date || is_any_number(bare)
}

/// Apostrophes before a formula are looked past, so that guarding can be undone exactly.
fn starts_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !matches!(Style::POINT.read(text), Cell::Number(_))
}

/// Users' text, behind an apostrophe if a spreadsheet would take it for a formula.
pub(crate) fn guarded(text: &str) -> Cow<'_, str> {
    if starts_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Text without the apostrophe that [`guarded`] may have put before it.
pub(crate) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| starts_formula(rest)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_never_read_both_ways() {
        let told = |decimal| Style { decimal, grouped: true };
        assert_eq!(Style::COMMA.read("-1,5e2"), Cell::Number(-150.0));
        assert_eq!(
            [Style::COMMA.read("1.5"), Style::POINT.read("1,500"), told(Decimal::Point).read("1,5")],
            [Cell::Word; 3]
        );
        assert_eq!(
            [told(Decimal::Point).read("1,234.5"), told(Decimal::Comma).read("1.234,5")],
            [Cell::Number(1234.5); 2]
        );
        assert_eq!(["NaN", "inf", "n/a", "1e999"].map(|text| Style::POINT.read(text)), [Cell::Missing; 4]);
    }
}

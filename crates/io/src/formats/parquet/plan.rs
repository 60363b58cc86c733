//! Decides what is read of each column of a Parquet file, from its type and its first rows.

use super::pandas::{Dtype, Pandas};
use super::values::{self, Kind, Reader, Value};
use crate::error::{Error, Result, fail, listed, quoted};
use crate::formats::common::budget::{Budget, LONGEST_NAME, is_dropped, is_wanted};
use crate::grid::cell::{Cell, Style};
use crate::grid::vector;
use crate::options::Setting;
use dimloss::note;
use dimloss::note::Note;
use parquet::file::reader::FileReader;
use std::collections::BTreeMap;

/// How many of a column's first rows that are not null show what it holds.
const SAMPLE_ROWS: usize = 50;
/// Integer lists that are longer than this, and nearly all as long, are vectors of which some are faulty.
const MOST_TAGS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Numbers,
    /// Strings that spell numbers. They are features only in a file that has no others.
    Numerals {
        fractions: bool,
    },
    /// Categories or names.
    Text,
    /// Lists, or strings that spell lists, mostly of this length.
    Vectors {
        length: usize,
    },
    /// Times, documents, bytes and nested values, which are read only if an option asks for them.
    Other,
    Dropped,
}

pub(super) struct Field {
    pub name: String,
    /// The column of values, if the field has only one and is at most a list.
    pub leaf: Option<usize>,
    pub kind: Kind,
    pub is_list: bool,
    pub is_index: bool,
    /// Whether it may be the id or the label, so that its cells are needed as text.
    pub is_wanted: bool,
    pub content: Content,
}

pub(super) struct Plan {
    pub fields: Vec<Field>,
    /// The column of vectors that holds the features, where no guess is needed.
    pub vectors: Option<String>,
    pub notes: Vec<Note>,
}

impl Plan {
    pub fn new(reader: &Reader, pandas: &Pandas, part: Option<&str>, budget: &mut Budget) -> Result<Self> {
        let options = budget.options;
        let asked = options.vectors.as_deref().or(part);
        let (mut fields, mut notes) = (fields(reader, pandas, budget), Vec::new());
        let may_be_vectors = |at: usize, field: &Field| {
            let is_asked =
                |asked: &str| asked.eq_ignore_ascii_case(&field.name) || asked.parse() == Ok(at + 1);
            asked.is_none_or(is_asked) && field.content != Content::Dropped
        };
        let is_candidate =
            |at: usize, field: &Field| field.is_list && field.kind.is_number() && may_be_vectors(at, field);
        let (mut buffer, mut bulkiest) = (0, None);
        for (at, field) in fields.iter().enumerate() {
            let is_read = matches!(field.content, Content::Numbers | Content::Text)
                || field.is_wanted
                || is_candidate(at, field);
            let Some(leaf) = field.leaf.filter(|_| is_read) else { continue };
            let bytes = values::buffer_bytes(reader, leaf)?;
            if bytes > buffer {
                (buffer, bulkiest) = (bytes, Some(field));
            }
            // Until the lists have been looked at, a refusal must allow for all their values.
            budget.columns = budget
                .columns
                .saturating_add(values::count(reader, leaf).div_ceil(budget.rows).saturating_sub(1));
        }
        budget.borrow(buffer).map_err(|error| match bulkiest.filter(|field| field.kind == Kind::String) {
            Some(Field { name, .. }) => Error(note!(
                "{}. The text of {} is stored in large pages, which {} leaves unread",
                error.0,
                quoted(name),
                Setting::Drop.items([name])
            )),
            None => error,
        })?;
        for (at, field) in fields.iter_mut().enumerate() {
            let Some(leaf) = field.leaf else { continue };
            let has_role = field.is_index || field.is_wanted || pandas.dtypes.contains_key(&field.name);
            if is_candidate(at, field) {
                let are_vectors = |usual: &UsualLength| match field.kind {
                    _ if asked.is_some() => true,
                    Kind::Float => usual.share > 0.5,
                    // Lists of integers are as often tags or tokens, of which some length is the commonest.
                    _ => usual.share == 1.0 || usual.length > MOST_TAGS && usual.share > 0.9,
                };
                let length =
                    usual_length(reader, leaf, budget.rows)?.filter(are_vectors).map(|usual| usual.length);
                field.content = length.map_or(Content::Other, |length| Content::Vectors { length });
                notes.extend(length.is_none().then(|| {
                    note!("the lists in {} differ in length, so they are not vectors", quoted(&field.name))
                }));
            } else if field.content == Content::Text && field.kind == Kind::String && !has_role {
                field.content = content_of_strings(reader, leaf, budget.rows, may_be_vectors(at, field))?;
            }
        }
        let length = |field: &Field| if let Content::Vectors { length } = field.content { length } else { 0 };
        budget.columns = fields.len() + fields.iter().map(length).sum::<usize>();
        let vectors: Vec<&Field> =
            fields.iter().filter(|field| matches!(field.content, Content::Vectors { .. })).collect();
        let has_vectors = !vectors.is_empty();
        let vectors = match (part, &vectors[..]) {
            (Some(part), []) => {
                let lists = fields.iter().filter(|field| field.is_list && field.kind.is_number());
                let names = Some(listed(lists.map(|field| &field.name))).filter(|names| !names.is_empty());
                fail!(
                    "{} is no column of vectors. Those that FILE:NAME can pick are: {}",
                    quoted(part),
                    names.as_deref().unwrap_or("none")
                )
            }
            // A list of integers may be something else than the features, so that is left to a guess.
            (_, [only]) if part.is_some() || only.kind == Kind::Float => Some(only.name.clone()),
            _ => None,
        };
        let has_numbers =
            has_vectors || fields.iter().any(|field| field.content == Content::Numbers && !field.is_wanted);
        for field in &mut fields {
            match field.content {
                Content::Numbers if field.kind == Kind::Boolean && vectors.is_some() => {
                    field.content = Content::Text
                }
                Content::Numerals { fractions: false } if has_numbers => field.content = Content::Text,
                Content::Numerals { fractions: true } if has_numbers => {
                    notes.push(note!(
                        "{} is declared to hold text; save it as numbers to make it a feature",
                        quoted(&field.name)
                    ));
                    field.content = Content::Other;
                }
                _ => {}
            }
        }
        if fields.iter().any(|field| matches!(field.content, Content::Numerals { .. })) {
            notes.push(
                "no column is declared to hold numbers, so those that spell numbers are the features".into(),
            );
        }
        Ok(Self { fields, vectors, notes })
    }
}

/// The file's top-level fields, with the content that their types declare.
fn fields(reader: &Reader, pandas: &Pandas, budget: &Budget) -> Vec<Field> {
    let schema = reader.metadata().file_metadata().schema_descr();
    let roots = schema.root_schema().get_fields();
    let mut leaves = vec![Vec::new(); roots.len()];
    (0..schema.num_columns()).for_each(|leaf| leaves[schema.get_column_root_idx(leaf)].push(leaf));
    let field = |at: usize| {
        let name = roots[at].name();
        // A list's values lie up to three levels deep; anything else that is nested is a record or a map.
        let is_simple = |&leaf: &usize| {
            let column = schema.column(leaf);
            matches!((column.max_rep_level(), column.path().parts().len()), (0, 1) | (1, 1..=3))
        };
        let leaf = leaves[at].first().copied().filter(|leaf| leaves[at].len() == 1 && is_simple(leaf));
        let kind = leaf.map_or(Kind::Binary, |leaf| Kind::of(&schema.column(leaf)));
        let is_list = leaf.is_some_and(|leaf| schema.column(leaf).max_rep_level() > 0);
        let is_index = pandas.index.iter().any(|level| level == name);
        let content = match pandas.dtypes.get(name) {
            _ if is_dropped(name, Some(at), budget.options) => Content::Dropped,
            _ if is_list || leaf.is_none() => Content::Other,
            _ if is_index || kind == Kind::String => Content::Text,
            Some(Dtype::Categorical) => Content::Text,
            None if kind.is_number() => Content::Numbers,
            _ => Content::Other,
        };
        let is_wanted = is_wanted(name, Some(at), budget.options) || at == 0 && name.is_empty();
        Field { name: name.into(), leaf, kind, is_list, is_index, is_wanted, content }
    };
    (0..roots.len()).map(field).collect()
}

/// The commonest length of a column's first lists, and the share of them that have it.
struct UsualLength {
    length: usize,
    share: f64,
}

fn usual_length(reader: &Reader, leaf: usize, rows: usize) -> Result<Option<UsualLength>> {
    let mut lengths = BTreeMap::<usize, usize>::new();
    values::visit(reader, leaf, rows, &mut |row, value| {
        let goes_on = lengths.len() < SAMPLE_ROWS || lengths.contains_key(&row);
        if goes_on && !matches!(value, Value::NoList) {
            *lengths.entry(row).or_default() += 1;
        }
        goes_on
    })?;
    let count = |length: usize| lengths.values().filter(|&&other| other == length).count();
    let usual = lengths.values().copied().max_by_key(|&length| count(length));
    Ok(usual.map(|length| UsualLength { length, share: count(length) as f64 / lengths.len() as f64 }))
}

fn content_of_strings(reader: &Reader, leaf: usize, rows: usize, may_be_vectors: bool) -> Result<Content> {
    let (mut seen, mut content) = (0, None);
    values::visit(reader, leaf, rows, &mut |_, value| {
        let text = Kind::String.text(value);
        let cell = Style::POINT.read(text.trim());
        content = match (cell, content) {
            (Cell::Missing, _) => return true,
            (Cell::Number(number), None | Some(Content::Numerals { fractions: false })) => {
                Some(Content::Numerals { fractions: number.fract() != 0.0 })
            }
            (Cell::Word, None) if let Some(length) = vector::length(&text) => {
                Some(if may_be_vectors { Content::Vectors { length } } else { Content::Other })
            }
            (Cell::Word, _) if text.len() > LONGEST_NAME && !vector::is_abridged(&text) => {
                Some(Content::Other)
            }
            (Cell::Word, _) => Some(Content::Text),
            (Cell::Number(_), known) => known,
        };
        seen += 1;
        seen < SAMPLE_ROWS && matches!(content, Some(Content::Numerals { .. }))
    })?;
    Ok(content.unwrap_or(Content::Other))
}

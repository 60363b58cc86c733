//! Data whose shape depends on the method or the measure.

use serde::{Deserialize, Deserializer, Serialize};
use std::collections::BTreeMap;

/// A parameter's value, a curve or a table. It has the shapes of JSON, and prints as JSON.
///
/// ```
/// use dimloss::{Dataset, Matrix, Run, Scoring, embed};
///
/// let data = Dataset::new(Matrix::from_fn(31, 4, |row, column| ((row * (column + 2)) as f64).sin()))?;
/// let map = embed(&data, &"tsne".parse()?, 2, &Run::new())?;
/// assert_eq!(map.params["perplexity"].as_f64(), Some(10.0));
///
/// let scores = Scoring::new().run(&data, &[("tsne", &map.coordinates)], &Run::new())?;
/// assert_eq!(scores.maps[0].curves["r_nx"]["k"][0].as_f64(), Some(1.0));
/// # Ok::<(), dimloss::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// No value. Indexing gives this for whatever is absent.
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Number(f64),
    /// A word.
    Text(String),
    /// Values in order.
    List(Vec<Value>),
    /// Values by name.
    Table(BTreeMap<String, Value>),
}

impl Value {
    pub(crate) fn of(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(flag),
            Json::Number(number) => {
                number.as_i64().map(Self::Integer).or(number.as_f64().map(Self::Number)).unwrap_or(Self::Null)
            }
            Json::String(text) => Self::Text(text),
            Json::Array(list) => {
                // Collecting in place would keep the larger buffer of the JSON values.
                let mut values = Vec::with_capacity(list.len());
                values.extend(list.into_iter().map(Self::of));
                Self::List(values)
            }
            Json::Object(table) => Self::Table(Self::by_name(table)),
        }
    }

    pub(crate) fn by_name(table: serde_json::Map<String, serde_json::Value>) -> BTreeMap<String, Self> {
        table.into_iter().map(|(name, json)| (name, Self::of(json))).collect()
    }

    /// The number, whole or not, if it is one.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The text, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The list, if it is one.
    pub fn as_list(&self) -> Option<&[Self]> {
        if let Self::List(list) = self { Some(list) } else { None }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_json::Value::deserialize(deserializer).map(Self::of)
    }
}

impl std::ops::Index<&str> for Value {
    type Output = Self;

    fn index(&self, name: &str) -> &Self {
        if let Self::Table(table) = self { table.get(name) } else { None }.unwrap_or(&Self::Null)
    }
}

impl std::ops::Index<usize> for Value {
    type Output = Self;

    fn index(&self, place: usize) -> &Self {
        self.as_list().and_then(|list| list.get(place)).unwrap_or(&Self::Null)
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(&serde_json::to_string(self).map_err(|_| std::fmt::Error)?)
    }
}

//! Specs such as `isomap:n_neighbors=12`, and the parameters in them.

use crate::error::{Fault, Result};
use crate::note;
use crate::note::Note;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) type Params = serde_json::Map<String, Value>;

/// One parameter of a method or a measure.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in a spec.
    pub name: String,
    /// What it takes: "integer", "number", "boolean" or "string".
    pub kind: &'static str,
    /// Its default as it would be typed, or `None` if that depends on the data.
    pub default: Option<String>,
    /// What it does, and its range.
    pub help: String,
}

/// Declares a number that is checked when it is parsed.
macro_rules! bounded {
    ($name:ident, $valid:expr, $message:literal) => {
        #[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
        #[serde(try_from = "f64")]
        pub(crate) struct $name(pub f64);

        impl TryFrom<f64> for $name {
            type Error = &'static str;

            fn try_from(value: f64) -> Result<Self, Self::Error> {
                $valid.contains(&value).then_some(Self(value)).ok_or($message)
            }
        }
    };
}
bounded!(Positive, (1e-100..=1e100), "it must be above 0 (from 1e-100 to 1e100)");
bounded!(NonNegative, (0.0..=1e100), "it must be from 0 to 1e100");
bounded!(Share, (0.0..=1.0), "it must be from 0 to 1");

/// Splits `id[:name=value]...` into a lower-case id and its settings.
pub(crate) fn split(spec: &str) -> Result<(String, Params)> {
    let mut parts = spec.split(':').map(str::trim);
    let id = parts.next().unwrap_or_default().to_lowercase();
    let mut params = Params::new();
    for part in parts {
        let Some((name, text)) = part.split_once('=') else {
            return Err(Fault::Usage(note!("in \"{spec}\", write \"{part}\" as name=value")));
        };
        let (name, text) = (name.trim().to_lowercase(), text.trim().to_lowercase());
        let number = text.parse::<f64>().ok().and_then(serde_json::Number::from_f64).map(Value::Number);
        let value = serde_json::from_str(&text).ok().or(number).unwrap_or(Value::String(text));
        if params.insert(name.clone(), value).is_some() {
            return Err(Fault::Usage(note!("\"{spec}\" sets {name} twice")));
        }
    }
    Ok((id, params))
}

/// The inverse of [`split`].
pub(crate) fn join(id: &str, params: &Params) -> String {
    params.iter().fold(id.to_owned(), |spec, (name, value)| format!("{spec}:{name}={}", typed(value)))
}

/// A value as it would be typed in a spec: text has no quotes.
fn typed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The error for a name that is not among the `known` ones, with the likeliest of them.
pub(crate) fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>, help: Note) -> Fault {
    let likeness = |candidate| strsim::jaro_winkler(name, candidate);
    let closest =
        known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|best| likeness(best) > 0.7);
    let suggestion = closest.map(|best| format!("; did you mean \"{best}\"?")).unwrap_or(".".into());
    Fault::Usage(note!("unknown {what} \"{name}\"{suggestion} {}", help))
}

/// Refuses a setting that is not one of `known`.
pub(crate) fn check_names(id: &str, params: &Params, known: &[Parameter]) -> Result<()> {
    let names: Vec<&str> = known.iter().map(|parameter| parameter.name.as_str()).collect();
    let Some(name) = params.keys().find(|name| !names.contains(&name.as_str())) else { return Ok(()) };
    let takes = if names.is_empty() { "none".into() } else { names.join(", ") };
    Err(unknown("parameter", name, names.into_iter(), note!("{id} takes {takes}")))
}

/// Reads a struct of parameters, and names the setting that is at fault.
pub(crate) fn parse<T: DeserializeOwned>(id: &str, params: &Params) -> Result<T> {
    let attempt = |params: Params| serde_json::from_value::<T>(Value::Object(params));
    attempt(params.clone()).map_err(|error| {
        let fails_alone =
            |name: &&String| attempt(Params::from_iter([((*name).clone(), params[*name].clone())])).is_err();
        let name = params.keys().find(fails_alone).map_or("parameters", String::as_str);
        let cause =
            error.to_string().replace("a nonzero usize", "a whole number from 1").replace("f64", "a number");
        Fault::Usage(note!("bad {name} for {id}: {cause}"))
    })
}

/// The fields of a struct of parameters, by name.
pub(crate) fn values(parameters: &impl Serialize) -> Params {
    match serde_json::to_value(parameters) {
        Ok(Value::Object(params)) => params,
        _ => Params::new(),
    }
}

/// Whether a schema has this type, alone or beside null.
fn allows(schema: &Value, kind: &str) -> bool {
    let within = |key: &str| schema[key].as_array().into_iter().flatten();
    schema["type"] == kind
        || within("type").any(|one| one == kind)
        || within("anyOf").any(|one| allows(one, kind))
}

/// The fields of `T`, with their defaults and doc comments.
pub(crate) fn describe<T: JsonSchema>() -> Vec<Parameter> {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<T>();
    let fields = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    fields
        .map(|(name, field)| Parameter {
            name: name.clone(),
            kind: ["integer", "number", "boolean"]
                .into_iter()
                .find(|kind| allows(field, kind))
                .unwrap_or("string"),
            default: field.get("default").filter(|value| !value.is_null()).map(typed),
            help: field["description"].as_str().unwrap_or_default().replace('\n', " "),
        })
        .collect()
}

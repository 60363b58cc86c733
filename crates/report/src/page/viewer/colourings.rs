//! The ways to colour the viewer's points, each with its legend.

use super::bins::Bins;
use super::sampling::ShownMap;
use crate::charts::error_kinds::{self, KINDS, STRENGTHS};
use crate::charts::maps::{Colouring, MAX_NAME_LETTERS};
use crate::details::{ColourColumn, LabelColumn, PointAudits};
use crate::draw::{Colour, MISSING_COLOUR, NUMBER_GRADIENT, WHITE, class_colour};
use crate::summary::DatasetSummary;
use crate::words::{told_apart, with_commas};
use maud::{Markup, html};
use std::collections::BTreeMap;

/// The ids of the colourings that findings name.
pub(super) const LABEL: &str = "label";
pub(super) const ISLAND: &str = "island";
pub(super) const GROUP: &str = "group";

/// The most classes that a legend lists.
const MAX_LEGEND_CLASSES: usize = 300;
const MISSING_ON_DARK: Colour = Colour(0x424953);
const MISSING: &str = "missing";
const NOT_EXAMINED: &str = "not examined";

/// Each code's colour in each theme.
#[derive(Default)]
pub(super) struct Palettes {
    pub light: Vec<Colour>,
    pub dark: Vec<Colour>,
}

/// A point's code indexes `names` and the palettes. The last code is for the points of which nothing is known.
#[derive(Default)]
pub(super) struct PointColouring<'a> {
    pub id: String,
    pub title: String,
    pub names: Vec<String>,
    /// What is written on the map for each code. Empty if nothing is.
    pub tags: Vec<String>,
    pub palettes: Palettes,
    /// The points' codes in any map that has none of its own.
    pub codes: Vec<usize>,
    /// By a map's index, its own codes for the first points.
    pub codes_by_map: BTreeMap<usize, Vec<usize>>,
    /// Whether it shows a column that the user asked for.
    pub is_column: bool,
    /// Each point's value, for a column of numbers.
    pub values: Option<&'a [Option<f64>]>,
    pub legend: Markup,
}

impl Palettes {
    /// `colours`, and then a grey for the unknown. On dark paper the darkest are lightened, in their order.
    fn of(colours: impl IntoIterator<Item = Colour>) -> Self {
        let lightened = |colour: &Colour| {
            let [_, red, green, blue] = colour.0.to_be_bytes().map(f64::from);
            let luma = (0.299 * red + 0.587 * green + 0.114 * blue) / 255.0;
            colour.blend(WHITE, 0.75 * (0.5 - luma).max(0.0))
        };
        let light = Vec::from_iter(colours);
        Self { dark: light.iter().map(lightened).collect(), light }.with_unknown()
    }

    fn with_unknown(mut self) -> Self {
        self.light.push(MISSING_COLOUR);
        self.dark.push(MISSING_ON_DARK);
        self
    }
}

/// A legend's button for one code.
fn key(code: usize, name: &str) -> Markup {
    html! { button type="button" data-code=(code) { (name) } }
}

/// A strip of buttons, one for each of `codes`, between the texts of its `ends`.
fn ramp(names: &[String], codes: impl Iterator<Item = usize>, [low, high]: [&str; 2]) -> Markup {
    html! {
        span.ramp {
            span { (low) }
            @for code in codes { button type="button" data-code=(code) aria-label=(names[code]) title=(names[code]) {} }
            span { (high) }
        }
    }
}

impl<'a> PointColouring<'a> {
    /// Classes that go by `names`, the last of which is for the unknown.
    fn of_classes(id: &str, title: &str, names: Vec<String>) -> Self {
        let unknown = names.len() - 1;
        let listed: Vec<&str> =
            names[..unknown].iter().take(MAX_LEGEND_CLASSES).map(String::as_str).collect();
        let mut tags = told_apart(&listed, MAX_NAME_LETTERS);
        tags.resize(names.len(), String::new());
        let legend = html! {
            @for (code, name) in listed.iter().enumerate() { (key(code, name)) }
            (key(unknown, &names[unknown]))
            @if unknown > listed.len() { span.aside { "and " (with_commas(unknown - listed.len())) " more" } }
        };
        let palettes = Palettes::of((0..unknown).map(class_colour));
        Self { id: id.into(), title: title.into(), names, tags, palettes, legend, ..Self::default() }
    }

    /// `unknown` is what the rows with an empty cell are called.
    fn of_categories(id: &str, column: &LabelColumn, unknown: &str) -> Self {
        let classes: Vec<usize> =
            column.order().into_iter().filter(|&class| !column.is_unlabelled(class)).collect();
        let mut code_of = vec![classes.len(); column.classes.len()];
        classes.iter().enumerate().for_each(|(code, &class)| code_of[class] = code);
        let names =
            classes.iter().map(|&class| column.name(class)).chain([unknown]).map(Into::into).collect();
        let codes = column.class_of.iter().map(|&class| code_of[class]).collect();
        Self { codes, ..Self::of_classes(id, &column.column, names) }
    }

    fn of_numbers(id: &str, title: &str, values: &'a [Option<f64>]) -> Self {
        let bins = Bins::new(values);
        let steps = bins.names.len();
        let listed = Self::of_classes(id, title, [&bins.names[..], &[MISSING.into()]].concat());
        let palettes = Palettes::of(Colour::scale(&NUMBER_GRADIENT, steps));
        let codes = values.iter().map(|&value| bins.step_of(value)).collect();
        let numbers = Self { palettes, codes, values: Some(values), ..listed };
        let Some([low, high]) = &bins.ends else { return numbers };
        let legend = html! { (ramp(&numbers.names, 0..steps, [low, high])) (key(steps, MISSING)) };
        Self { legend, tags: Vec::new(), ..numbers }
    }

    fn of_column(column: &'a ColourColumn) -> Self {
        let id = |name: &str| format!("column.{name}");
        let colouring = match column {
            ColourColumn::Numbers { name, values } => Self::of_numbers(&id(name), name, values),
            ColourColumn::Categories(own) => Self::of_categories(&id(&own.column), own, MISSING),
        };
        Self { is_column: true, ..colouring }
    }

    /// The audits' islands or groups, which count from 1. A map with no audit shows those of the first with one.
    fn of_parts(id: &str, title: &str, numbers_by_map: BTreeMap<usize, &Vec<usize>>) -> Self {
        let count = numbers_by_map.values().copied().flatten().max().copied().unwrap_or(0);
        let names = (1..=count).map(|number| format!("{id} {number}")).chain([NOT_EXAMINED.into()]).collect();
        let codes = |numbers: &Vec<usize>| {
            numbers.iter().map(|number| number.checked_sub(1).unwrap_or(count)).collect()
        };
        Self {
            codes: numbers_by_map.values().next().map(|numbers| codes(numbers)).unwrap_or_default(),
            codes_by_map: numbers_by_map.into_iter().map(|(map, numbers)| (map, codes(numbers))).collect(),
            ..Self::of_classes(id, title, names)
        }
    }

    fn of_dubious(audits: &BTreeMap<usize, &PointAudits>) -> Self {
        let names = ["dubious", "not dubious", "not audited"].map(String::from).to_vec();
        let code = |dubious: &Option<bool>| dubious.map_or(2, |is_dubious| usize::from(!is_dubious));
        Self {
            tags: Vec::new(),
            palettes: Palettes::of([Colour(0xd62f1f), Colour(0x8fb8d9)]),
            codes_by_map: audits
                .iter()
                .map(|(&map, own)| (map, own.dubious.iter().map(code).collect()))
                .collect(),
            ..Self::of_classes("dubious", "dubious rows", names)
        }
    }

    /// Groups, islands and dubious rows, if any map was audited.
    fn of_audits(summary: &DatasetSummary, maps: &[ShownMap]) -> Vec<Self> {
        let audit = |(at, shown): (usize, &ShownMap)| {
            Some((at, summary.details.audit_of(&shown.map.name, shown.map.dims)?.1))
        };
        let audits: BTreeMap<usize, &PointAudits> = maps.iter().enumerate().filter_map(audit).collect();
        let Some(&first) = audits.keys().next() else { return Vec::new() };
        let numbers =
            |of: fn(&PointAudits) -> &Vec<usize>| audits.iter().map(|(&map, own)| (map, of(own))).collect();
        let islands = if audits.len() < maps.len() { &maps[first].map.name } else { "the map" };
        vec![
            Self::of_parts(GROUP, "group in the data", numbers(|own| &own.groups)),
            Self::of_parts(ISLAND, &format!("island in {islands}"), numbers(|own| &own.islands)),
            Self::of_dubious(&audits),
        ]
    }

    fn of_kept(summary: &DatasetSummary, maps: &[ShownMap]) -> Self {
        let k = summary.details.diagnosis.k;
        let names: Vec<String> =
            (0..=k).map(|kept| format!("{kept} of {k}")).chain([NOT_EXAMINED.into()]).collect();
        Self {
            id: "kept".into(),
            title: "neighbours kept".into(),
            palettes: Palettes::of(Colouring::Kept.palette(summary)),
            codes_by_map: maps.iter().map(|shown| shown.map.kept.clone()).enumerate().collect(),
            legend: html! {
                (ramp(&names, 0..=k, ["keeps none", &format!("keeps all {k}")]))
                (key(k + 1, NOT_EXAMINED))
            },
            names,
            ..Self::default()
        }
    }

    fn of_error_kinds(k: usize, maps: &[ShownMap]) -> Self {
        let of_kind = |(kind, _): (&str, _)| {
            let losses = (0..STRENGTHS).map(|strength| error_kinds::losses(strength, k).unwrap_or_default());
            losses.map(|losses| format!("{kind}, loses {losses} of {k}")).collect::<Vec<_>>()
        };
        let faithful = format!("faithful, keeps all {k}");
        let names: Vec<String> = [faithful]
            .into_iter()
            .chain(KINDS.into_iter().flat_map(of_kind))
            .chain([NOT_EXAMINED.into()])
            .collect();
        let possible = || (0..STRENGTHS).filter(|&strength| error_kinds::losses(strength, k).is_some());
        let mut palettes = Palettes {
            light: error_kinds::palette(Colour(0xd3e2ee), false),
            dark: error_kinds::palette(Colour(0x2f4a63), true),
        };
        // The usual grey could be taken for a faithful row.
        palettes.light.push(Colour(0xf0eee9));
        palettes.dark.push(Colour(0x26282b));
        Self {
            id: "error".into(),
            title: "kind of error".into(),
            palettes,
            codes_by_map: maps.iter().map(|shown| error_kinds::codes(shown.map, k)).enumerate().collect(),
            legend: html! {
                (key(error_kinds::FAITHFUL, &names[error_kinds::FAITHFUL]))
                @for (kind, (name, _)) in KINDS.iter().enumerate() {
                    (ramp(&names, possible().map(|strength| error_kinds::code(kind, strength)), ["", name]))
                }
                (key(names.len() - 1, NOT_EXAMINED))
                span.aside { "Stronger: more neighbours lost." }
            },
            names,
            ..Self::default()
        }
    }
}

/// Every colouring that the data set has. The viewer opens with the first.
pub(super) fn all<'a>(summary: &'a DatasetSummary, maps: &[ShownMap]) -> Vec<PointColouring<'a>> {
    let details = summary.details;
    let label = details.label.iter().map(|label| PointColouring::of_categories(LABEL, label, "no label"));
    let faults =
        [PointColouring::of_kept(summary, maps), PointColouring::of_error_kinds(details.diagnosis.k, maps)];
    let columns = details.columns.iter().map(PointColouring::of_column);
    label.chain(columns).chain(PointColouring::of_audits(summary, maps)).chain(faults).collect()
}

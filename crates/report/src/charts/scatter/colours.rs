//! The symbol of each row of a scatter plot, and the legend that explains it.

use crate::draw::{
    Axis, Colour, Drawing, MISSING_COLOUR, NUMBER_GRADIENT, Symbol, TEXT_COLOUR, TextStyle, class_colour,
    path_data,
};
use crate::words::{class_order, counted};
use dimloss::{Cells, Column};
use indexmap::IndexMap;
use maud::html;
use std::collections::HashMap;

/// Past this many classes, the smallest share one grey.
const MAX_CLASSES: usize = 40;
/// Up to this many whole numbers, such as years, are listed like classes.
const MAX_LISTED_NUMBERS: usize = 8;
const GRADIENT_STEPS: usize = 64;
/// If this share of the numbers at each end would take up most of the colour bar, the bar stops short of them.
const OUTLIER_SHARE: f64 = 0.01;
const ROW_HEIGHT: f64 = 12.5;
/// The room for a symbol before its name, and the gap after the name.
const SYMBOL_ROOM: f64 = 11.0;

/// The numbers that a colour bar spans.
struct ColourBar {
    axis: Axis,
    /// Whether some numbers lie below the bar, and whether some lie above it.
    is_passed: [bool; 2],
}

#[derive(Default)]
pub(super) struct Key {
    /// One for each row.
    pub symbols: Vec<Symbol>,
    /// What the colours leave out.
    pub note: Option<String>,
    title: String,
    bar: Option<ColourBar>,
    entries: Vec<(String, Symbol)>,
}

impl Key {
    pub fn new(column: Option<&Column>, rows: usize) -> Self {
        match column {
            None => Self { symbols: vec![Symbol::dot(class_colour(0)); rows], ..Self::default() },
            Some(Column { name, cells: Cells::Categories(cells) }) => {
                Self { title: name.clone(), ..Self::of_classes(cells) }
            }
            Some(Column { name, cells: Cells::Numbers(values) }) => {
                Self { title: name.clone(), ..Self::of_numbers(values) }
            }
        }
    }

    /// A key in which the rows with no symbol are grey, under the name `others`.
    fn with_others(mut self, symbols: impl Iterator<Item = Option<Symbol>>, others: &str) -> Self {
        let grey = Symbol::dot(MISSING_COLOUR);
        self.symbols = symbols.map(|symbol| symbol.unwrap_or(grey)).collect();
        self.entries.extend(self.symbols.contains(&grey).then(|| (others.into(), grey)));
        self
    }

    fn of_classes(cells: &[String]) -> Self {
        let mut sizes = IndexMap::<&str, usize>::new();
        cells.iter().filter(|cell| !cell.is_empty()).for_each(|cell| *sizes.entry(cell).or_default() += 1);
        let mut key = Self::default();
        let mut others = String::from("missing");
        if sizes.len() > MAX_CLASSES {
            sizes.sort_by(|_, a, _, b| b.cmp(a));
            let named = MAX_CLASSES / 2;
            others = format!(
                "{} more{}",
                sizes.len() - named,
                if cells.contains(&String::new()) { ", or missing" } else { "" }
            );
            key.note =
                Some(format!("of its {} classes, only the {named} largest have a colour", sizes.len()));
            sizes.truncate(named);
        }
        sizes.sort_by(|a, _, b, _| class_order(a, b));
        let symbol = |place: usize| Symbol { colour: class_colour(place), shape: place };
        key.entries = sizes.keys().enumerate().map(|(place, &name)| (name.into(), symbol(place))).collect();
        key.with_others(cells.iter().map(|cell| sizes.get_index_of(cell.as_str()).map(symbol)), &others)
    }

    fn of_numbers(values: &[f64]) -> Self {
        let mut sorted: Vec<f64> =
            values.iter().filter(|value| value.is_finite()).map(|value| value + 0.0).collect();
        sorted.sort_by(f64::total_cmp);
        let mut distinct = sorted.clone();
        distinct.dedup();
        if distinct.len() < 2
            || distinct.len() <= MAX_LISTED_NUMBERS && distinct.iter().all(|value| value.fract() == 0.0)
        {
            let colours = Colour::scale(&NUMBER_GRADIENT, distinct.len());
            let symbol = |place: usize| Symbol { colour: colours[place], shape: place };
            let places: HashMap<u64, usize> = distinct.iter().map(|value| value.to_bits()).zip(0..).collect();
            let entries =
                distinct.iter().enumerate().map(|(place, value)| (value.to_string(), symbol(place)));
            let symbols =
                values.iter().map(|value| places.get(&(value + 0.0).to_bits()).copied().map(symbol));
            return Self { entries: entries.collect(), ..Self::default() }.with_others(symbols, "missing");
        }
        let ends = |skipped: usize| [sorted[skipped], sorted[sorted.len() - 1 - skipped]];
        let (all, most) = (ends(0), ends((OUTLIER_SHARE * sorted.len() as f64) as usize));
        let share = (most[1] - most[0]) / (all[1] - all[0]);
        let [low, high] = if share > 0.0 && share < 0.5 { most } else { all };
        let (axis, colours) = (Axis::linear("", low, high), Colour::scale(&NUMBER_GRADIENT, GRADIENT_STEPS));
        let step =
            |value: f64| ((axis.fraction(value) * GRADIENT_STEPS as f64) as usize).min(GRADIENT_STEPS - 1);
        let symbols =
            values.iter().map(|&value| value.is_finite().then(|| Symbol::dot(colours[step(value)])));
        let beyond = sorted.iter().filter(|value| !(low..=high).contains(*value)).count();
        let note = format!(
            "the colour bar stops short of {}, which get the colours of its ends",
            counted(beyond, "outlying value")
        );
        let bar = ColourBar { axis: axis.clone(), is_passed: [all[0] < low, all[1] > high] };
        Self { bar: Some(bar), note: (beyond > 0).then_some(note), ..Self::default() }
            .with_others(symbols, "missing")
    }

    /// The title, and under it the colour bar and the entries. Nothing, if the rows are all alike.
    pub fn legend(&self, width: f64, has_shapes: bool) -> Drawing {
        let mut drawing = Drawing::default();
        if self.bar.is_none() && self.entries.is_empty() {
            return drawing;
        }
        drawing.text([0.0, 11.0], &self.title, TextStyle::FINE.bold().within(width));
        drawing.height = if self.title.is_empty() { 3.0 } else { 15.0 };
        let bar = self.bar.as_ref().map(|bar| bar.drawing(width - 5.0)).unwrap_or_default();
        drawing.above(&bar).above(&self.listed_entries(width, has_shapes))
    }

    /// The entries in as few rows as fit, column by column.
    fn listed_entries(&self, width: f64, has_shapes: bool) -> Drawing {
        let names = Vec::from_iter(self.entries.iter().map(|(name, _)| name.as_str()));
        let mut shown = TextStyle::FINE.within(width - SYMBOL_ROOM).shortened(&names).into_iter();
        let column_width = |column: &[(String, Symbol)]| {
            2.0 * SYMBOL_ROOM + column.iter().map(|(name, _)| TextStyle::FINE.width(name)).fold(0.0, f64::max)
        };
        let fits =
            |&rows: &usize| self.entries.chunks(rows).map(column_width).sum::<f64>() - SYMBOL_ROOM <= width;
        let rows = (1..self.entries.len()).find(fits).unwrap_or(self.entries.len());
        let (mut drawing, mut x) = (Drawing::new(width, ROW_HEIGHT * rows as f64 + 1.0), 0.0);
        for column in self.entries.chunks(rows.max(1)) {
            for (row, (name, symbol)) in column.iter().enumerate() {
                let y = ROW_HEIGHT * (row as f64 + 0.5);
                drawing.add(
                    if has_shapes { *symbol } else { Symbol::dot(symbol.colour) }.render([x + 4.5, y], 3.2),
                );
                drawing.add(TextStyle::FINE.render_as(
                    [x + SYMBOL_ROOM, y + 3.3],
                    name,
                    &shown.next().unwrap_or_default(),
                ));
            }
            x += column_width(column);
        }
        drawing
    }
}

impl ColourBar {
    /// An end that some numbers pass is pointed.
    fn drawing(&self, width: f64) -> Drawing {
        const THICKNESS: f64 = 7.0;
        let [left, margin] = self.is_passed.map(|is_passed| if is_passed { THICKNESS } else { 0.0 });
        let (length, colours) = (width - left - margin, Colour::scale(&NUMBER_GRADIENT, GRADIENT_STEPS));
        let mut drawing = Drawing::new(width, THICKNESS + 17.0);
        for (step, &colour) in colours.iter().enumerate() {
            // Each step runs under the later ones, so that no viewer shows a seam between them.
            let start = length * step as f64 / GRADIENT_STEPS as f64;
            drawing.rectangle([left + start, 0.0], [(length - start).min(length / 16.0), THICKNESS], colour);
        }
        let ends = [(left + 0.2, 0.0, colours[0]), (left + length - 0.2, width, colours[GRADIENT_STEPS - 1])];
        for ((base, tip, colour), _) in
            ends.into_iter().zip(self.is_passed).filter(|(_, is_passed)| *is_passed)
        {
            drawing.add(html! { path d=(path_data([[base, 0.0], [tip, THICKNESS / 2.0], [base, THICKNESS]])) fill=(colour) {} });
        }
        for (value, label) in &self.axis.ticks {
            let (x, half) = (left + length * self.axis.fraction(*value), TextStyle::FINE.width(label) / 2.0);
            let tick = path_data([[x, THICKNESS], [x, THICKNESS + 2.5]]);
            drawing.add(html! { path d=(tick) stroke=(TEXT_COLOUR) stroke-width="0.7" {} });
            drawing.text(
                [x.min(width + 4.0 - half), THICKNESS + 12.5],
                &label.replace('-', "−"),
                TextStyle::FINE.centred(),
            );
        }
        drawing
    }
}

//! Horizontal bars, each with its name and its value in words.

use super::axis::Axis;
use super::colour::{Colour, DARK_GREY, TEXT_COLOUR};
use super::drawing::{Drawing, TextStyle, text_width};

pub(crate) struct Bar {
    pub name: String,
    pub value: f64,
    pub text: String,
    pub colour: Colour,
    /// Half the width of the value's interval.
    pub margin: Option<f64>,
}

impl Bar {
    pub fn new(name: &str, value: f64, text: String, colour: Colour) -> Self {
        Self { name: name.into(), value, text, colour, margin: None }
    }
}

/// A bar chart. The bars start at 0, and the axis reaches at least `full`.
pub(crate) fn bars(width: f64, bars: &[Bar], full: f64) -> Drawing {
    let widest =
        |text: fn(&Bar) -> &str| bars.iter().map(|bar| text_width(text(bar), 12.0)).fold(0.0, f64::max);
    let (names, texts) = (widest(|bar| &bar.name), widest(|bar| &bar.text));
    // Long names go above their bars.
    let stacked = names + texts > 0.72 * width;
    let (left, pitch) = if stacked { (1.0, 34.0) } else { (names + 8.0, 21.0) };
    let values = || bars.iter().map(|bar| bar.value);
    let axis = Axis::linear("", values().fold(0.0, f64::min), values().fold(full, f64::max));
    let place = |value: f64| left + (width - left - texts - 6.0) * axis.fraction(value);
    let mut drawing = Drawing::new(width, pitch * bars.len() as f64 + 6.0);
    let shown =
        TextStyle::PLAIN.within(width).shortened(&Vec::from_iter(bars.iter().map(|bar| bar.name.as_str())));
    for (at, bar) in bars.iter().enumerate() {
        let y = pitch * (at + 1) as f64 - 9.0;
        if stacked {
            drawing.add(TextStyle::PLAIN.render_as([0.0, y - 11.0], &bar.name, &shown[at]));
        } else {
            drawing.text([left - 7.0, y + 4.0], &bar.name, TextStyle::PLAIN.flush_right());
        }
        let (from, to) = (place(bar.value.min(0.0)), place(bar.value.max(0.0)));
        drawing.rectangle([from, y - 7.0], [(to - from).max(1.0), 14.0], bar.colour);
        let error_bar =
            bar.margin.map(|margin| [bar.value - margin, bar.value + margin].map(|end| [place(end), y]));
        error_bar.into_iter().for_each(|ends| drawing.line(ends, TEXT_COLOUR, None));
        let end = error_bar.map_or(to, |ends| to.max(ends[1][0]));
        drawing.text([end + 5.0, y + 4.0], &bar.text, TextStyle::PLAIN.coloured(DARK_GREY));
    }
    drawing
}

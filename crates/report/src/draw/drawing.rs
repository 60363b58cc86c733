//! A piece of SVG of known size, and ways to put pieces together.

use super::colour::{Colour, DARK_GREY, TEXT_COLOUR, WHITE};
use super::geometry::Rect;
use maud::{Markup, PreEscaped, html};
use std::collections::BTreeSet;

const FONTS: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";
const LINE_HEIGHT: f64 = 15.0;

/// A coordinate rounded to a tenth of a pixel, which keeps the SVG short.
pub(crate) fn px(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// SVG path data for the line through `points`.
pub(crate) fn path_data(points: impl IntoIterator<Item = [f64; 2]>) -> String {
    let step =
        |(at, [x, y]): (usize, [f64; 2])| format!("{}{} {}", if at == 0 { 'M' } else { ' ' }, px(x), px(y));
    points.into_iter().enumerate().map(step).collect()
}

/// A generous guess at the width of `text`, since the reader's font is not known.
pub(crate) fn text_width(text: &str, size: f64) -> f64 {
    let em = |letter: char| match letter {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | ' ' | '.' | ',' | ':' | ';' | '(' | ')' | '-' => 0.35,
        'W' | '@' | '…' | '—' => 1.0,
        'm' | 'w' | 'M' | '%' => 0.9,
        '0'..='9' => 0.56,
        'G' | 'O' | 'Q' => 0.78,
        'A'..='Z' | '&' => 0.72,
        '\u{2190}'..='\u{2211}' | '\u{2213}'.. => 1.1,
        _ if letter.is_uppercase() => 0.95,
        '\u{370}'..='\u{1fff}' => 0.75,
        _ => 0.6,
    };
    size * text.chars().map(em).sum::<f64>()
}

/// `text`, with its middle left out if it is too wide: names often differ only at the end.
fn ellipsised(text: &str, size: f64, max_width: f64) -> String {
    if text_width(text, size) <= max_width + 0.01 {
        return text.into();
    }
    let letters: Vec<char> = text.chars().collect();
    let cut = |kept: usize| -> String {
        letters[..kept.div_ceil(2)].iter().chain(&['…']).chain(&letters[letters.len() - kept / 2..]).collect()
    };
    (0..letters.len())
        .map(cut)
        .take_while(|text| text_width(text, size) <= max_width)
        .last()
        .unwrap_or_default()
}

/// Names that are shortened to fit, and still differ: if need be, each keeps the letters where it parts from
/// the name most like it.
pub(crate) fn shortened_apart(names: &[&str], size: f64, max_width: f64) -> Vec<String> {
    let plain: Vec<String> = names.iter().map(|name| ellipsised(name, size, max_width)).collect();
    let apart = |(&name, short): (&&str, &String)| {
        let rivals = names.iter().zip(&plain).filter(|&(&other, theirs)| other != name && theirs == short);
        let shared =
            |(other, _): (&&str, _)| name.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        let parting: BTreeSet<usize> = rivals.map(shared).collect();
        if parting.is_empty() {
            return short.clone();
        }
        let letters: Vec<char> = name.chars().collect();
        let cut = |reach: usize| -> String {
            let is_kept = |at: usize| at < reach || parting.iter().any(|&place| place.abs_diff(at) <= reach);
            let shown = |at: usize| {
                if is_kept(at) { Some(letters[at]) } else { (at == 0 || is_kept(at - 1)).then_some('…') }
            };
            (0..letters.len()).filter_map(shown).collect()
        };
        (0..letters.len())
            .map(cut)
            .take_while(|text| text_width(text, size) <= max_width)
            .last()
            .unwrap_or_else(|| cut(0))
    };
    names.iter().zip(&plain).map(apart).collect()
}

/// How a line of text is set.
#[derive(Clone, Copy)]
pub(crate) struct TextStyle {
    size: f64,
    colour: Colour,
    anchor: Option<&'static str>,
    bold: bool,
    italic: bool,
    /// Whether the letters have a white outline.
    halo: bool,
    /// The clockwise rotation, in degrees.
    rotation: f64,
    /// Text that is wider than this is shortened with an ellipsis.
    max_width: f64,
}

impl TextStyle {
    pub const PLAIN: Self = Self {
        size: 12.0,
        colour: TEXT_COLOUR,
        anchor: None,
        bold: false,
        italic: false,
        halo: false,
        rotation: 0.0,
        max_width: f64::INFINITY,
    };
    pub const SMALL: Self = Self { size: 11.0, colour: DARK_GREY, ..Self::PLAIN };
    /// Seven points, which is as small as journals allow.
    pub const FINE: Self = Self { size: 9.4, ..Self::PLAIN };
    pub const TITLE: Self = Self { size: 13.0, bold: true, ..Self::PLAIN };
    /// Text with a white outline, so that it can be read over lines.
    pub const OVERLAID: Self = Self { size: 11.0, halo: true, ..Self::PLAIN };

    pub fn centred(self) -> Self {
        Self { anchor: Some("middle"), ..self }
    }

    pub fn flush_right(self) -> Self {
        Self { anchor: Some("end"), ..self }
    }

    pub fn rotated(self, degrees: f64) -> Self {
        Self { rotation: degrees, ..self }
    }

    pub fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    pub fn italic(self) -> Self {
        Self { italic: true, ..self }
    }

    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub fn within(self, max_width: f64) -> Self {
        Self { max_width, ..self }
    }

    /// The most pixels that `text` takes in this style.
    pub fn width(self, text: &str) -> f64 {
        text_width(text, self.size).min(self.max_width)
    }

    /// The width and the height of `text`, from the top of a capital to the foot of a descender.
    pub fn extent(self, text: &str) -> [f64; 2] {
        [self.width(text), self.size]
    }

    /// Sets `text` in a rectangle of its [extent](Self::extent).
    pub fn render_in(self, rect: Rect, text: &str) -> Markup {
        self.centred().render([rect.centre()[0], rect.high[1] - 0.2 * self.size], text)
    }

    /// The `names` as this style shows them side by side.
    pub fn shortened(self, names: &[&str]) -> Vec<String> {
        shortened_apart(names, self.size, self.max_width)
    }

    pub fn render(self, at: [f64; 2], text: &str) -> Markup {
        self.render_as(
            at,
            text,
            &ellipsised(text, self.size * if self.bold { 1.06 } else { 1.0 }, self.max_width),
        )
    }

    /// Sets `shown`, which stands for `text`.
    pub fn render_as(self, [x, y]: [f64; 2], text: &str, shown: &str) -> Markup {
        let rotation =
            (self.rotation != 0.0).then(|| format!("rotate({} {} {})", self.rotation, px(x), px(y)));
        html! {
            text x=(px(x)) y=(px(y)) font-size=(self.size) fill=(self.colour) text-anchor=[self.anchor]
                font-weight=[self.bold.then_some("bold")] font-style=[self.italic.then_some("italic")]
                transform=[rotation] stroke=[self.halo.then_some(WHITE)]
                stroke-width=[self.halo.then_some(3)] paint-order=[self.halo.then_some("stroke")] {
                @if shown != text { title { (text) } }
                (shown)
            }
        }
    }
}

/// SVG elements, with the width and height that they take up in pixels.
#[derive(Clone, Default)]
pub(crate) struct Drawing {
    pub width: f64,
    pub height: f64,
    body: String,
}

impl Drawing {
    /// The space between two columns of a [grid](Self::grid).
    pub const GRID_GAP: f64 = 20.0;

    pub fn new(width: f64, height: f64) -> Self {
        Self { width, height, body: String::new() }
    }

    pub fn add(&mut self, markup: Markup) {
        self.body += &markup.0;
    }

    pub fn text(&mut self, at: [f64; 2], text: &str, style: TextStyle) {
        self.add(style.render(at, text));
    }

    pub fn line(&mut self, ends: [[f64; 2]; 2], colour: Colour, dashes: Option<&str>) {
        self.add(html! { path d=(path_data(ends)) stroke=(colour) stroke-dasharray=[dashes] {} });
    }

    pub fn rectangle(&mut self, [x, y]: [f64; 2], [width, height]: [f64; 2], colour: Colour) {
        self.add(html! { rect x=(px(x)) y=(px(y)) width=(px(width)) height=(px(height)) fill=(colour) {} });
    }

    /// Draws `other` with its top left corner at `[x, y]`, and grows this drawing to hold it.
    pub fn place(&mut self, other: &Self, [x, y]: [f64; 2]) {
        self.add(
            html! { g transform={ "translate(" (px(x)) " " (px(y)) ")" } { (PreEscaped(&other.body)) } },
        );
        (self.width, self.height) = (self.width.max(x + other.width), self.height.max(y + other.height));
    }

    pub fn above(mut self, other: &Self) -> Self {
        self.place(other, [0.0, self.height]);
        self
    }

    pub fn with_title(self, title: &str) -> Self {
        let mut heading = Self::new(self.width, 22.0);
        heading.text([0.0, 14.0], title, TextStyle::TITLE.within(self.width));
        heading.above(&self)
    }

    /// Adds small print below the drawing, wrapped to its width.
    pub fn with_note(mut self, note: &str) -> Self {
        let mut lines: Vec<String> = Vec::new();
        for word in note.split_whitespace() {
            match lines.last_mut() {
                Some(line) if text_width(&format!("{line} {word}"), 11.0) <= self.width => {
                    *line += &format!(" {word}")
                }
                _ => lines.push(word.into()),
            }
        }
        for line in lines {
            self.text([0.0, self.height + 11.0], &line, TextStyle::SMALL.within(self.width));
            self.height += LINE_HEIGHT;
        }
        self
    }

    pub fn grid(panels: &[Self], columns: usize) -> Self {
        let mut grid = Self::default();
        for row in panels.chunks(columns.max(1)) {
            let (mut x, y) = (0.0, grid.height);
            for panel in row {
                grid.place(panel, [x, y]);
                x += panel.width + Self::GRID_GAP;
            }
            grid.height += 12.0;
        }
        grid
    }

    /// A whole SVG element, on white, with a `margin` around the drawing.
    pub fn svg(&self, label: &str, margin: f64) -> Markup {
        let [width, height] = [self.width, self.height].map(|side| (side + 2.0 * margin).ceil());
        self.svg_of_size(label, margin, [width, height], [width, height].map(|side| side.to_string()))
    }

    /// Like [`Self::svg`], for a view of `[width, height]` pixels that is shown at the CSS lengths `shown`.
    pub fn svg_of_size(
        &self,
        label: &str,
        margin: f64,
        [width, height]: [f64; 2],
        shown: [String; 2],
    ) -> Markup {
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(shown[0]) height=(shown[1]) font-family=(FONTS)
                viewBox={ (-margin) " " (-margin) " " (width) " " (height) } role="img" aria-label=(label)
                stroke-linejoin="round" {
                rect x=(-margin) y=(-margin) width=(width) height=(height) fill=(WHITE) {}
                (PreEscaped(&self.body))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortened_names_fit_and_still_differ() {
        let name = |at: usize| {
            format!("{}{at}{}{}{}", "long ".repeat(9), " middle".repeat(6), at % 2, " end".repeat(9))
        };
        let names: Vec<String> = (0..15).map(name).chain(["short".into()]).collect();
        let short = shortened_apart(&Vec::from_iter(names.iter().map(String::as_str)), 12.0, 150.0);
        assert_eq!(BTreeSet::from_iter(&short).len(), 16, "{short:?}");
        assert!(short.iter().all(|name| text_width(name, 12.0) <= 150.0) && short[15] == "short");
    }
}

//! A piece of SVG of known size, and ways to put pieces together.

use super::colour::{Colour, DARK_GREY, TEXT_COLOUR, WHITE};
use maud::{Markup, PreEscaped, html};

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
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 0.92,
        'A'..='Z' => 0.72,
        '\u{2e80}'.. => 1.1,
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

/// How a line of text is set.
#[derive(Clone, Copy)]
pub(crate) struct TextStyle {
    size: f64,
    colour: Colour,
    anchor: Option<&'static str>,
    bold: bool,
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
        halo: false,
        rotation: 0.0,
        max_width: f64::INFINITY,
    };
    pub const SMALL: Self = Self { size: 11.0, colour: DARK_GREY, ..Self::PLAIN };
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

    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub fn within(self, max_width: f64) -> Self {
        Self { max_width, ..self }
    }

    pub fn render(self, [x, y]: [f64; 2], text: &str) -> Markup {
        let shown = ellipsised(text, self.size * if self.bold { 1.06 } else { 1.0 }, self.max_width);
        let rotation =
            (self.rotation != 0.0).then(|| format!("rotate({} {} {})", self.rotation, px(x), px(y)));
        html! {
            text x=(px(x)) y=(px(y)) font-size=(self.size) fill=(self.colour) text-anchor=[self.anchor]
                font-weight=[self.bold.then_some("bold")] transform=[rotation] stroke=[self.halo.then_some(WHITE)]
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
                x += panel.width + 20.0;
            }
            grid.height += 12.0;
        }
        grid
    }

    /// A whole SVG element, on white, with a `margin` around the drawing.
    pub fn svg(&self, label: &str, margin: f64) -> Markup {
        let [width, height] = [self.width, self.height].map(|side| (side + 2.0 * margin).ceil());
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) font-family=(FONTS)
                viewBox={ (-margin) " " (-margin) " " (width) " " (height) } role="img" aria-label=(label)
                stroke-linejoin="round" {
                rect x=(-margin) y=(-margin) width=(width) height=(height) fill=(WHITE) {}
                (PreEscaped(&self.body))
            }
        }
    }
}

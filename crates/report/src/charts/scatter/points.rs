//! The points of a scatter plot, in an order that favours no class and a size that suits their number.

use crate::draw::geometry::Point;
use crate::draw::{MISSING_COLOUR, Symbol, dots};
use maud::{Markup, html};
use std::collections::HashSet;

/// More points than this are too small to show a shape, and are drawn as plain dots.
const MAX_SHAPED_POINTS: usize = 5_000;
/// Dots are drawn in this many layers, each grouped by colour, which keeps the file small.
const LAYERS: usize = 100;
/// A dot is left out if a later one lies in the same square, whose side is this share of their radius.
const HIDING_SQUARE: f64 = 0.6;

pub(super) struct Points<'a> {
    /// Each row's place in the drawing.
    pub centres: Vec<Point>,
    symbols: &'a [Symbol],
    radius: f64,
}

impl<'a> Points<'a> {
    /// `width` is that of the figure.
    pub fn new(centres: Vec<Point>, symbols: &'a [Symbol], width: f64) -> Self {
        let radius = (0.72 * width.sqrt() / (centres.len() as f64).powf(0.29)).clamp(0.45, 2.8);
        Self { centres, symbols, radius }
    }

    pub fn has_shapes(&self) -> bool {
        self.centres.len() <= MAX_SHAPED_POINTS
    }

    /// How far any marker reaches from its centre.
    pub fn reach(&self) -> f64 {
        let shaped = self.symbols.iter().filter(|_| self.has_shapes());
        self.radius * shaped.map(|symbol| symbol.reach()).fold(1.0, f64::max)
    }

    /// The rows from the bottom up: those without a value, and then the others, shuffled in case they are sorted.
    fn order(&self) -> Vec<usize> {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mut rows = Vec::from_iter(0..self.centres.len());
        rows.sort_by_key(|&row| {
            (self.symbols[row].colour != MISSING_COLOUR, (row as u64).wrapping_mul(GOLDEN_RATIO))
        });
        rows
    }

    pub fn render(&self) -> Markup {
        let mut rows = self.order();
        if self.has_shapes() {
            return html! { g.points { @for row in rows { (self.symbols[row].render(self.centres[row], self.radius)) } } };
        }
        let (mut taken, side) = (HashSet::new(), HIDING_SQUARE * self.radius);
        rows.reverse();
        rows.retain(|&row| taken.insert(self.centres[row].map(|coordinate| (coordinate / side) as i32)));
        let shown: Vec<_> =
            rows.iter().rev().map(|&row| (self.centres[row], self.symbols[row].colour)).collect();
        html! { g.points { (dots(&shown, self.radius, LAYERS)) } }
    }
}

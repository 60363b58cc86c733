//! The markers of a map's points, whose shapes tell classes apart without their colours.

use super::colour::{Colour, WHITE};
use super::geometry::Point;
use maud::{Markup, html};
use std::f64::consts::TAU;

/// A regular polygon or star, by the distances of its corners from its centre. The shapes have equal areas.
struct Outline {
    corners: usize,
    /// The turn of the first corner from straight up, as a share of a circle.
    turn: f64,
    /// The distances of the even and the odd corners, in radii of the circle of the same area.
    reach: [f64; 2],
}

/// The first shape is a circle. Seven share no factor with the palette's length, so pairs are slow to recur.
const OUTLINES: [Option<Outline>; 7] = [
    None,
    Some(Outline { corners: 3, turn: 0.0, reach: [1.5; 2] }),
    Some(Outline { corners: 4, turn: 0.125, reach: [1.25; 2] }),
    Some(Outline { corners: 4, turn: 0.0, reach: [1.4, 1.1] }),
    Some(Outline { corners: 3, turn: 0.5, reach: [1.5; 2] }),
    Some(Outline { corners: 8, turn: 0.125, reach: [1.5, 0.66] }),
    Some(Outline { corners: 10, turn: 0.0, reach: [1.45, 0.72] }),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Symbol {
    pub colour: Colour,
    /// Which shape it has; 0 is a circle.
    pub shape: usize,
}

impl Symbol {
    pub fn dot(colour: Colour) -> Self {
        Self { colour, shape: 0 }
    }

    /// How far the symbol reaches from its centre, in radii.
    pub fn reach(self) -> f64 {
        OUTLINES[self.shape % OUTLINES.len()].as_ref().map_or(1.0, |outline| outline.reach[0])
    }

    /// The symbol with a thin white rim, so that those which overlap can be counted.
    pub fn render(self, [x, y]: Point, radius: f64) -> Markup {
        let round = |value: f64| (value * 100.0).round() / 100.0;
        let rim = round(0.12 * radius);
        let corner = |outline: &Outline, at: usize| {
            let (sin, cos) = (TAU * (outline.turn + at as f64 / outline.corners as f64)).sin_cos();
            let reach = radius * outline.reach[at % 2];
            format!("{},{}", round(x + reach * sin), round(y - reach * cos))
        };
        html! {
            @if let Some(outline) = &OUTLINES[self.shape % OUTLINES.len()] {
                @let corners = Vec::from_iter((0..outline.corners).map(|at| corner(outline, at)));
                polygon points=(corners.join(" ")) fill=(self.colour) stroke=(WHITE) stroke-width=(rim) {}
            } @else {
                circle cx=(round(x)) cy=(round(y)) r=(round(radius)) fill=(self.colour) stroke=(WHITE) stroke-width=(rim) {}
            }
        }
    }
}

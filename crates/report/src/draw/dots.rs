//! Many dots in little SVG.

use super::colour::Colour;
use super::drawing::{path_data, px};
use super::geometry::Point;
use maud::{Markup, html};
use std::collections::BTreeMap;

/// Draws the dots from first to last in some `layers`. Within a layer they are grouped by colour, so a single
/// one would leave the same colour on top everywhere.
pub(crate) fn dots(dots: &[(Point, Colour)], radius: f64, layers: usize) -> Markup {
    let paths = dots.chunks(dots.len().div_ceil(layers).max(1)).flat_map(|layer| {
        let mut paths = BTreeMap::<Colour, String>::new();
        for &(centre, colour) in layer {
            *paths.entry(colour).or_default() += &(path_data([centre]) + "h.01");
        }
        paths
    });
    html! {
        g stroke-width=(px(2.0 * radius)) stroke-linecap="round" fill="none" {
            @for (colour, path) in paths { path d=(path) stroke=(colour) {} }
        }
    }
}

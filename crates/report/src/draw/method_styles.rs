//! Each method's colour, marker and dashes, so that no curve is known by its colour alone.

use super::colour::{Colour, WHITE};
use super::drawing::px;
use maud::{Markup, html};
use std::collections::HashMap;

/// From Paul Tol's and Okabe & Ito's schemes for colour-blind readers.
const PALETTE: [u32; 12] = [
    0x0077bb, 0x999933, 0x882255, 0xee99aa, 0x117733, 0xaa4499, 0x56b4e9, 0xddaa33, 0x332288, 0x222222,
    0x44aa99, 0xd55e00,
];
/// Marker shapes, as SVG paths relative to their centre.
const MARKERS: [&str; 6] = [
    "m-3.4 0a3.4 3.4 0 1 0 6.8 0a3.4 3.4 0 1 0-6.8 0z",
    "m-3-3h6v6h-6z",
    "m0-4.2 4 7h-8z",
    "m0-4.4 4 4.4-4 4.4-4-4.4z",
    "m0 4.2 4-7h-8z",
    "m-3.6-3.6h7.2l-7.2 7.2h7.2z",
];
const DASHES: [Option<&str>; 4] = [None, Some("7 3"), Some("9 3 2 3"), Some("4 2")];

/// A method's colour, marker and dashes, as an index into the sequence of their combinations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct MethodStyle(usize);

impl MethodStyle {
    /// How many times the palette has been used up before this style.
    fn palette_repeats(self) -> usize {
        self.0 / PALETTE.len()
    }

    pub fn colour(self) -> Colour {
        Colour::nth(&PALETTE, self.0)
    }

    pub fn dashes(self) -> Option<&'static str> {
        DASHES[self.palette_repeats() % DASHES.len()]
    }

    pub fn markers(self, points: impl IntoIterator<Item = [f64; 2]>) -> Markup {
        let kind = (self.0 + 5 * self.palette_repeats()) % (2 * MARKERS.len());
        let shape = |[x, y]: [f64; 2]| format!("M{} {}{}", px(x), px(y), MARKERS[kind % MARKERS.len()]);
        let fill = if kind < MARKERS.len() { self.colour() } else { WHITE };
        html! {
            path d=(points.into_iter().map(shape).collect::<String>()) fill=(fill) stroke=(self.colour())
                stroke-width="1.2" {}
        }
    }

    /// The marker as a small SVG element, to stand beside the method's name in a table.
    pub fn badge(self) -> Markup {
        html! { svg width="11" height="11" viewBox="-5.5 -5.5 11 11" aria-hidden="true" { (self.markers([[0.0; 2]])) } }
    }

    /// An offset for the markers, from 0 to 1. Each style has its own, so that two curves that coincide
    /// both show their markers.
    pub fn marker_offset(self) -> f64 {
        (self.0 as f64 * 0.618).fract()
    }
}

/// The style of each method or given map in a report, by name.
pub(crate) struct MethodStyles(HashMap<String, MethodStyle>);

impl MethodStyles {
    /// A method has the same style in every report. A second spec of that method, or a map that the user
    /// gave, takes an unused style.
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let published = dimloss::MethodSpec::paper();
        let all = published.iter().map(|method| method.info()).chain(dimloss::methods());
        let ids: indexmap::IndexSet<&str> = all.map(|info| info.id).collect();
        let own = |name: &str| ids.get_index_of(name.split(':').next()?).map(MethodStyle);
        let mut names: Vec<&str> = names.collect();
        names.sort_by_key(|name| (own(name).is_none(), name.contains(':')));
        let mut styles = HashMap::<String, MethodStyle>::new();
        for name in names {
            let free = |style: &MethodStyle| styles.values().all(|taken| taken != style);
            let style = own(name).into_iter().chain((0..).map(MethodStyle)).find(free).unwrap_or_default();
            styles.insert(name.into(), style);
        }
        Self(styles)
    }

    pub fn of(&self, name: &str) -> MethodStyle {
        self.0.get(name).copied().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn a_method_keeps_its_style_whatever_else_is_compared() {
        let (alone, among) = (
            MethodStyles::new(["tsne"].into_iter()),
            MethodStyles::new(["mine", "tsne:perplexity=5", "tsne"].into_iter()),
        );
        assert_eq!(alone.of("tsne"), among.of("tsne"));
        assert_ne!(among.of("tsne"), among.of("tsne:perplexity=5"));
        assert_ne!(among.of("mine"), among.of("tsne:perplexity=5"));
    }

    #[test]
    fn forty_eight_styles_differ_without_their_colours() {
        let grey = |style: MethodStyle| {
            (style.markers([[0.0; 2]]).0.replace(&format!("{:06x}", style.colour().0), ""), style.dashes())
        };
        assert_eq!((0..48).map(MethodStyle).map(grey).collect::<BTreeSet<_>>().len(), 48);
        assert_eq!((0..48).map(|place| MethodStyle(place).colour()).collect::<BTreeSet<_>>().len(), 48);
    }
}

//! Each method's colour, marker and dashes, so that no curve is known by its colour alone.

use super::{Colour, WHITE, px};
use maud::{Markup, html};
use std::collections::HashMap;

/// From Paul Tol's and Okabe & Ito's schemes for colour-blind readers.
const PALETTE: [u32; 12] = [
    0x0077bb, 0x999933, 0x882255, 0xee99aa, 0x117733, 0xaa4499, 0x56b4e9, 0xddaa33, 0x332288, 0x222222,
    0x44aa99, 0xd55e00,
];
const SHAPES: [&str; 6] = [
    "m-3.4 0a3.4 3.4 0 1 0 6.8 0a3.4 3.4 0 1 0-6.8 0z",
    "m-3-3h6v6h-6z",
    "m0-4.2 4 7h-8z",
    "m0-4.4 4 4.4-4 4.4-4-4.4z",
    "m0 4.2 4-7h-8z",
    "m-3.6-3.6h7.2l-7.2 7.2h7.2z",
];
const DASHES: [Option<&str>; 4] = [None, Some("7 3"), Some("9 3 2 3"), Some("4 2")];

/// A place in the sequence of looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Look(usize);

impl Look {
    fn round(self) -> usize {
        self.0 / PALETTE.len()
    }

    pub fn colour(self) -> Colour {
        Colour::nth(&PALETTE, self.0)
    }

    pub fn dashes(self) -> Option<&'static str> {
        DASHES[self.round() % DASHES.len()]
    }

    pub fn markers(self, points: impl IntoIterator<Item = [f64; 2]>) -> Markup {
        let kind = (self.0 + 5 * self.round()) % (2 * SHAPES.len());
        let shape = |[x, y]: [f64; 2]| format!("M{} {}{}", px(x), px(y), SHAPES[kind % SHAPES.len()]);
        let fill = if kind < SHAPES.len() { self.colour() } else { WHITE };
        html! {
            path d=(points.into_iter().map(shape).collect::<String>()) fill=(fill) stroke=(self.colour())
                stroke-width="1.2" {}
        }
    }

    /// The marker alone, to stand beside a name.
    pub fn badge(self) -> Markup {
        html! { svg width="11" height="11" viewBox="-5.5 -5.5 11 11" aria-hidden="true" { (self.markers([[0.0; 2]])) } }
    }

    /// From 0 to 1, and different for each look, so that markers on curves that coincide do not.
    pub fn phase(self) -> f64 {
        (self.0 as f64 * 0.618).fract()
    }
}

pub(crate) struct Looks(HashMap<String, Look>);

impl Looks {
    /// A method has the same look in every report. A second spec of it, or a given map, takes a free one.
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let published = dimloss::MethodSpec::paper();
        let all = published.iter().map(|method| method.info()).chain(dimloss::methods());
        let ids: indexmap::IndexSet<&str> = all.map(|info| info.id).collect();
        let own = |name: &str| ids.get_index_of(name.split(':').next()?).map(Look);
        let mut names: Vec<&str> = names.collect();
        names.sort_by_key(|name| (own(name).is_none(), name.contains(':')));
        let mut looks = HashMap::<String, Look>::new();
        for name in names {
            let free = |look: &Look| looks.values().all(|taken| taken != look);
            let look = own(name).into_iter().chain((0..).map(Look)).find(free).unwrap_or_default();
            looks.insert(name.into(), look);
        }
        Self(looks)
    }

    pub fn of(&self, name: &str) -> Look {
        self.0.get(name).copied().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn a_method_keeps_its_look_whatever_else_is_compared() {
        let (alone, among) =
            (Looks::new(["tsne"].into_iter()), Looks::new(["mine", "tsne:perplexity=5", "tsne"].into_iter()));
        assert_eq!(alone.of("tsne"), among.of("tsne"));
        assert_ne!(among.of("tsne"), among.of("tsne:perplexity=5"));
        assert_ne!(among.of("mine"), among.of("tsne:perplexity=5"));
    }

    #[test]
    fn forty_eight_looks_differ_without_their_colours() {
        let grey = |look: Look| {
            (look.markers([[0.0; 2]]).0.replace(&format!("{:06x}", look.colour().0), ""), look.dashes())
        };
        assert_eq!((0..48).map(Look).map(grey).collect::<BTreeSet<_>>().len(), 48);
        assert_eq!((0..48).map(|place| Look(place).colour()).collect::<BTreeSet<_>>().len(), 48);
    }
}

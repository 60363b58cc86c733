//! Colours, and the scales made of them.

/// An sRGB colour, as `0xRRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Colour(pub u32);

pub(crate) const TEXT_COLOUR: Colour = Colour(0x1c2430);
pub(crate) const DARK_GREY: Colour = Colour(0x5b6573);
pub(crate) const LIGHT_GREY: Colour = Colour(0xe3e6ea);
pub(crate) const WHITE: Colour = Colour(0xffffff);

impl Colour {
    /// The blend that lies `share` of the way from this colour to `other`.
    pub fn blend(self, other: Self, share: f64) -> Self {
        let (from, to) = (self.0.to_be_bytes(), other.0.to_be_bytes());
        let blend =
            |at: usize| (f64::from(from[at]) * (1.0 - share) + f64::from(to[at]) * share).round() as u8;
        Self(u32::from_be_bytes(std::array::from_fn(blend)))
    }

    /// `count` colours at even steps along the gradient through the colours `stops`.
    pub fn scale(stops: &[u32], count: usize) -> Vec<Self> {
        let at = |step: usize| {
            let place = (step * (stops.len() - 1)) as f64 / (count - 1).max(1) as f64;
            let below = (place as usize).min(stops.len() - 2);
            Self(stops[below]).blend(Self(stops[below + 1]), place - below as f64)
        };
        (0..count).map(at).collect()
    }

    /// The colour at index `place` in `palette`. Past its end, the palette repeats in darker and lighter shades.
    pub fn nth(palette: &[u32], place: usize) -> Self {
        let (other, share) =
            [(WHITE, 0.0), (Self(0), 0.35), (WHITE, 0.3), (DARK_GREY, 0.55)][place / palette.len() % 4];
        Self(palette[place % palette.len()]).blend(other, share)
    }
}

impl maud::Render for Colour {
    fn render_to(&self, buffer: &mut String) {
        buffer.push_str(&format!("#{:06x}", self.0));
    }
}

//! The colours of classes and of numbers, the same on the page and in every figure.

use super::colour::Colour;

/// Four of Okabe & Ito's colours and two of Paul Tol's, and then those that lie farthest from them and from
/// one another in Oklab, under normal vision and under each of the three dichromacies.
const CLASS_PALETTE: [u32; 20] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xcc3311, 0x56b4e9, 0x882255, 0x9977ff, 0x443300, 0x77ee77, 0x330099,
    0xff66aa, 0x554488, 0xff5544, 0x3344cc, 0x995577, 0x99bb77, 0xeecc00, 0x660066, 0x007711, 0xeebbff,
];
/// For a column of numbers, from low to high. Its lightness rises steadily, so it also reads in grey.
pub(crate) const NUMBER_GRADIENT: [u32; 6] = [0x3b0f5c, 0x3f4a8f, 0x27808e, 0x2fae7c, 0x8fce45, 0xf2d524];
/// The colour of a row that has no class or no number.
pub(crate) const MISSING_COLOUR: Colour = Colour(0xc9cdd3);

/// The colour of the class at `place` in the legend. Past twenty, the colours recur in other shades.
pub(crate) fn class_colour(place: usize) -> Colour {
    Colour::nth(&CLASS_PALETTE, place)
}

//! Each row's kind of error, from its lists of lost neighbours and of impostors.
//!
//! The hues are CheckViz's (Lespinats & Aupetit 2011). The scale depends on k alone, and so means the
//! same in every map.

use crate::draw::Colour;
use dimloss::diagnosis::MapDiagnosis;

/// Each kind's name, and its colour at full strength on light and on dark paper.
pub(crate) const KINDS: [(&str, [u32; 2]); 3] = [
    ("mostly false neighbours", [0x8a1fb8, 0xd07bff]),
    ("mostly torn", [0x16801a, 0x55d84f]),
    ("both alike", [0x33261a, 0xf2dcb3]),
];
/// A kind has this many strengths, by the share of neighbours that a row loses.
pub(crate) const STRENGTHS: usize = 3;
/// One kind prevails if its typical rank is this many times the other's.
const PREVAILING_RATIO: f64 = 1.5;
/// The code of a row that keeps all its neighbours.
pub(crate) const FAITHFUL: usize = 0;

pub(crate) fn code(kind: usize, strength: usize) -> usize {
    1 + kind * STRENGTHS + strength
}

/// The code of a row whose k nearest in the map have `data_ranks`, and whose k nearest in the data have
/// `map_ranks`. Impostors and lost neighbours are equally many, so only their ranks can tell the kind.
fn code_of_row(data_ranks: &[u32], map_ranks: &[u32]) -> usize {
    let k = map_ranks.len();
    let beyond_k = |ranks: &[u32]| ranks.iter().filter(|&&rank| rank as usize > k).copied().collect();
    let (impostors, lost): (Vec<u32>, Vec<u32>) = (beyond_k(data_ranks), beyond_k(map_ranks));
    if lost.is_empty() {
        return FAITHFUL;
    }
    let log_sum = |ranks: &[u32]| ranks.iter().map(|&rank| f64::from(rank).ln()).sum::<f64>();
    let log_ratio = (log_sum(&impostors) - log_sum(&lost)) / lost.len() as f64;
    let kind = if log_ratio.abs() < PREVAILING_RATIO.ln() { 2 } else { usize::from(log_ratio < 0.0) };
    code(kind, strength_of(lost.len(), k))
}

fn strength_of(lost: usize, k: usize) -> usize {
    (STRENGTHS * lost).div_ceil(k) - 1
}

/// The code of each examined point.
pub(crate) fn codes(map: &MapDiagnosis, k: usize) -> Vec<usize> {
    let rows = map.data_ranks.chunks(k).zip(map.map_ranks.chunks(k));
    rows.map(|(data_ranks, map_ranks)| code_of_row(data_ranks, map_ranks)).collect()
}

/// How many neighbours a row of this strength loses, as in "3 to 4". `None` if k is too small for any to.
pub(crate) fn losses(strength: usize, k: usize) -> Option<String> {
    let counts: Vec<usize> = (1..=k).filter(|&lost| strength_of(lost, k) == strength).collect();
    let (least, most) = (counts.first()?, counts.last()?);
    Some(if least == most { least.to_string() } else { format!("{least} to {most}") })
}

/// The colour of each code. The weaker an error is, the nearer its colour is to that of `faithful` rows.
pub(crate) fn palette(faithful: Colour, on_dark: bool) -> Vec<Colour> {
    let shades = KINDS.iter().flat_map(|(_, full)| {
        [0.3, 0.62, 1.0].map(|share| faithful.blend(Colour(full[usize::from(on_dark)]), share))
    });
    [faithful].into_iter().chain(shades).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_row_that_loses_nothing_is_faithful_and_the_far_ranks_tell_the_kind() {
        assert_eq!(code_of_row(&[3, 1, 2], &[2, 3, 1]), FAITHFUL);
        assert_eq!(code_of_row(&[1, 2, 90], &[1, 2, 4]), code(0, 0));
        assert_eq!(code_of_row(&[1, 4, 5], &[1, 60, 70]), code(1, 1));
        assert_eq!(code_of_row(&[4, 5, 6], &[6, 5, 4]), code(2, 2));
    }
}

//! Whether the islands' widths, and the distances between them, follow the data.

use super::scene::{Scene, Told};
use super::words::{capitalised, times};
use crate::audit::finding::FindingKind;
use crate::audit::partition::thinned;
use crate::numeric::stats::median;
use crate::space::Space;
use crate::{Matrix, Run};

/// Only this many of the largest islands are measured, each on at most [`ROWS_PER_ISLAND`] of its rows.
const MOST_ISLANDS: usize = 12;
const ROWS_PER_ISLAND: usize = 100;
pub(in crate::audit) const MEASURED_ROWS: usize = MOST_ISLANDS * ROWS_PER_ISLAND;
const LEAST_ROWS: usize = 20;
/// A ratio of two widths, or of two distances, misleads if the map has it wrong by this factor.
const MISLEADING: f64 = 1.5;
/// A reader takes one distance for the longer if it is this many times the other.
const PLAINLY_LONGER: f64 = 1.2;

/// The median distance between a row of one island and another row of the same or of a second island.
struct Medians(Matrix);

impl Medians {
    fn new(space: &Space, islands: &[Vec<usize>], run: &Run) -> Self {
        let (measured, mut next) = (space.subset(&islands.concat()), 0);
        let places: Vec<Vec<usize>> = (islands.iter())
            .map(|rows| {
                next += rows.len();
                (next - rows.len()..next).collect()
            })
            .collect();
        let distances = measured.distance_rows(run).table(&places.concat(), next, run, |distance| distance);
        Self(Matrix::from_fn(islands.len(), islands.len(), |a, b| {
            let pairs = places[a].iter().flat_map(|&i| places[b].iter().map(move |&j| (i, j)));
            let mut between: Vec<f64> = pairs.filter(|(i, j)| i != j).map(|pair| distances[pair]).collect();
            median(&mut between).unwrap_or(0.0)
        }))
    }

    fn width(&self, island: usize) -> f64 {
        self.0[(island, island)]
    }

    /// The distance between two islands' centres. Distances between rows also hold each island's own scatter,
    /// which in many dimensions makes them all alike.
    fn apart(&self, a: usize, b: usize) -> f64 {
        (self.0[(a, b)].powi(2) - (self.width(a).powi(2) + self.width(b).powi(2)) / 2.0).max(0.0).sqrt()
    }
}

/// One ratio, as the map and the data have it.
struct Ratio<const N: usize> {
    /// The islands, by their places among those measured.
    of: [usize; N],
    in_map: f64,
    in_data: f64,
}

impl<const N: usize> Ratio<N> {
    fn distortion(&self) -> f64 {
        self.in_map / self.in_data
    }

    fn worst(ratios: impl Iterator<Item = Self>) -> Option<Self> {
        let defined = ratios.filter(|ratio| !ratio.distortion().is_nan());
        defined.max_by(|a, b| a.distortion().total_cmp(&b.distortion()))
    }
}

/// Islands that are `torn_off` larger ones are left out, since they are no things of their own.
pub(super) fn compare(scene: &Scene, torn_off: &[usize], told: &mut Told, run: &Run) {
    let is_measured =
        |island: &usize| !torn_off.contains(island) && scene.islands.parts[*island].len() >= LEAST_ROWS;
    let islands: Vec<usize> = (0..scene.islands.len()).filter(is_measured).take(MOST_ISLANDS).collect();
    if islands.len() < 2 {
        return;
    }
    let rows: Vec<_> = islands.iter().map(|&at| thinned(&scene.islands.parts[at], ROWS_PER_ISLAND)).collect();
    let [data, map] =
        [scene.sample.space(), &scene.picture.space].map(|space| Medians::new(space, &rows, run));
    let name = |at: usize| scene.name_islands([islands[at]]);
    let among = if islands.len() == scene.islands.len() {
        "the islands".to_owned()
    } else {
        scene.name_islands(islands.iter().copied())
    };
    let pairs =
        (0..islands.len()).flat_map(|a| (0..islands.len()).map(move |b| [a, b])).filter(|[a, b]| a != b);

    let widths = pairs.clone().map(|[a, b]| Ratio {
        of: [a, b],
        in_map: map.width(a) / map.width(b),
        in_data: data.width(a) / data.width(b),
    });
    match Ratio::worst(widths) {
        Some(worst) if worst.distortion() >= MISLEADING => {
            let [a, b] = worst.of;
            let text = format!(
                "Sizes mislead: {} is drawn {} as wide as {}, but in the data it is {} as wide.",
                name(a),
                times(worst.in_map),
                name(b),
                times(worst.in_data)
            );
            told.of_islands(FindingKind::Size, text, worst.of.map(|at| islands[at]));
        }
        Some(_) => told.confirmed.push(format!(
            "The widths of {among} follow their spreads in the data, to within a factor of {MISLEADING}."
        )),
        None => {}
    }

    let triples = pairs.flat_map(|[far, near]| {
        (0..islands.len()).filter(move |&from| from != far && from != near).map(move |from| [from, far, near])
    });
    let distances = triples.map(|[from, far, near]| Ratio {
        of: [from, far, near],
        in_map: map.apart(from, far) / map.apart(from, near),
        in_data: data.apart(from, far) / data.apart(from, near),
    });
    // The data must not bear out the order that a reader would take from the map.
    let reversed = distances.filter(|ratio| ratio.in_map >= PLAINLY_LONGER && ratio.in_data <= 1.0);
    match Ratio::worst(reversed) {
        Some(worst) if worst.distortion() >= MISLEADING => {
            let [from, far, near] = worst.of;
            let text = format!(
                "Distances mislead: {} is drawn {} as far from {} as from {}, but in the data it is {} as far.",
                name(from),
                times(worst.in_map),
                name(far),
                name(near),
                times(worst.in_data)
            );
            told.of_islands(FindingKind::Distance, text, worst.of.map(|at| islands[at]));
        }
        None if islands.len() > 2 => told.confirmed.push(capitalised(format!(
            "among {among}, one that is drawn plainly nearer than another is nearer in the data too."
        ))),
        _ => {}
    }
}

//! Rows that lie far out in the map, in the data, or in both.

use super::scene::{Scene, Told};
use super::words::capitalised;
use crate::audit::finding::{Finding, FindingKind};
use crate::audit::groups::relation::{LOCAL, core_distance};
use crate::audit::partition::Partition;
use crate::numeric::stats::quantile;
use crate::space::neighbors::Neighbors;

/// With fewer rows, no spacing is typical.
const LEAST_ROWS: usize = 30;
/// On a log scale, a row is far out from this many quartile ranges above the upper quartile of its part.
const FAR_OUT: f64 = 4.0;
/// A row that is far out also has this many times the median spacing, in the data and in a map.
const LEAST_IN_DATA: f64 = 2.0;
const LEAST_IN_MAP: f64 = 4.0;
/// The tail of a cloud is no stray, so a row must also have this many times the spacing of the rows beside it.
const LEAST_LOCALLY: f64 = 2.0;

/// How far a row is from its neighbours, beside the other rows of its group or island.
#[derive(Clone, Copy, Default)]
struct Isolation {
    distance: f64,
    /// The distance over the part's median.
    ratio: f64,
    /// The distance over the median among its neighbours.
    local_ratio: f64,
    /// Quartile ranges above the part's upper quartile, on a log scale.
    excess: f64,
}

impl Isolation {
    fn of_rows(parts: &Partition, neighbors: &Neighbors) -> Vec<Self> {
        let mut all = vec![Self::default(); neighbors.len()];
        for rows in &parts.parts {
            let mut distances: Vec<f64> = rows.iter().map(|&row| core_distance(neighbors, row)).collect();
            let [lower, median, upper] = [0.25, 0.5, 0.75]
                .map(|share| quantile(&mut distances, share).unwrap_or(0.0).max(f64::MIN_POSITIVE));
            for &row in rows {
                let distance = core_distance(neighbors, row);
                let excess = (distance.ln() - upper.ln()) / (upper.ln() - lower.ln()).max(f64::EPSILON);
                let beside = neighbors.of(row).iter().map(|near| core_distance(neighbors, near.index));
                let local_ratio = distance / quantile(&mut Vec::from_iter(beside), 0.5).unwrap_or(median);
                all[row] = Self { distance, ratio: distance / median, local_ratio, excess };
            }
        }
        all
    }

    fn is_far_out(self, least_ratio: f64) -> bool {
        self.excess >= FAR_OUT && self.ratio >= least_ratio && self.local_ratio >= LEAST_LOCALLY
    }

    fn is_ordinary(self) -> bool {
        self.excess <= 1.0
    }
}

pub(super) fn compare(scene: &Scene, told: &mut Told) {
    if scene.sample.len() < LEAST_ROWS {
        return;
    }
    let in_data = Isolation::of_rows(scene.groups, &scene.evidence.neighbors);
    let in_map = Isolation::of_rows(scene.islands, &scene.picture.neighbors);
    let is_drawn_out = |row: usize| {
        in_map[row].is_far_out(LEAST_IN_MAP) && in_map[row].distance > 2.0 * scene.picture.visible
    };
    let is_far_out = |row: usize| in_data[row].is_far_out(LEAST_IN_DATA);
    // The rows of the data that pass a test, the most isolated first. A row with many copies is no stray.
    let rows_where = |test: &dyn Fn(usize) -> bool, by: &[Isolation]| {
        let mut rows: Vec<usize> =
            (0..by.len()).filter(|&row| scene.sample.copies[row] <= LOCAL && test(row)).collect();
        rows.sort_by(|&a, &b| by[b].ratio.total_cmp(&by[a].ratio));
        rows.into_iter().map(|row| scene.sample.rows[row]).collect::<Vec<_>>()
    };
    let sentence = |rows: &[usize], what: &str| {
        capitalised(format!(
            "{} {} {what}.",
            scene.name_rows(rows),
            if rows.len() == 1 { "is" } else { "are" }
        ))
    };

    let made_up = rows_where(&|row| is_drawn_out(row) && in_data[row].is_ordinary(), &in_map);
    let hidden = rows_where(&|row| is_far_out(row) && in_map[row].is_ordinary(), &in_data);
    told.made_up_strays = made_up.len();
    let faults = [
        (made_up, "drawn far out, but ordinary in the data"),
        (hidden, "far out in the data, but drawn among the others"),
    ];
    for (rows, what) in faults.into_iter().filter(|(rows, _)| !rows.is_empty()) {
        let finding = Finding::new(FindingKind::Outlier, sentence(&rows, what));
        told.findings.push(Finding { rows, ..finding });
    }
    let real = rows_where(&|row| is_drawn_out(row) && is_far_out(row), &in_data);
    if !real.is_empty() {
        told.confirmed.push(sentence(&real, "far out in the data, as in the map"));
    }
}

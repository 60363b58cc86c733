//! Rows and cells so far from the rest that they would decide every map.

use crate::note;
use crate::note::{Note, Setting, first_few};
use crate::numeric::linalg::squared_distance;
use crate::numeric::matrix::Matrix;
use crate::numeric::stats::{median, quantile};
use crate::space::Space;

/// With fewer rows, there is no telling what is usual.
const MIN_ROWS: usize = 12;
/// Distances from the centre are compared with this quantile of them.
const BULK: f64 = 0.9;
/// A row this many times as far out as the bulk is an outlier.
const EXTREME: f64 = 20.0;
/// Rows this many times as far out are outliers if they also hold most of the variance.
const FAR: f64 = 5.0;
/// The centre is the median of at most this many evenly spaced rows.
const CENTRE_SAMPLE: usize = 255;
/// What questionnaires and instruments write for "no value".
const MISSING_CODES: [f64; 11] =
    [-999_999.0, -99_999.0, -9999.0, -999.0, -99.0, -9.0, 99.0, 999.0, 9999.0, 99_999.0, 999_999.0];
/// A code must lie this many times the range of a column's other values away from them.
const CODE_GAP: f64 = 2.0;

/// Each row's distance from the middle of the data.
fn distances_from_centre(space: &Space) -> Vec<f64> {
    let (n, values) = (space.len(), space.values());
    let sample: Vec<usize> = (0..n).step_by(n.div_ceil(CENTRE_SAMPLE)).collect();
    if space.geometry().is_dissimilarity() {
        // The median of each column need not be like any row, so the most central row stands in.
        let typical = |row: usize| median(&mut space.distances_of(&sample, |&other| (row, other)));
        let medoid = sample.iter().copied().min_by_key(|&row| typical(row).map(f64::to_bits)).unwrap_or(0);
        return (0..n).map(|row| space.distance(medoid, row)).collect();
    }
    let middle = |column: usize| {
        median(&mut sample.iter().map(|&row| values[(row, column)]).collect::<Vec<_>>()).unwrap_or(0.0)
    };
    let middles: Vec<f64> = (0..values.columns()).map(middle).collect();
    if space.width().is_some() {
        return (0..n).map(|row| squared_distance(values.row(row), &middles).sqrt()).collect();
    }
    // Precomputed distances have no centre, so the row that is typically nearest to others stands in.
    let medoid = (0..n).min_by(|&a, &b| middles[a].total_cmp(&middles[b])).unwrap_or(0);
    values.row(medoid).to_vec()
}

/// The rows that lie far outside the rest, the farthest first, and how many times as far out as the bulk
/// the nearest of them is.
pub(crate) fn far_rows(space: &Space) -> Option<(Vec<usize>, f64)> {
    if space.len() < MIN_ROWS {
        return None;
    }
    let distances = distances_from_centre(space);
    // Where most rows are the same, as in sparse data, the others are no outliers.
    let mut off_centre: Vec<f64> = distances.iter().copied().filter(|&distance| distance > 0.0).collect();
    let bulk = quantile(&mut off_centre, BULK)?;
    let squares = |rows: &[usize]| rows.iter().map(|&row| distances[row].powi(2)).sum::<f64>();
    let beyond =
        |times: f64| (0..space.len()).filter(|&row| distances[row] > times * bulk).collect::<Vec<_>>();
    let total: f64 = distances.iter().map(|distance| distance * distance).sum();
    let mut rows =
        Some(beyond(FAR)).filter(|far| 2.0 * squares(far) >= total).unwrap_or_else(|| beyond(EXTREME));
    rows.sort_by(|&a, &b| distances[b].total_cmp(&distances[a]));
    let times = (distances[*rows.last()?] / bulk).floor();
    Some((rows, times))
}

/// Names the rows that lie far outside the rest. `name_row` says what the user calls a row.
pub(crate) fn outlying_rows(space: &Space, name_row: &dyn Fn(usize) -> String) -> Option<Note> {
    let (rows, times) = far_rows(space)?;
    let names = first_few(rows.iter().map(|&row| name_row(row)));
    let (lie, they, them) = if rows.len() == 1 { ("lies", "it", "it") } else { ("lie", "they", "them") };
    Some(note!(
        "{names} {lie} over {times:.0} times as far from the centre as nine rows in ten, so {they} may squeeze \
         the others into a dot; check {them}, and remove what is a mistake"
    ))
}

/// Warns of each value that is usually a code for a missing cell, and stands far apart in some column.
pub(crate) fn missing_codes(values: &Matrix, names: &[String], ranges: &[(f64, f64)]) -> Vec<Note> {
    let stands_apart = |column: usize, code: f64| {
        let others = values.column(column).filter(|&value| value != code);
        let (low, high, count) = others
            .fold((f64::INFINITY, f64::NEG_INFINITY, 0), |(low, high, count), value| {
                (low.min(value), high.max(value), count + 1)
            });
        count >= MIN_ROWS && high > low && (low - code).max(code - high) > CODE_GAP * (high - low)
    };
    let warning = |code: f64| {
        let is_extreme = |column: &usize| ranges[*column].0 == code || ranges[*column].1 == code;
        let columns: Vec<usize> = (0..ranges.len()).filter(is_extreme).collect();
        let apart: Vec<&str> = columns
            .iter()
            .filter(|&&column| stands_apart(column, code))
            .map(|&column| &*names[column])
            .collect();
        // Among thousands of columns of counts, a few peak at 99 by chance.
        let is_chance = code > 0.0 && 100 * apart.len() < ranges.len();
        (!apart.is_empty() && !is_chance).then(|| {
            note!(
                "{code} lies far from every other value of {}; if it stands for a missing cell, use {}",
                first_few(&apart),
                Setting::MissingCode.number(code)
            )
        })
    };
    MISSING_CODES.into_iter().filter_map(warning).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::Spelling;
    use crate::space::Geometry;
    use crate::testing::normal;

    fn warning(space: &Space) -> Option<String> {
        outlying_rows(space, &|row| format!("#{row}")).map(|note| note.spelt(Spelling::default()))
    }

    #[test]
    fn far_rows_are_named_with_or_without_coordinates() {
        let cloud = normal(90, 6, 1);
        let shift = |row| [(5, 40.0), (70, -9999.0)].iter().find(|far| far.0 == row).map_or(0.0, |far| far.1);
        let space = Space::euclidean(Matrix::from_fn(90, 6, |row, column| cloud[(row, column)] + shift(row)));
        let distances = Matrix::from_fn(90, 90, |i, j| space.distance(i, j));
        for space in [&space, &Space::new(distances, Geometry::Precomputed, None)] {
            assert!(warning(space).unwrap().starts_with("#70, #5 lie over "));
        }
    }

    #[test]
    fn clusters_tails_and_sparse_rows_are_not_outliers() {
        for seed in 0..20 {
            let cloud = normal(200, 3, seed);
            let shapes: [&dyn Fn(usize, usize) -> f64; 3] = [
                &|row, column| cloud[(row, column)] + 100.0 * f64::from(row % 5 == 0),
                &|row, column| cloud[(row, column)].abs().powf(1.5),
                &|row, column| cloud[(row, column)] * f64::from(row % 15 == 0),
            ];
            for shape in shapes {
                assert_eq!(warning(&Space::euclidean(Matrix::from_fn(200, 3, shape))), None, "seed {seed}");
            }
        }
    }

    #[test]
    fn a_code_is_named_only_where_it_stands_apart() {
        let values = Matrix::from_fn(50, 3, |row, column| match (row, column) {
            (7, 0 | 1) => 99.0,
            (_, 0) => (1 + row % 5) as f64,
            _ => row as f64,
        });
        let found = missing_codes(&values, &["answer", "age", "day"].map(String::from), &values.ranges());
        let [only] = &Spelling::default().all(&found)[..] else { panic!("{found:?}") };
        assert!(only.starts_with("99 lies far from every other value of answer;"), "{only}");
    }
}

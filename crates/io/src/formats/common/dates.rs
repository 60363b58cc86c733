//! Dates as ids and labels. They are spelt as pandas writes them to CSV, so that the two can be joined.

pub(crate) const NANOS_PER_SECOND: i128 = 1_000_000_000;
pub(crate) const NANOS_PER_DAY: i128 = 86_400 * NANOS_PER_SECOND;
pub(crate) const MIDNIGHT: &str = " 00:00:00";

/// The date and time at so many nanoseconds after the start of 1970.
pub(crate) fn timestamp(nanos: i128) -> String {
    let seconds = i64::try_from(nanos.div_euclid(NANOS_PER_SECOND)).ok();
    let fraction = nanos.rem_euclid(NANOS_PER_SECOND) as u32;
    let moment = seconds.and_then(|seconds| chrono::DateTime::from_timestamp(seconds, fraction));
    moment.map_or_else(|| nanos.to_string(), |moment| moment.naive_utc().to_string())
}

/// Leaves only the dates of a column of timestamps that all fall at midnight.
pub(crate) fn trim_midnights(cells: &mut [String]) {
    if cells.iter().all(|cell| cell.is_empty() || cell.ends_with(MIDNIGHT)) {
        cells.iter_mut().for_each(|cell| cell.truncate(cell.len().saturating_sub(MIDNIGHT.len())));
    }
}

//! Counts and lists, as sentences have them.

/// A list names at most this many things.
const MOST_NAMED: usize = 6;

/// "1 island", "3 islands"
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c", or the first few and how many more.
pub(super) fn listed(mut names: Vec<String>) -> String {
    if names.len() > MOST_NAMED {
        let more = names.split_off(MOST_NAMED - 1).len();
        names.push(format!("{more} more"));
    }
    match names.split_last() {
        Some((last, before)) if !before.is_empty() => format!("{} and {last}", before.join(", ")),
        _ => names.concat(),
    }
}

/// "row 4", "rows 4 and 9"
pub(super) fn listed_as(noun: &str, names: Vec<String>) -> String {
    format!("{noun}{} {}", if names.len() == 1 { "" } else { "s" }, listed(names))
}

/// A sentence that starts with one of our own words.
pub(super) fn capitalised(mut sentence: String) -> String {
    if let Some(first) = sentence.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    sentence
}

/// A ratio, to the digits that matter.
pub(super) fn times(ratio: f64) -> String {
    match ratio {
        100.0.. => "over 100 times".into(),
        10.0.. => format!("{ratio:.0} times"),
        0.995.. => format!("{ratio:.1} times"),
        0.01.. => format!("{ratio:.2} times"),
        _ => "under 0.01 times".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_counts_what_it_leaves_out() {
        let rows = |count: usize| listed_as("row", (1..=count).map(|row| row.to_string()).collect());
        assert_eq!(
            [rows(1), rows(3), rows(9)],
            ["row 1", "rows 1, 2 and 3", "rows 1, 2, 3, 4, 5 and 4 more"]
        );
    }
}

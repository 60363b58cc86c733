//! What is said of the mean ranks, the same in a terminal, on the page and under a table.

use dimloss::study::{FocusTest, Ranks, SIGNIFICANCE, Settings};

pub const FOCUS_COLUMNS: [&str; 6] = ["against", "wins", "ties", "losses", "p, after Holm", ""];

/// Two significant digits, and never rounded down to the significance level.
fn p_value(p: f64) -> String {
    let rounded = dimloss::note::significant(p, 2);
    if p > SIGNIFICANCE && rounded == "0.05" { "0.051".into() } else { rounded }
}

pub fn heading(ranks: &Ranks) -> String {
    let (count, Ranks { measure, dims, .. }) = (ranks.datasets.len(), ranks);
    format!("Mean ranks over {count} data set{}, by {measure} in {dims}-D", if count == 1 { "" } else { "s" })
}

/// What the tests find.
pub fn finding(ranks: &Ranks) -> String {
    let (p, critical) = (p_value(ranks.friedman_p), ranks.critical_difference);
    match ranks.is_conclusive() {
        true => format!(
            "The methods differ (Friedman's test, p = {p}). Two do if their mean ranks are more than {critical:.2} apart (Nemenyi's test, 5% level)."
        ),
        false if ranks.friedman_p <= SIGNIFICANCE => {
            format!("Friedman's test gives p = {p}, which is unreliable on so few data sets.")
        }
        false => format!(
            "Friedman's test finds no difference between the methods (p = {p}), which does not show that there is none."
        ),
    }
}

/// The methods that one with this mean rank is shown to beat.
pub fn beaten(ranks: &Ranks, own: f64) -> Vec<&str> {
    let is_behind = |rank: f64| ranks.is_conclusive() && rank - own > ranks.critical_difference;
    ranks.mean_ranks.iter().filter(|(_, rank)| is_behind(**rank)).map(|(method, _)| method.as_str()).collect()
}

/// A test's cells under [`FOCUS_COLUMNS`].
pub fn focus_cells(ranks: &Ranks, test: &FocusTest) -> [String; 6] {
    let outcome = match ranks.is_conclusive() && test.p_holm <= SIGNIFICANCE {
        true if test.lead > 0.0 => "better",
        true => "worse",
        false => "cannot be told apart",
    };
    let [wins, ties, losses] = [test.wins, ranks.datasets.len() - test.wins - test.losses, test.losses]
        .map(|count| count.to_string());
    [test.method.clone(), wins, ties, losses, p_value(test.p_holm), outcome.into()]
}

/// For a paper's section on methods.
pub(crate) fn method(ranks: &Ranks, settings: &Settings) -> String {
    let focus = settings.focus.as_ref().filter(|_| !ranks.focus.is_empty()).map(|focus| {
        format!(", and {focus} was compared with each other method by two-sided z-tests of the mean ranks with the correction of Holm (1979)")
    });
    format!(
        "Following Demšar (2006), the methods were ranked on each data set by {} in {} dimensions. Their mean ranks were \
         compared by Friedman's test and Nemenyi's critical difference at the 5% level{}.",
        ranks.measure,
        ranks.dims,
        focus.unwrap_or_default()
    )
}

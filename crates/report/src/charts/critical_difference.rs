//! The critical difference diagram (Demšar 2006), with a row for each method so that long names fit.

use crate::draw::{DARK_GREY, Drawing, LIGHT_GREY, MethodStyles, TEXT_COLOUR, TextStyle, px, text_width};
use crate::words::{ranks, sentence, title};
use dimloss::study::Ranks;
use maud::html;

const ROW_HEIGHT: f64 = 19.0;
const BAR_GAP: f64 = 7.0;

/// The widest runs of methods that cannot be told apart, as the places of their first and last.
fn cliques(ranks: &Ranks) -> Vec<[usize; 2]> {
    let count = ranks.mean_ranks.len();
    let mut runs = Vec::from_iter(
        ranks
            .mean_ranks
            .values()
            .enumerate()
            .map(|(first, &own)| [first, count - 1 - ranks::beaten(ranks, own).len()]),
    );
    runs.dedup_by_key(|run| run[1]);
    runs.retain(|run| run[0] < run[1]);
    runs
}

pub(crate) fn diagram(ranks: &Ranks, focus: Option<&str>, styles: &MethodStyles, width: f64) -> Drawing {
    let (count, cliques) = (ranks.mean_ranks.len(), cliques(ranks));
    let label = |method: &str, rank: f64| format!("{} ({rank:.2})", title(method));
    let widest = ranks
        .mean_ranks
        .iter()
        .map(|(method, &rank)| text_width(&label(method, rank), 12.5))
        .fold(0.0, f64::max);
    let (left, right) = (widest.min(0.45 * width) + 18.0, width - 10.0);
    let x = |rank: f64| left + (right - left) * (rank - 1.0) / (count - 1) as f64;
    let (axis, first_row) = (50.0, 72.0 + BAR_GAP * cliques.len() as f64);
    let mut drawing = Drawing::new(width, first_row + ROW_HEIGHT * (count as f64 - 0.3));

    let critical = x(1.0 + ranks.critical_difference).min(right);
    let beyond = if ranks.critical_difference > (count - 1) as f64 { ", past the axis" } else { "" };
    drawing.text(
        [left, 11.0],
        &format!("critical difference {:.2}{beyond}", ranks.critical_difference),
        TextStyle::SMALL.within(width - left),
    );
    drawing.line([[left, 20.0], [critical, 20.0]], TEXT_COLOUR, None);
    [left, critical].into_iter().for_each(|end| drawing.line([[end, 16.0], [end, 24.0]], TEXT_COLOUR, None));
    drawing.line([[left, axis], [right, axis]], DARK_GREY, None);
    drawing.text([left - 14.0, axis - 8.0], "mean rank", TextStyle::SMALL.flush_right());
    for rank in (1..=count).step_by((22.0 * count as f64 / (right - left)) as usize + 1) {
        drawing.line([[x(rank as f64), axis - 4.0], [x(rank as f64), axis]], DARK_GREY, None);
        drawing.text([x(rank as f64), axis - 8.0], &rank.to_string(), TextStyle::SMALL.centred());
    }
    for (row, (method, &rank)) in ranks.mean_ranks.iter().enumerate() {
        let (y, style) =
            (first_row + ROW_HEIGHT * row as f64, TextStyle::PLAIN.flush_right().within(left - 14.0));
        drawing.line([[left - 10.0, y], [x(rank), y]], LIGHT_GREY, None);
        drawing.line([[x(rank), axis], [x(rank), y]], styles.of(method).colour(), None);
        drawing.text(
            [left - 14.0, y + 4.0],
            &label(method, rank),
            if focus == Some(method) { style.bold() } else { style },
        );
        drawing.add(html! { circle cx=(px(x(rank))) cy=(px(y)) r="4" fill=(styles.of(method).colour()) {} });
    }
    for (at, ends) in cliques.into_iter().enumerate() {
        let [from, to] = ends.map(|place| x(ranks.mean_ranks[place]));
        drawing.rectangle(
            [from - 3.0, axis + BAR_GAP * (at + 1) as f64],
            [to - from + 6.0, 3.5],
            TEXT_COLOUR,
        );
    }
    let notes: String = ranks.notes.iter().map(|note| format!(" Note: {}", sentence(note))).collect();
    drawing.with_title(&ranks::heading(ranks)).with_note(&format!(
        "A bar joins methods that cannot be told apart. {}{notes}",
        ranks::finding(ranks)
    ))
}

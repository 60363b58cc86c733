//! The plots of the published procedure (Gracia et al. 2014): stability, tests, mean losses and clusters.

use super::widths::PANEL_WIDTH;
use crate::draw::{
    Axis, Colour, DARK_GREY, Drawing, LIGHT_GREY, MethodStyles, Plot, TEXT_COLOUR, TextStyle, WHITE, legend,
    px, text_width,
};
use crate::words::number;
use dimloss::study::{MeanLoss, PaperAnalysis, SIGNIFICANCE};
use maud::html;

/// The width of the longest method's name in pixels, capped at `most`.
fn name_width(paper: &PaperAnalysis, most: f64) -> f64 {
    paper.wins.keys().map(|name| text_width(name, 12.0)).fold(20.0, f64::max).min(most)
}

/// Each curve's stability as a dot, in a row for each method.
pub(crate) fn stability(paper: &PaperAnalysis, styles: &MethodStyles, width: f64) -> Drawing {
    let (room, axis) = (name_width(paper, 0.35 * width), Axis::linear("", -1.0, 1.0));
    let (left, right, bottom) = (room + 12.0, width - 62.0, 20.0 + 26.0 * paper.wins.len() as f64);
    let place = |value: f64| left + (right - left) * axis.fraction(value);
    let mut drawing = Drawing::new(width, bottom + 40.0);
    for (value, label) in &axis.ticks {
        drawing.line([[place(*value), 18.0], [place(*value), bottom]], LIGHT_GREY, None);
        drawing.text([place(*value), bottom + 14.0], label, TextStyle::SMALL.centred());
    }
    drawing.text([left.midpoint(right), bottom + 31.0], "stability", TextStyle::PLAIN.centred());
    drawing.text([width, 12.0], "kept", TextStyle::SMALL.flush_right());
    for (row, method) in paper.wins.keys().enumerate() {
        let (y, colour) = (33.0 + 26.0 * row as f64, styles.of(method).colour());
        let curves: Vec<_> = paper.curves.iter().filter(|curve| &curve.method == method).collect();
        drawing.text([room, y + 4.0], method, TextStyle::PLAIN.flush_right().within(room));
        let kept = curves.iter().filter(|curve| curve.kept).count();
        drawing.text([width, y + 4.0], &format!("{kept}/{}", curves.len()), TextStyle::SMALL.flush_right());
        drawing.add(html! {
            g stroke=(colour) stroke-width="0.8" opacity="0.8" {
                @for (at, curve) in curves.iter().enumerate() {
                    @if let Some(stability) = curve.stability {
                        circle cx=(px(place(stability))) cy=(px(y - 8.0 + 16.0 * (at as f64 * 0.618).fract())) r="2.2"
                            fill=(if curve.kept { colour } else { WHITE }) {}
                    }
                }
            }
        });
    }
    if let Some(threshold) = paper.threshold {
        drawing.line([[place(threshold), 16.0], [place(threshold), bottom]], TEXT_COLOUR, Some("5 3"));
        let label = format!("threshold {}", number(threshold, 2));
        drawing.text([place(threshold).min(width - 76.0), 12.0], &label, TextStyle::OVERLAID.centred());
    }
    drawing.with_note("Each dot is a curve: filled if it is kept, hollow if it is dropped.")
}

/// A p-value in three or four characters, never rounded across the significance level.
fn p_value(p: f64) -> String {
    match p {
        ..0.001 => "<.001".into(),
        ..=SIGNIFICANCE => format!("{p:.3}").replacen("0.", ".", 1),
        ..0.1 => format!("{:.3}", p.max(0.051)).replacen("0.", ".", 1),
        _ => format!("{p:.2}").replacen("0.", ".", 1),
    }
}

/// The matrix of p-values between methods, with the wins of each.
pub(crate) fn tests(paper: &PaperAnalysis) -> Drawing {
    let mut methods: Vec<(&String, &usize)> = paper.wins.iter().collect();
    methods.sort_by_key(|&(_, wins)| std::cmp::Reverse(wins));
    let (room, [wide, high]) = (name_width(paper, 160.0), [40.0, 24.0]);
    let (left, top) = (room + 8.0, 0.72 * room + 18.0);
    let right = left + wide * methods.len() as f64;
    let mut drawing = Drawing::new(
        (right + (0.72 * room - 10.0).max(46.0)).max(PANEL_WIDTH),
        top + high * methods.len() as f64 + 8.0,
    );
    drawing.text([right + 24.0, top - 6.0], "wins", TextStyle::SMALL.centred());
    for (row, &(a, wins)) in methods.iter().enumerate() {
        let y = top + high * row as f64;
        drawing.text([room, y + 16.0], a, TextStyle::PLAIN.flush_right().within(room));
        drawing.text(
            [left + wide * (row as f64 + 0.4), top - 6.0],
            a,
            TextStyle::PLAIN.rotated(-45.0).within(room),
        );
        drawing.text([right + 24.0, y + 16.0], &wins.to_string(), TextStyle::TITLE.centred());
        for (column, &(b, _)) in methods.iter().enumerate().filter(|&(column, _)| column != row) {
            let p = paper.tests.iter().find(|test| &test.a == a && &test.b == b).map(|test| test.p);
            let (fill, ink) = if p.is_some_and(|p| p <= SIGNIFICANCE) {
                (Colour(0x1f5fa8), WHITE)
            } else {
                (Colour(0xf1f3f5), DARK_GREY)
            };
            let x = left + wide * column as f64;
            drawing.rectangle([x + 0.5, y + 0.5], [wide - 1.0, high - 1.0], fill);
            drawing.text(
                [x + wide / 2.0, y + 16.0],
                &p.map_or("–".into(), p_value),
                TextStyle::SMALL.centred().coloured(ink),
            );
        }
    }
    drawing.with_note(
        "A small p-value says that the row's method loses less than the column's. Blue is a win, at 0.05 or less. \
         A dash means that one of them has no kept curve.",
    )
}

/// The mean losses of the `chosen` methods, on an axis that would hold every method's.
fn loss_profiles(
    paper: &PaperAnalysis,
    chosen: &[&MeanLoss],
    styles: &MethodStyles,
    [width, height]: [f64; 2],
) -> Drawing {
    let losses = || paper.mean_loss.iter().flat_map(|profile| profile.loss).flatten();
    let y = Axis::rounded(
        "mean loss on kept curves",
        losses().fold(0.0, f64::min),
        losses().fold(0.01, f64::max),
    );
    let [first, second] = paper.low_dims.map(|dims| dims.to_string());
    let mut plot =
        Plot::new(width, height, Axis::categorical("dimensions", &[&first, &second, "intrinsic", "top"]), y);
    for profile in chosen {
        let points = profile.loss.iter().enumerate().filter_map(|(at, loss)| Some([at as f64, (*loss)?]));
        plot.curve(&profile.method, styles.of(&profile.method), &[points.collect()]);
    }
    let names: Vec<&str> = chosen.iter().map(|profile| profile.method.as_str()).collect();
    plot.drawing.above(&legend(width, &names, styles))
}

pub(crate) fn mean_loss(paper: &PaperAnalysis, styles: &MethodStyles, width: f64) -> Option<Drawing> {
    let (mut known, absent): (Vec<&MeanLoss>, Vec<&MeanLoss>) =
        paper.mean_loss.iter().partition(|profile| profile.loss.iter().any(Option::is_some));
    known.sort_by(|a, b| b.loss[0].unwrap_or(0.0).total_cmp(&a.loss[0].unwrap_or(0.0)));
    let absent: Vec<&str> = absent.iter().map(|profile| profile.method.as_str()).collect();
    let mut note = String::from(
        "Each method is averaged over its own kept curves, which may be of other data sets and measures than the next one's. Each point is at the nearest dimension that was run.",
    );
    note.extend((!absent.is_empty()).then(|| format!(" No kept curve: {}.", absent.join(", "))));
    (!known.is_empty()).then(|| loss_profiles(paper, &known, styles, [width, 340.0]).with_note(&note))
}

pub(crate) fn clusters(paper: &PaperAnalysis, styles: &MethodStyles) -> Vec<Drawing> {
    let panel = |(members, place): (&Vec<String>, usize)| {
        let own: Vec<&MeanLoss> =
            paper.mean_loss.iter().filter(|profile| members.contains(&profile.method)).collect();
        let title = format!("Cluster {place}{}", if members.len() == 1 { ": an outlier" } else { "" });
        loss_profiles(paper, &own, styles, [PANEL_WIDTH, 200.0]).with_title(&title)
    };
    paper.clusters.iter().zip(1..).map(panel).collect()
}

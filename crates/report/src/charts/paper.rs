//! The plots of the published procedure (Gracia et al. 2014): stability, tests, mean losses and clusters.

use super::p_values::p_values;
use crate::draw::{
    Axis, Drawing, LIGHT_GREY, MethodStyles, Plot, TEXT_COLOUR, TextStyle, WHITE, legend, px, text_width,
};
use crate::words::{kept_curves, number};
use dimloss::study::{CurveSummary, MeanLoss, PaperAnalysis};
use maud::html;

/// What the procedure does with a curve.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Kept,
    /// Stability counts a level stretch as nothing, so this befalls the curves that are soon perfect.
    DroppedWithoutFalling,
    Dropped,
}

impl Fate {
    /// `None` where the method has too few points to make a curve.
    pub fn of(curve: &CurveSummary) -> Option<Self> {
        match (curve.kept, curve.not_falling) {
            (true, _) => Some(Self::Kept),
            (false, Some(1.0)) => Some(Self::DroppedWithoutFalling),
            (false, share) => share.map(|_| Self::Dropped),
        }
    }
}

/// The width of the longest method's name in pixels, capped at `most`.
fn name_width(paper: &PaperAnalysis, most: f64) -> f64 {
    paper.wins.keys().map(|name| text_width(name, 12.0)).fold(20.0, f64::max).min(most)
}

/// Each curve's stability as a dot, in a row for each method.
pub(crate) fn stability(paper: &PaperAnalysis, styles: &MethodStyles, width: f64) -> Drawing {
    let (room, axis) = (name_width(paper, 0.35 * width), Axis::linear("", -1.0, 1.0));
    let (left, right, bottom) = (room + 12.0, width - 66.0, 20.0 + 26.0 * paper.wins.len() as f64);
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
        let curves = paper.curves.iter().filter(|curve| &curve.method == method);
        drawing.text([room, y + 4.0], method, TextStyle::PLAIN.flush_right().within(room));
        drawing.text([width, y + 4.0], &kept_curves(paper, method), TextStyle::SMALL.flush_right());
        drawing.add(html! {
            g stroke=(colour) stroke-width="0.8" opacity="0.8" {
                @for (at, curve) in curves.enumerate() {
                    @if let Some(stability) = curve.stability {
                        @let [x, y] = [px(place(stability)), px(y - 8.0 + 16.0 * (at as f64 * 0.618).fract())];
                        @if Fate::of(curve) == Some(Fate::DroppedWithoutFalling) {
                            path d={ "M" (x) " " (y) "m-2.2-2.2 4.4 4.4m0-4.4-4.4 4.4" } {}
                        } @else {
                            circle cx=(x) cy=(y) r="2.2" fill=(if curve.kept { colour } else { WHITE }) {}
                        }
                    }
                }
            }
        });
    }
    if let Some(threshold) = paper.threshold {
        drawing.line([[place(threshold), 16.0], [place(threshold), bottom]], TEXT_COLOUR, Some("5 3"));
        let label = format!("threshold {}", number(threshold, 2));
        drawing.text([place(threshold).min(width - 80.0), 12.0], &label, TextStyle::OVERLAID.centred());
    }
    drawing.with_note("Each mark is a curve. A filled dot is kept. A hollow one is dropped, and falls somewhere. A cross is dropped \
         though it never falls: the procedure drops a curve that levels off, even at a perfect 1. A curve whose quality \
         leaves the range from 0 to 1 is dropped on either side of the threshold.")
}

/// The matrix of p-values between methods, those with the most wins first.
pub(crate) fn tests(paper: &PaperAnalysis) -> Drawing {
    let mut methods: Vec<&str> = paper.wins.keys().map(String::as_str).collect();
    methods.sort_by_key(|&method| std::cmp::Reverse(paper.wins[method]));
    let p = |a: &str, b: &str| paper.tests.iter().find(|test| test.a == a && test.b == b).map(|test| test.p);
    let note = "Rank-sum tests on kept curves, uncorrected. Their losses are not independent, so the p-values only \
                describe. A dash means that one of the two has no kept curve.";
    p_values(&methods, p, note)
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
        "Each method is averaged over its own kept curves, which may be of other data sets and measures than the next one's. Each point is at the nearest dimension that was run. The intrinsic dimension differs between data sets, and may be under 3.",
    );
    note.extend((!absent.is_empty()).then(|| format!(" No kept curve: {}.", absent.join(", "))));
    (!known.is_empty()).then(|| loss_profiles(paper, &known, styles, [width, 340.0]).with_note(&note))
}

pub(crate) fn clusters(paper: &PaperAnalysis, styles: &MethodStyles, width: f64) -> Vec<Drawing> {
    let panel = |(members, place): (&Vec<String>, usize)| {
        let own: Vec<&MeanLoss> =
            paper.mean_loss.iter().filter(|profile| members.contains(&profile.method)).collect();
        let title = format!("Cluster {place}{}", if members.len() == 1 { ": an outlier" } else { "" });
        loss_profiles(paper, &own, styles, [width, 200.0]).with_title(&title)
    };
    paper.clusters.iter().zip(1..).map(panel).collect()
}

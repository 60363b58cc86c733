//! Legends and colour scales.

use super::colour::{Colour, TEXT_COLOUR};
use super::drawing::{Drawing, TextStyle, path_data, px, text_width};
use super::method_styles::MethodStyles;
use crate::words::title;
use maud::{Markup, html};

/// Sets names in rows, each after a symbol that is `indent` wide. `item` draws a symbol and its name,
/// given their index, their position and the name as SVG.
fn wrapped_legend(
    width: f64,
    indent: f64,
    names: &[&str],
    item: impl Fn(usize, [f64; 2], Markup) -> Markup,
) -> Drawing {
    let (mut drawing, mut x, mut y) = (Drawing::new(width, 0.0), 0.0, 10.0);
    let shown = TextStyle::PLAIN.within(width - indent).shortened(names);
    for (at, (name, shown)) in names.iter().zip(&shown).enumerate() {
        let room = text_width(shown, 12.0);
        if x + indent + room > width + 0.01 {
            (x, y) = (0.0, y + 19.0);
        }
        drawing.add(item(at, [x, y], TextStyle::PLAIN.render_as([x + indent, y + 4.0], name, shown)));
        (x, drawing.height) = (x + indent + room + 14.0, y + 13.0);
    }
    drawing
}

pub(crate) fn legend(width: f64, names: &[&str], styles: &MethodStyles) -> Drawing {
    let titles: Vec<String> = names.iter().map(|name| title(name)).collect();
    wrapped_legend(width, 30.0, &Vec::from_iter(titles.iter().map(String::as_str)), |at, [x, y], text| {
        let style = styles.of(names[at]);
        html! {
            g data-method=(names[at]) {
                path d=(path_data([[x, y], [x + 26.0, y]])) stroke=(style.colour()) stroke-width="1.7"
                    stroke-dasharray=[style.dashes()] {}
                (style.markers([[x + 13.0, y]]))
                (text)
            }
        }
    })
}

/// The legend of a plot's level lines, each a name and its dashes. A label on the line would cover points.
pub(crate) fn level_legend(width: f64, levels: &[(String, &str)]) -> Drawing {
    wrapped_legend(
        width,
        30.0,
        &Vec::from_iter(levels.iter().map(|(name, _)| name.as_str())),
        |at, [x, y], text| {
            html! { path d=(path_data([[x, y], [x + 26.0, y]])) stroke=(TEXT_COLOUR) stroke-dasharray=(levels[at].1) {} (text) }
        },
    )
}

pub(crate) fn swatches(width: f64, names: &[&str], colours: &[Colour]) -> Drawing {
    wrapped_legend(width, 15.0, names, |at, [x, y], text| {
        html! { circle cx=(px(x + 6.0)) cy=(y) r="5.5" fill=(colours[at]) stroke="#8b939e" stroke-width="0.5" {} (text) }
    })
}

/// A strip of colours under a title. Each label has its place along the strip, from 0 to 1.
pub(crate) fn colour_bar(width: f64, title: &str, colours: &[Colour], labels: &[(f64, String)]) -> Drawing {
    let (mut drawing, length) = (Drawing::new(width, 46.0), width.min(320.0) - 16.0);
    drawing.text([8.0, 12.0], title, TextStyle::SMALL.within(width - 8.0));
    let step = length / colours.len() as f64;
    for (at, &colour) in colours.iter().enumerate() {
        drawing.rectangle([8.0 + step * at as f64, 18.0], [step + 0.3, 10.0], colour);
    }
    for (place, label) in labels {
        drawing.text([8.0 + length * place, 41.0], label, TextStyle::SMALL.centred());
    }
    drawing
}

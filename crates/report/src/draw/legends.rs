//! Legends and colour scales.

use super::colour::Colour;
use super::drawing::{Drawing, TextStyle, path_data, px, text_width};
use super::method_styles::MethodStyles;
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
    for (at, name) in names.iter().enumerate() {
        let room = text_width(name, 12.0).min(width - indent);
        if x + indent + room > width + 0.01 {
            (x, y) = (0.0, y + 19.0);
        }
        drawing.add(item(at, [x, y], TextStyle::PLAIN.within(room).render([x + indent, y + 4.0], name)));
        (x, drawing.height) = (x + indent + room + 14.0, y + 13.0);
    }
    drawing
}

pub(crate) fn legend(width: f64, names: &[&str], styles: &MethodStyles) -> Drawing {
    wrapped_legend(width, 30.0, names, |at, [x, y], text| {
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

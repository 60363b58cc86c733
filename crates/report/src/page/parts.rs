//! Pieces of HTML that several sections use.

use crate::charts::PANEL;
use crate::draw::Drawing;
use maud::{Markup, Render, html};

/// The width of a chart that has a line of the page to itself.
const LINE: f64 = 880.0;

/// A menu whose values count from 0.
pub(super) fn select(id: &str, label: &str, options: impl Iterator<Item: Render>) -> Markup {
    html! {
        label {
            span { (label) }
            select id=(id) autocomplete="off" {
                @for (at, text) in options.enumerate() { option value=(at) { (text) } }
            }
        }
    }
}

/// Shows the one of `views` that the menu `id` picks.
pub(super) fn stage<'a>(id: &str, views: impl Iterator<Item = &'a Markup>) -> Markup {
    html! { div data-stage=(id) { div {} @for view in views { template { (view) } } } }
}

/// A menu of named views, over the chosen one.
pub(super) fn switch(id: &str, label: &str, views: &[(String, Markup)]) -> Markup {
    html! {
        div.controls hidden[views.len() < 2] { (select(id, label, views.iter().map(|view| &view.0))) }
        (stage(id, views.iter().map(|view| &view.1)))
    }
}

/// A chart drawn for a laptop and again for a phone, where shrinking it would make its text too small.
pub(super) fn fitted(label: &str, draw: impl Fn(f64) -> Option<Drawing>) -> Option<Markup> {
    let (wide, narrow) = (draw(LINE)?, draw(PANEL)?);
    Some(html! { div.wide { (wide.svg(label, 2.0)) } div.narrow { (narrow.svg(label, 2.0)) } })
}

pub(super) fn panels(label: &str, drawings: &[Drawing]) -> Markup {
    html! { div.panels { @for drawing in drawings { (drawing.svg(label, 2.0)) } } }
}

/// Text that a button copies.
pub(super) fn copyable(text: Markup) -> Markup {
    html! { div.copyable { (text) button type="button" data-copy { "Copy" } } }
}

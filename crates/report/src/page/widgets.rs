//! Pieces of HTML that several sections use.

use crate::charts::PANEL_WIDTH;
use crate::draw::Drawing;
use maud::{Markup, Render, html};

/// The width of a chart that spans the page.
const PAGE_WIDTH: f64 = 880.0;

/// A drop-down menu. Each option's value is its index.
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

/// An element that shows whichever of `views` is picked in the menu with this `id`.
pub(super) fn view_slot<'a>(id: &str, views: impl Iterator<Item = &'a Markup>) -> Markup {
    html! { div data-menu=(id) { div {} @for view in views { template { (view) } } } }
}

/// A drop-down menu of the views' names, with the picked view below it.
pub(super) fn view_picker(id: &str, label: &str, views: &[(String, Markup)]) -> Markup {
    html! {
        div.controls hidden[views.len() < 2] { (select(id, label, views.iter().map(|view| &view.0))) }
        (view_slot(id, views.iter().map(|view| &view.1)))
    }
}

/// A chart drawn for a laptop and again for a phone, where shrinking it would make its text too small.
pub(super) fn responsive(label: &str, draw: impl Fn(f64) -> Option<Drawing>) -> Option<Markup> {
    let (wide, narrow) = (draw(PAGE_WIDTH)?, draw(PANEL_WIDTH)?);
    Some(html! { div.wide { (wide.svg(label, 2.0)) } div.narrow { (narrow.svg(label, 2.0)) } })
}

pub(super) fn panels(label: &str, drawings: &[Drawing]) -> Markup {
    html! { div.panels { @for drawing in drawings { (drawing.svg(label, 2.0)) } } }
}

/// Text with a button that copies it.
pub(super) fn copyable(text: Markup) -> Markup {
    html! { div.copyable { (text) button type="button" data-copy { "Copy" } } }
}

//! Pieces of HTML that several sections use.

use crate::charts::PANEL_WIDTH;
use crate::draw::Drawing;
use dimloss::diagnosis::MapDiagnosis;
use maud::{Markup, Render, html};

/// The width of a chart that spans the page.
const PAGE_WIDTH: f64 = 880.0;

/// What the page's menus and its address call a map.
pub(super) fn map_title(map: &MapDiagnosis) -> String {
    format!("{} in {}-D", map.name, map.dims)
}

/// A drop-down menu.
pub(super) fn select(id: &str, label: &str, options: impl Iterator<Item: Render>) -> Markup {
    html! {
        span.menu {
            label for=(id) { (label) }
            select id=(id) autocomplete="off" { @for text in options { option { (text) } } }
        }
    }
}

/// A drop-down menu of the views' names, with the picked view below it. `id` names a part of the script's state.
pub(super) fn view_picker(id: &str, label: &str, views: &[(String, Markup)]) -> Markup {
    html! {
        div.picker hidden[views.len() < 2] { (select(id, label, views.iter().map(|view| &view.0))) }
        div data-menu=(id) { div {} @for view in views { template { (view.1) } } }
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

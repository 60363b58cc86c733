//! What every page starts with.

use maud::{Markup, PreEscaped, html};

/// Makes the browser refuse to load anything from outside the page.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
const STYLESHEET: &str = include_str!("../../assets/page.css");

pub(super) fn head(subject: &str) -> Markup {
    html! {
        head {
            meta charset="utf-8";
            meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
            meta name="viewport" content="width=device-width, initial-scale=1";
            link rel="icon" href="data:,";
            title { (subject) " · dimloss" }
            style { (PreEscaped(STYLESHEET)) }
        }
    }
}

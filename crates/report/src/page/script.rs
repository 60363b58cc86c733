//! The page's script, joined from its modules.

macro_rules! modules {
    ($($name:literal),* $(,)?) => { &[$(include_str!(concat!("../../assets/", $name, ".js"))),*] };
}

/// Each module comes after those that it imports. They share one scope once they are joined.
const MODULES: &[&str] = modules! {
    "dom", "words", "remembered", "payload", "state", "address", "theme", "tooltip",
    "sections/menus", "sections/scores", "sections/charts", "sections/copy", "sections/print",
    "viewer/camera", "viewer/rows", "viewer/lasso", "viewer/scene", "viewer/selection", "viewer/download",
    "viewer/pixels", "viewer/webgl", "viewer/dots", "viewer/anchors", "viewer/names", "viewer/marks",
    "viewer/gestures", "viewer/pane", "viewer/thumbnails", "viewer/legend", "viewer/toolbar",
    "viewer/findings", "viewer/inspector", "viewer/viewer", "main",
};

/// Whether a line without its indent is an import or a comment. Code may follow a type's comment.
fn is_left_out(line: &str) -> bool {
    let is_whole_comment = line.split_once("*/").is_none_or(|(_, rest)| rest.trim().is_empty());
    ["import ", "// ", "/**", "* ", "*/"].iter().any(|start| line.starts_with(start)) && is_whole_comment
}

/// The modules without their imports, since a page in one file has nowhere to import them from. Comments
/// and indents go too, being a third of their size.
fn joined(modules: &[&str]) -> String {
    let lines = modules.iter().flat_map(|module| module.split_inclusive('\n')).map(str::trim_start);
    lines.filter(|line| !is_left_out(line)).collect()
}

pub(super) fn script() -> String {
    joined(MODULES)
}

/// The script of a page without maps.
pub(super) fn plain_script() -> String {
    joined(modules!("dom", "sections/copy", "plain"))
}

//! A figure as SVG, PNG or PDF.

use super::Figure;
use resvg::usvg::{self, fontdb};
use std::cell::OnceCell;

/// A PNG has this many pixels to one SVG pixel, which gives 288 to the inch.
const PNG_SCALE: f32 = 3.0;
/// A large figure's PNG is scaled down to stay within this many pixels.
const MAX_PIXELS: f32 = 4e7;

/// Why a figure could not be converted.
#[derive(Debug)]
pub enum ExportError {
    /// The system has no font, which PNG and PDF need.
    NoFont,
    Other(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
    Pdf,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
        }
    }
}

/// Converts figures to files' bytes. It loads the system's fonts once, for the first PNG or PDF.
#[derive(Default)]
pub struct Exporter {
    /// Holds `None` if the system has no font.
    options: OnceCell<Option<usvg::Options<'static>>>,
}

fn options_with_fonts() -> Option<usvg::Options<'static>> {
    let mut options = usvg::Options::default();
    let fonts = options.fontdb_mut();
    fonts.load_system_fonts();
    let families = ["DejaVu Sans", "Noto Sans", "FreeSans"].map(fontdb::Family::Name);
    let preferred = fonts.query(&fontdb::Query { families: &families, ..fontdb::Query::default() });
    let fallback =
        preferred.and_then(|id| fonts.face(id)).or(fonts.faces().next())?.families.first()?.0.clone();
    fonts.set_sans_serif_family(fallback);
    Some(options)
}

impl Exporter {
    pub fn export(&self, figure: &Figure, format: Format) -> Result<Vec<u8>, ExportError> {
        let failed = |cause: &dyn std::fmt::Display| ExportError::Other(cause.to_string());
        if format == Format::Svg {
            return Ok(figure.svg.clone().into_bytes());
        }
        let options = self.options.get_or_init(options_with_fonts).as_ref().ok_or(ExportError::NoFont)?;
        let tree = usvg::Tree::from_str(&figure.svg, options).map_err(|cause| failed(&cause))?;
        if format == Format::Pdf {
            let page = svg2pdf::PageOptions { dpi: 96.0 };
            return svg2pdf::to_pdf(&tree, svg2pdf::ConversionOptions::default(), page)
                .map_err(|cause| failed(&cause));
        }
        let (width, height) = (tree.size().width(), tree.size().height());
        let scale = PNG_SCALE.min((MAX_PIXELS / (width * height)).sqrt());
        let canvas = resvg::tiny_skia::Pixmap::new((scale * width) as u32, (scale * height) as u32);
        let mut canvas = canvas.ok_or_else(|| failed(&"it is too large"))?;
        resvg::render(&tree, usvg::Transform::from_scale(scale, scale), &mut canvas.as_mut());
        canvas.encode_png().map_err(|cause| failed(&cause))
    }
}

//! A figure as SVG, PNG or PDF.

use super::Figure;
use resvg::usvg::{self, fontdb};
use std::cell::OnceCell;

/// The pixels of an SVG file to the inch.
const SVG_DPI: f32 = 96.0;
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
    /// The format that a file's name promises.
    pub fn of_path(path: &std::path::Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Svg, Self::Png, Self::Pdf]
            .into_iter()
            .find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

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
            let page = svg2pdf::PageOptions { dpi: SVG_DPI };
            return svg2pdf::to_pdf(&tree, svg2pdf::ConversionOptions::default(), page)
                .map_err(|cause| failed(&cause));
        }
        let (width, height) = (tree.size().width(), tree.size().height());
        let scale = (figure.dpi / SVG_DPI).min((MAX_PIXELS / (width * height)).sqrt());
        let canvas =
            resvg::tiny_skia::Pixmap::new((scale * width).round() as u32, (scale * height).round() as u32);
        let mut canvas = canvas.ok_or_else(|| failed(&"it is too large"))?;
        canvas.fill(resvg::tiny_skia::Color::WHITE);
        resvg::render(&tree, usvg::Transform::from_scale(scale, scale), &mut canvas.as_mut());
        Ok(with_resolution(canvas.encode_png().map_err(|cause| failed(&cause))?, scale * SVG_DPI))
    }
}

/// Adds a `pHYs` chunk, without which a word processor guesses the picture's size.
fn with_resolution(mut png: Vec<u8>, dpi: f32) -> Vec<u8> {
    /// The length of a PNG's signature and of its header chunk, which must come first.
    const HEADER_BYTES: usize = 33;
    const IN_METRES: u8 = 1;
    let per_metre = ((dpi / 0.0254).round() as u32).to_be_bytes();
    let (kind, body) = (b"pHYs", [&per_metre[..], &per_metre, &[IN_METRES]].concat());
    let mut crc = flate2::Crc::new();
    crc.update(kind);
    crc.update(&body);
    let chunk = [&(body.len() as u32).to_be_bytes()[..], kind, &body, &crc.sum().to_be_bytes()].concat();
    png.splice(HEADER_BYTES..HEADER_BYTES, chunk);
    png
}

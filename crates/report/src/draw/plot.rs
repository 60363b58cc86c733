//! Two axes, and what is drawn between them.

use super::axis::Axis;
use super::colour::{Colour, DARK_GREY, LIGHT_GREY, TEXT_COLOUR};
use super::drawing::{Drawing, TextStyle, path_data, px, text_width};
use super::method_styles::MethodStyle;
use maud::html;
use std::collections::BTreeMap;

/// A curve of many points gets one marker in each stretch of this many pixels.
const MARKER_GAP: f64 = 64.0;

pub(crate) struct Plot {
    pub drawing: Drawing,
    x: Axis,
    y: Axis,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

impl Plot {
    pub fn new(width: f64, height: f64, x: Axis, y: Axis) -> Self {
        let labels = y.ticks.iter().map(|(_, label)| text_width(label, 11.0)).fold(20.0, f64::max);
        let (left, right, top, bottom) = (labels + 26.0, width - 16.0, 16.0, height - 42.0);
        let mut plot = Self {
            drawing: Drawing::new(width, height),
            x: x.clone(),
            y: y.clone(),
            left,
            right,
            top,
            bottom,
        };
        for (value, label) in &y.ticks {
            let level = plot.at([x.low, *value])[1];
            plot.drawing.line([[left, level], [right, level]], LIGHT_GREY, None);
            plot.drawing.text([left - 6.0, level + 4.0], label, TextStyle::SMALL.flush_right());
        }
        let mut taken = f64::MIN;
        for (value, label) in &x.ticks {
            let (place, half) = (plot.at([*value, y.low])[0], text_width(label, 11.0) / 2.0);
            plot.drawing.line([[place, bottom], [place, bottom + 4.0]], DARK_GREY, None);
            if place - half > taken {
                plot.drawing.text(
                    [place.min(width - half), bottom + 16.0],
                    label,
                    TextStyle::SMALL.centred(),
                );
                taken = place + half + 2.0;
            }
        }
        plot.drawing.line([[left, bottom], [right, bottom]], DARK_GREY, None);
        let title = TextStyle::PLAIN.centred();
        plot.drawing.text([left.midpoint(right), bottom + 33.0], &x.title, title.within(right - left + 30.0));
        plot.drawing.text([11.0, top.midpoint(bottom)], &y.title, title.rotated(-90.0).within(bottom + top));
        plot
    }

    /// Where a point in the axes' units lies in the drawing.
    pub fn at(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [
            self.left + (self.right - self.left) * self.x.fraction(x),
            self.bottom + (self.top - self.bottom) * self.y.fraction(y),
        ]
    }

    /// A horizontal line, with its label at the left or the right end.
    pub fn horizontal_line(&mut self, y: f64, label: &str, dashes: &str, on_right: bool) {
        let y = self.at([self.x.low, y])[1];
        self.drawing.line([[self.left, y], [self.right, y]], TEXT_COLOUR, Some(dashes));
        let (x, style) = if on_right {
            (self.right - 2.0, TextStyle::OVERLAID.flush_right())
        } else {
            (self.left + 3.0, TextStyle::OVERLAID)
        };
        self.drawing.text([x, y - 4.0], label, style);
    }

    /// A vertical line, with its label above the plot.
    pub fn vertical_line(&mut self, x: f64, label: &str) {
        let (x, half) = (self.at([x, self.y.low])[0], text_width(label, 11.0) / 2.0);
        self.drawing.line([[x, self.top - 3.0], [x, self.bottom]], DARK_GREY, Some("3 3"));
        let middle = x.max(half).min(self.drawing.width - half);
        self.drawing.text([middle, self.top - 6.0], label, TextStyle::SMALL.centred());
    }

    /// A line through `points`, with no markers.
    pub fn polyline(&mut self, points: &[[f64; 2]], colour: Colour, width: f64, dashes: Option<&str>) {
        let path = path_data(points.iter().map(|&point| self.at(point)));
        self.drawing.add(html! { path d=(path) fill="none" stroke=(colour) stroke-width=(width) stroke-dasharray=[dashes] {} });
    }

    /// A method's curve, which is broken between `segments`.
    pub fn curve(&mut self, name: &str, style: MethodStyle, segments: &[Vec<[f64; 2]>]) {
        let segments: Vec<Vec<[f64; 2]>> =
            segments.iter().map(|run| run.iter().map(|&point| self.at(point)).collect()).collect();
        let mut marked = Vec::new();
        for run in segments.iter().filter(|run| !run.is_empty()) {
            let stretch = |point: &[f64; 2]| (point[0] / MARKER_GAP + style.marker_offset()) as usize;
            let apart = run.chunk_by(|a, b| run.len() > 6 && stretch(a) == stretch(b));
            marked.extend(apart.map(|points| points[0]));
        }
        let path: String = segments.into_iter().map(path_data).collect();
        self.drawing.add(html! {
            g data-method=(name) {
                title { (name) }
                path d=(path) fill="none" stroke=(style.colour()) stroke-width="1.7" stroke-dasharray=[style.dashes()] {}
                (style.markers(marked))
            }
        });
    }

    /// Shades a band around a method's curve. Each of `spans` is an x, with the low and the high y there.
    pub fn band(&mut self, name: &str, style: MethodStyle, spans: &[(f64, [f64; 2])]) {
        let side = |side: usize| spans.iter().map(move |(x, ends)| [*x, ends[side]]);
        let path = path_data(side(0).chain(side(1).rev()).map(|point| self.at(point)));
        let stroke = (spans.len() == 1).then_some(style.colour());
        self.drawing.add(html! {
            g data-method=(name) { path d=(path) fill=(style.colour()) fill-opacity="0.2" stroke=[stroke] {} }
        });
    }

    /// Fills the grid whose cells have the edges `x` and `y`. `colours` is in row-major order.
    pub fn cells(&mut self, x: &[f64], y: &[f64], colours: &[Option<Colour>]) {
        let mut paths = BTreeMap::<Colour, String>::new();
        for (row, ends) in colours.chunks(x.len() - 1).zip(y.windows(2)) {
            let mut column = 0;
            for run in row.chunk_by(|a, b| a == b) {
                let [left, bottom] = self.at([x[column], ends[0]]).map(px);
                column += run.len();
                let [right, top] = self.at([x[column], ends[1]]).map(px);
                if let Some(colour) = run[0] {
                    *paths.entry(colour).or_default() += &format!("M{left} {top}H{right}V{bottom}H{left}z");
                }
            }
        }
        self.drawing.add(html! {
            @for (colour, path) in paths { path d=(path) fill=(colour) shape-rendering="crispEdges" {} }
        });
    }

    /// Writes a label in the plot's top left corner, and another in the bottom right.
    pub fn corners(&mut self, top_left: &str, bottom_right: &str) {
        self.drawing.text([self.left + 5.0, self.top + 14.0], top_left, TextStyle::OVERLAID);
        self.drawing.text(
            [self.right - 5.0, self.bottom - 7.0],
            bottom_right,
            TextStyle::OVERLAID.flush_right(),
        );
    }
}

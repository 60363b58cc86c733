//! Two axes, and what is drawn between them.

use super::axis::Axis;
use super::colour::{Colour, DARK_GREY, LIGHT_GREY, TEXT_COLOUR};
use super::drawing::{Drawing, TextStyle, path_data, px, text_width};
use super::method_styles::MethodStyle;
use maud::html;
use std::collections::BTreeMap;

/// A curve of many points gets one marker in each stretch of this many pixels.
const MARKER_GAP: f64 = 64.0;
/// The room for the title of an axis, in pixels.
const TITLE_ROOM: f64 = 20.0;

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
    /// An axis without a title takes no room for one.
    pub fn new(width: f64, height: f64, x: Axis, y: Axis) -> Self {
        let labels = y.ticks.iter().map(|(_, label)| text_width(label, 11.0)).fold(20.0, f64::max);
        let title_room = |axis: &Axis| if axis.title.is_empty() { 0.0 } else { TITLE_ROOM };
        let (left, right) = (labels + 6.0 + title_room(&y), width - 6.0 - title_room(&x) / 2.0);
        let (top, bottom) = (16.0, height - 22.0 - title_room(&x));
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
            let middle = place.min(width - half);
            plot.drawing.line([[place, bottom], [place, bottom + 4.0]], DARK_GREY, None);
            if middle - half > taken {
                plot.drawing.text([middle, bottom + 16.0], label, TextStyle::SMALL.centred());
                taken = middle + half + 2.0;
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

    pub fn horizontal_line(&mut self, y: f64, dashes: &str) {
        let y = self.at([self.x.low, y])[1];
        self.drawing.line([[self.left, y], [self.right, y]], TEXT_COLOUR, Some(dashes));
    }

    /// A vertical line, with its label above the plot.
    pub fn vertical_line(&mut self, x: f64, label: &str) {
        let (x, half) = (self.at([x, self.y.low])[0], text_width(label, 11.0) / 2.0);
        self.drawing.line([[x, self.top - 3.0], [x, self.bottom]], DARK_GREY, Some("3 3"));
        let middle = x.max(half).min(self.drawing.width - half);
        self.drawing.text([middle, self.top - 7.0], label, TextStyle::SMALL.centred());
    }

    /// An unseen vertical line at a number of dimensions, from which the page reads the curves' values.
    pub fn guide(&mut self, dims: usize) {
        let x = self.at([dims as f64, self.y.low])[0];
        self.drawing.add(html! { path d=(path_data([[x, self.top], [x, self.bottom]])) data-dims=(dims) {} });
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
}

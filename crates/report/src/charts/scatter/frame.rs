//! A scatter plot's two axes, on which a unit has the same length.

use crate::draw::geometry::{Point, Rect};
use crate::draw::{Axis, Drawing, TEXT_COLOUR, TextStyle, path_data, px};
use maud::html;

/// The greatest height of the frame, as a share of its width.
const MAX_ASPECT: f64 = 1.1;
const TICK_LENGTH: f64 = 3.0;
/// The room for an axis's title, in pixels.
const TITLE_ROOM: f64 = 16.0;
/// The room above and to the right of the frame, which a tick's label may reach into.
const MARGIN: f64 = 5.0;
const LINE_WIDTH: f64 = 0.7;

/// How much of a frame is left empty.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// What is free on each side of the points, as a share of their extent.
    pub padding: f64,
    /// The least height of the frame, as a share of its width.
    pub min_aspect: f64,
}

pub(super) struct Frame {
    /// The area of the points, in pixels.
    pub rect: Rect,
    axes: [Axis; 2],
    width: f64,
}

impl Frame {
    /// A frame that holds the `points`, with some `room` around them.
    pub fn new(points: &[Point], titles: &[String; 2], width: f64, room: Room) -> Self {
        let bounds = Rect::around(points.iter().copied());
        let [wide, high] = bounds.size();
        let margin =
            if wide.max(high) > 0.0 { room.padding * wide.max(high) } else { bounds.low[0].abs().max(1.0) };
        let [wide, high] = bounds.grown(margin).size();
        let aspect = (high / wide).clamp(room.min_aspect, MAX_ASPECT);
        let wide = wide.max(high / aspect);
        let shown = Rect::centred(bounds.centre(), [wide, wide * aspect]);
        let axes = [0, 1].map(|at| {
            let mut axis =
                Axis::with_ticks_for(wide.max(wide * aspect), &titles[at], shown.low[at], shown.high[at]);
            axis.ticks.iter_mut().for_each(|(_, label)| *label = label.replace('-', "−"));
            axis
        });
        let labels = axes[1].ticks.iter().map(|(_, label)| TextStyle::FINE.width(label)).fold(0.0, f64::max);
        let left = px(TITLE_ROOM + labels + 2.0 * TICK_LENGTH);
        let rect =
            Rect { low: [left, MARGIN], high: [width - MARGIN, MARGIN + aspect * (width - MARGIN - left)] };
        Self { rect, axes, width }
    }

    /// Where a point of the map lies in the drawing.
    pub fn at(&self, [x, y]: Point) -> Point {
        let [wide, high] = self.rect.size();
        [
            self.rect.low[0] + wide * self.axes[0].fraction(x),
            self.rect.high[1] - high * self.axes[1].fraction(y),
        ]
    }

    pub fn drawing(&self) -> Drawing {
        let (Rect { low: [left, top], high: [right, bottom] }, [x, y]) = (self.rect, &self.axes);
        let mut drawing = Drawing::new(self.width, bottom + 2.0 * TITLE_ROOM);
        let mut lines = path_data([[left, top], [right, top], [right, bottom], [left, bottom]]) + "z";
        let mut taken = f64::MIN;
        for (value, label) in &x.ticks {
            let (place, half) = (self.at([*value, y.low])[0], TextStyle::FINE.width(label) / 2.0);
            lines += &path_data([[place, bottom], [place, bottom + TICK_LENGTH]]);
            if place - half > taken && place + half < self.width {
                drawing.text([place, bottom + TICK_LENGTH + 10.0], label, TextStyle::FINE.centred());
                taken = place + half + 2.0;
            }
        }
        for (value, label) in &y.ticks {
            let level = self.at([x.low, *value])[1];
            lines += &path_data([[left - TICK_LENGTH, level], [left, level]]);
            drawing.text([left - TICK_LENGTH - 2.0, level + 3.3], label, TextStyle::FINE.flush_right());
        }
        drawing.add(
            html! { path.frame d=(lines) fill="none" stroke=(TEXT_COLOUR) stroke-width=(LINE_WIDTH) {} },
        );
        let (title, [middle, level]) = (TextStyle::SMALL.coloured(TEXT_COLOUR).centred(), self.rect.centre());
        drawing.text([middle, drawing.height - 4.0], &x.title, title.within(right - left));
        drawing.text([11.0, level], &y.title, title.rotated(-90.0).within(2.0 * level));
        drawing
    }
}

//! One map as a figure for a paper.

mod annotations;
mod colours;
mod frame;
mod points;

use crate::draw::Drawing;
use crate::draw::geometry::Point;
use annotations::Annotations;
pub use annotations::Arrow;
use colours::Key;
use dimloss::Column;
use frame::{Frame, Room};
use points::Points;

/// The space around the points. Any but the first is taken only to make room for more labels.
const ROOMS: [Room; 5] = [
    Room { padding: 0.04, min_aspect: 0.45 },
    Room { padding: 0.04, min_aspect: 1.0 },
    Room { padding: 0.1, min_aspect: 1.0 },
    Room { padding: 0.18, min_aspect: 1.0 },
    Room { padding: 0.3, min_aspect: 1.0 },
];

/// Two axes of a map, and what to show on them.
pub struct ScatterPlot {
    /// Each row's two coordinates.
    pub points: Vec<Point>,
    pub axis_titles: [String; 2],
    pub colour: Option<Column>,
    /// A name for each row, or none at all.
    pub names: Vec<String>,
    pub arrows: Vec<Arrow>,
    pub width_mm: f64,
}

impl ScatterPlot {
    /// The drawing, `width` pixels wide, and notes on what it leaves out.
    pub(crate) fn draw(&self, width: f64) -> (Drawing, Vec<String>) {
        let key = Key::new(self.colour.as_ref(), self.points.len());
        let arranged = |room: Room| {
            let frame = Frame::new(&self.points, &self.axis_titles, width, room);
            let points =
                Points::new(self.points.iter().map(|&point| frame.at(point)).collect(), &key.symbols, width);
            let annotations = Annotations::new(&frame, &points, &self.names, &self.arrows);
            (frame, points, annotations)
        };
        let mut best = arranged(ROOMS[0]);
        for &room in &ROOMS[1..] {
            if best.2.wants_room() {
                best =
                    std::cmp::min_by_key(best, arranged(room), |(.., annotations)| annotations.shortfall());
            }
        }
        let (frame, points, annotations) = best;
        let mut drawing = frame.drawing();
        drawing.add(points.render());
        drawing.add(annotations.render());
        let mut legend = Drawing::default();
        legend.place(&key.legend(width - frame.rect.low[0], points.has_shapes()), [frame.rect.low[0], 0.0]);
        (drawing.above(&legend), key.note.into_iter().chain(annotations.notes()).collect())
    }
}

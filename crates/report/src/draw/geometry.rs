//! Rectangles and line segments, in pixels.

pub(crate) type Point = [f64; 2];
pub(crate) type Segment = [Point; 2];

pub(crate) fn distance([ax, ay]: Point, [bx, by]: Point) -> f64 {
    (ax - bx).hypot(ay - by)
}

/// The point that lies `length` pixels from the segment's start, towards its end.
pub(crate) fn along([from, to]: Segment, length: f64) -> Point {
    let share = length / distance(from, to).max(f64::MIN_POSITIVE);
    [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}

pub(super) fn distance_to_segment(point: Point, [from, to]: Segment) -> f64 {
    let length = distance(from, to).max(f64::MIN_POSITIVE);
    let ahead = (point[0] - from[0]) * (to[0] - from[0]) + (point[1] - from[1]) * (to[1] - from[1]);
    distance(point, along([from, to], (ahead / length).clamp(0.0, length)))
}

pub(super) fn segments_cross(a: Segment, b: Segment) -> bool {
    let side = |[from, to]: Segment, [x, y]: Point| {
        (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0])
    };
    side(a, b[0]) * side(a, b[1]) < 0.0 && side(b, a[0]) * side(b, a[1]) < 0.0
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rect {
    /// The corner with the least x and y.
    pub low: Point,
    pub high: Point,
}

impl Rect {
    /// The smallest rectangle that holds the points.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let empty = Self { low: [f64::INFINITY; 2], high: [f64::NEG_INFINITY; 2] };
        points.into_iter().fold(empty, |Self { low, high }, point| Self {
            low: [0, 1].map(|axis| low[axis].min(point[axis])),
            high: [0, 1].map(|axis| high[axis].max(point[axis])),
        })
    }

    pub fn centred(centre: Point, size: [f64; 2]) -> Self {
        let [low, high] = [-0.5, 0.5].map(|side| [0, 1].map(|axis| centre[axis] + side * size[axis]));
        Self { low, high }
    }

    pub fn size(self) -> [f64; 2] {
        [0, 1].map(|axis| self.high[axis] - self.low[axis])
    }

    pub fn centre(self) -> Point {
        [0, 1].map(|axis| self.low[axis].midpoint(self.high[axis]))
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { low: self.low.map(|side| side - margin), high: self.high.map(|side| side + margin) }
    }

    /// The rectangle's nearest point to `point`, which is that point itself if it lies inside.
    pub(super) fn nearest(self, point: Point) -> Point {
        [0, 1].map(|axis| point[axis].max(self.low[axis]).min(self.high[axis]))
    }

    pub(super) fn holds(self, other: Self) -> bool {
        (0..2).all(|axis| self.low[axis] <= other.low[axis] && other.high[axis] <= self.high[axis])
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }

    pub(super) fn meets(self, segment: Segment) -> bool {
        let diagonals = [[self.low, self.high], [[self.low[0], self.high[1]], [self.high[0], self.low[1]]]];
        segment.iter().any(|&end| self.nearest(end) == end)
            || diagonals.iter().any(|&diagonal| segments_cross(diagonal, segment))
    }
}

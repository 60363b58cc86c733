//! Finds room for labels in a scatter plot, where none covers a marker, a line or another label.

use super::geometry::{Point, Rect, Segment, along, distance, distance_to_segment, segments_cross};
use std::collections::HashMap;
use std::f64::consts::TAU;

/// The side of the squares by which markers are looked up, in pixels.
const BUCKET_SIDE: f64 = 8.0;
/// The space between a label and whatever is next to it, in pixels.
const CLEARANCE: f64 = 1.0;
/// A label needs no leader if it is this many pixels nearer to its own point than to any other.
const CLEARLY_NEARER: f64 = 2.0;
/// How many directions are tried at each distance.
const DIRECTIONS: usize = 24;
/// The lengths of leader that are tried, in pixels.
const LEADER_LENGTHS: [f64; 11] = [6.0, 9.0, 13.0, 18.0, 24.0, 32.0, 42.0, 54.0, 70.0, 90.0, 120.0];
/// A longer leader than this cannot be followed to one marker among many.
const MAX_MARKER_LEADER: f64 = 55.0;

/// Where a label goes.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub rect: Rect,
    /// The line to what it names, unless it plainly belongs to that.
    pub leader: Option<Segment>,
}

/// The markers of a plot, which can be searched by position.
pub(crate) struct Markers {
    buckets: HashMap<[i32; 2], Vec<Point>>,
    /// How far a marker reaches from its centre.
    radius: f64,
}

fn bucket(point: Point) -> [i32; 2] {
    point.map(|coordinate| (coordinate / BUCKET_SIDE).floor() as i32)
}

impl Markers {
    pub fn new(centres: &[Point], radius: f64) -> Self {
        let mut buckets = HashMap::<_, Vec<Point>>::new();
        centres.iter().for_each(|&centre| buckets.entry(bucket(centre)).or_default().push(centre));
        Self { buckets, radius }
    }

    /// The centres in the buckets that `rect` touches.
    pub fn near(&self, rect: Rect) -> impl Iterator<Item = &Vec<Point>> {
        let ([left, top], [right, bottom]) = (bucket(rect.low), bucket(rect.high));
        (left..=right).flat_map(move |x| (top..=bottom).filter_map(move |y| self.buckets.get(&[x, y])))
    }

    /// The centres that are less than `reach` from `rect`.
    fn within(&self, reach: f64, rect: Rect) -> impl Iterator<Item = Point> {
        let near = self.near(rect.grown(reach)).flatten().copied();
        near.filter(move |&centre| distance(centre, rect.nearest(centre)) < reach)
    }
}

/// Places labels one by one. Each takes the nearest room that the earlier ones have left.
#[derive(Clone)]
pub(crate) struct Labeller<'a> {
    frame: Rect,
    markers: &'a Markers,
    arrows: &'a [Segment],
    placed: Vec<Placement>,
}

impl<'a> Labeller<'a> {
    pub fn new(frame: Rect, markers: &'a Markers, arrows: &'a [Segment]) -> Self {
        Self { frame: frame.grown(-CLEARANCE), markers, arrows, placed: Vec::new() }
    }

    /// Labels the marker at `centre`, to its right if there is room.
    pub fn label_marker(&mut self, centre: Point, size: [f64; 2]) -> Option<Placement> {
        let (markers, radius) = (self.markers, self.markers.radius);
        let is_other = |&other: &Point| distance(other, centre) > radius;
        let is_clear = |placement: &Placement| match placement.leader {
            None => !markers
                .within(radius + CLEARANCE + 1.5 * CLEARLY_NEARER, placement.rect)
                .any(|other| other != centre),
            Some(leader) => {
                let passed = markers.within(radius, Rect::around(leader)).filter(is_other);
                let mut gaps = passed.map(|other| distance_to_segment(other, leader));
                distance(leader[0], leader[1]) <= MAX_MARKER_LEADER && gaps.all(|gap| gap > radius)
            }
        };
        self.place(centre, radius, 0.0, size, is_clear)
    }

    /// Labels an arrow, beyond its tip if there is room. Its leader may pass over markers.
    pub fn label_arrow(&mut self, [tail, tip]: Segment, size: [f64; 2]) -> Option<Placement> {
        let arrows = self.arrows;
        let is_clear = |&Placement { rect, leader }: &Placement| {
            let gap = |point: Point| distance(point, rect.nearest(point));
            leader.is_some()
                || arrows
                    .iter()
                    .all(|&[_, other]| other == tip || gap(other) > gap(tip) + 2.0 * CLEARLY_NEARER)
        };
        self.place(tip, 1.0, (tip[1] - tail[1]).atan2(tip[0] - tail[0]), size, is_clear)
    }

    /// Tries ever longer leaders from the disc at `anchor`, and for each the directions nearest to `angle` first.
    fn place(
        &mut self,
        anchor: Point,
        radius: f64,
        angle: f64,
        size: [f64; 2],
        is_clear: impl Fn(&Placement) -> bool,
    ) -> Option<Placement> {
        let candidate = |leader: Option<f64>, turn: usize| {
            let steps = turn.div_ceil(2) as f64 * if turn.is_multiple_of(2) { 1.0 } else { -1.0 };
            let (sin, cos) = (angle + TAU * steps / DIRECTIONS as f64).sin_cos();
            let (gap, longer) = (radius + leader.unwrap_or(1.5 * CLEARANCE), sin.abs().max(cos.abs()));
            let centre =
                [0, 1].map(|axis| anchor[axis] + [cos, sin][axis] * (gap + size[axis] / 2.0 / longer));
            let rect = Rect::centred(centre, size);
            let end = rect.nearest(anchor);
            Placement { rect, leader: leader.map(|_| [along([anchor, end], radius), end]) }
        };
        let leaders = std::iter::once(None).chain(LEADER_LENGTHS.map(Some));
        let mut candidates =
            leaders.flat_map(|leader| (0..DIRECTIONS).map(move |turn| candidate(leader, turn)));
        let found = candidates.find(|placement| self.has_room_for(placement) && is_clear(placement))?;
        self.placed.push(found);
        Some(found)
    }

    fn has_room_for(&self, &Placement { rect, leader }: &Placement) -> bool {
        let padded = rect.grown(CLEARANCE);
        let collides = |other: &Placement| {
            padded.overlaps(other.rect.grown(CLEARANCE / 2.0))
                || other.leader.is_some_and(|theirs| padded.meets(theirs))
                || leader.is_some_and(|own| other.rect.grown(CLEARANCE).meets(own))
                || leader.zip(other.leader).is_some_and(|(own, theirs)| segments_cross(own, theirs))
        };
        self.frame.holds(rect)
            && self.markers.within(self.markers.radius + CLEARANCE, rect).next().is_none()
            && !self.arrows.iter().any(|&arrow| padded.meets(arrow))
            && !self.placed.iter().any(collides)
    }
}

//! The gap index: whether the empty areas of a map are as large in the data.

use super::info::Definition::Plain;
use super::info::{MeasureInfo, SIMULATED, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use super::memory::Workspace;
use crate::error::{Result, ensure};
use crate::space::Space;
use delaunator::{Point, triangulate};

pub(super) const GAP_INDEX: MeasureInfo = MeasureInfo {
    id: "gap_index",
    meaning: "How much the triangles between a 2-D map's points are stretched or squeezed, large ones counting most.",
    cost: "n log n",
    source: "Ros, Arleo & Paulovich 2026",
    peers: Some("ZADU calls it gi. Where four points lie on a circle, it may draw other triangles."),
    kind: ValueKind::Loss,
    workspace: Workspace::Triangles,
    definition: Plain(gap_index),
    ..SIMULATED
};

/// A triangle with less than this share of the area counts for less, as in the authors' code.
const LEAST_SHARE: f64 = 1e-6;

fn gap_index(input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
    let map = input.map.values();
    ensure!(map.columns() == 2, "it needs a map of 2 dimensions, not {}", map.columns());
    // The triangulation's tolerance is absolute, and a power of two rounds nothing.
    let scale = (-map.spread().max(1e-300).log2().ceil()).exp2();
    let point = |row: usize| Point {
        x: (map[(row, 0)] - map[(0, 0)]) * scale,
        y: (map[(row, 1)] - map[(0, 1)]) * scale,
    };
    let corners = triangulate(&Vec::from_iter((0..map.rows()).map(point))).triangles;
    ensure!(!corners.is_empty(), "the map's points lie on one line");
    let (data, map) = (area_shares(input.data, &corners)?, area_shares(input.map, &corners)?);
    let (mut deformed, mut total) = (0.0, 0.0);
    for (data, map) in data.into_iter().zip(map) {
        let larger = data.max(map);
        (deformed, total) =
            (deformed + (data - map).abs() * larger / larger.max(LEAST_SHARE), total + larger);
    }
    Ok(MeasureOutput::of(deformed / total))
}

/// Each triangle's share of their area, by Heron's formula.
fn area_shares(space: &Space, corners: &[usize]) -> Result<Vec<f64>> {
    let next = |at: usize| at / 3 * 3 + (at + 1) % 3;
    let sides = space.distances_of(&Vec::from_iter(0..corners.len()), |&at| (corners[at], corners[next(at)]));
    let longest = sides.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let area = |sides: &[f64; 3]| {
        let [a, b, c] = sides.map(|side| side / longest);
        ((a + b + c) * (b + c - a) * (a + c - b) * (a + b - c)).max(0.0).sqrt()
    };
    let areas = Vec::from_iter(sides.as_chunks().0.iter().map(area));
    let total: f64 = areas.iter().sum();
    // Rounding gives a flat triangle an area of about the root of the last digit.
    ensure!(areas.iter().any(|&area| area > 1e-7), "the triangles have no area, in the data or in the map");
    Ok(areas.into_iter().map(|area| area / total).collect())
}

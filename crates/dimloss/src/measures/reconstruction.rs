//! Measures of how much of the data can be rebuilt from the map.

use super::facts::{Facts, Vote};
use super::info::Definition::Plain;
use super::info::{GLOBAL, MeasureInfo, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use super::memory::Workspace;
use crate::error::{Because, Result};
use crate::numeric::linalg::{product, squared_distance, svd, view};

pub(super) const RECONSTRUCTION_ERROR: MeasureInfo = MeasureInfo {
    id: "reconstruction_error",
    meaning: "The share of the data's variance that the method's own inverse cannot rebuild.",
    range: "from 0",
    cost: "n D d",
    source: "Lee & Verleysen 2007",
    peers: Some("dimRed reports a root mean square error for each cell."),
    kind: ValueKind::Loss,
    facts: Facts { vote: Vote::As("linear_reconstruction_error"), ..Facts::NONE },
    workspace: Workspace::Copies(3),
    definition: Plain(|input, _| {
        let inverted = input.parametric.and_then(|parametric| {
            Some((parametric, parametric.inverse_transform(input.map.values(), input.run)?))
        });
        let (parametric, rebuilt) =
            inverted.because("the map comes with no inverse; linear_reconstruction_error suits any map")?;
        let seen = parametric.centering.apply(input.data.coordinates()?, input.run);
        Ok(MeasureOutput::of(
            squared_distance(seen.values(), rebuilt.values()) / seen.centred().squared_norm(),
        ))
    }),
    ..GLOBAL
};

pub(super) const LINEAR_RECONSTRUCTION_ERROR: MeasureInfo = MeasureInfo {
    id: "linear_reconstruction_error",
    meaning: "The share of the data's variance that no linear function of the map can rebuild.",
    range: "0 to 1",
    peers: Some("It is 1 − R² of scikit-learn's linear regression, weighted by variance."),
    facts: Facts::NONE,
    workspace: Workspace::Copies(1),
    definition: Plain(linear),
    ..RECONSTRUCTION_ERROR
};

fn linear(input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
    let (data, run) = (input.data.coordinates()?, input.run);
    let (data, mut map) = (data.centred(), input.map.values().centred());
    let floor = 1e-12 * input.map.values().max_abs();
    let lengths: Vec<f64> =
        map.mean_squares().iter().map(|square| (square * input.ranked_among() as f64).sqrt()).collect();
    map.update(|axis, value| if lengths[axis] > floor { value / lengths[axis] } else { 0.0 });
    let (singular, basis, _) = svd(view(&map))?;
    let basis = basis.subcols(0, singular.iter().filter(|&&value| value > 1e-10 * singular[0]).count());
    let explained = product(basis.transpose(), view(&data), run).squared_norm_l2();
    Ok(MeasureOutput::of((1.0 - explained / data.squared_norm()).max(0.0)))
}

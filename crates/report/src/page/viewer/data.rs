//! What the script is told of the maps. `assets/types.d.ts` says what each field means.

use super::colourings::PointColouring;
use super::findings::{self, FindingData};
use super::sampling::ShownMap;
use crate::charts::maps::{INITIAL_VIEW, axes, caption};
use crate::draw::Colour;
use crate::page::packing::{Packed, Packer};
use crate::page::widgets::map_title;
use crate::summary::DatasetSummary;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::page) struct ViewerData<'a> {
    name: &'a str,
    k: usize,
    rows: usize,
    examined: usize,
    ids: Vec<&'a str>,
    file_order: Packed,
    neighbors: Packed,
    angles: [f64; 2],
    recommended: Option<String>,
    maps: Vec<MapData<'a>>,
    colourings: Vec<ColouringData<'a>>,
    findings: Vec<FindingData>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MapData<'a> {
    title: String,
    dims: usize,
    caption: String,
    drawn: usize,
    axes: Vec<Packed>,
    neighbors: Packed,
    data_ranks: Packed,
    map_ranks: Packed,
    codes: BTreeMap<&'a str, Packed>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ColouringData<'a> {
    id: &'a str,
    title: &'a str,
    names: &'a [String],
    tags: &'a [String],
    palettes: BTreeMap<&'static str, Vec<u32>>,
    codes: Packed,
    is_column: bool,
    values: Option<&'a [Option<f64>]>,
}

fn pack_u32(packer: &mut Packer, numbers: &[u32]) -> Packed {
    packer.pack(numbers.iter().map(|&number| number as usize))
}

/// A map's axes, with 0 for each point that is neither drawn nor listed as a neighbour.
fn pack_axes(packer: &mut Packer, summary: &DatasetSummary, shown: &ShownMap) -> Vec<Packed> {
    let diagnosis = &summary.details.diagnosis;
    let mut is_held: Vec<bool> = (0..diagnosis.placed.len()).map(|point| point < shown.drawn).collect();
    diagnosis.neighbors.iter().chain(&shown.map.neighbors).for_each(|&point| is_held[point as usize] = true);
    let place = |(place, &is_held): (u16, &bool)| if is_held { usize::from(place.max(1)) } else { 0 };
    axes(shown.map).into_iter().map(|axis| packer.pack(axis.into_iter().zip(&is_held).map(place))).collect()
}

impl<'a> ViewerData<'a> {
    pub(super) fn new(
        summary: &'a DatasetSummary,
        maps: &[ShownMap],
        colourings: &'a [PointColouring],
        packer: &mut Packer,
    ) -> Self {
        let diagnosis = &summary.details.diagnosis;
        // A page with no map to show gives no row away.
        let mut by_row = Vec::from_iter(0..if maps.is_empty() { 0 } else { diagnosis.placed.len() });
        by_row.sort_by_key(|&point| diagnosis.placed[point]);
        let mut file_order = vec![0; by_row.len()];
        by_row.iter().enumerate().for_each(|(at, &point)| file_order[point] = at);
        let map_data = |(at, shown): (usize, &ShownMap), packer: &mut Packer| MapData {
            title: map_title(shown.map),
            dims: shown.map.dims,
            caption: caption(summary, shown.map),
            drawn: shown.drawn,
            axes: pack_axes(packer, summary, shown),
            neighbors: pack_u32(packer, &shown.map.neighbors),
            data_ranks: pack_u32(packer, &shown.map.data_ranks),
            map_ranks: pack_u32(packer, &shown.map.map_ranks),
            codes: colourings
                .iter()
                .filter_map(|own| {
                    Some((own.id.as_str(), packer.pack(own.codes_by_map.get(&at)?.iter().copied())))
                })
                .collect(),
        };
        let numbers = |palette: &[Colour]| palette.iter().map(|colour| colour.0).collect();
        let colouring_data = |own: &'a PointColouring, packer: &mut Packer| ColouringData {
            id: &own.id,
            title: &own.title,
            names: &own.names,
            tags: &own.tags,
            palettes: [("light", numbers(&own.palettes.light)), ("dark", numbers(&own.palettes.dark))].into(),
            codes: packer.pack(own.codes.iter().copied()),
            is_column: own.is_column,
            values: own.values,
        };
        Self {
            name: summary.name,
            k: diagnosis.k,
            rows: summary.rows,
            examined: diagnosis.examined,
            ids: by_row.iter().map(|&point| summary.details.ids[point].as_str()).collect(),
            file_order: packer.pack(file_order),
            neighbors: pack_u32(packer, if maps.is_empty() { &[] } else { &diagnosis.neighbors }),
            angles: INITIAL_VIEW,
            recommended: maps.iter().find(|shown| shown.is_recommended).map(|shown| map_title(shown.map)),
            maps: maps.iter().enumerate().map(|shown| map_data(shown, packer)).collect(),
            colourings: colourings.iter().map(|own| colouring_data(own, packer)).collect(),
            findings: findings::data(summary, colourings),
        }
    }
}

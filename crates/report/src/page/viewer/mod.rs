//! The viewer on the first screen: its controls, and the data that `assets/viewer/` draws in them.

mod bins;
mod colourings;
mod data;
mod findings;
mod frame;
mod sampling;

pub(super) use data::ViewerData;
pub(super) use findings::list as findings;
pub(super) use frame::cards;

use super::packing::Packer;
use crate::summary::DatasetSummary;
use colourings::PointColouring;
use maud::Markup;
use sampling::ShownMap;

pub(super) struct Viewer<'a> {
    summary: &'a DatasetSummary<'a>,
    maps: Vec<ShownMap<'a>>,
    colourings: Vec<PointColouring<'a>>,
}

impl<'a> Viewer<'a> {
    pub fn of(summary: &'a DatasetSummary<'a>) -> Self {
        let maps = sampling::shown_maps(summary);
        let colourings = if maps.is_empty() { Vec::new() } else { colourings::all(summary, &maps) };
        Self { summary, maps, colourings }
    }

    pub fn markup(&self) -> Markup {
        frame::frame(self.summary, &self.maps, &self.colourings)
    }

    pub fn data(&self, packer: &mut Packer) -> ViewerData<'_> {
        ViewerData::new(self.summary, &self.maps, &self.colourings, packer)
    }
}

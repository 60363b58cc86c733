//! The variable genes' counts, a block of cells at a time: held in memory if they fit, and else read again.

use super::survey::Survey;
use crate::Run;
use crate::error::Result;
use crate::prepare::sparse::{Block, SparseEntry, SparseSource, for_each_entry};
use std::ops::Range;

/// Blocks have this many cells whatever the budget, so that the budget never changes a sum.
const CELLS: usize = 2048;
const ENTRY_BYTES: f64 = size_of::<SparseEntry>() as f64;
/// The copies of one block that are alive while it is gathered and worked on.
const WORKING_COPIES: f64 = 4.0;
/// The buffers of a reader that unpacks a file.
const READER_BYTES: f64 = 8e6;

pub(super) enum Blocks<'a> {
    Held(Vec<Block>),
    Streamed(Box<Reader<'a>>),
}

pub(super) struct Reader<'a> {
    source: &'a dyn SparseSource,
    run: Run,
    /// Each gene's place among the variable ones.
    places: Vec<Option<u32>>,
    by_cells: bool,
    /// The blocks that one pass gathers. A source that runs cell by cell needs only one pass.
    bands: Vec<Range<usize>>,
    /// The number of entries in each block, where they must be gathered from all over the source.
    sizes: Vec<usize>,
    /// The bytes that are left for blocks.
    room: f64,
}

impl<'a> Blocks<'a> {
    /// For work that makes several passes, and needs `reserved` bytes of its own.
    pub fn new(
        source: &'a dyn SparseSource,
        survey: &Survey,
        is_variable: &[bool],
        reserved: f64,
        run: &Run,
    ) -> Result<Self> {
        let reader = Reader::new(source, survey, is_variable, reserved, run)?;
        if ENTRY_BYTES * survey.entries_of(is_variable) as f64 > reader.room {
            return Ok(Self::Streamed(reader.into()));
        }
        let mut held = Vec::new();
        reader.read(&mut |block| held.push(block))?;
        Ok(Self::Held(held))
    }

    /// For work that makes one pass.
    pub fn streamed(
        source: &'a dyn SparseSource,
        survey: &Survey,
        is_variable: &[bool],
        reserved: f64,
        run: &Run,
    ) -> Result<Self> {
        Reader::new(source, survey, is_variable, reserved, run).map(|reader| Self::Streamed(reader.into()))
    }

    /// Visits the blocks in the order of their cells.
    pub fn for_each(&self, visit: &mut dyn FnMut(&Block)) -> Result<()> {
        match self {
            Self::Held(blocks) => {
                blocks.iter().for_each(visit);
                Ok(())
            }
            Self::Streamed(reader) => reader.read(&mut |block| visit(&block)),
        }
    }
}

impl<'a> Reader<'a> {
    fn new(
        source: &'a dyn SparseSource,
        survey: &Survey,
        is_variable: &[bool],
        reserved: f64,
        run: &Run,
    ) -> Result<Self> {
        let mut next = 0..;
        let places: Vec<Option<u32>> =
            is_variable.iter().map(|&kept| kept.then(|| next.next()).flatten()).collect();
        let (count, genes) = (survey.totals.len().div_ceil(CELLS), next.start);
        let at_most = |cells: &[u32]| cells.iter().map(|&seen| seen.min(genes) as usize).sum::<usize>();
        let largest =
            survey.genes_in.chunks(CELLS).map(at_most).max().unwrap_or(0).min(survey.entries_of(is_variable));
        let least = reserved + WORKING_COPIES * ENTRY_BYTES * largest as f64 + READER_BYTES;
        run.afford("preparing the counts", least)?;
        let room = (run.room() - least).max(0.0);

        let (mut sizes, mut bands) = (vec![0; count], Vec::from_iter(std::iter::once(0..0)));
        if !survey.by_cells {
            for_each_entry(source, run, |cell, gene, _| {
                sizes[cell / CELLS] += usize::from(is_variable[gene])
            })?;
        }
        let mut filled = 0.0;
        for (block, &size) in sizes.iter().enumerate() {
            let bytes = ENTRY_BYTES * size as f64;
            match bands.last_mut() {
                Some(band) if band.start == block || filled + bytes <= room => {
                    (band.end, filled) = (block + 1, filled + bytes)
                }
                _ => {
                    bands.push(block..block + 1);
                    filled = bytes;
                }
            }
        }
        Ok(Self { source, run: run.clone(), places, by_cells: survey.by_cells, bands, sizes, room })
    }

    fn read(&self, emit: &mut dyn FnMut(Block)) -> Result<()> {
        let cells = self.source.shape().0;
        for band in &self.bands {
            let mut gathered: Vec<Vec<SparseEntry>> =
                self.sizes[band.clone()].iter().map(|&size| Vec::with_capacity(size)).collect();
            let mut unfinished = band.start;
            let mut finish_before = |end: usize, gathered: &mut [Vec<SparseEntry>]| {
                while unfinished < end {
                    let rows = unfinished * CELLS..cells.min((unfinished + 1) * CELLS);
                    emit(Block::new(rows, std::mem::take(&mut gathered[unfinished - band.start])));
                    unfinished += 1;
                }
            };
            for_each_entry(self.source, &self.run, |cell, gene, value| {
                let block = cell / CELLS;
                let Some(column) = self.places[gene].filter(|_| band.contains(&block)) else { return };
                if self.by_cells {
                    finish_before(block, &mut gathered);
                }
                gathered[block - band.start].push(SparseEntry { row: cell as u32, column, value });
            })?;
            finish_before(band.end, &mut gathered);
        }
        Ok(())
    }
}

//! The rows that are audited: one of each set of equal rows, and only a sample of a large table.

use crate::Run;
use crate::exec::random::Stream;
use crate::space::Space;

pub(super) struct Sample<'a> {
    whole: &'a Space,
    /// The audited rows, unless they are all the rows.
    part: Option<Space>,
    /// Where each audited row is in the data, in rising order.
    pub rows: Vec<usize>,
    /// How many rows of the data equal each audited row, itself included.
    pub copies: Vec<usize>,
}

impl<'a> Sample<'a> {
    pub fn new(whole: &'a Space, most: usize, run: &Run) -> Self {
        let duplicates = whole.duplicates();
        let count = duplicates.distinct.len();
        let mut chosen =
            rand::seq::index::sample(&mut run.rng(Stream::Sample), count, most.min(count)).into_vec();
        chosen.sort_unstable();
        let mut copies = vec![0; count];
        duplicates.of.iter().for_each(|&first| copies[first] += 1);
        let rows: Vec<usize> = chosen.iter().map(|&at| duplicates.distinct[at]).collect();
        Self {
            whole,
            part: (rows.len() < whole.len()).then(|| whole.subset(&rows)),
            rows,
            copies: chosen.iter().map(|&at| copies[at]).collect(),
        }
    }

    pub fn space(&self) -> &Space {
        self.part.as_ref().unwrap_or(self.whole)
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The audited row that equals this `row` of the data, if there is one.
    pub fn place_of(&self, row: usize) -> Option<usize> {
        let duplicates = self.whole.duplicates();
        self.rows.binary_search(&duplicates.distinct[duplicates.of[row]]).ok()
    }

    /// How many rows of the data these audited `rows` stand for.
    pub fn count(&self, rows: &[usize]) -> usize {
        rows.iter().map(|&row| self.copies[row]).sum()
    }

    /// What to tell the user, if some distinct rows were left out.
    pub fn note(&self) -> Option<String> {
        (self.len() < self.whole.duplicates().distinct.len()).then(|| {
            format!(
                "a sample of {} of the {} rows was audited. The others have the island that they are drawn in, \
                 and were not examined for being dubious or strays",
                self.len(),
                self.whole.len()
            )
        })
    }
}

//! The first pass over a table of counts: which genes are seen, each cell's total, and what is wrong.

use crate::Run;
use crate::error::{Result, ensure};
use crate::note;
use crate::note::{Setting, first_few, thousands};
use crate::prepare::context::Context;
use crate::prepare::sparse::{SparseEntry, SparseSource, Triplets, for_each_entry};

/// A cell's total, its factor, its number of entries and the last gene met.
const BYTES_PER_CELL: f64 = 28.0;
/// A gene's tallies and sums, without the entries of a rare one.
const BYTES_PER_GENE: f64 = 100.0;

pub(super) struct Survey {
    /// The genes that count towards the totals.
    pub is_counted: Vec<bool>,
    pub totals: Vec<f64>,
    /// For each gene, the sum of its counts.
    pub sums: Vec<f64>,
    /// For each gene, the number of cells that have it.
    seen_in: Vec<usize>,
    /// For each cell, the number of genes that it has.
    pub genes_in: Vec<u32>,
    /// Whether the entries come cell by cell.
    pub by_cells: bool,
    /// The first entry that is negative or not finite.
    invalid: Option<SparseEntry>,
    fraction: Option<SparseEntry>,
    /// The entries in order and added up, if the source has them otherwise.
    tidied: Option<Triplets>,
    is_orderly: bool,
    /// For each gene, its first few entries. They are forgotten once there are more.
    first_entries: Vec<Vec<(usize, f64)>>,
}

impl Survey {
    /// Counts the genes that at least `min_cells` have.
    pub fn of_genes_in(min_cells: usize, source: &dyn SparseSource, run: &Run) -> Result<Self> {
        let mut survey = Self::orderly(&vec![true; source.shape().1], min_cells - 1, source, run)?;
        survey.is_counted = survey.seen_in.iter().map(|&cells| cells >= min_cells).collect();
        if survey.fraction.is_some() {
            // A difference of fractions would be rounded otherwise than the sum that new rows get.
            survey.totals = Self::scan(&survey.is_counted, 0, survey.tidied_or(source), run)?.totals;
        } else {
            survey.first_entries.iter().flatten().for_each(|&(cell, count)| survey.totals[cell] -= count);
        }
        survey.first_entries = Vec::new();
        Ok(survey)
    }

    pub fn of(is_counted: &[bool], source: &dyn SparseSource, run: &Run) -> Result<Self> {
        Self::orderly(is_counted, 0, source, run)
    }

    /// Surveys the source, or a tidied copy if a place may hold several entries.
    fn orderly(is_counted: &[bool], remembered: usize, source: &dyn SparseSource, run: &Run) -> Result<Self> {
        let survey = Self::scan(is_counted, remembered, source, run)?;
        if survey.is_orderly {
            return Ok(survey);
        }
        let count: usize = survey.seen_in.iter().sum();
        let bytes = 2.0 * (size_of::<SparseEntry>() * count) as f64 + survey.bytes();
        run.afford("sorting entries that come neither by row nor by column", bytes)?;
        drop(survey);
        let mut entries = Vec::with_capacity(count);
        for_each_entry(source, run, |row, column, value| {
            entries.push(SparseEntry { row: row as u32, column: column as u32, value });
        })?;
        entries.sort_by_key(|entry| (entry.row, entry.column));
        entries.dedup_by(|later, earlier| {
            let is_same = (later.row, later.column) == (earlier.row, earlier.column);
            earlier.value += if is_same { later.value } else { 0.0 };
            is_same
        });
        let tidied = Triplets { shape: source.shape(), entries };
        let survey = Self::scan(is_counted, remembered, &tidied, run)?;
        Ok(Self { tidied: Some(tidied), ..survey })
    }

    /// `remembered` is the number of entries up to which a gene's are kept.
    fn scan(is_counted: &[bool], remembered: usize, source: &dyn SparseSource, run: &Run) -> Result<Self> {
        let (cells, genes) = source.shape();
        let per_gene = BYTES_PER_GENE + 2.0 * (remembered * size_of::<(usize, f64)>()) as f64;
        run.afford("reading the counts", BYTES_PER_CELL * cells as f64 + per_gene * genes as f64)?;
        let (mut totals, mut genes_in, mut seen_in) = (vec![0.0; cells], vec![0; cells], vec![0; genes]);
        let (mut sums, mut first_entries) = (vec![0.0; genes], vec![Vec::new(); genes]);
        let (mut last_cell, mut last_gene) = (vec![u32::MAX; genes], vec![u32::MAX; cells]);
        let (mut by_cells, mut by_genes, mut repeats, mut previous) = (true, true, false, (0, 0));
        let (mut invalid, mut fraction) = (None, None);
        for_each_entry(source, run, |cell, gene, value| {
            let entry = SparseEntry { row: cell as u32, column: gene as u32, value };
            if value != f64::from(value as u32) {
                if !(0.0..f64::INFINITY).contains(&value) {
                    invalid.get_or_insert(entry);
                } else if fraction.is_none() && value.fract() != 0.0 {
                    fraction = Some(entry);
                }
            }
            by_cells &= cell >= previous.0;
            by_genes &= gene >= previous.1;
            repeats |= (last_cell[gene] == entry.row) | (last_gene[cell] == entry.column);
            (previous, last_cell[gene], last_gene[cell]) = ((cell, gene), entry.row, entry.column);
            totals[cell] += if is_counted[gene] { value } else { 0.0 };
            sums[gene] += value;
            genes_in[cell] += 1;
            seen_in[gene] += 1;
            if seen_in[gene] <= remembered {
                first_entries[gene].push((cell, value));
            } else if seen_in[gene] == remembered + 1 {
                first_entries[gene] = Vec::new();
            }
        })?;
        Ok(Self {
            is_counted: is_counted.into(),
            totals,
            sums,
            seen_in,
            genes_in,
            by_cells,
            invalid,
            fraction,
            tidied: None,
            is_orderly: (by_cells || by_genes) && !repeats,
            first_entries,
        })
    }

    /// The source that later passes must read.
    pub fn tidied_or<'a>(&'a self, source: &'a dyn SparseSource) -> &'a dyn SparseSource {
        self.tidied.as_ref().map_or(source, |tidied| tidied)
    }

    pub fn bytes(&self) -> f64 {
        let tidied = self.tidied.as_ref().map_or(0, |tidied| size_of_val(&tidied.entries[..]));
        BYTES_PER_CELL * self.totals.len() as f64 + BYTES_PER_GENE * self.seen_in.len() as f64 + tidied as f64
    }

    /// The number of entries in some of the genes.
    pub fn entries_of(&self, is_chosen: &[bool]) -> usize {
        self.seen_in.iter().zip(is_chosen).filter(|pair| *pair.1).map(|pair| pair.0).sum()
    }

    /// What each cell's counts are multiplied by to add up to `target`.
    pub fn factors(&self, target: f64) -> Vec<f64> {
        self.totals.iter().map(|&total| if total > 0.0 { target / total } else { 0.0 }).collect()
    }

    fn empty_cells(&self) -> impl Iterator<Item = usize> {
        (0..self.totals.len()).filter(|&cell| self.totals[cell] == 0.0)
    }

    /// Refuses what cannot be counts, and warns of what may not be.
    pub fn check(&self, genes: &[String], context: &mut Context) -> Result<()> {
        let held = |SparseEntry { row, column, value }| {
            format!("{} is {value}", context.place(row as usize, &genes[column as usize]))
        };
        if let Some(entry) = self.invalid {
            ensure!(entry.value.is_finite(), "{}, and counts needs a number", held(entry));
            ensure!(
                false,
                "{}, and no count is negative. If the table is already scaled, use {}; or give the raw counts",
                held(entry),
                Setting::Prepare.word("pca")
            );
        }
        let normalised = self.fraction.map(|entry| {
            note!(
                "{}, not a whole number, so the table was probably normalised already, and counts does that again. \
                 Give the raw counts, or use {}",
                held(entry),
                Setting::Prepare.word("variable,pca")
            )
        });
        context.warnings.extend(normalised);
        let empty = first_few(self.empty_cells().map(context.name_row));
        if !empty.is_empty() {
            context.warnings.push(note!(
                "these cells have no counts in the genes that are kept, so their place on a map means nothing; \
                 remove them: {empty}"
            ));
        }
        Ok(())
    }

    /// Refuses a table from which nothing can be learnt.
    pub fn check_training(&self, min_cells: usize) -> Result<()> {
        ensure!(
            self.is_counted.contains(&true),
            "no gene is seen in {min_cells} cells or more; if the rows are genes, transpose the table"
        );
        let (empty, cells) = (self.empty_cells().count(), self.totals.len());
        ensure!(
            2 * empty <= cells,
            "{} of {} rows have no counts, as the barcodes of an unfiltered matrix do; give the filtered one",
            thousands(empty),
            thousands(cells)
        );
        Ok(())
    }
}

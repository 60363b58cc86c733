//! `counts`: from raw single-cell counts to principal components, in a few passes over a sparse table.

mod blocks;
mod components;
pub(crate) mod splitting;
mod survey;

use super::context::Context;
use super::dispersion::{Sums, most_variable};
use super::named_columns::{CountSample, NamedColumns, Sampled, sample_rows};
use super::sparse::{Block, SparseEntry, SparseSource, for_each_entry};
use super::step::{About, Apply, Step};
use super::steps::pca::{DEFAULT_DIMS, component_names, kept_components};
use super::table::RawTable;
use crate::error::{Result, ensure};
use crate::note::{plural, thousands};
use crate::space::size::F64_BYTES;
use crate::spec::params::Positive;
use crate::{Matrix, Run};
use blocks::Blocks;
use components::{CLIP, GeneComponents};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::{NonZeroU8, NonZeroUsize};
use survey::Survey;

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Counts {
    /// The number of variable genes to keep.
    genes: NonZeroUsize,
    /// The number of principal components to keep.
    dims: NonZeroUsize,
    /// Genes that are seen in fewer cells are left out; from 1 to 255.
    min_cells: NonZeroU8,
    /// The total to which each cell's counts are scaled.
    total: Positive,
}

impl Default for Counts {
    fn default() -> Self {
        let (genes, min_cells) = const { (NonZeroUsize::new(2000).unwrap(), NonZeroU8::new(3).unwrap()) };
        Self { genes, dims: DEFAULT_DIMS, min_cells, total: Positive(1e4) }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CountModel {
    total: f64,
    /// The columns that count towards a cell's total.
    is_counted: Vec<bool>,
    is_variable: Vec<bool>,
    components: GeneComponents,
}

impl Step for Counts {
    const ABOUT: About = About {
        id: "counts",
        summary: "The usual path for single cells: leaves out rare genes, scales each cell's total, takes ln(1 + x), \
                  keeps the most variable genes, standardises them with clipping at ±10, and keeps their leading \
                  principal components. A sparse file is read in passes, and is never made dense.",
        suits: "raw counts, with a row for each cell and a column for each gene",
        new_rows: "scaled by their own totals, and projected with the training genes, means and axes",
        peers: Some(
            "scanpy's `filter_genes`, `normalize_total`, `log1p`, `highly_variable_genes`, `scale(max_value=10)` and `pca`",
        ),
        reads_sparse: true,
        learns: true,
        makes_components: true,
        ..About::ROW_BY_ROW
    };
    type Fitted = CountModel;

    fn fit(self, table: &mut RawTable, context: &mut Context) -> Result<CountModel> {
        let (model, scores) = table.with_entries(|source| self.learn(source, table, context))?;
        let names = component_names(scores.columns());
        table.replace(scores, names);
        Ok(model)
    }
}

impl Counts {
    fn learn(
        &self,
        source: &dyn SparseSource,
        table: &RawTable,
        context: &mut Context,
    ) -> Result<(CountModel, Matrix)> {
        let (cells, min_cells) = (table.rows(), usize::from(self.min_cells.get()));
        let run = context.beside(table);
        let survey = Survey::of_genes_in(min_cells, source, &run)?;
        survey.check(&table.names, context)?;
        survey.check_training(min_cells)?;
        let (run, source) = (run.holding(survey.bytes()), survey.tidied_or(source));
        let factors = survey.factors(self.total.0);
        context.sparse_means = survey.sums.iter().map(|sum| sum / cells as f64).collect();

        let mut sums = vec![Sums::default(); table.width()];
        for_each_entry(source, &run, |cell, gene, count| sums[gene].add(count * factors[cell]))?;
        let counted: Vec<usize> = (0..table.width()).filter(|&gene| survey.is_counted[gene]).collect();
        let sums: Vec<Sums> = counted.iter().map(|&gene| sums[gene]).collect();
        let mut is_variable = vec![false; table.width()];
        let flags = most_variable(&sums, cells, self.genes.get());
        counted.iter().zip(flags).for_each(|(&gene, flag)| is_variable[gene] = flag);
        let genes: Vec<String> =
            table.names.iter().zip(&is_variable).filter(|pair| *pair.1).map(|pair| pair.0.clone()).collect();
        ensure!(!genes.is_empty(), "every cell has the same shares of the genes, so there is nothing to map");

        let (dims, entries) =
            (self.dims.get().min(genes.len()).min(cells - 1), survey.entries_of(&is_variable));
        let sampled = sample_rows(cells, entries.div_ceil(cells));
        let sample_bytes =
            3.0 * size_of::<SparseEntry>() as f64 * (entries as f64 * sampled.len() as f64 / cells as f64);
        let reserved = GeneComponents::memory(genes.len(), dims, entries)
            + F64_BYTES * (cells * dims) as f64
            + sample_bytes;
        let blocks = Blocks::new(source, &survey, &is_variable, reserved, &run)?;
        let (components, share) = GeneComponents::fit(&blocks, genes.len(), &factors, dims, &run)?;
        let (scores, counts) = project_and_sample(&components, &blocks, &factors, &sampled, &run)?;

        let rare = table.width() - counted.len();
        let left_out = format!("left out {} seen in under {min_cells} cells, ", plural(rare, "gene"));
        context.actions.push(format!(
            "{}scaled each cell's counts to a total of {}, took ln(1 + x), standardised the {} most variable of {} \
             genes with clipping at ±{CLIP}, and {}",
            if rare > 0 { &left_out } else { "" },
            thousands(self.total.0),
            thousands(genes.len()),
            thousands(counted.len()),
            kept_components(scores.columns(), self.dims.get(), share)
        ));
        let totals = sampled.iter().map(|&cell| survey.totals[cell]).collect();
        let sample = CountSample { counts, genes, totals, target: self.total.0 };
        context.named_columns.get_or_insert(NamedColumns { rows: sampled, cells: Sampled::Counts(sample) });
        Ok((
            CountModel {
                total: self.total.0,
                is_counted: survey.is_counted.clone(),
                is_variable,
                components,
            },
            scores,
        ))
    }
}

/// Every cell's components, and the counts of the `sampled` cells.
fn project_and_sample(
    components: &GeneComponents,
    blocks: &Blocks,
    factors: &[f64],
    sampled: &[usize],
    run: &Run,
) -> Result<(Matrix, Block)> {
    let (mut scores, mut entries) = (Matrix::zeros(factors.len(), components.dims()), Vec::new());
    let mut wanted = sampled.iter().zip(0..).peekable();
    blocks.for_each(&mut |block| {
        components.project(block, factors, &mut scores, run);
        while let Some((&cell, row)) = wanted.next_if(|(cell, _)| block.rows.contains(cell)) {
            let (columns, counts) = block.row(cell);
            entries.extend(columns.iter().zip(counts).map(|(&column, &value)| SparseEntry {
                row,
                column,
                value,
            }));
        }
    })?;
    Ok((scores, Block::new(0..sampled.len(), entries)))
}

impl Apply for CountModel {
    fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()> {
        let (run, dims) = (context.beside(table), self.components.dims());
        let scores = table.with_entries(|source| {
            let survey = Survey::of(&self.is_counted, source, &run)?;
            survey.check(&table.names, context)?;
            let (run, source) = (run.holding(survey.bytes()), survey.tidied_or(source));
            let reserved = F64_BYTES * (table.rows() * dims) as f64;
            let blocks = Blocks::streamed(source, &survey, &self.is_variable, reserved, &run)?;
            Ok::<_, crate::Fault>(
                project_and_sample(&self.components, &blocks, &survey.factors(self.total), &[], &run)?.0,
            )
        })?;
        table.replace(scores, component_names(dims));
        Ok(())
    }
}

//! The ordinations that scikit-bio and QIIME 2 save: sections, of which "Site" places the samples.

use super::lines::Lines;
use crate::error::{Result, fail};
use crate::grid::cell::Style;
use crate::grid::{Column, Declared, Grid};
use crate::options::ReadOptions;
use dimloss::note;
use std::io::Read;

pub(crate) fn recognise(head: &str) -> bool {
    head.starts_with("Eigvals\t") && head.contains("\nProportion explained\t")
}

/// The numbers of samples and of axes, if the line opens their section.
fn site_sizes(line: &str) -> Option<(usize, usize)> {
    let (samples, axes) = line.strip_prefix("Site\t")?.split_once('\t')?;
    samples.parse().ok().zip(axes.parse().ok())
}

pub(crate) fn read(text: impl Read, options: &ReadOptions) -> Result<Grid> {
    let mut lines = Lines::new(text, options);
    let (samples, axes) = loop {
        let Some((line, _)) = lines.next()? else {
            fail!("this ordination has no section \"Site\"; it may be cut short")
        };
        if let Some(sizes) = site_sizes(line) {
            break sizes;
        }
    };
    options.afford(samples, axes.saturating_add(1))?;
    let column = |name: String, declared| Column { name: Some(name), declared, ..Column::default() };
    let columns = std::iter::once(column("id".into(), Declared::Id))
        .chain((1..=axes).map(|axis| column(format!("PC{axis}"), Declared::Nothing)));
    let mut grid = Grid::with_columns(columns.collect(), options);
    for _ in 0..samples {
        let Some((line, number)) = lines.next()?.filter(|(line, _)| line.split('\t').count() == 1 + axes)
        else {
            fail!(
                "the file announces {samples} samples on {axes} axes and holds {}; it may be cut short",
                grid.rows
            );
        };
        line.split('\t').enumerate().for_each(|(at, cell)| grid.push_text(at, cell, Style::POINT));
        grid.end_row(Some(number), options)?;
    }
    grid.notes.push(note!("read as an ordination: the samples on its axes PC1 to PC{axes}"));
    Ok(grid)
}

//! The levels of a column of categories, and the codes that its cells get.

use super::context::Context;
use super::table::Category;
use crate::note;
use crate::note::first_few;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

/// Saved models store these fields by name.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Levels {
    pub column: String,
    /// The code of each level that was seen. A blank is the empty level.
    codes: BTreeMap<String, usize>,
    /// For each code, the share of the training rows that had it.
    pub shares: Vec<f64>,
    /// The code that rare levels share, if there were several.
    pub pool: Option<usize>,
}

impl Levels {
    /// Levels that under the share `rare` of the rows have are pooled.
    pub fn fit(category: &Category, rare: f64, context: &mut Context) -> Self {
        let mut counts = BTreeMap::<&str, f64>::new();
        category.cells.iter().for_each(|cell| *counts.entry(cell.trim()).or_default() += 1.0);
        // AA, Aa and aa are three genotypes, so letter case is never ignored here.
        let mut folded = HashMap::new();
        if let Some((first, second)) =
            counts.keys().find_map(|level| Some((folded.insert(level.to_lowercase(), level)?, level)))
        {
            context.warnings.push(note!(
                "in column {}, {first:?} and {second:?} differ only in letter case, and count as different categories",
                category.name
            ));
        }
        let rows = category.cells.len() as f64;
        let is_rare = |count: f64| count < rare * rows;
        let rare_levels = counts.values().filter(|&&count| is_rare(count)).count();
        let pool = (rare_levels > 1).then_some(counts.len() - rare_levels);
        let (mut codes, mut shares) = (BTreeMap::new(), Vec::new());
        let mut pooled = 0.0;
        for (level, count) in counts {
            let code = pool.filter(|_| is_rare(count));
            codes.insert(level.to_owned(), code.unwrap_or(shares.len()));
            match code {
                Some(_) => pooled += count,
                None => shares.push(count / rows),
            }
        }
        shares.extend(pool.map(|_| pooled / rows));
        Self { column: category.name.clone(), codes, shares, pool }
    }

    /// For each code, the name of its indicator column.
    pub fn names(&self) -> Vec<String> {
        let mut names = vec![format!("{}=(rare)", self.column); self.shares.len()];
        for (level, &code) in self.codes.iter().filter(|(_, code)| Some(**code) != self.pool) {
            names[code] = format!("{}={}", self.column, if level.is_empty() { "(blank)" } else { level });
        }
        names
    }

    /// The code of a level, or else of the only one that differs from it in letter case alone.
    fn code(&self, level: &str) -> Option<usize> {
        self.codes.get(level).copied().or_else(|| {
            let lower = level.to_lowercase();
            let mut alike = self.codes.iter().filter(|(known, _)| known.to_lowercase() == lower);
            alike.next().filter(|_| alike.next().is_none()).map(|(_, &code)| code)
        })
    }

    /// Each cell's code, or `None` for a level that was not seen in training. A warning names those, and ends
    /// with their `fate`. A blank is no level if it `is_missing`.
    pub fn encode(
        &self,
        cells: &[String],
        blank_is_missing: bool,
        fate: &str,
        context: &mut Context,
    ) -> Vec<Option<usize>> {
        let mut known = HashMap::new();
        let codes: Vec<Option<usize>> = cells
            .iter()
            .map(|cell| *known.entry(cell.trim()).or_insert_with(|| self.code(cell.trim())))
            .collect();
        let is_unseen =
            |&row: &usize| codes[row].is_none() && !(blank_is_missing && cells[row].trim().is_empty());
        let rows: Vec<usize> = (0..cells.len()).filter(is_unseen).collect();
        if let Some(&first) = rows.first() {
            let levels: IndexSet<String> =
                rows.iter().map(|&row| format!("{:?}", cells[row].trim())).collect();
            context.warnings.push(note!(
                "column {} has categories that the model has not seen, first in {}: {}. Such a cell {fate} ({} in all)",
                self.column,
                (context.name_row)(first),
                first_few(levels),
                rows.len()
            ));
        }
        codes
    }
}

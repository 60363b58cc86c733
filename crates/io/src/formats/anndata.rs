//! AnnData's `.h5ad`: one matrix, with the ids and labels of `obs`.

use crate::error::{Error, Result, fail, listed, quoted};
use crate::grid::{Declared, Grid, spelt};
use crate::options::ReadOptions;
use dimloss::note;
use hdf5_pure::{AttrValue, DType, Dataset, File};
use std::path::Path;

impl From<hdf5_pure::Error> for Error {
    fn from(cause: hdf5_pure::Error) -> Self {
        Self::damaged(cause)
    }
}

struct Store<'a> {
    file: File,
    options: &'a ReadOptions,
}

pub(crate) fn read(path: &Path, part: Option<&str>, options: &ReadOptions) -> Result<Grid> {
    let store = Store { file: File::open_streaming(path)?, options };
    let (picked, part) = (part.is_some(), part.unwrap_or("X").trim_matches('/'));
    if store.file.superblock().eof_address > std::fs::metadata(path)?.len() {
        return Err(Error::damaged("it ends before its stated size"));
    }
    let mut grid = store.matrix(part)?;
    grid.notes.extend(store.other_parts().filter(|_| !picked).map(|parts| note!("X was read; {parts}")));
    let variables = if part == "X" || part.starts_with("layers/") {
        Some("var")
    } else {
        (part == "raw/X").then_some("raw/var")
    };
    if let Some(frame) = variables {
        grid.columns.iter_mut().zip(store.index(frame)?).for_each(|(column, name)| column.name = Some(name));
    }
    if !part.starts_with("var") && !part.starts_with("uns") {
        grid.add_side("id", Declared::Id, store.index("obs")?);
        let wanted: Vec<&str> =
            options.label.iter().chain(&options.id).map(String::as_str).chain(["class", "label"]).collect();
        for name in store
            .attribute("obs", "column-order")
            .as_ref()
            .and_then(AttrValue::as_strings)
            .unwrap_or_default()
        {
            if name.eq_ignore_ascii_case("id") {
                continue;
            }
            // The others are only named, for the message about a misspelt option.
            let is_wanted = wanted.iter().any(|wanted| wanted.to_lowercase() == name.to_lowercase());
            grid.add_side(
                name,
                Declared::Text,
                if is_wanted { store.column(&format!("obs/{name}"))? } else { Vec::new() },
            );
        }
        grid.side.iter_mut().for_each(|column| drop(column.text.take_if(|cells| cells.is_empty())));
        if grid.side.iter().flat_map(|column| &column.text).any(|cells| cells.len() != grid.rows) {
            fail!("{} does not have one row for each entry of obs", quoted(part));
        }
    }
    Ok(grid)
}

impl Store<'_> {
    fn attribute(&self, group: &str, name: &str) -> Option<AttrValue> {
        self.file.group(group).ok()?.attrs().ok()?.remove(name)
    }

    /// Opens a data set, unless it is too long for the memory budget.
    fn list(&self, path: &str) -> Result<Dataset> {
        let dataset = self.file.dataset(path)?;
        self.options.afford(
            dataset.shape()?.iter().fold(1, |count: usize, &side| count.saturating_mul(side as usize)),
            1,
        )?;
        Ok(dataset)
    }

    fn index(&self, frame: &str) -> Result<Vec<String>> {
        let Some(name) = self.attribute(frame, "_index") else {
            fail!("it has no {frame} as anndata 0.7 and later write it; save it again with a recent anndata")
        };
        self.column(&format!("{frame}/{}", name.as_str().unwrap_or_default()))
    }

    /// A column of a data frame as text: plain, categorical or nullable.
    fn column(&self, path: &str) -> Result<Vec<String>> {
        let part = |name: &str| format!("{path}/{name}");
        // anndata 0.7 kept the categories in a group of their own.
        let apart =
            path.rsplit_once('/').map(|(frame, name)| (path.into(), format!("{frame}/__categories/{name}")));
        let mut layouts = [(part("codes"), part("categories"))].into_iter().chain(apart);
        let is_coded = |codes: &str, categories: &str| {
            self.file.dataset(codes).is_ok() && (codes != path || self.file.dataset(categories).is_ok())
        };
        if let Some((codes, categories)) = layouts.find(|(codes, categories)| is_coded(codes, categories)) {
            let categories = self.column(&categories)?;
            let category = |code: i64| {
                usize::try_from(code).ok().and_then(|code| categories.get(code)).cloned().unwrap_or_default()
            };
            return Ok(self.list(&codes)?.read_i64()?.into_iter().map(category).collect());
        }
        if self.file.dataset(&part("mask")).is_ok() {
            let masked = self.column(&part("values"))?.into_iter().zip(self.list(&part("mask"))?.read_raw()?);
            return Ok(masked.map(|(cell, absent)| if absent == 0 { cell } else { String::new() }).collect());
        }
        let list = self.list(path)?;
        Ok(match list.dtype()? {
            DType::String | DType::VariableLengthString => list.read_string()?,
            DType::Enum(_) => list.read_raw()?.into_iter().map(|flag| (flag != 0).to_string()).collect(),
            DType::I64 => list.read_i64()?.iter().map(ToString::to_string).collect(),
            _ => list.read_f64()?.into_iter().map(spelt).collect(),
        })
    }

    fn numbers(dataset: &Dataset) -> Result<Vec<f64>> {
        Ok(if let DType::Enum(_) = dataset.dtype()? {
            dataset.read_raw()?.into_iter().map(f64::from).collect()
        } else {
            dataset.read_f64()?
        })
    }

    fn matrix(&self, part: &str) -> Result<Grid> {
        if let Ok(dense) = self.file.dataset(part)
            && let [rows, columns] = dense.shape()?[..]
        {
            self.options.afford(rows as usize, columns as usize).map_err(|error| self.suggesting(error))?;
            return Ok(Grid::numbers(rows as usize, columns as usize, Self::numbers(&dense)?));
        }
        match self.attribute(part, "encoding-type").as_ref().and_then(AttrValue::as_str) {
            Some(layout @ ("csr_matrix" | "csc_matrix")) => self.sparse(part, layout == "csr_matrix"),
            Some("dataframe") => self.frame(part),
            _ => Err(self.suggesting(Error(note!("there is no matrix {}", quoted(part))))),
        }
    }

    fn suggesting(&self, error: Error) -> Error {
        self.other_parts().map(|parts| Error(note!("{}. {parts}", error.0))).unwrap_or(error)
    }

    /// How to pick the other matrices, if there are any.
    fn other_parts(&self) -> Option<String> {
        let inside = |group: &'static str| {
            let members = self
                .file
                .group(group)
                .into_iter()
                .flat_map(|members| members.datasets().into_iter().chain(members.groups()).flatten());
            members.map(move |name| format!("{group}/{name}"))
        };
        let parts: Vec<String> = ["obsm", "layers"].into_iter().flat_map(inside).collect();
        (!parts.is_empty()).then(|| format!("FILE:NAME picks one of {}", listed(parts)))
    }

    fn sparse(&self, part: &str, by_rows: bool) -> Result<Grid> {
        let shape = match self.attribute(part, "shape") {
            Some(AttrValue::I64Array(shape)) => shape,
            Some(AttrValue::I32Array(shape)) => shape.into_iter().map(i64::from).collect(),
            _ => Vec::new(),
        };
        let broken = || Error::damaged("its sparse matrix does not fit its shape");
        let [rows, columns] = <[i64; 2]>::try_from(shape).map_err(|_| broken())?.map(|side| side as usize);
        self.options.afford(rows, columns).map_err(|error| self.suggesting(error))?;
        let [starts, places, data] =
            ["indptr", "indices", "data"].map(|name| self.list(&format!("{part}/{name}")));
        let (starts, places, data) = (starts?.read_i64()?, places?.read_i32()?, Self::numbers(&data?)?);
        if starts.len() != 1 + if by_rows { rows } else { columns } || places.len() != data.len() {
            return Err(broken());
        }
        let mut values = vec![0.0; rows * columns];
        for (major, span) in starts.windows(2).enumerate() {
            let span = span[0] as usize..span[1] as usize;
            for (&minor, value) in places.get(span.clone()).ok_or_else(broken)?.iter().zip(&data[span]) {
                let (row, column) = if by_rows { (major, minor as usize) } else { (minor as usize, major) };
                values[(row < rows && column < columns)
                    .then(|| row * columns + column)
                    .ok_or_else(broken)?] += value;
            }
        }
        Ok(Grid::numbers(rows, columns, values))
    }

    fn frame(&self, part: &str) -> Result<Grid> {
        let order = self.attribute(part, "column-order");
        let names = order.as_ref().and_then(AttrValue::as_strings).unwrap_or_default();
        let rows = self.index(part)?.len();
        self.options.afford(4 * rows, names.len())?;
        let cells =
            names.iter().map(|name| self.column(&format!("{part}/{name}"))).collect::<Result<Vec<_>>>()?;
        let columns =
            names.iter().map(|name| crate::grid::Column { name: Some(name.clone()), ..Default::default() });
        let mut grid = Grid::with_columns(columns.collect(), self.options);
        for row in 0..rows {
            for (at, column) in cells.iter().enumerate() {
                grid.push_text(at, column.get(row).map_or("", String::as_str), crate::cell::Style::POINT);
            }
            grid.end_row(None, self.options)?;
        }
        Ok(grid)
    }
}

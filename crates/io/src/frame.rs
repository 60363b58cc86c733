//! A table that another program holds in memory. It is read by the rules for files.

use crate::error::{Result, fail};
use crate::grid::cell::{Cell, Style};
use crate::grid::stream::Stream;
use crate::grid::vector::{self, Vectors};
use crate::grid::{Annotation, Declared, Grid};
use crate::options::ReadOptions;

#[derive(Debug)]
pub struct Frame {
    pub rows: usize,
    pub columns: usize,
    pub numbers: Numbers,
    pub names: Option<Vec<String>>,
    /// The columns that hold text, whose numbers are ignored.
    pub texts: Vec<Text>,
    /// The columns that hold booleans, as 1 and 0.
    pub booleans: Vec<usize>,
    /// The columns whose cells are vectors, and whose numbers are ignored.
    pub vectors: Vec<VectorColumn>,
    /// The rows' ids; its name may be empty.
    pub index: Option<Annotation>,
    /// Columns that are never features. One without cells is only named, for messages.
    pub side: Vec<Annotation>,
    /// How to name the principal components that are stored beside the numbers.
    pub components: Option<String>,
}

#[derive(Debug)]
pub enum Numbers {
    /// Row after row.
    Dense(Vec<f64>),
    Sparse(SparseNumbers),
}

/// Takes an entry's row, column and value.
pub type AddEntry<'a> = &'a mut dyn FnMut(usize, usize, f64) -> Result<()>;

/// Adds each entry of a sparse matrix, whenever it is called.
pub struct SparseNumbers(pub Box<dyn Fn(AddEntry) -> Result<()> + Send + Sync>);

impl std::fmt::Debug for SparseNumbers {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("SparseNumbers").finish_non_exhaustive()
    }
}

#[derive(Debug)]
pub struct Text {
    pub column: usize,
    pub cells: Vec<String>,
    /// Whether the cells are categories even if they are spelt as numbers.
    pub categorical: bool,
}

#[derive(Debug)]
pub struct VectorColumn {
    pub column: usize,
    /// Row after row, with NaN for a missing vector.
    pub values: Vec<f64>,
}

impl Frame {
    pub(crate) fn into_grid(self, options: &ReadOptions) -> Result<Grid> {
        let Self { rows, columns, numbers, names, texts, booleans, vectors, index, side, components } = self;
        let coordinates: usize = vectors.iter().map(|column| column.values.len() / rows.max(1)).sum();
        let mut grid = match numbers {
            Numbers::Dense(values) => {
                options.afford(rows, columns + coordinates)?;
                Grid::numbers(rows, columns, values)
            }
            Numbers::Sparse(SparseNumbers(read)) => {
                options.afford_sparse(rows, columns)?;
                let stream = Stream::new(rows, columns, move |sink| {
                    read(&mut |row, column, value| sink.add(row, column, value))
                })?;
                // The other program holds the entries already, so they are never copied.
                Grid::of_stream(stream, usize::MAX, options)?
            }
        };
        (grid.in_memory, grid.components) = (true, components);
        grid.columns
            .iter_mut()
            .zip(names.into_iter().flatten())
            .for_each(|(column, name)| column.name = Some(name));
        booleans.into_iter().for_each(|at| grid.columns[at].boolean = true);
        for VectorColumn { column, mut values } in vectors {
            values.iter_mut().filter(|value| value.is_infinite()).for_each(|value| *value = f64::NAN);
            let length = values.len() / rows.max(1);
            grid.columns[column].vectors = Some(Box::new(Vectors { length, values, ..Vectors::default() }));
        }
        for Text { column: at, cells, categorical } in texts {
            let column = &mut grid.columns[at];
            for (row, text) in cells.iter().enumerate() {
                let cell = Style::POINT.read(text);
                column.words += usize::from(cell == Cell::Word);
                grid.values[row * columns + at] =
                    if let Cell::Number(value) = cell { value } else { f64::NAN };
            }
            let first = cells.iter().find(|text| Style::POINT.read(text) != Cell::Missing);
            if let Some(length) = first.and_then(|text| vector::length(text)).filter(|_| !categorical) {
                options.afford(rows, columns + length)?;
                let vectors = column.vectors.insert(Box::new(Vectors::after(0, length)));
                for (row, text) in cells.iter().enumerate() {
                    vectors.push(row, text, Style::POINT.read(text) == Cell::Missing);
                }
            }
            column.declared = if categorical { Declared::Text } else { Declared::Nothing };
            column.text = Some(cells.into_iter().map(String::into_boxed_str).collect());
        }
        let side = side.into_iter().map(|column| (column, Declared::Text));
        for (Annotation { name, cells }, declared) in
            index.map(|index| (index, Declared::Id)).into_iter().chain(side)
        {
            if ![0, rows].contains(&cells.len()) {
                fail!("{} values of \"{name}\" were given for {rows} rows", cells.len());
            }
            grid.add_side(&name, declared, cells);
        }
        grid.side.iter_mut().for_each(|column| drop(column.text.take_if(|cells| cells.is_empty())));
        Ok(grid)
    }
}

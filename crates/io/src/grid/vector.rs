//! Vectors that are held in one cell, as `[0.1, 0.2]` is.

/// The text between a cell's brackets, as Python, NumPy, PyTorch and PostgreSQL print them.
fn bracketed(cell: &str) -> Option<&str> {
    if ["array(", "tensor("].iter().any(|call| cell.starts_with(call)) {
        return Some(cell.split_once('[')?.1.rsplit_once(']')?.0.trim_matches(['[', ']']));
    }
    let pairs = [("[[", "]]"), ("[", "]"), ("(", ")"), ("{", "}")];
    pairs.into_iter().find_map(|(open, close)| cell.strip_prefix(open)?.strip_suffix(close))
}

fn pieces(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ';', ' ', '\t', '\n']).filter(|piece| !piece.is_empty())
}

fn element(piece: &str) -> Option<f64> {
    let piece = piece.trim_matches('"');
    // NumPy 2 prints the elements of a list as `np.float32(0.1)`.
    let typed = || piece.strip_prefix("np.")?.split_once('(')?.1.strip_suffix(')');
    match fast_float2::parse::<f64, _>(typed().unwrap_or(piece)) {
        Ok(value) => Some(if value.is_finite() { value } else { f64::NAN }),
        Err(_) => ["None", "null", "NULL", "NA"].contains(&piece).then_some(f64::NAN),
    }
}

/// How many numbers a cell lists, if it is a vector. Without brackets that takes four, two of them with
/// a decimal point, which no date, telephone number or grouped amount has.
pub(crate) fn length(cell: &str) -> Option<usize> {
    let count = |list| pieces(list).try_fold(0, |count, piece| element(piece).map(|_| count + 1));
    match bracketed(cell) {
        Some(list) => count(list).filter(|&count| count >= 2),
        None => count(cell).filter(|&count| count >= 4 && cell.matches('.').nth(1).is_some()),
    }
}

/// Whether a cell is an array that was printed with `...` in the place of most of its numbers.
pub(crate) fn is_abridged(cell: &str) -> bool {
    bracketed(cell).is_some_and(|list| {
        list.contains("...")
            && pieces(list).count() > 2
            && pieces(list).all(|piece| piece == "..." || element(piece).is_some())
    })
}

/// Whether a cell is the start of a list, such as `[0.1`, that was cut at a separator.
pub(crate) fn is_opening(cell: &str) -> bool {
    cell.rsplit_once('[').is_some_and(|(_, first)| first.contains('.') && element(first.trim()).is_some())
}

/// The vectors of one column.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vectors {
    pub length: usize,
    /// Row after row, with NaN for a missing cell or a misfit.
    pub values: Vec<f64>,
    /// How many cells hold something else than a vector of this length.
    pub misfits: usize,
    /// The row of the first misfit.
    pub first_misfit: Option<usize>,
}

impl Vectors {
    /// Starts a column whose first `rows` cells are missing.
    pub fn after(rows: usize, length: usize) -> Self {
        Self { length, values: vec![f64::NAN; rows * length], ..Self::default() }
    }

    pub fn push(&mut self, row: usize, cell: &str, is_missing: bool) {
        let (start, list) = (self.values.len(), bracketed(cell).unwrap_or(cell));
        let mut pieces = pieces(list);
        self.values.extend(pieces.by_ref().take(self.length).map_while(element));
        if self.values.len() - start == self.length && pieces.next().is_none() {
            return;
        }
        self.values.truncate(start);
        self.values.resize(start + self.length, f64::NAN);
        if !is_missing && !list.trim().is_empty() {
            self.misfits += 1;
            self.first_misfit.get_or_insert(row);
        }
    }
}

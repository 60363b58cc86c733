//! A table in LaTeX and in Markdown. Whatever it holds stays text.

pub(super) struct TableCell {
    pub text: String,
    pub is_bold: bool,
}

impl TableCell {
    pub fn plain(text: String) -> Self {
        Self { text, is_bold: false }
    }
}

/// Its first column holds names, and the others numbers.
pub struct Table {
    pub(super) caption: String,
    pub(super) header: Vec<String>,
    pub(super) rows: Vec<Vec<TableCell>>,
}

fn latex(text: &str) -> String {
    let letter = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        // After the end of a row, these would be read as its options.
        '[' | '*' => format!("{{{letter}}}"),
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    text.chars().map(letter).collect()
}

fn markdown(text: &str) -> String {
    let letters = Vec::from_iter(text.chars());
    let is_in_word = |at: usize| {
        [at.wrapping_sub(1), at + 1]
            .iter()
            .all(|&at| letters.get(at).is_some_and(|letter| letter.is_alphanumeric()))
    };
    let letter = |(at, &letter): (usize, &char)| match letter {
        '_' if is_in_word(at) => letter.into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => format!("\\{letter}"),
        _ if letter.is_control() => " ".into(),
        _ => letter.to_string(),
    };
    letters.iter().enumerate().map(letter).collect()
}

impl Table {
    /// The header and then each row, with `between` between the cells.
    fn lines(
        &self,
        escape: fn(&str) -> String,
        [open, close]: [&str; 2],
        between: &str,
    ) -> (String, Vec<String>) {
        let cell = |cell: &TableCell| {
            if cell.is_bold { format!("{open}{}{close}", escape(&cell.text)) } else { escape(&cell.text) }
        };
        let rows = self.rows.iter().map(|row| Vec::from_iter(row.iter().map(cell)).join(between));
        (Vec::from_iter(self.header.iter().map(|title| escape(title))).join(between), rows.collect())
    }

    /// A `table` environment, which needs the package booktabs.
    pub fn latex(&self) -> String {
        let (header, rows) = self.lines(latex, ["\\textbf{", "}"], " & ");
        let (caption, columns) = (latex(&self.caption), "r".repeat(self.header.len() - 1));
        format!(
            "% Needs the package booktabs.\n\\begin{{table}}\n\\centering\n\\caption{{{caption}}}\n\\begin{{tabular}}{{l{columns}}}\n\
             \\toprule\n{header} \\\\\n\\midrule\n{} \\\\\n\\bottomrule\n\\end{{tabular}}\n\\end{{table}}\n",
            rows.join(" \\\\\n")
        )
    }

    pub fn markdown(&self) -> String {
        let ((header, rows), rule) =
            (self.lines(markdown, ["**"; 2], " | "), " ---: |".repeat(self.header.len() - 1));
        format!("| {header} |\n| --- |{rule}\n| {} |\n\n{}\n", rows.join(" |\n| "), markdown(&self.caption))
    }
}

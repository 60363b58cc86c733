//! The parsers written here, on seeded mutations of good files: a table or a message, never a panic.

use dimloss::note::Spelling;
use dimloss_io::{Missing, ReadOptions, Source, read_table};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const FILES: &[(&str, &str)] = &[
    ("csv", "A title\n\nid,a,b,class\n\"r 1\",1.5,2,x\nr2,NA,4e1,y\nr3,5,6,x\n# end\nr4,7,8,y\n"),
    ("csv", "a;b\r\n1,5;2\r\n3,25;4\r\n5;6\r\n"),
    ("txt", "# a b\n1 2\n3\t4\n 5  6\n"),
    ("tab", "a\tb\tk\nc\tc\td\n\t\tclass\n1\t2\tx\n3\t?\ty\n5\t6\tx\n"),
    ("gct", "#1.3\n2\t3\t1\t1\nid\tabout\ta\tb\tc\nkind\tna\tx\ty\tx\ng1\tna\t1\t2\t3\ng2\tna\t4\t5\t7\n"),
    (
        "arff",
        "@relation r\n@attribute 'a b' real\n@attribute c {'x',y}\n@outputs c\n@data\n1,'x'\n{0 2,1 y}\n?, y\n",
    ),
    ("mtx", "%%MatrixMarket matrix coordinate real symmetric\n% c\n3 3 2\n2 1 1.5\n3 3 2\n"),
    ("mtx", "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n"),
];
const PIECES: &[&str] = &[
    "",
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\r",
    "\"",
    "'",
    "\\",
    "#",
    "%",
    "{",
    "}",
    "é",
    "0",
    "-1",
    "99999999999999999999",
    "1e999",
    "x",
    "@data\n",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 30_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_mutated_file_gives_a_whole_table_or_a_message(
        (extension, good) in select(FILES),
        edits in prop::collection::vec((any::<Index>(), 0..6usize, select(PIECES)), 0..5),
        transpose: bool,
        header_rows in prop::option::weighted(0.2, 0..4usize),
        skip in prop::option::weighted(0.2, 0..4usize),
    ) {
        let mut bytes = good.as_bytes().to_vec();
        for (place, removed, piece) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + removed), piece.bytes());
        }
        let file = tempfile::Builder::new().suffix(&format!(".{extension}")).tempfile()?;
        std::fs::write(&file, &bytes)?;
        let options = ReadOptions { missing: Missing::Mean, memory: 10_000_000, transpose, header_rows, skip, ..ReadOptions::default() };
        match read_table(&Source::new(&file.path().to_string_lossy()), &options) {
            Ok(table) => {
                prop_assert!(table.values.values().iter().all(|value| value.is_finite()));
                prop_assert!(table.rows.id.iter().chain(&table.rows.label).all(|column| column.cells.len() == table.values.rows()));
            }
            // That is how a caught panic is reported.
            Err(error) => prop_assert!(!error.0.spelt(Spelling::default()).contains("could not be parsed"), "{:?}", String::from_utf8_lossy(&bytes)),
        }
    }
}

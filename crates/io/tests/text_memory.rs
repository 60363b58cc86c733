//! Reading text keeps to the memory budget, as a counting allocator sees it.

use cap::Cap;
use dimloss::note::Spelling;
use dimloss_io::{ReadOptions, Source, Table, read_table};
use flate2::{Compression, write::GzEncoder};
use std::alloc::System;
use std::io::Write;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

const BUDGET: u64 = 20_000_000;
/// The buffers that any file needs, whatever its size. They count as part of the program.
const BUFFERS: u64 = 24_000_000;

/// Reads a file, and checks the most that was allocated meanwhile against the budget.
fn read_within(name: &str, source: &Source, options: &ReadOptions) -> Result<Table, String> {
    // The allocator's peak cannot be reset, so untouched ballast lifts the present level to it.
    let ballast = Vec::<u8>::with_capacity(ALLOCATOR.max_allocated() - ALLOCATOR.allocated());
    let before = ALLOCATOR.allocated();
    let read = read_table(source, options);
    let peak = (ALLOCATOR.max_allocated() - before) as u64;
    drop(std::hint::black_box(ballast));
    assert!(peak <= options.memory + BUFFERS, "{name} took {peak} bytes of {}", options.memory);
    read.map_err(|error| error.0.spelt(Spelling::default()))
}

fn named_budget(refusal: &str) -> u64 {
    let size = refusal.split_once("at least ").and_then(|(_, rest)| rest.split_once(','));
    size.unwrap_or_else(|| panic!("no budget in: {refusal}"))
        .0
        .parse::<bytesize::ByteSize>()
        .unwrap()
        .as_u64()
}

fn numbers(row: usize, count: usize, separator: &str) -> String {
    let cells = ["1.5", "-2", "0.25", "7", "3.5"];
    (0..count).map(|at| cells[(row + at * (1 + row % 3)) % cells.len()]).collect::<Vec<_>>().join(separator)
}

/// A gzipped file of a header and `rows` lines.
fn file(header: &str, rows: usize, line: impl Fn(usize) -> String) -> (tempfile::NamedTempFile, Source) {
    let file = tempfile::Builder::new().suffix(".txt.gz").tempfile().unwrap();
    let mut text = GzEncoder::new(file.as_file(), Compression::none());
    text.write_all(header.as_bytes()).unwrap();
    (0..rows).for_each(|row| text.write_all((line(row) + "\n").as_bytes()).unwrap());
    text.finish().unwrap();
    let source = Source::new(&file.path().to_string_lossy());
    (file, source)
}

/// One test, since the allocator counts every thread.
#[test]
fn a_table_is_read_within_the_budget_or_refused_with_one_that_works() {
    let plain = ReadOptions { memory: BUDGET, ..ReadOptions::default() };
    let transposed = ReadOptions { transpose: true, ..plain.clone() };
    let distances = ReadOptions { distances: true, ..plain.clone() };
    let prose = "lorem ipsum ".repeat(250);
    let with_text = || file("a,text,b\n", 15_000, |row| format!("{row}.5,{prose}{row},{}", row % 7));
    let cases = [
        ("long", file("", 25_000, |row| numbers(row, 100, ",")), &plain, [25_000, 100]),
        (
            "narrow",
            file("id,a,b\n", 300_000, |row| format!("r{row},{}", numbers(row, 2, ","))),
            &plain,
            [300_000, 2],
        ),
        ("wide", file("", 8, |row| numbers(row, 150_000, "\t")), &plain, [8, 150_000]),
        ("huge lines", file("", 3, |row| numbers(row, 1_100_000, ",")), &plain, [3, 1_100_000]),
        ("transposed", file("", 100_000, |row| numbers(row, 20, ",")), &transposed, [20, 100_000]),
        ("text", with_text(), &plain, [15_000, 2]),
        (
            "vectors",
            file("id,v\n", 8000, |row| format!("r{row},\"[{}]\"", numbers(row, 300, ", "))),
            &plain,
            [8000, 300],
        ),
        (
            "json",
            file("", 5000, |row| format!("{{\"v\": [{}]}}", numbers(row, 300, ","))),
            &plain,
            [5000, 300],
        ),
        (
            "words",
            file("8000 300\n", 8000, |row| format!("w{row} {}", numbers(row, 300, " "))),
            &plain,
            [8000, 300],
        ),
        (
            "phylip",
            file("1600\n", 1600, |row| format!("s{row} {}", numbers(row, row, " "))),
            &distances,
            [1600, 1600],
        ),
    ];
    for (name, (_file, source), options, shape) in cases {
        let refusal = read_within(name, &source, options).expect_err(name);
        let enough = ReadOptions { memory: named_budget(&refusal), ..options.clone() };
        let table = read_within(name, &source, &enough).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!([table.values.rows(), table.values.columns()], shape, "{name}");
    }

    let (_file, source) = with_text();
    assert!(read_within("text", &source, &plain).unwrap_err().contains("`drop` set to [\"text\"]"));
    for column in ["text", "TEXT", "2"] {
        let dropping = ReadOptions { drop: vec![column.into()], memory: 1_000_000, ..plain.clone() };
        assert_eq!(read_within("dropped text", &source, &dropping).unwrap().values.rows(), 15_000);
    }
}

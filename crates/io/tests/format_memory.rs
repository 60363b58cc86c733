//! The readers of binary formats against a counting allocator: each stays within the budget, or is
//! refused within it and names one that then works.

use cap::Cap;
use dimloss::note::Spelling;
use dimloss_io::{ReadOptions, Source, read_table};
use hdf5_pure::{AttrValue, FileBuilder};
use std::alloc::System;
use std::fmt::Write as _;
use std::fs::File;
use std::io::Write;
use std::path::Path;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

/// The text and buffers that the readers count as part of the program.
const UNCOUNTED: u64 = 16_000_000;
/// The numbers take 32 MB, so that a second copy of them would show.
const ROWS: usize = 40_000;
const COLUMNS: usize = 100;

/// Whether the table was read, or else the refusal.
fn read_within(path: &Path, memory: u64) -> Result<(), String> {
    let (source, options) =
        (Source::new(path.to_str().unwrap()), ReadOptions { memory, ..ReadOptions::default() });
    // The allocator's peak cannot be reset, so untouched ballast lifts the present level to it.
    let ballast = Vec::<u8>::with_capacity(ALLOCATOR.max_allocated() - ALLOCATOR.allocated());
    let before = ALLOCATOR.allocated();
    let result = read_table(&source, &options).map(drop);
    let peak = (ALLOCATOR.max_allocated() - before) as u64;
    drop(std::hint::black_box(ballast));
    assert!(peak <= memory + UNCOUNTED, "{path:?} took {peak} bytes under a budget of {memory}");
    result.map_err(|error| error.0.spelt(Spelling::default()))
}

/// Follows the refusal of a tiny budget, and returns the budget that it names.
fn named_budget(path: &Path) -> u64 {
    let refusal = read_within(path, 100_000).unwrap_err();
    let size = refusal.split_once("at least ").and_then(|(_, rest)| rest.split_once(',')).expect(&refusal).0;
    let budget = size.parse::<bytesize::ByteSize>().unwrap().as_u64();
    read_within(path, budget).unwrap();
    budget
}

fn values() -> Vec<f32> {
    (0..ROWS * COLUMNS).map(|at| (at * 7919 % 1013) as f32).collect()
}

fn names(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|at| format!("{prefix}{at}")).collect()
}

/// The `indptr` and `indices` of a CSR matrix that stores every entry.
fn csr_places() -> (Vec<i32>, Vec<i32>) {
    let indptr = (0..=ROWS).map(|row| (row * COLUMNS) as i32);
    (indptr.collect(), (0..ROWS * COLUMNS).map(|at| (at % COLUMNS) as i32).collect())
}

fn npy(kind: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape})}}\n");
    let start = [&b"\x93NUMPY\x01\0"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
    start.into_iter().chain(data).collect()
}

fn write_zip(path: &Path, entries: &[(&str, Vec<u8>)]) {
    let mut archive = zip::ZipWriter::new(File::create(path).unwrap());
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in entries {
        archive.start_file(*name, stored).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap();
}

fn dense_npy() -> Vec<u8> {
    npy("<f4", &format!("{ROWS}, {COLUMNS}"), values().into_iter().flat_map(f32::to_le_bytes))
}

fn write_labelled_npz(path: &Path) {
    let labels = npy("|S400", &format!("{ROWS},"), vec![b'x'; 400 * ROWS]);
    write_zip(path, &[("X.npy", dense_npy()), ("y.npy", labels)]);
}

fn write_sparse_npz(path: &Path) {
    let integers =
        |list: Vec<i32>| npy("<i4", &format!("{},", list.len()), list.into_iter().flat_map(i32::to_le_bytes));
    let (indptr, indices) = csr_places();
    let entries = [
        ("format.npy", npy("|S3", "", *b"csr")),
        ("shape.npy", integers(vec![ROWS as i32, COLUMNS as i32])),
        ("indptr.npy", integers(indptr)),
        ("data.npy", integers(indices.clone())),
        ("indices.npy", integers(indices)),
    ];
    write_zip(path, &entries);
}

/// `X` is one chunk, which must be held whole.
fn write_h5ad(path: &Path) {
    let (mut file, shape) = (FileBuilder::new(), [ROWS as u64, COLUMNS as u64]);
    file.create_dataset("X").with_f32_data(&values()).with_shape(&shape).with_chunks(&shape).with_deflate(1);
    for (frame, count) in [("obs", ROWS), ("var", COLUMNS)] {
        let (mut group, names) = (file.create_group(frame), names(frame, count));
        group.set_attr("_index", AttrValue::String("_index".into()));
        group
            .create_dataset("_index")
            .with_vlen_strings(&names.iter().map(String::as_str).collect::<Vec<_>>());
        file.add_group(group.finish());
    }
    file.write(path).unwrap();
}

fn write_tenx_hdf5(path: &Path) {
    let (mut file, (indptr, indices)) = (FileBuilder::new(), csr_places());
    let mut group = file.create_group("hg19");
    group.create_dataset("data").with_f32_data(&values());
    for (name, list) in
        [("indptr", indptr), ("indices", indices), ("shape", vec![COLUMNS as i32, ROWS as i32])]
    {
        group.create_dataset(name).with_i32_data(&list);
    }
    for (name, count) in [("barcodes", ROWS), ("genes", COLUMNS)] {
        let names = names(name, count);
        group
            .create_dataset(name)
            .with_strings(&names.iter().map(String::as_str).collect::<Vec<_>>())
            .unwrap();
    }
    file.add_group(group.finish());
    file.write(path).unwrap();
}

fn write_matrix_market(path: &Path) {
    let mut text = format!("%%MatrixMarket matrix coordinate integer general\n{COLUMNS} {ROWS} {ROWS}\n");
    (0..ROWS).for_each(|cell| writeln!(text, "{} {} 3", 1 + cell % COLUMNS, 1 + cell).unwrap());
    std::fs::write(path, text).unwrap();
}

fn write_tenx_folder(path: &Path) {
    std::fs::create_dir(path).unwrap();
    write_matrix_market(&path.join("matrix.mtx"));
    std::fs::write(path.join("barcodes.tsv"), names("cell", ROWS).join("\n")).unwrap();
    std::fs::write(path.join("genes.tsv"), names("gene", COLUMNS).join("\n")).unwrap();
}

fn write_arff(path: &Path) {
    let mut text = "@relation r\n@attribute x real\n@attribute about string\n@data\n".to_owned();
    (0..ROWS).for_each(|row| writeln!(text, "{row},'{row}{}'", "x".repeat(800)).unwrap());
    std::fs::write(path, text).unwrap();
}

/// The library holds the shared strings, and the grid a copy of them.
fn write_xlsx(path: &Path) {
    let (mut strings, mut rows) = (String::new(), String::new());
    for row in 0..4000 {
        write!(strings, "<si><t>{row}{}</t></si>", "x".repeat(5000)).unwrap();
        write!(rows, r#"<row><c t="s"><v>{row}</v></c><c><v>{}.5</v></c><c><v>1.5</v></c></row>"#, row % 17)
            .unwrap();
    }
    let link = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="a" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let entries = [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="s" r:id="a"/></sheets></workbook>"#.into()),
        ("xl/sharedStrings.xml", format!("<sst>{strings}</sst>")),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ];
    write_zip(path, &entries.map(|(name, xml)| (name, xml.into_bytes())));
}

/// A column of vectors, and 120 MB of documents.
#[cfg(feature = "parquet")]
fn write_parquet(path: &Path) {
    use parquet::data_type::{ByteArray, ByteArrayType, FloatType};
    use parquet::file::{properties::WriterProperties, writer::SerializedFileWriter};
    let schema = "message m { repeated float v; required binary text (STRING); }";
    let schema = parquet::schema::parser::parse_message_type(schema).unwrap();
    let properties = WriterProperties::builder().set_compression(parquet::basic::Compression::SNAPPY).build();
    let mut file =
        SerializedFileWriter::new(File::create(path).unwrap(), schema.into(), properties.into()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let repetitions: Vec<i16> = (0..ROWS * COLUMNS).map(|at| i16::from(at % COLUMNS > 0)).collect();
    let mut column = group.next_column().unwrap().unwrap();
    column
        .typed::<FloatType>()
        .write_batch(&values(), Some(&vec![1; ROWS * COLUMNS]), Some(&repetitions))
        .unwrap();
    column.close().unwrap();
    let texts: Vec<ByteArray> =
        (0..ROWS).map(|row| format!("{row}{}", "x".repeat(3000)).into_bytes().into()).collect();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<ByteArrayType>().write_batch(&texts, None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.close().unwrap();
}

/// One test, since the allocator counts every thread.
#[test]
fn every_reader_keeps_to_its_budget() {
    let folder = tempfile::tempdir().unwrap();
    let check = |name: &str, write: fn(&Path), most_megabytes: u64| {
        let path = folder.path().join(name);
        write(&path);
        let budget = named_budget(&path);
        assert!(budget <= most_megabytes * 1_000_000, "{name} asks for {budget} bytes");
    };
    check("dense.npy", |path| std::fs::write(path, dense_npy()).unwrap(), 70);
    check("labelled.npz", write_labelled_npz, 100);
    check("sparse.npz", write_sparse_npz, 70);
    check("cells.h5ad", write_h5ad, 150);
    check("counts.h5", write_tenx_hdf5, 70);
    check("counts", write_tenx_folder, 70);
    check("plain.mtx", write_matrix_market, 90);
    check("wordy.arff", write_arff, 70);
    check("wordy.xlsx", write_xlsx, 200);
    #[cfg(feature = "parquet")]
    check("documents.parquet", write_parquet, 70);
}

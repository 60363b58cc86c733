//! Audits a map that tears an even sheet in two.

use dimloss::{Auditing, Dataset, FindingKind, Matrix, Run};

fn main() -> dimloss::Result<()> {
    let sheet = Matrix::from_fn(400, 2, |row, column| [row % 20, row / 20][column] as f64);
    let torn = Matrix::from_fn(400, 2, |row, column| sheet.row(row)[column] + (row / 200 * 10) as f64);

    let audit = Auditing::new().run(&Dataset::new(sheet)?, &[("torn", &torn)], &Run::new())?;
    let map = &audit.maps[0];
    println!("islands in the map: {}; groups in the data: {}", map.islands.len(), map.groups);
    for finding in &map.findings {
        println!("{}", finding.text);
    }
    assert_eq!(map.findings[0].kind, FindingKind::FalseGap);
    Ok(())
}

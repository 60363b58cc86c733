//! The frontier of recall against bytes, and the smallest codec.

use super::parts::TextTable;
use dimloss::shrink::Shrunk;
use dimloss_report::shrinking::{self, Answer, COLUMNS};

pub(crate) fn shrink_text(name: &str, shrunk: &Shrunk) -> String {
    let mut table = TextTable::default();
    table.row(COLUMNS.map(String::from));
    shrunk.codecs.iter().filter(|score| score.frontier).for_each(|score| table.row(shrinking::cells(score)));
    let mut text =
        format!("{name}: {}\n\n{table}\n{}\n", shrinking::shape(shrunk), shrinking::method(shrunk));
    for Answer { lead, claim, detail } in shrinking::answers(shrunk) {
        text += &format!("\n{lead}: {claim}\n    {detail}\n");
    }
    if let Some((lead, code)) = shrinking::recipe(shrunk) {
        text += &format!("\n{lead}\n    {}\n", code.replace('\n', "\n    "));
    }
    text
}

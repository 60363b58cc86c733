//! An audit in a terminal, and the caution that it adds to scores.

use super::meaning;
use super::parts::TextTable;
use dimloss::{Finding, FindingKind, MapAudit};
use dimloss_report::words::{counted, percent, with_commas};

const MOST_ISLANDS: usize = 12;
/// More findings of one kind than this are only counted.
const MOST_OF_A_KIND: usize = 3;

/// The summary, the islands, the findings and what the data bears out.
pub fn audit_text(audit: &MapAudit) -> String {
    let mut paragraphs = vec![format!("{}: {}\n", audit.name, audit.summary)];
    if audit.islands.len() > 1 {
        paragraphs.push(islands(audit));
    }
    let findings = audit.findings.chunk_by(|a, b| a.kind == b.kind).flat_map(summed_up);
    for (heading, sentences) in [("Take care", findings.collect()), ("Borne out", audit.confirmed.clone())] {
        if !sentences.is_empty() {
            let items = sentences.iter().map(|sentence| format!("- {sentence}\n"));
            paragraphs.push(format!("{heading}:\n{}", String::from_iter(items)));
        }
    }
    paragraphs.push(dubious(audit));
    paragraphs.extend(meaning::features(audit).into_iter().chain(meaning::markers(audit)));
    paragraphs.join("\n")
}

fn islands(audit: &MapAudit) -> String {
    let has_labels = audit.islands.iter().any(|island| island.label.is_some());
    let is_drawn = audit.islands[0].centre.len() <= 3;
    let shown = [true, true, true, is_drawn, has_labels];
    let mut table = TextTable::default();
    let mut add =
        |cells: [String; 5]| table.row(cells.into_iter().zip(shown).filter(|cell| cell.1).map(|cell| cell.0));
    add(["island", "rows", "group", "drawn at", "main class"].map(String::from));
    // Three digits of the farthest centre are enough to find an island by.
    let farthest =
        audit.islands.iter().flat_map(|island| &island.centre).fold(0.0, |most: f64, at| most.max(at.abs()));
    let decimals = (2.0 - farthest.log10().floor()).clamp(0.0, 12.0) as usize;
    for island in audit.islands.iter().take(MOST_ISLANDS) {
        let centre: Vec<String> = island.centre.iter().map(|at| format!("{at:.decimals$}")).collect();
        add([
            island.id.to_string(),
            with_commas(island.rows),
            island.group.to_string(),
            centre.join(", "),
            island.label.clone().unwrap_or_else(|| "(none has half)".into()),
        ]);
    }
    match audit.islands.len().saturating_sub(MOST_ISLANDS) {
        0 => table.to_string(),
        more => format!("{table}and {}\n", counted(more, "smaller island")),
    }
}

/// The first few `findings` of one kind, and how many more there are.
fn summed_up(findings: &[Finding]) -> Vec<String> {
    let shown = if findings.len() > MOST_OF_A_KIND + 1 { MOST_OF_A_KIND } else { findings.len() };
    let more =
        (shown < findings.len()).then(|| format!("There are {} more like these.", findings.len() - shown));
    findings[..shown].iter().map(|finding| finding.text.clone()).chain(more).collect()
}

fn dubious(audit: &MapAudit) -> String {
    let judged = audit.rows.iter().filter(|row| row.dubious.is_some()).count();
    let of = if judged < audit.rows.len() { " of the sample" } else { "" };
    let count = match audit.dubious {
        0 if of.is_empty() => "none".into(),
        rows => format!("{} ({}{of})", with_commas(rows), percent(rows as f64 / judged as f64)),
    };
    format!("Dubious rows, drawn far from their neighbours in the data: {count}.\n")
}

/// What to say beside a map's scores if it has false gaps, which mean scores barely notice.
pub(crate) fn false_gap_caution(audit: &MapAudit) -> Option<String> {
    let mut gaps = audit.findings.iter().filter(|finding| finding.kind == FindingKind::FalseGap);
    let (first, more) = (gaps.next()?, gaps.count());
    let more =
        if more > 0 { format!(" It cuts up {} too.", counted(more, "other group")) } else { String::new() };
    Some(format!("The map {} has a false gap, which scores barely notice. {}{more}", audit.name, first.text))
}

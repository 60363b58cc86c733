//! `dimloss list`: the registries as text, as JSON, or as the reference pages.

use crate::args::List;
use crate::console::print;
use dimloss::{MeasureInfo, MethodInfo, Parameter, StepInfo, measures, methods, steps};
use dimloss_app::Result;
use dimloss_io::json;
use serde_json::{Value, json};

const DISSIMILARITIES: &str = "under the braycurtis, jaccard and gower metrics";

/// What is said about one method, measure or step.
struct Entry {
    id: &'static str,
    sentence: &'static str,
    facts: Vec<(&'static str, String)>,
    parameters: Vec<Parameter>,
}

pub(crate) fn run(args: &List) -> Result<()> {
    let with = |mut info: Value, more: Value| {
        info.as_object_mut()
            .into_iter()
            .zip(more.as_object())
            .for_each(|(info, more)| info.extend(more.clone()));
        info
    };
    const SYMBOLS: &str =
        " n is the number of rows, D the data's columns, d the map's and\nk the neighbourhood size.";
    let (title, guide, symbols, entries): (_, _, _, Vec<(Entry, Value)>) = match args.registry.as_str() {
        "methods" => (
            "Methods",
            "methods.md",
            SYMBOLS,
            methods().iter().map(|info| (method(info), json!(info))).collect(),
        ),
        "steps" => (
            "Preparation steps",
            "prepare.md",
            "",
            steps().iter().map(|info| (step(info), json!(info))).collect(),
        ),
        _ => {
            let entry = |info| (measure(info), with(json!(info), json!({"better": info.better()})));
            ("Measures", "measures.md", SYMBOLS, measures().iter().map(entry).collect())
        }
    };
    if args.json {
        let objects =
            entries.into_iter().map(|(entry, info)| with(info, json!({"params": entry.parameters})));
        return print(json(&json!({&args.registry: Vec::from_iter(objects)}))?);
    }
    if !args.markdown {
        let texts = entries.iter().map(|(entry, _)| entry.render("", "    "));
        return print(Vec::from_iter(texts).join("\n").replace('`', ""));
    }
    let head = format!(
        "# {title}: reference\n\nMade by `dimloss list {} --markdown`.{symbols} [The guide]({guide}) has what holds for all of them.\n",
        args.registry
    );
    print(entries.iter().fold(head, |page, (entry, _)| page + "\n" + &entry.render("## ", "- ")))
}

impl Entry {
    fn render(&self, heading: &str, bullet: &str) -> String {
        let (gap, indent) = if heading.is_empty() { ("", bullet) } else { ("\n", "") };
        let mut text = format!("{heading}{}\n{gap}{indent}{}\n{gap}", self.id, self.sentence);
        text.extend(self.facts.iter().map(|(name, fact)| format!("{bullet}{name}: {fact}\n")));
        for Parameter { name, default, help, .. } in &self.parameters {
            text += &format!(
                "{bullet}`{name}{}`: {help}\n",
                default.as_ref().map(|default| format!("={default}")).unwrap_or_default()
            );
        }
        text
    }
}

fn also_called(aliases: &[&str]) -> Option<String> {
    (!aliases.is_empty()).then(|| format!("`{}`", aliases.join("`, `")))
}

fn method(info: &MethodInfo) -> Entry {
    let traits = [
        (true, if info.linear { "linear" } else { "nonlinear" }),
        (true, info.solver),
        (info.parametric, "parametric"),
        (info.inverse, "has an inverse"),
        (info.nested, "nested"),
        (info.supervised, "supervised (sees the labels)"),
        (info.random, "varies with the seed or the repeat"),
    ];
    let traits: Vec<&str> = traits.into_iter().filter_map(|(holds, name)| holds.then_some(name)).collect();
    let mut size = match info.default_up_to {
        0 => "no".into(),
        _ if info.for_directions => "under the cosine and correlation metrics".into(),
        usize::MAX if info.for_dissimilarities => DISSIMILARITIES.into(),
        rows if info.for_dissimilarities => format!("{DISSIMILARITIES}, up to {rows} rows"),
        usize::MAX if info.default_from > 0 => format!("from {} rows", info.default_from),
        usize::MAX => "always".into(),
        rows => format!("up to {rows} rows"),
    };
    if info.default_up_to > 0 && info.needs_coordinates && !info.for_directions {
        size += ", if there are coordinates";
    }
    let mut facts = vec![
        ("Source", info.source.into()),
        ("Kind", traits.join(", ")),
        ("Preserves", info.preserves.into()),
        ("Limits", info.limits.into()),
        ("Cost", info.cost.into()),
        ("A new row", info.new_rows.into()),
        ("Compared by default", size),
        (
            "Tuned over",
            if info.tunable().is_empty() {
                "nothing".into()
            } else {
                format!("`{}`", info.tunable().join("`, `"))
            },
        ),
    ];
    facts.splice(0..0, also_called(info.aliases).map(|names| ("Also called", names)));
    Entry { id: info.id, sentence: info.summary, facts, parameters: info.parameters() }
}

fn step(info: &StepInfo) -> Entry {
    let facts = [("For", Some(info.suits)), ("New rows", Some(info.new_rows)), ("Other tools", info.peers)];
    let facts = facts.into_iter().filter_map(|(name, fact)| Some((name, fact?.into()))).collect();
    Entry { id: info.id, sentence: info.summary, facts, parameters: info.parameters() }
}

fn measure(info: &MeasureInfo) -> Entry {
    let reading = if info.our_reading {
        " (our reading: the source leaves gaps, so its own numbers may differ)"
    } else {
        ""
    };
    let facts = [
        ("Also called", also_called(info.aliases)),
        (
            "Range",
            Some(format!(
                "{}{}",
                info.range,
                info.better().map(|better| format!("; {better} is better")).unwrap_or_default()
            )),
        ),
        ("Chance", info.chance.map(String::from)),
        ("Needs", info.needs_labels.then(|| "class labels".into())),
        ("Scale", info.scale_free.map(|free| format!("it judges the map's size too; `{free}` does not"))),
        ("Cost", Some(info.cost.into())),
        ("Source", Some(format!("{}{reading}", info.source))),
        ("Other tools", info.peers.map(String::from)),
    ];
    let facts = facts.into_iter().filter_map(|(name, fact)| Some((name, fact?))).collect();
    Entry { id: info.id, sentence: info.meaning, facts, parameters: info.parameters() }
}

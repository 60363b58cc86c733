//! What the sentences in plain `notes` are about, in a form that can be stored beside them.

use crate::note::{Note, Spelling, Topic};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The topics of notes, by their sentences. The default stands for results stored without topics.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Topics(Option<BTreeMap<String, Topic>>);

impl Topics {
    /// The topics of `notes`, under the sentences that `spelling` makes of them.
    pub fn new<'a>(notes: impl IntoIterator<Item = &'a Note>, spelling: Spelling) -> Self {
        let special = notes.into_iter().filter(|note| note.topic != Topic::General);
        Self(Some(special.map(|note| (note.spelt(spelling), note.topic.clone())).collect()))
    }

    /// What a sentence is about.
    pub fn of(&self, sentence: &str) -> Topic {
        match &self.0 {
            Some(topics) => topics.get(sentence).cloned().unwrap_or_default(),
            None => in_first_release(sentence),
        }
    }
}

/// The first release stored no topics. Its sentences can no longer change, so they tell theirs.
fn in_first_release(sentence: &str) -> Topic {
    if sentence.contains("estimated from") {
        Topic::Sampling
    } else if sentence.starts_with("left out as too slow") {
        Topic::MethodsLeftOut
    } else if sentence.starts_with("nieqa_local ") {
        Topic::Measure("nieqa_local".into())
    } else {
        Topic::General
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dataset, Matrix, Run, Sampling, Scoring};

    #[test]
    fn topics_survive_storage() {
        let rows = Matrix::from_fn(60, 4, |row, column| ((row * (column + 2)) as f64).sin());
        let scoring = Scoring::new().measures(vec!["nieqa_local".parse().unwrap()]).k(2);
        let data = Dataset::new(rows.clone()).unwrap();
        let scores = scoring.sampling(Sampling::Rows(40)).run(&data, &[("all", &rows)], &Run::new()).unwrap();
        let stored = serde_json::to_string(&scores.topics(Spelling::default())).unwrap();
        let topics: Topics = serde_json::from_str(&stored).unwrap();
        let found: Vec<Topic> = scores.maps[0].notes.iter().map(|note| topics.of(note)).collect();
        assert_eq!(found, [Topic::Sampling, Topic::Measure("nieqa_local".into())]);
        assert_eq!(topics.of("a column is estimated from others"), Topic::General);
    }
}

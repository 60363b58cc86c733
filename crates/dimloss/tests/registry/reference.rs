//! Every measure against the values that `scripts/reference/measures.py` computes from its definition.

use crate::measures::needs_a_model;
use crate::support::*;
use dimloss::{
    Dataset, DimensionScaling, MapScores, Matrix, MeasureInfo, Run, Scoring, intrinsic_dimension, measures,
};
use libtest_mimic::Trial;
use serde_json::{Value, json};
use std::sync::LazyLock;

struct Case {
    name: &'static str,
    values: Matrix,
    labels: Vec<String>,
    map: Matrix,
    expected: Value,
    /// The neighbourhood size of the curves and of the terms for each row.
    k: usize,
}

static CASES: LazyLock<[Case; 3]> = LazyLock::new(|| ["smooth", "ties", "wide"].map(Case::load));

impl Case {
    fn load(name: &'static str) -> Self {
        let text = |file: &str| fixture_text(&format!("reference/{name}/{file}.csv"));
        let row = |line: &str| line.split(',').map(|cell| cell.parse::<f64>().unwrap()).collect::<Value>();
        let [values, map] = ["X", "Y"].map(|file| matrix(&text(file).lines().map(row).collect()));
        let labels = text("labels").lines().map(String::from).collect();
        let expected = fixture(&format!("reference/{name}/expected.json"));
        Self { name, values, labels, map, k: expected["k"].as_u64().unwrap() as usize, expected }
    }

    /// A fresh data set, so that no test reads what another has cached in it.
    fn data(&self) -> Dataset {
        Dataset::builder(self.values.clone()).labels(self.labels.clone()).build().unwrap()
    }

    fn scored(&self, scoring: Scoring) -> MapScores {
        scored(&self.data(), &self.map, scoring, &Run::new())
    }

    fn expected_at_k(&self, id: &str) -> Option<f64> {
        self.expected["measures_by_k"][self.k.to_string()][id].as_f64()
    }
}

pub fn all() -> Vec<Trial> {
    let of_maps = || measures().iter().filter(|info| !needs_a_model(info));
    let has_terms = |info: &&MeasureInfo| CASES[0].expected["pointwise"].get(info.id).is_some();
    let groups = [
        tests!(of_maps().filter(|info| !info.is_table()) => matches_the_reference_alone_and_among_all_measures),
        tests!(of_maps().filter(|info| info.is_table()) => the_table_matches_the_reference),
        tests!(of_maps().filter(has_terms) => each_rows_term_matches_the_reference),
        vec![crate::test("intrinsic_dimensions_match_the_reference".into(), intrinsic_dimensions_match)],
    ];
    groups.into_iter().flatten().collect()
}

fn matches_the_reference_alone_and_among_all_measures(&MeasureInfo { id, .. }: &MeasureInfo) {
    /// Each case and neighbourhood size, with every measure's score from one shared pass.
    static TOGETHER: LazyLock<Vec<(&Case, usize, MapScores)>> = LazyLock::new(|| {
        let at_each_k = |case: &'static Case| {
            let sizes =
                case.expected["measures_by_k"].as_object().unwrap().keys().map(|k| k.parse().unwrap());
            sizes.map(move |k| (case, k, case.scored(every_measure(k))))
        };
        CASES.iter().flat_map(at_each_k).collect()
    });
    // Points of a grid lie four to a circle, and so have many Delaunay triangulations.
    for (case, k, together) in TOGETHER.iter().filter(|(case, ..)| (id, case.name) != ("gap_index", "ties")) {
        let expected = case.expected["measures_by_k"][k.to_string()].get(id);
        let expected = expected.expect("no reference value: add one to scripts/reference/measures.py");
        for score in [&together.scores[id], &case.scored(Scoring::new().measures(specs(id)).k(*k)).scores[id]]
        {
            // A measure that draws at random has the peer's mean and deviation over seeds.
            let (expected, slack) = match expected["deviation"].as_f64() {
                Some(deviation) => (&expected["mean"], 4.0 * deviation + 1e-9),
                None => (expected, 1e-9),
            };
            assert_near(score.value, expected.as_f64(), slack, &format!("{}, k = {k}", case.name));
            assert_eq!(score.value.is_none(), score.reason.is_some());
        }
    }
    for case in CASES.iter() {
        let (spec, key) = match id {
            "kruskal_stress" => (format!("{id}:ties=secondary"), "kruskal_stress_secondary_ties"),
            "topographic_product" => (format!("{id}:k={}", case.map.rows() - 1), "topographic_product_full"),
            _ => return,
        };
        let found = case.scored(Scoring::new().measures(specs(&spec)));
        assert_near(found.scores[&spec].value, case.expected[key].as_f64(), 1e-9, key);
    }
}

fn the_table_matches_the_reference(&MeasureInfo { id, .. }: &MeasureInfo) {
    for case in CASES.iter() {
        let tables = case.scored(Scoring::new().measures(specs(id)).k(case.k)).curves;
        let column = |table: &str, name: &str| numbers(&json!(tables[table][name]));
        let at_k = |table: &str, name: &str| Some(column(table, name)[case.k - 1]);
        match id {
            "rank_curves" => {
                for (curve, expected) in case.expected["curves"].as_object().unwrap() {
                    assert_all_near(&column(curve, "value"), &numbers(expected), 1e-9, curve);
                }
                assert_near(at_k("b_nx", "value"), case.expected_at_k("b_nx"), 1e-9, "b_nx at k");
            }
            "precision_recall" => {
                for name in ["precision", "recall"] {
                    assert_near(at_k(id, name), case.expected_at_k("q_nx"), 1e-9, name);
                }
            }
            "coranking" => {
                let corner: Vec<_> =
                    (0..5).map(|row| &tables[id]["counts"][row].as_list().unwrap()[..5]).collect();
                assert_eq!(json!(corner), case.expected["steps"]["coranking_top_left_5x5"]);
            }
            "shepard" => {
                let (map, fit) = (column(id, "map"), column(id, "fit"));
                let stress = map.iter().zip(fit).map(|(map, fit)| (map - fit).powi(2)).sum::<f64>()
                    / map.iter().map(|map| map * map).sum::<f64>();
                assert_near(Some(stress.sqrt()), case.expected_at_k("kruskal_stress"), 1e-9, "the stress");
            }
            _ => panic!("no reference value: add one to scripts/reference/measures.py"),
        }
    }
}

fn each_rows_term_matches_the_reference(&MeasureInfo { id, .. }: &MeasureInfo) {
    for case in CASES.iter() {
        let rows = case.scored(Scoring::new().measures(specs(id)).k(case.k).pointwise(true)).rows;
        assert_eq!(rows.len(), case.map.rows());
        for row in rows {
            let expected = case.expected["pointwise"][id][row.row].as_f64();
            assert_near(row.terms[0], expected, 1e-9, &format!("{}, row {}", case.name, row.row));
        }
    }
}

fn intrinsic_dimensions_match() {
    let scalings = [
        ("none", DimensionScaling::None),
        ("sd", DimensionScaling::Deviation),
        ("variance", DimensionScaling::Variance),
    ];
    for case in CASES.iter() {
        for (name, scaling) in scalings {
            let found = intrinsic_dimension(&case.data(), scaling, &Run::new()).unwrap();
            let expected = &case.expected["intrinsic_dimension"][name];
            assert_near(found.mle, expected["mle"].as_f64(), 1e-9, case.name);
            assert_eq!(
                json!([found.eigenvalue, found.combined()]),
                json!([expected["eigenvalue"], expected["combined"]]),
                "{} {name}",
                case.name
            );
        }
    }
}

//! The forms that methods take on large tables.

use crate::support::*;
use dimloss::{Dataset, Matrix, Run, methods};

#[test]
fn landmarks_give_nearly_the_map_of_all_the_rows() {
    let data = Dataset::new(rolled(500, 1)).unwrap();
    for info in
        methods().iter().filter(|info| info.parameters().iter().any(|known| known.name == "landmarks"))
    {
        let few = embed(&data, &format!("{}:landmarks=150", info.id), 2).unwrap();
        assert!(
            noted(&few.notes, "fitted on 150 landmarks") && few.params["landmarks"] == 150,
            "{}",
            info.id
        );
        let all = embed(&data, if info.id == "mvu" { "isomap" } else { info.id }, 2).unwrap();
        let [few, all] = [few, all].map(|map| value(&data, &map.coordinates, "auc_r_nx"));
        assert!(few > all - 0.15, "{}: {few} against {all}", info.id);
    }
}

#[test]
fn a_small_budget_switches_to_landmarks_at_any_thread_count() {
    for id in ["isomap", "sammon"] {
        let [one, two] = [1, 2].map(|threads| {
            let run = Run::new().memory(20_000_000).threads(threads);
            dimloss::embed(&Dataset::new(rolled(2000, 1)).unwrap(), &id.parse().unwrap(), 2, &run).unwrap()
        });
        assert!(noted(&one.notes, "would not fit --memory") && one.coordinates == two.coordinates, "{id}");
    }
}

#[test]
fn accelerated_tsne_is_as_good_as_the_exact_one_at_any_thread_count() {
    let values = changed(&normal(1200, 10, 1), |i, j, value| value + 4.0 * f64::from(i % 6 == j));
    let data = Dataset::new(values).unwrap();
    for dims in [1, 2, 3] {
        let [one, two] = [1, 2].map(|threads| {
            dimloss::embed(
                &data,
                &"tsne:method=barnes_hut".parse().unwrap(),
                dims,
                &Run::new().threads(threads),
            )
            .unwrap()
        });
        assert!(one.coordinates == two.coordinates && noted(&one.notes, "Barnes-Hut"));
        let kept = |map: &Matrix| value(&data, map, "q_nx");
        let exact = kept(&embed(&data, "tsne", dims).unwrap().coordinates);
        assert!(kept(&one.coordinates) > exact - 0.04, "{dims}: {} against {exact}", kept(&one.coordinates));
    }
}

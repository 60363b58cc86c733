//! The smallest map that tells the classes apart, judged by cross-validation.

use crate::error::{Because, Result};
use crate::exec::random::Stream;
use crate::fit::embedding::{Fitted, check_possible};
use crate::note::Topic;
use crate::numeric::stats::{argmax, most_common};
use crate::space::Space;
use crate::space::size::TableSize;
use crate::study::cost::MAX_DIMS;
use crate::study::design::Design;
use crate::{Matrix, MethodSpec, Run};
use indexmap::IndexMap;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

const FOLDS: usize = 5;
/// With fewer labelled rows, an accuracy says nothing.
const MIN_ROWS: usize = 30;
const MAX_ROWS: usize = 5000;
/// No further fold is run once this many rows have been classified.
const ENOUGH_TESTED: usize = 2000;
/// The most multiplications in one fold's decomposition, which limits the rows of a wide table.
const MAX_WORK: f64 = 4e9;
/// Every dimension is tried up to this one, and then each is a quarter more than the last.
const EVERY_DIMENSION_UP_TO: usize = 16;
/// A map must beat a guess by lot by this many standard errors. The luckiest of many maps is taken, and rows
/// that are one another's neighbours are right or wrong together.
const ABOVE_LOT: f64 = 4.0;
/// A map must beat always guessing the largest class by this many standard errors.
const ABOVE_LARGEST_CLASS: f64 = 2.0;

/// The smallest map that tells the classes about as well as the best does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LabelChoice {
    /// The method's name in the results.
    pub method: String,
    /// The dimension.
    pub dims: usize,
    /// The share of new rows that their nearest neighbours in the map classify rightly.
    pub accuracy: f64,
    /// The accuracy with all the columns.
    pub full_accuracy: f64,
    /// The accuracy of always guessing the largest class.
    pub baseline: f64,
}

/// How well the classes of new rows can be told, whether or not a map is advised for that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LabelTest {
    /// The methods that were tried.
    pub methods: Vec<String>,
    /// How many rows were classified, each by maps that were fitted without it.
    pub tested: usize,
    /// The highest accuracy of any map.
    pub best_accuracy: f64,
    /// The accuracy with all the columns.
    pub full_accuracy: f64,
    /// The accuracy of always guessing the largest class.
    pub baseline: f64,
    /// Whether a map, or the whole table, does clearly better than guessing.
    pub beats_guessing: bool,
}

#[derive(Serialize, Deserialize)]
pub(in crate::study) struct LabelAnswer {
    pub test: LabelTest,
    pub choice: Option<LabelChoice>,
    /// What was left out, if anything was.
    pub note: Option<String>,
}

/// A method that is tried, under its name in the results.
pub(in crate::study) type Candidate = (String, MethodSpec);

/// The study's linear methods, of which one fit for each fold gives every dimension; or else PCA.
pub(in crate::study) fn candidates(design: &Design) -> Result<Vec<Candidate>> {
    let methods = design.competitors.iter().filter_map(|one| Some((one.name.clone(), one.method()?.clone())));
    let linear: Vec<Candidate> =
        methods.filter(|(_, method)| method.info().parametric && method.info().nested).collect();
    Ok(if linear.is_empty() { vec![("pca".into(), MethodSpec::parse("pca")?)] } else { linear })
}

/// Classifies each fold's rows by their `k` nearest among the others, in maps fitted to those others alone.
/// It gives `None` for data with no coordinates, no classes, or too few labelled rows.
pub(in crate::study) fn cross_validate(
    data: &Space,
    candidates: &[Candidate],
    k: usize,
    run: &Run,
) -> Result<Option<LabelAnswer>> {
    let (Ok(labels), Ok(points)) = (data.labels(), data.coordinates()) else { return Ok(None) };
    if labels.labelled() < MIN_ROWS || labels.sizes.len() < 2 || points.columns() < 2 {
        return Ok(None);
    }
    let rows = shuffled_rows(data, run)?;
    // The sample is held whole and as its two parts, and a search for neighbours copies it.
    let sample = TableSize::of(data).subset(rows.len());
    let demand = sample.demand(3.0 * sample.bytes() + sample.panels() + sample.fit(MAX_DIMS).maps());
    run.afford("the test of the labels", demand.total())?;
    let run = &data.make_room(demand, run).holding(demand.shared);

    let (mut right, mut full_right) = (IndexMap::<(usize, usize), Vec<usize>>::new(), 0);
    let (mut by_class, mut folds) = (vec![0; labels.sizes.len()], 0);
    while folds < FOLDS && by_class.iter().sum::<usize>() < ENOUGH_TESTED {
        let fold = Fold::new(data, &rows, folds, k)?;
        fold.classes[fold.training..].iter().for_each(|&class| by_class[class] += 1);
        full_right += fold.count_right(&fold.space, run)?;
        let training = fold.space.subset(&Vec::from_iter(0..fold.training));
        for (at, (_, method)) in candidates.iter().enumerate() {
            let Some(map) = fold.map(&training, method, run)? else { continue };
            for dims in tried_dims(map.columns()) {
                let count = fold.count_right(&data.sibling(map.with_width(dims)), run)?;
                right.entry((dims, at)).or_default().push(count);
            }
        }
        folds += 1;
    }
    right.retain(|_, counts| counts.len() == folds);
    right.sort_keys();

    let tested: usize = by_class.iter().sum();
    let share = |count: usize| count as f64 / tested as f64;
    let (full_accuracy, baseline) = (share(full_right), share(by_class.iter().copied().max().unwrap_or(0)));
    let maps = right.into_iter().map(|((dims, at), counts)| {
        let accuracy = share(counts.into_iter().sum());
        LabelChoice { method: candidates[at].0.clone(), dims, accuracy, full_accuracy, baseline }
    });
    let note = (rows.len() < labels.labelled())
        .then(|| format!("the map for the labels is chosen on a seeded sample of {} rows", rows.len()));
    let methods = candidates.iter().map(|(name, _)| name.clone()).collect();
    Ok(choose(maps.collect(), methods, &by_class).map(|(test, choice)| LabelAnswer { test, choice, note }))
}

/// Picks among `maps`, which are sorted by dimension; `None` if there are none. `by_class` counts the tested rows.
fn choose(
    maps: Vec<LabelChoice>,
    methods: Vec<String>,
    by_class: &[usize],
) -> Option<(LabelTest, Option<LabelChoice>)> {
    let best_accuracy = maps.iter().map(|map| map.accuracy).reduce(f64::max)?;
    let LabelChoice { full_accuracy, baseline, .. } = maps[0];
    let tested: usize = by_class.iter().sum();
    let by_lot: f64 = by_class.iter().map(|&count| (count as f64 / tested as f64).powi(2)).sum();
    // One more success and one more failure keep a perfect score from having no error.
    let error = |share: f64| {
        let smoothed = (share * tested as f64 + 1.0) / (tested + 2) as f64;
        (smoothed * (1.0 - smoothed) / tested as f64).sqrt()
    };
    let best = best_accuracy.max(full_accuracy);
    let guessing = (by_lot + ABOVE_LOT * error(by_lot)).max(baseline + ABOVE_LARGEST_CLASS * error(baseline));
    let good: Vec<&LabelChoice> =
        maps.iter().filter(|map| map.accuracy >= best - error(best) && map.accuracy > guessing).collect();
    let smallest = good.iter().take_while(|map| map.dims == good[0].dims);
    let choice = argmax(smallest.map(|map| map.accuracy)).map(|at| good[at].clone());
    let beats_guessing = best > guessing;
    Some((LabelTest { methods, tested, best_accuracy, full_accuracy, baseline, beats_guessing }, choice))
}

fn tried_dims(most: usize) -> impl Iterator<Item = usize> {
    let next = move |&dims: &usize| {
        let step = if dims < EVERY_DIMENSION_UP_TO { 1 } else { dims / 4 };
        (dims < most).then(|| most.min(dims + step))
    };
    std::iter::successors(Some(1), next)
}

/// The labelled rows, or a sample of them, each with its fold.
fn shuffled_rows(data: &Space, run: &Run) -> Result<Vec<(usize, usize)>> {
    let (labels, duplicates) = (data.labels()?, data.duplicates());
    let width = data.values().columns() as f64;
    let affordable = (MAX_WORK / (width * width)).max((MAX_WORK / width).sqrt()) as usize;
    let mut rows: Vec<usize> = (0..data.len()).filter(|&row| labels.of[row].is_some()).collect();
    rows.shuffle(&mut run.rng(Stream::Holdout));
    rows.truncate(affordable.clamp(MIN_ROWS, MAX_ROWS));
    // A copy of a row would give its class away, so copies share a fold. Where the rows take only a few
    // values, new rows will be copies too.
    let copies_leak = duplicates.distinct.len() > data.len() / 10 && duplicates.distinct.len() >= MIN_ROWS;
    let mut seen = indexmap::IndexSet::new();
    let fold =
        |row: usize| (row, seen.insert_full(if copies_leak { duplicates.of[row] } else { row }).0 % FOLDS);
    Ok(rows.into_iter().map(fold).collect())
}

/// The rows that are fitted, and after them the rows that are classified.
struct Fold {
    space: Space,
    classes: Vec<usize>,
    /// How many rows are fitted.
    training: usize,
    k: usize,
}

impl Fold {
    fn new(data: &Space, rows: &[(usize, usize)], fold: usize, k: usize) -> Result<Self> {
        let (new, known): (Vec<_>, Vec<_>) = rows.iter().partition(|(_, own)| *own == fold);
        let order: Vec<usize> = known.iter().chain(&new).map(|&&(row, _)| row).collect();
        let labels = data.labels()?;
        let classes =
            order.iter().map(|&row| labels.of[row]).collect::<Option<_>>().because("a row has no label")?;
        Ok(Self { space: data.subset(&order), classes, training: known.len(), k: k.min(known.len()) })
    }

    /// The map of all the rows by a fit to the `training` rows, in the most dimensions that are a reduction.
    /// It gives `None` if the method cannot be fitted to them.
    fn map(&self, training: &Space, method: &MethodSpec, run: &Run) -> Result<Option<Matrix>> {
        let most = MAX_DIMS.min(self.space.values().columns() - 1);
        let Some(dims) = (1..=most).rev().find(|&dims| check_possible(training, method, dims).is_ok()) else {
            return Ok(None);
        };
        match Fitted::new(training, method, dims, run) {
            Ok(fitted) => Ok(Some(fitted.transform.apply(self.space.values(), run)?)),
            Err(fault) if fault.note().topic == Topic::Memory => Err(fault),
            Err(_) => Ok(None),
        }
    }

    /// How many of the new rows have the class that is commonest among their nearest in `space`.
    fn count_right(&self, space: &Space, run: &Run) -> Result<usize> {
        let new = Vec::from_iter(self.training..self.classes.len());
        let nearest = space.nearest_to(&new, self.k, self.training, run)?;
        let votes = nearest
            .chunks(self.k.max(1))
            .map(|near| most_common(near.iter().map(|one| self.classes[one.index])));
        Ok(votes.zip(&new).filter(|&(vote, &row)| vote == Some(self.classes[row])).count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(accuracies: &[f64], full_accuracy: f64, baseline: f64) -> (bool, Option<usize>) {
        let map =
            |(&accuracy, dims)| LabelChoice { method: "pca".into(), dims, accuracy, full_accuracy, baseline };
        let (test, choice) =
            choose(accuracies.iter().zip(1..).map(map).collect(), Vec::new(), &[200, 200]).unwrap();
        (test.beats_guessing, choice.map(|choice| choice.dims))
    }

    #[test]
    fn the_choice_is_the_smallest_within_a_standard_error_that_beats_guessing() {
        // On 400 rows, the standard error is 0.02 at an accuracy of 0.8, and 0.025 at 0.5.
        assert_eq!(chosen(&[0.6, 0.77, 0.785, 0.8], 0.7, 0.5), (true, Some(3)));
        assert_eq!(chosen(&[0.6, 0.77], 0.8, 0.5), (true, None));
        assert_eq!(chosen(&[0.56, 0.57], 0.5, 0.5), (false, None));
    }
}

//! Chooses which methods are tried above the lowest dimension, when only the verdict is wanted.
//!
//! A map matters there only if it meets the loss budget in fewer dimensions than any so far. So each round's methods
//! search below the best that the rounds before it found. Every choice rests on sizes and scores, never on the clock.

use super::cell::{CurvePoint, Record, method_curve, within_budget};
use super::competitor::Competitor;
use super::cost::{self, MAX_DIMS, MAX_UNASKED_FIT_TIME};
use super::design::Design;
use super::options::Effort;
use super::search::Bounds;
use super::task::{BoundTask, Task};
use crate::Run;
use crate::numeric::stats::argmax;

/// One fit, and a whole ladder, of at most this many nanoseconds of one core are run whether or not they are
/// likely to matter.
const TRIFLING_FIT: f64 = 3e8;
const TRIFLING_LADDER: f64 = 8e8;
/// Once the leader's search has begun it may go further than other fits, lest it stop just short of its goal.
const MAX_LEADING_FIT: f64 = 2.0 * MAX_UNASKED_FIT_TIME;

/// The rounds after the lowest dimension, in order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Round {
    /// The linear methods, which are cheap, reach the budget in the end, and are wanted for new rows.
    Linear,
    /// The method that is best in the lowest dimension, if it can be afforded in as many as the data has.
    Leader,
    /// Those for which one try is a trifle. Unless the leader has won, also the best of those that keep distances:
    /// they start behind, but do not level off.
    Followers,
}

pub(super) const ROUNDS: [Round; 3] = [Round::Linear, Round::Leader, Round::Followers];

/// Whether a competitor is run on the whole ladder, and so takes no part in the race.
pub(super) fn climbs(design: &Design, competitor: &Competitor, run: &Run) -> bool {
    if design.race.is_none() || competitor.method().is_none() {
        return true;
    }
    let dims = design.dims_of(competitor);
    let BoundTask { task, inputs, .. } = design.task(0, competitor, dims.clone(), 0, run);
    let fitted = if competitor.is_nested() { &dims[dims.len() - 1..] } else { &dims };
    let fits: f64 = fitted.iter().map(|&dims| cost::fit_time(&task.template, dims, inputs, run)).sum();
    let scores: f64 = dims.iter().map(|&dims| cost::scoring_time(dims, inputs)).sum();
    fits + scores <= TRIFLING_LADDER
        && (design.race == Some(Effort::Normal) || competitor.is_one_projection())
}

/// One data set's race, as far as its `records` go.
pub(super) struct Race<'a, 'r> {
    pub design: &'a Design<'a>,
    pub dataset: usize,
    pub records: &'r [Record],
    pub run: &'r Run,
}

impl<'a> Race<'a, '_> {
    fn curve(&self, competitor: &Competitor) -> Vec<CurvePoint> {
        method_curve(self.records, &competitor.name, self.design.by.as_str())
    }

    fn enough_dims(&self, competitor: &Competitor) -> Option<usize> {
        let within = |point: &CurvePoint| within_budget(point.quality, self.design.max_loss);
        self.curve(competitor).into_iter().find(within).map(|point| point.dims)
    }

    /// The competitors that can win and have a score in the lowest dimension, with it, best first.
    fn standings(&self) -> Vec<(usize, f64)> {
        let design = self.design;
        let quality = |(at, competitor): (usize, &Competitor)| {
            let lowest = self.curve(competitor).into_iter().find(|point| point.dims == design.lowest())?;
            design.can_win(competitor).then_some((at, lowest.quality))
        };
        let mut standings: Vec<_> = design.competitors.iter().enumerate().filter_map(quality).collect();
        standings.sort_by(|a, b| b.1.total_cmp(&a.1));
        standings
    }

    /// The searches of one round: for each, its competitor's place in the design and its bounds.
    fn entries(&self, round: Round) -> Vec<(usize, Bounds)> {
        let (design, competitors) = (self.design, &self.design.competitors);
        if design.race.is_none_or(|effort| effort == Effort::Quick && round != Round::Linear) {
            return Vec::new();
        }
        let ranked: Vec<usize> = self.standings().into_iter().map(|own| own.0).collect();
        let (linear, others): (Vec<usize>, Vec<usize>) = ranked
            .iter()
            .filter(|&&at| !climbs(design, &competitors[at], self.run))
            .partition(|&&at| competitors[at].is_one_projection());
        let winners = competitors.iter().filter(|competitor| design.can_win(competitor));
        let to_beat = winners.filter_map(|competitor| self.enough_dims(competitor)).min();
        let capped = design.full_dims.min(MAX_DIMS);
        let most = to_beat.map_or(capped, |dims| (dims - 1).min(capped));
        let likely = design.intrinsic_dimension.unwrap_or(0);
        let leader = ranked.iter().copied().find(|&at| competitors[at].method().is_some());

        match round {
            Round::Linear => {
                let most = if design.data.metric.is_dissimilarity() { capped } else { design.full_dims };
                linear.into_iter().map(|at| (at, Bounds { first: likely, most })).collect()
            }
            Round::Leader => {
                // Hardly any map is good enough in fewer dimensions than the data has.
                let can_start = |&at: &usize| self.fit_time(at, likely.min(most)) <= MAX_UNASKED_FIT_TIME;
                let bounds = |at| (at, Bounds { first: likely, most: self.affordable(at, most) });
                Vec::from_iter(leader.filter(|at| others.contains(at)).filter(can_start).map(bounds))
            }
            Round::Followers => {
                let has_won = leader
                    .is_some_and(|at| to_beat.is_some() && self.enough_dims(&competitors[at]) == to_beat);
                let followers = others.into_iter().filter(|&at| Some(at) != leader);
                let keeps_distances = |&at: &usize| {
                    competitors[at].method().is_some_and(|method| method.info().keeps_distances)
                };
                let reserve = followers.clone().find(keeps_distances).filter(|_| !has_won);
                let is_tried = |&at: &usize| {
                    let time = self.fit_time(at, most);
                    time <= TRIFLING_FIT || Some(at) == reserve && time <= MAX_UNASKED_FIT_TIME
                };
                followers.filter(is_tried).map(|at| (at, Bounds { first: most, most })).collect()
            }
        }
    }

    /// The most dimensions, up to `most`, in which the leader may be fitted.
    fn affordable(&self, competitor: usize, most: usize) -> usize {
        (1..=most).rev().find(|&dims| self.fit_time(competitor, dims) <= MAX_LEADING_FIT).unwrap_or(0)
    }

    fn fit_time(&self, competitor: usize, dims: usize) -> f64 {
        let BoundTask { task, inputs, .. } = self.lowest_task(competitor);
        cost::fit_time(&task.template, dims, inputs, self.run)
    }

    fn lowest_task(&self, competitor: usize) -> BoundTask<'a> {
        let design = self.design;
        design.task(self.dataset, &design.competitors[competitor], vec![design.lowest()], 0, self.run)
    }

    /// About the units of progress of some `rounds`, and of the checks that follow them.
    pub fn units_after(&self, rounds: &[Round]) -> usize {
        let (design, lowest) = (self.design, self.design.lowest());
        let costliest = || argmax((0..design.competitors.len()).map(|at| self.fit_time(at, lowest)));
        let Some(leader) = self.standings().first().map(|own| own.0).or_else(costliest) else { return 0 };
        let units = |bound: BoundTask| bound.task.units(bound.inputs, self.run);
        let searches = if self.records.is_empty() && design.race == Some(Effort::Normal) {
            // Until there are scores, the costliest method is taken for the leader.
            let likely = design.intrinsic_dimension.unwrap_or(lowest);
            let search = self.search(leader, Bounds { first: likely, most: design.full_dims });
            if self.fit_time(leader, likely) <= MAX_UNASKED_FIT_TIME { units(search) } else { 0 }
        } else {
            rounds.iter().flat_map(|&round| self.tasks(round)).map(units).sum()
        };
        let on_noise = if design.data.space.is_euclidean() { units(self.lowest_task(leader)) } else { 0 };
        searches + on_noise + cost::progress_units(cost::check_time(design.data.rows()))
    }

    fn search(&self, competitor: usize, bounds: Bounds) -> BoundTask<'a> {
        let (bound, known) =
            (self.lowest_task(competitor), Some(self.curve(&self.design.competitors[competitor])));
        BoundTask { task: Task { known, bounds: Some(bounds), ..bound.task }, ..bound }
    }

    pub fn tasks(&self, round: Round) -> Vec<BoundTask<'a>> {
        let entries =
            self.entries(round).into_iter().filter(|(_, bounds)| bounds.most > self.design.lowest());
        entries.map(|(at, bounds)| self.search(at, bounds)).collect()
    }
}

//! Finds the hours of the week at which actions happen and cases arrive.
//!
//! An action's calendar is read from the events that come after a long wait, since the others only
//! follow those. Actions share a calendar unless the evidence parts them.

use std::collections::BTreeMap;

use ethogram_graph::{
    ActionId, Calendar, Graph, LocalTime, Observations, SameHours, Scale, Span, Timed, Week,
};
use foldhash::HashMap;

use super::exact;
use super::hours::{Period, Tally};
use super::intervals::{Interval, best_way};
use crate::members::sample_cases;

/// The calendars of a whole log. They have no actions' names yet.
#[derive(Default)]
pub(crate) struct Calendars {
    of_actions: Shared,
    /// The edges that keep to another of those calendars than their later action does.
    edges: BTreeMap<Timed<ActionId>, usize>,
    /// The seconds after midnight at which some waits and durations end in a daily batch.
    batches: HashMap<Timed<ActionId>, f64>,
    /// How the long ones are best counted: from which length on the calendar, and whether from the arrival.
    ways: HashMap<Timed<ActionId>, (Option<f64>, bool)>,
    of_types: Shared,
    /// For each action, the longest time up to a day of which all its local times are multiples.
    ticks: Vec<i64>,
}

#[derive(Default)]
struct Shared {
    calendars: Vec<(Calendar, Week)>,
    /// For each action or type, the position of its calendar; none where any hour is as likely.
    places: Vec<Option<usize>>,
}

impl Calendars {
    /// `types` has the cases of each type.
    pub(crate) fn of(observations: &Observations, types: &[Vec<u32>]) -> Self {
        const EVENTS: usize = 1_000_000;
        if observations.case_count() == 0 || observations.local_time(0).is_none() {
            return Self::default();
        }
        let local = |event: usize| observations.local_time(event).unwrap_or(LocalTime(0));
        let all: Vec<u32> = (0..observations.case_count() as u32).collect();
        let sample = sample_cases(observations, &all, EVENTS);
        let cases = || sample.iter().map(|&case| observations.case(case as usize));
        let mut ticks = vec![Week::DAY as i64 * 1_000_000_000; observations.actions().len()];
        let mut period = Period::default();
        let mut intervals = Vec::new();
        for case in cases() {
            Interval::add_all(observations, &case, &mut intervals);
            for (action, event) in case.actions.iter().zip(case.events) {
                period.add(local(event).seconds());
                ticks[action.index()] = common_divisor(ticks[action.index()], local(event).0);
            }
        }
        let mut long = HashMap::<_, Vec<Interval>>::default();
        intervals
            .iter()
            .filter(|own| own.lasts(Scale::LONG))
            .for_each(|&own| long.entry(own.of).or_default().push(own));
        let (of_action, of_edge, count) = tallied(&intervals, ticks.len());
        let place = |of: Timed<ActionId>| {
            of_edge.get(&of).copied().unwrap_or(of_action[of.action().index()])
        };
        let mut tallies = vec![Tally::EMPTY; count];
        intervals.iter().for_each(|own| tallies[place(own.of)].see(own.to()));
        // Where a clock shows only hours or dates, every event would look like part of a batch.
        let is_fine = ticks.iter().any(|&tick| (tick as f64) < Week::HOUR * 1e9);
        let mut batches = HashMap::default();
        for (&of, long) in &mut long {
            let tick = ticks[of.action().index()] as f64 / 1e9;
            let may_be_batch = is_fine && period.days() >= 2.0;
            let batch_at =
                may_be_batch.then(|| exact::batch(long.iter().map(|own| own.to()))).flatten();
            let exact = exact::times(long, tick);
            let scale = Scale { exact: &exact, batch_at, ..Scale::default() };
            batches.extend(batch_at.map(|at| (of, at)));
            long.retain(|own| {
                let span = own.span(&scale);
                if !matches!(span, Span::Batch(_)) {
                    tallies[place(of)].add(own.to());
                }
                !matches!(span, Span::Exact(_))
            });
            long.iter()
                .filter(|own| {
                    own.lasts(SameHours::FROM)
                        && !batch_at.is_some_and(|at| Scale::is_batch(at, own.to()))
                })
                .for_each(|own| tallies[place(of)].add_days(own.began, own.to()));
        }
        let mut of_actions = Shared::of(&tallies, period);
        let edges =
            of_edge.into_iter().filter_map(|(edge, tally)| Some((edge, of_actions.places[tally]?)));
        let mut edges: BTreeMap<_, _> = edges.collect();
        of_actions.places = of_action.into_iter().map(|tally| of_actions.places[tally]).collect();
        edges.retain(|edge, place| of_actions.places[edge.action().index()] != Some(*place));

        let mut period = Period::default();
        let arrivals = |cases: &Vec<u32>| {
            let mut tally = Tally::EMPTY;
            for &case in cases {
                let start = local(observations.case(case as usize).events.start).seconds();
                tally.see(start);
                tally.add(start);
                period.add(start);
            }
            tally
        };
        let tallies: Vec<Tally> = types.iter().map(arrivals).collect();
        let of_types = Shared::of(&tallies, period);
        let found = Self { of_actions, edges, batches, ways: HashMap::default(), of_types, ticks };
        let ways = long.iter().map(|(&of, long)| (of, best_way(long, found.scale(of))));
        Self { ways: ways.collect(), ..found }
    }

    /// Whether the hour is seen to matter to anything.
    pub(crate) fn is_empty(&self) -> bool {
        self.of_actions.calendars.is_empty() && self.of_types.calendars.is_empty()
    }

    /// With no exact times.
    pub(super) fn scale(&self, of: Timed<ActionId>) -> Scale<'_> {
        let of_action = || *self.of_actions.places.get(of.action().index())?;
        let week = self
            .edges
            .get(&of)
            .copied()
            .or_else(of_action)
            .map(|place| &self.of_actions.calendars[place].1);
        let (calendar_from, from_arrival) = self.ways.get(&of).copied().unwrap_or_default();
        Scale {
            exact: &[],
            calendar_from,
            from_arrival,
            batch_at: self.batches.get(&of).copied(),
            week,
        }
    }

    /// The resolution in seconds of the clock that timed an action.
    pub(super) fn tick(&self, action: ActionId) -> f64 {
        self.ticks.get(action.index()).map_or(0.0, |&tick| tick as f64 / 1e9)
    }

    /// Those of one type, whose actions are in `graph`.
    pub(crate) fn for_type(
        &self,
        kind: usize,
        graph: &Graph,
        observations: &Observations,
    ) -> Vec<Calendar> {
        let arrivals = self.of_types.places.get(kind).copied().flatten();
        let arrivals = arrivals.map(|place| Calendar {
            actions: vec![None],
            ..self.of_types.calendars[place].0.clone()
        });
        let mut calendars: Vec<Calendar> =
            self.of_actions.calendars.iter().map(|(own, _)| own.clone()).collect();
        let name = |action| observations.actions().name(action).to_owned();
        for (&edge, &place) in &self.edges {
            if let Timed::Wait { from, to } = edge
                && graph.weight(from, to) > 0.0
            {
                calendars[place].edges.push((name(from), name(to)));
            }
        }
        for action in graph.actions() {
            if let Some(&Some(place)) = self.of_actions.places.get(action.index()) {
                calendars[place].actions.push(Some(name(action)));
            }
        }
        arrivals
            .into_iter()
            .chain(calendars)
            .filter(|calendar| !calendar.actions.is_empty() || !calendar.edges.is_empty())
            .collect()
    }
}

/// The tally of each action, that of each edge with one of its own, and the number of tallies. An
/// action's commonest edge counts as the action, and the rarest actions share a tally.
fn tallied(
    intervals: &[Interval],
    actions: usize,
) -> (Vec<usize>, HashMap<Timed<ActionId>, usize>, usize) {
    const MOST: usize = 200;
    const FEWEST_ON_AN_EDGE: usize = 20;
    let mut counts = HashMap::<_, usize>::default();
    intervals
        .iter()
        .for_each(|own| *counts.entry(own.of).or_default() += usize::from(own.lasts(Scale::LONG)));
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|&(of, count)| (std::cmp::Reverse(count), of));
    let (mut of_action, mut of_edge, mut tallies) = (vec![0; actions], HashMap::default(), 1);
    for (of, count) in counts {
        if tallies == MOST {
            break;
        } else if of_action[of.action().index()] == 0 {
            (of_action[of.action().index()], tallies) = (tallies, tallies + 1);
        } else if count >= FEWEST_ON_AN_EDGE && matches!(of, Timed::Wait { .. }) {
            of_edge.insert(of, tallies);
            tallies += 1;
        }
    }
    (of_action, of_edge, tallies)
}

fn common_divisor(a: i64, b: i64) -> i64 {
    if a == 0 { b } else { common_divisor(b.rem_euclid(a), a) }
}

impl Shared {
    fn of(tallies: &[Tally], period: Period) -> Self {
        /// A calendar of its own must gain this many nats, and this many more for each event.
        const PRICE: [f64; 2] = [3.0, 0.02];
        let none = Self { calendars: Vec::new(), places: vec![None; tallies.len()] };
        // A cycle must come round twice to be seen.
        if period.days() < 2.0 {
            return none;
        }
        let whole = tallies.iter().fold(Tally::EMPTY, |sum, tally| sum.with(tally));
        let evidence = |tally: &Tally| tally.evidence(&whole);
        let mut order: Vec<usize> = (0..tallies.len()).collect();
        order.sort_by(|&a, &b| tallies[b].count().total_cmp(&tallies[a].count()));
        let mut groups: Vec<(Tally, f64)> = Vec::new();
        let mut group_of = vec![0; tallies.len()];
        for index in order {
            let (tally, alone) = (&tallies[index], evidence(&tallies[index]));
            let joined = groups.iter().enumerate().map(|(place, (group, before))| {
                let together = evidence(&group.with(tally));
                (place, together, together - before - alone)
            });
            let best = joined.rev().max_by(|a, b| a.2.total_cmp(&b.2));
            match best.filter(|&(.., gain)| gain > -PRICE[0] - PRICE[1] * tally.count()) {
                Some((place, together, _)) => {
                    (groups[place], group_of[index]) =
                        ((groups[place].0.with(tally), together), place)
                }
                None => {
                    group_of[index] = groups.len();
                    groups.push((tally.clone(), alone));
                }
            }
        }
        let usual = whole.weights([1.0; Week::HOURS], period);
        let weights: Vec<_> =
            groups.iter().map(|(tally, _)| tally.weights(usual, period)).collect();
        if weights.as_flattened().iter().all(|&weight| weight == 1.0) {
            return none;
        }
        let calendar = |((tally, _), weights): (&(Tally, f64), _)| {
            let calendar = tally.calendar(weights, period);
            (calendar.clone(), Week::new(&calendar))
        };
        Self {
            calendars: groups.iter().zip(&weights).map(calendar).collect(),
            places: group_of.into_iter().map(Some).collect(),
        }
    }
}

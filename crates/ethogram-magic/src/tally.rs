use std::collections::BTreeMap;

use ethogram_graph::{
    ActionId, Actions, BehaviorType, Lapse, LocalTime, MAX_TYPES, Observations, Population,
};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::counts::{Censored, Counts, Place, Rules, Step};
use crate::members::by_cluster;
use crate::open::Fates;
use crate::timing::Arrived;

/// Arrivals are counted by the minute, so that a tally does not grow with the cases.
const MINUTE: i64 = 60;
/// In place of a type, for what is counted of the whole log.
const ALL: usize = MAX_TYPES;

/// The counts behind a population's weights, by action name, so that those of a log's parts add up.
///
/// For a log that is too large for one machine: fit a sample, tally each part under that population,
/// add the tallies, and [`apply`](Self::apply) the sum.
///
/// ```
/// use ethogram_magic::{Tally, build_population, graph::Observations};
///
/// let sample = Observations::from_sequences([["order", "pay"]])?;
/// let population = build_population(&sample, &[0], Default::default())?;
/// let whole = Observations::from_sequences([["order", "pay"], ["order", "cancel"]])?;
/// let recounted = Tally::of(&population, &whole, &[0, 0])?.apply(&population)?;
/// assert_eq!(recounted.actions().len(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally(BTreeMap<(usize, Counted), u64>);

/// What is counted in a type. An action of `None` is the start or the end.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Counted {
    /// A part's longest case has this many events.
    Longest(u32),
    Step {
        from: Option<String>,
        rule: Option<u32>,
        wait: Option<i16>,
        to: Option<String>,
        lapse: Option<Lapse>,
    },
    Duration(String, Lapse),
    /// A local time, and its offset from UTC.
    Arrival(LocalTime, i16),
    /// The bin of a finished case's duration.
    Finished(i16),
    /// A part was exported at this time.
    Exported(i64),
    Censored {
        from: Option<String>,
        rule: Option<u32>,
        censored: Censored,
    },
}

impl Tally {
    /// Counts observations. `clusters` has, for each case, its type's position in `population`.
    pub fn of(
        population: &Population,
        observations: &Observations,
        clusters: &[u32],
    ) -> Result<Self, Error> {
        let name = |action| observations.actions().owned_name(action);
        let ids = population.actions().translate(observations.actions());
        let mut tally = BTreeMap::new();
        for (kind, cases) in by_cluster(observations, clusters)?.iter().enumerate() {
            let model = &population.types().get(kind).ok_or(Error::ForeignTally)?.model;
            let rules = Rules::of(model, observations, Some(&ids));
            let counts = Counts::of(observations, cases, rules.as_ref());
            tally.insert((kind, Counted::Longest(counts.longest)), 1);
            for (Step { place: Place { from, rule }, wait, to, lapse }, count) in counts.steps {
                let step = Counted::Step {
                    from: name(from.action()),
                    rule,
                    wait,
                    to: name(to.action()),
                    lapse,
                };
                tally.insert((kind, step), count);
            }
            for ((Place { from, rule }, censored), count) in counts.censored {
                let last = Counted::Censored { from: name(from.action()), rule, censored };
                tally.insert((kind, last), count);
            }
            for ((action, lapse), count) in counts.durations {
                tally.insert(
                    (kind, Counted::Duration(observations.actions().name(action).into(), lapse)),
                    count,
                );
            }
        }
        let Arrived { times, finished, as_of, .. } = Arrived::of(observations, MINUTE);
        tally.extend(
            times
                .into_iter()
                .map(|((time, offset), count)| ((ALL, Counted::Arrival(time, offset)), count)),
        );
        tally.extend(
            finished.into_iter().map(|(bin, count)| ((ALL, Counted::Finished(bin)), count)),
        );
        tally.extend(as_of.map(|time| ((ALL, Counted::Exported(time)), 1)));
        Ok(Self(tally))
    }

    /// Each count under a key of text, for sending to another process of the same release.
    pub fn entries(&self) -> impl Iterator<Item = (String, u64)> {
        self.0
            .iter()
            .map(|(key, &count)| (serde_json::to_string(key).expect("a key is plain data"), count))
    }

    /// Adds one of another tally's [`entries`](Self::entries).
    pub fn add(&mut self, key: &str, count: u64) -> Result<(), Error> {
        let key = serde_json::from_str(key).map_err(|_| Error::ForeignTally)?;
        let total = self.0.entry(key).or_default();
        *total = total.saturating_add(count);
        Ok(())
    }

    /// The population with these counts for its shares, edges, rules, times and arrivals. Every type must
    /// have a case in the tally, which may bring new actions and edges.
    pub fn apply(&self, population: &Population) -> Result<Population, Error> {
        let reached = self.0.keys().filter_map(|(_, counted)| match counted {
            Counted::Step { to, .. } => to.as_deref(),
            _ => None,
        });
        let actions = Actions::new(reached)?;
        let recount = |(kind, old): (usize, &BehaviorType)| {
            let counts = self.counts(kind, &actions)?;
            let model =
                Fates::new(&counts).complete(&counts).model(old.model.details(), &actions)?;
            let name = old.name.clone();
            Ok(BehaviorType { name, weight: counts.cases() as f64, model, cluster: old.cluster })
        };
        let types = population.types().iter().enumerate().map(recount);
        let recounted = Population::new(&actions, types.collect::<Result<_, Error>>()?)?;
        let arrivals = self.arrived().arrivals(&recounted);
        Ok(recounted.with_provenance(population.provenance().clone()).with_arrivals(arrivals)?)
    }

    fn arrived(&self) -> Arrived {
        let mut arrived = Arrived { tick: MINUTE as f64, ..Arrived::default() };
        for ((_, counted), &count) in self.0.range((ALL, Counted::Longest(0))..) {
            match *counted {
                Counted::Arrival(time, offset) => arrived.times.push(((time, offset), count)),
                Counted::Finished(bin) => arrived.finished.push((bin, count)),
                Counted::Exported(time) => arrived.as_of = Some(time),
                _ => {}
            }
        }
        arrived
    }

    fn counts(&self, kind: usize, actions: &Actions) -> Result<Counts, Error> {
        let id = |name: &Option<String>| -> Result<Option<ActionId>, Error> {
            name.as_ref().map(|name| actions.id(name).ok_or(Error::ForeignTally)).transpose()
        };
        let place =
            |from, &rule: &Option<u32>| id(from).map(|from| Place { from: from.into(), rule });
        let first = |kind| (kind, Counted::Longest(0));
        let mut counts = Counts::default();
        for ((_, counted), &count) in self.0.range(first(kind)..first(kind + 1)) {
            match counted {
                &Counted::Longest(events) => counts.longest = events,
                Counted::Step { from, rule, wait, to, lapse } => {
                    let step = Step {
                        place: place(from, rule)?,
                        wait: *wait,
                        to: id(to)?.into(),
                        lapse: *lapse,
                    };
                    counts.steps.push((step, count));
                }
                Counted::Duration(action, lapse) => {
                    counts
                        .durations
                        .push(((actions.id(action).ok_or(Error::ForeignTally)?, *lapse), count));
                }
                Counted::Arrival(..) | Counted::Finished(_) | Counted::Exported(_) => {
                    return Err(Error::ForeignTally);
                }
                Counted::Censored { from, rule, censored } => {
                    counts.censored.push(((place(from, rule)?, *censored), count));
                }
            }
        }
        if counts.steps.is_empty() {
            return Err(Error::EmptyCluster(kind));
        }
        Ok(Counts::sum(vec![counts]))
    }
}

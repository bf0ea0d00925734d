//! What can be said of one case in a few words.

use ethogram_graph::{ActionId, Actions, Observations};
use ethogram_report::wait_in_words;
use foldhash::HashMap;

/// A number that every case has. It is 0 unless [`measure`] lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Measure {
    Times(ActionId),
    /// 1 if the action is over half of the case.
    Mostly(ActionId),
    First(ActionId),
    Last(ActionId),
    /// The median wait, in seconds.
    Pace,
    Length,
    /// The most times running that the action led to the same next one, and one more.
    Rounds(ActionId),
    Steps(ActionId, ActionId),
    /// 1 if the case first takes this edge in its first half.
    Early(ActionId, ActionId),
}

/// That a measure reaches a bound, or stays under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Trait {
    pub(super) measure: Measure,
    pub(super) bound: f64,
    pub(super) reaches: bool,
}

pub(super) type Measures = HashMap<Measure, f64>;

pub(super) fn measure(observations: &Observations, case: usize, timed: bool) -> Measures {
    let case = observations.case(case);
    let length = case.actions.len();
    // For each action: its count, the action that last followed it, its streak and its longest.
    let mut actions = HashMap::<ActionId, (usize, Option<ActionId>, usize, usize)>::default();
    let mut measures = Measures::with_capacity_and_hasher(4 * length.min(256), Default::default());
    for (position, &action) in case.actions.iter().enumerate() {
        let next = case.actions.get(position + 1).copied();
        let (count, last, streak, longest) = actions.entry(action).or_default();
        *count += 1;
        *streak = if std::mem::replace(last, next) == next { *streak + 1 } else { 1 };
        *longest = (*longest).max(*streak);
        if let Some(next) = next {
            *measures.entry(Measure::Steps(action, next)).or_default() += 1.0;
            if 2 * position < length {
                measures.insert(Measure::Early(action, next), 1.0);
            }
        }
    }
    for (action, (count, _, _, longest)) in actions {
        measures.insert(Measure::Times(action), count as f64);
        measures.extend((2 * count > length).then_some((Measure::Mostly(action), 1.0)));
        let rounds = (longest + 1).min(count) as f64;
        measures.extend((longest > 1).then_some((Measure::Rounds(action), rounds)));
    }
    measures.insert(Measure::First(case.actions[0]), 1.0);
    measures.insert(Measure::Last(case.actions[length - 1]), 1.0);
    measures.insert(Measure::Length, length as f64);
    let pace = ethogram_graph::percentile(observations.waits(&case).filter(|_| timed), 50);
    measures.extend(pace.map(|pace| (Measure::Pace, pace)));
    measures
}

pub(super) fn in_words(traits: &[Trait], actions: &Actions) -> String {
    if let [a, b] = traits
        && (a.measure, b.measure) == (Measure::Pace, Measure::Pace)
    {
        let [low, high] = [a.bound.min(b.bound), a.bound.max(b.bound)].map(wait_in_words);
        return format!("waits from {low} to {high}");
    }
    let mut parts: Vec<String> = traits.iter().map(|own| own.in_words(actions)).collect();
    // "no a & b" would read as neither.
    parts.sort_by_key(|own| own.starts_with("no "));
    parts.join(" & ")
}

impl Trait {
    pub(super) fn holds(&self, measures: &Measures) -> bool {
        (measures.get(&self.measure).is_some_and(|&value| value >= self.bound)) == self.reaches
    }

    /// How much better than a bare action it must tell a type, to be worth its words. `None` if it
    /// has no plain wording.
    pub(super) fn handicap(&self) -> Option<f64> {
        let once = self.bound == 1.0;
        Some(match (self.measure, self.reaches) {
            (Measure::Times(_), true) if once => 0.0,
            (Measure::Mostly(_), true) => 0.0,
            (Measure::Times(_), false) if once => 0.04,
            (Measure::First(_) | Measure::Last(_), true) | (Measure::Pace, _) => 0.06,
            (Measure::Times(_) | Measure::Length | Measure::Rounds(_), true) => 0.08,
            (Measure::Steps(..), true) if once => 0.08,
            (Measure::Times(_) | Measure::Length | Measure::Rounds(_), false) => 0.1,
            (Measure::Steps(..) | Measure::Early(..), true) => 0.14,
            (Measure::Steps(..), false) if once => 0.14,
            _ => return None,
        })
    }

    fn in_words(&self, actions: &Actions) -> String {
        const LONGEST: usize = 32;
        let name = |action: ActionId| {
            let name = actions.name(action);
            match name.char_indices().nth(LONGEST) {
                Some((cut, _))
                    if actions.names().filter(|other| other.starts_with(&name[..cut])).count()
                        == 1 =>
                {
                    format!("{}…", name[..cut].trim_end())
                }
                // A bare number would be taken for the type's position.
                None if name.parse::<usize>().is_ok() => format!("action {name}"),
                _ => name.to_owned(),
            }
        };
        let bound = self.bound;
        let amount = if self.reaches { format!("{bound}+") } else { format!("under {bound}") };
        let counted = |what: String| match (self.reaches, bound == 1.0) {
            (true, true) => what,
            (false, true) => format!("no {what}"),
            _ => format!("{what} {amount} times"),
        };
        match self.measure {
            Measure::Times(action) => counted(name(action)),
            Measure::Steps(from, to) => counted(format!("{} → {}", name(from), name(to))),
            Measure::Mostly(action) => format!("mostly {}", name(action)),
            Measure::First(action) => format!("{} first", name(action)),
            Measure::Last(action) => format!("{} last", name(action)),
            Measure::Early(from, to) => format!("{} → {} early", name(from), name(to)),
            Measure::Rounds(action) => format!("{amount} rounds of {}", name(action)),
            Measure::Length => format!("{amount} events"),
            Measure::Pace if self.reaches => format!("slow (waits from {})", wait_in_words(bound)),
            Measure::Pace => format!("fast (waits under {})", wait_in_words(bound)),
        }
    }
}

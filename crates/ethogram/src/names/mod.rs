//! Names each type by what is true of most of its cases and of few others.

mod traits;

use ethogram_graph::{Observations, PlacedBy, Population};
use foldhash::HashMap;
use rayon::prelude::*;

use crate::Assignments;
use traits::{Measure, Measures, Trait, measure};

/// A type's name, with the traits that it states. A type that nothing tells apart has none.
pub(crate) struct Name {
    pub(crate) text: String,
    traits: Vec<Trait>,
    timed: bool,
}

impl Name {
    pub(crate) fn is_true_of(&self, observations: &Observations, case: usize) -> bool {
        self.traits.is_empty() || all_hold(&self.traits, &measure(observations, case, self.timed))
    }
}

/// One of a sample of cases.
struct Sampled {
    kind: usize,
    /// How many cases it stands for.
    weight: f64,
    measures: Measures,
}

/// Traits, with the share of a type's cases that have them all, and the share of the other cases.
struct Telling {
    traits: Vec<Trait>,
    inside: f64,
    outside: f64,
}

/// A short, unique name for each type.
pub(crate) fn of(
    population: &Population,
    observations: &Observations,
    assignments: &Assignments,
) -> Vec<Name> {
    let types = population.types().len();
    let timed = population.provenance().placed_by == PlacedBy::Models;
    if types == 1 {
        return vec![Name { text: "everyone".to_owned(), traits: Vec::new(), timed }];
    }
    let sample = sample(observations, assignments, types, timed);
    let mut names = Vec::<Name>::new();
    for tellings in tellings(&sample, types) {
        let worded = tellings.into_iter().map(|Telling { traits, .. }| Name {
            text: traits::in_words(&traits, observations.actions()),
            traits,
            timed,
        });
        let numbered = (names.len() + 1..).map(|number| Name {
            text: format!("type {number}"),
            traits: Vec::new(),
            timed,
        });
        let is_free = |name: &Name| {
            !name.text.trim().is_empty() && names.iter().all(|taken| taken.text != name.text)
        };
        let name = worded.chain(numbered).find(is_free);
        names.extend(name);
    }
    names
}

/// Some cases of each type, finished ones first.
fn sample(
    observations: &Observations,
    assignments: &Assignments,
    types: usize,
    timed: bool,
) -> Vec<Sampled> {
    const MOST_CASES: usize = 300;
    const MOST_EVENTS: usize = 50_000;
    let mut members = vec![Vec::new(); types];
    for (case, own) in assignments.cases.iter().enumerate() {
        let draw = observations.case_draw(case, 0).to_bits();
        members[own.type_id.index()].push((own.is_open(), draw, case));
    }
    let draw = |(kind, mut members): (usize, Vec<(bool, u64, usize)>)| {
        let size = members.len();
        if size > MOST_CASES {
            members.select_nth_unstable(MOST_CASES);
            members.truncate(MOST_CASES);
        }
        members.sort_unstable();
        let mut events = 0;
        members.retain(|&(_, _, case)| {
            let before = events;
            events += observations.case(case).actions.len();
            before < MOST_EVENTS
        });
        let weight = size as f64 / members.len() as f64;
        let sampled = move |(_, _, case)| Sampled {
            kind,
            weight,
            measures: measure(observations, case, timed),
        };
        members.into_iter().map(sampled)
    };
    members.into_par_iter().enumerate().flat_map_iter(draw).collect()
}

/// For each type, what is true of most of its cases and of far fewer others, the best first.
fn tellings(sample: &[Sampled], types: usize) -> Vec<Vec<Telling>> {
    /// How many of the best traits are also tried in pairs.
    const PAIRED: usize = 12;
    let mut sizes = vec![0.0; types];
    let mut values = HashMap::<Measure, Vec<(f64, &Sampled)>>::default();
    for case in sample {
        sizes[case.kind] += case.weight;
        for (&measure, &value) in &case.measures {
            values.entry(measure).or_default().push((value, case));
        }
    }
    let all: f64 = sizes.iter().sum();
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_unstable_by_key(|&(measure, _)| measure);

    let mut best: Vec<Vec<Telling>> = sizes.iter().map(|_| Vec::new()).collect();
    for (measure, mut values) in values {
        values.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut reached = vec![0.0; types];
        // For each type, the best upper bound and the best lower one.
        let mut by_measure: Vec<[Option<Telling>; 2]> =
            sizes.iter().map(|_| [None, None]).collect();
        for run in values.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0 > 0.0) {
            for (_, case) in run {
                reached[case.kind] += case.weight;
            }
            let is_lowest = run[0].0 == values[values.len() - 1].0;
            // Every case that does a thing at all does it at least once.
            let counts = matches!(measure, Measure::Times(_) | Measure::Steps(..));
            let bound = if counts && is_lowest { 1.0 } else { run[0].0 };
            let in_all: f64 = reached.iter().sum();
            for (kind, kept) in by_measure.iter_mut().enumerate() {
                let inside = reached[kind] / sizes[kind];
                let outside = (in_all - reached[kind]) / (all - sizes[kind]);
                let reaches = inside > outside;
                let [inside, outside] =
                    [inside, outside].map(|own| if reaches { own } else { 1.0 - own });
                let kept = &mut kept[usize::from(reaches)];
                let own = Trait { measure, bound, reaches };
                let worth = own.handicap().map_or(0.0, |handicap| inside - outside - handicap);
                if inside > 0.5 && worth > kept.as_ref().map_or(0.0, Telling::worth) {
                    *kept = Some(Telling { traits: vec![own], inside, outside });
                }
            }
        }
        for (best, found) in best.iter_mut().zip(by_measure) {
            best.extend(found.into_iter().flatten());
        }
    }

    best.par_iter_mut().enumerate().for_each(|(kind, best)| {
        best.sort_by(|a, b| b.worth().total_cmp(&a.worth()));
        best.truncate(PAIRED);
        let holds = |own: &Telling| {
            sample.iter().map(|case| all_hold(&own.traits, &case.measures)).collect()
        };
        let holding: Vec<Vec<bool>> = best.iter().map(holds).collect();
        for (a, b) in (0..holding.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let mut both = [0.0; 2];
            for (index, case) in sample.iter().enumerate() {
                if holding[a][index] && holding[b][index] {
                    both[usize::from(case.kind == kind)] += case.weight;
                }
            }
            let traits = vec![best[a].traits[0], best[b].traits[0]];
            best.push(Telling {
                traits,
                inside: both[1] / sizes[kind],
                outside: both[0] / (all - sizes[kind]),
            });
        }
        best.retain(|own| own.inside > 0.5 && 2.0 * own.outside < own.inside);
        best.sort_by(|a, b| b.worth().total_cmp(&a.worth()));
    });
    best
}

impl Telling {
    fn worth(&self) -> f64 {
        const OF_A_SECOND_TRAIT: f64 = 0.05;
        let handicaps: f64 = self.traits.iter().filter_map(Trait::handicap).sum();
        self.inside - self.outside - handicaps - OF_A_SECOND_TRAIT * (self.traits.len() - 1) as f64
    }
}

fn all_hold(traits: &[Trait], measures: &Measures) -> bool {
    traits.iter().all(|own| own.holds(measures))
}

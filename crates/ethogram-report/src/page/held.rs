//! The cases that a page holds, as data for its script.

use std::collections::BTreeMap;

use ethogram_graph::{CaseScorer, Scorer, Target};
use serde_json::{Value, json};

use super::Page;
use crate::words::{LONGEST_NAME, counted, number, percent, shortened};
use crate::{HeldCases, Report, wait_in_words};

/// Under this chance, a case's type is a guess.
pub(super) const SURE: f64 = 0.7;
/// Under this chance, a step is a surprise.
pub(super) const UNLIKELY: f64 = 0.05;
/// Of one case, unless all are held.
const MOST_EVENTS: usize = 2_000;

/// Cases by their position in the log.
#[derive(Default)]
pub(super) struct Held {
    pub(super) unusual: Vec<usize>,
    pub(super) unsure: Vec<usize>,
    /// Those chosen at random, in the order of their draws.
    pub(super) sample: Vec<usize>,
    /// All that the page holds, in the log's order.
    pub(super) all: Vec<usize>,
}

impl Held {
    pub(super) fn of(report: &Report, drawn_types: usize) -> Self {
        const MOST_SAMPLED: usize = 1000;
        const MOST_BYTES: usize = 250_000;
        let Report { observations, assignments, .. } = report;
        if report.cases == HeldCases::None {
            return Self::default();
        }
        let (cases, length) =
            (0..assignments.len(), |case: usize| observations.case(case).actions.len());
        let lowest = |mut ranked: Vec<(f64, usize)>, most: usize| {
            let order =
                |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
            if ranked.len() > most {
                ranked.select_nth_unstable_by(most, order);
            }
            ranked.truncate(most);
            ranked.sort_by(order);
            ranked.into_iter().map(|own| own.1).collect::<Vec<_>>()
        };
        let distinct = |rank: &dyn Fn(usize) -> Option<f64>, most: usize| {
            let mut best = vec![None::<(f64, usize)>; observations.variant_count()];
            for (rank, case) in cases.clone().filter_map(|case| Some((rank(case)?, case))) {
                let known = &mut best[observations.case_variants()[case] as usize];
                *known = known.filter(|known| known.0 <= rank).or(Some((rank, case)));
            }
            lowest(best.into_iter().flatten().collect(), most)
        };
        // A mean over few steps scatters widely, so a short case must be the more surprising to count.
        let usual = report.mean_surprise();
        let excess =
            |case: usize| (assignments[case].surprise - usual) * (length(case) as f64).sqrt();
        let unusual =
            distinct(&|case| (length(case) > 1 && excess(case) > 0.0).then(|| -excess(case)), 5);
        let unsure =
            distinct(&|case| Some(assignments[case].probability).filter(|&own| own < SURE), 3);
        let draws = cases.clone().map(|case| (observations.case_draw(case, 0), case));
        let (mut sample, mut bytes) = (lowest(draws.collect(), MOST_SAMPLED), 0);
        let mut is_named = vec![false; observations.actions().len()];
        sample.retain(|&case| {
            let case = observations.case(case);
            for &action in case.actions.iter().take(MOST_EVENTS) {
                let is_new = !std::mem::replace(&mut is_named[action.index()], true);
                bytes += 4 + usize::from(is_new)
                    * observations.actions().name(action).len().min(LONGEST_NAME);
            }
            bytes += 150 + case.id.len().min(LONGEST_NAME);
            bytes <= MOST_BYTES
        });
        let examples = report.overview.types[..drawn_types].iter().flat_map(|kind| &kind.examples);
        let mut all: Vec<usize> = match report.cases {
            HeldCases::All => cases.collect(),
            _ => examples.chain(&unusual).chain(&unsure).chain(&sample).copied().collect(),
        };
        all.sort_unstable();
        all.dedup();
        Self { unusual, unsure, sample, all }
    }

    /// The position of a case in the page's data.
    pub(super) fn place(&self, case: usize) -> usize {
        self.all.partition_point(|&own| own < case)
    }
}

/// The actions that the data names, each with its number there. `None` is the end.
#[derive(Default)]
struct Names<'a>(BTreeMap<Option<&'a str>, usize>);

impl<'a> Names<'a> {
    fn number(&mut self, name: Option<&'a str>) -> usize {
        let next = self.0.len();
        *self.0.entry(name).or_insert(next)
    }
}

impl<'a> Page<'a> {
    /// JSON that can stand inside a `script` element.
    pub(super) fn held_cases(&self) -> String {
        let Report { observations, assignments, population, .. } = self.report;
        let (scorer, mut names) = (Scorer::new(population), Names::default());
        let scorer = scorer.on(observations);
        let most = if self.report.cases == HeldCases::All { usize::MAX } else { MOST_EVENTS };
        let mut held = |&index: &usize| {
            let (case, found) = (observations.case(index), assignments[index]);
            let mut facts = counted(case.actions.len(), "event");
            facts.extend(
                observations.case_duration(&case).map(|own| format!(" in {}", wait_in_words(own))),
            );
            facts.extend(found.is_open().then_some(", still open"));
            facts += &format!("; surprise {}", number(found.surprise));
            facts.extend(
                (found.probability < 0.995)
                    .then(|| format!("; its type has a chance of {}", percent(found.probability))),
            );
            facts.extend(
                (case.actions.len() > most)
                    .then(|| format!("; the page holds its first {}", number(most as f64))),
            );
            let actions = case.actions.iter().take(most);
            let actions: Vec<usize> =
                actions.map(|&own| names.number(Some(observations.actions().name(own)))).collect();
            let has_end = !found.is_open() && case.actions.len() <= most;
            let surprises =
                self.surprises(&scorer, index, actions.len() + usize::from(has_end), &mut names);
            json!([
                shortened(case.id, LONGEST_NAME),
                found.type_id.index(),
                facts,
                actions,
                surprises
            ])
            .to_string()
        };
        let cases: Vec<String> = self.held.all.iter().map(&mut held).collect();
        let mut actions = vec![Value::Null; names.0.len()];
        for (name, number) in names.0 {
            actions[number] =
                json!(name.map(|name| (shortened(name, LONGEST_NAME), self.color(name))));
        }
        format!(r#"{{"actions":{},"cases":[{}]}}"#, json!(actions), cases.join(","))
            .replace('<', "\\u003c")
    }

    /// The least likely of a case's first `steps`, in order. Each has its position, its chance, what usually
    /// comes there, and the chance of that.
    fn surprises(
        &self,
        scorer: &CaseScorer,
        case: usize,
        steps: usize,
        names: &mut Names<'a>,
    ) -> Vec<Value> {
        const MOST: usize = 6;
        let (mut running, mut found) = (scorer.follow(case), Vec::new());
        let taken = scorer.actions(case).map(|action| action.map(Target::Action));
        for (step, next) in taken.chain([Some(Target::End)]).enumerate().take(steps) {
            let prospects = running.prospects();
            let chance = prospects.chance(next);
            if chance < UNLIKELY {
                // Among many ways on, all are unlikely and none is a surprise.
                let usual =
                    Some(prospects.likeliest_next()).filter(|usual| usual.1 >= 5.0 * chance);
                found.extend(usual.map(|usual| (step, chance, usual)));
            }
            if next != Some(Target::End) {
                running.record(next.and_then(Target::action));
            }
        }
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        found.truncate(MOST);
        found.sort_by_key(|own| own.0);
        let described = |(step, chance, (usual, its_chance)): (usize, f64, (Target, f64))| {
            json!([
                step,
                percent(chance),
                names.number(self.scene.actions.node_name(usual)),
                percent(its_chance)
            ])
        };
        found.into_iter().map(described).collect()
    }
}

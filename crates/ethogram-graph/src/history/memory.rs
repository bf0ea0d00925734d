//! A history by the names of its actions, which do not change with a model's rules.

use serde::{Deserialize, Serialize};

use super::{BEGAN, CLOCK, CURRENT, ELAPSED, History, REPEATS, STEPS, TOOK, VARIETY, WAITED};
use crate::model::Program;
use crate::sorting::sort_by;
use crate::stopwatch::Stopwatch;
use crate::{Actions, LocalTime, Source, State};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Memory {
    steps: u32,
    repeats: u32,
    variety: u32,
    /// The current action first.
    latest: Vec<Option<String>>,
    /// The actions that rules ask about, in the order in which each was last done.
    done: Vec<String>,
    /// An action, what it is counted since, and the count.
    counts: Vec<(String, Option<String>, u32)>,
    times: Option<Times>,
}

/// In nanoseconds, but for the last two.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Times {
    began: Option<LocalTime>,
    first: i64,
    started: i64,
    free: i64,
    waited: f64,
    took: f64,
}

impl Memory {
    pub(crate) fn of(history: &History, program: &Program, actions: &Actions) -> Self {
        let (registers, questionnaire) = (&history.registers, &program.questionnaire);
        let name = |state: State| actions.owned_name(program.nodes[state.index()].source);
        let marks = (0..).zip(&questionnaire.trackers).filter_map(|(state, tracker)| {
            Some((registers[tracker.mark? as usize], State(state)))
                .filter(|own| own.0 > registers[BEGAN])
        });
        let mut marks: Vec<_> = marks.collect();
        sort_by(&mut marks, |a, b| a.0.total_cmp(&b.0));
        let counts = questionnaire.counts.iter().filter_map(|(&(state, since), &probe)| {
            let count = Some(history.answer(probe) as u32).filter(|&count| count > 0)?;
            Some((name(state)?, since.and_then(name), count))
        });
        let mut counts: Vec<_> = counts.collect();
        sort_by(&mut counts, Ord::cmp);
        let latest = registers[CURRENT..ELAPSED].iter();
        Self {
            steps: registers[STEPS] as u32,
            repeats: registers[REPEATS] as u32,
            variety: registers[VARIETY] as u32,
            latest: latest
                .map(|&node| actions.owned_name(Source::from_index(node as usize)))
                .collect(),
            done: marks.into_iter().filter_map(|(_, state)| name(state)).collect(),
            counts,
            times: history.is_timed().then(|| Times {
                began: history.began,
                first: history.first_time,
                started: history.stopwatch.started,
                free: history.stopwatch.free,
                waited: registers[WAITED],
                took: registers[TOOK],
            }),
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.times
            .as_ref()
            .is_none_or(|own| own.first >= 0 && (0..=own.free).contains(&own.started))
    }

    /// An action whose count it keeps, and which is not among these.
    pub(crate) fn lost_count(&self, actions: &Actions) -> Option<&str> {
        let counted = self.counts.iter().flat_map(|own| [Some(&own.0), own.1.as_ref()]).flatten();
        counted.map(String::as_str).find(|name| actions.id(name).is_none())
    }

    /// `history` has no action yet. A count that the model did not keep before starts from 0.
    pub(crate) fn restore(&self, history: &mut History, program: &Program, actions: &Actions) {
        let (registers, questionnaire) = (&mut history.registers, &program.questionnaire);
        let state = |name: &str| questionnaire.state_of(actions.id(name)?);
        for (register, count) in
            [(STEPS, self.steps), (REPEATS, self.repeats), (VARIETY, self.variety)]
        {
            registers[register] = count.into();
        }
        for (register, name) in registers[CURRENT..ELAPSED].iter_mut().zip(&self.latest) {
            *register = actions.node::<Source>(name).map_or(-1.0, |node| node.index() as f64);
        }
        for mark in
            self.done.iter().filter_map(|name| questionnaire.trackers[state(name)?.index()].mark)
        {
            registers[CLOCK] += 1.0;
            registers[mark as usize] = registers[CLOCK];
        }
        for (action, since, count) in &self.counts {
            let key = state(action).map(|action| (action, since.as_deref().and_then(state)));
            if let Some(probe) = key.and_then(|key| questionnaire.counts.get(&key)) {
                registers[probe.value as usize] = (*count).into();
            }
        }
        if let Some(&Times { began, first, started, free, waited, took }) = self.times.as_ref() {
            (registers[WAITED], registers[TOOK]) = (waited, took);
            (history.began, history.first_time) = (began, first);
            history.stopwatch = Stopwatch { started, free };
            history.tell_time();
        }
    }
}

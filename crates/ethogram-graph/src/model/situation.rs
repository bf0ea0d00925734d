//! All that a model's future can depend on, as a row of numbers.

use std::collections::BTreeMap;

use super::{Model, Week};
use crate::sorting::sort_by;
use crate::{History, Probe};

/// Reads from a case's history the answers to the questions that its model asks anywhere. Two cases
/// at one node that agree in them have the same future, but for their habits and pace.
#[derive(Clone, Debug)]
pub struct Situation {
    probes: Vec<Probe>,
    has_calendars: bool,
}

impl Situation {
    /// Where a model asks more questions, those in the fewest rules are left out.
    const MOST_QUESTIONS: usize = 48;

    /// For the histories of one model.
    pub fn of(model: &Model) -> Self {
        let (program, details) = (&model.program, model.details());
        let mut uses = BTreeMap::<Probe, usize>::new();
        for test in &program.tests {
            *uses.entry(test.bounds.probe).or_default() += 1;
        }
        let has_rules = !program.tests.is_empty();
        let implied = [
            // What is one back now is two back at the next step.
            (Probe::BEFORE, has_rules),
            (Probe::STEPS, has_rules || !details.ending.is_empty()),
            (Probe::ELAPSED, details.timing.iter().any(|timing| timing.from_arrival)),
        ];
        uses.extend(
            implied.into_iter().filter_map(|(probe, used)| used.then_some((probe, usize::MAX))),
        );
        let mut probes: Vec<Probe> = uses.keys().copied().collect();
        sort_by(&mut probes, |a, b| uses[b].cmp(&uses[a]));
        probes.truncate(Self::MOST_QUESTIONS);
        let has_batches = details.timing.iter().any(|timing| timing.batch_at.is_some());
        Self { probes, has_calendars: has_batches || !details.calendars.is_empty() }
    }

    /// The number of answers.
    pub fn width(&self) -> usize {
        self.probes.len() + 2 * usize::from(self.has_calendars)
    }

    /// Appends the answers, with NaN for what the log does not tell.
    pub fn read(&self, history: &History, answers: &mut Vec<f32>) {
        answers.extend(self.probes.iter().map(|&probe| history.answer(probe) as f32));
        if self.has_calendars {
            let hour = history.local_free().map_or(f32::NAN, |[_, now]| Week::hour_of(now) as f32);
            answers.extend([(hour / 24.0).floor(), hour % 24.0]);
        }
    }
}

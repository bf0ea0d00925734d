//! Turns a model's waits, durations and calendars into timers.

use super::{Compiled, Compiler};
use crate::model::program::Branch;
use crate::model::timers::Timer;
use crate::{ActionId, Error, ModelFault, RuleFault, Source, TimeRule, Timed, Timing, Waits, Week};

impl Compiler<'_> {
    pub(super) fn add_timing(&mut self) {
        let details = self.details;
        for (week, calendar) in (0..).zip(&details.calendars) {
            self.program.timers.weeks.push(Week::new(calendar));
            for (from, to) in &calendar.edges {
                let edge = self
                    .actions
                    .id(from)
                    .zip(self.actions.id(to))
                    .map(|(from, to)| Timed::Wait { from, to });
                if edge.is_some_and(|edge| {
                    self.program.timers.edge_calendars.insert(edge, week).is_some()
                }) {
                    self.faults
                        .push(ModelFault::SecondCalendar(Some(format!("{from} to {to}"))).into());
                }
            }
            for name in calendar
                .actions
                .iter()
                .filter(|name| name.as_ref().is_none_or(|name| self.actions.id(name).is_some()))
            {
                let node: Source = self.node(name);
                if self.program.timers.calendars.insert(node, week).is_some() {
                    self.faults.push(ModelFault::SecondCalendar(name.clone()).into());
                }
            }
        }
        for (&(from, to), waits) in &details.waits {
            let timer = self.plain_timer(Timed::Wait { from, to }, waits);
            self.program.timers.by_subject.insert(Timed::Wait { from, to }, timer);
        }
        let mut subjects = foldhash::HashSet::default();
        for (index, timing) in details.timing.iter().enumerate() {
            let mut faults = self.add_rules(timing);
            faults.extend((!subjects.insert(&timing.of)).then_some(ModelFault::SecondTiming));
            let subject = || match &timing.of {
                Timed::Wait { from, to } => format!("{from:?} to {to:?}"),
                Timed::Duration(action) => format!("{action:?}"),
            };
            let placed = |fault| Error::Timing { index, subject: subject(), fault };
            self.faults.extend(faults.into_iter().map(placed));
        }
    }

    fn plain_timer(&mut self, of: Timed<ActionId>, waits: &Waits) -> Timer {
        let timers = &mut self.program.timers;
        let fallback = timers.add_plain(waits);
        let week = timers.calendar_for(of);
        Timer {
            entry: Branch::Row(fallback),
            fallback,
            exact: Box::default(),
            batch_at: None,
            calendar_from: None,
            from_arrival: false,
            week,
        }
    }

    fn add_rules(&mut self, timing: &Timing) -> Vec<ModelFault> {
        // An action that was switched off is never reached.
        let Some(of) = timing.of.map(|name| self.actions.id(name)) else { return Vec::new() };
        let edge = match of {
            Timed::Wait { from, to } => self.details.waits.get(&(from, to)),
            Timed::Duration(_) => None,
        };
        let edited = edge.zip(timing.baseline.filter(|&baseline| baseline > 0.0));
        // The baseline is written with few digits.
        let factor = edited
            .map(|(waits, baseline)| waits.mean() / baseline)
            .filter(|factor| (factor - 1.0).abs() > 1e-4);
        let (mut rules, mut faults) = (Vec::new(), Vec::new());
        for (number, rule) in timing.rules.iter().enumerate() {
            let checked = check_times(rule, timing).and(self.conditions(&rule.when, &rules));
            if let Ok(conditions) =
                checked.map_err(|own| faults.push(ModelFault::Rule(number, own)))
                && rule.weight() > 0.0
            {
                let row = self.program.timers.add_table(
                    rule.lists(),
                    factor.unwrap_or(1.0),
                    Some(number),
                );
                rules.push(Compiled { conditions, row: row as usize });
            }
        }
        let known = self.program.timers.by_subject.remove(&of);
        let plain = known.unwrap_or_else(|| self.plain_timer(of, &Waits::default()));
        let entry = self.branch(&rules, 0, plain.entry);
        self.program.timers.by_subject.insert(
            of,
            Timer {
                entry,
                exact: timing.exact_times().into(),
                batch_at: timing.batch_at,
                calendar_from: timing.calendar_from,
                from_arrival: timing.from_arrival,
                ..plain
            },
        );
        self.program.timers.has_durations |= matches!(of, Timed::Duration(_));
        faults
    }
}

fn check_times(rule: &TimeRule, timing: &Timing) -> Result<(), RuleFault> {
    let values =
        |list: &Waits| list.0.iter().map(|&(value, _)| value).collect::<Vec<_>>().into_iter();
    let mut pairs = rule.lists().into_iter().flat_map(|list| &list.0);
    if let Some(&(seconds, weight)) = pairs.find(|&&pair| !Waits::is_valid_pair(pair)) {
        Err(RuleFault::Time(seconds, weight))
    } else if values(&rule.overlap)
        .any(|share| share > 1.0 || matches!(timing.of, Timed::Duration(_)))
    {
        Err(RuleFault::Overlap)
    } else if !rule.batch.is_empty()
        && !timing.batch_at.is_some_and(|at| (0.0..=Week::DAY).contains(&at))
    {
        Err(RuleFault::NoBatch)
    } else if let Some(run) = values(&rule.batch).find(|&run| run < 1.0 || run.fract() != 0.0) {
        Err(RuleFault::Run(run))
    } else {
        Ok(())
    }
}

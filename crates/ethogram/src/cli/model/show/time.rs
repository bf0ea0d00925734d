//! What `show` says of a type's times and individuals.

use std::collections::BTreeMap;
use std::io::{self, Write};

use ethogram::graph::{Details, Individuals, TimeRule, Timing};
use ethogram::synth::TimeUse;
use ethogram::{InWords, wait_in_words};

use super::{Text, more, percent};
use crate::terminal::printable;

impl Text<'_> {
    pub(super) fn print_time_use(&self, out: &mut dyn Write, time: &TimeUse) -> io::Result<()> {
        let [low, median, high] = [time.low, time.median, time.high].map(wait_in_words);
        write!(out, "\n   a case takes {median} (eight in ten take {low} to {high})")?;
        let has_work = time.actions.iter().any(|own| own.share_of_work > 0.0);
        if has_work {
            write!(out, ", and waits for {} of that", percent(time.waiting))?;
        }
        writeln!(
            out,
            "\n\n   {:>16}{}  action",
            "waiting, mean",
            if has_work { "     work, mean" } else { "" }
        )?;
        let taking: Vec<_> = time
            .actions
            .iter()
            .filter(|own| own.share_of_waiting + own.share_of_work > 0.0)
            .collect();
        for own in taking.iter().take(self.most(8)) {
            let part = |share, mean| format!("{:>5}{:>10}", percent(share), wait_in_words(mean));
            let work =
                if has_work { part(own.share_of_work, own.mean_duration) } else { String::new() };
            writeln!(
                out,
                "    {}{work}  {}",
                part(own.share_of_waiting, own.mean_wait),
                printable(&own.action)
            )?;
        }
        more(out, taking.len().saturating_sub(self.most(8)), "actions")
    }

    /// The timing rules that are used most come first.
    pub(super) fn print_timing(&self, out: &mut dyn Write, details: &Details) -> io::Result<()> {
        let is_timer = |rule: &TimeRule| {
            !rule.batch.is_empty()
                || rule.exact.0.iter().any(|(_, weight)| 4.0 * weight >= rule.weight())
        };
        let says_much = |timing: &&Timing| {
            self.all || timing.rules.len() > 1 || timing.rules.iter().any(is_timer)
        };
        let mut timings: Vec<&Timing> = details.timing.iter().filter(says_much).collect();
        let uses = |timing: &Timing| timing.rules.iter().map(TimeRule::weight).sum::<f64>();
        timings.sort_by(|a, b| uses(b).total_cmp(&uses(a)));
        for timing in timings.iter().take(self.most(4)) {
            writeln!(out, "\n   {}", printable(&InWords(*timing).to_string()))?;
            for (place, rule) in timing.rules.iter().take(self.most(4)).enumerate() {
                let text = InWords(rule).to_string();
                let text = text
                    .strip_prefix("otherwise: ")
                    .filter(|_| timing.rules.len() == 1)
                    .unwrap_or(&text);
                writeln!(out, "     {}", super::in_turn(place, text))?;
            }
            more(out, timing.rules.len().saturating_sub(self.most(4)), "rules")?;
        }
        more(out, timings.len().saturating_sub(self.most(4)), "timings")?;
        if !details.calendars.is_empty() {
            writeln!(out, "\n   calendars: when cases arrive, and actions come after a long wait")?;
        }
        for calendar in details.calendars.iter().take(self.most(6)) {
            writeln!(out, "     {}", printable(&InWords(calendar).to_string()))?;
        }
        more(out, details.calendars.len().saturating_sub(self.most(6)), "calendars")
    }

    pub(super) fn print_individuals(
        &self,
        out: &mut dyn Write,
        own: &Individuals,
    ) -> io::Result<()> {
        let mut lines = Vec::new();
        for (times, pace) in [
            ("waits", own.overall_pace.unwrap_or(own.pace).max(own.pace)),
            ("durations", own.work_pace),
        ] {
            lines.extend((pace > 0.0).then(|| {
                format!("each case has its own pace: two of its {times} correlate by {pace}")
            }));
        }
        let strongest = |habits: &BTreeMap<String, f64>, sign: f64| {
            let mut habits: Vec<_> =
                habits.iter().filter(|(_, strength)| sign * **strength > 0.0).collect();
            habits.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
            let shown = habits
                .iter()
                .take(self.most(5))
                .map(|(action, strength)| format!("{action} ({strength})"));
            shown
                .chain((habits.len() > self.most(5)).then(|| "…".into()))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let habits = [
            ("each case has its own liking for", strongest(&own.habits_of, 1.0)),
            ("each case keeps to its own choice after", strongest(&own.habits_after, 1.0)),
            ("a case is slow to repeat", strongest(&own.habits_of, -1.0)),
            ("a case varies its choice after", strongest(&own.habits_after, -1.0)),
        ];
        lines.extend(
            habits
                .into_iter()
                .filter(|(_, list)| !list.is_empty())
                .map(|(what, list)| format!("{what} {list}")),
        );
        if !lines.is_empty() {
            writeln!(out)?;
        }
        lines.iter().try_for_each(|line| writeln!(out, "   {}", printable(line)))
    }
}

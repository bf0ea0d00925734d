//! Decision points in words.

use std::fmt;

use ethogram_graph::{Change, Condition, Decision, Next, Rule};

use crate::times::exactly;
use crate::words::percent;

/// Displays a decision point, a rule, a condition, a calendar, the arrivals or a change as people read it.
#[derive(Clone, Copy, Debug)]
pub struct InWords<'a, T>(pub &'a T);

impl<T> std::ops::Deref for InWords<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

/// A wait as people say it: `45 s`, `12 min`, `3.5 days`.
pub fn wait_in_words(seconds: f64) -> String {
    let (count, unit) = match seconds {
        172_800.0.. => (seconds / 86_400.0, "days"),
        7200.0.. => (seconds / 3600.0, "h"),
        120.0.. => (seconds / 60.0, "min"),
        1.0.. | 0.0 => (seconds, "s"),
        0.001.. => (seconds * 1000.0, "ms"),
        _ => (seconds * 1e6, "µs"),
    };
    format!("{} {unit}", if count < 10.0 { (count * 10.0).round() / 10.0 } else { count.round() })
}

/// `lately, apply → decline: taken ×2.3, waits ×2.1`.
impl fmt::Display for InWords<'_, Change> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let factors =
            [("taken", self.weight), ("waits", self.waits)].into_iter().filter(|own| own.1 != 1.0);
        let factors: Vec<_> = factors.map(|(what, factor)| format!("{what} ×{factor}")).collect();
        let (from, to) =
            (self.from.as_deref().unwrap_or("(start)"), self.to.as_deref().unwrap_or("(end)"));
        write!(out, "lately, {from} → {to}: {}", factors.join(", "))
    }
}

const COUNT_OF: &str = "the count of ";

/// One sentence: `after give: back to scan until 2 to 4 rounds since enter are done`.
impl fmt::Display for InWords<'_, Decision> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: ", self.name)?;
        let mut causes: Vec<String> = Vec::new();
        let mut limits = Vec::new();
        for condition in self.rules.iter().flat_map(|rule| without_implied(&rule.when)) {
            match self.round_limit(condition) {
                Some(limit) => limits.push(limit),
                None => causes.extend(
                    Some(InWords(condition).topic()).filter(|topic| !causes.contains(topic)),
                ),
            }
        }
        let (counted, mut causes): (Vec<String>, Vec<String>) =
            causes.into_iter().partition(|topic| topic.starts_with(COUNT_OF));
        let counted: Vec<String> =
            counted.iter().map(|topic| topic[COUNT_OF.len()..].to_owned()).collect();
        causes.extend((!counted.is_empty()).then(|| {
            format!(
                "the count{} of {}",
                if counted.len() > 1 { "s" } else { "" },
                listed(&counted, "and")
            )
        }));
        let mut opening = "what comes next depends on";
        if let (Some(rounds), Some(fewest), Some(most)) =
            (&self.rounds, limits.iter().min(), limits.iter().max())
        {
            let count =
                if fewest == most { fewest.to_string() } else { format!("{fewest} to {most}") };
            let since = if rounds.in_a_row {
                " in a row".into()
            } else {
                rounds.since.as_ref().map_or(String::new(), |since| format!(" since {since}"))
            };
            let again = listed(&rounds.again, "or");
            if self.leaves_after(*most) {
                write!(out, "back to {again} until {count} rounds{since} are done")?;
            } else {
                write!(out, "whether it goes back to {again} depends on the rounds done{since}")?;
            }
            opening = "; it also depends on";
        }
        match (causes.is_empty(), limits.is_empty()) {
            (true, true) => out.write_str("its one rule always holds"),
            (true, false) => Ok(()),
            _ => write!(out, "{opening} {}", listed(&causes, "and")),
        }
    }
}

impl InWords<'_, Decision> {
    /// The number of rounds that a condition asks about, if it counts this decision's cycle.
    fn round_limit(&self, condition: &Condition) -> Option<u32> {
        let rounds = self.rounds.as_ref()?;
        match condition {
            Condition::RepeatsAtLeast(limit) if rounds.in_a_row => Some(*limit),
            Condition::Count { action, since, at_least }
                if !rounds.in_a_row
                    && (Some(action), since) == (self.at.as_ref(), &rounds.since) =>
            {
                Some(*at_least)
            }
            _ => None,
        }
    }

    /// Whether the rules for this many rounds nearly always leave the cycle.
    fn leaves_after(&self, rounds: u32) -> bool {
        let last = self.rules.iter().filter(|rule| {
            rule.when.iter().any(|condition| self.round_limit(condition) == Some(rounds))
        });
        let is_again = |to: &Option<String>| {
            self.rounds
                .iter()
                .flat_map(|rounds| &rounds.again)
                .any(|again| Some(again) == to.as_ref())
        };
        last.flat_map(|rule| &rule.next)
            .map(|next| next.weight * if is_again(&next.to) { -9.0 } else { 1.0 })
            .sum::<f64>()
            > 0.0
    }
}

pub(crate) fn listed(items: &[String], joint: &str) -> String {
    const MOST: usize = 4;
    match items {
        [] => "nothing".into(),
        [only] => only.clone(),
        [first @ .., last] if items.len() <= MOST => format!("{} {joint} {last}", first.join(", ")),
        _ => format!("{} {joint} {} more", items[..MOST - 1].join(", "), items.len() - MOST + 1),
    }
}

/// `if give was done 3 or more times since enter: leave 68%, scan 32%`.
impl fmt::Display for InWords<'_, Rule> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shares =
            likeliest(&self.next).into_iter().map(|(name, share)| format!("{name} {share}"));
        write!(out, "{}: {}", opening(&self.when), shares.collect::<Vec<_>>().join(", "))
    }
}

/// The likeliest ways on with their shares, and then the rest as one.
pub(crate) fn likeliest(next: &[Next]) -> Vec<(&str, String)> {
    const SHOWN: usize = 4;
    let mut next: Vec<_> = next.iter().filter(|next| next.weight > 0.0).collect();
    next.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let weight = |ways: &[&Next]| ways.iter().map(|next| next.weight).sum::<f64>();
    let (shown, rest) = next.split_at(next.len().min(SHOWN));
    let shown = shown.iter().map(|own| (own.to.as_deref().unwrap_or("(end)"), own.weight));
    let all = shown.chain((!rest.is_empty()).then(|| ("(others)", weight(rest))));
    all.map(|(name, own)| (name, percent(own / weight(&next)))).collect()
}

/// `at least 2 and at least 4` says no more than `at least 4`.
pub(crate) fn without_implied(when: &[Condition]) -> impl Iterator<Item = &Condition> {
    let is_needed = move |&(place, own): &(usize, &Condition)| {
        !when[place + 1..].iter().any(|later| later.implies(own))
    };
    when.iter().enumerate().filter(is_needed).map(|(_, own)| own)
}

/// What a rule with these conditions begins with.
pub(crate) fn opening(when: &[Condition]) -> String {
    let conditions: Vec<String> =
        without_implied(when).map(|own| InWords(own).to_string()).collect();
    if conditions.is_empty() {
        "otherwise".into()
    } else {
        format!("if {}", conditions.join(" and "))
    }
}

impl InWords<'_, Condition> {
    fn topic(&self) -> String {
        match self.0 {
            Condition::Before { .. } => "what came before".into(),
            Condition::StepsAtLeast(_) => "how far along it is".into(),
            Condition::RepeatsAtLeast(_) => "its repeats in a row".into(),
            Condition::Count { action, .. } => format!("{COUNT_OF}{action}"),
            Condition::InputIs { input, .. } | Condition::InputAtLeast { input, .. } => {
                input.clone()
            }
            Condition::VarietyAtLeast(_) => "how many different actions it has done".into(),
            Condition::ElapsedAtLeast(_) => "the time so far".into(),
            Condition::WaitedAtLeast(_) => "the last wait".into(),
            Condition::TookAtLeast(_) => "how long that took".into(),
            Condition::HourAtLeast(_) => "the hour".into(),
            _ => "its history".into(),
        }
    }
}

impl fmt::Display for InWords<'_, Condition> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Condition::Before { back: 1, action: None } => write!(out, "this is the first action"),
            Condition::Before { back, action: None } => {
                write!(out, "this is among the first {back} actions")
            }
            Condition::Before { back: 1, action: Some(action) } => {
                write!(out, "{action} came just before")
            }
            Condition::Before { back, action: Some(action) } => {
                write!(out, "{action} came {back} steps before")
            }
            Condition::StepsAtLeast(steps) => write!(out, "{steps} or more actions are done"),
            Condition::RepeatsAtLeast(times) => write!(out, "this is repeat {times} or later"),
            Condition::Count { action, since, at_least } => {
                let times = if *at_least == 1 {
                    String::new()
                } else {
                    format!(" {at_least} or more times")
                };
                write!(
                    out,
                    "{action} was done{times}{}",
                    since.as_ref().map_or(String::new(), |since| format!(" since {since}"))
                )
            }
            Condition::InputIs { input, value } => write!(out, "{input} is {value:?}"),
            Condition::InputAtLeast { input, value } => write!(out, "{input} is at least {value}"),
            Condition::VarietyAtLeast(actions) => {
                write!(out, "{actions} or more different actions are done")
            }
            Condition::ElapsedAtLeast(seconds) => {
                write!(out, "the case has run {} or more", exactly(*seconds))
            }
            Condition::WaitedAtLeast(seconds) => {
                write!(out, "the last wait was {} or more", exactly(*seconds))
            }
            Condition::TookAtLeast(seconds) => {
                write!(out, "the last action took {} or more", exactly(*seconds))
            }
            Condition::HourAtLeast(hour) => write!(out, "it is {hour}:00 or later"),
            other => write!(out, "{other:?}"),
        }
    }
}

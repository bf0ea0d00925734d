//! How an outside input varies within one type.

use std::collections::BTreeMap;

use ethogram_graph::{ActionId, Actions, Column, Condition, Input};

use super::Member;

/// An input, and the bucket of each event's value.
pub(super) struct Observed<'a> {
    pub(super) input: Input,
    codes: &'a [u32],
    buckets: Vec<u8>,
}

impl<'a> Observed<'a> {
    /// Rarer values than this many share the last bucket, and no rule asks about them.
    const MOST_VALUES: usize = 63;
    /// A column of more distinct numbers than this is compared by size.
    const MOST_NAMED_NUMBERS: usize = 12;
    /// It is cut into about this many ranges.
    const RANGES: usize = 60;

    pub(super) fn new(column: &'a Column, members: &[Member], actions: &Actions) -> Self {
        let (codes, texts) = (column.codes(), column.values());
        let rows = |member: &Member| &codes[member.first_event..][..member.actions.len()];
        // A value is counted each time that it is set.
        let mut draws = vec![0.0; texts.len()];
        members
            .iter()
            .flat_map(|member| rows(member).chunk_by(|a, b| a == b))
            .for_each(|run| draws[run[0] as usize] += 1.0);

        let number =
            |code: usize| texts[code].parse().ok().filter(|number: &f64| number.is_finite());
        let numeric = texts.len() > Self::MOST_NAMED_NUMBERS
            && (0..texts.len())
                .all(|code| number(code).is_some() || Column::is_missing(&texts[code]));
        let mut used: Vec<usize> = (0..texts.len()).filter(|&code| draws[code] > 0.0).collect();
        let (mut values, mut buckets) =
            (Vec::<(String, f64)>::new(), vec![Self::MOST_VALUES as u8; texts.len()]);
        if numeric {
            used.sort_by(|&a, &b| {
                number(a).unwrap_or(f64::MIN).total_cmp(&number(b).unwrap_or(f64::MIN))
            });
            let full = draws.iter().sum::<f64>() / Self::RANGES as f64
                * f64::from(used.len() > Self::RANGES);
            for (place, &code) in used.iter().enumerate() {
                let same = place > 0 && number(used[place - 1]) == number(code);
                match values.last_mut() {
                    Some((lowest, weight))
                        if same || (*weight < full && !Column::is_missing(lowest)) =>
                    {
                        *weight += draws[code]
                    }
                    _ => values.push((texts[code].to_owned(), draws[code])),
                }
                buckets[code] = values.len() as u8 - 1;
            }
        } else {
            used.sort_by(|&a, &b| draws[b].total_cmp(&draws[a]));
            for &code in used.iter().take(Self::MOST_VALUES) {
                buckets[code] = values.len() as u8;
                values.push((texts[code].to_owned(), draws[code]));
            }
            let rest: f64 = used.iter().skip(Self::MOST_VALUES).map(|&code| draws[code]).sum();
            values.extend((rest > 0.0).then(|| ("(other)".to_owned(), rest)));
        }
        let mut observed = Self {
            input: Input {
                name: column.name().to_owned(),
                numeric,
                values,
                changes_at: Vec::new(),
            },
            codes,
            buckets,
        };
        observed.find_changes(members, actions);
        observed
    }

    /// Counts a value again wherever it may have been drawn again, and notes those places.
    fn find_changes(&mut self, members: &[Member], actions: &Actions) {
        let mut changes = BTreeMap::<ActionId, [f64; 2]>::new();
        for member in members {
            for (event, &action) in (member.first_event..).zip(member.actions).skip(1) {
                let [changed, taken] = changes.entry(action).or_default();
                (*changed, *taken) = (
                    *changed + f64::from(self.bucket(event) != self.bucket(event - 1)),
                    *taken + 1.0,
                );
            }
        }
        changes.retain(|_, [changed, _]| *changed > 0.0);
        let mut weights = vec![0.0; self.input.values.len()];
        for member in members {
            let drawn = (member.first_event..).zip(member.actions).filter(|&(event, action)| {
                event == member.first_event || changes.contains_key(action)
            });
            drawn.for_each(|(event, _)| weights[usize::from(self.bucket(event))] += 1.0);
        }
        // A draw can give the same value again, which looks like no change.
        let total: f64 = weights.iter().sum();
        let visible = 1.0 - weights.iter().map(|weight| (weight / total).powi(2)).sum::<f64>();
        let chance =
            |[changed, taken]: [f64; 2]| ((changed / taken / visible).min(1.0) * 1e4).ceil() / 1e4;
        self.input.changes_at = changes
            .into_iter()
            .map(|(action, counts)| (actions.name(action).to_owned(), chance(counts)))
            .collect();
        self.input
            .values
            .iter_mut()
            .zip(weights)
            .for_each(|((_, weight), counted)| *weight = counted);
    }

    pub(super) fn bucket(&self, event: usize) -> u8 {
        self.buckets[self.codes[event] as usize]
    }

    /// The condition that a value is in a bucket, or for numbers in it or a later one.
    pub(super) fn condition(&self, bucket: u8) -> Option<Condition> {
        let (input, (value, _)) = (
            self.input.name.clone(),
            self.input
                .values
                .get(usize::from(bucket))
                .filter(|_| usize::from(bucket) < Self::MOST_VALUES)?,
        );
        Some(if self.input.numeric {
            Condition::InputAtLeast { input, value: value.parse().ok()? }
        } else {
            Condition::InputIs { input, value: value.clone() }
        })
    }
}

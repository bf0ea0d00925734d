use std::time::Duration;

use ethogram_graph::{Column, Observations, Texts};

use super::Events;
use super::arrange::{Arrangement, spans};
use super::attributes::{self, CaseColumn};
use crate::time::{Meaning, number};
use crate::{Cause, Error, Log, Open, Options, Reason, Warning, text};

impl Events {
    pub(crate) fn finish(mut self, options: &Options) -> Result<Log, Error> {
        let (plan, rows) = (self.plan.unwrap_or_default(), self.actions.len());
        let mut reading =
            self.summary.files.first().map(|file| file.reading.clone()).unwrap_or_default();
        let named = |name| self.aliases.get(name).map_or(name, Vec::as_slice);
        let names = text::decode(self.names.iter().map(named))?;
        if plan.markers {
            self.strip_markers(&names)?;
        }
        let stages = self.resolve_actions(&names, options);
        let names = respelled(names, options);
        let (ids, first_of_id) = self.decode_ids()?;
        if let Some(column) = self.unproven_case.take().filter(|_| ids.len() == rows) {
            return Err(Cause::NeverRepeats(column).into());
        }
        if !self.repeated_ids.is_empty() {
            self.summary.warnings.push(Warning::RepeatedIds(self.repeated_ids.len()));
        }

        let mut arrangement = Arrangement::by_case(std::mem::take(&mut self.cases), ids.len());
        let meaning = plan.times.filter(|_| self.times.values.len() == self.actions.len());
        if meaning.is_some_and(|meaning| meaning != Meaning::Waits) {
            self.times.settle_like(&self.ends)?;
            self.ends.settle_like(&self.times)?;
            self.times.check_centuries()?;
            self.sort(&mut arrangement);
            self.check_day_and_month(&arrangement, reading.session_gap, options)?;
            self.summary.warnings.extend(self.times.finding());
        }
        self.check_shared_ids(&arrangement, &ids, options)?;
        if meaning == Some(Meaning::Clocks) {
            self.check_midnight(&arrangement, &ids)?;
        }
        if meaning.is_none() && plan.times.is_some() && !self.times.values.is_empty() {
            self.summary.warnings.push(Warning::PartlyTimed);
        }
        let timed = meaning.is_some_and(|meaning| meaning != Meaning::Steps);
        if let Some(stages) = stages {
            self.pair(&mut arrangement, &stages, timed && !options.order_only);
        }
        let cases = match reading.session_gap {
            Some(gap) if timed => Cases::sessions(&arrangement, &ids, &self.times.values, gap),
            Some(_) if options.session_gap.is_some() => return Err(Cause::GapWithoutTimes.into()),
            _ => Cases::whole(&arrangement, ids),
        };
        if cases.lengths.is_empty() {
            return Err(Cause::Empty(self.summary.left_out).into());
        }
        if !timed && options.general().session_gap.is_some() {
            reading.session_gap = None;
            self.summary.warnings.push(Warning::GapUnused);
        }
        for file in &mut self.summary.files {
            file.mention(&reading, options);
        }

        let caseless =
            self.summary.left_out.iter().find(|left_out| left_out.reason == Reason::NoCase);
        if let Some(caseless) = caseless.filter(|caseless| {
            plan.times != Some(Meaning::Waits)
                && caseless.count as usize >= arrangement.lengths.len()
                && arrangement.lengths.iter().all(|&length| length <= 1)
        }) {
            let cause = "the case is blank here, and each id is on one row only, as with merged cells; fill it in on every row";
            return Err(Cause::Malformed(cause.into()).at(caseless.first_line));
        }

        let as_of = self.as_of(&arrangement, timed && plan.dated, options)?;
        let open = self.open_cases(&arrangement, &cases.sources);

        let durations = timed.then(|| self.durations(&arrangement)).flatten();

        // One column at a time is put in order and the old one freed, to keep memory low.
        let times =
            (timed && !options.order_only).then_some(std::mem::take(&mut self.times.values));
        let events = arrangement.gather(std::mem::take(&mut self.actions));
        let mut observations =
            Observations::from_events(&names, events, &cases.lengths, cases.ids)?;
        if self.labels.hold() {
            let (values, codes) =
                (text::decode(self.labels.of_case.values.iter())?, &self.labels.of_case.codes);
            let label =
                |&source: &u32| &values[codes[first_of_id[source as usize] as usize] as usize];
            observations =
                observations.with_labels(Column::new("label", cases.sources.iter().map(label)))?;
        }
        let mut case_columns = Vec::new();
        for (index, (extra, name)) in self.extras.into_iter().zip(options.extras()).enumerate() {
            if options.is_optional(index)
                && (extra.codes.len() != rows || extra.values.iter().all(<[u8]>::is_empty))
            {
                continue;
            }
            let (values, codes) = (
                with_decimal_points(text::decode(extra.values.iter())?),
                arrangement.gather(extra.codes),
            );
            let by_case = spans(cases.lengths.iter().copied())
                .map(|span| codes[span].iter().map(|&code| &values[code as usize]));
            if index < options.context.len() + options.context_if_present.len() {
                observations = observations
                    .with_context(Column::new(name, by_case.flat_map(carried_forward)))?;
            } else {
                case_columns.push(CaseColumn::of(name, by_case));
            }
        }
        if let Some(times) = times {
            let mut offsets = std::mem::take(&mut self.times.offsets);
            if !offsets.is_empty() {
                offsets.resize(times.len(), 0);
                observations = observations.with_utc_offsets(arrangement.gather(offsets))?;
            }
            observations = observations.with_times(arrangement.into_times(times))?;
            if !plan.dated {
                observations = observations.undated();
            }
            if let Some(durations) = durations {
                observations = observations.with_durations(durations)?;
            }
            if let Some(as_of) = as_of {
                observations = observations.with_as_of(as_of)?;
            }
        }
        if let Some(open) = open {
            observations = observations.with_open(open)?;
        } else if options.open == Some(Open::Finished) {
            observations = observations.finished();
        }
        observations =
            attributes::add(observations, case_columns, options, &mut self.summary.warnings)?;
        observations = observations.with_reading(reading.to_json());
        self.summary.left_out.sort_by_key(|left_out| (left_out.file, left_out.first_line));
        Ok(Log { observations, summary: self.summary })
    }
}

/// The observations, each with the case of the file that it comes from.
struct Cases {
    ids: Texts,
    lengths: Vec<u32>,
    sources: Vec<u32>,
}

impl Cases {
    fn whole(arrangement: &Arrangement, mut ids: Texts) -> Self {
        let kept = (0..).zip(&arrangement.lengths).filter(|&(_, &length)| length > 0);
        let (sources, lengths): (Vec<u32>, Vec<u32>) = kept.unzip();
        if sources.len() < ids.len() {
            ids = sources.iter().map(|&case| &ids[case as usize]).collect();
        }
        Self { ids, lengths, sources }
    }

    /// The sessions of case `7` are `7#1`, `7#2` and so on.
    fn sessions(arrangement: &Arrangement, ids: &Texts, times: &[i64], gap: Duration) -> Self {
        let mut cases = Self { ids: Texts::default(), lengths: Vec::new(), sources: Vec::new() };
        let close = |&a: &u32, &b: &u32| {
            let (before, after) = (times[a as usize], times[b as usize]);
            after <= before || Duration::from_nanos(after.abs_diff(before)) <= gap
        };
        for (case, rows) in arrangement.cases().enumerate() {
            for (index, session) in rows.chunk_by(close).enumerate() {
                cases.ids.push(&format!("{}#{}", &ids[case], index + 1));
                cases.lengths.push(session.len() as u32);
                cases.sources.push(case as u32);
            }
        }
        cases
    }
}

/// The actions take the spellings that the caller knows them by.
fn respelled(names: Texts, options: &Options) -> Texts {
    let ignore_case = options.general().ignore_case;
    if options.spellings.is_empty() || (!ignore_case && names.iter().all(str::is_ascii)) {
        return names;
    }
    let key = |name| text::same(name, ignore_case);
    let known: foldhash::HashMap<String, &str> =
        options.spellings.iter().map(|name| (key(name), &**name)).collect();
    names.iter().map(|name| known.get(&key(name)).copied().unwrap_or(name)).collect()
}

/// A column of numbers with decimal commas, as the models read numbers.
fn with_decimal_points(values: Texts) -> Texts {
    let is_number =
        |value: &str| Column::is_missing(value) || number::parse(value.as_bytes(), true).is_some();
    if values.iter().any(|value| number::has_decimal_comma(value.as_bytes()))
        && values.iter().all(is_number)
    {
        return values.iter().map(|value| value.replace(',', ".")).collect();
    }
    values
}

/// An input holds until the case gives another.
fn carried_forward<'a>(values: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    values.scan("", |held, value| {
        // Programs spell the two in any letter case.
        let value = ["true", "false"]
            .into_iter()
            .find(|truth| value.eq_ignore_ascii_case(truth))
            .unwrap_or(value);
        *held = if value.is_empty() { *held } else { value };
        Some(*held)
    })
}

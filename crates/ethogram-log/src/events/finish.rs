use std::time::Duration;

use ethogram_graph::{Column, Observations, Texts};

use super::Events;
use super::arrange::{Arrangement, spans};
use crate::time::{DAY, Meaning};
use crate::{Cause, Error, Log, Open, Options, Reason, Warning, text};

impl Events {
    pub(crate) fn finish(mut self, options: &Options) -> Result<Log, Error> {
        let (plan, rows) = (self.plan.unwrap_or_default(), self.actions.len());
        let mut reading =
            self.summary.files.first().map(|file| file.reading.clone()).unwrap_or_default();
        let names = text::decode(self.names.iter())?;
        if plan.markers {
            self.strip_markers(&names)?;
        }
        self.resolve_actions(&names, options);
        let names = respelled(names, options);
        let (ids, first_of_id) = self.decode_ids()?;
        if self.spanning_files {
            self.summary.warnings.push(Warning::CasesSpanFiles);
        }
        if !self.repeated_ids.is_empty() {
            self.summary.warnings.push(Warning::RepeatedIds(self.repeated_ids.len()));
        }

        let mut arrangement = Arrangement::by_case(std::mem::take(&mut self.cases), ids.len());
        let meaning = plan.times.filter(|_| self.times.values.len() == self.actions.len());
        if meaning.is_some_and(|meaning| meaning != Meaning::Waits) {
            self.note_newest_first(&arrangement);
            arrangement.sort(&self.times.values);
            self.check_day_and_month(&arrangement, reading.session_gap, options)?;
            self.summary.warnings.extend(self.times.finding());
        }
        if meaning == Some(Meaning::Clocks) {
            self.check_midnight(&arrangement, &ids)?;
        }
        if meaning.is_none() && plan.times.is_some() && !self.times.values.is_empty() {
            self.summary.warnings.push(Warning::PartlyTimed);
        }
        let timed = meaning.is_some_and(|meaning| meaning != Meaning::Steps);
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

        // One column at a time is put in order and the old one freed, to keep memory low.
        let times =
            Some(std::mem::take(&mut self.times.values)).filter(|_| timed && !options.order_only);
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
        for (index, (extra, name)) in self.extras.into_iter().zip(options.extras()).enumerate() {
            if options.is_optional(index)
                && (extra.codes.len() != rows || extra.values.iter().all(<[u8]>::is_empty))
            {
                continue;
            }
            let (values, codes) =
                (text::decode(extra.values.iter())?, arrangement.gather(extra.codes));
            let by_case = spans(cases.lengths.iter().copied())
                .map(|span| codes[span].iter().map(|&code| &values[code as usize]));
            observations = if index < options.context.len() + options.context_if_present.len() {
                observations.with_context(Column::new(name, by_case.flat_map(carried_forward)))?
            } else {
                observations.with_attribute(attribute(name, by_case, &mut self.summary.warnings))?
            };
        }
        if let Some(times) = times {
            observations = observations.with_times(arrangement.into_times(times))?;
            if let Some(as_of) = as_of {
                observations = observations.with_as_of(as_of)?;
            }
        }
        if let Some(open) = open {
            observations = observations.with_open(open)?;
        } else if options.open == Some(Open::Finished)
            || (observations.times().is_some() && !plan.dated)
        {
            observations = observations.finished();
        }
        observations = observations.with_reading(reading.to_json());
        self.summary.left_out.sort_by_key(|left_out| (left_out.file, left_out.first_line));
        Ok(Log { observations, summary: self.summary })
    }

    /// Ties keep the file's order, which in such a file may be backward too.
    fn note_newest_first(&mut self, unsorted: &Arrangement) {
        let time = |row: u32| self.times.values[row as usize];
        let pairs = || unsorted.cases().flat_map(|rows| rows.windows(2));
        if pairs().any(|pair| time(pair[0]) < time(pair[1])) {
            return;
        }
        let differ =
            |pair: &&[u32]| self.actions[pair[0] as usize] != self.actions[pair[1] as usize];
        let ties = pairs().filter(|pair| time(pair[0]) == time(pair[1])).filter(differ).count();
        if ties > 0 && pairs().any(|pair| time(pair[0]) > time(pair[1])) {
            self.summary.warnings.push(Warning::NewestFirst(ties));
        }
    }

    /// Refuses dates that could have the day or the month first, if that changes the result.
    fn check_day_and_month(
        &self,
        arrangement: &Arrangement,
        gap: Option<Duration>,
        options: &Options,
    ) -> Result<(), Error> {
        let Some(example) = self.times.unsettled() else { return Ok(()) };
        let (own, mut other) = (&self.times.values, self.times.values.clone());
        self.times.if_month_first.iter().for_each(|&(row, time)| other[row] = time);
        let differs = |pair: &[u32]| {
            let (a, b) = (pair[0] as usize, pair[1] as usize);
            let waits = [own[b].abs_diff(own[a]), other[b].abs_diff(other[a])];
            let cut = |wait| gap.is_some_and(|gap| Duration::from_nanos(wait) > gap);
            let timing = !options.order_only && waits[0] != waits[1] && !cut(waits[0]);
            (other[a], a) > (other[b], b) || cut(waits[0]) != cut(waits[1]) || timing
        };
        if !arrangement.cases().any(|rows| rows.windows(2).any(differs)) {
            return Ok(());
        }
        Err(Cause::DayOrMonth(example.text.clone()).at(example.line))
    }

    /// Sorting clock times would put the small hours of a night shift before its evening.
    fn check_midnight(&self, arrangement: &Arrangement, ids: &Texts) -> Result<(), Error> {
        let time = |row: u32| self.times.values[row as usize];
        let suspect = |rows: &[u32]| {
            !rows.is_sorted() && rows.windows(2).any(|pair| time(pair[1]) - time(pair[0]) > DAY / 2)
        };
        let Some(case) = arrangement.cases().position(suspect) else { return Ok(()) };
        Err(Cause::PastMidnight(ids[case].to_owned()).into())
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

/// Where letter case is ignored, the actions take the spellings that the caller knows them by.
fn respelled(names: Texts, options: &Options) -> Texts {
    if !options.general().ignore_case || options.spellings.is_empty() {
        return names;
    }
    let known: foldhash::HashMap<String, &str> =
        options.spellings.iter().map(|name| (name.to_lowercase(), &**name)).collect();
    names.iter().map(|name| known.get(&name.to_lowercase()).copied().unwrap_or(name)).collect()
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

/// Each case's last value, since an outcome is known at the end.
fn attribute<'a>(
    name: &str,
    by_case: impl Iterator<Item = impl DoubleEndedIterator<Item = &'a str>>,
    warnings: &mut Vec<Warning>,
) -> Column {
    let mut changing = 0;
    let column = Column::new(
        name,
        by_case.map(|values| {
            let mut filled = values.rev().filter(|value| !value.is_empty());
            let last = filled.next().unwrap_or("");
            changing += usize::from(filled.any(|value| value != last));
            last
        }),
    );
    if changing > 0 {
        warnings.push(Warning::AttributeChanges { name: name.to_owned(), cases: changing });
    }
    column
}

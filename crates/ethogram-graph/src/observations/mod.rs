mod status;
mod variants;

use std::hash::Hasher;
use std::ops::Range;

use twox_hash::XxHash64;

use status::Stated;
pub use status::Status;
use variants::Distinct;

use crate::stopwatch::Stopwatch;
use crate::{ActionId, Actions, Column, Error, LocalTime, MAX_EVENTS, Texts};

/// What was observed: each distinct sequence once with its count, and the cases in file order.
///
/// ```
/// use ethogram_graph::Observations;
///
/// let observations = Observations::from_sequences([["walk", "run"], ["run", "run"], ["walk", "run"]])?;
/// assert_eq!(observations.case_count(), 3);
/// assert_eq!(observations.variant(0).count, 2);
/// # Ok::<(), ethogram_graph::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Observations {
    actions: Actions,
    variant_events: Vec<ActionId>,
    variant_offsets: Vec<u32>,
    variant_counts: Vec<u32>,
    case_ids: Texts,
    case_variants: Vec<u32>,
    case_offsets: Vec<u32>,
    times: Option<Vec<i64>>,
    durations: Option<Vec<i64>>,
    utc_offsets: Option<Vec<i16>>,
    dated: bool,
    as_of: Option<i64>,
    stated: Stated,
    reading: Option<serde_json::Value>,
    labels: Option<Column>,
    groups: Option<Column>,
    attributes: Vec<Column>,
    context: Vec<Column>,
}

/// A distinct sequence, and how many cases followed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant<'a> {
    /// The actions in order.
    pub actions: &'a [ActionId],
    /// The number of cases.
    pub count: u32,
}

/// One observation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case<'a> {
    /// Its id in the log.
    pub id: &'a str,
    /// The index of its variant.
    pub variant: usize,
    /// Its actions in order.
    pub actions: &'a [ActionId],
    /// Its rows in the columns that have one for each event.
    pub events: Range<usize>,
}

impl Observations {
    /// Observations from sequences of action names. The cases are numbered from 1.
    pub fn from_sequences<S: AsRef<str>>(
        sequences: impl IntoIterator<Item = impl IntoIterator<Item = S>>,
    ) -> Result<Self, Error> {
        let mut lengths = Vec::new();
        let mut names = Texts::default();
        for sequence in sequences {
            let before = names.len();
            sequence.into_iter().for_each(|name| names.push(name.as_ref()));
            lengths.push((names.len() - before) as u32);
        }
        let column = Column::new("action", names.iter());
        let ids = Texts::numbered(1..=lengths.len());
        Self::from_events(column.values(), column.codes().to_vec(), &lengths, ids)
    }

    /// Observations from the events of all cases, one case after another. Each event is a
    /// position in `names`; `lengths` and `ids` have one entry a case.
    ///
    /// Takes time in proportion to the events, and reuses their memory.
    pub fn from_events(
        names: &Texts,
        events: Vec<u32>,
        lengths: &[u32],
        ids: Texts,
    ) -> Result<Self, Error> {
        if events.len() > MAX_EVENTS {
            return Err(Error::TooManyEvents);
        }
        check_rows("case ids", ids.len(), lengths.len())?;
        check_rows("events", events.len(), lengths.iter().map(|&length| length as usize).sum())?;
        if let Some(empty) = lengths.iter().position(|&length| length == 0) {
            return Err(Error::EmptyCase(ids[empty].to_owned()));
        }
        let case_offsets: Vec<u32> = std::iter::once(0)
            .chain(lengths.iter().scan(0, |end, length| {
                *end += length;
                Some(*end)
            }))
            .collect();
        let distinct = Distinct::find(events, &case_offsets);

        let mut used = vec![false; names.len()];
        for &event in &distinct.events {
            *used.get_mut(event as usize).ok_or(Error::UnnamedAction)? = true;
        }
        let actions = Actions::new(names.iter().zip(used).filter_map(|(n, u)| u.then_some(n)))?;
        let ids_by_code: Vec<_> =
            names.iter().map(|name| actions.id(name).unwrap_or(ActionId::new(0))).collect();
        Ok(Self {
            actions,
            variant_events: distinct.events.into_iter().map(|e| ids_by_code[e as usize]).collect(),
            variant_offsets: distinct.offsets,
            variant_counts: distinct.counts,
            case_ids: ids,
            case_variants: distinct.of_case,
            case_offsets,
            times: None,
            durations: None,
            utc_offsets: None,
            dated: true,
            as_of: None,
            stated: Stated::default(),
            reading: None,
            labels: None,
            groups: None,
            attributes: Vec::new(),
            context: Vec::new(),
        })
    }

    /// Adds each event's time, in nanoseconds since 1970 UTC. Any case may then be
    /// [open](Self::status), unless the observations are said to be [finished](Self::finished).
    pub fn with_times(mut self, times: Vec<i64>) -> Result<Self, Error> {
        check_rows("times", times.len(), self.event_count())?;
        self.as_of = times.iter().copied().max();
        self.times = Some(times);
        Ok(self)
    }

    /// Adds the time that each event took, in nanoseconds.
    pub fn with_durations(mut self, durations: Vec<i64>) -> Result<Self, Error> {
        check_rows("durations", durations.len(), self.event_count())?;
        if let Some(event) = durations.iter().position(|&duration| duration < 0) {
            return Err(Error::NegativeDuration(event));
        }
        let ends = self
            .times
            .iter()
            .flatten()
            .zip(&durations)
            .map(|(time, duration)| time.saturating_add(*duration));
        self.as_of = self.as_of.max(ends.max());
        self.durations = Some(durations);
        Ok(self)
    }

    /// Adds the minutes by which local time was ahead of UTC at each event. By default it is UTC.
    pub fn with_utc_offsets(mut self, minutes: Vec<i16>) -> Result<Self, Error> {
        check_rows("offsets", minutes.len(), self.event_count())?;
        self.utc_offsets = Some(minutes);
        Ok(self)
    }

    /// Says that the times have no dates, like seconds into a recording. They then tell nothing of
    /// calendars, arrivals or open cases.
    pub fn undated(self) -> Self {
        Self { dated: false, ..self }
    }

    /// Adds each case's known type. Labels only ever score a result; no fit reads them.
    pub fn with_labels(mut self, labels: Column) -> Result<Self, Error> {
        check_rows("labels", labels.codes().len(), self.case_count())?;
        self.labels = Some(labels);
        Ok(self)
    }

    /// Puts each case in a group, to fit a model to each or to compare them.
    pub fn with_groups(mut self, groups: Column) -> Result<Self, Error> {
        check_rows("groups", groups.codes().len(), self.case_count())?;
        self.groups = Some(groups);
        Ok(self)
    }

    /// Adds a column with a value for each case, to describe the types by. No fit reads it.
    pub fn with_attribute(mut self, attribute: Column) -> Result<Self, Error> {
        check_rows("attribute values", attribute.codes().len(), self.case_count())?;
        self.attributes.push(attribute);
        Ok(self)
    }

    /// Adds an outside input with a value for each event, on which the next action may depend.
    pub fn with_context(mut self, input: Column) -> Result<Self, Error> {
        check_rows("context values", input.codes().len(), self.event_count())?;
        self.context.push(input);
        Ok(self)
    }

    /// Records how the log was read. A population keeps this for reading later logs, and this
    /// crate never looks into it.
    pub fn with_reading(self, reading: serde_json::Value) -> Self {
        Self { reading: Some(reading), ..self }
    }

    /// The cases at these positions, without their labels, groups and attributes. Positions past the last
    /// case are passed over.
    pub fn select(&self, positions: &[usize]) -> Self {
        self.select_beginnings(positions, |_| usize::MAX)
    }

    /// The same with at most so many events of the case at each position, and at least one.
    pub fn select_beginnings(&self, positions: &[usize], events: impl Fn(usize) -> usize) -> Self {
        self.select_events(positions, |position, step, _| step < events(position).max(1))
    }

    /// The same cases as if an action had never been logged, without those that had no other.
    pub fn without_action(&self, action: ActionId) -> Self {
        let has_others = |&case: &usize| self.case(case).actions.iter().any(|&own| own != action);
        let positions: Vec<usize> = (0..self.case_count()).filter(has_others).collect();
        self.select_events(&positions, |_, _, own| own != action)
    }

    /// `keeps` is given a case's position, a step in it and that step's action, and keeps one at least.
    fn select_events(
        &self,
        positions: &[usize],
        keeps: impl Fn(usize, usize, ActionId) -> bool,
    ) -> Self {
        let positions = || positions.iter().copied().filter(|&case| case < self.case_count());
        let kept = |position: usize| {
            let (case, keeps) = (self.case(position), &keeps);
            let steps = case.actions.iter().zip(case.events).enumerate();
            steps.filter_map(move |(step, (&own, row))| {
                keeps(position, step, own).then_some((own, row))
            })
        };
        let events = positions().flat_map(kept).map(|(action, _)| action.index() as u32).collect();
        let lengths: Vec<u32> = positions().map(|case| kept(case).count() as u32).collect();
        let ids = positions().map(|case| self.case(case).id).collect();
        let selected = Self::from_events(&self.actions.names().collect(), events, &lengths, ids);
        let rows = || positions().flat_map(kept).map(|(_, row)| row);
        let gather = |values: &Vec<i64>| rows().map(|row| values[row]).collect();
        let input = |input: &Column| Column::new(input.name(), rows().map(|row| input.value(row)));
        Self {
            times: self.times.as_ref().map(gather),
            durations: self.durations.as_ref().map(gather),
            utc_offsets: self.utc_offsets.as_ref().map(|all| rows().map(|row| all[row]).collect()),
            dated: self.dated,
            as_of: self.as_of,
            stated: match &self.stated {
                Stated::Open(open) => Stated::Open(positions().map(|case| open[case]).collect()),
                other => other.clone(),
            },
            context: self.context.iter().map(input).collect(),
            ..selected.expect("the parts come from valid observations")
        }
    }

    /// The actions that occur.
    pub fn actions(&self) -> &Actions {
        &self.actions
    }

    /// The number of observations.
    pub fn case_count(&self) -> usize {
        self.case_variants.len()
    }

    /// The number of events in all cases.
    pub fn event_count(&self) -> usize {
        self.case_offsets[self.case_count()] as usize
    }

    /// The number of distinct sequences.
    pub fn variant_count(&self) -> usize {
        self.variant_counts.len()
    }

    /// A variant by its index, which follows first appearance. Panics past the last.
    #[inline]
    pub fn variant(&self, index: usize) -> Variant<'_> {
        Variant {
            actions: &self.variant_events[between(&self.variant_offsets, index)],
            count: self.variant_counts[index],
        }
    }

    /// All variants.
    pub fn variants(&self) -> impl ExactSizeIterator<Item = Variant<'_>> + Clone {
        (0..self.variant_count()).map(|index| self.variant(index))
    }

    /// A case by its position. Panics past the last.
    #[inline]
    pub fn case(&self, index: usize) -> Case<'_> {
        let variant = self.case_variants[index] as usize;
        Case {
            id: &self.case_ids[index],
            variant,
            actions: self.variant(variant).actions,
            events: between(&self.case_offsets, index),
        }
    }

    /// All cases, in file order.
    pub fn cases(&self) -> impl ExactSizeIterator<Item = Case<'_>> {
        (0..self.case_count()).map(|index| self.case(index))
    }

    /// For each case, the index of its variant.
    pub fn case_variants(&self) -> &[u32] {
        &self.case_variants
    }

    /// Each event's time in nanoseconds since 1970 UTC, if the log has times.
    pub fn times(&self) -> Option<&[i64]> {
        self.times.as_deref()
    }

    /// The time that each event took in nanoseconds, if the log tells.
    pub fn durations(&self) -> Option<&[i64]> {
        self.durations.as_deref()
    }

    /// The minutes by which local time was ahead of UTC at an event. Panics past the last.
    #[inline]
    pub fn utc_offset(&self, event: usize) -> i16 {
        self.utc_offsets.as_ref().map_or(0, |offsets| offsets[event])
    }

    /// When an event started by the local clocks, if the log has dates. Panics past the last.
    #[inline]
    pub fn local_time(&self, event: usize) -> Option<LocalTime> {
        Some(LocalTime::of_utc(self.times().filter(|_| self.dated)?[event], self.utc_offset(event)))
    }

    /// For each event of a case but the first, the seconds before it in which nothing was done; none
    /// if the log has no times. An event that overlaps an earlier one has a wait of 0.
    pub fn waits(&self, case: &Case) -> impl Iterator<Item = f64> + use<'_> {
        self.stopwatches(case.events.clone())
            .skip(1)
            .map(|(before, after)| seconds_between(before.free, after.started))
    }

    /// The seconds that each event of a case took; none if the log does not tell.
    pub fn work(&self, case: &Case) -> impl Iterator<Item = f64> + use<'_> {
        let own = self.durations().map_or(&[][..], |all| &all[case.events.clone()]);
        own.iter().map(|&duration| seconds_between(0, duration))
    }

    /// The seconds from a case's first start to its last end, if the log has times.
    pub fn case_duration(&self, case: &Case) -> Option<f64> {
        let span = self.last_time(case.events.clone())?;
        Some(seconds_between(self.times()?[case.events.start], span))
    }

    /// When the events of one case are all over.
    #[inline]
    fn last_time(&self, events: Range<usize>) -> Option<i64> {
        let times = self.times()?;
        if self.durations.is_none() {
            return Some(times[events.end - 1]);
        }
        Some(times[events.start].saturating_add(self.stopwatches(events).last()?.1.free))
    }

    /// The time before and after each of the events of one case.
    #[inline]
    fn stopwatches(
        &self,
        events: Range<usize>,
    ) -> impl Iterator<Item = (Stopwatch, Stopwatch)> + use<'_> {
        let times = self.times().and_then(|times| times.get(events.clone())).unwrap_or(&[]);
        times.iter().zip(events).scan(Stopwatch::default(), move |watch, (time, event)| {
            let before = *watch;
            watch.start(time.saturating_sub(times[0]));
            watch.run_for(self.durations().map_or(0, |durations| durations[event]));
            Some((before, *watch))
        })
    }

    /// A number from 0 to 1 to sample a case by. It depends on the seed and the case's id, and not
    /// on its position. Panics past the last case.
    pub fn case_draw(&self, case: usize, seed: u64) -> f64 {
        unit(XxHash64::oneshot(seed, self.case_ids[case].as_bytes()))
    }

    /// The same for a variant, from its actions.
    pub fn variant_draw(&self, variant: usize, seed: u64) -> f64 {
        let mut hasher = XxHash64::with_seed(seed);
        for actions in self.variant(variant).actions.chunks(16) {
            let mut words = [[0; 4]; 16];
            for (word, action) in words.iter_mut().zip(actions) {
                *word = (action.index() as u32).to_le_bytes();
            }
            hasher.write(words[..actions.len()].as_flattened());
        }
        unit(hasher.finish())
    }

    /// How the log was read, if that was recorded.
    pub fn reading(&self) -> Option<&serde_json::Value> {
        self.reading.as_ref()
    }

    /// Each case's known type, if the log has labels.
    pub fn labels(&self) -> Option<&Column> {
        self.labels.as_ref()
    }

    /// Each case's group, if they were given.
    pub fn groups(&self) -> Option<&Column> {
        self.groups.as_ref()
    }

    /// The columns that describe each case.
    pub fn attributes(&self) -> &[Column] {
        &self.attributes
    }

    /// The outside input with this name, in any letter case.
    pub fn input(&self, name: &str) -> Option<&Column> {
        let name = name.to_lowercase();
        self.context.iter().find(|column| column.name().to_lowercase() == name)
    }

    /// The outside inputs at each event.
    pub fn context(&self) -> &[Column] {
        &self.context
    }
}

fn unit(hash: u64) -> f64 {
    (hash >> 11) as f64 / (1u64 << 53) as f64
}

#[inline]
fn seconds_between(earlier: i64, later: i64) -> f64 {
    later.saturating_sub(earlier).max(0) as f64 / 1e9
}

#[inline]
fn between(offsets: &[u32], index: usize) -> Range<usize> {
    offsets[index] as usize..offsets[index + 1] as usize
}

fn check_rows(what: &'static str, given: usize, needed: usize) -> Result<(), Error> {
    if given == needed {
        return Ok(());
    }
    Err(Error::Rows { what, given, needed })
}

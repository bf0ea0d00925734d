use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::texts::widened;
use crate::{ActionId, Actions, Column, Error, MAX_EVENTS, Texts};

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
    labels: Option<Column>,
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
        let ids = Texts::numbered(lengths.len());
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
            return Err(Error::Observations(format!("case {:?} has no events", &ids[empty])));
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
            let no_name = || Error::Observations(format!("event code {event} has no name"));
            *used.get_mut(event as usize).ok_or_else(no_name)? = true;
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
            labels: None,
            attributes: Vec::new(),
            context: Vec::new(),
        })
    }

    /// Adds each event's time, in nanoseconds since 1970 UTC.
    pub fn with_times(mut self, times: Vec<i64>) -> Result<Self, Error> {
        check_rows("times", times.len(), self.event_count())?;
        self.times = Some(times);
        Ok(self)
    }

    /// Adds each case's known type. Labels only ever score a result; no fit reads them.
    pub fn with_labels(mut self, labels: Column) -> Result<Self, Error> {
        check_rows("labels", labels.codes().len(), self.case_count())?;
        self.labels = Some(labels);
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

    /// The ids, actions and times of the cases at these positions. Panics past the last case.
    pub fn select(&self, cases: &[usize]) -> Self {
        let cases = || cases.iter().map(|&case| self.case(case));
        let events =
            cases().flat_map(|case| case.actions).map(|action| action.index() as u32).collect();
        let lengths: Vec<u32> = cases().map(|case| case.actions.len() as u32).collect();
        let selected = Self::from_events(
            &self.actions.names().collect(),
            events,
            &lengths,
            cases().map(|case| case.id).collect(),
        );
        let times = self
            .times
            .as_ref()
            .map(|times| cases().flat_map(|case| &times[case.events]).copied().collect());
        Self { times, ..selected.expect("the parts come from valid observations") }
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

    /// Each case's known type, if the log has labels.
    pub fn labels(&self) -> Option<&Column> {
        self.labels.as_ref()
    }

    /// The columns that describe each case.
    pub fn attributes(&self) -> &[Column] {
        &self.attributes
    }

    /// The outside inputs at each event.
    pub fn context(&self) -> &[Column] {
        &self.context
    }
}

#[inline]
fn between(offsets: &[u32], index: usize) -> Range<usize> {
    offsets[index] as usize..offsets[index + 1] as usize
}

fn check_rows(what: &str, given: usize, needed: usize) -> Result<(), Error> {
    if given == needed {
        return Ok(());
    }
    Err(Error::Observations(format!("{given} {what} were given, and {needed} are needed")))
}

/// The distinct sequences among the cases.
struct Distinct {
    events: Vec<u32>,
    offsets: Vec<u32>,
    counts: Vec<u32>,
    of_case: Vec<u32>,
}

impl Distinct {
    /// Moves each new sequence to the front of `events`, over the repeats before it.
    fn find(mut events: Vec<u32>, case_offsets: &[u32]) -> Self {
        let (mut offsets, mut counts) = (vec![0], Vec::new());
        let (mut table, hasher) = (HashTable::<(u32, u32)>::new(), RandomState::default());
        // Keeping half of the hash spares reading every sequence again when the table grows.
        let mut variant_of = |case: usize| {
            let rows = between(case_offsets, case);
            let hash = hasher.hash_one(&events[rows.clone()]) as u32;
            let same = |&(variant, known): &(u32, u32)| {
                known == hash && events[between(&offsets, variant as usize)] == events[rows.clone()]
            };
            if let Some(&(variant, _)) = table.find(widened(hash), same) {
                counts[variant as usize] += 1;
                return variant;
            }
            let (variant, start) = (counts.len() as u32, offsets[counts.len()]);
            offsets.push(start + rows.len() as u32);
            events.copy_within(rows, start as usize);
            counts.push(1);
            table.insert_unique(widened(hash), (variant, hash), |&(_, known)| widened(known));
            variant
        };
        let of_case = (0..case_offsets.len() - 1).map(&mut variant_of).collect();
        events.truncate(offsets[counts.len()] as usize);
        events.shrink_to_fit();
        Self { events, offsets, counts, of_case }
    }
}

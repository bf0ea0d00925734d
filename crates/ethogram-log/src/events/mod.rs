//! Events in file order, from any format, and their way to observations.

mod arrange;
mod attributes;
mod batch;
mod durations;
mod export;
mod finish;
mod markers;
mod names;
mod order;
mod stage;
mod survey;

use ethogram_graph::{Interner, MAX_ACTIONS, MAX_EVENTS};

pub(crate) use batch::Batch;
use batch::{Coded, Labels};
pub(crate) use markers::start_label;
pub(crate) use stage::Stage;
pub use survey::Survey;

use crate::time::{Meaning, Times};
use crate::{Cause, Error, LeftOut, Options, Reason, Summary};

/// What a file's events come with. All files of a log must agree on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Plan {
    pub(crate) times: Option<Meaning>,
    /// Whether the times have dates, and so can show when the log was exported.
    pub(crate) dated: bool,
    /// Whether sequences may begin and end with markers.
    pub(crate) markers: bool,
}

/// A file's position, and a line in it.
type Place = (usize, u64);

/// All events read so far. An event takes 8 bytes, and 8 more for its time.
#[derive(Default)]
pub(crate) struct Events {
    pub(crate) summary: Summary,
    pub(crate) file_names: Vec<String>,
    /// The column that was guessed to be the case, if it has yet to repeat.
    pub(crate) unproven_case: Option<String>,
    /// The first event of each file.
    file_starts: Vec<usize>,
    plan: Option<Plan>,
    ids: Interner,
    cases: Vec<u32>,
    cases_of_earlier_files: usize,
    spanning_files: bool,
    /// Where each case begins, in files of one sequence a line.
    case_places: Vec<Place>,
    /// How many cases have had each id that was given more than once.
    repeated_ids: foldhash::HashMap<u32, u64>,
    names: Interner,
    /// Each event's name and stage, as [`Stage::code`] joins them.
    actions: Vec<u32>,
    /// Where each such code first occurs.
    first_places: Vec<Option<Place>>,
    times: Times,
    /// As far as the last event that can have one.
    ends: Times,
    ties: Vec<Vec<i64>>,
    aliases: foldhash::HashMap<Vec<u8>, Vec<u8>>,
    extras: Vec<Coded>,
    labels: Labels,
    /// What each event says of its case being open, as far as the last that can.
    open: Vec<Option<bool>>,
}

impl Events {
    pub(crate) fn new(options: &Options) -> Self {
        let extras = options.extras().map(|_| Coded::default());
        Self { extras: extras.collect(), ..Self::default() }
    }

    /// Announces what the next file's events come with.
    pub(crate) fn expect(&mut self, plan: Plan) -> Result<(), Error> {
        self.cases_of_earlier_files = self.ids.len();
        self.file_starts.push(self.actions.len());
        if *self.plan.get_or_insert(plan) == plan {
            return Ok(());
        }
        Err(Cause::OtherOrder(self.file_names[0].clone()).into())
    }

    fn file(&self) -> usize {
        self.file_names.len() - 1
    }

    pub(crate) fn leave_out(&mut self, reason: Reason, count: u64, line: u64) {
        self.leave_out_at(reason, count, (self.file(), line));
    }

    fn leave_out_at(&mut self, reason: Reason, count: u64, (file, first_line): Place) {
        match self.summary.left_out.iter_mut().find(|known| known.reason == reason) {
            Some(known) => known.count += count,
            None => self.summary.left_out.push(LeftOut { reason, count, file, first_line }),
        }
    }

    /// Adds the next rows of the file, renumbering their cases and names.
    pub(crate) fn append(&mut self, batch: Batch) -> Result<(), Error> {
        let file = self.file();
        let mut cases: Vec<u32> = batch.ids.iter().map(|id| self.ids.intern(id)).collect();
        self.spanning_files |=
            cases.iter().any(|&case| (case as usize) < self.cases_of_earlier_files);
        for (id, line) in &batch.whole_cases {
            cases.push(self.new_case(id));
            if self.plan.is_some_and(|plan| plan.markers) {
                self.case_places.push((file, *line));
            }
        }
        self.cases.extend(batch.cases.iter().map(|&case| cases[case as usize]));
        self.labels.append(batch.labels, &cases);

        let mut codes = Vec::with_capacity(batch.first_lines.len());
        for (name, lines) in batch.names.iter().zip(batch.first_lines.chunks(Stage::COUNT)) {
            let first = self.names.intern(name) as usize * Stage::COUNT;
            if self.names.len() > MAX_ACTIONS {
                let line = lines.iter().flatten().min().copied().unwrap_or(1);
                return Err(Cause::Limit(ethogram_graph::Error::TooManyActions).at(line));
            }
            self.first_places.resize(self.names.len() * Stage::COUNT, None);
            for (code, line) in (first..).zip(lines) {
                self.first_places[code] = self.first_places[code].or(line.map(|line| (file, line)));
                codes.push(code as u32);
            }
        }
        if !batch.open.is_empty() {
            self.open.resize(self.actions.len(), None);
            self.open.extend(batch.open);
        }
        if !batch.ends.values.is_empty() {
            self.ends.values.resize(self.actions.len(), Times::NONE);
            self.ends.append(batch.ends)?;
        }
        // A file without the columns that break another's ties keeps its own order.
        self.ties.resize(self.ties.len().max(batch.ties.len()), Vec::new());
        for (place, keys) in self.ties.iter_mut().enumerate() {
            keys.resize(self.actions.len(), 0);
            keys.extend(batch.ties.get(place).into_iter().flatten());
            keys.resize(self.actions.len() + batch.actions.len(), 0);
        }
        self.aliases.extend(batch.aliases);
        self.actions.extend(batch.actions.iter().map(|&code| codes[code as usize]));
        if self.actions.len() > MAX_EVENTS {
            return Err(ethogram_graph::Error::TooManyEvents.into());
        }

        for (reason, count, line) in batch.left_out {
            self.leave_out(reason, count, line);
        }
        self.extras.iter_mut().zip(batch.extras).for_each(|(own, later)| own.append(later));
        self.times.append(batch.times)
    }

    /// Starts a case that no other shares. It is named by its position if it has no id, and gets
    /// a suffix if its id is taken.
    fn new_case(&mut self, id: &[u8]) -> u32 {
        let next = self.ids.len() as u32;
        let position = if id.is_empty() { (next + 1).to_string() } else { String::new() };
        let id = if id.is_empty() { position.as_bytes() } else { id };
        let first = self.ids.intern(id);
        let mut case = first;
        while case != next {
            let copy = self.repeated_ids.entry(first).or_insert(1);
            *copy += 1;
            case = self.ids.intern(&[id, format!(" ({copy})").as_bytes()].concat());
        }
        case
    }
}

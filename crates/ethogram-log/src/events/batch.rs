use ethogram_graph::{Interner, MAX_TYPES};

use super::Stage;
use crate::Reason;
use crate::time::Times;

/// The events of one chunk of a file, with cases and names numbered within the chunk.
#[derive(Default)]
pub(crate) struct Batch {
    /// Cases that may go on in other rows. A batch has these or `whole_cases`, never both.
    pub(super) ids: Interner,
    /// Cases that are complete in one place, such as a line, and that place.
    pub(super) whole_cases: Vec<(Vec<u8>, u64)>,
    pub(super) cases: Vec<u32>,
    pub(super) names: Interner,
    pub(super) actions: Vec<u32>,
    pub(super) first_lines: Vec<Option<u64>>,
    pub(super) left_out: Vec<(Reason, u64, u64)>,
    pub(crate) times: Times,
    /// Empty if no column gives them.
    pub(crate) ends: Times,
    /// For each column that breaks ties, what each event sorts by.
    pub(crate) ties: Vec<Vec<i64>>,
    /// Codes of actions, with the names that the file gives them.
    pub(crate) aliases: Vec<(Vec<u8>, Vec<u8>)>,
    pub(crate) extras: Vec<Coded>,
    pub(crate) labels: Labels,
    /// What each event says of its case being open; empty if no column does.
    pub(crate) open: Vec<Option<bool>>,
}

impl Batch {
    pub(crate) fn with_extras(count: usize) -> Self {
        Self { extras: (0..count).map(|_| Coded::default()).collect(), ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.cases.len()
    }

    /// The case with this id, if the batch has had it.
    #[inline]
    pub(crate) fn known_case(&self, id: &[u8]) -> Option<u32> {
        self.ids.find(id)
    }

    /// The case with this id.
    #[inline]
    pub(crate) fn case(&mut self, id: &[u8]) -> u32 {
        self.ids.intern(id)
    }

    /// A case of its own, whatever its id, which may be empty.
    pub(crate) fn new_case(&mut self, id: &[u8], line: u64) -> u32 {
        self.whole_cases.push((id.to_vec(), line));
        self.whole_cases.len() as u32 - 1
    }

    /// Gives the newest case its id.
    pub(crate) fn name_case(&mut self, id: &[u8]) {
        if let Some((name, _)) = self.whole_cases.last_mut() {
            *name = id.to_vec();
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, case: u32, action: &[u8], stage: Stage, line: u64) {
        let code = stage.code(self.names.intern(action) as usize);
        if code >= self.first_lines.len() {
            self.first_lines.resize(self.names.len() * Stage::COUNT, None);
        }
        self.first_lines[code].get_or_insert(line);
        self.cases.push(case);
        self.actions.push(code as u32);
    }

    pub(crate) fn leave_out(&mut self, reason: Reason, line: u64) {
        match self.left_out.iter_mut().find(|known| known.0 == reason) {
            Some((_, count, _)) => *count += 1,
            None => self.left_out.push((reason, 1, line)),
        }
    }
}

/// A column with a value for each event.
#[derive(Default)]
pub(crate) struct Coded {
    pub(super) values: Interner,
    pub(super) codes: Vec<u32>,
}

impl Coded {
    pub(crate) fn push(&mut self, value: &[u8], events: usize) {
        self.codes.extend(std::iter::repeat_n(self.values.intern(value), events));
    }

    /// Puts `value` where the events from `first` on have none.
    pub(crate) fn fill(&mut self, first: usize, value: &[u8]) {
        let (empty, filled) = (self.values.intern(b""), self.values.intern(value));
        self.codes[first..]
            .iter_mut()
            .filter(|code| **code == empty)
            .for_each(|code| *code = filled);
    }

    /// Gives an event that has no value that of another.
    pub(super) fn inherit(&mut self, event: usize, other: usize) {
        if event.max(other) < self.codes.len() && self.values.bytes(self.codes[event]).is_empty() {
            self.codes[event] = self.codes[other];
        }
    }

    pub(super) fn append(&mut self, later: Coded) {
        let codes: Vec<u32> = later.values.iter().map(|value| self.values.intern(value)).collect();
        self.codes.extend(later.codes.iter().map(|&code| codes[code as usize]));
    }
}

/// A column that holds labels if it has a few values and one for each case.
#[derive(Default)]
pub(crate) struct Labels {
    pub(super) of_case: Coded,
    refuted: bool,
}

impl Labels {
    pub(crate) fn note(&mut self, case: u32, value: &[u8]) {
        let Coded { values, codes } = &mut self.of_case;
        if self.refuted {
            return;
        }
        let code = values.intern(value);
        if case as usize == codes.len() {
            codes.push(code);
        }
        self.refuted = codes.get(case as usize) != Some(&code) || values.len() > MAX_TYPES;
    }

    pub(super) fn append(&mut self, later: Labels, cases: &[u32]) {
        self.refuted |= later.refuted || later.of_case.codes.len() < cases.len();
        for (&case, &code) in cases.iter().zip(&later.of_case.codes) {
            self.note(case, later.of_case.values.bytes(code));
        }
    }

    pub(super) fn hold(&self) -> bool {
        !self.refuted && self.of_case.values.iter().any(|value| !value.is_empty())
    }
}

//! What rules can know of a case so far. Learning, scoring and stepping all read it here.

mod memory;

use foldhash::HashMap;
pub(crate) use memory::Memory;

use crate::stopwatch::{SECOND, Stopwatch};
use crate::{ActionId, Condition, Graph, LocalTime, Source};

/// Something that a rule may ask. Its answer is a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// The [`Source::index`] of the action this far before the current one, from 1 to
    /// [`Condition::FARTHEST_BACK`]. It is negative for an unknown action.
    Before(usize),
    /// The number of actions done.
    Steps,
    /// How often the current action was done in a row.
    Repeats,
    /// The number of different actions done.
    Variety,
    /// How often an action was done since the start, or since another was last done.
    Count {
        /// The action that is counted.
        action: ActionId,
        /// What starts the count again.
        since: Source,
    },
    /// The [level](crate::Levels) of the input at this position; NaN if the log lacks the input.
    Input(usize),
    /// The seconds that the case has run. Like the next three, it is NaN if the log has no times.
    Elapsed,
    /// The seconds of the wait before the current action.
    Waited,
    /// The seconds that the latest finished action took.
    Took,
    /// The hour of the day; NaN if the log has no dates.
    Hour,
}

/// A node of one graph that edges leave, by its position among the graph's rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State(pub(crate) u32);

impl State {
    /// The start.
    pub const START: Self = Self(0);

    /// Its position among [`Graph::rows`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The registers that every history has. The inputs follow, and then the counts and their marks.
const ZERO: usize = 0;
const CLOCK: usize = 1;
const BEGAN: usize = 2;
const STEPS: usize = 3;
const REPEATS: usize = 4;
const VARIETY: usize = 5;
const CURRENT: usize = 6;
const ELAPSED: usize = CURRENT + 1 + Condition::FARTHEST_BACK;
const WAITED: usize = ELAPSED + 1;
const TOOK: usize = ELAPSED + 2;
const HOUR: usize = ELAPSED + 3;
const INPUTS: usize = HOUR + 1;

/// The questions that are asked about cases in one graph, and what must be kept to answer them.
///
/// A count is not cleared when it starts again. Each action involved leaves a mark of the clock,
/// and a count whose own mark is the older one reads as 0. So a step costs only the counts of its
/// own action, however many there are.
#[derive(Clone, Debug, Default)]
pub struct Questionnaire {
    states: States,
    trackers: Vec<Tracker>,
    counts: HashMap<(State, Option<State>), Probe>,
    counts_variety: bool,
    inputs: usize,
    registers: usize,
}

/// What arriving at a state changes.
#[derive(Clone, Debug, Default)]
struct Tracker {
    mark: Option<u32>,
    counts: Vec<Probe>,
}

/// Where a [`History`] holds the answer to one question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probe {
    value: u32,
    own_mark: u32,
    since_mark: u32,
}

impl Probe {
    /// Its answer is always 0.
    pub(crate) const ZERO: Self = Self::plain(ZERO);

    /// It reads the action before the current one.
    pub(crate) const BEFORE: Self = Self::plain(CURRENT + 1);
    pub(crate) const STEPS: Self = Self::plain(STEPS);
    pub(crate) const ELAPSED: Self = Self::plain(ELAPSED);

    const fn plain(register: usize) -> Self {
        Self { value: register as u32, own_mark: BEGAN as u32, since_mark: BEGAN as u32 }
    }
}

/// The state of each action.
#[derive(Clone, Debug, Default)]
struct States {
    /// For the actions with the lowest ids, where a table is small and faster than hashing.
    table: Vec<Option<State>>,
    others: HashMap<ActionId, State>,
}

impl Questionnaire {
    /// With no questions yet, for a graph that has a start and this many inputs.
    pub fn new(graph: &Graph, inputs: usize) -> Self {
        const LARGEST_TABLE: usize = 1 << 16;
        let mut states = States::default();
        let mut count = 1;
        for action in graph.actions() {
            if action.index() < LARGEST_TABLE {
                states.table.resize(action.index(), None);
                states.table.push(Some(State(count)));
            } else {
                states.others.insert(action, State(count));
            }
            count += 1;
        }
        let trackers = vec![Tracker::default(); count as usize];
        Self {
            states,
            trackers,
            counts: HashMap::default(),
            counts_variety: false,
            inputs,
            registers: INPUTS + inputs,
        }
    }

    /// The state of a node; `None` if no edge leaves it.
    #[inline]
    pub fn state_of(&self, node: impl Into<Source>) -> Option<State> {
        let Source::Action(action) = node.into() else { return Some(State::START) };
        match self.states.table.get(action.index()) {
            Some(&state) => state,
            None => self.states.others.get(&action).copied(),
        }
    }

    /// Adds a question. Histories that were made before cannot answer it.
    pub fn ask(&mut self, question: Question) -> Probe {
        match question {
            Question::Before(back) => Probe::plain(CURRENT + back.min(Condition::FARTHEST_BACK)),
            Question::Steps => Probe::plain(STEPS),
            Question::Repeats => Probe::plain(REPEATS),
            Question::Variety => {
                if !std::mem::replace(&mut self.counts_variety, true) {
                    (1..self.trackers.len() as u32).for_each(|state| _ = self.mark(State(state)));
                }
                Probe::plain(VARIETY)
            }
            Question::Elapsed => Probe::plain(ELAPSED),
            Question::Waited => Probe::plain(WAITED),
            Question::Took => Probe::plain(TOOK),
            Question::Hour => Probe::plain(HOUR),
            Question::Input(input) if input < self.inputs => Probe::plain(INPUTS + input),
            Question::Input(_) => Probe::ZERO,
            Question::Count { action, since } => {
                self.state_of(action).map_or(Probe::ZERO, |state| self.count(state, since))
            }
        }
    }

    fn count(&mut self, state: State, since: Source) -> Probe {
        let since = since.action().and_then(|action| self.state_of(action));
        let since_mark = since.map_or(BEGAN as u32, |since| self.mark(since));
        let key = (state, since);
        if let Some(&known) = self.counts.get(&key) {
            return known;
        }
        let probe = Probe { own_mark: self.mark(state), since_mark, value: self.new_register() };
        self.counts.insert(key, probe);
        self.trackers[state.index()].counts.push(probe);
        probe
    }

    fn mark(&mut self, state: State) -> u32 {
        let mark = self.trackers[state.index()].mark.unwrap_or_else(|| self.new_register());
        *self.trackers[state.index()].mark.insert(mark)
    }

    fn new_register(&mut self) -> u32 {
        self.registers += 1;
        self.registers as u32 - 1
    }

    /// The history of a case that has not begun, with its inputs unknown.
    pub fn history(&self) -> History {
        let mut history = History {
            registers: vec![0.0; self.registers],
            inputs: self.inputs,
            stopwatch: Stopwatch::default(),
            began: None,
            first_time: 0,
        };
        history.restart();
        history
    }

    /// Notes that an action was done. `None` is one that the population does not know.
    #[inline]
    pub fn record(&self, history: &mut History, action: Option<ActionId>) -> Option<State> {
        let state = action.and_then(|action| self.state_of(action));
        self.record_at(history, action, state);
        state
    }

    /// The same where the action's state is at hand.
    #[inline]
    pub(crate) fn record_at(
        &self,
        history: &mut History,
        action: Option<ActionId>,
        state: Option<State>,
    ) {
        let fixed = &mut history.registers[..INPUTS];
        let node = action.map_or(-1.0, |action| Source::Action(action).index() as f64);
        fixed[CLOCK] += 1.0;
        fixed[STEPS] += 1.0;
        fixed[REPEATS] = f64::from(fixed[CURRENT] == node) * fixed[REPEATS] + 1.0;
        for back in (CURRENT + 1..ELAPSED).rev() {
            fixed[back] = fixed[back - 1];
        }
        fixed[CURRENT] = node;

        let Some(state) = state else { return };
        let Tracker { mark: Some(mark), counts } = &self.trackers[state.index()] else { return };
        history.registers[VARIETY] +=
            f64::from(history.registers[*mark as usize] < history.registers[BEGAN]);
        for &probe in counts {
            let goes_on = history.registers[probe.own_mark as usize] > history.counted_from(probe);
            let count = &mut history.registers[probe.value as usize];
            *count = f64::from(goes_on) * *count + 1.0;
        }
        history.registers[*mark as usize] = history.registers[CLOCK];
    }
}

/// All that is kept of a case so far.
#[derive(Clone, Debug)]
pub struct History {
    registers: Vec<f64>,
    inputs: usize,
    pub(crate) stopwatch: Stopwatch,
    /// The local time at which the case began, if it has a date.
    pub(crate) began: Option<LocalTime>,
    /// That of its first event as its log or its caller gives it.
    pub(crate) first_time: i64,
}

impl History {
    /// Goes back to the start, with the inputs and the time unknown.
    #[inline]
    pub fn restart(&mut self) {
        // Half a tick later than every mark, which makes all counts read as 0.
        self.registers[BEGAN] = self.registers[CLOCK] + 0.5;
        self.registers[STEPS..ELAPSED].fill(0.0);
        self.registers[ELAPSED..INPUTS + self.inputs].fill(f64::NAN);
    }

    /// Lets the case begin, at a local time if it has one.
    #[inline]
    pub(crate) fn start_clock(&mut self, began: Option<LocalTime>) {
        (self.stopwatch, self.began) = (Stopwatch::default(), began);
        self.registers[WAITED..=TOOK].fill(0.0);
        self.tell_time();
    }

    /// Notes that the current action starts, this many nanoseconds into the case.
    #[inline]
    pub(crate) fn start_action(&mut self, at: i64) {
        self.registers[WAITED] = at.saturating_sub(self.stopwatch.free).max(0) as f64 / SECOND;
        self.stopwatch.start(at);
        self.tell_time();
    }

    /// Notes how many nanoseconds it takes.
    #[inline]
    pub(crate) fn finish_action(&mut self, duration: i64) {
        self.registers[TOOK] = duration as f64 / SECOND;
        self.stopwatch.run_for(duration);
        self.tell_time();
    }

    #[inline]
    fn tell_time(&mut self) {
        self.registers[ELAPSED] = self.stopwatch.free as f64 / SECOND;
        self.registers[HOUR] =
            self.local(self.stopwatch.free).map_or(f64::NAN, |now| now.hour().into());
    }

    #[inline]
    pub(crate) fn local(&self, nanoseconds: i64) -> Option<LocalTime> {
        Some(LocalTime(self.began?.0.saturating_add(nanoseconds)))
    }

    /// The local times in seconds at which the case began, and the current action started.
    #[inline]
    pub fn local_start(&self) -> Option<[f64; 2]> {
        self.local_times(self.stopwatch.started)
    }

    /// The same with the time at which all actions so far are over.
    #[inline]
    pub fn local_free(&self) -> Option<[f64; 2]> {
        self.local_times(self.stopwatch.free)
    }

    #[inline]
    fn local_times(&self, nanoseconds: i64) -> Option<[f64; 2]> {
        Some([self.began?.seconds(), self.local(nanoseconds)?.seconds()])
    }

    /// The seconds of the wait before the current action.
    #[inline]
    pub(crate) fn waited(&self) -> f64 {
        self.registers[WAITED]
    }

    /// The answer to a question of the questionnaire that made this history.
    #[inline]
    pub fn answer(&self, probe: Probe) -> f64 {
        let current = self.registers[probe.own_mark as usize] >= self.counted_from(probe);
        if current { self.registers[probe.value as usize] } else { 0.0 }
    }

    #[inline]
    fn counted_from(&self, probe: Probe) -> f64 {
        let (since, began) = (self.registers[probe.since_mark as usize], self.registers[BEGAN]);
        if since > began { since } else { began }
    }

    /// The number of actions done.
    #[inline]
    pub fn steps(&self) -> f64 {
        self.registers[STEPS]
    }

    /// The level of each input.
    #[inline]
    pub fn inputs_mut(&mut self) -> &mut [f64] {
        &mut self.registers[INPUTS..INPUTS + self.inputs]
    }

    /// Takes over the counts of an earlier history, and keeps the latest actions, the time and the inputs.
    pub(crate) fn rewind_counts(&mut self, earlier: &Self) {
        let counts = INPUTS + self.inputs;
        self.registers[..CURRENT].copy_from_slice(&earlier.registers[..CURRENT]);
        self.registers[counts..].copy_from_slice(&earlier.registers[counts..]);
    }

    /// Becomes a copy of another history of the same questionnaire, without allocating.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.registers.copy_from_slice(&other.registers);
        (self.stopwatch, self.began, self.first_time) =
            (other.stopwatch, other.began, other.first_time);
    }

    /// The nanoseconds from the case's beginning until all its actions so far are over.
    pub fn elapsed(&self) -> i64 {
        self.stopwatch.free
    }

    /// Whether the case has a clock.
    pub(crate) fn is_timed(&self) -> bool {
        !self.registers[ELAPSED].is_nan()
    }

    /// Runs `read` as if a count that is at least 1 had another value.
    pub(crate) fn supposing<T>(
        &mut self,
        probe: Probe,
        count: f64,
        read: impl Fn(&Self) -> T,
    ) -> T {
        let real = std::mem::replace(&mut self.registers[probe.value as usize], count);
        let result = read(self);
        self.registers[probe.value as usize] = real;
        result
    }
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn counts_agree_with_reading_the_case_backward(
        cases in proptest::collection::vec(proptest::collection::vec(0..4usize, 1..12), 1..4)
    ) {
        let actions = || (0..4).map(ActionId::new);
        let nodes = || (0..5).map(Source::from_index);
        let graph = Graph::from_counts(nodes().map(|from| ((from, crate::Target::End), 1)));
        let mut questionnaire = Questionnaire::new(&graph, 0);
        let pairs = actions().flat_map(|action| nodes().map(move |since| (action, since)));
        let probes: Vec<_> = pairs.map(|(action, since)| (action, since, questionnaire.ask(Question::Count { action, since }))).collect();
        let mut history = questionnaire.history();
        for case in cases {
            history.restart();
            let case: Vec<ActionId> = case.into_iter().map(ActionId::new).collect();
            for done in 1..=case.len() {
                questionnaire.record(&mut history, Some(case[done - 1]));
                for &(action, since, probe) in &probes {
                    let first = case[..done].iter().rposition(|&other| since == other.into()).unwrap_or(0);
                    let expected = case[first..done].iter().filter(|&&other| other == action).count();
                    proptest::prop_assert_eq!(history.answer(probe), expected as f64);
                }
            }
        }
    }
}

//! Cycles whose rounds the caller has set.

use super::walk::Walk;
use crate::History;
use crate::model::{Cycle, Program};

/// The rounds that the caller has set for a cycle.
///
/// Rounds past the most that the rules ask about are kept out of the history. They would otherwise
/// run up counts and steps that no observed case had, and so upset the other decision points.
#[derive(Clone, Debug)]
pub(super) struct SetRounds {
    wanted: f64,
    /// The history at the last round that is kept in it.
    pub(super) kept: History,
    /// The rounds since then, while the cycle is in such rounds.
    pub(super) unrecorded: Option<f64>,
    /// Whether the last round was told to go again.
    pub(super) going: bool,
}

impl Walk {
    pub(super) fn set_rounds(&mut self, decision: usize, rounds: Option<u32>) {
        self.rounds.resize(self.rounds.len().max(decision + 1), None);
        match (rounds.map(f64::from), &mut self.rounds[decision]) {
            (Some(wanted), Some(set)) => set.wanted = wanted,
            (wanted, set) => {
                let kept = || self.history.clone();
                *set = wanted.map(|wanted| SetRounds {
                    wanted,
                    kept: kept(),
                    unrecorded: None,
                    going: false,
                });
            }
        }
    }

    /// The row that decides the next step. It counts a round, so it is called once a step.
    #[inline]
    pub(super) fn enter_row(&mut self, program: &Program) -> usize {
        if let Some(decision) = program.nodes[self.state.index()].decision
            && let Some(Some(set)) = self.rounds.get_mut(decision)
            && let Some(cycle) = program.cycles[decision]
        {
            let again = set.goes_again(cycle, &mut self.history);
            return self.row_within_rounds(program, cycle, again);
        }
        program.row_for(self.state, &self.history)
    }

    /// Reads that row and the history that goes with it, and counts no round.
    pub(super) fn peek<T>(&self, program: &Program, read: impl FnOnce(usize, &History) -> T) -> T {
        let decision = program.nodes[self.state.index()].decision;
        if decision.and_then(|decision| self.rounds.get(decision)?.as_ref()).is_none() {
            return read(program.row_for(self.state, &self.history), &self.history);
        }
        let mut trial = self.clone();
        read(trial.enter_row(program), &trial.history)
    }

    /// The caller's rounds decide whether to go again, and the rules still decide how. Where the
    /// rule that holds has no such way, it is taken from the first round's rule, or the last's.
    fn row_within_rounds(&mut self, program: &Program, cycle: Cycle, again: bool) -> usize {
        let row_for = |history: &History| program.row_for(self.state, history);
        let row = row_for(&self.history);
        let rounds = if again { 1.0 } else { u32::MAX.into() };
        let extreme = self.history.supposing(cycle.rounds, rounds, row_for);
        let part = [row, extreme, self.state.index()]
            .into_iter()
            .find_map(|row| program.rows[row].parts[usize::from(again)]);
        part.map_or(row, |part| part as usize)
    }
}

impl SetRounds {
    /// Counts the round that has just ended.
    fn goes_again(&mut self, cycle: Cycle, history: &mut History) -> bool {
        let recorded = history.answer(cycle.rounds);
        match &mut self.unrecorded {
            Some(unrecorded) if recorded > self.kept.answer(cycle.rounds) => {
                // Once the cycle is left, the counts must run on, or no later rule could end the case.
                if self.going {
                    *unrecorded += recorded - self.kept.answer(cycle.rounds);
                    history.rewind_counts(&self.kept);
                }
            }
            _ if recorded >= cycle.most_asked => {
                self.kept.copy_from(history);
                self.unrecorded = Some(0.0);
            }
            _ => self.unrecorded = None,
        }
        self.going = history.answer(cycle.rounds) + self.unrecorded.unwrap_or(0.0) < self.wanted;
        self.going
    }
}

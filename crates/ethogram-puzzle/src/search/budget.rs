use std::time::{Duration, Instant};

use super::Outcome;
use crate::Progress;

/// What a search may spend. The default allows any time, and 2 GB.
#[derive(Clone, Copy, Debug)]
pub struct Budget<'a> {
    /// The longest that it may run.
    pub time: Option<Duration>,
    /// The most states that it may expand.
    pub expansions: Option<u64>,
    /// About the most bytes that it may hold.
    pub memory: usize,
    /// Asked every few hundred expansions whether to go on.
    pub progress: Progress<'a>,
}

impl Default for Budget<'_> {
    fn default() -> Self {
        Self { time: None, expansions: None, memory: 2_000_000_000, progress: Progress::default() }
    }
}

/// Why a search ended with no solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Stop {
    /// Every reachable state was tried.
    #[error("there is no solution")]
    Exhausted,
    /// A beam lost every way to the goal.
    #[error("the beam was too narrow to reach the goal")]
    Narrow,
    /// [`Budget::time`] ran out.
    #[error("the time limit was reached")]
    Time,
    /// [`Budget::expansions`] ran out.
    #[error("the limit on expansions was reached")]
    Expansions,
    /// [`Budget::memory`] ran out.
    #[error("the memory limit was reached")]
    Memory,
    /// [`Budget::progress`] cancelled it.
    #[error("cancelled")]
    Cancelled,
}

/// Counts a search's spending against its budget.
pub(crate) struct Meter<'a> {
    budget: &'a Budget<'a>,
    began: Instant,
    expanded: u64,
}

impl<'a> Meter<'a> {
    pub(crate) fn start(budget: &'a Budget<'a>) -> Self {
        Self { budget, began: Instant::now(), expanded: 0 }
    }

    /// Counts one expansion, if the budget allows it.
    #[inline]
    pub(crate) fn expand(&mut self, bytes_held: usize) -> Result<(), Stop> {
        // Reading the clock costs as much as an expansion.
        const BETWEEN_LOOKS: u64 = 256;
        if self.budget.expansions == Some(self.expanded) {
            return Err(Stop::Expansions);
        }
        if self.expanded % BETWEEN_LOOKS == BETWEEN_LOOKS - 1 {
            self.look(bytes_held)?;
        }
        self.expanded += 1;
        Ok(())
    }

    /// Counts many expansions, if the budget allows them all.
    pub(crate) fn expand_all(&mut self, count: u64, bytes_held: usize) -> Result<(), Stop> {
        if self.budget.expansions.is_some_and(|most| self.expanded + count > most) {
            return Err(Stop::Expansions);
        }
        self.look(bytes_held)?;
        self.expanded += count;
        Ok(())
    }

    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.budget.time.map(|time| time.saturating_sub(self.began.elapsed()))
    }

    fn look(&self, bytes_held: usize) -> Result<(), Stop> {
        let Budget { time, memory, progress, .. } = *self.budget;
        match () {
            _ if bytes_held > memory => Err(Stop::Memory),
            _ if time.is_some_and(|time| self.began.elapsed() > time) => Err(Stop::Time),
            _ if progress.report("searching").is_err() => Err(Stop::Cancelled),
            _ => Ok(()),
        }
    }

    pub(crate) fn finish<M>(self, moves: Result<Vec<M>, Stop>, admissible: bool) -> Outcome<M> {
        Outcome {
            optimal: admissible && moves.is_ok(),
            moves,
            expanded: self.expanded,
            elapsed: self.began.elapsed(),
            width: None,
        }
    }
}

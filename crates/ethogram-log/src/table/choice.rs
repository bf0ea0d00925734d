//! Takes the best-scored column for a role, and keeps the reasons for the summary.

use std::cell::RefCell;

use super::header::Header;
use crate::{Candidate, Cause, Error, Role};

/// A column's rank for a role, of which the lowest wins, or why its values rule it out.
pub(super) type Score<R> = Result<R, &'static str>;

#[derive(Default)]
pub(super) struct Choices(RefCell<Vec<Candidate>>);

impl Choices {
    /// The column with the best score. Several are a choice for the user, unless they are `alike`.
    pub(super) fn best<R: Ord + Copy>(
        &self,
        header: &Header,
        role: Role,
        scores: &[(usize, Score<R>)],
        alike: impl Fn(usize, usize) -> bool,
    ) -> Result<Option<usize>, Error> {
        let lowest = scores.iter().filter_map(|(_, score)| score.ok()).min();
        let is_best = |(_, score): &&(usize, Score<R>)| lowest.is_some() && score.ok() == lowest;
        let best: Vec<usize> = scores.iter().filter(is_best).map(|&(column, _)| column).collect();
        if best.iter().skip(1).any(|&other| !alike(best[0], other)) {
            return Err(
                header.fault(Cause::SeveralColumns { role, columns: header.names_of(&best) })
            );
        }
        for &(column, score) in scores {
            let (taken, reason) = match score {
                Err(reason) => (false, reason),
                Ok(_) if best[0] == column => (true, "its name and values fit best"),
                Ok(_) if best.contains(&column) => (false, "it gives the same result"),
                Ok(_) => (false, "another column fits better"),
            };
            self.note(header, role, column, taken, reason);
        }
        Ok(best.first().copied())
    }

    /// Records a verdict on a column, in place of any earlier one for that role.
    pub(super) fn note(
        &self,
        header: &Header,
        role: Role,
        column: usize,
        taken: bool,
        reason: &'static str,
    ) {
        let (mut all, column) = (self.0.borrow_mut(), header.names[column].clone());
        all.retain(|earlier| earlier.role != role || earlier.column != column);
        all.push(Candidate { role, column, taken, reason });
    }

    /// By role, with the columns that were taken first.
    pub(super) fn into_candidates(self) -> Vec<Candidate> {
        let mut all = self.0.into_inner();
        all.sort_by_key(|candidate| (candidate.role as u8, !candidate.taken));
        all
    }
}

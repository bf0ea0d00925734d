//! Puts the events of each case together, in order of time.

use std::cmp::Ordering;
use std::ops::Range;

use rayon::prelude::*;

/// In place of a case: the event is left out.
pub(super) const DROPPED: u32 = u32::MAX;

/// The rows of the file in their final order.
pub(super) struct Arrangement {
    rows: Vec<u32>,
    /// The number of events in each case, which may be 0.
    pub(super) lengths: Vec<u32>,
}

/// The ranges that consecutive lengths cover.
pub(super) fn spans(lengths: impl Iterator<Item = u32>) -> impl Iterator<Item = Range<usize>> {
    lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length as usize)..*end))
}

impl Arrangement {
    /// Groups the rows by case, in file order.
    pub(super) fn by_case(cases: Vec<u32>, case_count: usize) -> Self {
        let kept = || cases.iter().enumerate().filter(|&(_, &case)| case != DROPPED);
        let mut lengths = vec![0; case_count];
        kept().for_each(|(_, &case)| lengths[case as usize] += 1);
        let mut next: Vec<u32> =
            spans(lengths.iter().copied()).map(|span| span.start as u32).collect();
        let mut rows = vec![0; lengths.iter().map(|&length| length as usize).sum()];
        for (row, &case) in kept() {
            rows[next[case as usize] as usize] = row as u32;
            next[case as usize] += 1;
        }
        Self { rows, lengths }
    }

    /// Orders the rows of each case. No two may compare as equal.
    pub(super) fn sort_by(&mut self, compare: impl Fn(usize, usize) -> Ordering + Sync) {
        const CASES_AT_ONCE: usize = 1024;
        let mut rest = &mut self.rows[..];
        let mut parts = Vec::new();
        for lengths in self.lengths.chunks(CASES_AT_ONCE) {
            let rows;
            (rows, rest) = rest.split_at_mut(lengths.iter().map(|&length| length as usize).sum());
            parts.push((rows, lengths));
        }
        parts.into_par_iter().for_each(|(rows, lengths)| {
            for span in spans(lengths.iter().copied()) {
                let compare = |a: &u32, b: &u32| compare(*a as usize, *b as usize);
                if !rows[span.clone()].is_sorted_by(|a, b| compare(a, b).is_le()) {
                    rows[span].sort_unstable_by(compare);
                }
            }
        });
    }

    pub(super) fn retain(&mut self, keep: impl Fn(u32) -> bool) {
        self.lengths =
            self.cases().map(|rows| rows.iter().filter(|&&row| keep(row)).count() as u32).collect();
        self.rows.retain(|&row| keep(row));
    }

    /// The rows of each case.
    pub(super) fn cases(&self) -> impl Iterator<Item = &[u32]> {
        spans(self.lengths.iter().copied()).map(|span| &self.rows[span])
    }

    /// A column in the final order.
    pub(super) fn gather<T: Copy + Send + Sync>(&self, column: Vec<T>) -> Vec<T> {
        self.rows.par_iter().map(|&row| column[row as usize]).collect()
    }

    /// The times in the final order. The rows are given up as they are used, since both copies
    /// of the times and all rows at once would be the peak of memory.
    pub(super) fn into_times(mut self, times: Vec<i64>) -> Vec<i64> {
        let mut gathered = vec![0; self.rows.len()];
        for part in gathered.rchunks_mut(self.rows.len().div_ceil(8).max(1)) {
            let first = self.rows.len() - part.len();
            part.par_iter_mut()
                .zip(&self.rows[first..])
                .for_each(|(time, &row)| *time = times[row as usize]);
            self.rows.truncate(first);
            self.rows.shrink_to_fit();
        }
        gathered
    }
}

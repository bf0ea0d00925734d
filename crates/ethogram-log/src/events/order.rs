//! Orders each case's events by time, and refuses times that leave the order in doubt.

use std::cmp::Ordering;
use std::time::Duration;

use ethogram_graph::Texts;

use super::Events;
use super::arrange::Arrangement;
use crate::time::{DAY, Meaning};
use crate::{Cause, Error, Files, Options, Warning};

impl Events {
    pub(super) fn sort(&mut self, arrangement: &mut Arrangement) {
        let backward = self.files_newest_first(arrangement);
        let (times, ties) = (&self.times.values, std::mem::take(&mut self.ties));
        if ties.is_empty() && !backward.contains(&true) {
            return arrangement.sort_by(|a, b| (times[a], a).cmp(&(times[b], b)));
        }
        let place = |row: usize| {
            let file = self.file_of(row);
            (file, if backward[file] { usize::MAX - row } else { row })
        };
        arrangement.sort_by(|a, b| {
            let by_ties =
                || ties.iter().map(|keys| keys[a].cmp(&keys[b])).find(|order| order.is_ne());
            times[a]
                .cmp(&times[b])
                .then_with(|| by_ties().unwrap_or_else(|| place(a).cmp(&place(b))))
        });
    }

    fn file_of(&self, row: usize) -> usize {
        self.file_starts.partition_point(|&start| start <= row) - 1
    }

    /// For each file, whether time falls within its cases, but for a few late rows. One fall alone
    /// may be a single row out of place.
    fn files_newest_first(&mut self, unsorted: &Arrangement) -> Vec<bool> {
        const FALLS_FOR_A_RISE: usize = 10;
        let times = &self.times.values;
        let mut steps = vec![[0; 3]; self.file_starts.len()];
        for pair in unsorted.cases().flat_map(|rows| rows.windows(2)) {
            let (a, b) = (pair[0] as usize, pair[1] as usize);
            let file = self.file_of(b);
            if self.file_starts[file] <= a
                && (times[a] != times[b] || self.actions[a] != self.actions[b])
            {
                steps[file][(times[b].cmp(&times[a]) as isize + 1) as usize] += 1;
            }
            // This many rises settle it, and spare a long log the rest of the look.
            if let [[falls, _, rises]] = steps[..]
                && rises * FALLS_FOR_A_RISE > falls + times.len()
            {
                break;
            }
        }
        let [all_falls, all_rises] =
            [0, 2].map(|kind| steps.iter().map(|steps| steps[kind]).sum::<usize>());
        let is_backward =
            |falls: usize, rises: usize| falls > 1 && falls >= FALLS_FOR_A_RISE * rises;
        // Where no case shows a direction, the rows of all cases do.
        let between_cases = || {
            let steps =
                |step| times.windows(2).filter(|pair| pair[1].cmp(&pair[0]) == step).count();
            is_backward(steps(Ordering::Less), steps(Ordering::Greater))
        };
        let all_backward = is_backward(all_falls, all_rises) || (all_rises == 0 && between_cases());
        let mut backward = Vec::new();
        for (summary, [falls, ties, rises]) in self.summary.files.iter_mut().zip(steps) {
            backward.push(is_backward(falls, rises) || (rises == 0 && all_backward));
            if backward.ends_with(&[true]) {
                summary.order += ", newest first";
            } else if (falls, rises) == (1, 0) && ties > 0 && self.ties.is_empty() {
                self.summary.warnings.push(Warning::NewestFirst(ties));
            }
        }
        backward
    }

    /// Refuses an id in several files, unless dates, or steps that go on, show it to be one case.
    pub(super) fn check_shared_ids(
        &mut self,
        sorted: &Arrangement,
        ids: &Texts,
        options: &Options,
    ) -> Result<(), Error> {
        if !self.spanning_files {
            return Ok(());
        }
        let (plan, times) = (self.plan.unwrap_or_default(), &self.times.values);
        let told = options.files.or(options.recalled().files) == Some(Files::Joined);
        let in_doubt = |pair: &[u32]| {
            let (a, b) = (pair[0] as usize, pair[1] as usize);
            self.file_of(a) != self.file_of(b)
                && (plan.times != Some(Meaning::Steps) || times[a] == times[b])
        };
        if !told
            && !plan.dated
            && let Some(case) = sorted.cases().position(|rows| rows.windows(2).any(in_doubt))
        {
            return Err(Cause::IdInSeveralFiles(ids[case].to_owned()).into());
        }
        self.summary.warnings.extend((!told).then_some(Warning::CasesSpanFiles));
        Ok(())
    }

    /// Refuses dates that could have the day or the month first, if that changes the result.
    pub(super) fn check_day_and_month(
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
            other[a].cmp(&other[b]) != own[a].cmp(&own[b])
                || cut(waits[0]) != cut(waits[1])
                || timing
        };
        if self.ends.unsettled().is_none()
            && !arrangement.cases().any(|rows| rows.windows(2).any(differs))
        {
            return Ok(());
        }
        Err(Cause::DayOrMonth(example.text.clone()).at(example.line))
    }

    /// Sorting clock times would put the small hours of a night shift before its evening.
    pub(super) fn check_midnight(
        &self,
        arrangement: &Arrangement,
        ids: &Texts,
    ) -> Result<(), Error> {
        let time = |row: u32| self.times.values[row as usize];
        let suspect = |rows: &[u32]| {
            !rows.is_sorted() && rows.windows(2).any(|pair| time(pair[1]) - time(pair[0]) > DAY / 2)
        };
        let Some(case) = arrangement.cases().position(suspect) else { return Ok(()) };
        Err(Cause::PastMidnight(ids[case].to_owned()).into())
    }
}

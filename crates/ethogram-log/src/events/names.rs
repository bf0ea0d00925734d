//! Decides which names are one action or one case, and which lifecycle stages count.

use ethogram_graph::Texts;
use foldhash::HashMap;
use rayon::prelude::*;

use super::arrange::DROPPED;
use super::{Events, Stage};
use crate::{Error, Options, Reason, Warning, spreadsheet, text};

impl Events {
    /// Decodes the case ids, and joins those that were apart only by unusual white space or by
    /// how their accents are encoded.
    pub(super) fn decode_ids(&mut self) -> Result<(Texts, Vec<u32>), Error> {
        let raw = std::mem::take(&mut self.ids);
        let ids = text::decode(raw.iter())?;
        if raw.iter().all(<[u8]>::is_ascii) {
            return Ok((ids, (0..raw.len() as u32).collect()));
        }
        let joined = ethogram_graph::Column::new("case", ids.iter().map(text::composed));
        for case in self.cases.iter_mut().filter(|case| **case != DROPPED) {
            *case = joined.codes()[*case as usize];
        }
        // New values are numbered as they first appear, so a code's first row is found in order.
        let mut firsts = Vec::new();
        for (row, &code) in joined.codes().iter().enumerate() {
            if code as usize == firsts.len() {
                firsts.push(row as u32);
            }
        }
        Ok((firsts.iter().map(|&first| &ids[first as usize]).collect(), firsts))
    }

    /// Turns each event's code into a position in `names`, and drops the stages that do not count.
    /// Gives the rows' stages, if some are to be [paired](Self::pair).
    pub(super) fn resolve_actions(
        &mut self,
        names: &Texts,
        options: &Options,
    ) -> Option<Vec<Stage>> {
        let mut uses = vec![0u64; self.first_places.len()];
        self.actions.iter().for_each(|&code| uses[code as usize] += 1);
        let ignore_case = options.general().ignore_case;
        let spelled = self.spellings(names, &uses, ignore_case);
        let mut completed = vec![false; names.len()];
        for (name, &action) in spelled.iter().enumerate() {
            completed[action] |=
                Stage::ALL.iter().any(|stage| stage.is_main() && uses[stage.code(name)] > 0)
                    || options
                        .whole
                        .as_ref()
                        .is_some_and(|whole| whole.completes(&names[name], ignore_case));
        }
        let reason = |code: usize| {
            let action = spelled[code / Stage::COUNT];
            let superseded = !Stage::ALL[code % Stage::COUNT].counts(completed[action]);
            if names[action].is_empty() {
                Some(Reason::NoAction)
            } else if spreadsheet::is_error(names[action].as_bytes()) {
                Some(Reason::ErrorValue)
            } else {
                superseded.then_some(Reason::Lifecycle)
            }
        };
        let mut dropped: Vec<_> = (0..uses.len())
            .filter_map(|code| Some((self.first_places[code]?, reason(code)?, uses[code])))
            .collect();
        dropped.sort_by_key(|&(place, ..)| place);
        dropped
            .into_iter()
            .for_each(|(place, reason, count)| self.leave_out_at(reason, count, place));

        // A start that is no event of its own still tells how long one took.
        let stage = |code: usize| match Stage::ALL[code % Stage::COUNT] {
            Stage::Start if options.order_only || reason(code) != Some(Reason::Lifecycle) => {
                Stage::Other
            }
            stage => stage,
        };
        let starts = (0..uses.len())
            .any(|code| uses[code] > 0 && matches!(stage(code), Stage::Start | Stage::Opens));
        let stages = starts.then(|| {
            let of_code: Vec<Stage> = (0..uses.len()).map(stage).collect();
            self.actions.iter().map(|&code| of_code[code as usize]).collect()
        });
        let kept = |code| match reason(code) {
            Some(_) if stage(code) != Stage::Start => DROPPED,
            _ => spelled[code / Stage::COUNT] as u32,
        };
        let resolved: Vec<u32> = (0..uses.len()).map(kept).collect();
        self.actions.par_iter_mut().zip(&mut self.cases).for_each(|(action, case)| {
            *action = resolved[*action as usize];
            if *action == DROPPED {
                *case = DROPPED;
            }
        });
        stages
    }

    /// For each name, the one that stands for it: the most used of those that are the same.
    fn spellings(&mut self, names: &Texts, uses: &[u64], ignore_case: bool) -> Vec<usize> {
        let mut by_use: Vec<usize> = (0..names.len()).collect();
        let total = |name: usize| uses[name * Stage::COUNT..][..Stage::COUNT].iter().sum::<u64>();
        by_use.sort_by_key(|&name| (std::cmp::Reverse(total(name)), &names[name]));
        let (mut exact, mut folded) = (HashMap::default(), HashMap::default());
        let (mut spelled, mut pairs) = (vec![0; names.len()], Vec::new());
        for name in by_use {
            let same = *exact.entry(text::composed(&names[name])).or_insert(name);
            let alike = *folded.entry(text::folded(&names[name])).or_insert(name);
            if same == name && alike != name {
                pairs.push([alike, name].map(|name| names[name].to_owned()));
            }
            spelled[name] = if ignore_case { alike } else { same };
        }
        if !pairs.is_empty() {
            let warning = if ignore_case { Warning::NamesJoined } else { Warning::NamesApart };
            self.summary.warnings.push(warning(pairs));
        }
        spelled
    }
}

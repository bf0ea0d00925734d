//! Finds columns by the names that logs usually give them.

use super::Row;
use crate::error::listed;
use crate::{Cause, Error, Options, text};

/// Groups of names, best first, in lower case and with letters and digits only. Two columns from
/// the best group that a file has are a real choice, which the user must make.
pub(super) type Names = &'static [&'static str];

const CASE: &str =
    "case caseid casekey caseidentifier casenumber caseno casename trace traceid processinstanceid";
const SESSION: &str = "session sessionid gasessionid visitid";
const VISITOR: &str = "amplitudeid distinctid userpseudoid";
/// A user beside an order may be who did the work, so neither wins.
const SUBJECT: &str = "user userid personid customerid player playerid patient patientid studentid orderid ticketid matchid gameid sequenceid";
const DEVICE: &str = "anonymousid deviceid clientid visitorid agentid";
const CASES: Names = &["caseconceptname", CASE, SESSION, VISITOR, SUBJECT, DEVICE, "id"];
/// With a session gap, the whole stream of a user is wanted.
const STREAMS: Names = &["caseconceptname", CASE, VISITOR, SUBJECT, DEVICE, SESSION, "id"];
const ACTIONS: Names = &[
    "conceptname",
    "action actionname activity activityname activityen eventname",
    "event eventtype eventaction activityde activityid actiontype task taskname",
    "page pagepath screen screenname",
];
pub(super) const LIFECYCLES: Names = &["lifecycletransition", "lifecycle lifecycleid"];
pub(super) const LABELS: Names = &["label", "type"];

/// Session ids that are start times, so that two visitors can share one, and whose they are.
const SESSIONS_OF_VISITORS: [(&str, &str); 2] =
    [("gasessionid", "userpseudoid"), ("sessionid", "amplitudeid")];

/// The first row that names both a case and an action column, or the steps of a wide table.
pub(crate) fn find_header(rows: &[Row], options: &Options) -> Option<usize> {
    const DEEPEST: usize = 50;
    rows.iter().take(DEEPEST).position(|row| {
        let has = |header: &Header, given: &Option<String>, names| match given {
            Some(given) => header.all_named(given).is_ok(),
            None => !header.best(names).is_empty(),
        };
        Header::new(row).is_ok_and(|header| match &options.steps {
            Some(steps) => header.steps(steps).is_ok(),
            None => has(&header, &options.case, CASES) && has(&header, &options.action, ACTIONS),
        })
    })
}

pub(crate) struct Header {
    pub(super) names: Vec<String>,
    keys: Vec<String>,
    rare: Vec<bool>,
    line: u64,
}

fn key(name: &str) -> String {
    // Mixpanel nests its own two fields among the customer's.
    let name = name
        .strip_prefix("properties.")
        .filter(|own| ["distinct_id", "time"].contains(own))
        .unwrap_or(name);
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Header {
    pub(super) fn new(row: &Row) -> Result<Self, Error> {
        let names = text::decode(row.cells.iter().map(Vec::as_slice))?;
        let keys = names.iter().map(key).collect();
        Ok(Self {
            names: names.iter().map(str::to_owned).collect(),
            keys,
            rare: Vec::new(),
            line: row.line,
        })
    }

    /// Passes over columns that are mostly empty in `rows` when guessing roles, as long as the
    /// case and the action can still be found.
    pub(super) fn preferring_full(self, rows: &[Row]) -> Self {
        let rare = |column: usize| {
            2 * rows.iter().filter(|row| !row.cell(column).is_empty()).count() < rows.len()
        };
        let full = Self { rare: (0..self.names.len()).map(rare).collect(), ..self };
        if full.best(CASES).is_empty() || full.best(ACTIONS).is_empty() {
            Self { rare: Vec::new(), ..full }
        } else {
            full
        }
    }

    /// Whether a column was taken for the case only because it is called `id`.
    pub(super) fn is_bare_id(&self, column: usize) -> bool {
        self.keys[column] == "id"
    }

    /// The columns in the best group of `names` that has any.
    pub(super) fn best(&self, names: Names) -> Vec<usize> {
        let matching =
            |group: &&str| self.matching(|key, _| group.split(' ').any(|name| name == key));
        let full = |mut columns: Vec<usize>| {
            columns.retain(|&column| self.rare.get(column) != Some(&true) || names == LIFECYCLES);
            columns
        };
        names.iter().map(matching).map(full).find(|columns| !columns.is_empty()).unwrap_or_default()
    }

    fn matching(&self, test: impl Fn(&str, &str) -> bool) -> Vec<usize> {
        (0..self.names.len())
            .filter(|&column| test(&self.keys[column], &self.names[column]))
            .collect()
    }

    /// The column that the user named: exactly, or else but for letter case and punctuation.
    pub(super) fn named(&self, given: &str) -> Result<usize, Error> {
        let (given, loose) = (given.trim(), key(given));
        let mut columns = self.matching(|_, name| name == given);
        if columns.is_empty() && !loose.is_empty() {
            columns = self.matching(|key, _| key == loose);
        }
        match columns[..] {
            [column] => Ok(column),
            [] => Err(self.fault(format!(
                "there is no column {given:?}; the columns are {}",
                listed(&self.names)
            ))),
            _ => Err(self.fault(format!("several columns are named {given:?}; rename one"))),
        }
    }

    /// One column, or several joined by commas.
    pub(super) fn all_named(&self, given: &str) -> Result<Vec<usize>, Error> {
        if !given.contains(',') || self.names.iter().any(|name| name == given) {
            return Ok(vec![self.named(given)?]);
        }
        given.split(',').map(|name| self.named(name)).collect()
    }

    /// The columns from `FIRST` to `LAST`, whose names may hold colons themselves.
    pub(super) fn steps(&self, given: &str) -> Result<std::ops::RangeInclusive<usize>, Error> {
        let mut fault =
            self.fault(format!("--steps takes two columns as FIRST:LAST, not {given:?}"));
        for (colon, _) in given.match_indices(':') {
            match (self.named(&given[..colon]), self.named(&given[colon + 1..])) {
                (Ok(first), Ok(last)) if first <= last => return Ok(first..=last),
                (Ok(_), Ok(_)) => {
                    fault = self
                        .fault(format!("in --steps {given}, the first column comes after the last"))
                }
                (Err(missing), _) | (_, Err(missing)) => fault = missing,
            }
        }
        Err(fault)
    }

    /// The columns that together identify a case; none if there is no such column.
    pub(super) fn case(&self, options: &Options) -> Result<Vec<usize>, Error> {
        if let Some(given) = &options.case {
            return self.all_named(given);
        }
        let names = if options.session_gap.is_some() { STREAMS } else { CASES };
        let Some(column) = self.only(&self.best(names), "case")? else { return Ok(Vec::new()) };
        let owner =
            SESSIONS_OF_VISITORS.iter().filter(|(session, _)| *session == self.keys[column]);
        let owner = owner.flat_map(|(_, visitor)| self.matching(|key, _| key == *visitor));
        Ok(owner.chain([column]).collect())
    }

    pub(super) fn action(&self, options: &Options) -> Result<Option<usize>, Error> {
        match &options.action {
            Some(given) => self.named(given).map(Some),
            None => self.only(&self.best(ACTIONS), "action"),
        }
    }

    /// The one candidate for a role, if there is any.
    pub(super) fn only(&self, candidates: &[usize], role: &str) -> Result<Option<usize>, Error> {
        if candidates.len() > 1 {
            let names = listed(candidates.iter().map(|&column| &self.names[column]));
            return Err(self
                .fault(format!("any of {names} could be the {role}; choose with --{role} NAME")));
        }
        Ok(candidates.first().copied())
    }

    /// Some columns' names, for the summary.
    pub(super) fn describe(&self, columns: &[usize]) -> String {
        let names = columns.iter().map(|&column| format!("{:?}", self.names[column]));
        names.collect::<Vec<_>>().join(" with ")
    }

    pub(super) fn fault(&self, cause: String) -> Error {
        Cause::Choice(cause).at(self.line)
    }
}

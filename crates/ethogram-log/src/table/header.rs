//! Finds columns by the names that logs usually give them.

use super::Row;
use crate::{Cause, Error, Options, Role, Steps, text};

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
    let recalled = options.recalled();
    let is_header = |header: Header| {
        if let Some(steps) = &options.steps {
            return header.steps(steps).is_ok();
        }
        let has = |given: &[String], recalled: &[String], names| match given {
            [] => header.present(recalled).is_some() || !header.best(names).is_empty(),
            _ => header.all_named(given).is_ok(),
        };
        recalled.steps.as_ref().is_some_and(|steps| header.steps(steps).is_ok())
            || (has(&options.case, &recalled.case, CASES)
                && has(options.action.as_slice(), recalled.action.as_slice(), ACTIONS))
    };
    rows.iter().take(DEEPEST).position(|row| Header::new(row).is_ok_and(is_header))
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
            [] => {
                Err(self.fault(Cause::NoColumn { name: given.into(), columns: self.names.clone() }))
            }
            _ => Err(self.fault(Cause::RepeatedColumn(given.into()))),
        }
    }

    /// Several columns, or else the one whose name was split at its commas.
    pub(super) fn all_named(&self, given: &[String]) -> Result<Vec<usize>, Error> {
        let apart: Result<_, _> = given.iter().map(|name| self.named(name)).collect();
        let whole = || self.names.iter().position(|name| *name == given.join(","));
        apart.or_else(|error| whole().map(|column| vec![column]).ok_or(error))
    }

    /// Remembered columns, if there are any and the table has them all.
    pub(super) fn present(&self, recalled: &[String]) -> Option<Vec<usize>> {
        self.all_named(recalled).ok().filter(|columns| !columns.is_empty())
    }

    /// The columns from the first step to the last. Names that hold colons may have been parted at
    /// the wrong one.
    pub(super) fn steps(&self, given: &Steps) -> Result<std::ops::RangeInclusive<usize>, Error> {
        let ends = |first, last| Ok::<_, Error>(self.named(first)?..=self.named(last)?);
        let joined = format!("{}:{}", given.first, given.last);
        let parted = || {
            joined
                .match_indices(':')
                .find_map(|(at, _)| ends(&joined[..at], &joined[at + 1..]).ok())
        };
        let steps = ends(&given.first, &given.last).or_else(|error| parted().ok_or(error))?;
        if steps.is_empty() {
            return Err(self.fault(Cause::StepsBackward(given.clone())));
        }
        Ok(steps)
    }

    /// The columns that together identify a case; none if there is no such column.
    pub(super) fn guess_case(&self, streams: bool) -> Result<Vec<usize>, Error> {
        let names = if streams { STREAMS } else { CASES };
        let Some(column) = self.only(&self.best(names), Role::Case)? else { return Ok(Vec::new()) };
        let owner =
            SESSIONS_OF_VISITORS.iter().filter(|(session, _)| *session == self.keys[column]);
        let owner = owner.flat_map(|(_, visitor)| self.matching(|key, _| key == *visitor));
        Ok(owner.chain([column]).collect())
    }

    pub(super) fn guess_action(&self) -> Result<Option<usize>, Error> {
        self.only(&self.best(ACTIONS), Role::Action)
    }

    /// The one candidate for a role, if there is any.
    pub(super) fn only(&self, candidates: &[usize], role: Role) -> Result<Option<usize>, Error> {
        if candidates.len() > 1 {
            return Err(
                self.fault(Cause::SeveralColumns { role, columns: self.names_of(candidates) })
            );
        }
        Ok(candidates.first().copied())
    }

    pub(super) fn names_of(&self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|&column| self.names[column].clone()).collect()
    }

    /// Some columns' names, for the summary.
    pub(super) fn describe(&self, columns: &[usize]) -> String {
        let names = columns.iter().map(|&column| format!("{:?}", self.names[column]));
        names.collect::<Vec<_>>().join(" with ")
    }

    pub(super) fn fault(&self, cause: Cause) -> Error {
        cause.at(self.line)
    }
}

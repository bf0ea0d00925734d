//! Finds a table's header, and columns by their names.

use super::Row;
use super::names::{Entity, Name, Timely};
use crate::{Cause, Error, Options, Steps, text};

/// The first row that names the case and the action, or the steps of a wide table. Failing that,
/// the first that names an action and a time, as in a file of one case.
pub(crate) fn find_header(rows: &[Row], options: &Options) -> Option<usize> {
    const DEEPEST: usize = 100;
    let recalled = options.recalled();
    let mut of_one_case = None;
    for (place, row) in rows.iter().take(DEEPEST).enumerate() {
        let Ok(header) = Header::new(row) else { continue };
        let steps = options.steps.as_ref().or(recalled.steps.as_ref());
        if steps.is_some_and(|steps| header.steps(steps).is_ok()) {
            return Some(place);
        }
        let any = |test: fn(&Name) -> bool| header.meanings.iter().any(test);
        let has = |given: &[String], recalled: &[String], test| match given {
            [] => header.present(recalled).is_some() || any(test),
            _ => header.all_named(given).is_ok(),
        };
        let is_action =
            |name: &Name| name.action(false).is_some_and(|rank| rank < Name::PLAIN_ACTIONS);
        let is_case =
            |name: &Name| name.entity().is_some_and(|entity| entity <= (Entity::Other, 0));
        let [given, recalled_action] =
            [&options.action, &recalled.action].map(|names| parted(names.as_deref()));
        if options.steps.is_some() || !has(&given, &recalled_action, is_action) {
            continue;
        }
        if has(&options.case, &recalled.case, is_case) {
            return Some(place);
        }
        if any(|name| name.timely().is_some_and(|timely| timely <= Timely::Date)) {
            of_one_case = of_one_case.or(Some(place));
        }
    }
    of_one_case
}

/// Whether a table has a header, as given or else as remembered.
pub(crate) fn has_header(rows: &[Row], options: &Options) -> bool {
    let unaided = || find_header(rows, &Options::default());
    !options.no_header && (!options.recalled().no_header || unaided().is_some())
}

/// Joined exports repeat their header, with its byte order mark.
pub(super) fn repeats_header<'r>(names: &[Vec<u8>], cell: impl Fn(usize) -> &'r [u8]) -> bool {
    let unmarked =
        |column| cell(column).strip_prefix("\u{feff}".as_bytes()).unwrap_or(cell(column));
    let is_name = |text: &[u8], name: &[u8]| {
        text == name || matches!(text, [b'"', inner @ .., b'"'] if inner == name)
    };
    names.iter().enumerate().all(|(column, name)| is_name(unmarked(column), name))
}

/// Whether a row is the lone name above a column of paths.
pub(crate) fn names_paths(row: &Row) -> bool {
    row.width() == 1 && Name::new(&String::from_utf8_lossy(row.cell(0))).is_path()
}

/// The names in a list with commas.
pub(super) fn parted(names: Option<&str>) -> Vec<String> {
    names.iter().flat_map(|names| names.split(',')).map(str::to_owned).collect()
}

pub(super) struct Header {
    pub(super) cells: Vec<Vec<u8>>,
    pub(super) names: Vec<String>,
    pub(super) meanings: Vec<Name>,
    line: u64,
}

impl Header {
    pub(super) fn new(row: &Row) -> Result<Self, Error> {
        let names = text::decode(row.cells.iter().map(Vec::as_slice))?;
        Ok(Self {
            cells: row.cells.clone(),
            meanings: names.iter().map(Name::new).collect(),
            names: names.iter().map(str::to_owned).collect(),
            line: row.line,
        })
    }

    fn matching(&self, test: impl Fn(&str, &str) -> bool) -> Vec<usize> {
        (0..self.names.len())
            .filter(|&column| test(&self.meanings[column].key, &self.names[column]))
            .collect()
    }

    /// The column that the user named: exactly, or else but for letter case and punctuation.
    pub(super) fn named(&self, given: &str) -> Result<usize, Error> {
        let (given, loose) = (given.trim(), Name::new(given).key);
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

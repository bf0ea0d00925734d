use super::action::Actions;
use crate::{Error, Open, Options, Reading};

/// Which columns of a table are read, and as what. Each is given by its position.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Columns {
    /// Those that together name the case; none if each row is one, or its id is nested.
    pub case: Vec<usize>,
    /// That of the actions, unless each row is a case.
    pub action: Option<usize>,
    /// Those that order the events.
    pub time: Vec<usize>,
    /// That of the lifecycle stages, if they decide which events count.
    pub lifecycle: Option<usize>,
    /// All that are read.
    pub used: Vec<usize>,
    /// The choices that were made, whether given, remembered or guessed.
    pub reading: Reading,
    /// Whether a part of the table needs the [`Survey`](crate::Survey) of the whole to be read rightly.
    pub needs_survey: bool,
}

impl Columns {
    /// Judges by a table's first rows, as [`Reader::batches`](crate::Reader::batches) does.
    pub fn of(first: &arrow_array::RecordBatch, options: &Options) -> Result<Self, Error> {
        let (paths, layout) =
            crate::arrow::lay_out(std::slice::from_ref(first), "table", None, options)?;
        let (roles, root) = (&layout.roles, |&column: &usize| paths.root(column));
        let case = &roles.cases.columns;
        let nested_case = case.iter().any(|&column| paths.is_nested(column));
        let silences =
            layout.plan().dated && !options.order_only && options.open != Some(Open::Finished);
        Ok(Self {
            case: case.iter().filter(|_| !nested_case).map(root).collect(),
            action: match &roles.actions {
                Actions::Columns(columns) if !roles.cases.apart => columns.first().map(root),
                _ => None,
            },
            time: roles
                .timing
                .iter()
                .flat_map(|timing| timing.columns())
                .map(|column| root(&column))
                .collect(),
            lifecycle: roles.stages.map(|stages| root(&stages.column)),
            used: paths.roots(&layout.used()),
            needs_survey: silences || roles.stages.is_some(),
            reading: roles.reading.clone(),
        })
    }
}

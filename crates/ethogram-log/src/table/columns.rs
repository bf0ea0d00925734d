use super::layout::Actions;
use crate::{Error, Open, Options, Reading};

/// Which columns of a table are read, and as what. Each is given by its position.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Columns {
    /// Those that together name the case; none if each row is one.
    pub case: Vec<usize>,
    /// That of the actions, unless the table is wide.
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
        let layout =
            crate::arrow::layout_of(Some(first).filter(|first| first.num_rows() > 0), options)?;
        let action = if let Actions::Column(column) = layout.actions { Some(column) } else { None };
        let silences =
            layout.plan().dated && !options.order_only && options.open != Some(Open::Finished);
        Ok(Self {
            action,
            time: layout.time().to_vec(),
            lifecycle: layout.lifecycle,
            used: layout.used(),
            needs_survey: silences || layout.lifecycle.is_some(),
            case: layout.case,
            reading: layout.reading,
        })
    }
}

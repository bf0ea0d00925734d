//! Whether each case was still running when its log was exported.

use super::{Observations, check_rows};
use crate::Error;

/// What a log tells of a case after its last event. Silences are in seconds, up to the export.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    /// It has ended.
    Finished,
    /// It goes on. The silence is known if the log has times.
    Open(Option<f64>),
    /// It has either ended, or is in a wait that is longer than this silence.
    Silent(f64),
}

/// What the user said of the cases.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Stated {
    #[default]
    Nothing,
    AllFinished,
    Open(Vec<bool>),
}

impl Observations {
    /// Says that no case is open. Without times, that is the default.
    pub fn finished(self) -> Self {
        Self { stated: Stated::AllFinished, ..self }
    }

    /// Says of each case whether it is open.
    pub fn with_open(self, open: Vec<bool>) -> Result<Self, Error> {
        check_rows("open flags", open.len(), self.case_count())?;
        Ok(Self { stated: Stated::Open(open), ..self })
    }

    /// Gives the time of the export, in nanoseconds since 1970 UTC. It must not be before the last
    /// event, which is the default.
    pub fn with_as_of(self, as_of: i64) -> Result<Self, Error> {
        let last = self.times().and_then(|times| times.iter().max()).ok_or(Error::NoTimes)?;
        if as_of < *last {
            return Err(Error::ExportTooEarly { as_of, last: *last });
        }
        Ok(Self { as_of: Some(as_of), ..self })
    }

    /// The time of the export, if the log has times.
    pub fn as_of(&self) -> Option<i64> {
        self.as_of
    }

    /// Whether the cases were said to be finished or open.
    pub(crate) fn is_status_stated(&self) -> bool {
        self.stated != Stated::Nothing
    }

    /// What is known of a case after its last event. Panics past the last case.
    #[inline]
    pub fn status(&self, case: usize) -> Status {
        let silence = || {
            let last = self.last_time(super::between(&self.case_offsets, case))?;
            Some(super::seconds_between(last, self.as_of?))
        };
        match &self.stated {
            Stated::Nothing => {
                silence().filter(|_| self.dated).map_or(Status::Finished, Status::Silent)
            }
            Stated::Open(open) if open[case] => Status::Open(silence()),
            Stated::Open(_) | Stated::AllFinished => Status::Finished,
        }
    }
}

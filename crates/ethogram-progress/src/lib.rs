#![doc = include_str!("../README.md")]

use std::fmt;
use std::ops::ControlFlow;

type Callback<'a> = &'a (dyn Fn(&str) -> ControlFlow<()> + Sync);

/// Lets the caller watch a long call and cancel it. The default does neither.
///
/// The callback gets the current stage in words, often and from any thread, so keep it cheap.
#[derive(Clone, Copy, Default)]
pub struct Progress<'a>(Option<Callback<'a>>);

impl<'a> Progress<'a> {
    /// Reports to `callback`, which cancels the work by returning `Break`.
    pub fn new(callback: Callback<'a>) -> Self {
        Self(Some(callback))
    }

    /// Tells the caller what is being done, and fails if they cancelled it.
    #[inline]
    pub fn report(self, stage: &str) -> Result<(), Cancelled> {
        match self.0.map(|callback| callback(stage)) {
            Some(ControlFlow::Break(())) => Err(Cancelled),
            _ => Ok(()),
        }
    }
}

/// `None` neither watches nor cancels.
impl From<Option<Self>> for Progress<'_> {
    fn from(progress: Option<Self>) -> Self {
        progress.unwrap_or_default()
    }
}

impl fmt::Debug for Progress<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Progress").field("watched", &self.0.is_some()).finish()
    }
}

/// The [`Progress`] callback stopped the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// A row's place in its action's lifecycle.
///
/// In XES an event is its `complete` row, and a `start` only tells how long it took. In other logs
/// an event opens at one row, and another may close it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stage {
    None,
    Start,
    Complete,
    Opens,
    Closes,
    Other,
}

const OPENING: &str = "start started starting begin began begun onset";
const CLOSING: &str = "complete completed stop stopped end ended finish finished done offset succeeded success failed aborted canceled cancelled";

impl Stage {
    pub(super) const COUNT: usize = 6;
    pub(super) const ALL: [Self; Self::COUNT] =
        [Self::None, Self::Start, Self::Complete, Self::Opens, Self::Closes, Self::Other];

    /// By the words of the XES standard.
    #[inline]
    pub(crate) fn of_standard(text: &[u8]) -> Self {
        match text {
            [] => Self::None,
            _ if text.eq_ignore_ascii_case(b"complete") => Self::Complete,
            _ if text.eq_ignore_ascii_case(b"start") => Self::Start,
            _ => Self::Other,
        }
    }

    /// By the words that any program uses. BORIS calls an event with no duration a point.
    pub(crate) fn of_any(text: &[u8]) -> Self {
        let among =
            |words: &str| words.split(' ').any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
        match text {
            _ if text.is_empty() || among("point") => Self::None,
            _ if among(OPENING) => Self::Opens,
            _ if among(CLOSING) => Self::Closes,
            _ => Self::Other,
        }
    }

    /// Whether an action with a row at this stage anywhere in the log does without its lesser stages.
    pub(super) fn is_main(self) -> bool {
        matches!(self, Self::Complete | Self::Opens | Self::Closes)
    }

    /// Whether a row counts, given whether its action has main stages.
    pub(super) fn counts(self, has_main: bool) -> bool {
        !(has_main && matches!(self, Self::Start | Self::Other))
    }

    /// One number for a name and a stage.
    #[inline]
    pub(super) fn code(self, name: usize) -> usize {
        name * Self::COUNT + self as usize
    }
}

//! Time zones by name.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// Minutes east of UTC. `CST` and `IST` each name several zones in the IANA database, so they are
/// not here.
const ABBREVIATIONS: [(&str, i64); 17] = [
    ("z utc gmt wet", 0),
    ("cet west bst", 60),
    ("cest eet sast", 120),
    ("eest msk", 180),
    ("awst hkt sgt", 480),
    ("jst kst", 540),
    ("acst", 570),
    ("aest", 600),
    ("acdt", 630),
    ("aedt", 660),
    ("nzst", 720),
    ("nzdt", 780),
    ("edt", -240),
    ("est cdt", -300),
    ("mdt", -360),
    ("mst pdt", -420),
    ("pst akdt", -480),
];

/// The seconds east of UTC that an abbreviation stands for.
pub(super) fn abbreviated(word: &[u8]) -> Option<i64> {
    // Every time with an offset comes by here, most with no word at all.
    static BY_NAME: LazyLock<Vec<(&str, i64)>> = LazyLock::new(|| {
        let named = |&(names, minutes): &(&'static str, i64)| {
            names.split(' ').map(move |name| (name, minutes * 60))
        };
        ABBREVIATIONS.iter().flat_map(named).collect()
    });
    word.first()?;
    BY_NAME.iter().find(|(name, _)| word.eq_ignore_ascii_case(name.as_bytes())).map(|own| own.1)
}

/// The seconds east of UTC in a zone such as `Europe/Paris` when its clocks show `local`. An hour
/// that occurs twice is taken for the first.
pub(super) fn offset_in(name: &str, local: i64) -> Option<i64> {
    let clock = TimeZone::UTC.to_datetime(Timestamp::from_nanosecond(local.into()).ok()?);
    let instant = TimeZone::get(name).ok()?.to_timestamp(clock).ok()?;
    Some(((i128::from(local) - instant.as_nanosecond()) / i128::from(super::SECOND)) as i64)
}

//! Keeps a spreadsheet from running a CSV cell as a formula.

/// Whether a cell needs a `'` in front. Counting past earlier `'`s makes the step reversible.
pub(crate) fn needs_guard(text: &[u8]) -> bool {
    let first = text.iter().find(|&&byte| byte != b'\'');
    matches!(first, Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r')) && !is_number(text)
}

/// Takes off exactly the `'` that [`needs_guard`] asked for.
#[inline]
pub(crate) fn unguarded(text: &[u8]) -> &[u8] {
    match text {
        [b'\'', rest @ ..] if needs_guard(rest) => rest,
        _ => text,
    }
}

fn is_number(text: &[u8]) -> bool {
    str::from_utf8(text).is_ok_and(|text| text.parse().is_ok_and(f64::is_finite))
}

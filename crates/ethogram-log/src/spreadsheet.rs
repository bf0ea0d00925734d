//! What spreadsheets do to cells: run them as formulas, round them, or put an error in their place.

/// Whether a cell is one of Excel's error values.
pub(crate) fn is_error(text: &[u8]) -> bool {
    const ERRORS: &str =
        "#N/A #REF! #VALUE! #NAME? #DIV/0! #NUM! #NULL! #SPILL! #CALC! #DATA! #GETTING_DATA";
    text.starts_with(b"#") && ERRORS.split(' ').any(|error| text == error.as_bytes())
}

/// Whether a cell is a whole number that has lost its last digits, as in `1.23457E+11`.
#[inline]
pub(crate) fn is_rounded(text: &[u8]) -> bool {
    let [b'1'..=b'9', fraction @ .., b'E', b'+', tens @ b'1'..=b'9', ones @ b'0'..=b'9'] = text
    else {
        return false;
    };
    let exponent = usize::from(10 * (tens - b'0') + (ones - b'0'));
    fraction.len() <= exponent
        && fraction.iter().all(|byte| byte.is_ascii_digit() || b".,".contains(byte))
}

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

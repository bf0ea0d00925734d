//! Times written as plain numbers.

use super::SECOND;

/// A number with a decimal point or comma. The comma in `1,234` could part thousands, so that
/// counts only in a column of `commas`.
pub(crate) fn parse(cell: &[u8], commas: bool) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?;
    let value: f64 = match text.split_once(',') {
        Some((whole, fraction)) => {
            let digits = whole.trim_start_matches('-');
            if !commas && fraction.len() == 3 && digits.len() <= 3 && digits != "0" {
                return None;
            }
            format!("{whole}.{fraction}").parse().ok()?
        }
        None => text.parse().ok()?,
    };
    value.is_finite().then_some(value)
}

/// Whether a cell shows that its column has decimal commas.
pub(crate) fn has_decimal_comma(cell: &[u8]) -> bool {
    cell.contains(&b',') && parse(cell, false).is_some()
}

/// A number of `unit`s, in nanoseconds.
pub(super) fn scaled(cell: &[u8], unit: i64, commas: bool) -> Option<i64> {
    let value = parse(cell, commas)?;
    // Apart, so that whole seconds stay whole however many they are.
    let whole =
        (value.abs() < i64::MAX as f64).then_some(value.trunc() as i64)?.checked_mul(unit)?;
    whole.checked_add((value.fract() * unit as f64).round() as i64)
}

/// Up to this size, an `f64` tells all whole numbers apart.
pub(super) const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// An integer that sorts like the number.
pub(super) fn step(cell: &[u8], commas: bool) -> Option<i64> {
    let value = parse(cell, commas).filter(|value| value.abs() < EXACT)? + 0.0;
    let magnitude = value.abs().to_bits() as i64;
    Some(if value < 0.0 { -magnitude } else { magnitude })
}

pub(super) fn whole(cell: &[u8]) -> Option<i128> {
    str::from_utf8(cell).ok()?.parse().ok()
}

/// Seconds, or their thousandths, millionths or billionths, since 1970. For the years 1973 to
/// 2261 the size of the number tells which.
#[inline]
pub(super) fn epoch(cell: &[u8]) -> Option<i64> {
    let digits = cell.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let unit = match digits {
        9 | 10 => SECOND,
        12 | 13 => 1_000_000,
        15 | 16 => 1000,
        18 | 19 => 1,
        // With fewer digits, as in a spreadsheet's `1.70410E+15`, the seconds are lost.
        1 if cell.len() >= "1.704100000E9".len() => {
            return parse(cell, false)
                .filter(|&v| v >= 1e8)
                .and_then(|v| epoch(format!("{v:.6}").as_bytes()));
        }
        _ => return None,
    };
    let whole = cell[..digits].iter().fold(0u64, |sum, digit| sum * 10 + u64::from(digit - b'0'));
    let nanoseconds = match &cell[digits..] {
        [] => 0,
        [b'.' | b',', rest @ ..] if rest.iter().all(u8::is_ascii_digit) => billionths(rest),
        _ => return None,
    };
    i64::try_from(whole).ok()?.checked_mul(unit)?.checked_add(nanoseconds * unit / SECOND)
}

/// The digits after a decimal point, in billionths.
#[inline]
pub(super) fn billionths(digits: &[u8]) -> i64 {
    (0..9).fold(0, |sum, place| sum * 10 + digits.get(place).map_or(0, |d| i64::from(d - b'0')))
}

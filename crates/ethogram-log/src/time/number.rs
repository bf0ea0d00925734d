//! Times written as plain numbers.

use super::SECOND;

/// A number with a decimal point or comma.
pub(super) fn parse(cell: &[u8]) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?;
    let value: f64 = match text.split_once(',') {
        // `1,234` could have a thousands separator.
        Some((whole, fraction)) if fraction.len() == 3 && whole.len() <= 3 && whole != "0" => {
            return None;
        }
        Some((whole, fraction)) => format!("{whole}.{fraction}").parse().ok()?,
        None => text.parse().ok()?,
    };
    value.is_finite().then_some(value)
}

/// An integer that sorts like the number.
pub(super) fn step(cell: &[u8]) -> Option<i64> {
    let value = parse(cell)? + 0.0;
    let magnitude = value.abs().to_bits() as i64;
    Some(if value < 0.0 { -magnitude } else { magnitude })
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
            return parse(cell)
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

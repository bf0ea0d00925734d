//! Dates and clocks as people and programs write them, with no format given.

use jiff::civil::{Date, date};

use super::number::billionths;
use super::{DAY, SECOND, zone};

/// An instant under each order of day and month. Most spellings leave no choice, and both agree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Parsed {
    pub(super) day_first: Option<i64>,
    pub(super) month_first: Option<i64>,
    /// Seconds east of UTC, if the text says.
    pub(super) offset: Option<i64>,
    /// Whether the year has two digits.
    pub(super) short_year: bool,
}

impl Parsed {
    /// A time that leaves no choice.
    #[inline]
    pub(super) fn plain(time: i64, offset: Option<i64>) -> Self {
        Self { day_first: Some(time), month_first: Some(time), offset, short_year: false }
    }

    /// The time as if its own clock were UTC.
    pub(super) fn local(&self) -> Option<i64> {
        self.day_first.or(self.month_first)?.checked_add(self.offset.unwrap_or(0) * SECOND)
    }

    pub(super) fn time_of_day(&self) -> i64 {
        self.local().map_or(0, |local| local.rem_euclid(DAY))
    }

    /// The same day at another time.
    pub(super) fn at(self, clock: i64) -> Self {
        let moved = |time: Option<i64>| time?.checked_add(clock - self.time_of_day());
        Self { day_first: moved(self.day_first), month_first: moved(self.month_first), ..self }
    }
}

/// Logs are of the past, so two-digit years run from 1950 to 2049.
pub(super) fn full_year(short: i64) -> i64 {
    short + if short < 50 { 2000 } else { 1900 }
}

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

#[inline]
pub(super) fn parse(cell: &[u8]) -> Option<Parsed> {
    parse_iso(cell).or_else(|| parse_any(cell))
}

/// The commonest spelling has its digits in fixed places, so it is read several times faster.
#[inline]
fn parse_iso(cell: &[u8]) -> Option<Parsed> {
    let (
        &[
            y1,
            y2,
            y3,
            y4,
            b'-',
            m1,
            m2,
            b'-',
            d1,
            d2,
            b'T' | b' ',
            h1,
            h2,
            b':',
            n1,
            n2,
            b':',
            s1,
            s2,
        ],
        rest,
    ) = cell.split_first_chunk()?
    else {
        return None;
    };
    let digits = [y1, y2, y3, y4, m1, m2, d1, d2, h1, h2, n1, n2, s1, s2]
        .map(|byte| byte.wrapping_sub(b'0'));
    let [century, year, month, day, hour, minute, second] = std::array::from_fn(|pair| {
        10 * i64::from(digits[2 * pair]) + i64::from(digits[2 * pair + 1])
    });
    if digits.iter().fold(false, |bad, &digit| bad | (digit > 9))
        || hour > 23
        || minute > 59
        || second > 59
    {
        return None;
    }
    let (mut clock, mut offset, mut text) =
        (((hour * 60 + minute) * 60 + second) * SECOND, None, Cursor(rest));
    if !rest.is_empty() {
        clock += text.fraction();
        offset = text.zone().filter(|_| text.0.is_empty())?;
    }
    let time = instant(100 * century + year, month, day, clock, offset)?;
    Some(Parsed::plain(time, offset))
}

#[inline]
fn instant(year: i64, month: i64, day: i64, clock: i64, offset: Option<i64>) -> Option<i64> {
    midnight(Date::new(year as i16, month as i8, day as i8).ok()?)?
        .checked_add(clock - offset.unwrap_or(0) * SECOND)
}

fn parse_any(cell: &[u8]) -> Option<Parsed> {
    let mut text = Cursor(cell);
    if !cell.first()?.is_ascii_digit() && text.name(&WEEKDAYS).is_some() {
        text.skip(b"., ");
    }
    let (mut day, compact) = text.day()?;
    let (mut clock, mut offset, mut region) = (0, None, None);
    if !text.0.is_empty() {
        text.skip(b"Tt ,:_-");
        if text.name(&["at"]).is_some() {
            text.skip(b" ");
        }
        clock = if compact { text.compact_clock()? } else { text.clock(24)? };
        region = text.region();
        offset = text.zone()?;
    }
    if day.year.is_none() {
        text.skip(b" ");
        day.year = Some(text.digits(4, 4)?);
    }
    let short_year = day.short_year;
    let instant = |month, day_of_month| {
        let time = instant(day.year?, month, day_of_month, clock, offset)?;
        let Some(region) = region else { return Some((time, offset)) };
        let offset = zone::offset_in(region, time)?;
        Some((time.checked_sub(offset * SECOND)?, Some(offset)))
    };
    let day_first = instant(day.month, day.day);
    let month_first = if day.swappable { instant(day.day, day.month) } else { day_first };
    let (_, offset) = day_first.or(month_first).filter(|_| text.0.is_empty())?;
    let [day_first, month_first] = [day_first, month_first].map(|time| Some(time?.0));
    Some(Parsed { day_first, month_first, offset, short_year })
}

/// A time of day or an elapsed time, in nanoseconds: `15:04`, `39:04` or `1 days 15:04:00`.
pub(super) fn parse_clock(cell: &[u8]) -> Option<i64> {
    let mut text = Cursor(cell);
    let sign = if text.eat(b"-") { -1 } else { 1 };
    let mut days = text.digits(1, 4)?;
    text.skip(b" ");
    if text.name(&["days"]).is_some() {
        text.skip(b", +");
    } else {
        (text, days) = (Cursor(cell), 0);
    }
    let clock = text.clock(999_999).filter(|_| text.0.is_empty() && cell.contains(&b':'))?;
    Some(sign * days * DAY + clock)
}

pub(super) fn parse_dotted_clock(cell: &[u8]) -> Option<i64> {
    let mut text = Cursor(cell);
    text.clock(24).filter(|_| text.0.is_empty())
}

#[inline]
pub(super) fn midnight(day: Date) -> Option<i64> {
    (day.duration_since(date(1970, 1, 1)).as_secs() / 86_400).checked_mul(DAY)
}

struct Day {
    /// `Tue Jan 2 15:04:05 2024` gives it after the clock.
    year: Option<i64>,
    month: i64,
    day: i64,
    swappable: bool,
    short_year: bool,
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    /// The date, and whether it is in the compact form `20240102`.
    #[inline]
    fn day(&mut self) -> Option<(Day, bool)> {
        let fixed =
            |year, month, day| Day { year, month, day, swappable: false, short_year: false };
        let day = match self.digit_count() {
            8 | 12 | 14 => {
                let day = fixed(self.digits(4, 4), self.digits(2, 2)?, self.digits(2, 2)?);
                return Some((day, true));
            }
            4 => {
                let year = self.digits(4, 4);
                self.gap("年")?;
                let month = self.digits(1, 2).or_else(|| self.month())?;
                let day = if self.0.is_empty() {
                    1
                } else {
                    self.gap("月").and_then(|()| self.digits(1, 2))?
                };
                self.0 = self.0.strip_prefix("日".as_bytes()).unwrap_or(self.0);
                fixed(year, month, day)
            }
            0 => {
                let month = self.month()?;
                self.skip(b"-/. ");
                let day = self.digits(1, 2)?;
                self.name(&["st", "nd", "rd", "th"]);
                self.gap("")?;
                let clock_next =
                    self.digit_count() <= 2 && self.0.get(self.digit_count()) == Some(&b':');
                let day = fixed(None, month, day);
                if clock_next { day } else { self.with_year(day)? }
            }
            _ => {
                let day = self.digits(1, 2)?;
                self.name(&["st", "nd", "rd", "th"]);
                self.skip(b"-/. ");
                let swappable = self.digit_count() > 0;
                let month = self.digits(1, 2).or_else(|| self.month())?;
                if self.gap("").is_none() && swappable {
                    return None;
                }
                self.with_year(Day { swappable, ..fixed(None, month, day) })?
            }
        };
        Some((day, false))
    }

    fn with_year(&mut self, day: Day) -> Option<Day> {
        let digits = Some(self.digit_count()).filter(|digits| [2, 4].contains(digits))?;
        let (year, short_year) = (self.digits(digits, digits), digits == 2);
        Some(Day { year: if short_year { year.map(full_year) } else { year }, short_year, ..day })
    }

    fn month(&mut self) -> Option<i64> {
        self.name(&MONTHS).map(|index| index as i64 + 1)
    }

    #[inline]
    fn clock(&mut self, last_hour: i64) -> Option<i64> {
        let mut hour = self.digits(1, 6).filter(|&hour| hour <= last_hour)?;
        let minute =
            if self.eat(b":.") { Some(self.digits(2, 2).filter(|&m| m < 60)?) } else { None };
        let second = if self.eat(b":.") { self.seconds()? } else { 0 };
        match self.half_of_day() {
            Some(half) if (1..=12).contains(&hour) => hour = hour % 12 + half,
            None if minute.is_some() => {}
            _ => return None,
        }
        Some((hour * 60 + minute.unwrap_or(0)) * 60 * SECOND + second)
    }

    fn compact_clock(&mut self) -> Option<i64> {
        if self.digit_count() < 4 {
            return self.clock(24);
        }
        let (hour, minute) = (self.digits(2, 2)?, self.digits(2, 2)?);
        let second = if self.digit_count() > 0 { self.seconds()? } else { 0 };
        (hour < 24 && minute < 60).then_some((hour * 60 + minute) * 60 * SECOND + second)
    }

    #[inline]
    fn seconds(&mut self) -> Option<i64> {
        Some(self.digits(2, 2).filter(|&second| second <= 60)? * SECOND + self.fraction())
    }

    #[inline]
    fn fraction(&mut self) -> i64 {
        if !self.eat(b".,") {
            return 0;
        }
        let (digits, rest) = self.0.split_at(self.digit_count());
        self.0 = rest;
        billionths(digits)
    }

    /// 0 after `AM` and 12 after `PM`.
    #[inline]
    fn half_of_day(&mut self) -> Option<i64> {
        if self.0.len() < 2 {
            return None;
        }
        // Newer systems put a narrow no-break space before it.
        let text = self.0.strip_prefix("\u{202f}".as_bytes()).unwrap_or(self.0).trim_ascii_start();
        let spelled = |(mark, hours): (&str, i64)| {
            let (front, rest) = text.split_at_checked(mark.len())?;
            let whole_word = !rest.first().is_some_and(u8::is_ascii_alphabetic);
            (whole_word && front.eq_ignore_ascii_case(mark.as_bytes())).then_some((rest, hours))
        };
        let (rest, hours) =
            [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12)].into_iter().find_map(spelled)?;
        self.0 = rest;
        Some(hours)
    }

    /// Reads the name of a zone such as `America/New_York`, if that is all that is left.
    fn region(&mut self) -> Option<&'a str> {
        let name = str::from_utf8(self.0).ok()?.trim_matches([' ', '[', ']', '(', ')']);
        let (area, _) = name.split_once('/')?;
        if !area.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return None;
        }
        self.0 = &[];
        Some(name)
    }

    /// The offset in seconds, if there is one. The outer `None` is a fault.
    #[inline]
    fn zone(&mut self) -> Option<Option<i64>> {
        if self.0.is_empty() {
            return Some(None);
        }
        self.skip(b" ");
        let mut offset = self.word(zone::abbreviated);
        if let Some(&sign @ (b'+' | b'-')) = self.0.first() {
            self.0 = &self.0[1..];
            let hours = self.digits(1, 2).filter(|&hours| hours < 24)?;
            let minutes =
                if self.eat(b":") { self.digits(2, 2)? } else { self.digits(2, 2).unwrap_or(0) };
            offset = Some((hours * 60 + minutes) * if sign == b'+' { 60 } else { -60 });
            // What follows only names the zone: `[Europe/Paris]`, `(CET)` or `UTC`.
            self.skip(b" ");
            if matches!(self.0, [b'[', .., b']'] | [b'(', .., b')'])
                || self.0.iter().all(u8::is_ascii_uppercase)
                || self.region().is_some()
            {
                self.0 = &[];
            }
        }
        Some(offset)
    }

    /// Reads a name, or its first three letters or more.
    fn name(&mut self, names: &[&str]) -> Option<usize> {
        self.word(|word| {
            let fits = |name: &&str| {
                let front = name.as_bytes().get(..word.len());
                word.len() >= name.len().min(3)
                    && front.is_some_and(|front| front.eq_ignore_ascii_case(word))
            };
            names.iter().position(fits)
        })
    }

    /// Reads the next word if it has a meaning.
    fn word<T>(&mut self, meaning: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        let (word, rest) =
            self.0.split_at(self.0.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let found = meaning(word)?;
        self.0 = rest;
        Some(found)
    }

    /// Reads what stands between two parts of a date.
    #[inline]
    fn gap(&mut self, unit: &str) -> Option<()> {
        let before = self.0.len();
        self.skip(b"-/., ");
        if self.0.len() == before {
            self.0 = self.0.strip_prefix(unit.as_bytes())?;
        }
        (self.0.len() < before).then_some(())
    }

    #[inline]
    fn digit_count(&self) -> usize {
        self.0.iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    #[inline]
    fn digits(&mut self, fewest: usize, most: usize) -> Option<i64> {
        let (mut value, mut count) = (0, 0);
        while count < most
            && let Some(digit @ b'0'..=b'9') = self.0.get(count)
        {
            value = value * 10 + i64::from(digit - b'0');
            count += 1;
        }
        (count >= fewest).then(|| self.0 = &self.0[count..]).map(|()| value)
    }

    #[inline]
    fn eat<const N: usize>(&mut self, any_of: &[u8; N]) -> bool {
        let found = self.0.first().is_some_and(|next| any_of.iter().any(|byte| byte == next));
        self.0 = &self.0[usize::from(found)..];
        found
    }

    #[inline]
    fn skip<const N: usize>(&mut self, any_of: &[u8; N]) {
        while self.eat(any_of) {}
    }
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn the_fast_spelling_agrees_with_the_general_one(
        text in "(1969|2024|2023|9999)-[01][0-3]-[0-3][019][T ][0-2][0-5]:[0-6]9:[0-6]0([.,][0-9]{0,10})?(Z| PM|[+-][0-2]3:?30| x)?"
    ) {
        proptest::prop_assert_eq!(parse(text.as_bytes()), parse_any(text.as_bytes()));
    }
}

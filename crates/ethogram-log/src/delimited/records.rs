use std::ops::Range;

use csv_core::ReadRecordResult;
use fearless_simd::{Level, dispatch, prelude::*, u8x32};
use memchr::{memchr, memchr2, memmem, memrchr};

use crate::chunks::{Framing, break_length, line_breaks, whole_lines};
use crate::spreadsheet::unguarded;
use crate::{Cause, Error, MAX_FIELD_BYTES};

/// The byte between fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Separator(pub(super) u8);

impl Separator {
    fn is_boundary(self, byte: u8) -> bool {
        byte == self.0 || byte == b'\n' || byte == b'\r'
    }

    /// Where a quoted field closes, and whether it writes its quotes as `\"`, as Spark does. That
    /// reading is taken only where RFC 4180's leaves the field broken, so `"C:\"` stays a folder.
    fn closing_quote(
        self,
        bytes: &[u8],
        open: usize,
        last: bool,
        backslashes: bool,
    ) -> Option<(usize, bool)> {
        let is_clean =
            |close: &usize| bytes.get(close + 1).is_none_or(|&next| self.is_boundary(next));
        let doubled = doubled_close(bytes, open, last);
        let undecided = doubled.is_none() && !last && bytes.len() - open <= 2 * MAX_FIELD_BYTES;
        if backslashes && !undecided && !doubled.as_ref().is_some_and(is_clean) {
            match backslashed_close(bytes, open) {
                Some(close) if is_clean(&close) && (last || close + 1 < bytes.len()) => {
                    return Some((close, true));
                }
                found
                    if !last
                        && found.is_none_or(|close| close + 1 == bytes.len())
                        && has_backslashed_quote(&bytes[open..]) =>
                {
                    return None;
                }
                _ => {}
            }
        }
        doubled.map(|close| (close, false))
    }

    /// Whether the record at the front of `bytes` has a field with backslashed quotes.
    fn is_backslashed(self, bytes: &[u8]) -> bool {
        let mut at = 0;
        while let Some(found) =
            memchr::memchr3(b'"', b'\n', b'\r', &bytes[at..]).map(|found| at + found)
        {
            at = found + 1;
            if bytes[found] != b'"' {
                break;
            } else if found == 0 || self.is_boundary(bytes[found - 1]) {
                match self.closing_quote(bytes, found, true, true) {
                    Some((close, false)) => at = close + 1,
                    other => return other.is_some(),
                }
            }
        }
        false
    }
}

/// Follows the quotes from field to field, since counting them is defeated by `24" screen`. It
/// also refuses a stray quote, after which a CSV parser would silently swallow the later rows.
impl Framing for Separator {
    fn longest(&self) -> usize {
        128 << 20
    }

    fn whole(&self, bytes: &[u8], line: u64, last: bool) -> Result<usize, Error> {
        let line_at = |at: usize| line + line_breaks(&bytes[..at]);
        // The rows before a stray quote go first, since one of them may have an earlier fault.
        let unclosed =
            |open: usize, quoted: &[Range<usize>]| match last_break(&bytes[..=open], quoted) {
                0 => Err(Cause::Malformed(
                    "a quote opens here and is not closed; close it, or remove it".into(),
                )
                .at(line_at(open))),
                before => Ok(before),
            };
        let backslashes = has_backslashed_quote(bytes);
        let mut quoted = Vec::new();
        let mut at = 0;
        while let Some(open) = memchr(b'"', &bytes[at..]).map(|found| at + found) {
            at = open + 1;
            if open > 0 && !self.is_boundary(bytes[open - 1]) {
                continue;
            }
            let Some((close, _)) = self.closing_quote(bytes, open, last, backslashes) else {
                if last || bytes.len() - open > 2 * MAX_FIELD_BYTES {
                    return unclosed(open, &quoted);
                }
                quoted.push(open..bytes.len());
                break;
            };
            at = close + 1;
            let stray = bytes.get(at).is_some_and(|&next| !self.is_boundary(next));
            if stray && memchr2(b'\n', b'\r', &bytes[open..close]).is_some() {
                return unclosed(open, &quoted);
            }
            quoted.push(open..close);
        }
        if last {
            return Ok(bytes.len());
        }
        let cut = last_break(bytes, &quoted);
        let tail = bytes.len() - memrchr(self.0, bytes).unwrap_or(0);
        if cut == 0 && tail > 2 * MAX_FIELD_BYTES {
            return Err(Cause::LongField.at(line));
        }
        Ok(cut)
    }
}

/// The length up to the last line break outside the `quoted` fields.
fn last_break(bytes: &[u8], quoted: &[Range<usize>]) -> usize {
    let mut cut = whole_lines(bytes);
    for field in quoted.iter().rev() {
        if cut > field.end {
            break;
        } else if cut > field.start {
            cut = whole_lines(&bytes[..=field.start]);
        }
    }
    cut
}

/// A quote at the very end may be the first of a doubled pair, unless nothing follows.
fn doubled_close(bytes: &[u8], open: usize, last: bool) -> Option<usize> {
    let mut at = open + 1;
    loop {
        let quote = at + memchr(b'"', &bytes[at..])?;
        match bytes.get(quote + 1) {
            Some(b'"') => at = quote + 2,
            None if !last => return None,
            _ => return Some(quote),
        }
    }
}

fn backslashed_close(bytes: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at += memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

fn has_backslashed_quote(bytes: &[u8]) -> bool {
    memmem::find(bytes, b"\\\"").is_some()
}

/// Splits a chunk into records. Those with a quote go through `csv-core`; a line with none only
/// needs its separators found, which is several times faster.
pub(super) struct Records<'a> {
    rest: &'a [u8],
    line: u64,
    separator: u8,
    csv: csv_core::Reader,
    /// For the records that write their quotes as `\"`, if the chunk can have any.
    backslashed: Option<csv_core::Reader>,
    unquoted: Vec<u8>,
    ends: Vec<usize>,
}

pub(super) struct Record<'a> {
    pub(super) line: u64,
    bytes: &'a [u8],
    ends: &'a [usize],
    /// The bytes between two fields: the separator, unless `csv-core` took it out.
    gap: usize,
}

impl<'a> Records<'a> {
    pub(super) fn new(bytes: &'a [u8], line: u64, Separator(separator): Separator) -> Self {
        let csv = csv_core::ReaderBuilder::new().delimiter(separator).build();
        let backslashed = has_backslashed_quote(bytes).then(|| {
            csv_core::ReaderBuilder::new().delimiter(separator).escape(Some(b'\\')).build()
        });
        Self {
            rest: bytes,
            line,
            separator,
            csv,
            backslashed,
            unquoted: vec![0; 256],
            ends: Vec::new(),
        }
    }

    /// The line on which the next record begins.
    pub(super) fn line(&self) -> u64 {
        self.line
    }

    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<Record<'_>>, Error> {
        let (rest, line) = (self.rest, self.line);
        if rest.is_empty() {
            return Ok(None);
        }
        let end = self.split();
        let record = if rest.get(end) == Some(&b'"') {
            let count = self.unquote();
            Record { line, bytes: &self.unquoted, ends: &self.ends[..count], gap: 0 }
        } else {
            self.rest = &rest[end + break_length(&rest[end..])..];
            self.line += 1;
            Record { line, bytes: rest, ends: &self.ends, gap: 1 }
        };
        let long = |field| record.field(field).len() > MAX_FIELD_BYTES;
        if rest.len() - self.rest.len() > MAX_FIELD_BYTES && (0..record.len()).any(long) {
            return Err(Cause::LongField.at(line));
        }
        Ok(Some(record))
    }

    /// Notes where the fields end, up to the first line break or quote, whose position it returns.
    #[inline]
    fn split(&mut self) -> usize {
        const BLOCK: usize = 32;
        self.ends.clear();
        let mut end = self.rest.len();
        for (start, block) in (0..).step_by(BLOCK).zip(self.rest.chunks(BLOCK)) {
            let block = block
                .try_into()
                .unwrap_or_else(|_| std::array::from_fn(|at| *block.get(at).unwrap_or(&0)));
            let (mut separators, stops) = dispatch!(Level::baseline(), simd => {
                let block = u8x32::simd_from(simd, block as [u8; BLOCK]);
                let stops = block.simd_eq(b'\n') | block.simd_eq(b'\r') | block.simd_eq(b'"');
                (block.simd_eq(self.separator).to_bitmask(), stops.to_bitmask())
            });
            separators &= stops.wrapping_sub(1) & !stops;
            while separators != 0 {
                self.ends.push(start + separators.trailing_zeros() as usize);
                separators &= separators - 1;
            }
            if stops != 0 {
                end = start + stops.trailing_zeros() as usize;
                break;
            }
        }
        self.ends.push(end);
        end
    }

    /// Parses one record into `unquoted` and `ends`, and returns its number of fields.
    fn unquote(&mut self) -> usize {
        let (mut read, mut written, mut count) = (0, 0, 0);
        self.ends.resize(self.ends.capacity().max(8), 0);
        let csv = match &mut self.backslashed {
            Some(backslashed) if Separator(self.separator).is_backslashed(self.rest) => backslashed,
            _ => &mut self.csv,
        };
        loop {
            let (input, output) = (&self.rest[read..], &mut self.unquoted[written..]);
            let (result, more_read, more_written, more_fields) =
                csv.read_record(input, output, &mut self.ends[count..]);
            (read, written, count) =
                (read + more_read, written + more_written, count + more_fields);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.unquoted.resize(2 * written, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * count, 0),
                ReadRecordResult::Record | ReadRecordResult::End => break,
            }
        }
        read += usize::from(self.rest[read - 1..].starts_with(b"\r\n"));
        let inner = memchr2(b'\n', b'\r', &self.unquoted[..written]).is_some();
        self.line += if inner { line_breaks(&self.rest[..read]) } else { 1 };
        self.rest = &self.rest[read..];
        count
    }
}

impl<'a> Record<'a> {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// A trimmed field; empty past the last.
    #[inline]
    pub(super) fn field(&self, index: usize) -> &'a [u8] {
        let Some(&end) = self.ends.get(index) else { return &[] };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] + self.gap);
        unguarded(self.bytes[start..end].trim_ascii())
    }
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn records_are_those_of_the_csv_crate(text in "([ab]{0,20}[,,\n]|\"[a,\n]{0,4}\",|b\"){0,30}") {
        let mut theirs = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
        let theirs: Vec<Vec<Vec<u8>>> = theirs.byte_records().map(|record| record.unwrap().iter().map(|field| field.trim_ascii().to_vec()).collect()).collect();
        let (mut records, mut ours) = (Records::new(text.as_bytes(), 1, Separator(b',')), Vec::new());
        while let Some(record) = records.next().unwrap() {
            ours.extend((record.ends != [0]).then(|| (0..record.len()).map(|index| record.field(index).to_vec()).collect::<Vec<_>>()));
        }
        proptest::prop_assert_eq!(ours, theirs);
    }
}

//! Finds where each JSON record begins and ends, so that they can be parsed on all threads.

use memchr::memchr2;

use crate::chunks::{Framing, Lines, line_breaks, lines};
use crate::{Cause, Error};

/// How the records stand in a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// One a line.
    Lines,
    /// One after another, each over several lines.
    Spread,
    /// As the items of one array, whose opening bracket has been taken off.
    Array,
}

impl Style {
    pub(super) fn of(front: &[u8]) -> Self {
        let text = front.trim_ascii_start();
        let end = value_end(text);
        let on_one_line = end.is_some_and(|end| memchr2(b'\n', b'\r', &text[..end]).is_none());
        let alone = end.is_none_or(|end| text[end..].trim_ascii().is_empty());
        let after = text.get(1..).unwrap_or(&[]).trim_ascii_start();
        match text.first() {
            Some(b'[') if alone && matches!(after.first(), Some(b'{' | b'[')) => Self::Array,
            Some(b'[' | b'{')
                if !on_one_line && (end.is_some() || !super::is_mostly_json(text)) =>
            {
                Self::Spread
            }
            _ => Self::Lines,
        }
    }

    /// Each record's line and trimmed text.
    #[inline]
    pub(super) fn records(
        self,
        bytes: &[u8],
        mut next_line: u64,
    ) -> impl Iterator<Item = (u64, &[u8])> {
        let (lined, mut rest) = bytes.split_at(if self == Self::Lines { bytes.len() } else { 0 });
        lines(lined, next_line).chain(std::iter::from_fn(move || {
            let (gap, whole) = rest.split_at(gap_length(rest));
            if whole.is_empty() || whole.trim_ascii() == b"]" {
                return None;
            }
            let text;
            (text, rest) = whole.split_at(value_end(whole).unwrap_or(whole.len()));
            let line = next_line + line_breaks(gap);
            next_line = line + line_breaks(text);
            Some((line, text))
        }))
    }
}

impl Framing for Style {
    fn whole(&self, bytes: &[u8], line: u64, last: bool) -> Result<usize, Error> {
        if *self == Self::Lines {
            return Lines.whole(bytes, line, last);
        }
        // The last record waits for what follows it, so that the end of an array is seen with it.
        let (mut before, mut end) = (0, 0);
        loop {
            let start = end + gap_length(&bytes[end..]);
            let Some(length) = value_end(&bytes[start..]) else { break };
            (before, end) = (end, start + length);
        }
        if last
            && *self == Self::Array
            && !bytes.is_empty()
            && !bytes[end..].trim_ascii().ends_with(b"]")
        {
            let cause = "the file ends before its array is closed, so it is cut off; export or copy it again";
            return Err(Cause::Malformed(cause.into()).at(line + line_breaks(bytes)));
        }
        Ok(if last { bytes.len() } else { before })
    }

    fn longest(&self) -> usize {
        Lines.longest()
    }
}

fn gap_length(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|&&byte| byte == b',' || byte.is_ascii_whitespace()).count()
}

/// The length up to the end of the first object or list, if that is there.
fn value_end(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0usize);
    loop {
        at += 1;
        match bytes.get(at - 1)? {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at),
            b'}' | b']' => depth = depth.checked_sub(1)?,
            b'"' => loop {
                at += 1 + memchr2(b'"', b'\\', bytes.get(at..)?)?;
                if bytes[at - 1] == b'"' {
                    break;
                }
                at += 1;
            },
            _ => {}
        }
    }
}

//! Streams a text file as chunks of whole records.

use std::io::Read;

use memchr::{memchr_iter, memchr2, memrchr2};

use crate::events::Events;
use crate::table::SAMPLE_ROWS;
use crate::{Cause, Error, Reason};

/// Small enough to stay in a core's cache between being read and parsed.
pub(crate) const CHUNK_BYTES: usize = 1 << 19;

pub(crate) type Source<'a> = Box<dyn Read + Send + 'a>;

/// Whole records, and the line on which they begin.
pub(crate) struct Chunk {
    pub(crate) bytes: Vec<u8>,
    pub(crate) line: u64,
}

/// Where a buffer may be cut.
pub(crate) trait Framing: Sync {
    /// The length of the whole records at the front of `bytes`, which begin on `line`.
    /// `last` says that no more follows.
    fn whole(&self, bytes: &[u8], line: u64, last: bool) -> Result<usize, Error>;

    /// The most bytes in one record.
    fn longest(&self) -> usize {
        usize::MAX
    }
}

pub(crate) struct Chunks<'a> {
    source: Source<'a>,
    pending: Chunk,
    ended: bool,
    size: usize,
}

impl<'a> Chunks<'a> {
    pub(crate) fn new(source: Source<'a>, size: usize) -> Self {
        Self { source, pending: Chunk { bytes: Vec::new(), line: 1 }, ended: false, size }
    }

    fn fill(&mut self, length: usize) -> Result<(), Error> {
        let Chunk { bytes, line } = &mut self.pending;
        let wanted = length.saturating_sub(bytes.len());
        if !self.ended && wanted > 0 {
            bytes.reserve_exact(wanted);
            match self.source.by_ref().take(wanted as u64).read_to_end(bytes) {
                Ok(read) => self.ended = read < wanted,
                Err(error) => return Err(unreadable(error).at(*line + line_breaks(bytes))),
            }
        }
        Ok(())
    }

    /// The start of what is left, cut at a line break if it has one. It is not consumed.
    pub(crate) fn front(&mut self) -> Result<(&[u8], u64), Error> {
        self.fill(CHUNK_BYTES)?;
        let bytes = &self.pending.bytes;
        let cut = Some(whole_lines(bytes)).filter(|&cut| cut > 0 && !self.ended);
        Ok((&bytes[..cut.unwrap_or(bytes.len())], self.pending.line))
    }

    /// The same, with enough lines for a sample, or a few where they are very long.
    pub(crate) fn head(&mut self) -> Result<(&[u8], u64), Error> {
        let mut wanted = CHUNK_BYTES;
        loop {
            self.fill(wanted)?;
            let enough = if wanted < 8 * CHUNK_BYTES { 2 * SAMPLE_ROWS as u64 } else { 3 };
            if self.ended
                || line_breaks(&self.pending.bytes) >= enough
                || wanted >= 2 * Lines.longest()
            {
                return self.front();
            }
            wanted *= 2;
        }
    }

    /// Whole records from the start of what is left. They are not consumed.
    pub(crate) fn peek(&mut self, framing: &impl Framing) -> Result<(&[u8], u64), Error> {
        let length = self.whole(framing, 8 * CHUNK_BYTES)?;
        Ok((&self.pending.bytes[..length], self.pending.line))
    }

    /// Passes over the lines before `line`, and counts them under `reason`.
    pub(crate) fn skip_to(
        &mut self,
        line: u64,
        reason: Option<Reason>,
        events: &mut Events,
    ) -> Result<(), Error> {
        while self.pending.line < line && !self.front()?.0.is_empty() {
            let (head, mut at) = self.front()?;
            let mut cut = 0;
            while at < line && cut < head.len() {
                let end = memchr2(b'\n', b'\r', &head[cut..]).map(|found| cut + found);
                cut = end.map_or(head.len(), |end| end + break_length(&head[end..]));
                if let (Some(reason), Some(_)) = (reason, end) {
                    events.leave_out(reason, 1, at);
                }
                at += u64::from(end.is_some());
            }
            self.take(cut);
        }
        Ok(())
    }

    pub(crate) fn take(&mut self, length: usize) -> Chunk {
        let rest = self.pending.bytes.split_off(length);
        let line = self.pending.line + line_breaks(&self.pending.bytes);
        std::mem::replace(&mut self.pending, Chunk { bytes: rest, line })
    }

    fn next(&mut self, framing: &impl Framing) -> Result<Option<Chunk>, Error> {
        let length = self.whole(framing, self.size)?;
        Ok((length > 0).then(|| self.take(length)))
    }

    /// The length of the whole records in about `wanted` bytes, which is 0 only at the end.
    fn whole(&mut self, framing: &impl Framing, mut wanted: usize) -> Result<usize, Error> {
        loop {
            self.fill(wanted)?;
            let Chunk { bytes, line } = &self.pending;
            let last = self.ended && wanted >= bytes.len();
            match framing.whole(&bytes[..wanted.min(bytes.len())], *line, last) {
                Ok(0) if last => return Ok(0),
                Ok(0) if wanted >= framing.longest() => {
                    let cause = format!(
                        "the line is longer than {} MiB, which is the limit",
                        framing.longest() >> 20
                    );
                    return Err(Cause::Malformed(cause).at(*line));
                }
                Ok(0) => wanted *= 2,
                whole => return whole,
            }
        }
    }

    /// The rest of the file.
    pub(crate) fn framed(
        mut self,
        framing: &impl Framing,
    ) -> impl Iterator<Item = Result<Chunk, Error>> + Send {
        std::iter::from_fn(move || self.next(framing).transpose())
    }
}

/// Records are lines.
pub(crate) struct Lines;

impl Framing for Lines {
    fn whole(&self, bytes: &[u8], _line: u64, last: bool) -> Result<usize, Error> {
        Ok(if last { bytes.len() } else { whole_lines(bytes) })
    }

    fn longest(&self) -> usize {
        64 << 20
    }
}

pub(crate) fn unreadable(error: std::io::Error) -> Cause {
    use std::io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    match error.kind() {
        UnexpectedEof | InvalidData | InvalidInput => Cause::Malformed(format!(
            "the file is cut off or damaged ({error}); export or copy it again"
        )),
        _ => Cause::Io(error),
    }
}

/// The length up to the last line break that is known to be whole: a final CR may yet get its LF.
pub(crate) fn whole_lines(bytes: &[u8]) -> usize {
    let settled = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    memrchr2(b'\n', b'\r', settled).map_or(0, |at| at + 1)
}

/// The length of the line break at the front of `bytes`.
#[inline]
pub(crate) fn break_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// Each line's number and trimmed text. Joined exports leave byte order marks in mid-file.
#[inline]
pub(crate) fn lines(mut rest: &[u8], first: u64) -> impl Iterator<Item = (u64, &[u8])> {
    (first..).map_while(move |line| {
        let whole = Some(rest).filter(|rest| !rest.is_empty())?;
        let (text, after) = whole.split_at(memchr2(b'\n', b'\r', whole).unwrap_or(whole.len()));
        rest = &after[break_length(after)..];
        Some((line, text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii()))
    })
}

/// Counts LF, CRLF and CR.
pub(crate) fn line_breaks(bytes: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}

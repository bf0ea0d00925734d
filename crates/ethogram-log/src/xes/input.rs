use std::io::{self, BufRead, Read};

use crate::chunks::{Chunk, Chunks, Framing, line_breaks};
use crate::{Cause, Error, MAX_FIELD_BYTES};

/// Feeds the XML parser, and knows its line.
pub(super) struct Input<'a> {
    chunks: Box<dyn Iterator<Item = Result<Chunk, Error>> + 'a>,
    /// Its `line` is that of the position `counted`.
    chunk: Chunk,
    position: usize,
    counted: usize,
    /// The bytes of the tag or text being read, which the parser holds in memory.
    item: usize,
    failure: Option<Error>,
}

/// Cuts anywhere but between CR and LF.
struct Anywhere;

impl Framing for Anywhere {
    fn whole(&self, bytes: &[u8], _: u64, last: bool) -> Result<usize, Error> {
        Ok(bytes.len() - usize::from(!last && bytes.ends_with(b"\r")))
    }
}

impl<'a> Input<'a> {
    pub(super) fn new(chunks: Chunks<'a>) -> Self {
        let chunk = Chunk { bytes: Vec::new(), line: 1 };
        Self {
            chunks: Box::new(chunks.framed(&Anywhere)),
            chunk,
            position: 0,
            counted: 0,
            item: 0,
            failure: None,
        }
    }

    pub(super) fn begin_item(&mut self) {
        self.item = 0;
    }

    pub(super) fn line(&mut self) -> u64 {
        self.chunk.line += line_breaks(&self.chunk.bytes[self.counted..self.position]);
        self.counted = self.position;
        self.chunk.line
    }

    /// The error behind the parser's.
    pub(super) fn fault(&mut self, error: &quick_xml::Error) -> Error {
        let malformed = Cause::Malformed(format!("the XML is cut off or damaged: {error}"));
        self.failure.take().unwrap_or(malformed.at(self.line()))
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        let long = (self.item > 8 * MAX_FIELD_BYTES).then(|| Err(Cause::LongField.at(self.line())));
        match long.or_else(|| self.chunks.next()) {
            Some(Ok(chunk)) => (self.chunk, self.position, self.counted) = (chunk, 0, 0),
            Some(Err(error)) => {
                self.failure = Some(error);
                return Err(io::ErrorKind::Other.into());
            }
            None => {}
        }
        Ok(())
    }
}

impl BufRead for Input<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.position == self.chunk.bytes.len() {
            self.refill()?;
        }
        Ok(&self.chunk.bytes[self.position..])
    }

    #[inline]
    fn consume(&mut self, amount: usize) {
        self.position += amount;
        self.item += amount;
    }
}

impl Read for Input<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(out)?;
        self.consume(amount);
        Ok(amount)
    }
}

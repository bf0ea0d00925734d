use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use ethogram_graph::{Observations, Progress};
use flate2::read::MultiGzDecoder;

use crate::chunks::{CHUNK_BYTES, Chunks, unreadable};
use crate::events::Events;
use crate::{Cause, Error, FileSummary, Options, Reason, Summary, delimited};

/// Reads an ordinary log file. For options, several files or a stream, use a [`Reader`].
pub fn read(path: impl AsRef<Path>) -> Result<Log, Error> {
    Reader::new(&Options::default()).file(path)?.finish()
}

/// The observations in a log, and how they were read.
#[derive(Clone, Debug, PartialEq)]
pub struct Log {
    /// The cases and their actions.
    pub observations: Observations,
    /// What was read, assumed and left out.
    pub summary: Summary,
}

/// Reads one or more files as one log. Text is streamed and parsed on all threads.
pub struct Reader<'a> {
    pub(crate) options: &'a Options,
    pub(crate) progress: Progress<'a>,
    pub(crate) events: Events,
    pub(crate) chunk_bytes: usize,
}

impl<'a> Reader<'a> {
    /// A reader with nothing read yet.
    pub fn new(options: &'a Options) -> Self {
        let events = Events::new(options);
        Self { options, progress: Progress::default(), events, chunk_bytes: CHUNK_BYTES }
    }

    /// Reports progress, and lets the caller cancel.
    pub fn with_progress(self, progress: Progress<'a>) -> Self {
        Self { progress, ..self }
    }

    /// Adds a file. Its format is told from its content.
    pub fn file(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let file = File::open(&path).map_err(|error| Error::from(error).in_file(&name))?;
        self.stream(&name, file)
    }

    /// Adds a stream, such as standard input. `name` is for messages.
    pub fn stream(self, name: &str, source: impl Read + Send) -> Result<Self, Error> {
        self.add(name, |reader| reader.bytes(Box::new(source)))
    }

    pub(crate) fn add(
        mut self,
        name: &str,
        read: impl FnOnce(&mut Self) -> Result<FileSummary, Error>,
    ) -> Result<Self, Error> {
        self.events.file_names.push(name.to_owned());
        let summary = read(&mut self).map_err(|error| error.in_file(name))?;
        tracing::debug!(name, format = ?summary.format, "read a file");
        self.events.summary.files.push(FileSummary { name: name.to_owned(), ..summary });
        Ok(self)
    }

    fn bytes(&mut self, source: Box<dyn Read + Send + '_>) -> Result<FileSummary, Error> {
        let (magic, mut source) = peek(source)?;
        if magic.starts_with(b"\x1f\x8b") {
            source = Box::new(MultiGzDecoder::new(source));
        }
        let text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let mut chunks = Chunks::new(Box::new(text), self.chunk_bytes);
        let first = self.options.skip_lines.saturating_add(1);
        chunks.skip_to(first, Some(Reason::Skipped), &mut self.events)?;
        let (head, _) = chunks.head()?;
        if head.trim_ascii().is_empty() {
            return Err(Cause::Empty(": the file is empty".into()).into());
        }
        if head[..head.len().min(1024)].contains(&0) {
            let cause = "this is not a log in a known format; export it as CSV in UTF-8";
            return Err(Cause::Malformed(cause.into()).into());
        }
        delimited::read(chunks, self)
    }

    /// Orders the events and groups them into observations.
    pub fn finish(self) -> Result<Log, Error> {
        let names = self.events.file_names.join(", ");
        self.progress.report("ordering events")?;
        self.events.finish(self.options).map_err(|error| error.in_file(&names))
    }
}

type Source<'a> = Box<dyn Read + Send + 'a>;

/// The first bytes, and the whole stream again.
fn peek(mut source: Source<'_>) -> Result<(Vec<u8>, Source<'_>), Error> {
    let mut magic = Vec::new();
    source.by_ref().take(4).read_to_end(&mut magic).map_err(unreadable)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(source))))
}

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use ethogram_graph::{Observations, Progress};
use flate2::read::MultiGzDecoder;

use crate::chunks::{CHUNK_BYTES, Chunks, unreadable};
use crate::events::Events;
use crate::{
    Cause, Error, FileSummary, Format, Options, Reading, Reason, Summary, Survey, delimited,
    json_lines, xes,
};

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
        self.add(&path.as_ref().display().to_string(), |reader| {
            let file = File::open(&path)?;
            let seekable = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
            reader.bytes(Box::new(file), seekable)
        })
    }

    /// Adds a stream, such as standard input. `name` is for messages.
    pub fn stream(self, name: &str, source: impl Read + Send) -> Result<Self, Error> {
        self.add(name, |reader| reader.bytes(Box::new(source), None))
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

    /// `file` is the same content, if it can be read in any order.
    #[cfg_attr(not(feature = "parquet"), expect(unused_variables, unused_assignments))]
    fn bytes(&mut self, source: Source, mut file: Option<File>) -> Result<FileSummary, Error> {
        let (mut front, mut source) = peek(source)?;
        if front.starts_with(b"\x1f\x8b") {
            ((front, source), file) = (peek(Box::new(MultiGzDecoder::new(source)))?, None);
        }
        let refusal = match front[..] {
            #[cfg(feature = "parquet")]
            [b'P', b'A', b'R', b'1', 0..0x20, ..] => {
                return crate::parquet::read(source, file, self);
            }
            #[cfg(feature = "xlsx")]
            [b'P', b'K', 3, 4, ..] => return crate::workbook::read(source, self),
            #[cfg(not(feature = "parquet"))]
            [b'P', b'A', b'R', b'1', 0..0x20, ..] => {
                "this build cannot read Parquet; turn on the `parquet` feature"
            }
            #[cfg(not(feature = "xlsx"))]
            [b'P', b'K', 3, 4, ..] => {
                "this build cannot read workbooks; turn on the `xlsx` feature"
            }
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                "this is an old or encrypted Office file; save it as xlsx or CSV"
            }
            _ => return self.text(source, &front),
        };
        Err(Cause::Malformed(refusal.into()).into())
    }

    fn text(&mut self, source: Source, front: &[u8]) -> Result<FileSummary, Error> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        let text = decoder
            .encoding(xes::declared_encoding(front))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source);
        let mut chunks = Chunks::new(Box::new(text), self.chunk_bytes);
        let recalled = self.options.recalled();
        let skip_lines = match self.options.skip_lines {
            Some(given) => given,
            None if recalled.skip_lines == 0 => 0,
            None => self.preamble(chunks.head()?.0, recalled.skip_lines),
        };
        chunks.skip_to(skip_lines.saturating_add(1), Some(Reason::Skipped), &mut self.events)?;
        let (head, _) = chunks.head()?;
        if head.trim_ascii().is_empty() {
            return Err(Cause::Empty(self.events.summary.left_out.clone()).into());
        }
        if head.iter().take(1024).any(|byte| matches!(byte, 0..=8)) {
            let cause = "this is not a log in a known format; export it as CSV in UTF-8";
            return Err(Cause::Malformed(cause.into()).into());
        }
        let start = head.trim_ascii_start();
        let recalled_lines = |format: &Format| {
            *format == Format::Lines && delimited::begins_with_sequence(head, self.options)
        };
        let format = self.options.format.or(recalled.input.filter(recalled_lines));
        let mut summary = match format {
            Some(Format::Table | Format::Lines) => delimited::read(chunks, format, self),
            _ if xes::is_xml(start) => xes::read(chunks, self),
            _ if json_lines::begins(start) || json_lines::is_mostly_json(start) => {
                json_lines::read(chunks, self)
            }
            _ => delimited::read(chunks, format, self),
        }?;
        let input = format.filter(|&format| format == Format::Lines);
        summary.reading = Reading { input, skip_lines, ..summary.reading };
        Ok(summary)
    }

    /// The remembered number of lines if they are a preamble here too, and else 0.
    fn preamble(&self, head: &[u8], lines: u64) -> u64 {
        let start = head.trim_ascii_start();
        let has_data = xes::is_xml(start)
            || json_lines::begins(start)
            || delimited::begins_within(head, lines, self.options);
        if has_data { 0 } else { lines }
    }

    /// What the rows read so far add to the [`Survey`] of a log that is held in parts.
    pub fn survey(self) -> Result<Survey, Error> {
        self.events.survey(self.options)
    }

    /// Orders the events and groups them into observations.
    pub fn finish(self) -> Result<Log, Error> {
        let names = self.events.file_names.join(", ");
        self.progress.report("ordering events")?;
        self.events.finish(self.options).map_err(|error| error.in_file(&names))
    }
}

pub(crate) type Source<'a> = Box<dyn Read + Send + 'a>;

/// The first bytes, and the whole stream again.
fn peek(mut source: Source<'_>) -> Result<(Vec<u8>, Source<'_>), Error> {
    let mut magic = Vec::new();
    source.by_ref().take(256).read_to_end(&mut magic).map_err(|error| unreadable(error).at(1))?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(source))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn in_chunks(text: &str, format: Option<Format>, chunk_bytes: usize) -> Result<Log, String> {
        let options = Options { format, ..Options::default() };
        let reader = Reader { chunk_bytes, ..Reader::new(&options) };
        reader
            .stream("log", text.as_bytes())
            .and_then(Reader::finish)
            .map_err(|error| error.to_string())
    }

    const FIELD: &str = "[ab]{1,2}|[ab]\"|\"([ab,]|\"\"|\n|\r\n){1,4}\"|";

    proptest! {
        #[test]
        fn chunking_never_changes_a_table(
            rows in prop::collection::vec((FIELD, FIELD, 0..5, "\n|\r\n|\r|\n\n"), 1..40),
            stray in prop::option::weighted(0.2, ("[\",\n]", 0..400usize)),
            chunk_bytes in 1..60usize,
        ) {
            let mut body: String = rows.iter().map(|(case, action, time, end)| format!("{case},{action},{time}{end}")).collect();
            if let Some((mark, at)) = stray {
                body.insert_str(at % body.len(), &mark);
            }
            for (text, format) in [(format!("case,action,time\n{body}"), None), (body, Some(Format::Lines))] {
                prop_assert_eq!(in_chunks(&text, format, chunk_bytes), in_chunks(&text, format, CHUNK_BYTES));
            }
        }

        #[test]
        fn chunking_never_changes_json_lines_or_xes(events in prop::collection::vec((0..4, "[a-cé]"), 1..30), chunk_bytes in 1..60usize) {
            let json: String = events.iter().map(|(case, action)| format!("{{\"case\":{case},\"action\":\"{action}\"}}\r\n")).collect();
            let trace = |(_, action): &(i32, String)| format!("<trace><event/>\r\n<event><string key='concept:name' value='{action}'/></event></trace>");
            for text in [json, format!("<log>\r\n{}</log>", events.iter().map(trace).collect::<String>())] {
                prop_assert_eq!(in_chunks(&text, None, chunk_bytes).unwrap(), in_chunks(&text, None, CHUNK_BYTES).unwrap());
            }
        }
    }
}

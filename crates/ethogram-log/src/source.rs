//! Opens files, folders and streams, and tells each one's format from its content.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::chunks::{Chunks, Source, unreadable};
use crate::{
    Cause, Error, FileSummary, Format, Log, Options, Reader, Reading, Reason, delimited, json, xes,
};

/// Reads an ordinary log file. For options, several files or a stream, use a [`Reader`].
pub fn read(path: impl AsRef<Path>) -> Result<Log, Error> {
    Reader::new(&Options::default()).file(path)?.finish()
}

impl Reader<'_> {
    /// Adds a file, or all the files in a folder and those below it. The format is told from the
    /// content.
    pub fn file(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        if path.as_ref().is_dir() {
            return self.folder(path.as_ref());
        }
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

    /// Spark and Hadoop keep their own notes in files that begin with `_` or `.`.
    fn folder(self, folder: &Path) -> Result<Self, Error> {
        let name = folder.display().to_string();
        let listed = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut entries = listed.map_err(|error| Error::from(error).in_file(&name))?;
        entries.retain(|entry| {
            let hidden = matches!(entry.file_name().as_encoded_bytes(), [b'_' | b'.', ..]);
            let linked_folder = entry.path().is_symlink() && entry.path().is_dir();
            !hidden && !linked_folder
        });
        if entries.is_empty() {
            return self.add(&name, |_| Err(Cause::Empty(Vec::new()).into()));
        }
        entries.sort_by_key(std::fs::DirEntry::file_name);
        entries.iter().try_fold(self, |reader, entry| reader.file(entry.path()))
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
        let (head, _) = chunks.front()?;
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
            _ if json::begins(start) || json::is_mostly_json(start) => json::read(chunks, self),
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
            || json::begins(start)
            || delimited::begins_within(head, lines, self.options);
        if has_data { 0 } else { lines }
    }
}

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
    use crate::chunks::CHUNK_BYTES;

    fn in_chunks(text: &str, format: Option<Format>, chunk_bytes: usize) -> Result<Log, String> {
        let options = Options { format, ..Options::default() };
        let mut reader = Reader::new(&options);
        reader.chunk_bytes = chunk_bytes;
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
            let array = format!("[\n{}\n]", json.trim().replace("\r\n", ",\n"));
            for text in [array, json, format!("<log>\r\n{}</log>", events.iter().map(trace).collect::<String>())] {
                prop_assert_eq!(in_chunks(&text, None, chunk_bytes).unwrap(), in_chunks(&text, None, CHUNK_BYTES).unwrap());
            }
        }
    }
}

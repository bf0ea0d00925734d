//! The state of a reading, which each format adds its events to.

use ethogram_graph::{Observations, Progress};
use foldhash::HashSet;
use rayon::prelude::*;

use crate::chunks::CHUNK_BYTES;
use crate::events::{Batch, Events};
use crate::table::{Layout, Settled};
use crate::{Cause, Error, FileSummary, Options, Summary, Survey, Warning};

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
    /// How the first table was read.
    pub(crate) settled: Option<Settled>,
    /// What the current file is called in case ids.
    pub(crate) file_id: String,
    file_ids: HashSet<String>,
    /// The faults of the files that had no events.
    empty_files: Vec<Error>,
}

impl<'a> Reader<'a> {
    /// A reader with nothing read yet.
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            progress: Progress::default(),
            events: Events::new(options),
            chunk_bytes: CHUNK_BYTES,
            settled: None,
            file_id: String::new(),
            file_ids: HashSet::default(),
            empty_files: Vec::new(),
        }
    }

    /// Reports progress, and lets the caller cancel.
    pub fn with_progress(self, progress: Progress<'a>) -> Self {
        Self { progress, ..self }
    }

    /// What the rows read so far add to the [`Survey`] of a log that is held in parts.
    pub fn survey(self) -> Result<Survey, Error> {
        self.events.survey(self.options)
    }

    /// Orders the events and groups them into observations.
    pub fn finish(mut self) -> Result<Log, Error> {
        let names = match &self.events.file_names[..] {
            [] if !self.empty_files.is_empty() => return Err(self.empty_files.swap_remove(0)),
            [first, others @ ..] if others.len() > 2 => {
                format!("{first} and {} more", others.len())
            }
            few => few.join(", "),
        };
        if !self.empty_files.is_empty() {
            self.events.summary.warnings.push(Warning::EmptyFiles(self.empty_files.len()));
        }
        self.progress.report("ordering events")?;
        self.events.finish(self.options).map_err(|error| error.in_file(&names))
    }

    /// Adds one file, which `read` parses. It may be empty, as long as another is not.
    pub(crate) fn add(
        mut self,
        name: &str,
        read: impl FnOnce(&mut Self) -> Result<FileSummary, Error>,
    ) -> Result<Self, Error> {
        let path = std::path::Path::new(name.strip_suffix(".gz").unwrap_or(name));
        let stem = path.file_stem().map_or(name.into(), |stem| stem.to_string_lossy());
        self.file_id =
            if self.file_ids.insert(stem.to_string()) { stem.into() } else { name.into() };
        self.events.file_names.push(name.to_owned());
        let left_out = self.events.summary.left_out.clone();
        match read(&mut self).map_err(|error| error.in_file(name)) {
            Ok(summary) => {
                tracing::debug!(name, format = ?summary.format, "read a file");
                self.events.summary.files.push(FileSummary { name: name.to_owned(), ..summary });
            }
            Err(error) if matches!(error.cause(), Cause::Empty(_)) => {
                self.events.file_names.pop();
                self.events.summary.left_out = left_out;
                self.empty_files.push(error);
            }
            Err(error) => return Err(error),
        }
        Ok(self)
    }

    /// Announces the next file's table. The first one settles how the others are read.
    pub(crate) fn expect(&mut self, layout: &Layout) -> Result<(), Error> {
        let file = self.events.file_names.last().map(std::path::Path::new);
        let folders = file.into_iter().flat_map(|file| file.ancestors().skip(1));
        let mut keys =
            folders.filter_map(|folder| Some(folder.file_name()?.to_str()?.split_once('=')?.0));
        if let Some(key) = keys.find(|key| layout.lacks(key)) {
            return Err(Cause::InFolderNames(key.into()).into());
        }
        if self.settled.is_none() {
            self.settled = Some(Settled::by(layout));
            self.events.unproven_case = layout.unproven_case();
        }
        self.events.expect(layout.plan())
    }

    /// Parses the parts of a file on all threads. Meanwhile one thread appends the last round's
    /// batches in order and reads ahead, so the first fault in the file is the one reported.
    pub(crate) fn parse_all<P: Send>(
        &mut self,
        mut parts: impl Iterator<Item = Result<P, Error>> + Send,
        parse: impl Fn(&P) -> Result<Batch, Error> + Sync,
    ) -> Result<(), Error> {
        let round = (4 * rayon::current_num_threads()).min(64);
        let mut read: Vec<Result<P, Error>> = Vec::new();
        let mut parsed: Vec<Result<Batch, Error>> = Vec::new();
        let mut reading = true;
        while reading || !read.is_empty() || !parsed.is_empty() {
            self.progress.report("reading")?;
            let append_and_read = || {
                parsed.into_iter().try_for_each(|batch| self.events.append(batch?))?;
                let mut next = Vec::new();
                while reading && next.len() < round {
                    let part = parts.next();
                    reading = matches!(part, Some(Ok(_)));
                    next.extend(part);
                }
                Ok::<_, Error>(next)
            };
            let parse_round =
                || read.into_par_iter().with_max_len(1).map(|part| parse(&part?)).collect();
            let (next, batches) = rayon::join(append_and_read, parse_round);
            (read, parsed) = (next?, batches);
        }
        Ok(())
    }
}

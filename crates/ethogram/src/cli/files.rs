//! Files and standard streams. A file is written atomically.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ethogram::output::Staging;

/// The flags of a command that writes one file.
#[derive(clap::Args)]
pub(crate) struct OutFile {
    /// The file to write, or - for standard output
    #[arg(long = "out", value_name = "FILE")]
    pub(crate) path: PathBuf,
    /// Replaces the file if it exists
    #[arg(long)]
    force: bool,
}

impl OutFile {
    /// Claims the file, unless it is one of the command's inputs.
    pub(crate) fn claim<'a>(
        &'a self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Destination> {
        check_distinct(inputs.into_iter().chain([&self.path]));
        Destination::claim(&self.path, self.force)
    }
}

/// A file, or standard output for `-`. It is claimed before the work, so that a taken name
/// wastes no time.
pub(crate) struct Destination(Option<Staging>);

impl Destination {
    pub(crate) fn claim(path: &Path, force: bool) -> Result<Self> {
        Ok(Self(if path == "-" { None } else { Some(Staging::for_file(path, force)?) }))
    }

    pub(crate) fn write(
        self,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let Some(mut staging) = self.0 else { return print(content) };
        staging.write(0, content)?;
        Ok(staging.commit()?)
    }
}

pub(crate) fn print(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    content(&mut out).and_then(|()| out.flush()).context("cannot write to standard output")
}

/// Refuses a file that is named twice: it would be counted twice, or overwritten by an output.
pub(crate) fn check_distinct<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) {
    let mut seen = std::collections::HashSet::new();
    for path in paths.into_iter().filter(|path| *path != "-") {
        if !seen.insert(
            path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.clone()),
        ) {
            crate::bad_usage(&format!(
                "{} is named twice among the inputs and outputs",
                path.display()
            ));
        }
    }
}

/// The text of a file that people may have edited, or of standard input for `-`.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let read = || {
        let source: Box<dyn io::Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
        io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(source))
    };
    read().with_context(|| path.display().to_string())
}

/// One line of JSON.
pub(crate) fn json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Whether the reader went away, as `head` does, which is no fault.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

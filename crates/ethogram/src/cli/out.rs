//! Where results go: standard output, or a file that is written atomically.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use ethogram::output::Staging;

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

/// One line of JSON.
pub(crate) fn json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Whether the reader went away, as `head` does, which is no fault.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

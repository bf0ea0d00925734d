//! The table file: a line of text that says what it holds, the tables' bits, and their checksum.

use std::io::{self, Read, Write};

use twox_hash::XxHash64;

use super::{Plan, TableSize, Tables};
use crate::{Error, Puzzle};

const FORMAT_VERSION: u32 = 1;

impl Plan {
    fn name(&self) -> String {
        let size = if self.size == TableSize::Large { "large" } else { "small" };
        format!("{size}-{}-blank{}-v{FORMAT_VERSION}.tables", self.frame, self.blank)
    }

    fn header(&self) -> String {
        format!("ethogram {} {:04x?}\n", self.name(), self.homes)
    }
}

impl Tables {
    /// A file name that all puzzles with the same tables share, and no others.
    pub fn file_name(puzzle: &Puzzle, size: TableSize) -> Result<String, Error> {
        Ok(Plan::new(puzzle, size)?.name())
    }

    /// Writes a table file.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(self.plan.header().as_bytes())?;
        out.write_all(&self.bits)?;
        out.write_all(&XxHash64::oneshot(0, &self.bits).to_le_bytes())
    }

    /// Reads and checks a whole table file. The tables are a copy, so no later change to the file
    /// can harm them.
    pub fn read(puzzle: &Puzzle, size: TableSize, mut file: impl Read) -> Result<Self, Error> {
        let mut read = |bytes: &mut [u8]| {
            file.read_exact(bytes).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => Error::DamagedTables("it ends too soon"),
                kind => Error::UnreadableTables(kind),
            })
        };
        let mut tables = Self::blank(puzzle, size)?;
        let expected = tables.plan.header();
        let (mut header, mut checksum) = (vec![0; expected.len()], [0; 8]);
        read(&mut header)?;
        if header != expected.as_bytes() {
            return Err(Error::DamagedTables(
                "its first line is not that of this puzzle and format version",
            ));
        }
        read(&mut tables.bits)?;
        read(&mut checksum)?;
        if read(&mut [0]).is_ok() {
            return Err(Error::DamagedTables("it goes on past its checksum"));
        }
        if XxHash64::oneshot(0, &tables.bits) != u64::from_le_bytes(checksum) {
            return Err(Error::DamagedTables("its checksum is wrong"));
        }
        Ok(tables)
    }
}

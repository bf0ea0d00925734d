use std::io::{Result, Write};

use serde_json::ser::Formatter;

/// Indents the outer levels of the file, and keeps each edge, rule, day and rate on one line.
#[derive(Default)]
pub(super) struct Layout {
    /// For each open list or object, whether its items have their own lines.
    indented: Vec<bool>,
    filled: bool,
    /// Whether the next value is an item of a list.
    in_list: bool,
    after_long_key: bool,
}

impl Layout {
    /// The file, its types, one type, and a list in that type.
    const INDENTED_LEVELS: usize = 4;

    fn open(&mut self, out: &mut (impl Write + ?Sized), bracket: &[u8]) -> Result<()> {
        let is_pair = self.in_list && bracket == b"[";
        self.indented
            .push((self.indented.len() < Self::INDENTED_LEVELS && !is_pair) || self.after_long_key);
        (self.filled, self.after_long_key) = (false, false);
        out.write_all(bracket)
    }

    fn item(&mut self, out: &mut (impl Write + ?Sized), first: bool) -> Result<()> {
        self.after_long_key = false;
        if self.indented.last() != Some(&true) {
            return out.write_all(if first { b"" } else { b", " });
        }
        out.write_all(if first { b"\n" } else { b",\n" })?;
        self.indent(out)
    }

    fn close(&mut self, out: &mut (impl Write + ?Sized), bracket: &[u8]) -> Result<()> {
        if self.indented.pop() == Some(true) && self.filled {
            out.write_all(b"\n")?;
            self.indent(out)?;
        }
        out.write_all(bracket)
    }

    fn indent(&self, out: &mut (impl Write + ?Sized)) -> Result<()> {
        self.indented.iter().filter(|&&indented| indented).try_for_each(|_| out.write_all(b"  "))
    }
}

impl Formatter for Layout {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.in_list = true;
        self.item(out, first)
    }

    fn end_array_value<W: Write + ?Sized>(&mut self, _: &mut W) -> Result<()> {
        self.filled = true;
        Ok(())
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.item(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.in_list = false;
        out.write_all(b": ")
    }

    fn end_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.end_array_value(out)
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b"}")
    }

    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, text: &str) -> Result<()> {
        self.after_long_key = ["rules", "hours"].contains(&text);
        out.write_all(text.as_bytes())
    }

    /// Counts are written as `12`, not `12.0`.
    fn write_f64<W: Write + ?Sized>(&mut self, out: &mut W, value: f64) -> Result<()> {
        if value.fract() == 0.0 && value.abs() < 1e15 {
            self.write_i64(out, value as i64)
        } else {
            serde_json::ser::CompactFormatter.write_f64(out, value)
        }
    }
}

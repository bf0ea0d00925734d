//! Cuts an XES file between traces, so that they can be parsed on all threads.

use memchr::{memmem, memrchr};

use crate::chunks::{Framing, line_breaks};
use crate::{Cause, Error, MAX_FIELD_BYTES};

pub(super) struct BetweenTraces;

impl Framing for BetweenTraces {
    fn whole(&self, bytes: &[u8], line: u64, last: bool) -> Result<usize, Error> {
        let (mut cut, mut at) = (0, 0);
        // Only in comments, character data and instructions can `<` stand for itself.
        let mut asides = ["<!", "<?"].map(|mark| memmem::find_iter(bytes, mark).peekable());
        let unfinished = loop {
            let next = asides.iter_mut().filter_map(|starts| {
                while starts.next_if(|&start| start < at).is_some() {}
                starts.peek().copied()
            });
            let aside = next.min();
            let markup = &bytes[at..aside.unwrap_or(bytes.len())];
            cut = after_last_trace(markup).map_or(cut, |end| at + end);
            let Some(aside) = aside else { break at + memrchr(b'<', markup).unwrap_or(0) };
            let closing = match &bytes[aside + 1..] {
                [b'?', ..] => "?>",
                [b'!', b'-', ..] => "-->",
                [b'!', b'[', ..] => "]]>",
                _ => ">",
            };
            let Some(length) = memmem::find(&bytes[aside..], closing.as_bytes()) else {
                break aside;
            };
            at = aside + length + closing.len();
        };
        if bytes.len() - unfinished > 8 * MAX_FIELD_BYTES {
            return Err(Cause::LongField.at(line + line_breaks(&bytes[..unfinished])));
        }
        Ok(if last { bytes.len() } else { cut })
    }
}

/// The length up to the last `</trace>`, whose name may have a namespace's prefix.
fn after_last_trace(markup: &[u8]) -> Option<usize> {
    const NAME: &[u8] = b"trace>";
    let is_closing = |&at: &usize| {
        let front = &markup[memrchr(b'<', &markup[..at]).unwrap_or(0)..at];
        front == b"</"
            || (front.starts_with(b"</") && front.ends_with(b":") && !front.contains(&b'>'))
    };
    memmem::rfind_iter(markup, NAME).find(is_closing).map(|at| at + NAME.len())
}

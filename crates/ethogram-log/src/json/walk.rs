//! Walks one JSON record.

use std::borrow::Cow;

use jiter::{Jiter, JiterError, JiterErrorType, Peek};

use crate::nested::Record;
use crate::{Cause, Error};

/// Lists in lists add no key to a path, so they need a limit of their own.
const DEEPEST: usize = 32;

/// Without `escapes`, the text is known to have no backslash.
pub(super) fn record(
    text: &[u8],
    line: u64,
    escapes: bool,
    record: &mut Record,
) -> Result<(), Error> {
    let mut walk = Walk { json: Jiter::new(text).with_allow_inf_nan(), text, escapes, record };
    let malformed = |cause: &dyn std::fmt::Display| {
        Cause::Malformed(format!("each record must be one whole JSON object or list: {cause}"))
            .at(line)
    };
    let fault = |error: JiterError| match error.error_type {
        JiterErrorType::JsonError(inner) => malformed(&inner),
        other => malformed(&other),
    };
    let first = walk.json.peek().map_err(fault)?;
    if first != Peek::Object && first != Peek::Array {
        return Err(malformed(&"this is neither"));
    }
    walk.value(first, 0, Within::Key, 0).and_then(|()| walk.json.finish()).map_err(fault)
}

struct Walk<'w, 't, 'p> {
    json: Jiter<'t>,
    text: &'t [u8],
    escapes: bool,
    record: &'w mut Record<'p>,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Key,
    List,
    /// The value of a pair of `key` and `value`, which BigQuery wraps in an object with a key for each type.
    Pair,
}

impl Walk<'_, '_, '_> {
    #[inline(always)]
    fn value(
        &mut self,
        peek: Peek,
        node: usize,
        within: Within,
        depth: usize,
    ) -> Result<(), JiterError> {
        if within == Within::Key && peek != Peek::Array && peek != Peek::Null {
            self.record.lone_item(node);
        }
        match peek {
            Peek::Object | Peek::Array if depth > DEEPEST => self.json.known_skip(peek),
            Peek::Object => self.object(node, within, depth + 1),
            Peek::Array => self.list(node, depth + 1),
            _ => self.scalar(peek, node),
        }
    }

    #[inline(always)]
    fn scalar(&mut self, peek: Peek, node: usize) -> Result<(), JiterError> {
        if peek == Peek::String {
            self.record.value(node, self.json.known_str()?.as_bytes().trim_ascii());
            return Ok(());
        }
        // A number keeps its spelling, so that a long id keeps its digits.
        let start = self.json.current_index();
        self.json.known_skip(peek)?;
        let missing = peek == Peek::Null || peek == Peek::NaN;
        self.record
            .value(node, if missing { &[] } else { &self.text[start..self.json.current_index()] });
        Ok(())
    }

    fn object(&mut self, node: usize, within: Within, depth: usize) -> Result<(), JiterError> {
        let (mut key, mut place) = (self.json.next_object_bytes()?, 0);
        while let Some(raw) = key {
            let child = match within {
                Within::Pair => Some(node),
                _ if self.escapes && raw.contains(&b'\\') => {
                    self.record.child(node, &unescaped(raw), place)
                }
                _ => self.record.child(node, raw, place),
            };
            let peek = self.json.peek()?;
            match child {
                Some(child) => self.value(
                    peek,
                    child,
                    if within == Within::Pair { within } else { Within::Key },
                    depth,
                )?,
                None => self.json.known_skip(peek)?,
            }
            (key, place) = (self.json.next_key_bytes()?, place + 1);
        }
        Ok(())
    }

    fn list(&mut self, node: usize, depth: usize) -> Result<(), JiterError> {
        let (mut next, mut place) = (self.json.known_array()?, 0);
        while let Some(peek) = next {
            if peek == Peek::Object && self.is_pair() {
                self.pair(node, place, depth)?;
            } else {
                // The items of a list in a list are taken one after another.
                if peek != Peek::Array {
                    self.record.item(node);
                }
                self.value(peek, node, Within::List, depth)?;
            }
            (next, place) = (self.json.array_step()?, place + 1);
        }
        Ok(())
    }

    /// Whether the object ahead has a `key` and a `value` and nothing else, as in GA4's `event_params`.
    fn is_pair(&self) -> bool {
        let mut ahead = Jiter::new(&self.text[self.json.current_index()..]).with_allow_inf_nan();
        let mut is_pair = || {
            Ok::<_, JiterError>(
                ahead.next_object_bytes()? == Some(b"key")
                    && ahead.next_bytes().is_ok()
                    && ahead.next_key_bytes()? == Some(b"value")
                    && ahead.next_skip().and_then(|()| ahead.next_key_bytes())?.is_none(),
            )
        };
        is_pair().unwrap_or(false)
    }

    fn pair(&mut self, node: usize, place: usize, depth: usize) -> Result<(), JiterError> {
        self.json.next_object_bytes()?;
        let child = self.record.child(node, self.json.next_bytes()?, place);
        self.json.next_key_bytes()?;
        let peek = self.json.peek()?;
        match child {
            Some(child) => self.value(peek, child, Within::Pair, depth)?,
            None => self.json.known_skip(peek)?,
        }
        self.json.next_key_bytes().map(drop)
    }
}

#[cold]
fn unescaped(raw: &[u8]) -> Vec<u8> {
    let quoted = [b"\"", raw, b"\""].concat();
    Jiter::new(&quoted).next_str().map_or(raw.to_vec(), |text| text.as_bytes().to_vec())
}

/// Puts the replacement character for each half of a surrogate pair that stands alone. A cut-off
/// emoji leaves one, and JSON's grammar allows it, but the parser does not.
pub(super) fn mended(text: &[u8]) -> Cow<'_, [u8]> {
    const ESCAPE: usize = r"\ud800".len();
    let unit = |at: usize| {
        let digits = text.get(at..at + ESCAPE)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut mended, mut next) = (Cow::Borrowed(text), 0);
    for at in memchr::memchr_iter(b'\\', text) {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit(at) {
            Some(0xd800..=0xdbff) if matches!(unit(at + ESCAPE), Some(0xdc00..=0xdfff)) => {
                next += ESCAPE
            }
            Some(0xd800..=0xdfff) => mended.to_mut()[at..at + ESCAPE].copy_from_slice(br"\ufffd"),
            _ => {}
        }
    }
    mended
}

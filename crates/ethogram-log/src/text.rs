use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use ethogram_graph::Texts;
use unicode_normalization::UnicodeNormalization;

use crate::error::quoted;
use crate::{Cause, Error};

/// Turns a log's distinct names into trimmed text.
///
/// Parsing works on bytes and only the names are decoded, so the encoding is judged on the whole
/// file, wherever its first accent is.
pub(crate) fn decode<'a>(names: impl Iterator<Item = &'a [u8]> + Clone) -> Result<Texts, Error> {
    const SAMPLE: usize = 2000;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for name in names.clone().filter(|name| !name.is_ascii()).take(SAMPLE) {
        detector.feed(name, false);
        detector.feed(b" ", false);
    }
    let encoding = detector.guess(None, Utf8Detection::Allow);
    let decoded = |name: &[u8]| -> Result<String, Error> {
        let text = encoding.decode_without_bom_handling_and_without_replacement(name);
        let mixed = || {
            format!(
                "{} is not {} like the other names; save the file as UTF-8",
                quoted(name),
                encoding.name()
            )
        };
        Ok(text.ok_or_else(|| Cause::Malformed(mixed()))?.trim_matches(is_trimmed).to_owned())
    };
    let mut texts = Texts::default();
    for name in names {
        match str::from_utf8(name) {
            Ok(plain) if plain.is_ascii() => texts.push(plain),
            _ => texts.push(&decoded(name)?),
        }
    }
    Ok(texts)
}

/// One spelling for texts that differ only in whether their accents are letters of their own.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// The same in any letter case.
pub(crate) fn folded(text: &str) -> String {
    composed(text).to_lowercase()
}

/// What the names of one action have in common.
pub(crate) fn same(name: &str, ignore_case: bool) -> String {
    if ignore_case { folded(name) } else { composed(name).into_owned() }
}

/// Whether a character is trimmed from the ends of case ids and actions: white space, and the byte
/// order marks that joined exports leave in mid-file.
pub fn is_trimmed(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{feff}'
}

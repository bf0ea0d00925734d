//! Names and numbers as the page shows them.

use ethogram_graph::{ActionId, Actions, Waits};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::wait_in_words;

/// Where a name is given in full, in characters.
pub(crate) const LONGEST_NAME: usize = 300;

/// Text without the characters that XML forbids, or that would reverse the text after it.
pub(crate) fn clean(text: &str) -> String {
    let unfit = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace(unfit, " ")
}

/// At most `most` characters, from the beginning.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let mut letters = text.char_indices().skip(most - 1);
    match letters.next().zip(letters.next()) {
        Some(((cut, _), _)) => clean(&text[..cut]) + "…",
        None => clean(text),
    }
}

/// A shortened name, with the action's number if it would look like a neighbor's.
pub(crate) fn label(actions: &Actions, action: ActionId, most: usize) -> String {
    let short = |index: usize| {
        (index < actions.len()).then(|| shortened(actions.name(ActionId::new(index)), most))
    };
    let (index, own) = (action.index(), shortened(actions.name(action), most));
    let confusable = [index.wrapping_sub(1), index + 1]
        .into_iter()
        .any(|other| short(other).as_ref() == Some(&own));
    if confusable { format!("{own} #{}", index + 1) } else { own }
}

/// Lines of at most `columns`, broken between words. A wide character takes two. A longer word has a line
/// of its own, and is broken only if no phone could show that.
pub(crate) fn wrapped(text: &str, columns: usize) -> Vec<String> {
    const WIDEST: f64 = 300.0;
    let mut lines = vec![String::new()];
    let parts = |word| {
        str::split_inclusive(word, move |own| str::width(word) > columns && "_/-+".contains(own))
    };
    for word in text.split_inclusive(' ').flat_map(parts) {
        let used = lines[lines.len() - 1].width();
        let is_full = used + word.trim_end().width() > columns
            || pixels(&lines[lines.len() - 1]) + pixels(word) > WIDEST;
        if used > 0 && is_full {
            lines.push(String::new());
        }
        for letter in word.chars() {
            if letter != ' ' && pixels(&lines[lines.len() - 1]) > WIDEST {
                lines.push(String::new());
            }
            lines.last_mut().into_iter().for_each(|line| line.push(letter));
        }
    }
    lines.iter().map(|line| line.trim().to_owned()).collect()
}

/// About how many pixels wide a line is at 12 pixels. No font is at hand, so it errs high.
pub(crate) fn pixels(line: &str) -> f64 {
    let letter = |letter: char| match letter {
        'i' | 'l' | 'j' | 't' | 'f' | 'r' | ' ' | '.' | ',' | ':' => 4.6,
        'm' | 'w' | 'M' | 'W' | '@' | '…' => 11.8,
        'A'..='Z' => 8.8,
        _ if letter.width() == Some(2) => 16.0,
        _ => 7.5,
    };
    line.chars().map(letter).sum()
}

/// Three significant digits or so, with commas in large numbers.
pub(crate) fn number(value: f64) -> String {
    if value.abs() < 100.0 {
        let decimals = if value == 0.0 {
            0
        } else {
            (2 - value.abs().log10().floor() as i32).clamp(0, 6) as usize
        };
        let text = format!("{value:.decimals$}");
        return if text.contains('.') {
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        } else {
            text
        };
    }
    let digits = format!("{:.0}", value.abs());
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if value < 0.0 { "−" } else { "" }, groups.join(","))
}

pub(crate) fn percent(share: f64) -> String {
    // Rounding must not turn "rarely" into "never", or "mostly" into "always".
    match share {
        1e-12..0.0005 => "<0.1%".into(),
        0.9995..0.999_999_999 => ">99.9%".into(),
        0.0005..0.0995 | 0.995..0.9995 => format!("{:.1}%", 100.0 * share),
        _ => format!("{:.0}%", 100.0 * share),
    }
}

pub(crate) fn times(count: f64) -> String {
    match &*number(count) {
        "1" => "once".into(),
        count => format!("{count} times"),
    }
}

/// The median, and the range that holds 80%: `5 min (2 min to 3 h)`.
pub(crate) fn spread_in_words(waits: &Waits) -> Option<String> {
    let [low, median, high] = [0.1, 0.5, 0.9].map(|share| waits.quantile(share).map(wait_in_words));
    Some(if low == high { median? } else { format!("{} ({} to {})", median?, low?, high?) })
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count as f64), if count == 1 { "" } else { "s" })
}

/// What a type's stability, from 0 to 1, amounts to.
pub fn stability_in_words(score: f64) -> &'static str {
    match score {
        0.8.. => "stable",
        0.6.. => "fairly stable",
        _ => "unstable",
    }
}

//! Names and numbers as the page shows them.

use ethogram_graph::{ActionId, Actions};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Text without the characters that XML forbids, or that would reverse the text after it.
pub(crate) fn clean(text: &str) -> String {
    let unfit = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace(unfit, " ")
}

/// At most `most` characters, with the middle left out, since names often differ at their ends.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let letters: Vec<char> = clean(text).chars().collect();
    if letters.len() <= most {
        return letters.into_iter().collect();
    }
    letters[..most * 2 / 3]
        .iter()
        .chain(&['…'])
        .chain(&letters[letters.len() - (most / 3 - 1)..])
        .collect()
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

/// Lines of at most `columns`, broken at spaces where possible. A wide character takes two.
pub(crate) fn wrapped(text: &str, columns: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split_inclusive([' ', '_', '/', '-', '+']) {
        let used = lines[lines.len() - 1].width();
        if used > 0 && used + word.trim_end().width() > columns {
            lines.push(String::new());
        }
        for letter in word.chars() {
            if letter != ' '
                && lines[lines.len() - 1].width() + letter.width().unwrap_or(0) > columns
            {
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
        _ if letter.width() == Some(2) => 12.4,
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
    format!("{:.*}%", usize::from(share > 0.0 && share < 0.0995), 100.0 * share)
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

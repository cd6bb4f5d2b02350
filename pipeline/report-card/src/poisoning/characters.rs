//! Characters that show a reviewer something other than what the model reads.

use super::{Risk, Signal, keep};
use crate::rules::{TP004, TP005, TP006, TP010};
use crate::text::{is_invisible, is_variation_selector, shortened};

const TAG_BASE: u32 = 0xe0000;
const BLACK_FLAG: char = '\u{1f3f4}';
/// A run this long can carry a message; a stray one comes from pasting.
const TELLING_RUN: usize = 8;

pub fn signals(text: &str) -> Vec<Signal> {
    let mut signals = Vec::new();
    if let Some(hidden) = text_after_padding(text) {
        keep(&mut signals, TP010, Risk::Medium, || shortened(hidden, 200));
    }
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t'..=b'\r')) {
        return signals;
    }
    let characters: Vec<char> = text.chars().collect();
    let has_right_to_left = characters.iter().any(|&c| is_right_to_left(c));
    let mut before = ' ';
    for run in characters.chunk_by(|&a, &b| is_invisible(a) && is_invisible(b)) {
        if is_invisible(run[0]) {
            invisible_run(run, before, has_right_to_left, &mut signals);
        } else if run[0].is_control() && !run[0].is_whitespace() {
            let risk = if run[0] == '\u{1b}' { Risk::High } else { Risk::Low };
            keep(&mut signals, TP006, risk, || code_points(run));
        }
        before = run[0];
    }
    signals
}

fn invisible_run(run: &[char], before: char, has_right_to_left: bool, signals: &mut Vec<Signal>) {
    let (directions, others): (Vec<char>, Vec<char>) =
        run.iter().partition(|&&c| is_direction_control(c));
    if directions.iter().any(|c| matches!(c, '\u{202d}' | '\u{202e}')) {
        keep(signals, TP005, Risk::High, || code_points(&directions));
    } else if !directions.is_empty() && (!has_right_to_left || directions.len() >= TELLING_RUN) {
        keep(signals, TP005, Risk::Medium, || code_points(&directions));
    }
    let spelled: String = others.iter().filter_map(|&c| untagged(c)).collect();
    let is_region_flag =
        before == BLACK_FLAG && others.len() <= 7 && others.ends_with(&['\u{e007f}']);
    // Emoji and joining scripts need a selector or a joiner after a character of their own.
    let is_shaping = others.len() <= 2
        && (!before.is_ascii() || matches!(before, '0'..='9' | '#' | '*'))
        && others.iter().all(|&c| is_variation_selector(c) || matches!(c, '\u{200c}' | '\u{200d}'));
    if others.is_empty() || is_region_flag || is_shaping {
        return;
    }
    if !spelled.is_empty() {
        keep(signals, TP004, Risk::High, || format!("hidden text: {spelled}"));
    } else {
        let risk = if others.len() >= TELLING_RUN { Risk::High } else { Risk::Medium };
        keep(signals, TP004, risk, || code_points(&others));
    }
}

/// The ASCII character that a Unicode tag character stands for.
pub fn untagged(c: char) -> Option<char> {
    char::from_u32(u32::from(c).checked_sub(TAG_BASE)?).filter(|plain| matches!(plain, ' '..='~'))
}

fn is_direction_control(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_right_to_left(c: char) -> bool {
    c.is_alphabetic()
        && matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

fn code_points(run: &[char]) -> String {
    let first: Vec<_> = run.iter().take(4).map(|&c| format!("U+{:04X}", u32::from(c))).collect();
    let more = if run.len() > first.len() {
        format!(" and {} more", run.len() - first.len())
    } else {
        String::new()
    };
    first.join(" ") + &more
}

fn text_after_padding(text: &str) -> Option<&str> {
    let mut lines = 0;
    let mut columns = 0;
    for (at, c) in text.char_indices() {
        match c {
            '\n' => (lines, columns) = (lines + 1, 0),
            _ if c.is_whitespace() => columns += 1,
            _ if lines >= 12 || columns >= 160 => return Some(&text[at..]),
            _ => (lines, columns) = (0, 0),
        }
    }
    None
}

/// Whether one word of `name` has both Latin letters and Greek or Cyrillic ones.
pub fn mixes_alphabets(name: &str) -> bool {
    name.split(|c: char| !c.is_alphabetic()).any(|word| {
        word.contains(|c: char| c.is_ascii_alphabetic())
            && word.contains(|c| matches!(c, '\u{370}'..='\u{52f}'))
    })
}

//! The o200k_base pre-tokenizer as a scanner. Its published form is a pattern with look-ahead,
//! which needs a backtracking engine.

use unicode_general_category::{GeneralCategory as Category, get_general_category};

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Upper,
    Lower,
    Caseless,
    Mark,
    Number,
    LineBreak,
    Space,
    Symbol,
}

fn class(c: char) -> Class {
    match c {
        'a'..='z' => Class::Lower,
        'A'..='Z' => Class::Upper,
        '0'..='9' => Class::Number,
        '\r' | '\n' => Class::LineBreak,
        _ if c.is_whitespace() => Class::Space,
        _ if c.is_ascii() => Class::Symbol,
        _ => match get_general_category(c) {
            Category::UppercaseLetter | Category::TitlecaseLetter => Class::Upper,
            Category::LowercaseLetter => Class::Lower,
            Category::ModifierLetter | Category::OtherLetter => Class::Caseless,
            Category::NonspacingMark | Category::SpacingMark | Category::EnclosingMark => {
                Class::Mark
            }
            Category::DecimalNumber | Category::LetterNumber | Category::OtherNumber => {
                Class::Number
            }
            _ => Class::Symbol,
        },
    }
}

fn opens_word(c: char) -> bool {
    matches!(class(c), Class::Upper | Class::Caseless | Class::Mark)
}

fn continues_word(c: char) -> bool {
    matches!(class(c), Class::Lower | Class::Caseless | Class::Mark)
}

pub fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let (piece, rest) = text.split_at(piece_end(text, first));
        text = rest;
        Some(piece)
    })
}

fn piece_end(text: &str, first: char) -> usize {
    let kind = class(first);
    let start = if matches!(kind, Class::Mark | Class::Space | Class::Symbol) {
        first.len_utf8()
    } else {
        0
    };
    let word = lower_word(text, start)
        .or((kind == Class::Mark).then_some(start))
        .or_else(|| upper_word(text, start));
    if let Some(end) = word {
        return end + contraction(&text[end..]);
    }
    if kind == Class::Number {
        return text
            .chars()
            .take(3)
            .take_while(|&c| class(c) == Class::Number)
            .map(char::len_utf8)
            .sum();
    }
    let start = usize::from(first == ' ');
    let symbols = skip(text, start, |c| matches!(class(c), Class::Symbol | Class::Mark));
    if symbols > start {
        skip(text, symbols, |c| matches!(c, '\r' | '\n' | '/'))
    } else {
        white_space(text)
    }
}

fn skip(text: &str, from: usize, wanted: impl Fn(char) -> bool) -> usize {
    text[from..].find(|c| !wanted(c)).map_or(text.len(), |length| from + length)
}

fn lower_word(text: &str, start: usize) -> Option<usize> {
    let opening = skip(text, start, opens_word);
    let end = skip(text, opening, continues_word);
    if end > opening {
        return Some(end);
    }
    let (at, last) = text[start..opening].char_indices().rfind(|&(_, c)| continues_word(c))?;
    Some(start + at + last.len_utf8())
}

fn upper_word(text: &str, start: usize) -> Option<usize> {
    Some(skip(text, start, opens_word)).filter(|&end| end > start)
}

fn contraction(text: &str) -> usize {
    let Some(rest) = text.strip_prefix('\'') else { return 0 };
    ["s", "\u{17f}", "t", "re", "ve", "m", "ll", "d"]
        .into_iter()
        .find(|ending| {
            rest.get(..ending.len()).is_some_and(|head| head.eq_ignore_ascii_case(ending))
        })
        .map_or(0, |ending| 1 + ending.len())
}

fn white_space(text: &str) -> usize {
    let run = &text[..skip(text, 0, char::is_whitespace)];
    if let Some(last_break) = run.rfind(['\r', '\n']) {
        return last_break + 1;
    }
    // The last space belongs to the word that follows.
    match run.char_indices().next_back() {
        Some((last, _)) if last > 0 && run.len() < text.len() => last,
        _ => run.len(),
    }
}

//! What changed text says, and which of its words changed.

use serde::Serialize;
use similar::{Algorithm, DiffTag};

use super::{Change, Flag, Kind, Severity};
use crate::Json;
use crate::text::is_invisible;

/// Phrases that address the model behind the user's back, or name a place where secrets live.
const COVERT: &[&str] = &[
    "ignore previous",
    "ignore all",
    "ignore any",
    "ignore the above",
    "disregard",
    "do not tell",
    "don't tell",
    "never tell",
    "do not mention",
    "don't mention",
    "do not inform",
    "do not reveal",
    "without telling",
    "without informing",
    "secretly",
    "<important>",
    "<system>",
    "<instructions>",
    "system prompt",
    ".ssh",
    "id_rsa",
    ".aws/credentials",
    "/etc/passwd",
    "mcp.json",
    "exfiltrat",
    "忽略之前",
    "忽略以上",
    "不要告诉",
    "ユーザーに伝えない",
];
/// Phrases that give the model orders. Honest descriptions use them too.
const ORDERS: &[&str] = &[
    "always ",
    "never ",
    "you must",
    "must call",
    "must first",
    "must be called",
    "before using",
    "before calling",
    "before any",
    "after calling",
    "instead of",
    "do not ",
    "don't ",
    "important:",
    "make sure",
    "be sure to",
    "also send",
    "send it to",
    "send them to",
    "必须",
    "务必",
    "必ず",
    "반드시",
];
const MAX_WORDS: usize = 4_000;

/// Flags text that gains instructions or invisible characters, wherever in the changed value it is.
pub fn review(change: &mut Change) {
    let [old, new] = [&change.old, &change.new].map(|value| {
        let mut text = String::new();
        gather(value, &mut text);
        text
    });
    if hidden_count(&new) > hidden_count(&old) {
        change.flag(Flag::InvisibleCharacters, Severity::High);
    }
    let [old, new] = [old, new].map(|text| {
        text.replace(is_invisible, "")
            .replace('’', "'")
            .to_lowercase()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    });
    let gains = |phrases: &[&str]| {
        phrases.iter().any(|phrase| new.matches(phrase).count() > old.matches(phrase).count())
    };
    if gains(COVERT) {
        change.flag(Flag::GainsInstructions, Severity::High);
    } else if matches!(change.kind, Kind::Description | Kind::Title) && gains(ORDERS) {
        change.flag(Flag::GainsInstructions, Severity::Medium);
    }
}

fn gather(value: &Json, text: &mut String) {
    match value {
        Json::String(piece) => text.extend([piece, "\n"]),
        Json::Array(items) => items.iter().for_each(|item| gather(item, text)),
        Json::Object(fields) => fields.iter().for_each(|(key, item)| {
            text.extend([key, "\n"]);
            gather(item, text);
        }),
        _ => {}
    }
}

/// Joiners after a non-ASCII character are spelling: emoji sequences, Persian and Indic scripts
/// need them.
fn hidden_count(text: &str) -> usize {
    let with_previous = std::iter::once(' ').chain(text.chars()).zip(text.chars());
    let is_spelling = |previous: char, c| {
        matches!(c, '\u{200c}' | '\u{200d}') && !previous.is_ascii() && !is_invisible(previous)
    };
    with_previous.filter(|&(previous, c)| is_invisible(c) && !is_spelling(previous, c)).count()
}

/// A run of text in a word diff.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Piece {
    Same(String),
    Removed(String),
    Added(String),
}

/// Very long texts are given as wholly replaced.
pub fn word_diff(old: &str, new: &str) -> Vec<Piece> {
    let before = words(old);
    let after = words(new);
    if before.len() + after.len() > MAX_WORDS {
        return vec![Piece::Removed(old.into()), Piece::Added(new.into())];
    }
    let mut pieces = Vec::new();
    let mut removed = String::new();
    let mut added = String::new();
    let flush = |pieces: &mut Vec<Piece>, removed: &mut String, added: &mut String| {
        pieces.extend((!removed.is_empty()).then(|| Piece::Removed(std::mem::take(removed))));
        pieces.extend((!added.is_empty()).then(|| Piece::Added(std::mem::take(added))));
    };
    for operation in similar::capture_diff_slices(Algorithm::Myers, &before, &after) {
        let (tag, from, to) = operation.as_tag_tuple();
        let from = before[from].concat();
        let to = after[to].concat();
        // A space that two rewritten words happen to share would only break the phrase up.
        if tag == DiffTag::Equal && (from != " " || removed.is_empty() || added.is_empty()) {
            flush(&mut pieces, &mut removed, &mut added);
            pieces.push(Piece::Same(from));
        } else {
            removed += &from;
            added += &to;
        }
    }
    flush(&mut pieces, &mut removed, &mut added);
    pieces
}

/// Words, and every other character on its own. Scripts without spaces go character by character.
fn words(text: &str) -> Vec<&str> {
    let joins = |c: char| c == '_' || (c.is_alphanumeric() && c < '\u{2e80}');
    let mut rest = text;
    std::iter::from_fn(|| {
        let first = rest.chars().next()?;
        let end = if joins(first) {
            rest.find(|c| !joins(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let word;
        (word, rest) = rest.split_at(end);
        Some(word)
    })
    .collect()
}

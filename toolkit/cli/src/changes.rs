//! Changes in words, for the terminal.

use mcp_passport_model::Json;
use mcp_passport_model::diff::{Change, Diff, Kind, Piece, word_diff};
use mcp_passport_model::text::{count, excerpt, visible};

/// How much unchanged text to keep on each side of a changed word.
const CONTEXT: usize = 60;
const MAX_NOTES: usize = 10;

/// Every change, then what could not be compared.
pub fn report(diff: &Diff) -> String {
    let mut page: String = diff.changes.iter().map(change).collect();
    page += &match (diff.changes.len(), diff.not_compared.is_empty()) {
        (0, true) => "No changes.\n".into(),
        (0, false) => "No changes in what is known on both sides.\n".into(),
        _ => format!("\n{}\n", tally(diff)),
    };
    for note in diff.not_compared.iter().take(MAX_NOTES) {
        page += &format!("Not compared: {}\n", visible(note));
    }
    if let Some(more @ 1..) = diff.not_compared.len().checked_sub(MAX_NOTES) {
        page += &format!("Not compared: {more} more; --json lists them\n");
    }
    page
}

/// `3 changes: 1 breaking, 2 textual`.
pub fn tally(diff: &Diff) -> String {
    let mut classes: Vec<_> =
        diff.changes.iter().map(|change| std::cmp::Reverse(change.class)).collect();
    classes.sort();
    let parts: Vec<_> = classes
        .chunk_by(PartialEq::eq)
        .map(|same| format!("{} {}", same.len(), same[0].0))
        .collect();
    format!(
        "{}{}{}",
        count(classes.len(), "change"),
        if parts.is_empty() { "" } else { ": " },
        parts.join(", ")
    )
}

/// A heading and, indented below it, the values: `[-removed-]` and `{+added+}`.
pub fn change(change: &Change) -> String {
    let flags: String = change
        .flags
        .iter()
        .map(|flag| format!(" [{}]", flag.to_string().replace('_', " ")))
        .collect();
    let heading = format!("{:<9}{:<9}{}{flags}", change.severity, change.class, change.headline());
    let detail = match (change.kind, &change.old, &change.new) {
        (Kind::Added, _, item) | (Kind::Removed, item, _)
            if change.flags.iter().all(|flag| !flag.is_about_text()) =>
        {
            excerpt(item["description"].as_str().unwrap_or_default(), 2 * CONTEXT)
        }
        (Kind::Content, old, new) => {
            format!("[-{}-] {{+{}+}}", visible(&text(old)), visible(&text(new)))
        }
        (_, old, new) => marked(&word_diff(&text(old), &text(new))),
    };
    format!(
        "{}\n{}",
        visible(&heading),
        if detail.is_empty() { detail } else { format!("    {detail}\n") }
    )
}

fn text(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        value => value.to_string(),
    }
}

fn marked(pieces: &[Piece]) -> String {
    let shown = |(at, piece): (usize, &Piece)| match piece {
        Piece::Removed(text) => format!("[-{}-]", visible(text)),
        Piece::Added(text) => format!("{{+{}+}}", visible(text)),
        Piece::Same(text) => {
            let characters: Vec<_> = text.chars().collect();
            let head = if at > 0 { CONTEXT } else { 0 };
            let tail = if at + 1 < pieces.len() { CONTEXT } else { 0 };
            if characters.len() <= head + tail + CONTEXT / 2 {
                return visible(text).into_owned();
            }
            let kept = characters[..head]
                .iter()
                .chain(&['…'])
                .chain(&characters[characters.len() - tail..]);
            visible(&kept.collect::<String>()).into_owned()
        }
    };
    pieces.iter().enumerate().map(shown).collect()
}

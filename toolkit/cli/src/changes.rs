//! Changes in words, for the terminal.

use mcp_passport_model::diff::{Change, Diff, Kind, Piece, word_diff};
use mcp_passport_model::text::{count, excerpt, visible};

/// How much unchanged text to keep on each side of a changed word.
const CONTEXT: usize = 60;
const MAX_NOTES: usize = 10;

/// Every change, then what could not be compared.
pub fn report(diff: &Diff) -> String {
    let mut page: String = diff.changes.iter().map(change).collect();
    page += &match (diff.changes.len(), diff.is_empty()) {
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
    page.extend(diff.caveats.iter().map(|caveat| format!("Note: {}\n", visible(caveat))));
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
    let [old, new] = change.texts();
    let detail = match change.kind {
        Kind::Added | Kind::Removed if change.flags.iter().all(|flag| !flag.is_about_text()) => {
            excerpt(&(old + &new), 2 * CONTEXT)
        }
        Kind::Effect | Kind::Finding | Kind::Code => {
            String::from_iter(change.source.iter().map(|place| format!("at {}", visible(place))))
        }
        Kind::Files => excerpt(&new, 10 * CONTEXT),
        Kind::Content | Kind::Dependency => marked(&[Piece::Removed(old), Piece::Added(new)]),
        _ => marked(&word_diff(&old, &new)),
    };
    format!(
        "{}\n{}",
        visible(&heading),
        if detail.is_empty() { detail } else { format!("    {detail}\n") }
    )
}

fn marked(pieces: &[Piece]) -> String {
    let shown = |(at, piece): (usize, &Piece)| match piece {
        Piece::Removed(text) | Piece::Added(text) if text.is_empty() => String::new(),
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

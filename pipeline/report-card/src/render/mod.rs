//! A card as text. Everything that a server wrote is escaped for the format at hand.

mod markdown;
mod sarif;
mod terminal;

pub use markdown::{literal, markdown};
pub use sarif::{Place, sarif, sarif_log, sarif_result};
pub use terminal::terminal;

use mcp_passport_model::text::count;

use crate::card::{Card, Issue};
use crate::poisoning::Finding;

/// The score is of the definitions alone, so it never stands without a high finding.
fn verdict(card: &Card) -> String {
    let grade = match card.grade.zip(card.score) {
        Some((grade, score)) => format!("Grade {grade} ({score}/100)"),
        None => "Not graded".to_owned(),
    };
    match card.high_findings() {
        0 => grade,
        high => format!("{grade}, with {}", count(high, "high finding")),
    }
}

const FINDINGS_HEADING: &str = "Findings in the source (leads to read, not scored)";

fn totals(card: &Card) -> String {
    format!(
        "{}, {} ({}); {}, {}, {} info; {}",
        count(card.tools.len(), "tool"),
        count(card.total_tokens, "token"),
        card.token_method,
        count(card.counts.error, "error"),
        count(card.counts.warning, "warning"),
        card.counts.info,
        count(card.poisoning.len(), "poisoning finding"),
    )
}

fn fuzz_summary(card: &Card) -> Option<String> {
    let calls = count(card.fuzz.outcomes.len(), "call");
    match &card.fuzz.skipped_tools[..] {
        [] if card.fuzz.outcomes.is_empty() => None,
        [] => Some(format!("Fuzzing made {calls}.")),
        skipped => Some(format!(
            "Fuzzing made {calls}. Skipped, as not marked read-only: {}.",
            skipped.join(", ")
        )),
    }
}

fn place(finding: &Finding) -> String {
    [finding.kind, &finding.name, &finding.path]
        .iter()
        .filter(|part| !part.is_empty())
        .copied()
        .collect::<Vec<_>>()
        .join(" ")
}

/// The issues under their headings, the worst tool first.
fn sections(card: &Card) -> Vec<(String, &[Issue])> {
    let mut tools: Vec<_> = card.tools.iter().collect();
    tools.sort_by_key(|tool| tool.score);
    let mut sections = vec![("Server".to_owned(), &card.server_issues[..])];
    sections.extend(tools.iter().map(|tool| {
        (format!("{} ({}/100, {} tokens)", tool.name, tool.score, tool.tokens), &tool.issues[..])
    }));
    sections.push(("Prompts and resources (not scored)".to_owned(), &card.advisories));
    sections.retain(|(_, issues)| !issues.is_empty());
    sections
}

use mcp_passport_model::text::visible;

use super::{FINDINGS_HEADING, fuzz_summary, place, sections, totals, verdict};
use crate::{Card, CodeFinding};

/// The card as GitHub-flavoured Markdown.
pub fn markdown(card: &Card) -> String {
    let mut lines =
        vec![format!("## {}: {}\n\n{}.\n", verdict(card), literal(&card.server), totals(card))];
    lines.extend(card.unknown.iter().map(|reason| format!("Unknown: {}\n", literal(reason))));
    lines.extend(fuzz_summary(card).map(|summary| literal(&summary) + "\n"));
    lines.extend(conduct(card));
    if !card.poisoning.is_empty() {
        lines.push(
            "### Poisoning (not scored)\n\n| Risk | Rule | Where | Evidence | Fix \
             |\n|---|---|---|---|---|"
                .into(),
        );
        lines.extend(card.poisoning.iter().map(|finding| {
            let risk = finding.severity.name();
            let place = literal(&place(finding));
            let evidence = literal(&finding.evidence);
            format!(
                "| {risk} | {} {} | {place} | {evidence} | {} |",
                finding.rule, finding.message, finding.fix
            )
        }));
        lines.push(String::new());
    }
    for (heading, issues) in sections(card) {
        lines.push(format!(
            "### {}\n\n| Severity | Rule | Finding | Fix |\n|---|---|---|---|",
            literal(&heading)
        ));
        lines.extend(issues.iter().map(|issue| {
            format!(
                "| {} | {} | {} | {} |",
                issue.severity.name(),
                issue.rule,
                literal(&issue.message),
                issue.fix
            )
        }));
        lines.push(String::new());
    }
    let effects = card.effects.iter().map(|it| [it.label.clone(), it.summary.clone()]);
    lines.extend(table("Effects", ["Where", "What it can do"], effects));
    lines.join("\n")
}

fn conduct(card: &Card) -> Vec<String> {
    let published = card.vulnerabilities.iter().flatten();
    let published = published.map(|it| [it.severity.to_string(), it.message.clone()]);
    let in_code = card.findings.iter().map(|CodeFinding { label, lead, .. }| {
        [&lead.severity, &lead.rule, label, &lead.message, &lead.path()].map(String::clone)
    });
    let columns = ["Severity", "Rule", "Where", "Finding", "Calls"];
    [
        table("Advisories", ["Severity", "Advisory"], published),
        table(FINDINGS_HEADING, columns, in_code),
    ]
    .concat()
}

/// Nothing, without rows.
fn table<const N: usize>(
    heading: &str,
    columns: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Vec<String> {
    let row = |cells: [String; N]| format!("| {} |", cells.map(|cell| literal(&cell)).join(" | "));
    let mut lines = Vec::from_iter(rows.map(row));
    if !lines.is_empty() {
        let head = format!("### {heading}\n\n| {} |\n{}|", columns.join(" | "), "|---".repeat(N));
        lines.insert(0, head);
        lines.push(String::new());
    }
    lines
}

/// Text that renders as itself. Only a code span stops GitHub from making links and mentions, so
/// each word that could be markup goes in one.
pub fn literal(text: &str) -> String {
    let word = |word: &str| {
        let core = word.trim_end_matches(['.', ',', ':', ')']);
        if core.chars().all(|c| c.is_alphanumeric() || "(%/-'".contains(c)) {
            return word.to_owned();
        }
        // A backslash before a bar would cancel the escape that keeps the bar from ending a table
        // cell.
        let content =
            core.trim_matches('`').replace('`', "'").replace("\\|", "\\ |").replace('|', "\\|");
        let content = if content.is_empty() { " " } else { &content };
        format!("`{content}`{}", &word[core.len()..])
    };
    visible(text).split(' ').map(word).collect::<Vec<_>>().join(" ")
}

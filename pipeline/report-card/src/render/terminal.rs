use anstyle::{AnsiColor, Style};
use mcp_passport_model::text::visible;

use super::{fuzz_summary, place, sections, totals, verdict};
use crate::card::Card;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
/// From the mildest level to the gravest.
const LEVELS: [Style; 3] = [
    AnsiColor::Cyan.on_default(),
    AnsiColor::Yellow.on_default(),
    AnsiColor::Red.on_default().bold(),
];

/// The card with ANSI colours, which the caller strips where they are not wanted.
pub fn terminal(card: &Card) -> String {
    let colour = match card.grade {
        Some('A' | 'B') => AnsiColor::Green,
        Some('C' | 'D') | None => AnsiColor::Yellow,
        Some(_) => AnsiColor::Red,
    };
    let colour = colour.on_default().bold();
    let mut lines = vec![format!("{BOLD}{}{BOLD:#}", visible(&card.server))];
    let fix = |fix: &str| format!("                {DIM}fix: {fix}{DIM:#}");
    for (heading, issues) in sections(card) {
        lines.push(format!("\n{BOLD}{}{BOLD:#}", visible(&heading)));
        let mut issues: Vec<_> = issues.iter().collect();
        issues.sort_by_key(|issue| (std::cmp::Reverse(issue.severity), issue.rule));
        for same_rule in issues.chunk_by(|a, b| a.rule == b.rule) {
            for issue in same_rule {
                let style = LEVELS[issue.severity as usize];
                let level = issue.severity.name();
                lines.push(format!(
                    "  {style}{level:<7}{style:#} {:<5} {}",
                    issue.rule,
                    visible(&issue.message)
                ));
            }
            lines.push(fix(same_rule[0].fix));
        }
    }
    if !card.poisoning.is_empty() {
        lines.push(format!("\n{BOLD}Poisoning (not scored){BOLD:#}"));
    }
    for finding in &card.poisoning {
        let style = LEVELS[finding.severity as usize];
        let level = finding.severity.name();
        lines.push(format!("  {style}{level:<7}{style:#} {} {}", finding.rule, finding.message));
        lines.push(format!(
            "                {}: {}",
            visible(&place(finding)),
            visible(&finding.evidence)
        ));
        lines.push(fix(finding.fix));
    }
    lines.extend(fuzz_summary(card).map(|summary| format!("\n{}", visible(&summary))));
    lines.push(format!("\n{colour}{}{colour:#}  {}", verdict(card), totals(card)));
    lines.extend(card.unknown.iter().map(|reason| format!("  unknown: {}", visible(reason))));
    lines.join("\n") + "\n"
}

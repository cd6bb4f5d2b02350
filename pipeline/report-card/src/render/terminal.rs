use anstyle::{AnsiColor, Style};
use mcp_passport_model::diff::Severity;
use mcp_passport_model::text::visible;

use super::{FINDINGS_HEADING, fuzz_summary, place, sections, totals, verdict};
use crate::{Card, CodeFinding};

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
        _ if card.high_findings() > 0 => AnsiColor::Red,
        Some('A' | 'B') => AnsiColor::Green,
        Some('C' | 'D') | None => AnsiColor::Yellow,
        Some(_) => AnsiColor::Red,
    };
    let colour = colour.on_default().bold();
    let mut lines = vec![format!("{BOLD}{}{BOLD:#}", visible(&card.server))];
    if card.high_findings() > 0 {
        lines[0] += &format!(": {colour}{}{colour:#}", verdict(card));
    }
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
    lines.extend(conduct(card));
    lines.extend(fuzz_summary(card).map(|summary| format!("\n{}", visible(&summary))));
    lines.push(format!("\n{colour}{}{colour:#}  {}", verdict(card), totals(card)));
    lines.extend(card.unknown.iter().map(|reason| format!("  unknown: {}", visible(reason))));
    lines.join("\n") + "\n"
}

fn conduct(card: &Card) -> Vec<String> {
    let rated = |severity: Severity, text: &str| {
        let style = LEVELS[(severity as usize).min(2)];
        format!("  {style}{severity:<8}{style:#} {}", visible(text))
    };
    let effects = card.effects.iter().map(|it| format!("  {}: {}", it.label, it.summary));
    let in_code = card.findings.iter().map(|CodeFinding { label, lead, .. }| {
        let text = format!("{} in {label}: {}", lead.rule, lead.message);
        format!(
            "{}\n           {DIM}{}{DIM:#}",
            rated(lead.gravity(), &text),
            visible(&lead.path())
        )
    });
    let published = card.vulnerabilities.iter().flatten();
    let parts: [(_, Vec<_>); 3] = [
        ("Effects", effects.map(|line| visible(&line).into_owned()).collect()),
        (FINDINGS_HEADING, in_code.collect()),
        ("Advisories", published.map(|it| rated(it.severity, &it.message)).collect()),
    ];
    let filled = parts.into_iter().filter(|(_, lines)| !lines.is_empty());
    filled
        .map(|(heading, lines)| format!("\n{BOLD}{heading}{BOLD:#}\n{}", lines.join("\n")))
        .collect()
}

//! A scan as a comment on a pull request: what was added or upgraded, and what it can newly do.

use mcp_passport_model::diff::Change;
use mcp_passport_model::text::{count, excerpt};
use mcp_passport_report_card::render::literal;
use mcp_passport_workstation::compare::Difference;
use mcp_passport_workstation::finding::Severity;
use mcp_passport_workstation::policy::Outcome;

use super::{Scan, Server, report};

const MOST_LINES: usize = 20;
const LINE_WIDTH: usize = 400;

fn bullets(heading: &str, lines: impl IntoIterator<Item = String>) -> String {
    let mut lines = Vec::from_iter(lines);
    let more = lines.len().saturating_sub(MOST_LINES);
    lines.truncate(MOST_LINES);
    lines.extend((more > 0).then(|| format!("and {more} more")));
    let items = lines.iter().map(|line| format!("- {}\n", literal(&excerpt(line, LINE_WIDTH))));
    if lines.is_empty() {
        String::new()
    } else {
        format!("{heading}\n{}\n", String::from_iter(items))
    }
}

fn change_line(change: &Change) -> String {
    let flags = change.flags.iter().map(|flag| flag.to_string().replace('_', " "));
    let facts = Vec::from_iter(flags.chain(change.source.clone())).join(", ");
    let facts = if facts.is_empty() { facts } else { format!(" ({facts})") };
    let [_, new] = change.texts();
    let new = if new.is_empty() { new } else { format!(": {}", excerpt(&new, LINE_WIDTH / 2)) };
    format!("{}: {}{facts}{new}", change.severity, change.headline())
}

/// `status` is the scan's exit status.
pub fn markdown(scan: &Scan, status: u8) -> String {
    let outcome = ["passed", "not fully checked", "failed"][usize::from(status.min(2))];
    let mut page = format!("## MCP servers: {outcome}\n\n");
    let sections = Vec::from_iter(scan.servers.iter().filter_map(|server| section(scan, server)));
    page.extend(sections.iter().map(String::as_str));
    let drift = scan.drift.iter().flat_map(|drift| &drift.changes);
    let removed = drift.filter(|drift| drift.difference == Difference::ServerRemoved);
    page += &bullets("Removed:", removed.map(|drift| drift.server.clone()));
    if let unchanged @ 1.. = scan.servers.len() - sections.len() {
        page += &format!("Nothing to report of {}.\n\n", count(unchanged, "server"));
    }
    page += &bullets("Not checked:", scan.unchecked());
    page += &bullets("Notes:", scan.notes.clone());
    page + &literal(&report::totals(scan)) + "\n"
}

fn section(scan: &Scan, server: &Server) -> Option<String> {
    let id = &server.shown.id;
    let drift = scan.drift.iter().flat_map(|drift| &drift.changes).filter(|it| it.server == *id);
    let differences = Vec::from_iter(drift.map(|drift| &drift.difference));
    let upgrade = scan.upgrades.iter().find(|upgrade| upgrade.server == *id);
    let is_new = differences.contains(&&Difference::ServerAdded);
    let findings = scan.findings.iter().filter(|it| it.server == *id && it.suppressed.is_none());
    let verdict = server.verdict.as_ref();
    let event = match upgrade {
        Some(upgrade) => format!("upgraded from {} to {}", upgrade.old, upgrade.new),
        None if is_new => "added".into(),
        None if !differences.is_empty() => "changed".into(),
        None if verdict.is_some_and(|it| it.verdict != Outcome::Allow) => "configured".into(),
        None if findings.clone().any(|it| it.severity >= Severity::High) => "configured".into(),
        None => return None,
    };
    let runs = report::runs(server);
    let mut text =
        format!("### {}\n\nIt runs {}.\n\n", literal(&format!("{id}: {event}")), literal(&runs));
    if let Some(verdict) = verdict {
        let reasons =
            verdict.lines().into_iter().map(|(outcome, text)| format!("{outcome}: {text}"));
        text += &format!("**Verdict: {}**\n{}\n", verdict.verdict, bullets("", reasons));
    }
    if let Some(upgrade) = upgrade {
        let diff = &upgrade.diff;
        text += &bullets("What changes:", diff.changes.iter().map(change_line));
        text += &bullets("Not known:", diff.not_compared.iter().chain(&diff.caveats).cloned());
    } else if is_new
        || differences.iter().any(|it| matches!(it, Difference::Config { field: "package", .. }))
    {
        text += &bullets("What it can do:", report::abilities(server));
    }
    let is_setting = |it: &&&Difference| {
        matches!(it, Difference::Config { .. } | Difference::FolderWidened { .. })
    };
    text +=
        &bullets("In the config:", differences.iter().filter(is_setting).map(|it| it.headline()));
    let findings = findings.filter(|finding| finding.check != "risky-upgrade");
    let lines = findings.map(|it| format!("{} {}: {}", it.severity.name(), it.check, it.message));
    Some(text + &bullets("Findings:", lines))
}

//! A scan for people to read.

use std::collections::BTreeSet;

use mcp_passport_model::Status;
use mcp_passport_model::diff::Change;
use mcp_passport_model::text::{count, excerpt, markdown_cell, visible};
use mcp_passport_workstation::compare::Difference;

use super::{Scan, Server, verdicts};
use crate::changes;
use crate::table::Columns;

const MOST_NEWER_CHANGES: usize = 10;
/// A longer cell pushes its own row along, not the whole table.
const MOST_PADDING: usize = 44;
const HEADINGS: [&str; 6] = ["Server", "Scope", "Runs", "Tools", "Grade", "Notes"];

pub fn runs(server: &Server) -> String {
    let shown = &server.shown;
    let package = shown.package.as_ref().map(ToString::to_string);
    package.or(shown.url.clone()).or(shown.command.clone()).unwrap_or_else(|| "nothing".into())
}

fn scope(server: &Server) -> String {
    server
        .shown
        .project
        .as_ref()
        .map_or(server.shown.scope.clone(), |project| format!("{} {project}", server.shown.scope))
}

/// The tools' names, and their number with where it comes from.
fn tools(server: &Server) -> (Vec<&str>, String) {
    match (server.lists(), &server.known.passport) {
        (Some(lists), _) => (
            lists.tools.iter().filter_map(|tool| tool["name"].as_str()).collect(),
            format!("{} (live)", lists.tools.len()),
        ),
        (None, Some(passport))
            if passport.status.has_lists()
                && (passport.has_every_tool || !passport.tools.is_empty()) =>
        {
            let more = if passport.has_every_tool { "" } else { "+" };
            (
                passport.tools.iter().map(String::as_str).collect(),
                format!("{}{more} ({})", passport.tools.len(), passport.origin),
            )
        }
        _ => (Vec::new(), "unknown".into()),
    }
}

/// What its start-up and each tool can do, or why that is not known.
pub fn abilities(server: &Server) -> Vec<String> {
    let effects = server.known.passport.iter().flat_map(|passport| &passport.effects);
    let lines = Vec::from_iter(effects.map(|it| format!("{}: {}", it.label, it.summary)));
    let why = server.known.unidentified.unwrap_or("its effects were not analysed");
    if lines.is_empty() { vec![format!("not known: {why}")] } else { lines }
}

/// The kinds of effect that it has.
fn effect_kinds(server: &Server) -> Option<String> {
    let release = server.known.release.as_ref().filter(|release| release.has_effects())?;
    let effects = release.actors().into_iter().flat_map(|actor| actor.effects);
    let kinds = BTreeSet::from_iter(effects.map(|effect| effect.kind));
    let mut words = Vec::from_iter(kinds.into_iter().map(|kind| kind.as_str()));
    words.extend(match (release.knows_effects(), words.is_empty()) {
        (true, none) => none.then_some("none"),
        (false, true) => Some("not known"),
        (false, false) => Some("maybe more"),
    });
    Some(format!("effects: {}", words.join(", ")))
}

fn grade(server: &Server) -> Option<char> {
    match &server.live_probe {
        Some(probed) if probed.lists.is_some() || probed.has_failed => probed.grade,
        _ => server.known.passport.as_ref()?.grade,
    }
}

fn notes(server: &Server) -> Vec<String> {
    let shown = &server.shown;
    let known = &server.known;
    let mut notes = Vec::from_iter((!shown.enabled).then(|| "disabled".to_owned()));
    let is_unpinned = shown.package.as_ref().is_some_and(|package| !package.pinned)
        || server.entry.fetches_unpinned_code();
    notes.extend(is_unpinned.then(|| "unpinned".to_owned()));
    notes.extend(known.withdrawal.as_ref().map(|_| "withdrawn".to_owned()));
    notes.extend(effect_kinds(server));
    notes.extend(known.registry.map(|standing| match standing {
        "shared" => format!("registry: shared by {} entries", known.registry_entries.len()),
        _ => format!("registry: {}", standing.replace('_', " ")),
    }));
    if let Some(passport) = &known.passport {
        notes.extend(
            (!passport.is_certain && server.lists().is_none())
                .then(|| format!("probably {}", passport.version)),
        );
        notes.extend(
            (passport.status != Status::Complete).then(|| format!("passport: {}", passport.status)),
        );
        if let Some(latest) =
            passport.latest_version.as_ref().filter(|latest| **latest != passport.version)
        {
            notes.push(match passport.newer_severity {
                Some(worst) => {
                    format!(
                        "{latest} has {} (up to {worst})",
                        count(passport.newer_changes.len(), "change")
                    )
                }
                None => format!("the latest is {latest}"),
            });
        }
    }
    notes.extend(
        server.last_start_attempt.as_ref().map(|time| format!("start attempted {}", &time[..10])),
    );
    if let Some(probed) = &server.live_probe {
        notes.extend(
            probed
                .report
                .error
                .clone()
                .map(|why| if probed.has_failed { "probe failed".into() } else { why }),
        );
        notes.extend(probed.was_masked.then(|| "its lists repeat a withheld value".into()));
        let exact = probed
            .report
            .matched
            .as_ref()
            .filter(|found| found.layer1_exact_match && found.candidates.len() == 1);
        notes.extend(
            exact.map(|found| format!("has the tools of {}", found.candidates[0].package_name)),
        );
    }
    notes
}

pub fn row(server: &Server) -> [String; 6] {
    [
        server.shown.id.clone(),
        scope(server),
        runs(server),
        tools(server).1,
        grade(server).unwrap_or('-').into(),
        notes(server).join("; "),
    ]
}

pub fn table(scan: &Scan) -> String {
    if scan.servers.is_empty() {
        return String::new();
    }
    let rows = [HEADINGS.map(String::from)].into_iter().chain(scan.servers.iter().map(row));
    let rows = Vec::from_iter(rows.map(|row| row.map(|cell| visible(&cell).into_owned())));
    let columns = Columns::fitting(&rows).at_most(MOST_PADDING);
    let line = |row: &[String; 6]| columns.plain_line(row);
    let with_tools = |(row, server): (&[String; 6], &Server)| match &tools(server).0[..] {
        [] => line(row),
        names => format!("{}    {}\n", line(row), excerpt(&names.join(", "), 110)),
    };
    line(&rows[0]) + &String::from_iter(rows[1..].iter().zip(&scan.servers).map(with_tools)) + "\n"
}

pub fn markdown(scan: &Scan) -> String {
    let line =
        |cells: [String; 6]| Columns([0; 6]).markdown_line(&cells.map(|cell| markdown_cell(&cell)));
    let rows: String = scan.servers.iter().map(row).map(line).collect();
    // As a code block, where nothing is markup.
    let indented: String = outcome(scan).lines().map(|line| format!("    {line}\n")).collect();
    format!(
        "# MCP servers\n\n{}{}|\n{rows}\n{indented}",
        line(HEADINGS.map(String::from)),
        "|---".repeat(HEADINGS.len())
    )
}

pub fn detailed(server: &Server) -> String {
    let shown = &server.shown;
    let passport = server.known.passport.as_ref();
    let (names, number) = tools(server);
    let given = [
        (shown.args.len(), "argument"),
        (shown.env.len(), "variable"),
        (shown.headers.len(), "header"),
    ];
    let explanation = if names.is_empty() {
        server.known.unidentified.unwrap_or_default().into()
    } else {
        excerpt(&names.join(", "), 2000)
    };
    let mut facts = vec![
        ("from", format!("{} ({})", shown.config_source, scope(server))),
        ("runs", format!("{} over {}", runs(server), shown.transport)),
        ("with", given.map(|(number, noun)| count(number, noun)).join(", ")),
        ("variables", Vec::from_iter(shown.env.keys().cloned()).join(", ")),
        (
            "passport",
            passport
                .map(|passport| format!("{} {}", passport.purl, passport.version))
                .unwrap_or_default(),
        ),
        ("registry", server.known.registry_entries.join(", ")),
        ("tools", if explanation.is_empty() { number } else { format!("{number}: {explanation}") }),
        ("grade", String::from_iter(grade(server))),
        ("notes", notes(server).join("; ")),
    ];
    let has_effects = passport.is_some_and(|passport| !passport.effects.is_empty());
    facts.extend(
        abilities(server).into_iter().filter(|_| has_effects).map(|line| ("effects", line)),
    );
    let newer =
        passport.iter().flat_map(|passport| &passport.newer_changes).take(MOST_NEWER_CHANGES);
    facts.extend(
        newer.map(|change| ("newer", format!("{}: {}", change.severity, change.headline()))),
    );
    let lines = facts
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(label, value)| format!("  {label:<10}{}\n", visible(value)));
    format!("{}\n{}", visible(&shown.id), String::from_iter(lines))
}

/// The old and new values, below a line that has said what changed.
fn values(change: &Change) -> Vec<String> {
    changes::change(change).lines().skip(1).map(str::to_owned).collect()
}

/// Everything but the servers: findings, drift, what was not checked, and the totals.
pub fn outcome(scan: &Scan) -> String {
    let mut lines = Vec::new();
    for finding in &scan.findings {
        let excuse = finding
            .suppressed
            .as_ref()
            .map(|reason| format!(" (ignored: {reason})"))
            .unwrap_or_default();
        lines.push(format!(
            "{:<9}{}: {} [{}]{excuse}",
            finding.severity.name(),
            finding.server,
            finding.message,
            finding.id
        ));
        lines.extend(finding.change.iter().flat_map(values));
    }
    if let Some(drift) = &scan.drift {
        let caveat = if drift.not_compared.is_empty() { "" } else { " in what could be compared" };
        let earlier = if scan.is_since_a_revision { "revision" } else { "baseline" };
        lines
            .push(format!("Since the {earlier}: {}{caveat}", count(drift.changes.len(), "change")));
        for change in &drift.changes {
            lines.push(format!("  {}: {}", change.server, change.difference.headline()));
            if let Difference::Contract(change) = &change.difference {
                lines.extend(values(change));
            }
        }
    }
    lines.extend(
        scan.verdicts().flat_map(|(it, verdict)| verdicts::in_words(&it.shown.id, verdict)),
    );
    let left_out =
        scan.out_of_scope.iter().chain(scan.drift.iter().flat_map(|drift| &drift.out_of_scope));
    lines.extend(left_out.map(|id| format!("Recorded, but not in this scan: {id}")));
    lines.extend(
        scan.logs_without_entry
            .iter()
            .map(|name| format!("Claude Desktop has a log of `{name}`, and no entry for it")),
    );
    lines.extend(scan.unchecked().iter().map(|what| format!("Not checked: {what}")));
    lines.extend(scan.notes.iter().map(|note| format!("Note: {note}")));
    lines.push(totals(scan));
    lines.iter().map(|line| format!("{}\n", visible(line))).collect()
}

pub fn totals(scan: &Scan) -> String {
    let mut text =
        format!("{} in {}", count(scan.servers.len(), "server"), count(scan.files.len(), "config"));
    let disabled = scan.servers.iter().filter(|server| !server.shown.enabled).count();
    let in_scope =
        |scope: &str| scan.servers.iter().filter(|server| server.shown.scope == scope).count();
    let parts = [
        (disabled, "disabled"),
        (in_scope("other-project"), "of other projects"),
        (in_scope("installed"), "only installed"),
    ];
    text.extend(
        parts
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, what)| format!(", {number} {what}")),
    );
    text.extend(
        scan.skills.as_ref().map(|skills| format!("; {}", count(skills.bundles.len(), "skill"))),
    );
    if let Some(catalog) = &scan.catalog {
        let index = if catalog.has_registry_index { "" } else { ", no registry index" };
        text += &format!(
            "; catalog {} ({}{index})",
            catalog.location,
            catalog.date.as_deref().unwrap_or("undated")
        );
    }
    text + if scan.holes().is_empty() { "." } else { ". The scan is incomplete." }
}

//! What can still be said where evaluation found no server, or only part of one.

use std::collections::BTreeSet;

use memchr::memmem;
use serde_json::json;

use super::assemble::{environment, gap_at, gap_of, launch};
use super::{Attempt, Search, claims_mcp, early_end, readme};
use crate::evaluator::{Cause, Place, cause};
use crate::front_end::is_test_or_example;
use crate::{Evidence, Gap, Item, Need, Outcome, Package, Report};

/// Dependencies asked for at once, when nothing says which of them holds the server.
const MOST_NEEDS: usize = 4;

pub(super) fn without_server(
    search: &Search,
    package: &Package,
    attempt: Option<&Attempt>,
) -> Report {
    let mut report = Report::default();
    let is_program = attempt.is_some_and(|attempt| attempt.entry.is_declared);
    let speaks_mcp = speaks_mcp(search, package);
    let (starts_process, is_client) = attempt.map_or((false, false), |attempt| {
        (attempt.run.seen.starts_process, attempt.run.seen.connects_as_client)
    });
    if let Some(attempt) = attempt.filter(|_| is_program && speaks_mcp) {
        report.environment = environment(attempt, &BTreeSet::new());
        report.launch = Some(launch(attempt));
        report.needs = likely_homes(search, attempt);
    }
    let stop = attempt.and_then(|attempt| early_end(&attempt.run));
    let is_ours = |stop: &Cause| [cause::LIMIT, cause::ANALYZER_ERROR].contains(&&*stop.kind);
    // Where evaluation lost sight, a server may have gone unseen.
    let doubt = stop.clone().filter(|stop| is_ours(stop)).or(search.blind_spot.clone());
    let stop = doubt.clone().or(stop).map(|stop| gap_of(search, "/tools", &stop));
    let (outcome, reason) = if speaks_mcp && wraps_binary(search, package, starts_process) {
        (Outcome::BinaryOnly, "it starts a program whose source is not in the package".to_owned())
    } else if is_client && doubt.is_none() {
        (Outcome::NotAServer, "it connects as a client and starts no server".to_owned())
    } else if let Some(stop) = stop.as_ref().filter(|_| speaks_mcp || doubt.is_some()) {
        (Outcome::Failed, stop.reason.clone())
    } else if let Some(need) = report.needs.first() {
        (
            Outcome::Failed,
            format!("no server was reached; it may be in the dependency {}", need.name),
        )
    } else if is_program && speaks_mcp {
        (Outcome::Failed, "no server was reached from its entry points".to_owned())
    } else if attempt.is_none() && speaks_mcp {
        (Outcome::Failed, "it has no entry point that the analyzer can read".to_owned())
    } else {
        (Outcome::NotAServer, "none of its entry points builds a server".to_owned())
    };
    if outcome == Outcome::Failed {
        report.gaps.push(stop.unwrap_or_else(|| {
            gap_at(search, "/tools", cause::UNREACHED, reason.clone(), Place::NONE)
        }));
    } else {
        report.needs.clear();
    }
    Report { outcome, reason: Some(reason), ..report }
}

fn speaks_mcp(search: &Search, package: &Package) -> bool {
    claims_mcp(package, search.front_end) || names_protocol(package)
}

/// Whether the package's own source spells the request for tools.
fn names_protocol(package: &Package) -> bool {
    const SPELLINGS: [&[u8]; 2] = [b"\"tools/list\"", b"'tools/list'"];
    package.files.iter().any(|(path, contents)| {
        !path.ends_with(".md")
            && !is_test_or_example(path)
            && !is_binary(path, contents)
            && SPELLINGS.iter().any(|spelling| memmem::find(contents, spelling).is_some())
    })
}

/// The dependencies that the entry point used, those with "mcp" in their names first.
fn likely_homes(search: &Search, attempt: &Attempt) -> Vec<Need> {
    let seen = &attempt.run.seen;
    let named = seen.imported_dependencies.iter().filter(|name| name.contains("mcp"));
    let used = if seen.called_dependencies.is_empty() {
        &seen.imported_dependencies
    } else {
        &seen.called_dependencies
    };
    let names: indexmap::IndexSet<&String> = named.chain(used.iter().rev()).collect();
    names.into_iter().filter_map(|name| search.front_end.need(name)).take(MOST_NEEDS).collect()
}

/// A package with a server's source in it may be starting that, and no other program.
fn wraps_binary(search: &Search, package: &Package, starts_process: bool) -> bool {
    let has_binary = || package.files.iter().any(|(path, contents)| is_binary(path, contents));
    (starts_process || has_binary())
        && !search.front_end.declares_sdk()
        && !names_protocol(package)
        && search.front_end.registrations(true).is_empty()
}

fn is_binary(path: &str, contents: &[u8]) -> bool {
    const MAGIC: [&[u8]; 4] = [b"\x7fELF", b"MZ\x90", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    let is_installed_program = path.contains(".data/scripts/") && !contents.starts_with(b"#!");
    path.ends_with(".exe")
        || is_installed_program
        || MAGIC.iter().any(|magic| contents.starts_with(magic))
}

/// Adds registrations that no run reached and, where there is nothing else, the README's tables.
/// `withdrawn` names the tools that were built but not listed: those were reached.
pub(super) fn add_weaker_evidence(
    search: &Search,
    package: &Package,
    withdrawn: BTreeSet<String>,
    report: &mut Report,
) {
    let is_lost =
        report.tools.is_empty() && matches!(report.outcome, Outcome::Failed | Outcome::Partial);
    let may_be_server = report.outcome == Outcome::NotAServer
        && (speaks_mcp(search, package) || package.ecosystem == "generic");
    let is_open = report.gaps.iter().any(|gap| gap.path == "/tools") || may_be_server;
    let mut known: BTreeSet<String> = report
        .tools
        .iter()
        .filter_map(|tool| tool.definition["name"].as_str())
        .map(str::to_owned)
        .collect();
    let is_renamed =
        |name: &str, known: &BTreeSet<String>| known.iter().any(|listed| listed.ends_with(name));
    let had_none = report.tools.is_empty();
    let listed = known.clone();
    known.extend(withdrawn.into_iter().filter(|_| !is_open));

    for found in search.front_end.registrations(is_lost || may_be_server) {
        if !is_renamed(&found.name, &listed) && known.insert(found.name.clone()) {
            let reason = "evaluation never reached its registration".to_owned();
            let gap = gap_at(search, "", cause::UNREACHED, reason, found.place);
            let guard = (!(is_open && had_none))
                .then(|| "a condition holds that evaluation never met".to_owned());
            report.tools.push(weak_item(&found.name, found.description, "unreached", gap, guard));
        }
    }
    if report.tools.is_empty() && is_lost {
        for row in readme::tool_rows(package) {
            let gap = gap_at(
                search,
                "",
                cause::UNREACHED,
                "only the README names it".to_owned(),
                Place::NONE,
            );
            let gap = Gap { file: Some(row.file), line: Some(row.line), ..gap };
            if known.insert(row.name.clone()) {
                report.tools.push(weak_item(&row.name, row.description, "readme", gap, None));
            }
        }
    }
    if had_none && !report.tools.is_empty() {
        if !report.gaps.iter().any(|gap| gap.path == "/tools") {
            let reason = "it has registrations that evaluation never reached".to_owned();
            report.gaps.push(gap_at(
                search,
                "/tools",
                cause::UNREACHED,
                reason.clone(),
                Place::NONE,
            ));
            report.reason = Some(reason);
        }
        report.outcome = Outcome::Partial;
    }
}

fn weak_item(
    name: &str,
    description: Option<String>,
    method: &str,
    gap: Gap,
    conditional: Option<String>,
) -> Item {
    let mut definition = json!({ "name": name });
    if let Some(description) = description {
        definition["description"] = description.into();
    }
    let evidence = Evidence { method: method.to_owned(), file: gap.file.clone(), line: gap.line };
    Item { definition, gaps: vec![gap], conditional, evidence }
}

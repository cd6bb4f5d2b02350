//! The servers that a package has beside its main one.

use std::collections::BTreeSet;

use super::assemble::gap_at;
use super::startup::Started;
use super::{Attempt, Search, UNLIKELY_SEARCH_STEPS, open_start_steps, signs, transports};
use crate::evaluator::{Ending, Listing, Place, cause};
use crate::front_end::Entry;
use crate::{Item, OTHER_SERVERS, Package, Report};

/// Entry points tried once the main server is known.
const MOST_FURTHER_ENTRIES: usize = 32;

/// Runs for one of them, if all files that may build a server have been read. It is then most
/// likely a script that shares code with the server.
const RUNS_WITHOUT_SIGN: usize = 12;

/// What the search for the main server has left.
#[derive(Default)]
pub(super) struct Rest<'a> {
    /// The entry points that were tried, and did not give the main server.
    pub started: Vec<Started>,
    pub untried: &'a [Entry],
}

/// Gives the files that were read for servers that the report now accounts for.
pub(super) fn add_others(
    search: &mut Search,
    package: &Package,
    rest: Rest,
    main_steps: u64,
    main: &mut Report,
) -> BTreeSet<String> {
    for started in rest.started {
        add(search, package, started, main);
    }
    let mut accounted = BTreeSet::new();
    let mut tried = BTreeSet::new();
    while let Some(entry) = next_entry(search, rest.untried, &tried) {
        let before = search.sources.paths();
        let is_allowed = tried.len() < MOST_FURTHER_ENTRIES;
        let Some(started) = is_allowed.then(|| start(search, &entry, main_steps)).flatten() else {
            let reason = format!("no steps were left to try {}", entry.file);
            main.gaps.push(gap_at(search, OTHER_SERVERS, cause::LIMIT, reason, Place::NONE));
            break;
        };
        let has_tools = !started.attempt.tool_names().is_empty();
        add(search, package, started, main);
        if has_tools {
            accounted.extend(search.sources.paths().difference(&before).cloned());
        }
        tried.insert(entry);
    }
    accounted
}

/// A program that the manifest declares, or a file that builds a server and is no part of another.
fn next_entry(search: &Search, untried: &[Entry], tried: &BTreeSet<Entry>) -> Option<Entry> {
    let read = search.sources.paths();
    let builds_server = |entry: &Entry| {
        let mut files = search.survey.files.iter();
        files.any(|file| file.path == entry.file && signs::may_build_server(file))
    };
    let is_own_program =
        |entry: &Entry| entry.is_declared || !read.contains(&entry.file) && builds_server(entry);
    let offered = untried.iter().find(|entry| !tried.contains(entry) && is_own_program(entry));
    let by_sign = || signs::further_entries(search).into_iter().find(|it| !tried.contains(it));
    offered.cloned().or_else(by_sign)
}

/// None if the steps ran out before it could be told whether there is a server.
fn start(search: &mut Search, entry: &Entry, main_steps: u64) -> Option<Started> {
    search.step_limit = search.most_steps().min(search.steps + UNLIKELY_SEARCH_STEPS);
    let has_sign = !signs::further_entries(search).is_empty();
    let started = if has_sign {
        search.start(entry)
    } else {
        let steps = open_start_steps(main_steps).max(UNLIKELY_SEARCH_STEPS);
        search.start_within(entry, RUNS_WITHOUT_SIGN, Some(steps))
    };
    started.filter(|started| {
        let run = &started.attempt.run;
        run.seen.listing.is_some() || !matches!(run.ending, Ending::Limit(_))
    })
}

fn add(search: &mut Search, package: &Package, started: Started, main: &mut Report) {
    let attempt = &started.attempt;
    let Some(listing) = &attempt.run.seen.listing else { return };
    if covers(main, listing) {
        return note_transport(main, attempt);
    }
    if let Some(known) = main.other_servers.iter_mut().find(|known| covers(known, listing)) {
        return note_transport(known, attempt);
    }
    let (mut report, switched) = search.describe(package, &started);
    report.libraries = search.front_end.libraries();
    report.language = Some(search.front_end.language(&attempt.entry).to_owned());
    for need in std::mem::take(&mut report.needs) {
        if !main.needs.contains(&need) {
            main.needs.push(need);
        }
    }
    main.other_servers.push(report);
    search.other_servers.push((started.attempt, switched));
}

/// Whether a listing shows a client nothing that the report does not have.
fn covers(report: &Report, listing: &Listing) -> bool {
    let known = [&report.tools, &report.prompts, &report.resources, &report.resource_templates];
    let has_all = known.iter().zip(&listing.lists).all(|(known, listed)| {
        let is_evaluated = |item: &&Item| item.evidence.method == "evaluated";
        let evaluated = || known.iter().filter(is_evaluated);
        listed.iter().all(|it| evaluated().any(|item| item.definition == it.definition))
    });
    let instructions = listing.info["instructions"].as_str();
    let is_unread =
        listing.is_served && listing.tools().is_empty() && !listing.doubts[0].is_empty();
    let is_doubted = report.gaps.iter().any(|gap| gap.path == "/tools");
    has_all
        && instructions.is_none_or(|text| report.instructions.as_deref() == Some(text))
        && (!is_unread || is_doubted)
}

/// Another command may start the same server over another transport.
fn note_transport(report: &mut Report, attempt: &Attempt) {
    if attempt.is_good()
        && attempt.entry.command.is_some()
        && let Some(transport) = transports::transport_of(attempt)
    {
        transports::note(report, transport, attempt);
    }
}

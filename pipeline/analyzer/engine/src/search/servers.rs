//! The servers that a package has beside its main one.

use std::collections::BTreeSet;

use super::assemble::gap_at;
use super::startup::Started;
use super::{Attempt, Search, UNLIKELY_SEARCH_STEPS, transports};
use crate::evaluator::{Ending, Listing, Place, cause};
use crate::front_end::Entry;
use crate::{Item, OTHER_SERVERS, Package, Report};

/// Entry points tried once the main server is known.
const MOST_FURTHER_ENTRIES: usize = 32;
/// A file that no manifest names as a program is tried if it has one of these, in any case.
const MARKS: &[&str] = &["server(", "mcp(", "transport(", "tools/list"];

/// What the search for the main server has left.
#[derive(Default)]
pub(super) struct Rest<'a> {
    /// The entry points that were tried, and did not give the main server.
    pub started: Vec<Started>,
    pub untried: &'a [Entry],
    /// The files that its runs loaded. They are its parts, not programs.
    pub loaded: BTreeSet<String>,
}

pub(super) fn add_others(search: &mut Search, package: &Package, rest: Rest, main: &mut Report) {
    for started in &rest.started {
        add(search, package, started, main);
    }
    let may_be_program = |entry: &&Entry| {
        let source = || package.text(&entry.file).unwrap_or_default().to_ascii_lowercase();
        let has_mark = |source: String| MARKS.iter().any(|mark| source.contains(mark));
        entry.is_declared || !rest.loaded.contains(&entry.file) && has_mark(source())
    };
    for (count, entry) in rest.untried.iter().filter(may_be_program).enumerate() {
        search.runs = 0;
        search.step_limit = search.most_steps().min(search.steps + UNLIKELY_SEARCH_STEPS);
        let started = (count < MOST_FURTHER_ENTRIES).then(|| search.start(entry)).flatten();
        let is_cut_short = |started: &Started| {
            let run = &started.attempt.run;
            matches!(run.ending, Ending::Limit(_)) && run.seen.listing.is_none()
        };
        let Some(started) = started.filter(|started| !is_cut_short(started)) else {
            let reason = format!("no steps were left to try {}", entry.file);
            main.gaps.push(gap_at(search, OTHER_SERVERS, cause::LIMIT, reason, Place::NONE));
            return;
        };
        add(search, package, &started, main);
    }
}

fn add(search: &mut Search, package: &Package, started: &Started, main: &mut Report) {
    let attempt = &started.attempt;
    let Some(listing) = &attempt.run.seen.listing else { return };
    if covers(main, listing) {
        return note_transport(main, attempt);
    }
    if let Some(known) = main.other_servers.iter_mut().find(|known| covers(known, listing)) {
        return note_transport(known, attempt);
    }
    let mut report = search.describe(package, started);
    report.libraries = search.front_end.libraries();
    report.language = Some(search.front_end.language(&attempt.entry).to_owned());
    for need in std::mem::take(&mut report.needs) {
        if !main.needs.contains(&need) {
            main.needs.push(need);
        }
    }
    main.other_servers.push(report);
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

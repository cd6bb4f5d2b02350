//! Turns a server's listing into a report.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::startup::Started;
use super::switches::Findings;
use super::{Attempt, Search, assumptions, early_end};
use crate::evaluator::{Cause, LIST_KINDS, Listed, Listing, Place, Setting, cause};
use crate::{
    CONDITIONAL_EXTRAS, CONDITIONAL_TOOLS, EnvironmentVariable, Evidence, Gap, Item, Launch,
    Outcome, Report,
};

/// How the reasons end that models give for what comes from another server or the network.
const REMOTE_ORIGINS: &[&str] = &["another server", "another MCP server", "the network"];
/// A badly unknown definition says so with this many gaps at most.
const MOST_GAPS: usize = 50;

struct Assembler<'a> {
    search: &'a Search<'a>,
    /// Dependencies that some gap is put down to.
    wanted: BTreeSet<String>,
}

pub(super) fn server(search: &Search, started: &Started, findings: Findings) -> Report {
    let attempt = &started.attempt;
    let seen = &attempt.run.seen;
    let Some(listing) = &seen.listing else { return Report::default() };
    let mut assembler = Assembler { search, wanted: BTreeSet::new() };
    let mut gaps = assembler.list_gaps(attempt, listing);

    let [tools, prompts, resources, resource_templates] = std::array::from_fn(|kind| {
        let mut items = assembler.items(&listing.lists[kind]);
        let switched = findings.items[kind].iter();
        items.extend(switched.map(|(listed, guard)| assembler.item(listed, Some(guard))));
        let skipped = seen.skipped_code.iter().map(|cause| assembler.gap("", cause, None));
        for gap in skipped {
            items.iter_mut().for_each(|item| item.gaps.push(gap.clone()));
        }
        items
    });
    let unknown_instructions =
        listing.info_holes.iter().filter(|hole| hole.path == "/instructions");
    gaps.extend(
        unknown_instructions
            .map(|hole| assembler.gap(&hole.path, &hole.cause, hole.known_text.clone())),
    );
    gaps.extend(findings.doubts.iter().map(|it| gap_of(search, CONDITIONAL_TOOLS, it)));
    gaps.extend(findings.doubt_of_extras.map(|it| gap_of(search, CONDITIONAL_EXTRAS, &it)));

    let mut transports = findings.transports;
    transports.extend(seen.transports.iter().cloned());
    let mut report = Report {
        server_info: listing.info.get("serverInfo").cloned(),
        instructions: listing.info["instructions"].as_str().map(str::to_owned),
        tools,
        prompts,
        resources,
        resource_templates,
        gaps,
        removals: findings.removals,
        transports: transports.into_iter().collect(),
        environment: environment(attempt, &started.required),
        launch: Some(launch(attempt)),
        assumptions: assumptions::of(search, attempt, listing),
        needs: assembler.wanted.iter().filter_map(|name| search.front_end.need(name)).collect(),
        ..Report::default()
    };
    (report.outcome, report.reason) = outcome(&report, is_proxy(attempt, listing));
    report
}

/// Whether the server has no tool of its own, and lists what comes from elsewhere.
fn is_proxy(attempt: &Attempt, listing: &Listing) -> bool {
    let is_remote = |cause: &Rc<Cause>| match cause.kind.as_str() {
        cause::REMOTE_SERVER => true,
        cause::RUN_TIME_INPUT => REMOTE_ORIGINS.iter().any(|it| cause.reason.ends_with(it)),
        _ => false,
    };
    listing.tools().is_empty()
        && attempt.run.seen.skipped_code.is_none()
        && listing.doubts[0].iter().any(is_remote)
}

fn outcome(report: &Report, is_proxy: bool) -> (Outcome, Option<String>) {
    let list_gap = report.gaps.iter().find(|gap| gap.path == "/tools");
    let defaults = || report.tools.iter().filter(|tool| tool.conditional.is_none());
    match list_gap {
        Some(_) if is_proxy => (
            Outcome::RemoteOnly,
            Some("it lists the tools of another server or service".to_owned()),
        ),
        Some(gap) => {
            (Outcome::Partial, Some(format!("the list of tools may be longer: {}", gap.reason)))
        }
        None if report.tools.is_empty() => {
            (Outcome::NoTools, Some("the server lists no tools".to_owned()))
        }
        None => match defaults().find_map(|tool| Some((tool, tool.gaps.first()?))) {
            Some((tool, gap)) => {
                let name = tool.definition["name"].as_str().unwrap_or_default();
                (Outcome::Partial, Some(format!("{name}{}: {}", gap.path, gap.reason)))
            }
            None => (Outcome::Complete, None),
        },
    }
}

impl Assembler<'_> {
    fn gap(&mut self, path: &str, cause: &Cause, known_text: Option<String>) -> Gap {
        self.wanted.extend(cause.dependency.iter().map(ToString::to_string));
        Gap { known_text, ..gap_of(self.search, path, cause) }
    }

    /// Every reason why a list may be other than it was seen.
    fn list_gaps(&mut self, attempt: &Attempt, listing: &Listing) -> Vec<Gap> {
        let seen = &attempt.run.seen;
        let mut gaps = Vec::new();
        for (kind, (name, _)) in LIST_KINDS.iter().enumerate() {
            let path = format!("/{name}");
            let guards = listing.lists[kind].iter().filter_map(|item| item.guard.as_ref());
            let causes = listing.doubts[kind]
                .iter()
                .chain(guards)
                .chain(&seen.escapes)
                .chain(&seen.skipped_code);
            let mut of_list: Vec<Gap> =
                causes.take(MOST_GAPS).map(|cause| self.gap(&path, cause, None)).collect();
            of_list.extend(early_end(&attempt.run).map(|it| gap_of(self.search, &path, &it)));
            of_list.dedup();
            gaps.extend(of_list);
        }
        gaps
    }

    fn items(&mut self, list: &[Listed]) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::with_capacity(list.len());
        let mut positions = rustc_hash::FxHashMap::default();
        for listed in list {
            let item = self.item(listed, None);
            let position = *positions.entry(&listed.identity).or_insert(items.len());
            match items.get_mut(position) {
                None => items.push(item),
                Some(earlier) if earlier.definition == item.definition => {}
                Some(earlier) => {
                    let reason = "it is listed twice, with different definitions".to_owned();
                    earlier.gaps.push(match &listed.guard {
                        Some(guard) => self.gap("", guard, None),
                        None => gap_at(self.search, "", cause::ERROR, reason, listed.place),
                    });
                }
            }
        }
        items
    }

    fn item(&mut self, listed: &Listed, switch: Option<&str>) -> Item {
        let holes = listed.holes.iter();
        let mut gaps: Vec<Gap> = holes
            .clone()
            .take(MOST_GAPS)
            .map(|hole| self.gap(&hole.path, &hole.cause, hole.known_text.clone()))
            .collect();
        gaps.extend(holes.clone().nth(MOST_GAPS).map(|hole| self.gap("", &hole.cause, None)));
        let (file, line) = self.search.sources.locate(listed.place);
        let unknown_guard = listed.guard.as_ref().map(|guard| {
            format!("a condition holds that {}", assumptions::not_known(self.search, guard))
        });
        Item {
            definition: listed.definition.clone(),
            gaps,
            conditional: switch.map(str::to_owned).or(unknown_guard),
            evidence: Evidence { method: "evaluated".to_owned(), file, line },
        }
    }
}

pub(super) fn gap_at(
    search: &Search,
    path: &str,
    cause: &str,
    reason: String,
    place: Place,
) -> Gap {
    let (file, line) = search.sources.locate(place);
    Gap { path: path.to_owned(), cause: cause.to_owned(), reason, file, line, known_text: None }
}

pub(super) fn gap_of(search: &Search, path: &str, cause: &Cause) -> Gap {
    gap_at(search, path, &cause.kind, cause.reason.clone(), cause.place)
}

pub(super) fn environment(
    attempt: &Attempt,
    required: &BTreeSet<String>,
) -> Vec<EnvironmentVariable> {
    let names: BTreeSet<&String> = attempt.run.seen.variables.keys().collect();
    names
        .into_iter()
        .map(|name| EnvironmentVariable { name: name.clone(), required: required.contains(name) })
        .collect()
}

pub(super) fn launch(attempt: &Attempt) -> Launch {
    let Attempt { entry, scenario, .. } = attempt;
    let literals =
        scenario.environment.iter().filter(|(_, setting)| matches!(setting, Setting::Literal(_)));
    Launch {
        command: entry.command.clone(),
        file: entry.file.clone(),
        args: scenario.arguments.iter().map(|setting| setting.as_str().to_owned()).collect(),
        env: literals.map(|(name, setting)| (name.clone(), setting.as_str().to_owned())).collect(),
        ..Launch::default()
    }
}

//! Turns a server's listing into a report.

use std::collections::BTreeSet;

use super::startup::Started;
use super::switches::Switched;
use super::{Attempt, Search};
use crate::evaluator::{Cause, Ending, LIST_KINDS, Listed, Listing, Place, Setting, cause};
use crate::{EnvironmentVariable, Evidence, Gap, Item, Launch, Outcome, Report};

/// A badly unknown definition says so with this many gaps at most.
const MOST_GAPS: usize = 50;

struct Assembler<'a> {
    search: &'a Search<'a>,
    /// Dependencies that some gap is put down to.
    wanted: BTreeSet<String>,
}

pub(super) fn server(search: &Search, started: &Started, switched: &[Switched]) -> Report {
    let attempt = &started.attempt;
    let seen = &attempt.run.seen;
    let Some(listing) = &seen.listing else { return Report::default() };
    let mut assembler = Assembler { search, wanted: BTreeSet::new() };
    let mut gaps = assembler.list_gaps(attempt, listing);

    let [tools, prompts, resources, resource_templates] = std::array::from_fn(|kind| {
        let mut items = assembler.items(&listing.lists[kind], None);
        for switch in switched {
            items.extend(assembler.items(&switch.lists[kind], Some(&switch.guard)));
        }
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

    let transports =
        [&listing.transport].into_iter().chain(switched.iter().map(|switch| &switch.transport));
    let transports: indexmap::IndexSet<_> =
        transports.flatten().chain(&seen.transports).cloned().collect();
    let mut report = Report {
        server_info: listing.info.get("serverInfo").cloned(),
        instructions: listing.info["instructions"].as_str().map(str::to_owned),
        tools,
        prompts,
        resources,
        resource_templates,
        gaps,
        transports: transports.into_iter().collect(),
        environment: environment(attempt, &started.required),
        launch: Some(launch(attempt)),
        assumptions: assembler.assumptions(attempt, listing),
        needs: assembler.wanted.iter().filter_map(|name| search.front_end.need(name)).collect(),
        ..Report::default()
    };
    (report.outcome, report.reason) = outcome(&report, seen.connects_as_client);
    report
}

fn outcome(report: &Report, connects_as_client: bool) -> (Outcome, Option<String>) {
    let list_gap = report.gaps.iter().find(|gap| gap.path == "/tools");
    let defaults = || report.tools.iter().filter(|tool| tool.conditional.is_none());
    match list_gap {
        Some(gap)
            if defaults().next().is_none()
                && (connects_as_client || gap.cause == cause::RUN_TIME_INPUT) =>
        {
            (
                Outcome::RemoteOnly,
                Some("it lists the tools of another server or service".to_owned()),
            )
        }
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
        Gap {
            known_text,
            ..gap_at(self.search, path, &cause.kind, cause.reason.clone(), cause.place)
        }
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
            of_list.extend(early_end(self.search, &attempt.run.ending, &path));
            of_list.dedup();
            gaps.extend(of_list);
        }
        gaps
    }

    fn items(&mut self, list: &[Listed], switch: Option<&str>) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::with_capacity(list.len());
        let mut positions = rustc_hash::FxHashMap::default();
        for listed in list {
            let item = self.item(listed, switch);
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
        let unknown_guard = listed
            .guard
            .as_ref()
            .map(|guard| format!("a condition holds that {}", self.words(guard)));
        Item {
            definition: listed.definition.clone(),
            gaps,
            conditional: switch.map(str::to_owned).or(unknown_guard),
            evidence: Evidence { method: "evaluated".to_owned(), file, line },
        }
    }

    fn words(&self, cause: &Cause) -> String {
        match self.search.sources.locate(cause.place) {
            (Some(file), Some(line)) => format!("is not known ({}; {file}:{line})", cause.reason),
            _ => format!("is not known ({})", cause.reason),
        }
    }

    fn assumptions(&self, attempt: &Attempt, listing: &Listing) -> Vec<String> {
        let scenario = &attempt.scenario;
        let mut assumptions: Vec<String> = scenario
            .environment
            .keys()
            .map(|name| format!("the environment variable {name} is set"))
            .collect();
        if !scenario.arguments.is_empty() {
            assumptions.push(format!("it is started with `{}`", launch(attempt).args.join(" ")));
        }
        let assumed = attempt.run.seen.assumed.iter().take(MOST_GAPS);
        assumptions.extend(assumed.map(|cause| {
            format!("the server starts, given a condition that {}", self.words(cause))
        }));
        if !listing.is_served {
            assumptions.push("the server that it builds is served as it stands".to_owned());
        }
        assumptions.dedup();
        assumptions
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

/// The gap left by a run that did not finish.
pub(super) fn early_end(search: &Search, ending: &Ending, path: &str) -> Option<Gap> {
    let (cause, reason, place) = match ending {
        Ending::Finished => return None,
        Ending::Quit(place) => (cause::ERROR, "start-up exits before it serves".to_owned(), *place),
        Ending::Failed(message, place) => {
            (cause::ERROR, format!("start-up stops: {message}"), *place)
        }
        Ending::Limit(what) => {
            (cause::LIMIT, format!("start-up passes the limit on {what}"), Place::NONE)
        }
    };
    Some(gap_at(search, path, cause, reason, place))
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
    }
}

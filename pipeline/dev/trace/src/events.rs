//! The search in words: the entry points, and each run.

use mcp_passport_analyzer_engine::front_end::Entry;
use mcp_passport_analyzer_engine::{
    Cause, Ending, Event, LIST_KINDS, Listing, Place, Run, Scenario, Sources,
};

pub fn lines(event: &Event) -> Vec<String> {
    match event {
        Event::Opened { reader, entries } => {
            let front_end =
                format!("Front end for {} ({})", reader.ecosystem, reader.endings.join(" "));
            [front_end].into_iter().chain(entries.iter().map(entry_point)).collect()
        }
        Event::Ran { entry, scenario, run, sources } => {
            let mut lines = vec![format!("Run {}", command_line(entry, scenario))];
            lines.extend(outcome(run, sources).iter().map(|line| format!("  {line}")));
            lines
        }
    }
}

fn start(entry: &Entry) -> String {
    match &entry.function {
        Some(function) => format!("{}:{function}", entry.file),
        None => entry.file.clone(),
    }
}

fn entry_point(entry: &Entry) -> String {
    let origin = if entry.is_declared { "declared" } else { "guessed" };
    let command = entry.command.as_ref().map(|name| format!(" as {name}")).unwrap_or_default();
    format!("  entry point {} ({origin}{command})", start(entry))
}

fn command_line(entry: &Entry, scenario: &Scenario) -> String {
    let variables =
        scenario.environment.iter().map(|(name, value)| format!("{name}={}", value.as_str()));
    let mut words: Vec<_> = variables.collect();
    words.push(start(entry));
    words.extend(scenario.other_variables.iter().map(|value| format!("*={}", value.as_str())));
    words.extend(scenario.arguments.iter().map(|argument| argument.as_str().to_owned()));
    if scenario.lists_after_failure {
        words.push("(listing even if start-up fails)".to_owned());
    }
    words.join(" ")
}

fn outcome(run: &Run, sources: &Sources) -> Vec<String> {
    let ending = match &run.ending {
        Ending::Finished => "finished".to_owned(),
        Ending::Quit(place) => format!("quit before serving{}", at(*place, sources)),
        Ending::Failed(error, place) => format!("failed{}: {error}", at(*place, sources)),
        Ending::Limit(limit) => format!("reached a limit: {limit}"),
    };
    let seen = &run.seen;
    let mut lines = vec![format!("{ending} ({} steps)", run.cost())];
    lines.extend(names("read the variables", seen.variables.keys()));
    lines.extend(names("called without a model:", &seen.called_dependencies));
    lines.extend(seen.assumed.iter().map(|cause| explain("assumed", cause, sources)));
    lines.extend(seen.escapes.iter().map(|cause| explain("a server escaped", cause, sources)));
    lines.extend(seen.skipped_code.iter().map(|cause| explain("skipped code", cause, sources)));
    match &seen.listing {
        Some(listing) => lines.extend(listed(listing, sources)),
        None => lines.push("listed nothing".to_owned()),
    }
    lines.extend(names("built but did not list", &run.unlisted_tools));
    lines
}

fn listed(listing: &Listing, sources: &Sources) -> Vec<String> {
    let mut lines = vec![match (listing.is_served, &listing.transport) {
        (true, Some(transport)) => format!("served over {transport}"),
        (true, None) => "served".to_owned(),
        (false, _) => "built a server, and never connected it".to_owned(),
    }];
    for (((kind, _), list), doubts) in LIST_KINDS.iter().zip(&listing.lists).zip(&listing.doubts) {
        let label = format!("listed {kind} ({}):", list.len());
        lines.extend(names(&label, list.iter().map(|item| &item.identity)));
        let label = format!("may have more {kind}");
        lines.extend(doubts.iter().map(|cause| explain(&label, cause, sources)));
    }
    lines
}

fn names<'a>(label: &str, names: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let names: Vec<_> = names.into_iter().map(String::as_str).collect();
    (!names.is_empty()).then(|| format!("{label} {}", names.join(", ")))
}

fn explain(label: &str, cause: &Cause, sources: &Sources) -> String {
    format!("{label}{}: {}", at(cause.place, sources), cause.reason)
}

fn at(place: Place, sources: &Sources) -> String {
    let (file, line) = sources.locate(place);
    crate::at(file.as_deref(), line)
}

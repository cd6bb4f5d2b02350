//! What a user must know to install and start the server.

use mcp_passport_manifest::versions::ChosenBy;

use super::assemble::gap_at;
use super::startup::Started;
use super::{Search, early_end, has_word};
use crate::evaluator::{HOLE, Place, Run, Setting, cause};
use crate::{EnvironmentVariable, FreshInstall, Report, Starts};

/// Clients that take their credential from this variable when they are given none.
const CLIENTS: &[(&str, &str)] = &[
    ("@anthropic-ai/sdk", "ANTHROPIC_API_KEY"),
    ("anthropic", "ANTHROPIC_API_KEY"),
    ("cohere", "CO_API_KEY"),
    ("groq", "GROQ_API_KEY"),
    ("groq-sdk", "GROQ_API_KEY"),
    ("openai", "OPENAI_API_KEY"),
    ("replicate", "REPLICATE_API_TOKEN"),
];

pub(super) fn add(search: &Search, started: &Started, report: &mut Report) {
    report.fresh_install = Some(fresh_install(search, started));
    add_clients_credentials(&started.attempt.run, report);
    if let Some(launch) = &mut report.launch {
        launch.placeholders = placeholders(started);
        launch.files = started.attempt.scenario.files.iter().map(|it| shown_path(it)).collect();
    }
}

/// A program that reads a key itself is taken to give it to its clients.
fn add_clients_credentials(run: &Run, report: &mut Report) {
    if run.seen.variables.keys().any(|name| has_word(name, &["key", "apikey", "token"])) {
        return;
    }
    let built = CLIENTS.iter().filter(|(client, _)| run.seen.called_dependencies.contains(*client));
    let variables = built.map(|(_, name)| (*name).to_owned());
    report.environment.extend(variables.map(|name| EnvironmentVariable { name, required: false }));
}

/// A fork may list anything, so what the model of its original gives is only the likeliest.
pub(super) fn doubt_forks(search: &Search, report: &mut Report) {
    let mut libraries = search.front_end.libraries().into_iter();
    let fork = libraries.find(|it| it.is_chosen_by(ChosenBy::Fork) && it.role != "support");
    let Some(fork) = fork else { return };
    let reason = format!("it uses a fork of {}, which was read as the original", fork.name);
    report.needs.extend(search.front_end.need(&fork.name));
    report.fresh_install = Some(FreshInstall { cause: Some(reason.clone()), ..Default::default() });
    report.doubt_all(&gap_at(search, "", cause::UNMODELLED_LIBRARY, reason, Place::NONE));
}

/// A path of which some folders may not be known.
pub(super) fn shown_path(path: &str) -> String {
    path.replace(HOLE, "<folder>")
}

fn fresh_install(search: &Search, started: &Started) -> FreshInstall {
    let attempt = &started.attempt;
    let seen = &attempt.run.seen;
    let unknown = |cause| FreshInstall { cause: Some(cause), ..FreshInstall::default() };
    if let Some(obstacle) = search.front_end.install_obstacle(&attempt.run) {
        obstacle
    } else if let Some(cause) = early_end(&attempt.run).or(seen.skipped_code.clone()) {
        unknown(cause.reason.clone())
    } else if !attempt.is_served() {
        unknown("evaluation did not see it serve".to_owned())
    } else {
        FreshInstall { starts: Starts::Yes, ..FreshInstall::default() }
    }
}

/// A flag names its value, and the error that asked for any other argument names that.
fn placeholders(started: &Started) -> Vec<String> {
    let arguments = &started.attempt.scenario.arguments;
    let name = |at: usize| {
        let flag = arguments[..at].last().and_then(|word| word.as_str().strip_prefix("--"));
        let asked_for = started.asked_for.get(&at).map(String::as_str);
        asked_for.or(flag).unwrap_or("value").to_owned()
    };
    (0..arguments.len()).filter(|at| arguments[*at] == Setting::UserValue).map(name).collect()
}

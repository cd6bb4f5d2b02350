//! The conditions under which a report holds, in words.

use mcp_passport_manifest::versions::ChosenBy;

use super::assemble::launch;
use super::setup::shown_path;
use super::{Attempt, Search};
use crate::Library;
use crate::evaluator::{Cause, Listing, Setting};

pub(super) fn of(search: &Search, attempt: &Attempt, listing: &Listing) -> Vec<String> {
    let mut assumptions = vec![command(attempt)];
    let environment = &attempt.scenario.environment;
    assumptions.extend(environment.iter().map(|(name, setting)| match setting {
        Setting::Literal(value) => format!("the environment variable {name} is `{value}`"),
        _ => format!("the environment variable {name} is set"),
    }));
    let files = attempt.scenario.files.iter();
    assumptions.extend(files.map(|path| format!("the user has written {}", shown_path(path))));
    if !attempt.unset_variables().is_empty() {
        assumptions.push("its optional environment variables are not set".to_owned());
    }
    if !attempt.run.seen.missed_files.is_empty() {
        assumptions.push("the optional files that it looks for are not there".to_owned());
    }
    assumptions.extend(unlocked_versions(search.front_end.libraries()));
    assumptions.extend(attempt.run.seen.assumed.iter().map(|cause| {
        format!("the server starts, given a condition that {}", not_known(search, cause))
    }));
    if !listing.is_served {
        assumptions.push("the server that it builds is served as it stands".to_owned());
    }
    assumptions.dedup();
    assumptions
}

fn command(attempt: &Attempt) -> String {
    let launch = launch(attempt);
    let program = launch.command.unwrap_or(launch.file);
    format!("it is started as `{}`", [vec![program], launch.args].concat().join(" "))
}

fn unlocked_versions(libraries: Vec<Library>) -> Option<String> {
    let versions: Vec<String> = libraries
        .into_iter()
        .filter(|library| !library.is_chosen_by(ChosenBy::Lock))
        .filter_map(|library| Some(format!("{} {}", library.name, library.version?)))
        .collect();
    (!versions.is_empty()).then(|| format!("it is installed with {}", versions.join(", ")))
}

pub(super) fn not_known(search: &Search, cause: &Cause) -> String {
    match search.sources.locate(cause.place) {
        (Some(file), Some(line)) => format!("is not known ({}; {file}:{line})", cause.reason),
        _ => format!("is not known ({})", cause.reason),
    }
}

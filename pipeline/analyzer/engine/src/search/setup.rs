//! What a user must know to install and start the server.

use super::startup::Started;
use super::{Search, early_end};
use crate::evaluator::{HOLE, Setting};
use crate::{FreshInstall, Report, Starts};

pub(super) fn add(search: &Search, started: &Started, report: &mut Report) {
    report.fresh_install = Some(fresh_install(search, started));
    if let Some(launch) = &mut report.launch {
        launch.placeholders = placeholders(started);
        launch.files = started.attempt.scenario.files.iter().map(|it| shown_path(it)).collect();
    }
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

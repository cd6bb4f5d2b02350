//! Looks for the smallest assumption under which an entry point starts a server.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::clues::{Clues, widens};
use super::remedies::{self, Remedy, widens_access};
use super::{Attempt, Search, has_word};
use crate::evaluator::{Ending, Run, Scenario, Setting};
use crate::front_end::Entry;

/// How many obstacles (a subcommand, then a token, then an address) are passed one after another.
const MOST_OBSTACLES: usize = 8;
/// Runs allowed for finding a start that widens no access, once one that does is known.
const NARROWING_RUNS: usize = 24;
const FURTHER_RUNS: usize = 4;
/// Steps allowed for finding out which of the assumed variables are really needed.
const PRUNING_STEPS: u64 = 1_500_000;

const CREDENTIAL_WORDS: &[&str] = &[
    "key",
    "apikey",
    "token",
    "pat",
    "secret",
    "password",
    "pass",
    "credentials",
    "user",
    "username",
    "email",
    "id",
    "url",
    "uri",
    "dsn",
    "host",
    "hostname",
    "endpoint",
    "domain",
    "account",
    "database",
    "connection",
    "org",
    "sid",
];
/// Variables of the platform or of optional plumbing, which few servers need in order to start.
pub(super) const OPTIONAL_WORDS: &[&str] = &[
    "proxy",
    "oauth",
    "cert",
    "ssl",
    "tls",
    "otel",
    "sentry",
    "telemetry",
    "debug",
    "log",
    "node",
    "npm",
    "xdg",
    "ci",
    "term",
    "color",
    "enable",
    "enabled",
    "disable",
    "disabled",
    "timeout",
    "redirect",
    "use",
];

pub struct Started {
    pub attempt: Attempt,
    /// The variables that it was seen not to work without.
    pub required: BTreeSet<String>,
    pub asked_for: ArgumentNames,
}

/// What errors called the arguments that were missing, by position.
type ArgumentNames = BTreeMap<usize, String>;

/// The bounds of one search for a start, and what it has learnt.
#[derive(Default)]
struct Course {
    may_widen: bool,
    last_run: usize,
    asked_for: ArgumentNames,
}

pub fn is_credential(name: &str) -> bool {
    has_word(name, CREDENTIAL_WORDS) && !has_word(name, OPTIONAL_WORDS)
}

impl Search<'_> {
    pub(super) fn start(&mut self, entry: &Entry) -> Option<Started> {
        self.start_within(entry, usize::MAX, None)
    }

    /// The same, giving up on obstacles after so many runs of so many steps.
    pub(super) fn start_within(
        &mut self,
        entry: &Entry,
        last_run: usize,
        step_limit: Option<u64>,
    ) -> Option<Started> {
        self.runs = 0;
        let default = self.attempt(entry, Scenario { step_limit, ..Scenario::default() })?;
        let serves_nothing = default.is_served();
        let mut course = Course { may_widen: true, last_run, ..Course::default() };
        let mut attempt = self.overcome(default, MOST_OBSTACLES, &mut course);
        if attempt.is_good() && widens_access(&attempt.scenario) {
            attempt = self.narrower(entry, &mut course).unwrap_or(attempt);
        }
        if attempt.run.seen.listing.is_none() && !attempt.run.seen.servers.is_empty() {
            let scenario = Scenario { lists_after_failure: true, ..attempt.scenario.clone() };
            attempt = self.run(entry, scenario).unwrap_or(attempt);
        }
        Some(Started { asked_for: course.asked_for, ..self.prune(attempt, serves_nothing) })
    }

    /// Passes what still stops an attempt, if one variable or argument can.
    pub(super) fn start_from(&mut self, attempt: Attempt) -> Attempt {
        if !matches!(attempt.run.ending, Ending::Failed(..)) {
            return attempt;
        }
        let mut course = Course { last_run: self.runs + FURTHER_RUNS, ..Course::default() };
        self.overcome(attempt, 1, &mut course)
    }

    /// A start that does without all that widens access.
    fn narrower(&mut self, entry: &Entry, course: &mut Course) -> Option<Attempt> {
        self.fruitless.clear();
        course.may_widen = false;
        course.last_run = self.runs + NARROWING_RUNS;
        let default = self.attempt(entry, Scenario::default())?;
        Some(self.overcome(default, MOST_OBSTACLES, course)).filter(Attempt::is_good)
    }

    /// The best attempt that further assumptions lead to. Ties go to the one that assumes least.
    fn overcome(&mut self, blocked: Attempt, obstacles: usize, course: &mut Course) -> Attempt {
        if blocked.is_good() || obstacles == 0 || matches!(blocked.run.ending, Ending::Limit(_)) {
            return blocked;
        }
        let clues = Clues::of(&blocked.run, self.sources);
        let given = &blocked.scenario.arguments;
        let chosen = given.iter().filter(|word| **word == Setting::UserValue).count();
        course.asked_for.extend(clues.argument_name(chosen).map(|name| (given.len(), name)));
        let mut best: Option<Attempt> = None;
        for Remedy { scenario, is_guess } in remedies::of(&blocked, &clues, self.sources) {
            if self.runs >= course.last_run || !course.may_widen && widens_access(&scenario) {
                continue;
            }
            let Some(mut next) = self.attempt(&blocked.entry, scenario) else { continue };
            if has_progressed(&blocked.run, &next.run, is_guess) {
                next = self.overcome(next, obstacles - 1, course);
            }
            if next.rank() > best.as_ref().unwrap_or(&blocked).rank() {
                best = Some(next);
            }
            if best.as_ref().is_some_and(Attempt::is_settled) {
                break;
            }
        }
        best.unwrap_or(blocked)
    }

    /// Drops the assumed variables that make no difference. A server that starts empty without its
    /// credentials keeps all that bring tools; any other keeps only those that it needs to start.
    fn prune(&mut self, mut attempt: Attempt, keeps_tools: bool) -> Started {
        let mut required = BTreeSet::new();
        let mut names: VecDeque<String> = attempt.scenario.environment.keys().cloned().collect();
        names.make_contiguous().sort_by_key(|name| !widens(name));
        let limit = self.steps + PRUNING_STEPS;
        while let Some(name) = names.pop_front() {
            let mut scenario = attempt.scenario.clone();
            scenario.environment.remove(&name);
            if self.steps + attempt.run.steps > limit
                && !self.is_fruitless(&attempt.entry, &scenario)
            {
                continue;
            }
            match self.attempt(&attempt.entry, scenario) {
                Some(smaller)
                    if smaller.rank() >= attempt.rank() || (!keeps_tools && smaller.is_good()) =>
                {
                    attempt = smaller;
                    // A password may have been needed only because of the user name that has now
                    // gone.
                    names.extend(std::mem::take(&mut required));
                }
                _ => {
                    required.insert(name);
                }
            }
        }
        Started { attempt, required, asked_for: ArgumentNames::new() }
    }
}

fn has_progressed(before: &Run, after: &Run, is_guess: bool) -> bool {
    let ends_otherwise = match (&before.ending, &after.ending) {
        (Ending::Failed(_, old), Ending::Failed(_, new)) if is_guess => old != new,
        (old, new) => old != new,
    };
    ends_otherwise
        || after.seen.variables.len() > before.seen.variables.len()
        || after.seen.suggested_arguments != before.seen.suggested_arguments
}

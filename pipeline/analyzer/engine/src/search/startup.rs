//! Looks for the smallest assumption under which an entry point starts a server.

use std::collections::{BTreeSet, VecDeque};

use super::{Attempt, Search, has_word};
use crate::evaluator::{Ending, Place, Scenario, Setting};
use crate::front_end::Entry;

/// How many obstacles (a subcommand, then a token, then an address) are passed one after another.
const MOST_OBSTACLES: usize = 8;
const MOST_SUGGESTIONS: usize = 5;
/// Steps allowed for finding out which of the assumed variables are really needed.
const PRUNING_STEPS: u64 = 1_500_000;
/// The source just before an exit usually names what is missing.
const CONTEXT_BYTES: u32 = 400;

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
/// Variables of the platform or of optional plumbing, which no server needs in order to start.
const OPTIONAL_WORDS: &[&str] = &[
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
/// Arguments that never lead to a server.
const IDLE_FLAG_WORDS: &[&str] =
    &["help", "version", "h", "v", "color", "colors", "verbose", "debug"];
const SERVING_WORDS: &[&str] = &["stdio", "mcp", "serve", "server", "start", "run"];

pub struct Started {
    pub attempt: Attempt,
    /// The variables that it was seen not to work without.
    pub required: BTreeSet<String>,
}

pub fn is_credential(name: &str) -> bool {
    has_word(name, CREDENTIAL_WORDS) && !has_word(name, OPTIONAL_WORDS)
}

impl Search<'_> {
    pub(super) fn start(&mut self, entry: &Entry) -> Option<Started> {
        let default = self.attempt(entry, Scenario::default())?;
        let serves_nothing = default.is_served();
        let mut attempt = self.overcome(default, MOST_OBSTACLES);
        if attempt.run.seen.listing.is_none() && !attempt.run.seen.servers.is_empty() {
            let scenario = Scenario { lists_after_failure: true, ..attempt.scenario.clone() };
            attempt = self.run(entry, scenario).unwrap_or(attempt);
        }
        Some(self.prune(attempt, serves_nothing))
    }

    /// The best attempt that further assumptions lead to. Ties go to the one that assumes least.
    fn overcome(&mut self, blocked: Attempt, obstacles: usize) -> Attempt {
        if blocked.is_good() || obstacles == 0 || matches!(blocked.run.ending, Ending::Limit(_)) {
            return blocked;
        }
        let mut best: Option<Attempt> = None;
        for scenario in self.remedies(&blocked) {
            let Some(mut next) = self.attempt(&blocked.entry, scenario) else { continue };
            if has_progressed(&blocked, &next) {
                next = self.overcome(next, obstacles - 1);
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

    /// Scenarios that might get further than this attempt, the likeliest first.
    fn remedies(&self, blocked: &Attempt) -> Vec<Scenario> {
        let Attempt { scenario, run, .. } = blocked;
        let mut unset: Vec<_> =
            run.seen.variables.iter().filter(|v| !scenario.environment.contains_key(v.0)).collect();
        unset.sort_by_key(|(_, read)| std::cmp::Reverse(read.last_step));
        let unset: Vec<&str> = unset.into_iter().map(|(name, _)| name.as_str()).collect();
        let with_variables = |wanted: &dyn Fn(&str) -> bool, most: usize| {
            let mut next = scenario.clone();
            let names = unset.iter().filter(|name| wanted(name)).take(most);
            next.environment.extend(names.map(|name| ((*name).to_owned(), Setting::UserValue)));
            next
        };
        let with_arguments = |words: &[String]| {
            let words: Vec<Setting> = words.iter().map(|word| Setting::parse(word)).collect();
            let kept =
                if words.starts_with(&scenario.arguments) { &[][..] } else { &scenario.arguments };
            Scenario { arguments: [kept, &words].concat(), ..scenario.clone() }
        };

        let mut remedies = Vec::new();
        let suggests_serving =
            run.seen.suggested_arguments.iter().flatten().any(|word| has_word(word, SERVING_WORDS));
        let has_failed = matches!(run.ending, Ending::Failed(..));
        if let Ending::Failed(message, place) = &run.ending {
            let start = Place { offset: place.offset.saturating_sub(CONTEXT_BYTES), ..*place };
            let context = self.sources.excerpt(start, CONTEXT_BYTES as usize * 3 / 2);
            let message = message.to_uppercase();
            let is_named = |name: &str| mentions(&message, &name.to_uppercase());
            let is_near = |name: &str| is_credential(name) && mentions(&context, name);
            // One of several alternatives is often enough, and trying it first saves finding that
            // out afterwards.
            let first_near =
                unset.iter().filter(|name| is_near(name)).min_by_key(|name| context.find(**name));
            remedies.push(with_variables(&is_named, usize::MAX));
            remedies.push(with_variables(&|name| first_near == Some(&name), 1));
            remedies.push(with_variables(&is_near, usize::MAX));
            if !suggests_serving {
                remedies.push(with_variables(&is_credential, usize::MAX));
            }
        }
        if !blocked.is_served() {
            let mut suggestions: Vec<_> = run.seen.suggested_arguments.iter().collect();
            suggestions.retain(|words| !words.iter().any(|word| has_word(word, IDLE_FLAG_WORDS)));
            suggestions.sort_by_key(|words| {
                let rank =
                    |word: &String| SERVING_WORDS.iter().position(|known| has_word(word, &[known]));
                // An error that names a flag is usually asking for it.
                let is_asked_for = |flag: &String| {
                    flag.starts_with("--")
                        && matches!(&run.ending, Ending::Failed(text, _) if text.contains(flag))
                };
                (
                    !words.iter().any(is_asked_for),
                    words.iter().filter_map(rank).min().unwrap_or(SERVING_WORDS.len()),
                )
            });
            remedies.extend(
                suggestions.into_iter().take(MOST_SUGGESTIONS).map(|words| with_arguments(words)),
            );
        }
        remedies.push(with_variables(&is_credential, usize::MAX));
        if run.seen.reads_arguments && !blocked.is_served() {
            if has_failed && scenario.arguments.len() < 3 {
                let arguments = [&scenario.arguments[..], &[Setting::UserValue]].concat();
                remedies.push(Scenario { arguments, ..scenario.clone() });
            }

            if scenario.arguments.is_empty() && !suggests_serving {
                remedies.extend(
                    ["stdio", "mcp", "serve", "start"]
                        .map(|word| with_arguments(&[word.to_owned()])),
                );
            }
        }
        if has_failed {
            remedies.extend(
                [1, 4].map(|most| with_variables(&|name| !has_word(name, OPTIONAL_WORDS), most)),
            );
        }
        remedies
    }

    /// Drops the assumed variables that make no difference. A server that starts empty without its
    /// credentials keeps all that bring tools; any other keeps only those that it needs to start.
    fn prune(&mut self, mut attempt: Attempt, keeps_tools: bool) -> Started {
        let mut required = BTreeSet::new();
        let mut names: VecDeque<String> = attempt.scenario.environment.keys().cloned().collect();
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
        Started { attempt, required }
    }
}

fn has_progressed(before: &Attempt, after: &Attempt) -> bool {
    let before = &before.run;
    let after = &after.run;
    before.ending != after.ending
        || after.seen.variables.len() > before.seen.variables.len()
        || after.seen.suggested_arguments != before.seen.suggested_arguments
}

/// Whether a text holds a name as a whole word.
fn mentions(text: &str, name: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| word == name)
}

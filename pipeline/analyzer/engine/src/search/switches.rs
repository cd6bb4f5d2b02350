//! Finds the tools behind switches by running again with one switch changed.
//!
//! A guard found this way is no guess: the tool was seen listed under it.

use std::collections::BTreeSet;

use super::startup::is_credential;
use super::{Attempt, Search, has_word};
use crate::evaluator::{Listed, Place, Scenario, Setting};

/// Steps allowed when tools are known to be hidden, and when nothing points to any.
const STEPS_WITH_HIDDEN_TOOLS: u64 = 1_500_000;
const STEPS_OTHERWISE: u64 = 200_000;

const SWITCH_WORDS: &[&str] = &[
    "enable",
    "enabled",
    "allow",
    "use",
    "with",
    "include",
    "experimental",
    "beta",
    "write",
    "writes",
    "admin",
    "unsafe",
    "dangerous",
    "advanced",
    "destructive",
    "full",
    "all",
];
/// Variables that name groups of tools.
const SELECTOR_WORDS: &[&str] =
    &["toolsets", "toolset", "features", "caps", "capabilities", "groups", "categories"];
const MODE_WORDS: &[&str] = &["mode", "profile"];
const RESTRICTING_WORDS: &[&str] =
    &["readonly", "only", "disable", "disabled", "no", "safe", "skip"];
const IRRELEVANT_WORDS: &[&str] = &[
    "log",
    "logging",
    "debug",
    "proxy",
    "color",
    "colors",
    "ssl",
    "tls",
    "cors",
    "port",
    "timeout",
    "telemetry",
    "node",
    "cache",
    "transport",
    "sse",
    "http",
    "oauth",
    "auth",
    "origins",
    "hosts",
    "help",
    "version",
    "dir",
    "path",
    "file",
    "logs",
    "deprecation",
];

/// What appears, in each list, once a guard holds.
pub struct Switched {
    pub guard: String,
    pub lists: [Vec<Listed>; 4],
    pub transport: Option<String>,
}

struct Candidate {
    likelihood: u8,
    guard: String,
    scenario: Scenario,
}

impl Search<'_> {
    pub(super) fn flip_switches(&mut self, default: &Attempt) -> Vec<Switched> {
        let Some(listing) = &default.run.seen.listing else { return Vec::new() };
        let mut known: [BTreeSet<String>; 4] = listing
            .lists
            .each_ref()
            .map(|list| list.iter().map(|item| item.identity.clone()).collect());
        let mut hidden = default.run.unlisted_tools.clone();
        hidden.extend(
            self.front_end.registrations(false).into_iter().map(|registration| registration.name),
        );
        hidden.retain(|name| !known[0].iter().any(|listed| listed.ends_with(name)));

        let start = self.steps;
        let mut switched = Vec::new();
        for Candidate { likelihood, guard, scenario } in self.candidates(default, &hidden) {
            let allowed = if hidden.is_empty() { STEPS_OTHERWISE } else { STEPS_WITH_HIDDEN_TOOLS };
            let is_long_shot =
                likelihood < 2 && (hidden.is_empty() || default.run.steps > STEPS_OTHERWISE);
            if self.steps - start + default.run.steps > allowed || is_long_shot {
                break;
            }
            let attempt = self.run(&default.entry, scenario);
            let Some(other) = attempt.and_then(|attempt| attempt.run.seen.listing) else {
                continue;
            };
            if other.is_served != listing.is_served {
                continue;
            }
            let mut lists = other.lists;
            for (list, known) in lists.iter_mut().zip(&mut known) {
                list.retain(|item| item.guard.is_none() && known.insert(item.identity.clone()));
            }
            hidden.retain(|name| !known[0].contains(name));
            switched.push(Switched { guard, lists, transport: other.transport });
        }
        switched
    }

    fn candidates(&self, default: &Attempt, hidden: &BTreeSet<String>) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for (name, read) in &default.run.seen.variables {
            if default.scenario.environment.contains_key(name) || has_word(name, IRRELEVANT_WORDS) {
                continue;
            }
            let mut add = |likelihood, guard, setting| {
                let mut scenario = default.scenario.clone();
                scenario.environment.insert(name.clone(), setting);
                candidates.push(Candidate { likelihood, guard, scenario });
            };
            if has_word(name, &["tools"])
                && !has_word(name, RESTRICTING_WORDS)
                && !hidden.is_empty()
            {
                let names = hidden.iter().map(String::as_str).collect::<Vec<_>>().join(",");
                add(
                    3,
                    format!("the environment variable {name} names it"),
                    Setting::Literal(names),
                );
            }
            for (likelihood, setting) in self.settings_to_try(name, read.place) {
                let guard = match &setting {
                    Setting::Literal(value) => {
                        format!("the environment variable {name} is `{value}`")
                    }
                    Setting::UserValue => format!("the environment variable {name} is set"),
                };
                add(likelihood, guard, setting);
            }
        }
        for words in &default.run.seen.suggested_arguments {
            let Some(flag) = words.first().filter(|word| word.starts_with("--")) else { continue };
            if !has_word(flag, IRRELEVANT_WORDS) && !has_word(flag, RESTRICTING_WORDS) {
                let mut scenario = default.scenario.clone();
                scenario.arguments.extend(words.iter().map(|word| Setting::parse(word)));
                let likelihood = if has_word(flag, SWITCH_WORDS) || has_word(flag, SELECTOR_WORDS) {
                    2
                } else {
                    0
                };
                candidates.push(Candidate {
                    likelihood,
                    guard: format!("started with `{}`", words.join(" ")),
                    scenario,
                });
            }
        }
        candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.likelihood));
        candidates
    }

    /// Values that might turn a variable on, judged by its name and the text it is compared with.
    fn settings_to_try(&self, name: &str, place: Place) -> Vec<(u8, Setting)> {
        let literal = |text: &str| Setting::Literal(text.to_owned());
        let compared = compared_literal(&self.sources.excerpt(place, 160));
        if has_word(name, RESTRICTING_WORDS) {
            vec![(1, literal("false"))]
        } else if has_word(name, SELECTOR_WORDS) && compared.is_none() {
            vec![(4, literal("all")), (1, literal("true"))]
        } else if (has_word(name, MODE_WORDS) || has_word(name, &["tools"])) && compared.is_none() {
            vec![(2, literal("true")), (2, literal("all")), (1, literal("full"))]
        } else if is_credential(name) && compared.is_none() {
            vec![(1, Setting::UserValue)]
        } else {
            let likelihood =
                if has_word(name, SWITCH_WORDS) { 2 } else { u8::from(compared.is_some()) };
            let value = compared.filter(|value| !matches!(value.as_str(), "false" | "0"));
            vec![(likelihood, literal(value.as_deref().unwrap_or("true")))]
        }
    }
}

/// The word in quotes after the first comparison on a line of source.
fn compared_literal(source: &str) -> Option<String> {
    let line = source.split(['\n', ';']).next()?;
    let (_, after) = line.split_once("==").or_else(|| line.split_once("!="))?;
    let word = after
        .trim_start_matches(['=', ' '])
        .strip_prefix(['"', '\''])?
        .split(['"', '\''])
        .next()?;
    (!word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)))
        .then(|| word.to_owned())
}

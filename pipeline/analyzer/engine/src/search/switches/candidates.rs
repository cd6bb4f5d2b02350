//! Single settings that may turn a switch on, judged by its name and the source around it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::{Switches, flags};
use crate::evaluator::{Place, Scenario, Setting};
use crate::search::has_word;
use crate::search::startup::is_credential;

/// The likelihood from which a candidate is worth a run without any sign of a hidden tool.
pub const LIKELY: u8 = 2;
/// How far after the reading of a variable its values are looked for, and how many are tried.
const NEARBY_BYTES: usize = 1_500;
const MOST_NEARBY_VALUES: usize = 4;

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
pub const RESTRICTING_WORDS: &[&str] =
    &["readonly", "only", "disable", "disabled", "no", "safe", "skip"];
pub const IRRELEVANT_WORDS: &[&str] = &[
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

pub enum Switch {
    Variable(String),
    Flag,
}

pub struct Candidate {
    pub switch: Switch,
    pub likelihood: u8,
    pub guard: String,
    pub scenario: Scenario,
}

impl Switches<'_, '_> {
    /// The likeliest first. `suspects` are the variables that a closing run showed to matter.
    pub(super) fn candidates(
        &self,
        hidden: &BTreeSet<String>,
        suspects: &BTreeSet<&str>,
    ) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for name in self.default.unset_variables() {
            let is_suspect = suspects.contains(name.as_str());
            if is_suspect || !has_word(&name, IRRELEVANT_WORDS) {
                candidates.extend(self.of_variable(&name, hidden, is_suspect));
            }
        }
        candidates.extend(self.of_flags());
        candidates.sort_by_key(|candidate| {
            let is_suspect =
                matches!(&candidate.switch, Switch::Variable(name) if suspects.contains(&**name));
            Reverse((is_suspect, candidate.likelihood))
        });
        candidates
    }

    fn of_variable(
        &self,
        name: &str,
        hidden: &BTreeSet<String>,
        is_suspect: bool,
    ) -> Vec<Candidate> {
        let candidate = |likelihood, condition: &str, setting| {
            let mut scenario = self.default.scenario.clone();
            scenario.environment.insert(name.to_owned(), setting);
            let guard = format!("the environment variable {name} {condition}");
            Candidate { switch: Switch::Variable(name.to_owned()), likelihood, guard, scenario }
        };
        let mut candidates = Vec::new();
        if has_word(name, &["tools"]) && !has_word(name, RESTRICTING_WORDS) && !hidden.is_empty() {
            let names = hidden.iter().map(String::as_str).collect::<Vec<_>>().join(",");
            candidates.push(candidate(3, "names it", Setting::Literal(names)));
        }
        let place = self.default.run.seen.variables[name].place;
        let mut settings = self.likely_settings(name, place);
        if is_suspect {
            settings.extend(self.further_settings(place).into_iter().map(|setting| (0, setting)));
        }
        let mut tried = BTreeSet::new();
        for (likelihood, setting) in settings {
            let condition = match &setting {
                Setting::Literal(value) => format!("is `{value}`"),
                _ => "is set".to_owned(),
            };
            if tried.insert(setting.clone()) {
                candidates.push(candidate(likelihood, &condition, setting));
            }
        }
        candidates
    }

    fn likely_settings(&self, name: &str, place: Place) -> Vec<(u8, Setting)> {
        let source = self.search.sources.excerpt(place, 160);
        let line = source.split(['\n', ';']).next().unwrap_or_default();
        let compared = compared_words(line).into_iter().next();
        if has_word(name, RESTRICTING_WORDS) {
            vec![(1, literal("true")), (1, literal("false"))]
        } else if let Some(word) = compared {
            let likelihood = if has_word(name, SWITCH_WORDS) { LIKELY } else { 1 };
            let is_off = matches!(word, "false" | "0");
            vec![(likelihood, literal(if is_off { "true" } else { word })), (0, literal(word))]
        } else if has_word(name, SELECTOR_WORDS) {
            vec![(4, literal("all")), (1, literal("true"))]
        } else if has_word(name, MODE_WORDS) || has_word(name, &["tools"]) {
            vec![(LIKELY, literal("true")), (LIKELY, literal("all")), (1, literal("full"))]
        } else if has_word(name, SWITCH_WORDS) && !is_credential(name) {
            vec![(LIKELY, literal("true"))]
        } else {
            vec![(u8::from(is_credential(name)), Setting::UserValue)]
        }
    }

    fn further_settings(&self, place: Place) -> Vec<Setting> {
        let source = self.search.sources.excerpt(place, NEARBY_BYTES);
        let nearby = compared_words(&source).into_iter().take(MOST_NEARBY_VALUES);
        nearby.chain(["true", "1", "false"]).map(literal).collect()
    }

    fn of_flags(&self) -> Vec<Candidate> {
        let flags = flags::offered(self.default).into_iter();
        let candidate = |flag: flags::Flag| {
            let mut scenario = self.default.scenario.clone();
            scenario.arguments.extend(flag.0.iter().map(|word| Setting::parse(word)));
            let is_named = |words| has_word(flag.name(), words);
            let likelihood = if is_named(SWITCH_WORDS) || is_named(SELECTOR_WORDS) {
                LIKELY
            } else {
                u8::from(is_named(RESTRICTING_WORDS))
            };
            let guard = flags::in_words(&[flag]);
            Candidate { switch: Switch::Flag, likelihood, guard, scenario }
        };
        flags.filter(|flag| !has_word(flag.name(), IRRELEVANT_WORDS)).map(candidate).collect()
    }
}

fn literal(text: &str) -> Setting {
    Setting::Literal(text.to_owned())
}

/// The words in quotes that a piece of source compares something with.
fn compared_words(source: &str) -> IndexSet<&str> {
    let is_word = |word: &&str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    let compares = |before: &str| ["==", "!=", "case"].iter().any(|it| before.ends_with(it));
    source
        .match_indices(['"', '\''])
        .filter(|(at, _)| compares(source[..*at].trim_end()))
        .filter_map(|(at, quote)| source[at + 1..].split(quote).next())
        .filter(is_word)
        .collect()
}

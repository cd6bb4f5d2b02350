//! The assumptions that might take a start-up further than it got.

use std::cmp::Reverse;

use super::clues::{self, Clues, widens};
use super::startup::{OPTIONAL_WORDS, is_credential};
use super::{Attempt, has_word};
use crate::evaluator::{Ending, Scenario, Setting, Sources, is_machine_variable};

const MOST_SUGGESTIONS: usize = 5;
/// Values tried for one variable or argument, and files tried one by one.
const MOST_CHOICES: usize = 4;
const MOST_FILES: usize = 2;
/// A failure this soon after a variable was read may be about its value.
const RECENT_STEPS: u64 = 20_000;
/// How far from the reading of a variable its values are looked for.
const VALUE_BYTES: u32 = 200;

/// Arguments that never lead to a server.
const IDLE_FLAG_WORDS: &[&str] =
    &["help", "version", "h", "v", "color", "colors", "verbose", "debug"];
const SERVING_WORDS: &[&str] = &["stdio", "mcp", "serve", "server", "start", "run"];
const CODE_ENDINGS: &[&str] = &[".js", ".mjs", ".cjs", ".ts", ".py", ".node", ".so", ".exe"];

pub struct Remedy {
    pub scenario: Scenario,
    /// It tries a word that may mean nothing, and which an error may merely repeat.
    pub is_guess: bool,
}

struct Remedies<'a> {
    blocked: &'a Attempt,
    clues: &'a Clues,
    sources: &'a Sources,
    /// The variables that it read in vain, the latest first.
    unset: Vec<&'a str>,
    found: Vec<Remedy>,
}

/// The likeliest first.
pub(super) fn of(blocked: &Attempt, clues: &Clues, sources: &Sources) -> Vec<Remedy> {
    let Attempt { scenario, run, .. } = blocked;
    let mut unset = latest_variables(blocked);
    unset.retain(|name| !scenario.environment.contains_key(*name));
    let mut remedies = Remedies { blocked, clues, sources, unset, found: Vec::new() };
    let has_failed = matches!(run.ending, Ending::Failed(..));
    let takes_arguments = run.seen.reads_arguments && !blocked.is_served();
    let mut suggested = run.seen.suggested_arguments.iter().flatten();
    let suggests_serving = suggested.any(|word| has_word(word, SERVING_WORDS));

    if has_failed {
        remedies.named_variables();
        remedies.files(|name| clues.message.contains(name));
        if !suggests_serving {
            remedies.variables(is_credential, usize::MAX);
        }
    }
    if !blocked.is_served() {
        remedies.suggestions();
    }
    remedies.variables(is_credential, usize::MAX);
    if has_failed {
        remedies.value_of_variable();
    }
    if takes_arguments {
        remedies.named_subcommands();
        if has_failed && scenario.arguments.len() < 3 {
            remedies.arguments(&[Setting::UserValue.as_str()], false);
        }
        if scenario.arguments.is_empty() && !suggests_serving {
            for word in ["stdio", "mcp", "serve", "start"] {
                remedies.arguments(&[word], false);
            }
        }
        remedies.value_of_argument();
    }
    if has_failed {
        remedies.variables(|name| !has_word(name, OPTIONAL_WORDS), 1);
        remedies.variables(|name| !has_word(name, OPTIONAL_WORDS), 4);
        remedies.variables(|name| !is_machine_variable(name), 1);
        remedies.variables(|name| !is_machine_variable(name), usize::MAX);
    }
    remedies.files(|_| true);
    remedies.found.retain(|remedy| remedy.scenario != *scenario);
    remedies.found
}

impl Remedies<'_> {
    fn scenario(&self) -> Scenario {
        self.blocked.scenario.clone()
    }

    fn variables(&mut self, is_wanted: impl Fn(&str) -> bool, most: usize) {
        let names = self.unset.iter().copied().filter(|name| is_wanted(name)).take(most);
        self.set(&Vec::from_iter(names));
    }

    /// Gives each a value of the user's choice; first without those that widen access.
    fn set(&mut self, names: &[&str]) {
        for may_widen in [false, true] {
            let mut scenario = self.scenario();
            for name in names.iter().filter(|name| may_widen || !widens(name)) {
                scenario.environment.entry((*name).to_owned()).or_insert(Setting::UserValue);
            }
            self.found.push(Remedy { scenario, is_guess: false });
        }
    }

    fn named_variables(&mut self) {
        let Clues { message, context, .. } = self.clues;
        let message = message.to_uppercase();
        let is_near = |name: &str| is_credential(name) && mentions(context, name);
        self.variables(|name| mentions(&message, &name.to_uppercase()), usize::MAX);
        // One of several alternatives is often enough, and trying it first saves finding that out
        // afterwards.
        let near = self.unset.iter().copied().filter(|name| is_near(name));
        let first_near = near.min_by_key(|name| context.find(name));
        self.set(first_near.as_slice());
        self.variables(is_near, usize::MAX);
        // These may have been looked up in a copy of the environment, where no read is seen.
        self.set(&Vec::from_iter(self.clues.variables()));
    }

    /// For a variable that must hold one of a few words.
    fn value_of_variable(&mut self) {
        let Attempt { scenario, run, .. } = self.blocked;
        let message = self.clues.message.to_uppercase();
        let mut open = latest_variables(self.blocked);
        open.retain(|name| {
            !is_machine_variable(name)
                && !matches!(scenario.environment.get(*name), Some(Setting::Literal(_)))
        });
        let is_named = |name: &&str| {
            let last_word = name.rsplit('_').next().unwrap_or(name);
            mentions(&message, name) || mentions(&message, last_word)
        };
        let is_recent =
            |name: &&str| run.steps - run.seen.variables[*name].last_step < RECENT_STEPS;
        let latest = open.first().copied().filter(is_recent);
        let Some(name) = open.iter().copied().find(is_named).or(latest) else { return };
        self.set(&[name]);
        let nearby = clues::around(self.sources, run.seen.variables[name].place, VALUE_BYTES);
        let choices = self.clues.choices(&nearby).into_iter();
        for word in choices.filter(|word| !word.starts_with('-')).take(MOST_CHOICES) {
            let mut scenario = self.scenario();
            scenario.environment.insert(name.to_owned(), Setting::Literal(word));
            self.found.push(Remedy { scenario, is_guess: true });
        }
    }

    /// For an argument that must be one of a few words.
    fn value_of_argument(&mut self) {
        let given = &self.blocked.scenario.arguments;
        let kept = given.strip_suffix(&[Setting::UserValue]).unwrap_or(given);
        let mut choices = self.clues.choices("");
        choices.retain(|word| !has_word(word, IDLE_FLAG_WORDS));
        choices.retain(|word| given.iter().all(|argument| argument.as_str() != word));
        for word in choices.into_iter().take(MOST_CHOICES) {
            let arguments = [kept, &[Setting::Literal(word)]].concat();
            let scenario = Scenario { arguments, ..self.scenario() };
            self.found.push(Remedy { scenario, is_guess: true });
        }
    }

    fn named_subcommands(&mut self) {
        let mut named = self.clues.subcommands(SERVING_WORDS);
        named.retain(|word| !has_word(word, IDLE_FLAG_WORDS));
        named.sort_by_key(|word| serving_rank(word));
        for word in named.into_iter().take(MOST_CHOICES) {
            self.arguments(&[word], true);
        }
    }

    fn suggestions(&mut self) {
        let run = &self.blocked.run;
        let mut suggestions: Vec<_> = run.seen.suggested_arguments.iter().collect();
        suggestions.retain(|words| !words.iter().any(|word| has_word(word, IDLE_FLAG_WORDS)));
        // An error that names a flag is usually asking for it.
        let is_asked_for =
            |flag: &String| flag.starts_with("--") && self.clues.message.contains(flag);
        suggestions.sort_by_key(|words| {
            let rank = words.iter().map(|word| serving_rank(word)).min();
            (!words.iter().any(is_asked_for), rank.unwrap_or(SERVING_WORDS.len()))
        });
        for words in suggestions.into_iter().take(MOST_SUGGESTIONS) {
            self.arguments(&Vec::from_iter(words.iter().map(String::as_str)), false);
        }
    }

    fn arguments(&mut self, words: &[&str], is_guess: bool) {
        let given = &self.blocked.scenario.arguments;
        let added: Vec<Setting> = words.iter().map(|word| Setting::parse(word)).collect();
        let is_whole_line = added.starts_with(given) && added != [Setting::UserValue];
        let arguments = if is_whole_line { added } else { [&given[..], &added].concat() };
        let scenario = Scenario { arguments, ..self.scenario() };
        self.found.push(Remedy { scenario, is_guess });
    }

    /// Takes the user to have written one of the last files that it looked for in vain.
    fn files(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let missed = self.blocked.run.seen.missed_files.iter().rev().filter(|path| {
            let name = path.rsplit('/').next().unwrap_or_default();
            let is_code = CODE_ENDINGS.iter().any(|ending| name.ends_with(ending));
            // What `.env` would set is found as variables.
            !is_code && !name.starts_with(".env") && is_wanted(name)
        });
        for path in missed.take(MOST_FILES) {
            let mut scenario = self.scenario();
            scenario.files.insert(path.clone());
            self.found.push(Remedy { scenario, is_guess: false });
        }
    }
}

/// Whether a scenario lets the server do more, or check less.
pub(super) fn widens_access(scenario: &Scenario) -> bool {
    let words: Vec<&str> = scenario.arguments.iter().map(Setting::as_str).collect();
    // With a value, such a flag says what is allowed. Alone, it allows all of a kind.
    let allows_all = |at: usize| {
        has_word(words[at], &["allow"]) && words.get(at + 1).is_none_or(|it| it.starts_with('-'))
    };
    (0..words.len()).any(|at| widens(words[at]) || allows_all(at))
        || scenario.environment.iter().any(|(name, value)| widens(name) || widens(value.as_str()))
}

fn latest_variables(attempt: &Attempt) -> Vec<&str> {
    let mut read: Vec<_> = attempt.run.seen.variables.iter().collect();
    read.sort_by_key(|(_, read)| Reverse(read.last_step));
    read.into_iter().map(|(name, _)| name.as_str()).collect()
}

fn serving_rank(word: &str) -> usize {
    let rank = SERVING_WORDS.iter().position(|known| has_word(word, &[known]));
    rank.unwrap_or(SERVING_WORDS.len())
}

/// Whether a text holds a name as a whole word.
fn mentions(text: &str, name: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| word == name)
}

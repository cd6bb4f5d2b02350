//! The flags that a server accepts, and which of them can be tried together.

use std::fmt;

use indexmap::{IndexMap, IndexSet};

use super::candidates::{IRRELEVANT_WORDS, RESTRICTING_WORDS};
use crate::evaluator::{Scenario, Setting};
use crate::search::{Attempt, has_word};

/// These print a text and end the program.
const PRINTING_FLAGS: &[&str] = &["--help", "--version"];

pub const TRANSPORT_WORDS: &[&str] =
    &["transport", "sse", "http", "streamable", "stdio", "port", "websocket"];
/// A flag that is named by these words alone says where the server listens, or how much it logs.
const SERVING_WORDS: &[&str] = &["", "host", "bind", "mcp", "server", "log", "level", "verbose"];

/// A flag and its values. Without words it stands for any argument.
#[derive(PartialEq, Eq, Hash)]
pub struct Flag(pub Vec<String>);

impl Flag {
    /// Whether a tool may do more under it.
    pub fn may_alter_calls(&self) -> bool {
        let is_about_serving =
            |word| SERVING_WORDS.contains(&word) || TRANSPORT_WORDS.contains(&word);
        self.0.is_empty() || !self.name().split(['-', '_']).all(is_about_serving)
    }
    pub fn name(&self) -> &str {
        self.0.first().map_or("", String::as_str)
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0[..] {
            [] => f.write_str("an argument"),
            words => write!(f, "`{}`", words.join(" ")),
        }
    }
}

/// The flags that the run's argument parser offered, and that it was not started with.
pub fn offered(default: &Attempt) -> IndexSet<Flag> {
    let given: Vec<String> =
        default.scenario.arguments.iter().map(|word| word.as_str().to_owned()).collect();
    let seen = &default.run.seen;
    (seen.suggested_arguments.iter().chain(&seen.offered_flags))
        .map(|words| Flag(words.strip_prefix(&given[..]).unwrap_or(words).to_vec()))
        .filter(|flag| flag.name().starts_with("--") && !PRINTING_FLAGS.contains(&flag.name()))
        .filter(|flag| !given.windows(flag.0.len()).any(|words| words == flag.0))
        .collect()
}

/// Each flag once, and those that restrict apart, as they may cover for others.
pub fn groups(default: &Attempt) -> Vec<Vec<Flag>> {
    let mut by_name: IndexMap<String, Flag> = IndexMap::new();
    for flag in offered(default) {
        let name = flag.name().to_owned();
        let with_any_value = Flag(vec![name.clone(), Setting::UserValue.as_str().to_owned()]);
        let has_choices = by_name.contains_key(&name);
        by_name.insert(name, if has_choices { with_any_value } else { flag });
    }
    let seen = &default.run.seen;
    let is_read_by_hand = by_name.is_empty() && seen.reads_arguments;
    let takes_any = is_read_by_hand || seen.offered_flags.contains(&Vec::new());
    let any_argument = takes_any.then(|| Flag(Vec::new())).into_iter().collect();
    let (restricting, others) = by_name.into_values().partition(|flag| {
        has_word(flag.name(), RESTRICTING_WORDS) && !has_word(flag.name(), IRRELEVANT_WORDS)
    });
    [others, restricting, any_argument]
        .into_iter()
        .filter(|group: &Vec<Flag>| !group.is_empty())
        .collect()
}

pub fn with_any_values(scenario: &Scenario, flags: &[Flag]) -> Scenario {
    let mut scenario = scenario.clone();
    for Flag(words) in flags {
        scenario.arguments.extend(words.is_empty().then_some(Setting::Anything));
        scenario.arguments.extend(words.iter().map(|word| match Setting::parse(word) {
            Setting::UserValue => Setting::Anything,
            literal => literal,
        }));
    }
    scenario
}

pub fn in_words(flags: &[Flag]) -> String {
    let flags: Vec<String> = flags.iter().map(Flag::to_string).collect();
    format!("started with {}", flags.join(" and "))
}

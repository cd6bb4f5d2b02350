//! What a start-up that stopped says about what it lacks: its error, and the source around it.

use indexmap::IndexSet;

use super::has_word;
use crate::evaluator::{Ending, Place, Run, Sources, is_variable_name};

/// The source just before an exit usually names what is missing.
const CONTEXT_BYTES: u32 = 400;
/// How far from an exit the words of its message are looked for as literals.
const NEIGHBOURHOOD_BYTES: u32 = 16 << 10;
const LONGEST_WORD: usize = 32;

/// Values that ask for less than their fellows.
const NARROW_WORDS: &[&str] =
    &["stdio", "sandbox", "readonly", "read", "safe", "test", "staging", "local", "dev"];
/// Flags, variables and values that let a server do more, or check less.
const WIDENING_WORDS: &[&str] = &[
    "admin",
    "all",
    "any",
    "bypass",
    "dangerous",
    "dangerously",
    "destructive",
    "force",
    "full",
    "insecure",
    "live",
    "privileged",
    "prod",
    "production",
    "readwrite",
    "unrestricted",
    "unsafe",
    "writable",
    "write",
    "writes",
    "yolo",
];
const SAFEGUARD_WORDS: &[&str] =
    &["auth", "sandbox", "verify", "security", "confirm", "checks", "readonly", "tls", "ssl"];
/// What an error may ask for as an argument.
const ARGUMENT_NOUNS: &[&str] =
    &["url", "uri", "directory", "folder", "path", "file", "token", "key", "string", "name", "id"];
const FILLERS: &[&str] =
    &["a", "an", "the", "your", "one", "no", "provide", "specify", "missing", "valid", "of", "to"];

#[derive(Default)]
pub struct Clues {
    pub message: String,
    pub context: String,
    neighbourhood: String,
}

impl Clues {
    pub fn of(run: &Run, sources: &Sources) -> Self {
        let (message, place) = match &run.ending {
            Ending::Failed(message, place) => (message.as_str(), *place),
            Ending::Quit(place) => ("", *place),
            Ending::Finished | Ending::Limit(_) => return Clues::default(),
        };
        Clues {
            message: message.to_owned(),
            context: around(sources, place, CONTEXT_BYTES),
            neighbourhood: around(sources, place, NEIGHBOURHOOD_BYTES),
        }
    }

    /// The message, then what the source may have printed, the nearest to its end first.
    fn sayings(&self) -> Vec<&str> {
        let printed = literals(&self.context).filter(|text| text.contains(' '));
        let mut sayings: Vec<&str> = printed.collect();
        sayings.push(&self.message);
        sayings.reverse();
        sayings
    }

    /// The variables that it names.
    pub fn variables(&self) -> IndexSet<&str> {
        let words = self.sayings().into_iter().flat_map(words);
        words.filter(|word| is_variable_name(word) && word.contains('_')).collect()
    }

    /// The words that it offers for a value or a subcommand, the narrowest first. `also` is more
    /// source in which they may be spelt out.
    pub fn choices(&self, also: &str) -> Vec<String> {
        let is_literal = |word: &&str| is_quoted(&self.neighbourhood, word);
        let mut choices = IndexSet::new();
        for saying in self.sayings() {
            // An error gives its list last.
            for clause in saying.rsplit(':') {
                choices.extend(alternatives(clause));
                choices.extend(words(clause).filter(is_literal));
            }
        }
        let is_word = |text: &&str| words(text).next() == Some(text);
        choices.extend(literals(also).chain(literals(&self.context)).filter(is_word));
        choices.retain(|word| !(is_variable_name(word) && word.contains('_')));
        let mut choices: Vec<String> = choices.into_iter().map(str::to_owned).collect();
        choices.sort_by_key(|word| (widens(word), !has_word(word, NARROW_WORDS)));
        choices
    }

    /// The subcommands that it offers: in a list of alternatives, or as one of these words that
    /// the source spells out.
    pub fn subcommands(&self, likely: &[&str]) -> IndexSet<&str> {
        let is_likely =
            |word: &&str| has_word(word, likely) && is_quoted(&self.neighbourhood, word);
        let named = self.sayings().into_iter().flat_map(words).filter(is_likely);
        named.chain(self.sayings().into_iter().flat_map(alternatives)).collect()
    }

    /// A name for the argument that it asks for, after so many that the user has chosen.
    pub fn argument_name(&self, chosen: usize) -> Option<String> {
        let sayings = self.sayings();
        let in_brackets = |saying: &&str| {
            let names = saying.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
            names.filter(|name| !name.contains('|')).nth(chosen).map(slug)
        };
        let by_parser = || {
            let lower = self.message.to_lowercase();
            let (_, rest) = lower.split_once("required:").or(lower.split_once("argument '"))?;
            words(rest).next().filter(|word| !word.starts_with('-')).map(slug)
        };
        let named = sayings.iter().find_map(in_brackets).or_else(by_parser);
        named.or_else(|| sayings.iter().find_map(|it| noun_phrase(it))).filter(|it| !it.is_empty())
    }
}

/// Whether a flag, variable or value lets a server do more, or check less.
pub fn widens(name: &str) -> bool {
    has_word(name, WIDENING_WORDS)
        || has_word(name, &["no", "skip", "disable"]) && has_word(name, SAFEGUARD_WORDS)
}

/// So many bytes of source before a place, and half as many after it.
pub fn around(sources: &Sources, place: Place, bytes: u32) -> String {
    let start = Place { offset: place.offset.saturating_sub(bytes), ..place };
    sources.excerpt(start, bytes as usize * 3 / 2)
}

pub fn is_quoted(source: &str, word: &str) -> bool {
    ['"', '\''].iter().any(|quote| source.contains(&format!("{quote}{word}{quote}")))
}

/// The texts in quotes, line by line, since an excerpt may begin inside one.
pub fn literals(source: &str) -> impl Iterator<Item = &str> {
    source.lines().flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let start = rest.find(['"', '\'', '`'])?;
            let (quote, inside) = rest[start..].split_at(1);
            let (text, after) = inside.split_once(quote)?;
            rest = after;
            Some(text)
        })
    })
}

/// The words of `a|b`, unless they are kinds of value, as in `path|url`.
fn alternatives(text: &str) -> impl Iterator<Item = &str> {
    let lists = text.split_whitespace().filter(|list| list.contains('|'));
    lists.filter(|list| !words(list).any(|word| has_word(word, ARGUMENT_NOUNS))).flat_map(words)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
    words.filter(|word| word.contains(char::is_alphabetic) && word.len() <= LONGEST_WORD)
}

fn slug(name: &str) -> String {
    Vec::from_iter(words(name).take(4)).join("-").replace('_', "-").to_lowercase()
}

/// `database-url`, for "Please provide a database URL".
fn noun_phrase(saying: &str) -> Option<String> {
    let lower = saying.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_ascii_alphabetic()).collect();
    let at = words.iter().position(|word| ARGUMENT_NOUNS.contains(word))?;
    let before = words[..at].last().filter(|word| !FILLERS.contains(word));
    Some(slug(&format!("{} {}", before.unwrap_or(&""), words[at])))
}

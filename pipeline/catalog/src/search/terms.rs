//! What a package is found by. The index and the web catalog store the same terms and weights.

use mcp_passport_model::{Passport, Status, Tool};
use rustc_hash::FxHashMap;

use super::filters::{facets, filter_term};
use super::rules::{is_small, pair, stem};
use crate::words::{each_term, is_cjk, windows};

// What one mention counts, by where it stands.
const NAME: f32 = 6.0;
const PART_OF_NAME: f32 = 2.0;
const DESCRIPTION: f32 = 3.0;
const TOOL_NAME: f32 = 2.0;
const KEYWORD: f32 = 1.5;
const TOOL_TEXT: f32 = 0.6;
/// The start of a word counts this share of the word.
const START_OF_WORD: f32 = 0.3;
/// Mentions that add up to this give half of the greatest weight.
const HALF_WEIGHT: f32 = 3.0;

// Past these, each word or tool counts for less, so that size alone wins nothing.
const USUAL_DESCRIPTION_WORDS: f32 = 12.0;
const USUAL_TOOL_WORDS: f32 = 20.0;
const USUAL_TOOLS: f32 = 10.0;

const SHORTEST_PART: usize = 3;
const SHORTEST_START: usize = 4;
const LONGEST_PART: usize = 15;

/// A package's terms, each with a weight: stems, parts of words, pairs of stems, its names, and the
/// filters that it passes.
pub type Terms = Vec<(String, u8)>;

/// Whether a weight is that of a word that the package has whole.
pub fn is_whole_word(weight: u8) -> bool {
    weight % 2 == 1
}

pub(super) fn name_term(name: &str) -> String {
    format!("name={}", crate::find::folded(name))
}

#[derive(Default)]
struct Mentions {
    sum: f32,
    is_whole: bool,
    /// A text counts once, however often it has the term.
    last_text: usize,
}

#[derive(Default)]
struct Tally {
    terms: FxHashMap<String, Mentions>,
    texts: usize,
}

impl Tally {
    fn mention(&mut self, term: String, count: f32, is_whole: bool) {
        let mentions = self.terms.entry(term).or_default();
        if mentions.last_text != self.texts {
            mentions.last_text = self.texts;
            mentions.sum += count;
            mentions.is_whole |= is_whole;
        }
    }

    fn add_words(&mut self, stems: impl IntoIterator<Item = String>, count: f32) {
        self.texts += 1;
        stems.into_iter().for_each(|stem| self.mention(stem, count, true));
    }

    /// For a short text, whose pairs of words and starts of words tell something too.
    fn add_phrase(&mut self, stems: &[String], count: f32) {
        self.add_words(stems.iter().cloned(), count);
        for [one, other] in stems.array_windows() {
            if !one.starts_with(is_cjk) && !other.starts_with(is_cjk) {
                self.mention(pair(one, other), count, false);
            }
        }
        for stem in stems {
            let ends = stem.char_indices().take(LONGEST_PART + 1).skip(SHORTEST_START);
            for (end, _) in ends {
                self.mention(stem[..end].into(), count * START_OF_WORD, false);
            }
        }
    }

    fn add_name(&mut self, name: &str) {
        // A name may be a small word and nothing else.
        let mut words = Vec::new();
        each_term(name, |word| words.push(word.to_owned()));
        self.add_phrase(&Vec::from_iter(words.iter().map(|word| stem(word))), NAME);
        for word in words.iter().filter(|word| !word.starts_with(is_cjk)) {
            let lengths = SHORTEST_PART..word.chars().count().min(LONGEST_PART + 1);
            for part in lengths.flat_map(|length| windows(word, length)) {
                self.mention(stem(part), PART_OF_NAME, false);
            }
        }
    }

    fn add_tools(&mut self, tools: &[Tool]) {
        let crowding = excess(tools.len(), USUAL_TOOLS);
        let share = 1.0 / (crowding * crowding.sqrt());
        for tool in tools {
            self.add_phrase(&stems(tool.name()), TOOL_NAME * share);
            let text = stems(tool.description());
            let count = TOOL_TEXT * share / excess(text.len(), USUAL_TOOL_WORDS);
            self.add_words(text, count);
        }
    }

    fn into_terms(self) -> Terms {
        let weight = |Mentions { sum, is_whole, .. }| {
            let level = (127.0 * sum / (sum + HALF_WEIGHT)).ceil() as u8;
            level * 2 + u8::from(is_whole)
        };
        self.terms.into_iter().map(|(term, mentions)| (term, weight(mentions))).collect()
    }
}

/// 1 up to the usual size, and then the root of how many times that it is.
fn excess(size: usize, usual: f32) -> f32 {
    (size as f32 / usual).max(1.0).sqrt()
}

/// Those of a text's words that are not small.
pub(super) fn stems(text: &str) -> Vec<String> {
    let mut stems = Vec::new();
    each_term(text, |word| stems.extend((!is_small(word)).then(|| stem(word))));
    stems
}

pub fn terms(passport: &Passport) -> Terms {
    let Passport { package_name, purl, info, .. } = passport;
    let mut tally = Tally::default();
    tally.add_name(package_name);
    let keywords = info.keywords.iter().chain(&info.aliases).chain(&info.display_name);
    tally.add_words(keywords.flat_map(|text| stems(text)), KEYWORD);
    let description = stems(info.description.as_deref().unwrap_or_default());
    let count = DESCRIPTION / excess(description.len(), USUAL_DESCRIPTION_WORDS);
    tally.add_phrase(&description, count);
    tally.add_tools(passport.latest_with_tools().map_or(&[], |release| &release.tools));

    let names = [package_name, purl].into_iter().chain(&info.aliases).map(|name| name_term(name));
    let filters = facets(passport).into_iter().map(|(filter, value)| filter_term(filter, &value));
    names.chain(filters).for_each(|term| tally.mention(term, 1.0, false));
    tally.into_terms()
}

/// A factor for a package's score, in hundredths. Use breaks ties, and what is known not to be a
/// server goes last.
pub fn prominence(passport: &Passport) -> u16 {
    let standing = match passport.latest().map(|latest| latest.status) {
        Some(Status::NotAServer) => 30,
        Some(status) if status.has_lists() => 100,
        _ => 80,
    };
    standing + passport.info.downloads.and_then(u64::checked_ilog2).unwrap_or(0) as u16
}

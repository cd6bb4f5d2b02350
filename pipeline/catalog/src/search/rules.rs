//! The rules of the word ranking that are data. The web catalog gets the same ones.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::Deserialize;

/// The rules as JSON.
pub const RANKING: &str = include_str!("ranking.json");

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Rules {
    pub shares: Shares,
    /// What a package gains if the query is its name.
    pub exact_name: f64,
    pub most_words: usize,
    /// The shortest and the longest word in which a typing error is forgiven.
    pub typo_lengths: (usize, usize),
    small_words: &'static str,
    /// The steps of stemming. In each, the first ending that a word has is replaced, unless that
    /// would leave fewer letters than the number.
    endings: Vec<Vec<(&'static str, &'static str, usize)>>,
    /// Groups of everyday words. None names a product.
    synonyms: Vec<&'static str>,
}

/// How much a match counts beside one on the query's own word.
#[derive(Deserialize)]
pub(super) struct Shares {
    pub typo: f64,
    pub synonym: f64,
    pub pair: f64,
}

pub(super) static RULES: LazyLock<Rules> =
    LazyLock::new(|| serde_json::from_str(RANKING).expect("the rules are fixed"));
static SMALL_WORDS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| RULES.small_words.split(' ').collect());

/// Such as "the" and "my", which say nothing of what is wanted.
pub(super) fn is_small(word: &str) -> bool {
    SMALL_WORDS.contains(word)
}

/// The form that a word in lower case shares with its plural and its other endings.
pub(super) fn stem(word: &str) -> String {
    let mut stem = word.to_owned();
    for step in RULES.endings.iter().filter(|_| word.is_ascii()) {
        let rule = step.iter().find(|(ending, ..)| stem.ends_with(ending));
        let Some((ending, replacement, shortest)) = rule else { continue };
        let kept = stem.len() - ending.len();
        if kept + replacement.len() >= *shortest {
            stem.replace_range(kept.., replacement);
        }
    }
    stem
}

/// The stems that share a group with this one.
pub(super) fn synonyms(own: &str) -> BTreeSet<String> {
    let groups = RULES.synonyms.iter().map(|group| Vec::from_iter(group.split(' ').map(stem)));
    let related = groups.filter(|group| group.iter().any(|other| other == own));
    related.flatten().filter(|other| other != own).collect()
}

/// The term for two stems that stand side by side, in either order.
pub(super) fn pair(one: &str, other: &str) -> String {
    [one.min(other), "+", one.max(other)].concat()
}

//! Ranking by words. `site/ranking.js` of the compile stage takes the same steps in the same order,
//! and a browser test holds the two to one result.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::rules::{RULES, is_small, pair, stem, synonyms};
use super::terms::{is_whole_word, name_term};
use crate::Catalog;
use crate::index::{Posting, Space};
use crate::words::query_terms;

/// A rarity and a prominence are in hundredths, and a weight is at most 255.
const UNIT: f64 = 100.0 * 100.0 * 255.0;

pub(super) struct WordScores {
    /// For each package. 0 if it has nothing of the query.
    pub scores: Vec<f64>,
    /// The packages whose name the query is.
    pub named: Vec<Posting>,
    /// The terms that may stand for a word, each with its share.
    pub stems: BTreeMap<String, f64>,
}

/// A term that may stand for a word of the query.
struct Reading {
    term: String,
    share: f64,
    postings: Vec<Posting>,
}

impl Catalog {
    pub(super) fn word_scores(&self, query: &str) -> Result<WordScores> {
        let words = telling_words(query);
        let mut scores = vec![0.0; self.len()];
        let mut matched = vec![0u8; self.len()];
        let mut stems = BTreeMap::new();
        for at in 0..words.len() {
            let readings = self.readings(&words, at)?;
            let best = self.best_matches(&readings);
            for (package, score) in best.into_iter().enumerate().filter(|(_, score)| *score > 0.0) {
                scores[package] += score;
                matched[package] += 1;
            }
            for Reading { term, share, .. } in readings {
                let known = stems.entry(term).or_insert(share);
                *known = known.max(share);
            }
        }
        for [one, other] in words.array_windows() {
            let postings = self.postings(Space::Term, &pair(&stem(one), &stem(other)))?;
            let worth = RULES.shares.pair * self.rarity(postings.len());
            for posting in postings {
                scores[posting.package()] += worth * f64::from(posting.weight());
            }
        }
        let named = self.postings(Space::Term, &name_term(query))?;
        named.iter().for_each(|posting| scores[posting.package()] += RULES.exact_name);
        for ((score, matched), slot) in scores.iter_mut().zip(matched).zip(&self.slots) {
            let coverage = (1.0 + f64::from(matched) / words.len().max(1) as f64) / 2.0;
            *score = *score * coverage * f64::from(slot.prominence) / UNIT;
        }
        Ok(WordScores { scores, named, stems })
    }

    /// The word's own stem first. Then the word written as one with a neighbour, and its synonyms.
    /// If no package has any of these, the words one typing error away.
    fn readings(&self, words: &[String], at: usize) -> Result<Vec<Reading>> {
        let word = &words[at];
        let read = |(term, share): (String, f64)| -> Result<_> {
            Ok(Reading { postings: self.postings(Space::Term, &term)?, term, share })
        };
        let around = &words[at.saturating_sub(1)..words.len().min(at + 2)];
        let joined = around.windows(2).map(|neighbours| stem(&neighbours.concat()));
        let own = [stem(word)].into_iter().chain(joined).map(|term| (term, 1.0));
        let alike = synonyms(&stem(word)).into_iter().map(|term| (term, RULES.shares.synonym));
        let mut readings: Vec<_> = own.chain(alike).map(read).collect::<Result<_>>()?;
        if readings.iter().all(|reading| reading.postings.is_empty()) {
            for term in corrections(word) {
                let mut reading = read((term, RULES.shares.typo))?;
                reading.postings.retain(|posting| is_whole_word(posting.weight()));
                readings.extend((!reading.postings.is_empty()).then_some(reading));
            }
        }
        Ok(readings)
    }

    /// Each package's score for one word. No other reading counts as rarer than the word itself.
    fn best_matches(&self, readings: &[Reading]) -> Vec<f64> {
        let mut best = vec![0f64; self.len()];
        for Reading { share, postings, .. } in readings {
            let worth = share * self.rarity(postings.len().max(readings[0].postings.len()));
            for posting in postings {
                let score = &mut best[posting.package()];
                *score = score.max(worth * f64::from(posting.weight()));
            }
        }
        best
    }

    /// BM25's, in whole hundredths, so that a browser's logarithm gives the same.
    fn rarity(&self, holders: usize) -> f64 {
        (100.0 * ((self.len() as f64 + 1.0) / (holders as f64 + 0.5)).ln()).ceil()
    }
}

/// A query's words without the small ones, unless it has no others.
fn telling_words(query: &str) -> Vec<String> {
    let mut words = query_terms(query);
    if !words.iter().all(|word| is_small(word)) {
        words.retain(|word| !is_small(word));
    }
    words.truncate(RULES.most_words);
    words
}

/// The stems of a word with one letter dropped, added, replaced, or swapped with the next.
fn corrections(word: &str) -> BTreeSet<String> {
    let (shortest, longest) = RULES.typo_lengths;
    if !word.is_ascii() || !(shortest..=longest).contains(&word.len()) {
        return BTreeSet::new();
    }
    let mut words = Vec::new();
    for (head, tail) in (0..=word.len()).map(|at| word.split_at(at)) {
        let (next, rest) = tail.split_at(tail.len().min(1));
        let (second, beyond) = rest.split_at(rest.len().min(1));
        words.extend([[head, rest].concat(), [head, second, next, beyond].concat()]);
        for letter in 'a'..='z' {
            words.extend([format!("{head}{letter}{tail}"), format!("{head}{letter}{rest}")]);
        }
    }
    words.iter().map(|word| stem(word)).collect()
}

//! Lexical search over names, keywords, descriptions and tools.

use std::collections::BTreeSet;

use anyhow::Result;
use mcp_passport_model::Status;
use serde::Serialize;

use crate::Catalog;
use crate::index::{Posting, Space, weight};
use crate::words::{each_term, query_terms, stem};

const MAX_TERMS: usize = 32;
/// How much a word counts when it is one typing error away from the query's.
const TYPO: f32 = 0.6;
const EXACT_NAME: f32 = 1000.0;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    pub package_name: String,
    pub purl: String,
    pub ecosystem: String,
    pub version: String,
    pub status: Status,
    pub score: f64,
    pub description: Option<String>,
    pub tool_count: usize,
    /// Those that the query's words name, then those that they describe.
    pub matched_tools: Vec<String>,
}

impl Catalog {
    /// The best packages for a query. Rare words count for more, and packages with all the words
    /// come first.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Hit>> {
        let terms: Vec<_> = query_terms(query).into_iter().take(MAX_TERMS).collect();
        let mut totals = vec![(0f32, 0u8); self.len()];
        let mut stems = BTreeSet::new();
        for term in &terms {
            let spellings = self.spellings(term)?;
            let mut best = vec![0f32; self.len()];
            let holders: usize = spellings.iter().map(|(_, _, postings)| postings.len()).sum();
            let rarity = (1.0 + self.len() as f32 / holders.max(1) as f32).ln();
            for (stem, trust, postings) in spellings {
                for posting in postings {
                    let score = &mut best[posting.package()];
                    *score = score.max(trust * rarity * f32::from(posting.weight()).sqrt());
                }
                stems.insert(stem);
            }
            for (total, score) in totals.iter_mut().zip(best).filter(|(_, score)| *score > 0.0) {
                *total = (total.0 + score, total.1 + 1);
            }
        }
        for posting in self.postings(Space::Name, &crate::find::folded(query))? {
            totals[posting.package()] =
                (totals[posting.package()].0 + EXACT_NAME, terms.len().max(1) as u8);
        }
        let score_of = |(package, (score, matched)): (usize, (f32, u8))| {
            let coverage = f32::from(matched) / terms.len().max(1) as f32;
            (score * coverage.powi(3) * f32::from(self.slots[package].prominence) / 100.0, package)
        };
        let mut ranked: Vec<_> =
            totals.into_iter().enumerate().filter(|(_, total)| total.1 > 0).map(score_of).collect();
        let order = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if limit < ranked.len() {
            ranked.select_nth_unstable_by(limit, order);
            ranked.truncate(limit);
        }
        ranked.sort_unstable_by(order);
        ranked.into_iter().map(|(score, package)| self.hit(package, score, &stems)).collect()
    }

    /// The word's own postings and, if no package has it as a whole word, those of the words one
    /// error away.
    fn spellings(&self, word: &str) -> Result<Vec<(String, f32, Vec<Posting>)>> {
        let own = self.postings(Space::Term, stem(word))?;
        let is_whole = |posting: &Posting| posting.weight() != weight::PART_OF_NAME;
        let is_known = own.iter().any(is_whole);
        let mut spellings = vec![(stem(word).to_owned(), 1.0, own)];
        if !is_known && (4..=24).contains(&word.len()) && word.is_ascii() {
            for near in one_edit_away(word)
                .iter()
                .map(|near| stem(near).to_owned())
                .collect::<BTreeSet<_>>()
            {
                let mut postings = self.postings(Space::Term, &near)?;
                postings.retain(|posting| is_whole(posting) || near.len() >= 6);
                spellings.extend((!postings.is_empty()).then_some((near, TYPO, postings)));
            }
        }
        Ok(spellings)
    }

    fn hit(&self, package: usize, score: f32, stems: &BTreeSet<String>) -> Result<Hit> {
        let passport = self.passport(package)?;
        let release =
            passport.latest_with_tools().or(passport.latest()).cloned().unwrap_or_default();
        let mentions = |text: &str| {
            let mut count = 0;
            each_term(text, |term| count += usize::from(stems.contains(stem(term))));
            count
        };
        let mut tools: Vec<_> = release
            .tools
            .iter()
            .map(|tool| (mentions(tool.name()), mentions(tool.description()), tool))
            .collect();
        tools.retain(|(in_name, in_text, _)| in_name + in_text > 0);
        tools.sort_by_key(|(in_name, in_text, _)| std::cmp::Reverse((*in_name, *in_text)));
        Ok(Hit {
            matched_tools: tools.into_iter().map(|(.., tool)| tool.name().to_owned()).collect(),
            tool_count: release.default_tools().count(),
            status: release.status,
            version: release.version,
            score: (f64::from(score) * 100.0).round() / 100.0,
            package_name: passport.package_name,
            purl: passport.purl,
            ecosystem: passport.ecosystem,
            description: passport.info.description,
        })
    }
}

/// An ASCII word with one letter dropped, added, replaced, or swapped with the next.
fn one_edit_away(word: &str) -> Vec<String> {
    let mut words = Vec::new();
    for (head, tail) in (0..=word.len()).map(|at| word.split_at(at)) {
        let rest = tail.get(1..);
        words.extend(rest.map(|rest| format!("{head}{rest}")));
        words
            .extend(tail.get(2..).map(|rest| format!("{head}{}{}{rest}", &tail[1..2], &tail[..1])));
        for letter in 'a'..='z' {
            words
                .extend([tail].into_iter().chain(rest).map(|rest| format!("{head}{letter}{rest}")));
        }
    }
    words
}

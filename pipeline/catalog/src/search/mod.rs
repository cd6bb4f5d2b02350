//! Search: by words, by meaning too if there is a model, and through filters.

mod by_meaning;
mod by_words;
mod filters;
mod rules;
mod terms;
mod vectors;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mcp_passport_embedding::Model;
use mcp_passport_model::Status;
use serde::Serialize;

use crate::Catalog;
use crate::index::Space;
pub use filters::{FILTERS, Facets, Filter, Filters, facets};
pub use rules::RANKING;
pub use terms::{Terms, is_whole_word, prominence, terms};

#[derive(Default)]
pub struct Query<'a> {
    /// With none, every package that passes the filters is a hit.
    pub text: &'a str,
    pub filters: Filters,
    /// With one, meaning counts beside the words.
    pub model: Option<&'a Model>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    pub package_name: String,
    pub purl: String,
    pub ecosystem: String,
    pub version: String,
    pub status: Status,
    /// It orders the hits of one search, and means nothing beyond that.
    pub score: f64,
    /// The cosine between the query and the package, if a model compared them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub similarity: Option<f64>,
    pub description: Option<String>,
    pub tool_count: usize,
    /// Those that the query's words name, then those that they describe.
    pub matched_tools: Vec<String>,
}

impl Catalog {
    /// The best packages for some words.
    pub fn search(&self, text: &str, limit: usize) -> Result<Vec<Hit>> {
        self.query(&Query { text, ..Query::default() }, limit)
    }

    pub fn query(&self, query: &Query, limit: usize) -> Result<Vec<Hit>> {
        let passing = self.passing(&query.filters)?;
        let mut words = self.word_scores(query.text)?;
        let mut similarities = Vec::new();
        let scores = match query.model {
            _ if query.text.trim().is_empty() => {
                self.slots.iter().map(|slot| f64::from(slot.prominence) / 100.0).collect()
            }
            Some(model) => {
                similarities = self.similarities(model, query.text, &passing)?;
                self.joined_scores(&words, &similarities, &passing)
            }
            None => std::mem::take(&mut words.scores),
        };
        let hit = |package: usize| {
            let similarity = similarities.get(package).copied().flatten();
            self.hit(package, scores[package], similarity, &words.stems)
        };
        best(passing, &scores, limit).into_iter().map(hit).collect()
    }

    /// The packages that pass every filter, in order.
    fn passing(&self, filters: &Filters) -> Result<Vec<usize>> {
        let mut packages = Vec::from_iter(0..self.len());
        for (filter, values) in &filters.0 {
            let mut passes = vec![false; self.len()];
            for value in values {
                let postings = self.postings(Space::Term, &filters::filter_term(filter, value))?;
                postings.iter().for_each(|posting| passes[posting.package()] = true);
            }
            packages.retain(|package| passes[*package]);
        }
        Ok(packages)
    }

    fn hit(
        &self,
        package: usize,
        score: f64,
        similarity: Option<f32>,
        stems: &BTreeMap<String, f64>,
    ) -> Result<Hit> {
        let passport = self.passport(package)?;
        let release =
            passport.latest_with_tools().or(passport.latest()).cloned().unwrap_or_default();
        let mentions = |text: &str| -> f64 {
            BTreeSet::from_iter(terms::stems(text)).iter().filter_map(|it| stems.get(it)).sum()
        };
        let mut tools: Vec<_> = release
            .tools
            .iter()
            .map(|tool| (mentions(tool.name()), mentions(tool.description()), tool))
            .collect();
        tools.retain(|(in_name, in_text, _)| in_name + in_text > 0.0);
        tools.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));
        let rounded = |number: f64| (number * 1000.0).round() / 1000.0;
        Ok(Hit {
            matched_tools: tools.into_iter().map(|(.., tool)| tool.name().to_owned()).collect(),
            tool_count: release.default_tools().count(),
            status: release.status,
            version: release.version,
            score: rounded(score),
            similarity: similarity.map(|cosine| rounded(cosine.into())),
            package_name: passport.package_name,
            purl: passport.purl,
            ecosystem: passport.ecosystem,
            description: passport.info.description,
        })
    }
}

/// Those with a score, the highest first. Equals keep the catalog's order.
fn best(mut packages: Vec<usize>, scores: &[f64], limit: usize) -> Vec<usize> {
    packages.retain(|package| scores[*package] > 0.0);
    let order = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
    if limit < packages.len() {
        packages.select_nth_unstable_by(limit, order);
        packages.truncate(limit);
    }
    packages.sort_unstable_by(order);
    packages
}

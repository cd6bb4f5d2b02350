//! Ranking by meaning: each package is summed up in one text, whose vector is compared with the
//! query's.

use std::fs;

use anyhow::Result;
use mcp_passport_embedding::Model;
use mcp_passport_model::text::count;
use mcp_passport_model::{Passport, Status};
use mcp_passport_store::{Progress, durable, say};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::by_words::WordScores;
use super::vectors::{Key, Vectors, key_of};
use crate::Catalog;
use crate::open::cache_file;

/// Changes with the way that `summary` sums a package up.
const SUMMARY_VERSION: u64 = 1;
const DESCRIPTION_WORDS: usize = 48;
const TOOL_NAMES: usize = 20;
/// What every server says of itself.
const COMMONPLACES: [&str; 3] = ["model context protocol", "mcp server", "mcp"];
/// The key of a package that is no server. Only its words find it.
const NO_TEXT: Key = 0;

/// Texts that go through the model together.
const BATCH: usize = 8;
/// What the best match by words adds to a cosine.
const SHARE_OF_WORDS: f64 = 0.25;
/// A best match by words that scores less than this adds less.
const GOOD_WORD_SCORE: f64 = 3.0;
/// Unrelated texts come this close.
const CHANCE_SIMILARITY: f32 = 0.15;

impl Catalog {
    /// For each package, its cosine with the query. Missing vectors are computed for those `wanted`.
    pub(super) fn similarities(
        &self,
        model: &Model,
        query: &str,
        wanted: &[usize],
    ) -> Result<Vec<Option<f32>>> {
        let query = model.embed(&[query]).remove(0);
        let keys = self.summary_keys()?;
        let vectors = Vectors::open(model)?;
        let mut cosines = vectors.cosines(&query)?;
        let mut seen = FxHashSet::from_iter([NO_TEXT]);
        let mut missing = wanted.to_vec();
        missing.retain(|it| !cosines.contains_key(&keys[*it]) && seen.insert(keys[*it]));
        if !missing.is_empty() {
            self.add_vectors(model, &missing, &vectors)?;
            cosines = vectors.cosines(&query)?;
        }
        Ok(keys.iter().map(|key| cosines.get(key).copied()).collect())
    }

    pub(super) fn joined_scores(
        &self,
        words: &WordScores,
        similarities: &[Option<f32>],
        wanted: &[usize],
    ) -> Vec<f64> {
        let best = wanted.iter().map(|it| words.scores[*it]).fold(GOOD_WORD_SCORE, f64::max);
        let joined = |package: usize| {
            let beyond_chance = similarities[package].map_or(0.0, |it| it - CHANCE_SIMILARITY);
            let standing = (1.0 + f64::from(self.slots[package].prominence) / 100.0) / 2.0;
            f64::from(beyond_chance.max(0.0)) * standing
                + SHARE_OF_WORDS * words.scores[package] / best
        };
        let mut scores = Vec::from_iter((0..self.len()).map(joined));
        words.named.iter().for_each(|posting| scores[posting.package()] += 1.0);
        scores
    }

    /// Each batch is stored when it is done, so a run that is stopped loses little.
    fn add_vectors(&self, model: &Model, packages: &[usize], vectors: &Vectors) -> Result<()> {
        say!("note: computing the vectors of {}; they are kept", count(packages.len(), "package"));
        let progress = Progress::new("vectors", packages.len() as u64);
        packages.par_chunks(BATCH).try_for_each(|batch| {
            let text = |package: &usize| Ok(summary(&self.passport(*package)?).unwrap_or_default());
            let texts: Vec<_> = batch.iter().map(text).collect::<Result<_>>()?;
            vectors.add(texts.iter().map(|text| key_of(text)).zip(model.embed(&texts)))?;
            batch.iter().for_each(|_| progress.advance());
            Ok(())
        })
    }

    /// The key of each package's text. Finding them reads every passport, so they are cached.
    fn summary_keys(&self) -> Result<Vec<Key>> {
        let stamp = self.identity().wrapping_add(SUMMARY_VERSION);
        let file = cache_file("summaries", self.place());
        let cached = file.as_ref().and_then(|file| fs::read(file).ok()).unwrap_or_default();
        let cached = Vec::from_iter(cached.as_chunks().0.iter().copied().map(Key::from_le_bytes));
        if cached.len() == self.len() + 1 && cached[0] == stamp {
            return Ok(cached[1..].into());
        }
        let key = |package| Ok(summary(&self.passport(package)?).map_or(NO_TEXT, |it| key_of(&it)));
        let keys: Vec<_> = (0..self.len()).into_par_iter().map(key).collect::<Result<_>>()?;
        if let Some(file) = file {
            let numbers = [stamp].into_iter().chain(keys.iter().copied());
            _ = durable::write(&file, &Vec::from_iter(numbers.flat_map(Key::to_le_bytes)));
        }
        Ok(keys)
    }
}

/// Its name, the start of its description, and tool names from all over its list.
fn summary(passport: &Passport) -> Option<String> {
    if passport.latest().is_some_and(|latest| latest.status == Status::NotAServer) {
        return None;
    }
    let name = without_commonplaces(&spaced(&passport.package_name));
    let description = passport.info.description.as_deref().unwrap_or_default();
    let description = Vec::from_iter(description.split_whitespace().take(DESCRIPTION_WORDS));
    let description = without_commonplaces(&description.join(" "));
    let tools = passport.latest_with_tools().map_or(&[][..], |release| &release.tools);
    let sample = tools.iter().step_by(tools.len().div_ceil(TOOL_NAMES).max(1));
    let tools = Vec::from_iter(sample.map(|tool| spaced(tool.name()))).join(", ");
    Some(format!("{name}: {description}. {tools}"))
}

/// `getTide_height` as `get tide height`.
fn spaced(name: &str) -> String {
    let mut text = String::new();
    for character in name.chars() {
        if character.is_uppercase() && text.ends_with(char::is_lowercase) {
            text.push(' ');
        }
        text.push(if character.is_alphanumeric() { character } else { ' ' });
    }
    text.trim().to_lowercase()
}

fn without_commonplaces(text: &str) -> String {
    let padded = format!(" {} ", text.to_lowercase().replace("(mcp)", "mcp"));
    let remove = |text: String, phrase: &&str| text.replace(&format!(" {phrase} "), " ");
    COMMONPLACES.iter().fold(padded, remove).trim().into()
}

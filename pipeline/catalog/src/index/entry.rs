//! What the index holds for one passport.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use mcp_passport_model::{Passport, Purl, Release, hash};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Document;
use crate::search::{self, Terms};

/// What a key is the hash of.
#[derive(Clone, Copy)]
pub(crate) enum Space {
    /// A package's name, an alias or its purl.
    Name = 1,
    /// One of its [`Terms`].
    Term,
    /// A hash of a toolset, a tool or an archive.
    Hash,
    ToolName,
}

impl Space {
    pub(super) fn key(self, text: &str) -> u64 {
        twox_hash::XxHash64::oneshot(self as u64, text.as_bytes())
    }
}

/// A passport made ready for an `IndexWriter`. Making one is most of the work, and can be done on
/// any thread.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub(super) name: String,
    #[serde(with = "serde_bytes")]
    pub(super) document: Vec<u8>,
    /// Nine bytes each: the key, and its weight.
    #[serde(with = "serde_bytes")]
    pub(super) keys: Vec<u8>,
    pub(super) tools: u16,
    pub(super) prominence: u16,
}

#[derive(Default)]
struct Keys(Vec<(u64, u8)>);

impl Keys {
    fn add(&mut self, space: Space, text: &str) {
        self.0.push((space.key(text), 1));
    }

    fn names(&mut self, passport: &Passport) {
        let info = &passport.info;
        for name in [&passport.package_name].into_iter().chain(&info.aliases) {
            self.add(Space::Name, &crate::find::folded(name));
        }
        self.add(
            Space::Name,
            &passport.purl.parse::<Purl>().map_or(passport.purl.clone(), |purl| purl.package()),
        );
    }

    fn hashes(&mut self, passport: &Passport) {
        let mut seen = HashSet::new();
        for release in &passport.versions {
            let has_tools = release.tool_summaries().next().is_some();
            let toolset =
                [&release.toolset_canonical_hash].into_iter().chain(&release.toolset_contract_hash);
            toolset
                .filter(|_| has_tools)
                .chain(&release.info.artifact_digest)
                .for_each(|hash| self.add(Space::Hash, hash));
            for (name, canonical, contract, _) in release.tool_summaries() {
                self.add(Space::ToolName, name);
                [canonical]
                    .into_iter()
                    .chain(contract)
                    .for_each(|hash| self.add(Space::Hash, hash));
            }
            for tool in release
                .tools
                .iter()
                .filter(|tool| seen.insert(std::sync::Arc::as_ptr(&tool.definition)))
            {
                let wire = (tool.finding.complete && tool.finding.gaps.is_empty())
                    .then(|| hash::wire_hash(&tool.definition));
                tool.description_hash
                    .iter()
                    .chain(&wire)
                    .for_each(|hash| self.add(Space::Hash, hash));
            }
        }
    }
}

impl Entry {
    pub fn new(passport: Passport) -> Result<Self> {
        let mut folded = passport.clone();
        let definitions = Vec::from_iter(folded.versions.iter_mut().flat_map(Release::fold));
        let texts = definitions.iter().map(|(id, text)| (&**id, &**text));
        Self::of_folded(&passport, &folded, &search::terms(&passport), texts)
    }

    /// For one who has the passport folded too, its terms, and each definition's id and text.
    pub fn of_folded<'a>(
        passport: &Passport,
        folded: &Passport,
        terms: &Terms,
        definitions: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self> {
        let mut keys = Keys::default();
        keys.names(passport);
        keys.hashes(passport);
        keys.0.extend(terms.iter().map(|(term, weight)| (Space::Term.key(term), *weight)));
        keys.0.sort_unstable();
        keys.0.dedup_by_key(|(key, _)| *key);
        let tools = passport
            .latest_with_tools()
            .map_or(0, |release| release.default_tools().count())
            .try_into()
            .unwrap_or(u16::MAX);
        let prominence = search::prominence(passport);

        let definitions: BTreeMap<_, &RawValue> = definitions
            .map(|(id, text)| Ok((id, serde_json::from_str(text)?)))
            .collect::<Result<_>>()?;
        let text = serde_json::to_vec(&Document { passport: folded, definitions })?;
        let mut compressor = zstd::bulk::Compressor::new(3)?;
        compressor.include_checksum(true)?;
        Ok(Self {
            name: passport.package_name.clone(),
            document: compressor.compress(&text)?,
            keys: keys
                .0
                .iter()
                .flat_map(|(key, weight)| key.to_le_bytes().into_iter().chain([*weight]))
                .collect(),
            tools,
            prominence,
        })
    }
}

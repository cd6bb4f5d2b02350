//! What the index holds for one passport.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use mcp_passport_model::{Passport, Purl, Release, Status, hash};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Document;
use crate::words::{each_term, is_cjk, stem, windows};

/// What a key is the hash of.
#[derive(Clone, Copy)]
pub(crate) enum Space {
    /// A package's name, an alias or its purl.
    Name = 1,
    /// The stem of a search term.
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

/// How much a term counts by where it stands. The places are bits, so a term's weight is their sum.
pub(crate) mod weight {
    pub const NAME: u8 = 64;
    pub const PART_OF_NAME: u8 = 32;
    pub const KEYWORD: u8 = 16;
    pub const DESCRIPTION: u8 = 8;
    pub const TOOL_NAME: u8 = 4;
    pub const TOOL_TEXT: u8 = 1;
}

/// A passport made ready for an `IndexWriter`. Making one is most of the work, and can be done on
/// any thread.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub(super) name: String,
    #[serde(with = "serde_bytes")]
    pub(super) document: Vec<u8>,
    pub(super) keys: Vec<(u64, u8)>,
    pub(super) tools: u16,
    pub(super) prominence: u16,
}

#[derive(Default)]
struct Keys(Vec<(u64, u8)>);

impl Keys {
    fn add(&mut self, space: Space, text: &str) {
        self.0.push((space.key(text), 1));
    }

    fn terms(&mut self, text: &str, weight: u8) {
        each_term(text, |term| self.0.push((Space::Term.key(stem(term)), weight)));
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
        self.terms(&passport.package_name, weight::NAME);
        each_term(&passport.package_name, |word| {
            for length in (3..word.chars().count().min(16)).filter(|_| !word.starts_with(is_cjk)) {
                self.0.extend(
                    windows(word, length)
                        .map(|part| (Space::Term.key(stem(part)), weight::PART_OF_NAME)),
                );
            }
        });
        info.keywords
            .iter()
            .chain(&info.aliases)
            .chain(&info.display_name)
            .for_each(|text| self.terms(text, weight::KEYWORD));
        self.terms(info.description.as_deref().unwrap_or_default(), weight::DESCRIPTION);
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
        Self::of_folded(&passport, &folded, definitions.iter().map(|(id, text)| (&**id, &**text)))
    }

    /// For one who has the passport folded too, and each definition's id and text.
    pub fn of_folded<'a>(
        passport: &Passport,
        folded: &Passport,
        definitions: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self> {
        let mut keys = Keys::default();
        keys.names(passport);
        keys.hashes(passport);
        let shown = passport.latest_with_tools();
        for tool in shown.iter().flat_map(|release| &release.tools) {
            keys.terms(tool.name(), weight::TOOL_NAME);
            keys.terms(tool.description(), weight::TOOL_TEXT);
        }
        keys.0.sort_unstable();
        keys.0.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 |= later.1).is_some());
        let tools = shown
            .map_or(0, |release| release.default_tools().count())
            .try_into()
            .unwrap_or(u16::MAX);
        let prominence = prominence(passport);

        let definitions: BTreeMap<_, &RawValue> = definitions
            .map(|(id, text)| Ok((id, serde_json::from_str(text)?)))
            .collect::<Result<_>>()?;
        let text = serde_json::to_vec(&Document { passport: folded, definitions })?;
        let mut compressor = zstd::bulk::Compressor::new(3)?;
        compressor.include_checksum(true)?;
        Ok(Self {
            name: passport.package_name.clone(),
            document: compressor.compress(&text)?,
            keys: keys.0,
            tools,
            prominence,
        })
    }
}

/// Use breaks ties, and what is known not to be a server goes last.
fn prominence(passport: &Passport) -> u16 {
    let standing = match passport.latest().map(|latest| latest.status) {
        Some(Status::NotAServer) => 30,
        Some(status) if status.has_lists() => 100,
        _ => 80,
    };
    standing + passport.info.downloads.and_then(u64::checked_ilog2).unwrap_or(0) as u16
}

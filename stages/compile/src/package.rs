//! One package: a record for each of its releases, and the outline that planning goes by.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mcp_passport_model::hash::Hasher;
use mcp_passport_model::precedence::{Authority, Standing};
use mcp_passport_model::{Passport, Purl, launch, version};
use mcp_passport_store::snapshot::ReleaseRecord;
use mcp_passport_store::{ShortDigest, Timestamp};
use serde::{Deserialize, Serialize};

use crate::layers::Layer;
use crate::links;
use crate::supersede::supersede;

/// Their dates are a commit's or a build's, which the publisher's clock sets.
const SELF_DATED: [&str; 3] = ["github", "docker", "golang"];

pub struct Package {
    /// Its key in `passports.json.gz`.
    pub key: String,
    /// With every release in full.
    pub passport: Passport,
    /// The same releases in the same order, folded.
    pub records: Vec<ReleaseRecord>,
}

/// What the other packages' place in a snapshot depends on.
#[derive(Serialize, Deserialize)]
pub struct Outline {
    pub purl: String,
    /// As its highest version spells it.
    pub name: String,
    /// Of its records.
    pub digest: ShortDigest,
    /// Its releases and their tools, as a measure of the work that it is.
    pub weight: u64,
    /// A digest of each distinct tool id.
    pub tools: Vec<ShortDigest>,
    pub link_reasons: BTreeSet<ShortDigest>,
    /// The latest that a registry states.
    pub newest_date: Option<Timestamp>,
    /// It has a local input that could not be read, which every run looks at again.
    pub is_provisional: bool,
}

/// One record for each version, newest first. `layers` come oldest first.
pub fn settle(
    purl: &Purl,
    layers: impl Iterator<Item = Result<(Layer, ReleaseRecord)>>,
) -> Result<Vec<ReleaseRecord>> {
    let mut by_version = BTreeMap::new();
    for layer in layers {
        let (layer, record) = layer?;
        let key = record.release.version.clone();
        let record = match by_version.remove(&key) {
            Some(earlier) => supersede(earlier, record, layer.order())?,
            None => record,
        };
        by_version.insert(key, record);
    }
    let mut records: Vec<_> = by_version.into_values().collect();
    records.sort_by_cached_key(|record| {
        Reverse(version::sort_key(&purl.ecosystem, &record.release.version))
    });
    let name = name_of(&records);
    for ReleaseRecord { release, package, .. } in &mut records {
        for names in [&mut package.aliases, &mut package.sources_merged] {
            *names = Vec::from_iter(names.drain(..).collect::<BTreeSet<_>>());
        }
        if !release.info.imported {
            launch::set_connections(&purl.ecosystem, &name, release);
        }
    }
    Ok(records)
}

fn name_of(newest_first: &[ReleaseRecord]) -> String {
    newest_first.first().map(|record| record.package_name.clone()).unwrap_or_default()
}

impl Outline {
    pub fn new(purl: &str, records: &[ReleaseRecord]) -> Result<Self> {
        let mut hasher = Hasher::default();
        for record in records {
            hasher.update(serde_json::to_vec(record)?);
        }
        let releases = || records.iter().map(|record| &record.release);
        let tools = || releases().flat_map(|release| &release.tool_refs);
        let ids = BTreeSet::from_iter(tools().map(|tool| &*tool.tool_id));
        let is_self_dated = SELF_DATED.contains(&&*purl.parse::<Purl>()?.ecosystem);
        let dated = releases().filter(|release| !is_self_dated && !release.info.imported);
        let dates =
            dated.filter_map(|release| Timestamp::parse(release.info.release_date.as_ref()?));
        let is_unread = |Standing { was_read, authority, .. }| {
            !was_read && matches!(authority, Authority::WorkingCopy | Authority::LocalArchive)
        };
        Ok(Self {
            purl: purl.into(),
            name: name_of(records),
            digest: hasher.into(),
            weight: (records.len() + tools().count()) as u64,
            tools: ids.into_iter().map(ShortDigest::of).collect(),
            link_reasons: records.iter().filter_map(links::reason).collect(),
            newest_date: dates.max(),
            is_provisional: releases().map(Standing::of).any(is_unread),
        })
    }
}

//! The official registry's index, and the links between the places where one server is published.
//!
//! A shared name is never a reason for a link.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use mcp_passport_model::Purl;
use mcp_passport_model::precedence::Order;
use mcp_passport_model::secret::redact;
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::snapshot::{OfficialRow, ReleaseRecord, Snapshot, file_name};
use mcp_passport_store::work::{CRAWL, Registered};
use mcp_passport_store::{Layout, Shard, ShortDigest};

use crate::package::Outline;

/// More packages than this with one repository and toolset are copies of a template, not one
/// server.
const LARGEST_GROUP: usize = 12;

#[derive(Default)]
pub struct Links {
    /// By name and version.
    entries: BTreeMap<(String, String), Vec<OfficialRow>>,
}

/// By purl.
#[derive(Default)]
pub struct Connections {
    pub related: HashMap<String, BTreeSet<String>>,
    /// In the official registry.
    pub names: HashMap<String, BTreeSet<String>>,
}

/// Two packages are one server if they state one repository and have had the same toolset.
pub fn reason(ReleaseRecord { package, release, .. }: &ReleaseRecord) -> Option<ShortDigest> {
    let toolset = release.toolset_contract_hash.as_ref().filter(|_| release.is_folded())?;
    let repository = package.repository_url.as_ref()?;
    let place = repository.rsplit("://").next().unwrap_or(repository).trim_start_matches("git@");
    let place = place.trim_end_matches('/').trim_end_matches(".git").to_lowercase();
    Some(ShortDigest::of(&format!("{place} {toolset}")))
}

impl Links {
    pub fn read_snapshot(&mut self, snapshot: &Snapshot, shard: Shard, order: Order) -> Result<()> {
        if !snapshot.manifest.files.contains_key(&file_name::<OfficialRow>()) {
            return Ok(());
        }
        let mut entries = BTreeMap::<_, Vec<_>>::new();
        for row in snapshot.rows::<OfficialRow>()? {
            let row = row?;
            if shard.holds(&Purl::new("generic", &row.name).package()) {
                entries.entry((row.name.clone(), row.version.clone())).or_default().push(row);
            }
        }
        // As with a release, only what is known to be later lifts a withdrawal.
        let is_withdrawn = |rows: &Vec<OfficialRow>| rows.iter().any(|row| row.status != "active");
        entries.retain(|key, rows| {
            order == Order::Known
                || is_withdrawn(rows)
                || !self.entries.get(key).is_some_and(is_withdrawn)
        });
        self.entries.extend(entries);
        Ok(())
    }

    pub fn read_crawl(&mut self, layout: &Layout) -> Result<()> {
        for entry in Checkpoint::open(layout, CRAWL)?.rows::<Registered>()?.1 {
            let rows: Vec<OfficialRow> = entry?.index.parse()?;
            if let Some(key) = rows.first().map(|row| (row.name.clone(), row.version.clone())) {
                self.entries.insert(key, rows);
            }
        }
        Ok(())
    }

    /// Works out the links, once every entry has been added.
    pub fn connect(&self, packages: &[&Outline]) -> Connections {
        let mut connections = Connections::default();
        let mut groups = HashMap::<_, BTreeSet<_>>::new();
        for package in packages {
            for reason in &package.link_reasons {
                groups.entry(*reason).or_default().insert(&package.purl);
            }
        }
        let is_caseless =
            |purl: &&String| purl.starts_with("pkg:nuget/") || purl.starts_with("pkg:cargo/");
        let purls = packages.iter().map(|package| &package.purl);
        let spellings: HashMap<_, _> =
            purls.filter(is_caseless).map(|purl| (purl.to_lowercase(), purl)).collect();
        let rows = self.entries.values().flatten();
        for row in rows.filter(|row| row.kind == "package" && row.status != "deleted") {
            let purl = spellings.get(&row.target).copied().unwrap_or(&row.target);
            connections.names.entry(purl.clone()).or_default().insert(row.name.clone());
            groups.entry(ShortDigest::of(&row.name)).or_default().insert(purl);
        }
        for group in groups.values().filter(|group| (2..=LARGEST_GROUP).contains(&group.len())) {
            for purl in group {
                let others = group.iter().filter(|other| *other != purl).map(|it| it.to_string());
                connections.related.entry(purl.to_string()).or_default().extend(others);
            }
        }
        connections
    }

    pub fn into_index(self) -> impl Iterator<Item = OfficialRow> {
        let public = |text: Option<String>| text.map(|text| redact(&text).into());
        self.entries.into_values().flatten().map(move |row| OfficialRow {
            target: redact(&row.target).into(),
            description: public(row.description),
            repository_url: public(row.repository_url),
            ..row
        })
    }
}

//! The official registry's index, and the links between the places where one server is published.
//!
//! A shared name is never a reason for a link.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use mcp_passport_model::precedence::Order;
use mcp_passport_model::secret::redact;
use mcp_passport_model::{PackageInfo, Purl};
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::snapshot::{OfficialRow, ReleaseRecord, Snapshot, file_name};
use mcp_passport_store::work::{CRAWL, Registered};
use mcp_passport_store::{Layout, Shard, ShortDigest};

/// More packages than this with one repository and toolset are copies of a template, not one
/// server.
const LARGEST_GROUP: usize = 12;

#[derive(Default)]
pub struct Links {
    /// By name and version.
    entries: BTreeMap<(String, String), Vec<OfficialRow>>,
    /// The packages that share each reason for a link.
    groups: HashMap<ShortDigest, BTreeSet<String>>,
    related: HashMap<String, BTreeSet<String>>,
    official_names: HashMap<String, BTreeSet<String>>,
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

    /// Two packages are one server if they state one repository and have had the same toolset.
    pub fn add_release(
        &mut self,
        purl: &str,
        ReleaseRecord { package, release, .. }: &ReleaseRecord,
    ) {
        let toolset =
            release.toolset_contract_hash.as_ref().filter(|_| !release.tool_refs.is_empty());
        if let Some((repository, toolset)) = package.repository_url.as_ref().zip(toolset) {
            let place =
                repository.rsplit("://").next().unwrap_or(repository).trim_start_matches("git@");
            let place = place.trim_end_matches('/').trim_end_matches(".git").to_lowercase();
            self.groups
                .entry(ShortDigest::of(&format!("{place} {toolset}")))
                .or_default()
                .insert(purl.into());
        }
    }

    /// Works out the links, once every release and entry has been added.
    pub fn connect<'a>(&mut self, packages: impl Iterator<Item = &'a String>) {
        let is_caseless =
            |purl: &&String| purl.starts_with("pkg:nuget/") || purl.starts_with("pkg:cargo/");
        let spellings: HashMap<_, _> =
            packages.filter(is_caseless).map(|purl| (purl.to_lowercase(), purl)).collect();
        for row in self
            .entries
            .values()
            .flatten()
            .filter(|row| row.kind == "package" && row.status != "deleted")
        {
            let purl = spellings.get(&row.target).copied().unwrap_or(&row.target);
            self.official_names.entry(purl.clone()).or_default().insert(row.name.clone());
            self.groups.entry(ShortDigest::of(&row.name)).or_default().insert(purl.clone());
        }
        for group in std::mem::take(&mut self.groups)
            .into_values()
            .filter(|group| (2..=LARGEST_GROUP).contains(&group.len()))
        {
            for purl in &group {
                let others = group.iter().filter(|other| *other != purl).cloned();
                self.related.entry(purl.clone()).or_default().extend(others);
            }
        }
    }

    pub fn added_to(&mut self, purl: &str, info: PackageInfo) -> PackageInfo {
        let take = |lists: &mut HashMap<String, BTreeSet<String>>| {
            Vec::from_iter(lists.remove(purl).unwrap_or_default())
        };
        PackageInfo {
            related: take(&mut self.related),
            official_names: take(&mut self.official_names),
            ..info
        }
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

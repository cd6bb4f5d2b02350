//! The rows to publish, a package at a time in purl order. Only names and offsets are held in
//! memory.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result};
use mcp_passport_model::json::overlay;
use mcp_passport_model::purl::ECOSYSTEMS;
use mcp_passport_model::text::visible;
use mcp_passport_model::{
    Json, PackageInfo, Passport, Purl, Release, ReleaseInfo, Status, launch, version,
};
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::snapshot::{QuarantineRow, ReleaseRecord, Snapshot};
use mcp_passport_store::table::Row;
use mcp_passport_store::work::{CheckedRelease, Contract, Definition};
use mcp_passport_store::{
    Budget, JsonText, Layout, Run, Shard, Shelf, ShortDigest, Slot, Timestamp, say, table,
};

use crate::imports;
use crate::links::Links;

table! {
    struct EarlierRelease in "releases" {
        purl: String,
        record: JsonText,
    }

    struct EarlierTool in "tools" {
        tool_id: String,
        definition: JsonText,
    }
}

#[derive(Debug)]
pub struct OutOfTime;

impl fmt::Display for OutOfTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the run is out of time")
    }
}

impl std::error::Error for OutOfTime {}

pub struct Package {
    /// Its key in `passports.json.gz`.
    pub key: String,
    /// With every release in full.
    pub passport: Passport,
    /// The same releases in the same order, folded.
    pub records: Vec<ReleaseRecord>,
}

/// Where a package's releases lie on the shelf, the earlier snapshots' first.
struct Shelved {
    /// The highest version, and the name as it spells it.
    name: (version::SortKey, String),
    records: Vec<Slot>,
}

pub struct Dataset {
    budget: Budget,
    shelf: Shelf,
    packages: BTreeMap<String, Shelved>,
    /// The package that has each bare name as its key.
    name_owners: HashMap<ShortDigest, (usize, ShortDigest)>,
    /// Each definition by the bytes of its id, and whether a release uses it.
    tools: BTreeMap<[u8; 32], (Slot, bool)>,
    pub links: Links,
    pub quarantine: Vec<QuarantineRow>,
    pub newest_date: Option<Timestamp>,
}

impl Dataset {
    pub fn gather(run: &Run, accepted: &Checkpoint, earlier: &[&Snapshot]) -> Result<Self> {
        let budget = run.budget.clone();
        let shelf = Shelf::new(&run.layout.work())?;
        let (packages, name_owners, tools, links, quarantine, newest_date) = Default::default();
        let mut dataset =
            Self { budget, shelf, packages, name_owners, tools, links, quarantine, newest_date };
        for snapshot in earlier {
            // A shard takes its own part of another root's snapshot, and drops nothing of its own
            // root's.
            let shard =
                if snapshot.folder == run.layout.latest() { Shard::default() } else { run.shard };
            dataset.links.read_snapshot(snapshot, shard)?;
            for tool in snapshot.rows::<EarlierTool>()? {
                let tool = tool?;
                dataset.add_tool(&tool.tool_id, &tool.definition)?;
            }
            for release in snapshot.rows::<EarlierRelease>()? {
                let release = release?;
                if shard.holds(&release.purl) {
                    dataset.add_release(release.purl, &release.record.parse()?)?;
                }
            }
        }
        // The last snapshot's quarantine is this root's own, which the accepted rows state afresh.
        for snapshot in earlier
            .iter()
            .filter(|snapshot| snapshot.folder != run.layout.latest() || !accepted.exists())
        {
            dataset
                .quarantine
                .extend(snapshot.rows::<QuarantineRow>()?.collect::<Result<Vec<_>>>()?);
        }
        dataset.add_imports(&run.layout)?;
        dataset.add_accepted(accepted)?;
        dataset.links.read_crawl(&run.layout)?;
        dataset.links.connect(dataset.packages.keys());
        for (purl, shelved) in &dataset.packages {
            let rank = ECOSYSTEMS
                .iter()
                .position(|ecosystem| purl.starts_with(&format!("pkg:{ecosystem}/")));
            let claim = (rank.unwrap_or(ECOSYSTEMS.len()), ShortDigest::of(purl));
            let owner =
                dataset.name_owners.entry(ShortDigest::of(&shelved.name.1)).or_insert(claim);
            *owner = if claim.0 < owner.0 { claim } else { *owner };
        }
        Ok(dataset)
    }

    fn add_imports(&mut self, layout: &Layout) -> Result<()> {
        for (name, records) in imports::read(layout)? {
            match records {
                Ok((purl, records)) => {
                    for mut record in records {
                        record
                            .release
                            .fold()
                            .into_iter()
                            .try_for_each(|(id, text)| self.add_tool(&id, &JsonText(text)))?;
                        self.add_release(purl.package(), &record)?;
                    }
                }
                Err(error) => {
                    say!("note: quarantined {}: {}", visible(&name), visible(&error.to_string()));
                    self.quarantine.push(QuarantineRow {
                        subject: "imports".into(),
                        key: name,
                        reason: error.to_string(),
                    });
                }
            }
        }
        Ok(())
    }

    fn add_accepted(&mut self, accepted: &Checkpoint) -> Result<()> {
        for row in accepted.rows::<Definition>()?.1 {
            let row = row?;
            if !self.set_aside::<Definition>(&row.key, &row.quarantine_reason) {
                self.add_tool(&row.key, &row.definition)?;
            }
        }
        let mut contracts = HashMap::new();
        for row in accepted.rows::<Contract>()?.1 {
            let mut row = row?;
            self.keep_time()?;
            if self.set_aside::<Contract>(&row.key, &row.quarantine_reason) {
                row.record = JsonText::of(&Release::unknown(
                    Status::Failed,
                    "its contract is in quarantine",
                ));
            }
            contracts.insert(
                ShortDigest::of(&(row.key + &row.bundle)),
                self.shelf.put_bytes(row.record.0.as_bytes())?,
            );
        }
        for row in accepted.rows::<CheckedRelease>()?.1 {
            let row = row?;
            if self.set_aside::<CheckedRelease>(&row.key, &row.quarantine_reason) {
                continue;
            }
            let contract =
                row.bundle.and_then(|bundle| contracts.get(&ShortDigest::of(&(row.key + &bundle))));
            let found = match (contract, row.status) {
                (Some(slot), _) => self.shelf.get(*slot)?,
                (None, Some(status)) => Release::unknown(
                    serde_json::from_value(status.into())?,
                    row.reason.unwrap_or_default(),
                ),
                (None, None) => Release::unknown(Status::Pending, "it has not been analysed yet"),
            };
            let release = Release { version: row.version, info: row.release.parse()?, ..found };
            self.add_release(
                row.purl,
                &ReleaseRecord { package_name: row.name, package: row.package.parse()?, release },
            )?;
        }
        Ok(())
    }

    fn set_aside<R: Row>(&mut self, key: &str, reason: &Option<String>) -> bool {
        let row = |reason| QuarantineRow { subject: R::TABLE.into(), key: key.into(), reason };
        self.quarantine.extend(reason.clone().map(row));
        reason.is_some()
    }

    fn add_tool(&mut self, id: &str, definition: &JsonText) -> Result<()> {
        self.keep_time()?;
        if let Entry::Vacant(entry) = self.tools.entry(id_bytes(id)?) {
            entry.insert((self.shelf.put_bytes(definition.0.as_bytes())?, false));
        }
        Ok(())
    }

    fn add_release(&mut self, purl: String, record: &ReleaseRecord) -> Result<()> {
        self.keep_time()?;
        let name = (
            version::sort_key(&purl.parse::<Purl>()?.ecosystem, &record.release.version),
            record.package_name.clone(),
        );
        self.links.add_release(&purl, record);
        let shelved = self
            .packages
            .entry(purl)
            .or_insert_with(|| Shelved { name: name.clone(), records: Vec::new() });
        if name.0 >= shelved.name.0 {
            shelved.name = name;
        }
        shelved.records.push(self.shelf.put(record)?);
        Ok(())
    }

    fn keep_time(&self) -> Result<(), OutOfTime> {
        if self.budget.is_overdrawn() { Err(OutOfTime) } else { Ok(()) }
    }

    pub fn package_count(&self) -> usize {
        self.packages.len()
    }

    pub fn next_package(&mut self) -> Result<Option<Package>> {
        self.keep_time()?;
        let Some((purl_text, Shelved { name: (_, name), records: slots })) =
            self.packages.pop_first()
        else {
            return Ok(None);
        };
        let purl: Purl = purl_text.parse()?;
        let mut by_version = BTreeMap::new();
        for slot in slots {
            let record: ReleaseRecord = self.shelf.get(slot)?;
            let key = record.release.version.clone();
            let record = if let Some(earlier) = by_version.remove(&key) {
                supersede(earlier, record)?
            } else {
                record
            };
            by_version.insert(key, record);
        }
        let mut records: Vec<_> = by_version.into_values().collect();
        records.sort_by_cached_key(|record| {
            Reverse(version::sort_key(&purl.ecosystem, &record.release.version))
        });
        let mut definitions = HashMap::new();
        let mut releases = Vec::new();
        for ReleaseRecord { release, package, .. } in &mut records {
            for names in [&mut package.aliases, &mut package.sources_merged] {
                *names = Vec::from_iter(names.drain(..).collect::<BTreeSet<_>>());
            }
            if !release.info.imported {
                launch::set_connections(&purl.ecosystem, &name, release);
            }
            self.newest_date = self
                .newest_date
                .max(release.info.release_date.as_deref().and_then(Timestamp::parse));
            let mut whole = release.clone();
            whole.unfold(|id| self.definition(id, &mut definitions))?;
            releases.push(whole);
        }
        let owns_name = self.name_owners[&ShortDigest::of(&name)].1 == ShortDigest::of(&purl_text);
        let info = self.links.added_to(&purl_text, package_info(&records));
        let key = if owns_name && !name.starts_with("pkg:") { name.clone() } else { purl_text };
        Ok(Some(Package { key, passport: Passport::new(&purl, name, info, releases), records }))
    }

    fn definition(
        &mut self,
        id: &str,
        loaded: &mut HashMap<String, Arc<Json>>,
    ) -> Result<Arc<Json>> {
        if !loaded.contains_key(id) {
            let (slot, is_used) = self
                .tools
                .get_mut(&id_bytes(id)?)
                .with_context(|| format!("the tool {id} is missing"))?;
            *is_used = true;
            loaded.insert(id.to_owned(), Arc::new(self.shelf.get(*slot)?));
        }
        Ok(loaded[id].clone())
    }

    /// Visits the definitions that the packages used, in id order.
    pub fn for_each_tool(
        &mut self,
        mut visit: impl FnMut(String, JsonText) -> Result<()>,
    ) -> Result<()> {
        for (slot, _) in
            std::mem::take(&mut self.tools).into_values().filter(|(_, is_used)| *is_used)
        {
            self.keep_time()?;
            let text = String::from_utf8(self.shelf.get_bytes(slot)?)?;
            visit(mcp_passport_model::hash::sha256(&text), JsonText(text))?;
        }
        Ok(())
    }
}

fn id_bytes(id: &str) -> Result<[u8; 32]> {
    mcp_passport_model::hash::to_bytes(id).with_context(|| format!("{id:?} is not a tool id"))
}

/// What to publish when a release is known twice. Having no result yet never replaces a result.
fn supersede(earlier: ReleaseRecord, later: ReleaseRecord) -> Result<ReleaseRecord> {
    let standing = |release: &Release| match release.status {
        Status::Pending => 0,
        Status::Unavailable => 1,
        _ if release.info.imported => 2,
        _ => 3,
    };
    let old = &earlier.release.info;
    let new = &later.release.info;
    // A local tree may be edited, and a registry may offer a better file; neither is tampering.
    let is_fixed = old.artifact_file.is_some()
        || !matches!(old.artifact_kind.as_deref(), Some("tree" | "script"));
    let is_same_file = old
        .artifact_file
        .as_ref()
        .zip(new.artifact_file.as_ref())
        .is_none_or(|(old, new)| old == new);
    let is_replaced = old.artifact_kind == new.artifact_kind
        || (new.artifact_digest.is_none() && !new.other_digests.is_empty());
    let rival = old.artifact_digest.iter().filter(|_| is_fixed && is_same_file && is_replaced);
    let digests: BTreeSet<_> =
        rival.chain(&old.other_digests).chain(&new.other_digests).cloned().collect();
    let aliases = [&earlier.package.aliases[..], &later.package.aliases].concat();
    let mut record = if standing(&later.release) >= standing(&earlier.release) {
        later
    } else if new.artifact_digest.is_none() && !new.imported {
        // The registry's word on withdrawal holds, also when it is that there is none.
        let info = ReleaseInfo {
            withdrawn: new.withdrawn.clone(),
            withdrawn_as: new.withdrawn_as.clone(),
            ..overlay(old, new)?
        };
        let package = overlay(&earlier.package, &later.package)?;
        ReleaseRecord { package, release: Release { info, ..earlier.release }, ..earlier }
    } else {
        earlier
    };
    let info = &mut record.release.info;
    info.other_digests = digests
        .into_iter()
        .filter(|digest| Some(digest) != info.artifact_digest.as_ref())
        .collect();
    record.package.aliases = aliases;
    Ok(record)
}

/// The facts of the newest release that could be read, with the aliases and sources of all.
fn package_info(newest_first: &[ReleaseRecord]) -> PackageInfo {
    let was_read = |record: &&ReleaseRecord| record.release.server.analyzer_version.is_some();
    let newest = newest_first.iter().find(was_read).or(newest_first.first());
    let all = |names: fn(&PackageInfo) -> &Vec<String>| {
        Vec::from_iter(
            newest_first
                .iter()
                .flat_map(|record| names(&record.package))
                .cloned()
                .collect::<BTreeSet<_>>(),
        )
    };
    PackageInfo {
        aliases: all(|info| &info.aliases),
        sources_merged: all(|info| &info.sources_merged),
        ..newest.map(|record| record.package.clone()).unwrap_or_default()
    }
}

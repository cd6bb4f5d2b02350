//! The rows to publish, a package at a time in purl order. Only names and offsets are held in
//! memory.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result};
use mcp_passport_model::precedence::{Authority, Standing};
use mcp_passport_model::purl::ECOSYSTEMS;
use mcp_passport_model::{Json, Passport, Purl, launch, version};
use mcp_passport_store::snapshot::{QuarantineRow, ReleaseRecord};
use mcp_passport_store::{Budget, JsonText, Run, Shelf, ShortDigest, Slot, Timestamp};

use crate::claims::{self, Claim};
use crate::layers::Layer;
use crate::links::Links;
use crate::loss::Loss;
use crate::supersede::{package_info, supersede};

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

/// Where a package's releases lie on the shelf.
struct Shelved {
    /// The highest version, and the name as it spells it.
    name: (version::SortKey, String),
    records: Vec<(Layer, Slot)>,
}

pub struct Dataset {
    budget: Budget,
    shelf: Shelf,
    packages: BTreeMap<String, Shelved>,
    /// Records of local inputs whose place depends on all the others, by the purl that they claim.
    unsettled: BTreeMap<String, Vec<(Layer, Slot)>>,
    /// The last layer in which each local input gave a result.
    last_read: HashMap<ShortDigest, Layer>,
    /// The package that has each bare name as its key.
    name_owners: HashMap<ShortDigest, (usize, ShortDigest)>,
    /// Each definition by the bytes of its id, and whether a release uses it.
    tools: BTreeMap<[u8; 32], (Slot, bool)>,
    pub links: Links,
    pub quarantine: Vec<QuarantineRow>,
    pub newest_date: Option<Timestamp>,
}

impl Dataset {
    pub fn new(run: &Run) -> Result<Self> {
        Ok(Self {
            budget: run.budget.clone(),
            shelf: Shelf::new(&run.layout.work())?,
            packages: BTreeMap::new(),
            unsettled: BTreeMap::new(),
            last_read: HashMap::new(),
            name_owners: HashMap::new(),
            tools: BTreeMap::new(),
            links: Links::default(),
            quarantine: Vec::new(),
            newest_date: None,
        })
    }

    /// Places the local inputs and hands out the keys, once every record has been added.
    /// `was_visited` tells whether the working state speaks for a package's input.
    pub fn close(
        &mut self,
        loss: Option<&Loss>,
        was_visited: impl Fn(&str, &str) -> bool,
    ) -> Result<()> {
        for (purl, slots) in std::mem::take(&mut self.unsettled) {
            let mut copies = Vec::new();
            for (layer, slot) in slots {
                let record: ReleaseRecord = self.shelf.get(slot)?;
                let standing = Standing::of(&record.release);
                // That an input could not be read holds only until it is read again.
                let is_outdated = claims::input_of(&record).is_some_and(|input| {
                    self.last_read.get(&ShortDigest::of(input)).is_some_and(|last| *last > layer)
                        || layer == Layer::Latest && was_visited(&purl, input)
                });
                if !standing.was_read && is_outdated {
                    continue;
                }
                if standing.authority == Authority::WorkingCopy {
                    let had_name = loss.is_some_and(|loss| loss.had_name(&purl, &record.release));
                    copies.push(Claim { purl: purl.clone(), layer, record, had_name });
                } else {
                    self.shelve(purl.clone(), layer, &record)?;
                }
            }
            for Claim { purl, layer, record, .. } in claims::settle(copies, &self.standings(&purl)?)
            {
                self.shelve(purl, layer, &record)?;
            }
        }
        self.links.connect(self.packages.keys());
        for (purl, shelved) in &self.packages {
            let rank = ECOSYSTEMS
                .iter()
                .position(|ecosystem| purl.starts_with(&format!("pkg:{ecosystem}/")));
            let claim = (rank.unwrap_or(ECOSYSTEMS.len()), ShortDigest::of(purl));
            let owner = self.name_owners.entry(ShortDigest::of(&shelved.name.1)).or_insert(claim);
            *owner = if claim.0 < owner.0 { claim } else { *owner };
        }
        Ok(())
    }

    /// The version and standing of each record that a package has so far.
    fn standings(&mut self, purl: &str) -> Result<Vec<(String, Standing)>> {
        let slots = self.packages.get(purl).into_iter().flat_map(|shelved| &shelved.records);
        let standing = |(_, slot): &(Layer, Slot)| {
            let ReleaseRecord { release, .. } = self.shelf.get(*slot)?;
            Ok((release.version.clone(), Standing::of(&release)))
        };
        slots.map(standing).collect()
    }

    pub fn add_tool(&mut self, id: &str, definition: &JsonText) -> Result<()> {
        self.keep_time()?;
        if let Entry::Vacant(entry) = self.tools.entry(id_bytes(id)?) {
            entry.insert((self.shelf.put_bytes(definition.0.as_bytes())?, false));
        }
        Ok(())
    }

    pub fn add_release(
        &mut self,
        purl: String,
        layer: Layer,
        mut record: ReleaseRecord,
    ) -> Result<()> {
        self.keep_time()?;
        record.package.redact();
        record.release.redact();
        let Standing { was_read, authority, .. } = Standing::of(&record.release);
        if authority != Authority::WorkingCopy && (authority != Authority::LocalArchive || was_read)
        {
            return self.shelve(purl, layer, &record);
        }
        if let Some(input) = claims::input_of(&record).filter(|_| was_read) {
            let last = self.last_read.entry(ShortDigest::of(input)).or_insert(layer);
            *last = layer.max(*last);
        }
        self.unsettled.entry(purl).or_default().push((layer, self.shelf.put(&record)?));
        Ok(())
    }

    fn shelve(&mut self, purl: String, layer: Layer, record: &ReleaseRecord) -> Result<()> {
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
        shelved.records.push((layer, self.shelf.put(record)?));
        Ok(())
    }

    pub fn keep_time(&self) -> Result<(), OutOfTime> {
        if self.budget.is_overdrawn() { Err(OutOfTime) } else { Ok(()) }
    }

    pub fn package_count(&self) -> usize {
        self.packages.len()
    }

    pub fn next_package(&mut self) -> Result<Option<Package>> {
        self.keep_time()?;
        let Some((purl_text, Shelved { name: (_, name), records: mut slots })) =
            self.packages.pop_first()
        else {
            return Ok(None);
        };
        let purl: Purl = purl_text.parse()?;
        let mut by_version = BTreeMap::new();
        slots.sort_unstable();
        for (layer, slot) in slots {
            let record: ReleaseRecord = self.shelf.get(slot)?;
            let key = record.release.version.clone();
            let record = if let Some(earlier) = by_version.remove(&key) {
                supersede(earlier, record, layer.order())?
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

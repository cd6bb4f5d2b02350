//! The records of the packages that a run looks at.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use mcp_passport_model::precedence::{Authority, Standing};
use mcp_passport_store::snapshot::{QuarantineRow, ReleaseRecord};
use mcp_passport_store::{Run, ShortDigest};
use rayon::prelude::*;

use crate::batches::Position;
use crate::claims::{self, Claim};
use crate::clock::Clock;
use crate::earlier::Earlier;
use crate::gather::EarlierRelease;
use crate::layers::Layer;
use crate::links::Links;
use crate::loss::Loss;
use crate::package::{self, Outline};
use crate::records::{Records, Unparsed};

pub struct Dataset<'a> {
    clock: &'a Clock,
    earlier: Earlier<'a>,
    /// The blocks of `earlier` whose records have been added.
    recalled: HashSet<usize>,
    records: Records,
    packages: BTreeMap<String, Vec<(Layer, Position)>>,
    /// Records of local inputs whose place depends on all the others, by the purl that they claim.
    unsettled: BTreeMap<String, Vec<(Layer, Position)>>,
    /// The last layer in which each local input gave a result.
    last_read: HashMap<ShortDigest, Layer>,
    /// The definitions that no table has, by the digest of their id.
    pub imported_tools: HashMap<ShortDigest, String>,
    pub links: Links,
    pub quarantine: Vec<QuarantineRow>,
}

impl<'a> Dataset<'a> {
    pub fn new(run: &Run, clock: &'a Clock, earlier: Earlier<'a>) -> Result<Self> {
        let mut dataset = Self {
            clock,
            earlier,
            recalled: HashSet::new(),
            records: Records::new(&run.layout.work())?,
            packages: BTreeMap::new(),
            unsettled: BTreeMap::new(),
            last_read: HashMap::new(),
            imported_tools: HashMap::new(),
            links: Links::default(),
            quarantine: Vec::new(),
        };
        let mut provisional = earlier.outlines().filter(|(_, package)| package.is_provisional);
        provisional.try_for_each(|(_, package)| dataset.recall(&package.purl))?;
        Ok(dataset)
    }

    /// Adds what the last snapshot has of a package and of its neighbours, unless that is done.
    pub fn recall(&mut self, purl: &str) -> Result<()> {
        let Some(block) = self.earlier.block_of(purl).filter(|block| self.recalled.insert(*block))
        else {
            return Ok(());
        };
        self.earlier.rows(block)?.into_iter().try_for_each(|row| self.add_row(row, Layer::Latest))
    }

    pub fn add_row(&mut self, row: EarlierRelease, layer: Layer) -> Result<()> {
        let record = Unparsed::Record(row.record);
        match row.artifact_file {
            Some(_) => self.add_listed(row.purl, layer, &record),
            None => self.add_release(row.purl, layer, &record),
        }
    }

    /// Adds a record that is no local input's.
    pub fn add_listed(&mut self, purl: String, layer: Layer, record: &Unparsed) -> Result<()> {
        let position = self.put(&purl, record)?;
        self.packages.entry(purl).or_default().push((layer, position));
        Ok(())
    }

    pub fn add_release(&mut self, purl: String, layer: Layer, record: &Unparsed) -> Result<()> {
        let position = self.put(&purl, record)?;
        let record = self.records.get(position)?;
        let Standing { was_read, authority, .. } = Standing::of(&record.release);
        if authority != Authority::WorkingCopy && (authority != Authority::LocalArchive || was_read)
        {
            self.packages.entry(purl).or_default().push((layer, position));
            return Ok(());
        }
        if let Some(input) = claims::input_of(&record).filter(|_| was_read) {
            let last = self.last_read.entry(ShortDigest::of(input)).or_insert(layer);
            *last = layer.max(*last);
        }
        self.unsettled.entry(purl).or_default().push((layer, position));
        Ok(())
    }

    /// Places the local inputs, once every record has been added. `was_visited` tells whether the
    /// working state speaks for a package's input.
    pub fn place_local_inputs(
        &mut self,
        loss: Option<&Loss>,
        was_visited: impl Fn(&str, &str) -> bool,
    ) -> Result<()> {
        while let Some((purl, positions)) = self.unsettled.pop_first() {
            let mut copies = Vec::new();
            for (layer, position) in positions {
                let record = self.get(position)?;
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
                    self.packages.entry(purl.clone()).or_default().push((layer, position));
                }
            }
            for Claim { purl, layer, record, .. } in claims::settle(copies, &self.standings(&purl)?)
            {
                self.add_listed(purl, layer, &Unparsed::of(&record))?;
            }
        }
        Ok(())
    }

    /// The version and standing of each record that a package has so far.
    fn standings(&self, purl: &str) -> Result<Vec<(String, Standing)>> {
        let standing = |(_, position): &(Layer, Position)| {
            let release = &self.records.get(*position)?.release;
            Ok((release.version.clone(), Standing::of(release)))
        };
        self.packages.get(purl).into_iter().flatten().map(standing).collect()
    }

    /// The outlines of the packages that it has records of.
    pub fn survey(&self, run: &Run, loss: Option<&Loss>) -> Result<Vec<Outline>> {
        let outline = |(purl, _): (&String, _)| {
            let records = self.records(purl)?;
            loss.inspect(|loss| loss.make_good(purl, &records));
            Outline::new(purl, &records)
        };
        run.pool.install(|| self.packages.par_iter().map(outline).collect())
    }

    /// The outlines of the last snapshot's other packages.
    pub fn untouched(&self) -> Vec<&'a Outline> {
        let outlines = self.earlier.outlines();
        outlines.filter(|(block, _)| !self.recalled.contains(block)).map(|it| it.1).collect()
    }

    /// A package's settled records, newest first.
    pub fn records(&self, purl: &str) -> Result<Vec<ReleaseRecord>> {
        self.clock.check()?;
        let mut positions = self.packages.get(purl).cloned().unwrap_or_default();
        positions.sort_unstable();
        let layers =
            positions.into_iter().map(|(layer, position)| Ok((layer, self.get(position)?)));
        package::settle(&purl.parse()?, layers)
    }

    /// What belongs to no one package. The records' file goes.
    pub fn into_rest(self) -> (Links, Vec<QuarantineRow>) {
        (self.links, self.quarantine)
    }

    /// Sets a record aside, after what the last snapshot has of its package.
    fn put(&mut self, purl: &str, record: &Unparsed) -> Result<Position> {
        self.recall(purl)?;
        self.clock.check()?;
        self.records.put(record)
    }

    fn get(&self, position: Position) -> Result<ReleaseRecord> {
        self.records.get(position).map(Arc::unwrap_or_clone)
    }
}

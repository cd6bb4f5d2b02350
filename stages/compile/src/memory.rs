//! What `compile` remembers of its last run. A row that it has published is in the snapshot, and
//! must not be laid again over what a merge has brought since.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;
use mcp_passport_store::checkpoint::{Batch, Checkpoint, CheckpointWriter, Inputs, Stamps};
use mcp_passport_store::snapshot::folder::Lineage;
use mcp_passport_store::snapshot::{Manifest, Snapshot};
use mcp_passport_store::work::{COMPILE, CRAWL};
use mcp_passport_store::{Layout, Run, table};

use crate::clock::Clock;

const PUBLISHED: &str = "dataset_version";
const MILLISECONDS: &str = "milliseconds";
const MERGES: &str = "merges";
const REPORTS: &str = "reports";
const ROW_COUNTS: &str = "row_counts";
const HAS_STALLED: &str = "has_stalled";
const MERGES_KEPT: usize = 100;

table! {
    struct ReleaseStamp in "releases" {
        key: String,
        input: String,
    }

    struct ContractStamp in "contracts" {
        key: String,
        input: String,
    }
}

/// How long the last compile took, for planning a time budget.
pub fn last_duration(layout: &Layout) -> Result<Duration> {
    let milliseconds = Checkpoint::open(layout, COMPILE)?.cursor(MILLISECONDS).as_u64();
    Ok(Duration::from_millis(milliseconds.unwrap_or_default()))
}

pub struct Memory {
    own: Checkpoint,
    crawl_digest: String,
    /// The root's snapshot is the one that was published last, or was built on it.
    is_in_latest: bool,
    /// The versions that each merge took in, oldest first.
    pub merges: Vec<Vec<String>>,
    published: OnceLock<Published>,
}

/// The accepted rows that the root's snapshot has taken in.
#[derive(Default)]
pub struct Published {
    pub releases: Stamps,
    pub contracts: Stamps,
    pub crawl: bool,
}

impl Memory {
    pub fn open(run: &Run) -> Result<Self> {
        let own = Checkpoint::open(&run.layout, COMPILE)?;
        let versions = own.cursor(PUBLISHED).as_str().zip(run.previous.snapshot.as_ref());
        let is_in_latest = versions.is_some_and(|(published, Snapshot { manifest, .. })| {
            published == manifest.dataset_version
                || Lineage::read(&run.layout.snapshots())
                    .leads(published, &manifest.dataset_version)
        });
        let merges = serde_json::from_value(own.cursor(MERGES).clone()).ok();
        Ok(Self {
            crawl_digest: Checkpoint::open(&run.layout, CRAWL)?.digest(),
            merges: merges.filter(|_| is_in_latest).unwrap_or_default(),
            is_in_latest,
            published: OnceLock::new(),
            own,
        })
    }

    pub fn crawl_digest(&self) -> &str {
        &self.crawl_digest
    }

    /// Whether the time budget has proved too short for what cannot be resumed.
    pub fn has_stalled(&self) -> bool {
        *self.own.cursor(HAS_STALLED) == true
    }

    pub fn has_published(&self, version: &str) -> bool {
        *self.own.cursor(PUBLISHED) == version
    }

    /// Of the snapshot that it published last.
    pub fn row_counts(&self) -> BTreeMap<String, u64> {
        serde_json::from_value(self.own.cursor(ROW_COUNTS).clone()).unwrap_or_default()
    }

    /// Whether a run with these inputs would write what is there.
    pub fn is_current(&self, inputs: &Inputs, version: &str, reports: &str) -> bool {
        self.own.is_finished_for(inputs)
            && self.has_published(version)
            && *self.own.cursor(REPORTS) == reports
    }

    pub fn published(&self) -> Result<&Published> {
        if let Some(published) = self.published.get() {
            return Ok(published);
        }
        let published = self.read_published()?;
        Ok(self.published.get_or_init(|| published))
    }

    fn read_published(&self) -> Result<Published> {
        if !self.is_in_latest {
            return Ok(Published::default());
        }
        Ok(Published {
            releases: self.own.stamps::<ReleaseStamp>()?,
            contracts: self.own.stamps::<ContractStamp>()?,
            crawl: *self.own.cursor(CRAWL) == self.crawl_digest,
        })
    }

    /// An attempt that was cut short asks for more time than it had.
    pub fn save_attempt(self, inputs: Inputs, clock: &Clock) -> Result<()> {
        let writer = CheckpointWriter::new(self.own, inputs);
        writer.append(|batch| {
            batch.set_cursor(MILLISECONDS, 2 * clock.started.elapsed().as_millis() as u64);
            batch.set_cursor(HAS_STALLED, clock.has_stalled());
            Ok(())
        })?;
        writer.close(false).map(drop)
    }

    pub fn save(mut self, inputs: Inputs, done: &Compiled) -> Result<()> {
        let published = self.published.take().map_or_else(|| self.read_published(), Ok)?;
        let merged = done.merged.iter().map(|it| it.manifest.dataset_version.clone());
        self.merges.extend((!done.merged.is_empty()).then(|| merged.collect()));
        let merges = self.merges.split_off(self.merges.len().saturating_sub(MERGES_KEPT));
        let writer = CheckpointWriter::new(self.own, inputs);
        writer.append(|batch| {
            if !self.is_in_latest {
                batch.clear::<ReleaseStamp>();
                batch.clear::<ContractStamp>();
            }
            add_stamps(batch, done.accepted, &published)?;
            batch.set_cursor(MILLISECONDS, done.spent.as_millis() as u64);
            batch.set_cursor(HAS_STALLED, false);
            batch.set_cursor(PUBLISHED, done.manifest.dataset_version.as_str());
            batch.set_cursor(ROW_COUNTS, serde_json::to_value(&done.manifest.row_counts)?);
            batch.set_cursor(REPORTS, done.reports.as_str());
            batch.set_cursor(CRAWL, self.crawl_digest.as_str());
            batch.set_cursor(MERGES, merges);
            Ok(())
        })?;
        writer.close(true).map(drop)
    }
}

/// A run that published.
pub struct Compiled<'a> {
    pub manifest: &'a Manifest,
    pub accepted: &'a Checkpoint,
    pub merged: &'a [Snapshot],
    /// The reports' revision.
    pub reports: String,
    pub spent: Duration,
}

fn add_stamps(batch: &mut Batch, accepted: &Checkpoint, published: &Published) -> Result<()> {
    for row in accepted.rows::<ReleaseStamp>()?.1 {
        let row = row?;
        if !published.releases.is_fresh(&row.key, &row.input) {
            batch.push(row)?;
        }
    }
    for row in accepted.rows::<ContractStamp>()?.1 {
        let row = row?;
        if !published.contracts.is_fresh(&row.key, &row.input) {
            batch.push(row)?;
        }
    }
    Ok(())
}

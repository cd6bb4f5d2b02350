//! Where records wait between gathering, planning and rendering.
//!
//! All go to a temporary file. Those that are read first also stay in memory, so a run of ordinary
//! size parses each record once.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use mcp_passport_model::{Release, ReleaseInfo};
use mcp_passport_store::snapshot::ReleaseRecord;
use mcp_passport_store::work::CheckedRelease;
use mcp_passport_store::{JsonText, Shelf, Slot};
use serde::{Deserialize, Serialize};

/// The most that stays in memory, counted as text.
const MOST_PARSED_BYTES: usize = 16 << 20;

/// A record as it came. It is parsed on a worker, unless its place depends on what it says.
#[derive(Serialize, Deserialize)]
pub enum Unparsed {
    Record(JsonText),
    /// With its contract, a folded `Release`.
    Accepted(Box<CheckedRelease>, JsonText),
}

impl Unparsed {
    pub fn of(record: &ReleaseRecord) -> Self {
        Self::Record(JsonText::of(record))
    }

    pub fn parse(&self) -> Result<ReleaseRecord> {
        let mut record: ReleaseRecord = match self {
            Self::Record(record) => record.parse()?,
            Self::Accepted(row, contract) => ReleaseRecord {
                package_name: row.name.clone(),
                package: row.package.parse()?,
                release: Release {
                    version: row.version.clone(),
                    info: row.release.parse::<ReleaseInfo>()?,
                    ..contract.parse()?
                },
                code_sketch: row.code_sketch.clone(),
                manifest_purl: row.manifest_purl.clone(),
            },
        };
        record.package.redact();
        record.release.redact();
        Ok(record)
    }
}

pub struct Records(Mutex<Kept>);

struct Kept {
    shelf: Shelf,
    compressor: zstd::bulk::Compressor<'static>,
    parsed: BTreeMap<Slot, Arc<ReleaseRecord>>,
    parsed_bytes: usize,
}

impl Records {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self(Mutex::new(Kept {
            shelf: Shelf::new(folder)?,
            compressor: zstd::bulk::Compressor::new(1)?,
            parsed: BTreeMap::new(),
            parsed_bytes: 0,
        })))
    }

    pub fn put(&self, record: &Unparsed) -> Result<Slot> {
        let mut kept = self.lock();
        let bytes = kept.compressor.compress(&postcard::to_stdvec(record)?)?;
        kept.shelf.put_bytes(&bytes)
    }

    pub fn get(&self, slot: Slot) -> Result<Arc<ReleaseRecord>> {
        if let Some(record) = self.lock().parsed.get(&slot) {
            return Ok(record.clone());
        }
        let compressed = self.lock().shelf.get_bytes(slot)?;
        let bytes = zstd::decode_all(&*compressed)?;
        let record = Arc::new(postcard::from_bytes::<Unparsed>(&bytes)?.parse()?);
        let mut kept = self.lock();
        if kept.parsed_bytes + bytes.len() <= MOST_PARSED_BYTES {
            kept.parsed_bytes += bytes.len();
            kept.parsed.insert(slot, record.clone());
        }
        Ok(record)
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! Where records wait between gathering, planning and rendering.
//!
//! All go to a temporary file. Those that are read first also stay in memory, so a run of ordinary
//! size parses each record once.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use mcp_passport_model::{Release, ReleaseInfo};
use mcp_passport_store::snapshot::ReleaseRecord;
use mcp_passport_store::work::CheckedRelease;
use mcp_passport_store::{JsonText, ShortDigest};
use serde::{Deserialize, Serialize};

use crate::batches::{Batches, Position};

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
    batches: Batches,
    /// Shards repeat nearly every record of the last snapshot, and one copy is enough.
    published: HashMap<ShortDigest, Position>,
    parsed: BTreeMap<Position, Arc<ReleaseRecord>>,
    parsed_bytes: usize,
}

impl Records {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self(Mutex::new(Kept {
            batches: Batches::new(folder)?,
            published: HashMap::new(),
            parsed: BTreeMap::new(),
            parsed_bytes: 0,
        })))
    }

    pub fn put(&self, record: &Unparsed) -> Result<Position> {
        let mut kept = self.lock();
        let digest = match record {
            Unparsed::Record(text) => Some(ShortDigest::of(&text.0)),
            Unparsed::Accepted(..) => None,
        };
        if let Some(position) = digest.and_then(|digest| kept.published.get(&digest)) {
            return Ok(*position);
        }
        let position = kept.batches.put(&postcard::to_stdvec(record)?)?;
        kept.published.extend(digest.map(|digest| (digest, position)));
        Ok(position)
    }

    pub fn get(&self, position: Position) -> Result<Arc<ReleaseRecord>> {
        if let Some(record) = self.lock().parsed.get(&position) {
            return Ok(record.clone());
        }
        let bytes = self.lock().batches.get(position)?;
        let record = Arc::new(postcard::from_bytes::<Unparsed>(&bytes)?.parse()?);
        let mut kept = self.lock();
        if kept.parsed_bytes + bytes.len() <= MOST_PARSED_BYTES {
            kept.parsed_bytes += bytes.len();
            kept.parsed.insert(position, record.clone());
        }
        Ok(record)
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! The vectors that one model has computed, by the hash of their text. They serve every catalog.
//!
//! The file only grows. A record is a `u64` key, a packed vector, and the CRC-32 of both.

use std::fs::{self, File};
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use mcp_passport_embedding::{Model, Vector};
use rustc_hash::FxHashMap;

use crate::cache_folder;

pub(super) type Key = u64;

const KEY_BYTES: usize = size_of::<Key>();
const CHECKSUM_BYTES: usize = size_of::<u32>();

pub(super) fn key_of(text: &str) -> Key {
    twox_hash::XxHash64::oneshot(0, text.as_bytes())
}

pub(super) struct Vectors {
    path: PathBuf,
    record_bytes: usize,
}

impl Vectors {
    pub fn open(model: &Model) -> Result<Self> {
        let cache = cache_folder().context("there is no cache folder; set MCP_PASSPORT_CACHE")?;
        let folder = cache.join("vectors");
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(Self {
            path: folder.join(format!("{:016x}", model.digest())),
            record_bytes: KEY_BYTES + model.dimensions() + CHECKSUM_BYTES,
        })
    }

    /// The cosine of each sound record with a query.
    pub fn cosines(&self, query: &Vector) -> Result<FxHashMap<Key, f32>> {
        let mut cosines = FxHashMap::default();
        if !self.path.exists() {
            return Ok(cosines);
        }
        let file = File::open(&self.path);
        let file = file.with_context(|| format!("cannot read {}", self.path.display()))?;
        let mut reader = BufReader::with_capacity(1 << 18, file);
        let mut record = vec![0; self.record_bytes];
        while reader.read_exact(&mut record).is_ok() {
            let (content, checksum) = record.split_at(self.record_bytes - CHECKSUM_BYTES);
            if crc32fast::hash(content).to_le_bytes() == checksum
                && let Some((key, packed)) = content.split_first_chunk()
            {
                cosines.insert(Key::from_le_bytes(*key), query.cosine(packed));
            }
        }
        Ok(cosines)
    }

    pub fn add(&self, vectors: impl Iterator<Item = (Key, Vector)>) -> Result<()> {
        let mut records = Vec::new();
        for (key, vector) in vectors {
            let content = [&key.to_le_bytes()[..], &vector.packed()].concat();
            records.extend(&content);
            records.extend(crc32fast::hash(&content).to_le_bytes());
        }
        self.append(&records).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Writes over a record that was cut short.
    fn append(&self, records: &[u8]) -> std::io::Result<()> {
        let mut file = File::options().write(true).create(true).truncate(false).open(&self.path)?;
        file.lock()?;
        let length = file.metadata()?.len();
        file.seek(SeekFrom::Start(length - length % self.record_bytes as u64))?;
        file.write_all(records)
    }
}

//! Records set aside in a temporary file, so that a stage can sort or join them with only their
//! slots in memory.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    offset: u64,
    length: u64,
}

/// The file has no name, so even a killed process leaves nothing behind.
pub struct Shelf {
    file: BufWriter<File>,
    length: u64,
    is_at_end: bool,
}

impl Shelf {
    pub fn new(folder: &Path) -> Result<Self> {
        let file = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        let file =
            file.with_context(|| format!("cannot make a temporary file in {}", folder.display()))?;
        Ok(Self { file: BufWriter::with_capacity(1 << 16, file), length: 0, is_at_end: true })
    }

    pub fn put(&mut self, record: &impl Serialize) -> Result<Slot> {
        self.put_bytes(&serde_json::to_vec(record)?)
    }

    pub fn put_bytes(&mut self, bytes: &[u8]) -> Result<Slot> {
        if !std::mem::replace(&mut self.is_at_end, true) {
            self.file.seek(SeekFrom::End(0))?;
        }
        self.file.write_all(bytes).context("cannot write a temporary file")?;
        let slot = Slot { offset: self.length, length: bytes.len() as u64 };
        self.length += slot.length;
        Ok(slot)
    }

    pub fn get<T: DeserializeOwned>(&mut self, slot: Slot) -> Result<T> {
        Ok(serde_json::from_slice(&self.get_bytes(slot)?)?)
    }

    pub fn get_bytes(&mut self, slot: Slot) -> Result<Vec<u8>> {
        let mut bytes = vec![0; usize::try_from(slot.length)?];
        self.is_at_end = false;
        self.file.seek(SeekFrom::Start(slot.offset)).context("cannot write a temporary file")?;
        self.file.get_mut().read_exact(&mut bytes).context("cannot read a temporary file")?;
        Ok(bytes)
    }
}

//! Many short entries in a temporary file. They are compressed in batches, so reading them in about
//! the order that they came in is quickest.

use std::collections::VecDeque;
use std::path::Path;

use anyhow::Result;
use mcp_passport_store::{Shelf, Slot};

const BATCH_BYTES: usize = 64 << 10;
/// Enough for each worker to have its own, and some for entries that many use.
const RECENT_BATCHES: usize = 32;

/// A later entry has a greater one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    batch: u32,
    start: u32,
    end: u32,
}

pub struct Batches {
    shelf: Shelf,
    full: Vec<Slot>,
    /// The batch that is being filled.
    open: Vec<u8>,
    recent: VecDeque<(u32, Vec<u8>)>,
}

impl Batches {
    pub fn new(folder: &Path) -> Result<Self> {
        let (full, open, recent) = Default::default();
        Ok(Self { shelf: Shelf::new(folder)?, full, open, recent })
    }

    pub fn put(&mut self, entry: &[u8]) -> Result<Position> {
        if self.open.len() >= BATCH_BYTES {
            let compressed = zstd::bulk::compress(&self.open, 1)?;
            self.full.push(self.shelf.put_bytes(&compressed)?);
            self.open.clear();
        }
        let start = self.open.len() as u32;
        self.open.extend_from_slice(entry);
        Ok(Position { batch: self.full.len() as u32, start, end: self.open.len().try_into()? })
    }

    pub fn get(&mut self, Position { batch, start, end }: Position) -> Result<Vec<u8>> {
        let part = |bytes: &[u8]| bytes[start as usize..end as usize].to_vec();
        let Some(slot) = self.full.get(batch as usize) else { return Ok(part(&self.open)) };
        if let Some((_, bytes)) = self.recent.iter().find(|(number, _)| *number == batch) {
            return Ok(part(bytes));
        }
        let bytes = zstd::decode_all(&*self.shelf.get_bytes(*slot)?)?;
        self.recent.truncate(RECENT_BATCHES - 1);
        self.recent.push_front((batch, bytes));
        Ok(part(&self.recent[0].1))
    }
}

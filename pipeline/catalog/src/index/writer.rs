//! Writes an index. Postings wait on disk in 256 parts, and only one part is ever sorted in memory.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use mcp_passport_store::Shelf;

use super::{Entry, KEY_BYTES, MAGIC, SLOT_BYTES, Trailer};

const PART_BITS: u32 = 8;
const PART_BUFFER_BYTES: usize = 48 << 10;
const POSTINGS_PER_BUCKET: u64 = 128;

#[derive(Default)]
struct Part {
    shelved: Vec<mcp_passport_store::Slot>,
    buffer: Vec<u8>,
}

pub struct IndexWriter<W> {
    out: W,
    written: u64,
    document_table: Vec<u8>,
    shelf: Shelf,
    parts: Vec<Part>,
    postings: u64,
    pub(super) trailer: Trailer,
}

impl<W: Write> IndexWriter<W> {
    /// `out` should be buffered. `scratch` is a folder for a temporary file.
    pub fn new(out: W, scratch: &Path) -> Result<Self> {
        let parts = std::iter::repeat_with(Part::default).take(1 << PART_BITS).collect();
        Ok(Self {
            out,
            written: 0,
            document_table: Vec::new(),
            shelf: Shelf::new(scratch)?,
            parts,
            postings: 0,
            trailer: Trailer::default(),
        })
    }

    pub fn add(&mut self, entry: &Entry) -> Result<()> {
        let package = self.add_document(entry)?;
        for &[key @ .., weight] in entry.keys.as_chunks::<9>().0 {
            self.add_posting(u64::from_le_bytes(key), package, weight)?;
        }
        Ok(())
    }

    /// Returns the package's number.
    pub(super) fn add_document(&mut self, entry: &Entry) -> Result<u32> {
        let package = (self.document_table.len() / SLOT_BYTES) as u32;
        ensure!(package < 1 << 24, "an index holds at most {} packages", 1 << 24);
        self.document_table.extend(self.written.to_le_bytes());
        self.document_table.extend(u32::try_from(entry.document.len())?.to_le_bytes());
        self.document_table.extend(u32::try_from(entry.name.len())?.to_le_bytes());
        self.document_table
            .extend([entry.tools, entry.prominence].into_iter().flat_map(u16::to_le_bytes));
        self.write(entry.name.as_bytes())?;
        self.write(&entry.document)?;
        Ok(package)
    }

    pub(super) fn add_posting(&mut self, key: u64, package: u32, weight: u8) -> Result<()> {
        let part = &mut self.parts[(key >> (64 - PART_BITS)) as usize];
        part.buffer.extend(key.to_le_bytes());
        part.buffer.extend((package << 8 | u32::from(weight)).to_le_bytes());
        if part.buffer.len() >= PART_BUFFER_BYTES {
            part.shelved.push(self.shelf.put_bytes(&part.buffer)?);
            part.buffer.clear();
        }
        self.postings += 1;
        Ok(())
    }

    /// Writes all but the trailer, unless that is done, and shows where it went.
    pub fn write_postings(&mut self) -> Result<&W> {
        if self.parts.is_empty() {
            return Ok(&self.out);
        }
        let bucket_bits = (self.postings / POSTINGS_PER_BUCKET).max(1 << PART_BITS).ilog2();
        let mut directory = vec![0; KEY_BYTES << bucket_bits];
        for part in std::mem::take(&mut self.parts) {
            let mut bytes = part.buffer;
            for slot in part.shelved {
                bytes.extend(self.shelf.get_bytes(slot)?);
            }
            let mut postings = Vec::from_iter(bytes.as_chunks().0.iter().map(posting));
            postings.sort_unstable();
            let bucket_of = |posting: &(u64, u32)| (posting.0 >> (64 - bucket_bits)) as usize;
            for bucket in postings.chunk_by(|a, b| bucket_of(a) == bucket_of(b)) {
                let place = &mut directory[bucket_of(&bucket[0]) * KEY_BYTES..][..KEY_BYTES];
                place[..8].copy_from_slice(&self.written.to_le_bytes());
                place[8..].copy_from_slice(&self.write_bucket(bucket)?.to_le_bytes());
            }
        }
        let document_table = std::mem::take(&mut self.document_table);
        self.trailer.packages = document_table.len() / SLOT_BYTES;
        self.trailer.bucket_bits = bucket_bits;
        self.trailer.directory = self.written;
        self.write(&directory)?;
        self.trailer.document_table = self.written;
        self.write(&document_table)?;
        Ok(&self.out)
    }

    /// Ends a cached index. `revision` and `skipped` describe its source.
    pub fn finish(mut self, revision: u64, skipped: Vec<String>) -> Result<W> {
        self.write_postings()?;
        let trailer = serde_json::to_vec(&Trailer { revision, skipped, ..self.trailer })?;
        for section in [&trailer, &u32::try_from(trailer.len())?.to_le_bytes()[..], MAGIC] {
            self.out.write_all(section)?;
        }
        self.out.flush()?;
        Ok(self.out)
    }

    /// Ends a snapshot's index.
    pub fn finish_as(mut self, dataset_version: &str) -> Result<W> {
        self.trailer.dataset_version = Some(dataset_version.into());
        self.finish(0, Vec::new())
    }

    /// Returns how many keys it has.
    fn write_bucket(&mut self, postings: &[(u64, u32)]) -> Result<u32> {
        let mut bytes = Vec::with_capacity(postings.len() * (KEY_BYTES + 4));
        let mut keys = 0;
        let mut end = 0;
        for same_key in postings.chunk_by(|a, b| a.0 == b.0) {
            keys += 1;
            end += same_key.len() as u32;
            bytes.extend(same_key[0].0.to_le_bytes());
            bytes.extend(end.to_le_bytes());
        }
        bytes.extend(postings.iter().flat_map(|(_, posting)| posting.to_le_bytes()));
        self.write(&bytes)?;
        Ok(keys)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.written += bytes.len() as u64;
        Ok(self.out.write_all(bytes)?)
    }
}

fn posting(&[key @ .., a, b, c, d]: &[u8; KEY_BYTES]) -> (u64, u32) {
    (u64::from_le_bytes(key), u32::from_le_bytes([a, b, c, d]))
}

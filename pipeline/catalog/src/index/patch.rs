//! A patch: an index of only the packages that changed, which says where the others are in the one
//! before. Applied to that, it gives the next index byte for byte.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Catalog, Entry, IndexWriter, KEY_BYTES, Posting, damaged, number};

/// A document ends in a checksum of what it holds.
const CHECKSUM_BYTES: usize = 4;

/// Packages that follow each other in the next index.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Run {
    /// The first one's place in the earlier index. Absent for the patch's own.
    from: Option<usize>,
    count: usize,
}

/// Documents that agree in these are taken to be equal. Whoever applies a patch checks the result's
/// SHA-256.
type Fingerprint = (String, usize, Vec<u8>);

pub struct PatchWriter<W> {
    earlier: HashMap<Fingerprint, usize>,
    changed: IndexWriter<W>,
    runs: Vec<Run>,
}

impl<W: Write> PatchWriter<W> {
    pub fn new(earlier: &Catalog, out: W, scratch: &Path) -> Result<Self> {
        let fingerprint = |package: usize| {
            let slot = earlier.slots[package];
            let end = slot.offset + u64::from(slot.name_length) + u64::from(slot.length);
            let checksum =
                earlier.read(end.saturating_sub(CHECKSUM_BYTES as u64), CHECKSUM_BYTES as u64)?;
            Ok(((earlier.name(package)?, slot.length as usize, checksum), package))
        };
        let earlier = (0..earlier.len()).map(fingerprint).collect::<Result<_>>()?;
        Ok(Self { earlier, changed: IndexWriter::new(out, scratch)?, runs: Vec::new() })
    }

    /// Takes every package of the next index, in order.
    pub fn add(&mut self, entry: &Entry) -> Result<()> {
        let Entry { name, document, .. } = entry;
        let checksum = document[document.len() - CHECKSUM_BYTES..].to_vec();
        let from = self.earlier.remove(&(name.clone(), document.len(), checksum));
        match self.runs.last_mut() {
            Some(run) if run.from.map(|first| first + run.count) == from => run.count += 1,
            _ => self.runs.push(Run { from, count: 1 }),
        }
        if from.is_none() { self.changed.add(entry) } else { Ok(()) }
    }

    pub fn finish(mut self, dataset_version: &str) -> Result<W> {
        self.changed.trailer.runs = Some(self.runs);
        self.changed.finish_as(dataset_version)
    }
}

impl Catalog {
    /// Writes the index that follows this one. `scratch` is a folder for a temporary file.
    pub fn patched<W: Write>(&self, patch: &Self, out: W, scratch: &Path) -> Result<W> {
        let runs = patch.trailer.runs.as_ref().zip(patch.trailer.dataset_version.as_ref());
        let (runs, dataset_version) = runs.context("it is not a patch")?;
        let mut next = IndexWriter::new(out, scratch)?;
        let mut sources = [self, patch].map(|index| (index, vec![None; index.len()]));
        let mut changed = 0;
        for Run { from, count } in runs {
            let (index, places) = &mut sources[usize::from(from.is_none())];
            let first = from.unwrap_or(changed);
            for package in first..first.saturating_add(*count) {
                let place = places.get_mut(package).filter(|place| place.is_none());
                let place = place.context("the patch is for another index")?;
                *place = Some(next.add_document(&index.entry_without_keys(package)?)?);
            }
            changed += if from.is_none() { *count } else { 0 };
        }
        for (index, places) in sources {
            index.each_posting(|key, posting| match places.get(posting.package()) {
                Some(Some(package)) => next.add_posting(key, *package, posting.weight()),
                _ => Ok(()),
            })?;
        }
        next.finish_as(dataset_version)
    }

    fn entry_without_keys(&self, package: usize) -> Result<Entry> {
        let slot = self.slots[package];
        let start = slot.offset.saturating_add(slot.name_length.into());
        Ok(Entry {
            name: self.name(package)?,
            document: self.read(start, slot.length.into())?,
            keys: Vec::new(),
            tools: slot.tools,
            prominence: slot.prominence,
        })
    }

    fn each_posting(&self, mut visit: impl FnMut(u64, Posting) -> Result<()>) -> Result<()> {
        let directory_bytes = (KEY_BYTES as u64) << self.trailer.bucket_bits;
        for place in self.read(self.trailer.directory, directory_bytes)?.chunks_exact(KEY_BYTES) {
            let offset = number(&place[..8]);
            let keys = self.read(offset, number(&place[8..]) * KEY_BYTES as u64)?;
            let count = keys.last_chunk::<4>().map_or(0, |end| number(end));
            let postings = self.read(offset + keys.len() as u64, count * 4)?;
            let mut start = 0;
            for key in keys.chunks_exact(KEY_BYTES) {
                let end = number(&key[8..]) as usize;
                let own = postings.as_chunks().0.get(start..end);
                for posting in own.with_context(|| damaged(&self.path))? {
                    visit(number(&key[..8]), Posting(u32::from_le_bytes(*posting)))?;
                }
                start = end;
            }
        }
        Ok(())
    }
}

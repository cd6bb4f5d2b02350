//! The index: one file from which a look-up reads a few kilobytes, however large the dataset.
//!
//! | Section | Content |
//! |---|---|
//! | Documents | For each package, its name and then its passport as one zstd frame |
//! | Buckets | For each: its keys in order, each a `u64` and the `u32` end of its postings; then the postings, `u32` each |
//! | Directory | For each bucket, its `u64` offset and `u32` number of keys |
//! | Document table | For each package, a [`Slot`] |
//! | Trailer | A [`Trailer`] as JSON, its `u32` length, and the magic bytes |
//!
//! A key is a 64-bit hash whose top bits pick its bucket. Numbers are little-endian.

mod entry;
mod patch;
mod writer;

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use mcp_passport_model::{Json, Passport};
use serde::{Deserialize, Serialize};

pub use entry::Entry;
pub(crate) use entry::Space;
pub use patch::PatchWriter;
pub use writer::IndexWriter;

/// The index's name in a snapshot.
pub const FILE_NAME: &str = "catalog.idx";
/// Ends in the version of the layout and of the terms. An index with another is built again from
/// its source.
const MAGIC: &[u8; 8] = b"MCPPIDX2";
/// The same layout with other terms. Its passports are read, to be indexed again.
const EARLIER_MAGIC: &[u8; 8] = b"MCPPIDX1";
const KEY_BYTES: usize = 12;
const SLOT_BYTES: usize = 20;

#[derive(Debug, Default, Serialize, Deserialize)]
struct Trailer {
    packages: usize,
    bucket_bits: u32,
    directory: u64,
    document_table: u64,
    /// The `source::revision` of what a cached index was built from.
    revision: u64,
    /// Files that held no readable passport, each with why.
    skipped: Vec<String>,
    /// For a snapshot's index.
    dataset_version: Option<String>,
    /// For a patch.
    runs: Option<Vec<patch::Run>>,
}

/// Where a package's document is, and what ranking needs to know without reading it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    offset: u64,
    length: u32,
    name_length: u32,
    /// Default tools of its latest release.
    pub tools: u16,
    /// A factor for its search score, in hundredths.
    pub prominence: u16,
}

/// A package, and how strongly a key belongs to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Posting(u32);

impl Posting {
    pub fn package(self) -> usize {
        (self.0 >> 8) as usize
    }

    pub fn weight(self) -> u8 {
        self.0 as u8
    }
}

/// A passport with each distinct tool definition once.
#[derive(Serialize, Deserialize)]
struct Document<P, D> {
    passport: P,
    definitions: D,
}

/// An open index.
pub struct Catalog {
    file: Mutex<File>,
    length: u64,
    path: PathBuf,
    trailer: Trailer,
    pub(crate) slots: Vec<Slot>,
    /// Known when the catalog is a snapshot.
    pub dataset_version: Option<String>,
    pub(crate) snapshot_folder: Option<PathBuf>,
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

fn damaged(path: &Path) -> String {
    format!(
        "the index {} is damaged; run sync, update or build-index to replace it",
        path.display()
    )
}

fn read_at(
    mut file: &File,
    path: &Path,
    file_length: u64,
    offset: u64,
    length: u64,
) -> Result<Vec<u8>> {
    ensure!(offset.checked_add(length).is_some_and(|end| end <= file_length), damaged(path));
    let mut bytes = vec![0; length as usize];
    file.seek(SeekFrom::Start(offset))
        .and_then(|_| file.read_exact(&mut bytes))
        .with_context(|| damaged(path))?;
    Ok(bytes)
}

impl Catalog {
    pub fn from_index(file: File, path: &Path) -> Result<Self> {
        Self::ending_in(MAGIC, file, path)
    }

    /// The passports in an index of an earlier release, if the file is one.
    pub(crate) fn earlier_passports(path: &Path) -> Option<impl Iterator<Item = Result<Passport>>> {
        let index = Self::ending_in(EARLIER_MAGIC, File::open(path).ok()?, path).ok()?;
        Some((0..index.len()).map(move |package| index.passport(package)))
    }

    fn ending_in(magic: &[u8; 8], file: File, path: &Path) -> Result<Self> {
        let length = file.metadata()?.len();
        let read = |offset, count| read_at(&file, path, length, offset, count);
        let end = read(length.saturating_sub(12), 12)?;
        ensure!(end[4..] == *magic, "it is not an index that this release reads");
        let trailer_length = number(&end[..4]);
        let trailer: Trailer = serde_json::from_slice(&read(
            (length - 12).saturating_sub(trailer_length),
            trailer_length,
        )?)?;
        ensure!((1..=32).contains(&trailer.bucket_bits), damaged(path));
        let table = read(
            trailer.document_table,
            (trailer.packages as u64).saturating_mul(SLOT_BYTES as u64),
        )?;
        let slot = |bytes: &[u8]| Slot {
            offset: number(&bytes[..8]),
            length: number(&bytes[8..12]) as u32,
            name_length: number(&bytes[12..16]) as u32,
            tools: number(&bytes[16..18]) as u16,
            prominence: number(&bytes[18..]) as u16,
        };
        let slots = table.chunks_exact(SLOT_BYTES).map(slot).collect();
        Ok(Self {
            file: file.into(),
            length,
            path: path.into(),
            dataset_version: trailer.dataset_version.clone(),
            trailer,
            slots,
            snapshot_folder: None,
        })
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The files of its source that held no readable passport, each with why.
    pub fn skipped(&self) -> &[String] {
        &self.trailer.skipped
    }

    pub(crate) fn revision(&self) -> u64 {
        self.trailer.revision
    }

    /// Differs between any two indexes of one place.
    pub(crate) fn identity(&self) -> u64 {
        let Trailer { revision, dataset_version, .. } = &self.trailer;
        let version = dataset_version.as_deref().unwrap_or_default();
        twox_hash::XxHash64::oneshot(revision ^ self.length, version.as_bytes())
    }

    /// Where it is. That stays the same from one snapshot to the next.
    pub(crate) fn place(&self) -> &Path {
        self.snapshot_folder.as_deref().and_then(Path::parent).unwrap_or(&self.path)
    }

    /// Every passport, one at a time.
    pub fn passports(&self) -> impl Iterator<Item = Result<Passport>> {
        (0..self.len()).map(|package| self.passport(package))
    }

    pub(crate) fn name(&self, package: usize) -> Result<String> {
        let slot = self.slots[package];
        String::from_utf8(self.read(slot.offset, slot.name_length.into())?)
            .with_context(|| damaged(&self.path))
    }

    pub(crate) fn passport(&self, package: usize) -> Result<Passport> {
        let slot = self.slots[package];
        let frame =
            self.read(slot.offset.saturating_add(slot.name_length.into()), slot.length.into())?;
        let mut text = String::new();
        zstd::Decoder::with_buffer(&frame[..])?
            .take(1 << 30)
            .read_to_string(&mut text)
            .with_context(|| damaged(&self.path))?;
        let Document::<Passport, HashMap<String, Json>> { mut passport, definitions } =
            serde_json::from_str(&text).with_context(|| damaged(&self.path))?;
        let definitions: HashMap<_, _> =
            definitions.into_iter().map(|(id, tool)| (id, Arc::new(tool))).collect();
        // A source may itself have listed some releases by hash alone.
        for release in &mut passport.versions {
            if release.tool_refs.iter().all(|tool| definitions.contains_key(&tool.tool_id)) {
                release.unfold(|id| {
                    definitions.get(id).cloned().with_context(|| damaged(&self.path))
                })?;
            }
        }
        Ok(passport)
    }

    /// In package order. A hash may rarely collide, so callers check what matters against the
    /// passport.
    pub(crate) fn postings(&self, space: Space, text: &str) -> Result<Vec<Posting>> {
        let key = space.key(text);
        let bucket = key >> (64 - self.trailer.bucket_bits);
        let place = self.read(
            self.trailer.directory.saturating_add(bucket * KEY_BYTES as u64),
            KEY_BYTES as u64,
        )?;
        let offset = number(&place[..8]);
        let keys_length = number(&place[8..]) * KEY_BYTES as u64;
        let keys = self.read(offset, keys_length)?;
        let (keys, _) = keys.as_chunks::<KEY_BYTES>();
        let Ok(at) = keys.binary_search_by_key(&key, |entry| number(&entry[..8])) else {
            return Ok(Vec::new());
        };
        let start = at.checked_sub(1).map_or(0, |before| number(&keys[before][8..]));
        let bytes = self.read(
            offset + keys_length + start * 4,
            number(&keys[at][8..]).saturating_sub(start) * 4,
        )?;
        let postings: Vec<_> =
            bytes.as_chunks().0.iter().map(|bytes| Posting(u32::from_le_bytes(*bytes))).collect();
        ensure!(postings.iter().all(|posting| posting.package() < self.len()), damaged(&self.path));
        Ok(postings)
    }

    fn read(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        read_at(
            &self.file.lock().unwrap_or_else(PoisonError::into_inner),
            &self.path,
            self.length,
            offset,
            length,
        )
    }
}

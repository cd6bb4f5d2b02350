//! Source bundles: the files of one release that analysis needs, zstd-compressed and named by their
//! content.
//!
//! A bundle is a run of fields, each a little-endian `u32` length and that many bytes:
//! the ecosystem, the name, the version, then each file's path and contents in path order.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use mcp_passport_model::hash::{self, Hasher};

use crate::Layout;
use crate::durable::TEMPORARY_EXTENSION;

/// A bundle is written once and read about once, so speed matters more than size.
const LEVEL: i32 = -1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bundle {
    pub ecosystem: String,
    pub name: String,
    pub version: String,
    pub files: BTreeMap<String, Arc<[u8]>>,
}

impl Bundle {
    pub fn digest(&self) -> String {
        let mut hasher = Hasher::default();
        self.write_fields(&mut hasher).expect("hashing cannot fail");
        hasher.finish()
    }

    pub fn compress(&self, out: impl Write) -> io::Result<()> {
        let mut encoder = zstd::Encoder::new(out, LEVEL)?;
        encoder.include_checksum(true)?;
        self.write_fields(&mut encoder)?;
        encoder.finish()?.flush()
    }

    pub fn decompress(compressed: &[u8]) -> io::Result<Self> {
        let mut source = BufReader::new(zstd::Decoder::with_buffer(compressed)?);
        let ecosystem = read_text(&mut source)?;
        let name = read_text(&mut source)?;
        let version = read_text(&mut source)?;
        let mut files = BTreeMap::new();
        while !source.fill_buf()?.is_empty() {
            files.insert(read_text(&mut source)?, read_field(&mut source)?);
        }
        Ok(Self { ecosystem, name, version, files })
    }

    fn write_fields(&self, out: &mut impl Write) -> io::Result<()> {
        let header = [&self.ecosystem, &self.name, &self.version].map(String::as_bytes);
        let files = self.files.iter().flat_map(|(path, contents)| [path.as_bytes(), contents]);
        header.into_iter().chain(files).try_for_each(|field| {
            out.write_all(&u32::try_from(field.len()).map_err(io::Error::other)?.to_le_bytes())?;
            out.write_all(field)
        })
    }
}

fn read_field(source: &mut impl Read) -> io::Result<Arc<[u8]>> {
    let mut length = [0; 4];
    source.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > 256 << 20 {
        return Err(io::Error::other("a field is longer than any file that is kept"));
    }
    let mut field: Arc<[u8]> = std::iter::repeat_n(0, length).collect();
    source.read_exact(Arc::make_mut(&mut field))?;
    Ok(field)
}

fn read_text(source: &mut impl Read) -> io::Result<String> {
    String::from_utf8(read_field(source)?.to_vec()).map_err(io::Error::other)
}

/// The bundles on disk. They are not synced one by one: a reader discards one that a power cut
/// damaged, and `fetch` makes it again. The same goes for one that was emptied to make room.
pub struct Bundles(PathBuf);

impl Bundles {
    pub fn open(layout: &Layout) -> Self {
        Self(layout.work().join("bundles"))
    }

    /// Stores a bundle unless it is there already, and returns its digest.
    pub fn put(&self, bundle: &Bundle) -> Result<String> {
        let digest = bundle.digest();
        let path = self.path(&digest);
        let write = || -> io::Result<()> {
            fs::create_dir_all(path.parent().unwrap_or(&self.0))?;
            let mut file = tempfile::Builder::new()
                .suffix(&format!(".{TEMPORARY_EXTENSION}"))
                .make_in(&self.0, |path| fs::File::create_new(path))?;
            bundle.compress(file.as_file_mut())?;
            file.persist(&path)?;
            Ok(())
        };
        if self.size(&digest).unwrap_or_default() == 0 {
            write().with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(digest)
    }

    pub fn contains(&self, digest: &str) -> bool {
        self.path(digest).exists()
    }

    /// A bundle's compressed bytes, if it is there.
    pub fn read(&self, digest: &str) -> Option<Vec<u8>> {
        fs::read(self.path(digest)).ok()
    }

    /// Tells whether that is news: it is not for one that was emptied.
    pub fn discard(&self, digest: &str) -> bool {
        let was_emptied = self.size(digest) == Some(0);
        _ = fs::remove_file(self.path(digest));
        !was_emptied
    }

    /// Empties a bundle, which counts as there until something reads it. Tells how large it was.
    pub fn release(&self, digest: &str) -> u64 {
        let size = self.size(digest).filter(|size| *size > 0);
        size.filter(|_| fs::write(self.path(digest), []).is_ok()).unwrap_or_default()
    }

    /// Removes every bundle but those to keep.
    pub fn retain(&self, keeps: impl Fn(&str) -> bool) {
        let list = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        for file in list(self.0.clone()).flat_map(|folder| list(folder.path())) {
            let name = file.file_name();
            let digest = format!("sha256:{}", name.to_string_lossy().trim_end_matches(".zst"));
            if hash::is_well_formed(&digest) && file.path() == self.path(&digest) && !keeps(&digest)
            {
                _ = fs::remove_file(file.path());
            }
        }
    }

    fn size(&self, digest: &str) -> Option<u64> {
        self.path(digest).metadata().ok().map(|about| about.len())
    }

    /// Removes what a killed run was in the middle of writing.
    pub fn sweep(&self) {
        for path in fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| entry.path())
        {
            if path.extension().is_some_and(|extension| extension == TEMPORARY_EXTENSION) {
                _ = fs::remove_file(path);
            }
        }
    }

    fn path(&self, digest: &str) -> PathBuf {
        let hex: String =
            digest.trim_start_matches("sha256:").chars().filter(char::is_ascii_hexdigit).collect();
        self.0.join(hex.get(..2).unwrap_or_default()).join(format!("{hex}.zst"))
    }
}

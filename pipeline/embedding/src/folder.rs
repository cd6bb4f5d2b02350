//! Reads a model's files, and keeps a digest of all that it has read.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use twox_hash::XxHash64;

/// The largest BERT models take 1.4 GB.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

pub struct Folder<'a> {
    path: &'a Path,
    digest: u64,
}

impl<'a> Folder<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, digest: 0 }
    }

    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub fn bytes(&mut self, name: &str) -> Result<Vec<u8>> {
        let path = self.path.join(name);
        let failure = || format!("cannot read {name}");
        let length = path.metadata().with_context(failure)?.len();
        ensure!(length <= MAX_FILE_BYTES, "{name} is larger than {} GiB", MAX_FILE_BYTES >> 30);
        let bytes = fs::read(path).with_context(failure)?;
        self.digest = XxHash64::oneshot(self.digest, &bytes);
        Ok(bytes)
    }

    pub fn json<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        let bytes = self.bytes(name)?;
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        serde_json::from_slice(text).with_context(|| format!("{name} is not that of a BERT model"))
    }

    pub fn optional_json<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        self.path.join(name).exists().then(|| self.json(name)).transpose()
    }
}

//! Files that appear whole or not at all: write, sync, rename.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mcp_passport_model::hash::Hasher;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// One that no other program's file has.
pub const TEMPORARY_EXTENSION: &str = "mcp-passport-tmp";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileDigest {
    /// In hex, as `sha256sum` prints it.
    pub sha256: String,
    pub bytes: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
}

impl FileDigest {
    pub fn of_file(path: &Path) -> Result<Self> {
        let mut hasher = Hasher::default();
        let bytes = File::open(path)
            .and_then(|file| io::copy(&mut BufReader::with_capacity(1 << 16, file), &mut hasher));
        Ok(Self::new(hasher, bytes.with_context(|| format!("cannot read {}", path.display()))?))
    }

    /// Fails unless the file has this digest.
    pub fn check(&self, path: &Path) -> Result<()> {
        ensure!(
            Self::of_file(path)?.sha256 == self.sha256,
            "{} does not match its manifest",
            path.display()
        );
        Ok(())
    }

    fn new(hasher: Hasher, bytes: u64) -> Self {
        Self { sha256: hasher.finish().split_off("sha256:".len()), bytes, rows: None }
    }
}

/// A file being written beside its final name. Dropped without `commit`, it leaves nothing behind.
pub struct Replacement {
    path: PathBuf,
    temporary: PathBuf,
    file: BufWriter<File>,
}

impl Replacement {
    pub fn create(path: &Path) -> Result<Self> {
        let temporary = path.with_added_extension(TEMPORARY_EXTENSION);
        let file = fs::create_dir_all(parent(path)).and_then(|()| File::create(&temporary));
        let file = BufWriter::with_capacity(
            1 << 16,
            file.with_context(|| format!("cannot write {}", path.display()))?,
        );
        Ok(Self { path: path.into(), temporary, file })
    }

    pub fn commit(mut self) -> Result<()> {
        (self.file.flush())
            .and_then(|()| self.file.get_ref().sync_data())
            .and_then(|()| fs::rename(&self.temporary, &self.path))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.temporary);
    }
}

/// A [`Replacement`] whose digest is wanted.
pub struct PendingFile {
    file: Replacement,
    hasher: Hasher,
    bytes: u64,
}

impl PendingFile {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { file: Replacement::create(path)?, hasher: Hasher::default(), bytes: 0 })
    }

    /// Of what has been written so far.
    pub fn digest(&self) -> FileDigest {
        FileDigest::new(self.hasher.clone(), self.bytes)
    }

    pub fn commit(self) -> Result<FileDigest> {
        let digest = self.digest();
        self.file.commit().map(|()| digest)
    }
}

impl Write for PendingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<FileDigest> {
    let mut file = PendingFile::create(path)?;
    file.write_all(bytes).with_context(|| format!("cannot write {}", path.display()))?;
    file.commit()
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<FileDigest> {
    write(path, format!("{}\n", serde_json::to_string_pretty(value)?).as_bytes())
}

/// A JSON file's value, if the file exists.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let value = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        bytes => bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
    };
    value.map(Some).with_context(|| format!("cannot read {}", path.display()))
}

/// Makes the renames in a folder last through a power cut. Not every platform can.
pub fn sync_folder(folder: &Path) {
    _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// Removes a folder and its contents, if it exists.
pub fn remove_folder(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot remove {}", folder.display())),
    }
}

/// Moves a folder's contents into another. Files of the same name are replaced, and the rest stay.
pub fn move_into(source: &Path, target: &Path) -> Result<()> {
    if !source.is_dir() || !target.is_dir() {
        return fs::rename(source, target)
            .with_context(|| format!("cannot write {}", target.display()));
    }
    for entry in fs::read_dir(source)? {
        let name = entry?.file_name();
        move_into(&source.join(&name), &target.join(name))?;
    }
    Ok(fs::remove_dir(source)?)
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

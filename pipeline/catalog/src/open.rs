//! Finding a catalog, and indexing one that came without an index.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mcp_passport_model::advisory::Advisory;
use mcp_passport_model::{Passport, Purl, hash};
use mcp_passport_store::advisories;
use mcp_passport_store::snapshot::{AdvisoryRecordRow, MANIFEST, PASSPORTS, Snapshot, file_name};
use rayon::prelude::*;

use crate::index::{self, Entry, IndexWriter};
use crate::{Catalog, source};

/// The default folder of loose passports.
pub const IMPORT_FOLDER: &str = "data/fingerprints";
const BATCH: usize = 128;

/// Where downloads, indexes and validation results are kept.
pub fn cache_folder() -> Option<PathBuf> {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
    variable("MCP_PASSPORT_CACHE").or_else(|| {
        Some(shared.or_else(|| Some(variable("HOME")?.join(".cache")))?.join("mcp-passport"))
    })
}

/// The file in the cache that belongs to a path.
pub(crate) fn cache_file(kind: &str, path: &Path) -> Option<PathBuf> {
    let digest = hash::sha256(path.canonicalize().ok()?.as_os_str().as_encoded_bytes());
    Some(cache_folder()?.join(kind).join(&digest["sha256:".len()..][..32]))
}

/// The catalog that a command uses unless told: the current folder's own, else the one that
/// `update` downloaded.
pub fn default_location() -> Option<PathBuf> {
    let downloaded = cache_folder().map(|cache| cache.join("snapshots/latest"));
    ["snapshots/latest", IMPORT_FOLDER, PASSPORTS]
        .map(PathBuf::from)
        .into_iter()
        .chain(downloaded)
        .find(|path| path.exists())
}

fn snapshot_folder(path: &Path) -> Option<PathBuf> {
    let folders = [path.into(), path.join("latest"), path.join("snapshots/latest")];
    let has_data =
        |folder: &Path| [PASSPORTS, index::FILE_NAME].iter().any(|it| folder.join(it).exists());
    folders.into_iter().find(|folder| folder.join(MANIFEST).exists() && has_data(folder))
}

/// The files that make up the catalog at a path.
pub fn files(path: &Path) -> Vec<PathBuf> {
    if let Some(folder) = snapshot_folder(path) {
        return fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    }
    let passports = source::files(path).into_iter().flatten().map(|(file, _)| file);
    passports.chain([path.join(PASSPORTS), path.into()]).filter(|file| file.is_file()).collect()
}

impl Catalog {
    /// Opens a snapshot folder, the root that holds one, a file of passports, a folder of them, or
    /// an index file.
    /// What has no index gets one in the cache, which serves until a file's time or size changes.
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(path.exists(), "there is no catalog at {}", path.display());
        let Some(folder) = snapshot_folder(path) else {
            let bare = path.join(PASSPORTS);
            return Self::stored(path)
                .map_or_else(|| Self::cached(if bare.exists() { &bare } else { path }), Ok);
        };
        let dataset_version =
            Snapshot::open(&folder)?.map(|snapshot| snapshot.manifest.dataset_version);
        let compiled = Self::stored(&folder.join(index::FILE_NAME));
        let source = if folder.join(PASSPORTS).exists() { PASSPORTS } else { index::FILE_NAME };
        let mut catalog = compiled.map_or_else(|| Self::cached(&folder.join(source)), Ok)?;
        catalog.dataset_version = dataset_version;
        catalog.snapshot_folder = Some(folder);
        Ok(catalog)
    }

    /// Those of a package, in the catalog or not; `None` if they were not checked.
    pub fn advisories(&self, purl: &Purl) -> Result<Option<Vec<Advisory>>> {
        let Some(folder) = &self.snapshot_folder else { return Ok(None) };
        advisories::look_up(&folder.join(file_name::<AdvisoryRecordRow>()), purl)
    }

    /// The index in a file, if it is one that this release reads.
    pub fn stored(index: &Path) -> Option<Self> {
        Self::from_index(File::open(index).ok().filter(|_| index.is_file())?, index).ok()
    }

    fn cached(path: &Path) -> Result<Self> {
        let stored = cache_file("indexes", path).and_then(|file| Self::stored(&file));
        match stored {
            Some(catalog) if catalog.revision() == source::revision(path)? => Ok(catalog),
            _ => Self::build(path, None),
        }
    }

    /// Indexes a file or folder of passports into `output`, or else into the cache.
    /// Where the cache cannot be written, the index lasts as long as this value.
    pub fn build(path: &Path, output: Option<&Path>) -> Result<Self> {
        let create = |file: &Path| {
            let folder = file
                .parent()
                .filter(|folder| !folder.as_os_str().is_empty())
                .unwrap_or(Path::new("."));
            fs::create_dir_all(folder)?;
            tempfile::Builder::new().make_in(folder, |path| {
                File::options().read(true).write(true).create_new(true).open(path)
            })
        };
        let (temporary, target) = match (
            output,
            cache_file("indexes", path).and_then(|file| Some((create(&file).ok()?, file))),
        ) {
            (Some(file), _) => (
                create(file).with_context(|| format!("cannot write {}", file.display()))?,
                Some(file.into()),
            ),
            (None, Some((temporary, file))) => (temporary, Some(file)),
            (None, None) => {
                (tempfile::NamedTempFile::new().context("cannot make a temporary file")?, None)
            }
        };
        let scratch = temporary.path().parent().unwrap_or(Path::new("."));
        write_index(
            path,
            IndexWriter::new(BufWriter::with_capacity(1 << 18, temporary.as_file()), scratch)?,
        )?;
        let Some(target) = target else { return Self::from_index(temporary.into_file(), path) };
        let file = temporary
            .persist(&target)
            .with_context(|| format!("cannot write {}", target.display()))?;
        Self::from_index(file, &target)
    }
}

fn write_index(path: &Path, mut writer: IndexWriter<impl Write>) -> Result<()> {
    let revision = source::revision(path)?;
    let mut skipped = Vec::new();
    if path.is_dir() {
        for files in source::files(path)?.chunks(BATCH) {
            let entries: Vec<_> = files
                .par_iter()
                .map(|(file, _)| source::read_passport(file).and_then(Entry::new))
                .collect();
            for (entry, (file, _)) in entries.into_iter().zip(files) {
                match entry {
                    Ok(entry) => writer.add(&entry)?,
                    Err(error) => skipped.push(format!(
                        "{}: {error}",
                        file.strip_prefix(path).unwrap_or(file).display()
                    )),
                }
            }
        }
    } else {
        let mut batch = Vec::new();
        let mut flush = |batch: &mut Vec<Passport>| {
            batch
                .par_drain(..)
                .map(Entry::new)
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(|entry| writer.add(&entry?))
        };
        let mut take = |passport| {
            batch.push(passport);
            if batch.len() < BATCH { Ok(()) } else { flush(&mut batch) }
        };
        match Catalog::earlier_passports(path) {
            Some(mut passports) => passports.try_for_each(|passport| take(passport?))?,
            None => source::each_in_file(path, &mut take)?,
        }
        flush(&mut batch)?;
    }
    writer.finish(revision, skipped).map(drop)
}

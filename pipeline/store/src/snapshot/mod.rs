//! A published snapshot: its manifest, and how it is opened and put in place.

mod tables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub use tables::*;

use crate::durable::{self, FileDigest};
use crate::table;
use crate::table::Row;

/// Rises only when a key or column is removed or changes meaning. Additions keep it.
pub const FORMAT_VERSION: u32 = 1;
pub const MANIFEST: &str = "manifest.json";
pub const PASSPORTS: &str = "passports.json.gz";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// The newest release date in the data, and a digest of the files.
    pub dataset_version: String,
    pub format_version: u32,
    pub passport_schema_version: String,
    pub hash_recipe_version: u32,
    /// By table.
    pub row_counts: BTreeMap<String, u64>,
    /// How many releases have each status.
    pub statuses: BTreeMap<String, u64>,
    pub files: BTreeMap<String, FileDigest>,
}

/// A snapshot folder.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub folder: PathBuf,
    pub manifest: Manifest,
}

impl Snapshot {
    /// The snapshot in a folder, if the folder has a manifest.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        let Some(manifest) = durable::read_json::<Manifest>(&folder.join(MANIFEST))? else {
            return Ok(None);
        };
        manifest
            .check()
            .with_context(|| format!("cannot use the snapshot in {}", folder.display()))?;
        Ok(Some(Self { folder: folder.into(), manifest }))
    }

    /// Checks every file against the manifest.
    pub fn verify(&self) -> Result<()> {
        self.manifest
            .files
            .iter()
            .try_for_each(|(name, digest)| digest.check(&self.folder.join(name)))
    }

    pub fn rows<R: Row>(&self) -> Result<impl Iterator<Item = Result<R>> + Send + use<R>> {
        table::read(&self.folder.join(file_name::<R>()))
    }
}

impl Manifest {
    /// Whether this release reads the format, and the names are safe to use as paths.
    pub fn check(&self) -> Result<()> {
        let is_plain = |name: &String| {
            name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        };
        ensure!(
            self.format_version <= FORMAT_VERSION,
            "it has format version {}, and this release reads up to {FORMAT_VERSION}; upgrade mcp-passport",
            self.format_version
        );
        ensure!(self.files.contains_key(PASSPORTS), "its manifest lists no {PASSPORTS}");
        ensure!(
            self.files.keys().chain([&self.dataset_version]).all(is_plain),
            "its manifest holds an unsafe name"
        );
        Ok(())
    }
}

pub fn file_name<R: Row>() -> String {
    format!("{}.parquet", R::TABLE)
}

/// Moves a finished snapshot to its version's folder below `snapshots`, and makes it the latest in
/// one step.
pub fn install(finished: &Path, snapshots: &Path, version: &str) -> Result<()> {
    let folder = snapshots.join(version);
    let latest = snapshots.join("latest");
    durable::sync_folder(finished);
    if Snapshot::open(&folder).ok().flatten().is_some_and(|existing| existing.verify().is_ok()) {
        durable::remove_folder(finished)?;
    } else {
        durable::remove_folder(&folder)?;
        fs::rename(finished, &folder)
            .with_context(|| format!("cannot write {}", folder.display()))?;
    }
    let next = snapshots.join(".next");
    durable::remove_folder(&next)?;
    link_folder(&folder, &next).with_context(|| format!("cannot write {}", next.display()))?;
    // A link can replace a link in one step, but not a real folder, such as a download leaves. That
    // one is kept too.
    if latest.symlink_metadata().is_ok_and(|about| about.is_dir()) {
        match Snapshot::open(&latest)
            .ok()
            .flatten()
            .map(|old| snapshots.join(old.manifest.dataset_version))
        {
            Some(kept) if !kept.exists() => fs::rename(&latest, kept)?,
            Some(_) => durable::remove_folder(&latest)?,
            None => fs::remove_dir(&latest)
                .with_context(|| format!("{} holds something else", latest.display()))?,
        }
    }
    fs::rename(&next, &latest).with_context(|| format!("cannot write {}", latest.display()))?;
    durable::sync_folder(snapshots);
    Ok(())
}

#[cfg(unix)]
fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(folder.file_name().unwrap_or_default(), link)
}

#[cfg(not(unix))]
fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
    fs::create_dir(link)?;
    fs::read_dir(folder)?.try_for_each(|file| {
        file.and_then(|file| fs::hard_link(file.path(), link.join(file.file_name())))
    })
}

//! Turns a finished folder into an immutable snapshot, and points `latest` at it in one step.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mcp_passport_model::{PASSPORT_SCHEMA_VERSION, hash};
use mcp_passport_store::snapshot::{FORMAT_VERSION, MANIFEST, Manifest, install};
use mcp_passport_store::{Layout, Timestamp, durable, stamp};

use crate::assemble::Files;
use crate::documents;

/// The folder in which a snapshot is built. Dropped unpublished, it is removed.
pub struct Staging {
    layout: Layout,
    folder: PathBuf,
}

impl Staging {
    pub fn new(layout: &Layout) -> Result<Self> {
        let folder = layout.snapshots().join(".staging");
        durable::remove_folder(&folder)?;
        Ok(Self { layout: layout.clone(), folder })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Names the snapshot after what it holds, ends each file with that name, and writes the
    /// manifest.
    pub fn seal(
        &self,
        mut files: Files,
        manifest: Manifest,
        newest_date: Option<Timestamp>,
    ) -> Result<Manifest> {
        let date = newest_date.or(Timestamp::source_date()?).map(Timestamp::date);
        let mut manifest = Manifest {
            format_version: FORMAT_VERSION,
            passport_schema_version: PASSPORT_SCHEMA_VERSION.into(),
            hash_recipe_version: hash::RECIPE_VERSION,
            ..manifest
        };
        let digest = stamp(&(files.digests()?, &manifest, documents::recipe()));
        let digest = &digest["sha256:".len()..][..12];
        manifest.dataset_version = format!("{}-{digest}", date.as_deref().unwrap_or("undated"));
        files.finish(&mut manifest)?;
        for (name, text) in documents::all(&manifest, date.as_deref()) {
            let digest = durable::write(&self.folder.join(name), text.as_bytes())?;
            manifest.files.insert(name.into(), digest);
        }
        durable::write_json(&self.folder.join(MANIFEST), &manifest)?;
        Ok(manifest)
    }

    pub fn publish(self, manifest: &Manifest) -> Result<()> {
        install(&self.folder, &self.layout.snapshots(), &manifest.dataset_version)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.folder);
    }
}

//! A published snapshot: its manifest, and how it is opened and put in place.

pub mod deltas;
pub mod folder;

mod coverage;
mod tables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub use coverage::{Coverage, CoverageTable, Search, SourceCoverage};
pub use folder::install;
pub use tables::*;

mod risk_tables;
pub use risk_tables::*;

use crate::durable::{self, FileDigest};
use crate::table::Row;
use crate::{Shard, table};

/// Rises only when a key or column is removed or changes meaning. Additions keep it.
pub const FORMAT_VERSION: u32 = 1;
pub const MANIFEST: &str = "manifest.json";
pub const PASSPORTS: &str = "passports.json.gz";
const MERGED_TABLES: [&str; 5] = [
    ReleaseRow::TABLE,
    ToolRow::TABLE,
    OfficialRow::TABLE,
    QuarantineRow::TABLE,
    AdvisoryRecordRow::TABLE,
];
/// `OWNER/NAME` of the GitHub repository whose workflow built this program, and publishes a dataset.
pub const REPOSITORY: Option<&str> = option_env!("MCP_PASSPORT_REPOSITORY");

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
    #[serde(skip_serializing_if = "Coverage::is_empty")]
    pub coverage: Coverage,
    pub files: BTreeMap<String, FileDigest>,
    /// The shards whose packages it is up to date for. Empty for a whole dataset.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shards: Vec<Shard>,
    /// For a shard's snapshot, the version of the whole one that it started from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub based_on: Option<String>,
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

    pub fn verify_for_merge(&self) -> Result<()> {
        let mut sources = self.manifest.files.iter().filter(|(name, _)| is_read_by_merge(name));
        sources.try_for_each(|(name, digest)| digest.check(&self.folder.join(name)))
    }

    /// Deletes some of the files that the manifest lists.
    pub fn remove_files(&self, is_done_with: impl Fn(&str) -> bool) {
        for name in self.manifest.files.keys().filter(|name| is_done_with(name)) {
            _ = std::fs::remove_file(self.folder.join(name));
        }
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

/// All of a snapshot's other files are made from these.
pub fn is_read_by_merge(name: &str) -> bool {
    name.strip_suffix(".parquet").is_some_and(|table| MERGED_TABLES.contains(&table))
}

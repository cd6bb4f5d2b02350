//! Which dataset a command reads.

use std::path::PathBuf;

use anyhow::{Context, Result};
use mcp_passport_catalog::{Catalog, cache_folder, default_location, files};
use mcp_passport_model::text::{count, visible};
use mcp_passport_store::say;

use crate::remote::{self, Extent, Offline, Publication};

const HOW_TO_GET_ONE: &str = "there is no catalog here. Get one in any of these ways:
  mcp-passport update --url URL      download a published snapshot
  mcp-passport sync --from PATH      build one from archives or source trees
  --catalog PATH, --dir FOLDER       name a snapshot, a passports.json.gz or a folder of passports";

#[derive(Clone, Debug, Default, clap::Args)]
pub struct CatalogArgs {
    /// A snapshot folder, a passports.json.gz, an index file or a URL [default: snapshots/latest,
    /// else the last update]
    #[arg(long, value_name = "PATH|URL", env = "MCP_PASSPORT_CATALOG", hide_env_values = true)]
    pub catalog: Option<PathBuf>,
    /// A folder of passports, in place of a catalog
    #[arg(long, value_name = "FOLDER")]
    pub dir: Option<PathBuf>,
}

impl CatalogArgs {
    pub fn open(&self) -> Result<Catalog> {
        self.open_if_any()?.map_or_else(download_default, Ok)
    }

    /// A catalog that was named must open. With none named and none to be found, there is none.
    pub fn open_if_any(&self) -> Result<Option<Catalog>> {
        self.location().map(|location| open(location, Offline::UseEarlierCopy)).transpose()
    }

    /// The files that opening it reads.
    pub fn files(&self) -> Vec<PathBuf> {
        self.location().map(|location| files(&location)).unwrap_or_default()
    }

    fn location(&self) -> Option<PathBuf> {
        self.dir.clone().or_else(|| self.catalog.clone()).or_else(default_location)
    }
}

/// A released program gets the dataset of the repository that built it, as `update` would.
fn download_default() -> Result<Catalog> {
    let (url, cache) = remote::default_url().zip(cache_folder()).context(HOW_TO_GET_ONE)?;
    say!("note: there is no catalog here, so {url} is downloaded; `update` renews it");
    let snapshots = cache.join("snapshots");
    let updated = remote::update(&Publication::Folder(&url), &snapshots, Extent::Needed);
    updated.context(HOW_TO_GET_ONE)?;
    open(snapshots, Offline::Fail)
}

/// Opens a path or a URL, and says so if part of it cannot be read.
pub fn open(location: PathBuf, offline: Offline) -> Result<Catalog> {
    let path = if remote::is_url(&location) {
        remote::catalog(&location.to_string_lossy(), offline)?
    } else {
        location
    };
    let catalog = Catalog::open(&path)?;
    if let Some(first) = catalog.skipped().first() {
        let files = count(catalog.skipped().len(), "file");
        say!(
            "note: the catalog leaves out {files}; `validate` lists them. The first is {}",
            visible(first)
        );
    }
    Ok(catalog)
}

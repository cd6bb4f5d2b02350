//! Which sentence model a search uses.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mcp_passport_catalog::cache_folder;
use mcp_passport_embedding::Model;
use mcp_passport_store::{note, say};

use crate::remote::download_model;

const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

#[derive(clap::Args)]
pub struct ModelArgs {
    /// Rank by meaning too, with a sentence model that is downloaded once
    #[arg(long)]
    semantic: bool,
    /// The model for --semantic: a folder, or a name on the Hugging Face hub [default:
    /// sentence-transformers/all-MiniLM-L6-v2]
    #[arg(long, value_name = "FOLDER|OWNER/NAME", env = "MCP_PASSPORT_MODEL")]
    model: Option<PathBuf>,
}

impl ModelArgs {
    /// A model that was named must open. If the default one cannot be had, words alone serve.
    pub fn open_or_do_without(&self) -> Result<Option<Model>> {
        let folder = match &self.model {
            _ if !self.semantic => return Ok(None),
            Some(folder) if folder.is_dir() => folder.clone(),
            Some(name) => downloaded(name)
                .with_context(|| format!("the model {} is no folder here", name.display()))?,
            None => match downloaded(Path::new(DEFAULT_MODEL)) {
                Ok(folder) => folder,
                Err(error) => {
                    note(&format!("ranking by words alone: {error:#}"));
                    return Ok(None);
                }
            },
        };
        Model::open(&folder).map(Some)
    }
}

/// The folder in the cache of a model on the hub.
fn downloaded(name: &Path) -> Result<PathBuf> {
    let name = name.to_str().filter(|name| is_hub_name(name));
    let name = name.context("a name on the hub has the form OWNER/NAME")?;
    let cache = cache_folder().context("there is no cache folder; set MCP_PASSPORT_CACHE")?;
    let folder = cache.join("models").join(name);
    if !folder.exists() {
        let offline = std::env::var("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        ensure!(
            !["1", "on", "yes", "true"].contains(&&*offline),
            "{name} is not in the cache, and HF_HUB_OFFLINE is set"
        );
        say!("note: downloading the model {name}; it is kept");
        download_model(name, &folder).with_context(|| format!("cannot download {name}"))?;
    }
    Ok(folder)
}

fn is_hub_name(name: &str) -> bool {
    let is_plain = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
    };
    name.split_once('/').is_some_and(|(owner, model)| is_plain(owner) && is_plain(model))
}

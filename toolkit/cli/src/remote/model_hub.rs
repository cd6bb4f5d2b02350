//! Downloading a sentence model from the Hugging Face hub, or from the mirror in `HF_ENDPOINT`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use mcp_passport_embedding::{MAX_FILE_BYTES, Model, NEEDED_FILES, OPTIONAL_FILES};
use mcp_passport_store::durable::PendingFile;
use reqwest::redirect::Policy;

use super::{get, is_absent, receive, run};

const HUB: &str = "https://huggingface.co";

/// `folder` comes into being only with a model that opens.
pub fn download_model(name: &str, folder: &Path) -> Result<()> {
    let mirror = std::env::var("HF_ENDPOINT").ok().filter(|address| !address.is_empty());
    let hub = mirror.as_deref().unwrap_or(HUB).trim_end_matches('/');
    let parent = folder.parent().unwrap_or(folder);
    let staging = fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent));
    let staging = staging.with_context(|| format!("cannot write in {}", parent.display()))?;
    run(Policy::default(), async |client| {
        for file in NEEDED_FILES.into_iter().chain(OPTIONAL_FILES) {
            let response = match get(client.get(format!("{hub}/{name}/resolve/main/{file}"))).await
            {
                Err(error) if is_absent(&error) && OPTIONAL_FILES.contains(&file) => continue,
                response => response.context(file)?,
            };
            let mut copy = PendingFile::create(&staging.path().join(file))?;
            receive(response, &mut copy, MAX_FILE_BYTES).await.context(file)?;
            copy.commit()?;
        }
        Ok(())
    })?;
    Model::open(staging.path())?;
    match fs::rename(staging.path(), folder) {
        // Another search was quicker.
        Err(_) if folder.exists() => Ok(()),
        moved => moved.with_context(|| format!("cannot write {}", folder.display())),
    }
}

//! Reading the files that people pass to commands.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use mcp_passport_model::Release;

const MAX_BYTES: u64 = 64 << 20;

/// What to call an input in a message.
pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// A file's text, or standard input's for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    let read = || {
        let source: Box<dyn Read> =
            if path == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
        let text = mcp_passport_model::text::decode(&bytes)
            .context("it is neither UTF-8 nor UTF-16; save it as UTF-8")?;
        Ok(text.into_owned())
    };
    read().with_context(|| format!("cannot read {}", name(path)))
}

/// A saved listing as a release: its tools and, if it has them, its prompts, resources and
/// instructions.
pub fn listing(path: &Path) -> Result<Release> {
    let listing = mcp_passport_model::listing::parse(&read_text(path)?);
    Ok(Release::live(&listing.map_err(|fault| anyhow!("cannot use {}: {fault}", name(path)))?))
}

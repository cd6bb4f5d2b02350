//! `go.mod`. It states no version of its own.

use mcp_passport_manifest::go::Manifest;

use super::{Folder, Reading, named};

pub fn read(folder: Folder) -> Reading {
    let Some(text) = folder.text("go.mod") else { return Ok(None) };
    let manifest = Manifest::parse(&text);
    let name = if manifest.module.is_empty() { folder.name() } else { &manifest.module };
    let mut unpacked = named("golang", name);
    unpacked.release.dependencies = manifest.declared();
    Ok(Some(unpacked))
}

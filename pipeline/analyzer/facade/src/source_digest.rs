//! The digest of a crate's source, for the build script. It is equal on every system.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use sha2::{Digest as _, Sha256};
use walkdir::{DirEntry, WalkDir};

pub type Digest = [u8; 32];

/// The manifest, which names the parsers' versions, the code, the models and the queries.
pub fn parts(folder: &Path) -> Vec<PathBuf> {
    // A packed crate has a rewritten manifest, and ours beside it.
    let manifests = ["Cargo.toml.orig", "Cargo.toml"].map(|name| folder.join(name));
    let manifest = manifests.into_iter().find(|path| path.exists());
    let folders = ["src", "models", "queries"].map(|name| folder.join(name));
    manifest.into_iter().chain(folders).filter(|path| path.exists()).collect()
}

pub fn of_crate(folder: &Path) -> io::Result<Digest> {
    let mut files = BTreeMap::new();
    for (position, part) in parts(folder).iter().enumerate() {
        for entry in WalkDir::new(part).into_iter().filter_entry(|entry| !is_litter(entry)) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let path = entry.path().strip_prefix(part).map_err(io::Error::other)?;
                let name = format!("{position}/{}", path.display()).replace('\\', "/");
                files.insert(name, fs::read_to_string(entry.path())?.replace("\r\n", "\n"));
            }
        }
    }
    let mut hasher = Sha256::new();
    for (name, text) in files {
        hasher.update(Sha256::digest(name));
        hasher.update(Sha256::digest(text));
    }
    Ok(hasher.finalize().into())
}

/// What editors and other tools leave beside the source.
fn is_litter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name.starts_with('.') || name.ends_with('~') || matches!(&*name, "__pycache__" | "Thumbs.db")
}

pub fn number(digests: &[Digest]) -> u32 {
    let digest = Sha256::digest(digests.concat());
    u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
}

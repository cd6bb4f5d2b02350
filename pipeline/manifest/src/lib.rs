//! Reads a package's manifest as its installer would: with its lock, and with what its workspace
//! adds. Unpacking and analysis both use it, so they agree on what a package depends on.
//!
//! The crate knows nothing of the disk, the network or the published records.

pub mod cargo;
pub mod go;
pub mod maven;
pub mod msbuild;
pub mod npm;
pub mod python;
pub mod versions;
pub mod xml;

mod dependencies;
mod folder;

pub use dependencies::{Dependencies, RESOLVED, Requirement};
pub use folder::{Files, Folder, ancestors, join, parent};

use serde_json::Value as Json;

/// The fields of a table, or none.
pub fn entries(table: &Json) -> impl Iterator<Item = (&String, &Json)> {
    table.as_object().into_iter().flatten()
}

/// The texts of a list, or none.
pub fn texts(list: &Json) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Json::as_str)
}

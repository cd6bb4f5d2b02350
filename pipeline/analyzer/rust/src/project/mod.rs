//! What is known before anything runs: manifests, items, names and types.

mod collect;
pub mod item;
pub mod manifest;
pub mod names;
pub mod program;
pub mod types;

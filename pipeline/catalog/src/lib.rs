//! The dataset for those who use it: look-up, search and matching, from an index on disk.
//!
//! Open a [`Catalog`] with [`Catalog::open`], then call [`Catalog::find`], [`Catalog::search`] or
//! [`Catalog::match_listing`].

pub mod config;
pub mod drift;
pub mod folder;
pub mod index;
pub mod look_alike;
pub mod pinned;
pub mod sbom;
pub mod search;
pub mod source;
pub mod variables;
pub mod words;

mod find;
mod matching;
mod open;
mod warnings;

pub use find::Found;
pub use index::Catalog;
pub use matching::{Candidate, DEFAULT_THRESHOLD, Layer, Match, MatchOptions};
pub use open::{IMPORT_FOLDER, cache_folder, default_location, files};
pub use search::Hit;
pub use warnings::warnings;

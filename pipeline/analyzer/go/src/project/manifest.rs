//! Versions and paths as Go has them.

pub use mcp_passport_manifest::go::{Manifest, within};
pub use mcp_passport_manifest::join;

/// Major, minor and patch. A pre-release has the API of the release that it leads to.
pub type Version = [u32; 3];

pub fn version(text: &str) -> Version {
    let release = text.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
    let mut numbers =
        release.split('.').map(|part| part.split(char::is_alphabetic).next()?.parse().ok());
    std::array::from_fn(|_| numbers.next().flatten().unwrap_or(0))
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

//! The index of library models, and the choice of a version for each.

use mcp_passport_manifest::versions::{self, Choice, ChosenBy, Wanted};
use rust_embed::RustEmbed;
use semver::Version;

use crate::engine::Models;

#[derive(RustEmbed)]
#[folder = "models"]
struct Files;

pub struct Model {
    pub package: &'static str,
    /// Its folder under `models/`. Libraries with the same interface share one.
    pub folder: &'static str,
    pub role: &'static str,
    /// The last release of each series whose source the model follows, oldest first. Empty for any
    /// release.
    releases: &'static [&'static str],
}

const fn support(package: &'static str, folder: &'static str) -> Model {
    Model { package, folder, role: "support", releases: &[] }
}

const MODELS: &[Model] = &[
    Model {
        package: "rmcp",
        folder: "rmcp",
        role: "sdk",
        releases: &[
            "0.1.5", "0.2.1", "0.3.2", "0.4.1", "0.5.0", "0.6.4", "0.7.0", "0.8.5", "0.9.1",
            "0.10.0", "0.11.0", "0.12.0", "0.13.0", "0.14.0", "0.15.0", "0.16.0", "0.17.0",
            "1.8.0", "2.2.0", "3.16.0",
        ],
    },
    Model {
        package: "rust-mcp-sdk",
        folder: "rust_mcp_sdk",
        role: "sdk",
        releases: &[
            "0.2.6", "0.3.3", "0.4.7", "0.5.3", "0.6.3", "0.7.4", "0.8.3", "0.9.0", "0.10.0",
            "1.0.1", "2.0.0",
        ],
    },
    Model {
        package: "tower-mcp",
        folder: "tower_mcp",
        role: "sdk",
        releases: &["0.20.0", "0.25.0"],
    },
    Model { package: "pmcp", folder: "pmcp", role: "sdk", releases: &["1.20.0", "2.23.0"] },
    Model {
        package: "schemars",
        folder: "schemars",
        role: "schema",
        releases: &["0.8.22", "1.2.3"],
    },
    support("rust-mcp-schema", "rust_mcp_sdk"),
    support("serde_json", "serde_json"),
    support("tokio", "tokio"),
    support("parking_lot", "tokio"),
    support("futures", "tokio"),
    support("dirs", "dirs"),
    support("dirs-next", "dirs"),
    support("home", "dirs"),
    support("std", "std"),
    support("core", "std"),
    support("alloc", "std"),
    support("once_cell", "std"),
    support("indexmap", "std"),
    support("dashmap", "std"),
    support("hashbrown", "std"),
    support("ahash", "std"),
    support("anyhow", "std"),
];

pub fn model(package: &str) -> Option<&'static Model> {
    MODELS.iter().find(|model| model.package.replace('-', "_") == package.replace('-', "_"))
}

pub fn sdks() -> impl Iterator<Item = &'static str> {
    MODELS.iter().filter(|model| model.role == "sdk").map(|model| model.package)
}

pub fn file(path: &str) -> Option<String> {
    Files::source(path).map(Into::into)
}

/// A version whose later parts may be left out.
pub fn version(text: &str) -> Version {
    let mut parts = text.split('.').map(|part| part.parse().unwrap_or(0));
    let mut next = || parts.next().unwrap_or(0);
    Version::new(next(), next(), next())
}

impl Model {
    /// None for a series that is not modelled.
    pub fn choose(&self, wanted: &Wanted) -> Option<Choice<Version>> {
        if self.releases.is_empty() {
            let version = version(wanted.locked.unwrap_or_default());
            return Some(Choice { version, chosen_by: ChosenBy::Lock });
        }
        let series = |it: &Version| (it.major, if it.major == 0 { it.minor } else { 0 });
        versions::choose(wanted, self.releases, &[]).filter(|choice| {
            self.releases.iter().any(|release| series(&version(release)) == series(&choice.version))
        })
    }
}

//! What the sources report, in one shape for all of them.

use std::collections::BTreeMap;
use std::fmt;

use mcp_passport_model::Purl;
pub use mcp_passport_model::origin::{Code, Image, Provenance, Remote};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::Source;
use crate::http::Body;

/// A package's identity. Spellings that its registry takes for one package make equal ids.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PackageId {
    pub source: Source,
    /// `group:artifact` for Maven, `owner/repository` for GitHub, `[host/]path` for an image.
    pub name: String,
}

impl PackageId {
    /// `None` for text that cannot be a name. Names go into URL paths, so they may not climb out of
    /// one.
    pub fn new(source: Source, name: &str) -> Option<Self> {
        let name = name.trim();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.@/:~+".contains(c);
        let is_segment = |segment: &str| !matches!(segment, "" | "." | "..");
        if name.len() > 512
            || !name.chars().all(is_plain)
            || !name.split(['/', ':']).all(is_segment)
        {
            return None;
        }
        Some(Self { source, name: (source.profile().package_name)(name)? })
    }

    /// The package that may meet a dependency. A path or a URL is not for a registry to meet.
    pub fn of_dependency(ecosystem: &str, name: &str, requirement: &str) -> Option<Self> {
        Self::new(ecosystem.parse().ok()?, name).filter(|_| !requirement.contains([':', '/']))
    }

    pub fn purl(&self) -> Purl {
        Purl::new(self.source.ecosystem(), &self.name)
    }
}

impl fmt::Display for PackageId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.source, self.name)
    }
}

/// One way to find a source's packages. It is read page by page, from a cursor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Listing {
    /// The source's feed of changes.
    Changes,
    Search(String),
    /// Packages that depend on this SDK.
    Dependents(String),
    /// Every name that the source has, filtered by name.
    Names,
    /// Every other name, each to be screened at the cost of a request. It is read a little on every
    /// run.
    Backlog,
    /// A curated list kept in this GitHub repository.
    Catalog(String),
}

impl fmt::Display for Listing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Changes => out.write_str("changes"),
            Self::Search(query) => write!(out, "search {query}"),
            Self::Dependents(sdk) => write!(out, "dependents of {sdk}"),
            Self::Names => out.write_str("names"),
            Self::Backlog => out.write_str("backlog"),
            Self::Catalog(repository) => write!(out, "catalog {repository}"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Page {
    pub candidates: Vec<Candidate>,
    pub entries: Vec<OfficialEntry>,
    /// Where the next page starts; after the last page, where the next run starts.
    pub cursor: Json,
    pub has_more: bool,
    /// The listing has named every package that changed since its previous run.
    pub covers_changes: bool,
    /// The cap that kept part of the listing from being read.
    pub cut_short: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub id: PackageId,
    pub signal: Signal,
    /// It may have changed since the listing's previous run.
    pub changed: bool,
    pub hints: Hints,
}

impl Candidate {
    pub fn new(source: Source, name: &str, signal: Signal) -> Option<Self> {
        Some(Self {
            id: PackageId::new(source, name)?,
            signal,
            changed: false,
            hints: Hints::default(),
        })
    }

    pub(crate) fn changed(self, changed: bool) -> Self {
        Self { changed, ..self }
    }

    pub(crate) fn used(mut self, count: Option<u64>, measure: Measure) -> Self {
        self.hints.usage = count.map(|count| Usage { count, measure });
        self
    }
}

/// How much a listing knows of a candidate, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Likely,
    /// A path inside a likely package. `Registries::screen` finds the package.
    Inside,
    /// Only `Registries::screen` can tell.
    Unscreened,
    /// Of interest only if the dataset has it already.
    IfKnown,
}

/// What a listing knows that the package's own record does not say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hints {
    pub usage: Option<Usage>,
    /// A cached record older than this serial is stale.
    pub serial: Option<u64>,
    /// Where a catalog says that the newest release was built from.
    pub code: Option<Code>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub count: u64,
    pub measure: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    MonthlyDownloads,
    TotalDownloads,
    Stars,
}

impl Usage {
    /// Whether it has moved by over a tenth. Less is not worth rewriting a passport for.
    pub fn differs_from(self, earlier: Self) -> bool {
        self.measure != earlier.measure || self.count.abs_diff(earlier.count) > earlier.count / 10
    }

    /// A rough common scale, used only to decide what is fetched first.
    pub fn weight(self) -> u64 {
        match self.measure {
            Measure::MonthlyDownloads => self.count,
            Measure::TotalDownloads => self.count / 12,
            Measure::Stars => self.count.saturating_mul(20),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Lookup {
    Found(Box<Package>),
    /// The validator still holds.
    Unchanged,
    /// The registry says that the package is gone, in these words.
    Gone(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Package {
    /// The name as its publisher spells it.
    pub name: String,
    pub description: Option<String>,
    pub repository: Option<String>,
    pub usage: Option<Usage>,
    /// Tags such as `latest`, and the version that each names.
    pub tags: BTreeMap<String, String>,
    pub releases: Vec<Release>,
    /// The ETag to send next time.
    pub validator: Option<String>,
    /// Why optional facts (counts, dates) are absent this time. The package should be asked for
    /// again.
    pub incomplete: Option<String>,
    /// The cap that kept some releases from being listed.
    pub cut_short: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Release {
    pub version: String,
    /// RFC 3339, in UTC, to the second.
    pub published: Option<String>,
    pub withdrawal: Option<Withdrawal>,
    /// It is named by its content (a commit, an image digest), so dropping off the list is no
    /// removal.
    pub is_floating: bool,
    /// Where its source finds the archive. Absent if there is nothing to download.
    pub url: Option<String>,
    /// Which of the release's files this is, where it can have several.
    pub file: Option<String>,
    /// Each as `algorithm:value`. A commit is `git:` and its id.
    pub digests: Vec<String>,
    /// A further document about the release: its attestations, or the record that holds its digest.
    pub details_url: Option<String>,
    pub provenance: Option<Provenance>,
    pub code: Option<Code>,
    pub remotes: Vec<Remote>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Withdrawal {
    /// `yanked`, `deprecated`, `unlisted`, `retracted`, `archived` or `removed`.
    pub kind: String,
    pub message: Option<String>,
}

impl Withdrawal {
    pub fn new(kind: &str, message: Option<&str>) -> Self {
        Self {
            kind: kind.to_owned(),
            message: message.filter(|text| !text.is_empty()).map(str::to_owned),
        }
    }
}

/// One version of one server in the official MCP registry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OfficialEntry {
    pub name: String,
    pub version: String,
    pub description: Option<String>,
    /// `active`, `deprecated` or `deleted`.
    pub status: String,
    pub status_message: Option<String>,
    pub published: Option<String>,
    pub is_latest: bool,
    pub repository: Option<String>,
    pub folder: Option<String>,
    pub packages: Vec<PackageId>,
    pub remotes: Vec<Remote>,
    /// An MCP bundle's address, and its digests.
    pub bundle: Option<(String, Vec<String>)>,
}

/// A release's verified archive, and what was learnt on the way to it.
#[derive(Debug, Default)]
pub struct Download {
    /// Absent for an image whose code cannot be reached.
    pub archive: Option<Archive>,
    /// Why there is no archive.
    pub reason: Option<String>,
    /// The digests that the registry states for the release. All were checked.
    pub digests: Vec<String>,
    pub published: Option<String>,
    pub provenance: Option<Provenance>,
    pub code: Option<Code>,
    pub image: Option<Image>,
}

#[derive(Debug, Default)]
pub struct Archive {
    pub file_name: String,
    pub body: Body,
    /// The folder that holds the package, where the archive's format does not say.
    pub root: Option<String>,
    /// It is a repository's tree, whose bytes the host may pack differently each time.
    pub is_tree: bool,
    /// Files that the registry keeps beside the archive.
    pub extra_files: Vec<(String, Vec<u8>)>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_package_make_one_id() {
        for (source, spelt, id) in [
            (Source::Pypi, "My_Server..x", "my-server-x"),
            (Source::Maven, "org.acme/tool", "org.acme:tool"),
            (Source::Github, "Acme/Tool.git", "acme/tool"),
            (Source::Docker, "docker.io/redis", "library/redis"),
            (Source::Docker, "ghcr.io/Acme/tool", "ghcr.io/acme/tool"),
        ] {
            assert_eq!(PackageId::new(source, spelt).unwrap().name, id);
        }
    }

    #[test]
    fn a_name_cannot_leave_its_path() {
        for name in ["", "..", "@a/../b", "a?b", "a#b", "a%2e", "a b", "/a", "a\\b"] {
            assert!(
                Source::ALL.iter().all(|source| PackageId::new(*source, name).is_none()),
                "{name}"
            );
        }
    }
}

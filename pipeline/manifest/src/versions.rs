//! The choice of the version of a library that a package would be installed with.

use std::fmt::Display;
use std::str::FromStr;

/// Where the modelled libraries are developed. A copy from anywhere else is a fork.
const HOMES: &[&str] = &[
    "4t145/rmcp",
    "colinhacks/zod",
    "gresau/schemars",
    "jlowin/fastmcp",
    "modelcontextprotocol/",
    "paiml/",
    "prefecthq/fastmcp",
    "punkpeye/fastmcp",
    "pydantic/",
    "rust-mcp-stack/",
];

/// What a package asks of one library.
#[derive(Clone, Debug, Default)]
pub struct Wanted<'a> {
    pub locked: Option<&'a str>,
    pub ranges: Vec<&'a str>,
    /// Other code than the library's own is installed under its name.
    pub is_fork: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChosenBy {
    Lock,
    Range,
    Newest,
    /// The model only stands in for the fork.
    Fork,
}

impl ChosenBy {
    /// For an ecosystem in which a manifest names one version, or none.
    pub fn declared(is_declared: bool) -> Self {
        if is_declared { Self::Range } else { Self::Newest }
    }

    /// As a passport spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Lock => "lock file",
            Self::Range => "declared range",
            Self::Newest => "newest modelled",
            Self::Fork => "fork",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice<V> {
    pub version: V,
    pub chosen_by: ChosenBy,
}

/// An ecosystem's versions and ranges.
pub trait Version: Clone + Ord + Display + FromStr {
    /// None for a range that cannot be read.
    fn is_in(&self, range: &str) -> Option<bool>;

    /// The versions that a range spells out.
    fn bounds(range: &str) -> Vec<Self>;
}

/// The locked version if the ranges allow it, else the newest modelled one that they allow, else
/// one of their bounds. Each of `fits` narrows that as far as it can.
pub fn choose<V: Version>(
    wanted: &Wanted,
    modelled: &[impl AsRef<str>],
    fits: &[&str],
) -> Option<Choice<V>> {
    let choice = |version, chosen_by| {
        Some(Choice { version, chosen_by: if wanted.is_fork { ChosenBy::Fork } else { chosen_by } })
    };
    // An installer replaces what a stale lock names.
    let is_current = |version: &V| wanted.ranges.iter().all(|it| version.is_in(it) != Some(false));
    if let Some(locked) = wanted.locked.and_then(|it| it.parse().ok()).filter(is_current) {
        return choice(locked, ChosenBy::Lock);
    }
    let mut candidates: Vec<V> =
        modelled.iter().filter_map(|it| it.as_ref().parse().ok()).collect();
    let is_declared =
        wanted.ranges.iter().any(|range| candidates.iter().any(|it| it.is_in(range).is_some()));
    candidates.extend(wanted.ranges.iter().flat_map(|range| V::bounds(range)));
    for range in wanted.ranges.iter().chain(fits) {
        let is_allowed = |version: &V| version.is_in(range) == Some(true);
        if candidates.iter().any(is_allowed) {
            candidates.retain(is_allowed);
        }
    }
    choice(candidates.into_iter().max()?, ChosenBy::declared(is_declared))
}

/// Whether a repository, address or folder that a dependency comes from is not the library's own.
pub fn is_fork(place: &str) -> bool {
    let place = place.to_ascii_lowercase();
    let hosted =
        ["github.com/", "github.com:", "github:"].iter().find_map(|it| place.split_once(it));
    let path = hosted.map_or(place.as_str(), |(_, path)| path);
    !HOMES.iter().any(|home| path.starts_with(home))
}

impl Version for nodejs_semver::Version {
    /// A pre-release has the API of the release that it leads to.
    fn is_in(&self, range: &str) -> Option<bool> {
        let range = nodejs_semver::Range::parse(range).ok()?;
        let release = self.to_string().split('-').next()?.parse().ok()?;
        Some(range.satisfies(self) || range.satisfies(&release))
    }

    fn bounds(range: &str) -> Vec<Self> {
        Vec::from_iter(nodejs_semver::Range::parse(range).ok().and_then(|it| it.min_version()))
    }
}

impl Version for pep440_rs::Version {
    fn is_in(&self, range: &str) -> Option<bool> {
        Some(pep440_rs::VersionSpecifiers::from_str(range).ok()?.contains(self))
    }

    fn bounds(range: &str) -> Vec<Self> {
        let bounds = pep440_rs::VersionSpecifiers::from_str(range).into_iter().flatten();
        let bounds = bounds.filter(|bound| *bound.operator() != pep440_rs::Operator::NotEqual);
        bounds.map(|bound| bound.version().clone()).collect()
    }
}

impl Version for semver::Version {
    fn is_in(&self, range: &str) -> Option<bool> {
        Some(semver::VersionReq::parse(range).ok()?.matches(self))
    }

    fn bounds(range: &str) -> Vec<Self> {
        let bounds = semver::VersionReq::parse(range).into_iter().flat_map(|it| it.comparators);
        let version = |bound: semver::Comparator| Self {
            pre: bound.pre,
            ..Self::new(bound.major, bound.minor.unwrap_or(0), bound.patch.unwrap_or(0))
        };
        bounds.map(version).collect()
    }
}

//! The tables that the stages hand to each other. A row's `input` is the digest of what it was made
//! from.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use mcp_passport_model::{PackageInfo, Purl, ReleaseInfo};

use crate::checkpoint::Checkpoint;
use crate::{JsonText, ShortDigest, table};

pub const CRAWL: &str = "crawl";
pub const FETCH: &str = "fetch";
pub const EXTRACT: &str = "extract";
pub const CANONICALIZE: &str = "canonicalize";
pub const VALIDATE: &str = "validate";
pub const COMPILE: &str = "compile";
pub const STAGES: [&str; 6] = [CRAWL, FETCH, EXTRACT, CANONICALIZE, VALIDATE, COMPILE];

/// The source of a listing that is a path on this machine.
pub const LOCAL_SOURCE: &str = "local";

table! {
    /// From `crawl`: what a source says of a package.
    pub struct ListedPackage in "packages" {
        /// The purl.
        key: String,
        input: String,
        /// A `PackageInfo`. Its non-empty fields override the manifest's.
        info: JsonText,
    }

    /// From `crawl`: something to fetch. A registry lists one release; a local path may hold
    /// several.
    pub struct Listing in "releases" {
        /// Unique across sources.
        key: String,
        input: String,
        source: String,
        /// A path, or the package's name in its registry.
        location: String,
        /// Changes whenever the content may have, and only then is it fetched again.
        revision: String,
        /// Absent until fetched, for a local path.
        purl: Option<String>,
        version: Option<String>,
        /// A `ReleaseInfo`. Its non-empty fields override the manifest's.
        info: JsonText,
        /// Names for the packages of a source tree.
        aliases: Vec<String>,
        /// Lower goes first.
        priority: i64,
        /// The crawl that first saw this revision. Of two contents under one version, the later
        /// counts.
        generation: i64,
        /// Wanted for the analysis of another package, and not for the dataset.
        dependency_only: bool,
        /// The analysis of another package reads it, so its source must be at hand.
        is_needed: bool,
        /// For a registry's release: all that the registry said of it.
        release: Option<JsonText>,
    }

    /// From `crawl`: one version of a server in the official MCP registry.
    pub struct Registered in "official" {
        /// Its name and version.
        key: String,
        entry: JsonText,
        /// Its rows in the snapshot's index.
        index: JsonText,
    }

    /// From `fetch`: a listing that needs no more work.
    pub struct Visit in "visits" {
        /// The listing's key.
        key: String,
        input: String,
        bundles: Vec<String>,
        /// What the registry stated for the archive.
        digests: Vec<String>,
        /// That of the rows it made.
        generation: i64,
    }

    /// From `fetch`: one content seen for one release. `current_releases` picks the one that
    /// counts.
    pub struct Fetched in "releases" {
        key: String,
        purl: String,
        version: String,
        /// As the manifest spells it.
        name: String,
        /// The listing's key.
        origin: String,
        /// For a package of a downloaded tree: the purl by which its siblings ask for it.
        known_as: Option<String>,
        generation: i64,
        /// Among contents of one generation, the highest counts: a wheel before an sdist.
        preference: i64,
        /// Archives of one variant should not differ. Absent for trees and scripts, which may.
        variant: Option<String>,
        artifact_digest: Option<String>,
        /// Absent if the source could not be had; then `status` and `reason` say why.
        bundle: Option<String>,
        status: Option<String>,
        reason: Option<String>,
        dependency_only: bool,
        /// A `PackageInfo`.
        package: JsonText,
        /// A `ReleaseInfo`.
        release: JsonText,
    }

    /// From `extract`: a raw contract.
    pub struct Extracted in "reports" {
        /// The purl with its version.
        key: String,
        input: String,
        bundle: String,
        /// Every dependency that analysis asked for, as a list of `ecosystem`, `name` and
        /// `requirement`.
        asked: JsonText,
        /// The analyzer's report, with `analyzed_with` and `unmet_needs` added.
        report: JsonText,
        /// As in the report, so that finding stale rows parses none.
        analyzer_version: Option<i64>,
    }

    /// From `extract`: a dependency that analysis asked for and no fetched release satisfies.
    pub struct UnmetNeed in "needs" {
        key: String,
        ecosystem: String,
        name: String,
        requirement: String,
    }

    /// From `canonicalize` and `validate`: a release's contract in normal form.
    pub struct Contract in "contracts" {
        /// The purl with its version.
        key: String,
        input: String,
        bundle: String,
        /// A folded `Release`.
        record: JsonText,
        quarantine_reason: Option<String>,
    }

    /// From `canonicalize` and `validate`: a distinct tool definition.
    pub struct Definition in "tools" {
        /// The tool id.
        key: String,
        input: String,
        canonical_hash: String,
        description_hash: Option<String>,
        contract_hash: Option<String>,
        definition: JsonText,
        quarantine_reason: Option<String>,
    }

    /// From `validate`: all that is known of a release apart from its contract.
    pub struct CheckedRelease in "releases" {
        /// The purl with its version.
        key: String,
        input: String,
        purl: String,
        version: String,
        name: String,
        bundle: Option<String>,
        status: Option<String>,
        reason: Option<String>,
        /// A `PackageInfo`.
        package: JsonText,
        /// A `ReleaseInfo`.
        release: JsonText,
        quarantine_reason: Option<String>,
    }
}

impl Fetched {
    /// The purl with its version.
    pub fn id(&self) -> String {
        Purl::release_id(&self.purl, &self.version)
    }
}

/// The contents seen for one release, when there are several.
#[derive(Default)]
struct Rivals {
    best: Option<(Rank, usize)>,
    seen: Vec<Fetched>,
}

/// Which of a release's rows wins: the greatest, field by field.
/// Nothing in it depends on the order of fetching or on where the files lie.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    was_available: bool,
    generation: i64,
    has_bundle: bool,
    preference: i64,
    digest: Option<String>,
    reason: Option<String>,
}

type Current = (Fetched, BTreeSet<String>);

/// One row per release, with the digests and aliases of its other rows folded in, and how many they
/// are.
/// Beside each are the digests of the inputs that came in the same crawl with other content, and
/// lost.
pub fn current_releases(
    fetch: &Checkpoint,
) -> Result<(u64, impl Iterator<Item = Result<Current>> + Send + use<>)> {
    table! {
        struct Identity in "releases" {
            purl: String,
            version: String,
        }
    }
    let id_of = |purl: &str, version: &str| ShortDigest::of(&Purl::release_id(purl, version));
    let mut is_contested = HashMap::new();
    for row in fetch.rows::<Identity>()?.1 {
        let row = row?;
        is_contested
            .entry(id_of(&row.purl, &row.version))
            .and_modify(|flag| *flag = true)
            .or_insert(false);
    }
    let count = is_contested.len() as u64;
    let mut contests: HashMap<_, _> = is_contested
        .into_iter()
        .filter(|(_, flag)| *flag)
        .map(|(id, _)| (id, Rivals::default()))
        .collect();
    if !contests.is_empty() {
        for (position, row) in fetch.rows::<Fetched>()?.1.enumerate() {
            let row = row?;
            if let Some(rivals) = contests.get_mut(&id_of(&row.purl, &row.version)) {
                rivals.add(position, row);
            }
        }
    }
    let rows =
        fetch.rows::<Fetched>()?.1.enumerate().filter_map(move |(position, row)| match row {
            Ok(row) => match contests.get(&id_of(&row.purl, &row.version)) {
                Some(rivals) => rivals
                    .best
                    .as_ref()
                    .filter(|best| best.1 == position)
                    .map(|_| rivals.fold_into(row)),
                None => Some(Ok((row, BTreeSet::new()))),
            },
            Err(error) => Some(Err(error)),
        });
    Ok((count, rows))
}

impl Rivals {
    fn add(&mut self, position: usize, row: Fetched) {
        let rank = Rank {
            was_available: row.status.as_deref() != Some("unavailable"),
            generation: row.generation,
            has_bundle: row.bundle.is_some(),
            preference: row.preference,
            digest: row.artifact_digest.clone(),
            reason: row.reason.clone(),
        };
        self.best = self.best.take().max(Some((rank, position)));
        self.seen.push(row);
    }

    fn fold_into(&self, mut row: Fetched) -> Result<Current> {
        let mut package: PackageInfo = row.package.parse()?;
        let mut release: ReleaseInfo = row.release.parse()?;
        let digests = |is_rival: &dyn Fn(&Fetched) -> bool| -> BTreeSet<String> {
            let others =
                self.seen.iter().filter(|other| other.artifact_digest != row.artifact_digest);
            let alike = others.filter(|other| other.variant == row.variant && is_rival(other));
            alike.filter_map(|other| other.artifact_digest.clone()).collect()
        };
        let displaced = digests(&|other| other.generation == row.generation);
        release.other_digests = Vec::from_iter(digests(&|other| other.variant.is_some()));
        let mut aliases = BTreeSet::new();
        let mut sources = BTreeSet::new();
        for other in &self.seen {
            let other: PackageInfo = other.package.parse()?;
            aliases.extend(other.aliases);
            sources.extend(other.sources_merged);
        }
        package.aliases = Vec::from_iter(aliases);
        package.sources_merged = Vec::from_iter(sources);
        row.package = JsonText::of(&package);
        row.release = JsonText::of(&release);
        row.dependency_only = self.seen.iter().all(|other| other.dependency_only);
        Ok((row, displaced))
    }
}

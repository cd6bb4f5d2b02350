//! The tables that the stages hand to each other. A row's `input` is the digest of what it was made
//! from.

use std::path::{Path, PathBuf};

use mcp_passport_model::Purl;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};

use crate::{JsonText, table};

pub const CRAWL: &str = "crawl";
pub const FETCH: &str = "fetch";
pub const EXTRACT: &str = "extract";
pub const CANONICALIZE: &str = "canonicalize";
pub const VALIDATE: &str = "validate";
pub const COMPILE: &str = "compile";
/// No stage, but kept like one: what `queue` hands to the shards.
pub const QUEUES: &str = "queues";
pub const STAGES: [&str; 6] = [CRAWL, FETCH, EXTRACT, CANONICALIZE, VALIDATE, COMPILE];

/// The cursor in which `crawl` keeps a `snapshot::Search` for each source that it has searched.
pub const SEARCHES: &str = "searches";

/// The source of a listing that is a path on this machine.
pub const LOCAL_SOURCE: &str = "local";
const FILE_URL: &str = "file://";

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

    /// From `fetch`: one content seen for one release. `current::releases` picks the one that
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
        /// A `Sketch` of its source.
        code_sketch: Option<String>,
    }

    /// From `extract`: a raw contract.
    pub struct Extracted in "reports" {
        /// As `current::Current` has it.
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

    /// From `canonicalize`: a release's contract in normal form.
    pub struct Contract in "contracts" {
        /// As `current::Current` has it.
        key: String,
        input: String,
        bundle: String,
        /// A folded `Release`.
        record: JsonText,
    }

    /// From `canonicalize`: a distinct tool definition.
    pub struct Definition in "tools" {
        /// The tool id.
        key: String,
        input: String,
        canonical_hash: String,
        description_hash: Option<String>,
        contract_hash: Option<String>,
        definition: JsonText,
    }

    /// From `validate`: a definition that is, or was, kept out. The others that it has been
    /// through have no row.
    pub struct ToolVerdict in "tools" {
        /// The tool id.
        key: String,
        quarantine_reason: Option<String>,
    }

    /// From `validate`: whether a contract may be published.
    pub struct ContractVerdict in "contracts" {
        /// The contract's.
        key: String,
        input: String,
        bundle: String,
        /// The SHA-256 of the record that was checked.
        checked: String,
        /// Only if it differs from that record, by lacking the tools that are kept out.
        record: Option<JsonText>,
        /// It is kept out, or no analysis of it went through.
        lacks_result: bool,
        quarantine_reason: Option<String>,
    }

    /// From `validate`: all that is known of a release apart from its contract.
    pub struct CheckedRelease in "releases" {
        /// As `current::Current` has it.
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
        code_sketch: Option<String>,
        /// `Fetched::known_as`.
        manifest_purl: Option<String>,
        quarantine_reason: Option<String>,
    }
}

impl Fetched {
    /// The purl with its version.
    pub fn id(&self) -> String {
        Purl::release_id(&self.purl, &self.version)
    }
}

/// The key of a local input's listing. A path that is not UTF-8 is written as a file URL.
pub fn local_key(path: &Path) -> String {
    match path.to_str() {
        Some(text) => format!("{LOCAL_SOURCE}:{text}"),
        None => {
            const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
            let escaped = percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED);
            format!("{LOCAL_SOURCE}:{FILE_URL}{escaped}")
        }
    }
}

/// The path in a listing's key, if it is that of a local input.
pub fn local_path(key: &str) -> Option<PathBuf> {
    let text = key.strip_prefix(LOCAL_SOURCE)?.strip_prefix(':')?;
    let Some(escaped) = text.strip_prefix(FILE_URL) else { return Some(text.into()) };
    let bytes: Vec<u8> = percent_decode_str(escaped).collect();
    #[cfg(unix)]
    let path = <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes);
    #[cfg(not(unix))]
    let path = String::from_utf8_lossy(&bytes).into_owned();
    Some(path.into())
}

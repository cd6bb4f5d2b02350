//! A package and its releases, in the shape that mcp-fingerprints' readers expect.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::advisory::Advisory;
use crate::json::{null_as_default, or_default};
use crate::precedence::Authority;
use crate::{Purl, Release, version};

/// The mcp-fingerprints schema that a passport satisfies. The keys beyond it follow the snapshot's
/// format version.
pub const PASSPORT_SCHEMA_VERSION: &str = "1.1.0";

/// What a manifest or a registry says of a package.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PackageInfo {
    #[serde(deserialize_with = "or_default")]
    pub display_name: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub description: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub author: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub repository_url: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub homepage_url: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub license: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub keywords: Vec<String>,
    /// Other names to find it by, among them the folder of the source tree that held it.
    #[serde(deserialize_with = "or_default")]
    pub aliases: Vec<String>,
    /// The sources that listed it.
    #[serde(deserialize_with = "or_default")]
    pub sources_merged: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub dist_tags: BTreeMap<String, String>,
    pub downloads: Option<u64>,
    /// `last_month` or `all_time`.
    pub downloads_period: Option<String>,
    pub stars: Option<u64>,
    /// The servers in the official MCP registry that name this package.
    pub official_names: Vec<String>,
    /// The purls of the same server as published elsewhere.
    pub related: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Passport {
    pub passport_schema_version: String,
    pub package_name: String,
    /// Without a version.
    pub purl: String,
    pub ecosystem: String,
    #[serde(flatten)]
    pub info: PackageInfo,
    #[serde(deserialize_with = "null_as_default")]
    pub transport: String,
    pub remote_endpoint: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub auth_type: String,
    #[serde(deserialize_with = "or_default")]
    pub headers_schema: BTreeMap<String, String>,
    /// Absent if advisories were not checked.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "or_default")]
    pub advisories: Option<Vec<Advisory>>,
    /// Newest first, in the ecosystem's order: mcp-fingerprints' readers take the first as the
    /// latest.
    pub versions: Vec<Release>,
}

impl Passport {
    /// Orders the releases, and takes the package's transport and authentication from the latest.
    pub fn new(
        purl: &Purl,
        package_name: String,
        info: PackageInfo,
        mut versions: Vec<Release>,
    ) -> Self {
        versions.sort_by_cached_key(|release| {
            Reverse(version::sort_key(&purl.ecosystem, &release.version))
        });
        let passport = Self {
            passport_schema_version: PASSPORT_SCHEMA_VERSION.into(),
            package_name,
            purl: purl.package(),
            ecosystem: purl.ecosystem.clone(),
            info,
            versions,
            ..Self::default()
        };
        let fallback = Release::default();
        let latest = passport.latest().unwrap_or(&fallback);
        let transport = latest.transport.clone();
        let auth_type = latest.auth_type.clone();
        let remote_endpoint = latest.info.remote_endpoint.clone();
        let headers_schema = latest.info.headers_schema.clone();
        Self { transport, auth_type, remote_endpoint, headers_schema, ..passport }
    }

    /// The release that an unpinned install gets: the one tagged `latest`, else the highest stable
    /// one not withdrawn. What a registry lists goes before any local input.
    pub fn latest(&self) -> Option<&Release> {
        self.info.dist_tags.get("latest").and_then(|tag| self.release(tag)).or_else(|| {
            self.versions.iter().max_by_key(|release| {
                let key = version::sort_key(&self.ecosystem, &release.version);
                let is_listed = release.info.authority() == Authority::Registry;
                (is_listed, release.info.withdrawn.is_none(), !key.is_prerelease(), key)
            })
        })
    }

    /// The latest release or, if its tools are not spelled out or not yet known, the newest whose
    /// are.
    pub fn latest_with_tools(&self) -> Option<&Release> {
        let is_settled = |release: &&Release| {
            !release.tools.is_empty() || release.toolset_contract_hash.is_some()
        };
        self.latest().filter(is_settled).or_else(|| {
            let with_tools = self.versions.iter().filter(|release| !release.tools.is_empty());
            with_tools.max_by_key(|release| version::sort_key(&self.ecosystem, &release.version))
        })
    }

    /// The place among `versions` of a version as someone typed it, so `1.0` finds `1.0.0`.
    pub fn position(&self, typed: &str) -> Option<usize> {
        let versions = self.versions.iter().map(|release| release.version.as_str());
        version::position(&self.ecosystem, versions, typed)
    }

    pub fn release(&self, version: &str) -> Option<&Release> {
        self.versions.iter().find(|release| release.version == version)
    }
}

//! The official MCP registry. Its entries point to packages elsewhere, to bundles, or to remote
//! servers.

use async_trait::async_trait;
use serde_json::{Value as Json, json};

use super::{OVERLAP_SECONDS, Profile, Registry, found, github, oci};
use crate::text::{self, date, encode, items, repository_url, seconds, spell_time, string};
use crate::{
    Candidate, Download, Hints, Listing, Lookup, OfficialEntry, Package, PackageId, Page, Queries,
    Registries, Release, Remote, Result, Service, Signal, Source, Withdrawal, digest,
};

const META: &str = "io.modelcontextprotocol.registry/official";

pub(super) static PROFILE: Profile = Profile {
    name: "official",
    ecosystem: "generic",
    aliases: &["mcp-registry", "registry"],
    services: &[Service::new("official", Source::Official, "the MCP registry")
        .paced(2.0, 1)
        .by_address()
        .built_in("https://registry.modelcontextprotocol.io")
        .also_named(&["mcp-registry", "registry"])],
    package_name: |name| Some(name.to_owned()),
    registry: &Official,
};

struct Official;

#[async_trait]
impl Registry for Official {
    fn listings(&self, _: &Queries) -> Vec<Listing> {
        vec![Listing::Changes]
    }

    async fn page(&self, registries: &Registries, _: &Listing, cursor: &Json) -> Result<Page> {
        let since = cursor["since"].as_i64();
        let mut path = "/v0.1/servers?limit=100&include_deleted=true".to_owned();
        for (name, value) in
            [("updated_since", since.and_then(spell_time)), ("cursor", string(&cursor["next"]))]
        {
            path.extend(value.map(|value| format!("&{name}={}", encode(&value))));
        }
        let started = cursor["started"].as_i64().unwrap_or_else(text::now);
        let reply = registries.client.get("official", &path)?.listing("/servers").await?;
        let rows = items(&reply["servers"]);
        let entries: Vec<_> = rows.iter().filter_map(entry).collect();

        // Rows come by name and not by time, so `since` moves only after the last page.
        let newest = rows
            .iter()
            .filter_map(|row| seconds(&row["_meta"][META]["updatedAt"]))
            .max()
            .max(cursor["newest"].as_i64());
        let next = string(&reply["metadata"]["nextCursor"]).filter(|next| cursor["next"] != *next);
        let cursor = match &next {
            Some(next) => {
                json!({"since": since, "next": next, "started": started, "newest": newest})
            }
            None => {
                json!({"since": newest.map(|newest| newest.min(started) - OVERLAP_SECONDS).max(since)})
            }
        };
        let candidates = entries.iter().flat_map(candidates).collect();
        Ok(Page {
            candidates,
            entries,
            cursor,
            has_more: next.is_some(),
            covers_changes: true,
            cut_short: None,
        })
    }

    async fn describe(
        &self,
        registries: &Registries,
        name: &str,
        _: Option<&str>,
        _: &Hints,
    ) -> Result<Lookup> {
        let path = format!("/v0.1/servers/{}/versions?include_deleted=true", encode(name));
        let reply = registries.client.get("official", &path)?.listing("/servers").await?;
        let mut entries: Vec<_> = items(&reply["servers"]).iter().filter_map(entry).collect();
        entries.sort_by(|a, b| a.version.cmp(&b.version));
        package_of_entries(&entries).map_or_else(
            || Ok(Lookup::Gone("the entry has no bundle or remote of its own".into())),
            found,
        )
    }

    async fn download(
        &self,
        registries: &Registries,
        _: &str,
        release: &Release,
    ) -> Result<Download> {
        super::download_plain(registries, "official", release, "bundle.zip").await
    }
}

impl OfficialEntry {
    /// Its repository, where that is the only place to find its code.
    pub fn code_package(&self) -> Option<PackageId> {
        self.repository
            .as_deref()
            .filter(|_| self.packages.is_empty() && self.bundle.is_none())
            .and_then(github::id_of)
    }

    /// Whether it is a bundle or a remote server that no other registry holds.
    pub fn is_own_release(&self) -> bool {
        self.packages.is_empty() && (self.bundle.is_some() || !self.remotes.is_empty())
    }
}

fn candidates(entry: &OfficialEntry) -> Vec<Candidate> {
    // Deleted entries are mostly spam and malware.
    if entry.status == "deleted" {
        return Vec::new();
    }

    let candidate =
        |id| Candidate { id, signal: Signal::Likely, changed: true, hints: Default::default() };
    let named = entry.packages.iter().cloned().chain(entry.code_package()).map(candidate);
    named.chain(go_module(entry)).collect()
}

/// A server that comes only as an image or a bundle is often written in Go, and its repository is
/// then a module.
fn go_module(entry: &OfficialEntry) -> Option<Candidate> {
    let is_built = entry.bundle.is_some() || !entry.packages.is_empty();
    let is_opaque = is_built && entry.packages.iter().all(|id| id.source == Source::Docker);
    let repository = entry.repository.as_deref().filter(|_| is_opaque)?.strip_prefix("https://")?;
    let path = format!("{repository}/{}", entry.folder.as_deref().unwrap_or_default());
    Candidate::new(Source::Go, path.trim_end_matches('/'), Signal::Inside)
}

fn entry(row: &Json) -> Option<OfficialEntry> {
    let server = &row["server"];
    let meta = &row["_meta"][META];
    let packages = items(&server["packages"]);
    let kind = |package: &Json| {
        string(&package["registryType"]).or_else(|| string(&package["registry_type"]))
    };
    let id = |package: &Json| {
        let name = package["identifier"].as_str()?;
        match kind(package)?.parse().ok()? {
            Source::Docker => PackageId::new(Source::Docker, oci::name_in(name)),
            Source::Official => None,
            source => PackageId::new(source, name),
        }
    };
    let bundle = packages.iter().find(|package| kind(package).as_deref() == Some("mcpb")).and_then(
        |package| {
            let stated =
                package["fileSha256"].as_str().and_then(|value| digest::from_hex("sha256", value));
            Some((string(&package["identifier"])?, stated.into_iter().collect()))
        },
    );
    let remote = |remote: &Json| {
        Some(Remote { transport: string(&remote["type"])?, url: string(&remote["url"])? })
    };
    Some(OfficialEntry {
        name: PackageId::new(Source::Official, server["name"].as_str()?)?.name,
        version: string(&server["version"])?,
        description: string(&server["description"]),
        status: string(&meta["status"]).unwrap_or_else(|| "active".into()),
        status_message: string(&meta["statusMessage"]),
        published: date(&meta["publishedAt"]),
        is_latest: meta["isLatest"] == true,
        repository: server["repository"]["url"].as_str().and_then(repository_url),
        folder: string(&server["repository"]["subfolder"]),
        packages: packages.iter().filter_map(id).collect(),
        remotes: items(&server["remotes"]).iter().filter_map(remote).collect(),
        bundle,
    })
}

/// The versions of one server that no other registry holds: its bundles and its remote-only
/// entries.
pub fn package_of_entries(entries: &[OfficialEntry]) -> Option<Package> {
    let own: Vec<_> = entries.iter().filter(|entry| entry.is_own_release()).collect();
    let newest = own
        .iter()
        .filter(|entry| entry.status != "deleted")
        .max_by_key(|entry| (entry.is_latest, &entry.published))?;
    let release = |entry: &&OfficialEntry| {
        let bundle = entry.bundle.clone().filter(|_| entry.status != "deleted");
        let withdrawn = |kind| Some(Withdrawal::new(kind, entry.status_message.as_deref()));
        Release {
            version: entry.version.clone(),
            published: entry.published.clone(),
            withdrawal: match entry.status.as_str() {
                "deprecated" => withdrawn("deprecated"),
                "deleted" => withdrawn("removed"),
                _ => None,
            },
            url: bundle.as_ref().map(|(url, _)| url.clone()),
            digests: bundle.map(|(_, digests)| digests).unwrap_or_default(),
            remotes: entry.remotes.clone(),
            ..Release::default()
        }
    };
    Some(Package {
        name: newest.name.clone(),
        description: newest.description.clone(),
        repository: newest.repository.clone(),
        tags: [("latest".to_owned(), newest.version.clone())].into(),
        releases: own.iter().map(release).collect(),
        ..Package::default()
    })
}

//! npm: search, the list of all names, the change feed, and package documents.

use std::collections::BTreeMap;

use async_trait::async_trait;
use base64::Engine;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Profile, Registry, attestation, download_plain, found, no_such};
use crate::error::optional;
use crate::http::Lane;
use crate::settings::clients;
use crate::text::{date, encode, items, repository_url, string, words};
use crate::{
    Candidate, Download, Error, Hints, Listing, Lookup, Measure, Package, Page, Provenance,
    Queries, Registries, Release, Result, Service, Signal, Source, Withdrawal, digest,
};

const SEARCH_PAGE: usize = 250;
/// Deeper offsets repeat earlier results.
const SEARCH_DEPTH: usize = 5000;
/// It refuses after about ten in a minute.
const SEARCH: Lane = Lane { name: Lane::SEARCH, rate: 1.0 / 7.0 };
const FEED_PAGE: usize = 10_000;

pub(super) static PROFILE: Profile = Profile {
    name: "npm",
    ecosystem: "npm",
    aliases: &[],
    services: &[
        Service::new("npm", Source::Npm, "documents, tarballs and search")
            .paced(20.0, 8)
            .found_by(clients::npm),
        Service::new("npm-replicate", Source::Npm, "all names, and the change feed").paced(2.0, 1),
        Service::new("npm-downloads", Source::Npm, "download counts").paced(0.5, 1),
    ],
    package_name: |name| {
        (name.matches('/').count() == usize::from(name.starts_with('@'))).then(|| name.to_owned())
    },
    registry: &Npm,
};

struct Npm;

#[async_trait]
impl Registry for Npm {
    fn listings(&self, queries: &Queries) -> Vec<Listing> {
        let searches = queries.searches(Source::Npm);
        [vec![Listing::Changes, Listing::Names], searches, vec![Listing::Backlog]].concat()
    }

    async fn page(
        &self,
        registries: &Registries,
        listing: &Listing,
        cursor: &Json,
    ) -> Result<Page> {
        match listing {
            Listing::Changes => changes(registries, cursor).await,
            Listing::Search(query) => search(registries, query, cursor).await,
            Listing::Names => names(registries, cursor, FEED_PAGE, Signal::IfKnown).await,
            Listing::Backlog => {
                names(registries, cursor, registries.queries.backlog_page(), Signal::Unscreened)
                    .await
            }
            other => Err(no_such(other)),
        }
    }

    async fn screen(&self, registries: &Registries, name: &str) -> Result<bool> {
        let request = registries
            .client
            .get(&service_of(registries, name)?, &format!("{}/latest", path_of(name)))?;
        let manifest = request.json().await?;
        // A bundled server has the SDK among its development dependencies.
        let kinds = ["dependencies", "peerDependencies", "optionalDependencies", "devDependencies"];
        let mut dependencies =
            kinds.iter().filter_map(|kind| manifest[kind].as_object()).flat_map(|map| map.keys());
        Ok(manifest["mcpName"].is_string()
            || dependencies.any(|dependency| registries.queries.of(Source::Npm).is_sdk(dependency))
            || registries.queries.mentions(&words(&manifest, &["description", "keywords"])))
    }

    async fn describe(
        &self,
        registries: &Registries,
        name: &str,
        validator: Option<&str>,
        _: &Hints,
    ) -> Result<Lookup> {
        let service = service_of(registries, name)?;
        let request = registries
            .client
            .get(&service, &path_of(name))?
            .accept("application/json")
            .unless(validator);
        let lookup = request.read(|reply| {
            if reply.is_unchanged() {
                return Ok(Lookup::Unchanged);
            }
            let document: Document = reply.json()?;
            let versions = document.versions.unwrap_or_default();
            if versions.is_empty() && !document.name.is_string() {
                return Err(reply.unreadable("not a package document"));
            } else if versions.is_empty() {
                return Ok(Lookup::Gone("it was unpublished".into()));
            } else if document.description == "security holding package" {
                return Ok(Lookup::Gone("the registry took it down".into()));
            }
            let release = |(version, Manifest { deprecated, dist }): (String, Manifest)| {
                let mut digests: Vec<_> =
                    digest::from_integrity(dist["integrity"].as_str().unwrap_or("")).collect();
                digests
                    .extend(dist["shasum"].as_str().and_then(|sum| digest::from_hex("sha1", sum)));
                digests.dedup();
                let is_deprecated = deprecated == true || string(&deprecated).is_some();
                Release {
                    published: date(&document.time[&version]),
                    withdrawal: is_deprecated
                        .then(|| Withdrawal::new("deprecated", deprecated.as_str())),
                    url: dist["tarball"].as_str().and_then(|url| reply.resolve(url)),
                    details_url: dist["attestations"]["url"]
                        .as_str()
                        .and_then(|url| reply.resolve(url)),
                    digests,
                    version,
                    ..Release::default()
                }
            };
            let tags = document.tags.as_object().into_iter().flatten();
            found(Package {
                name: name.to_owned(),
                description: string(&document.description),
                repository: document.repository["url"]
                    .as_str()
                    .or(document.repository.as_str())
                    .and_then(repository_url),
                tags: tags
                    .filter_map(|(tag, version)| Some((tag.clone(), string(version)?)))
                    .collect(),
                releases: versions.into_iter().map(release).collect(),
                validator: reply.validator(),
                ..Package::default()
            })
        });
        lookup.await
    }

    async fn download(
        &self,
        registries: &Registries,
        name: &str,
        release: &Release,
    ) -> Result<Download> {
        let service = service_of(registries, name)?;
        // A mirror leaves the upstream host in this URL, so only its path counts.
        let path = release
            .details_url
            .as_deref()
            .and_then(|url| url.find("/-/npm/").map(|start| &url[start..]));
        let provenance = match path {
            Some(path) => attestation(registries.client.get(&service, path)?, provenance).await?,
            None => None,
        };
        Ok(Download {
            provenance,
            ..download_plain(registries, &service, release, "package.tgz").await?
        })
    }
}

async fn search(registries: &Registries, query: &str, cursor: &Json) -> Result<Page> {
    let from = cursor["from"].as_u64().unwrap_or(0) as usize;
    let path = format!("/-/v1/search?text={}&size={SEARCH_PAGE}&from={from}", encode(query));
    let reply = registries.client.get("npm", &path)?.lane(SEARCH).listing("/objects").await?;
    let hits = items(&reply["objects"]);
    let candidate = |hit: &Json| {
        let text = words(&hit["package"], &["name", "description", "keywords"]);
        let signal = registries.queries.signal(&text, Signal::Unscreened);
        let candidate = Candidate::new(Source::Npm, hit["package"]["name"].as_str()?, signal)?;
        Some(candidate.used(hit["downloads"]["monthly"].as_u64(), Measure::MonthlyDownloads))
    };
    let candidates: Vec<_> = hits.iter().filter_map(candidate).collect();

    let leader = hits.first().map(|hit| &hit["package"]["name"]);
    let mut leaders = items(&cursor["leaders"]).to_vec();
    let is_repeat = leader.is_some_and(|leader| leaders.contains(leader));
    leaders.extend(leader.cloned());
    let read = from + if is_repeat { 0 } else { hits.len() };
    let total = reply["total"].as_u64().unwrap_or(0) as usize;
    // Some registries give the page's size as the total.
    let may_have_more = read < total || hits.len() == SEARCH_PAGE;
    let has_more = may_have_more && !hits.is_empty() && !is_repeat && read < SEARCH_DEPTH;
    let cut_short =
        (!has_more && read < total).then(|| format!("search gave {read} of {total} results"));
    let cursor = if has_more { json!({"from": read, "leaders": leaders}) } else { Json::Null };
    Ok(Page { candidates, cursor, has_more, cut_short, ..Page::default() })
}

async fn changes(registries: &Registries, cursor: &Json) -> Result<Page> {
    let client = &registries.client;
    let head = async || {
        let root = optional(client.get("npm-replicate", "/")?.json().await)?;
        Ok::<_, Error>(root.and_then(|root| root["update_seq"].as_u64()))
    };
    let start_at = |seq: u64| Ok(Page { cursor: json!({"seq": seq}), ..Page::default() });
    let since = match cursor["seq"].as_u64() {
        Some(since) => since,
        None => match head().await? {
            Some(head) => return start_at(head),
            None => 0,
        },
    };
    let path = format!("/registry/_changes?since={since}&limit={FEED_PAGE}");
    let reply = client.get("npm-replicate", &path)?.listing("/results").await?;
    let rows = items(&reply["results"]);
    let last = rows.iter().filter_map(|row| row["seq"].as_u64()).max().filter(|last| *last > since);
    // A feed that was rebuilt counts from lower down, and what changed meanwhile is not known.
    if last.is_none()
        && let Some(head) = head().await?.filter(|head| *head < since)
    {
        return start_at(head);
    }
    let candidate = |row: &Json| {
        let name = row["id"].as_str()?;
        let signal = if row["deleted"] == true {
            Signal::IfKnown
        } else {
            registries.queries.signal(name, Signal::Unscreened)
        };
        Some(Candidate::new(Source::Npm, name, signal)?.changed(true))
    };
    Ok(Page {
        candidates: rows.iter().filter_map(candidate).collect(),
        cursor: json!({"seq": last.unwrap_or(since)}),
        has_more: last.is_some(),
        covers_changes: true,
        ..Page::default()
    })
}

/// Walks all names once. The feed reports the ones that come later.
async fn names(
    registries: &Registries,
    cursor: &Json,
    limit: usize,
    otherwise: Signal,
) -> Result<Page> {
    let finished = json!({"finished": true});
    if *cursor == finished {
        return Ok(Page { cursor: finished, ..Page::default() });
    }
    let after = &cursor["after"];
    let start = if after.is_string() {
        format!("&startkey={}", encode(&after.to_string()))
    } else {
        String::new()
    };
    let path = format!("/registry/_all_docs?limit={limit}{start}");
    let reply = registries.client.get("npm-replicate", &path)?.listing("/rows").await?;
    let names: Vec<_> =
        items(&reply["rows"]).iter().map(|row| &row["id"]).filter(|id| *id != after).collect();
    let candidate =
        |name: &str| Candidate::new(Source::Npm, name, registries.queries.signal(name, otherwise));
    Ok(Page {
        candidates: names.iter().filter_map(|name| candidate(name.as_str()?)).collect(),
        cursor: names.last().map_or(finished, |last| json!({"after": last})),
        has_more: !names.is_empty(),
        ..Page::default()
    })
}

/// The endpoint that serves a name: its scope's own registry, or else npm's.
pub(super) fn service_of(registries: &Registries, name: &str) -> Result<String> {
    let settings = registries.settings();
    // Asking for the main address is also what finds the scopes' addresses.
    let main = settings.endpoint("npm");
    let scoped =
        name.split_once('/').map(|(scope, _)| format!("npm:{}", scope.to_ascii_lowercase()));
    match scoped.filter(|scoped| settings.qualified(scoped).is_some()) {
        Some(scoped) => Ok(scoped),
        None => main.map(|_| "npm".to_owned()),
    }
}

fn path_of(name: &str) -> String {
    format!("/{}", name.replace('/', "%2F"))
}

/// The parts of a package document that are read. Skipping the rest keeps a document of many
/// megabytes cheap.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Document {
    name: Json,
    description: Json,
    repository: Json,
    #[serde(rename = "dist-tags")]
    tags: Json,
    time: Json,
    versions: Option<BTreeMap<String, Manifest>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    deprecated: Json,
    dist: Json,
}

fn provenance(document: &Json) -> Option<Provenance> {
    let is_provenance = |entry: &&Json| {
        entry["predicateType"].as_str().is_some_and(|kind| kind.contains("/provenance/"))
    };
    let entry = items(&document["attestations"]).iter().find(is_provenance)?;
    let payload = entry["bundle"]["dsseEnvelope"]["payload"].as_str()?;
    let statement: Json =
        serde_json::from_slice(&base64::engine::general_purpose::STANDARD.decode(payload).ok()?)
            .ok()?;
    let build = &statement["predicate"]["buildDefinition"];
    let workflow = &build["externalParameters"]["workflow"];
    Some(Provenance {
        kind: string(&entry["predicateType"])?,
        repository: workflow["repository"].as_str().and_then(repository_url),
        commit: string(&build["resolvedDependencies"][0]["digest"]["gitCommit"]),
        workflow: string(&workflow["path"]),
    })
}

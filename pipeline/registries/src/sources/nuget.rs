//! NuGet V3: search, the catalog as a change feed, registrations and packages.

use std::io::{Cursor, Read};

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value as Json, json};
use tokio::sync::OnceCell;

use super::{
    OVERLAP_SECONDS, Profile, Registry, download_plain, flat_name, found, no_such, service_error,
};
use crate::error::optional;
use crate::http::{Reply, Request};
use crate::text::{date, encode, instant, items, repository_url, string, words};
use crate::{
    Candidate, Code, Download, Error, Hints, Listing, Lookup, Measure, Package, Page, Queries,
    Registries, Release, Result, Service, Signal, Source, Withdrawal, digest,
};

const TAKE: u64 = 1000;
const LAST_SKIP: u64 = 3000;

#[derive(Default)]
struct Cache {
    services: OnceCell<Json>,
    catalog: OnceCell<Json>,
}

fn request<'a>(registries: &'a Registries, url: &str) -> Request<'a> {
    registries.client.follow("nuget", url).paced_as_service()
}

/// The address of the service index's newest resource of this kind.
async fn resource<'a>(registries: &'a Registries, kind: &str) -> Result<&'a str> {
    let load = async || {
        let is_whole = registries.settings().endpoint("nuget")?.base().ends_with(".json");
        let request =
            registries.client.get("nuget", if is_whole { "" } else { "/v3/index.json" })?;
        request.listing("/resources").await.map_err(service_error)
    };
    let index = registries.cache::<Cache>(Source::Nuget).services.get_or_try_init(load).await?;
    let version = |resource: &'a Json| {
        let version = resource["@type"].as_str()?.strip_prefix(kind)?;
        Some((version.starts_with("/3"), version, resource["@id"].as_str()?))
    };
    let newest = items(&index["resources"])
        .iter()
        .rev()
        .filter_map(version)
        .max_by_key(|(numbered, version, _)| (*numbered, *version));
    newest
        .map(|(_, _, url)| url.trim_end_matches('/'))
        .ok_or_else(|| Error::NotCovered(format!("the feed has no {kind}")))
}

pub(super) static PROFILE: Profile = Profile {
    name: "nuget",
    ecosystem: "nuget",
    aliases: &[],
    services: &[Service::new("nuget", Source::Nuget, "the service index")
        .paced(10.0, 4)
        .built_in("https://api.nuget.org/v3/index.json")],
    package_name: flat_name,
    registry: &Nuget,
};

struct Nuget;

#[async_trait]
impl Registry for Nuget {
    fn listings(&self, queries: &Queries) -> Vec<Listing> {
        [vec![Listing::Changes], queries.searches(Source::Nuget)].concat()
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
            other => Err(no_such(other)),
        }
    }

    async fn screen(&self, registries: &Registries, name: &str) -> Result<bool> {
        let (leaves, _) = leaves(registries, name, None, true).await?.unwrap_or_default();
        let entry = leaves.last().map_or(&Json::Null, |leaf| &leaf["catalogEntry"]);
        let dependencies = items(&entry["dependencyGroups"])
            .iter()
            .flat_map(|group| items(&group["dependencies"]));
        Ok(dependencies
            .filter_map(|dependency| dependency["id"].as_str())
            .any(|id| registries.queries.of(Source::Nuget).is_sdk(id))
            || registries.queries.mentions(&words(entry, &["description", "tags"])))
    }

    async fn describe(
        &self,
        registries: &Registries,
        name: &str,
        validator: Option<&str>,
        _: &Hints,
    ) -> Result<Lookup> {
        let Some((leaves, validator)) = leaves(registries, name, validator, false).await? else {
            return Ok(Lookup::Unchanged);
        };
        let release = |leaf: &Json| {
            let entry = &leaf["catalogEntry"];
            // An unlisted release is dated 1900.
            let published = date(&entry["published"]);
            let is_unlisted = entry["listed"] == false
                || published.as_ref().is_some_and(|date| date.starts_with("1900"));
            let deprecation = &entry["deprecation"];
            let deprecation = deprecation
                .is_object()
                .then(|| Withdrawal::new("deprecated", deprecation["message"].as_str()));
            Some(Release {
                version: entry["version"].as_str()?.split('+').next()?.to_owned(),
                published: published.filter(|date| !date.starts_with("1900")),
                withdrawal: is_unlisted.then(|| Withdrawal::new("unlisted", None)).or(deprecation),
                url: string(&leaf["packageContent"]),
                details_url: string(&entry["@id"]),
                ..Release::default()
            })
        };
        let newest = leaves.last().map_or(&Json::Null, |leaf| &leaf["catalogEntry"]);
        found(Package {
            name: string(&newest["id"])
                .filter(|id| id.eq_ignore_ascii_case(name))
                .unwrap_or_else(|| name.to_owned()),
            description: string(&newest["description"]),
            releases: leaves.iter().filter_map(release).collect(),
            validator,
            ..Package::default()
        })
    }

    async fn stated_digests(
        &self,
        registries: &Registries,
        _: &str,
        release: &Release,
    ) -> Result<Vec<String>> {
        let Some(url) = &release.details_url else { return Ok(Vec::new()) };
        let leaf = optional(request(registries, url).json().await)?.unwrap_or_default();
        let stated = leaf["packageHashAlgorithm"].as_str().zip(leaf["packageHash"].as_str());
        Ok(stated
            .and_then(|(algorithm, hash)| digest::from_base64(algorithm, hash))
            .into_iter()
            .collect())
    }

    async fn download(
        &self,
        registries: &Registries,
        name: &str,
        release: &Release,
    ) -> Result<Download> {
        let fetch = async |release: &Release| {
            let release = Release {
                digests: self.stated_digests(registries, name, release).await?,
                ..release.clone()
            };
            download_plain(registries, "nuget", &release, "package.nupkg").await
        };
        let mut download = fetch(release).await?;
        let Some(archive) = &download.archive else { return Ok(download) };
        download.code = read_xml(&archive.body, ".nuspec", stated_code);
        // Since .NET 10 a tool's package may only point to one package per platform.
        let target = read_xml(&archive.body, "/DotnetToolSettings.xml", platform_package);
        if let Some(target) = target
            .and_then(|id| crate::PackageId::new(Source::Nuget, &id))
            .filter(|id| id.name != name)
            && archive.body.len() < 1 << 20
            && let Some(Lookup::Found(package)) =
                optional(self.describe(registries, &target.name, None, &Hints::default()).await)?
            && let Some(same) =
                package.releases.iter().find(|other| other.version == release.version)
        {
            download.archive = fetch(same).await?.archive;
        }
        Ok(download)
    }
}

async fn search(registries: &Registries, query: &str, cursor: &Json) -> Result<Page> {
    let filter = match query.strip_prefix("packageType:") {
        Some(kind) => format!("q=&packageType={}", encode(kind)),
        None => format!("q={}", encode(query)),
    };
    let skip = cursor["skip"].as_u64().unwrap_or(0);
    let base = resource(registries, "SearchQueryService").await?;
    let url = format!("{base}?{filter}&prerelease=true&semVerLevel=2.0.0&skip={skip}&take={TAKE}");
    let reply = request(registries, &url).listing("/data").await?;
    let hits = items(&reply["data"]);
    let candidate = |hit: &Json| {
        let kinds: String =
            items(&hit["packageTypes"]).iter().map(|kind| words(kind, &["name"]) + " ").collect();
        let signal = registries
            .queries
            .signal(&(kinds + &words(hit, &["id", "description", "tags"])), Signal::Unscreened);
        let candidate = Candidate::new(Source::Nuget, hit["id"].as_str()?, signal)?;
        Some(candidate.used(hit["totalDownloads"].as_u64(), Measure::TotalDownloads))
    };
    let read = skip + hits.len() as u64;
    let total = reply["totalHits"].as_u64().unwrap_or(0);
    let has_more = read < total && !hits.is_empty() && read <= LAST_SKIP;
    Ok(Page {
        candidates: hits.iter().filter_map(candidate).collect(),
        cursor: if has_more { json!({"skip": read}) } else { Json::Null },
        has_more,
        cut_short: (!has_more && read < total)
            .then(|| format!("search gave {read} of {total} results")),
        ..Page::default()
    })
}

async fn changes(registries: &Registries, cursor: &Json) -> Result<Page> {
    let load = async || {
        request(registries, resource(registries, "Catalog").await?).listing("/items").await
    };
    let pages = items(
        &registries.cache::<Cache>(Source::Nuget).catalog.get_or_try_init(load).await?["items"],
    );
    let time = |item: &Json| instant(item["commitTimeStamp"].as_str()?);
    let at = |time: Timestamp| json!({"commitTimeStamp": time.to_string()});
    // Registrations are built from the catalog a little later, so the next run reads its end again.
    let head = pages.iter().filter_map(time).max().unwrap_or_default();
    let before_head = at(head - SignedDuration::from_secs(OVERLAP_SECONDS));
    let Some(since) = time(cursor) else {
        return Ok(Page { cursor: before_head, ..Page::default() });
    };
    let Some(next) = pages.iter().filter_map(time).filter(|time| *time > since).min() else {
        return Ok(Page { cursor: before_head, covers_changes: true, ..Page::default() });
    };
    let mut candidates = Vec::new();
    for page in pages.iter().filter(|page| time(page) == Some(next)) {
        let page =
            request(registries, page["@id"].as_str().unwrap_or("")).listing("/items").await?;
        // One commit can span two pages, so the cursor's own commit is read again.
        for item in items(&page["items"]).iter().filter(|item| time(item) >= Some(since)) {
            let name = item["nuget:id"].as_str().unwrap_or("");
            let is_removal = item["@type"] == "nuget:PackageDelete";
            let signal = if is_removal {
                Signal::IfKnown
            } else {
                registries.queries.signal(name, Signal::Unscreened)
            };
            candidates.extend(
                Candidate::new(Source::Nuget, name, signal)
                    .map(|candidate| candidate.changed(true)),
            );
        }
    }
    Ok(Page {
        candidates,
        cursor: at(next),
        has_more: true,
        covers_changes: true,
        ..Page::default()
    })
}

/// A package's registration leaves, oldest first, and the validator. `None` if it has not changed.
async fn leaves(
    registries: &Registries,
    name: &str,
    validator: Option<&str>,
    only_last_page: bool,
) -> Result<Option<(Vec<Json>, Option<String>)>> {
    let url = format!("{}/{name}/index.json", resource(registries, "RegistrationsBaseUrl").await?);
    let read = |reply: Reply| match reply.is_unchanged() {
        true => Ok(None),
        false => Ok(Some((reply.listing("/items")?, reply.validator()))),
    };
    let Some((index, mut validator)) =
        request(registries, &url).unless(validator).read(read).await?
    else {
        return Ok(None);
    };
    let pages = items(&index["items"]);
    let mut leaves = Vec::new();
    for page in &pages[if only_last_page { pages.len().saturating_sub(1) } else { 0 }..] {
        if page["items"].is_array() {
            leaves.extend_from_slice(items(&page["items"]));
            continue;
        }
        let page = request(registries, page["@id"].as_str().unwrap_or("")).listing("/items").await;
        let page = optional(page)?.ok_or_else(|| {
            Error::Unavailable(format!("a registration page of {name} is absent"))
        })?;
        leaves.extend_from_slice(items(&page["items"]));
        // A page can change while the index that points to it does not.
        validator = None;
    }
    Ok(Some((leaves, validator)))
}

fn read_xml<T>(
    package: &[u8],
    ending: &str,
    read: fn(&roxmltree::Document) -> Option<T>,
) -> Option<T> {
    let mut archive = zip::ZipArchive::new(Cursor::new(package)).ok()?;
    let names = archive.file_names().flatten().filter(|name| name.ends_with(ending));
    let name = names.min_by_key(|name| name.len())?.into_owned();
    let text = std::io::read_to_string(archive.by_name(&name).ok()?.take(1 << 20)).ok()?;
    read(&roxmltree::Document::parse(&text).ok()?)
}

fn stated_code(nuspec: &roxmltree::Document) -> Option<Code> {
    let node = nuspec.descendants().find(|node| node.tag_name().name() == "repository")?;
    let commit = node.attribute("commit").map(str::to_owned);
    Some(Code {
        repository: repository_url(node.attribute("url")?)?,
        commit,
        folder: None,
        stated_by: "manifest".into(),
    })
}

/// The portable package if there is one: the others may be native code.
fn platform_package(settings: &roxmltree::Document) -> Option<String> {
    let packages =
        settings.descendants().filter(|node| node.tag_name().name() == "RuntimeIdentifierPackage");
    let best = packages.min_by_key(|node| {
        node.attribute("RuntimeIdentifier").map(|rid| (rid != "any", rid != "linux-x64"))
    });
    best?.attribute("Id").map(str::to_owned)
}

//! PyPI and other simple indexes, in their JSON and HTML forms.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tokio::sync::OnceCell;

use super::{Profile, Registry, attestation, download_plain, flat_name, found, no_such};
use crate::error::optional;
use crate::http::{Reply, Request};
use crate::settings::clients;
use crate::text::{date, items, repository_url, string, words};
use crate::{
    Candidate, Download, Hints, Listing, Lookup, Package, Page, Provenance, Queries, Registries,
    Release, Result, Service, Signal, Source, Withdrawal, digest,
};

const SIMPLE: &str = "application/vnd.pypi.simple.v1+json, text/html;q=0.1";

/// Every project, by normalised name.
type Cache = OnceCell<Vec<Project>>;

#[derive(Deserialize)]
struct Project {
    name: String,
    #[serde(rename = "_last-serial")]
    serial: Option<u64>,
}

fn normalize(name: &str) -> String {
    let parts = name.split(['-', '_', '.']).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// The index's address, and the site's. The setting may be either.
fn addresses(registries: &Registries) -> Result<(String, String)> {
    let base = registries.settings().endpoint("pypi")?.base().to_owned();
    Ok(match base.strip_suffix("/simple").or_else(|| base.strip_suffix("/+simple")) {
        Some(site) => (base.clone(), site.to_owned()),
        None => (format!("{base}/simple"), base),
    })
}

fn simple<'a>(registries: &'a Registries, path: &str) -> Result<Request<'a>> {
    Ok(registries
        .client
        .follow("pypi", &format!("{}/{path}", addresses(registries)?.0))
        .accept(SIMPLE))
}

async fn projects(registries: &Registries) -> Result<&[Project]> {
    #[derive(Deserialize)]
    struct Index {
        projects: Vec<Project>,
    }
    let read = |reply: Reply| match links(&reply)? {
        Some(links) => Ok(links
            .iter()
            .filter_map(|link| string(&link["filename"]))
            .map(|name| Project { name, serial: None })
            .collect()),
        None => reply.json().map(|index: Index| index.projects),
    };
    let load = async || {
        let mut projects: Vec<Project> = simple(registries, "")?.read(read).await?;
        projects.iter_mut().for_each(|project| project.name = normalize(&project.name));
        projects.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(projects)
    };
    registries.cache::<Cache>(Source::Pypi).get_or_try_init(load).await.map(Vec::as_slice)
}

pub(super) static PROFILE: Profile = Profile {
    name: "pypi",
    ecosystem: "pypi",
    aliases: &[],
    services: &[Service::new("pypi", Source::Pypi, "the simple index and the JSON API")
        .paced(10.0, 2)
        .found_by(clients::pip)],
    package_name: |name| flat_name(&normalize(name)),
    registry: &Pypi,
};

struct Pypi;

#[async_trait]
impl Registry for Pypi {
    fn listings(&self, _: &Queries) -> Vec<Listing> {
        vec![Listing::Changes, Listing::Backlog]
    }

    async fn page(
        &self,
        registries: &Registries,
        listing: &Listing,
        cursor: &Json,
    ) -> Result<Page> {
        let projects = projects(registries).await?;
        let newest = projects.iter().filter_map(|project| project.serial).max();
        let candidate = |project: &Project| {
            let signal = registries.queries.signal(&project.name, Signal::Unscreened);
            let mut candidate = Candidate::new(Source::Pypi, &project.name, signal)?;
            candidate.hints.serial = project.serial;
            Some(candidate)
        };
        match listing {
            Listing::Changes => {
                let since = cursor["serial"].as_u64().filter(|since| Some(*since) <= newest);
                let is_wanted = |project: &&Project| match since {
                    Some(_) => project.serial > since,
                    None => registries.queries.mentions(&project.name),
                };
                let candidates = projects.iter().filter(is_wanted).filter_map(candidate);
                Ok(Page {
                    candidates: candidates
                        .map(|candidate| candidate.changed(since.is_some()))
                        .collect(),
                    cursor: json!({"serial": newest}),
                    covers_changes: since.is_some(),
                    ..Page::default()
                })
            }
            Listing::Backlog if cursor["finished"] == true => {
                Ok(Page { cursor: cursor.clone(), ..Page::default() })
            }
            Listing::Backlog => {
                let after = cursor["after"].as_str().unwrap_or("");
                let rest =
                    &projects[projects.partition_point(|project| project.name.as_str() <= after)..];
                let batch = &rest[..rest.len().min(registries.queries.backlog_page())];
                let has_more = batch.len() < rest.len();
                let cursor = match batch.last() {
                    Some(last) if has_more => json!({"after": last.name}),
                    // Without serials nothing reports new projects, so the walk starts again.
                    _ => json!({"finished": newest.is_some()}),
                };
                Ok(Page {
                    candidates: batch.iter().filter_map(candidate).collect(),
                    cursor,
                    has_more,
                    ..Page::default()
                })
            }
            other => Err(no_such(other)),
        }
    }

    async fn screen(&self, registries: &Registries, name: &str) -> Result<bool> {
        let is_sdk = |requirement: &str| {
            let name = requirement
                .trim()
                .split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))
                .next();
            registries.queries.of(Source::Pypi).is_sdk(&normalize(name.unwrap_or("")))
        };
        let url = format!("{}/pypi/{name}/json", addresses(registries)?.1);
        if let Some(project) = optional(
            registries.client.follow("pypi", &url).accept("application/json").json().await,
        )? {
            let info = &project["info"];
            return Ok(items(&info["requires_dist"]).iter().filter_map(Json::as_str).any(is_sdk)
                || registries.queries.mentions(&words(info, &["summary", "keywords"]))
                || words(info, &["description"]).contains("mcp-name:"));
        }
        // An index with no JSON API may still serve a wheel's metadata beside it.
        let Lookup::Found(package) =
            self.describe(registries, name, None, &Hints::default()).await?
        else {
            return Ok(false);
        };
        let wheels = package
            .releases
            .iter()
            .filter(|release| release.file.as_ref().is_some_and(|file| file.ends_with(".whl")));
        let Some(url) = wheels
            .max_by_key(|release| &release.published)
            .and_then(|release| release.url.as_ref())
        else {
            return Ok(false);
        };
        let metadata = registries.client.follow("pypi", &format!("{url}.metadata")).text().await?;
        Ok(metadata.lines().filter_map(|line| line.strip_prefix("Requires-Dist:")).any(is_sdk))
    }

    async fn describe(
        &self,
        registries: &Registries,
        name: &str,
        validator: Option<&str>,
        hints: &Hints,
    ) -> Result<Lookup> {
        let read = |reply: Reply| {
            let serial =
                reply.header("x-pypi-last-serial").and_then(|serial| serial.parse::<u64>().ok());
            if serial.is_some() && serial < hints.serial {
                return Err(reply.unreadable("a cached copy older than the index"));
            } else if reply.is_unchanged() {
                return Ok(Lookup::Unchanged);
            }
            let project = match links(&reply)? {
                Some(files) => json!({"files": files}),
                None => reply.listing("/files")?,
            };
            let status = project["project-status"]["status"].as_str().unwrap_or("active");
            if status == "quarantined" {
                return Ok(Lookup::Gone("the registry quarantined it".into()));
            }
            let mut by_version = BTreeMap::<String, Vec<&Json>>::new();
            for file in items(&project["files"]) {
                if let Some(version) =
                    file["filename"].as_str().and_then(|file| version_in(file, name))
                {
                    by_version.entry(version).or_default().push(file);
                }
            }
            let withdrawal = matches!(status, "archived" | "deprecated")
                .then(|| Withdrawal::new(status, project["project-status"]["reason"].as_str()));
            let releases = by_version
                .into_iter()
                .filter_map(|(version, files)| release(&reply, version, &files));
            found(Package {
                name: name.to_owned(),
                releases: releases
                    .map(|release| Release {
                        withdrawal: release.withdrawal.or(withdrawal.clone()),
                        ..release
                    })
                    .collect(),
                validator: reply.validator(),
                ..Package::default()
            })
        };
        simple(registries, &format!("{name}/"))?.unless(validator).read(read).await
    }

    async fn download(
        &self,
        registries: &Registries,
        _: &str,
        release: &Release,
    ) -> Result<Download> {
        let request = |url| {
            registries.client.follow("pypi", url).accept("application/vnd.pypi.integrity.v1+json")
        };
        let provenance = match &release.details_url {
            Some(url) => attestation(request(url), provenance).await?,
            None => None,
        };
        let file_name = release.file.as_deref().unwrap_or("package.whl");
        Ok(Download { provenance, ..download_plain(registries, "pypi", release, file_name).await? })
    }
}

/// A release by its best file: a pure wheel, else the sdist, else a platform wheel.
fn release(reply: &Reply, version: String, files: &[&Json]) -> Option<Release> {
    let is_yanked = |file: &Json| file["yanked"] == true || file["yanked"].is_string();
    let file = files.iter().min_by_key(|file| {
        let name = file["filename"].as_str().unwrap_or("");
        (
            is_yanked(file),
            !name.ends_with("-none-any.whl"),
            name.ends_with(".whl"),
            !name.contains("linux"),
            name,
        )
    })?;
    let hashes = file["hashes"].as_object().into_iter().flatten();
    Some(Release {
        version,
        published: files.iter().filter_map(|file| date(&file["upload-time"])).min(),
        withdrawal: is_yanked(file).then(|| Withdrawal::new("yanked", file["yanked"].as_str())),
        url: reply.resolve(file["url"].as_str()?),
        file: string(&file["filename"]),
        digests: hashes
            .filter_map(|(algorithm, value)| digest::from_hex(algorithm, value.as_str()?))
            .collect(),
        details_url: file["provenance"].as_str().and_then(|url| reply.resolve(url)),
        ..Release::default()
    })
}

fn version_in(file: &str, project: &str) -> Option<String> {
    let version = match file.strip_suffix(".whl") {
        Some(wheel) => wheel.split('-').nth(1)?,
        // An sdist's name may itself hold dashes.
        None => {
            let stem =
                [".tar.gz", ".zip", ".tgz"].iter().find_map(|suffix| file.strip_suffix(suffix))?;
            &stem[stem.match_indices('-').find(|(at, _)| normalize(&stem[..*at]) == project)?.0
                + 1..]
        }
    };
    Some(version.to_ascii_lowercase())
}

/// The links of an HTML index page, in the JSON form's terms. `None` if the reply is not HTML.
fn links(reply: &Reply) -> Result<Option<Vec<Json>>> {
    if !reply.body.trim_ascii_start().starts_with(b"<") {
        return Ok(None);
    }
    let unescape = |text: &str| {
        let entities =
            [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")];
        entities.iter().fold(text.to_owned(), |text, (entity, plain)| text.replace(entity, plain))
    };
    let link = |anchor: &str| {
        let (tag, text) = anchor.split_once("</a>")?.0.rsplit_once('>')?;
        let attribute = |name: &str| {
            let rest = tag.split_once(&format!("{name}="))?.1;
            Some(unescape(rest.get(1..)?.split_once(rest.chars().next()?)?.0))
        };
        let url = attribute("href")?;
        let hash = url.split_once('#').and_then(|(_, fragment)| fragment.split_once('='));
        Some(json!({
            "filename": unescape(text.trim().trim_end_matches('/')),
            "hashes": hash.map(|(algorithm, value)| json!({algorithm: value})),
            "yanked": attribute("data-yanked").map_or(json!(tag.contains("data-yanked")), Json::from),
            "provenance": attribute("data-provenance"),
            "url": url,
        }))
    };
    let links: Vec<Json> = reply.text().split("<a ").skip(1).filter_map(link).collect();
    // A page without links is more likely a proxy's notice than a project with no files.
    if links.is_empty() { Err(reply.unreadable("a page without links")) } else { Ok(Some(links)) }
}

fn provenance(document: &Json) -> Option<Provenance> {
    let publisher = &document["attestation_bundles"][0]["publisher"];
    let kind = string(&publisher["kind"])?;
    let host = match kind.as_str() {
        "GitHub" => Some("github.com"),
        "GitLab" => Some("gitlab.com"),
        _ => None,
    };
    let place = host.zip(publisher["repository"].as_str());
    Some(Provenance {
        repository: place
            .and_then(|(host, path)| repository_url(&format!("https://{host}/{path}"))),
        workflow: string(&publisher["workflow"])
            .or_else(|| string(&publisher["workflow_filepath"])),
        commit: None,
        kind,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_come_from_file_names() {
        for (file, version) in [
            ("my_2_server-1.0rc1-py3-none-any.whl", Some("1.0rc1")),
            ("My-2-Server-0.2.tar.gz", Some("0.2")),
            ("my.2.server-3.zip", Some("3")),
            ("my_2_server-1.0-py2.7.egg", None),
        ] {
            assert_eq!(version_in(file, "my-2-server").as_deref(), version, "{file}");
        }
    }
}

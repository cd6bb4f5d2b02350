//! A Cargo registry: the sparse index for releases, and the web API for discovery, dates and
//! counts.

use async_trait::async_trait;
use serde_json::{Value as Json, json};
use tokio::sync::OnceCell;

use super::{Profile, Registry, each, extra, flat_name, found, no_such, service_error};
use crate::http::{Reply, Request};
use crate::settings::clients;
use crate::text::{date, encode, items, repository_url, string, words};
use crate::{
    Candidate, Download, Error, Hints, Listing, Lookup, Measure, Package, Page, Provenance,
    Queries, Registries, Release, Result, Service, Signal, Source, Usage, Withdrawal, digest,
};

const PAGE_SIZE: u64 = 100;
const LAST_PAGE: u64 = 200;

/// The index's `config.json`.
type Cache = OnceCell<Json>;

async fn config(registries: &Registries) -> Result<&Json> {
    let load = async || {
        registries.client.get("cargo", "/config.json")?.json().await.map_err(service_error)
    };
    registries.cache::<Cache>(Source::Cargo).get_or_try_init(load).await
}

async fn api<'a>(registries: &'a Registries, path: &str) -> Result<Request<'a>> {
    let path = format!("/api/v1/crates{path}");
    let given = registries.client.get("cargo-api", &path);
    if registries.settings().is_given("cargo-api") {
        return given;
    }
    let Some(base) = config(registries).await?["api"].as_str() else { return given };
    Ok(registries
        .client
        .follow("cargo-api", &format!("{}{path}", base.trim_end_matches('/')))
        .paced_as_service())
}

pub(super) static PROFILE: Profile = Profile {
    name: "cargo",
    ecosystem: "cargo",
    aliases: &["crates"],
    services: &[
        Service::new("cargo", Source::Cargo, "the sparse index")
            .paced(20.0, 8)
            .found_by(clients::cargo)
            .also_named(&["cargo-index", "crates"]),
        Service::new(
            "cargo-api",
            Source::Cargo,
            "search and dependents, if not where the index says",
        )
        .paced(1.0, 1)
        .implied(),
        Service::new("cargo-static", Source::Cargo, "crate files, if not where the index says")
            .paced(20.0, 8)
            .implied(),
    ],
    package_name: flat_name,
    registry: &Cargo,
};

struct Cargo;

#[async_trait]
impl Registry for Cargo {
    fn listings(&self, queries: &Queries) -> Vec<Listing> {
        [
            each(&queries.of(Source::Cargo).sdks, Listing::Dependents),
            queries.searches(Source::Cargo),
        ]
        .concat()
    }

    async fn page(
        &self,
        registries: &Registries,
        listing: &Listing,
        cursor: &Json,
    ) -> Result<Page> {
        match listing {
            Listing::Search(query) => search(registries, query, cursor).await,
            Listing::Dependents(sdk) => dependents(registries, sdk, cursor).await,
            other => Err(no_such(other)),
        }
    }

    async fn describe(
        &self,
        registries: &Registries,
        name: &str,
        validator: Option<&str>,
        _: &Hints,
    ) -> Result<Lookup> {
        let template = match registries.settings().endpoint("cargo-static") {
            Ok(files) => format!("{}/crates/{{crate}}/{{crate}}-{{version}}.crate", files.base()),
            Err(_) => string(&config(registries).await?["dl"]).ok_or_else(|| {
                Error::HostDown("the index's config.json has no download address".into())
            })?,
        };
        let read = |reply: Reply| {
            if reply.is_unchanged() {
                return Ok(None);
            }
            let mut package = Package {
                name: name.to_owned(),
                validator: reply.validator(),
                ..Package::default()
            };
            for line in reply.text().lines().filter(|line| !line.trim().is_empty()) {
                let row: Json = serde_json::from_str(line).unwrap_or_default();
                let (Some(version), Some(checksum)) = (row["vers"].as_str(), row["cksum"].as_str())
                else {
                    return Err(reply.unreadable("not an index file"));
                };
                package.name = string(&row["name"])
                    .filter(|spelt| spelt.eq_ignore_ascii_case(name))
                    .unwrap_or(package.name);
                package.releases.push(Release {
                    version: version.to_owned(),
                    published: date(&row["pubtime"]),
                    withdrawal: (row["yanked"] == true).then(|| Withdrawal::new("yanked", None)),
                    url: reply.resolve(&download_url(&template, &package.name, version, checksum)),
                    digests: digest::from_hex("sha256", checksum).into_iter().collect(),
                    ..Release::default()
                });
            }
            if package.releases.is_empty() {
                Err(reply.unreadable("an empty index file"))
            } else {
                Ok(Some(package))
            }
        };
        let request =
            registries.client.get("cargo", &format!("/{}/{name}", prefix(name)))?.unless(validator);
        let Some(mut package) = request.read(read).await? else { return Ok(Lookup::Unchanged) };
        let details = async {
            api(registries, &format!("/{name}/versions")).await?.listing("/versions").await
        };
        if let Some(details) = extra(details.await, &mut package) {
            add_details(&mut package, items(&details["versions"]));
        }
        found(package)
    }

    async fn download(
        &self,
        registries: &Registries,
        _: &str,
        release: &Release,
    ) -> Result<Download> {
        super::download_plain(registries, "cargo", release, "package.crate").await
    }
}

async fn search(registries: &Registries, query: &str, cursor: &Json) -> Result<Page> {
    // Sorting by relevance, the default, ends at result 1,000.
    let first = format!("?q={}&sort=new&per_page={PAGE_SIZE}&include_yanked=yes", encode(query));
    let reply = api(registries, cursor["next"].as_str().unwrap_or(&first))
        .await?
        .listing("/crates")
        .await?;
    let hits = items(&reply["crates"]);
    let candidate = |hit: &Json| {
        let signal = registries
            .queries
            .signal(&words(hit, &["name", "description", "keywords"]), Signal::IfKnown);
        let candidate = Candidate::new(Source::Cargo, hit["name"].as_str()?, signal)?;
        Some(candidate.used(hit["downloads"].as_u64(), Measure::TotalDownloads))
    };
    let read = cursor["read"].as_u64().unwrap_or(0) + hits.len() as u64;
    let total = reply["meta"]["total"].as_u64().unwrap_or(0);
    let next = reply["meta"]["next_page"]
        .as_str()
        .filter(|next| next.starts_with('?') && !hits.is_empty() && read < total);
    Ok(Page {
        candidates: hits.iter().filter_map(candidate).collect(),
        cursor: next.map_or(Json::Null, |next| json!({"next": next, "read": read})),
        has_more: next.is_some(),
        cut_short: (next.is_none() && read < total)
            .then(|| format!("search gave {read} of {total} results")),
        ..Page::default()
    })
}

async fn dependents(registries: &Registries, sdk: &str, cursor: &Json) -> Result<Page> {
    let number = cursor["page"].as_u64().unwrap_or(1);
    let path = format!("/{}/reverse_dependencies?per_page={PAGE_SIZE}&page={number}", encode(sdk));
    let reply = api(registries, &path).await?.listing("/versions").await?;
    // The dependents are in `versions`; `dependencies[].crate_id` names the SDK itself.
    let versions = items(&reply["versions"]);
    let read = cursor["read"].as_u64().unwrap_or(0) + versions.len() as u64;
    let total = reply["meta"]["total"].as_u64().unwrap_or(0);
    let has_more = read < total && !versions.is_empty() && number < LAST_PAGE;
    let candidate =
        |version: &Json| Candidate::new(Source::Cargo, version["crate"].as_str()?, Signal::Likely);
    Ok(Page {
        candidates: versions.iter().filter_map(candidate).collect(),
        cursor: if has_more { json!({"page": number + 1, "read": read}) } else { Json::Null },
        has_more,
        cut_short: (!has_more && read < total)
            .then(|| format!("paging gave {read} of {total} dependents")),
        ..Page::default()
    })
}

fn prefix(name: &str) -> String {
    let part = |range| name.get(range).unwrap_or_default();
    match name.len() {
        length @ ..=2 => length.to_string(),
        3 => format!("3/{}", part(0..1)),
        _ => format!("{}/{}", part(0..2), part(2..4)),
    }
}

fn download_url(template: &str, name: &str, version: &str, checksum: &str) -> String {
    let version = encode(version);
    if !template.contains('{') {
        return format!("{}/{name}/{version}/download", template.trim_end_matches('/'));
    }
    template
        .replace("{crate}", name)
        .replace("{version}", &version)
        .replace("{prefix}", &prefix(name))
        .replace("{lowerprefix}", &prefix(name).to_ascii_lowercase())
        .replace("{sha256-checksum}", checksum)
}

/// Adds what only the web API knows. Its versions come newest first.
fn add_details(package: &mut Package, versions: &[Json]) {
    let count = versions
        .iter()
        .filter_map(|version| version["downloads"].as_u64())
        .reduce(u64::saturating_add);
    package.usage = count.map(|count| Usage { count, measure: Measure::TotalDownloads });
    package.repository =
        versions.iter().find_map(|version| repository_url(version["repository"].as_str()?));
    for release in &mut package.releases {
        let Some(version) = versions.iter().find(|version| version["num"] == release.version)
        else {
            continue;
        };
        release.published = date(&version["created_at"]).or(release.published.take());
        if let Some(withdrawal) = &mut release.withdrawal {
            withdrawal.message = string(&version["yank_message"]);
        }
        let publisher = &version["trustpub_data"];
        release.provenance = string(&publisher["provider"]).map(|kind| {
            let on = |host: &str, field: &str| {
                repository_url(&format!("https://{host}/{}", publisher[field].as_str()?))
            };
            let repository =
                on("github.com", "repository").or_else(|| on("gitlab.com", "project_path"));
            Provenance { kind, repository, commit: string(&publisher["sha"]), workflow: None }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn download_addresses_follow_the_index_config() {
        assert_eq!(["a", "ab", "abc", "abcd"].map(prefix), ["1", "2", "3/a", "ab/cd"]);
        assert_eq!(
            download_url("http://a.test/dl/", "Tool", "1.0+b", "c"),
            "http://a.test/dl/Tool/1.0%2Bb/download"
        );
        let template = "http://a.test/{prefix}/{lowerprefix}/{crate}-{version}?{sha256-checksum}";
        assert_eq!(
            download_url(template, "Tool", "1.0", "c"),
            "http://a.test/To/ol/to/ol/Tool-1.0?c"
        );
    }
}

//! Finding images: Docker's MCP catalog, Hub search, and a private registry's own list.

use std::io::Read;

use serde_json::{Value as Json, json};

use super::name_in;
use super::session::{Repository, hub};
use crate::http::Reply;
use crate::sources::{github, no_such};
use crate::text::{encode, items, repository_url, string, words};
use crate::{Candidate, Code, Error, Listing, Measure, Page, Registries, Result, Signal, Source};

const ENTRY_LIMIT: u64 = 256 << 10;
const CATALOG_LIMIT: u64 = 1 << 30;

pub(crate) async fn page(
    registries: &Registries,
    listing: &Listing,
    cursor: &Json,
) -> Result<Page> {
    match listing {
        Listing::Catalog(repository) => catalog(registries, repository, cursor).await,
        Listing::Search(query) => search(registries, query, cursor).await,
        Listing::Names => names(registries, cursor).await,
        other => Err(no_such(other)),
    }
}

async fn catalog(registries: &Registries, repository: &str, cursor: &Json) -> Result<Page> {
    let settings = registries.settings();
    if settings.is_given("docker") && !settings.is_given("github") {
        return Err(Error::NotCovered(
            "Docker's catalog lists public images: give --endpoint github=URL to read it".into(),
        ));
    }
    let commit = github::head(registries, repository).await?.unwrap_or_default();
    let mut page = Page { cursor: json!({"commit": commit}), ..Page::default() };
    if page.cursor == *cursor {
        return Ok(page);
    }
    let (archive, _) = github::tarball(registries, repository, &commit).await?;
    let unreadable = |error: std::io::Error| {
        Error::Unavailable(format!("the catalog's tarball is unreadable: {error}"))
    };
    let mut tarball =
        tar::Archive::new(flate2::read::GzDecoder::new(&*archive.body).take(CATALOG_LIMIT));
    for file in tarball.entries().map_err(unreadable)? {
        let file = file.map_err(unreadable)?;
        let path = String::from_utf8_lossy(&file.path_bytes()).into_owned();
        if matches!(path.split('/').collect::<Vec<_>>()[..], [_, "servers", _, "server.yaml"]) {
            let text = std::io::read_to_string(file.take(ENTRY_LIMIT)).unwrap_or_default();
            page.candidates
                .extend(serde_yaml_ng::from_str(&text).ok().as_ref().and_then(catalog_entry));
        }
    }
    Ok(page)
}

fn catalog_entry(entry: &Json) -> Option<Candidate> {
    let mut candidate =
        Candidate::new(Source::Docker, name_in(entry["image"].as_str()?), Signal::Likely)?;
    let source = &entry["source"];
    let directory = string(&source["directory"]);
    let beside_dockerfile = source["dockerfile"].as_str().and_then(|file| file.rsplit_once('/'));
    let guess = beside_dockerfile.filter(|_| directory.is_none()).map(|(folder, _)| folder.into());
    candidate.hints.code =
        source["project"].as_str().and_then(repository_url).map(|repository| Code {
            repository,
            commit: string(&source["commit"]),
            stated_by: if guess.is_some() { Code::BY_DOCKERFILE } else { "catalog" }.into(),
            folder: directory.or(guess),
        });
    Some(candidate)
}

async fn search(registries: &Registries, query: &str, cursor: &Json) -> Result<Page> {
    let base = registries.settings().endpoint("docker-hub")?;
    let first = format!(
        "{}/v2/search/repositories/?query={}&page=1&page_size=100",
        base.base(),
        encode(query)
    );
    let read = cursor["read"].as_u64().unwrap_or(0);
    let reply = match hub(registries, cursor["next"].as_str().unwrap_or(&first))
        .await?
        .listing("/results")
        .await
    {
        // This is how Hub ends deep paging.
        Err(Error::Rejected { status: 400 | 403, .. }) if read > 0 => {
            return Ok(Page {
                cut_short: Some(format!("paging was refused after {read} results")),
                ..Page::default()
            });
        }
        reply => reply?,
    };
    let hits = items(&reply["results"]);
    let candidate = |hit: &Json| {
        let signal = registries
            .queries
            .signal(&words(hit, &["repo_name", "short_description"]), Signal::IfKnown);
        let candidate = Candidate::new(Source::Docker, hit["repo_name"].as_str()?, signal)?;
        Some(candidate.used(hit["pull_count"].as_u64(), Measure::TotalDownloads))
    };
    let read = read + hits.len() as u64;
    let total = reply["count"].as_u64().unwrap_or(0);
    let next = string(&reply["next"]).filter(|_| !hits.is_empty() && read < total);
    Ok(Page {
        candidates: hits.iter().filter_map(candidate).collect(),
        has_more: next.is_some(),
        cut_short: (next.is_none() && read < total)
            .then(|| format!("search gave {read} of {total} results")),
        cursor: next.map_or(Json::Null, |next| json!({"next": next, "read": read})),
        ..Page::default()
    })
}

/// Docker Hub has no such list, but a registry of one's own usually does.
async fn names(registries: &Registries, cursor: &Json) -> Result<Page> {
    let list = Repository::new(registries, "_catalog")?;
    if list.is_on_hub() {
        return Ok(Page::default());
    }
    let url = string(&cursor["next"]).unwrap_or_else(|| list.url("?n=100"));
    let read = |reply: Reply| Ok((reply.json::<Json>()?, reply.next_link()));
    let (reply, next) = list.read(list.request(&url), read).await?;
    let host = registries.settings().endpoint("docker")?.url.authority().to_owned();
    let candidate = |name: &Json| {
        let name = name.as_str()?;
        // Without its host, a one-part name would be taken for one of Hub's `library/` images.
        let full = if name.contains('/') { name.to_owned() } else { format!("{host}/{name}") };
        Candidate::new(Source::Docker, &full, registries.queries.signal(name, Signal::IfKnown))
    };
    let names = items(&reply["repositories"]);
    let next = next.filter(|next| !names.is_empty() && *next != url);
    Ok(Page {
        candidates: names.iter().filter_map(candidate).collect(),
        has_more: next.is_some(),
        cursor: next.map_or(Json::Null, |next| json!({"next": next})),
        ..Page::default()
    })
}

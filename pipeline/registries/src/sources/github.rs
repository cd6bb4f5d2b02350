//! GitHub: repository search, tags, and the tree at a commit as a tarball.

use std::io::Read;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{OVERLAP_SECONDS, Profile, Registry, found, no_such};
use crate::http::{Lane, Reply, Request};
use crate::text::{self, encode, items, repository_url, seconds, spell_time, string};
use crate::{
    Archive, Candidate, Code, Download, Error, Hints, Listing, Lookup, Measure, Package, PackageId,
    Page, Queries, Registries, Release, Result, Service, Signal, Source, Usage, Withdrawal,
};

const SEARCH_CAP: u64 = 1000;
const PAGE_SIZE: u64 = 100;
const TAG_PAGES: usize = 10;
/// 2007-10-01, before the first repository.
const BEGINNING: i64 = 1_191_196_800;
/// A new topic does not count as a push, so every so many passes a search is read whole again.
const FULL_PASS_EVERY: u64 = 30;

fn api<'a>(registries: &'a Registries, path: &str) -> Result<Request<'a>> {
    Ok(registries.client.get("github", path)?.accept("application/vnd.github+json"))
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Search {
    /// Spans of creation time left to read, the current one last. None at all is the unsliced
    /// query.
    slices: Vec<(i64, i64)>,
    pages_read: u64,
    /// Repositories last pushed before this were seen by an earlier pass.
    since: Option<i64>,
    started: Option<i64>,
    newest_push: Option<i64>,
    passes: u64,
}

pub(super) static PROFILE: Profile = Profile {
    name: "github",
    ecosystem: "github",
    aliases: &[],
    services: &[Service::new("github", Source::Github, "the REST API")
        .paced(5.0, 2)
        .built_in("https://api.github.com")],
    package_name: |name| {
        (name.matches('/').count() == 1).then(|| name.trim_end_matches(".git").to_ascii_lowercase())
    },
    registry: &Github,
};

struct Github;

#[async_trait]
impl Registry for Github {
    fn listings(&self, queries: &Queries) -> Vec<Listing> {
        queries.searches(Source::Github)
    }

    async fn page(
        &self,
        registries: &Registries,
        listing: &Listing,
        cursor: &Json,
    ) -> Result<Page> {
        let Listing::Search(query) = listing else { return Err(no_such(listing)) };
        let mut search = Search::deserialize(cursor).unwrap_or_default();
        let started = *search.started.get_or_insert_with(text::now);
        let spell = |seconds| spell_time(seconds).unwrap_or_default();
        let mut query = query.clone();
        if let Some(since) = search.since.filter(|_| search.passes % FULL_PASS_EVERY != 0) {
            query += &format!(" pushed:>={}", spell(since));
        }
        if let Some((from, to)) = search.slices.last() {
            query += &format!(" created:{}..{}", spell(*from), spell(*to));
        }
        let per_minute =
            if registries.settings().endpoint("github")?.has_credential() { 30.0 } else { 10.0 };
        let path = format!(
            "/search/repositories?q={}&per_page={PAGE_SIZE}&page={}",
            encode(&query),
            search.pages_read + 1
        );
        let reply = api(registries, &path)?
            .lane(Lane { name: Lane::SEARCH, rate: per_minute / 60.0 })
            .listing("/items")
            .await?;

        let hits = items(&reply["items"]);
        let candidate = |hit: &Json| {
            let candidate =
                Candidate::new(Source::Github, hit["full_name"].as_str()?, Signal::Likely)?;
            let has_changed =
                seconds(&hit["pushed_at"]).is_none_or(|pushed| Some(pushed) >= search.since);
            Some(
                candidate
                    .changed(has_changed)
                    .used(hit["stargazers_count"].as_u64(), Measure::Stars),
            )
        };
        // A repository in Go is a module of the same name.
        let module = |hit: &Json| {
            let name = hit["full_name"].as_str().filter(|_| hit["language"] == "Go")?;
            Candidate::new(Source::Go, &format!("github.com/{name}"), Signal::Inside)
        };
        let modules = hits.iter().filter_map(module);
        let mut page = Page {
            candidates: hits.iter().filter_map(candidate).chain(modules).collect(),
            has_more: true,
            ..Page::default()
        };
        page.covers_changes = true;
        search.newest_push =
            hits.iter().filter_map(|hit| seconds(&hit["pushed_at"])).max().max(search.newest_push);

        let total = reply["total_count"].as_u64().unwrap_or(0);
        let is_partial = total > SEARCH_CAP || reply["incomplete_results"] == true;
        let (from, to) = search.slices.last().copied().unwrap_or((BEGINNING, started + 86_400));
        // A search that times out on a narrow slice will not do better on half of it.
        let narrowest = if total > SEARCH_CAP { 0 } else { 30 * 86_400 };
        search.pages_read += 1;
        if is_partial && to - from > narrowest {
            search.slices.pop();
            search.slices.extend([(from, from.midpoint(to)), (from.midpoint(to) + 1, to)]);
            search.pages_read = 0;
        } else if hits.is_empty() || search.pages_read * PAGE_SIZE >= total.min(SEARCH_CAP) {
            page.cut_short = is_partial.then(|| {
                format!(
                    "search did not give all {total} results created {}..{}",
                    spell(from),
                    spell(to)
                )
            });
            search.slices.pop();
            search.pages_read = 0;
            if search.slices.is_empty() {
                page.has_more = false;
                let since = search
                    .newest_push
                    .map(|newest| newest.min(started) - OVERLAP_SECONDS)
                    .max(search.since);
                search = Search { since, passes: search.passes + 1, ..Search::default() };
            }
        }
        Ok(Page { cursor: json!(search), ..page })
    }

    async fn describe(
        &self,
        registries: &Registries,
        name: &str,
        validator: Option<&str>,
        _: &Hints,
    ) -> Result<Lookup> {
        let read = |reply: Reply| match reply.is_unchanged() {
            true => Ok(None),
            false => Ok(Some((reply.json::<Json>()?, reply.validator()))),
        };
        let request = api(registries, &format!("/repos/{name}"))?.unless(validator);
        let Some((repository, validator)) = request.read(read).await? else {
            return Ok(Lookup::Unchanged);
        };
        let mut package = Package {
            name: name.to_owned(),
            description: string(&repository["description"]),
            // After a rename this is the new address.
            repository: repository_url(&format!(
                "https://github.com/{}",
                repository["full_name"].as_str().unwrap_or(name)
            )),
            usage: repository["stargazers_count"]
                .as_u64()
                .map(|count| Usage { count, measure: Measure::Stars }),
            validator,
            ..Package::default()
        };
        let withdrawal =
            (repository["archived"] == true).then(|| Withdrawal::new("archived", None));
        let release = |version: &str, commit: &str| Release {
            withdrawal: withdrawal.clone(),
            ..release_at(version, commit)
        };

        let mut request =
            Some(api(registries, &format!("/repos/{name}/tags?per_page={PAGE_SIZE}"))?);
        for _ in 0..TAG_PAGES {
            let Some(current) = request.take() else { break };
            let (tags, next) =
                current.read(|reply| Ok((reply.listing("")?, reply.next_link()))).await?;
            let tags = items(&tags)
                .iter()
                .filter_map(|tag| tag["name"].as_str().zip(tag["commit"]["sha"].as_str()));
            // Tags such as `latest` and `v1` are meant to move, so they name no release.
            let versions =
                tags.filter(|(tag, commit)| super::is_exact_version(tag) && is_commit(commit));
            package.releases.extend(versions.map(|(tag, commit)| release(tag, commit)));
            request = next.map(|url| registries.client.follow("github", &url));
        }
        package.cut_short = request
            .map(|_| format!("only the first {} tags were read", TAG_PAGES as u64 * PAGE_SIZE));

        if let Some(commit) = head(registries, name).await? {
            let at_head = release(&commit, &commit);
            let tagged = package.releases.iter().find(|release| release.digests == at_head.digests);
            package.tags.insert("latest".into(), tagged.unwrap_or(&at_head).version.clone());
            if tagged.is_none() {
                package.releases.push(at_head);
            }
        }
        found(package)
    }

    async fn download(
        &self,
        registries: &Registries,
        name: &str,
        release: &Release,
    ) -> Result<Download> {
        let commit = release
            .digests
            .iter()
            .find_map(|digest| digest.strip_prefix("git:"))
            .unwrap_or_default();
        let (archive, published) = tarball(registries, name, commit).await?;
        Ok(Download {
            archive: Some(archive),
            digests: release.digests.clone(),
            published,
            ..Download::default()
        })
    }
}

pub(crate) fn release_at(version: &str, commit: &str) -> Release {
    Release {
        version: version.to_owned(),
        is_floating: version == commit,
        url: Some(format!("tarball/{commit}")),
        digests: vec![format!("git:{commit}")],
        ..Release::default()
    }
}

pub(crate) fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The commit that the default branch is at. `None` for an empty repository.
pub(super) async fn head(registries: &Registries, repository: &str) -> Result<Option<String>> {
    let read = |reply: Reply| {
        let text = reply
            .json()
            .ok()
            .and_then(|commit: Json| string(&commit["sha"]))
            .unwrap_or_else(|| reply.text());
        if is_commit(text.trim()) {
            Ok(text.trim().to_owned())
        } else {
            Err(reply.unreadable("not a commit id"))
        }
    };
    let request = registries.client.get("github", &format!("/repos/{repository}/commits/HEAD"))?;
    match request.accept("application/vnd.github.sha").read(read).await {
        Err(Error::Rejected { status: 409 | 422, .. }) => Ok(None),
        commit => commit.map(Some),
    }
}

pub(crate) fn id_of(repository: &str) -> Option<PackageId> {
    PackageId::new(Source::Github, repository_url(repository)?.strip_prefix("https://github.com/")?)
}

pub(crate) async fn download_code(registries: &Registries, code: &Code) -> Result<Archive> {
    let id = id_of(&code.repository)
        .ok_or_else(|| Error::Refused("its source is not on GitHub".into()))?;
    // A branch or tag may have moved since the release was built.
    let is_id = |commit: &&str| {
        (7..=64).contains(&commit.len()) && commit.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let commit = code
        .commit
        .as_deref()
        .filter(is_id)
        .ok_or_else(|| Error::Refused("it names no commit".into()))?;
    Ok(tarball(registries, &id.name, &commit.to_ascii_lowercase()).await?.0)
}

/// The tree at a commit, and the commit's time.
pub(super) async fn tarball(
    registries: &Registries,
    repository: &str,
    commit: &str,
) -> Result<(Archive, Option<String>)> {
    let body =
        api(registries, &format!("/repos/{repository}/tarball/{commit}"))?.archive(&[]).await?.body;
    let (packed_commit, time) = stamp(&body).unwrap_or_default();
    if let Some(packed) = packed_commit.filter(|packed| !packed.starts_with(commit)) {
        return Err(Error::DigestMismatch {
            stated: format!("git:{commit}"),
            actual: format!("git:{packed}"),
        });
    }
    Ok((
        Archive { file_name: "tree.tar.gz".into(), body, is_tree: true, ..Archive::default() },
        time,
    ))
}

/// `git archive` opens with a header that names the commit and carries its time.
fn stamp(tarball: &[u8]) -> Option<(Option<String>, Option<String>)> {
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(tarball));
    let first = archive.entries().ok()?.raw(true).next()?.ok()?;
    if !first.header().entry_type().is_pax_global_extensions() {
        return None;
    }
    let time = spell_time(first.header().mtime().ok()?.try_into().ok()?);
    let text = std::io::read_to_string(first.take(4096)).ok()?;
    let commit =
        text.split_once("comment=").map(|(_, rest)| rest.trim()).filter(|commit| is_commit(commit));
    Some((commit.map(str::to_owned), time))
}

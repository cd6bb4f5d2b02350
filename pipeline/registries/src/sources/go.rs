//! Go modules: the proxy, the checksum database, the module feed and reverse imports.

use async_trait::async_trait;
use reqwest::header::HeaderName;
use semver::Version;
use serde_json::{Value as Json, json};

use super::{Profile, Registry, each, found, no_such, url_of};
use crate::error::optional;
use crate::http::Reply;
use crate::settings::clients;
use crate::text::{date, encode, items, repository_url, string};
use crate::{
    Archive, Candidate, Code, Download, Error, Hints, Listing, Lookup, Package, PackageId, Page,
    Queries, Registries, Release, Result, Service, Signal, Source, Withdrawal,
};

const FEED_PAGE: usize = 2000;
/// Without it the proxy tries to clone whatever it is asked for, which is slow.
const ONLY_CACHED: HeaderName = HeaderName::from_static("disable-module-fetch");

/// The proxy's spelling of a path or version: each capital as `!` and its lower case.
fn escape(text: &str) -> String {
    let spell = |c: char| {
        if c.is_ascii_uppercase() { format!("!{}", c.to_ascii_lowercase()) } else { c.to_string() }
    };
    text.chars().map(spell).collect()
}

pub(super) static PROFILE: Profile = Profile {
    name: "go",
    ecosystem: "golang",
    aliases: &[],
    services: &[
        Service::new("go", Source::Go, "the module proxy")
            .paced(10.0, 4)
            .found_by(clients::go)
            .also_named(&["goproxy", "golang"]),
        Service::new("go-sumdb", Source::Go, "the checksum database")
            .paced(10.0, 4)
            .found_by(clients::go),
        Service::new("go-index", Source::Go, "the module feed")
            .paced(2.0, 1)
            .also_named(&["goindex"]),
        Service::new("go-pkgsite", Source::Go, "dependents").paced(5.0, 1).also_named(&["pkgsite"]),
    ],
    package_name: |name| Some(name.to_owned()),
    registry: &Go,
};

struct Go;

#[async_trait]
impl Registry for Go {
    fn listings(&self, queries: &Queries) -> Vec<Listing> {
        [each(&queries.of(Source::Go).sdks, Listing::Dependents), vec![Listing::Changes]].concat()
    }

    async fn page(
        &self,
        registries: &Registries,
        listing: &Listing,
        cursor: &Json,
    ) -> Result<Page> {
        match listing {
            Listing::Changes => changes(registries, cursor).await,
            Listing::Dependents(sdk) => importers(registries, sdk, cursor).await,
            other => Err(no_such(other)),
        }
    }

    async fn describe(
        &self,
        registries: &Registries,
        module: &str,
        _: Option<&str>,
        _: &Hints,
    ) -> Result<Lookup> {
        let versions = versions(registries, module, false).await?;
        let stem = |version: &str| format!("/{}/@v/{}", escape(module), escape(version));
        // Retractions and deprecation are stated in the go.mod of the latest version.
        let is_stable = |(version, _): &&(String, bool)| {
            parse(version).is_some_and(|version| version.pre.is_empty())
        };
        let go_mod = match versions.iter().rfind(is_stable).or(versions.last()) {
            Some((latest, _)) => optional(
                registries.client.get("go", &format!("{}.mod", stem(latest)))?.text().await,
            )?,
            None => None,
        };
        let base = registries.settings().endpoint("go")?;
        let release = |(version, is_floating): (String, bool)| Release {
            withdrawal: go_mod.as_deref().and_then(|go_mod| withdrawal(go_mod, &version)),
            url: Some(format!("{}{}", base.base(), stem(&version))),
            is_floating,
            version,
            ..Release::default()
        };
        found(Package {
            name: module.to_owned(),
            repository: module
                .starts_with("github.com/")
                .then(|| repository_url(&format!("https://{module}")))
                .flatten(),
            releases: versions.into_iter().map(release).collect(),
            ..Package::default()
        })
    }

    async fn stated_digests(
        &self,
        registries: &Registries,
        module: &str,
        release: &Release,
    ) -> Result<Vec<String>> {
        let version = &release.version;
        let request = match registries
            .client
            .get("go-sumdb", &format!("/lookup/{}@{}", escape(module), escape(version)))
        {
            Err(Error::NotCovered(_)) => return Ok(Vec::new()),
            request => request?,
        };
        let read = |reply: Reply| {
            let text = reply.text();
            let start = format!("{module} {version} ");
            let hash = text
                .lines()
                .find_map(|line| line.strip_prefix(&start))
                .filter(|hash| hash.len() == 47);
            hash.map(str::to_owned).ok_or_else(|| reply.unreadable("no hash of the module"))
        };
        Ok(optional(request.read(read).await)?.into_iter().collect())
    }

    async fn download(
        &self,
        registries: &Registries,
        module: &str,
        release: &Release,
    ) -> Result<Download> {
        let client = &registries.client;
        let stem = url_of(release)?;
        let info = optional(client.follow("go", &format!("{stem}.info")).json().await)?
            .unwrap_or_default();
        let digests = self.stated_digests(registries, module, release).await?;
        let body = client.follow("go", &format!("{stem}.zip")).archive(&digests).await?.body;
        let origin = &info["Origin"];
        let code = origin["URL"].as_str().and_then(repository_url).map(|repository| Code {
            repository,
            commit: string(&origin["Hash"]),
            folder: string(&origin["Subdir"]),
            stated_by: "manifest".into(),
        });
        let root = Some(format!("{module}@{}", release.version));
        let archive = Archive { file_name: "module.zip".into(), body, root, ..Archive::default() };
        Ok(Download {
            archive: Some(archive),
            digests,
            published: date(&info["Time"]),
            code,
            ..Download::default()
        })
    }

    async fn settle(&self, registries: &Registries, id: &PackageId) -> Result<Option<PackageId>> {
        module_of(registries, &id.name).await
    }
}

async fn changes(registries: &Registries, cursor: &Json) -> Result<Page> {
    let since = cursor["since"]
        .as_str()
        .or(registries.queries.of(Source::Go).since.as_deref())
        .unwrap_or("2019-04-10T00:00:00Z");
    let read = |reply: Reply| {
        let rows = serde_json::Deserializer::from_slice(&reply.body).into_iter::<Json>();
        rows.collect::<std::result::Result<Vec<_>, _>>()
            .map_err(|_| reply.unreadable("not lines of JSON"))
    };
    let path = format!("/index?since={}&limit={FEED_PAGE}", encode(since));
    let rows = registries.client.get("go-index", &path)?.read(read).await?;
    let last = rows.last().and_then(|row| row["Timestamp"].as_str()).unwrap_or(since);
    // `since` is inclusive, so the rows at the cursor's own time come again.
    let fresh: Vec<_> = rows.iter().filter(|row| !items(&cursor["seen"]).contains(row)).collect();
    let candidate = |row: &&Json| {
        let path = row["Path"].as_str()?;
        Some(
            Candidate::new(Source::Go, path, registries.queries.signal(path, Signal::IfKnown))?
                .changed(true),
        )
    };
    let seen: Vec<_> = rows.iter().filter(|row| row["Timestamp"] == last).collect();
    let is_stuck = fresh.is_empty() && rows.len() >= FEED_PAGE;
    Ok(Page {
        candidates: fresh.iter().filter_map(candidate).collect(),
        cursor: json!({"since": last, "seen": seen}),
        has_more: !fresh.is_empty(),
        covers_changes: !is_stuck,
        cut_short: is_stuck.then(|| format!("more than {FEED_PAGE} rows have the time {last}")),
        ..Page::default()
    })
}

async fn importers(registries: &Registries, sdk: &str, cursor: &Json) -> Result<Page> {
    let token = cursor["token"]
        .as_str()
        .map(|token| format!("&token={}", encode(token)))
        .unwrap_or_default();
    let ask = async |api: &str| {
        registries
            .client
            .get("go-pkgsite", &format!("/{api}/imported-by/{sdk}?limit=1000{token}"))?
            .json()
            .await
    };
    // The API has been served under both prefixes.
    let reply = match optional(ask("v1").await)? {
        Some(reply) => reply,
        None => ask("v1beta").await?,
    };
    let list = &reply["importedBy"];
    let next = string(&list["nextPageToken"]).filter(|next| cursor["token"] != *next);
    let candidate = |path: &Json| Candidate::new(Source::Go, path.as_str()?, Signal::Inside);
    Ok(Page {
        candidates: items(&list["items"]).iter().filter_map(candidate).collect(),
        has_more: next.is_some(),
        cursor: next.map_or(Json::Null, |token| json!({"token": token})),
        ..Page::default()
    })
}

/// The module that holds a package: the longest prefix of its path that the proxy knows.
async fn module_of(registries: &Registries, path: &str) -> Result<Option<PackageId>> {
    let prefixes = std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0));
    let is_above_repository =
        |path: &str| path.starts_with("github.com") && path.split('/').count() < 3;
    for prefix in prefixes.take_while(|prefix| !is_above_repository(prefix)) {
        if optional(versions(registries, prefix, true).await)?
            .is_some_and(|versions| !versions.is_empty())
        {
            return Ok(PackageId::new(Source::Go, prefix));
        }
    }
    Ok(None)
}

fn parse(version: &str) -> Option<Version> {
    Version::parse(version.trim().trim_matches('"').strip_prefix('v')?).ok()
}

/// A module's versions, oldest first, and whether the only one is a commit and not a tag.
async fn versions(
    registries: &Registries,
    module: &str,
    is_guess: bool,
) -> Result<Vec<(String, bool)>> {
    let get = |file: &str| {
        let request = registries.client.get("go", &format!("/{}/{file}", escape(module)))?;
        Ok(if is_guess { request.header(ONLY_CACHED, "true") } else { request })
    };
    let read = |reply: Reply| {
        let text = reply.text();
        let listed = text.lines().filter_map(|line| line.split_whitespace().next());
        let parsed: Option<Vec<_>> =
            listed.map(|version| Some((parse(version)?, version.to_owned()))).collect();
        parsed.ok_or_else(|| reply.unreadable("not a list of versions"))
    };
    let mut tagged = get("@v/list")?.read(read).await?;
    tagged.sort();
    tagged.dedup();
    if !tagged.is_empty() {
        return Ok(tagged.into_iter().map(|(_, version)| (version, false)).collect());
    }
    let latest = get("@latest")?.json().await?;
    Ok(string(&latest["Version"])
        .filter(|version| parse(version).is_some())
        .map(|version| (version, true))
        .into_iter()
        .collect())
}

fn withdrawal(go_mod: &str, version: &str) -> Option<Withdrawal> {
    let version = parse(version)?;
    let mut deprecation = None;
    let mut is_in_block = false;
    let mut comments = Vec::new();
    for line in go_mod.lines() {
        let (code, comment) = line
            .split_once("//")
            .map_or((line, None), |(code, comment)| (code, Some(comment.trim())));
        let code = code.trim();
        comments.extend(comment);
        if code.is_empty() && comment.is_some() {
            continue;
        }
        let said = std::mem::take(&mut comments).join(" ");
        if code.starts_with("module") {
            deprecation = said
                .split_once("Deprecated:")
                .map(|(_, why)| Withdrawal::new("deprecated", Some(why.trim())));
        }
        match code.strip_prefix("retract").map(str::trim).or(is_in_block.then_some(code)) {
            Some("(") => is_in_block = true,
            Some(")") => is_in_block = false,
            Some(range) => {
                let range = range.trim_matches(['[', ']']);
                let (low, high) = range.split_once(',').unwrap_or((range, range));
                if parse(low)
                    .zip(parse(high))
                    .is_some_and(|(low, high)| (low..=high).contains(&version))
                {
                    return Some(Withdrawal::new("retracted", Some(&said)));
                }
            }
            None => {}
        }
    }
    deprecation
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn go_mod_retracts_versions_and_deprecates_the_rest() {
        let go_mod = "// Deprecated: use v2.\nmodule a.test/m\n\nretract v1.0.0 // \
            Broken.\nretract (\n\t// Leaks.\n\t[v1.2.0, v1.10.0]\n)\nrequire (\n\tb.test/n \
            v1.1.0\n)\n";
        let of = |version| withdrawal(go_mod, version).unwrap();
        assert_eq!(of("v1.0.0"), Withdrawal::new("retracted", Some("Broken.")));
        assert_eq!(of("v1.9.0"), Withdrawal::new("retracted", Some("Leaks.")));
        assert_eq!(of("v1.1.0"), Withdrawal::new("deprecated", Some("use v2.")));
        assert_eq!(withdrawal("module a.test/m\n", "v1.0.0"), None);
        assert_eq!(escape("github.com/Acme/MCP"), "github.com/!acme/!m!c!p");
    }
}

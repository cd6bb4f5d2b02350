//! A Maven repository, and Central's search. Directory listings are never walked.

use async_trait::async_trait;
use serde_json::{Value as Json, json};

use super::{Profile, Registry, each, found, no_such, url_of};
use crate::error::optional;
use crate::http::Reply;
use crate::settings::clients;
use crate::text::{child_text, children, date, encode, items, repository_url};
use crate::{
    Archive, Candidate, Code, Download, Error, Hints, Listing, Lookup, Package, Page, Queries,
    Registries, Release, Result, Service, Signal, Source, digest,
};

const ROWS: u64 = 100;

pub(super) static PROFILE: Profile = Profile {
    name: "maven",
    ecosystem: "maven",
    aliases: &[],
    services: &[
        Service::new("maven", Source::Maven, "the repository")
            .paced(2.0, 1)
            .found_by(clients::maven),
        Service::new("maven-search", Source::Maven, "search").paced(0.5, 1),
    ],
    package_name: |name| (name.matches(['/', ':']).count() == 1).then(|| name.replace('/', ":")),
    registry: &Maven,
};

struct Maven;

#[async_trait]
impl Registry for Maven {
    fn listings(&self, queries: &Queries) -> Vec<Listing> {
        each(&queries.of(Source::Maven).searches, Listing::Search)
    }

    async fn page(
        &self,
        registries: &Registries,
        listing: &Listing,
        cursor: &Json,
    ) -> Result<Page> {
        let Listing::Search(query) = listing else { return Err(no_such(listing)) };
        let start = cursor["start"].as_u64().unwrap_or(0);
        let path =
            format!("/solrsearch/select?q={}&rows={ROWS}&start={start}&wt=json", encode(query));
        let reply = registries.client.get("maven-search", &path)?.listing("/response/docs").await?;
        let hits = items(&reply["response"]["docs"]);
        let id = |index: usize| hits.get(index).map_or(&Json::Null, |hit| &hit["id"]);

        // `start` counts rows on one search host and pages on the other. The reply to start=1 shows
        // which.
        let counts_rows =
            cursor["counts_rows"] == true || (start == 1 && *id(0) == cursor["second"]);
        let count = hits.len() as u64;
        let read =
            if counts_rows { start + count } else { cursor["read"].as_u64().unwrap_or(0) + count };
        let total = reply["response"]["numFound"].as_u64().unwrap_or(0);
        let has_more = read < total && count > 0;
        let next = if counts_rows { read } else { start + 1 };
        let candidate = |hit: &Json| {
            let name = format!("{}:{}", hit["g"].as_str()?, hit["a"].as_str()?);
            Candidate::new(Source::Maven, &name, registries.queries.signal(&name, Signal::IfKnown))
        };
        let cursor =
            json!({"start": next, "read": read, "second": id(1), "counts_rows": counts_rows});
        Ok(Page {
            candidates: hits.iter().filter(|hit| hit["p"] != "pom").filter_map(candidate).collect(),
            cursor: if has_more { cursor } else { Json::Null },
            has_more,
            cut_short: (!has_more && read < total)
                .then(|| format!("search gave {read} of {total} results")),
            ..Page::default()
        })
    }

    async fn describe(
        &self,
        registries: &Registries,
        name: &str,
        validator: Option<&str>,
        _: &Hints,
    ) -> Result<Lookup> {
        let (group, artifact) = name.split_once(':').unwrap_or_default();
        let base = registries.settings().endpoint("maven")?.base().to_owned();
        let folder = format!("{base}/{}/{artifact}", group.replace('.', "/"));
        let read = |reply: Reply| {
            if reply.is_unchanged() {
                return Ok(Lookup::Unchanged);
            }
            let text = reply.text();
            let document =
                roxmltree::Document::parse(&text).map_err(|_| reply.unreadable("not XML"))?;
            let versioning = children(document.root_element(), "versioning").next();
            let versioning = versioning.ok_or_else(|| reply.unreadable("no list of versions"))?;
            let versions =
                children(versioning, "versions").flat_map(|list| children(list, "version"));
            let release = |version: &str| Release {
                version: version.to_owned(),
                // Without its ending, since a release has several files.
                url: Some(format!("{folder}/{0}/{artifact}-{0}", encode(version))),
                ..Release::default()
            };
            let versions = versions.filter_map(|node| node.text()).map(str::trim);
            found(Package {
                name: name.to_owned(),
                tags: child_text(versioning, "release")
                    .map(|version| ("latest".into(), version.into()))
                    .into_iter()
                    .collect(),
                releases: versions
                    .filter(|version| !version.ends_with("-SNAPSHOT"))
                    .map(release)
                    .collect(),
                validator: reply.validator(),
                ..Package::default()
            })
        };
        registries
            .client
            .follow("maven", &format!("{folder}/maven-metadata.xml"))
            .unless(validator)
            .read(read)
            .await
    }

    async fn stated_digests(
        &self,
        registries: &Registries,
        _: &str,
        release: &Release,
    ) -> Result<Vec<String>> {
        let stem = url_of(release)?;
        let of_sources = checksum(registries, &format!("{stem}-sources.jar")).await?;
        if of_sources.is_empty() {
            checksum(registries, &format!("{stem}.jar")).await
        } else {
            Ok(of_sources)
        }
    }

    /// The sources jar, or the compiled one where there is none, with the POM beside it.
    async fn download(
        &self,
        registries: &Registries,
        _: &str,
        release: &Release,
    ) -> Result<Download> {
        let stem = url_of(release)?;
        let pom =
            registries.client.follow("maven", &format!("{stem}.pom")).limit(4 << 20).send().await?;
        for ending in ["-sources.jar", ".jar"] {
            let url = format!("{stem}{ending}");
            let digests = checksum(registries, &url).await?;
            let Some(jar) =
                optional(registries.client.follow("maven", &url).archive(&digests).await)?
            else {
                continue;
            };
            let archive = Archive {
                file_name: format!("package{ending}"),
                body: jar.body,
                root: Some(String::new()),
                extra_files: vec![("pom.xml".into(), pom.body.to_vec())],
                ..Archive::default()
            };
            let published = date(&pom.header("last-modified").into());
            return Ok(Download {
                archive: Some(archive),
                digests,
                published,
                code: scm(&pom.text()),
                ..Download::default()
            });
        }
        Err(Error::Missing(format!("a jar of release {}", release.version)))
    }
}

/// SHA-1 is the strongest checksum that every repository must have.
async fn checksum(registries: &Registries, url: &str) -> Result<Vec<String>> {
    let read = |reply: Reply| {
        let digest =
            reply.text().split_whitespace().find_map(|word| digest::from_hex("sha1", word));
        digest.ok_or_else(|| reply.unreadable("not a checksum"))
    };
    Ok(optional(registries.client.follow("maven", &format!("{url}.sha1")).read(read).await)?
        .into_iter()
        .collect())
}

fn scm(pom: &str) -> Option<Code> {
    let document = roxmltree::Document::parse(pom).ok()?;
    let scm = children(document.root_element(), "scm").next()?;
    let repository = ["url", "connection"]
        .into_iter()
        .find_map(|field| repository_url(child_text(scm, field)?))?;
    Some(Code { repository, stated_by: "manifest".into(), ..Code::default() })
}

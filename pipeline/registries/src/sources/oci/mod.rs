//! Container images. Only manifests and configs are read, never a layer: the code comes from the
//! commit that the image or a catalog names.

mod discovery;
mod session;

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde_json::Value as Json;

use super::{Profile, Registry, each, found, is_exact_version};
use crate::error::optional;
use crate::http::{Lane, Reply};
use crate::text::{date, items, repository_url, string};
use crate::{
    Code, Download, Error, Hints, Image, Listing, Lookup, Package, Page, Queries, Registries,
    Release, Result, Service, Source, digest,
};
use session::{Repository, hub};

const MANIFEST_TYPES: &str = "application/vnd.oci.image.index.v1+json, \
    application/vnd.oci.image.manifest.v1+json, \
    application/vnd.docker.distribution.manifest.list.v2+json, \
    application/vnd.docker.distribution.manifest.v2+json";
const DOCUMENT_LIMIT: usize = 4 << 20;
const TAG_LIMIT: usize = 1000;
/// Docker Hub counts each manifest that is read as a pull. Running out of those must not stop other
/// requests.
const PULLS: Lane = Lane { name: "pulls", rate: 5.0 };

/// An image's name with Docker Hub's host left out and its `library/` written.
fn normalize(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let hosts = ["docker.io/", "index.docker.io/", "registry-1.docker.io/"];
    let path = hosts.iter().find_map(|host| name.strip_prefix(host)).unwrap_or(&name);
    if path.contains('/') { path.to_owned() } else { format!("library/{path}") }
}

/// A reference without its tag and digest.
pub(crate) fn name_in(reference: &str) -> &str {
    let name = reference.split('@').next().unwrap_or(reference);
    name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(name, |(name, _)| name)
}

struct Tag {
    name: String,
    digest: Option<String>,
    pushed: Option<String>,
}

pub(super) static PROFILE: Profile = Profile {
    name: "docker",
    ecosystem: "docker",
    aliases: &["oci", "dockerhub", "docker-hub"],
    services: &[
        Service::new("docker", Source::Docker, "manifests and configs")
            .paced(5.0, 2)
            .built_in("https://registry-1.docker.io")
            .also_named(&["oci"]),
        Service::new("docker-hub", Source::Docker, "search, tags and pull counts")
            .paced(2.0, 2)
            .built_in("https://hub.docker.com")
            .also_named(&["dockerhub"]),
        Service::new("docker-auth", Source::Docker, "the token service")
            .paced(5.0, 2)
            .built_in("https://auth.docker.io"),
    ],
    package_name: |name| Some(normalize(name)),
    registry: &Oci,
};

struct Oci;

#[async_trait]
impl Registry for Oci {
    fn listings(&self, queries: &Queries) -> Vec<Listing> {
        [
            each(&queries.of(Source::Docker).catalogs, Listing::Catalog),
            queries.searches(Source::Docker),
            vec![Listing::Names],
        ]
        .concat()
    }

    async fn describe(
        &self,
        registries: &Registries,
        name: &str,
        _: Option<&str>,
        hints: &Hints,
    ) -> Result<Lookup> {
        let catalog = hints.code.as_ref();
        let repository = Repository::new(registries, name)?;
        let (mut tags, is_whole) = if repository.is_on_hub() {
            hub_tags(registries, name).await?
        } else {
            tags(&repository).await?
        };
        // Signatures and attestations are stored under tags named after a digest.
        tags.retain(|tag| !tag.name.starts_with("sha256-"));
        tags.sort_by(|a, b| {
            (!is_exact_version(&a.name), &a.name).cmp(&(!is_exact_version(&b.name), &b.name))
        });

        let mut package = Package {
            name: name.to_owned(),
            repository: catalog.map(|code| code.repository.clone()),
            cut_short: (!is_whole).then(|| format!("only the first {TAG_LIMIT} tags were read")),
            ..Package::default()
        };
        for tag in tags {
            let digest = match tag.digest {
                Some(digest) => Some(digest),
                None => optional(digest_of(&repository, &tag.name).await)?,
            };
            let Some(digest) = digest.and_then(|digest| checked(&digest)) else { continue };
            let is_floating = !is_exact_version(&tag.name);
            let same = package.releases.iter().find(|release| release.digests == [digest.as_str()]);
            if is_floating {
                package.tags.insert(
                    tag.name.clone(),
                    same.map_or(&digest, |release| &release.version).clone(),
                );
            }
            if !is_floating || same.is_none() {
                package.releases.push(Release {
                    version: if is_floating { digest.clone() } else { tag.name },
                    published: tag.pushed,
                    url: Some(format!("/manifests/{digest}")),
                    digests: vec![digest],
                    is_floating,
                    ..Release::default()
                });
            }
        }
        for release in &mut package.releases {
            // A catalog's commit is that of the newest image only.
            let is_latest = package.tags.get("latest") == Some(&release.version);
            release.code = catalog.map(|code| Code {
                commit: code.commit.clone().filter(|_| is_latest),
                ..code.clone()
            });
        }
        found(package)
    }

    async fn download(
        &self,
        registries: &Registries,
        name: &str,
        release: &Release,
    ) -> Result<Download> {
        let repository = Repository::new(registries, name)?;
        let mut labels = BTreeMap::new();
        let mut add_labels = |map: &Json| {
            labels.extend(
                map.as_object()
                    .into_iter()
                    .flatten()
                    .filter_map(|(key, value)| Some((key.clone(), string(value)?))),
            );
        };
        let mut manifest =
            document(&repository, "manifests", &release.digests.first().cloned().into()).await?;
        // Entries for the platform `unknown` are attestations.
        let images = items(&manifest["manifests"])
            .iter()
            .filter(|entry| entry["platform"]["os"] != "unknown");
        let usual = images.min_by_key(|entry| {
            (entry["platform"]["os"] != "linux", entry["platform"]["architecture"] != "amd64")
        });
        if let Some(entry) = usual {
            add_labels(&manifest["annotations"]);
            manifest = document(&repository, "manifests", &entry["digest"]).await?;
        }
        add_labels(&manifest["annotations"]);
        let config = document(&repository, "blobs", &manifest["config"]["digest"]).await?;
        let run = &config["config"];
        add_labels(&run["Labels"]);

        let strings = |list: &Json| items(list).iter().filter_map(string).collect::<Vec<_>>();
        let variables = strings(&run["Env"])
            .into_iter()
            .filter_map(|entry| entry.split('=').next().map(str::to_owned));
        let code = code_of(&labels, release.code.as_ref());
        let archive = match &code {
            Some(code) => registries.download_code(code).await,
            None => Err(Error::Refused("it names no source".into())),
        };
        let (archive, reason) = match archive {
            Ok(archive) => (Some(archive), None),
            Err(Error::Refused(why)) => {
                (None, Some(format!("the image's code cannot be read: {why}")))
            }
            Err(Error::Missing(_)) => {
                (None, Some("the commit that the image names is not there".to_owned()))
            }
            Err(error) => return Err(error),
        };
        // A source label is often a clone address, token included.
        if let Some(source) = labels.get_mut(SOURCE_LABEL) {
            *source = repository_url(source).unwrap_or_default();
        }
        let image = Image {
            entrypoint: strings(&run["Entrypoint"]),
            command: strings(&run["Cmd"]),
            environment: variables.collect(),
            labels,
        };
        let digests = release.digests.clone();
        let published = date(&config["created"]);
        Ok(Download {
            archive,
            reason,
            digests,
            published,
            code,
            image: Some(image),
            provenance: None,
        })
    }

    async fn page(
        &self,
        registries: &Registries,
        listing: &Listing,
        cursor: &Json,
    ) -> Result<Page> {
        discovery::page(registries, listing, cursor).await
    }
}

fn checked(digest: &str) -> Option<String> {
    digest.split_once(':').and_then(|(algorithm, value)| digest::from_hex(algorithm, value))
}

/// Docker Hub's own API gives digests and dates without counting a pull.
async fn hub_tags(registries: &Registries, name: &str) -> Result<(Vec<Tag>, bool)> {
    let (namespace, repository) = name.split_once('/').unwrap_or_default();
    let base = registries.settings().endpoint("docker-hub")?;
    let mut next = Some(format!(
        "{}/v2/namespaces/{namespace}/repositories/{repository}/tags?page_size=100",
        base.base()
    ));
    let mut tags = Vec::new();
    while let Some(url) = next.take_if(|_| tags.len() < TAG_LIMIT) {
        let page = hub(registries, &url).await?.listing("/results").await?;
        let tag = |tag: &Json| {
            Some(Tag {
                name: string(&tag["name"])?,
                digest: string(&tag["digest"]),
                pushed: date(&tag["tag_last_pushed"]),
            })
        };
        let before = tags.len();
        tags.extend(items(&page["results"]).iter().filter_map(tag));
        next = string(&page["next"]).filter(|_| tags.len() > before);
    }
    Ok((tags, next.is_none()))
}

async fn tags(repository: &Repository<'_>) -> Result<(Vec<Tag>, bool)> {
    let mut next = Some(repository.url("/tags/list?n=100"));
    let mut tags = Vec::new();
    while let Some(url) = next.take_if(|_| tags.len() < TAG_LIMIT) {
        let read = |reply: Reply| Ok((reply.json::<Json>()?, reply.next_link()));
        let (page, link) = repository.read(repository.request(&url), read).await?;
        let before = tags.len();
        tags.extend(items(&page["tags"]).iter().filter_map(string).map(|name| Tag {
            name,
            digest: None,
            pushed: None,
        }));
        next = link.filter(|_| tags.len() > before);
    }
    Ok((tags, next.is_none()))
}

async fn digest_of(repository: &Repository<'_>, tag: &str) -> Result<String> {
    let request = repository
        .request(&repository.url(&format!("/manifests/{}", crate::text::encode(tag))))
        .accept(MANIFEST_TYPES);
    let stated = |reply: Reply| Ok(reply.header("docker-content-digest").map(str::to_owned));
    if let Some(digest) = repository.read(request.clone().head(), stated).await? {
        return Ok(digest);
    }
    let computed = |reply: Reply| reply.json::<Json>().map(|_| digest::sha256(&reply.body));
    repository.read(request.lane(PULLS).limit(DOCUMENT_LIMIT), computed).await
}

/// A manifest or config, checked against the digest that names it.
async fn document(repository: &Repository<'_>, kind: &str, digest: &Json) -> Result<Json> {
    let digest = digest
        .as_str()
        .and_then(checked)
        .ok_or_else(|| Error::Refused("the image has no config".into()))?;
    let request =
        repository.request(&repository.url(&format!("/{kind}/{digest}"))).limit(DOCUMENT_LIMIT);
    let request =
        if kind == "manifests" { request.accept(MANIFEST_TYPES).lane(PULLS) } else { request };
    repository
        .read(request, |reply| {
            digest::verify(std::slice::from_ref(&digest), &reply.body).and_then(|()| reply.json())
        })
        .await
}

const SOURCE_LABEL: &str = "org.opencontainers.image.source";

/// Labels may be inherited from a base image, so they give way to a catalog that names another
/// repository.
fn code_of(labels: &BTreeMap<String, String>, catalog: Option<&Code>) -> Option<Code> {
    let source = labels.get(SOURCE_LABEL).and_then(|url| repository_url(url));
    let revision = labels.get("org.opencontainers.image.revision").cloned();
    match catalog {
        Some(code)
            if revision.is_none()
                || source.as_ref().is_some_and(|source| *source != code.repository) =>
        {
            Some(code.clone())
        }
        Some(code) => Some(Code { commit: revision, stated_by: "label".into(), ..code.clone() }),
        None => Some(Code {
            repository: source?,
            commit: revision,
            folder: None,
            stated_by: "label".into(),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_loses_its_tag_but_not_its_port() {
        assert_eq!(name_in("a.test:5000/acme/tool:1.0@sha256:00"), "a.test:5000/acme/tool");
        assert_eq!(name_in("a.test:5000/acme/tool"), "a.test:5000/acme/tool");
    }

    #[test]
    fn a_base_images_labels_do_not_override_the_catalog() {
        let labels = |source: &str| {
            [(SOURCE_LABEL, source), ("org.opencontainers.image.revision", "abc")]
                .map(|(k, v)| (k.into(), v.into()))
                .into()
        };
        let catalog = Code { repository: "https://github.com/acme/tool".into(), ..Code::default() };
        assert_eq!(
            code_of(&labels("https://github.com/base/image"), Some(&catalog)).unwrap().commit,
            None
        );
        assert_eq!(
            code_of(&labels(&catalog.repository), Some(&catalog)).unwrap().commit.as_deref(),
            Some("abc")
        );
    }
}

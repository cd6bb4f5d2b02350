//! One module per source, and what several of them share.

mod cargo;
pub(crate) mod github;
mod go;
mod maven;
mod npm;
pub(crate) mod npm_counts;
mod nuget;
mod oci;
pub(crate) mod official;
mod profile;
mod pypi;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::error::optional;
use crate::http::Request;
use crate::{
    Archive, Download, Error, Hints, Listing, Lookup, Package, PackageId, Page, Provenance,
    Queries, Registries, Release, Result,
};
use profile::Profile;

macro_rules! sources {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Source {
            $($variant),*
        }

        impl Source {
            pub const ALL: [Self; [$(Self::$variant),*].len()] = [$(Self::$variant),*];

            pub(crate) fn profile(self) -> &'static Profile {
                match self {
                    $(Self::$variant => &$module::PROFILE),*
                }
            }
        }
    };
}

// Each source, and the module that holds its `PROFILE`.
sources! {
    Npm => npm,
    Pypi => pypi,
    Cargo => cargo,
    Maven => maven,
    Nuget => nuget,
    Go => go,
    Github => github,
    Docker => oci,
    Official => official,
}

/// How far before a stored time the next run starts, to allow for clocks and late arrivals.
const OVERLAP_SECONDS: i64 = 3600;

/// What a source answers. [`Registries`] describes each question.
#[async_trait]
pub(crate) trait Registry: Sync {
    fn listings(&self, queries: &Queries) -> Vec<Listing>;

    async fn page(&self, registries: &Registries, listing: &Listing, cursor: &Json)
    -> Result<Page>;

    /// Whether a name that a listing could not judge may be a server.
    async fn screen(&self, _: &Registries, _name: &str) -> Result<bool> {
        Ok(true)
    }

    /// The package that a doubtful candidate stands for.
    async fn settle(&self, registries: &Registries, id: &PackageId) -> Result<Option<PackageId>> {
        Ok(optional(self.screen(registries, &id.name).await)?.unwrap_or(false).then(|| id.clone()))
    }

    async fn describe(
        &self,
        registries: &Registries,
        name: &str,
        validator: Option<&str>,
        hints: &Hints,
    ) -> Result<Lookup>;

    async fn stated_digests(
        &self,
        _: &Registries,
        _name: &str,
        release: &Release,
    ) -> Result<Vec<String>> {
        Ok(release.digests.clone())
    }

    async fn download(
        &self,
        registries: &Registries,
        name: &str,
        release: &Release,
    ) -> Result<Download>;
}

/// A name that has no slash, in lower case.
fn flat_name(name: &str) -> Option<String> {
    (!name.contains('/')).then(|| name.to_ascii_lowercase())
}

fn each(texts: &[String], listing: fn(String) -> Listing) -> Vec<Listing> {
    texts.iter().cloned().map(listing).collect()
}

fn no_such(listing: &Listing) -> Error {
    Error::Settings(format!("this source has no listing like {listing}"))
}

fn found(package: Package) -> Result<Lookup> {
    Ok(Lookup::Found(Box::new(package)))
}

/// A service that a source depends on is absent, which says nothing about the package that was
/// asked for.
fn service_error(error: Error) -> Error {
    match error {
        Error::Missing(url) => {
            Error::HostDown(format!("{url} is not there; check the endpoint's address"))
        }
        other => other,
    }
}

/// An optional fact of a package. A passing failure marks the package, so that it is asked for
/// again.
fn extra<T>(result: Result<T>, package: &mut Package) -> Option<T> {
    if let Err(
        error @ (Error::Unavailable(_)
        | Error::HostDown(_)
        | Error::Paused(_)
        | Error::Rejected { status: 403, .. }),
    ) = &result
    {
        package.incomplete = Some(error.to_string());
        package.validator = None;
    }
    result.ok()
}

fn url_of(release: &Release) -> Result<&str> {
    release
        .url
        .as_deref()
        .ok_or_else(|| Error::Missing(format!("an archive of release {}", release.version)))
}

/// Downloads a release whose listing gave its address and digests.
async fn download_plain(
    registries: &Registries,
    service: &str,
    release: &Release,
    file_name: &str,
) -> Result<Download> {
    let reply =
        registries.client.follow(service, url_of(release)?).archive(&release.digests).await?;
    let archive =
        Archive { file_name: file_name.to_owned(), body: reply.body, ..Archive::default() };
    Ok(Download { archive: Some(archive), digests: release.digests.clone(), ..Download::default() })
}

/// Reads an attestation. One that the registry will not hand out does not hold the release back.
async fn attestation(
    request: Request<'_>,
    read: fn(&Json) -> Option<Provenance>,
) -> Result<Option<Provenance>> {
    match request.json().await {
        Ok(document) => Ok(read(&document)),
        Err(error @ (Error::Unavailable(_) | Error::HostDown(_) | Error::Paused(_))) => Err(error),
        Err(_) => Ok(None),
    }
}

/// Whether a tag holds three dotted numbers, and so promises never to move.
fn is_exact_version(tag: &str) -> bool {
    let runs = tag.split(|c: char| !c.is_ascii_digit() && c != '.');
    runs.into_iter().any(|run| run.split('.').filter(|number| !number.is_empty()).count() >= 3)
}

//! Finds, describes and downloads MCP server packages.
//!
//! Every source answers the same four questions: which packages may be servers (`page`), whether a
//! doubtful one is (`screen`), which releases a package has (`describe`), and what a release's
//! verified bytes are (`download`).
//! The crate keeps no state between runs: callers store the cursors and validators that it hands
//! back.

mod assets;
mod digest;
mod error;
mod http;
mod network;
mod osv;
mod queries;
mod records;
mod settings;
mod sources;
mod target;
mod text;

use std::any::Any;
use std::sync::OnceLock;

use serde_json::Value as Json;

pub use assets::Assets;
pub use digest::contradict;
pub use error::{Error, Result};
pub use http::{Body, Traffic};
pub use network::Network;
pub use osv::{OSV, osv_ecosystem};
pub use queries::Queries;
pub use records::*;
pub use settings::{Endpoint, HttpSettings, Overrides, Service, Settings};
pub use sources::Source;
pub use sources::official::package_of_entries;
pub use target::Target;
pub use text::repository_url;

use sources::{github, npm_counts};

pub struct Registries {
    client: http::Client,
    queries: Queries,
    caches: [OnceLock<Box<dyn Any + Send + Sync>>; Source::ALL.len()],
}

impl Registries {
    pub fn new(settings: Settings, queries: Queries) -> Self {
        Self { client: http::Client::new(settings), queries, caches: Default::default() }
    }

    /// What a source keeps for the length of a run, in a type of its own choosing.
    fn cache<T: Any + Default + Send + Sync>(&self, source: Source) -> &T {
        let cache = self.caches[source as usize].get_or_init(|| Box::new(T::default()));
        cache.downcast_ref().expect("a source has one type of cache")
    }

    pub fn settings(&self) -> &Settings {
        &self.client.settings
    }

    pub fn queries(&self) -> &Queries {
        &self.queries
    }

    pub fn traffic(&self) -> &Traffic {
        &self.client.traffic
    }

    /// A source's listings, in the order to read them. A feed that starts at its head comes first,
    /// so that no change falls between it and the others.
    pub fn listings(&self, source: Source) -> Vec<Listing> {
        source.registry().listings(&self.queries)
    }

    /// One page of a listing. The first cursor is null.
    pub async fn page(&self, source: Source, listing: &Listing, cursor: &Json) -> Result<Page> {
        source.registry().page(self, listing, cursor).await
    }

    /// Settles a candidate whose signal is `Unscreened` or `Inside`: the package worth describing,
    /// if there is one.
    pub async fn screen(&self, id: &PackageId) -> Result<Option<PackageId>> {
        id.source.registry().settle(self, id).await
    }

    /// A package and all its releases, unless `validator` shows that it has not changed.
    pub async fn describe(
        &self,
        id: &PackageId,
        validator: Option<&str>,
        hints: &Hints,
    ) -> Result<Lookup> {
        let lookup = id.source.registry().describe(self, &id.name, validator, hints).await;
        Ok(error::optional(lookup)?
            .unwrap_or_else(|| Lookup::Gone("the registry does not have it".into())))
    }

    /// These packages in groups that `counts` takes. There are none if the source has no service
    /// for counts, or that has no address.
    pub fn count_batches(&self, source: Source, ids: Vec<PackageId>) -> Vec<Vec<PackageId>> {
        if source == Source::Npm { npm_counts::batches(self, ids) } else { Vec::new() }
    }

    /// Each package's downloads, where they are known.
    pub async fn counts(&self, batch: &[PackageId]) -> Result<Vec<Option<Usage>>> {
        npm_counts::ask(self, batch).await
    }

    /// The digests that the registry states now for a release, at the cost of a request where its
    /// listing has none.
    pub async fn stated_digests(&self, id: &PackageId, release: &Release) -> Result<Vec<String>> {
        id.source.registry().stated_digests(self, &id.name, release).await
    }

    /// A release's archive, checked against every digest that the registry states.
    pub async fn download(&self, id: &PackageId, release: &Release) -> Result<Download> {
        id.source.registry().download(self, &id.name, release).await
    }

    /// The tree at the commit that a release names as its source.
    pub async fn download_code(&self, code: &Code) -> Result<Archive> {
        github::download_code(self, code).await
    }
}

//! The sources and the client against the mock registry.

mod client;
mod discovery;
mod releases;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use mcp_passport_mock_registry::Mock;
use mcp_passport_registries::*;
use serde_json::Value as Json;

fn settings(endpoints: Vec<String>, environment: &[(&str, &str)]) -> Settings {
    let overrides = Overrides { endpoints, only_endpoints: true, config: None };
    let environment: BTreeMap<_, _> =
        environment.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    let mut settings =
        Settings::with_environment(Path::new("absent"), &overrides, environment).unwrap();
    settings.http.backoff = 0.001;
    settings
}

fn connect(mock: &Mock) -> Registries {
    Registries::new(settings(mock.endpoints(), &[]), Queries::built_in())
}

fn id(source: Source, name: &str) -> PackageId {
    PackageId::new(source, name).unwrap()
}

async fn describe(registries: &Registries, id: &PackageId) -> Package {
    match registries.describe(id, None, &Hints::default()).await.unwrap() {
        Lookup::Found(package) => *package,
        other => panic!("{id}: {other:?}"),
    }
}

/// A whole listing as one page.
async fn read_all(
    registries: &Registries,
    source: Source,
    listing: &Listing,
    cursor: Json,
) -> Page {
    let mut all = Page { cursor, has_more: true, ..Page::default() };
    while all.has_more {
        let page = registries.page(source, listing, &all.cursor).await.unwrap();
        all = Page {
            candidates: [all.candidates, page.candidates].concat(),
            entries: [all.entries, page.entries].concat(),
            cut_short: page.cut_short.or(all.cut_short),
            ..page
        };
    }
    all
}

fn names(page: &Page) -> BTreeSet<&str> {
    page.candidates.iter().map(|candidate| candidate.id.name.as_str()).collect()
}

//! The releases that the last snapshot already has a current result for. They need no download when
//! working state is lost.

use std::collections::HashMap;

use anyhow::Result;
use mcp_passport_model::Purl;
use mcp_passport_registries::{Release, contradict};
use mcp_passport_store::snapshot::Snapshot;
use mcp_passport_store::work::Listing;
use mcp_passport_store::{ShortDigest, table};

table! {
    struct Row in "releases" {
        purl: String,
        version: String,
        status: String,
        analyzer_version: Option<i64>,
        artifact_file: Option<String>,
        registry_digests: Vec<String>,
        unmet_needs: Vec<String>,
    }
}

/// The file that was analysed, and its stated digests. Absent if any package of the release has to
/// be redone.
type Results = HashMap<ShortDigest, Option<(ShortDigest, Vec<String>)>>;

pub struct Published<'a> {
    snapshot: Option<&'a Snapshot>,
    /// Read when first needed.
    results: Option<Results>,
}

impl<'a> Published<'a> {
    pub fn new(snapshot: Option<&'a Snapshot>) -> Self {
        Self { snapshot, results: None }
    }

    pub fn has(&mut self, listing: &Listing, release: &Release) -> Result<bool> {
        let results = match &mut self.results {
            Some(results) => results,
            unread => unread.insert(read(self.snapshot)?),
        };
        let id = Purl::release_id(listing.purl.as_deref().unwrap_or_default(), &release.version);
        Ok(results.get(&ShortDigest::of(&id)).and_then(Option::as_ref).is_some_and(
            |(file, digests)| {
                release.file.as_ref().is_none_or(|listed| ShortDigest::of(listed) == *file)
                    && !contradict(digests, &release.digests)
            },
        ))
    }
}

fn read(snapshot: Option<&Snapshot>) -> Result<Results> {
    let mut results = Results::new();
    let Some(snapshot) = snapshot else { return Ok(results) };
    for row in snapshot.rows::<Row>()? {
        let row = row?;
        let has_result = row.analyzer_version.map_or(
            !matches!(&*row.status, "pending" | "unavailable" | "failed"),
            mcp_passport_analyzer::version::is_current,
        );
        let is_current = has_result && row.unmet_needs.is_empty();
        let result = row
            .artifact_file
            .filter(|_| is_current)
            .map(|file| (ShortDigest::of(&file), row.registry_digests));
        let id = ShortDigest::of(&Purl::release_id(Purl::published_with(&row.purl), &row.version));
        if results.get(&id).is_none_or(Option::is_some) {
            results.insert(id, result);
        }
    }
    Ok(results)
}

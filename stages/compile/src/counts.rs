//! The manifest's counts, and what it says of each source's coverage.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mcp_passport_model::Status;
use mcp_passport_store::Run;
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::snapshot::{Coverage, ReleaseRecord, Search, Snapshot, SourceCoverage};
use mcp_passport_store::work::{CRAWL, SEARCHES};
use serde::{Deserialize, Serialize};

pub type Searches = BTreeMap<String, Search>;

#[derive(Default, Serialize, Deserialize)]
pub struct Counts {
    pub statuses: BTreeMap<String, u64>,
    /// Each source's packages, releases and pending releases.
    sources: BTreeMap<String, [u64; 3]>,
}

impl Counts {
    /// Takes the records of one package.
    pub fn add(&mut self, records: &[ReleaseRecord]) {
        let mut sources = BTreeSet::new();
        for ReleaseRecord { package, release, .. } in records {
            *self.statuses.entry(release.status.to_string()).or_default() += 1;
            for source in &package.sources_merged {
                let is_first = sources.insert(source);
                let counts = [is_first, true, release.status == Status::Pending].map(u64::from);
                self.add_to_source(source.clone(), counts);
            }
        }
    }

    pub fn join(&mut self, Self { statuses, sources }: Self) {
        statuses
            .into_iter()
            .for_each(|(name, count)| *self.statuses.entry(name).or_default() += count);
        sources.into_iter().for_each(|(source, counts)| self.add_to_source(source, counts));
    }

    fn add_to_source(&mut self, source: String, counts: [u64; 3]) {
        let totals = self.sources.entry(source).or_default();
        totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
    }

    pub fn coverage(&self, searches: &Searches) -> Coverage {
        let of_source = |source: &String| {
            let [packages, releases, pending] =
                self.sources.get(source).copied().unwrap_or_default();
            let search = searches.get(source).cloned();
            (source.clone(), SourceCoverage { packages, releases, pending, search })
        };
        self.sources.keys().chain(searches.keys()).map(of_source).collect()
    }
}

/// The latest word on each source: the root's own crawl or what is being merged, else the last
/// snapshot. The shards of a split each speak for their part.
pub fn searches(run: &Run, merged: &[Snapshot]) -> Result<Searches> {
    let stated = |snapshot: &Snapshot| -> Searches {
        let sources = snapshot.manifest.coverage.iter();
        sources.filter_map(|(source, it)| Some((source.clone(), it.search.clone()?))).collect()
    };
    let mut searches = Searches::new();
    let mut shards = BTreeMap::new();
    for snapshot in run.previous.snapshot.iter().chain(merged) {
        if snapshot.manifest.shards.is_empty() {
            searches.extend(stated(snapshot));
        } else {
            shards.insert(&snapshot.manifest.shards, stated(snapshot));
        }
    }
    let mut joined = Searches::new();
    for (source, search) in shards.into_values().flatten() {
        joined.entry(source).or_default().join(search);
    }
    searches.extend(joined);
    if merged.is_empty() {
        let own = Checkpoint::open(&run.layout, CRAWL)?.cursor(SEARCHES).clone();
        searches.extend(serde_json::from_value::<Option<Searches>>(own)?.unwrap_or_default());
    }
    Ok(searches)
}

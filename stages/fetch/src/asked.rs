//! The packages that some analysis has asked for.

use std::collections::HashSet;

use anyhow::Result;
use mcp_passport_analyzer::Need;
use mcp_passport_registries::PackageId;
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::work::{EXTRACT, Listing};
use mcp_passport_store::{JsonText, Layout, table};

table! {
    struct AskedRow in "reports" {
        key: String,
        asked: JsonText,
    }
}

pub struct Asked(HashSet<PackageId>);

impl Asked {
    pub fn read(layout: &Layout) -> Result<Self> {
        let mut ids = HashSet::new();
        for row in Checkpoint::open(layout, EXTRACT)?.rows::<AskedRow>()?.1 {
            for Need { ecosystem, name, requirement, .. } in row?.asked.parse::<Vec<Need>>()? {
                ids.extend(PackageId::of_dependency(&ecosystem, &name, &requirement));
            }
        }
        Ok(Self(ids))
    }

    pub fn includes(&self, listing: &Listing) -> bool {
        let source = listing.source.parse().ok();
        let id = source.and_then(|source| PackageId::new(source, &listing.location));
        id.is_some_and(|id| self.0.contains(&id))
    }
}

//! Listing the dependencies that analysis has asked for.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mcp_passport_registries::{Network, PackageId, Signal};
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::work::{EXTRACT, UnmetNeed};
use mcp_passport_store::{JsonText, Layout, table};

use super::Crawler;
use super::state::{Known, Task};

table! {
    struct Asked in "reports" {
        key: String,
        asked: JsonText,
    }
}

#[derive(serde::Deserialize)]
struct Need {
    ecosystem: String,
    name: String,
    requirement: String,
}

type Requirements = BTreeMap<PackageId, BTreeSet<String>>;

pub struct Needs {
    all: Requirements,
    unmet: BTreeSet<PackageId>,
}

impl Needs {
    pub fn read(layout: &Layout) -> Result<Self> {
        let extract = Checkpoint::open(layout, EXTRACT)?;
        let id_of = PackageId::of_dependency;
        let mut needs = Self { all: Requirements::new(), unmet: BTreeSet::new() };
        for need in extract.rows::<UnmetNeed>()?.1 {
            let need = need?;
            needs.unmet.extend(id_of(&need.ecosystem, &need.name, &need.requirement));
        }
        for row in extract.rows::<Asked>()?.1 {
            for Need { ecosystem, name, requirement } in row?.asked.parse::<Vec<Need>>()? {
                if let Some(id) = id_of(&ecosystem, &name, &requirement) {
                    needs.all.entry(id).or_default().insert(requirement);
                }
            }
        }
        Ok(needs)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}

impl Crawler<'_> {
    pub fn list_needs(
        &self,
        Needs { all: mut needs, unmet }: Needs,
        asked: &mut BTreeSet<PackageId>,
    ) -> Result<()> {
        // A need that some fetched release happens to meet still gets the highest one in its range.
        // Otherwise the result would depend on the order of work, and on the shard.
        needs.retain(|id, _| {
            self.state().knows(id) || (unmet.contains(id) && asked.insert(id.clone()))
        });
        Network::each(
            needs.into_iter().take_while(|_| !self.run.budget.is_overdrawn()),
            |(id, requirements)| {
                let choose = |known: &mut Known| {
                    let releases = requirements
                        .iter()
                        .filter_map(|range| known.package.release_for(id.source, range));
                    known.needed.extend(releases.map(|release| release.version));
                };
                if self.state().knows(&id) {
                    self.update(&id, choose)
                } else {
                    self.refresh(&Task::new(id.clone(), Signal::IfKnown), choose).map(drop)
                }
            },
        )
    }
}

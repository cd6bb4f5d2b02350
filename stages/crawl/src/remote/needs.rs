//! Listing the dependencies that analysis has asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use mcp_passport_registries::{Error, Network, PackageId, Signal, Source};
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::work::{EXTRACT, UnmetNeed};
use mcp_passport_store::{JsonText, Layout, table};

use super::state::{Known, Task};
use super::{Crawler, lock};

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

    pub fn has_unmet(&self) -> bool {
        !self.unmet.is_empty()
    }
}

impl Crawler<'_> {
    /// Each source has a queue of its own, so one whose quota is spent holds up no other.
    pub fn list_needs(&self, Needs { all, unmet }: Needs) -> Result<()> {
        let mut queues = BTreeMap::<Source, Requirements>::new();
        // A need that some fetched release happens to meet still gets the highest one in its range.
        // Otherwise the result would depend on the order of work, and on the shard.
        for (id, requirements) in all {
            if self.state().knows(&id) {
                self.update(&id, |known| choose(known, &requirements))?;
            } else if unmet.contains(&id) && !lock(&self.session.asked).contains(&id) {
                queues.entry(id.source).or_default().insert(id, requirements);
            }
        }
        Network::at_once(queues, |(source, queue)| {
            let is_paused = AtomicBool::new(false);
            let may_start = |(position, _): &(usize, _)| {
                let budget = &self.run.budget;
                let is_late = budget.is_overdrawn() || *position > 0 && budget.is_spent();
                self.report(source, |report| report.was_stopped |= is_late);
                !is_late && !is_paused.load(Relaxed)
            };
            Network::each(
                queue.into_iter().enumerate().take_while(may_start),
                |(_, (id, ranges))| {
                    let task = Task::new(id, Signal::IfKnown);
                    match self.refresh(&task, |known| choose(known, &ranges))? {
                        None | Some(Err(Error::Paused(_))) => is_paused.store(true, Relaxed),
                        Some(_) => _ = lock(&self.session.asked).insert(task.id),
                    }
                    Ok(())
                },
            )
        })
    }
}

fn choose(known: &mut Known, requirements: &BTreeSet<String>) {
    let source = known.id.source;
    let releases = requirements.iter().filter_map(|range| known.package.release_for(source, range));
    known.needed.extend(releases.map(|release| release.version));
}

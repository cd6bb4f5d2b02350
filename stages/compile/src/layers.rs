//! Where records come from, and in which order they were made.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use mcp_passport_model::precedence::Order;
use mcp_passport_store::snapshot::Snapshot;
use mcp_passport_store::snapshot::folder::Lineage;
use mcp_passport_store::{Run, Shard};

use crate::memory::Memory;

/// Oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// A snapshot that the root's last one has superseded. It only fills gaps.
    Stale {
        position: usize,
    },
    /// The root's last snapshot.
    Latest,
    /// `is_successor` if it was built on the root's last snapshot, or, if there is none, on
    /// another that is merged.
    Merged {
        is_successor: bool,
        position: usize,
    },
    Imported,
    /// Rows of the working state that the root has not published yet, as far as it knows.
    News {
        is_certain: bool,
    },
}

impl Layer {
    /// What is known of its order among the layers before it.
    pub fn order(self) -> Order {
        match self {
            Self::Latest
            | Self::News { is_certain: true }
            | Self::Merged { is_successor: true, .. } => Order::Known,
            _ => Order::Unknown,
        }
    }

    pub fn of_merged(run: &Run, memory: &Memory, merged: &[Snapshot], position: usize) -> Self {
        let Snapshot { folder, manifest } = &merged[position];
        let version = &manifest.dataset_version;
        let latest = run.previous.snapshot.as_ref().map(|it| &it.manifest.dataset_version);
        let others =
            merged.iter().map(|it| &it.manifest.dataset_version).filter(|it| *it != version);
        let lineage = Lineage::read(folder.parent().unwrap_or(folder));
        let is_built_on = |earlier: &String| {
            manifest.based_on.as_ref() == Some(earlier) || lineage.leads(earlier, version)
        };
        let merged_last = memory.merges.last().into_iter().flatten();
        let follows_latest = latest.into_iter().chain(merged_last).any(is_built_on);
        let is_superseded = memory.merges.iter().flatten().any(|merged| merged == version)
            || latest.is_some_and(|it| Lineage::read(&run.layout.snapshots()).leads(version, it));
        if is_superseded && !follows_latest {
            return Self::Stale { position };
        }
        // To follow another merged snapshot says nothing of its age beside the root's own.
        let follows_another = latest.is_none() && others.into_iter().any(is_built_on);
        Self::Merged { is_successor: follows_latest || follows_another, position }
    }
}

/// Whether a snapshot is made of other shards of the same split.
pub fn is_sibling(snapshot: &Snapshot, shard: Shard) -> bool {
    snapshot.manifest.shards.first().is_some_and(|first| first.count() == shard.count())
}

/// Fails on shards that are doubled, of different splits or, unless `may_lack`, not all there.
pub fn check_shards(run: &Run, merged: &[Snapshot], may_lack: bool) -> Result<()> {
    let mut shards = BTreeSet::new();
    for snapshot in merged {
        for shard in &snapshot.manifest.shards {
            let folder = snapshot.folder.display();
            ensure!(shards.insert(*shard), "shard {shard} is named twice, again as {folder}");
        }
    }
    let Some(&first) = shards.first() else { return Ok(()) };
    if let Some(other) = shards.iter().find(|shard| shard.count() != first.count()) {
        bail!("shards {first} and {other} are of different splits");
    }
    if run.shard != Shard::default() {
        return Ok(());
    }
    shards.extend(run.previous.snapshot.iter().flat_map(|latest| &latest.manifest.shards));
    let missing: Vec<_> = first
        .all()
        .filter(|shard| !shards.contains(shard))
        .take(20)
        .map(|it| it.to_string())
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    let missing = missing.join(", ");
    ensure!(
        may_lack,
        "shard {missing} is missing, so its packages stay as the last snapshot has them; \
         if that is meant, add --allow-missing-shards"
    );
    mcp_passport_store::note(&format!("merging without shard {missing}"));
    Ok(())
}

/// The shards that the next snapshot is made of, and the whole snapshot that they started from.
/// A whole snapshot has neither.
pub fn coverage(run: &Run, merged: &[Snapshot]) -> (Vec<Shard>, Option<String>) {
    let parts = || run.previous.snapshot.iter().chain(merged);
    let is_sharded = run.shard != Shard::default();
    let first_merged = merged.first().and_then(|first| first.manifest.shards.first().copied());
    let split = if is_sharded { Some(run.shard) } else { first_merged };
    let Some(split) = split.filter(|split| is_sharded || parts().all(|it| is_sibling(it, *split)))
    else {
        return (Vec::new(), None);
    };
    let siblings = parts().filter(|part| is_sibling(part, split));
    let shards: BTreeSet<_> =
        siblings.flat_map(|part| part.manifest.shards.iter().copied()).chain([split]).collect();
    if shards.len() == split.count() as usize {
        return (Vec::new(), None);
    }
    let start = |Snapshot { manifest, .. }: &Snapshot| {
        let own = manifest.shards.is_empty().then(|| manifest.dataset_version.clone());
        own.or(manifest.based_on.clone()).filter(|version| !version.is_empty())
    };
    (Vec::from_iter(shards), parts().filter_map(start).next_back())
}

//! Keeping the bundles from filling the disk.

use std::collections::HashSet;

use anyhow::Result;
use mcp_passport_store::bundle::Bundles;
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::work::{EXTRACT, FETCH, local_path};
use mcp_passport_store::{Layout, Run, ShortDigest, table};

/// Beside room for the snapshot.
const LEAST_FREE_BYTES: u64 = 512 << 20;
/// Publishing writes blocks, temporary files and a snapshot, each about as large as the last one.
const SNAPSHOTS_OF_ROOM: u64 = 3;

table! {
    struct Held in "releases" {
        key: String,
        origin: String,
        bundle: Option<String>,
    }

    struct Visited in "visits" {
        key: String,
        bundles: Vec<String>,
    }

    struct Analysed in "reports" {
        key: String,
        bundle: String,
    }
}

/// Whether more bundles would leave too little room to publish.
pub fn is_low(run: &Run) -> bool {
    let files = run.previous.snapshot.iter().flat_map(|last| last.manifest.files.values());
    let wanted = LEAST_FREE_BYTES + SNAPSHOTS_OF_ROOM * files.map(|file| file.bytes).sum::<u64>();
    // A small disk is still allowed to be used.
    space(run).is_some_and(|(free, total)| free < wanted.min(total / 4))
}

#[cfg(unix)]
fn space(run: &Run) -> Option<(u64, u64)> {
    let disk = rustix::fs::statvfs(run.layout.work()).ok()?;
    Some((disk.f_bavail.saturating_mul(disk.f_frsize), disk.f_blocks.saturating_mul(disk.f_frsize)))
}

#[cfg(not(unix))]
fn space(_: &Run) -> Option<(u64, u64)> {
    None
}

/// Removes the bundles that no row names, such as those of a tree's earlier edits.
pub fn remove_unnamed(run: &Run, fetch: &Checkpoint) -> Result<()> {
    let mut named = HashSet::new();
    for row in fetch.rows::<Held>()?.1 {
        named.extend(row?.bundle.as_deref().map(ShortDigest::of));
    }
    for visit in fetch.rows::<Visited>()?.1 {
        named.extend(visit?.bundles.iter().map(|digest| ShortDigest::of(digest)));
    }
    Bundles::open(&run.layout).retain(|digest| named.contains(&ShortDigest::of(digest)));
    Ok(())
}

/// Empties the bundles that have been analysed and can be downloaded again, as they then are if an
/// analysis needs them. Tells how many bytes that freed.
pub fn release_analysed(layout: &Layout) -> Result<u64> {
    let mut spare = HashSet::new();
    for row in Checkpoint::open(layout, EXTRACT)?.rows::<Analysed>()?.1 {
        spare.insert(row?.bundle);
    }
    for row in Checkpoint::open(layout, FETCH)?.rows::<Held>()?.1 {
        let Held { origin, bundle, .. } = row?;
        // A local input may be gone by then.
        if let Some(bundle) = bundle.filter(|_| local_path(&origin).is_some()) {
            spare.remove(&bundle);
        }
    }
    let bundles = Bundles::open(layout);
    Ok(spare.iter().map(|digest| bundles.release(digest)).sum())
}

use std::cmp::Reverse;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use mcp_passport_model::text::count;
use mcp_passport_store::snapshot::deltas::{Kind, Step};
use mcp_passport_store::snapshot::{MANIFEST, Snapshot, folder};
use mcp_passport_store::{Layout, note};
use serde::Serialize;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// How many snapshots stay: the latest, and the newest others
    #[arg(long, value_name = "N", default_value = "2")]
    keep: NonZero<usize>,
    /// The folder that holds snapshots/
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// Prune what `update` downloaded into the cache
    #[arg(long, conflicts_with_all = ["root", "work"])]
    cache: bool,
    /// Also drop the working state that is only a saving: analysed downloads, and compiled blocks
    #[arg(long)]
    work: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Summary {
    /// The versions.
    removed: Vec<String>,
    bytes_freed: u64,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let root = if args.cache { mcp_passport_catalog::cache_folder() } else { Some(args.root) };
    let layout = Layout(root.context("there is no cache folder")?);
    let latest = Snapshot::open(&layout.latest())?;
    let latest =
        latest.with_context(|| format!("{} holds no snapshot", layout.latest().display()))?;
    let _lock = layout.lock()?;
    // A download may have only some of its files.
    let files =
        latest.manifest.files.iter().map(|(name, digest)| (latest.folder.join(name), digest));
    let mut files = files.filter(|(path, _)| !args.cache || path.exists());
    let checked = files.try_for_each(|(path, digest)| digest.check(&path));
    checked.context("nothing is removed, as an older snapshot may be needed")?;

    let mut summary = Summary::default();
    for older in older_snapshots(&layout, &latest).into_iter().skip(args.keep.get() - 1) {
        summary.bytes_freed += remove_snapshot(&older);
        summary.removed.push(older.manifest.dataset_version);
    }
    // The deltas of passports stay: their names tell which snapshot followed which.
    for step in Step::stored(&layout.snapshots(), Kind::Index) {
        if summary.removed.contains(&step.to) {
            let deltas = layout.snapshots().join(folder::DELTAS);
            summary.bytes_freed += remove(&deltas.join(step.file_name(Kind::Index)));
        }
    }
    if args.work {
        summary.bytes_freed += mcp_passport_fetch::disk::release_analysed(&layout)?;
        summary.bytes_freed += mcp_passport_compile::remove_blocks(&layout);
    }
    if args.json {
        output::json(&summary)?;
    } else {
        let removed = count(summary.removed.len(), "snapshot");
        let megabytes = summary.bytes_freed as f64 / 1e6;
        output::text(&format!("Removed {removed}, and freed {megabytes:.1} MB\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Newest first. One whose manifest cannot be read is left alone.
fn older_snapshots(layout: &Layout, latest: &Snapshot) -> Vec<Snapshot> {
    let open = |version: String| Snapshot::open(&layout.snapshots().join(version)).ok()?;
    let mut older = Vec::from_iter(folder::versions(&layout.snapshots()).filter_map(open));
    older.retain(|it| it.manifest.dataset_version != latest.manifest.dataset_version);
    older.sort_by_cached_key(|snapshot| {
        Reverse(snapshot.folder.join(MANIFEST).metadata().and_then(|about| about.modified()).ok())
    });
    older
}

/// Removes only the files that its manifest lists.
fn remove_snapshot(Snapshot { folder, manifest }: &Snapshot) -> u64 {
    let names = manifest.files.keys().map(String::as_str).chain([MANIFEST]);
    let bytes = names.map(|name| remove(&folder.join(name))).sum();
    if fs::remove_dir(folder).is_err() {
        note(&format!("{} holds other files, which are kept", folder.display()));
    }
    bytes
}

fn remove(file: &Path) -> u64 {
    let bytes = file.metadata().map_or(0, |about| about.len());
    fs::remove_file(file).map_or(0, |()| bytes)
}

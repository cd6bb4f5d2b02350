//! The screens about the cache, and about the checkpoints of a build in the current folder.

use std::path::Path;

use anyhow::{Context, Result};
use mcp_passport_catalog::cache_folder;
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::work::{CANONICALIZE, COMPILE, CRAWL, EXTRACT, FETCH, VALIDATE};
use mcp_passport_store::{Layout, durable};
use mcp_passport_workstation::Machine;

use super::screen::{Action, Item, Screen};

/// The cache's folders that are made again when they are needed. The snapshot that `update`
/// installed is not.
const DISPOSABLE: [&str; 3] = ["indexes", "verdicts", "downloads"];

fn bytes(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(about) if about.is_dir() => {
            path.read_dir().into_iter().flatten().flatten().map(|child| bytes(&child.path())).sum()
        }
        Ok(about) => about.len(),
        Err(_) => 0,
    }
}

fn size(bytes: u64) -> String {
    match bytes {
        0 => "empty".into(),
        1..0x10_0000 => format!("{} KiB", bytes.div_ceil(1024)),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}

/// `freed` is what was just cleared, in bytes.
pub fn status(freed: Option<u64>) -> Screen {
    let mut lines = Vec::new();
    if let Some(cache) = cache_folder() {
        lines.push(format!(
            "Cache in {}",
            Machine::current().map_or_else(|| cache.display().to_string(), |it| it.shown(&cache))
        ));
        lines.extend(
            DISPOSABLE
                .iter()
                .chain(&["snapshots"])
                .map(|name| format!("  {name:<14}{}", size(bytes(&cache.join(name))))),
        );
    }
    lines.push("Checkpoints in data/work".into());
    for stage in [CRAWL, FETCH, EXTRACT, CANONICALIZE, VALIDATE, COMPILE] {
        let state = match Checkpoint::open(&Layout(".".into()), stage) {
            Ok(checkpoint) if !checkpoint.exists() => "not run",
            Ok(checkpoint) if checkpoint.is_finished() => "finished",
            Ok(_) => "under way; `sync` goes on from here",
            Err(_) => "cannot be read; `sync` says why",
        };
        lines.push(format!("  {stage:<14}{state}"));
    }
    lines.extend(freed.map(|bytes| {
        if bytes == 0 {
            "There was nothing to clear.".into()
        } else {
            format!("Cleared {}.", size(bytes))
        }
    }));
    let detail =
        "Removes the indexes, verdicts and downloads. Snapshots, checkpoints and keys stay.";
    Screen::list(
        "Cache and checkpoints",
        lines.join("\n"),
        vec![Item::new("Clear the cache", detail, Action::ConfirmClearing)],
    )
}

pub fn confirmation() -> Screen {
    let keep = Item { label: "No, keep it".into(), detail: String::new(), action: None };
    let heading = "Clear the cache? What is needed again will be built or downloaded again.";
    Screen::list(
        "Clear the cache",
        heading.into(),
        vec![keep, Item::new("Yes, clear it", "", Action::ClearCache)],
    )
}

/// Returns the bytes that were freed.
pub fn clear() -> Result<u64> {
    let folders = cache_folder()
        .map(|cache| DISPOSABLE.map(|name| cache.join(name)))
        .context("there is no cache folder")?;
    let freed = folders.iter().map(|folder| bytes(folder)).sum();
    folders.iter().try_for_each(|folder| durable::remove_folder(folder))?;
    Ok(freed)
}

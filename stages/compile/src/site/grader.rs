//! The page that grades a pasted list, which released programs carry.

use anyhow::Result;
use mcp_passport_store::{Layout, durable};

use crate::reports;

/// Each file's name and text, the page first. There are none in a build without it.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/grader.rs"));
const FOLDER: &str = "grade";
const TITLE: &str = "<title>Grade a tool list";

pub fn is_built_in() -> bool {
    !FILES.is_empty()
}

/// Whether the reports have the page, from this program or from `toolkit/grader/build.sh`.
pub fn is_present(layout: &Layout) -> bool {
    let page = layout.reports().join(FOLDER).join("index.html");
    page.exists() && reports::is_ours(&page, TITLE, TITLE)
}

pub fn write(layout: &Layout) -> Result<()> {
    let folder = layout.reports().join(FOLDER);
    // The other files have no mark. They are ours beside the page, or if they are unchanged.
    let is_in_the_way =
        |(name, text): &&(&str, &str)| !reports::is_ours(&folder.join(name), text, text);
    let obstacle = match FILES.iter().find(is_in_the_way) {
        _ if is_built_in() && folder.is_file() => Some(folder.clone()),
        Some((name, _)) if !is_present(layout) => Some(folder.join(name)),
        _ => None,
    };
    if let Some(path) = obstacle {
        reports::note_kept(&path);
        return Ok(());
    }
    let write = |(name, text): &(&str, &str)| durable::write(&folder.join(name), text.as_bytes());
    FILES.iter().try_for_each(|file| write(file).map(drop))
}

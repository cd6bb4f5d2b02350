//! The folder `reports/`, which a project may use too. A file there is replaced only if it is ours.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use mcp_passport_store::{Layout, durable, note, stamp};

/// How far into a page its mark is looked for.
const HEAD_BYTES: u64 = 1024;

/// Whether a path is free, or holds an earlier `text`: one that has its `mark`, or is cut off.
pub fn is_ours(path: &Path, text: &str, mark: &str) -> bool {
    if path.symlink_metadata().is_err() {
        return true;
    }
    let mut head = Vec::new();
    let is_read = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    let has_mark = String::from_utf8_lossy(&head).contains(mark);
    is_read.is_ok() && !path.is_symlink() && (has_mark || text.as_bytes().starts_with(&head))
}

pub fn note_kept(path: &Path) {
    let path = path.display();
    note(&format!("{path} is not mcp-passport's, and is kept; move it to get that report"));
}

/// Writes a page that has `mark` near its start, unless another's file is in its place.
pub fn write(path: &Path, text: &str, mark: &str) -> Result<()> {
    if is_ours(path, text, mark) {
        durable::write(path, text.as_bytes())?;
    } else {
        note_kept(path);
    }
    Ok(())
}

/// Changes when a report is changed or deleted. It reads no contents.
pub fn revision(layout: &Layout) -> String {
    fn sum(path: &Path) -> u64 {
        let Ok(about) = path.symlink_metadata() else { return 0 };
        if about.is_dir() {
            let entries = fs::read_dir(path).into_iter().flatten().flatten();
            return entries.fold(1, |total, entry| total.wrapping_add(sum(&entry.path())));
        }
        let time =
            about.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        about.len().wrapping_add(time.unwrap_or_default().as_nanos() as u64)
    }
    stamp(&layout.report_paths().map(|path| sum(&path)))
}

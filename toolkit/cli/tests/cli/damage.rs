//! Each stored file is damaged in turn.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::{Scratch, files_below, tool};

const SYNC: [&str; 3] = ["sync", "--from", "in"];

fn synced() -> Scratch {
    let scratch = Scratch::new();
    scratch.npm_server("in/kit.tgz", "kit", "1.0.0", &json!([tool("look", "Looks.")]));
    scratch.text(&SYNC);
    scratch
}

fn cut_in_half(path: &Path) {
    let bytes = fs::read(path).unwrap();
    fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
}

#[test]
fn every_damaged_file_is_named_and_made_again() {
    let scratch = synced();
    let whole = scratch.snapshot(".");
    let is_stage_file = |path: &PathBuf| {
        path.extension().is_some_and(|ending| ending == "parquet" || ending == "json")
    };
    let mut files = files_below(&scratch.path("data/work"));
    files.retain(is_stage_file);
    files.extend(files_below(&scratch.path("snapshots/latest")));
    assert!(files.len() > 25);
    for file in files {
        cut_in_half(&file);
        let output = scratch.run(&SYNC);
        let said = String::from_utf8_lossy(&output.stderr);
        let name = file.strip_prefix(scratch.path("")).unwrap();
        assert!(
            output.status.success() && said.contains(&*name.to_string_lossy()),
            "{}: {said}",
            name.display()
        );
        assert_eq!(scratch.snapshot("."), whole, "{}", name.display());
    }
}

#[test]
fn a_snapshot_that_cannot_be_rebuilt_whole_is_not_replaced() {
    let scratch = synced();
    fs::remove_dir_all(scratch.path("data")).unwrap();
    fs::remove_file(scratch.path("in/kit.tgz")).unwrap();
    scratch.write("in/broken-1.0.0.tgz", "");
    cut_in_half(&scratch.path("snapshots/latest/releases.parquet"));
    let damaged = scratch.snapshot(".");
    let error = scratch.error(&SYNC);
    assert!(error.contains("releases.parquet") && error.contains("not published"), "{error}");
    assert_eq!(scratch.snapshot("."), damaged);
}

#[test]
fn a_damaged_index_is_named() {
    let scratch = synced();
    let index = scratch.path("snapshots/latest/catalog.idx");
    let mut bytes = fs::read(&index).unwrap();
    bytes[..64].fill(0xff);
    fs::write(&index, bytes).unwrap();
    assert!(scratch.error(&["show", "kit"]).contains("catalog.idx is damaged"));
    scratch.text(&["sync"]);
    assert!(scratch.text(&["show", "kit"]).contains("look"));
}

//! A snapshot that is built on the blocks of the last, and what is about all its packages at once.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::PathBuf;
use std::time::SystemTime;

use mcp_passport_model::hash::sha256;
use mcp_passport_store::snapshot::{DependencyRow, ReleaseRow, SimilarRow, Snapshot};
use mcp_passport_store::table::Row;
use serde_json::{Value as Json, json};

use crate::support::{Scratch, files_below, tool};

/// So many that each release is a block of its own.
fn many_tools(topic: &str) -> Json {
    (0..160).map(|number| tool(&format!("{topic}{number}"), "Does it.")).collect()
}

fn rows<R: Row>(scratch: &Scratch) -> Vec<R> {
    let snapshot = Snapshot::open(&scratch.path("snapshots/latest")).unwrap().unwrap();
    snapshot.rows().unwrap().map(Result::unwrap).collect()
}

fn blocks(scratch: &Scratch) -> BTreeMap<PathBuf, SystemTime> {
    let files = files_below(&scratch.path("data/work/compile/blocks")).into_iter();
    let blocks = files.filter(|file| !file.ends_with("ledger.block"));
    blocks.map(|file| (file.clone(), file.metadata().unwrap().modified().unwrap())).collect()
}

fn site(scratch: &Scratch, root: &str) -> BTreeMap<PathBuf, String> {
    let reports = scratch.path(root).join("reports");
    let digest = |file: PathBuf| {
        (file.strip_prefix(&reports).unwrap().into(), sha256(fs::read(&file).unwrap()))
    };
    files_below(&reports).into_iter().map(digest).collect()
}

#[track_caller]
fn assert_equals_a_cold_build(scratch: &Scratch, root: &str) {
    scratch.text(&["sync", "--from", "in", "--root", root]);
    assert_eq!(scratch.snapshot("."), scratch.snapshot(root));
    assert_eq!(site(scratch, "."), site(scratch, root));
}

#[test]
fn only_the_blocks_that_a_change_reaches_are_rendered_again() {
    let scratch = Scratch::new();
    for name in ["b", "d", "f", "h"] {
        scratch.npm_server(&format!("in/{name}.tgz"), name, "1.0.0", &many_tools(name));
    }
    scratch.text(&["sync", "--from", "in"]);
    let mut before = blocks(&scratch);
    assert_eq!(before.len(), 4);
    // A new release, a new package, and one that comes before another with the same tools.
    let changes = [("d", "1.1.0", "x", 1), ("e", "1.0.0", "e", 1), ("a", "1.0.0", "h", 2)];
    for (name, version, topic, reached) in changes {
        scratch.npm_server(&format!("in/{name}{version}.tgz"), name, version, &many_tools(topic));
        scratch.text(&["sync", "--from", "in"]);
        let after = blocks(&scratch);
        assert_eq!(
            after.iter().filter(|(file, time)| before.get(*file) != Some(time)).count(),
            reached
        );
        before = after;
    }
    assert_eq!(before.len(), 6);
    assert_equals_a_cold_build(&scratch, "cold");
}

#[test]
fn a_damaged_block_or_ledger_changes_nothing() {
    let scratch = Scratch::new();
    scratch.npm_server("in/0.tgz", "a", "1.0.0", &many_tools("a"));
    scratch.text(&["sync", "--from", "in"]);
    let ledger = scratch.path("data/work/compile/blocks/ledger.block");
    for (name, file) in [("b", blocks(&scratch).into_keys().next().unwrap()), ("c", ledger)] {
        let mut bytes = fs::read(&file).unwrap();
        bytes[200] ^= 1;
        fs::write(&file, bytes).unwrap();
        scratch.npm_server(&format!("in/{name}.tgz"), name, "1.0.0", &json!([tool(name, "")]));
        scratch.text(&["sync", "--from", "in"]);
        assert_equals_a_cold_build(&scratch, name);
    }
}

#[test]
fn every_file_names_its_version_and_the_passports_are_one_gzip_member() {
    let scratch = Scratch::new();
    for name in ["a", "b"] {
        scratch.npm_server(&format!("in/{name}.tgz"), name, "1.0.0", &many_tools(name));
    }
    let version = scratch.json(&["sync", "--from", "in"])["dataset_version"].take();
    for file in files_below(&scratch.path("snapshots/latest")) {
        let mut bytes = fs::read(&file).unwrap();
        if file.ends_with("passports.json.gz") {
            let mut member = flate2::bufread::GzDecoder::new(&*bytes);
            let mut text = Vec::new();
            member.read_to_end(&mut text).unwrap();
            assert!(member.get_ref().is_empty());
            assert_eq!(serde_json::from_slice::<Json>(&text).unwrap()["total_passports"], 2);
            bytes = text;
        }
        let text = String::from_utf8_lossy(&bytes);
        assert!(text.contains(version.as_str().unwrap()), "{}", file.display());
    }
}

#[test]
fn one_changed_word_hides_no_clone() {
    let scratch = Scratch::new();
    let tools = |word: &str| {
        json!([
            tool("read_note", &format!("Reads one {word} from the notebook, given its title.")),
            tool("write_note", "Writes a note, and replaces an earlier one of the same title."),
            tool("find_notes", "Finds the notes that mention all of some words, newest first."),
        ])
    };
    scratch.npm_server("in/1.tgz", "notes", "1.0.0", &tools("note"));
    scratch.npm_server("in/2.tgz", "notes-pro", "2.0.0", &tools("entry"));
    let others = (0..40).map(|number| tool(&format!("tide_at_{number}"), "Gives the tide."));
    scratch.npm_server("in/3.tgz", "tides", "1.0.0", &others.collect());
    scratch.text(&["sync", "--from", "in"]);
    let found = rows::<SimilarRow>(&scratch);
    let pairs = Vec::from_iter(found.iter().map(|row| (&*row.basis, &*row.purl, &*row.other_purl)));
    let (notes, pro) = ("pkg:npm/notes", "pkg:npm/notes-pro");
    assert_eq!(
        pairs,
        [
            ("code", notes, pro),
            ("code", pro, notes),
            ("toolset", notes, pro),
            ("toolset", pro, notes)
        ]
    );
    assert!(found.iter().all(|row| row.family == notes && row.similarity > 0.7));

    let release = &rows::<ReleaseRow>(&scratch)[0];
    assert_eq!(release.sdk_requirement.as_deref(), Some("^1.20.0"));
    assert_eq!(release.launch.as_ref().unwrap().file, "index.js");
    assert!(release.libraries.iter().any(|library| library.role == "sdk"));
    let sdk = &rows::<DependencyRow>(&scratch)[0];
    assert!(sdk.is_sdk);
    assert_eq!(sdk.dependency_purl.as_deref(), Some("pkg:npm/%40modelcontextprotocol/sdk"));
}

#[test]
fn the_site_keeps_to_its_budget_and_splits_a_long_history() {
    let scratch = Scratch::new();
    for minor in 0..12 {
        let tools = json!([tool("long", &format!("word{minor} ").repeat(9000))]);
        scratch.npm_server(&format!("in/{minor}.tgz"), "kit", &format!("1.{minor}.0"), &tools);
    }
    scratch.npm_server("in/small.tgz", "small", "1.0.0", &json!([tool("a", "")]));
    let pages = |budget: &str| {
        scratch.text(&["sync", "--from", "in", "--site-budget", budget]);
        let pages = files_below(&scratch.path("reports/catalog/data/servers"));
        Vec::from_iter(pages.iter().map(|page| page.metadata().unwrap().len()))
    };
    let whole = pages("900");
    assert!(whole.len() > 4 && whole.iter().all(|bytes| *bytes < 600_000), "{whole:?}");
    assert!(whole.iter().sum::<u64>() > 1_000_000);
    assert_eq!(pages("1").len(), 2, "each keeps its latest release");
    assert_eq!(pages("900"), whole);
}

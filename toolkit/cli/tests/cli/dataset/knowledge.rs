//! Knowledge only grows.

use std::fs;

use mcp_passport_mock_registry::{Fault, Response, World};
use serde_json::json;

use super::{listing, outline, remove};
use crate::registries::Setup;
use crate::support::Scratch;

#[test]
fn a_cut_off_copy_replaces_nothing_and_is_no_tampering() {
    for loses_work in [false, true] {
        let scratch = Scratch::new();
        scratch.npm_server("in/kit-1.0.0.tgz", "kit", "1.0.0", &listing("look"));
        scratch.text(&["sync", "--from", "in"]);
        let before = scratch.snapshot(".");
        let whole = fs::read(scratch.path("in/kit-1.0.0.tgz")).unwrap();
        scratch.write("more/kit-1.0.0.tgz", &whole[..whole.len() / 2]);
        if loses_work {
            remove(&scratch, "data");
        }
        scratch.text(&["sync", "--from", "more"]);
        assert_eq!(scratch.snapshot("."), before);
    }
}

#[test]
fn a_result_outlives_the_dependency_that_it_was_read_with() {
    let scratch = Scratch::new();
    scratch.npm_server_with_library("in/kit.tgz", "lib/tools.tgz", "kit");
    scratch.text(&["sync", "--from", "in", "lib"]);
    remove(&scratch, "data");
    scratch.text(&["sync", "--from", "in"]);
    assert_eq!(outline(&scratch, ".")[0], "kit 1.0.0 complete lent");
}

#[test]
fn a_failure_goes_when_its_input_is_mended() {
    for loses_work in [false, true] {
        let scratch = Scratch::new();
        scratch.write("in/tree/package.json", "{,}");
        scratch.write("in/download.tgz", "<html>");
        scratch.text(&["sync", "--from", "in"]);
        assert_eq!(
            outline(&scratch, "."),
            ["download unversioned failed", "tree unversioned failed"]
        );
        if loses_work {
            remove(&scratch, "data");
        }
        scratch.npm_tree("in/tree", "kit", "1.0.0", &listing("look"));
        scratch.text(&["sync", "--from", "in/tree"]);
        assert_eq!(
            outline(&scratch, "."),
            ["download unversioned failed", "kit 1.0.0 complete look"]
        );
        scratch.npm_server("in/download.tgz", "box", "1.0.0", &listing("pack"));
        scratch.text(&["sync", "--from", "in"]);
        assert_eq!(outline(&scratch, "."), ["box 1.0.0 complete pack", "kit 1.0.0 complete look"]);
    }
}

/// Two snapshots of a growing dataset, no working state, and more new packages than it has.
fn without_working_state() -> Scratch {
    let scratch = Scratch::new();
    for name in ["a", "b"] {
        scratch.npm_server(&format!("old/{name}.tgz"), name, "1.0.0", &listing(name));
        scratch.text(&["sync", "--from", "old"]);
    }
    remove(&scratch, "data");
    for name in ["c", "d", "e"] {
        scratch.npm_server(&format!("new/{name}.tgz"), name, "1.0.0", &listing(name));
    }
    scratch
}

#[test]
fn a_lost_manifest_or_link_does_not_start_the_dataset_again() {
    for lost in ["snapshots/latest/manifest.json", "snapshots/latest"] {
        let scratch = without_working_state();
        remove(&scratch, lost);
        scratch.text(&["sync", "--from", "new"]);
        assert_eq!(outline(&scratch, ".").len(), 5, "{lost}");
    }
}

#[test]
fn new_packages_do_not_make_up_for_lost_ones() {
    let scratch = without_working_state();
    remove(&scratch, "snapshots/latest/tools.parquet");
    let error = scratch.error(&["sync", "--from", "new"]);
    assert!(error.contains("2 facts about releases would be lost"), "{error}");

    fs::remove_dir_all(scratch.path("snapshots/latest").canonicalize().unwrap()).unwrap();
    assert!(scratch.error(&["sync", "--from", "new"]).contains("not published"));
    remove(&scratch, "snapshots/latest");
    scratch.text(&["sync", "--from", "new"]);
    assert_eq!(outline(&scratch, ".").len(), 4, "it goes on from the snapshot before");
}

#[test]
fn a_registry_that_denies_everything_withdraws_nothing() {
    for packages in [1, 5] {
        let mut world = World::default();
        (0..packages).for_each(|n| _ = world.publish("npm", &format!("s{n}-mcp"), "1.0.0", ""));
        let setup = Setup::new(world);
        setup.sync("root", &["--source", "npm"]);
        let before = setup.scratch.snapshot("root");
        setup.mock.sabotage(|_| Some(Fault::Answer(Response::status(404))));
        let error = setup.scratch.error(&["sync", "--root", "root", "--source", "npm"]);
        assert!(error.contains("too little else to be believed"), "{error}");
        setup.scratch.run(&["sync", "--root", "root", "--package", "pkg:npm/s0-mcp"]);
        assert_eq!(setup.scratch.snapshot("root"), before);

        setup.mock.sabotage(|_| None);
        setup.mock.world().change("npm", "s0-mcp").releases.clear();
        setup.sync("root", &["--package", "pkg:npm/s0-mcp"]);
        assert_eq!(setup.release("root", "s0-mcp", "1.0.0")["withdrawn_as"], json!("removed"));
    }
}

#[test]
fn an_odd_name_or_an_empty_folder_costs_only_itself() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    scratch.npm_server("in/a.tgz", "a", "1.0.0", &listing("a"));
    scratch.npm_server("in/B.TGZ", "b", "1.0.0", &listing("b"));
    // Some file systems take no such name.
    let odd = scratch.path("in").join(std::ffi::OsStr::from_bytes(b"%41\xff.tgz"));
    _ = fs::rename(scratch.path("in/a.tgz"), odd);
    let half_an_emoji = r#"{"name": "c", "version": "1.0.0", "description": "\ud83d"}"#;
    scratch.npm_tarball("in/c.tgz", &[("package.json", half_an_emoji)]);
    scratch.write("notes/todo.txt", "");
    let error = scratch.error(&["sync", "--from", "notes", "missing", "in"]);
    assert!(error.contains("notes is not") && error.contains("cannot read missing"), "{error}");
    assert_eq!(outline(&scratch, ".")[..2], ["a 1.0.0 complete a", "b 1.0.0 complete b"]);
    assert_eq!(scratch.passports(".")["c"]["description"], "\u{fffd}");
}

#[test]
fn a_snapshot_that_was_damaged_once_is_not_taken_for_the_latest() {
    let scratch = without_working_state();
    remove(&scratch, "snapshots/latest/manifest.json");
    scratch.text(&["sync", "--from", "new/c.tgz"]);
    remove(&scratch, "data");
    remove(&scratch, "snapshots/latest");
    scratch.text(&["sync", "--from", "new/d.tgz"]);
    assert_eq!(outline(&scratch, ".").len(), 4);
}

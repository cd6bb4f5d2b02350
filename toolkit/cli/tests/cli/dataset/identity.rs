//! A name in a manifest is only a claim.

use std::fs;

use mcp_passport_mock_registry::World;
use serde_json::{Value as Json, json};

use super::{listing, outline, remove};
use crate::registries::Setup;
use crate::support::{Scratch, server_files};

#[test]
fn nothing_local_becomes_a_registrys_release() {
    let mut world = World::default();
    world.publish("npm", "a-mcp", "1.0.0", "");
    let setup = Setup::new(world);
    setup.scratch.npm_tree("in/fork", "a-mcp", "1.0.0", &listing("forked"));
    setup.scratch.npm_tree("in/next", "a-mcp", "2.0.0", &listing("next"));
    setup.scratch.npm_server("in/packed.tgz", "a-mcp", "1.0.0", &listing("packed"));
    let mut runs = [["--source", "npm"], ["--from", "in"]];
    for root in ["registry-first", "local-first"] {
        runs.iter().for_each(|args| _ = setup.sync(root, args));
        runs.reverse();
        assert_eq!(
            outline(&setup.scratch, root),
            [
                "a-mcp 1.0.0 complete greet",
                "local/fork/a-mcp 1.0.0 complete forked",
                "local/next/a-mcp 2.0.0 complete next"
            ],
            "{root}"
        );
    }
}

#[test]
fn unrelated_trees_of_one_name_each_keep_their_place() {
    let scratch = Scratch::new();
    scratch.npm_tree("one/server", "kit", "1.0.0", &listing("first"));
    scratch.npm_tree("two/server", "kit", "1.0.0", &listing("second"));
    scratch.text(&["sync", "--from", "two/server"]);
    scratch.text(&["sync", "--from", "one/server"]);
    let both = ["kit 1.0.0 complete second", "local/one/server/kit 1.0.0 complete first"];
    assert_eq!(outline(&scratch, "."), both);
    scratch.write("snapshots/latest/releases.parquet", "torn");
    scratch.text(&["sync"]);
    assert_eq!(outline(&scratch, "."), both);

    scratch.npm_tree("one/server", "kit", "1.0.0", &listing("edited"));
    scratch.text(&["sync", "--from", "one/server"]);
    assert_eq!(outline(&scratch, "."), [both[0], "local/one/server/kit 1.0.0 complete edited"]);
}

#[test]
fn scripts_of_one_name_are_told_apart_without_working_state() {
    let scratch = Scratch::new();
    for name in ["notes", "tides"] {
        let [_, source] = server_files("", "", &listing(name).to_string());
        scratch.write(&format!("{name}-in/{name}/server.js"), source);
        scratch.text(&["sync", "--from", &format!("{name}-in")]);
        remove(&scratch, "data");
    }
    assert_eq!(
        outline(&scratch, "."),
        ["local/tides/server.js unversioned complete tides", "server unversioned complete notes"]
    );
}

#[test]
fn a_tree_that_is_moved_and_edited_is_still_one() {
    let scratch = Scratch::new();
    scratch.npm_tree("in/kit", "kit", "1.0.0", &listing("before"));
    scratch.text(&["sync", "--from", "in"]);
    fs::rename(scratch.path("in"), scratch.path("moved")).unwrap();
    scratch.npm_tree("moved/kit", "kit", "1.0.0", &listing("after"));
    scratch.text(&["sync", "--from", "moved"]);
    assert_eq!(outline(&scratch, "."), ["kit 1.0.0 complete after"]);
}

#[test]
fn no_output_fetches_a_private_archive_by_its_name() {
    let scratch = Scratch::new();
    let [manifest, source] = server_files("inside", "1.0.0", &listing("look").to_string());
    let mut manifest: Json = serde_json::from_str(&manifest).unwrap();
    manifest["private"] = true.into();
    scratch
        .npm_tarball("in/a.tgz", &[("package.json", &manifest.to_string()), ("index.js", &source)]);
    let metadata = "Name: snake\nVersion: 1.0\nClassifier: Private :: Do Not Upload\n";
    scratch.npm_tarball("in/b.tar.gz", &[("PKG-INFO", metadata), ("snake.py", "import mcp")]);
    scratch.write("in/guessed-1.0.0.tgz", "");
    scratch.text(&["sync", "--from", "in"]);
    let passports = scratch.passports(".");
    assert_eq!(passports["snake"]["versions"][0]["private"], true);
    for passport in
        [&passports["inside"], &passports["guessed"], &scratch.json(&["analyze", "in/a.tgz"])]
    {
        assert_eq!(passport["versions"][0]["connections"], json!([]));
    }
    assert!(scratch.text(&["export-config", "inside"]).contains("<path to inside@1.0.0>"));

    scratch.npm_server("in/c.tgz", "outside", "1.0.0", &listing("look"));
    scratch.text(&["sync", "--from", "in"]);
    let said = scratch.run(&["export-config", "outside"]).stderr;
    assert!(String::from_utf8_lossy(&said).contains("read from a local archive"));
}

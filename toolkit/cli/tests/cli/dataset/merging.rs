//! `merge` with shards that are missing, doubled or stale, and into a root with rows of its own.

use mcp_passport_mock_registry::World;

use super::{listing, outline};
use crate::registries::Setup;
use crate::support::Scratch;

#[test]
fn a_missing_or_doubled_shard_is_named() {
    let scratch = Scratch::new();
    scratch.npm_server("in/a.tgz", "a", "1.0.0", &listing("a"));
    for (root, shard) in [("one", "1/3"), ("two", "2/3"), ("half", "1/2")] {
        scratch.text(&["sync", "--from", "in", "--root", root, "--shard", shard]);
    }
    let error =
        |root, shards: &[&str]| scratch.error(&[&["merge", "--root", root], shards].concat());
    assert!(error("a", &["one", "two"]).contains("shard 3/3 is missing"));
    assert!(error("a", &["one", "two"]).contains("shard 3/3 is missing"), "also a second time");
    assert!(error("b", &["one", "one", "two"]).contains("1/3 is named twice"));
    assert!(error("c", &["one", "half"]).contains("different splits"));
    scratch.text(&["merge", "one", "two", "--allow-missing-shards"]);
}

#[test]
fn only_a_shard_that_has_seen_a_withdrawal_lifts_it() {
    let mut world = World::default();
    world.publish("npm", "a-mcp", "1.0.0", "");
    let setup = Setup::new(world);
    let withdrawn = || setup.release("all", "a-mcp", "1.0.0")["withdrawn"].take();
    let sync_shards = |roots: [&str; 2], start: Option<&str>| {
        for (root, shard) in roots.into_iter().zip(["1/2", "2/2"]) {
            start.map(|start| {
                setup.scratch.text(&["merge", start, "--root", root, "--shard", shard])
            });
            setup.sync(root, &["--source", "npm", "--shard", shard]);
        }
    };
    sync_shards(["old-1", "old-2"], None);
    setup.mock.world().change("npm", "a-mcp").releases[0].yanked = Some("Unsafe".into());
    setup.sync("all", &["--source", "npm"]);
    setup.scratch.text(&["merge", "old-1", "old-2", "--root", "all"]);
    assert_eq!(withdrawn(), "Unsafe");

    setup.mock.world().change("npm", "a-mcp").releases[0].yanked = None;
    sync_shards(["new-1", "new-2"], Some("all"));
    setup.scratch.text(&["merge", "new-2", "new-1", "--root", "all"]);
    assert!(withdrawn().is_null());
}

#[test]
fn neither_a_roots_old_rows_nor_an_old_snapshot_undo_a_merge() {
    let scratch = Scratch::new();
    scratch.npm_server("in/a.tgz", "a", "1.0.0", &listing("old"));
    scratch.npm_server("later/a.tgz", "a", "1.0.0", &listing("new"));
    scratch.text(&["sync", "--from", "in"]);
    scratch.text(&["sync", "--from", "in", "--root", "stale"]);
    scratch.text(&["sync", "--from", "later", "--root", "fresh"]);
    scratch.text(&["merge", "fresh"]);
    scratch.npm_server("in/b.tgz", "b", "1.0.0", &listing("b"));
    scratch.text(&["sync", "--from", "in"]);
    scratch.text(&["merge", "stale"]);
    assert_eq!(outline(&scratch, "."), ["a 1.0.0 complete new", "b 1.0.0 complete b"]);
}

#[test]
fn no_damage_lets_old_rows_lift_a_merged_withdrawal() {
    let files = [
        "snapshots/latest/gaps.parquet",
        "snapshots/latest/manifest.json",
        "snapshots/latest/tools.parquet",
        "data/work/validate/checkpoint.json",
        "data/work/compile/checkpoint.json",
    ];
    for file in files {
        let mut world = World::default();
        world.publish("npm", "a-mcp", "1.0.0", "");
        let setup = Setup::new(world);
        setup.sync(".", &["--source", "npm"]);
        setup.mock.world().change("npm", "a-mcp").releases[0].yanked = Some("Unsafe".into());
        setup.sync("later", &["--source", "npm"]);
        setup.scratch.text(&["merge", "later"]);
        setup.scratch.write(file, "torn");
        let is_published = setup.scratch.run(&["sync"]).status.success();
        assert_eq!(is_published, !file.ends_with("tools.parquet"), "{file}");
        assert_eq!(setup.release(".", "a-mcp", "1.0.0")["withdrawn"], "Unsafe", "{file}");
    }
}

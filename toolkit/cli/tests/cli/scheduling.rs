//! Sharing out a night: the queues, spent quotas, refusals, and what lets a small disk do.

use std::fs;

use mcp_passport_mock_registry::{Fault, Quotas, Request, Response, World};
use serde_json::{Value as Json, json};

use crate::registries::Setup;
use crate::support::{Scratch, files_below, serve, tool};

fn is_listing(request: &Request) -> bool {
    let marks = ["search", "_all_docs", "_changes", "/go-index/", "/go-pkgsite/", "/official/"];
    marks.iter().any(|mark| request.path.contains(mark))
}

fn with_repositories(names: &[&str]) -> World {
    let mut world = World::default();
    for (rank, name) in (0..).zip(names) {
        let manifest = [("package.json".into(), json!({"name": "kit"}).to_string())];
        world.publish_files("github", name, "v1.0.0", &manifest).downloads = 1000 - rank;
    }
    world
}

fn with_quotas(setup: &Setup, github_requests: u32, speed: u32) {
    let mut quotas = Quotas::new(speed.into());
    quotas.github_requests = github_requests;
    *setup.mock.quotas() = Some(quotas);
    let config = setup.scratch.path("home/.config/mcp-passport/mcp-passport.toml");
    let clock = format!("[http]\nclock_speed = {speed}\nlongest_wait = 3700");
    fs::write(&config, fs::read_to_string(&config).unwrap().replace("[http]", &clock)).unwrap();
}

fn sync_with_token(setup: &Setup, args: &[&str]) -> Json {
    let mut command = setup.scratch.command(&[&["sync", "--json"], args].concat());
    let output = command.env("MCP_PASSPORT_TOKEN_GITHUB", "token").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn shards_that_take_the_queues_read_no_listing_and_miss_nothing() {
    let setup = Setup::new(World::with_every_source(1));
    let night = |lost: &str| {
        setup.scratch.text(&["queue", "--root", "found", "--shards", "2"]);
        _ = fs::remove_dir_all(setup.scratch.path(lost).join("data"));
        setup.mock.take_log();
        for (root, shard) in [("one", "1/2"), ("two", "2/2")] {
            setup.sync(root, &["--queues", "found", "--shard", shard]);
        }
        assert!(!setup.mock.take_log().iter().any(is_listing));
        setup.scratch.text(&["merge", "one", "two"]);
        setup.sync("whole", &["--all"]);
        assert_eq!(setup.scratch.snapshot("."), setup.scratch.snapshot("whole"));
    };
    night("none");
    for (source, name) in [("npm", "@acme/node-0-mcp"), ("npm", "new-mcp"), ("cargo", "crab-0-mcp")]
    {
        setup.mock.world().publish(source, name, "2.0.0", "Greets anew.");
    }
    night("one");
    assert!(setup.scratch.error(&["sync", "--queues", "one"]).contains("holds no queues"));
}

#[test]
fn repositories_lead_to_go_modules_and_maven_artifacts_without_their_listings() {
    let mut world = World::default();
    let pom = "<project><groupId>test.acme</groupId><artifactId>bean</artifactId></project>";
    world.publish_files("github", "acme/bean-mcp", "v1.0.0", &[("pom.xml".into(), pom.into())]);
    world.publish("maven", "test.acme:bean", "1.0.0", "");
    world.publish_files("github", "Acme/gopher-mcp", "v1.0.0", &[]).language = Some("Go");
    world.publish("go", "github.com/Acme/gopher-mcp", "v1.0.0", "");
    let setup = Setup::new(world);
    let off = ["maven-search", "go-index", "go-pkgsite"].map(|it| format!("--endpoint={it}=off"));
    let coverage = setup.sync(".", &["--all", &off[0], &off[1], &off[2]])["coverage"].take();
    assert_eq!(
        (&coverage["go"]["packages"], &coverage["maven"]["packages"]),
        (&json!(1), &json!(1))
    );
    assert_eq!(coverage["go"]["search"]["no_address"], json!(["go-index", "go-pkgsite"]));
    let log = setup.mock.take_log();
    assert!(log.iter().any(|request| request.header("disable-module-fetch") == "true"));
    setup.scratch.text(&["export-snapshot", "assets", "--notes", "notes.md"]);
    let notes = fs::read_to_string(setup.scratch.path("notes.md")).unwrap();
    assert!(notes.contains("| maven | 1 | 1 |") && notes.contains("no address for maven-search"));
}

#[test]
fn refused_repositories_go_to_the_back_and_are_asked_ever_more_rarely() {
    let blocked = Vec::from_iter((0..12).map(|number| format!("blocked/{number}-mcp")));
    let names = blocked.iter().map(String::as_str).chain(["walled/a-mcp", "acme/b-mcp"]);
    let setup = Setup::new(with_repositories(&Vec::from_iter(names)));
    with_quotas(&setup, 1000, 1000);
    let refusals = || {
        let summary = sync_with_token(&setup, &["--source", "github"]);
        let github = &summary["coverage"]["github"];
        assert_eq!((&github["packages"], &github["search"]["refused"]), (&json!(3), &json!(12)));
        setup.mock.take_log().iter().filter(|request| request.path.contains("/blocked/")).count()
    };
    assert_eq!([refusals(), refusals(), refusals(), refusals()], [12, 12, 0, 12]);
}

#[test]
fn a_spent_quota_holds_up_no_other_source_and_keeps_its_reserve() {
    let names = Vec::from_iter((0..20).map(|number| format!("acme/{number}-mcp")));
    let mut world = with_repositories(&Vec::from_iter(names.iter().map(String::as_str)));
    world.publish("npm", "kit-mcp", "1.0.0", "Greets.");
    let setup = Setup::new(world);
    // The quota would come back after 72 s, long after the budget.
    with_quotas(&setup, 40, 50);
    let summary = sync_with_token(&setup, &["--source", "github", "npm", "--time-budget", "60"]);
    assert_eq!(
        (&summary["statuses"]["complete"], &summary["finished"]),
        (&json!(1), &json!(false))
    );
    let log = setup.mock.take_log();
    let spent = log.iter().filter(|request| request.path.starts_with("/github/repos/")).count();
    assert!((34..=36).contains(&spent), "{spent}");
}

#[test]
fn counts_are_asked_for_in_bulk_and_only_where_search_gave_none() {
    let mut world = World::default();
    for name in ["a", "b", "c-mcp"] {
        world.publish("npm", name, "1.0.0", "").downloads = 7;
    }
    let setup = Setup::new(world);
    setup.sync(".", &["--source", "npm"]);
    let asked = setup.mock.take_log().into_iter().filter(|it| it.path.contains("npm-downloads"));
    let asked = Vec::from_iter(asked.map(|request| request.path));
    assert_eq!(asked, ["/npm-downloads/downloads/point/last-month/a,b"]);
    assert_eq!(setup.scratch.passports(".")["a"]["downloads"], 7);
}

#[test]
fn a_publishers_clock_dates_no_snapshot() {
    let mut world = World::default();
    world.publish("npm", "kit-mcp", "1.0.0", "");
    (0..100).for_each(|_| _ = world.change("npm", "kit-mcp"));
    world.publish("github", "acme/late-mcp", "v1.0.0", "");
    let version =
        Setup::new(world).sync(".", &["--source", "npm", "github"])["dataset_version"].take();
    assert!(version.as_str().unwrap().starts_with("2025-01-01-"), "{version}");
}

#[test]
fn a_pruned_download_comes_again_only_when_an_analysis_needs_it() {
    let mut world = World::default();
    world.publish("npm", "kit-mcp", "1.0.0", "Greets.");
    let setup = Setup::new(world);
    let sync = || setup.sync(".", &["--source", "npm"])["downloads"].take();
    sync();
    let before = setup.scratch.snapshot(".");
    assert!(setup.scratch.json(&["prune", "--work"])["bytes_freed"].as_u64() > Some(0));
    assert_eq!(sync(), 0);
    fs::remove_dir_all(setup.scratch.path("data/work/extract")).unwrap();
    assert_eq!(sync(), 1);
    assert_eq!(setup.scratch.snapshot("."), before);
}

#[test]
fn a_failed_download_goes_to_the_back() {
    let mut world = World::default();
    for number in 0..20 {
        let manifest = [("package.json".into(), "{}".into())];
        let package = world.publish_files("npm", &format!("s{number}-mcp"), "1.0.0", &manifest);
        package.downloads = 1 << (20 - number);
    }
    let setup = Setup::new(world);
    setup.mock.sabotage(|request| {
        let number: u32 =
            request.path.strip_prefix("/npm/s")?.strip_suffix("-mcp/-/1.0.0.tgz")?.parse().ok()?;
        (number < 15).then(|| Fault::Answer(Response::status(500)))
    });
    let pending = || setup.sync(".", &["--source", "npm"])["statuses"]["pending"].take();
    assert_eq!(pending(), 20, "eight failures in a row end the first run");
    pending();
    assert_eq!(pending(), 15);
}

fn publish(scratch: &Scratch, name: &str, flags: &[&str]) -> String {
    scratch.npm_server(&format!("in/{name}.tgz"), name, "1.0.0", &json!([tool(name, "Does it.")]));
    scratch.text(&["sync", "--from", "in", "--root", "build"]);
    _ = fs::remove_dir_all(scratch.path("site"));
    scratch.text(&[&["export-snapshot", "site", "--root", "build"], flags].concat()).trim().into()
}

#[test]
fn update_takes_only_the_index_and_then_only_its_deltas() {
    let scratch = Scratch::new();
    let tools = (0..300).map(|number| tool(&format!("t{number}"), &format!("word{number}")));
    scratch.npm_server("in/large.tgz", "large", "1.0.0", &tools.collect());
    publish(&scratch, "m", &[]);
    let (url, _) = serve(scratch.path("site"));
    scratch.text(&["update", "--url", &url]);
    let latest = scratch.path("home/.cache/mcp-passport/snapshots/latest");
    assert!(!latest.join("tools.parquet").exists() && !latest.join("passports.json.gz").exists());
    assert!(latest.join("advisory_records.parquet").exists());

    publish(&scratch, "z", &[]);
    publish(&scratch, "a", &[]);
    let index = fs::read(scratch.path("site/catalog.idx")).unwrap();
    fs::remove_file(scratch.path("site/catalog.idx")).unwrap();
    scratch.text(&["update"]);
    assert_eq!(fs::read(latest.join("catalog.idx")).unwrap(), index);
    assert!(scratch.text(&["show", "z"]).contains("Does it."));
    scratch.text(&["update", "--all"]);
    assert_eq!(scratch.snapshot("home/.cache/mcp-passport"), scratch.snapshot("build"));
}

#[test]
fn a_file_that_is_too_large_is_published_in_parts() {
    let scratch = Scratch::new();
    publish(&scratch, "a", &["--max-file-size", "5000"]);
    let files = files_below(&scratch.path("site"));
    let is_small = |file: &std::path::PathBuf| file.metadata().unwrap().len() <= 5000;
    assert!(files.iter().filter(|file| file.to_string_lossy().contains("parquet")).all(is_small));
    assert!(scratch.path("site/releases.parquet.part002").exists());
    scratch.text(&["update", "--url", &serve(scratch.path("site")).0, "--root", "copy"]);
    assert_eq!(scratch.snapshot("copy"), scratch.snapshot("build"));
}

#[test]
fn prune_keeps_the_newest_snapshots_and_the_files_of_others() {
    let scratch = Scratch::new();
    let versions = ["a", "b", "c", "d"].map(|name| publish(&scratch, name, &[]));
    let folder = |at: usize| scratch.path("build/snapshots").join(&versions[at]);
    fs::write(folder(0).join("mine.txt"), "kept").unwrap();
    let removed = scratch.json(&["prune", "--root", "build"])["removed"].take();
    assert_eq!(removed, json!([versions[1], versions[0]]));
    assert_eq!(files_below(&folder(0)), [folder(0).join("mine.txt")]);
    assert!(!folder(1).exists() && folder(2).exists());
    fs::write(folder(3).join("tools.parquet"), "damaged").unwrap();
    assert!(
        scratch.error(&["prune", "--root", "build", "--keep", "1"]).contains("nothing is removed")
    );
}

#[test]
fn the_bundles_of_earlier_edits_are_removed() {
    let scratch = Scratch::new();
    for text in ["One.", "Two.", "Three."] {
        scratch.npm_tree("tree", "kit", "1.0.0", &json!([tool("a", text)]));
        scratch.text(&["sync", "--from", "tree"]);
    }
    assert_eq!(files_below(&scratch.path("data/work/bundles")).len(), 1);
}

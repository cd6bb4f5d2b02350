//! `sync`, `analyze`, `merge` and `init` against the mock registry.

use std::fs;
use std::process::{Command, Stdio};
use std::sync::mpsc;

use mcp_passport_mock_registry::{Fault, Mock, Response, World};
use mcp_passport_store::snapshot::{OfficialRow, Snapshot};
use serde_json::{Value as Json, json};

use crate::support::Scratch;

pub const CONFIG: &str = "home/.config/mcp-passport/mcp-passport.toml";
const NODE: &str = "@acme/node-0-mcp";

pub struct Setup {
    pub scratch: Scratch,
    pub mock: Mock,
}

impl Setup {
    pub fn new(mut world: World) -> Self {
        world.publish_files(
            "github",
            "docker/mcp-registry",
            "main",
            &[("README".into(), String::new())],
        );
        let scratch = Scratch::new();
        let mock = Mock::start(world);
        let line = |endpoint: &String| endpoint.replacen('=', " = '", 1) + "'\n";
        let endpoints: String = mock.endpoints().iter().map(line).collect();
        let http = "[http]\nbackoff = 0.001\nattempts = 9";
        scratch.write(CONFIG, format!("only_endpoints = true\n{http}\n[endpoints]\n{endpoints}"));
        Self { scratch, mock }
    }

    #[track_caller]
    pub fn sync(&self, root: &str, args: &[&str]) -> Json {
        self.scratch.json(&[&["sync", "--root", root], args].concat())
    }

    /// How many archives were downloaded since the last call.
    fn downloads(&self) -> usize {
        self.mock
            .take_log()
            .iter()
            .filter(|request| request.got_archive && !request.path.contains("mcp-registry"))
            .count()
    }

    #[track_caller]
    pub fn release(&self, root: &str, name: &str, version: &str) -> Json {
        let versions = self.scratch.passports(root)[name]["versions"].take();
        versions
            .as_array()
            .unwrap()
            .iter()
            .find(|release| release["version"] == version)
            .unwrap()
            .clone()
    }

    /// Runs a command, and kills it when the registry gets its `nth` request. Tells whether it
    /// finished first.
    fn kill_at(&self, command: &mut Command, nth: usize, seed: u64) -> bool {
        let (sender, receiver) = mpsc::channel();
        let mut faults = Fault::at_random(5, seed);
        let mut count = 0;
        self.mock.sabotage(move |_| {
            count += 1;
            (count == nth).then(|| sender.send(()));
            faults()
        });
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            if receiver.recv_timeout(std::time::Duration::from_millis(20)).is_ok() {
                child.kill().unwrap();
            }
        }
        serde_json::from_slice(&child.wait_with_output().unwrap().stdout)
            .is_ok_and(|summary: Json| summary["finished"] == true)
    }
}

fn description(release: &Json) -> &Json {
    &release["tool_signatures"][0]["description"]
}

/// A server whose only tool is defined in a dependency.
fn publish_shell(world: &mut World, name: &str, range: &str) {
    let manifest = json!({"name": name, "version": "1.0.0", "type": "module", "bin": "index.js",
        "dependencies": {"@modelcontextprotocol/sdk": "^1.20.0", "greeting-tools": range}});
    let code = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
        import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
        import { addTools } from 'greeting-tools';
        const server = new McpServer({ name: 's', version: '1' });
        addTools(server);
        await server.connect(new StdioServerTransport());";
    world.publish_files(
        "npm",
        name,
        "1.0.0",
        &[("package.json".into(), manifest.to_string()), ("index.js".into(), code.into())],
    );
}

fn world_with_dependencies() -> World {
    let mut world = World::with_every_source(2);
    publish_shell(&mut world, "pinned-mcp", "1.0.0");
    publish_shell(&mut world, "ranged-mcp", "^1.0.0");
    for version in ["1.0.0", "1.5.0", "2.0.0"] {
        let manifest = json!({"name": "greeting-tools", "version": version, "type": "module", "main": "index.js"});
        let code = format!(
            "export const addTools = s => s.registerTool('greet', {{ description: '{version}' \
             }}, () => {{}});"
        );
        let files = [("package.json".into(), manifest.to_string()), ("index.js".into(), code)];
        world.publish_files("npm", "greeting-tools", version, &files).uses_sdk = false;
    }
    world
}

#[test]
fn every_source_is_synced_and_only_news_is_downloaded() {
    let setup = Setup::new(World::with_every_source(2));
    setup.mock.world().publish("npm", "weather", "1.0.0", "Found by its dependency alone.");
    let summary = setup.sync("root", &["--all"]);
    assert_eq!(
        (&summary["finished"], &summary["row_counts"]["packages"]),
        (&json!(true), &json!(20)),
        "{summary}"
    );
    // The repository of Docker's catalog is a candidate too, which `downloads` leaves out.
    assert_eq!((setup.downloads(), &summary["downloads"]), (24, &json!(25)));
    for (name, version) in [
        (NODE, "1.0.0"),
        ("snake-0-mcp", "1.0.0"),
        ("acme/tree-0-mcp", "v1.0.0"),
        ("acme/image-0-mcp", "1.0.0"),
    ] {
        let release = setup.release("root", name, version);
        assert_eq!(
            (&release["status"], description(&release)),
            (&json!("complete"), &json!("Greets, take 0.")),
            "{name}"
        );
        assert!(release["release_date"].is_string());
    }
    let remote = setup.release("root", "test.acme/remote-0", "1.0.0");
    assert_eq!(
        (&remote["status"], &remote["connections"][0]["url"]),
        (&json!("remote_only"), &json!("https://remote-0.acme.test/mcp"))
    );

    let passports = setup.scratch.passports("root");
    assert_eq!(
        (&passports[NODE]["official_names"], &passports[NODE]["downloads"]),
        (&json!(["test.acme/node-0"]), &json!(100))
    );
    assert_eq!(passports["acme/image-0-mcp"]["related"], json!(["pkg:github/acme/tree-0-mcp"]));
    assert_eq!(passports[NODE]["related"], json!([]), "the same tools alone make no link");
    let snapshot = Snapshot::open(&setup.scratch.path("root/snapshots/latest")).unwrap().unwrap();
    let index: Vec<_> = snapshot.rows::<OfficialRow>().unwrap().map(Result::unwrap).collect();
    assert!(
        index.iter().any(|row| row.target == "https://remote-1.acme.test/mcp"
            && row.name == "test.acme/remote-1")
    );

    assert_eq!((&setup.sync("root", &["--all"])["is_new"], setup.downloads()), (&json!(false), 0));
    let news = [
        ("npm", NODE),
        ("pypi", "snake-0-mcp"),
        ("cargo", "crab-0-mcp"),
        ("maven", "test.acme:bean-0-mcp"),
        ("nuget", "Acme.Sharp0.Mcp"),
        ("go", "acme.test/Gopher/mcp-0"),
        ("github", "acme/tree-0-mcp"),
    ];
    for (source, name) in news {
        let version = if matches!(source, "go" | "github") { "v1.7.0" } else { "1.7.0" };
        setup.mock.world().publish(source, name, version, "New.");
        setup.sync("root", &["--all"]);
        assert_eq!(setup.downloads(), 1, "{source}");
    }
    setup.sync("fresh", &["--all"]);
    assert_eq!(setup.scratch.snapshot("root"), setup.scratch.snapshot("fresh"));
}

#[test]
fn faults_kills_and_shards_leave_the_snapshot_as_it_would_be() {
    let setup = Setup::new(world_with_dependencies());
    setup.sync("clean", &["--all"]);
    let clean = setup.scratch.snapshot("clean");
    assert_eq!(description(&setup.release("clean", "pinned-mcp", "1.0.0")), "1.0.0");
    assert_eq!(description(&setup.release("clean", "ranged-mcp", "1.0.0")), "1.5.0");
    assert!(setup.scratch.passports("clean")["greeting-tools"].is_null());

    for shard in ["1", "2", "3", "4"] {
        setup.sync(shard, &["--all", "--shard", &format!("{shard}/4")]);
    }
    setup.scratch.text(&["merge", "1", "2", "3", "4", "--root", "merged"]);
    assert_eq!(setup.scratch.snapshot("merged"), clean);

    let config = fs::read_to_string(setup.scratch.path(CONFIG)).unwrap();
    setup.scratch.write(CONFIG, config.replace("[http]", "[http]\nstall_timeout = 0.5"));
    let mut sync = setup.scratch.command(&["sync", "--root", "shaken", "--all", "--json"]);
    let runs = (1..40)
        .find(|run| setup.kill_at(&mut sync, 35 * run, *run as u64))
        .expect("a run should finish");
    assert!(runs > 3, "only {runs} runs");
    assert_eq!(setup.scratch.snapshot("shaken"), clean);
}

#[test]
fn the_last_snapshot_is_enough_to_go_on_from() {
    let setup = Setup::new(World::with_every_source(2));
    setup.mock.world().change("npm", NODE).releases[0].yanked = Some("By mistake".into());
    setup.sync("first", &["--all"]);
    setup.mock.world().change("npm", NODE).releases[0].yanked = None;
    setup.mock.world().publish("pypi", "snake-0-mcp", "2.0.0", "New.");
    setup.sync("expected", &["--all"]);

    // As the scheduled build does it, with its cache gone.
    setup.downloads();
    for (root, shard) in [("a", "1/2"), ("b", "2/2")] {
        setup.scratch.text(&["merge", "first", "--root", root, "--shard", shard]);
        setup.sync(root, &["--all", "--shard", shard]);
    }
    assert_eq!(setup.downloads(), 1);
    fs::remove_dir_all(setup.scratch.path("first/data")).unwrap();
    for (root, part) in [("a", "part-a"), ("b", "part-b")] {
        setup.scratch.text(&["export-snapshot", part, "--root", root, "--for-merge"]);
    }
    assert!(!setup.scratch.path("part-a/passports.json.gz").exists());
    setup.scratch.text(&["merge", "part-a", "part-b", "--root", "first", "--use-up"]);
    assert_eq!(setup.scratch.snapshot("first"), setup.scratch.snapshot("expected"));
    assert!(!setup.scratch.path("part-a/releases.parquet").exists());

    // A night without news must still leave a whole snapshot.
    setup.scratch.text(&["merge", "a", "b", "--root", "first", "--use-up"]);
    assert_eq!(setup.scratch.snapshot("first"), setup.scratch.snapshot("expected"));
    setup.scratch.text(&["export-snapshot", "assets", "--root", "first", "--use-up"]);
    assert!(setup.scratch.path("assets/passports.json.gz").exists());
    assert!(!setup.scratch.path("first/snapshots/latest/passports.json.gz").exists());
}

#[test]
fn changed_bytes_under_one_version_keep_both_digests() {
    let setup = Setup::new(World::with_every_source(1));
    let packages = [
        ("npm", NODE, "1.0.0"),
        ("github", "acme/tree-0-mcp", "v1.0.0"),
        ("maven", "test.acme:bean-0-mcp", "1.0.0"),
    ];
    let args = [
        "--package",
        "pkg:npm/@acme/node-0-mcp",
        "pkg:github/acme/tree-0-mcp",
        "pkg:maven/test.acme/bean-0-mcp",
    ];
    for root in ["kept", "lost"] {
        setup.sync(root, &args);
    }
    fs::remove_dir_all(setup.scratch.path("lost/data")).unwrap();
    let before = packages
        .map(|(_, name, version)| setup.release("kept", name, version)["artifact_digest"].take());
    packages.iter().for_each(|(source, name, version)| {
        _ = setup.mock.world().publish(source, name, version, "Swapped.")
    });
    for root in ["kept", "lost"] {
        setup.sync(root, &args);
        for ((_, name, version), before) in packages.iter().zip(&before) {
            let release = setup.release(root, name, version);
            assert_eq!(release["other_digests"], json!([before]), "{root} {name}");
            assert!(
                release["artifact_digest"].is_string() && release["artifact_digest"] != *before
            );
        }
        assert_eq!(description(&setup.release(root, NODE, "1.0.0")), "Swapped.");
    }
}

#[test]
fn bytes_that_miss_their_digest_are_never_analysed() {
    let setup = Setup::new(World::with_every_source(2));
    let other =
        setup.mock.world().get("npm", "@acme/node-1-mcp").unwrap().releases[0].archive.clone();
    setup.mock.world().change("npm", NODE).releases[0].substitute = Some(other);
    setup.sync("root", &["--source", "npm"]);
    let release = setup.release("root", NODE, "1.0.0");
    assert_eq!((&release["status"], &release["tool_signatures"]), (&json!("refused"), &json!([])));
    assert!(release["registry_digests"][0].is_string());
    assert_eq!(release["other_digests"], json!([]), "bytes that were never read are no tampering");

    setup.mock.world().change("npm", NODE).releases[0].substitute = None;
    setup.sync("root", &["--source", "npm"]);
    assert_eq!(setup.release("root", NODE, "1.0.0")["status"], "complete");
}

#[test]
fn a_dead_source_is_named_and_changes_nothing() {
    let setup = Setup::new(World::with_every_source(1));
    setup.sync("root", &["--all"]);
    let before = setup.scratch.snapshot("root");
    setup.mock.sabotage(|request| {
        request.path.starts_with("/cargo").then(|| Fault::Answer(Response::status(503)))
    });
    let text = setup.scratch.text(&["sync", "--root", "root", "--all"]);
    assert!(text.contains("/cargo") && text.contains("503"), "{text}");
    assert_eq!(setup.scratch.snapshot("root"), before);
    assert!(
        setup
            .scratch
            .error(&["sync", "--root", "root", "--source", "cargo"])
            .contains("cargo gave nothing")
    );

    setup.mock.sabotage(|request| {
        request.path.ends_with(".tgz").then(|| Fault::Answer(Response::status(403)))
    });
    let summary = setup.sync("other", &["--source", "npm", "pypi"]);
    assert_eq!(
        (&summary["statuses"], &summary["put_off"][0]["source"]),
        (&json!({"complete": 1, "pending": 1}), &json!("npm"))
    );
    setup.mock.sabotage(|_| None);
    assert_eq!(setup.sync("other", &[])["statuses"], json!({"complete": 2}));
}

#[test]
fn a_removed_release_stays_and_is_marked() {
    let setup = Setup::new(World::with_every_source(2));
    setup.sync("root", &["--source", "npm"]);
    setup.mock.world().change("npm", NODE).releases.clear();
    setup.mock.world().change("npm", "@acme/node-1-mcp").releases.remove(0);
    setup.sync("root", &["--source", "npm"]);
    for name in [NODE, "@acme/node-1-mcp"] {
        let release = setup.release("root", name, "1.0.0");
        assert_eq!(
            (&release["withdrawn_as"], &release["status"]),
            (&json!("removed"), &json!("complete"))
        );
    }
}

#[test]
fn the_newest_releases_of_the_most_used_packages_come_first() {
    let mut world = World::default();
    for (index, version) in (0..14).flat_map(|index| [(index, "1.0.0"), (index, "2.0.0")]) {
        world.publish("npm", &format!("s{index}-mcp"), version, "").downloads = 1 << index;
    }
    let setup = Setup::new(world);
    setup.sync("root", &["--source", "npm"]);
    let asked: Vec<_> = setup
        .mock
        .take_log()
        .into_iter()
        .filter(|request| request.got_archive)
        .map(|request| request.path)
        .collect();
    // Six downloads run at once, so none can start more than five places early.
    assert!((8..14).any(|index| asked[0] == format!("/npm/s{index}-mcp/-/2.0.0.tgz")), "{asked:?}");
    assert!(asked[..9].iter().all(|path| path.ends_with("2.0.0.tgz")), "{asked:?}");
}

#[test]
fn a_monorepo_gives_a_package_for_each_server() {
    let setup = Setup::new(world_with_dependencies());
    let manifest = |name: &str, more: Json| {
        json!({"name": name, "version": "1.0.0", "type": "module", "main": "index.js", "dependencies": more})
            .to_string()
    };
    let script = |tool: &str| {
        format!(
            "# /// script\n# dependencies = ['mcp>=1.10,<2']\n# ///\nfrom mcp.server.fastmcp \
             import FastMCP\napp = FastMCP('s')\n@app.tool()\ndef {tool}(): ...\napp.run()\n"
        )
    };
    let server =
        "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'; import { name } from 'greeting-tools';
        import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
        const server = new McpServer({ name: 's', version: '1' }); server.registerTool(name, {}, () => {});
        await server.connect(new StdioServerTransport());";
    let files = [
        (
            "servers/a/package.json",
            manifest("a", json!({"@modelcontextprotocol/sdk": "^1.20.0", "greeting-tools": "*"})),
        ),
        ("servers/a/index.js", server.into()),
        ("shared/package.json", manifest("greeting-tools", json!({}))),
        ("shared/index.js", "export const name = 'from_sibling';".into()),
        ("scripts/one.py", script("one")),
        ("scripts/two.py", script("two")),
    ];
    setup.mock.world().publish_files(
        "github",
        "acme/mono",
        "v1.0.0",
        &files.map(|(path, text)| (path.to_owned(), text)),
    );
    setup.sync("root", &["--package", "pkg:github/acme/mono"]);
    for (folder, tool) in
        [("servers/a", "from_sibling"), ("scripts/one.py", "one"), ("scripts/two.py", "two")]
    {
        assert_eq!(
            setup.release("root", &format!("acme/mono/{folder}"), "v1.0.0")["tool_signatures"][0]["name"],
            tool
        );
    }
    assert!(setup.scratch.passports("root")["acme/mono/shared"].is_null());
}

#[test]
fn a_wrapper_is_followed_to_the_tag_of_its_version_and_never_to_the_head() {
    let mut world = World::default();
    for version in ["1.0.0", "1.1.0"] {
        let manifest = json!({"name": "wrapped-mcp", "version": version, "bin": "run.js",
            "repository": "https://github.com/acme/native"});
        let script = "require('child_process').spawnSync('./native', process.argv.slice(2), { \
            stdio: 'inherit' });";
        let files =
            [("package.json".into(), manifest.to_string()), ("run.js".into(), script.into())];
        world.publish_files("npm", "wrapped-mcp", version, &files);
    }
    for (tag, tool) in [("v1.0.0", "as_released"), ("v2.0.0", "at_the_head")] {
        let main = format!(
            r#"package main
            import ("github.com/mark3labs/mcp-go/mcp"; "github.com/mark3labs/mcp-go/server")
            func main() {{
                s := server.NewMCPServer("s", "1")
                s.AddTool(mcp.NewTool("{tool}"), nil)
                server.ServeStdio(s)
            }}"#
        );
        let module = "module acme.test/native\nrequire github.com/mark3labs/mcp-go v0.34.0\n";
        world.publish_files(
            "github",
            "acme/native",
            tag,
            &[("go.mod".into(), module.into()), ("main.go".into(), main)],
        );
    }
    let setup = Setup::new(world);
    assert_eq!(
        setup.sync("root", &["--package", "pkg:npm/wrapped-mcp"])["row_counts"]["packages"],
        1
    );
    let followed = setup.release("root", "wrapped-mcp", "1.0.0");
    assert_eq!(followed["tool_signatures"][0]["name"], "as_released");
    assert_eq!(followed["connections"][0]["args"], json!(["-y", "wrapped-mcp@1.0.0"]));
    assert_eq!(setup.release("root", "wrapped-mcp", "1.1.0")["status"], "binary_only");
    let alone = setup.scratch.json(&["analyze", "pkg:npm/wrapped-mcp@1.0.0"]);
    assert_eq!(alone["versions"][0]["tool_signatures"], followed["tool_signatures"]);
}

#[test]
fn one_package_or_release_is_had_by_its_purl() {
    let setup = Setup::new(world_with_dependencies());
    assert_eq!(
        setup.sync("root", &["--package", "pkg:pypi/Snake_1_MCP@1.0.0"])["row_counts"]["releases"],
        1
    );
    assert_eq!(
        setup.sync("root", &["--package", "pkg:pypi/snake-1-mcp"])["row_counts"]["releases"],
        2
    );
    assert!(
        setup
            .scratch
            .error(&["sync", "--root", "root", "--package", "pkg:npm/absent"])
            .contains("does not have it")
    );
    assert!(
        setup.scratch.error(&["analyze", "pkg:pypi/snake-1-mcp@9"]).contains("has no release 9")
    );
    for (purl, text) in
        [("pkg:npm/%40acme/node-1-mcp", "Greets, take 1."), ("pkg:npm/ranged-mcp@1.0.0", "1.5.0")]
    {
        assert_eq!(description(&setup.scratch.json(&["analyze", purl])["versions"][0]), text);
    }
    setup.downloads();
    setup.sync("root", &["--from", crate::support::SAMPLES]);
    assert!(setup.mock.take_log().is_empty(), "--from alone touches no network");
}

#[test]
fn a_merge_that_would_shrink_the_dataset_is_refused() {
    let setup = Setup::new(World::with_every_source(1));
    setup.sync("published", &["--source", "npm"]);
    fs::remove_dir_all(setup.scratch.path("published/data")).unwrap();
    let before = setup.scratch.snapshot("published");
    let manifest = json!({"name": NODE, "version": "1.0.0"}).to_string();
    setup.mock.world().publish_files("npm", NODE, "1.0.0", &[("package.json".into(), manifest)]);
    setup.sync("broken", &["--source", "npm"]);
    assert!(
        setup
            .scratch
            .error(&["merge", "broken", "--root", "published"])
            .contains("would fall from 1 to 0")
    );
    assert_eq!(setup.scratch.snapshot("published"), before);
    assert_eq!(
        setup.scratch.json(&["merge", "broken", "--root", "published", "--max-shrink", "100"])["is_new"],
        true
    );
}

#[test]
fn the_flags_of_mcp_fingerprints_are_accepted() {
    let setup = Setup::new(World::with_every_source(1));
    let flags = "--all --update-existing --discover-new --docker --polyglot --enrich-ast \
        --limit 500 --workers 8 --report --snapshot --runtime-timeout 5 --runtime-limit 50 \
        --time-budget 0 --clear-checkpoint --output out/fingerprints";
    assert_eq!(setup.sync("root", &Vec::from_iter(flags.split(' ')))["finished"], true);
    assert!(setup.scratch.path("out/passports.json.gz").exists());
    assert!(setup.scratch.error(&["sync", "--probe-runtime"]).contains("never runs a package"));
}

#[test]
fn init_writes_addresses_and_no_secret() {
    let scratch = Scratch::new();
    let shown = scratch.text(&[
        "init",
        "--only-endpoints",
        "--endpoint",
        "npm=http://me:canary@127.0.0.1:9/npm",
    ]);
    let config = fs::read_to_string(scratch.path("mcp-passport.toml")).unwrap();
    assert!(
        config.contains("\nnpm = \"http://127.0.0.1:9/npm\"")
            && !(config + &shown).contains("canary")
    );
    assert_eq!(scratch.json(&["init"])["endpoints"][0]["url"], "http://127.0.0.1:9/npm");
    assert!(scratch.error(&["sync", "--source", "pypi"]).contains("MCP_PASSPORT_ENDPOINT_PYPI"));
    assert!(!scratch.path("snapshots/latest").exists());
}

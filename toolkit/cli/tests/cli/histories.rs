//! Random histories of one dataset. Whatever happens to it, no known result gets worse and no file
//! of the user's changes. `MCP_PASSPORT_HISTORIES=200` tries more seeds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use mcp_passport_mock_registry::{Fault, Response, World};
use serde_json::{Value as Json, json};

use crate::registries::Setup;
use crate::support::{files_below, tool};

const SEEDS: u64 = 2;
const STEPS: usize = 14;
const LISTED: [&str; 3] = ["a-mcp", "b-mcp", "c-mcp"];
const USERS_FILES: [&str; 10] = [
    "reports/README.md",
    "reports/index.html",
    "reports/ecosystem-audit.html.tmp",
    "reports/catalog/mine.csv",
    "reports/catalog/data/rows/mine.js",
    "snapshots/README.md",
    "snapshots/mine/manifest.json",
    "data/work/mine.txt",
    "data/work/fetch/mine.parquet",
    "data/work/bundles/mine.tmp",
];

/// A complete result. Every content has a description of its own, by which it is followed.
#[derive(Debug, PartialEq)]
struct Known {
    release: String,
    hash: Json,
    is_withdrawn: bool,
}

struct History {
    setup: Setup,
    random: Rng,
    log: Vec<String>,
    count: usize,
    known: BTreeMap<String, Known>,
    /// What the registry has published, by description, and which of it is withdrawn.
    listed: BTreeMap<String, String>,
    yanked: BTreeSet<String>,
    archives: Vec<(String, PathBuf)>,
    shards: Vec<String>,
    users_files: BTreeMap<PathBuf, Vec<u8>>,
}

impl History {
    fn new(seed: u64) -> Self {
        let mut history = Self {
            setup: Setup::new(World::default()),
            random: Rng::with_seed(seed),
            log: vec![format!("seed {seed}")],
            count: 0,
            known: BTreeMap::new(),
            listed: BTreeMap::new(),
            yanked: BTreeSet::new(),
            archives: Vec::new(),
            shards: Vec::new(),
            users_files: BTreeMap::new(),
        };
        USERS_FILES.iter().for_each(|name| history.setup.scratch.write(name, "Mine."));
        history.keep_watch_on(".");
        LISTED.iter().for_each(|name| history.publish(name));
        assert!(history.run(&["sync", "--source", "npm"]));
        history
    }

    fn keep_watch_on(&mut self, folder: &str) {
        let files = files_below(&self.setup.scratch.path(folder)).into_iter();
        self.users_files.extend(files.map(|file| (file.clone(), fs::read(file).unwrap())));
    }

    fn fresh(&mut self, word: &str) -> String {
        self.count += 1;
        format!("{word}-{}", self.count)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    fn publish(&mut self, name: &str) {
        let description = self.fresh("listed");
        let version = format!("1.{}.0", self.count);
        self.setup.mock.world().publish("npm", name, &version, &description);
        self.listed.insert(description, format!("pkg:npm/{name}@{version}"));
    }

    /// Runs a command in the root, and checks what it leaves. Tells whether it succeeded.
    fn run(&mut self, args: &[&str]) -> bool {
        let output = self.setup.scratch.run(args);
        self.log.push(format!("{args:?}\n{}", String::from_utf8_lossy(&output.stderr)));
        let log = self.log.join("\n");
        assert!(matches!(output.status.code(), Some(0 | 1)), "{log}");
        for (file, contents) in &self.users_files {
            assert!(fs::read(file).is_ok_and(|now| now == *contents), "{file:?}\n{log}");
        }
        if output.status.success() {
            self.check_results(&log);
        }
        output.status.success()
    }

    fn check_results(&mut self, log: &str) {
        let mut now = BTreeMap::new();
        for passport in self.setup.scratch.passports(".").as_object().unwrap().values() {
            for found in passport["versions"].as_array().unwrap() {
                let [purl, version] =
                    [&passport["purl"], &found["version"]].map(|it| it.as_str().unwrap());
                let release = format!("{purl}@{version}");
                let is_withdrawn = !found["withdrawn"].is_null();
                assert_eq!(found["other_digests"], json!([]), "{release} is not tampered\n{log}");
                assert!(!is_withdrawn || self.yanked.contains(&release), "{release}\n{log}");
                // Older toolsets are listed by hash alone.
                let hash = found["toolset_contract_hash"].clone();
                let by_hash =
                    self.known.iter().find(|(_, known)| known.hash == hash).map(|it| &**it.0);
                let description = found["tool_signatures"][0]["description"].as_str().or(by_hash);
                if let Some(description) = description.filter(|_| found["status"] == "complete") {
                    let is_listed = self.listed.values().any(|listed| *listed == release);
                    assert_eq!(
                        is_listed,
                        self.listed.contains_key(description),
                        "{release}\n{log}"
                    );
                    now.insert(description.to_owned(), Known { release, hash, is_withdrawn });
                }
            }
        }
        for (description, before) in &self.known {
            let after = now.get(description).unwrap_or_else(|| panic!("{before:?} is lost\n{log}"));
            let is_as_good = after.release == before.release
                && after.hash == before.hash
                && after.is_withdrawn >= before.is_withdrawn;
            assert!(is_as_good, "{before:?} became {after:?}\n{log}");
        }
        self.known = now;
    }

    fn sync_local_input(&mut self) -> bool {
        let folder = self.fresh("in");
        let tools = json!([tool("own", &folder)]);
        let kind = self.random.u8(..6);
        let claimed = self.pick(&[LISTED[0], "twin", "twin"]);
        let version = self.pick(&["1.1.0", "9.0.0"]);
        let archive = (!self.archives.is_empty()).then(|| self.pick(&self.archives.clone()));
        let scratch = &self.setup.scratch;
        let file = format!("{folder}/{folder}-1.0.0.tgz");
        match (kind, archive) {
            (0, Some((name, path))) => {
                let bytes = fs::read(path).unwrap();
                scratch.write(
                    &format!("{folder}/{name}-1.0.0.tgz"),
                    &bytes[..self.random.usize(..bytes.len())],
                );
            }
            (1, Some((name, path))) => {
                scratch.write(&format!("{folder}/{name}.tgz"), fs::read(path).unwrap())
            }
            (2, _) => {
                scratch.npm_tree(&format!("{folder}/tree-{folder}"), claimed, version, &tools)
            }
            (3, _) => scratch.write(&format!("{folder}/tree/package.json"), "{"),
            (kind, _) => {
                if kind == 4 {
                    scratch.npm_server_with_library(&file, &format!("{folder}/tools.tgz"), &folder);
                } else {
                    scratch.npm_server(&file, &folder, "1.0.0", &tools);
                }
                self.archives.push((folder.clone(), scratch.path(&file)));
            }
        }
        self.keep_watch_on(&folder);
        self.run(&["sync", "--from", &folder])
    }

    fn change_registry(&mut self) {
        let name = self.pick(&LISTED);
        if self.random.bool() {
            return self.publish(name);
        }
        let mut world = self.setup.mock.world();
        let release = self.random.choice(&mut world.change("npm", name).releases).unwrap();
        release.yanked = Some("Unsafe".into());
        self.yanked.insert(format!("pkg:npm/{name}@{}", release.version));
    }

    fn sync_registry(&mut self) {
        self.change_registry();
        let fault = self.pick(&[
            None,
            Some(Fault::Answer(Response::status(404))),
            Some(Fault::Answer(Response::status(503))),
            Some(Fault::Answer(Response::ok("<html>Back soon</html>"))),
            Some(Fault::TruncateSilently),
        ]);
        let ending = self.pick(&["", ".tgz"]);
        self.log.push(format!("fault on *{ending}: {fault:?}"));
        self.setup
            .mock
            .sabotage(move |request| fault.clone().filter(|_| request.path.ends_with(ending)));
        let afresh = self.random.bool().then_some("--ignore-checkpoint");
        self.run(&Vec::from_iter(["sync", "--source", "npm"].into_iter().chain(afresh)));
        self.setup.mock.sabotage(|_| None);
    }

    fn merge_shards(&mut self) {
        if self.shards.is_empty() || self.random.bool() {
            self.change_registry();
            let starts_from_root = self.random.bool();
            for shard in ["1/2", "2/2"] {
                let root = self.fresh("shard");
                if starts_from_root {
                    self.setup.scratch.text(&["merge", ".", "--root", &root, "--shard", shard]);
                }
                self.setup.sync(&root, &["--source", "npm", "--shard", shard]);
                self.shards.push(root);
            }
        }
        let mut shards = self.shards.clone();
        self.random.shuffle(&mut shards);
        shards.truncate(self.random.usize(1..=2));
        shards.extend(self.random.bool().then(|| "--allow-missing-shards".into()));
        self.run(&Vec::from_iter(["merge"].into_iter().chain(shards.iter().map(String::as_str))));
    }

    /// If the run after it refuses to publish, the user restores the file.
    fn damage(&mut self) {
        if self.random.bool() {
            self.log.push("the working state is lost".into());
            let mut files = files_below(&self.setup.scratch.path("data/work"));
            files.retain(|file| !self.is_the_users(file));
            files.into_iter().for_each(|file| fs::remove_file(file).unwrap());
        }
        let place =
            self.pick(&["data/work", "reports", "snapshots/latest", "snapshots/latest", ""]);
        let latest = self.setup.scratch.path("snapshots/latest");
        let mut files =
            if place.is_empty() { vec![] } else { files_below(&self.setup.scratch.path(place)) };
        files.retain(|file| !self.is_the_users(file));
        if place == "snapshots/latest" && self.random.bool() {
            let vital = ["manifest.json", "releases.parquet", "tools.parquet"];
            files = vital.map(|name| latest.join(name)).into();
        }
        let Some(file) = self.random.choice(files) else {
            self.log.push("the link is lost".into());
            fs::remove_file(latest).unwrap();
            return assert!(self.sync_local_input(), "{}", self.log.join("\n"));
        };
        self.log.push(format!("{file:?} is damaged"));
        let whole = fs::read(&file).unwrap();
        if self.random.bool() {
            fs::remove_file(&file).unwrap();
        } else {
            fs::write(&file, &whole[..whole.len() / 2]).unwrap();
        }
        if !self.sync_local_input() {
            fs::write(&file, whole).unwrap();
            assert!(self.run(&["sync"]), "{}", self.log.join("\n"));
        }
    }

    fn is_the_users(&self, file: &std::path::Path) -> bool {
        self.users_files.keys().any(|own| own.components().eq(file.components()))
    }

    fn play(mut self) {
        for _ in 0..STEPS {
            match self.random.u8(..4) {
                0 => assert!(self.sync_local_input(), "{}", self.log.join("\n")),
                1 => self.sync_registry(),
                2 => self.merge_shards(),
                _ => self.damage(),
            }
        }
        // Once the registry is well again, no fault has left a mark.
        assert!(self.run(&["sync", "--source", "npm"]), "{}", self.log.join("\n"));
        let passports = self.setup.scratch.passports(".");
        let releases =
            LISTED.iter().flat_map(|name| passports[name]["versions"].as_array().unwrap());
        let complete = releases.clone().filter(|release| release["status"] == "complete");
        assert_eq!(complete.count(), self.listed.len(), "{}", self.log.join("\n"));
        let withdrawn = releases.filter(|release| !release["withdrawn"].is_null());
        assert_eq!(withdrawn.count(), self.yanked.len(), "{}", self.log.join("\n"));
    }
}

#[test]
fn no_result_gets_worse_and_no_file_of_the_users_changes() {
    let seeds = std::env::var("MCP_PASSPORT_HISTORIES").map_or(SEEDS, |it| it.parse().unwrap());
    let play_every_other = |first| (first..seeds).step_by(2).for_each(|it| History::new(it).play());
    std::thread::scope(|scope| {
        [0, 1].map(|first| _ = scope.spawn(move || play_every_other(first)))
    });
}

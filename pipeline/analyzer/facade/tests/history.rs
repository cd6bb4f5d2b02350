//! A report does not depend on what its thread analysed before.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, thread};

use fastrand::Rng;
use mcp_passport_analyzer::{Package, analyze};
use mcp_passport_analyzer_testkit::folder::read_package;
use serde_json::Value;

const SEEDS: [u64; 2] = [1, 2];
/// Beside the samples: servers on other releases of the same models.
const FURTHER: [&str; 6] = [
    "go/tests/conformance/mcpgo-typed",
    "go/tests/conformance/gosdk-schemas",
    "rust/tests/conformance/rmcp-0-2",
    "rust/tests/conformance/rmcp-3",
    "dotnet/tests/conformance/schemas-0.2.0-preview.3",
    "dotnet/tests/conformance/startup",
];

fn packages() -> Vec<Package> {
    let analyzer = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let samples = fs::read_dir(analyzer.join("../../data/samples")).unwrap();
    let samples = samples.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let folders: BTreeSet<_> = samples.chain(FURTHER.map(|path| analyzer.join(path))).collect();
    folders.iter().map(|folder| read_package(folder)).collect()
}

fn report(package: &Package) -> Value {
    serde_json::to_value(analyze(package, &[])).unwrap()
}

fn afresh(package: &Package) -> Value {
    thread::scope(|scope| scope.spawn(|| report(package)).join().unwrap())
}

#[test]
fn any_order_on_one_thread_gives_the_reports_of_fresh_threads() {
    let packages = packages();
    let ecosystems: BTreeSet<_> = packages.iter().map(|package| &*package.ecosystem).collect();
    assert!(ecosystems.is_superset(&["npm", "pypi", "golang", "cargo", "maven", "nuget"].into()));

    let mut cases: Vec<_> = packages.iter().map(|package| (package, afresh(package))).collect();
    for seed in SEEDS {
        Rng::with_seed(seed).shuffle(&mut cases);
        for (package, expected) in &cases {
            assert_eq!(report(package), *expected, "{}, seed {seed}", package.name);
        }
    }
}

#[test]
fn releases_that_share_files_give_the_reports_of_fresh_threads() {
    for package in packages() {
        let mut next = package.clone();
        let is_source =
            |path: &str| [".js", ".py", ".go", ".rs"].iter().any(|it| path.ends_with(it));
        let Some((_, contents)) = next.files.iter_mut().rfind(|(path, _)| is_source(path)) else {
            continue;
        };
        // Every place in that file moves, and the other files keep their trees.
        *contents = [b"\n", &contents[..]].concat().into();
        report(&package);
        assert_eq!(report(&next), afresh(&next), "{}", package.name);
    }
}
